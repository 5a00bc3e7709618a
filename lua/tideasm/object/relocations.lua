-- The types of relocation, by their names after R_AMDGPU_: the code of each, and how many bytes it fills in.

local SIZES = { NONE = 0, REL16 = 2, ABS64 = 8, REL64 = 8, RELATIVE64 = 8 }

---@type table<string, { code: integer, size: integer }>
local types = {}
for constant, code in pairs(require "tideasm.object.elf") do
  local name = constant:match "^R_AMDGPU_(.*)"
  if name then
    types[name] = { code = code, size = SIZES[name] or 4 }
  end
end
return types
