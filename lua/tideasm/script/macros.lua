-- Macros between text and Lua: functions for text to call, and text's macros as functions.

local Operands = require "tideasm.directives.operands"
local interpolation = require "tideasm.script.interpolation"
local values = require "tideasm.script.values"

local macros = {}

---Reads an argument as a text macro does, except that a list in brackets stays whole. Nil after an error.
---@param unit tideasm.Unit
---@param operands string
---@param from integer
---@return string? text
---@return integer? next_index
local function read_bare(unit, operands, from)
  local pieces, is_open = {}, false
  local at = from ---@type integer?
  repeat
    local text
    text, at = unit.statement:read_argument(at --[[@as integer]])
    if not text then
      return nil
    end
    local bracket = text:match "^.*([][])"
    pieces[#pieces + 1], is_open = text, bracket == "[" or is_open and not bracket
  until not is_open or at > #operands
  return table.concat(pieces, ","), at
end

---The operands in hand, as Lua gets them. Nil after an error.
---@param session tideasm.Session
---@param operands string
---@return any[]?
local function read_arguments(session, operands)
  local unit, arguments = session.driver.unit, {}
  local at = 1 ---@type integer?
  while at and at <= #operands do
    local value
    local quote = operands:match('^%s*()"', at)
    if quote then
      local reader = Operands.new(unit, operands, "a string in quotes", quote)
      value = reader:string()
      reader:comma()
      value, at = not reader.failed and value, reader.at
    else
      value, at = read_bare(unit, operands, at)
      value = value and session:argument(value)
    end
    if not value then
      return nil
    end
    arguments[#arguments + 1] = value
  end
  return arguments
end

---Makes a function a macro, or with a leading dot in its name a directive.
---@param session tideasm.Session
---@param name string
---@param fn function
---@param is_weak boolean?  it gives way to another of its name, earlier or later
function macros.define(session, name, fn, is_weak)
  local defined = session.driver.macros
  if is_weak and defined[name] then
    return
  end
  session.driver:define_macro(name, function(_, operands)
    local arguments = read_arguments(session, operands)
    if arguments then
      session:call(fn, table.unpack(arguments))
    end
  end)
  defined[name] = is_weak and defined[name] and "weak" or defined[name]
end

---@param name string  of the macro
---@param value any
---@return string
local function argument_text(name, value)
  local kind = type(value)
  if value == nil then
    return ""
  elseif kind == "boolean" then
    return value and "1" or "0"
  elseif kind == "number" and value - value == 0 then
    return interpolation.text(value, name .. " ", "")
  elseif kind == "userdata" or kind == "string" and not value:find "[\0\r\n]" then
    return tostring(value)
  end
  local found = kind == "string" and "more than one line" or values.describe(value)
  error(("macro '%s' takes registers, labels, finite numbers and strings, not %s"):format(name, found), 0)
end

---A function that calls a macro. A last table names arguments, and nil leaves one to its default.
---@param driver tideasm.Driver
---@param name string
---@return function
function macros.as_function(driver, name)
  return function(...)
    local given, texts, numbers = table.pack(...), {}, {}
    local function spell(value)
      local text = argument_text(name, value)
      numbers[#numbers + 1] = type(value) == "number" and text or nil
      return text
    end
    local count, named = given.n, {}
    if type(given[count]) == "table" then
      count, named = count - 1, given[count]
    end
    for index = 1, count do
      texts[index] = spell(given[index])
    end
    for _, key in ipairs(values.keys(named)) do
      if type(key) ~= "string" or not key:find "^[%a_.$][%w_.$]*$" then
        values.fail("a last table names the parameters of macro '%s', and %s is no name", name, values.describe(key))
      end
      texts[#texts + 1] = key .. "=" .. spell(named[key])
    end
    driver:with_script_numbers(numbers, driver.assemble, name .. " " .. table.concat(texts, ", "))
  end
end

return macros
