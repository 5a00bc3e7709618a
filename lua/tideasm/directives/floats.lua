-- .float, .single and .double, and .dc.s and .dc.d

local Operands = require "tideasm.directives.operands"
local read_float = require "tideasm.directives.read_float"

---@type table<string, tideasm.Handler>
local handlers = {}

for name, size in pairs { [".float"] = 4, [".single"] = 4, [".double"] = 8, [".dc.s"] = 4, [".dc.d"] = 8 } do
  handlers[name] = function(driver, operands)
    Operands.new(driver.unit, operands, "floating numbers, with commas between them"):each(function(reader)
      return read_float(reader, size)
    end, function(bits)
      driver.unit.sections:emit_value(bits, size)
    end)
  end
end

return handlers
