-- Where the driver enters user Lua: a generator, a .lua block, or a ${...} in a line.

local environment = require "tideasm.script.environment"
local interpolation = require "tideasm.script.interpolation"
local Session = require "tideasm.script.session"
local values = require "tideasm.script.values"

local script = {}

local STRICT_ARGUMENTS = {
  __index = function(arguments, name)
    values.choice("parameter", name, arguments)
  end,
  __metatable = false,
}

---All the Lua of a unit shares one session, which is made when the first of it runs.
---@param driver tideasm.Driver
---@return tideasm.Session
local function session_of(driver)
  if driver.options.no_scripts then
    driver.has_met_script = true
    error("no Lua is run here", 0)
  elseif not driver.script then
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

---Runs a function of the host program, which gets the scripts' globals as its first argument.
---@param driver tideasm.Driver
---@param fn function
function script.run_function(driver, fn, ...)
  local session, origin = session_of(driver), debug.getinfo(fn, "S")
  local file = origin.source:match "^@(.*)"
  local path = file or origin.short_src
  if not driver.sources[path] and not (file and driver:read_source(file)) then
    -- Only a chunk that was loaded without a name has its text at hand.
    driver.sources[path] = driver.unit.sources:add(path, origin.source:find "^[@=]" and "" or origin.source)
  end
  session:add_path(path)
  session:call(fn, session.globals, ...)
end

---The arguments that a block may read. Taking all for each block would cost the product of their numbers.
---@param unit tideasm.Unit
---@param text string
---@return table<string, any>
local function arguments_for(unit, text)
  local arguments = {}
  for name in text:gmatch "%f[%w_]args%f[^%w_]%.?([%w_]*)" do
    arguments[name] = unit.expansion:arguments(name)[name]
    if not arguments[name] then
      return unit.expansion:arguments()
    end
  end
  return arguments
end

---Runs the lines between .lua and .endlua.
---@param driver tideasm.Driver
---@param operands string
function script.run_block(driver, operands)
  local block = driver:skim_raw(".lua", ".endlua", operands)
  if not block then
    return
  end
  driver.unit.expansion:return_to(block.opened)
  local session, code = session_of(driver), driver.unit.expansion:text(block.from, block.to, true)
  local arguments = arguments_for(driver.unit, code)
  -- As a local, `args` stays right in a function that outlives the block.
  local preamble = (next(arguments) or driver.unit.expansion:frame_kind() == "macro") and "local args = ...;" or ""
  session:call(function()
    for name, text in pairs(arguments) do
      arguments[name] = session:argument(text)
    end
    session:load(block.path, block.line, preamble .. code)(setmetatable(arguments, STRICT_ARGUMENTS))
  end)
end

---The text for one ${...} and whether its value was a number; or nil after reporting an error.
---@param driver tideasm.Driver
---@param expression string
---@param before string? the statement up to it; nil among the operands of a directive
---@param after string the rest of the statement, up to its first character that is no blank
---@return string?, boolean?
function script.interpolate(driver, expression, before, after)
  local session = session_of(driver)
  local value = session:call(interpolation.evaluate, session, expression)
  if value then
    return interpolation.text(value, before, after), type(value) == "number"
  end
end

return script
