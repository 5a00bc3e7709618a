-- Names an offset in a file by the symbol before it. src/syntax/addresses.c does the same for a unit.

local bisect = require "tideasm.check.bisect"
local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"

local NAMING = { [elf.STT_NOTYPE] = 1, [elf.STT_OBJECT] = 2, [elf.STT_FUNC] = 2, [kernels.OLD_TYPE] = 2 }

---The symbols of each section, by offset.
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
  kernels.sort_marks(landmarks)
  return landmarks
end

---@alias tideasm.Landmarks fun(section: integer, offset: integer): string, integer  a name, and the distance from it

---@param file tideasm.ElfFile
---@return tideasm.Landmarks
return function(file)
  local landmarks = landmarks_of(file)
  return function(index, offset)
    local list = landmarks[index] or {}
    local mark = list[bisect(list, function(other)
      return other.offset <= offset
    end)]
    return mark and mark.name or file.sections[index].name, offset - (mark and mark.offset or 0)
  end
end
