-- What a script may read: the files in and below the source's folder and the -I folders, and the stdlib.

local access = require "tideasm.driver.access"
local core = require "tideasm.core"
local embedded = require "tideasm.embedded"
local values = require "tideasm.script.values"

local files = {}

---@alias tideasm.ScriptFiles { find: function, open: function, lines: function, require: function, loaded: table }

local LOADING = {}

-- The public modules that are no part of the stdlib, as they need more than the script API. A script gets its own copy.
local BUILT_IN = { ["tideasm.gen"] = true }

---@param session tideasm.Session
---@param builtins table<string, any>
---@return tideasm.ScriptFiles
function files.new(session, builtins)
  local driver, reader = session.driver, { loaded = {} }
  local allow_system = driver.options.allow_system

  ---The path of the first regular file of that name. It is an error if that lies outside, even by way of a link.
  ---@param name string
  ---@return string?
  function reader.find(name)
    for _, prefix in ipairs(name:find "^/" and { "" } or access.folders(driver)) do
      local real, regular = core.real_path(prefix .. name)
      if real and not access.allows(driver, real) then
        error(access.OUTSIDE:format(name), 0)
      elseif regular then
        driver:record_input(prefix .. name)
        return prefix .. name
      end
    end
  end

  function reader.open(name, mode)
    values.expect(name, "string", "a file's name is a string")
    if mode ~= nil and mode ~= "r" and mode ~= "rb" then
      values.fail("cannot open '%s' with mode '%s': scripts may only read, but for -allow-system", name, mode)
    end
    local path = reader.find(name)
    if not path then
      return nil, ("cannot find '%s' in the source's folder or the -I folders"):format(name)
    end
    return io.open(path, "rb")
  end

  function reader.lines(name, ...)
    local file = assert(reader.open(name))
    return file:lines(...), nil, nil, file
  end

  local has_own_library = {} ---@type table<string, boolean>  by folder

  ---Whether a folder of the search has one named "tideasm". Asking once spares a search for each module of the stdlib.
  ---@return boolean
  local function may_replace_library()
    for _, prefix in ipairs(access.folders(driver)) do
      if has_own_library[prefix] == nil then
        has_own_library[prefix] = core.real_path(prefix .. "tideasm") ~= nil
      end
      if has_own_library[prefix] then
        return true
      end
    end
    return false
  end

  ---@param name string
  ---@return function
  local function load_module(name)
    local stem = name:gsub("%.", "/")
    local may_be_file = not stem:find "^tideasm/" or may_replace_library()
    local path = may_be_file and (reader.find(stem .. ".lua") or reader.find(stem .. "/init.lua"))
    if path then
      local file <close> = assert(io.open(path, "rb"))
      local text = assert(file:read "a")
      local rejection = core.source_rejection(text)
      if rejection then
        error(("'%s' is %s"):format(path, rejection), 0)
      end
      return session:load_file(path, text)
    end
    local installed = allow_system
      and (package.searchpath(name, package.path) or package.searchpath(name, package.cpath))
    return embedded.load("stdlib/" .. stem .. ".lua", builtins)
      or BUILT_IN[name] and embedded.load("lua/" .. stem .. ".lua", _G)
      or installed and function()
        driver:record_input(installed)
        return (require(name))
      end
      or error(("cannot find module '%s' in the source's folder, the -I folders or the stdlib"):format(name), 0)
  end

  function reader.require(name)
    local loaded = reader.loaded
    values.expect(name, "string", "a module's name is a string")
    if loaded[name] == LOADING then
      error(("module '%s' requires itself, directly or through others"):format(name), 0)
    elseif loaded[name] == nil then
      local chunk, module = load_module(name), nil
      local _ <close> = setmetatable({}, {
        __close = function()
          loaded[name] = module
        end,
      })
      loaded[name] = LOADING
      module = chunk(name)
      if module == nil then
        module = true
      end
      return module
    end
    return loaded[name]
  end

  return reader
end

return files
