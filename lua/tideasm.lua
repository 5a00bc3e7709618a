-- tideasm, an assembler for AMD GPUs, as a module for Lua 5.4. The modules below are all inside tideasm/native.so.

require "tideasm.native"

local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local library = require "tideasm.cli.library"
local setup = require "tideasm.cli.setup"

local tideasm = { version = core.version }

---@class tideasm.DisassemblyOptions
---@field cpu string?  a processor or a target id, such as "gfx900" or "gfx90a:xnack-"
---@field attributes string[]?  such as { "+wavefrontsize64" }
---@field show_encoding boolean?
---@field addresses boolean?
---@field kernel string?  a pattern; with `index`, it is for `disassemble` and `check` alone
---@field index integer?  of a code object in a bundle, an archive or a fat binary

---@class tideasm.Options: tideasm.DisassemblyOptions
---@field cpu string
---@field annotate boolean?
---@field debug boolean?  objects and code objects get their source lines and labels
---@field triple string?
---@field code_object_version integer?
---@field include_dirs string[]?
---@field symbols table<string, integer>?  defined before the first line
---@field params table<string, any>?  what scripts find in `params`
---@field warnings string[]?  what would follow each -W, such as { "all", "error" }
---@field legacy_altmacro boolean?
---@field allow_system boolean?
---@field script_memory integer?  in MiB
---@field script_seconds number?
---@field listing boolean?  false gives up the output "asm", for speed
---@field print fun(line: string)?  gets what .print and scripts print, in place of standard error

-- Each option's type, and the flag that it stands for. A table stands for the flag once for each entry.
local OPTIONS = {
  cpu = { type = "string", flag = "-mcpu=", disassembles = true },
  attributes = { type = "table", flag = "-mattr=", disassembles = true },
  show_encoding = { type = "boolean", flag = "-show-encoding", disassembles = true },
  addresses = { type = "boolean", flag = "-addresses", disassembles = true },
  kernel = { type = "string", flag = "-kernel=", disassembles = true },
  index = { type = "number", flag = "-index=", disassembles = true },
  annotate = { type = "boolean", flag = "-annotate" },
  debug = { type = "boolean", flag = "-g" },
  triple = { type = "string", flag = "-triple=" },
  code_object_version = { type = "number", flag = "-amdhsa-code-object-version=" },
  include_dirs = { type = "table", flag = "-I=" },
  symbols = { type = "table", flag = "-defsym=", is_map = true },
  warnings = { type = "table", flag = "-W" },
  legacy_altmacro = { type = "boolean", flag = "-legacy-altmacro" },
  allow_system = { type = "boolean", flag = "-allow-system" },
  script_memory = { type = "number", flag = "-script-memory=" },
  script_seconds = { type = "number", flag = "-script-seconds=" },
  params = { type = "table" },
  listing = { type = "boolean" },
  print = { type = "function" },
}

local FILETYPES = { asm = true, bin = true, obj = true, hsaco = true }

---@param format string
local function refuse(format, ...)
  command.fail(command.BAD_USAGE, format, ...)
end

---@param what string
---@param value any
---@param wanted string
local function expect(what, value, wanted)
  if type(value) ~= wanted then
    refuse("%s must be a %s, not %s", what, wanted, value == nil and "nil" or "a " .. type(value))
  end
end

---@param value any
---@return string
local function spell(value)
  return tostring(math.type(value) and math.tointeger(value) or value)
end

