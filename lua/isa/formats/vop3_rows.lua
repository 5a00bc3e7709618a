-- The arithmetic that has no shorter form than VOP3. Its conversions are in vop3_conversions.lua.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vocabulary = require "isa.tools.vocabulary"
local vop3 = require "isa.formats.vop3"
local by, called, renamed, with, shape = dsl.by, dsl.called, dsl.renamed, dsl.with, valu.shape
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

vocabulary.numbers("bitop3", "truth_table")

local function ternary(type, details)
  return shape((type .. " "):rep(4), details)
end

local function binary(type, details)
  return shape((type .. " "):rep(3), details)
end

local saturating, no_dpp, halves = { clamp = true }, { dpp = false }, { clamp = true, op_sel = true }
local b32, i32, u32, f32 = ternary "b32", ternary "i32", ternary "u32", ternary "f32"
local f16, i16, u16 = ternary("f16", halves), ternary("i16", halves), ternary("u16", halves)

-- stylua: ignore start
-- Floats
vop3("v_mad_legacy_f32", f32, { gfx6 = 0x140, gfx8 = 0x1c0, gfx94 = false, gfx10 = 0x140, gfx103 = false })
vop3("v_mad_f32",        f32, { gfx6 = 0x141, gfx8 = 0x1c1, gfx94 = false, gfx10 = 0x141, gfx103 = false })
vop3("v_fma_legacy_f32", ternary("f32", no_dpp),       { gfx103 = 0x140, gfx11 = renamed("v_fma_dx9_zero_f32", 0x209) })
vop3("v_fma_f32",        f32,                          { gfx6 = 0x14b, gfx8 = 0x1cb, gfx10 = 0x14b, gfx11 = 0x213 })
vop3("v_fma_f64",        ternary "f64",                { gfx6 = 0x14c, gfx8 = 0x1cc, gfx10 = 0x14c, gfx11 = 0x214 })
vop3("v_mullit_f32",     f32,                          { gfx6 = 0x150, gfx8 = false, gfx10 = 0x150, gfx11 = 0x218 })
vop3("v_ldexp_f64",      shape "f64 f64 i32",          { gfx6 = 0x168, gfx8 = 0x284, gfx10 = 0x168, gfx11 = 0x32b })
vop3("v_trig_preop_f64", shape("f64 f64 u32", no_dpp), { gfx6 = 0x174, gfx8 = 0x292, gfx10 = 0x174, gfx11 = 0x32f })
vop3("v_cubeid_f32",     f32,                          { gfx6 = 0x144, gfx8 = 0x1c4, gfx10 = 0x144, gfx11 = 0x20c })
vop3("v_cubesc_f32",     f32,                          { gfx6 = 0x145, gfx8 = 0x1c5, gfx10 = 0x145, gfx11 = 0x20d })
vop3("v_cubetc_f32",     f32,                          { gfx6 = 0x146, gfx8 = 0x1c6, gfx10 = 0x146, gfx11 = 0x20e })
vop3("v_cubema_f32",     f32,                          { gfx6 = 0x147, gfx8 = 0x1c7, gfx10 = 0x147, gfx11 = 0x20f })

-- The steps of a division. v_div_scale tells v_div_fmas through VCC whether it has scaled.
local function scale(type) return { dst(type), valu.mask_out, src(type), src(type), src(type) } end
local fmas32, fmas64 = ternary("f32", { reads "vcc", dpp = false }), ternary("f64", { reads "vcc" })
vop3("v_div_scale_f32", with(scale "f32", no_dpp), { gfx6 = 0x16d, gfx8 = 0x1e0, gfx10 = 0x16d, gfx11 = 0x2fc })
vop3("v_div_scale_f64", scale "f64",   { gfx6 = 0x16e, gfx8 = 0x1e1, gfx10 = 0x16e, gfx11 = 0x2fd })
vop3("v_div_fmas_f32",  fmas32,        { gfx6 = 0x16f, gfx8 = 0x1e2, gfx10 = 0x16f, gfx11 = 0x237, is = "div_fmas" })
vop3("v_div_fmas_f64",  fmas64,        { gfx6 = 0x170, gfx8 = 0x1e3, gfx10 = 0x170, gfx11 = 0x238, is = "div_fmas" })
vop3("v_div_fixup_f32", ternary("f32", no_dpp), { gfx6 = 0x15f, gfx8 = 0x1de, gfx10 = 0x15f, gfx11 = 0x227 })
vop3("v_div_fixup_f64", ternary "f64", { gfx6 = 0x160, gfx8 = 0x1df, gfx10 = 0x160, gfx11 = 0x228 })

