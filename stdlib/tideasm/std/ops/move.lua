-- Moves of any size between any registers, and of constants into them.

local machine = require "tideasm.std.machine"
local values = require "tideasm.std.values"
local file, overlap, size, word = machine.file, machine.overlap, machine.size, machine.word

---@param d tideasm.Range
---@param x tideasm.std.Source
local function move_word(d, x)
  if d == x then
    return
  elseif d.file == "a" or file(x) == "a" then
    -- gfx908 writes an AGPR only from a VGPR or an inline constant.
    local is_direct = d.file == "v"
      or file(x) == "v"
      or target.is_inline(x)
      or target.features.unified_vgprs and file(x) ~= nil
    if not is_direct then
      local between = values.temporary "v"
      move_word(between, x)
      x = between
    end
    return (d.file == "v" and v_accvgpr_read_b32 or file(x) == "a" and v_accvgpr_mov_b32 or v_accvgpr_write_b32)(d, x)
  end
  local move = d.file == "v" and v_mov_b32 or s_mov_b32
  move(d, x)
end

---@param d tideasm.Range
---@param x tideasm.std.Source
---@return function?  the instruction that moves both words at once
local function pair_mover(d, x)
  local is_inline_f64 = type(x) == "number" and target.is_inline((("<d"):unpack(("<i8"):pack(x))))
  local fits = is_inline_f64 or target.features.literal64 and type(x) == "number" or machine.is_pair(x)
  if not (machine.is_pair(d) and file(x) ~= "a" and fits) then
    return nil
  end
  return file(d) == "s" and s_mov_b64 or d.file == "v" and target.has "v_mov_b64" and v_mov_b64 or nil
end

---A range of over two registers gets a constant in each; a shorter source goes on with zeros.
---@param d tideasm.Range
---@param x tideasm.std.Source
local function mov(d, x)
  if d == x then
    return
  elseif #d == 1 then
    return move_word(d, word(x, 0))
  end
  local repeats = type(x) == "number" and #d > 2
  local is_backward = overlap(d, x) and d.first and d.first > x.first
  local done, count, can_pair = 0, #d, file(d) ~= "a"
  while done < count do
    local at = is_backward and count - done - 2 or done
    local pair = can_pair and at >= 0 and at + 1 < count and (at + 1 < size(x) or type(x) == "number")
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

return mov
