-- The source lines of places in an object or a code object. It readies the line tables as a linker would.

local binary = require "tideasm.binary"
local elf = require "tideasm.object.elf"
local find_lines = require "tideasm.dwarf.find_lines"
local patched = require "tideasm.object.patched"
local sorted_keys = require "tideasm.sorted_keys"
local types = require "tideasm.object.relocations"

local SHF_COMPRESSED, COMPRESSION_HEADER, METHODS = 0x800, "<I4xxxxi8xxxxxxxx", { "zlib", "zstd" }
local MOST_DECOMPRESSED = 1 << 28 -- of all the sections
local NEEDED = { [".debug_line"] = true, [".debug_line_str"] = true, [".debug_str"] = true }
local FIELDS = { [types.ABS32.code] = "<I4", [types.ABS64.code] = "<i8" }

---An object's sections all start at 0, so those that load are set apart.
---@param file tideasm.ElfFile
---@param index integer  of a section
---@param offset integer
---@return integer
local function address_of(file, index, offset)
  local section = file.sections[index]
  if file.is_linked then
    return section.address + offset
  end
  return (section and section.flags & elf.SHF_ALLOC ~= 0 and index << 32 or 0) + offset
end

---@param bytes string  of a compressed section
---@param room integer
---@return string  empty if it is damaged, or larger than the room
local function decompressed(bytes, room)
  if #bytes < COMPRESSION_HEADER:packsize() then
    return ""
  end
  local method, size, at = COMPRESSION_HEADER:unpack(bytes)
  return METHODS[method] and size >= 0 and size <= room and binary.decompress(METHODS[method], bytes:sub(at), size)
    or ""
end

---@param file tideasm.ElfFile
---@param bytes string
---@param list tideasm.ElfSection  of their relocations
---@param patches table<integer, string>  is added to
local function add_patches(file, bytes, list, patches)
  local symbols = (file.sections[list.link] or {}).symbols or {}
  for _, relocation in ipairs(list.relocations) do
    local field, symbol, at = FIELDS[relocation.type], symbols[relocation.symbol], relocation.offset
    if field and symbol and at >= 0 and at <= #bytes - field:packsize() then
      local address = address_of(file, symbol.index, symbol.value + (relocation.addend or field:unpack(bytes, at + 1)))
      patches[at] = ("<i8"):pack(address):sub(1, field:packsize())
    end
  end
end

---@param file tideasm.ElfFile
---@return table?  a file with only the sections that lines are read from; nil if it has no line table
local function debug_part(file)
  local copies, sections, room, has_table = {}, {}, MOST_DECOMPRESSED, false
  for index, section in ipairs(file.sections) do
    local bytes = NEEDED[section.name] and section.bytes
    if bytes and section.flags & SHF_COMPRESSED ~= 0 then
      bytes = decompressed(bytes, room)
      room = bytes == "" and 0 or room - #bytes
    end
    if bytes then
      copies[index] = { name = section.name, flags = 0, bytes = bytes, patches = {} }
      sections[#sections + 1], has_table = copies[index], has_table or section.name == ".debug_line"
    end
  end
  for _, list in ipairs(file.is_linked and {} or file.sections) do
    local copy = list.relocations and copies[list.info]
    if copy then
      add_patches(file, copy.bytes, list, copy.patches)
    end
  end
  for _, copy in ipairs(sections) do
    copy.bytes = patched(copy.bytes, copy.patches)
  end
  return has_table and { sections = sections } or nil
end

---@param file tideasm.ElfFile
---@param ask fun(want: fun(section: integer, offset: integer))  names the places; it is not called without a table
---@return fun(section: integer, offset: integer): tideasm.SourceLine|false|nil
return function(file, ask)
  local part, addresses = debug_part(file), {}
  if part then
    ask(function(index, offset)
      addresses[address_of(file, index, offset)] = true
    end)
  end
  local lines = part and find_lines(part, sorted_keys(addresses)) or {}
  return function(index, offset)
    return lines[address_of(file, index, offset)]
  end
end
