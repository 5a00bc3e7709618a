-- The commands and their flags, as the command line itself has them.

local cli = require "tideasm.cli"
local core = require "tideasm.core"
local template = require "packaging.template"

local commands = {}

---@class packaging.Command
---@field name string
---@field synopsis string
---@field summary string  the rest of its usage text
---@field flags tideasm.Flag[]

---The names that a first argument can be, in order.
---@type string[]
commands.names = {}
for name in pairs(cli.COMMANDS) do
  table.insert(commands.names, name)
end
table.sort(commands.names)

---"assemble", and then those.
---@type packaging.Command[]
commands.all = {}
for index, name in ipairs { "assemble", table.unpack(commands.names) } do
  local command, flags = cli.load(name)
  local synopsis, summary = command.usage:match "^usage: ([^\n]*).-\n\n(.*)\n$"
  commands.all[index] = { name = name, synopsis = synopsis, summary = summary, flags = flags }
end

-- For the flags that list their values when they are given "help".
local LISTS = { mcpu = core.processors(), mattr = {}, W = { "all", "extra", "error", "help" } }
for _, name in ipairs(core.attributes()) do
  table.move({ "+" .. name, "-" .. name }, 1, 2, #LISTS.mattr + 1, LISTS.mattr)
end
for _, warning in ipairs(core.warnings()) do
  for _, prefix in ipairs { "", "no-", "error=", "no-error=" } do
    table.insert(LISTS.W, prefix .. warning.name)
  end
end

---The words to offer as a flag's value. A value that is named in lower case is that very word.
---@param flag tideasm.Flag
---@return string[]?
function commands.values(flag)
  return flag.choices or LISTS[flag.name] or flag.value and flag.value:find "^%l+$" and { flag.value } or nil
end

---@param flag tideasm.Flag
---@return string[]
function commands.spellings(flag)
  return { "-" .. flag.name, flag.negatable and "-mno-" .. flag.name:sub(2) or nil }
end

---Fills in a shell's template with the names of the commands, and a `case` branch for each.
---@param name string  of the template
---@param branch fun(command: packaging.Command): string
---@param path string
function commands.write_completion(name, branch, path)
  local branches = {}
  for index, command in ipairs(commands.all) do
    branches[index] = branch(command)
  end
  template.fill(name, { FLAGS = table.concat(branches, "\n"), COMMANDS = table.concat(commands.names, " ") }, path)
end

return commands
