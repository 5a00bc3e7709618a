-- .include and .incbin

local lpeg = require "lpeg"
local access = require "tideasm.driver.access"
local core = require "tideasm.core"
local embedded = require "tideasm.embedded"
local grammar = require "tideasm.directives.grammar"

-- Kernels include ../common/x.inc, so .include also reaches files elsewhere whose real names end in these.
local ASSEMBLY = { s = true, inc = true, asm = true, h = true }

---The paths to try: llvm-mc's first, so that a source means the same to both, and then beside the including file.
---@param driver tideasm.Driver
---@param name string
---@return string[]
local function candidates(driver, name)
  local paths = { name }
  if name:sub(1, 1) ~= "/" then
    for _, folder in ipairs(driver.options.include_dirs) do
      paths[#paths + 1] = folder:gsub("/*$", "/", 1) .. name
    end
    local _, including = driver.unit.expansion:where()
    local folder = including:match "^.*/"
    paths[#paths + 1] = folder and folder .. name
  end
  return paths
end

---Gives nothing if there is no such file. It is judged before it is opened, since opening a pipe may wait for ever.
---@param driver tideasm.Driver
---@param path string
---@param word ".include"|".incbin"
---@return tideasm.Source? source
---@return string? problem
local function read(driver, path, word)
  -- A file that is asked for again and again is judged once.
  if not (driver.options.allow_system or driver.admitted[word .. path]) then
    local real, regular = core.real_path(path)
    if not real then
      return nil
    elseif not (word == ".include" and ASSEMBLY[real:lower():match "%.(%a+)$"] or access.allows(driver, real)) then
      return nil, access.OUTSIDE:format(path)
    elseif not regular then
      return nil, ("cannot read '%s': it is not a regular file"):format(path)
    end
  end
  local source, problem, is_absent = driver:read_source(path)
  driver.admitted[word .. path] = source ~= nil
  return source, not (source or is_absent) and ("cannot read '%s': %s"):format(path, problem) or nil
end

---Nil after an error.
---@param driver tideasm.Driver
---@param name string
---@param word ".include"|".incbin"
---@param last integer  the index in the operands at which the name ends
---@return tideasm.Source?
local function find(driver, name, word, last)
  for _, path in ipairs(candidates(driver, name)) do
    local source, problem = read(driver, path, word)
    if source or problem then
      return source or driver.unit:error(problem --[[@as string]], 1, last)
    end
  end
  local text = embedded.read("stdlib/" .. name)
  if not text then
    return driver.unit:error(("cannot find '%s'; name its folder with -I"):format(name), 1, last)
  end
  local path = "<stdlib>/" .. name
  driver.sources[path] = driver.sources[path] or driver.unit.sources:add(path, text)
  return driver.sources[path]
end

local path_and_rest = grammar.compiled(grammar.raw_string * grammar.blanks * lpeg.Cp())

local INCBIN_USAGE = '.incbin "FILE", SKIP, COUNT, where the numbers may be left out'

---@param reader tideasm.Operands
---@return integer
local function read_count(reader)
  local count = reader:value()
  if math.type(count) ~= "integer" or count < 0 then
    reader:fail "a count of bytes must be known here, and cannot be negative"
  end
  return count --[[@as integer]]
end

---@param driver tideasm.Driver
---@param operands string
local function incbin(driver, operands)
  local unit = driver.unit
  local name, at = path_and_rest:match(operands)
  if not name then
    return unit:error("expected " .. INCBIN_USAGE)
  end
  local source = find(driver, name, ".incbin", at - 1)
  if not source then
    return
  end
  local reader = require("tideasm.directives.operands").new(unit, operands, INCBIN_USAGE, at)
  local skip = reader:comma() and not reader:sees "," and read_count(reader) or 0
  local count = reader:comma() and read_count(reader) or math.maxinteger
  local size = reader:finish() and unit.sections:emit_file(source, skip, count)
  if size and skip > size then
    unit:error(("cannot skip %d bytes: '%s' has %d"):format(skip, name, size))
  end
end

---@type tideasm.Handler
local function include(driver, operands)
  local name = grammar.only_string:match(operands)
  if not name then
    return driver.unit:error 'expected the name of a file in quotes: .include "file"'
  end
  local source = find(driver, name, ".include", #operands)
  local rejection = source and core.source_rejection(source)
  if rejection then
    driver.unit:error(("'%s' is %s"):format(name, rejection), 1, #operands)
  elseif source then
    driver:assemble_source(source)
  end
end

---@type table<string, tideasm.Handler>
return { [".include"] = include, [".incbin"] = incbin }
