-- Follows the least and the greatest value that each register can hold. A register of which nothing is sure has none.

local bounds = {}

---@alias tideasm.std.Interval { [1]: integer, [2]: integer }

---What is known at a point in the code.
---@class tideasm.std.Bounds
---@field of table<tideasm.Range, tideasm.std.Interval>  for a VGPR, in the active lanes
---@field is_masked boolean  some lanes may be off
---@field partial table<tideasm.Range, boolean>  the VGPRs that were written so, whose other lanes may hold anything

-- With no sign bit, signed and unsigned operations agree, and no product overflows Lua's integers.
local LARGEST = 0x7fffffff

local function add(x, y)
  return x and y and { x[1] + y[1], x[2] + y[2] }
end

local function mul(x, y)
  return x and y and x[2] * y[2] <= LARGEST and { x[1] * y[1], x[2] * y[2] } or nil
end

local function mul24(x, y)
  return x and y and math.max(x[2], y[2]) < 1 << 23 and mul(x, y) or nil
end

local function shl(x, count)
  return count and count[2] < 31 and mul(x, { 1 << count[1], 1 << count[2] }) or nil
end

local function shr(x, count)
  return x and count and count[2] < 32 and { x[1] >> count[2], x[2] >> count[1] } or nil
end

local function band(x, y)
  return (x or y) and { 0, math.min((x or y)[2], (y or x)[2]) }
end

---It holds for an exclusive or too.
local function bor(x, y)
  local ones = 0
  while x and y and ones < x[2] | y[2] do
    ones = 2 * ones + 1
  end
  return x and y and { 0, math.min(ones, x[2] + y[2]) }
end

local function same(x)
  return x
end

-- stylua: ignore
local RULES = {
  s_mov_b32 = same, v_mov_b32 = same,
  s_add_u32 = add, s_add_i32 = add, s_add_co_u32 = add, s_add_co_i32 = add,
  v_add_u32 = add, v_add_co_u32 = add, v_add_nc_u32 = add,
  s_mul_i32 = mul, v_mul_lo_u32 = mul, v_mul_u32_u24 = mul24,
  s_and_b32 = band, v_and_b32 = band,
  s_or_b32 = bor, v_or_b32 = bor, s_xor_b32 = bor, v_xor_b32 = bor,
  s_lshl_b32 = shl, s_lshr_b32 = shr,
  s_movk_i32 = function(x) return x and x[2] < 0x8000 and x or nil end,
  v_lshlrev_b32 = function(count, x) return shl(x, count) end,
  v_lshrrev_b32 = function(count, x) return shr(x, count) end,
  v_lshl_add_u32 = function(x, count, y) return add(shl(x, count), y) end,
  v_mad_u32_u24 = function(x, y, z) return add(mul24(x, y), z) end,
  v_bfe_u32 = function(_, _, width) return width and width[2] < 31 and { 0, (1 << width[2]) - 1 } or nil end,
}

---@param known tideasm.std.Bounds
---@param item tideasm.StreamItem
---@return tideasm.std.Interval?
---@return tideasm.Range? destination  which has that
local function result_of(known, item)
  local name = item.mnemonic
  if not RULES[name] and name ~= "v_readfirstlane_b32" then
    return nil
  end
  local operands = item.operands
  local function source(index)
    local operand = operands[index]
    return math.type(operand) == "integer" and operand >= 0 and operand <= LARGEST and { operand, operand }
      or known.of[operand]
  end
  local result
  if name == "v_readfirstlane_b32" then
    result = not known.partial[operands[2]] and source(2) or nil
  elseif not next(item.modifiers) then
    local first = RULES[name] == add and #operands - 1 or 2 -- A carry may come before the sources.
    result = RULES[name](source(first), source(first + 1), source(first + 2))
  end
  return result and result[2] <= LARGEST and result or nil, operands[1]
end

---@param known tideasm.std.Bounds
---@param item tideasm.StreamItem  an instruction
function bounds.step(known, item)
  local result, destination = result_of(known, item)
  for _, register in ipairs(item.writes) do
    known.of[register] = register == destination and result or nil
    known.partial[register] = known.is_masked and known.of[register] and item.class ~= "salu" or nil
    if register == exec_lo or register == exec_hi then
      for vgpr in pairs(known.partial) do
        known.of[vgpr] = nil
      end
      known.is_masked, known.partial = true, {}
    end
  end
  if item.flow == "call" then
    known.of, known.is_masked = {}, true
  end
end

---Adds what is known on one path to what is known where it leads.
---@param into tideasm.std.Bounds?
---@param known tideasm.std.Bounds
---@param is_loop boolean?  what grows is forgotten, as it may grow each time round
---@return tideasm.std.Bounds
---@return boolean is_changed
function bounds.join(into, known, is_loop)
  local is_changed = not into or known.is_masked and not into.is_masked
  local joined = { of = {}, partial = {}, is_masked = known.is_masked or into and into.is_masked or false }
  into = into or known
  for register, x in pairs(into.of) do
    local y = known.of[register]
    local is_within = y and y[1] >= x[1] and y[2] <= x[2]
    joined.of[register] = is_within and x or y and not is_loop and { math.min(x[1], y[1]), math.max(x[2], y[2]) } or nil
    joined.partial[register] = into.partial[register] or known.partial[register]
    is_changed = is_changed or not is_within or joined.partial[register] ~= into.partial[register]
  end
  return joined, is_changed
end

return bounds
