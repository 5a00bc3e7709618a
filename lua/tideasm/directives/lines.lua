-- .file and .loc

local Lines = require "tideasm.dwarf.lines"
local Operands = require "tideasm.directives.operands"
local grammar = require "tideasm.directives.grammar"
local lpeg = require "lpeg"

local FILE_USAGE = '.file NUMBER ["FOLDER"] "NAME" [md5 0xDIGEST] [source "TEXT"], or .file "NAME"'
local MOST_FILES = 0xffffffff

---Reads the number of a file, which only blanks divide from what follows, and so cannot have any.
---@param reader tideasm.Operands
---@return integer
local function read_number(reader)
  local number = reader.unit.symbols:evaluate(reader:take '^([^%s"]*)%s*()' or "")
  if not number or number < 0 or number > MOST_FILES then
    return reader:fail(("the file must be a number from 0 to %d"):format(MOST_FILES)) or 0
  end
  return number
end

---@param digits string  32 of them
---@return string
local function pack_digest(digits)
  return string.pack(">i8i8", tonumber(digits:sub(1, 16), 16), tonumber(digits:sub(17), 16))
end

---@param reader tideasm.Operands
---@return string?
local function read_digest(reader)
  local digits = (reader:take "^(%S*)%s*()" or ""):match "^0[xX](%x+)$"
  if not digits or #digits > 32 then
    return reader:fail "an MD5 digest is 0x and up to 32 hexadecimal digits"
  end
  return pack_digest(("0"):rep(32 - #digits) .. digits)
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

-- What a compiler writes for each header is matched whole, which is several times quicker than reading it by parts.
local PATH = ' "' * lpeg.C((1 - lpeg.S '"\\') ^ 0) * '"'
local COMPILED = grammar.compiled(
  (("0" + lpeg.R "19" * lpeg.R "09" ^ -5) / tonumber)
    * lpeg.Cp()
    * PATH
    * PATH
    * " md5 0x"
    * lpeg.C(lpeg.R("09", "af") ^ 1)
    * -1
)

---@param unit tideasm.Unit
---@param operands string
---@return integer? number  nil after an error
---@return integer after  the index past it
---@return tideasm.LineFile
local function read_numbered(unit, operands)
  local number, after, folder, name, digits = COMPILED:match(operands)
  if number and #digits == 32 then
    return number, after, { folder = folder, name = name, md5 = pack_digest(digits) }
  end
  local reader = Operands.new(unit, operands, FILE_USAGE)
  number = read_number(reader)
  local at, file = reader.at, read_file(reader)
  return reader:finish() and number or nil, at, file
end

---@class tideasm.NumberedFiles
---@field lines tideasm.LineTable
---@field last_location tideasm.Location?  of the highest number

---@param driver tideasm.Driver
---@return tideasm.NumberedFiles
local function new_files(driver)
  local lines = Lines.new(driver.options.dwarf)
  local files = { lines = lines }
  driver:at_end(function()
    driver.unit.sections:settle_rows()
    for number = 1, lines.last_file do
      if not lines.files[number] then
        local problem = ("files are numbered without a gap, and no .file has the number %d"):format(number)
        return driver:error_at(files.last_location, problem)
      end
    end
    if files.last_location then
      lines:emit(driver.unit)
    end
  end)
  return files
end

---@type tideasm.Handler
local function name_file(driver, operands)
  local unit, files = driver.unit, driver:once(new_files)
  local lines = files.lines
  if operands:sub(1, 1) == '"' then
    local reader = Operands.new(unit, operands, FILE_USAGE)
    reader:string() -- for AMD GPUs, llvm-mc makes no symbol of this name
    if not reader:finish() then
      return
    end
  else
    local number, after, file = read_numbered(unit, operands)
    if not number then
      return
    elseif number > 0 and lines.files[number] then
      return unit:error(("file %d is already '%s'"):format(number, lines.files[number].name), 1, after - 1)
    end
    files.last_location = number >= lines.last_file and unit.diagnostics:keep_location() or files.last_location
    lines:add_file(number, file)
    unit.sections:add_line_file(number)
    driver.has_line_table = true
  end
  unit.listing:add("\t.file\t", operands, "\n")
end

---@type tideasm.Handler
local function add_row(driver)
  driver:once(new_files)
  driver.unit.statement:read_directive "loc"
end

---@type table<string, tideasm.Handler>
return { [".file"] = name_file, [".loc"] = add_row }
