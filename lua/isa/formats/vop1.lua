-- VOP1: vector ALU instructions with one source.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed, with, shape = dsl.bits, dsl.by, dsl.renamed, dsl.with, valu.shape
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

local vop1 = require "isa.formats.short"("VOP1", {
  src0 = bits(0, 8),
  op = bits(9, 16),
  vdst = bits(17, 24),
  encoding = bits(25, 31):is(0x3f),
}, by { gfx6 = 0x180, gfx8 = 0x140, gfx10 = 0x180 })

vocabulary.numbers "byte_sel"

local b32, f16, f32, f64 = shape "b32 b32", shape "f16 f16", shape "f32 f32", shape "f64 f64"
local alone = { e64 = false, sdwa = false, dpp = false }

-- stylua: ignore start
local nothing = { sdwa = false, dpp = false, exec = false }
vop1("v_nop",       { dpp = by { gfx8 = true, gfx11 = false }, exec = false }, { gfx6 = 0x00 })
vop1("v_clrexcp",   nothing, { gfx6 = 0x41, gfx8 = 0x35, gfx10 = 0x41, gfx11 = false })
vop1("v_pipeflush", nothing, { gfx10 = 0x1b })

-- Moves
local from_vgpr = src("b32", { accepts = "vgpr" })
local relative_source = { dst "b32", from_vgpr, reads "m0", sdwa = by { gfx8 = false, gfx10 = true } }
relative_source.dpp = relative_source.sdwa
local relative_result = with(relative_source, {})
relative_result[2] = src "b32"
local function swap(type, details)
  local other = acc(type, { source = true, accepts = "vgpr" })
  return with({ acc(type), other, sdwa = false, dpp = false, is = "accumulates" }, details)
end
local function row_options(zero_sets)
  return { { "bound_ctrl", "op_sel.1", zero_sets = zero_sets }, { "fi", "op_sel.0" } }
end
local row_swap = swap("b32", { options = by { gfx950 = row_options(true), gfx125 = row_options(false) } })
local to_sgpr = { dst("b32", { accepts = accepts.one_lane }), src("b32", { accepts = "vgpr lds_direct" }) }
local agpr = { accepts = "agpr" }
vop1("v_mov_b32",             b32,                                                 { gfx6 = 0x01 })
vop1("v_mov_b16",             shape("b16 b16", { true16_only = true }),            { gfx11 = 0x1c })
vop1("v_mov_b64",             shape "b64 b64",                                     { gfx94 = 0x38, gfx125 = 0x1d })
vop1("v_readfirstlane_b32",   with(to_sgpr, alone),                                { gfx6 = 0x02, is = "read_lane" })
vop1("v_accvgpr_mov_b32",     with({ dst("b32", agpr), src("b32", agpr) }, alone), { gfx90a = 0x52 })
vop1("v_movreld_b32",         relative_result, { gfx6 = 0x42, gfx8 = 0x36, gfx9 = false, gfx10 = 0x42, is = "indexed" })
vop1("v_movrels_b32",         relative_source, { gfx6 = 0x43, gfx8 = 0x37, gfx9 = false, gfx10 = 0x43, is = "indexed" })
vop1("v_movrelsd_b32",        relative_source, { gfx6 = 0x44, gfx8 = 0x38, gfx9 = false, gfx10 = 0x44, is = "indexed" })
vop1("v_movrelsd_2_b32",      relative_source,                                     { gfx10 = 0x48, is = "indexed" })
vop1("v_swap_b32",            swap("b32", alone),                                  { gfx9 = 0x51, gfx10 = 0x65 })
vop1("v_swap_b16",            swap("b16", with(alone, { true16_only = true })),    { gfx11 = 0x66 })
vop1("v_swaprel_b32",         swap("b32", with(alone, { reads "m0" })), { gfx10 = 0x68, is = "indexed accumulates" })
vop1("v_permlane64_b32",      with({ dst "b32", from_vgpr }, alone),               { gfx11 = 0x67, is = "permlane" })
vop1("v_permlane16_swap_b32", row_swap, { gfx950 = 0x59, gfx125 = 0x49, is = "permlane accumulates" })
vop1("v_permlane32_swap_b32", row_swap, { gfx950 = 0x5a, is = "permlane accumulates" })

