-- VOP2: vector ALU instructions with two sources. Some of them lie in VOP3 alone on some generations.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vop3 = require "isa.formats.vop3"
local bits, by, called, renamed, with = dsl.bits, dsl.by, dsl.called, dsl.renamed, dsl.with
local moved = require("isa.vector").moved
local src, dst, acc, shape, constant = dsl.src, dsl.dst, dsl.acc, valu.shape, valu.constant

local vop2 = require "isa.formats.short"("VOP2", {
  src0 = bits(0, 8),
  vsrc1 = bits(9, 16),
  vdst = bits(17, 24),
  op = bits(25, 30),
  encoding = bits(31):is(0),
}, 0x100)

---In place of an opcode: one in VOP3, and any change of name.
local function long(opcode, name)
  return with(name or {}, { format = vop3, opcode = opcode })
end

local function binary(type, details)
  return shape(("%s %s %s"):format(type, type, type), details)
end

local b32, i32, u32, f16, f32, f64 = binary "b32", binary "i32", binary "u32", binary "f16", binary "f32", binary "f64"
local saturating, reversed = { clamp = true }, { reversed = true }
local alone = { e64 = false, sdwa = false, dpp = false }

-- stylua: ignore start
vop2("v_illegal", with(alone, { exec = false }), { gfx10 = 0x00 })

-- Floats
vop2("v_add_f32",    f32,                     moved(0x03, 0x01))
vop2("v_sub_f32",    f32,                     moved(0x04, 0x02))
vop2("v_subrev_f32", binary("f32", reversed), moved(0x05, 0x03))
vop2("v_mul_f32",    f32,                     moved(0x08, 0x05))
vop2("v_min_f32",    f32,                     moved(0x0f, 0x0a, { gfx12 = renamed("v_min_num_f32", 0x15) }))
vop2("v_max_f32",    f32,                     moved(0x10, 0x0b, { gfx12 = renamed("v_max_num_f32", 0x16) }))
vop2("v_add_f16",    f16,                     { gfx8 = 0x1f, gfx10 = 0x32 })
vop2("v_sub_f16",    f16,                     { gfx8 = 0x20, gfx10 = 0x33 })
vop2("v_subrev_f16", binary("f16", reversed), { gfx8 = 0x21, gfx10 = 0x34 })
vop2("v_mul_f16",    f16,                     { gfx8 = 0x22, gfx10 = 0x35 })
vop2("v_max_f16",    f16,                     { gfx8 = 0x2d, gfx10 = 0x39, gfx12 = renamed("v_max_num_f16", 0x31) })
vop2("v_min_f16",    f16,                     { gfx8 = 0x2e, gfx10 = 0x3a, gfx12 = renamed("v_min_num_f16", 0x30) })
for i, gfx12 in ipairs { 0x02, 0x06, renamed("v_min_num_f64", 0x0d), renamed("v_max_num_f64", 0x0e) } do
  local name = "v_" .. ({ "add", "mul", "min", "max" })[i] .. "_f64"
  vop2(name, f64, moved(long(0x163 + i), long(0x27f + i), { gfx11 = long(0x326 + i), gfx12 = gfx12 }))
end
vop2("v_ldexp_f32", shape "f32 f32 i32", { gfx6 = 0x2b, gfx8 = long(0x288), gfx10 = long(0x362), gfx11 = long(0x31c) })
vop2("v_ldexp_f16", shape "f16 f16 raw16", { gfx8 = 0x33, gfx10 = 0x3b })
vop2("v_min_legacy_f32", f32, { gfx6 = 0x0d, gfx8 = false })
vop2("v_max_legacy_f32", f32, { gfx6 = 0x0e, gfx8 = false })
vop2("v_mul_legacy_f32", f32, moved(0x07, 0x04, { gfx90a = long(0x2a1), gfx11 = renamed "v_mul_dx9_zero_f32" }))

