-- An ELF file as its source would have it: the sections that no tool made, and names for the addresses in them.

local elf = require "tideasm.object.elf"
local sections = require "tideasm.object.sections"

---A section that is listed. Offsets count from its start.
---@class tideasm.Part: tideasm.ElfSection
---@field is_code boolean
---@field named table<integer, tideasm.PlacedSymbol[]>  the symbols, by offset
---@field labels table<integer, string>  those made for the listing
---@field lines table<integer, string>  the statements that are found so far; what they leave is listed as data
---@field sizes table<integer, integer>  of each of those; an empty statement stands for bytes that are left out
---@field sources table<integer, string>  the comment before a statement, where its source line changes
---@field with_address (fun(line: string, offset: integer): string)?  if addresses are shown
---@field relocated table<integer, tideasm.Reference>
---@field entries table<integer, true>  where kernels start
---@field group string?
---@field is_comdat boolean?  of its group, a linker keeps one copy

---@class tideasm.PlacedSymbol: tideasm.ElfSymbol
---@field text string  its name as a source writes it
---@field part tideasm.Part?
---@field offset integer
---@field is_old_kernel boolean?  as a code object of version 2 has them
---@field is_used boolean?  a statement refers to it
---@field is_implied boolean?  a directive defines it
---@field implied_visibility integer?  what a directive gives it

---@class tideasm.Reference
---@field type integer  of the relocation
---@field symbol tideasm.PlacedSymbol?
---@field part tideasm.Part?  that it refers to; the addend counts from its start, unless there is a named symbol
---@field addend integer?
---@field bias integer?  the part of the addend that is no part of the address

---@class tideasm.Program
---@field file tideasm.ElfFile
---@field parts tideasm.Part[]  code first, since a descriptor takes after its kernel's symbol
---@field symbols tideasm.PlacedSymbol[]
---@field by_name table<string, tideasm.PlacedSymbol>
---@field got table<integer, tideasm.Reference>  what the loader puts into each slot, by address
---@field omitted string[]  the sections that would go stale with an edit, or are of an unknown type
local Program = {}
Program.__index = Program

Program.SECTION_TYPES = {}
for name, type in pairs(sections.types) do
  Program.SECTION_TYPES[type] = name
end

local LINKER_MADE = { [".got"] = true, [".relro_padding"] = true, [".note.gnu.build-id"] = true }
local TOOL_MADE_TYPES = {}
for name in ("NULL SYMTAB STRTAB RELA HASH DYNAMIC REL DYNSYM GROUP GNU_HASH LLVM_ADDRSIG"):gmatch "%S+" do
  TOOL_MADE_TYPES[elf["SHT_" .. name]] = true
end
local UNWIND = { [".eh_frame"] = true, [".eh_frame_hdr"] = true }

