-- Quotients and remainders of 64 bits.

local arithmetic = require "tideasm.std.ops.arithmetic"
local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local values = require "tideasm.std.values"
local add, mov, mul, sub = arithmetic.add, arithmetic.mov, arithmetic.mul, arithmetic.sub
local emit_row, shr, temporary, word = lower.emit, arithmetic.shr, arithmetic.temporary, machine.word

---Makes a function that gives the high 64 bits of a product. Its calls share their temporaries.
---@param like tideasm.Range  registers of the kind that it works in
---@return fun(d: tideasm.Range, x: tideasm.Range, y: tideasm.std.Source)
local function high_multiplier(like)
  local is_vector = like.file == "v"
  local first, second, carry = temporary(like, 2), temporary(like, 2), temporary(like, is_vector and 2 or 1)
  if is_vector then
    mov(carry[1], 0)
  end
  -- The product of two words, and a third, never overflow a pair.
  local function multiply_add(d, x, y, addend)
    if is_vector then
      mov(carry[0], addend)
      return emit_row("mad64", d, x, y, carry)
    end
    local product = machine.overlap(d, addend) and temporary(d, 2) or d
    mul(product, x, type(y) == "number" and y & 0xffffffff or y)
    add(d, product, addend)
  end
  return function(d, x, y)
    if type(y) == "number" and is_vector and not target.features.vop3_literal then
      y = lower.copy(y, "s", 2) -- Two products read each word.
    end
    local low, high = word(y, 0), word(y, 1)
    emit_row("mul_hi", carry[0], x[0], low)
    multiply_add(first, x[0], high, carry[0])
    multiply_add(second, x[1], low, first[0])
    multiply_add(first, x[1], high, first[1])
    add(d, first, second[1])
  end
end

-- By a constant ------------------------------------------------------------------------------------------------------

---@param power integer
---@param divisor integer  unsigned, and above 1
---@return integer quotient  the low 64 bits of 2^power // divisor
---@return integer remainder
local function power_over(power, divisor)
  local quotient, rest = 0, 1
  for _ = 1, power do
    local fits = rest < 0 or not math.ult(rest << 1, divisor)
    quotient, rest = quotient << 1 | (fits and 1 or 0), (rest << 1) - (fits and divisor or 0)
  end
  return quotient, rest
end

---@param divisor integer  unsigned
---@return integer  the place of its highest bit
local function top_bit(divisor)
  return divisor >> 1 == 0 and 0 or 1 + top_bit(divisor >> 1)
end

---The method of Granlund and Montgomery: the high half of a product with a reciprocal that is rounded up.
---@param d tideasm.Range  apart from `x`
---@param x tideasm.Range
---@param divisor integer  unsigned, and no power of two
local function by_constant(d, x, divisor)
  local shift, multiply_high = top_bit(divisor), high_multiplier(d)
  local multiplier, rest = power_over(64 + shift, divisor)
  if not math.ult(1 << shift, divisor - rest) then
    multiply_high(d, x, multiplier + 1)
    return shr(d, d, shift)
  elseif divisor % 2 == 0 then -- The multiplier is exact enough for 63 bits.
    shr(d, x, 1)
    multiply_high(d, d, multiplier + 1)
    return shr(d, d, shift - 1)
  end
  -- The multiplier has a 65th bit, which adds x once more; halving first keeps the sum in range.
  local high = temporary(d, 2)
  multiply_high(high, x, power_over(65 + shift, divisor) + 1)
  sub(d, x, high)
  shr(d, d, 1)
  add(d, d, high)
  shr(d, d, shift)
end

---@param d tideasm.Range  apart from `x`
---@param x tideasm.Range
---@param divisor integer  whose magnitude is no power of two
local function by_signed_constant(d, x, divisor)
  local shift, sign, excess = top_bit(math.abs(divisor)), temporary(x), temporary(x, 2)
  local multiplier = power_over(64 + shift, math.abs(divisor)) + 1
  high_multiplier(d)(d, x, multiplier)
  -- The product took a negative x for 2^64 more than it is.
  arithmetic.sar(sign, x[1], 31)
  emit_row("band", excess[0], sign, word(multiplier, 0))
  emit_row("band", excess[1], sign, word(multiplier, 1))
  sub(d, d, excess)
  arithmetic.sar(d, d, shift)
  for index, row in ipairs { "sub_out", "sub_in" } do
    local part = d[index - 1]
    emit_row(row, part, divisor < 0 and sign or part, divisor < 0 and part or sign)
  end
end

-- By a register ------------------------------------------------------------------------------------------------------

local JUST_BELOW_2_TO_64 = 2.0 ^ 64 - 2.0 ^ 42

---An estimate of 2^64 / y that is not too great, from the hardware's reciprocal of an f32.
---@param d tideasm.Range
---@param y tideasm.Range
local function estimate_inverse(d, y)
  local words = d.file == "v" and d or values.temporary("v", 2)
  local low, high = words[0], words[1]
  v_cvt_f32_u32(low, y[0])
  v_cvt_f32_u32(high, y[1])
  local two_to_32 = lower.copy(2.0 ^ 32, "s")
  v_fma_f32(low, high, two_to_32, low)
  v_rcp_f32(low, low)
  v_mul_f32(low, JUST_BELOW_2_TO_64, low)
  v_mul_f32(high, 2.0 ^ -32, low)
  v_trunc_f32(high, high)
  v_fma_f32(low, -high, two_to_32, low)
  v_cvt_u32_f32(low, low)
  v_cvt_u32_f32(high, high)
  if words ~= d then
    v_readfirstlane_b32(d[0], low)
    v_readfirstlane_b32(d[1], high)
  end
