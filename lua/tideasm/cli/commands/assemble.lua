-- The command without a name, which takes llvm-mc's flags and clang's.

local assemble_flags = require "tideasm.cli.assemble_flags"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local setup = require "tideasm.cli.setup"

local fail, BAD_INPUT, BAD_USAGE = command.fail, command.BAD_INPUT, command.BAD_USAGE

local USAGE = [[
usage: tideasm [OPTIONS] [FILE...]
       tideasm check [OPTIONS] [FILE]
       tideasm disasm [OPTIONS] [FILE]
       tideasm estimate [OPTIONS] [FILE]
       tideasm info [OPTIONS] [MNEMONIC]
       tideasm gen -mcpu=CPU [OPTIONS] [PATTERN...]
       tideasm gen -update [OPTIONS] FILE...

Assembles a .s source, or runs a .lua generator, for an AMD GPU. No FILE, or -, is standard input.
Several sources, objects and archives are linked into one code object; with -c, each source gives an object.
An option takes one dash or two, and its value after = or a space. Each command has its own -help.
]]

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
    local rejection = core.source_rejection(text)
    if rejection then
      fail(BAD_INPUT, "'%s' is %s", input or "<stdin>", rejection)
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

---Whether the code object of one source leaves undefined symbols to the loader, as ld.lld does and clang does not.
---@param given table
---@return boolean
local function may_import(given)
  return given.may_import or given.may_import == nil and not clang.is_meant(given)
end

---Assembles the one input, and writes its output and its depfile.
---@param given table
---@param filetype string
---@param show fun(unit: tideasm.Unit)  gets the diagnostics before anything is written
---@return integer status
local function build(given, filetype, show)
  local input, output = command.paths(given)
  command.protect_input(output, input)
  local driver, system = assemble(given, filetype == "asm")
  local unit = driver.unit
  unit:prepare(filetype, system, may_import(given), given.build_id)
  show(unit)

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

---@param given table
---@return integer status
local function run(given)
  clang.translate(given)
  local _, output = command.paths(given)
  local filetype = given.filetype or FILETYPE_OF_EXTENSION[output and output:match "%.(%w+)$"]
  filetype = filetype or given[2] and output and not output:find "%.[sS]$" and "hsaco" or "asm"
  if given.disassemble and filetype ~= "asm" and filetype ~= "null" then
    fail(BAD_USAGE, "-disassemble writes a listing, so its output cannot be of type %s", filetype)
  end
  if given[2] or filetype == "hsaco" and require("tideasm.cli.several").is_object(given[1] or "-") then
    return require("tideasm.cli.several").run(given, filetype, { assemble = assemble, build = build })
  end
  return build(given, filetype, command.show_all)
end

---@type tideasm.Command
return { usage = USAGE, flags = assemble_flags.all, run = run, assemble = assemble, may_import = may_import }
