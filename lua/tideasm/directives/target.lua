-- .amdgcn_target, .amd_amdgpu_isa and .amdhsa_code_object_version

local hsa = require "tideasm.hsa"

local NT_AMD_HSA_ISA_NAME = 11

---The target id in hand, if it is the unit's. Nil after an error.
---@param driver tideasm.Driver
---@param operands string
---@return string?
local function read_id(driver, operands)
  local unit, id, own = driver.unit, operands:match '^"([^"]*)"$', hsa.target_id(driver)
  if not id then
    return unit:error(('expected a target id in quotes: %s "%s"'):format(unit.statement:callee(), own))
  elseif id ~= own then
    local cpu = id:match "gfx.*"
    local flag = cpu and cpu ~= own:match "gfx.*" and "-mcpu=" .. cpu or "another -triple"
    local fix_it = id:find "^[^:]*%+" and "modes are now written as in gfx90a:sramecc+:xnack-"
      or "change it, or give " .. flag
    return unit:error(("the source is for %s, but the target is %s; %s"):format(id, own, fix_it), 1, #operands)
  end
  unit.listing:add("\t", unit.statement:callee(), " ", operands, "\n")
  return id
end

---@param driver tideasm.Driver
---@param operands string
local function name_isa(driver, operands)
  if hsa.is_hsa(driver) then
    return driver.unit:error ".amd_amdgpu_isa belongs to code object v2, which is not supported; use .amdgcn_target"
  end
  local id = read_id(driver, operands)
  if id then
    hsa.add_note(driver, "AMD", NT_AMD_HSA_ISA_NAME, id)
  end
end

---@param driver tideasm.Driver
---@param operands string
local function set_version(driver, operands)
  local unit = driver.unit
  local version = hsa.expect_hsa(driver) and unit.statement:read_number()
  if version and (version < hsa.OLDEST_VERSION or version > hsa.NEWEST_VERSION) then
    unit:error(("code object v%d is not supported; the versions are 4, 5 and 6"):format(version), 1, #operands)
  elseif version then
    unit:set_code_object_version(version)
    unit.listing:add("\t.amdhsa_code_object_version ", version, "\n")
  end
end

---@type table<string, tideasm.Handler>
return { [".amdgcn_target"] = read_id, [".amd_amdgpu_isa"] = name_isa, [".amdhsa_code_object_version"] = set_version }
