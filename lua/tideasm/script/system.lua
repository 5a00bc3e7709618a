-- What -allow-system gives back to scripts: programs, writing, any file, C modules, bytecode and `debug`.

local limits = require "tideasm.script.limits"

---@param session tideasm.Session
---@param builtins table<string, any>
---@param reader tideasm.ScriptFiles
return function(session, builtins, reader)
  for _, name in ipairs { "collectgarbage", "getmetatable", "setmetatable", "warn", "package" } do
    builtins[name] = _G[name]
  end
  for _, name in ipairs { "debug", "io", "os" } do
    builtins[name] = limits.copy(_G[name])
  end
  builtins.string.dump = string.dump

  function builtins.io.open(name, mode)
    return io.open((mode == nil or mode == "r" or mode == "rb") and reader.find(name) or name, mode)
  end

  function builtins.io.lines(name, ...)
    return io.lines(name and reader.find(name) or name, ...)
  end

  function builtins.loadfile(name, mode, env)
    return loadfile(name and reader.find(name) or name, mode, env or session.globals)
  end

  function builtins.dofile(name)
    return assert(builtins.loadfile(name))()
  end
end