-- gfx9 gave these op_sel under new opcodes, and kept the old ones as "legacy".
vop3("v_mad_f16",              f16,                        { gfx8 = 0x1ea, gfx9 = 0x203, gfx10 = false })
vop3("v_mad_legacy_f16",       ternary("f16", saturating), { gfx9 = 0x1ea, gfx10 = false })
vop3("v_mad_u16",              u16,                        { gfx8 = 0x1eb, gfx9 = 0x204, gfx10 = 0x340, gfx11 = 0x241 })
vop3("v_mad_legacy_u16",       ternary("u16", saturating), { gfx9 = 0x1eb, gfx10 = false })
vop3("v_mad_i16",              i16,                        { gfx8 = 0x1ec, gfx9 = 0x205, gfx10 = 0x35e, gfx11 = 0x253 })
vop3("v_mad_legacy_i16",       ternary("i16", saturating), { gfx9 = 0x1ec, gfx10 = false })
vop3("v_fma_f16",              f16,                        { gfx8 = 0x1ee, gfx9 = 0x206, gfx10 = 0x34b, gfx11 = 0x248 })
vop3("v_fma_legacy_f16",       ternary("f16", saturating), { gfx9 = 0x1ee, gfx10 = false })
vop3("v_div_fixup_f16",        f16,                        { gfx8 = 0x1ef, gfx9 = 0x207, gfx10 = 0x35f, gfx11 = 0x254 })
vop3("v_div_fixup_legacy_f16", ternary("f16", saturating), { gfx9 = 0x1ef, gfx10 = false })

local dot_halves = { clamp = false, omod = false, op_sel = { "op_sel", unusable = 3 } }
vop3("v_dot2_f16_f16",   shape("f16 v2f16 v2f16 f16", dot_halves),     { gfx11 = 0x266, gfx125 = false })
vop3("v_dot2_bf16_bf16", shape("bf16 v2bf16 v2bf16 bf16", dot_halves), { gfx11 = 0x267, gfx125 = false })

-- Transcendental functions of a scalar, into an SGPR
local function of_scalar(type)
  local result = dst(type, { accepts = "sgpr vcc special m0 null status", whole = true })
  local source = src(type, { accepts = by { gfx12 = accepts.ssrc, gfx125 = accepts.src }, whole = true })
  return { result, source, dpp = false, exec = false }
end
vop3("v_s_exp_f32",  of_scalar "f32", { gfx12 = 0x280, is = "trans" })
vop3("v_s_exp_f16",  of_scalar "f16", { gfx12 = 0x281, is = "trans" })
vop3("v_s_log_f32",  of_scalar "f32", { gfx12 = 0x282, is = "trans" })
vop3("v_s_log_f16",  of_scalar "f16", { gfx12 = 0x283, is = "trans" })
vop3("v_s_rcp_f32",  of_scalar "f32", { gfx12 = 0x284, is = "trans" })
vop3("v_s_rcp_f16",  of_scalar "f16", { gfx12 = 0x285, is = "trans" })
vop3("v_s_rsq_f32",  of_scalar "f32", { gfx12 = 0x286, is = "trans" })
vop3("v_s_rsq_f16",  of_scalar "f16", { gfx12 = 0x287, is = "trans" })
vop3("v_s_sqrt_f32", of_scalar "f32", { gfx12 = 0x288, is = "trans" })
vop3("v_s_sqrt_f16", of_scalar "f16", { gfx12 = 0x289, is = "trans" })

-- Minima and maxima. From gfx12 on, the float ones that prefer a number to a NaN say "num".
vop3("v_min3_f32",   f32,
     { gfx6 = 0x151, gfx8 = 0x1d0, gfx10 = 0x151, gfx11 = 0x219, gfx12 = renamed("v_min3_num_f32", 0x229) })
vop3("v_max3_f32",   f32,
     { gfx6 = 0x154, gfx8 = 0x1d3, gfx10 = 0x154, gfx11 = 0x21c, gfx12 = renamed("v_max3_num_f32", 0x22a) })
