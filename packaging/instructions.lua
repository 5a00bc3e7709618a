-- Definitions for lua-language-server: a function for each mnemonic, and the special registers.

local core = require "tideasm.core"
local description = require "tideasm.description"
local template = require "packaging.template"
local wording = require "tideasm.cli.info.wording"

-- The server passes over a file of more than 500 kB.
local FILE_SIZE = 400000

local HEAD = "---@meta\n-- Generated from tideasm's ISA description.\n\n"
local OPERAND = "---@alias tideasm.Operand tideasm.Range|tideasm.Label|number|string|table|userdata\n"

local unit = core.new(core.processors()[1]) --[[@as tideasm.Unit]]

---@type tideasm.TargetInfo[]
local chips = {}
for _, name in ipairs(core.processors()) do
  local target = assert(description.target(name))
  chips[#chips + 1] = target.name == name and not target.features.generic and target or nil
end

---@param set table<string, any>
---@return string[]
local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    table.insert(keys, key)
  end
  table.sort(keys)
  return keys
end

---The type of a last table, with the modifiers and counters of any of the forms; nil if they have none.
---@param forms tideasm.Form[]
---@return string?
local function modifiers_of(forms)
  local types = {}
  for _, form in ipairs(forms) do
    for _, option in ipairs(form.options) do
      for _, keyword in ipairs(option.keywords) do
        local takes_value = keyword.syntax or types[keyword.name] == "any"
        types[keyword.name] = takes_value and "any" or "boolean"
      end
    end
    for _, slot in ipairs(form.operands) do
      local has_counters = slot.syntax == "waitcnt" or slot.syntax == "depctr"
      for _, counter in ipairs(has_counters and description.terms(slot.syntax) or {}) do
        types[counter.name] = "integer"
      end
    end
  end
  local fields = sorted_keys(types)
  for index, name in ipairs(fields) do
    fields[index] = ("%s?: %s"):format(name, types[name])
  end
  return fields[1] and "{ " .. table.concat(fields, ", ") .. " }"
end

---A line for each list of operands, with the targets that take it.
---@param forms tideasm.Form[]
---@return string[]
local function summary_of(forms)
  local lines, sets = {}, {}
  for _, form in ipairs(forms) do
    local operands = {}
    for index, slot in ipairs(form.operands) do
      operands[index] = slot.name .. ": " .. wording.type(slot)
    end
    local line = ("`%s(%s)`"):format(form.format, table.concat(operands, ", "))
    lines[#lines + 1] = not sets[line] and line or nil
    sets[line] = sets[line] or {}
    for set in pairs(form.sets) do
      sets[line][set] = true
    end
  end
  for index, line in ipairs(lines) do
    lines[index] = ("---- %s on %s"):format(line, wording.targets(sets[line], chips))
  end
  return lines
end

---The names of the operands of the longest form, and how many operands every form needs.
---@param forms tideasm.Form[]
---@return string[], integer
local function parameters_of(forms)
  local longest, least = {}, math.huge
  for _, form in ipairs(forms) do
    local needed = 0
    for _, slot in ipairs(form.operands) do
      needed = needed + (slot.optional and 0 or 1)
    end
    longest, least = #form.operands > #longest and form.operands or longest, math.min(least, needed)
  end
  local names, seen = {}, {}
  for index, slot in ipairs(longest) do
    local name = slot.name
    names[index], seen[name] = seen[name] and name .. "_" .. index or name, true
  end
  return names, least
end

---@param mnemonic string
---@param name_type fun(type: string): string
---@return string
local function definition(mnemonic, name_type)
  local forms = assert(description.forms(mnemonic))
  local lines, modifiers = summary_of(forms), modifiers_of(forms)
  local names, least = parameters_of(forms)
  modifiers = modifiers and name_type(modifiers)
  for index, name in ipairs(names) do
    -- The table follows the last operand that is given, and a wait's counters are its only one.
    local also = modifiers and (index > least or #names == 1) and "|" .. modifiers or ""
    table.insert(lines, ("---@param %s%s tideasm.Operand%s"):format(name, index > least and "?" or "", also))
  end
  if modifiers then
    table.insert(names, "modifiers")
    table.insert(lines, "---@param modifiers? " .. modifiers)
  end
  if forms[1].format:find "^VOPD" then
    table.insert(lines, "---@return userdata half  for `dual`")
  end
  return ("%s\nfunction %s(%s) end\n\n"):format(table.concat(lines, "\n"), mnemonic, table.concat(names, ", "))
end

---@param folder string
return function(folder)
  local shared, aliases = { HEAD, OPERAND }, {}
  local function name_type(type)
    if not aliases[type] then
      aliases[type] = "tideasm.Modifiers" .. #shared - 1
      table.insert(shared, ("---@alias %s %s\n"):format(aliases[type], type))
    end
    return aliases[type]
  end

  local files, size = {}, FILE_SIZE
  for _, mnemonic in ipairs(description.mnemonics()) do
    local text = definition(mnemonic, name_type)
    if size + #text > FILE_SIZE then
      files[#files + 1], size = { HEAD }, 0
    end
    table.insert(files[#files], text)
    size = size + #text
  end
  for index, texts in ipairs(files) do
    template.write(("%s/instructions%d.lua"):format(folder, index), table.concat(texts))
  end

  for _, special in ipairs(description.specials(unit)) do
    table.insert(shared, ("\n---@type tideasm.Range\n%s = nil\n"):format(special.name))
  end
  template.write(folder .. "/operands.lua", table.concat(shared))
end
