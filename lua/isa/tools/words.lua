-- Turns the words of the operand syntax into C tables: Keyword, OperandWord and Term of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local sorted_keys = require "tideasm.sorted_keys"
local targets = require "isa.targets"
local vocabulary = require "isa.tools.vocabulary"

local words = {}

---@param text string
---@param kind string
---@param index integer
local function word(text, kind, index)
  table.insert(words, { text = text, kind = kind, index = index })
end

for i, special in ipairs(require("isa.registers").specials) do
  for name in (special.name .. " " .. (special.alias or "")):gmatch "%S+" do
    word(name, "WORD_SPECIAL", i - 1)
  end
end

---@param where table?
---@return string
local function selector(where)
  local sets = 0
  for _, set in ipairs(targets.sets) do
    sets = sets | ((not where or dsl.choose(where, set)) and 1 << set.index or 0)
  end
  return c.selector(sets)
end

-- The keywords of one option lie together.
local options, by_option = {}, {}
for _, keyword in ipairs(vocabulary.keywords) do
  options[#options + 1] = not by_option[keyword.option] and keyword.option or nil
  by_option[keyword.option] = dsl.with(by_option[keyword.option] or {}, { keyword })
end
c.enum("OptionId", "OPT", options)

local keywords, runs = c.array("Keyword", "keywords"), c.array("ValueRun", "value_runs")
local keyword_starts = c.array("uint16_t", "keyword_starts")
for _, option in ipairs(options) do
  keyword_starts:add(#keywords.items)
  for _, keyword in ipairs(by_option[option]) do
    local values = {}
    for i, run in ipairs(keyword.values or {}) do
      values[i] = c.list(run)
    end
    -- stylua: ignore
    word(keyword.name, "WORD_KEYWORD", keywords:add(c.struct(
      "selector",  selector(keyword.where),
      "name",      c.string(keyword.name),
      "option",    c.constant("OPT", option),
      "syntax",    keyword.syntax ~= "flag" and c.hook("Syntax", keyword.syntax),
      "group",     keyword.group and c.constant("GROUP", keyword.group),
      "first_run", runs:share(values),
      "run_count", #values)))
  end
end
keyword_starts:add(#keywords.items)

-- In buckets by their ends and length, as isa_word finds them. A register comes before a keyword of the same name.
local BUCKETS = 1024

---@param text string
---@return integer
local function bucket(text)
  return (text:byte() + 31 * text:byte(-1) + 127 * #text) % BUCKETS
end

table.sort(words, function(a, b)
  if bucket(a.text) ~= bucket(b.text) then
    return bucket(a.text) < bucket(b.text)
  end
  return a.text < b.text or a.text == b.text and a.kind > b.kind
end)
local sorted, starts = c.array("OperandWord", "words"), c.array("uint16_t", "word_starts")
for i, each in ipairs(words) do
  local twin = words[i + 1] and words[i + 1].text == each.text and words[i + 1]
  assert(not twin or twin.kind ~= each.kind, each.text .. " is declared twice")
  while #starts.items <= bucket(each.text) do
    starts:add(#sorted.items)
  end
  -- stylua: ignore
  sorted:add(c.struct(
    "text",           c.string(each.text),
    "length",         #each.text,
    "kind",           each.kind,
    "index",          each.index,
    "is_keyword_too", twin and 1))
end
while #starts.items <= BUCKETS do
  starts:add(#sorted.items)
end

local group_names = { "none", table.unpack(sorted_keys(vocabulary.groups)) }
c.enum("Group", "GROUP", group_names)
c.names("group", group_names)

local names, group_starts = c.array("Term", "terms"), c.array("uint16_t", "group_starts")
for _, group in ipairs(group_names) do
  group_starts:add(#names.items)
  for _, entry in ipairs(vocabulary.groups[group] or {}) do
    local values, sets = {}, {}
    for _, set in ipairs(targets.sets) do
      local value = math.type(entry[2]) and entry[2] or dsl.choose(entry[2] --[[@as table]], set)
      if value then
        value = type(value) == "table" and layout.field(entry[1], layout.positions(value)) or value
        values[#values + 1] = not sets[value] and value or nil
        sets[value] = (sets[value] or 0) | 1 << set.index
      end
    end
    for _, value in ipairs(values) do
      names:add(c.struct("selector", c.selector(sets[value]), "text", c.string(entry[1]), "value", value))
    end
  end
end
group_starts:add(#names.items)
