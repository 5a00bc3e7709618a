-- Lists all the fields of each format, whether or not a form uses them: FormatField of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local targets = require "isa.targets"

local fields = c.array("FormatField", "format_fields")

for _, format in ipairs(dsl.formats) do
  local sets, indexes = {}, {}
  for _, set in ipairs(targets.sets) do
    local placed = layout.used(format, set)
    for _, name in ipairs(placed and placed.names or {}) do
      local index = layout.of(format, set):field(name) --[[@as integer]]
      indexes[#indexes + 1] = not sets[index] and index or nil
      sets[index] = (sets[index] or 0) | 1 << set.index
    end
  end
  for _, index in ipairs(indexes) do
    local id = c.constant("FORMAT", format.name)
    fields:add(c.struct("selector", c.selector(sets[index]), "field", index, "format", id))
  end
end