-- Multiply and add. The sum is the destination, or one of the three values is a literal.
local function accumulate(types, details) return shape("+" .. types, with({ sdwa = false }, details or {})) end
local function mac(type) return accumulate(("%s %s %s"):format(type, type, type), { sdwa = by { gfx9 = false } }) end
local function times_k(type) return with({ dst(type), src(type), constant(type), src(type) }, alone) end
local function plus_k(type) return with({ dst(type), src(type), src(type), constant(type) }, alone) end
local no_mad = { gfx94 = false, gfx103 = false }
local legacy = accumulate("f32 f32 f32", { dpp = false })
vop2("v_mac_f32",   mac "f32",     moved(0x1f, 0x16, no_mad))
vop2("v_madmk_f32", times_k "f32", moved(0x20, 0x17, no_mad))
vop2("v_madak_f32", plus_k "f32",  moved(0x21, 0x18, no_mad))
vop2("v_mac_f16",   mac "f16",     { gfx8 = 0x23, gfx10 = false })
vop2("v_madmk_f16", times_k "f16", { gfx8 = 0x24, gfx10 = false })
vop2("v_madak_f16", plus_k "f16",  { gfx8 = 0x25, gfx10 = false })
vop2("v_fmac_f32",  mac "f32",     { gfx906 = 0x3b, gfx10 = 0x2b })
vop2("v_fmamk_f32", times_k "f32", { gfx94 = 0x17, gfx10 = 0x2c })
vop2("v_fmaak_f32", plus_k "f32",  { gfx94 = 0x18, gfx10 = 0x2d })
vop2("v_fmac_f16",  mac "f16",     { gfx10 = 0x36 })
vop2("v_fmamk_f16", times_k "f16", { gfx10 = 0x37 })
vop2("v_fmaak_f16", plus_k "f16",  { gfx10 = 0x38 })
vop2("v_fmac_f64",  mac "f64",     { gfx90a = 0x04, gfx125 = 0x17 })
vop2("v_fmamk_f64", times_k "f64", { gfx125 = 0x23 })
vop2("v_fmaak_f64", plus_k "f64",  { gfx125 = 0x24 })
vop2("v_mac_legacy_f32",  legacy,  { gfx6 = 0x06, gfx8 = false, gfx10 = 0x06, gfx103 = false })
vop2("v_fmac_legacy_f32", legacy,  { gfx103 = 0x06, gfx11 = renamed "v_fmac_dx9_zero_f32", gfx12 = false })

local on_cdna = by { gfx9 = true, gfx10 = false }
local packed_fmac = accumulate("v2f16 v2f16 v2f16", { e64 = on_cdna, sdwa = on_cdna, any_dst_sel = true })
packed_fmac[2] = by { gfx9 = src "v2f16", gfx11 = src("v2f16", { splat = true }) }
packed_fmac.dpp = by { gfx11 = false }
local function dot(types) return accumulate(types, { e64 = on_cdna, clamp = true }) end
vop2("v_pk_fmac_f16",    packed_fmac,             { gfx908 = 0x3c, gfx10 = 0x3c })
vop2("v_dot2c_f32_bf16", dot "f32 v2bf16 v2bf16", { gfx950 = 0x16 })
vop2("v_dot2c_i32_i16",  dot "i32 v2i16 v2i16",   { gfx908 = 0x38 })
vop2("v_dot4c_i32_i8",   dot "i32 b32 b32",       { gfx908 = 0x39, gfx1011 = 0x0d, gfx103 = 0x0d, gfx11 = false })
vop2("v_dot8c_i32_i4",   dot "i32 b32 b32",       { gfx908 = 0x3a })
vop2("v_dot2c_f32_f16",  dot "f32 v2f16 v2f16",
     { gfx908 = 0x37, gfx1011 = 0x02, gfx103 = 0x02, gfx11 = renamed "v_dot2acc_f32_f16", gfx12 = false })

