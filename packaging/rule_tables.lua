-- The manual's tables of hazard rules, made from the rules themselves.

local description = require "tideasm.description"

-- The families of targets, each with a processor that stands for it.
-- stylua: ignore
local FAMILIES = {
  { "gfx6", "gfx600" }, { "gfx7", "gfx700" }, { "gfx8", "gfx801" }, { "gfx9", "gfx900" }, { "gfx908", "gfx908" },
  { "gfx90a", "gfx90a" }, { "gfx94x", "gfx942" }, { "gfx950", "gfx950" }, { "gfx10.1", "gfx1010" },
  { "gfx10.3", "gfx1030" }, { "gfx11.0", "gfx1100" }, { "gfx11.5", "gfx1150" }, { "gfx12.0", "gfx1200" },
  { "gfx1250", "gfx1250" }, { "gfx1251", "gfx1251" },
}

local FEATURES, IS_FEATURE = {}, {}
for i, family in ipairs(FAMILIES) do
  FEATURES[i] = assert(description.target(family[2])).features
  for feature in pairs(FEATURES[i]) do
    IS_FEATURE[feature] = true
  end
end

---@param on string  of a group
---@return table<integer, true> families
---@return string modes  the words that are no features, such as a wave size
local function scope_of(on)
  local families, modes = {}, ""
  for i = 1, #FAMILIES do
    families[i] = true
  end
  for sign, word in on:gmatch "(%-?)(%S+)" do
    modes = modes .. (IS_FEATURE[word] and "" or (sign == "-" and ", not " or ", ") .. word)
    for i = 1, IS_FEATURE[word] and #FAMILIES or 0 do
      families[i] = (sign == "-") ~= (FEATURES[i][word] == true) and families[i] or nil
    end
  end
  return families, modes
end

---@param families table<integer, true>
---@return string
local function ranges_of(families)
  local ranges = {}
  for i, family in ipairs(FAMILIES) do
    if families[i] and not (families[i - 1] and families[i + 1]) then
      local is_range = families[i - 1] and families[i - 2]
      table.insert(ranges, is_range and table.remove(ranges) .. " to " .. family[1] or family[1])
    end
  end
  return table.concat(ranges, ", ")
end

---@param rule tideasm.check.Rule
---@param words string[]
---@return string|integer
local function need_of(rule, words)
  local need = words[3] or type(rule.fixit) == "string" and ("`%s`"):format(rule.fixit) or rule[4] or 1
  return type(need) ~= "function" and need or error(("the words of %s lack its distance"):format(rule[1]))
end

---A row for each rule, and another wherever its need, level or modes differ.
---@param file tideasm.check.RuleFile
---@param on string  what it is loaded for
---@return table[][]  the rows of each rule
local function rows_of(file, on)
  local rules, named, loaded = {}, {}, scope_of(on)
  for _, group in ipairs(file) do
    local families, modes = scope_of(group.on)
    for _, rule in ipairs(group) do
      local name = rule[1]
      local words = file.words[name] or error(("the rule %s has no words"):format(name))
      if not named[name] then
        named[name] = {}
        table.insert(rules, named[name])
      end
      local rows, need = named[name], need_of(rule, words)
      local title = ("`%s`%s"):format(name, group.is_caution and "*" or "")
      local key = title .. need .. modes
      if not rows[key] then
        rows[key] = { title = title, words = words, need = need, modes = modes, families = {}, sources = {} }
        table.insert(rows, rows[key])
      end
      local row = rows[key]
      for i in pairs(families) do
        row.families[i] = assert(loaded[i], "a rule's file is not loaded for all its targets")
      end
      row.sources[#row.sources + 1] = not row.sources[group.source] and group.source or nil
      row.sources[group.source] = true
    end
  end
  for name in pairs(file.words) do
    assert(named[name], ("there are words for %s, but no rule"):format(name))
  end
  return rules
end

---@param listed { name: string, on: string }
---@return string
local function table_of(listed)
  local file = require("tideasm.check.hazards." .. listed.name)
  local lines =
    { "### " .. file.title, "", "| Rule | First | Second | Needs | On | Source |", "|---|---|---|---|---|---|" }
  for _, rows in ipairs(rows_of(file, listed.on)) do
    for i, row in ipairs(rows) do
      local words, on = i == 1 and row.words or { "", "" }, ranges_of(row.families) .. row.modes
      local cells = { row.title, words[1], words[2], row.need, on, table.concat(row.sources, "; ") }
      table.insert(lines, "| " .. table.concat(cells, " | ") .. " |")
    end
  end
  return table.concat(lines, "\n") .. "\n\n"
end

---Puts the tables between the two comments of a page.
---@param path string
return function(path)
  local old <close> = assert(io.open(path))
  local before, after = old:read("a"):match "^(.*<!%-%- `make rule%-tables`[^\n]*\n).*(<!%-%- End of the tables.*)$"
  local tables = {}
  for i, file in ipairs(require "tideasm.check.hazards.files") do
    tables[i] = table_of(file)
  end
  local page = before .. "\n" .. table.concat(tables) .. after
  local new <close> = assert(io.open(path, "w"))
  assert(new:write(page))
end
