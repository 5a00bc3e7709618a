-- Finds the source lines of addresses in a code object's line tables, of DWARF 2 to 5. Each table is read once, from
-- start to end, and whatever is wrong with one raises an error that ends the reading of that table alone.

local Reader = require "tideasm.dwarf.reader"
local bisect = require "tideasm.check.bisect"
local memory = require "tideasm.driver.memory"

local SHF_COMPRESSED = 0x800
local DWARF64 = 0xffffffff

local EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN = 0, 1, 2, 3, 4, 5
local CONST_ADD_PC, FIXED_ADVANCE_PC = 8, 9
local END_SEQUENCE, SET_ADDRESS, DEFINE_FILE = 1, 2, 3
local PATH, DIRECTORY_INDEX = 1, 2 -- DW_LNCT_*

-- DW_FORM_*: those that string.unpack reads, those that are an offset in a section of strings, and blocks by the
-- format of their length. The indexes of DW_FORM_strx* are only passed over, as their base is in the compilation unit.
local PLAIN_FORMS = { [0x05] = "<I2", [0x06] = "<I4", [0x07] = "<i8", [0x08] = "z", [0x0b] = "B", [0x1e] = "c16" }
for size = 1, 4 do
  PLAIN_FORMS[0x24 + size] = "<I" .. size
end
local STRING_FORMS = { [0x0e] = ".debug_str", [0x1f] = ".debug_line_str" }
local BLOCK_FORMS = { [0x03] = "<I2", [0x04] = "<I4", [0x0a] = "B" }
local BLOCK, SDATA, UDATA, STRX = 0x09, 0x0d, 0x0f, 0x1a

---A row of the table of files or folders, by DW_LNCT_*. Its path is a string, or says where one is.
---@alias tideasm.LineEntry table<integer, any>

---@class tideasm.LineHeader
---@field step integer  the bytes in a unit of address
---@field line_base integer
---@field line_range integer
---@field opcode_base integer
---@field operand_counts string  of the standard opcodes
---@field folders table<integer, tideasm.LineEntry>
---@field files table<integer, tideasm.LineEntry>

---@param file tideasm.ElfFile
---@param name string
---@return string
local function contents(file, name)
  for _, section in ipairs(file.sections) do
    if section.name == name and section.flags & SHF_COMPRESSED == 0 then
      return section.bytes or ""
    end
  end
  return ""
end

---@param reader tideasm.DwarfReader
---@param form integer
---@param offset_format string
---@return any
local function read_form(reader, form, offset_format)
  if STRING_FORMS[form] then
    return { section = STRING_FORMS[form], offset = reader:read(offset_format) }
  elseif form == UDATA or form == SDATA or form == STRX then
    return (reader:uleb())
  elseif form == BLOCK or BLOCK_FORMS[form] then
    return reader:take(form == BLOCK and reader:uleb() or reader:read(BLOCK_FORMS[form]))
  end
  return reader:read((assert(PLAIN_FORMS[form], "an unknown form")))
end

---A table of version 5, which describes its own columns and counts from 0.
---@param reader tideasm.DwarfReader
---@param offset_format string
---@return table<integer, tideasm.LineEntry>
local function read_entries(reader, offset_format)
  local columns, entries = {}, {}
  for i = 1, reader:read "B" do
    columns[i] = { content = reader:uleb(), form = reader:uleb() }
  end
  local count = reader:uleb()
  -- Rows without columns take no bytes, so nothing would bound their number.
  for i = 0, columns[1] and count - 1 or -1 do
    entries[i] = {}
    for _, column in ipairs(columns) do
      entries[i][column.content] = read_form(reader, column.form, offset_format)
    end
  end
  return entries
end

