-- The driver: it hands runs of plain statements to the C core, and runs the directives and macros between them.

local core = require "tideasm.core"
local directives = require "tideasm.directives"

local module_of, structure = directives.module_of, directives.structure

-- What .end raises, to leave all that is being read.
local END = {}

-- Suggestions for unknown directives end here, or many errors among many macros would take their product in time.
local MOST_NAMES_COMPARED = 20000

---Runs a directive, given the rest of its statement without comments. A macro of the same name hides the directive.
---@alias tideasm.Handler fun(driver: tideasm.Driver, operands: string)

---@class tideasm.DriverOptions
---@field include_dirs string[]
---@field params table<string, { text: string|true|nil, value: any }>  a text from -D, or a value from -params
---@field host_params table<string, any>?  more of them, which are Lua values already
---@field system string  that the triple names
---@field triple string
---@field debug boolean?  the object gets a line table and its unit, unless the source has its own
---@field dwarf tideasm.DwarfOptions
---@field legacy_altmacro boolean?
---@field allow_system boolean?  lifts the sandbox
---@field no_scripts boolean?  Lua is an error, and sets `has_met_script`
---@field leaves_check boolean?  the caller runs the checker on the finished unit
---@field no_fold boolean?  repeats of a finding in a kernel are reported one by one
---@field script_memory number?  in MiB; 0 for no limit
---@field script_seconds number?  0 for no limit
---@field print fun(message: string)  gets what .print says
---@field log fun(message: string)  gets what scripts print

---@class tideasm.Driver
---@field unit tideasm.Unit
---@field options tideasm.DriverOptions
---@field path string  of the main file; in the module, of the current text
---@field sources table<string, tideasm.Source>  the files read so far
---@field admitted table<string, boolean>  whether .include or .incbin has read a file, by directive and path
---@field inputs table<integer|string, string|true>  the path of every file that was read, as a list and as a set
---@field made table<function, any>  what `once` has made, by its maker
---@field macros table<string, true|"weak">
---@field macros_off boolean?
---@field conditionals integer[]  the line of each open one, inverted after its .else
---@field exiting boolean?  .exitm has ended the repetition that is being read
---@field origins tideasm.check.Origins
---@field end_actions table<tideasm.EndStage, fun()[]>
---@field reader tideasm.Reader
---@field has_line_table boolean?  the source has numbered a file with .file
---@field ended boolean?  by .end
---@field broken boolean?  an error has unwound the reading, so the unit cannot go on
---@field muted table<integer, integer>  by the bit of a warning or a rule, the open regions that turn it off
---@field lds_regions { open: { block: string|integer }[], numbers: table<string, integer>, count: integer }
---@field names_compared integer  in search of suggestions
---@field read_params table<string, true>  the -D values that scripts have read
---@field has_met_script boolean?
---@field script tideasm.Session?
local Driver = {}
Driver.__index = Driver

