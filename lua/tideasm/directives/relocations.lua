-- .reloc

local Operands = require "tideasm.directives.operands"
local types = require "tideasm.object.relocations"

local TYPES = { BFD_RELOC_NONE = types.NONE, BFD_RELOC_32 = types.ABS32, BFD_RELOC_64 = types.ABS64 }
for name, type in pairs(types) do
  TYPES["R_AMDGPU_" .. name] = type
end

---@type tideasm.Handler
local function add_relocation(driver, operands)
  local unit = driver.unit
  local reader = Operands.new(unit, operands, ".reloc OFFSET, TYPE or .reloc OFFSET, TYPE, TARGET")
  local offset, name = reader:value(), reader:next():name()
  if not TYPES[name] then
    reader:fail(("unknown relocation '%s'; expected one such as R_AMDGPU_ABS32"):format(name))
  end
  local target = reader:comma() and reader:value()
  if reader:finish() then
    unit.sections:add_relocation(offset, target or 0, TYPES[name].code, TYPES[name].size)
    local rest = target and ", " .. unit.symbols:value_text(target) or ""
    unit.listing:add("\t.reloc ", unit.symbols:value_text(offset), ", ", name, rest, "\n")
  end
end

---@type table<string, tideasm.Handler>
return { [".reloc"] = add_relocation }
