-- The descriptor and the metadata of a finished kernel.

local entry = require "tideasm.std.entry"
local machine = require "tideasm.std.machine"
local registers = require "tideasm.std.registers"
local fail, features = machine.fail, target.features

local descriptors = {}

---The allocator does not see registers that are named by number, that VGPRs and AGPRs may share a file, or a mode
---that the descriptor's own fields set.
---@param kernel tideasm.std.Kernel
---@param used tideasm.std.Resources
function descriptors.expect_room(kernel, used)
  local limits, items, fields = kernel.pool.limits, kernel.items, kernel.descriptor
  local wave = ("a wave in a workgroup of %d on %s"):format(items, target.name)
  for file, word in pairs { v = "vgprs", s = "sgprs", a = "agprs" } do
    if used[word] > limits[file] then
      fail("the kernel uses %d %sGPRs, and %s has %d", used[word], file:upper(), wave, limits[file])
    end
  end
  local mode = fields.workgroup_processor_mode
  if features.wgp_mode and (mode == false or mode == 0) and not registers.fit({ vgprs = used.vgprs }, items, true) then
    fail("the kernel uses %d VGPRs, which is too many for %s in CU mode", used.vgprs, wave)
  elseif kernel.pool.lds[1] and (fields.tg_split == true or fields.tg_split == 1) then
    fail "the kernel uses LDS, and with tg_split the waves of a workgroup share none"
  end
  local agprs = used.agprs
  while not registers.fit({ vgprs = used.vgprs, agprs = agprs }, items) do
    agprs = agprs - 1
  end
  if agprs < used.agprs then
    fail("the kernel uses %d AGPRs, and beside its %d VGPRs %s has room for %d", used.agprs, used.vgprs, wave, agprs)
  end
end

---@param kernel tideasm.std.Kernel
---@return table[]  the metadata's entries
---@return integer size
local function describe_arguments(kernel)
  local args = {}
  for index, argument in ipairs(kernel.arguments) do
    local of = argument.type
    args[index] = { name = argument.name, offset = argument.offset, size = of.size, type_name = of.c_name }
    args[index].value_kind = of.is_pointer and "global_buffer" or "by_value"
    args[index].address_space = of.is_pointer and "global" or nil
  end
  if not kernel.dynamic_lds_size then
    return args, kernel.arguments_size + -kernel.arguments_size % 4
  end
  local offset, size = entry.hidden_arguments(kernel)
  args[#args + 1] = { offset = offset, size = 4, value_kind = "hidden_dynamic_lds_size" }
  return args, size
end

---@param kernel tideasm.std.Kernel
---@param used tideasm.std.Resources
---@param code_size integer
function descriptors.write(kernel, used, code_size)
  local dimensions, accum_offset = #kernel.group_size, used.vgprs + -used.vgprs % 4
  local vector = features.unified_vgprs and used.agprs > 0 and accum_offset + used.agprs
    or math.max(used.vgprs, used.agprs)
  local args, arguments_size = describe_arguments(kernel)
  local lines = math.min((code_size - 1) // entry.CACHE_LINE + 1, features.long_prefetch and 255 or 63)
  local fields = {
    group_segment_fixed_size = used.lds,
    kernarg_size = arguments_size,
    user_sgpr_count = entry.user_sgprs(kernel),
    user_sgpr_kernarg_segment_ptr = true,
    user_sgpr_kernarg_preload_length = kernel.preloaded > 0 and kernel.preloaded or nil,
    system_sgpr_workgroup_id_y = dimensions > 1,
    system_sgpr_workgroup_id_z = dimensions > 2,
    system_vgpr_workitem_id = dimensions - 1,
    next_free_vgpr = vector,
    next_free_sgpr = used.sgprs,
    accum_offset = features.unified_vgprs and accum_offset or nil,
    float_denorm_mode_32 = 3,
    inst_pref_size = features.prefetch and lines or nil,
  }
  for name, value in pairs(kernel.descriptor) do
    fields[name] = value
  end
  section(".rodata", function()
    align(64)
    descriptor(kernel.name, fields)
  end)

  -- stylua: ignore
  metadata { kernels = { {
    name = kernel.name, symbol = kernel.name .. ".kd", args = args,
    kernarg_segment_size = arguments_size, kernarg_segment_align = 8,
    group_segment_fixed_size = used.lds, private_segment_fixed_size = 0,
    reqd_workgroup_size = { kernel.group_size[1], kernel.group_size[2] or 1, kernel.group_size[3] or 1 },
    max_flat_workgroup_size = kernel.items, wavefront_size = machine.wave_size,
    vgpr_count = vector, agpr_count = target.limits.agprs > 0 and used.agprs or nil,
    sgpr_count = (features.sgpr_init_bug and target.limits.sgprs or used.sgprs) + target.limits.extra_sgprs,
  } } }
end

return descriptors
