-- Turns the words of the operand syntax into C tables: Keyword, Word and Term of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local targets = require "isa.targets"

local words = {}

---@param text string
---@param kind string
---@param index integer
local function word(text, kind, index)
  local item = c.struct("text", c.string(text), "length", #text, "kind", kind, "index", index)
  table.insert(words, { text = text, item = item })
end

for i, special in ipairs(require("isa.registers").specials) do
  for name in (special.name .. " " .. (special.alias or "")):gmatch "%S+" do
    word(name, "WORD_SPECIAL", i - 1)
  end
end

local keywords, options = c.array("Keyword", "keywords"), {}
for _, keyword in ipairs(require "isa.modifiers") do
  if not options[keyword.option] then
    options[keyword.option] = true
    table.insert(options, keyword.option)
  end
  -- stylua: ignore
  word(keyword.name, "WORD_KEYWORD", keywords:add(c.struct(
    "name", c.string(keyword.name), "option", c.constant("OPT", keyword.option),
    "syntax", c.constant("VALUE", keyword.syntax), "sets", keyword.sets)))
end
c.enum("OptionId", "OPT", options)

-- Sorted, with the place where each first letter starts.
table.sort(words, function(a, b)
  return a.text < b.text
end)
local sorted, starts = c.array("Word", "words"), c.array("uint16_t", "word_starts")
for _, each in ipairs(words) do
  while #starts.items <= each.text:byte() - ("a"):byte() do
    starts:add(tostring(#sorted.items))
  end
  sorted:add(each.item)
end
while #starts.items <= 26 do
  starts:add(tostring(#sorted.items))
end

local groups, group_names = require "isa.terms", {}
for name in pairs(groups) do
  table.insert(group_names, name)
end
table.sort(group_names)
c.enum("Group", "GROUP", group_names)

local names, group_starts = c.array("Term", "terms"), c.array("uint16_t", "group_starts")
for _, group in ipairs(group_names) do
  group_starts:add(tostring(#names.items))
  for _, entry in ipairs(groups[group]) do
    local values, sets = {}, {}
    for _, set in ipairs(targets.sets) do
      local value = dsl.choose(entry[2], set)
      if value then
        value = type(value) == "table" and layout.field(entry[1], layout.positions(value)) or value
        values[#values + 1] = not sets[value] and value or nil
        sets[value] = (sets[value] or 0) | 1 << set.index
      end
    end
    for _, value in ipairs(values) do
      names:add(
        c.struct("selector", ("%#x | ALL_MODES"):format(sets[value]), "text", c.string(entry[1]), "value", value)
      )
    end
  end
end
group_starts:add(tostring(#names.items))
