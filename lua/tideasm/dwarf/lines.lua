-- The line table, .debug_line: its header and its files. The core has its rows.

local elf = require "tideasm.object.elf"
local paths = require "tideasm.dwarf.paths"
local sections = require "tideasm.object.sections"
local writer = require "tideasm.dwarf.writer"

local char, uleb = string.char, writer.uleb

-- src/unit/line_table.c encodes the rows by these.
local WORD, LINE_BASE, LINE_RANGE, OPCODE_BASE = 4, -5, 14, 13
local OPERAND_COUNTS = char(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1)

-- The columns of version 5's tables: DW_LNCT_*, and then DW_FORM_*.
local PATH, DIRECTORY_INDEX, MD5, SOURCE = "\x01\x1f", "\x02\x0f", "\x05\x1e", uleb(0x2001) .. "\x1f"

---@class tideasm.LineFile
---@field name string
---@field folder string
---@field md5 string?  16 bytes
---@field source string?
---@field folder_index integer?

---@class tideasm.LineTable
---@field files table<integer, tideasm.LineFile>  0 is the unit's own, and makes the table one of version 5
---@field options tideasm.DwarfOptions
---@field version integer
---@field folder string  of the compilation
---@field last_file integer
---@field folders { [integer]: string, [string]: integer }  in order, and the index of each
local Lines = {}
Lines.__index = Lines

---@param options tideasm.DwarfOptions
---@return tideasm.LineTable
function Lines.new(options)
  local version, folder = options.version or 4, options.folder or paths.current_folder()
  return setmetatable(
    { options = options, version = version, folder = folder, files = {}, last_file = 0, folders = {} },
    Lines
  )
end

---A folder or the unit's own file, as the prefix maps have it. llvm-mc maps no other names.
---@param path string
---@return string
function Lines:mapped(path)
  return paths.mapped(path, self.options.prefix_maps)
end

---@param number integer
---@param file tideasm.LineFile
function Lines:add_file(number, file)
  local root = self.files[0]
  self.files[number], self.last_file = file, math.max(self.last_file, number)
  if number == 0 then
    self.version, file.folder_index = 5, 0
    return
  elseif file.name == "" then
    file.name, file.folder = "<stdin>", ""
  elseif file.folder == "" or root and file.folder == root.folder then
    local folder, name = file.name:match "^(.*)/([^/]*)$"
    if name and name ~= "" then
      file.folder, file.name = folder:match "^.*[^/]" or "/", name
    else
      file.folder = ""
    end
  end
  if file.folder ~= "" and not self.folders[file.folder] then
    table.insert(self.folders, file.folder)
    self.folders[file.folder] = #self.folders
  end
  file.folder_index = self.folders[file.folder] or 0
end

---@param unit tideasm.Unit
function Lines:emit_files_4(unit)
  for _, folder in ipairs(self.folders) do
    unit.sections:emit_bytes(self:mapped(folder) .. "\0")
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
  local offsets, texts, size, root = {}, {}, unit.sections:describe(strings).size, self.files[0]

  ---Emits the offset of a text in .debug_line_str, which has each text once.
  local function emit_string(text)
    if not offsets[text] then
      offsets[text], texts[#texts + 1], size = size, text, size + #text + 1
    end
    unit.sections:emit_value(unit.symbols:address(strings, offsets[text]), 4)
  end

  unit.sections:emit_bytes("\1" .. PATH .. uleb(#self.folders + 1))
  emit_string(self:mapped(root and root.folder ~= "" and root.folder or self.folder))
  for _, folder in ipairs(self.folders) do
    emit_string(self:mapped(folder))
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
    local file = self.files[number] or self.files[1] -- which stands in for a missing file 0
    emit_string(file == root and file.name ~= "" and self:mapped(file.name) or file.name)
    unit.sections:emit_bytes(uleb(file.folder_index) .. (all_have_md5 and file.md5 or ""))
    if any_has_source then
      emit_string(file.source == "" and "\n" or file.source or "") -- an empty text would mean that there is none
    end
  end
  sections.append(unit, strings, function()
    unit.sections:emit_bytes(table.concat(texts, "\0") .. "\0")
  end)
end

---Adds the table to .debug_line. No number up to the last may be without its file.
---@param unit tideasm.Unit
function Lines:emit(unit)
  sections.append(unit, unit.sections:get(".debug_line", {}), function()
    writer.with_length(unit, function()
      -- Version 5 gives the sizes of an address and of a segment selector.
      unit.sections:emit_bytes(string.pack("<I2", self.version) .. (self.version == 5 and char(8, 0) or ""))
      writer.with_length(unit, function()
        -- An instruction is one operation, and a row begins a statement unless it says otherwise.
        unit.sections:emit_bytes(self.version >= 4 and char(WORD, 1) or char(WORD))
        unit.sections:emit_bytes(string.pack("BbBB", 1, LINE_BASE, LINE_RANGE, OPCODE_BASE) .. OPERAND_COUNTS)
        local emit_files = self.version == 5 and self.emit_files_5 or self.emit_files_4
        emit_files(self, unit)
      end)
      unit.sections:emit_rows()
    end)
  end)
end

return Lines
