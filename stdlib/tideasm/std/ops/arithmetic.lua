-- Sums, shifts, logic and products of 32 and 64 bits. The result's registers say which, and whether the work is
-- scalar or vector. These functions trust their operands: integer.lua checks those of a user.

local lower = require "tideasm.std.ops.lower"
local machine = require "tideasm.std.machine"
local mov = require "tideasm.std.ops.move"
local values = require "tideasm.std.values"
local emit_row, file, overlap, size, word = lower.emit, machine.file, machine.overlap, machine.size, machine.word
local is_pair = machine.is_pair

local arithmetic = { mov = mov }

---@param d tideasm.Range
---@param count integer?
---@return tideasm.Range  registers of the kind that `d` has
local function temporary(d, count)
  return values.temporary(d.file == "v" and "v" or "s", count)
end
arithmetic.temporary = temporary

---A source as one operand of 64 bits.
---@param x tideasm.std.Source
---@param where "v"|"s"|nil  for a copy; by default where the source is
---@return tideasm.std.Source
function arithmetic.as_pair(x, where)
  return is_pair(x) and x or lower.copy(x, where or file(x) == "v" and "v" or "s", 2)
end
local as_pair = arithmetic.as_pair

---Has `action` put its result into `d`, by way of a temporary unless that `is_safe`.
---@param is_safe boolean
---@param d tideasm.Range
---@param action fun(d: tideasm.Range)
local function into(is_safe, d, action)
  local result = is_safe and d or temporary(d, #d)
  action(result)
  mov(d, result)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return boolean  whether the low word can be written before the high ones are read
local function spares_high_words(d, x, y)
  return d[0] ~= word(x, 1) and d[0] ~= word(y, 1)
end

---@param x tideasm.std.Source
---@return boolean  whether a row of 64 bits takes it as it is
local function is_wide_source(x)
  return target.features.literal64 and type(x) == "number" or is_pair(x)
end

---@param name string  of a row that has one for 64 bits beside it
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return boolean  whether one instruction does it all
local function is_native_64(name, d, x, y)
  return is_pair(d) and lower.has(name .. "64", file(d)) and is_wide_source(x) and is_wide_source(y)
end

for _, name in ipairs { "add", "sub" } do
  arithmetic[name] = function(d, x, y)
    if y == 0 or x == 0 and name == "add" then
      mov(d, y == 0 and x or y)
    elseif #d == 1 then
      emit_row(name, d, x, y)
    elseif is_native_64(name, d, x, y) and (name == "add" or is_pair(y)) then
      emit_row(name .. "64", d, x, y)
    elseif name == "sub" and type(y) == "number" and is_native_64("add", d, x, -y) then
      emit_row("add64", d, x, -y)
    else
      into(spares_high_words(d, x, y), d, function(result)
        if word(y, 0) == 0 then
          mov(result[0], word(x, 0))
          emit_row(name, result[1], word(x, 1), word(y, 1))
        else
          emit_row(name .. "_out", result[0], word(x, 0), word(y, 0))
          emit_row(name .. "_in", result[1], word(x, 1), word(y, 1))
        end
      end)
    end
  end
end

for name, identity in pairs { band = -1, bor = 0, bxor = 0 } do
  arithmetic[name] = function(d, x, y)
    if is_native_64(name, d, x, y) then
      return emit_row(name .. "64", d, x, y)
    end
    into(#d == 1 or spares_high_words(d, x, y), d, function(result)
      for index = 0, #d - 1 do
        if word(y, index) == identity then
          mov(result[index], word(x, index))
        else
          emit_row(name, result[index], word(x, index), word(y, index))
        end
      end
    end)
  end
end

-- A count is taken modulo the width, as the hardware does.
for _, name in ipairs { "shl", "shr", "sar" } do
  arithmetic[name] = function(d, x, count)
    count = type(count) == "number" and count % (32 * #d) or word(count, 0)
    if count == 0 then
      mov(d, x)
    elseif #d == 1 then
      emit_row(name, d, x, count)
    else
      into(is_pair(d), d, function(result)
        emit_row(name .. "64", result, as_pair(x), count)
      end)
    end
  end
end

---@param d tideasm.Range  one register
---@param terms tideasm.std.Source[]  one to three, of which the first may be overwritten
---@param debt tideasm.std.Source  to take away
local function total(d, terms, debt)
  local partial = debt == 0 and d or terms[1] --[[@as tideasm.Range]]
  if terms[3] and lower.has("add3", file(d)) then
    emit_row("add3", partial, table.unpack(terms))
  else
    arithmetic.add(terms[1], terms[1], terms[3] or 0)
    arithmetic.add(partial, terms[1], terms[2] or 0)
  end
  arithmetic.sub(d, partial, debt)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
local function multiply_64(d, x, y)
  local x_low, y_low = word(x, 0), word(y, 0)
  local is_native = lower.has("mul64", file(d)) and is_pair(d) and size(x) == 2 and size(y) ~= 1
  if y_low == 0 and not (is_native and is_wide_source(y)) then
    arithmetic.mul(d[1], x_low, word(y, 1))
    return mov(d[0], 0)
  elseif is_native then
    return emit_row("mul64", d, as_pair(x), is_wide_source(y) and y or as_pair(y))
  end
  if d.file == "v" and size(x) == 2 and type(y) == "number" and not target.features.vop3_literal then
    y_low = target.is_inline(y_low) and y_low or lower.copy(y_low, "s") -- Two products read it.
  end
  -- A low word times a high one adds to the high word of the result. Times -1, it is taken away.
  local terms, debt = { d[1] }, 0 ---@type tideasm.Range[], tideasm.std.Source
  for _, factors in ipairs { { x_low, word(y, 1) }, { word(x, 1), y_low } } do
    if factors[2] == -1 and debt == 0 and not overlap(d, factors[1]) then
      debt = factors[1]
    elseif factors[1] ~= 0 and factors[2] ~= 0 then
      terms[#terms + 1] = temporary(d)
      arithmetic.mul(terms[#terms], factors[1], factors[2])
    end
  end
  local is_read = overlap(d, x_low) or overlap(d, y_low)
  if d.file == "v" and is_pair(d) and not (is_read and target.features.mad64_overlap_bug) then
    emit_row("mad64", d, x_low, y_low, 0)
  else
    terms[1] = (d[1] == x_low or d[1] == y_low) and temporary(d) or d[1]
    emit_row("mul_hi", terms[1], x_low, y_low)
    emit_row("mul", d[0], x_low, y_low)
  end
  total(d[1], terms, debt)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
function arithmetic.mul(d, x, y)
  if type(x) == "number" then
    x, y = y, x
  end
  local power = type(y) == "number" and machine.log2(#d == 1 and y & 0xffffffff or y)
  if y == 0 then
    mov(d, 0)
  elseif y == -1 then
    arithmetic.sub(d, 0, x)
  elseif power and (size(x) == #d or power == 0) then
    arithmetic.shl(d, x, power)
  elseif #d == 1 and file(x) == "v" and type(y) == "number" and machine.log2(y - 1) and lower.has("shl_add", "v") then
    emit_row("shl_add", d, x, machine.log2(y - 1), x)
  elseif #d == 1 then
    emit_row("mul", d, x, y)
  else
    multiply_64(d, x, y)
  end
end

local SCALAR_SHL_ADD = { "s_lshl1_add_u32", "s_lshl2_add_u32", "s_lshl3_add_u32", "s_lshl4_add_u32" }

---d = (x << count) + y, in 32 bits.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param count tideasm.std.Source
---@param y tideasm.std.Source
function arithmetic.shl_add(d, x, count, y)
  count = type(count) == "number" and count % 32 or count
  local scalar = file(d) == "s" and SCALAR_SHL_ADD[count]
  if y == 0 then
    return arithmetic.shl(d, x, count)
  elseif count == 0 then
    return arithmetic.add(d, x, y)
  elseif d.file == "v" and lower.has("shl_add", "v") then
    return emit_row("shl_add", d, x, count, y)
  elseif scalar and target.has(scalar) and file(x) then
    return _ENV[scalar](d, x, y)
  end
  local is_uniform = file(x) ~= "v" and file(count) ~= "v"
  local shifted = is_uniform and values.temporary "s" or d == y and temporary(d) or d
  arithmetic.shl(shifted, x, count)
  arithmetic.add(d, shifted, y)
end

for _, name in ipairs { "mul_hi", "smul_hi", "min", "max", "smin", "smax" } do
  arithmetic[name] = function(d, x, y)
    emit_row(name, d, x, y)
  end
end

return arithmetic
