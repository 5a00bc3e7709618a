-- A branch to a global label is left to the linker, though its distance is known if the label is in the same section.

local elf = require "tideasm.object.elf"
local kernels = require "tideasm.check.kernels"
local types = require "tideasm.object.relocations"

local branches = {}

---The branch's offset field, which counts words from the next instruction. Nil if no linker could fill it in.
---@param section tideasm.ElfSection
---@param relocation tideasm.ElfRelocation
---@param symbol tideasm.ElfSymbol  of that section
---@return string?
local function field_of(section, relocation, symbol)
  local at = relocation.offset
  if at < 0 or at % 4 ~= 0 or at > #section.bytes - 4 then
    return nil
  end
  local addend = relocation.addend or 4 * ("<i2"):unpack(section.bytes, at + 1) + 4
  local distance = symbol.value + addend - (at + 4)
  local words = distance // 4
  return distance % 4 == 0 and words >= -0x8000 and words < 0x8000 and ("<i2"):pack(words) or nil
end

---@param section tideasm.ElfSection  of code
---@param list tideasm.ElfSection  of its relocations
---@param symbols tideasm.ElfSymbol[]
---@param follows_weak boolean?
---@return boolean
local function resolve_section(section, list, symbols, follows_weak)
  local patches, left = {}, {}
  for _, relocation in ipairs(list.relocations) do
    local symbol, field = relocation.type == types.REL16.code and symbols[relocation.symbol], nil
    if symbol and symbol.index == section.index and (follows_weak or symbol.binding ~= elf.STB_WEAK) then
      section.bytes = section.bytes or kernels.bytes(section, 0, section.size)
      field = field_of(section, relocation, symbol)
    end
    if field then
      patches[relocation.offset] = field
    else
      left[#left + 1] = relocation
    end
  end
  if not next(patches) then
    return false
  end
  section.bytes, list.relocations = require "tideasm.object.patched"(section.bytes, patches), left
  return true
end

---Fills in the branches that stay in their section, and takes their relocations away.
---@param file tideasm.ElfFile  which is changed, unless it is linked
---@param follows_weak boolean?  also those to weak symbols, which another object may replace
---@return boolean  whether there were any
function branches.resolve(file, follows_weak)
  local symbols, has_any = kernels.symbols(file), false
  for _, list in ipairs(file.is_linked and {} or file.sections) do
    local section = list.relocations and file.sections[list.info]
    if section and kernels.is_code(section) then
      has_any = resolve_section(section, list, symbols, follows_weak) or has_any
    end
  end
  return has_any
end

return branches
