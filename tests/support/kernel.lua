-- Sources of small kernels for the specs of the checker.

local kernel = {}

local function sorted_lines(format, ...)
  local merged, lines = {}, {}
  for _, fields in ipairs { ... } do
    for name, value in pairs(fields) do
      merged[name] = value
    end
  end
  for name, value in pairs(merged) do
    lines[#lines + 1] = format:format(name, value)
  end
  table.sort(lines)
  return table.concat(lines)
end

---A kernel whose body starts on its second line, with 8 VGPRs and 8 SGPRs unless `fields` says otherwise.
function kernel.source(name, body, fields)
  local lines = sorted_lines(".amdhsa_%s %s\n", { next_free_vgpr = 8, next_free_sgpr = 8 }, fields or {})
  local format = ".p2align 8\n%s: %s\n.rodata\n.p2align 6\n.amdhsa_kernel %s\n%s.end_amdhsa_kernel\n.text\n"
  return format:format(name, body, name, lines)
end

---Metadata that agrees with such a kernel named k, but for `keys`.
function kernel.metadata(keys)
  local lines = sorted_lines("    .%s: %s\n", {
    name = "k",
    symbol = "k.kd",
    kernarg_segment_size = 16,
    kernarg_segment_align = 8,
    group_segment_fixed_size = 0,
    private_segment_fixed_size = 0,
    wavefront_size = 64,
    sgpr_count = 14,
    vgpr_count = 8,
    max_flat_workgroup_size = 256,
  }, keys or {})
  return ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n  -\n" .. lines .. ".end_amdgpu_metadata\n"
end

return kernel