-- Bits
vop1("v_not_b32",   b32,             { gfx6 = 0x37, gfx8 = 0x2b, gfx10 = 0x37 })
vop1("v_not_b16",   shape "b16 b16", { gfx11 = 0x69 })
vop1("v_bfrev_b32", b32,             { gfx6 = 0x38, gfx8 = 0x2c, gfx10 = 0x38 })
vop1("v_ffbh_u32",  shape "i32 u32", { gfx6 = 0x39, gfx8 = 0x2d, gfx10 = 0x39, gfx11 = renamed "v_clz_i32_u32" })
vop1("v_ffbl_b32",  shape "i32 b32", { gfx6 = 0x3a, gfx8 = 0x2e, gfx10 = 0x3a, gfx11 = renamed "v_ctz_i32_b32" })
vop1("v_ffbh_i32",  shape "i32 i32", { gfx6 = 0x3b, gfx8 = 0x2f, gfx10 = 0x3b, gfx11 = renamed "v_cls_i32" })
vop1("v_prng_b32",  b32,             { gfx950 = 0x58, gfx125 = 0x4b })
vop1("v_screen_partition_4se_b32", b32,             { gfx9 = 0x37, gfx10 = false })

-- Conversions. Some with an integer result take an output modifier all the same.
local no_constant = by { gfx6 = accepts.sreg .. " vgpr lds_direct", gfx8 = false }
local from_f16 = { dst "f32", src("f16", { long_accepts = no_constant }) }
local omod = { omod = true }
local function widening(types) return shape(types, { dpp = by { gfx8 = true, gfx10 = false, gfx1251 = true } }) end
vop1("v_cvt_i32_f64",      shape("i32 f64", omod), { gfx6 = 0x03 })
vop1("v_cvt_f64_i32",      widening "f64 i32",     { gfx6 = 0x04 })
vop1("v_cvt_f32_i32",      shape "f32 i32",        { gfx6 = 0x05 })
vop1("v_cvt_f32_u32",      shape "f32 u32",        { gfx6 = 0x06 })
vop1("v_cvt_u32_f32",      shape("u32 f32", omod), { gfx6 = 0x07 })
vop1("v_cvt_i32_f32",      shape("i32 f32", omod), { gfx6 = 0x08 })
vop1("v_cvt_f16_f32",      shape "f16 f32",        { gfx6 = 0x0a })
vop1("v_cvt_f32_f16",      from_f16,               { gfx6 = 0x0b })
vop1("v_cvt_rpi_i32_f32",  shape "i32 f32",        { gfx6 = 0x0c, gfx11 = renamed "v_cvt_nearest_i32_f32" })
vop1("v_cvt_flr_i32_f32",  shape "i32 f32",        { gfx6 = 0x0d, gfx11 = renamed "v_cvt_floor_i32_f32" })
vop1("v_cvt_off_f32_i4",   shape "f32 i32",        { gfx6 = 0x0e })
vop1("v_cvt_f32_f64",      shape "f32 f64",        { gfx6 = 0x0f })
vop1("v_cvt_f64_f32",      widening "f64 f32",     { gfx6 = 0x10 })
vop1("v_cvt_f32_ubyte0",   shape "f32 u32",        { gfx6 = 0x11 })
vop1("v_cvt_f32_ubyte1",   shape "f32 u32",        { gfx6 = 0x12 })
vop1("v_cvt_f32_ubyte2",   shape "f32 u32",        { gfx6 = 0x13 })
vop1("v_cvt_f32_ubyte3",   shape "f32 u32",        { gfx6 = 0x14 })
vop1("v_cvt_u32_f64",      shape("u32 f64", omod), { gfx6 = 0x15 })
vop1("v_cvt_f64_u32",      widening "f64 u32",     { gfx6 = 0x16 })
vop1("v_cvt_f16_u16",      shape "f16 u16",        { gfx8 = 0x39, gfx10 = 0x50 })
vop1("v_cvt_f16_i16",      shape "f16 i16",        { gfx8 = 0x3a, gfx10 = 0x51 })
vop1("v_cvt_u16_f16",      shape("u16 f16", omod), { gfx8 = 0x3b, gfx10 = 0x52 })
vop1("v_cvt_i16_f16",      shape("i16 f16", omod), { gfx8 = 0x3c, gfx10 = 0x53 })
vop1("v_cvt_norm_i16_f16", shape("i16 f16", omod), { gfx9 = 0x4d, gfx10 = 0x63 })
vop1("v_cvt_norm_u16_f16", shape("u16 f16", omod), { gfx9 = 0x4e, gfx10 = 0x64 })
vop1("v_cvt_i32_i16",      shape "i32 i16",        { gfx11 = 0x6a })
vop1("v_cvt_u32_u16",      shape "u32 u16",        { gfx11 = 0x6b })
vop1("v_sat_pk_u8_i16",    shape("b16 b32", { rules = "constant_bus f32_for_f16" }), { gfx9 = 0x4f, gfx10 = 0x62 })
vop1("v_sat_pk4_i4_i8",    shape "b16 b32",        { gfx125 = 0x73 })
vop1("v_sat_pk4_u4_u8",    shape "b16 b32",        { gfx125 = 0x74 })