vop3("v_med3_f32",   f32,
     { gfx6 = 0x157, gfx8 = 0x1d6, gfx10 = 0x157, gfx11 = 0x21f, gfx12 = renamed("v_med3_num_f32", 0x231) })
vop3("v_min3_i32",   i32, { gfx6 = 0x152, gfx8 = 0x1d1, gfx10 = 0x152, gfx11 = 0x21a })
vop3("v_max3_i32",   i32, { gfx6 = 0x155, gfx8 = 0x1d4, gfx10 = 0x155, gfx11 = 0x21d })
vop3("v_med3_i32",   i32, { gfx6 = 0x158, gfx8 = 0x1d7, gfx10 = 0x158, gfx11 = 0x220 })
vop3("v_min3_u32",   u32, { gfx6 = 0x153, gfx8 = 0x1d2, gfx10 = 0x153, gfx11 = 0x21b })
vop3("v_max3_u32",   u32, { gfx6 = 0x156, gfx8 = 0x1d5, gfx10 = 0x156, gfx11 = 0x21e })
vop3("v_med3_u32",   u32, { gfx6 = 0x159, gfx8 = 0x1d8, gfx10 = 0x159, gfx11 = 0x221 })
vop3("v_min3_f16",   f16, { gfx9 = 0x1f4, gfx10 = 0x351, gfx11 = 0x249, gfx12 = renamed("v_min3_num_f16", 0x22b) })
vop3("v_max3_f16",   f16, { gfx9 = 0x1f7, gfx10 = 0x354, gfx11 = 0x24c, gfx12 = renamed("v_max3_num_f16", 0x22c) })
vop3("v_med3_f16",   f16, { gfx9 = 0x1fa, gfx10 = 0x357, gfx11 = 0x24f, gfx12 = renamed("v_med3_num_f16", 0x232) })
vop3("v_min3_i16",   i16, { gfx9 = 0x1f5, gfx10 = 0x352, gfx11 = 0x24a })
vop3("v_max3_i16",   i16, { gfx9 = 0x1f8, gfx10 = 0x355, gfx11 = 0x24d })
vop3("v_med3_i16",   i16, { gfx9 = 0x1fb, gfx10 = 0x358, gfx11 = 0x250 })
vop3("v_min3_u16",   u16, { gfx9 = 0x1f6, gfx10 = 0x353, gfx11 = 0x24b })
vop3("v_max3_u16",   u16, { gfx9 = 0x1f9, gfx10 = 0x356, gfx11 = 0x24e })
vop3("v_med3_u16",   u16, { gfx9 = 0x1fc, gfx10 = 0x359, gfx11 = 0x251 })
vop3("v_maxmin_f32", f32, { gfx11 = 0x25e, gfx12 = renamed("v_maxmin_num_f32", 0x269) })
vop3("v_minmax_f32", f32, { gfx11 = 0x25f, gfx12 = renamed("v_minmax_num_f32", 0x268) })
vop3("v_maxmin_f16", f16, { gfx11 = 0x260, gfx12 = renamed("v_maxmin_num_f16", 0x26b) })
vop3("v_minmax_f16", f16, { gfx11 = 0x261, gfx12 = renamed("v_minmax_num_f16", 0x26a) })
vop3("v_maxmin_u32", u32, { gfx11 = 0x262 })
vop3("v_minmax_u32", u32, { gfx11 = 0x263 })
vop3("v_maxmin_i32", i32, { gfx11 = 0x264 })
vop3("v_minmax_i32", i32, { gfx11 = 0x265 })

