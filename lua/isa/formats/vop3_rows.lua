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

---An opcode that gfx6 had, which gfx8 and gfx9 have elsewhere and gfx11 moves again.
local function old(usual, gfx8, gfx11, later)
  return with({ gfx6 = usual, gfx8 = gfx8, gfx10 = usual, gfx11 = gfx11 }, later or {})
end

local saturating, no_dpp, halves = { clamp = true }, { dpp = false }, { clamp = true, op_sel = true }
local b32, i32, u32, f32 = ternary "b32", ternary "i32", ternary "u32", ternary "f32"
local f16, i16, u16 = ternary("f16", halves), ternary("i16", halves), ternary("u16", halves)

-- stylua: ignore start
-- Floats
local no_mad = { gfx94 = false, gfx103 = false }
vop3("v_mad_legacy_f32", f32,                    old(0x140, 0x1c0, nil, no_mad))
vop3("v_mad_f32",        f32,                    old(0x141, 0x1c1, nil, no_mad))
vop3("v_fma_legacy_f32", ternary("f32", no_dpp), { gfx103 = 0x140, gfx11 = renamed("v_fma_dx9_zero_f32", 0x209) })
vop3("v_fma_f32",        f32,                    old(0x14b, 0x1cb, 0x213))
vop3("v_fma_f64",        ternary "f64",          old(0x14c, 0x1cc, 0x214))
vop3("v_mullit_f32",     f32,                    old(0x150, false, 0x218))
vop3("v_ldexp_f64",      shape "f64 f64 i32",    old(0x168, 0x284, 0x32b))
vop3("v_trig_preop_f64", shape("f64 f64 u32", no_dpp), old(0x174, 0x292, 0x32f))
for i, name in ipairs { "id", "sc", "tc", "ma" } do
  vop3("v_cube" .. name .. "_f32", f32, old(0x143 + i, 0x1c3 + i, 0x20b + i))
end

-- The steps of a division. v_div_scale tells v_div_fmas through VCC whether it has scaled.
for i, f in pairs { [0] = "f32", "f64" } do
  local details = i == 0 and no_dpp or {}
  local scale = with({ dst(f), valu.mask_out, src(f), src(f), src(f) }, details)
  vop3("v_div_scale_" .. f, scale,                                      old(0x16d + i, 0x1e0 + i, 0x2fc + i))
  vop3("v_div_fmas_" .. f,  ternary(f, with(details, { reads "vcc" })), old(0x16f + i, 0x1e2 + i, 0x237 + i))
  vop3("v_div_fixup_" .. f, ternary(f, details),                        old(0x15f + i, 0x1de + i, 0x227 + i))
end

-- gfx9 gave these op_sel under new opcodes, and kept the old ones as "legacy".
local function widened(name, type, gfx8, gfx9, gfx10, gfx11)
  local v, legacy = "v_" .. name .. "_" .. type, "v_" .. name .. "_legacy_" .. type
  vop3(v,      ternary(type, halves),     { gfx8 = gfx8, gfx9 = gfx9, gfx10 = gfx10, gfx11 = gfx11 })
  vop3(legacy, ternary(type, saturating), { gfx9 = gfx8, gfx10 = false })
end
widened("mad",       "f16", 0x1ea, 0x203, false, false)
widened("mad",       "u16", 0x1eb, 0x204, 0x340, 0x241)
widened("mad",       "i16", 0x1ec, 0x205, 0x35e, 0x253)
widened("fma",       "f16", 0x1ee, 0x206, 0x34b, 0x248)
widened("div_fixup", "f16", 0x1ef, 0x207, 0x35f, 0x254)

local dot_halves = { clamp = false, omod = false, op_sel = { "op_sel", unusable = 3 } }
vop3("v_dot2_f16_f16",   shape("f16 v2f16 v2f16 f16", dot_halves),     { gfx11 = 0x266, gfx125 = false })
vop3("v_dot2_bf16_bf16", shape("bf16 v2bf16 v2bf16 bf16", dot_halves), { gfx11 = 0x267, gfx125 = false })