-- From bf16 and the 8-bit floats. gfx942 picks the bytes with SDWA, and gfx12 with byte_sel or op_sel.
local on_cdna, on_gfx125 = by { gfx94 = true, gfx12 = false }, by { gfx125 = true, gfx12 = false }
local plain = { clamp = on_cdna, omod = on_cdna }
local byte_sel = by { gfx12 = "op_sel.1 op_sel.0" }
local function half_of(types, details)
  return shape(types, with(with(plain, { op_sel = by { gfx12 = true } }), details or {}))
end
local single = shape("f32 b32", with(plain, { byte_sel = byte_sel, whole_dst = true }))
local single_fp8 = with(single, { clamp = by { gfx94 = true, gfx12 = on_gfx125 } })
local pair = with({ dst("f32", { count = 2 }), by { gfx94 = src "b32", gfx12 = src "raw16" } }, plain)
pair.op_sel, pair.sdwa, pair.whole_dst, pair.dpp = by { gfx12 = true }, true, true, on_cdna
local result_half = { "op_sel.0 op_sel.3", unusable = 1 }
local narrow = half_of("f16 b32", { byte_sel = byte_sel, op_sel = with(result_half, { true16 = result_half }) })
vop1("v_cvt_f32_bf16",   half_of "f32 bf16",  { gfx950 = 0x5b, gfx125 = 0x72 })
vop1("v_cvt_f32_fp8",    single_fp8,          { gfx942 = 0x54, gfx12 = 0x6c })
vop1("v_cvt_f32_bf8",    single,              { gfx942 = 0x55, gfx12 = 0x6d })
vop1("v_cvt_pk_f32_fp8", pair,                { gfx942 = 0x56, gfx12 = 0x6e })
vop1("v_cvt_pk_f32_bf8", pair,                { gfx942 = 0x57, gfx12 = 0x6f })
vop1("v_cvt_pk_f16_fp8", half_of "v2f16 b16", { gfx125 = 0x75 })
vop1("v_cvt_pk_f16_bf8", half_of "v2f16 b16", { gfx125 = 0x76 })
vop1("v_cvt_f16_fp8",    narrow,              { gfx125 = 0x77 })
vop1("v_cvt_f16_bf8",    narrow,              { gfx125 = 0x78 })

