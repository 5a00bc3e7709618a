-- Completion for bash.

local commands = require "packaging.commands"
local template = require "packaging.template"

---The words that start a flag of the command, and a `case` branch for the value of each that takes one.
---@param command packaging.Command
---@return string
local function branch(command)
  local words, values = {}, {}
  for _, flag in ipairs(command.flags) do
    local offered = commands.values(flag)
    if flag.optional and offered then
      table.insert(words, "-" .. flag.name .. table.concat(offered, " -" .. flag.name))
    elseif flag.optional or not flag.value then
      table.insert(words, table.concat(commands.spellings(flag), " "))
    else
      table.insert(words, "-" .. flag.name .. (flag.joined and "" or "="))
      local text = table.concat(offered or {}, " ")
      table.insert(values, ("        -%s) value='%s' words='%s' ;;\n"):format(flag.name, flag.value, text))
    end
  end
  local format = "    %s)\n        flags='%s'\n        case $2 in\n%s        esac\n        ;;"
  return format:format(command.name, table.concat(words, " "), table.concat(values))
end

---@param path string
return function(path)
  local branches = {}
  for index, command in ipairs(commands.all) do
    branches[index] = branch(command)
  end
  local values = { FLAGS = table.concat(branches, "\n"), COMMANDS = table.concat(commands.names, " ") }
  template.fill("tideasm.bash.in", values, path)
end
