-- Finds the kernels of an object or a code object, by their descriptors, and what their code reaches.

local bisect = require "tideasm.check.bisect"
local core = require "tideasm.check.core"
local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"
local types = require "tideasm.object.relocations"

-- In a code object of version 2 a kernel has a symbol of this type, STT_AMDGPU_HSA_KERNEL, and no descriptor.
local kernels = { OLD_TYPE = 10 }

local ENTRY_AT = descriptor.ENTRY_OFFSET

---@class tideasm.check.Kernel
---@field name string
---@field section tideasm.ElfSection  of its descriptor
---@field offset integer
---@field bytes string
---@field relocated table<integer, tideasm.ElfRelocation>  those of that section, by offset
---@field is_elsewhere boolean?  another object has its code
---@field code tideasm.ElfSection?  nil if it leads to none
---@field entry integer?
---@field limit integer?  where its function ends
---@field preload_entry integer?  where a wave with preloaded arguments starts, if a prologue comes before that
---@field reach tideasm.check.Reach?
---@field given { vgprs: integer, shared: integer, accum_offset: integer?, sgprs: integer? }  by its descriptor
---@field stated { vgprs: integer, sgprs: integer }?  the counts in its source
---@field metadata table?

---@param section tideasm.ElfSection?
---@return boolean
function kernels.is_code(section)
  return section ~= nil and section.flags & elf.SHF_EXECINSTR ~= 0 and (section.bytes or section.own) ~= nil
end

---@param section tideasm.ElfSection  one that has bytes
---@param from integer
---@param to integer
---@return string
function kernels.bytes(section, from, to)
  return section.own and core.bytes(section.own, from, math.min(to, section.size)) or section.bytes:sub(from + 1, to)
end

---@param file tideasm.ElfFile
---@return tideasm.ElfSymbol[]
function kernels.symbols(file)
  local sections, dynamic = file.sections, nil
  for i = #sections, 1, -1 do
    if sections[i].type == elf.SHT_SYMTAB and sections[i].symbols then
      return sections[i].symbols
    end
    dynamic = dynamic or sections[i].type == elf.SHT_DYNSYM and sections[i].symbols or nil
  end
  return dynamic or {}
end

---@param file tideasm.ElfFile
---@param symbol tideasm.ElfSymbol  one that lies in a section
---@return integer
function kernels.offset_of(file, symbol)
  return symbol.value - (file.is_linked and file.sections[symbol.index].address or 0)
end