---@param text string
---@return string
function Program.quoted(text)
  local escaped = text:gsub('[\\"]', "\\%0"):gsub("[^ -~]", function(character)
    return ("\\%03o"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

---Quotes a name that has other characters than a name may, or that reads as a numbered register.
---@param name string
---@return string
function Program.spell(name)
  local is_plain = name:find "^[%a_.][%w_.$]*$" and not name:find "^[sva]%d+$" and not name:find "^%.%d*$"
  return is_plain and name or '"' .. name:gsub("%c", "?"):gsub('[\\"]', "\\%0") .. '"'
end

---@param text string
---@param addend integer
---@return string
function Program.plus(text, addend)
  return addend == 0 and text or ("%s%+d"):format(text, addend)
end

---@param self tideasm.Program
---@return table<integer, tideasm.Part> by_index
local function find_parts(self)
  local by_index, data = {}, {}
  for _, section in ipairs(self.file.sections) do
    if section.name:find "^%.debug_" or UNWIND[section.name] then
      table.insert(self.omitted, section.name)
    elseif Program.SECTION_TYPES[section.type] and not (self.file.is_linked and LINKER_MADE[section.name]) then
      local part = section --[[@as tideasm.Part]]
      part.is_code = part.flags & elf.SHF_EXECINSTR ~= 0 and part.bytes ~= nil
      -- A linker keeps these flags on what it has merged and mixed, and must not merge that again.
      if part.entry_size == 0 or self.file.is_linked and part.flags & elf.SHF_ALLOC ~= 0 then
        part.flags = part.flags & ~(elf.SHF_MERGE | elf.SHF_STRINGS)
      end
      part.named, part.labels, part.lines, part.sizes, part.relocated, part.entries = {}, {}, {}, {}, {}, {}
      part.sources, by_index[part.index] = {}, part
      table.insert(part.is_code and self.parts or data, part)
    elseif not Program.SECTION_TYPES[section.type] and not TOOL_MADE_TYPES[section.type] then
      table.insert(self.omitted, section.name)
    end
  end
  table.move(data, 1, #data, #self.parts + 1, self.parts)
  return by_index
end

---Several objects may have brought the same local name into a code object, so all but the first get a number.
---@param self tideasm.Program
---@param symbol tideasm.PlacedSymbol
---@param repeats table<string, integer>
local function add_symbol(self, symbol, repeats)
  local name = symbol.name
  while self.by_name[name] do
    repeats[symbol.name] = (repeats[symbol.name] or 0) + 1
    name = ("%s.%d"):format(symbol.name, repeats[symbol.name])
  end
  self.by_name[name], symbol.text = symbol, Program.spell(name)
end

---@param self tideasm.Program
---@param by_index table<integer, tideasm.Part>
local function place_symbols(self, by_index)
  local tables, repeats = {}, {}
  for _, section in ipairs(self.file.sections) do
    tables[section.type] = section.symbols
  end
  for _, symbol in ipairs(tables[elf.SHT_SYMTAB] or tables[elf.SHT_DYNSYM] or {}) do
    local part = by_index[symbol.index]
    symbol.part, symbol.offset = part, part and symbol.value - (self.file.is_linked and part.address or 0) or 0
    local is_listed = part or not self.file.sections[symbol.index]
    if is_listed and symbol.name ~= "" and symbol.type ~= elf.STT_SECTION and symbol.type ~= elf.STT_FILE then
      table.insert(self.symbols, symbol)
      if part then
        local offset = math.max(0, math.min(symbol.offset, part.size))
        part.named[offset] = part.named[offset] or {}
        table.insert(part.named[offset], symbol)
      end
    end
  end
  for _, wants_locals in ipairs { false, true } do
    for _, symbol in ipairs(self.symbols) do
      if (symbol.binding == elf.STB_LOCAL) == wants_locals then
        add_symbol(self, symbol, repeats)
      end
    end
  end
end

---@param self tideasm.Program
---@param table_index integer
---@param index integer
---@return tideasm.PlacedSymbol?
local function symbol_at(self, table_index, index)
  local section = self.file.sections[table_index]
  local symbol = section and section.symbols and section.symbols[index] --[[@as tideasm.PlacedSymbol?]]
  return symbol and (symbol.offset and symbol or self.by_name[symbol.name])
end

---@param self tideasm.Program
---@param section tideasm.ElfSection
---@param by_index table<integer, tideasm.Part>
local function place_relocations(self, section, by_index)
  for _, relocation in ipairs(section.relocations) do
    local symbol = symbol_at(self, section.link, relocation.symbol)
    local reference =
      { type = relocation.type, symbol = symbol, part = symbol and symbol.part, addend = relocation.addend }
    ---@type tideasm.Part?, integer
    local part, offset = by_index[section.info], relocation.offset
    if self.file.is_linked then
      part, offset = self:locate(relocation.offset, 0)
    end
    if part and offset < part.size then
      part.relocated[offset] = relocation.type ~= 0 and reference or nil
    elseif self.file.is_linked then
      self.got[relocation.offset] = reference
    end
  end
end

---@param file tideasm.ElfFile
---@return tideasm.Program
function Program.new(file)
  local self = setmetatable({ file = file, parts = {}, symbols = {}, by_name = {}, got = {}, omitted = {} }, Program)
  local by_index = find_parts(self)
  place_symbols(self, by_index)
  for _, section in ipairs(file.sections) do
    -- Of a code object's relocations, those that the loader does not see are done already.
    if section.relocations and (not file.is_linked or section.flags & elf.SHF_ALLOC ~= 0) then
      place_relocations(self, section, by_index)
    elseif section.type == elf.SHT_GROUP then
      local signature = symbol_at(self, section.link, section.info)
      for at = 5, signature and #section.bytes - 3 or 0, 4 do
        local member = by_index[string.unpack("<I4", section.bytes, at)] or {}
        member.group = signature and (signature.text or Program.spell(signature.name))
        member.is_comdat = string.unpack("<I4", section.bytes) & elf.GRP_COMDAT ~= 0
      end
    end
  end
  return self
end

---The part of a code object that holds an address, or else the nearest within `slack` bytes, and the offset from it.
---@param address integer
---@param slack integer
---@return tideasm.Part?
---@return integer
function Program:locate(address, slack)
  local nearest, least = nil, slack + 1
  for _, part in ipairs(self.parts) do
    local distance = math.max(part.address - address, address - (part.address + part.size - 1), 0)
    if part.flags & elf.SHF_ALLOC ~= 0 and distance < least then
      nearest, least = part, distance
    end
  end
  return nearest, nearest and address - nearest.address or 0
end

---A label that only the listing has, and how far past it the offset lies, which is 0 within the part.
---@param part tideasm.Part
---@param offset integer
---@return string
---@return integer
function Program:label(part, offset)
  local at = math.max(0, math.min(offset, part.size))
  if not part.labels[at] then
    local is_unique = self.file.is_linked and at < part.size and part.flags & elf.SHF_ALLOC ~= 0
      or not self.file.is_linked and part == self.parts[1]
    local name = is_unique and (".L%x"):format(part.address + at) or (".L%d_%x"):format(part.index, at)
    while self.by_name[name] do
      name = name .. "_"
    end
    part.labels[at] = name
  end
  return part.labels[at], offset - at
end

---The same, but it prefers a symbol of the file. Only one that nothing else can replace will do: a local one, or in
---a code object, unless `only_local`, also a hidden or protected one.
---@param part tideasm.Part
---@param offset integer
---@param only_local boolean?
---@return string
---@return integer
function Program:name(part, offset, only_local)
  for _, symbol in ipairs(part.named[offset] or {}) do
    local is_bound = self.file.is_linked and not only_local and symbol.visibility ~= elf.STV_DEFAULT
    if symbol.offset == offset and (symbol.binding == elf.STB_LOCAL or is_bound) then
      return symbol.text, 0
    end
  end
  return self:label(part, offset)
end

return Program
