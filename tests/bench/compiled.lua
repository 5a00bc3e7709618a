-- Kernels as a compiler writes them for gfx942: loops of loads, counted waits and arithmetic, with their descriptors
-- and metadata. They are sound, so the checker follows every path and finds nothing.

local random = math.random

local HEAD = [[
	.text
	.globl	kNUMBER
	.p2align	8
	.type	kNUMBER,@function
kNUMBER:                                ; @kNUMBER
; %bb.0:
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	s_load_dword s8, s[0:1], 0x10
	v_lshlrev_b32_e32 v1, 2, v0
	s_waitcnt lgkmcnt(0)]]

local TAIL = [[
	s_endpgm
.Lfunc_endNUMBER:
	.size	kNUMBER, .Lfunc_endNUMBER-kNUMBER
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel kNUMBER
		.amdhsa_group_segment_fixed_size 4096
		.amdhsa_kernarg_size 20
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 64
		.amdhsa_next_free_sgpr 32
		.amdhsa_accum_offset 64
	.end_amdhsa_kernel]]

local METADATA = [[
  - .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 16, .size: 4, .value_kind: by_value }
    .group_segment_fixed_size: 4096
    .kernarg_segment_align: 8
    .kernarg_segment_size: 20
    .max_flat_workgroup_size: 256
    .name: kNUMBER
    .private_segment_fixed_size: 0
    .sgpr_count: 38
    .symbol: kNUMBER.kd
    .vgpr_count: 64
    .wavefront_size: 64]]

local ARITHMETIC = { "v_add_f32_e32", "v_mul_f32_e32", "v_fmac_f32_e32", "v_and_b32_e32", "v_add_u32_e32" }

---Loads go to v2 to v9, and everything else works in v10 to v63.
local function add_loop(add, label)
  local function arithmetic(count, source)
    for _ = 1, count do
      add(
        "\t%s v%d, v%d, v%d",
        ARITHMETIC[random(#ARITHMETIC)],
        random(10, 63),
        source or random(10, 63),
        random(10, 25)
      )
    end
  end
  add "\ts_mov_b32 s9, 0"
  add("%s:                                ; =>This Inner Loop Header: Depth=1", label)
  local loads = random(2, 7)
  for i = 1, loads do
    add("\tglobal_load_dword v%d, v1, s[4:5] offset:%d", 1 + i, 4 * random(0, 255))
  end
  add("\tds_read_b32 v9, v1 offset:%d", 4 * random(0, 255))
  for i = 1, loads do
    add("\ts_waitcnt vmcnt(%d)", loads - i)
    arithmetic(random(2, 6), 1 + i)
  end
  add "\ts_waitcnt lgkmcnt(0)"
  add("\tv_cmp_lt_f32_e32 vcc, v9, v%d", random(10, 63))
  add "\ts_nop 1"
  add("\tv_cndmask_b32_e32 v%d, v9, v%d, vcc", random(10, 63), random(10, 63))
  add "\ts_and_saveexec_b64 s[10:11], vcc"
  add("\ts_cbranch_execz %s_skip", label)
  arithmetic(random(8, 40))
  add("\tglobal_store_dword v1, v%d, s[6:7]", random(10, 63))
  add("%s_skip:", label)
  add "\ts_or_b64 exec, exec, s[10:11]"
  add "\ts_add_i32 s9, s9, 1"
  add "\ts_cmp_lt_u32 s9, s8"
  add("\ts_cbranch_scc1 %s", label)
end

return function(kernels, loops)
  local lines, metadata = {}, {}
  local function add(form, ...)
    lines[#lines + 1] = form:format(...)
  end
  for number = 1, kernels do
    add("%s", HEAD:gsub("NUMBER", number))
    for loop = 1, loops do
      add_loop(add, (".LBB%d_%d"):format(number, loop))
    end
    add("%s", TAIL:gsub("NUMBER", number))
    metadata[number] = METADATA:gsub("NUMBER", number)
  end
  add("\t.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n%s", table.concat(metadata, "\n"))
  return table.concat(lines, "\n") .. "\n.end_amdgpu_metadata\n"
end
