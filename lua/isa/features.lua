-- What an instruction set can do, where that is more than having an instruction. C asks for these as FEATURE_NAME.
-- A feature that concerns one format alone is declared in that format's file.
local feature = require("isa.tools.dsl").feature

-- stylua: ignore start
feature("inv_2pi",       { gfx8 = true })                       -- 1/(2 pi) is an inline constant
feature("literal64",     { gfx125 = true })
feature("xnack_mask",    { gfx801 = true, gfx9 = true, gfx10 = false })
feature("lds_direct",    { gfx6 = true, gfx90a = false, gfx11 = false }) -- a first source may come from the LDS
feature("agprs",         { gfx908 = true })
feature("memory_agprs",  { gfx90a = true })                     -- loads and stores reach AGPRs
feature("architected_flat_scratch", { gfx94 = true, gfx11 = true }) -- the hardware sets flat_scratch up
feature("aligned_vgprs", { gfx90a = true, gfx125 = true })      -- a range of VGPRs starts at an even one
feature("wide_bus",      { gfx10 = true })                      -- the constant bus carries two values
feature("vop3_literal",  { gfx10 = true })
feature("vgpr_banks",    { gfx125 = true })                     -- a range may run past v255, into the next bank
feature("setreg_sets_banks", { gfx125 = true, gfx1251 = false }) -- any literal for MODE sets them, whatever the field
feature("expert_scheduling", { gfx12 = true })                  -- mode 2 leaves some dependences to s_wait_alu
feature("wave32",        { gfx10 = true })
feature("wave32_only",   { gfx125 = true })
feature("true16",        { gfx11 = true })                      -- v1.l and v1.h, given -mattr=+real-true16
feature("true16_on",     { gfx11 = true, gfx12 = false })       -- and without it
feature("high_bf16",     { gfx125 = true })                     -- an inline float for a bf16 comes as an f32
feature("smem_two_offsets",  { gfx9 = true })                   -- a scalar load adds both an SGPR and a number
feature("signed_global_index", { gfx125 = true })               -- the VGPR that is added to a scalar base has a sign
feature("mad64_overlap_bug", { gfx11 = true, gfx115 = false })  -- v_mad_u64_u32 must not write over its sources

-- What a kernel descriptor asks for.
feature("flat_sgprs",      { gfx7 = true, gfx94 = false, gfx11 = false }) -- a kernel sets flat_scratch up itself
feature("sgprs_apart",     { gfx8 = true })                     -- vcc and its kin take none of the numbered SGPRs
feature("fixed_sgprs",     { gfx10 = true })                    -- every wave gets all SGPRs
feature("sgprs_by_16",     { gfx9 = true, gfx10 = false })      -- they are handed out in two blocks at a time
feature("unified_vgprs",   { gfx90a = true })                   -- VGPRs and AGPRs share a file of 512
feature("shared_vgprs",    { gfx10 = true, gfx12 = false })     -- between the halves of a wave64
feature("kernarg_preload", { gfx90a = true, gfx125 = true })
feature("preload_prologue", { gfx90a = true })                  -- a wave that preloads starts 256 bytes past the entry
feature("user_sgprs_32",   { gfx125 = true })                   -- and not 16
feature("ieee_mode",       { gfx6 = true, gfx12 = false })      -- MODE has the IEEE and DX10_CLAMP bits
feature("fp16_overflow",   { gfx9 = true })
feature("wgp_mode",        { gfx10 = true, gfx125 = false })    -- a workgroup may span two compute units
feature("prefetch",        { gfx11 = true })                    -- of a kernel's first instructions
feature("long_prefetch",   { gfx12 = true })
feature("round_robin",     { gfx12 = true })
feature("named_barriers",  { gfx125 = true })
feature("lds_64k",         { gfx7 = true })                     -- the LDS of a compute unit, which was 32 KiB
feature("lds_160k",        { gfx950 = true })
feature("lds_320k",        { gfx125 = true })
feature("waves_16",        { gfx103 = true })                   -- on a SIMD, with larger blocks of VGPRs and LDS

