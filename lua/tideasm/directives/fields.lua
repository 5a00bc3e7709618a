-- The fields of a descriptor, such as .amdhsa_next_free_vgpr. The core reads those that are sound without a handler.

local core = require "tideasm.hsa.core"
local descriptor = require "tideasm.hsa.descriptor"

---@type tideasm.Handler
local function read_field(driver, operands)
  local unit, open = driver.unit, driver.open_kernel
  local name = unit.statement:callee():lower():sub(#".amdhsa_" + 1)
  if not open then
    return unit:error((".amdhsa_%s has no .amdhsa_kernel before it"):format(name))
  end
  local field, value = open.layout:field(name), core.read_field(unit)
  local out_of_range = field and type(value) == "number" and descriptor.range_error(field, value --[[@as integer]])
  if not field then
    unit:error(open.layout:absence(name))
  elseif out_of_range then
    unit:error(out_of_range, 1, #operands)
  end
  if out_of_range or not field then
    open.faulty = true
  end
end

---@type table<string, tideasm.Handler>
local handlers = {}

for name in pairs(descriptor.named) do
  handlers[".amdhsa_" .. name] = read_field
end

return handlers