-- Transcendental functions of a scalar, into an SGPR
for i, name in ipairs { "exp", "log", "rcp", "rsq", "sqrt" } do
  for step, f in pairs { [0] = "f32", "f16" } do
    local result = dst(f, { accepts = "sgpr vcc special m0 null status", whole = true })
    local source = src(f, { accepts = by { gfx12 = accepts.ssrc, gfx125 = accepts.src }, whole = true })
    vop3("v_s_" .. name .. "_" .. f, { result, source, dpp = false, exec = false }, { gfx12 = 0x27e + 2 * i + step })
  end
end

-- Minima and maxima. From gfx12 on, the float ones that prefer a number to a NaN say "num".
for i, name in pairs { [0] = "min3", "max3", "med3" } do
  local at, v = 3 * i, "v_" .. name
  local gfx12 = name == "med3" and { 0x231, 0x232 } or { 0x229 + i, 0x22b + i }
  local gfx11 = { 0x219 + at, 0x249 + at }
  vop3(v .. "_f32", f32, old(0x151 + at, 0x1d0 + at, gfx11[1], { gfx12 = renamed(v .. "_num_f32", gfx12[1]) }))
  vop3(v .. "_i32", i32, old(0x152 + at, 0x1d1 + at, gfx11[1] + 1))
  vop3(v .. "_u32", u32, old(0x153 + at, 0x1d2 + at, gfx11[1] + 2))
  vop3(v .. "_f16", f16,
       { gfx9 = 0x1f4 + at, gfx10 = 0x351 + at, gfx11 = gfx11[2], gfx12 = renamed(v .. "_num_f16", gfx12[2]) })
  vop3(v .. "_i16", i16, { gfx9 = 0x1f5 + at, gfx10 = 0x352 + at, gfx11 = gfx11[2] + 1 })
  vop3(v .. "_u16", u16, { gfx9 = 0x1f6 + at, gfx10 = 0x353 + at, gfx11 = gfx11[2] + 2 })
end
for i, pair in pairs { [0] = { "min", "max" }, { "max", "min" } } do
  local one, other = table.unpack(pair)
  local both, strict = "v_" .. one .. other, "v_" .. one .. "imum"
  vop3(both .. "_f32", f32, { gfx11 = 0x25f - i, gfx12 = renamed(both .. "_num_f32", 0x268 + i) })
  vop3(both .. "_f16", f16, { gfx11 = 0x261 - i, gfx12 = renamed(both .. "_num_f16", 0x26a + i) })
  vop3(both .. "_u32", u32, { gfx11 = 0x263 - i })
  vop3(both .. "_i32", i32, { gfx11 = 0x265 - i })
  vop3(strict .. "_f16",                 binary("f16", halves), { gfx12 = 0x367 + i })
  vop3(strict .. "_f32",                 binary "f32",          { gfx12 = 0x365 + i })
  vop3(strict .. "_f64",                 binary "f64",          { gfx12 = 0x341 + i })
  vop3(strict .. "3_f16",                f16,                   { gfx12 = 0x22f + i })
  vop3(strict .. "3_f32",                f32,                   { gfx950 = 0x2a8 + i, gfx12 = 0x22d + i })
  vop3(strict .. other .. "imum_f16",    f16,                   { gfx12 = 0x26e + i })
  vop3(strict .. other .. "imum_f32",    f32,                   { gfx12 = 0x26c + i })
  vop3("v_" .. one .. "_u64",            binary "u64",          { gfx125 = 0x318 + i })
  vop3("v_" .. one .. "_i64",            binary "i64",          { gfx125 = 0x31a + i })
  vop3("v_add_" .. other .. "_i32",      ternary("i32", saturating), { gfx125 = 0x25e + 2 * i })
  vop3("v_add_" .. other .. "_u32",      ternary("u32", saturating), { gfx125 = 0x25f + 2 * i })
end

-- Integer sums and products
local quarter_rate = { dpp = by { gfx11 = false, gfx1251 = true }, wide = true }
local function mad64(sum, factor)
  return { dst(sum), valu.mask_out, src(factor), src(factor), src(sum), clamp = true }
end
local function signed_sum(name, gfx9, gfx10, gfx11)
  local alias = gfx11 and by { gfx11 = name }
  return { gfx9 = gfx9, gfx10 = called(name:gsub("_i", "_nc_i") .. "", gfx10), gfx11 = gfx11, alias = alias }