---Returns a function that gives the code section at an address of a code object, and the offset in it.
---@param file tideasm.ElfFile
---@return fun(address: integer): tideasm.ElfSection?, integer?
local function locator(file)
  local sections = {}
  for _, section in ipairs(file.sections) do
    sections[#sections + 1] = kernels.is_code(section) and section or nil
  end
  table.sort(sections, function(a, b)
    return a.address < b.address or a.address == b.address and a.size < b.size
  end)
  return function(address)
    local section = sections[bisect(sections, function(other)
      return other.address <= address
    end)]
    return section, section and address - section.address
  end
end

---The relocations of an object by section and offset, and the symbols that they count in.
---@param file tideasm.ElfFile
---@return table<integer, table<integer, tideasm.ElfRelocation>>
local function relocations_of(file)
  local found = {}
  for i = 1, file.is_linked and 0 or #file.sections do
    local section = file.sections[i]
    local patched = section.relocations and file.sections[section.info]
    if patched and patched.flags & elf.SHF_ALLOC ~= 0 then
      found[section.info] = found[section.info] or {}
      for _, relocation in ipairs(section.relocations) do
        found[section.info][relocation.offset] = relocation
      end
    end
  end
  return found
end

---In the order of their symbols.
---@param file tideasm.ElfFile
---@return tideasm.check.Kernel[]
function kernels.find(file)
  local found, symbols, relocated = {}, kernels.symbols(file), relocations_of(file)
  local locate = file.is_linked and locator(file)
  for i = 1, #symbols do
    local symbol = symbols[i]
    local section = file.sections[symbol.index]
    local offset = section
      and symbol.name:sub(-3) == ".kd"
      and (section.bytes or section.own)
      and kernels.offset_of(file, symbol)
    if section and offset and offset >= 0 and offset <= section.size - descriptor.SIZE then
      local kernel = { name = symbol.name:sub(1, -4), section = section, offset = offset }
      kernel.bytes, kernel.relocated =
        kernels.bytes(section, offset, offset + descriptor.SIZE), relocated[symbol.index] or {}
      local distance, relocation = string.unpack("<i8", kernel.bytes, ENTRY_AT + 1), kernel.relocated[offset + ENTRY_AT]
      local code, entry = section, offset + distance ---@type tideasm.ElfSection?, integer?
      if locate then
        code, entry = locate(symbol.value + distance)
      elseif relocation then
        local target = relocation.type == types.REL64.code and symbols[relocation.symbol] or nil
        kernel.is_elsewhere = target and target.index == 0
        code = target and file.sections[target.index]
        entry = target and target.value + (relocation.addend or distance) - ENTRY_AT
      end
      if code and kernels.is_code(code) and entry >= 0 and entry <= code.size then
        kernel.code, kernel.entry = code, entry
      end
      found[#found + 1] = kernel
    end
  end
  return found
end

---Sorts each section's marks by offset. Of those at one offset, the one that names it best comes last.
---@param lists table<integer, { offset: integer, rank: integer, name: string }[]>
function kernels.sort_marks(lists)
  for _, list in pairs(lists) do
    table.sort(list, function(a, b)
      if a.offset ~= b.offset then
        return a.offset < b.offset
      end
      return a.rank < b.rank or a.rank == b.rank and a.name > b.name
    end)
  end
end

---The kernels whose code lies in one section.
---@class tideasm.check.KernelGroup
---@field [integer] tideasm.check.Kernel
---@field entries integer[]  those of the kernels, and then their entries for preloading
---@field borders integer[]  where functions start and end; control that passes one has left its function

---@param group tideasm.check.KernelGroup
---@param unit tideasm.Unit
---@param layout tideasm.DescriptorLayout
local function find_extents(group, unit, layout)
  local borders, entry = group.borders, 0
  local function is_passed(border)
    return border <= entry
  end
  table.sort(borders)
  for _, kernel in ipairs(group) do
    entry = kernel.entry --[[@as integer]]
    kernel.limit = borders[bisect(borders, is_passed) + 1] or kernel.code.size
    local start = entry + layout:prologue_size(kernel.bytes)
    if start > entry and start < kernel.limit and core.is_prologue(unit, kernels.bytes(kernel.code, entry, start)) then
      kernel.preload_entry, group.entries[#group.entries + 1] = start, start
    end
  end
end

---Also gives the kernels their `limit` and `preload_entry`.
---@param list tideasm.check.Kernel[]
---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target
---@param layout tideasm.DescriptorLayout
---@return table<integer, tideasm.check.KernelGroup>
function kernels.by_section(list, file, unit, layout)
  local groups = {}
  for _, kernel in ipairs(list) do
    if kernel.code then
      local group = groups[kernel.code.index] or { entries = {}, borders = {} }
      groups[kernel.code.index] = group
      table.insert(group, kernel)
      group.entries[#group], group.borders[#group] = kernel.entry, kernel.entry
    end
  end
  local symbols = kernels.symbols(file)
  for i = 1, #symbols do
    local symbol = symbols[i]
    if groups[symbol.index] and symbol.type == elf.STT_FUNC then
      local borders, offset = groups[symbol.index].borders, kernels.offset_of(file, symbol)
      borders[#borders + 1], borders[#borders + 2] = offset, offset + symbol.size
    end
  end
  for _, group in pairs(groups) do
    find_extents(group, unit, layout)
  end
  return groups
end

---Gives the kernels of a section their `reach`, from both entries where they have two.
---@param group tideasm.check.KernelGroup
---@param code tideasm.check.Code  of that section alone
function kernels.measure(group, code)
  local reaches, last = code:reach(group[1].code.bytes, group.entries, group.borders), #group
  for i, kernel in ipairs(group) do
    local reach = reaches[i]
    last = kernel.preload_entry and last + 1 or last
    for name, peak in pairs(kernel.preload_entry and reaches[last] or {}) do
      reach[name] = peak.value > reach[name].value and peak or reach[name]
    end
    kernel.reach = reach
  end
end

---Gives the kernels of a unit a `reach` that may be too high. False if that takes following their code.
---@param groups table<integer, tideasm.check.KernelGroup>
---@param unit tideasm.Unit
---@return boolean
function kernels.bound(groups, unit)
  for index, group in pairs(groups) do
    local ends = {}
    for i, kernel in ipairs(group) do
      ends[i] = kernel.limit
    end
    local reaches = core.bound(unit, index, group.entries, ends)
    if not reaches then
      return false
    end
    for i, kernel in ipairs(group) do
      kernel.reach = reaches[i]
    end
  end
  return true
end

return kernels
