-- The command without a name, which takes llvm-mc's flags and clang's.

local Driver = require "tideasm.driver"
local clang = require "tideasm.clang"
local command = require "tideasm.command"
local core = require "tideasm.core"

local fail, BAD_INPUT, BAD_USAGE = command.fail, command.BAD_INPUT, command.BAD_USAGE

local USAGE = [[
usage: tideasm [OPTIONS] [FILE]
       tideasm disasm [OPTIONS] [FILE]
       tideasm info [OPTIONS] [MNEMONIC]

Assembles a .s source, or runs a .lua generator, for an AMD GPU. No FILE, or -, is standard input.
An option takes one dash or two, and its value after = or a space. Each command has its own -help.
]]

local VERSIONS = { "4", "5", "6" }

---@type tideasm.Flag[]
local FLAGS = {
  command.flags.mcpu,
  command.flags.mattr,
  { name = "triple", value = "TRIPLE", help = "the system; amdgcn-amd-amdhsa by default" },
  { name = "arch", value = "amdgcn", choices = { "amdgcn" }, help = "the architecture, of which there is one" },
  command.flags.o,
  {
    name = "filetype",
    value = "TYPE",
    choices = { "asm", "obj", "hsaco", "bin", "null" },
    help = "asm, obj, hsaco, bin or null; by default the extension of -o decides",
  },
  command.flags.show_encoding,
  { name = "disassemble", help = "read bytes written as numbers, such as 0x01 0x02 0x05 0x80, and list them" },
  { name = "I", value = "FOLDER", many = true, joined = true, help = "search here for .include and require" },
  { name = "defsym", value = "NAME=VALUE", many = true, help = "define a symbol" },
  { name = "D", value = "NAME[=VALUE]", many = true, joined = true, help = "give scripts a value in params" },
  { name = "allow-system", help = "let scripts run programs, write files and load C modules" },
  { name = "script-memory", value = "MIB", help = "the memory that scripts may hold: 1024 by default, 0 for no limit" },
  { name = "script-seconds", value = "N", help = "the time that scripts may run: 10 by default, 0 for no limit" },
  { name = "amdhsa-code-object-version", value = "N", choices = VERSIONS, help = "4, 5 or 6, unless the source says" },
  { name = "legacy-altmacro", help = "under .altmacro, replace only \\name, as LLVM 14 does" },

  { name = "Wa,", value = "FLAG,...", many = true, joined = true, optional = true, help = "as -Wa,-defsym,NAME=VALUE" },
  {
    name = "W",
    value = "NAME",
    many = true,
    joined = true,
    optional = true,
    help = "also -Wno-NAME, -Wall, -Werror; -Whelp lists them",
  },
  { name = "no-warn", help = "print no warnings" },
  { name = "w", help = "the same" },
  { name = "fatal-warnings", help = "make warnings errors, as -Werror does" },

  { name = "MD", help = "write a depfile, named as the output but with .d" },
  { name = "MMD", help = "the same" },
  { name = "MF", value = "FILE", joined = true, help = "write the depfile here" },
  { name = "MT", value = "TARGET", many = true, joined = true, help = "the depfile's target, if not the output" },
  { name = "MP", help = "give each included file an empty rule in the depfile" },

  { name = "x", value = "assembler", joined = true, help = "act as clang: write a code object, by default a.out" },
  { name = "c", help = "act as clang, and write an object" },
  { name = "target", value = "TRIPLE", help = "act as clang, for this triple" },
  { name = "mcode-object-version", value = "N", choices = VERSIONS, help = "as -amdhsa-code-object-version" },
  { name = "mwavefrontsize64", negatable = true, help = "as -mattr=+wavefrontsize64" },
  { name = "mcumode", negatable = true, help = "as -mattr=+cumode" },
  { name = "mtgsplit", negatable = true, help = "as -mattr=+tgsplit" },
  { name = "nogpulib", help = "has no effect, as when clang assembles" },
  { name = "O", value = "LEVEL", joined = true, optional = true, help = "the same" },
}

local FILETYPE_OF_EXTENSION = { o = "obj", hsaco = "hsaco", co = "hsaco", bin = "bin" }
local DEFAULT_TRIPLE = "amdgcn-amd-amdhsa"
local SYSTEMS = { amdhsa = true, amdpal = true, mesa3d = true }

---@param triple string
---@return string
local function system_of(triple)
  if triple:match "^[^-]*" ~= "amdgcn" then
    fail(BAD_USAGE, "the triple '%s' is not for amdgcn; try amdgcn-amd-amdhsa", triple)
  end
  for part in triple:gmatch "[^-]+" do
    if SYSTEMS[part] then
      return part
    end
  end
  return "none"
end

