-- Quotients and remainders. The hardware has neither. Those of 64 bits are in long_division.lua.

local arithmetic = require "tideasm.std.ops.arithmetic"
local compare = require "tideasm.std.ops.compare"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local values = require "tideasm.std.values"
local add, mov, mul, sub = arithmetic.add, arithmetic.mov, arithmetic.mul, arithmetic.sub
local emit_row, sar, shr, temporary = lower.emit, arithmetic.sar, arithmetic.shr, arithmetic.temporary

local division = {}

-- By a constant ------------------------------------------------------------------------------------------------------

---The least shift, with its multiplier of 32 bits, for which x * multiplier >> 32 + shift is x // divisor for every x
---of `bits` bits. This is the method of Granlund and Montgomery.
---@param divisor integer  below 2^31, and no power of two
---@param bits integer
---@return integer? multiplier
---@return integer shift
local function reciprocal(divisor, bits)
  for shift = 0, 30 do
    local multiplier = (1 << 32 + shift) // divisor + 1
    if multiplier >= 1 << 32 then
      return nil, shift
    elseif multiplier * divisor - (1 << 32 + shift) <= 1 << 32 + shift - bits then
      return machine.wrapped(multiplier), shift
    end
  end
  return nil, 31
end

---d = 1 if x stands in that relation to a constant, and else 0.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param condition string
---@param constant integer
local function truth(d, x, condition, constant)
  local test = compare.test("div", x, condition, constant)
  if d.file == "v" then
    compare.to_mask(machine.vcc, test)
    emit_row("select", d, 0, 1)
  else
    compare.to_flag(test)
    s_cselect_b32(d, 1, 0)
  end
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param divisor integer
local function by_constant(d, x, divisor)
  if machine.log2(divisor) then
    return shr(d, x, machine.log2(divisor))
  elseif divisor >= 1 << 31 then
    return truth(d, x, ">=u", divisor)
  end
  local multiplier, shift = reciprocal(divisor, 32)
  if not multiplier and divisor % 2 == 0 then
    local twos = machine.log2(divisor & -divisor) --[[@as integer]]
    shr(d, x, twos)
    x, multiplier, shift = d, reciprocal(divisor >> twos, 32 - twos)
  end
  if multiplier then
    emit_row("mul_hi", d, x, multiplier)
    return shr(d, d, shift)
  end
  -- The multiplier has a 33rd bit, which adds x once more; halving first keeps the sum in range.
  local high = temporary(d)
  emit_row("mul_hi", high, x, machine.wrapped(((1 << shift) - divisor << 32) // divisor + 1))
  sub(d, x, high)
  shr(d, d, 1)
  add(d, d, high)
  shr(d, d, shift - 1)
end

---x, plus what makes a shift by `power` round toward zero.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param power integer
---@return tideasm.Range
local function biased(d, x, power)
  local sum = temporary(d)
  if power > 1 then
    sar(sum, x, 31)
  end
  shr(sum, power > 1 and sum or x, 32 - power)
  add(sum, sum, x)
  return sum
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param divisor integer
local function by_signed_constant(d, x, divisor)
  local power = machine.log2(math.abs(divisor))
  if power == 0 then
    return mul(d, x, divisor)
  elseif power == 31 then
    return truth(d, x, "==u", divisor)
  elseif power then
    sar(d, biased(d, x, power), power)
    return mul(d, d, divisor < 0 and -1 or 1)
  end
  local multiplier, shift = reciprocal(math.abs(divisor), 31)
  local high, sign = temporary(d), temporary(d)
  emit_row("smul_hi", high, x, multiplier --[[@as integer]])
  add(high, high, multiplier < 0 and x or 0)
  sar(sign, high, 31)
  sar(high, high, shift)
  sub(d, divisor < 0 and sign or high, divisor < 0 and high or sign)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param divisor integer
---@param is_signed boolean
local function remainder_by_constant(d, x, divisor, is_signed)
  local part, power = temporary(d), machine.log2(divisor)
  if power == 0 then
    return mov(d, 0)
  elseif power and not is_signed then
    return arithmetic.band(d, x, divisor - 1)
  elseif power then
    arithmetic.band(part, biased(d, x, power), machine.wrapped(-divisor))
  elseif divisor >= 1 << 31 then
    sub(part, x, machine.wrapped(divisor))
    return emit_row("min", d, x, part)
  else
    (is_signed and by_signed_constant or by_constant)(part, x, divisor)
    -- Both factors may have 24 bits at most, and that product is the faster one.
    local is_short = d.file == "v" and divisor > 1 << 8 and divisor < 1 << 23
    emit_row(is_short and (is_signed and "smul24" or "mul24") or "mul", part, part, divisor)
  end
  sub(d, x, part)
end

-- By a register ------------------------------------------------------------------------------------------------------

local JUST_BELOW_2_TO_32 = 4294966784.0

---x times an inverse just under 2^32 / y: the hardware's estimate, and one step of Newton's.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.Range
---@return tideasm.Range  a temporary of the kind that `d` is
local function first_quotient(d, x, y)
  local inverse = values.temporary "v"
  v_cvt_f32_u32(inverse, y)
  v_rcp_iflag_f32(inverse, inverse)
  v_mul_f32(inverse, JUST_BELOW_2_TO_32, inverse)
  v_cvt_u32_f32(inverse, inverse)
  if d.file ~= "v" and lower.has("mul_hi", "s") then
    local estimate = inverse
    inverse = temporary(d)
    v_readfirstlane_b32(inverse, estimate)
  end
  local negated, lack = temporary(y), temporary(inverse)
  sub(negated, 0, y)
  emit_row("mul", lack, negated, inverse)
  emit_row("mul_hi", lack, inverse, lack)
  add(inverse, inverse, lack)
  local quotient = inverse.file == d.file and inverse or temporary(d)
  emit_row("mul_hi", quotient, x, inverse)
  return quotient
end

---The first quotient is at most 2 too small.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.Range
---@param wants_remainder boolean
local function by_register(d, x, y, wants_remainder)
  local quotient, rest, less = first_quotient(d, x, y), temporary(d), temporary(d)
  emit_row("mul", rest, quotient, y)
  sub(rest, x, rest)
  for round = 1, 2 do
    local is_last = round == 2
    emit_row(wants_remainder and "sub" or "sub_out", less, rest, y)
    if not wants_remainder then
      emit_row("sub_in", is_last and d or quotient, quotient, -1) -- One more, unless that borrowed.
    end
    if wants_remainder or not is_last then
      emit_row("min", is_last and d or rest, rest, less)
    end
  end
end

---@param x tideasm.std.Source
---@return tideasm.std.Source
local function magnitude(x)
  if type(x) == "number" then
    return machine.wrapped(math.abs(x))
  end
  local result = temporary(x)
  if x.file == "v" then
    sub(result, 0, x)
    emit_row("smax", result, result, x)
  else
    s_abs_i32(result, x)
  end
  return result
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.Range
---@param wants_remainder boolean
local function by_signed_register(d, x, y, wants_remainder)
  local is_vector = machine.file(x) == "v" or y.file == "v" and not wants_remainder
  local sign = values.temporary(is_vector and "v" or "s")
  if not wants_remainder then
    arithmetic.bxor(sign, x, y)
  end
  sar(sign, wants_remainder and x or sign, 31)
  by_register(d, magnitude(x), magnitude(y) --[[@as tideasm.Range]], wants_remainder)
  arithmetic.bxor(d, d, sign)
  sub(d, d, sign)
end

for _, name in ipairs { "div", "rem", "sdiv", "srem" } do
  local is_signed, wants_remainder = name == "sdiv" or name == "srem", name == "rem" or name == "srem"
  division[name] = function(d, x, y)
    if #d == 2 then
      return require "tideasm.std.ops.long_division"(d, x, y, is_signed, wants_remainder)
    elseif type(y) ~= "number" then
      return (is_signed and by_signed_register or by_register)(d, x, y, wants_remainder)
    end
    y = is_signed and y or y & 0xffffffff
    if type(x) == "number" then
      x = is_signed and x or x & 0xffffffff
      return mov(d, wants_remainder and math.fmod(x, y) or (x - math.fmod(x, y)) // y)
    elseif wants_remainder then
      return remainder_by_constant(d, x, math.abs(y), is_signed)
    end
    return (is_signed and by_signed_constant or by_constant)(d, x, y)
  end
end

return division
