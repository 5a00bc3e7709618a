-- Declares the words of the operand syntax: the keywords of modifiers, and the terms that stand for numbers.
-- Each is declared beside the formats that use it.
local vocabulary = {}

---@class isa.Keyword a word that may follow the operands. It sets an option, which a form gives a field.
---@field name string
---@field option string? if that has another name
---@field syntax string? how its value is written, as an operand's; "flag" for none
---@field values integer[][]? runs of {least, most, what the least puts in the field}; else the field holds the value
---@field where table<string, boolean>? the sets that have it, if not all that have the option
---@field group string? the terms that name its values

---@type isa.Keyword[]
vocabulary.keywords = {}

---@param name string
---@param details table the other members of isa.Keyword
function vocabulary.keyword(name, details)
  details.name, details.option, details.syntax = name, details.option or name, details.syntax or "decimal"
  table.insert(vocabulary.keywords, details)
end

---A bare word that puts a value in an option's field.
---@param name string
---@param option string
---@param value integer
---@param where table<string, boolean>?
function vocabulary.flag(name, option, value, where)
  vocabulary.keyword(name, { option = option, syntax = "flag", values = { { 1, 1, value } }, where = where })
end

---Bare words that set a bit. With `no` before it, each clears the bit.
---@param names string
function vocabulary.flags(names)
  for name in names:gmatch "%S+" do
    vocabulary.flag(name, name, 1)
    vocabulary.flag("no" .. name, name, 0)
  end
end

---Words with a value, `name:n`, that their field holds as it is.
---@param names string
---@param syntax string?
function vocabulary.numbers(names, syntax)
  for name in names:gmatch "%S+" do
    vocabulary.keyword(name, { syntax = syntax })
  end
end

---@type table<string, [string, table|integer][]>
vocabulary.groups = {}

---The terms that one place in the syntax takes. Each is a name and its meaning: a number, or the bits that it
---names, for all sets or by set as opcodes are. Of two terms for one number, the first is printed.
---@param name string
---@param terms [string, table|integer][]
function vocabulary.group(name, terms)
  vocabulary.groups[name] = terms
end

---Terms that stand for 0, 1, 2 and so on.
---@param names string
---@param prefix string? of each name
---@return [string, integer][]
function vocabulary.counted(names, prefix)
  local terms = {}
  for name in names:gmatch "%S+" do
    table.insert(terms, { (prefix or "") .. name, #terms })
  end
  return terms
end

return vocabulary
