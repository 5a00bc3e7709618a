-- Text's macros as functions for a script to call.

local interpolation = require "tideasm.script.interpolation"
local values = require "tideasm.script.values"

local macros = {}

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
    local given, texts = table.pack(...), {}
    local named = type(given[given.n]) == "table" and given[given.n]
    for index = 1, named and given.n - 1 or given.n do
      texts[index] = argument_text(name, given[index])
    end
    for _, key in ipairs(values.keys(named or {})) do
      if type(key) ~= "string" or not key:find "^[%a_.$][%w_.$]*$" then
        values.fail("a last table names the parameters of macro '%s', and %s is no name", name, values.describe(key))
      end
      texts[#texts + 1] = key .. "=" .. argument_text(name, named[key])
    end
    driver:assemble(name .. " " .. table.concat(texts, ", "))
  end
end

return macros
