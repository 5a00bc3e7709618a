-- The command line: finds the command, reads its flags, and runs it.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local flags = require "tideasm.cli.flags"

local cli = {}

local AT = string.byte "@"

-- The first arguments that name a module of tideasm/cli/commands/. Any other line is for "assemble".
cli.COMMANDS = { check = true, disasm = true, estimate = true, gen = true, info = true }

---@type tideasm.Flag[]
local COMMON_FLAGS = {
  { name = "help", help = "print this text" },
  { name = "version", help = "print the version" },
}

---A command, and all the flags that it takes.
---@param name string
---@return tideasm.Command, tideasm.Flag[]
function cli.load(name)
  local chosen = require("tideasm.cli.commands." .. name)
  local known = { foreign = chosen.flags.foreign, table.unpack(chosen.flags) }
  table.move(COMMON_FLAGS, 1, #COMMON_FLAGS, #known + 1, known)
  return chosen, known
end

---@param arguments string[]
---@return integer status
local function run(arguments)
  local response_files = {}
  for _, argument in ipairs(arguments) do
    if argument:byte() == AT then
      arguments, response_files = require "tideasm.cli.response_files"(arguments)
      break
    end
  end
  local chosen, known = cli.load(cli.COMMANDS[arguments[1]] and table.remove(arguments, 1) or "assemble")
  local given = flags.parse(known, arguments)
  for _, path in ipairs(response_files) do
    command.protect_input(given.o, path)
    command.protect_input(given.MF, path)
  end
  if given.help then
    command.write_text(nil, chosen.usage .. "\n" .. flags.describe(known))
  elseif given.version then
    command.print("tideasm " .. core.version)
  elseif given.mcpu == "help" or given.mattr and given.mattr[1] == "help" then
    command.print(table.concat(given.mcpu == "help" and core.processors() or core.attributes(), "\n"))
  elseif given.W and given.W[1] == "help" then
    command.write_text(nil, require("tideasm.cli.warnings").describe())
  else
    return chosen.run(given)
  end
  return command.DONE
end

---@param arguments string[]
---@return integer status
function cli.main(arguments)
  local finished, result = pcall(run, arguments)
  if finished then
    return result
  end
  local failure = command.failure(result)
  command.show { failure }
  return failure.status
end

return cli
