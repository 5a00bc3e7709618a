-- Completion for bash.

local commands = require "packaging.commands"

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
  commands.write_completion("tideasm.bash.in", branch, path)
end
