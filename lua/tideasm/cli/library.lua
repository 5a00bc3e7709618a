-- A run of the C library: from flags and an input to what src/library/library.c hands out.

local clang = require "tideasm.cli.clang"
local command = require "tideasm.cli.command"
local flags = require "tideasm.cli.flags"
local setup = require "tideasm.cli.setup"

local library = {}

---The list part holds the diagnostics, each followed by its notes.
---@class tideasm.Results
---@field [integer] tideasm.Diagnostic
---@field status integer
---@field output string?
---@field report string
---@field printed string

---What a run has made so far, which is of use even if it then raises an error.
---@class tideasm.Run
---@field unit tideasm.Unit?
---@field printed string[]

-- These choose what the command reads and writes.
local COMMAND_ONLY = { "o", "MD", "MMD", "MF", "MP", "disassemble" }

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

---@param words string[]
---@param text string
---@param path string?
---@param run tideasm.Run
---@return string? output
function library.assemble(words, text, path, run)
  local given = library.parse("assemble", words)
  clang.translate(given)
  if not given.mcpu then
    setup.adopt_target(given, text)
  end
  local function keep(message)
    table.insert(run.printed, message .. "\n")
  end
  local filetype = given.filetype or "hsaco"
  local driver, system = setup.new_driver(given, filetype == "asm", { print = keep, log = keep })
  local unit = driver.unit
  run.unit, path = unit, path or "<input>"
  driver.sources[path] = unit.sources:add(path, text)
  driver:main(path, driver.sources[path])
  if unit:prepare(filetype, system, not clang.is_meant(given)) then
    return filetype == "null" and "" or unit:output(filetype, system)
  end
end

---@param action "assemble"|"disassemble"
---@param words string[]
---@param input string?
---@param path string?
---@return tideasm.Results
function library.run(action, words, input, path)
  ---@type tideasm.Run
  local run = { printed = {} }
  local finished, result = pcall(function()
    return library[action](words, input or command.fail(command.BAD_USAGE, "the input is NULL"), path, run)
  end)
  local results, texts = { printed = table.concat(run.printed) }, {}
  local function add(diagnostic)
    local notes = diagnostic.notes or {}
    texts[#texts + 1], results[#results + 1] = require("tideasm.core").format_diagnostic(diagnostic), diagnostic
    table.move(notes, 1, #notes, #results + 1, results)
  end
  if run.unit then
    for diagnostic in command.diagnostics(run.unit) do
      add(diagnostic)
    end
    -- The collector cannot see how much a unit holds.
    run.unit:free()
  end
  if finished then
    results.output, results.status = result, result and command.DONE or command.BAD_INPUT
  else
    local failure = command.failure(result)
    add(failure)
    results.status = failure.status
  end
  results.report = table.concat(texts)
  return results
end

return library
