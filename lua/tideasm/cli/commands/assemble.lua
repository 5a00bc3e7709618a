-- The command without a name, which takes llvm-mc's flags and clang's.

local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local setup = require "tideasm.cli.setup"

local fail, BAD_INPUT, BAD_USAGE = command.fail, command.BAD_INPUT, command.BAD_USAGE

local USAGE = [[
usage: tideasm [OPTIONS] [FILE]
       tideasm check [OPTIONS] [FILE]
       tideasm disasm [OPTIONS] [FILE]
       tideasm estimate [OPTIONS] [FILE]
       tideasm info [OPTIONS] [MNEMONIC]
       tideasm gen -mcpu=CPU [OPTIONS] [PATTERN...]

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
  { name = "annotate", help = "show each instruction's source line, and in a kernel its names and live VGPRs" },
  { name = "g", help = "give an object or a code object a DWARF line table" },
  { name = "disassemble", help = "read bytes written as numbers, such as 0x01 0x02 0x05 0x80, and list them" },
  { name = "I", value = "FOLDER", many = true, joined = true, help = "search here for .include and require" },
  { name = "defsym", value = "NAME=VALUE", many = true, help = "define a symbol" },
  { name = "D", value = "NAME[=VALUE]", many = true, joined = true, help = "give scripts a value in params" },
  { name = "params", value = "JSON", help = "give scripts the members of an object in params, each with its type" },
  { name = "allow-system", help = "let scripts run programs, write files and load installed modules" },
  { name = "script-memory", value = "MIB", help = "the memory that scripts may hold: 512 by default, 0 for no limit" },
  { name = "script-seconds", value = "N", help = "the processor time for scripts: 8 by default, 0 for no limit" },
  { name = "amdhsa-code-object-version", value = "N", choices = VERSIONS, help = "4, 5 or 6, unless the source says" },
  { name = "legacy-altmacro", help = "under .altmacro, replace only \\name, as LLVM 14 does" },

  { name = "Wa,", value = "FLAG,...", many = true, joined = true, optional = true, help = "as -Wa,-defsym,NAME=VALUE" },
  {
    name = "W",
    value = "NAME",
    many = true,
    joined = true,
    optional = true,
    help = "also -Wno-NAME, -Wall, -Wextra, -Werror; see -Whelp",
  },
  { name = "no-fold", help = "report each repeat of a hazard or a missing wait in a kernel" },
  { name = "no-warn", help = "print no warnings" },
  { name = "w", help = "as -no-warn" },
  { name = "fatal-warnings", help = "make warnings errors, as -Werror does" },

  { name = "MD", help = "write a depfile, named as the output but with .d" },
  { name = "MMD", help = "as -MD" },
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
  { name = "O", value = "LEVEL", joined = true, optional = true, help = "has no effect, as when clang assembles" },
}

local OUTPUT_FLAGS = " o filetype show-encoding annotate g disassemble MD MMD MF MT MP "

---Adds to another command's flags those that do not concern what the assembler writes.
---@param flags tideasm.Flag[]
---@return tideasm.Flag[]
local function with_source_flags(flags)
  for _, flag in ipairs(FLAGS) do
    flags[#flags + 1] = not OUTPUT_FLAGS:find(" " .. flag.name .. " ", 1, true) and flag or nil
  end
  return flags
end

local FILETYPE_OF_EXTENSION = { o = "obj", hsaco = "hsaco", co = "hsaco", bin = "bin" }

---A host adds to the flags the input's `name`, its `sinks`, and `on_unit`, which gets the unit as it starts.
---@param given table
---@param is_listed boolean
---@param text string?  the input, if it has been read
---@return tideasm.Driver
---@return string system
local function assemble(given, is_listed, text)
  local input = given.name or command.paths(given)
  if not given.mcpu and not given.disassemble then
    if not text then
      local reader = core.new(core.processors()[1]) --[[@as tideasm.Unit]] -- any unit can read a source
      text = reader.sources:text(command.check_read(input, reader.sources:read(input)))
      reader:free()
    end
    local misfit = core.misfit(text)
    if misfit then
      fail(BAD_INPUT, "'%s' is %s", input or "<stdin>", misfit)
    end
    setup.adopt_target(given, text)
  end
  local sinks = given.sinks
    or { print = given.json and command.print_aside or command.print, log = command.print_aside }
  local driver, system = setup.new_driver(given, is_listed, sinks)
  local unit, path = driver.unit, input or "<stdin>"
  if given.on_unit then
    given.on_unit(unit)
  end
  local source = text and unit.sources:add(path, text) or command.check_read(input, unit.sources:read(input))
  driver.sources[path] = source
  if input then
    driver:record_input(input)
  end
  if given.disassemble then
    unit:disassemble_source(source)
  else
    driver:main(path, source)
  end
  return driver, system
end

---@param given table
---@return integer status
local function run(given)
  if given[2] then
    fail(BAD_USAGE, "there are two inputs, '%s' and '%s'; give one, and .include the other", given[1], given[2])
  end
  clang.translate(given)
  local input, output = command.paths(given)
  command.protect_input(output, input)
  local filetype = given.filetype or FILETYPE_OF_EXTENSION[output and output:match "%.(%w+)$"] or "asm"
  if given.disassemble and filetype ~= "asm" and filetype ~= "null" then
    fail(BAD_USAGE, "-disassemble writes a listing, so its output cannot be of type %s", filetype)
  end
  local driver, system = assemble(given, filetype == "asm")
  local unit = driver.unit
  unit:prepare(filetype, system, not clang.is_meant(given))
  command.show_all(unit)

  for _, read in ipairs(driver.inputs) do
    command.protect_input(output, read)
  end
  if (given.MD or given.MMD or given.MF) and not unit.diagnostics:failed() then
    require("tideasm.cli.depfile").write(given, driver.inputs)
  end
  if filetype ~= "null" and (not unit.diagnostics:failed() or filetype == "asm" and not output) then
    command.write(unit, filetype, output, system)
  end
  return unit.diagnostics:failed() and BAD_INPUT or command.DONE
end

---@type tideasm.Command
return { usage = USAGE, flags = FLAGS, run = run, assemble = assemble, with_source_flags = with_source_flags }
