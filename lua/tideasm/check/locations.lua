-- Findings in a file without a source, as diagnostics that give a symbol, an offset and the instruction there.

local binary = require "tideasm.binary"
local bisect = require "tideasm.check.bisect"
local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"

local NAMING = { [elf.STT_NOTYPE] = 1, [elf.STT_OBJECT] = 2, [elf.STT_FUNC] = 2 }

---The symbols of each section, by offset. Of those at one offset, the one that names it best comes last.
---@param file tideasm.ElfFile
---@return table<integer, { offset: integer, name: string, rank: integer }[]>
local function landmarks_of(file)
  local landmarks = {}
  for _, symbol in ipairs(kernels.symbols(file)) do
    if file.sections[symbol.index] and NAMING[symbol.type] and symbol.name ~= "" then
      landmarks[symbol.index] = landmarks[symbol.index] or {}
      local mark = { offset = kernels.offset_of(file, symbol), name = symbol.name, rank = NAMING[symbol.type] }
      table.insert(landmarks[symbol.index], mark)
    end
  end
  for _, list in pairs(landmarks) do
    table.sort(list, function(a, b)
      if a.offset ~= b.offset then
        return a.offset < b.offset
      end
      return a.rank < b.rank or a.rank == b.rank and a.name > b.name
    end)
  end
  return landmarks
end

---@param path string
---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target, with a listing
---@return fun(finding: tideasm.check.Finding, severity: string): tideasm.Diagnostic
return function(path, file, unit)
  local landmarks = landmarks_of(file)

  local function remark(severity, message, index, offset)
    local section, list = file.sections[index], landmarks[index] or {}
    local nearest = bisect(list, function(mark)
      return mark.offset <= offset
    end)
    local mark = list[nearest] or { name = section.name, offset = 0 }
    local text = kernels.is_code(section) and binary.decode(unit, section.bytes, offset, #section.bytes)
    local address = ("%s:%s+0x%x"):format(path, mark.name, offset - mark.offset)
    local diagnostic = { severity = severity, message = message, address = address, instruction = text or nil }
    diagnostic.symbol, diagnostic.offset = mark.name, offset - mark.offset
    return diagnostic
  end

  return function(found, severity)
    local diagnostic = remark(severity, found.message, found.section, found.offset)
    if found.note and found.cause then
      diagnostic.notes = { remark("note", found.note, found.cause_section or found.section, found.cause) }
    end
    return diagnostic
  end
end
