-- .file and .loc

local Lines = require "tideasm.dwarf.lines"
local Operands = require "tideasm.directives.operands"

local FILE_FORM = '.file NUMBER ["FOLDER"] "NAME" [md5 0xDIGEST] [source "TEXT"], or .file "NAME"'
local FILE_USAGE = "expected " .. FILE_FORM

local FLAGS = { "basic_block", "prologue_end", "epilogue_begin" }
local IS_FLAG = { basic_block = true, prologue_end = true, epilogue_begin = true }
local MOST =
  { file = 0xffffffff, line = 0xffffffff, column = 0xffff, is_stmt = 1, isa = 0xff, discriminator = 0xffffffff }

---@param unit tideasm.Unit
---@param what string
---@param number integer?
---@param from integer
---@param after integer
---@return integer?
local function in_range(unit, what, number, from, after)
  if not number or number < 0 or number > MOST[what] then
    return unit:error(("the %s must be a number from 0 to %d"):format(what, MOST[what]), from, after - 1)
  end
  return number
end

---Reads one of the numbers that only blanks divide, and so cannot be expressions.
---@param unit tideasm.Unit
---@param what string
---@param operands string
---@param at integer
---@return integer? number
---@return integer next_index
local function read_number(unit, what, operands, at)
  local word, after = operands:match('^([^%s"]*)%s*()', at)
  return in_range(unit, what, unit.symbols:evaluate(word), at, at + #word), after
end

---@param unit tideasm.Unit
---@param operands string
---@param at integer
---@return string? text
---@return integer next_index
local function read_string(unit, operands, at)
  local reader = Operands.new(unit, operands, FILE_FORM, at)
  local text = reader:string()
  return not reader.failed and text or nil, reader.at
end

---@param word string
---@return string?
local function digest_of(word)
  local digits = word:match "^0[xX](%x+)$"
  if not digits or #digits > 32 then
    return nil
  end
  return (
    (("0"):rep(32 - #digits) .. digits):gsub("..", function(pair)
      return string.char(tonumber(pair, 16))
    end)
  )
end

---Reads what follows the number of a .file. Nil after an error.
---@param unit tideasm.Unit
---@param operands string
---@param at integer
---@return tideasm.LineFile?
local function read_file(unit, operands, at)
  local file = { folder = "" }
  local text
  text, at = read_string(unit, operands, at)
  if text and operands:sub(at, at) == '"' then
    file.folder = text
    text, at = read_string(unit, operands, at)
  end
  file.name = text
  while text and at <= #operands do
    local option, from = operands:match("^(%w*)%s*()", at)
    if option == "source" then
      text, at = read_string(unit, operands, from)
      file.source = text
    elseif option == "md5" then
      text, at = operands:match("^(%S*)%s*()", from)
      file.md5 = digest_of(text)
      text = file.md5 or unit:error("an MD5 digest is 0x and up to 32 hexadecimal digits", from, at - 1)
    else
      return unit:error(FILE_USAGE, at, #operands)
    end
  end
  return text and file
end

---Reads the options of a .loc into its row.
---@param unit tideasm.Unit
---@param row table
---@param operands string
---@param at integer
---@return boolean?
local function read_options(unit, row, operands, at)
  while at <= #operands do
    local option, from = operands:match("^([%w_]*)%s*()", at)
    if IS_FLAG[option] then
      row[option], at = true, from
    elseif option == "is_stmt" or option == "isa" or option == "discriminator" then
      local value, after = unit.statement:read_value(from)
      value = value and unit.symbols:require(value)
      if not value or not in_range(unit, option, value, from, after) then
        return false
      end
      row[option], at = value, after
    else
      local known = table.concat(FLAGS, ", ") .. ", is_stmt, isa or discriminator"
      return unit:error("expected an option of .loc: " .. known, at, #operands)
    end
  end
  row.is_stmt = row.is_stmt == true or row.is_stmt == 1
  return true
end

---@param unit tideasm.Unit
---@param lines tideasm.LineTable
---@param operands string
---@param is_stmt boolean  stays as it was, unlike the other options
---@return tideasm.LineRow?
local function read_row(unit, lines, operands, is_stmt)
  local file, at = read_number(unit, "file", operands, 1)
  if not lines.files[file] then
    return file
      and unit:error(('there is no file %d; name it first with .file %d "NAME"'):format(file, file), 1, at - 1)
  end
  local row = { file = file, line = 0, column = 0, is_stmt = is_stmt, isa = 0, discriminator = 0 }
  if operands:find("^[%d-]", at) then
    row.line, at = read_number(unit, "line", operands, at)
  end
  if operands:find("^[%d-]", at) then
    row.column, at = read_number(unit, "column", operands, at)
  end
  return row.line and row.column and read_options(unit, row, operands, at) and row or nil
end

---@param unit tideasm.Unit
---@param row tideasm.LineRow
---@param was_stmt boolean
local function list_row(unit, row, was_stmt)
  unit.listing:add("\t.loc\t", row.file, " ", row.line, " ", row.column)
  for _, flag in ipairs(FLAGS) do
    unit.listing:add(row[flag] and " " .. flag or "")
  end
  unit.listing:add(row.is_stmt == was_stmt and "" or row.is_stmt and " is_stmt 1" or " is_stmt 0")
  unit.listing:add(row.isa == 0 and "" or " isa " .. row.isa)
  unit.listing:add(row.discriminator == 0 and "" or " discriminator " .. row.discriminator, "\n")
end

---@param driver tideasm.Driver
return function(driver)
  local unit, lines = driver.unit, Lines.new()
  local rows, last_place, waiting = {}, nil, nil

  -- A row stands at the next instruction or data, so its address is known only when the next row comes.
  local function settle()
    local offset, section = unit.sections:renew_mark()
    if waiting and offset then
      rows[#rows + 1], waiting.offset, waiting.section = waiting, offset, section
    end
  end

  driver:directive(".file", function(_, operands)
    if operands:sub(1, 1) == '"' then -- for AMD GPUs, llvm-mc makes no symbol of this name
      local name, after = read_string(unit, operands, 1)
      if not name then
        return
      elseif after <= #operands then
        return unit:error(FILE_USAGE, after, #operands)
      end
    else
      local number, at = read_number(unit, "file", operands, 1)
      local file = number and read_file(unit, operands, at)
      if not number or not file then
        return
      elseif number > 0 and lines.files[number] then
        return unit:error(("file %d is already '%s'"):format(number, lines.files[number].name), 1, at - 1)
      end
      last_place = number >= lines.last_file and unit.diagnostics:keep_location() or last_place
      lines:add_file(number, file)
    end
    unit.listing:add("\t.file\t", operands, "\n")
  end)

  driver:directive(".loc", function(_, operands)
    local was_stmt = not waiting or waiting.is_stmt
    local row = read_row(unit, lines, operands, was_stmt)
    if row then
      settle()
      waiting = row
      if unit.listing:is_on() then
        list_row(unit, row, was_stmt)
      end
    end
  end)

  driver:at_end("before_fixups", function()
    settle()
    for _, row in ipairs(rows) do
      local offset = unit.sections:moved(row.section, row.offset)
      -- A last row that nothing follows is dropped.
      if row ~= waiting or offset ~= unit.sections:describe(row.section).size then
        lines:add_row(row.section, offset, row)
      end
    end
    for number = 1, lines.last_file do
      if not lines.files[number] then
        unit.diagnostics:revisit(last_place)
        unit:error(("files are numbered without a gap, and no .file has the number %d"):format(number))
        return unit.diagnostics:revisit()
      end
    end
    if last_place then
      lines:emit(unit)
    end
  end)
end