end
vop3("v_add_i32",        binary("i32", saturating),   signed_sum("v_add_i32", 0x29c, 0x37f, 0x326))
vop3("v_sub_i32",        binary("i32", saturating),   signed_sum("v_sub_i32", 0x29d, 0x376, 0x325))
vop3("v_add_i16",        binary("i16", halves),       signed_sum("v_add_i16", 0x29e, 0x30d))
vop3("v_sub_i16",        binary("i16", halves),       signed_sum("v_sub_i16", 0x29f, 0x30e))
vop3("v_add3_u32",       u32, { gfx9 = 0x1ff, gfx10 = 0x36d, gfx11 = 0x255, alias = by { gfx11 = "v_add3_nc_u32" } })
vop3("v_xad_u32",        u32, { gfx9 = 0x1f3, gfx10 = 0x345, gfx11 = 0x245, alias = by { gfx11 = "v_xor_add_u32" } })
vop3("v_lshl_add_u32",   u32,                         { gfx9 = 0x1fd, gfx10 = 0x346, gfx11 = 0x246 })
vop3("v_add_lshl_u32",   u32,                         { gfx9 = 0x1fe, gfx10 = 0x347, gfx11 = 0x247 })
vop3("v_lshl_add_u64",   shape "u64 u64 u32 u64",     { gfx94 = 0x208, gfx125 = 0x252 })
vop3("v_mul_lo_u32",     binary("u32", quarter_rate), old(0x169, 0x285, 0x32c))
vop3("v_mul_hi_u32",     binary("u32", quarter_rate), old(0x16a, 0x286, 0x32d))
vop3("v_mul_lo_i32",     binary "i32",                old(0x16b, 0x285, nil, { gfx103 = false }))
vop3("v_mul_hi_i32",     binary("i32", quarter_rate), old(0x16c, 0x287, 0x32e))
vop3("v_mad_i32_i24",    ternary("i32", saturating),  old(0x142, 0x1c2, 0x20a))
vop3("v_mad_u32_u24",    ternary("u32", saturating),  old(0x143, 0x1c3, 0x20b))
vop3("v_mad_u32",        ternary("u32", quarter_rate), { gfx125 = 0x235 })
vop3("v_mad_u32_u16",    shape("u32 u16 u16 u32", halves), { gfx9 = 0x1f1, gfx10 = 0x373, gfx11 = 0x259 })
vop3("v_mad_i32_i16",    shape("i32 i16 i16 i32", halves), { gfx9 = 0x1f2, gfx10 = 0x375, gfx11 = 0x25a })
for i, k in pairs { [0] = "u", "i" } do
  local types = k .. "64_" .. k .. "32"
  vop3("v_mad_" .. types, mad64(k .. "64", k .. "32"), {
    gfx7 = 0x176 + i, gfx8 = 0x1e8 + i, gfx10 = 0x176 + i, gfx11 = 0x2fe + i, gfx12 = renamed("v_mad_co_" .. types),
  })
  vop3("v_mad_nc_" .. types, shape(("%s64 %s32 %s32 %s64"):format(k, k, k, k), saturating), { gfx125 = 0x2fa + i })
end

-- Sums of absolute differences
local sad, quad_sad = shape("u32 b32 b32 u32", saturating), shape("b64 b64 b32 b64", { clamp = true, dpp = false })
vop3("v_sad_u8",          sad,      old(0x15a, 0x1d9, 0x222))
vop3("v_sad_hi_u8",       sad,      old(0x15b, 0x1da, 0x223))
local sad16 = dsl.with(sad, { rules = "constant_bus f32_for_f16" })
vop3("v_sad_u16",         sad16,    old(0x15c, 0x1db, 0x224))
vop3("v_sad_u32",         sad,      old(0x15d, 0x1dc, 0x225))
vop3("v_msad_u8",         sad,      old(0x171, 0x1e4, 0x239))
vop3("v_qsad_pk_u16_u8",  quad_sad, { gfx7 = 0x172, gfx8 = 0x1e5, gfx10 = 0x172, gfx11 = 0x23a })
vop3("v_mqsad_pk_u16_u8", quad_sad, old(0x173, 0x1e6, 0x23b))
vop3("v_mqsad_u32_u8",    shape("b128 b64 b32 b128", { clamp = true, dpp = false }),
     { gfx7 = 0x175, gfx8 = 0x1e7, gfx10 = 0x175, gfx11 = 0x23d })
vop3("v_lerp_u8",         b32,      old(0x14d, 0x1cd, 0x215))

