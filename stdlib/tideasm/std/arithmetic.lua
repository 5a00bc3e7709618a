-- Moves, sums, shifts, logic and products of 32 and 64 bits. The result's registers say which, and whether the work is
-- scalar or vector. These functions trust their operands: std.lua checks those of a user.

local lower = require "tideasm.std.lower"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local emit_row, file, overlap, size, word = lower.emit, machine.file, machine.overlap, machine.size, machine.word

local arithmetic = {}

---@param d tideasm.Range
---@param count integer?
---@return tideasm.Range  registers of the kind that `d` has
local function temporary(d, count)
  return registers.temporary(d.file == "v" and "v" or "s", count)
end
arithmetic.temporary = temporary

---@param d tideasm.Range
---@param x tideasm.std.Source
local function move_word(d, x)
  if d == x then
    return
  elseif d.file == "a" or file(x) == "a" then
    -- gfx908 writes an AGPR only from a VGPR or an inline constant.
    local is_direct = d.file == "v" or file(x) == "v" or lower.is_inline(x) or machine.has_one_file and file(x) ~= nil
    if not is_direct then
      local between = registers.temporary "v"
      move_word(between, x)
      x = between
    end
    return (d.file == "v" and v_accvgpr_read_b32 or file(x) == "a" and v_accvgpr_mov_b32 or v_accvgpr_write_b32)(d, x)
  end
  emit_row("mov", d, x)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@return function?  the instruction that moves both words at once
local function pair_mover(d, x)
  local is_whole = size(x) == 2 and file(x) ~= "a" and machine.is_aligned(x --[[@as tideasm.Range]])
  local fits = is_whole or lower.is_inline(x) or type(x) == "number" and x > 0 and x < 1 << 31
  if not (fits and machine.is_aligned(d)) then
    return nil
  end
  return file(d) == "s" and s_mov_b64 or d.file == "v" and target.has "v_mov_b64" and v_mov_b64 or nil
end

---A range of over two registers gets a constant in each; a shorter source goes on with zeros.
---@param d tideasm.Range
---@param x tideasm.std.Source
function arithmetic.mov(d, x)
  if d == x then
    return
  end
  local repeats = type(x) == "number" and #d > 2
  local is_backward = overlap(d, x) and d.first and d.first > x.first
  local done = 0
  while done < #d do
    local at = is_backward and #d - done - 2 or done
    local pair = at >= 0 and at + 1 < #d and (at + 1 < size(x) or type(x) == "number")
    local source = pair and (repeats and x << 32 | x & 0xffffffff or type(x) == "number" and x or x(at, at + 1))
    local mover = source and pair_mover(d(at, at + 1), source)
    if mover then
      mover(d(at, at + 1), source)
    else
      at = is_backward and at + 1 or at
      move_word(d[at], word(x, repeats and 0 or at))
    end
    done = done + (mover and 2 or 1)
  end
end
local mov = arithmetic.mov

---@param x tideasm.std.Source
---@return boolean  whether it can stand as one operand of 64 bits
local function is_pair(x)
  return lower.is_inline(x) or size(x) == 2 and machine.is_aligned(x --[[@as tideasm.Range]])
end

---A source as such an operand.
---@param x tideasm.std.Source
---@return tideasm.std.Source
function arithmetic.as_pair(x)
  if is_pair(x) then
    return x
  end
  local pair = registers.temporary(file(x) == "v" and "v" or "s", 2)
  mov(pair, x)
  return pair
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

