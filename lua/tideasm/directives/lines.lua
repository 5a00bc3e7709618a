-- .file and .loc

local Lines = require "tideasm.dwarf.lines"
local Operands = require "tideasm.directives.operands"

local FILE_USAGE = '.file NUMBER ["FOLDER"] "NAME" [md5 0xDIGEST] [source "TEXT"], or .file "NAME"'
local LOC_USAGE = "an option of .loc: basic_block, prologue_end, epilogue_begin, is_stmt, isa or discriminator"

local FLAGS = { "basic_block", "prologue_end", "epilogue_begin" }
local IS_FLAG = { basic_block = true, prologue_end = true, epilogue_begin = true }
local MOST =
  { file = 0xffffffff, line = 0xffffffff, column = 0xffff, is_stmt = 1, isa = 0xff, discriminator = 0xffffffff }

---@param reader tideasm.Operands
---@param what string
---@param number integer?
---@return integer
local function in_range(reader, what, number)
  if not number or number < 0 or number > MOST[what] then
    return reader:fail(("the %s must be a number from 0 to %d"):format(what, MOST[what])) or 0
  end
  return number
end

---Reads one of the numbers that only blanks divide, and so cannot be expressions.
---@param reader tideasm.Operands
---@param what string
---@param default integer?  if it may be left out
---@return integer
local function read_number(reader, what, default)
  local word = reader:take(default and '^([%d-][^%s"]*)%s*()' or '^([^%s"]*)%s*()')
  return word and in_range(reader, what, reader.unit.symbols:evaluate(word)) or default or 0
end

---@param reader tideasm.Operands
---@return string?
local function read_digest(reader)
  local digits = (reader:take "^(%S*)%s*()" or ""):match "^0[xX](%x+)$"
  if not digits or #digits > 32 then
    return reader:fail "an MD5 digest is 0x and up to 32 hexadecimal digits"
  end
  digits = ("0"):rep(32 - #digits) .. digits
  return string.pack(">i8i8", tonumber(digits:sub(1, 16), 16), tonumber(digits:sub(17), 16))
end

---Reads what follows the number of a .file.
---@param reader tideasm.Operands
---@return tideasm.LineFile
local function read_file(reader)
  local file = { folder = "", name = reader:string() }
  if reader:sees '"' then
    file.folder, file.name = file.name, reader:string()
  end
  while reader:more() do
    if reader:take "^(source)%f[%W]%s*()" then
      file.source = reader:string()
    elseif reader:take "^(md5)%f[%W]%s*()" then
      file.md5 = read_digest(reader)
    else
      reader:fail()
    end
  end
  return file
end

---@param reader tideasm.Operands
---@param lines tideasm.LineTable
---@param is_stmt boolean  stays as it was, unlike the other options
---@return tideasm.LineRow
local function read_row(reader, lines, is_stmt)
  local file = read_number(reader, "file")
  if not lines.files[file] then
    reader:fail(('there is no file %d; name it first with .file %d "NAME"'):format(file, file))
  end
  local line, column = read_number(reader, "line", 0), read_number(reader, "column", 0)
  local row = { file = file, line = line, column = column, is_stmt = is_stmt, isa = 0, discriminator = 0 }
  while reader:more() do
    local option = reader:take "^([%w_]*)%s*()" --[[@as string]]
    if IS_FLAG[option] then
      row[option] = true
    elseif option == "is_stmt" or option == "isa" or option == "discriminator" then
      row[option] = in_range(reader, option, reader:number())
    else
      reader.at, reader.usage = reader.from, LOC_USAGE
      reader:fail()
    end
  end
  row.is_stmt = row.is_stmt == true or row.is_stmt == 1
  return row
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
  local rows, last_location, waiting = {}, nil, nil

  -- A row stands at the next instruction or data, so its address is known only when the next row comes.
  local function settle()
    local offset, section = unit.sections:renew_mark()
    if waiting and offset then
      rows[#rows + 1], waiting.offset, waiting.section = waiting, offset, section
    end
  end

  driver:directive(".file", function(_, operands)
    local reader = Operands.new(unit, operands, FILE_USAGE)
    if reader:sees '"' then
      reader:string() -- for AMD GPUs, llvm-mc makes no symbol of this name
    else
      local number = read_number(reader, "file")
      local after, file = reader.at, read_file(reader)
      if reader.failed then
        return
      elseif number > 0 and lines.files[number] then
        return unit:error(("file %d is already '%s'"):format(number, lines.files[number].name), 1, after - 1)
      end
      last_location = number >= lines.last_file and unit.diagnostics:keep_location() or last_location
      lines:add_file(number, file)
      driver.has_line_table = true
    end
    if reader:finish() then
      unit.listing:add("\t.file\t", operands, "\n")
    end
  end)

  driver:directive(".loc", function(_, operands)
    local was_stmt = not waiting or waiting.is_stmt
    local reader = Operands.new(unit, operands, "a value")
    local row = read_row(reader, lines, was_stmt)
    if reader:finish() then
      settle()
      waiting = row
      if unit.listing:is_on() then
        list_row(unit, row, was_stmt)
      end
    end
  end)

  driver:at_end(function()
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
        return driver:error_at(
          last_location,
          ("files are numbered without a gap, and no .file has the number %d"):format(number)
        )
      end
    end
    if last_location then
      lines:emit(unit)
    end
  end)
end
