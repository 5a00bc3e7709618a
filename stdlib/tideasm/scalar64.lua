-- 64-bit arithmetic on pairs of scalar registers. A source is a pair or a Lua integer.

local scalar64 = {}

---@alias tideasm.Source64 tideasm.Range|integer

local function is_scalar(operand, count)
  return type(operand) == "userdata" and #operand == count and operand.file ~= "v" and operand.file ~= "a"
end

---The low and high halves of a source.
---@param name string
---@param source tideasm.Source64
local function halves(name, source)
  if math.type(source) == "integer" then
    return source & 0xffffffff, source >> 32
  elseif not is_scalar(source, 2) then
    error(("%s takes a pair of scalar registers or an integer, not %s"):format(name, source), 0)
  end
  return source[0], source[1]
end

---@param name string
---@param destination tideasm.Range
local function destination_halves(name, destination)
  if not is_scalar(destination, 2) then
    error(("%s writes a pair of scalar registers, not %s"):format(name, destination), 0)
  end
  return destination[0], destination[1]
end

---A pair need not be aligned here, so the half that is written first may be one that is still to be read.
local function check_unread(name, written, ...)
  for _, source in ipairs { ... } do
    if written == source then
      error(("%s would overwrite %s before reading it; choose another destination"):format(name, source), 0)
    end
  end
end

local function with_carry(name, low_op, high_op, destination, x, y)
  local low, high = destination_halves(name, destination)
  local x_low, x_high = halves(name, x)
  local y_low, y_high = halves(name, y)
  check_unread(name, low, x_high, y_high)
  low_op(low, x_low, y_low)
  high_op(high, x_high, y_high)
end

---destination = x + y. SCC is the carry.
---@param destination tideasm.Range
---@param x tideasm.Source64
---@param y tideasm.Source64
function scalar64.add(destination, x, y)
  with_carry("add", s_add_u32, s_addc_u32, destination, x, y)
end

---destination = x - y. SCC is the borrow.
---@param destination tideasm.Range
---@param x tideasm.Source64
---@param y tideasm.Source64
function scalar64.sub(destination, x, y)
  with_carry("sub", s_sub_u32, s_subb_u32, destination, x, y)
end

---destination = x * y, the whole product of two unsigned 32-bit values. It needs s_mul_hi_u32, which came with gfx9.
---@param destination tideasm.Range
---@param x tideasm.Range|integer
---@param y tideasm.Range|integer
function scalar64.mul_wide(destination, x, y)
  local low, high = destination_halves("mul_wide", destination)
  if high == x or high == y then
    check_unread("mul_wide", low, x, y)
    s_mul_i32(low, x, y)
    s_mul_hi_u32(high, x, y)
  else
    s_mul_hi_u32(high, x, y)
    s_mul_i32(low, x, y)
  end
end

return scalar64
