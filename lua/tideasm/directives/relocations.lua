-- .reloc

local Operands = require "tideasm.operands"

---The number of each type, and how many bytes a linker writes for it.
---@type table<string, integer[]>
local TYPES = {
  R_AMDGPU_NONE = { 0, 0 },
  R_AMDGPU_ABS32_LO = { 1, 4 },
  R_AMDGPU_ABS32_HI = { 2, 4 },
  R_AMDGPU_ABS64 = { 3, 8 },
  R_AMDGPU_REL32 = { 4, 4 },
  R_AMDGPU_REL64 = { 5, 8 },
  R_AMDGPU_ABS32 = { 6, 4 },
  R_AMDGPU_GOTPCREL = { 7, 4 },
  R_AMDGPU_GOTPCREL32_LO = { 8, 4 },
  R_AMDGPU_GOTPCREL32_HI = { 9, 4 },
  R_AMDGPU_REL32_LO = { 10, 4 },
  R_AMDGPU_REL32_HI = { 11, 4 },
  R_AMDGPU_RELATIVE64 = { 13, 8 },
  R_AMDGPU_REL16 = { 14, 2 },
}
TYPES.BFD_RELOC_NONE, TYPES.BFD_RELOC_32, TYPES.BFD_RELOC_64 =
  TYPES.R_AMDGPU_NONE, TYPES.R_AMDGPU_ABS32, TYPES.R_AMDGPU_ABS64

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  driver:directive(".reloc", function(_, operands)
    local reader = Operands.new(unit, operands, ".reloc OFFSET, TYPE or .reloc OFFSET, TYPE, TARGET")
    local offset, name = reader:value(), reader:next():name()
    if not TYPES[name] then
      reader:fail(("unknown relocation '%s'; expected one such as R_AMDGPU_ABS32"):format(name))
    end
    local target = reader:comma() and reader:value()
    if reader:finish() then
      unit:add_relocation(offset, target or 0, table.unpack(TYPES[name]))
      local rest = target and ", " .. unit:value_text(target) or ""
      unit:list("\t.reloc ", unit:value_text(offset), ", ", name, rest, "\n")
    end
  end)
end