-- Rounding and the parts of a float
vop1("v_trunc_f16",         f16,                    { gfx8 = 0x46, gfx10 = 0x5d })
vop1("v_trunc_f32",         f32,                    { gfx6 = 0x21, gfx8 = 0x1c, gfx10 = 0x21 })
vop1("v_trunc_f64",         f64,                    { gfx7 = 0x17 })
vop1("v_ceil_f16",          f16,                    { gfx8 = 0x45, gfx10 = 0x5c })
vop1("v_ceil_f32",          f32,                    { gfx6 = 0x22, gfx8 = 0x1d, gfx10 = 0x22 })
vop1("v_ceil_f64",          f64,                    { gfx7 = 0x18 })
vop1("v_rndne_f16",         f16,                    { gfx8 = 0x47, gfx10 = 0x5e })
vop1("v_rndne_f32",         f32,                    { gfx6 = 0x23, gfx8 = 0x1e, gfx10 = 0x23 })
vop1("v_rndne_f64",         f64,                    { gfx7 = 0x19 })
vop1("v_floor_f16",         f16,                    { gfx8 = 0x44, gfx10 = 0x5b })
vop1("v_floor_f32",         f32,                    { gfx6 = 0x24, gfx8 = 0x1f, gfx10 = 0x24 })
vop1("v_floor_f64",         f64,                    { gfx7 = 0x1a })
vop1("v_fract_f16",         f16,                    { gfx8 = 0x48, gfx10 = 0x5f })
vop1("v_fract_f32",         f32,                    { gfx6 = 0x20, gfx8 = 0x1b, gfx10 = 0x20 })
vop1("v_fract_f64",         f64,                    { gfx6 = 0x3e, gfx8 = 0x32, gfx10 = 0x3e })
vop1("v_frexp_mant_f16",    f16,                    { gfx8 = 0x42, gfx10 = 0x59 })
vop1("v_frexp_mant_f32",    f32,                    { gfx6 = 0x40, gfx8 = 0x34, gfx10 = 0x40 })
vop1("v_frexp_mant_f64",    f64,                    { gfx6 = 0x3d, gfx8 = 0x31, gfx10 = 0x3d })
vop1("v_frexp_exp_i16_f16", shape("i16 f16", omod), { gfx8 = 0x43, gfx10 = 0x5a })
vop1("v_frexp_exp_i32_f32", shape "i32 f32",        { gfx6 = 0x3f, gfx8 = 0x33, gfx10 = 0x3f })
vop1("v_frexp_exp_i32_f64", shape("i32 f64", omod), { gfx6 = 0x3c, gfx8 = 0x30, gfx10 = 0x3c })