vop3("v_minimum_f16",        binary("f16", halves),      { gfx12 = 0x367 })
vop3("v_maximum_f16",        binary("f16", halves),      { gfx12 = 0x368 })
vop3("v_minimum_f32",        binary "f32",               { gfx12 = 0x365 })
vop3("v_maximum_f32",        binary "f32",               { gfx12 = 0x366 })
vop3("v_minimum_f64",        binary "f64",               { gfx12 = 0x341 })
vop3("v_maximum_f64",        binary "f64",               { gfx12 = 0x342 })
vop3("v_minimum3_f32",       f32,                        { gfx950 = 0x2a8, gfx12 = 0x22d })
vop3("v_maximum3_f32",       f32,                        { gfx950 = 0x2a9, gfx12 = 0x22e })
vop3("v_minimummaximum_f32", f32,                        { gfx12 = 0x26c })
vop3("v_maximumminimum_f32", f32,                        { gfx12 = 0x26d })
vop3("v_minimum3_f16",       f16,                        { gfx12 = 0x22f })
vop3("v_maximum3_f16",       f16,                        { gfx12 = 0x230 })
vop3("v_minimummaximum_f16", f16,                        { gfx12 = 0x26e })
vop3("v_maximumminimum_f16", f16,                        { gfx12 = 0x26f })
vop3("v_min_u64",            binary "u64",               { gfx125 = 0x318 })
vop3("v_max_u64",            binary "u64",               { gfx125 = 0x319 })
vop3("v_min_i64",            binary "i64",               { gfx125 = 0x31a })
vop3("v_max_i64",            binary "i64",               { gfx125 = 0x31b })
vop3("v_add_max_i32",        ternary("i32", saturating), { gfx125 = 0x25e })
vop3("v_add_min_i32",        ternary("i32", saturating), { gfx125 = 0x260 })
vop3("v_add_max_u32",        ternary("u32", saturating), { gfx125 = 0x25f })
vop3("v_add_min_u32",        ternary("u32", saturating), { gfx125 = 0x261 })

-- Integer sums and products
local quarter_rate = { dpp = by { gfx11 = false, gfx1251 = true }, wide = true }
local function mad64(sum, factor)
  return { dst(sum), valu.mask_out, src(factor), src(factor), src(sum), clamp = true }
end
vop3("v_add_i32",        binary("i32", saturating),
     { gfx9 = 0x29c, gfx10 = called("v_add_nc_i32", 0x37f), gfx11 = 0x326, alias = by { gfx11 = "v_add_i32" } })
vop3("v_sub_i32",        binary("i32", saturating),
     { gfx9 = 0x29d, gfx10 = called("v_sub_nc_i32", 0x376), gfx11 = 0x325, alias = by { gfx11 = "v_sub_i32" } })
vop3("v_add_i16",        binary("i16", halves),        { gfx9 = 0x29e, gfx10 = called("v_add_nc_i16", 0x30d) })
vop3("v_sub_i16",        binary("i16", halves),        { gfx9 = 0x29f, gfx10 = called("v_sub_nc_i16", 0x30e) })
vop3("v_add3_u32",       u32, { gfx9 = 0x1ff, gfx10 = 0x36d, gfx11 = 0x255, alias = by { gfx11 = "v_add3_nc_u32" } })
vop3("v_xad_u32",        u32, { gfx9 = 0x1f3, gfx10 = 0x345, gfx11 = 0x245, alias = by { gfx11 = "v_xor_add_u32" } })
vop3("v_lshl_add_u32",   u32, { gfx9 = 0x1fd, gfx10 = 0x346, gfx11 = 0x246, counts = { mask = 0x1f, 2 } })
vop3("v_add_lshl_u32",   u32, { gfx9 = 0x1fe, gfx10 = 0x347, gfx11 = 0x247, counts = { mask = 0x1f, 3 } })
vop3("v_lshl_add_u64",   shape "u64 u64 u32 u64",      { gfx94 = 0x208, gfx125 = 0x252, counts = { mask = 0x07, 2 } })
vop3("v_mul_lo_u32",     binary("u32", quarter_rate),  { gfx6 = 0x169, gfx8 = 0x285, gfx10 = 0x169, gfx11 = 0x32c })
vop3("v_mul_hi_u32",     binary("u32", quarter_rate),  { gfx6 = 0x16a, gfx8 = 0x286, gfx10 = 0x16a, gfx11 = 0x32d })
vop3("v_mul_lo_i32",     binary "i32",                 { gfx6 = 0x16b, gfx8 = 0x285, gfx10 = 0x16b, gfx103 = false })
vop3("v_mul_hi_i32",     binary("i32", quarter_rate),  { gfx6 = 0x16c, gfx8 = 0x287, gfx10 = 0x16c, gfx11 = 0x32e })
vop3("v_mad_i32_i24",    ternary("i32", saturating),   { gfx6 = 0x142, gfx8 = 0x1c2, gfx10 = 0x142, gfx11 = 0x20a })
vop3("v_mad_u32_u24",    ternary("u32", saturating),   { gfx6 = 0x143, gfx8 = 0x1c3, gfx10 = 0x143, gfx11 = 0x20b })
vop3("v_mad_u32",        ternary("u32", quarter_rate), { gfx125 = 0x235 })
vop3("v_mad_u32_u16",    shape("u32 u16 u16 u32", halves), { gfx9 = 0x1f1, gfx10 = 0x373, gfx11 = 0x259 })
vop3("v_mad_i32_i16",    shape("i32 i16 i16 i32", halves), { gfx9 = 0x1f2, gfx10 = 0x375, gfx11 = 0x25a })
vop3("v_mad_u64_u32",    mad64("u64", "u32"),
     { gfx7 = 0x176, gfx8 = 0x1e8, gfx10 = 0x176, gfx11 = 0x2fe, gfx12 = renamed "v_mad_co_u64_u32" })