---@param driver tideasm.Driver
---@param word string
local function report_unknown(driver, word)
  local names, is_cheap = {}, driver.names_compared < MOST_NAMES_COMPARED
  for _, known in ipairs(is_cheap and { module_of, structure, driver.macros } or {}) do
    for name in pairs(known) do
      names[#names + 1] = (known == module_of or not module_of[name]) and name or nil
    end
  end
  driver.names_compared = driver.names_compared + #names
  driver.unit:error(("unknown directive '%s'%s"):format(word, core.suggest(word, names)))
end

---Runs a directive that the unit meets for the first time, or one whose name a macro has while those are off.
---@type tideasm.Handler
local function run_unknown(driver, operands)
  local word = driver.unit.statement:callee()
  local name = module_of[word] and word or word:lower()
  if driver.macros_off and driver.macros[word] and not module_of[name] then
    return driver.unit:error(("'%s' is a macro, and .macros_off has turned those off"):format(word))
  elseif not module_of[name] or driver.macros[name] and not driver.macros_off then
    return report_unknown(driver, word)
  end
  local handler = require(module_of[name])[name]
  if not driver.macros[name] then
    driver.unit.expansion:define(name, handler)
  end
  return handler(driver, operands)
end

---@param unit tideasm.Unit
---@param options tideasm.DriverOptions
---@return tideasm.Driver
function Driver.new(unit, options)
  local self = {
    unit = unit,
    options = options,
    reader = unit.expansion:reader { unknown = run_unknown },
    sources = {},
    inputs = {},
    admitted = {},
    made = {},
    macros = {},
    conditionals = {},
    read_params = {},
    end_actions = { source = {}, captures = {}, output = {} },
    names_compared = 0,
    muted = {},
    lds_regions = { open = {}, numbers = {}, count = 0 },
    origins = { counts = {}, documents = {} },
  }
  setmetatable(self, Driver)
  unit:predefine(options.triple:find "amdhsa" ~= nil)
  if options.debug then
    unit.sections:keep_lines()
  end
  if options.leaves_check then
    unit.sections:keep_sites()
  end
  unit.expansion:mark_structural(structure)
  return self
end

-- Defining macros ----------------------------------------------------------------------------------------------------

---Defines a macro, unless one that is not weak has its name.
---@param name string
---@param handler tideasm.Handler|string  or the body of a text macro
---@param signature tideasm.Signature?  of a text macro
function Driver:define_macro(name, handler, signature)
  if self.macros[name] == true then
    self.unit:error(("macro '%s' is already defined"):format(name))
  elseif structure[name:lower()] then
    self.unit:error(("a macro cannot be named '%s', which marks a block"):format(name))
  else
    self.macros[name] = true
    self.unit.expansion:define(name, handler, signature, true)
  end
end

---Forgets a macro. A directive that it hid is there again.
---@param name string
function Driver:purge_macro(name)
  self.macros[name] = nil
  self.unit.expansion:define(name, nil)
end

-- For handlers -------------------------------------------------------------------------------------------------------

---The state that some directives share in this unit. `make` is called the first time, and must give a true value.
---@generic T
---@param make fun(driver: tideasm.Driver): T
---@return T
function Driver:once(make)
  local made = self.made[make] or make(self)
  self.made[make] = made
  return made
end

---@param word string
---@param operands string
function Driver:expect_no_operands(word, operands)
  if operands ~= "" then
    self.unit:error(("nothing can follow %s on its line"):format(word), 1, #operands)
  end
end

---@param location tideasm.Location?
---@param message string
function Driver:error_at(location, message)
  self.unit.diagnostics:revisit(location)
  self.unit:error(message)
  self.unit.diagnostics:revisit()
end

---@param line integer
---@param opener string
---@param closer string
function Driver:report_unclosed(line, opener, closer)
  self.unit.expansion:return_to(line)
  local hint = require("tideasm.driver.pasted").before_closer(self, closer)
  self.unit:error(("this %s is never closed with %s%s"):format(opener, closer, hint))
end

---Reads past the closer of a block whose lines are no assembly, and gives their offsets. Nil after an error.
---@param opener string
---@param closer string
---@param operands string
---@return { opened: integer, path: string, from: integer, to: integer, line: integer, pinned: boolean }?
function Driver:skim_raw(opener, closer, operands)
  self:expect_no_operands(opener, operands)
  local opened, path = self.unit.expansion:where()
  local from, line, pinned = self.unit.expansion:cursor()
  local rest, to = self.unit.expansion:skim(closer)
  if not rest then
    return self:report_unclosed(opened, opener, closer)
  end
  self:expect_no_operands(closer, rest)
  return { opened = opened, path = path, from = from, to = to, line = line, pinned = pinned }
end

---Reads the body of the current macro or repetition, as expansion:read_block does. Nil after an error.
---@param opener string
---@param closer string
---@return string? text
---@return integer line
function Driver:read_body(opener, closer)
  local text, line = self.unit.expansion:read_block()
  if not text then
    self:report_unclosed(self.unit.expansion:where(), opener, closer)
  end
  return text, line
end

---Replaces each ${...} in the current operands with its value. Returns the new operands; false after an error.
---@param operands string
---@param numbers { [integer]: integer, texts: string[] }?  for a whole statement: gets each number's offset and text
---@return string|false
function Driver:interpolate(operands, numbers)
  if not operands:find("${", 1, true) then
    return operands
  end
  local pieces, size, before, at = {}, 0, "", 1
  local from, to = core.find_interpolation(operands, at)
  while from do
    if not to then
      self.unit:error("this ${ is never closed with }", from, from + 1)
      return false
    end
    local plain, expression = operands:sub(at, from - 1), operands:sub(from + 2, to - 1)
    before = require("tideasm.script.interpolation").abridged(before .. plain)
    local after = operands:match("^%s*.?", to + 1)
    local value, is_number = require("tideasm.script").interpolate(self, expression, numbers and before, after)
    if not value then
      return false
    end
    if numbers and is_number then
      numbers[#numbers + 1], numbers.texts[#numbers + 1] = size + #plain, value
    end
    pieces[#pieces + 1] = plain .. value
    size, before, at = size + #plain + #value, before .. value, to + 1
    from, to = core.find_interpolation(operands, at)
  end
  if at > 1 then
    operands = table.concat(pieces) .. operands:sub(at)
    self.unit.statement:restate(operands)
  end
  return operands
end

---Calls a macro whose arguments have numbers from Lua. They become plain text, which may pass through other macros and
---repetitions, so they are known again by their digits.
---@param texts string[]
---@param call function  gets the driver, and the arguments after it
function Driver:with_script_numbers(texts, call, ...)
  self.unit.expansion:count_script_numbers(texts, 1)
  call(self, ...)
  self.unit.expansion:count_script_numbers(texts, -1)
end

-- Assembling ---------------------------------------------------------------------------------------------------------

Driver.run = require "tideasm.macro.flow"

---Reads nothing more, of any file or macro.
function Driver:end_input()
  for depth = 1, self.unit.expansion:depth() do
    if self.unit.expansion:frame_kind(depth) == "script" then
      return self.unit:error "the source cannot end while Lua is running"
    end
  end
  error(END)
end

---Assembles a text, all of which stands at the current location.
---@param text string
function Driver:assemble(text)
  local depth = self.unit.expansion:enter "text"
  self.unit.expansion:open(text)
  self:run()
  self.unit.expansion:leave(depth)
end

---@param source tideasm.Source
function Driver:assemble_source(source)
  local depth = self.unit.expansion:enter_file(source)
  self:run()
  self.unit.expansion:leave(depth)
end

---Notes that the output depends on a file.
---@param path string
function Driver:record_input(path)
  if not self.inputs[path] then
    self.inputs[path], self.inputs[#self.inputs + 1] = true, path
  end
end

---Reads a file, once however often it is asked for, and returns as sources:read does.
---@param path string
---@return tideasm.Source?, string?, boolean?
function Driver:read_source(path)
  if self.sources[path] then
    return self.sources[path]
  end
  local source, problem, is_absent = self.unit.sources:read(path)
  self.sources[path] = source
  if source then
    self:record_input(path)
  end
  return source, problem, is_absent
end

---What scripts have left to the end comes first, so that the output has all their code, and no capture is then open.
---@alias tideasm.EndStage "source"|"captures"|"output"

---Has a function called after the last statement and before the fixups; within a stage, in the order of asking.
---@param action fun()
---@param stage tideasm.EndStage?  "output" by default
function Driver:at_end(action, stage)
  table.insert(self.end_actions[stage or "output"], action)
end

---Calls a function that gives the unit more input, unless the input has ended. What it raises becomes a diagnostic.
---@param action function
function Driver:feed(action, ...)
  if self.ended or self.broken then
    return
  end
  local unit = self.unit
  local finished, problem = pcall(action, ...)
  if problem == END then
    self.ended = true
    unit.expansion:leave(0)
  elseif not finished then
    self.broken = true
    if not unit.diagnostics:stopped() then
      unit:error(require("tideasm.driver.memory").describe(problem))
    end
  end
end

---@param driver tideasm.Driver
local function resolve(driver)
  local unit, options, origins = driver.unit, driver.options, driver.origins
  unit.expansion:leave(0)
  unit.sections:close_gaps()
  for _, stage in ipairs { "source", "captures", "output" } do
    for _, action in ipairs(driver.end_actions[stage]) do
      action()
    end
  end
  if options.debug and not driver.has_line_table then
    -- A preprocessor's first line marker names the main file.
    local main = driver.sources[driver.path]
    local marked = main and unit.sources:text(main):match '^# %d+ "([^"\\\n]+)"'
    require "tideasm.dwarf.debug"(unit, marked or driver.path, options.dwarf)
  end
  unit:finish()
  local is_checked, has_sites = unit.diagnostics:is_checked()
  local has_kernels = next(origins.counts) ~= nil
  for _, document in ipairs(origins.documents) do
    has_kernels = has_kernels or document.kernels[1] ~= nil
  end
  if is_checked and not options.leaves_check and (has_sites or has_kernels) and not unit.diagnostics:failed() then
    local source = require "tideasm.check.source"
    origins.is_quick = not has_sites
    source.warn(unit, source.check(unit, options.system, origins), options.no_fold)
  end
  if next(options.params) and not unit.diagnostics:failed() then
    require("tideasm.script.params").warn_unread(driver)
  end
end

---Does all that waited for the end of the input.
function Driver:finish()
  self.ended = nil
  self:feed(resolve, self)
end

---Assembles the main source, or runs it if it is a generator, and finishes the unit.
---@param path string
---@param source tideasm.Source
function Driver:main(path, source)
  self.path = path
  self:feed(function()
    local rejection = core.source_rejection(source)
    if rejection then
      self.unit.diagnostics:error_at(path, 1, "this file is " .. rejection)
    elseif path:sub(-4):lower() == ".lua" then
      require("tideasm.script").run_file(self, path, self.unit.sources:text(source))
    else
      self:assemble_source(source)
    end
  end)
  self:finish()
end

return Driver
