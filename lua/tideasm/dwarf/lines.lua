-- The line table, .debug_line: the files, and for each section a program that gives its addresses their lines.

local elf = require "tideasm.object.elf"
local sections = require "tideasm.object.sections"
local writer = require "tideasm.dwarf.writer"

local char, sleb, uleb = string.char, writer.sleb, writer.uleb

local WORD, LINE_BASE, LINE_RANGE, OPCODE_BASE = 4, -5, 14, 13
local OPERAND_COUNTS = char(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1)
local CONSTANT_ADVANCE = (255 - OPCODE_BASE) // LINE_RANGE

local COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN, NEGATE_STMT = "\1", "\2", "\3", "\4", "\5", "\6"
local SET_BASIC_BLOCK, CONST_ADD_PC, SET_PROLOGUE_END, SET_EPILOGUE_BEGIN, SET_ISA = "\7", "\8", "\10", "\11", "\12"
local END_SEQUENCE, SET_ADDRESS, SET_DISCRIMINATOR = "\1", "\2", "\4"

-- The columns of version 5's tables: DW_LNCT_*, and then DW_FORM_*.
local PATH, DIRECTORY_INDEX, MD5, SOURCE = "\x01\x1f", "\x02\x0f", "\x05\x1e", uleb(0x2001) .. "\x1f"

---@class tideasm.LineFile
---@field name string
---@field folder string
---@field md5 string?  16 bytes
---@field source string?
---@field folder_index integer?

---@class tideasm.LineRow
---@field file integer
---@field line integer
---@field column integer
---@field is_stmt boolean
---@field isa integer
---@field discriminator integer
---@field section tideasm.Section?
---@field offset integer?
---@field basic_block boolean?
---@field prologue_end boolean?
---@field epilogue_begin boolean?

---The rows of one section. They are encoded as they come, since -g makes one for each instruction.
---@class tideasm.LineSequence
---@field first tideasm.LineRow
---@field last tideasm.LineRow
---@field [integer] string  the step to each row

---@class tideasm.LineTable
---@field files table<integer, tideasm.LineFile>  0 is the unit's own, and makes the table one of version 5
---@field last_file integer
---@field folders { [integer]: string, [string]: integer }  in order, and the index of each
---@field sections tideasm.Section[]  that have rows, in the order of their first
---@field sequences table<tideasm.Section, tideasm.LineSequence>
local Lines = {}
Lines.__index = Lines

---@return tideasm.LineTable
function Lines.new()
  return setmetatable({ files = {}, last_file = 0, folders = {}, sections = {}, sequences = {} }, Lines)
end

---@param number integer
---@param file tideasm.LineFile
function Lines:add_file(number, file)
  local root = self.files[0]
  self.files[number], self.last_file = file, math.max(self.last_file, number)
  if number == 0 then
    file.folder_index = 0
    return
  elseif file.name == "" then
    file.name, file.folder = "<stdin>", ""
  elseif file.folder == "" or root and file.folder == root.folder then
    local folder, name = file.name:match "^(.-)/+([^/]+)$"
    file.folder, file.name = folder == "" and "/" or folder or "", name or file.name
  end
  if file.folder ~= "" and not self.folders[file.folder] then
    table.insert(self.folders, file.folder)
    self.folders[file.folder] = #self.folders
  end
  file.folder_index = self.folders[file.folder] or 0
end

