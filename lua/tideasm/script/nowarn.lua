-- A script's `nowarn`.

local muting = require "tideasm.driver.muting"
local values = require "tideasm.script.values"

---@param names any
---@return integer[]
local function bits_of(names)
  local bits, list = {}, type(names) == "table" and names or { names }
  for i = 1, math.max(#list, 1) do
    if type(list[i]) ~= "string" then
      values.fail("nowarn takes the name of a warning or a list of them, not %s", values.describe(list[i]))
    end
    local problem = muting.add(bits, list[i])
    if problem then
      error(problem, 0)
    end
  end
  return bits
end

---@param session tideasm.Session
---@return function
local function nowarn(session)
  local driver = session.driver
  local Region = {}
  function Region:__close()
    muting.change(driver, self.bits, -1)
  end

  return function(names, fn, ...)
    local bits = bits_of(names)
    if type(fn) ~= "function" then
      values.fail("nowarn takes a function after the names, not %s", values.describe(fn))
    end
    local region <close> = setmetatable({ bits = bits }, Region)
    muting.change(driver, region.bits, 1)
    -- After a yield, the region would cover the code of whoever runs next.
    return require("tideasm.core").call_whole(fn, ...)
  end
end

return { nowarn = nowarn }