-- Integer sums. Their names have changed most: v_add_u32 has a carry on gfx8, and none on gfx9.
for i, name in pairs { [0] = "add", "sub", "subrev" } do
  local details = { clamp = true, reversed = i == 2 }
  local carry_out = with({ dst "u32", valu.mask_out, src "u32", src "u32" }, details)
  local v, with_carry = "v_" .. name, "v_" .. ({ [0] = "addc", "subb", "subbrev" })[i]
  vop2(v .. "_i32", with(carry_out, { optional_vcc = by { gfx6 = false, gfx9 = true } }), {
    gfx6 = 0x25 + i, gfx8 = called(v .. "_u32", 0x19 + i), gfx9 = called(v .. "_co_u32"),
    gfx10 = long(({ [0] = 0x30f, 0x310, 0x319 })[i]), gfx11 = long(0x300 + i),
  })
  local by_later_name = with({ dst "u32", valu.mask_out, src "u32", src("u32", { accepts = "vgpr" }) }, details)
  vop3(v .. "_co_u32", by_later_name, { gfx6 = 0x125 + i, gfx8 = false })
  vop2(with_carry .. "_u32", with(carry_out, { valu.mask_in }), {
    gfx6 = 0x28 + i, gfx8 = 0x1c + i, gfx9 = called(with_carry .. "_co_u32"),
    gfx10 = called(v .. "_co_ci_u32", 0x28 + i), gfx11 = 0x20 + i,
  })
  vop2(v .. "_u32", binary("u32", details),
       { gfx9 = 0x34 + i, gfx10 = called(v .. "_nc_u32", 0x25 + i), alias = by { gfx11 = v .. "_u32" } })
  vop2(v .. "_u16", binary("u16", with(details, { op_sel = by { gfx10 = true } })),
       { gfx8 = 0x26 + i, gfx10 = i < 2 and long(0x303 + i, called(v .. "_nc_u16")) })
end
vop2("v_add_nc_u64", binary("u64", saturating), { gfx125 = 0x28 })
vop2("v_sub_nc_u64", binary("u64", saturating), { gfx125 = 0x29 })

-- Integer products, minima and maxima. The 16-bit ones lie in VOP3 from gfx10 on.
local only_gfx10 = by { gfx10 = true, gfx11 = false }
local function narrow(types, is_reversed)
  return shape(types, { clamp = only_gfx10, op_sel = only_gfx10, reversed = is_reversed })
end
vop2("v_mul_i32_i24",    binary("i32", saturating),      moved(0x09, 0x06))
vop2("v_mul_hi_i32_i24", i32,                            moved(0x0a, 0x07))
vop2("v_mul_u32_u24",    binary("u32", saturating),      moved(0x0b, 0x08))
vop2("v_mul_hi_u32_u24", u32,                            moved(0x0c, 0x09))
vop2("v_mul_lo_u16",     narrow "u16 u16 u16",           { gfx8 = 0x29, gfx10 = long(0x305) })
vop2("v_mul_u64",        binary("u64", { dpp = false }), { gfx125 = 0x2a })
vop2("v_min_i32",        i32,                            moved(0x11, 0x0c))
vop2("v_max_i32",        i32,                            moved(0x12, 0x0d))
vop2("v_min_u32",        u32,                            moved(0x13, 0x0e))
vop2("v_max_u32",        u32,                            moved(0x14, 0x0f))
vop2("v_max_u16",        narrow "u16 u16 u16",           { gfx8 = 0x2f, gfx10 = long(0x309) })
vop2("v_max_i16",        narrow "i16 i16 i16",           { gfx8 = 0x30, gfx10 = long(0x30a) })
vop2("v_min_u16",        narrow "u16 u16 u16",           { gfx8 = 0x31, gfx10 = long(0x30b) })
vop2("v_min_i16",        narrow "i16 i16 i16",           { gfx8 = 0x32, gfx10 = long(0x30c) })

-- Shifts. A 64-bit one has room for one value on the constant bus, even where the others have two.
local function shift(type) return shape(("%s u32 %s"):format(type, type), reversed) end
local function shift64(type, on_gfx125)
  return with(shift(type), { rules = by { gfx10 = "narrow_bus", gfx125 = on_gfx125 or "constant_bus" } })
end
vop2("v_lshr_b32",    shape "b32 b32 u32",         { gfx6 = 0x15, gfx8 = false })
vop2("v_ashr_i32",    shape "i32 i32 u32",         { gfx6 = 0x17, gfx8 = false })
vop2("v_lshl_b32",    shape "b32 b32 u32",         { gfx6 = 0x19, gfx8 = false })
vop2("v_lshrrev_b32", shift "b32",                 moved(0x16, 0x10, { gfx11 = 0x19 }))
vop2("v_ashrrev_i32", shift "i32",                 moved(0x18, 0x11, { gfx11 = 0x1a }))
vop2("v_lshlrev_b32", shift "b32",                 moved(0x1a, 0x12, { gfx11 = 0x18 }))
vop2("v_lshlrev_b16", narrow("b16 u16 b16", true), { gfx8 = 0x2a, gfx10 = long(0x314), gfx11 = long(0x338) })
vop2("v_lshrrev_b16", narrow("b16 u16 b16", true), { gfx8 = 0x2b, gfx10 = long(0x307), gfx11 = long(0x339) })
vop2("v_ashrrev_i16", narrow("i16 u16 i16", true), { gfx8 = 0x2c, gfx10 = long(0x308), gfx11 = long(0x33a) })
vop2("v_lshlrev_b64", shift64("b64", "narrow_bus"),
     { gfx8 = long(0x28f), gfx10 = long(0x2ff), gfx11 = long(0x33c), gfx12 = 0x1f })
