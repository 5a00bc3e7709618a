-- Reads a command line by a table of flags, in llvm-mc's manner: one dash or two, and a value after = or a space.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"

local fail, BAD_USAGE = command.fail, command.BAD_USAGE

local flags = {}

---@class tideasm.Flag
---@field name string
---@field help string
---@field value string?  what its value is called, if it takes one
---@field choices string[]?
---@field many boolean?  its values are gathered in a list
---@field joined boolean?  its value may follow the name at once, as in -Idir
---@field optional boolean?  its value is joined, or else empty
---@field negatable boolean?  -mno-NAME sets -mNAME to false
---@field keep fun(given: table, value: string?)?  keeps it, if not under its own name

---A list of flags. Its field `foreign` may have the tideasm.ForeignFlags of other tools, which no help shows.
---@alias tideasm.Flags table

---@param known tideasm.Flags
---@param by_name table<string, tideasm.Flag>
---@param argument string
---@param take fun(): string?  gives the next argument
---@return tideasm.Flag? flag  nil for one that has no effect
---@return string|false|nil value
local function find(known, by_name, argument, take)
  local word = argument:match "^%-%-?(.+)"
  local equals = word:find("=", 1, true)
  local exact = by_name[equals and word:sub(1, equals - 1) or word]
  if exact then
    return exact, equals and word:sub(equals + 1)
  end
  local negated = word:find "^mno%-" and by_name["m" .. word:sub(#"mno-" + 1)]
  if negated and negated.negatable then
    return negated, false
  end
  local row, value
  if known.foreign then
    row, value = known.foreign:find(word, take)
  end
  if row and row.refused then
    fail(BAD_USAGE, "'%s' is not supported: %s", argument, row.refused)
  elseif row and (not row.as or by_name[row.as]) then
    return by_name[row.as], value
  end
  -- After two dashes stands a whole name, so that --output is not -o with the value 'utput'.
  local names, may_join = {}, not argument:find "^%-%-"
  for i, flag in ipairs(known) do
    if flag.joined and (may_join or flag.optional) and word:sub(1, #flag.name) == flag.name then
      return flag, word:sub(#flag.name + 1)
    end
    names[i] = "-" .. flag.name
  end
  local hint = core.suggest(argument:match "^-?(-[^=]*)", names)
  return fail(BAD_USAGE, "unknown option '%s'%s", argument, hint) --[[@as any]]
end

---@param flag tideasm.Flag
---@param value string|false|nil
local function check(flag, value)
  if value and not flag.value then
    fail(BAD_USAGE, "-%s takes no value", flag.name)
  elseif flag.value and not value then
    fail(BAD_USAGE, "-%s needs a value: -%s=%s", flag.name, flag.name, flag.value)
  end
  if not flag.choices then
    return
  end
  for _, choice in ipairs(flag.choices) do
    if choice == value then
      return
    end
  end
  fail(BAD_USAGE, "-%s cannot be '%s'; it takes %s", flag.name, value, table.concat(flag.choices, ", "))
end

---@param given table
---@param flag tideasm.Flag
---@param value string|false|nil
local function keep(given, flag, value)
  check(flag, value)
  if flag.keep then
    flag.keep(given, value --[[@as string?]])
  elseif flag.many then
    table.insert(given[flag.name], value)
  else
    given[flag.name] = value == nil or value
  end
end

-- By each list of flags that has been used, as the library parses some for every run.
local indexes = {}

---@param known tideasm.Flag[]
---@return { by_name: table<string, tideasm.Flag>, lists: string[] }
local function index_of(known)
  local by_name, lists = {}, {}
  for _, flag in ipairs(known) do
    by_name[flag.name], lists[#lists + 1] = flag, flag.many and flag.name or nil
  end
  indexes[known] = { by_name = by_name, lists = lists }
  return indexes[known]
end

---Returns each flag's value by its name, with the other arguments as a list in the same table; or fails the command.
---@param known tideasm.Flag[]
---@param arguments string[]
---@return table
function flags.parse(known, arguments)
  local given, index = {}, indexes[known] or index_of(known)
  for i = 1, #index.lists do
    given[index.lists[i]] = {}
  end
  local at = 1
  local function take()
    at = at + 1
    return arguments[at]
  end
  while arguments[at] and arguments[at] ~= "--" do
    if arguments[at]:find "^%-." then
      local flag, value = find(known, index.by_name, arguments[at], take)
      if flag then
        keep(given, flag, flag.value and not value and (flag.optional and "" or take()) or value)
      end
    else
      given[#given + 1] = arguments[at]
    end
    at = at + 1
  end
  return table.move(arguments, at + 1, #arguments, #given + 1, given)
end

---A flag as it is written, and what its value is called: "-mcpu=" and "CPU".
---@param flag tideasm.Flag
---@return string, string
function flags.spell(flag)
  local separator = (flag.optional or not flag.value) and "" or flag.joined and " " or "="
  return "-" .. (flag.negatable and "m[no-]" .. flag.name:sub(2) or flag.name) .. separator, flag.value or ""
end

---@param known tideasm.Flag[]
---@return string
function flags.describe(known)
  local lines = {}
  for i, flag in ipairs(known) do
    lines[i] = ("  %-31s %s\n"):format(table.concat { flags.spell(flag) }, flag.help)
  end
  return table.concat(lines)
end

return flags
