-- .dcb and .ds, which repeat a value or a zero whose size is in their suffix.

local Operands = require "tideasm.directives.operands"
local read_float = require "tideasm.directives.read_float"

local SIZES = { [""] = 2, [".b"] = 1, [".w"] = 2, [".l"] = 4, [".s"] = 4, [".d"] = 8, [".p"] = 12, [".x"] = 12 }

---@param unit tideasm.Unit
---@param name string
---@param count integer
---@return boolean
local function adds_any(unit, name, count)
  if count < 0 then
    unit:warning("negative-count", ("%s of %d values adds nothing"):format(name, count))
  end
  return count > 0
end

---@param unit tideasm.Unit
---@param count integer
---@param value tideasm.Value
---@param size 1|2|4|8
local function emit_repeated(unit, count, value, size)
  if not unit.sections:emit_value(value, size) or count == 1 then
    return
  elseif math.type(value) and (size < 8 or value >> 32 == 0) then
    unit.sections:fill(count - 1, value & (1 << 8 * size) - 1, size)
  elseif unit.expansion:charge(count) then
    -- A listed .fill holds only a number of 32 bits.
    for _ = 2, count do
      unit.sections:emit_value(value, size)
    end
  end
end

---@type table<string, tideasm.Handler>
local handlers = {}

for suffix, size in pairs(SIZES) do
  local name = ".ds" .. suffix
  handlers[name] = function(driver, operands)
    local reader = Operands.new(driver.unit, operands, name .. " COUNT")
    local count = reader:number()
    if reader:finish() and adds_any(driver.unit, name, count) then
      driver.unit.sections:fill(math.min(count, math.maxinteger // size) * size, 0, 1)
    end
  end
end

for suffix, is_float in pairs {
  [""] = false,
  [".b"] = false,
  [".w"] = false,
  [".l"] = false,
  [".s"] = true,
  [".d"] = true,
} do
  local name, size = ".dcb" .. suffix, SIZES[suffix] --[[@as any]]
  handlers[name] = function(driver, operands)
    local reader = Operands.new(driver.unit, operands, name .. " COUNT, VALUE")
    local count = reader:number()
    local value = is_float and read_float(reader:next(), size) or reader:next():value()
    if reader:finish() and adds_any(driver.unit, name, count) then
      emit_repeated(driver.unit, count, value, size)
    end
  end
end

return handlers
