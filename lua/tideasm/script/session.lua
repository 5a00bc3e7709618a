-- A session compiles and calls the user Lua of one unit, and turns its errors into diagnostics.

local bind = require("tideasm.core").script_functions
local limits = require "tideasm.script.limits"
local memory = require "tideasm.driver.memory"

---@class tideasm.Session
---@field driver tideasm.Driver
---@field core table<string, function> the functions of src/bind/script/, for this unit
---@field failure { message: string, location: tideasm.Location }?  the last error that ended a coroutine
---@field limits userdata
---@field globals table the user's _ENV
---@field paths table<integer|string, string|true> the files whose Lua has been compiled, as a list and as a set
---@field chunks table<string, function> compiled blocks and expressions, as a macro or .rept meets them again
---@field skips table<string, true> each SKIPPED_LINES in the name of a chunk
---@field on_error fun(problem: any): tideasm.Session
local Session = {}
Session.__index = Session

local BYTE_ORDER_MARK = "\xef\xbb\xbf"

-- Lua counts from line 1. Empty lines before each block would take time with the square of a source's length, so a
-- block that stands further down than this is compiled without them, and is named PATH+SKIPPED_LINES instead.
-- src/bind/script/trace.c reads such names too.
local MOST_EMPTY_LINES = 2000