---@param unit tideasm.Unit
---@param definition string
local function define_symbol(unit, definition)
  local name, text = definition:match "^([%a_.$][%w_.$?]*)=(.*)$"
  local value = name and unit:evaluate(text)
  if not value then
    fail(BAD_USAGE, "-defsym takes NAME=INTEGER, and '%s' is not that", definition)
  end
  unit:assign(name, value --[[@as integer]])
end

---@param given table
---@param flag string
---@return number?
local function read_limit(given, flag)
  local limit = tonumber(given[flag])
  if given[flag] and not (limit and limit >= 0) then
    command.fail(command.BAD_USAGE, "-%s cannot be '%s'; it takes a number, or 0 for no limit", flag, given[flag])
  end
  return limit
end

---@param unit tideasm.Unit
---@param given table
---@return tideasm.Driver
local function new_driver(unit, given)
  for _, definition in ipairs(given.defsym) do
    define_symbol(unit, definition)
  end
  local params = {}
  for _, definition in ipairs(given.D) do
    local name, equals, value = definition:match "^([^=]+)(=?)(.*)$"
    if not name then
      fail(BAD_USAGE, "-D takes NAME or NAME=VALUE, and '%s' is not that", definition)
    end
    params[name] = equals == "" or value
  end
  if given["amdhsa-code-object-version"] then
    unit:set_code_object_version(math.tointeger(given["amdhsa-code-object-version"]) --[[@as integer]])
  end
  return Driver.new(unit, {
    include_dirs = given.I,
    params = params,
    triple = given.triple or DEFAULT_TRIPLE,
    legacy_altmacro = given["legacy-altmacro"],
    allow_system = given["allow-system"],
    script_memory = read_limit(given, "script-memory"),
    script_seconds = read_limit(given, "script-seconds"),
    print = function(message)
      io.stdout:write(message, "\n"):flush()
    end,
  })
end

---Takes the target from the source's .amdgcn_target. Returns the source, as standard input can be read only once.
---@param given table
---@param input string?
---@return string
local function adopt_target(given, input)
  local hsa = require "tideasm.hsa"
  local reader = core.new(core.processors()[1]) --[[@as tideasm.Unit]] -- any unit can read a source
  local source, problem = reader:read_source(input)
  if not source then
    fail(BAD_INPUT, "cannot read '%s': %s", input or "<stdin>", problem)
  end
  local text = reader:source_text(source --[[@as tideasm.Source]])
  given.mcpu, given.triple, problem = hsa.stated_target(text, given.triple)
  if problem then
    fail(BAD_USAGE, "%s; give one with -mcpu, such as -mcpu=gfx900", problem)
  end
  if hsa.states_wave64(text) then
    table.insert(given.mattr, 1, "+wavefrontsize64")
  end
  return text
end

---@param given table
---@return integer status
local function run(given)
  if given[2] then
    fail(BAD_USAGE, "there are two inputs, '%s' and '%s'; give one, and .include the other", given[1], given[2])
  end
  clang.translate(given)
  local input, output = command.paths(given)
  local filetype = given.filetype or FILETYPE_OF_EXTENSION[output and output:match "%.(%w+)$"] or "asm"
  if given.disassemble and filetype ~= "asm" and filetype ~= "null" then
    fail(BAD_USAGE, "-disassemble writes a listing, so its output cannot be of type %s", filetype)
  end
  local text = not given.mcpu and not given.disassemble and adopt_target(given, input)
  local system = system_of(given.triple or DEFAULT_TRIPLE)
  local unit, path = command.new_unit(given, filetype == "asm"), input or "<stdin>"
  if given.W[1] or given["fatal-warnings"] then
    require("tideasm.warnings").apply(unit, given, clang.is_meant(given))
  end
  local driver = new_driver(unit, given)

  local source, unreadable
  if text then
    source = unit:add_source(path, text)
  else
    source, unreadable = unit:read_source(input)
  end
  if not source then
    fail(BAD_INPUT, "cannot read '%s': %s", path, unreadable)
  end
  ---@cast source tideasm.Source
  driver.sources[path] = source
  if input then
    driver:record_input(input)
  end
  if given.disassemble then
    unit:disassemble_source(source)
  else
    driver:main(path, source)
  end
  if filetype == "hsaco" and not unit:failed() then
    unit:link(system, not clang.is_meant(given))
  end
  command.show_diagnostics(unit)

  for _, read in ipairs(driver.inputs) do
    command.protect_input(output, read)
  end
  if (given.MD or given.MMD or given.MF) and not unit:failed() then
    require("tideasm.depfile").write(given, driver.inputs)
  end
  if filetype ~= "null" and (not unit:failed() or filetype == "asm" and not output) then
    command.write(unit, filetype, output, system)
  end
  return unit:failed() and BAD_INPUT or command.DONE
end

---@type tideasm.Command
return { usage = USAGE, flags = FLAGS, run = run }