vop3("v_mad_i64_i32",    mad64("i64", "i32"),
     { gfx7 = 0x177, gfx8 = 0x1e9, gfx10 = 0x177, gfx11 = 0x2ff, gfx12 = renamed "v_mad_co_i64_i32" })
vop3("v_mad_nc_u64_u32", shape("u64 u32 u32 u64", saturating), { gfx125 = 0x2fa })
vop3("v_mad_nc_i64_i32", shape("i64 i32 i32 i64", saturating), { gfx125 = 0x2fb })

-- Sums of absolute differences
local sad, quad_sad = shape("u32 b32 b32 u32", saturating), shape("b64 b64 b32 b64", { clamp = true, dpp = false })
local sad16 = with(sad, { rules = "constant_bus f32_for_f16" })
vop3("v_sad_u8",          sad,      { gfx6 = 0x15a, gfx8 = 0x1d9, gfx10 = 0x15a, gfx11 = 0x222 })
vop3("v_sad_hi_u8",       sad,      { gfx6 = 0x15b, gfx8 = 0x1da, gfx10 = 0x15b, gfx11 = 0x223 })
vop3("v_sad_u16",         sad16,    { gfx6 = 0x15c, gfx8 = 0x1db, gfx10 = 0x15c, gfx11 = 0x224 })
vop3("v_sad_u32",         sad,      { gfx6 = 0x15d, gfx8 = 0x1dc, gfx10 = 0x15d, gfx11 = 0x225 })
vop3("v_msad_u8",         sad,      { gfx6 = 0x171, gfx8 = 0x1e4, gfx10 = 0x171, gfx11 = 0x239 })
vop3("v_qsad_pk_u16_u8",  quad_sad, { gfx7 = 0x172, gfx8 = 0x1e5, gfx10 = 0x172, gfx11 = 0x23a })
vop3("v_mqsad_pk_u16_u8", quad_sad, { gfx6 = 0x173, gfx8 = 0x1e6, gfx10 = 0x173, gfx11 = 0x23b })
vop3("v_mqsad_u32_u8",    shape("b128 b64 b32 b128", { clamp = true, dpp = false }),
     { gfx7 = 0x175, gfx8 = 0x1e7, gfx10 = 0x175, gfx11 = 0x23d })
vop3("v_lerp_u8",         b32,      { gfx6 = 0x14d, gfx8 = 0x1cd, gfx10 = 0x14d, gfx11 = 0x215 })

-- Bits. The truth table of v_bitop3 lies in the fields of the modifiers that it lacks.
local align = by { gfx6 = shape "b32 b32 b32 u32", gfx9 = shape("b32 b32 b32 u32", halves),
                   gfx11 = { dst "b32", src "b32", src "b32", src "u16", clamp = true, op_sel = true } }
