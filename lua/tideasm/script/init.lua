-- Where the driver enters user Lua: a generator, a .lua block, or a ${...} in a line.

local environment = require "tideasm.script.environment"
local Session = require "tideasm.script.session"

local script = {}

---All the Lua of a unit shares one session, which is made when the first of it runs.
---@param driver tideasm.Driver
---@return tideasm.Session
local function session_of(driver)
  if not driver.script then
    driver.script = Session.new(driver)
    environment.install(driver.script)
  end
  return driver.script
end

---Runs a generator.
---@param driver tideasm.Driver
---@param path string
---@param text string
function script.run_file(driver, path, text)
  local session = session_of(driver)
  session:call(function()
    session:load_file(path, text)()
  end)
end

---Runs the lines between .lua and .endlua.
---@param driver tideasm.Driver
---@param body { path: string, line: integer, text: string }
function script.run_block(driver, body)
  local session = session_of(driver)
  local arguments = driver.unit:arguments()
  -- As a local, `args` stays right in a function that outlives the block.
  local preamble = next(arguments) and "local args = ...;" or ""
  session:call(function()
    for name, text in pairs(arguments) do
      arguments[name] = session:argument(text)
    end
    session:load(body.path, body.line, preamble .. body.text)(arguments)
  end)
end

---The shortest text that reads back as exactly this float.
---@param number number
---@return string
local function float_text(number)
  local text
  for digits = 15, 17 do
    text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) == number then
      break
    end
  end
  return text:find "[.e]" and text or text .. ".0"
end

---@param session tideasm.Session
---@param expression string
---@return string
local function evaluate(session, expression)
  local value = session:load_expression(expression)()
  local kind = math.type(value) or type(value)
  if kind == "float" and value - value == 0 then
    return float_text(value)
  elseif kind == "boolean" then
    return value and "1" or "0"
  elseif kind == "string" and value:find "[\0\r\n]" then
    error(("${%s} has more than one line; use asm() in a .lua block for that"):format(expression), 0)
  elseif kind == "integer" or kind == "string" or session.core.rank(value) then
    return tostring(value)
  end
  local found = (kind == "float" or kind == "nil") and tostring(value) or "a " .. kind
  error(("${%s} is %s, but a line takes a finite number, a register or a string"):format(expression, found), 0)
end

---The text for one ${...}, or nil after reporting an error.
---@param driver tideasm.Driver
---@param expression string
---@return string?
function script.interpolate(driver, expression)
  local session = session_of(driver)
  return session:call(evaluate, session, expression)
end

return script
