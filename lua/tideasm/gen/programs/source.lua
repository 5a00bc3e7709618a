-- The whole source of a program: its entry and its end around the steps, its descriptor and its metadata.

local Kernel = require "tideasm.gen.programs.kernel"
local registers = require "tideasm.gen.registers"
local resources = require "tideasm.gen.programs.resources"
local sorted_keys = require "tideasm.sorted_keys"

local LDS_BYTES, SCRATCH_BYTES, VGPRS, SGPRS = 4096, 256, 128, 68

local METADATA = [[
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: program
    .symbol: program.kd
    .args:
      - { .name: input, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: output, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: %d
    .private_segment_fixed_size: %d
    .reqd_workgroup_size: [%d, 1, 1]
    .max_flat_workgroup_size: %d
    .wavefront_size: %d
    .sgpr_count: %d
    .vgpr_count: %d
.end_amdgpu_metadata]]

---s[2:3] is the scratch of all waves, and s5 this one's offset in it.
---@param entry tideasm.programs.Kernel
local function set_up_scratch(entry)
  entry:add("s_add_u32", "s2, s2, s5")
  entry:add("s_addc_u32", "s3, s3, 0")
  if entry.features.flat_scratch_hwreg then
    entry:add("s_setreg_b32", "hwreg(HW_REG_FLAT_SCR_LO), s2")
    entry:add("s_setreg_b32", "hwreg(HW_REG_FLAT_SCR_HI), s3")
  else
    entry:add("s_mov_b64", "flat_scratch, s[2:3]")
  end
end

---@param kernel tideasm.programs.Kernel
---@return string[]
local function entry_of(kernel)
  local entry, has = Kernel.new(kernel.catalog, 0), kernel.features
  if has.replay_mode then
    entry:add("s_setreg_imm32_b32", "hwreg(HW_REG_WAVE_MODE, 25, 1), 1")
  end
  if kernel.uses.scratch and not has.architected_flat_scratch then
    set_up_scratch(entry)
  end
  entry:add("s_load_dwordx4", "%s, s[0:1], 0", registers.range("s", Kernel.POINTERS.input, 4))
  entry:add("v_lshlrev_b32", "%s, 2, v0", Kernel.LANE_OFFSET)
  for _, buffer in ipairs(has.flat_segments and {} or { "input", "output" }) do
    local first = Kernel.RESOURCES[buffer]
    entry:add("s_mov_b64", "%s, %s", registers.range("s", first, 2), registers.range("s", Kernel.POINTERS[buffer], 2))
    resources.finish(entry, first, resources.PLAIN, 0)
  end
  return entry.lines
end

---One program in two has the usual MODE.
---@param has table<string, true>
---@param random tideasm.gen.Random
---@return table<string, integer?>
local function draw_mode(has, random)
  if random:one_in(2) then
    return { float_denorm_mode_32 = 3 }
  end
  return {
    float_round_mode_32 = random:integer(0, 3),
    float_round_mode_16_64 = random:integer(0, 3),
    float_denorm_mode_32 = random:integer(0, 3),
    float_denorm_mode_16_64 = random:integer(0, 3),
    ieee_mode = has.ieee_mode and random:integer(0, 1),
    dx10_clamp = has.ieee_mode and random:integer(0, 1),
    fp16_overflow = has.fp16_overflow and random:integer(0, 1),
  }
end

---@param kernel tideasm.programs.Kernel
---@param random tideasm.gen.Random
---@return table<string, integer?>
local function descriptor_of(kernel, random)
  local has, has_scratch = kernel.features, kernel.uses.scratch and 1
  local fields = draw_mode(has, random)
  fields.kernarg_size, fields.user_sgpr_kernarg_segment_ptr = 16, 1
  fields.user_sgpr_count = has.user_sgpr_init16_bug and kernel.lanes == 32 and 15 or nil
  fields.next_free_vgpr, fields.next_free_sgpr = has.unified_vgprs and 2 * VGPRS or VGPRS, SGPRS
  fields.accum_offset = has.unified_vgprs and VGPRS
  fields.wavefront_size32 = has.wave32 and (kernel.lanes == 32 and 1 or 0)
  fields.group_segment_fixed_size = kernel.uses.lds and LDS_BYTES or 0
  fields.private_segment_fixed_size = has_scratch and SCRATCH_BYTES or 0
  if has.architected_flat_scratch then
    fields.enable_private_segment = has_scratch
  else
    fields.user_sgpr_flat_scratch_init, fields.system_sgpr_private_segment_wavefront_offset = has_scratch, has_scratch
  end
  return fields
end

---@param kernel tideasm.programs.Kernel  with all its steps
---@param title string
---@param random tideasm.gen.Random
---@return string[] lines
return function(kernel, title, random)
  local has, lines = kernel.features, {}
  local function add(list)
    table.move(list, 1, #list, #lines + 1, lines)
  end
  add { "; " .. title, ".amdhsa_code_object_version " .. (has.generic and 6 or 5), ".text", ".globl program" }
  add { ".p2align 8", ".type program, @function", "program:" }
  add(entry_of(kernel))
  add(kernel.lines)
  add { "", kernel.uses.scalar_stores and "  s_dcache_wb" or nil }
  add { "  s_endpgm", ".size program, . - program" }
  add { (has.fetches_3_lines or has.fetches_16_lines) and ".fill 272, 4, 0xbf800000 ; as it is fetched ahead" or nil }
  add { "", ".rodata", ".p2align 6", ".amdhsa_kernel program" }
  local fields, lanes = descriptor_of(kernel, random), kernel.lanes
  for _, name in ipairs(sorted_keys(fields)) do
    add { ("  .amdhsa_%s %d"):format(name, fields[name]) }
  end
  local lds, scratch = fields.group_segment_fixed_size, fields.private_segment_fixed_size
  add { ".end_amdhsa_kernel", "", METADATA:format(lds, scratch, lanes, lanes, lanes, SGPRS + 6, fields.next_free_vgpr) }
  return lines
end
