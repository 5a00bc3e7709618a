-- Completion for zsh.

local commands = require "packaging.commands"

local ACTIONS = { FILE = "_files", FOLDER = "_files -/" }

---@param text string
---@return string
local function escaped(text)
  return (text:gsub("[][:\\]", "\\%0"))
end

---What follows a flag's description in a specification of _arguments.
---@param flag tideasm.Flag
---@return string
local function argument(flag)
  local values = commands.values(flag)
  local action = ACTIONS[flag.value] or " "
  if values and flag.value:find "," then
    action = "_sequence compadd - " .. table.concat(values, " ")
  elseif values then
    action = "(" .. table.concat(values, " ") .. ")"
  end
  return (":%s:%s"):format(escaped(flag.value), action)
end

---@param command packaging.Command
---@return string
local function branch(command)
  local lines = { ("  %s) flags=("):format(command.name) }
  for _, flag in ipairs(command.flags) do
    local joint = not flag.value and "" or flag.optional and "-" or flag.joined and "+" or "="
    for index, name in ipairs(commands.spellings(flag)) do
      local help = index == 1 and flag.help or "the opposite of -" .. flag.name
      local text = ("%s%s%s[%s]"):format(flag.many and "*" or "", name, joint, escaped(help))
      table.insert(lines, ("    '%s'"):format((text .. (flag.value and argument(flag) or "")):gsub("'", "'\\''")))
    end
  end
  return table.concat(lines, "\n") .. "\n  ) ;;"
end

---@param path string
return function(path)
  commands.write_completion("tideasm.zsh.in", branch, path)
end
