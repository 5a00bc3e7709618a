-- The table `params`, and which of its -D values the scripts have read.

local params = {}

-- The functions that see a table without its metatable, or replace that.
local RAW = { "next", "rawget", "rawset", "getmetatable", "setmetatable" }

---@param unit tideasm.Unit
---@param text string|true
---@return any
local function value_of(unit, text)
  if text == true or text == "true" or text == "false" then
    return text ~= "false"
  elseif text:find "^%-?0[bB][01]+$" or text:find "^%-?%d+$" and math.type(tonumber(text)) == "float" then
    -- Lua reads no binary, and would round an integer past its own to a float.
    return unit.symbols:evaluate(text) or text
  end
  return tonumber(text) or text
end

---A -D value enters the table when it is first read, and all do when a script looks at the table as a whole.
---@param driver tideasm.Driver
---@param builtins table<string, any>
---@return table<string, any>
function params.new(driver, builtins)
  local visible, waiting, read = {}, {}, driver.read_params
  for name, value in pairs(driver.options.host_params or {}) do
    visible[name] = value
  end
  for name, given in pairs(driver.options.params) do
    visible[name], waiting[name] = nil, given.value
    if given.text then
      waiting[name] = value_of(driver.unit, given.text)
    end
  end
  if not next(waiting) then
    return visible
  end

  local function take(_, name)
    local value = waiting[name]
    if value ~= nil then
      waiting[name], read[name] = nil, true
      rawset(visible, name, value)
    end
    return value
  end
  local function take_all()
    for name in pairs(waiting) do
      take(visible, name)
    end
    setmetatable(visible, nil)
    waiting = nil
    return next, visible, nil
  end
  for _, name in ipairs(RAW) do
    local plain = builtins[name]
    builtins[name] = function(...)
      if waiting and rawequal(..., visible) then
        take_all()
      end
      return plain(...)
    end
  end
  return setmetatable(visible, {
    __index = take,
    __pairs = take_all,
    __newindex = function(_, name, value)
      waiting[name] = nil
      rawset(visible, name, value)
    end,
  })
end

---@param driver tideasm.Driver
function params.warn_unread(driver)
  for _, name in ipairs(require "tideasm.sorted_keys"(driver.options.params)) do
    if not driver.read_params[name] then
      local text = driver.options.params[name].text
      local advice = ", which -D gives; for a symbol of the assembly, write -defsym=%s=%s"
      advice = text and advice:format(name, text == true and 1 or text) or ""
      driver.unit:warning("unused-param", ("no script reads params.%s%s"):format(name, advice))
    end
  end
end

return params