---Adds a file as the versions before 5 give it. False at the end of their list.
---@param reader tideasm.DwarfReader
---@param files table<integer, tideasm.LineEntry>
---@return boolean
local function read_old_file(reader, files)
  local name = reader:read "z"
  if name ~= "" then
    files[#files + 1] = { [PATH] = name, [DIRECTORY_INDEX] = reader:uleb() }
    reader:uleb() -- its time
    reader:uleb() -- its size
  end
  return name ~= ""
end

---@param table_reader tideasm.DwarfReader  is left at the program
---@param offset_format string
---@return tideasm.LineHeader
local function read_header(table_reader, offset_format)
  local version = table_reader:read "<I2"
  assert(version >= 2 and version <= 5, "an unknown version")
  table_reader:take(version == 5 and 2 or 0) -- the sizes of an address and of a segment selector
  local reader = Reader.new(table_reader:take(table_reader:read(offset_format)))
  local header = { step = reader:read "B", folders = {}, files = {} }
  reader:take(version >= 4 and 2 or 1) -- the operations in an instruction, from version 4 on, and is_stmt
  header.line_base, header.line_range, header.opcode_base = reader:read "b", reader:read "B", reader:read "B"
  header.operand_counts = reader:take(header.opcode_base - 1)
  if version == 5 then
    header.folders = read_entries(reader, offset_format)
    header.files = read_entries(reader, offset_format)
    return header
  end
  local folder = reader:read "z"
  while folder ~= "" do
    header.folders[#header.folders + 1], folder = { [PATH] = folder }, reader:read "z"
  end
  repeat
  until not read_old_file(reader, header.files)
  return header
end

---Runs a line program until `on_row` returns true. That gets each row, with the address at which the next begins.
---@param reader tideasm.DwarfReader
---@param header tideasm.LineHeader
---@param on_row fun(from: integer, to: integer, file: integer, line: integer, column: integer): boolean
local function each_row(reader, header, on_row)
  local address, file, line, column = 0, 1, 1, 0
  local start, last_address, last_file, last_line, last_column -- of the sequence's first row, and of its last so far
  while reader:more() do
    local opcode, adds_row, ends = reader:read "B", false, false
    if opcode >= header.opcode_base then
      local special = opcode - header.opcode_base
      address = address + special // header.line_range * header.step
      line, adds_row = line + header.line_base + special % header.line_range, true
    elseif opcode == EXTENDED then
      local operation = Reader.new(reader:take((reader:uleb())))
      local kind = operation:more() and operation:read "B"
      if kind == END_SEQUENCE then
        adds_row, ends = true, true
      elseif kind == SET_ADDRESS then
        address = operation:read("<I" .. #operation.bytes - 1)
      elseif kind == DEFINE_FILE then
        read_old_file(operation, header.files)
      end
    elseif opcode == COPY then
      adds_row = true
    elseif opcode == ADVANCE_PC then
      address = address + reader:uleb() * header.step
    elseif opcode == ADVANCE_LINE then
      line = line + reader:sleb()
    elseif opcode == SET_FILE then
      file = reader:uleb()
    elseif opcode == SET_COLUMN then
      column = reader:uleb()
    elseif opcode == CONST_ADD_PC then
      address = address + (255 - header.opcode_base) // header.line_range * header.step
    elseif opcode == FIXED_ADVANCE_PC then
      address = address + reader:read "<I2"
    else
      for _ = 1, header.operand_counts:byte(opcode) do
        reader:uleb()
      end
    end
    -- A linker gives the sequences of code that it has dropped the address 0 or -1.
    if adds_row and start and start > 0 and on_row(last_address, address, last_file, last_line, last_column) then
      return
    elseif ends then
      address, file, line, column, start = 0, 1, 1, 0, nil
    elseif adds_row then
      start, last_address, last_file, last_line, last_column = start or address, address, file, line, column
    end
  end
end

---@param file tideasm.ElfFile
---@param entry tideasm.LineEntry
---@return string
local function path_of(file, entry)
  local path = entry[PATH]
  if type(path) == "table" then
    assert(path.offset >= 0, "an offset outside its section")
    path = ("z"):unpack(contents(file, path.section), path.offset + 1)
  end
  return assert(type(path) == "string" and path, "a path that is no string")
end

---@param file tideasm.ElfFile
---@param header tideasm.LineHeader
---@param number integer
---@return string
local function file_path(file, header, number)
  local entry = assert(header.files[number], "an unknown file")
  local name, index = path_of(file, entry), entry[DIRECTORY_INDEX] or 0
  -- Folder 0 is that of the compilation. Without it, a path is as the user gave it.
  if index == 0 or name:find "^/" then
    return name
  end
  local folder = path_of(file, (assert(header.folders[index], "an unknown folder")))
  return folder .. (folder:sub(-1) == "/" and "" or "/") .. name
end

---@alias tideasm.SourceLine { path: string, line: integer, column: integer }  the column is 0 if it is unknown
---@alias tideasm.SourceLines table<integer, tideasm.SourceLine|false>  by address

---@param file tideasm.ElfFile
---@param bytes string  of a section of line tables
---@param addresses integer[]
---@param found tideasm.SourceLines
local function search(file, bytes, addresses, found)
  local tables, left = Reader.new(bytes), #addresses
  while left > 0 and tables:more() do
    local length, offset_format = tables:read "<I4", "<I4"
    if length == DWARF64 then
      length, offset_format = tables:read "<i8", "<i8"
    end
    local reader = Reader.new(tables:take(length))
    memory.try(function()
      local header, paths = read_header(reader, offset_format), {}
      each_row(reader, header, function(from, to, number, line, column)
        local at = 1 + bisect(addresses, function(address)
          return address < from
        end)
        while addresses[at] and addresses[at] < to and found[addresses[at]] == nil do
          -- Line 0 marks code that comes from no line.
          paths[number] = paths[number] or line > 0 and file_path(file, header, number):gsub("%c", "?")
          found[addresses[at]] = line > 0 and { path = paths[number], line = line, column = column }
          at, left = at + 1, left - 1
        end
        return left == 0
      end)
    end)
  end
end

---An address gets no line if no table has it, or if that table is damaged or compressed.
---@param file tideasm.ElfFile  whose line tables are relocated
---@param addresses integer[]  in order
---@return tideasm.SourceLines
return function(file, addresses)
  local found = {}
  for _, section in ipairs(file.sections) do
    if section.name == ".debug_line" and section.flags & SHF_COMPRESSED == 0 then
      memory.try(search, file, section.bytes or "", addresses, found)
    end
  end
  return found
end