---@param options table
---@param disassembles boolean
---@return string[]
local function to_flags(options, disassembles)
  expect("the options", options, "table")
  local words, names = {}, {}
  for name, option in pairs(OPTIONS) do
    if option.disassembles or not disassembles then
      names[#names + 1], names[name] = name, option
    end
  end
  for name, value in pairs(options) do
    if type(name) ~= "string" or not names[name] then
      refuse("unknown option '%s'%s", name, core.suggest(tostring(name), names))
    end
    local option = OPTIONS[name]
    expect(name, value, option.type)
    if option.flag and option.type == "table" then
      local entries = {}
      for key, entry in pairs(value) do
        if math.type(key) == "integer" == (option.is_map or false) then
          refuse("%s must be a %s", name, option.is_map and "table of numbers by name" or "list")
        end
        entries[#entries + 1] = option.flag .. (option.is_map and spell(key) .. "=" .. spell(entry) or spell(entry))
      end
      if option.is_map then
        table.sort(entries)
      end
      table.move(entries, 1, #entries, #words + 1, words)
    elseif option.flag and value then
      words[#words + 1] = option.flag .. (value == true and "" or spell(value))
    end
  end
  return words
end

---A function's result. What it raises becomes a plain message, at the line that called the module.
---@return any
local function checked(action, ...)
  local finished, result = pcall(core.in_c_locale, action, ...)
  if not finished then
    error(command.failure(result).message, 3)
  end
  return result
end

---One assembly. It takes input until it is finished, and then gives outputs.
---@class tideasm.PublicUnit
---@field package driver tideasm.Driver
---@field package is_finished boolean
---@field package texts integer  how many have needed a name
---@field package outputs table<string, string>
local Unit = {}
Unit.__index = Unit

---@param self tideasm.PublicUnit
local function expect_unit(self)
  if getmetatable(self) ~= Unit then
    refuse "call a unit's methods with a colon, as in unit:asm(text)"
  end
end

---Readies the unit for a text or a function, and returns a path for the text.
---@param self tideasm.PublicUnit
---@param input any
---@param wanted string
---@param path any
---@return string
local function admit(self, input, wanted, path)
  expect_unit(self)
  expect("the input", input, wanted)
  expect("the input's name", path or "", "string")
  if self.is_finished then
    refuse "this unit is finished and takes no more input; make another with tideasm.new"
  elseif wanted == "string" and not path then
    self.texts = self.texts + 1
    path = self.texts == 1 and "<input>" or ("<input %d>"):format(self.texts)
  end
  if self.driver.unit.expansion:depth() == 0 then
    self.driver.path = path or "<input>"
  end
  return path
end

---@param self tideasm.PublicUnit
local function finish(self)
  expect_unit(self)
  if not self.is_finished then
    if self.driver.unit.expansion:depth() > 0 and not self.driver.broken then
      refuse "a unit cannot be finished from inside its own script"
    end
    self.is_finished = true
    self.driver:finish()
  end
end

---Assembles text. Mistakes in it become diagnostics.
---@param text string
---@param name string?  its path, for diagnostics and for the files that it may read
---@return tideasm.PublicUnit self
function Unit:asm(text, name)
  local path, driver = checked(admit, self, text, "string", name), self.driver
  driver:feed(core.in_c_locale, driver.assemble_source, driver, driver.unit.sources:add(path, text))
  return self
end

---Runs a function(_ENV, ...) among the names of a generator; or a generator's text, with its name as the next argument.
---An error that it raises becomes a diagnostic.
---@param script function|string
---@return tideasm.PublicUnit self
function Unit:script(script, ...)
  if type(script) == "string" then
    local path = checked(admit, self, script, "string", ...)
    self.driver:feed(core.in_c_locale, require("tideasm.script").run_file, self.driver, path, script)
  else
    checked(admit, self, script, "function")
    self.driver:feed(core.in_c_locale, require("tideasm.script").run_function, self.driver, script, ...)
  end
  return self
end

---Ends the input, and says whether there were no errors.
---@return boolean
function Unit:finish()
  checked(finish, self)
  return not self.driver.unit.diagnostics:failed()
end

local Diagnostic = {
  __tostring = function(diagnostic)
    return (core.format_diagnostic(diagnostic):gsub("\n$", ""))
  end,
}

---The errors and warnings so far. `tostring` gives each as the command would show it.
---@return tideasm.Diagnostic[]
function Unit:diagnostics()
  checked(expect_unit, self)
  local list = {}
  for diagnostic in command.diagnostics(self.driver.unit) do
    list[#list + 1] = setmetatable(diagnostic, Diagnostic)
  end
  return list
end

---Finishes the unit and gives its output, or raises the diagnostics if there were errors.
---@param filetype "asm"|"bin"|"obj"|"hsaco"
---@return string
function Unit:output(filetype)
  checked(expect_unit, self)
  if not FILETYPES[filetype] then
    error(('an output is "asm", "bin", "obj" or "hsaco", not %q'):format(tostring(filetype)), 2)
  elseif filetype == "asm" and not self.driver.unit.listing:is_on() then
    error("this unit keeps no listing, as it was made with listing = false", 2)
  end
  checked(finish, self)
  local unit, system = self.driver.unit, self.driver.options.system
  if not self.outputs[filetype] then
    if not unit:prepare(filetype, system, true) then
      local texts = {}
      for index, diagnostic in ipairs(self:diagnostics()) do
        texts[index] = tostring(diagnostic)
      end
      error(table.concat(texts, "\n"), 0)
    end
    self.outputs[filetype] = unit:output(filetype, system)
  end
  return self.outputs[filetype]
end

---@param options tideasm.Options
---@return tideasm.PublicUnit
local function new(options)
  local given = library.parse("assemble", to_flags(options, false))
  if not options.cpu then
    refuse 'a unit needs a processor, as in tideasm.new { cpu = "gfx900" }'
  end
  local sink = options.print or command.print_aside
  given.host_params = options.params
  local driver = setup.new_driver(given, options.listing ~= false, { print = sink, log = sink })
  return setmetatable({ driver = driver, is_finished = false, texts = 0, outputs = {} }, Unit)
end

---@param options tideasm.Options
---@return tideasm.PublicUnit
function tideasm.new(options)
  return (checked(new, options))
end

---An object, a code object or raw machine code, as source that assembles back. Raw code needs `cpu`.
---@param bytes string
---@param options tideasm.DisassemblyOptions?
---@return string
function tideasm.disassemble(bytes, options)
  checked(expect, "the code", bytes, "string")
  return (checked(library.disassemble, checked(to_flags, options or {}, true), bytes))
end

---What `tideasm check` finds in a source, an object or a code object.
---@param input string
---@param options tideasm.Options?  `cpu` is needed only for a source that does not name its target
---@param name string?  the input's path
---@return tideasm.Diagnostic[]
function tideasm.check(input, options, name)
  checked(expect, "the input", input, "string")
  checked(expect, "the input's name", name or "", "string")
  local run = { printed = {}, diagnostics = {} } ---@type tideasm.Results
  options = options or {} ---@cast options -nil
  checked(library.check, checked(to_flags, options, false), input, name, run, options.params)
  local list = {}
  for diagnostic in run.found do
    list[#list + 1] = setmetatable(diagnostic, Diagnostic)
  end
  run.unit:free()
  for _, line in
    ipairs(run.printed --[[@as string[] ]])
  do
    (options.print or command.print_aside)(line:sub(1, -2))
  end
  return list
end

---The kernels of a code object, with their arguments and resources.
---@param code string
---@return tideasm.KernelInfo[]
function tideasm.kernels(code)
  checked(expect, "the code", code, "string")
  return (checked(require("tideasm.sim.host").kernels, checked(require("tideasm.sim.program").load, code)))
end

return tideasm
