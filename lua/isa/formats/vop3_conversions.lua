-- The conversions that have no shorter form than VOP3. "pk" packs several values, "sr" rounds stochastically with a
-- seed, and "scale" multiplies by a power of two that a block of values shares.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vocabulary = require "isa.tools.vocabulary"
local vop3 = require "isa.formats.vop3"
local by, renamed, with, shape, src, dst = dsl.by, dsl.renamed, dsl.with, valu.shape, dsl.src, dsl.dst

vocabulary.numbers "scale_sel"

dsl.feature("e5m3", { gfx125 = true }) -- with clamp, a conversion's fp8 is that unsigned format
dsl.feature("split_seed", { gfx125 = true }) -- each half of a seed rounds one of two values
dsl.feature("scaled_infinity_is_nan", { gfx125 = true }) -- as an 8-bit float, where FP16_OVFL saturates all else

local halves = { op_sel = true }
local bare = { clamp = false, omod = false }
local part = with(bare, halves) -- op_sel picks the part of a source or of the result
local shift_and_pack = { dst("b16", { whole = true }), src "i32", src "i32", src "u32", op_sel = true }

-- stylua: ignore start
vop3("v_cvt_pk_u8_f32",      shape "b32 f32 u32 b32",      { gfx6 = 0x15e, gfx8 = 0x1dd, gfx10 = 0x15e, gfx11 = 0x226 })
vop3("v_pack_b32_f16",       shape("b32 f16 f16", halves), { gfx9 = 0x2a0, gfx10 = 0x311 })
vop3("v_cvt_pk_f16_f32",     shape "v2f16 f32 f32",        { gfx950 = 0x267, gfx125 = 0x36f })
vop3("v_cvt_pk_bf16_f32",    shape "v2bf16 f32 f32",       { gfx950 = 0x268, gfx125 = 0x36d })
vop3("v_cvt_pk_i16_f32",     shape "b32 f32 f32",          { gfx11 = 0x306 })
vop3("v_cvt_pk_u16_f32",     shape "b32 f32 f32",          { gfx11 = 0x307 })
vop3("v_cvt_pknorm_i16_f16", shape("b32 f16 f16", halves),
     { gfx9 = 0x299, gfx10 = 0x312, gfx11 = renamed "v_cvt_pk_norm_i16_f16" })
vop3("v_cvt_pknorm_u16_f16", shape("b32 f16 f16", halves),
     { gfx9 = 0x29a, gfx10 = 0x313, gfx11 = renamed "v_cvt_pk_norm_u16_f16" })
vop3("v_ashr_pk_i8_i32",     shift_and_pack, { gfx950 = 0x265, gfx125 = 0x290, counts = { mask = 0x1f, 3 } })
vop3("v_ashr_pk_u8_i32",     shift_and_pack, { gfx950 = 0x266, gfx125 = 0x291, counts = { mask = 0x1f, 3 } })
vop3("v_cvt_sr_f16_f32",     shape("+f16 f32 b32", part),  { gfx950 = 0x2a6 })
vop3("v_cvt_sr_bf16_f32",    shape("+bf16 f32 b32", part), { gfx950 = 0x2a7 })
vop3("v_cvt_sr_pk_bf16_f32", shape "v2bf16 f32 f32 b32",   { gfx125 = 0x36e })
vop3("v_cvt_sr_pk_f16_f32",  shape "v2f16 f32 f32 b32",    { gfx125 = 0x370 })

