-- What -g adds to an object: a line table with a row for each instruction, and the compilation unit that leads to it.
-- Both are laid out as llvm-mc lays them out.

local Lines = require "tideasm.dwarf.lines"
local core = require "tideasm.core"
local paths = require "tideasm.dwarf.paths"
local ranges = require "tideasm.dwarf.ranges"
local sections = require "tideasm.object.sections"
local writer = require "tideasm.dwarf.writer"

local ADDRESS_SIZE, UT_COMPILE = 8, 1
local LANGUAGE_ASSEMBLY = 0x8001 -- DW_LANG_Mips_Assembler, which assemblers for all machines give

-- The abbreviations: a number, DW_TAG_*, and whether it has children.
local COMPILE_UNIT, LABEL = "\1\x11\1", "\2\x0a\0"
-- Attributes: DW_AT_*, and then DW_FORM_*. The first two lack their form, which depends on the version.
local STMT_LIST, RANGES, LOW_PC, HIGH_PC = "\x10", "\x55", "\x11\x01", "\x12\x01"
local NAME, COMP_DIR, PRODUCER, LANGUAGE = "\x03\x08", "\x1b\x08", "\x25\x08", "\x13\x05"
local DECL_FILE, DECL_LINE = "\x3a\x06", "\x3b\x06"
local DATA4, SEC_OFFSET = "\x06", "\x17"

---@param version integer
---@param has_ranges boolean
---@return string
local function abbreviations(version, has_ranges)
  local offset = version >= 4 and SEC_OFFSET or DATA4
  local extent = has_ranges and RANGES .. offset or LOW_PC .. HIGH_PC
  local of_unit = COMPILE_UNIT .. STMT_LIST .. offset .. extent .. NAME .. COMP_DIR .. PRODUCER .. LANGUAGE
  return of_unit .. "\0\0" .. LABEL .. NAME .. DECL_FILE .. DECL_LINE .. LOW_PC .. "\0\0\0"
end

---Adds to a section, in which the source may have put something already. Gives the address of what was added.
---@param unit tideasm.Unit
---@param name string
---@param body fun()
---@return tideasm.Value
local function append(unit, name, body)
  local section = unit.sections:get(name, {})
  local start = unit.symbols:address(section, unit.sections:describe(section).size)
  sections.append(unit, section, body)
  return start
end

---Gives the table each file when it is first asked for its number.
---@param lines tideasm.LineTable
---@param main string  the path of the main file
---@return fun(path: string?): integer number_of
---@return string name  of the main file, as the table has it
local function numbering(lines, main)
  -- llvm-mc always drops the current folder. Without a map it stays here, so a profile finds the file from anywhere.
  local function shorten(path)
    local short = lines.options.prefix_maps[1] and paths.relative(path, lines.folder)
    local has_own_map = short and lines:mapped(path) ~= lines:mapped(path:sub(1, -#short - 1)) .. short
    return not has_own_map and short or path
  end
  local name, numbers = shorten(main), {}
  if lines.options.main_name then
    name = (name:match "^.*/" or "") .. lines.options.main_name
  end
  if lines.version == 5 then
    numbers[main] = 0
    lines:add_file(0, { folder = "", name = name })
  end
  local function number_of(path)
    path = path or "<input>"
    if not numbers[path] then
      numbers[path] = lines.last_file + 1
      lines:add_file(numbers[path], { folder = "", name = path == main and name or shorten(path) })
    end
    return numbers[path]
  end
  return number_of, name
end

---@param unit tideasm.Unit
---@param number_of fun(path: string?): integer
local function emit_labels(unit, number_of)
  for index = 1, math.maxinteger do
    local name, address, line, path = unit.sections:kept_label(index)
    if not name then
      break
    end
    -- As in llvm-mc, a name loses the underscore that some compilers put before it.
    unit.sections:emit_bytes(("<BzI4I4"):pack(LABEL:byte(), name:match "^_?(.*)", number_of(path), line))
    unit.sections:emit_value(address, ADDRESS_SIZE)
  end
  unit.sections:emit_bytes "\0"
end

---@param unit tideasm.Unit
---@param path string  of the main file
---@param options tideasm.DwarfOptions
return function(unit, path, options)
  local lines = Lines.new(options)
  local version, number_of, name = lines.version, numbering(lines, path)
  local code = unit.sections:add_kept_rows(number_of)
  if not code[1] then
    return
  end
  -- A label may name one more file, so the line table is written last, where it will start.
  local line_table = append(unit, ".debug_line", function() end)
  local list = code[2] and ranges.emit_list(unit, code, version)
  local abbreviated = append(unit, ".debug_abbrev", function()
    unit.sections:emit_bytes(abbreviations(version, list ~= nil))
  end)
  local info = append(unit, ".debug_info", function()
    writer.with_length(unit, function()
      unit.sections:emit_bytes(("<I2"):pack(version) .. (version == 5 and string.char(UT_COMPILE, ADDRESS_SIZE) or ""))
      unit.sections:emit_value(abbreviated, 4)
      unit.sections:emit_bytes((version == 5 and "" or string.char(ADDRESS_SIZE)) .. COMPILE_UNIT:sub(1, 1))
      unit.sections:emit_value(line_table, 4)
      if list then
        unit.sections:emit_value(list, 4)
      else
        unit.sections:emit_value(unit.symbols:address(code[1], 0), ADDRESS_SIZE)
        unit.sections:emit_value(unit.symbols:address(code[1], unit.sections:describe(code[1]).size), ADDRESS_SIZE)
      end
      local file, folder = lines:mapped(name):match "^[^\0]*", lines:mapped(lines.folder)
      unit.sections:emit_bytes(("<zzzI2"):pack(file, folder, "tideasm " .. core.version, LANGUAGE_ASSEMBLY))
      emit_labels(unit, number_of)
    end)
  end)
  ranges.emit_index(unit, code, info)
  lines:emit(unit)
end
