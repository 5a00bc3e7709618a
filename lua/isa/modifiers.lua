-- The words that may follow an instruction's operands. Each sets an option; a format says which options its
-- instructions have, and in which bits.

---@class isa.Keyword
---@field name string
---@field option string
---@field syntax string how its value is written
---@field sets integer? what a flag puts in the option's field

---@type isa.Keyword[]
local keywords = {}

---Bare words that set a bit. With `no` before it, each clears the bit.
---@param names string
local function flags(names)
  for name in names:gmatch "%S+" do
    table.insert(keywords, { name = name, option = name, syntax = "flag", sets = 1 })
    table.insert(keywords, { name = "no" .. name, option = name, syntax = "flag", sets = 0 })
  end
end

---Words with a value, `name:n`, that their field holds as it is.
---@param names string
local function numbers(names)
  for name in names:gmatch "%S+" do
    table.insert(keywords, { name = name, option = name, syntax = "number" })
  end
end

flags "gds"
numbers "offset offset0 offset1"

return keywords