-- To the 8-bit floats. The byte to write is in two bits of op_sel, which gfx12 calls byte_sel.
local from_pair = { dst "b16", src("v2f16", { accepts = accepts.sreg .. " vgpr literal" }), op_sel = true }
local byte_sel = "op_sel.2 op_sel.3"
local one_byte = { clamp = false, op_sel = by { gfx94 = { "op_sel" } }, byte_sel = by { gfx12 = byte_sel } }
local of_half = { clamp = false, op_sel = { "op_sel.0 op_sel.1" }, byte_sel = byte_sel }
local packing, rounding = shape("b16 f32 f32", { clamp = false, op_sel = true }), shape("+b32 f32 b32", one_byte)
local clamped = { clamp = by { gfx6 = false, gfx125 = true } }
vop3("v_cvt_pk_fp8_f32", with(packing, clamped),         { gfx942 = 0x2a2, gfx12 = 0x369 })
vop3("v_cvt_pk_bf8_f32", packing,                        { gfx942 = 0x2a3, gfx12 = 0x36a })
vop3("v_cvt_sr_fp8_f32", with(rounding, clamped),        { gfx942 = 0x2a4, gfx12 = 0x36b, is = "byte_result" })
vop3("v_cvt_sr_bf8_f32", rounding,                       { gfx942 = 0x2a5, gfx12 = 0x36c, is = "byte_result" })
vop3("v_cvt_pk_fp8_f16", from_pair,                      { gfx125 = 0x372 })
vop3("v_cvt_pk_bf8_f16", from_pair,                      { gfx125 = 0x373 })
vop3("v_cvt_sr_fp8_f16", shape("+b32 f16 b32", of_half), { gfx125 = 0x374 })
vop3("v_cvt_sr_bf8_f16", shape("+b32 f16 b32", of_half), { gfx125 = 0x375 })

-- gfx950, one or two values at a time
local all_four = with(bare, { op_sel = { "op_sel" } })
local two_floats = { dsl.acc "b32", src("f32", { count = 2, accepts = "vgpr supplied" }), src "b32", src "f32" }
vop3("v_cvt_scalef32_pk_fp8_f32",     shape("+b32 f32 f32 f32", part),    { gfx950 = 0x235 })
vop3("v_cvt_scalef32_pk_bf8_f32",     shape("+b32 f32 f32 f32", part),    { gfx950 = 0x236 })
vop3("v_cvt_scalef32_pk_fp4_f32",     shape("+b32 f32 f32 f32", part),    { gfx950 = 0x23d, is = "byte_result" })
vop3("v_cvt_scalef32_pk_fp8_f16",     shape("+b32 v2f16 f32", part),      { gfx950 = 0x240 })
vop3("v_cvt_scalef32_pk_bf8_f16",     shape("+b32 v2f16 f32", part),      { gfx950 = 0x241 })
vop3("v_cvt_scalef32_pk_fp4_f16",     shape("+b32 v2f16 f32", all_four),  { gfx950 = 0x24c, is = "byte_result" })
vop3("v_cvt_scalef32_pk_fp8_bf16",    shape("+b32 v2bf16 f32", part),     { gfx950 = 0x244 })
vop3("v_cvt_scalef32_pk_bf8_bf16",    shape("+b32 v2bf16 f32", part),     { gfx950 = 0x245 })
vop3("v_cvt_scalef32_pk_fp4_bf16",    shape("+b32 v2bf16 f32", all_four), { gfx950 = 0x24d, is = "byte_result" })
vop3("v_cvt_scalef32_sr_fp8_f32",     shape("+b32 f32 b32 f32", part),    { gfx950 = 0x237, is = "byte_result" })
vop3("v_cvt_scalef32_sr_bf8_f32",     shape("+b32 f32 b32 f32", part),    { gfx950 = 0x238, is = "byte_result" })
vop3("v_cvt_scalef32_sr_fp8_f16",     shape("+b32 f16 b32 f32", part),    { gfx950 = 0x242, is = "byte_result" })
vop3("v_cvt_scalef32_sr_bf8_f16",     shape("+b32 f16 b32 f32", part),    { gfx950 = 0x243, is = "byte_result" })
vop3("v_cvt_scalef32_sr_fp8_bf16",    shape("+b32 bf16 b32 f32", part),   { gfx950 = 0x246, is = "byte_result" })
vop3("v_cvt_scalef32_sr_bf8_bf16",    shape("+b32 bf16 b32 f32", part),   { gfx950 = 0x247, is = "byte_result" })
vop3("v_cvt_scalef32_sr_pk_fp4_f32",  with(two_floats, part),             { gfx950 = 0x23e, is = "late_result" })
vop3("v_cvt_scalef32_sr_pk_fp4_f16",  shape("+b32 v2f16 b32 f32", part),  { gfx950 = 0x24e, is = "late_result" })
vop3("v_cvt_scalef32_sr_pk_fp4_bf16", shape("+b32 v2bf16 b32 f32", part), { gfx950 = 0x24f, is = "late_result" })
vop3("v_cvt_scalef32_f32_fp8",        shape("f32 b32 f32", part),         { gfx950 = 0x23b })
vop3("v_cvt_scalef32_f32_bf8",        shape("f32 b32 f32", part),         { gfx950 = 0x23c })
vop3("v_cvt_scalef32_f16_fp8",        shape("+f16 b32 f32", part),        { gfx950 = 0x24a })
vop3("v_cvt_scalef32_f16_bf8",        shape("+f16 b32 f32", part),        { gfx950 = 0x24b })
vop3("v_cvt_scalef32_pk_f32_fp8",     shape("b64 b32 f32", part),         { gfx950 = 0x239 })
vop3("v_cvt_scalef32_pk_f32_bf8",     shape("b64 b32 f32", part),         { gfx950 = 0x23a })
vop3("v_cvt_scalef32_pk_f32_fp4",     shape("b64 b32 f32", part),         { gfx950 = 0x23f })
vop3("v_cvt_scalef32_pk_f16_fp8",     shape("v2f16 b32 f32", part),       { gfx950 = 0x248 })
vop3("v_cvt_scalef32_pk_f16_bf8",     shape("v2f16 b32 f32", part),       { gfx950 = 0x249 })
vop3("v_cvt_scalef32_pk_f16_fp4",     shape("v2f16 b32 f32", part),       { gfx950 = 0x250 })
vop3("v_cvt_scalef32_pk_bf16_fp8",    shape("v2bf16 b32 f32", part),      { gfx950 = 0x269 })
vop3("v_cvt_scalef32_pk_bf16_bf8",    shape("v2bf16 b32 f32", part),      { gfx950 = 0x26a })
vop3("v_cvt_scalef32_pk_bf16_fp4",    shape("v2bf16 b32 f32", part),      { gfx950 = 0x251 })

