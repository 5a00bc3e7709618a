-- The man page.

local commands = require "packaging.commands"
local core = require "tideasm.core"
local flags = require "tideasm.cli.flags"
local template = require "packaging.template"

---@param text string
---@return string
local function roff(text)
  local escaped = text:gsub("[\\'-]", { ["\\"] = "\\e", ["'"] = "\\(aq", ["-"] = "\\-" })
  return (("\n" .. escaped):gsub("\n%.", "\n\\&."):sub(2))
end

---@param flag tideasm.Flag
---@return string
local function entry(flag)
  local name, value = flags.spell(flag)
  return (".TP\n\\fB%s\\fI%s\\fR\n%s"):format(roff(name), roff(value), roff(flag.help))
end

---A later command only names the flags that the first has explained.
---@param command packaging.Command
---@param explained table<tideasm.Flag, true>
---@return string
local function section(command, explained)
  local shared, entries = {}, {}
  for _, flag in ipairs(command.flags) do
    if explained[flag] then
      table.insert(shared, "\\fB" .. roff(flags.spell(flag):gsub("[= ]$", "")) .. "\\fR")
    else
      table.insert(entries, entry(flag))
    end
  end
  table.insert(entries, shared[1] and ".PP\nThese are as above: " .. table.concat(shared, ", ") .. ".")
  return roff(command.summary) .. "\n" .. table.concat(entries, "\n")
end

---@param path string
return function(path)
  local main = commands.all[1]
  local synopses, sections, warnings, explained = {}, {}, {}, {}
  for _, flag in ipairs(main.flags) do
    explained[flag] = true
  end
  for index, command in ipairs(commands.all) do
    synopses[index] = roff(command.synopsis):gsub("^[%l ]*%l", "\\fB%0\\fR"):gsub("%u%u+", "\\fI%0\\fR")
    if command ~= main then
      table.insert(sections, (".SS tideasm %s\n%s"):format(command.name, section(command, explained)))
    end
  end
  for index, warning in ipairs(core.warnings()) do
    local when = warning.group and (" (\\-W%s)"):format(warning.group) or ""
    warnings[index] = (".TP\n\\fB%s\\fR%s\n%s"):format(roff(warning.name), when, roff(warning.meaning))
  end
  template.fill("tideasm.1.in", {
    VERSION = core.version,
    SYNOPSIS = table.concat(synopses, "\n.br\n"),
    DESCRIPTION = section(main, {}),
    COMMANDS = table.concat(sections, "\n"),
    WARNINGS = table.concat(warnings, "\n"),
  }, path)
end