---@param operation string  an opcode and its operands
---@param more integer?  bytes of operands that are left to the caller
---@return string
local function extended(operation, more)
  return "\0" .. uleb(#operation + (more or 0)) .. operation
end

---The shortest way to add a row so many lines and words on.
---@param lines integer
---@param words integer
---@return string
local function advance(lines, words)
  local far = lines < LINE_BASE or lines >= LINE_BASE + LINE_RANGE
  local before = far and ADVANCE_LINE .. sleb(lines) or ""
  local special = (far and 0 or lines) - LINE_BASE + OPCODE_BASE
  if words == 0 and (far or lines == 0) then
    return before .. COPY
  elseif special + words * LINE_RANGE <= 255 then
    return before .. char(special + words * LINE_RANGE)
  elseif special + (words - CONSTANT_ADVANCE) * LINE_RANGE <= 255 then
    return before .. CONST_ADD_PC .. char(special + (words - CONSTANT_ADVANCE) * LINE_RANGE)
  end
  return before .. ADVANCE_PC .. uleb(words) .. (far and COPY or char(special))
end

---Sets the registers of the line machine, other than the line and the address.
---@param from tideasm.LineRow
---@param to tideasm.LineRow
---@return string
local function changes(from, to)
  return (to.file ~= from.file and SET_FILE .. uleb(to.file) or "")
    .. (to.column ~= from.column and SET_COLUMN .. uleb(to.column) or "")
    .. (to.discriminator ~= 0 and extended(SET_DISCRIMINATOR .. uleb(to.discriminator)) or "")
    .. (to.isa ~= from.isa and SET_ISA .. uleb(to.isa) or "")
    .. (to.is_stmt ~= from.is_stmt and NEGATE_STMT or "")
    .. (to.basic_block and SET_BASIC_BLOCK or "")
    .. (to.prologue_end and SET_PROLOGUE_END or "")
    .. (to.epilogue_begin and SET_EPILOGUE_BEGIN or "")
end

---@type tideasm.LineRow
local FIRST_STATE = { file = 1, line = 1, column = 0, is_stmt = true, isa = 0, discriminator = 0 }

---Adds a row, at or after the last one of its section.
---@param section tideasm.Section
---@param offset integer
---@param row tideasm.LineRow
function Lines:add_row(section, offset, row)
  local sequence = self.sequences[section]
  row.offset = offset
  if sequence then
    local last = sequence.last
    sequence[#sequence + 1] = changes(last, row) .. advance(row.line - last.line, (offset - last.offset) // WORD)
    sequence.last = row
  else
    self.sequences[section] = { advance(row.line - FIRST_STATE.line, 0), first = row, last = row }
    self.sections[#self.sections + 1] = section
  end
end

---@param unit tideasm.Unit
function Lines:emit_files_4(unit)
  for _, folder in ipairs(self.folders) do
    unit.sections:emit_bytes(folder .. "\0")
  end
  unit.sections:emit_bytes "\0"
  for _, file in ipairs(self.files) do
    unit.sections:emit_bytes(file.name .. "\0" .. uleb(file.folder_index) .. "\0\0") -- with neither a time nor a size
  end
  unit.sections:emit_bytes "\0"
end

---@param unit tideasm.Unit
function Lines:emit_files_5(unit)
  local strings = unit.sections:get(".debug_line_str", { flags = elf.SHF_MERGE | elf.SHF_STRINGS, entry_size = 1 })
  local offsets, root = {}, self.files[0]

  ---Emits the offset of a text in .debug_line_str, which has each text once.
  local function emit_string(text)
    if not offsets[text] then
      local previous = unit.sections:switch(strings)
      offsets[text] = unit.sections:position()
      unit.sections:emit_bytes(text .. "\0")
      unit.sections:switch(previous)
    end
    unit.sections:emit_value(unit.symbols:address(strings, offsets[text]), 4)
  end

  unit.sections:emit_bytes("\1" .. PATH .. uleb(#self.folders + 1))
  emit_string(root.folder ~= "" and root.folder or os.getenv "PWD" or ".")
  for _, folder in ipairs(self.folders) do
    emit_string(folder)
  end

  local all_have_md5, any_has_source = true, false
  for _, file in pairs(self.files) do
    all_have_md5, any_has_source = all_have_md5 and file.md5 ~= nil, any_has_source or file.source ~= nil
  end
  local columns = { PATH, DIRECTORY_INDEX }
  columns[#columns + 1] = all_have_md5 and MD5 or nil
  columns[#columns + 1] = any_has_source and SOURCE or nil
  unit.sections:emit_bytes(char(#columns) .. table.concat(columns) .. uleb(self.last_file + 1))
  for number = 0, self.last_file do
    local file = self.files[number]
    emit_string(file.name)
    unit.sections:emit_bytes(uleb(file.folder_index) .. (all_have_md5 and file.md5 or ""))
    if any_has_source then
      emit_string(file.source == "" and "\n" or file.source or "") -- an empty text would mean that there is none
    end
  end
end

---@param unit tideasm.Unit
---@param section tideasm.Section
---@param sequence tideasm.LineSequence
local function emit_sequence(unit, section, sequence)
  local first, last = sequence.first, sequence.last
  unit.sections:emit_bytes(changes(FIRST_STATE, first) .. extended(SET_ADDRESS, 8))
  unit.sections:emit_value(unit.symbols:address(section, first.offset), 8)
  local words = (unit.sections:describe(section).size - last.offset) // WORD
  local to_end = words == CONSTANT_ADVANCE and CONST_ADD_PC or words > 0 and ADVANCE_PC .. uleb(words) or ""
  unit.sections:emit_bytes(table.concat(sequence) .. to_end .. extended(END_SEQUENCE))
end

---Adds the table to .debug_line. No number up to the last may be without its file.
---@param unit tideasm.Unit
function Lines:emit(unit)
  sections.append(unit, unit.sections:get(".debug_line", {}), function()
    writer.with_length(unit, function()
      -- Version 5 gives the sizes of an address and of a segment selector.
      unit.sections:emit_bytes(self.files[0] and string.pack("<I2BB", 5, 8, 0) or string.pack("<I2", 4))
      writer.with_length(unit, function()
        -- An instruction is one operation, and a row begins a statement unless it says otherwise.
        unit.sections:emit_bytes(
          string.pack("BBBbBB", WORD, 1, 1, LINE_BASE, LINE_RANGE, OPCODE_BASE) .. OPERAND_COUNTS
        )
        local emit_files = self.files[0] and self.emit_files_5 or self.emit_files_4
        emit_files(self, unit)
      end)
      for _, section in ipairs(self.sections) do
        emit_sequence(unit, section, self.sequences[section])
      end
    end)
  end)
end

return Lines
