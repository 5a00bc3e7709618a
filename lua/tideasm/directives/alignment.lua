-- .p2align, .balign and .align

local Operands = require "tideasm.directives.operands"
local data = require "tideasm.object.data"

---@param reader tideasm.Operands
---@return integer
local function read_power(reader)
  return 1 << reader:number_in("the power of two", 0, 31)
end

---@param reader tideasm.Operands
---@return integer
local function read_bytes(reader)
  local bytes = reader:number_in("the alignment", 0, 1 << 31)
  if bytes & bytes - 1 ~= 0 then
    reader:fail(("the alignment is %d, and must be a power of two"):format(bytes))
  end
  return math.max(bytes, 1)
end

---@type table<string, tideasm.Handler>
local handlers = {}

---@param name string
---@param read_alignment fun(reader: tideasm.Operands): integer
---@param size integer  of the value to pad with
local function define(name, read_alignment, size)
  local usage = name .. " ALIGNMENT, VALUE, MOST, where the last two may be left out"
  handlers[name] = function(driver, operands)
    local unit = driver.unit
    if name == ".p2align" and unit.statement:read_directive "p2align" then
      return
    end
    local reader = Operands.new(unit, operands, usage)
    local alignment = read_alignment(reader)
    local value = reader:comma() and not reader:sees "," and reader:number() or nil
    local most = reader:comma() and reader:number_in("the most to pad", 1, math.maxinteger) or nil
    if reader:finish() then
      data.align(unit, alignment, value, size, most)
    end
  end
end

define(".align", read_bytes, 1)
for suffix, size in pairs { [""] = 1, w = 2, l = 4 } do
  define(".balign" .. suffix, read_bytes, size)
  define(".p2align" .. suffix, read_power, size)
end

return handlers
