-- A run of the C library: from flags and an input to what src/library/library.c hands out.

local assemble = require "tideasm.cli.commands.assemble"
local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local flags = require "tideasm.cli.flags"

local library = {}

---What a run has made so far, which is of use even if it then raises an error.
---@class tideasm.Results
---@field status integer?
---@field output string?
---@field diagnostics tideasm.Diagnostic[]  each followed by its notes
---@field report string?
---@field printed string|string[]  its lines, until the run ends
---@field kernels tideasm.KernelInfo[]?
---@field counts table?
---@field found (fun(): tideasm.Diagnostic?)?  gives the diagnostics in turn
---@field unit tideasm.Unit?  to free at the end

-- These choose what the command reads and writes.
local COMMAND_ONLY = { "o", "MD", "MMD", "MF", "MP", "disassemble", "json" }

---Reads the flags of a command, or raises as command.fail does.
---@param name string
---@param words string[]
---@return table
function library.parse(name, words)
  local given = flags.parse(require("tideasm.cli.commands." .. name).flags, words)
  if given[1] then
    command.fail(command.BAD_USAGE, "'%s' is no flag; the input is given in memory", given[1])
  end
  for i = 1, #COMMAND_ONLY do
    local flag = COMMAND_ONLY[i]
    if given[flag] then
      command.fail(command.BAD_USAGE, "-%s is for the command alone; the output is returned in memory", flag)
    end
  end
  return given
end

---@param words string[]
---@param bytes string
---@return string
function library.disassemble(words, bytes)
  local listing = require("tideasm.cli.commands.disasm").list(library.parse("disasm", words), "<input>", bytes)
  if type(listing) == "string" then
    return listing
  end
  local text = listing:output "asm"
  listing:free()
  return text
end

---@param run tideasm.Results
---@return { print: fun(message: string), log: fun(message: string) }
local function sinks_of(run)
  local function keep(message)
    table.insert(run.printed --[[@as string[] ]], message .. "\n")
  end
  return { print = keep, log = keep }
end

---@param words string[]
---@param text string?  nil to read the file
---@param path string?
---@param run tideasm.Results
---@return string? output
function library.assemble(words, text, path, run)
  local given = library.parse("assemble", words)
  clang.translate(given)
  local filetype = given.filetype or "hsaco"
  given.name, given.sinks = path or "<input>", sinks_of(run)
  function given.on_unit(unit)
    run.unit, run.found = unit, command.diagnostics(unit)
  end
  local driver, system = assemble.assemble(given, filetype == "asm", text)
  local unit = driver.unit
  if unit:prepare(filetype, system, assemble.may_import(given), given.build_id) then
    return filetype == "null" and "" or unit:output(filetype, system)
  end
end

---@param words string[]
---@param path string
---@param run tideasm.Results
---@return string? output
function library.assemble_file(words, path, _, run)
  return library.assemble(words, nil, path, run)
end

---@param words string[]
---@param bytes string
---@param path string?
---@param run tideasm.Results
---@param params table<string, any>?  of a host in Lua
---@return string? output
function library.check(words, bytes, path, run, params)
  local given, report = library.parse("check", words), require "tideasm.cli.report"
  given.name, given.sinks, given.host_params = path or "<input>", sinks_of(run), params
  local result = require("tideasm.cli.commands.check").examine(given, function()
    return given.name, bytes
  end)
  local diagnostics, index = report.diagnostics(result, given["no-fold"]), 0
  run.unit = result.unit
  function run.found()
    index = index + 1
    return diagnostics[index]
  end
  if result.failure then
    error(result.failure)
  end
  return report.is_sound(result) and "" or nil
end

---@param action "assemble"|"assemble_file"|"disassemble"|"check"|"load"|"simulate"|"pack"
---@param words string[]
---@param input string|tideasm.sim.Launch|nil
---@param path string?
---@return tideasm.Results
function library.run(action, words, input, path)
  local diagnostics, texts = {}, {}
  local run = { printed = {}, diagnostics = diagnostics } ---@type tideasm.Results
  local finished, result = pcall(function()
    local serve = library[action] or require("tideasm.cli.launches")[action]
    return serve(words, input or command.fail(command.BAD_USAGE, "the input is NULL"), path, run)
  end)
  local function add(diagnostic)
    local notes = diagnostic.notes or {}
    texts[#texts + 1], diagnostics[#diagnostics + 1] = require("tideasm.core").format_diagnostic(diagnostic), diagnostic
    table.move(notes, 1, #notes, #diagnostics + 1, diagnostics)
  end
  if run.found then
    for diagnostic in run.found do
      add(diagnostic)
    end
  end
  if run.unit then
    -- The collector cannot see how much a unit holds.
    run.unit:free()
  end
  if finished then
    run.output, run.status = result, result and command.DONE or command.BAD_INPUT
  else
    local failure = command.failure(result)
    add(failure)
    run.status = failure.status
  end
  run.report, run.printed, run.unit, run.found =
    table.concat(texts), table.concat(run.printed --[[@as string[] ]]), nil, nil
  return run
end

return library