-- How a wave starts.
feature("packed_ids",   { gfx90a = true, gfx11 = true })        -- v0 holds a work-item's three ids, 10 bits each
feature("wave_id_sgpr", { gfx94 = true, gfx103 = true, gfx12 = false }) -- the workgroup's info numbers the wave
feature("ids_in_ttmps", { gfx12 = true })                       -- those of the workgroup and the wave
feature("clusters",     { gfx125 = true })                      -- those ids are a cluster's, if the launch has clusters
feature("replay_mode",  { gfx125 = true })                      -- MODE says if XNACK replays several groups of accesses
feature("flat_scratch_address", { gfx9 = true })                -- and not an offset and a size

-- Where results differ from one generation to the next.
feature("keeps_high_half",     { gfx10 = true })                -- of the register, with any 16-bit result of the VALU
feature("gpr_indexing",        { gfx8 = true, gfx10 = false })  -- MODE can add M0 to the numbers of VGPRs
feature("vskip",               { gfx6 = true, gfx10 = false })  -- MODE can make a wave skip vector instructions
feature("small_angles",        { gfx6 = true, gfx9 = false })   -- v_sin and v_cos take at most 256 turns
feature("dot2_ignores_clamp",  { gfx11 = true })
feature("dot2_repeats_constant", { gfx11 = true })              -- an inline one, in both halves of a source
feature("negative_float8_nan", { gfx12 = true, gfx125 = false }) -- conversions have one NaN, and keep an infinity
feature("aligned_dots",        { gfx11 = true })                -- a dot product of floats cuts its terms to one unit
feature("complemented_dots",   { gfx11 = true, gfx12 = false }) -- and subtracts one by its ones' complement
feature("flat_scratch_hwreg",  { gfx10 = true })                -- flat_scratch is a hardware register, not SGPRs
feature("lds_limit_in_m0",     { gfx6 = true, gfx9 = false })   -- and an address in the LDS must be aligned
feature("half_wave_permute",   { gfx10 = true, gfx12 = false }) -- ds_permute stays within each 32 lanes
feature("atomics_ignore_mode", { gfx9 = true, gfx10 = false })  -- in memory, they always flush f32 denormals
feature("ieee_atomics",        { gfx12 = true })                -- they keep denormals, and treat all NaNs alike
feature("shared_scratch",      { gfx125 = true })               -- a flat address names the wave and the lane
feature("wide_lds_addtid",     { gfx125 = true })               -- M0 adds 20 bits to an LDS address, and not 16
feature("aligned_transposes",  { gfx950 = true })               -- their addresses in the LDS must be aligned
feature("transposes_all_lanes", { gfx125 = true })              -- from the LDS, whichever EXEC has
feature("d16_keeps_half",      { gfx9 = true })                 -- a load of one 16-bit component writes only a half

-- How a buffer resource is read.
feature("linear_range",         { gfx8 = true, gfx9 = false })  -- the range limits index * stride + offset
feature("range_by_idxen",       { gfx9 = true, gfx10 = false }) -- it limits the index or the offset, not both
feature("range_skips_soffset",  { gfx9 = true, gfx908 = false, gfx10 = false }) -- measured on gfx950 not to
feature("oob_select",           { gfx10 = true })               -- the resource says what it limits
feature("exact_range",          { gfx908 = true, gfx11 = true }) -- a dword's last byte must be in range too
feature("aligned_scalar_range", { gfx12 = true })               -- SMEM rounds the range down to the size of an access
feature("wide_tid_stride",      { gfx8 = true, gfx10 = false }) -- with ADD_TID, the data format extends the stride
feature("element_size_field",   { gfx6 = true, gfx9 = false })  -- ELEMENT_SIZE gives the bytes of a swizzled element
feature("wide_swizzle",         { gfx11 = true })               -- SWIZZLE_ENABLE does, and the format has 6 bits
feature("stride_scale",         { gfx12 = true })
feature("idxen_drops_tid",      { gfx90a = true })              -- unless it is swizzled; measured on gfx950
feature("one_index_source",     { gfx11 = true })               -- idxen, or else ADD_TID, or else nothing is swizzled
feature("wide_resource",        { gfx125 = true })              -- 57 bits of address, 45 of range, no format

-- How far past a wave's last instruction the hardware fetches.
feature("long_cache_line", { gfx11 = true })                    -- of instructions: 128 bytes, and not 64
feature("fetches_3_lines", { gfx10 = true })
feature("fetches_16_lines", { gfx90a = true })
-- stylua: ignore end