-- Bits. The truth table of v_bitop3 lies in the fields of the modifiers that it lacks.
local align = by { gfx6 = shape "b32 b32 b32 u32", gfx9 = shape("b32 b32 b32 u32", halves),
                   gfx11 = { dst "b32", src "b32", src "b32", src "u16", clamp = true, op_sel = true } }
local truth_table = { options = { { "bitop3", "neg abs omod" } } }
local either16 = src("b16", { modifiers = true })
local select16 = { dst "b16", either16, either16, valu.mask_in, op_sel = "never" }
vop3("v_bfe_u32",       u32,                 old(0x148, 0x1c8, 0x210))
vop3("v_bfe_i32",       i32,                 old(0x149, 0x1c9, 0x211))
vop3("v_bfi_b32",       b32,                 old(0x14a, 0x1ca, 0x212))
vop3("v_alignbit_b32",  align,               old(0x14e, 0x1ce, 0x216))
vop3("v_alignbyte_b32", align,               old(0x14f, 0x1cf, 0x217))
vop3("v_perm_b32",      b32,                 { gfx8 = 0x1ed, gfx10 = 0x344, gfx11 = 0x244 })
vop3("v_lshl_or_b32",   b32,                 { gfx9 = 0x200, gfx10 = 0x36f, gfx11 = 0x256 })
vop3("v_and_or_b32",    b32,                 { gfx9 = 0x201, gfx10 = 0x371, gfx11 = 0x257 })
vop3("v_or3_b32",       b32,                 { gfx9 = 0x202, gfx10 = 0x372, gfx11 = 0x258 })
vop3("v_xor3_b32",      b32,                 { gfx10 = 0x178, gfx11 = 0x240 })
vop3("v_and_b16",       binary "b16",        { gfx11 = 0x362 })
vop3("v_or_b16",        binary "b16",        { gfx11 = 0x363 })
vop3("v_xor_b16",       binary "b16",        { gfx11 = 0x364 })
vop3("v_lshl_b64",      shape "b64 b64 u32", { gfx6 = 0x161, gfx8 = false })
vop3("v_lshr_b64",      shape "b64 b64 u32", { gfx6 = 0x162, gfx8 = false })
vop3("v_ashr_i64",      shape "i64 i64 u32", { gfx6 = 0x163, gfx8 = false })
vop3("v_cndmask_b16",   select16,            { gfx11 = 0x25d })
vop3("v_bitop3_b16",    ternary("b16", with(truth_table, { op_sel = true })), { gfx950 = 0x233, gfx125 = 0x233 })
vop3("v_bitop3_b32",    ternary("b32", truth_table),                          { gfx950 = 0x234, gfx125 = 0x234 })
local word, pair = src "b32", src("b32", { count = 2 })
vop3("v_perm_pk16_b4_u4", { dst "b64", word, word, pair, dpp = false },  { gfx125 = 0x23f })
vop3("v_perm_pk16_b6_u4", { dst "b96", word, src "b64", pair, dpp = false },  { gfx125 = 0x242 })
vop3("v_perm_pk16_b8_u4", { dst "b128", src "b64", src "b64", pair, dpp = false }, { gfx125 = 0x243 })

-- Moves between lanes. The two elements of op_sel are fi and bound_ctrl.
local vgpr, scalar = src("b32", { accepts = "vgpr" }), src("b32", { accepts = accepts.ssrc })
local flags = { dpp = false, op_sel = { "op_sel.0 op_sel.1" } }
for i, x in pairs { [0] = "", "x" } do
  local name = "v_permlane" .. x .. "16"
  vop3(name .. "_b32",     with({ acc "b32", vgpr, scalar, scalar }, flags), { gfx10 = 0x377 + i, gfx11 = 0x25b + i })
  vop3(name .. "_var_b32", with({ acc "b32", vgpr, vgpr }, flags),           { gfx12 = 0x30f + i })
end
for i, name in ipairs { "bcast", "up", "down", "xor" } do
  vop3("v_permlane_" .. name .. "_b32", { dst "b32", vgpr, scalar, scalar, dpp = false }, { gfx125 = 0x26f + i })
end
vop3("v_permlane_idx_gen_b32", { dst "b32", vgpr, scalar, dpp = false }, { gfx125 = 0x314 })
-- stylua: ignore end