end

---After two steps of Newton's, the first quotient is at most 2 too small.
---@param d tideasm.Range  apart from the sources
---@param x tideasm.Range
---@param y tideasm.Range
---@param wants_remainder boolean
local function by_register(d, x, y, wants_remainder)
  local multiply_high, spare, negated = high_multiplier(d), temporary(d, 2), temporary(y, 2)
  local quotient, rest = d, temporary(d, 2)
  if wants_remainder then
    quotient, rest = rest, quotient
  end
  estimate_inverse(quotient, y)
  sub(negated, 0, y)
  for _ = 1, 2 do
    mul(spare, negated, quotient)
    multiply_high(spare, quotient, spare)
    add(quotient, quotient, spare)
  end
  multiply_high(quotient, x, quotient)
  mul(spare, quotient, y)
  sub(rest, x, spare)
  for round = 1, 2 do
    emit_row("sub_out", spare[0], rest[0], y[0])
    emit_row("sub_in", spare[1], rest[1], y[1])
    for index = 0, (wants_remainder or round == 1) and 1 or -1 do
      if d.file == "v" then
        emit_row("select", rest[index], spare[index], rest[index])
      else
        s_cselect_b32(rest[index], rest[index], spare[index])
      end
    end
    if not wants_remainder then -- One more, unless that borrowed.
      emit_row("sub_in", quotient[0], quotient[0], -1)
      emit_row("sub_in", quotient[1], quotient[1], -1)
    end
  end
end

-- Signs --------------------------------------------------------------------------------------------------------------

---d = -x where the sign is -1, and x where it is 0.
---@param d tideasm.Range
---@param x tideasm.Range
---@param sign tideasm.Range
local function apply_sign(d, x, sign)
  emit_row("bxor", d[0], x[0], sign)
  emit_row("bxor", d[1], x[1], sign)
  emit_row("sub_out", d[0], d[0], sign)
  emit_row("sub_in", d[1], d[1], sign)
end

---@param x tideasm.Range
---@return tideasm.Range magnitude
---@return tideasm.Range sign
local function split_sign(x)
  local magnitude, sign = temporary(x, 2), temporary(x)
  arithmetic.sar(sign, x[1], 31)
  apply_sign(magnitude, x, sign)
  return magnitude, sign
end

---@param d tideasm.Range
---@param x tideasm.Range
---@param power integer
---@param is_signed boolean
---@param wants_remainder boolean
local function by_power(d, x, power, is_signed, wants_remainder)
  if not is_signed or power == 0 then
    return (wants_remainder and arithmetic.band or shr)(d, x, wants_remainder and (1 << power) - 1 or power)
  end
  -- The bias makes the shift round toward zero.
  local biased = temporary(d, 2)
  arithmetic.sar(biased, x, 63)
  shr(biased, biased, 64 - power)
  add(biased, biased, x)
  if not wants_remainder then
    return arithmetic.sar(d, biased, power)
  end
  arithmetic.band(biased, biased, -1 << power)
  sub(d, x, biased)
end

---@param x tideasm.std.Source
---@return tideasm.Range
local function in_pair(x)
  return machine.size(x) == 2 and x --[[@as tideasm.Range]] or lower.copy(x, machine.file(x) == "v" and "v" or "s", 2)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@param is_signed boolean
---@param wants_remainder boolean
return function(d, x, y, is_signed, wants_remainder)
  local is_constant, sign = type(y) == "number", nil
  x, y = in_pair(x), is_constant and y or in_pair(y)
  local power = type(y) == "number" and machine.log2(is_signed and math.abs(y) or y)
  if power then
    by_power(d, x, power, is_signed, wants_remainder)
    return is_signed and y < 0 and not wants_remainder and sub(d, 0, d)
  elseif is_signed and not is_constant then
    local of_x, of_y
    x, of_x = split_sign(x)
    y, of_y = split_sign(y --[[@as tideasm.Range]])
    sign = not wants_remainder and of_y.file == "v" and of_y or of_x
    if not wants_remainder then
      emit_row("bxor", sign, of_x, of_y)
    end
  end

  -- Where the scalar unit has no high product, the vector unit does it all.
  local where = (d.file == "v" or not lower.has("mul_hi", "s")) and "v" or "s"
  local is_apart = d.file == where and machine.is_pair(d) and not (machine.overlap(d, x) or machine.overlap(d, y))
  local result = is_apart and d or values.temporary(where, 2)
  if not is_constant then
    by_register(result, x, y --[[@as tideasm.Range]], wants_remainder)
  else
    (is_signed and by_signed_constant or by_constant)(result, x, y --[[@as integer]])
    if wants_remainder then
      mul(result, result, y)
      sub(result, x, result)
    end
  end
  if where ~= machine.file(d) then
    v_readfirstlane_b32(d[0], result[0])
    v_readfirstlane_b32(d[1], result[1])
    result = d
  end
  if sign then
    return apply_sign(d, result, sign)
  end
  mov(d, result)
end
