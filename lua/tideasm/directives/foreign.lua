-- The directives of code object v2, PAL and Mesa. Each is one error that says so, however many lines its block has.

local V2 = "%s belongs to code object v2, which is not supported; use %s"
local V2_OR_MESA = "%s belongs to code object v2 and Mesa, which are not supported; use %s"
local PAL = "%s belongs to PAL, which is not supported; HSA kernels use %s"

-- The cause, what to use, and the end of the block.
local DIRECTIVES = {
  [".hsa_code_object_version"] = { V2, ".amdhsa_code_object_version" },
  [".hsa_code_object_isa"] = { V2, ".amdgcn_target" },
  [".amd_amdgpu_hsa_metadata"] = { V2, ".amdgpu_metadata", ".end_amd_amdgpu_hsa_metadata" },
  [".amdgpu_hsa_kernel"] = { V2_OR_MESA, ".amdhsa_kernel" },
  [".amd_kernel_code_t"] = { V2_OR_MESA, ".amdhsa_kernel", ".end_amd_kernel_code_t" },
  [".amd_amdgpu_pal_metadata"] = { PAL, ".amdgpu_metadata" },
  [".amdgpu_pal_metadata"] = { PAL, ".amdgpu_metadata", ".end_amdgpu_pal_metadata" },
}

---@type table<string, tideasm.Handler>
local handlers = {}

for name, row in pairs(DIRECTIVES) do
  local cause, successor, closer = table.unpack(row)
  handlers[name] = function(driver)
    driver.unit:error(cause:format(name, successor))
    if closer then
      driver.unit.expansion:skim(closer)
    end
  end
end

return handlers