---@param name "add"|"sub"
---@return fun(d: tideasm.Range, x: tideasm.std.Source, y: tideasm.std.Source)
local function summing(name)
  return function(d, x, y)
    if y == 0 or x == 0 and name == "add" then
      mov(d, y == 0 and x or y)
    elseif #d == 1 then
      emit_row(name, d, x, y)
    elseif lower.has(name .. "64", d.file == "v" and "v" or "s") and is_pair(d) and is_pair(x) and is_pair(y) then
      emit_row(name .. "64", d, x, y)
    elseif
      name == "add"
      and d.file == "v"
      and target.has "v_lshl_add_u64"
      and is_pair(d)
      and is_pair(x)
      and is_pair(y)
    then
      local sources = { x, 0, y }
      lower.fit({ long = true }, sources)
      v_lshl_add_u64(d, table.unpack(sources))
    else
      into(spares_high_words(d, x, y), d, function(sum)
        emit_row(name .. "_out", sum[0], word(x, 0), word(y, 0))
        emit_row(name .. "_in", sum[1], word(x, 1), word(y, 1))
      end)
    end
  end
end
arithmetic.add, arithmetic.sub = summing "add", summing "sub"

for _, name in ipairs { "band", "bor", "bxor" } do
  local on_pairs = _ENV[("s_%s_b64"):format(name:sub(2))]
  local same = name == "band" and -1 or 0
  arithmetic[name] = function(d, x, y)
    if #d == 2 and file(d) == "s" and is_pair(d) and is_pair(x) and is_pair(y) then
      return on_pairs(d, x, y)
    end
    into(#d == 1 or spares_high_words(d, x, y), d, function(result)
      for index = 0, #d - 1 do
        if word(y, index) == same then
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

---The products of a low word and a high one.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
---@return tideasm.Range[]
local function cross_terms(d, x, y)
  local terms = {}
  for index = 0, 1 do
    local from_x, from_y = word(x, index), word(y, 1 - index)
    if from_x ~= 0 and from_y ~= 0 then
      terms[#terms + 1] = temporary(d)
      arithmetic.mul(terms[#terms], from_x, from_y)
    end
  end
  return terms
end

---@param d tideasm.Range
---@param terms tideasm.Range[]  one to three
local function total(d, terms)
  if terms[3] and d.file == "v" and lower.has("add3", "v") then
    return emit_row("add3", d, table.unpack(terms))
  elseif terms[3] then
    emit_row("add", terms[2], terms[2], terms[3])
  end
  arithmetic.add(d, terms[1], terms[2] or 0)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@param y tideasm.std.Source
local function multiply_64(d, x, y)
  if file(d) == "s" and lower.has("mul64", "s") and is_pair(d) and is_pair(x) and is_pair(y) then
    return emit_row("mul64", d, x, y)
  end
  local terms, x_low, y_low = cross_terms(d, x, y), word(x, 0), word(y, 0)
  local is_read = overlap(d, x_low) or overlap(d, y_low)
  local high = d[1]
  -- gfx11 must not write the result of v_mad_u64_u32 over its sources.
  if d.file == "v" and is_pair(d) and not (is_read and machine.generation == 11) then
    emit_row("mad64", d, x_low, y_low, 0)
  else
    high = (high == x_low or high == y_low) and temporary(d) or high
    emit_row("mul_hi", high, x_low, y_low)
    emit_row("mul", d[0], x_low, y_low)
  end
  total(d[1], { high, table.unpack(terms) })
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
  elseif power and (size(x) == #d or power == 0 or power > 30) then
    arithmetic.shl(d, x, power)
  elseif #d == 1 then
    emit_row("mul", d, x, y)
  else
    multiply_64(d, x, y)
  end
end

---d = (x << count) + y, in 32 bits.
---@param d tideasm.Range
---@param x tideasm.std.Source
---@param count tideasm.std.Source
---@param y tideasm.std.Source
function arithmetic.shl_add(d, x, count, y)
  count = type(count) == "number" and count % 32 or count
  local scalar = file(d) == "s" and type(count) == "number" and ("s_lshl%d_add_u32"):format(count)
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
  local shifted = is_uniform and registers.temporary "s" or d == y and temporary(d) or d
  arithmetic.shl(shifted, x, count)
  arithmetic.add(d, shifted, y)
end

for _, name in ipairs { "mul_hi", "smul_hi", "min", "max", "smin", "smax" } do
  arithmetic[name] = function(d, x, y)
    emit_row(name, d, x, y)
  end
end

return arithmetic
