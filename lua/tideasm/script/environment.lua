-- The names that a script sees, and the rules for its globals.

local params = require "tideasm.script.params"
local sandbox = require "tideasm.script.sandbox"
local values = require "tideasm.script.values"

local environment = {}

---@alias tideasm.Makers table<string, fun(session: tideasm.Session): any>  each makes the value of its name

-- Names that few scripts use, by the module that makes their values when they are first read.
local ON_DEMAND = {
  section = "tideasm.script.object",
  align = "tideasm.script.object",
  data = "tideasm.script.object",
  symbol = "tideasm.script.object",
  reloc = "tideasm.script.object",
  nowarn = "tideasm.script.regions",
  lds_block = "tideasm.script.regions",
  descriptor = "tideasm.script.kernel",
  metadata = "tideasm.script.kernel",
  check = "tideasm.script.check",
  estimate = "tideasm.script.estimate",
  ir = "tideasm.script.ir",
  begin_capture = "tideasm.script.spans",
  at_end = "tideasm.script.spans",
}

---"; did you mean ...?" for a misspelt name, or "".
---@param name any
---@param words string[] candidates, to which the keys of the tables that follow are added
---@return string
local function suggest(name, words, ...)
  for _, set in ipairs { ... } do
    for word in next, set do
      words[#words + 1] = type(word) == "string" and word or nil
    end
  end
  return require("tideasm.core").suggest(tostring(name), words)
end

---@param core table<string, function>
---@param unit tideasm.Unit
---@return table
local function new_target(core, unit)
  local target = unit:target()
  local facts = { has = core.has, is_inline = core.is_inline, vgpr_alignment = target.has.aligned_vgprs and 2 or 1 }
  facts.name, facts.generation, facts.wave_size = target.name, target.generation, target.wave_size
  setmetatable(facts, {
    __index = function(_, name)
      local makers = require "tideasm.script.target"
      if not makers[name] then
        error(("target has no field '%s'%s"):format(name, suggest(name, {}, facts, makers)), 0)
      end
      facts[name] = makers[name](unit:target())
      return rawget(facts, name)
    end,
  })
  return setmetatable({}, {
    __index = facts,
    __newindex = function()
      error("target cannot be changed; -mcpu and -mattr choose it", 0)
    end,
    __metatable = false,
  })
end

---@param session tideasm.Session
---@return table<string, any>
local function new_helpers(session)
  local driver, core = session.driver, session.core
  ---@type table<string, any>
  local helpers = { target = new_target(core, driver.unit) }
  helpers.sym = setmetatable({}, {
    __index = function(_, name)
      return core.symbol(name)
    end,
    __newindex = function(_, name, value)
      core.assign(name, value)
    end,
    __metatable = false,
  })
  for _, name in ipairs { "abs", "sext", "lit", "label", "place", "dual", "capture", "emit", "error_at" } do
    helpers[name] = core[name]
  end

  function helpers.asm(text)
    values.expect(text, "string", "asm takes a string of assembly")
    driver:assemble(text)
  end

  function helpers.macro(name, fn, options)
    if type(name) ~= "string" or not name:find "^[%a_.][%w_.$]*$" or type(fn) ~= "function" then
      error('macro takes a name and a function, as in macro("zero", function(range) ... end)', 0)
    end
    require("tideasm.script.macros").define(session, name, fn, type(options) == "table" and options.weak)
  end

  return helpers
end

---Fills in the session's globals. The built-in names lie behind them in `builtins`, so that a new one breaks no script,
---and no global of the user's changes what the stdlib sees.
---@param session tideasm.Session
function environment.install(session)
  local core, globals = session.core, session.globals
  local builtins, declared, copies = { lease = core.lease }, {}, {}
  local helpers = new_helpers(session)
  sandbox.install(session, builtins)
  helpers.params = params.new(session.driver, builtins)
  for name, helper in pairs(helpers) do
    builtins[name] = helper
  end

  ---Makes the value of a built-in name or of a macro, or raises the error for a global that is not defined.
  ---@param name any
  ---@return any
  local function find(name)
    if type(name) ~= "string" then
      return nil
    end
    local value = core.register(name) or core.mnemonic(name)
    if not (value or ON_DEMAND[name]) and session.driver.macros[name] then
      return require("tideasm.script.macros").as_function(session.driver, name)
    end
    value = value or ON_DEMAND[name] and require(ON_DEMAND[name])[name](session)
    if not value then
      local words = {}
      while debug.getlocal(3, #words + 1) do
        words[#words + 1] = debug.getlocal(3, #words + 1)
      end
      words[#words + 1] = core.nearest_mnemonic(name)
      local hint = suggest(name, words, globals, builtins, ON_DEMAND, session.driver.macros)
      error(("undefined global '%s'%s"):format(name, hint), 0)
    end
    builtins[name] = value
    return value
  end

  ---@param name any
  ---@return string|false?  what it is, if a script cannot assign to it
  local function reserved_as(name)
    return helpers[name] and "part of the script interface"
      or type(name) == "string" and core.register(name) and "a register's name"
  end

  setmetatable(builtins, {
    __index = function(_, name)
      return (find(name))
    end,
  })

  -- A built-in that has been read is copied to the globals, where the next read is quickest. It counts as declared from
  -- then on, as an assignment to it goes unseen. One that must refuse assignments is kept here instead.
  local reserved = setmetatable({}, {
    __index = function(self, name)
      if declared[name] then
        return nil
      end
      local value = rawget(builtins, name) or find(name)
      if reserved_as(name) then
        rawset(self, name, value)
      elseif rawget(builtins, name) then
        declared[name], copies[name] = true, value
        rawset(globals, name, value)
      end
      return value
    end,
  })

  setmetatable(globals, {
    __index = reserved,
    __newindex = function(_, name, value)
      local what = reserved_as(name)
      if what then
        error(("cannot assign to '%s', which is %s; choose another name or make it local"):format(name, what), 0)
      end
      declared[name] = true
      rawset(globals, name, value)
    end,
    __pairs = function()
      local own = {}
      for name, value in next, globals do
        if not rawequal(value, copies[name]) then
          own[name] = value
        end
      end
      return next, own, nil
    end,
    __metatable = false,
  })
end

return environment