-- Whole blocks, of 8, 16 or 32 values. An operand is as wide as its values come to.
local whole_block = with(bare, { dpp = false })
local scale = src("f32", { modifiers = false })
local function block(to, from) return with({ dst(to), src(from), scale }, whole_block) end
local function seeded(to, from) return with({ dst(to), src(from), src "b32", scale }, whole_block) end
local two_blocks = with({ dst "b192", src "b512", src "b512", scale }, whole_block)
vop3("v_cvt_scalef32_2xpk16_fp6_f32",   two_blocks,              { gfx950 = 0x252 })
vop3("v_cvt_scalef32_2xpk16_bf6_f32",   two_blocks,              { gfx950 = 0x253 })
vop3("v_cvt_scalef32_pk32_fp6_f16",     block("b192", "b512"),   { gfx950 = 0x258 })
vop3("v_cvt_scalef32_pk32_fp6_bf16",    block("b192", "b512"),   { gfx950 = 0x259 })
vop3("v_cvt_scalef32_pk32_bf6_f16",     block("b192", "b512"),   { gfx950 = 0x25a })
vop3("v_cvt_scalef32_pk32_bf6_bf16",    block("b192", "b512"),   { gfx950 = 0x25b })
vop3("v_cvt_scalef32_pk32_f32_fp6",     block("b1024", "b192"),  { gfx950 = 0x256 })
vop3("v_cvt_scalef32_pk32_f32_bf6",     block("b1024", "b192"),  { gfx950 = 0x257 })
vop3("v_cvt_scalef32_pk32_f16_fp6",     block("b512", "b192"),   { gfx950 = 0x260 })
vop3("v_cvt_scalef32_pk32_f16_bf6",     block("b512", "b192"),   { gfx950 = 0x262 })
vop3("v_cvt_scalef32_pk32_bf16_fp6",    block("b512", "b192"),   { gfx950 = 0x261 })
vop3("v_cvt_scalef32_pk32_bf16_bf6",    block("b512", "b192"),   { gfx950 = 0x263 })
vop3("v_cvt_scalef32_pk16_fp6_f32",     block("b96", "b512"),    { gfx125 = 0x2cd })
vop3("v_cvt_scalef32_pk16_fp6_f16",     block("b96", "b256"),    { gfx125 = 0x2cf })
vop3("v_cvt_scalef32_pk16_fp6_bf16",    block("b96", "b256"),    { gfx125 = 0x2d1 })
vop3("v_cvt_scalef32_pk16_bf6_f32",     block("b96", "b512"),    { gfx125 = 0x2ce })
vop3("v_cvt_scalef32_pk16_bf6_f16",     block("b96", "b256"),    { gfx125 = 0x2d0 })
vop3("v_cvt_scalef32_pk16_bf6_bf16",    block("b96", "b256"),    { gfx125 = 0x2d2 })
vop3("v_cvt_scalef32_pk8_fp4_f32",      block("b32", "b256"),    { gfx125 = 0x2b0 })
vop3("v_cvt_scalef32_pk8_fp4_f16",      block("b32", "b128"),    { gfx125 = 0x2b3 })
vop3("v_cvt_scalef32_pk8_fp4_bf16",     block("b32", "b128"),    { gfx125 = 0x2b8 })
vop3("v_cvt_scalef32_pk8_fp8_f32",      block("b64", "b256"),    { gfx125 = 0x2c3 })
vop3("v_cvt_scalef32_pk8_fp8_f16",      block("b64", "b128"),    { gfx125 = 0x2c4 })
vop3("v_cvt_scalef32_pk8_fp8_bf16",     block("b64", "b128"),    { gfx125 = 0x2b4 })
vop3("v_cvt_scalef32_pk8_bf8_f32",      block("b64", "b256"),    { gfx125 = 0x2c5 })
vop3("v_cvt_scalef32_pk8_bf8_f16",      block("b64", "b128"),    { gfx125 = 0x2c6 })
vop3("v_cvt_scalef32_pk8_bf8_bf16",     block("b64", "b128"),    { gfx125 = 0x2b5 })
vop3("v_cvt_scalef32_sr_pk32_fp6_f32",  seeded("b192", "b1024"), { gfx950 = 0x254 })
vop3("v_cvt_scalef32_sr_pk32_fp6_f16",  seeded("b192", "b512"),  { gfx950 = 0x25c })
vop3("v_cvt_scalef32_sr_pk32_fp6_bf16", seeded("b192", "b512"),  { gfx950 = 0x25d })
vop3("v_cvt_scalef32_sr_pk32_bf6_f32",  seeded("b192", "b1024"), { gfx950 = 0x255 })
vop3("v_cvt_scalef32_sr_pk32_bf6_f16",  seeded("b192", "b512"),  { gfx950 = 0x25e })
vop3("v_cvt_scalef32_sr_pk32_bf6_bf16", seeded("b192", "b512"),  { gfx950 = 0x25f })
vop3("v_cvt_scalef32_sr_pk16_fp6_f32",  seeded("b96", "b512"),   { gfx125 = 0x2d3 })
vop3("v_cvt_scalef32_sr_pk16_fp6_f16",  seeded("b96", "b256"),   { gfx125 = 0x2d5 })
vop3("v_cvt_scalef32_sr_pk16_fp6_bf16", seeded("b96", "b256"),   { gfx125 = 0x2d7 })
vop3("v_cvt_scalef32_sr_pk16_bf6_f32",  seeded("b96", "b512"),   { gfx125 = 0x2d4 })
vop3("v_cvt_scalef32_sr_pk16_bf6_f16",  seeded("b96", "b256"),   { gfx125 = 0x2d6 })
vop3("v_cvt_scalef32_sr_pk16_bf6_bf16", seeded("b96", "b256"),   { gfx125 = 0x2d8 })
vop3("v_cvt_scalef32_sr_pk8_fp4_f32",   seeded("b32", "b256"),   { gfx125 = 0x297 })
vop3("v_cvt_scalef32_sr_pk8_fp4_f16",   seeded("b32", "b128"),   { gfx125 = 0x2b9 })
vop3("v_cvt_scalef32_sr_pk8_fp4_bf16",  seeded("b32", "b128"),   { gfx125 = 0x2bc })
vop3("v_cvt_scalef32_sr_pk8_fp8_f32",   seeded("b64", "b256"),   { gfx125 = 0x298 })
vop3("v_cvt_scalef32_sr_pk8_fp8_f16",   seeded("b64", "b128"),   { gfx125 = 0x2bf })
vop3("v_cvt_scalef32_sr_pk8_fp8_bf16",  seeded("b64", "b128"),   { gfx125 = 0x2c0 })
vop3("v_cvt_scalef32_sr_pk8_bf8_f32",   seeded("b64", "b256"),   { gfx125 = 0x299 })
vop3("v_cvt_scalef32_sr_pk8_bf8_f16",   seeded("b64", "b128"),   { gfx125 = 0x2c1 })
vop3("v_cvt_scalef32_sr_pk8_bf8_bf16",  seeded("b64", "b128"),   { gfx125 = 0x2c2 })

