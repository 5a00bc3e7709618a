-- Finds the instructions of a section, with names in place of branch distances and addresses.

local addresses = require "tideasm.disasm.addresses"
local binary = require "tideasm.binary"
local elf = require "tideasm.object.elf"
local relocations = require "tideasm.disasm.relocations"
local sorted_keys = require "tideasm.sorted_keys"
local types = require "tideasm.object.relocations"

local code = {}

local OLD_KERNEL = require("tideasm.check.kernels").OLD_TYPE
local OLD_HEADER_SIZE = 256 -- of amd_kernel_code_t, which stands before a kernel of code object v2
local FAULTY_OFFSET, SOPP_BYTE, NOP = 0x3f, 0xbf, "\0\0\x80\xbf" -- as in src/unit/gap.h

---@class tideasm.CodeReader
---@field program tideasm.Program
---@field part tideasm.Part
---@field counters tideasm.ProgramCounters
---@field pads_branches boolean
---@field banks integer?  of VGPRs, as s_set_vgpr_msb has them

---@param line string
---@param operand string  a pattern for the operand that is replaced
---@param text string
---@return string?
local function replace(line, operand, text)
  local statement, comment = line:match "^(.-)( +; .*)$"
  local replaced, count = (statement or line):gsub(operand, function()
    return text
  end)
  return count > 0 and replaced .. (comment or "") or nil
end

---@param reader tideasm.CodeReader
---@param line string
---@param at integer
---@param target integer
---@return string?
local function name_branch(reader, line, at, target)
  local program, part, name, addend = reader.program, reader.part, nil, 0
  local reference = part.relocated[at]
  if reference and reference.type == types.REL16.code then
    name, addend = relocations.target(program, reference, 0)
    part.relocated[at] = (not name or addend ~= 0) and reference or nil
  elseif target >= 0 and target <= part.size then
    name = program:name(part, target, true)
  end
  return name and addend == 0 and replace(line, "%S+$", name) or nil
end

---@param reader tideasm.CodeReader
---@param line string
---@param at integer  the literal's offset
---@param size integer  the literal's
---@param counter tideasm.ProgramCounter?
---@param role string?
---@return string?
local function name_literal(reader, line, at, size, counter, role)
  local program, part, expression = reader.program, reader.part, nil
  local reference = part.relocated[at]
  if reference then
    local kind = relocations.KINDS[reference.type]
    local bias = counter and at - counter.offset or 0
    expression = kind and kind.size <= size and relocations.expression(program, part, at, bias)
  elseif counter and role then
    expression = addresses.expression(program, part, counter, role, at, size)
  end
  if not expression then
    return nil
  end
  local number = ("0x%x"):format(string.unpack("<I" .. size, part.bytes, at + 1))
  local named = replace(line, "lit6?4?%(" .. number .. "%)", expression)
    or replace(line, "%f[%w]" .. number .. "%f[%W]", expression)
  part.relocated[at] = not named and reference or nil
  return named
end

---Whether a branch may be at the faulty offset before or after the relocated branches that it passes are padded.
---@param relocated table<integer, table>
---@param at integer
---@param words integer
---@return boolean
local function meets_faulty_offset(relocated, at, words)
  local unpadded = words
  for offset = at + 4, words <= 2 * FAULTY_OFFSET and at + 4 * words or 0, 4 do
    unpadded = unpadded - (relocated[offset] and relocated[offset].type == types.REL16.code and 1 or 0)
  end
  return unpadded <= FAULTY_OFFSET and FAULTY_OFFSET <= words
end

---Lists the instructions between two offsets. One that a relocation touches other than in an operand is left as data.
---@param reader tideasm.CodeReader
---@param unit tideasm.Unit
---@param at integer
---@param to integer
local function list_run(reader, unit, at, to)
  local part = reader.part
  local relocated = part.relocated
  while at < to do
    local line, size, branch, literal, row, banks = binary.decode(unit, part.bytes, at, to, reader.banks)
    reader.banks = banks or reader.banks
    if line then
      local counter, role = addresses.follow(reader.counters, row, line, at + size)
      -- Assembling pads a branch that is relocated, or that names a label at the faulty offset.
      local is_padded = branch and reader.pads_branches and part.bytes:byte(at + 4) == SOPP_BYTE
      if is_padded and relocated[at] and at + 8 <= to and part.bytes:sub(at + 5, at + 8) == NOP then
        size = size + #NOP
      elseif branch and is_padded and not relocated[at] and meets_faulty_offset(relocated, at, branch) then
        branch = nil
      end
      line = branch and name_branch(reader, line, at, at + 4 + 4 * branch)
        or literal and name_literal(reader, line, at + literal, size - literal, counter, role)
        or line
      for offset = at - 7, next(relocated) and at + size - 1 or 0 do
        local kind = relocated[offset] and relocations.KINDS[relocated[offset].type]
        line = not (kind and offset + kind.size > at) and line or nil
      end
      part.lines[at], part.sizes[at] = line, size
    end
    at = at + size
  end
end

---@param program tideasm.Program
---@param part tideasm.Part
---@param unit tideasm.Unit
function code.list(program, part, unit)
  local starts = sorted_keys(part.named)
  table.insert(starts, 1, 0)
  table.insert(starts, part.size)
  local reader, data_end = { program = program, part = part, counters = {} }, 0
  reader.pads_branches = unit:target().has.offset_3f_bug or false
  for i = 1, #starts - 1 do
    for _, symbol in ipairs(part.named[starts[i]] or {}) do
      local data_size = symbol.type == elf.STT_OBJECT and symbol.size
        or symbol.type == OLD_KERNEL and OLD_HEADER_SIZE
        or 0
      data_end = math.max(data_end, starts[i] + math.min(data_size, part.size))
      if symbol.size > 0 then
        reader.counters, reader.banks = {}, nil
      end
    end
    if part.lines[starts[i]] ~= "" then
      list_run(reader, unit, math.max(starts[i], data_end) + 3 & ~3, starts[i + 1])
    end
  end
end

return code