vop3("v_lshrrev_b64", shift64 "b64", { gfx8 = 0x290, gfx10 = 0x300, gfx11 = 0x33d })
vop3("v_ashrrev_i64", shift64 "i64", { gfx8 = 0x291, gfx10 = 0x301, gfx11 = 0x33e })

-- Bits and lanes
local either = src("b32", { modifiers = true })
local lane = src("u32", { accepts = accepts.sreg .. " inline", short_accepts = accepts.sreg .. " inline" })
local one_lane = with(alone, { exec = false })
local read_lane = { dst("b32", { accepts = accepts.one_lane }), src("b32", { accepts = "vgpr lds_direct" }), lane }
local scalar = by { gfx6 = accepts.ssrc .. " lds_direct", gfx8 = accepts.sreg .. " inline" }
scalar.gfx10 = scalar.gfx6
local write_lane = { acc "b32", src("b32", { accepts = scalar }), lane, rules = "lane_bus" }
local function left_vop2(gfx6, gfx8, gfx10, gfx11, name)
  return { gfx6 = gfx6, gfx8 = long(gfx8), gfx10 = long(gfx10), gfx11 = long(gfx11, name and renamed(name)) }
end
vop2("v_cndmask_b32",      { dst "b32", either, either, valu.mask_in, optional_vcc = true },
     { gfx6 = 0x00, gfx10 = 0x01 })
vop2("v_and_b32",          b32,                        moved(0x1b, 0x13))
vop2("v_or_b32",           b32,                        moved(0x1c, 0x14))
vop2("v_xor_b32",          b32,                        moved(0x1d, 0x15))
vop2("v_xnor_b32",         b32,                        { gfx906 = 0x3d, gfx10 = 0x1e })
vop2("v_readlane_b32",     with(read_lane, one_lane),  left_vop2(0x01, 0x289, 0x360, 0x360))
vop2("v_writelane_b32",    with(write_lane, one_lane), left_vop2(0x02, 0x28a, 0x361, 0x361))
vop2("v_bfm_b32",          shape "b32 u32 u32",        left_vop2(0x1e, 0x293, 0x363, 0x31d))
vop2("v_bcnt_u32_b32",     shape "u32 b32 u32",        left_vop2(0x22, 0x28b, 0x364, 0x31e))
vop2("v_mbcnt_lo_u32_b32", shape "u32 b32 u32",        left_vop2(0x23, 0x28c, 0x365, 0x31f))
vop2("v_mbcnt_hi_u32_b32", shape "u32 b32 u32",        left_vop2(0x24, 0x28d, 0x366, 0x320))

-- Conversions that pack two values
vop2("v_cvt_pkaccum_u8_f32", shape "+b32 f32 u32", { gfx6 = 0x2c, gfx8 = long(0x1f0), gfx10 = false })
vop2("v_cvt_pknorm_i16_f32", shape "b32 f32 f32",  left_vop2(0x2d, 0x294, 0x368, 0x321, "v_cvt_pk_norm_i16_f32"))
vop2("v_cvt_pknorm_u16_f32", shape "b32 f32 f32",  left_vop2(0x2e, 0x295, 0x369, 0x322, "v_cvt_pk_norm_u16_f32"))
vop2("v_cvt_pk_u16_u32",     shape "b32 u32 u32",  left_vop2(0x30, 0x297, 0x36a, 0x323))
vop2("v_cvt_pk_i16_i32",     shape "b32 i32 i32",  left_vop2(0x31, 0x298, 0x36b, 0x324))
vop2("v_cvt_pkrtz_f16_f32",  shape "v2f16 f32 f32",
     moved(0x2f, long(0x296), { gfx11 = renamed "v_cvt_pk_rtz_f16_f32" }))
-- stylua: ignore end