-- gfx1250 unpacks with a register of 8-bit scales, of which scale_sel picks.
local picking = with(whole_block, { options = { { "scale_sel", "op_sel" } } })
local function unpacking(to, from) return with({ dst(to), src(from, { accepts = "vgpr" }), src "b32" }, picking) end
vop3("v_cvt_scale_pk8_f32_fp4",   unpacking("b256", "b32"), { gfx125 = 0x2a1 })
vop3("v_cvt_scale_pk8_f32_fp8",   unpacking("b256", "b64"), { gfx125 = 0x2aa })
vop3("v_cvt_scale_pk8_f32_bf8",   unpacking("b256", "b64"), { gfx125 = 0x2ad })
vop3("v_cvt_scale_pk8_f16_fp4",   unpacking("b128", "b32"), { gfx125 = 0x29f })
vop3("v_cvt_scale_pk8_f16_fp8",   unpacking("b128", "b64"), { gfx125 = 0x2a8 })
vop3("v_cvt_scale_pk8_f16_bf8",   unpacking("b128", "b64"), { gfx125 = 0x2ab })
vop3("v_cvt_scale_pk8_bf16_fp4",  unpacking("b128", "b32"), { gfx125 = 0x2a0 })
vop3("v_cvt_scale_pk8_bf16_fp8",  unpacking("b128", "b64"), { gfx125 = 0x2a9 })
vop3("v_cvt_scale_pk8_bf16_bf8",  unpacking("b128", "b64"), { gfx125 = 0x2ac })
vop3("v_cvt_scale_pk16_f32_fp6",  unpacking("b512", "b96"), { gfx125 = 0x2c9 })
vop3("v_cvt_scale_pk16_f32_bf6",  unpacking("b512", "b96"), { gfx125 = 0x2cc })
vop3("v_cvt_scale_pk16_f16_fp6",  unpacking("b256", "b96"), { gfx125 = 0x2c7 })
vop3("v_cvt_scale_pk16_f16_bf6",  unpacking("b256", "b96"), { gfx125 = 0x2ca })
vop3("v_cvt_scale_pk16_bf16_fp6", unpacking("b256", "b96"), { gfx125 = 0x2c8 })
vop3("v_cvt_scale_pk16_bf16_bf6", unpacking("b256", "b96"), { gfx125 = 0x2cb })
-- stylua: ignore end
