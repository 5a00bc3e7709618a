-- Does a linker's work on an object, as far as its loops and their lines need it.

local branches = require "tideasm.check.branches"
local elf = require "tideasm.object.elf"
local patched = require "tideasm.object.patched"
local types = require "tideasm.object.relocations"

local link = {}

---Where a place lies once the file is linked. An object's sections all start at 0, so those that load are set apart.
---@param file tideasm.ElfFile
---@param index integer  of a section
---@param offset integer
---@return integer
function link.address(file, index, offset)
  local section = file.sections[index]
  if file.is_linked then
    return section.address + offset
  end
  return (section and section.flags & elf.SHF_ALLOC ~= 0 and index << 32 or 0) + offset
end

---@param file tideasm.ElfFile
---@param section tideasm.ElfSection
---@param relocation tideasm.ElfRelocation
---@param symbol tideasm.ElfSymbol
---@return string?  the bytes that it puts in, if they matter here
local function resolve(file, section, relocation, symbol)
  local offset = symbol.value + (relocation.addend or 0)
  if relocation.type == types.REL16.code then
    -- Left as it is, a branch to an unknown place leads to itself. It is taken for a call.
    return "\0\0"
  elseif section.name ~= ".debug_line" then
    return nil
  elseif relocation.type == types.ABS64.code then
    return ("<i8"):pack(link.address(file, symbol.index, offset))
  end
  return relocation.type == types.ABS32.code and ("<I4"):pack(offset & 0xffffffff) or nil
end

---Fills in the branches and the line table. A weak symbol is taken as the object defines it.
---@param file tideasm.ElfFile  which is changed, unless it is linked
function link.relocate(file)
  branches.resolve(file, true)
  local patches = {}
  for _, list in ipairs(file.is_linked and {} or file.sections) do
    local section, symbols = file.sections[list.info], (file.sections[list.link] or {}).symbols
    for _, relocation in ipairs(section and section.bytes and symbols and list.relocations or {}) do
      local symbol = symbols and symbols[relocation.symbol]
      patches[section] = patches[section] or {}
      patches[section][relocation.offset] = symbol and resolve(file, section, relocation, symbol)
    end
  end
  for section, own in pairs(patches) do
    section.bytes = patched(section.bytes, own)
  end
end

return link