-- Transcendental functions
local no_dpp_f64, bf16 = shape("f64 f64", { dpp = by { gfx1251 = false } }), shape("bf16 bf16", plain)
vop1("v_exp_f32",        f32,        { gfx6 = 0x25, gfx8 = 0x20, gfx10 = 0x25, is = "trans" })
vop1("v_log_f32",        f32,        { gfx6 = 0x27, gfx8 = 0x21, gfx10 = 0x27, is = "trans" })
vop1("v_rcp_f32",        f32,        { gfx6 = 0x2a, gfx8 = 0x22, gfx10 = 0x2a, is = "trans" })
vop1("v_rcp_iflag_f32",  f32,        { gfx6 = 0x2b, gfx8 = 0x23, gfx10 = 0x2b, is = "trans" })
vop1("v_rsq_f32",        f32,        { gfx6 = 0x2e, gfx8 = 0x24, gfx10 = 0x2e, is = "trans" })
vop1("v_sqrt_f32",       f32,        { gfx6 = 0x33, gfx8 = 0x27, gfx10 = 0x33, is = "trans" })
vop1("v_sin_f32",        f32,        { gfx6 = 0x35, gfx8 = 0x29, gfx10 = 0x35, is = "trans" })
vop1("v_cos_f32",        f32,        { gfx6 = 0x36, gfx8 = 0x2a, gfx10 = 0x36, is = "trans" })
vop1("v_rcp_f64",        no_dpp_f64, { gfx6 = 0x2f, gfx8 = 0x25, gfx10 = 0x2f, is = "trans" })
vop1("v_rsq_f64",        no_dpp_f64, { gfx6 = 0x31, gfx8 = 0x26, gfx10 = 0x31, is = "trans" })
vop1("v_sqrt_f64",       no_dpp_f64, { gfx6 = 0x34, gfx8 = 0x28, gfx10 = 0x34, is = "trans" })
vop1("v_tanh_f32",       f32,        { gfx125 = 0x1e, is = "trans" })
vop1("v_tanh_f16",       f16,        { gfx125 = 0x1f, is = "trans" })
vop1("v_tanh_bf16",      bf16,       { gfx125 = 0x4a, is = "trans" })
vop1("v_rcp_f16",        f16,        { gfx8 = 0x3d, gfx10 = 0x54, is = "trans" })
vop1("v_sqrt_f16",       f16,        { gfx8 = 0x3e, gfx10 = 0x55, is = "trans" })
vop1("v_rsq_f16",        f16,        { gfx8 = 0x3f, gfx10 = 0x56, is = "trans" })
vop1("v_log_f16",        f16,        { gfx8 = 0x40, gfx10 = 0x57, is = "trans" })
vop1("v_exp_f16",        f16,        { gfx8 = 0x41, gfx10 = 0x58, is = "trans" })
vop1("v_sin_f16",        f16,        { gfx8 = 0x49, gfx10 = 0x60, is = "trans" })
vop1("v_cos_f16",        f16,        { gfx8 = 0x4a, gfx10 = 0x61, is = "trans" })
vop1("v_rcp_bf16",       bf16,       { gfx125 = 0x79, is = "trans" })
vop1("v_sqrt_bf16",      bf16,       { gfx125 = 0x7a, is = "trans" })
vop1("v_rsq_bf16",       bf16,       { gfx125 = 0x7b, is = "trans" })
vop1("v_log_bf16",       bf16,       { gfx125 = 0x7c, is = "trans" })
vop1("v_exp_bf16",       bf16,       { gfx125 = 0x7d, is = "trans" })
vop1("v_sin_bf16",       bf16,       { gfx125 = 0x7e, is = "trans" })
vop1("v_cos_bf16",       bf16,       { gfx125 = 0x7f, is = "trans" })
vop1("v_log_legacy_f32", f32,        { gfx7 = 0x45, gfx8 = 0x4c, gfx10 = false, is = "trans" })
vop1("v_exp_legacy_f32", f32,        { gfx7 = 0x46, gfx8 = 0x4b, gfx10 = false, is = "trans" })
vop1("v_log_clamp_f32",  f32,        { gfx6 = 0x26, gfx8 = false, is = "trans" })
vop1("v_rcp_clamp_f32",  f32,        { gfx6 = 0x28, gfx8 = false, is = "trans" })
vop1("v_rcp_legacy_f32", f32,        { gfx6 = 0x29, gfx8 = false, is = "trans" })
vop1("v_rsq_clamp_f32",  f32,        { gfx6 = 0x2c, gfx8 = false, is = "trans" })
vop1("v_rsq_legacy_f32", f32,        { gfx6 = 0x2d, gfx8 = false, is = "trans" })
vop1("v_rcp_clamp_f64",  f64,        { gfx6 = 0x30, gfx8 = false, is = "trans" })
vop1("v_rsq_clamp_f64",  f64,        { gfx6 = 0x32, gfx8 = false, is = "trans" })
-- stylua: ignore end
