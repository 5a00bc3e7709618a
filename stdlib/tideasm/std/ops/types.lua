-- What the type of a kernel's argument means to the operations that read it. Other registers have no type.

local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local values = require "tideasm.std.values"
local fail = machine.fail

local types = {}

local SIGNED = { i8 = true, i16 = true, i32 = true, i64 = true }
local FLOATS = { f16 = true, bf16 = true, f32 = true, f64 = true }
local MAY_HAVE_TOP_BIT = { u32 = 1, u64 = 2 }

---A range that has a type is a lease of its own, which outlasts the allocation.
---@type table<tideasm.Range, { name: string, type: string }>
local facts = {}

---By registers under no lease, the last type that they were given. It holds while `whole` has that allocation.
---@type table<tideasm.Range, { whole: tideasm.Range, allocation: tideasm.std.Allocation, range: tideasm.Range }>
local given = {}

---@param range tideasm.Range  all of an allocation
---@param name string  an argument's type, "item_id" or "group_id"
function types.give(range, name)
  local whole, allocation = ir.unleased(range), registers.allocation(range) ---@cast allocation -nil
  given[whole] = { whole = whole, allocation = allocation, range = lease(range) }
  facts[given[whole].range] = { name = allocation.name, type = name }
end

---@param range tideasm.Range  all of an allocation, with an element in each register
---@param name string  their type
function types.give_elements(range, name)
  local whole, allocation = ir.unleased(range), registers.allocation(range) ---@cast allocation -nil
  for index, register in pairs(whole) do
    given[register] = { whole = whole, allocation = allocation, range = lease(register) }
    facts[given[register].range] = { name = ("'%s[%d]'"):format(allocation.given, index), type = name }
  end
end

---@param x tideasm.Range  under no lease
---@return tideasm.Range?  the same registers with their type, if they have one
function types.typed(x)
  local last = given[x]
  return last and registers.allocation(last.whole) == last.allocation and last.range or nil
end

---@param x tideasm.std.Source?  as `operation.range` gives it
---@return string?
function types.of(x)
  return facts[x] and facts[x].type
end

---@param x tideasm.std.Source
---@return string  such as "'n' is an i32"
local function statement(x)
  local name = facts[x].type:find "_id$" and "u32" or facts[x].type
  return ("%s is %s %s"):format(facts[x].name, name:find "^[if]" and "an" or "a", name)
end

---@param x tideasm.std.Source?
---@return boolean
function types.is_signed(x)
  return SIGNED[types.of(x)] or false
end

---@generic T
---@param name string  of the operation
---@param x T
---@return T
function types.integer(name, x)
  if FLOATS[types.of(x)] then
    fail("%s takes integers, and %s; use a float instruction, or mov its bits to another register", name, statement(x))
  end
  return x
end

---Refuses an argument or an id whose type says that it is not what an operation reads.
---@param name string  of the operation
---@param x tideasm.std.Source
---@param wanted string  a float's type, "i32" or "u32"
function types.expect(name, x, wanted)
  local found = types.of(x)
  if not found or found == wanted then
    return
  end
  local is_word = not FLOATS[found] and #x == 1
  local is_held = wanted == "i32" and found ~= "u32" or wanted == "u32" and not SIGNED[found]
  if not (is_word and is_held) then
    local hint = name == "convert" and "name its own type" or "convert it first"
    fail("%s takes %s here, and %s; %s, or mov its bits to another register", name, wanted, statement(x), hint)
  end
end

---A source for an operation of 64 bits, which would extend a word with zeros.
---@param x tideasm.std.Source
---@return tideasm.std.Source
function types.widened(x)
  if not types.is_signed(x) or #x == 2 then
    return x
  end
  local pair = values.temporary("s", 2)
  s_mov_b32(pair[0], x)
  s_ashr_i32(pair[1], x, 31)
  return pair
end

---Whether integers are ordered with a sign, which one signed argument among them decides.
---@param name string
---@param ... tideasm.std.Source
---@return boolean
function types.signs(name, ...)
  local signed, unsigned
  for _, x in ipairs { ... } do
    signed, unsigned = types.is_signed(x) and x or signed, MAY_HAVE_TOP_BIT[types.of(x)] and x or unsigned
  end
  if signed and unsigned and #unsigned >= #signed then
    local message = "%s and %s, so %s cannot tell whether there is a sign; give them one type, or mov one to a register"
    fail(message, statement(signed), statement(unsigned), name)
  end
  return signed ~= nil
end

---@param name string
---@param x any
---@param is_signed boolean  and of 32 bits
function types.expect_in_range(name, x, is_signed)
  if is_signed and math.type(x) == "integer" and x >= 1 << 31 then
    fail("%s has a signed argument here, and %d does not fit in 32 bits with a sign", name, x)
  end
end

---How two sources compare where the condition does not say.
---@param name string
---@param x tideasm.Range
---@param y tideasm.std.Source
---@param is_order boolean  and not equality
---@return "u"|"i"|"f"
function types.compared(name, x, y, is_order)
  local float, other = x, y ---@type tideasm.std.Source, tideasm.std.Source
  if FLOATS[types.of(y)] then
    float, other = y, x
  end
  local float_type, other_type = types.of(float), types.of(other)
  if not FLOATS[float_type] then
    local is_signed = is_order and types.signs(name, x, y)
    types.expect_in_range(name, y, is_signed and #x == 1)
    return is_signed and "i" or "u"
  elseif other_type and other_type ~= float_type then
    fail("%s and %s, so %s cannot compare them; convert one first", statement(float), statement(other), name)
  elseif float_type ~= "f32" and float_type ~= "f64" then
    fail("%s, and %s compares floats of 32 or 64 bits; convert it first", statement(float), name)
  end
  return "f"
end

local BITWISE = { band = true, bor = true, bxor = true }
local WITH_SIGN = { div = "sdiv", rem = "srem", min = "smin", max = "smax", mul_hi = "smul_hi" }

---The integer operation that a name stands for on these operands.
---@param name string
---@param ... tideasm.std.Source  up to three
---@return string
function types.operation(name, ...)
  local x, y, z = ...
  if not (facts[x] or facts[y] or facts[z]) then
    return name
  end
  -- A float's sign and fields are reached by masks, and a shift makes an f32 of a bf16.
  local is_on_bits = BITWISE[name] or name == "shl" and types.of(x) == "bf16"
  for _, source in ipairs(is_on_bits and {} or { ... }) do
    types.integer(name, source)
  end
  return WITH_SIGN[name] and types.signs(name, ...) and WITH_SIGN[name] or name
end

return types
