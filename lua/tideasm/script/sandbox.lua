-- The part of Lua's standard library that a script gets. Every table is the script's own copy, so nothing that it
-- changes reaches the driver.

local files = require "tideasm.script.files"
local limits = require "tideasm.script.limits"
local order = require "tideasm.script.order"

local sandbox = {}

local RANDOM_SEED = 0

-- stylua: ignore
local HARMLESS = {
  "_VERSION", "assert", "error", "ipairs", "pcall", "rawequal", "rawget", "rawlen", "rawset", "select",
  "tonumber", "type",
}

---@param what string
local function refuse(what)
  error(
    what .. " is not available to scripts, which may only compute and read their own files; -allow-system lifts that",
    0
  )
end

---A library in which all but the given names are refused.
---@param name string
---@param allowed table<string, function>
---@return table
local function restricted(name, allowed)
  return setmetatable(allowed, {
    __index = function(_, key)
      refuse(("%s.%s"):format(name, key))
    end,
  })
end

---The metatables of strings, files and registers are shared with the driver.
local function table_metatable(subject)
  if type(subject) == "table" then
    return getmetatable(subject)
  end
  return nil
end

---A finalizer would run at no set time, perhaps in the middle of a statement or after the unit is gone.
---A weak table would lose its entries at no set time either, so it keeps them.
local function set_plain_metatable(subject, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    refuse "__gc"
  elseif type(metatable) == "table" then
    rawset(metatable, "__mode", nil)
  end
  return setmetatable(subject, metatable)
end

local function collect_only(option)
  if option == "count" then
    error('collectgarbage("count") can change from run to run, and so could the code; -allow-system allows it', 0)
  elseif option ~= nil and option ~= "collect" then
    refuse(("collectgarbage(%q)"):format(option))
  end
  return collectgarbage(option)
end

---Adds the standard names to `builtins`.
---@param session tideasm.Session
---@param builtins table<string, any>
function sandbox.install(session, builtins)
  local options = session.driver.options
  for _, name in ipairs(HARMLESS) do
    builtins[name] = _G[name]
  end
  builtins._G = session.globals
  builtins.collectgarbage = collect_only
  builtins.getmetatable = table_metatable
  builtins.setmetatable = set_plain_metatable
  builtins.pairs, builtins.next = order.new(session.core, not options.allow_system)
  builtins.tostring = session.core.tostring

  function builtins.print(...)
    local words = table.pack(...)
    for index = 1, words.n do
      words[index] = session.core.tostring(words[index])
    end
    options.log(table.concat(words, "\t"))
  end

  function builtins.load(chunk, name, mode, env)
    return load(chunk, name, not options.allow_system and "t" or mode, env or session.globals)
  end

  local reader = files.new(session, builtins)
  builtins.require = reader.require

  local libraries = {
    debug = restricted("debug", {}),
    io = restricted("io", { open = reader.open, lines = reader.lines }),
    os = restricted("os", {}),
    package = restricted("package", {}),
    string = limits.strings(session.core),
  }
  libraries.string.dump = nil
  for _, name in ipairs { "coroutine", "math", "table", "utf8" } do
    libraries[name] = session.core["open_" .. name]()
  end
  function libraries.table.sort(list, before)
    require "tideasm.script.sort"(list, before)
  end
  local seed = libraries.math.randomseed
  function libraries.math.randomseed(high, low)
    return seed(high or RANDOM_SEED, low)
  end
  seed(RANDOM_SEED)
  for name, library in pairs(libraries) do
    builtins[name] = library
  end
  limits.install(session, builtins)
  if options.allow_system then
    require "tideasm.script.system"(session, builtins, reader)
  else
    for _, name in ipairs { "dofile", "loadfile" } do
      builtins[name] = function()
        refuse(name)
      end
    end
  end
  for name in pairs(libraries) do
    reader.loaded[name] = builtins[name]
  end
end

return sandbox