local truth_table = { options = { { "bitop3", "neg abs omod" } } }
local either16 = src("b16", { modifiers = true })
local select16 = { dst "b16", either16, either16, valu.mask_in, op_sel = "never" }
vop3("v_bfe_u32",     u32, { gfx6 = 0x148, gfx8 = 0x1c8, gfx10 = 0x148, gfx11 = 0x210, counts = { mask = 0x1f, 2, 3 } })
vop3("v_bfe_i32",     i32, { gfx6 = 0x149, gfx8 = 0x1c9, gfx10 = 0x149, gfx11 = 0x211, counts = { mask = 0x1f, 2, 3 } })
vop3("v_bfi_b32",     b32,                 { gfx6 = 0x14a, gfx8 = 0x1ca, gfx10 = 0x14a, gfx11 = 0x212 })
vop3("v_alignbit_b32", align, { gfx6 = 0x14e, gfx8 = 0x1ce, gfx10 = 0x14e, gfx11 = 0x216, counts = { mask = 0x1f, 3 } })
vop3("v_alignbyte_b32", align,               { gfx6 = 0x14f, gfx8 = 0x1cf, gfx10 = 0x14f, gfx11 = 0x217 })
vop3("v_perm_b32",    b32,                 { gfx8 = 0x1ed, gfx10 = 0x344, gfx11 = 0x244 })
vop3("v_lshl_or_b32", b32,                 { gfx9 = 0x200, gfx10 = 0x36f, gfx11 = 0x256, counts = { mask = 0x1f, 2 } })
vop3("v_and_or_b32",  b32,                 { gfx9 = 0x201, gfx10 = 0x371, gfx11 = 0x257 })
vop3("v_or3_b32",     b32,                 { gfx9 = 0x202, gfx10 = 0x372, gfx11 = 0x258 })
vop3("v_xor3_b32",    b32,                 { gfx10 = 0x178, gfx11 = 0x240 })
vop3("v_and_b16",     binary "b16",        { gfx11 = 0x362 })
vop3("v_or_b16",      binary "b16",        { gfx11 = 0x363 })
vop3("v_xor_b16",     binary "b16",        { gfx11 = 0x364 })
vop3("v_lshl_b64",    shape "b64 b64 u32", { gfx6 = 0x161, gfx8 = false, counts = { mask = 0x3f, 2 } })
vop3("v_lshr_b64",    shape "b64 b64 u32", { gfx6 = 0x162, gfx8 = false, counts = { mask = 0x3f, 2 } })
vop3("v_ashr_i64",    shape "i64 i64 u32", { gfx6 = 0x163, gfx8 = false, counts = { mask = 0x3f, 2 } })
vop3("v_cndmask_b16", select16,            { gfx11 = 0x25d })
vop3("v_bitop3_b16",  ternary("b16", with(truth_table, { op_sel = true })), { gfx950 = 0x233, gfx125 = 0x233 })
vop3("v_bitop3_b32",  ternary("b32", truth_table), { gfx950 = 0x234, gfx125 = 0x234 })
local word, pair = src "b32", src("b32", { count = 2 })
vop3("v_perm_pk16_b4_u4", { dst "b64", word, word, pair, dpp = false },            { gfx125 = 0x23f })
vop3("v_perm_pk16_b6_u4", { dst "b96", word, src "b64", pair, dpp = false },       { gfx125 = 0x242 })
vop3("v_perm_pk16_b8_u4", { dst "b128", src "b64", src "b64", pair, dpp = false }, { gfx125 = 0x243 })

-- Moves between lanes. The two elements of op_sel are fi and bound_ctrl.
local vgpr, scalar = src("b32", { accepts = "vgpr" }), src("b32", { accepts = accepts.ssrc })
local flags = { dpp = false, op_sel = { "op_sel.0 op_sel.1" } }
local by_scalars, by_vgpr = with({ acc "b32", vgpr, scalar, scalar }, flags), with({ acc "b32", vgpr, vgpr }, flags)
local in_groups = { dst "b32", vgpr, scalar, scalar, dpp = false }
vop3("v_permlane16_b32",       by_scalars, { gfx10 = 0x377, gfx11 = 0x25b, is = "permlane" })
vop3("v_permlanex16_b32",      by_scalars, { gfx10 = 0x378, gfx11 = 0x25c, is = "permlane" })
vop3("v_permlane16_var_b32",   by_vgpr,    { gfx12 = 0x30f, is = "permlane" })
vop3("v_permlanex16_var_b32",  by_vgpr,    { gfx12 = 0x310, is = "permlane" })
vop3("v_permlane_bcast_b32",   in_groups,  { gfx125 = 0x270 })
vop3("v_permlane_up_b32",      in_groups,  { gfx125 = 0x271 })
vop3("v_permlane_down_b32",    in_groups,  { gfx125 = 0x272 })
vop3("v_permlane_xor_b32",     in_groups,  { gfx125 = 0x273 })
vop3("v_permlane_idx_gen_b32", { dst "b32", vgpr, scalar, dpp = false }, { gfx125 = 0x314 })
-- stylua: ignore end