---Notes a file whose Lua is about to run.
---@param path string
function Session:add_path(path)
  if not self.paths[path] then
    self.paths[path], self.paths[#self.paths + 1] = true, path
  end
end

---The user's file that a name in one of Lua's messages stands for. Lua shortens a long one to "...TAIL".
---@param name string
---@return string?
function Session:path_of(name)
  local tail = name:match "^%.%.%.(.+)"
  for _, path in ipairs(self.paths) do
    ---@cast path string
    if path == name or tail and path:sub(-#tail) == tail then
      return path
    end
  end
end

---@param problem any
---@return string
local function describe(problem)
  local kind = type(problem)
  local printable, text = pcall(tostring, problem)
  if not problem or problem == "" then
    return "a script raised an error with no message"
  elseif kind ~= "string" and (not printable or text:find "^%a+: 0x") then
    return ("a script raised a %s as an error"):format(kind)
  end
  -- The core says the same of a local of the running function.
  local hidden = text:match "%(upvalue '([vsa])'%)"
  return hidden and ("%s; a local hides the register file '%s'"):format(text, hidden) or text
end

---Whether an error is the one that last ended a coroutine. Crossing one only adds a position in front.
---@param problem any
---@return boolean
function Session:is_last_failure(problem)
  return self.failure ~= nil
    and type(problem) == "string"
    and problem:sub(-#self.failure.message) == self.failure.message
end

---Keeps the calls of a failing coroutine, which are gone by the time its error is known to be uncaught.
---@param problem any
function Session:remember_failure(problem)
  if type(problem) == "string" and not self:is_last_failure(problem) then
    self.failure = { message = problem, location = self.driver.unit.diagnostics:keep_location() }
  end
end

---Reports an error while its stack still stands: at the position in its message if that is the user's, and else at the
---innermost line of the user's that is running.
---@param problem any
function Session:report(problem)
  local unit = self.driver.unit
  if unit.diagnostics:stopped() then
    return
  end
  -- Built-in Lua has "?:-1: " for a position or, in later releases of Lua, "?:?: ".
  local message = describe(problem):gsub("%?:[-?]1?: ", ""):gsub("%+(%d+):(%d+):", function(skipped, number)
    return self.skips[skipped] and ":" .. tonumber(skipped) + tonumber(number) .. ":"
  end)
  local path, line
  -- An error that crosses a coroutine gains a position each time, and the last is where it began.
  while true do
    local name, number, rest = message:match "^(.-):(%d+): (.*)"
    local found = name and self:path_of(name)
    if found then
      path, line = found, tonumber(number)
    elseif not (name and name:find "^<%l+>") then
      break
    end
    message = rest
  end
  if message:find "^C stack overflow" then
    -- Going on would let a macro that calls itself twice fail at every leaf of an enormous tree.
    self.core.stop "Lua and text call each other too deeply; does a macro call itself for ever?"
  elseif path then
    local location = self:is_last_failure(problem) and self.failure.location or nil
    unit.diagnostics:error_at(path, line --[[@as integer]], message, location)
  else
    unit:error(message)
  end
end

---Calls user Lua. Returns its first result, or nil after reporting an error.
---@param fn function
---@return any
function Session:call(fn, ...)
  local unit = self.driver.unit
  local depth = unit.expansion:enter "script"
  local ok, result = self.core.protect(self.limits, self.on_error, fn, ...)
  if not ok and result ~= self then
    -- Lua calls no handler when memory or the stack runs out.
    self.core.stop(tostring(result))
  end
  unit.expansion:leave(depth)
  if unit.diagnostics:stopped() then
    error("assembly stopped", 0)
  end
  if ok then
    return result
  end
end

---Compiles Lua that starts at a line of a known source, or raises its syntax error.
---@param path string
---@param line integer
---@param text string
---@return function
function Session:load(path, line, text)
  local key = ("%s:%d:"):format(path, line) .. text
  if not self.chunks[key] then
    self:add_path(path)
    -- Lua would take a text that starts with an escape, as one in terminal colours does, for bytecode.
    text = text:byte() == 27 and text:sub(2, 4) ~= "Lua" and " " .. text or text
    local chunk = line > MOST_EMPTY_LINES and load(text, ("@%s+%d"):format(path, line - 1), "t", self.globals)
    local problem
    if chunk then
      self.skips[tostring(line - 1)] = true
    else
      -- The message of a syntax error may quote other lines, so it always comes from here.
      chunk, problem = load(("\n"):rep(line - 1) .. text, "@" .. path, "t", self.globals)
    end
    self.chunks[key] = chunk or error(problem, 0)
  end
  return self.chunks[key]
end

---The same for a whole file, which may start as the `lua` command allows.
---@param path string
---@param text string
---@return function
function Session:load_file(path, text)
  self.driver.unit.sources:add(path, text)
  self:add_path(path)
  text = text:gsub("^" .. BYTE_ORDER_MARK, ""):gsub("^#[^\r\n]*", "")
  -- `v` and `s` are the most read globals, and each read goes through a metatable, so a file gets them as constants.
  -- A text that assigns to one fails to compile that way, and gets its proper error from the plain way.
  local constants = text:find("_ENV", 1, true) and "" or "local v <const>, s <const> = v, s; "
  -- Lua makes no tail call where a variable is to be closed, so what a file's `return f()` does keeps that line.
  local preamble = constants .. "local no_tail_call <close> = nil; "
  return load(preamble .. text, "@" .. path, "t", self.globals) or self:load(path, 1, text)
end

---@param expression string
---@return function
function Session:load_expression(expression)
  local key = "\0" .. expression
  if not self.chunks[key] then
    -- It is compiled bare first, so that a syntax error speaks of the user's text and not of our parentheses.
    local bare, problem = load("return " .. expression, "=<expression>", "t")
    if not bare then
      memory.pass_on(problem)
      error(("%s in ${%s}"):format(problem, expression), 0)
    end
    local chunk, unfit = load("return (" .. expression .. "\n)", "=<expression>", "t", self.globals)
    memory.pass_on(unfit)
    self.chunks[key] = chunk or error(("${%s} must hold exactly one expression"):format(expression), 0)
  end
  return self.chunks[key]
end

---A macro's argument as Lua gets it: a register, a number, or else its text. False after an error in it.
---@param text string
---@return any
function Session:argument(text)
  local literal = self.core.literal(text)
  if literal ~= nil then
    return literal
  end
  return self.driver.unit.symbols:evaluate(text) or text
end

---@param driver tideasm.Driver
---@return tideasm.Session
function Session.new(driver)
  local self = setmetatable(
    { driver = driver, core = bind(driver.unit), globals = {}, paths = {}, chunks = {}, skips = {} },
    Session
  )
  self.limits = limits.new(self.core, driver.options)
  function self.on_error(problem)
    self:report(problem)
    return self
  end
  return self
end

return Session
