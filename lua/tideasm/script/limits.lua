-- The limits on a script's memory and time, and the changes to Lua's library that let nothing slip past them.

local values = require "tideasm.script.values"

local limits = {}

local DEFAULT_MEBIBYTES, DEFAULT_SECONDS = 512, 8

---@param original table
---@return table
function limits.copy(original)
  local result = {}
  for key, value in next, original do
    result[key] = value
  end
  return result
end

---A copy of the string library, whose `format` shows no address.
---@param core table<string, function>
---@return table
function limits.strings(core)
  local library = limits.copy(string)
  library.format = core.new_format(string.format)
  return library
end

---What core.protect takes.
---@param core table<string, function>
---@param options tideasm.DriverOptions
---@return userdata
function limits.new(core, options)
  local metatable = limits.copy(debug.getmetatable "")
  metatable.__index = limits.strings(core)
  return core.limits(options.script_memory or DEFAULT_MEBIBYTES, options.script_seconds or DEFAULT_SECONDS, metatable)
end

local function rethrow(ok, ...)
  if not ok then
    error((...), 0)
  end
  return ...
end

---Lua calls no hook while it handles an error that a hook raised: neither in xpcall's handler, nor in the __close
---methods of a coroutine that died of it. So the handler is skipped, and a coroutine closes its variables as it fails.
---@param session tideasm.Session
---@param builtins table<string, any>
function limits.install(session, builtins)
  local unit, watch = session.driver.unit, session.core.watch

  function builtins.xpcall(fn, handler, ...)
    values.expect(handler, "function", "xpcall's handler is a function")
    return xpcall(fn, function(problem)
      return unit.diagnostics:stopped() and problem or handler(problem)
    end, ...)
  end

  local function remember(problem)
    session:remember_failure(problem)
    return problem
  end

  for _, name in ipairs { "create", "wrap" } do
    local make, rule = builtins.coroutine[name], ("coroutine.%s takes a function"):format(name)
    builtins.coroutine[name] = function(fn)
      values.expect(fn, "function", rule)
      return make(function(...)
        watch()
        return rethrow(xpcall(fn, remember, ...))
      end)
    end
  end
end

return limits
