-- Lists each format's name and all its fields, whether or not a form uses them: FormatField of src/isa/tables.h.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local layout = require "isa.tools.layout"
local targets = require "isa.targets"

local names, fields = c.array("uint32_t", "format_names"), c.array("FormatField", "format_fields")

for _, format in ipairs(dsl.formats) do
  names:add(tostring(c.string(format.name)))
  local sets, indexes = {}, {}
  for _, set in ipairs(targets.sets) do
    local sorted = {}
    for name, bits in pairs(layout.is_used(format, set) and dsl.resolve(format.fields, set) or {}) do
      sorted[#sorted + 1] = dsl.resolve(bits, set) and name or nil
    end
    table.sort(sorted)
    for _, name in ipairs(sorted) do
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
