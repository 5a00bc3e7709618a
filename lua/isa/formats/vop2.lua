-- VOP2: vector ALU instructions with two sources. Some of them lie in VOP3 alone on some generations.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vop3 = require "isa.formats.vop3"
local bits, by, called, renamed, with = dsl.bits, dsl.by, dsl.called, dsl.renamed, dsl.with
local src, dst, acc, shape, constant = dsl.src, dsl.dst, dsl.acc, valu.shape, valu.constant

local vop2 = require "isa.formats.short"("VOP2", {
  src0 = bits(0, 8),
  vsrc1 = bits(9, 16),
  vdst = bits(17, 24),
  op = bits(25, 30),
  encoding = bits(31):is(0),
}, 0x100)

---In place of an opcode: one in VOP3, where the instruction has no shorter form.
---@param opcode integer
---@param name table? a `renamed` or `called`
---@return table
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
vop2("v_add_f32",        f32,                     { gfx6 = 0x03, gfx8 = 0x01, gfx10 = 0x03 })
vop2("v_sub_f32",        f32,                     { gfx6 = 0x04, gfx8 = 0x02, gfx10 = 0x04 })
vop2("v_subrev_f32",     binary("f32", reversed), { gfx6 = 0x05, gfx8 = 0x03, gfx10 = 0x05 })
vop2("v_mul_f32",        f32,                     { gfx6 = 0x08, gfx8 = 0x05, gfx10 = 0x08 })
vop2("v_min_f32",        f32, { gfx6 = 0x0f, gfx8 = 0x0a, gfx10 = 0x0f, gfx12 = renamed("v_min_num_f32", 0x15) })
vop2("v_max_f32",        f32, { gfx6 = 0x10, gfx8 = 0x0b, gfx10 = 0x10, gfx12 = renamed("v_max_num_f32", 0x16) })
vop2("v_add_f16",        f16,                     { gfx8 = 0x1f, gfx10 = 0x32 })
vop2("v_sub_f16",        f16,                     { gfx8 = 0x20, gfx10 = 0x33 })
vop2("v_subrev_f16",     binary("f16", reversed), { gfx8 = 0x21, gfx10 = 0x34 })
vop2("v_mul_f16",        f16,                     { gfx8 = 0x22, gfx10 = 0x35 })
vop2("v_max_f16",        f16,                     { gfx8 = 0x2d, gfx10 = 0x39, gfx12 = renamed("v_max_num_f16", 0x31) })
vop2("v_min_f16",        f16,                     { gfx8 = 0x2e, gfx10 = 0x3a, gfx12 = renamed("v_min_num_f16", 0x30) })
vop2("v_add_f64",        f64,
     { gfx6 = long(0x164), gfx8 = long(0x280), gfx10 = long(0x164), gfx11 = long(0x327), gfx12 = 0x02 })
vop2("v_mul_f64",        f64,
     { gfx6 = long(0x165), gfx8 = long(0x281), gfx10 = long(0x165), gfx11 = long(0x328), gfx12 = 0x06 })
vop2("v_min_f64",        f64,                     { gfx6 = long(0x166), gfx8 = long(0x282), gfx10 = long(0x166),
       gfx11 = long(0x329), gfx12 = renamed("v_min_num_f64", 0x0d) })
vop2("v_max_f64",        f64,                     { gfx6 = long(0x167), gfx8 = long(0x283), gfx10 = long(0x167),
       gfx11 = long(0x32a), gfx12 = renamed("v_max_num_f64", 0x0e) })
vop2("v_ldexp_f32", shape "f32 f32 i32", { gfx6 = 0x2b, gfx8 = long(0x288), gfx10 = long(0x362), gfx11 = long(0x31c) })
vop2("v_ldexp_f16",      shape "f16 f16 raw16",   { gfx8 = 0x33, gfx10 = 0x3b })
vop2("v_min_legacy_f32", f32,                     { gfx6 = 0x0d, gfx8 = false })
vop2("v_max_legacy_f32", f32,                     { gfx6 = 0x0e, gfx8 = false })
vop2("v_mul_legacy_f32", f32,
     { gfx6 = 0x07, gfx8 = 0x04, gfx90a = long(0x2a1), gfx10 = 0x07, gfx11 = renamed "v_mul_dx9_zero_f32" })

-- Multiply and add. The sum is the destination, or one of the three values is a literal.
local function accumulate(types, details)
  return shape("+" .. types, with({ sdwa = false, is = "accumulates" }, details or {}))
end
local function mac(type) return accumulate(("%s %s %s"):format(type, type, type), { sdwa = by { gfx9 = false } }) end
local addend = { is_addend = true }
local function times_k(type) return with({ dst(type), src(type), constant(type), src(type, addend) }, alone) end
local function plus_k(type) return with({ dst(type), src(type), src(type), constant(type) }, alone) end
local legacy = accumulate("f32 f32 f32", { dpp = false })
vop2("v_mac_f32",         mac "f32",     { gfx6 = 0x1f, gfx8 = 0x16, gfx94 = false, gfx10 = 0x1f, gfx103 = false })
vop2("v_madmk_f32",       times_k "f32", { gfx6 = 0x20, gfx8 = 0x17, gfx94 = false, gfx10 = 0x20, gfx103 = false })
vop2("v_madak_f32",       plus_k "f32",  { gfx6 = 0x21, gfx8 = 0x18, gfx94 = false, gfx10 = 0x21, gfx103 = false })
vop2("v_mac_f16",         mac "f16",     { gfx8 = 0x23, gfx10 = false })
vop2("v_madmk_f16",       times_k "f16", { gfx8 = 0x24, gfx10 = false })
vop2("v_madak_f16",       plus_k "f16",  { gfx8 = 0x25, gfx10 = false })
vop2("v_fmac_f32",        mac "f32",     { gfx906 = 0x3b, gfx10 = 0x2b })
vop2("v_fmamk_f32",       times_k "f32", { gfx94 = 0x17, gfx10 = 0x2c })
vop2("v_fmaak_f32",       plus_k "f32",  { gfx94 = 0x18, gfx10 = 0x2d })
vop2("v_fmac_f16",        mac "f16",     { gfx10 = 0x36 })
vop2("v_fmamk_f16",       times_k "f16", { gfx10 = 0x37 })
vop2("v_fmaak_f16",       plus_k "f16",  { gfx10 = 0x38 })
vop2("v_fmac_f64",        mac "f64",     { gfx90a = 0x04, gfx125 = 0x17 })
vop2("v_fmamk_f64",       times_k "f64", { gfx125 = 0x23 })
vop2("v_fmaak_f64",       plus_k "f64",  { gfx125 = 0x24 })
vop2("v_mac_legacy_f32",  legacy,        { gfx6 = 0x06, gfx8 = false, gfx10 = 0x06, gfx103 = false })
vop2("v_fmac_legacy_f32", legacy,        { gfx103 = 0x06, gfx11 = renamed "v_fmac_dx9_zero_f32", gfx12 = false })

local on_cdna = by { gfx9 = true, gfx10 = false }
local packed_fmac = accumulate("v2f16 v2f16 v2f16", { e64 = on_cdna, sdwa = on_cdna, any_dst_sel = true })
packed_fmac[2] = by { gfx9 = src "v2f16", gfx11 = src("v2f16", { splat = true }) }
packed_fmac.dpp = by { gfx11 = false }
local function dot(types) return accumulate(types, { e64 = on_cdna, clamp = true }) end
vop2("v_pk_fmac_f16",    packed_fmac,             { gfx908 = 0x3c, gfx10 = 0x3c })
vop2("v_dot2c_f32_bf16", dot "f32 v2bf16 v2bf16", { gfx950 = 0x16, is = "dot" })
vop2("v_dot2c_i32_i16",  dot "i32 v2i16 v2i16",   { gfx908 = 0x38, is = "dot" })
vop2("v_dot4c_i32_i8",   dot "i32 b32 b32", { gfx908 = 0x39, gfx1011 = 0x0d, gfx103 = 0x0d, gfx11 = false, is = "dot" })
vop2("v_dot8c_i32_i4",   dot "i32 b32 b32",       { gfx908 = 0x3a, is = "dot" })
vop2("v_dot2c_f32_f16",  dot "f32 v2f16 v2f16",
     { gfx908 = 0x37, gfx1011 = 0x02, gfx103 = 0x02, gfx11 = renamed "v_dot2acc_f32_f16", gfx12 = false, is = "dot" })

-- Integer sums. Their names have changed most: v_add_u32 has a carry on gfx8, and none on gfx9.
local carry_out = { dst "u32", valu.mask_out, src "u32", src "u32", clamp = true }
local carry = with(carry_out, { optional_vcc = by { gfx6 = false, gfx9 = true } })
local with_carry = with(carry_out, { valu.mask_in })
local by_later_name = { dst "u32", valu.mask_out, src "u32", src("u32", { accepts = "vgpr" }), clamp = true }
local sum32, sum16 = binary("u32", saturating), binary("u16", { clamp = true, op_sel = by { gfx10 = true } })
vop2("v_add_i32",     carry,                      { gfx6 = 0x25, gfx8 = called("v_add_u32", 0x19),
       gfx9 = called "v_add_co_u32", gfx10 = long(0x30f), gfx11 = long(0x300), operation = "add_u32" })
vop2("v_sub_i32",     carry,                      { gfx6 = 0x26, gfx8 = called("v_sub_u32", 0x1a),
       gfx9 = called "v_sub_co_u32", gfx10 = long(0x310), gfx11 = long(0x301), operation = "sub_u32" })
vop2("v_subrev_i32",  with(carry, reversed),      { gfx6 = 0x27, gfx8 = called("v_subrev_u32", 0x1b),
       gfx9 = called "v_subrev_co_u32", gfx10 = long(0x319), gfx11 = long(0x302), operation = "subrev_u32" })
vop3("v_add_co_u32",  by_later_name,              { gfx6 = 0x125, gfx8 = false })
vop3("v_sub_co_u32",  by_later_name,              { gfx6 = 0x126, gfx8 = false })
vop3("v_subrev_co_u32", with(by_later_name, reversed), { gfx6 = 0x127, gfx8 = false })
vop2("v_addc_u32",    with_carry,                 { gfx6 = 0x28, gfx8 = 0x1c, gfx9 = called "v_addc_co_u32",
       gfx10 = called("v_add_co_ci_u32", 0x28), gfx11 = 0x20, is = "carry_in" })
vop2("v_subb_u32",    with_carry,                 { gfx6 = 0x29, gfx8 = 0x1d, gfx9 = called "v_subb_co_u32",
       gfx10 = called("v_sub_co_ci_u32", 0x29), gfx11 = 0x21, is = "carry_in" })
vop2("v_subbrev_u32", with(with_carry, reversed), { gfx6 = 0x2a, gfx8 = 0x1e, gfx9 = called "v_subbrev_co_u32",
       gfx10 = called("v_subrev_co_ci_u32", 0x2a), gfx11 = 0x22, is = "carry_in" })
vop2("v_add_u32",     sum32, { gfx9 = 0x34, gfx10 = called("v_add_nc_u32", 0x25), alias = by { gfx11 = "v_add_u32" } })
vop2("v_sub_u32",     sum32, { gfx9 = 0x35, gfx10 = called("v_sub_nc_u32", 0x26), alias = by { gfx11 = "v_sub_u32" } })
vop2("v_subrev_u32",  with(sum32, reversed),
     { gfx9 = 0x36, gfx10 = called("v_subrev_nc_u32", 0x27), alias = by { gfx11 = "v_subrev_u32" } })
vop2("v_add_u16",     sum16,                      { gfx8 = 0x26, gfx10 = long(0x303, called "v_add_nc_u16") })
vop2("v_sub_u16",     sum16,                      { gfx8 = 0x27, gfx10 = long(0x304, called "v_sub_nc_u16") })
vop2("v_subrev_u16",  with(sum16, reversed),      { gfx8 = 0x28, gfx10 = false })
vop2("v_add_nc_u64",  binary("u64", saturating),  { gfx125 = 0x28 })
vop2("v_sub_nc_u64",  binary("u64", saturating),  { gfx125 = 0x29 })

-- Integer products, minima and maxima. The 16-bit ones lie in VOP3 from gfx10 on.
local only_gfx10 = by { gfx10 = true, gfx11 = false }
local function narrow(types, is_reversed)
  return shape(types, { clamp = only_gfx10, op_sel = only_gfx10, reversed = is_reversed })
end
vop2("v_mul_i32_i24",    binary("i32", saturating),      { gfx6 = 0x09, gfx8 = 0x06, gfx10 = 0x09 })
vop2("v_mul_hi_i32_i24", i32,                            { gfx6 = 0x0a, gfx8 = 0x07, gfx10 = 0x0a })
vop2("v_mul_u32_u24",    binary("u32", saturating),      { gfx6 = 0x0b, gfx8 = 0x08, gfx10 = 0x0b })
vop2("v_mul_hi_u32_u24", u32,                            { gfx6 = 0x0c, gfx8 = 0x09, gfx10 = 0x0c })
vop2("v_mul_lo_u16",     narrow "u16 u16 u16",           { gfx8 = 0x29, gfx10 = long(0x305) })
vop2("v_mul_u64",        binary("u64", { dpp = false }), { gfx125 = 0x2a })
vop2("v_min_i32",        i32,                            { gfx6 = 0x11, gfx8 = 0x0c, gfx10 = 0x11 })
vop2("v_max_i32",        i32,                            { gfx6 = 0x12, gfx8 = 0x0d, gfx10 = 0x12 })
vop2("v_min_u32",        u32,                            { gfx6 = 0x13, gfx8 = 0x0e, gfx10 = 0x13 })
vop2("v_max_u32",        u32,                            { gfx6 = 0x14, gfx8 = 0x0f, gfx10 = 0x14 })
vop2("v_max_u16",        narrow "u16 u16 u16",           { gfx8 = 0x2f, gfx10 = long(0x309) })
vop2("v_max_i16",        narrow "i16 i16 i16",           { gfx8 = 0x30, gfx10 = long(0x30a) })
vop2("v_min_u16",        narrow "u16 u16 u16",           { gfx8 = 0x31, gfx10 = long(0x30b) })
vop2("v_min_i16",        narrow "i16 i16 i16",           { gfx8 = 0x32, gfx10 = long(0x30c) })

-- Shifts. A 64-bit one has room for one value on the constant bus, even where the others have two.
local function shift(type) return shape(("%s u32 %s"):format(type, type), reversed) end
local function shift64(type, on_gfx125)
  return with(shift(type), { rules = by { gfx10 = "narrow_bus", gfx125 = on_gfx125 or "constant_bus" } })
end
vop2("v_lshr_b32",    shape "b32 b32 u32",          { gfx6 = 0x15, gfx8 = false, counts = { mask = 0x1f, 2 } })
vop2("v_ashr_i32",    shape "i32 i32 u32",          { gfx6 = 0x17, gfx8 = false, counts = { mask = 0x1f, 2 } })
vop2("v_lshl_b32",    shape "b32 b32 u32",          { gfx6 = 0x19, gfx8 = false, counts = { mask = 0x1f, 2 } })
vop2("v_lshrrev_b32", shift "b32",
     { gfx6 = 0x16, gfx8 = 0x10, gfx10 = 0x16, gfx11 = 0x19, counts = { mask = 0x1f, 1 } })
vop2("v_ashrrev_i32", shift "i32",
     { gfx6 = 0x18, gfx8 = 0x11, gfx10 = 0x18, gfx11 = 0x1a, counts = { mask = 0x1f, 1 } })
vop2("v_lshlrev_b32", shift "b32",
     { gfx6 = 0x1a, gfx8 = 0x12, gfx10 = 0x1a, gfx11 = 0x18, counts = { mask = 0x1f, 1 } })
vop2("v_lshlrev_b16", narrow("b16 u16 b16", true),
     { gfx8 = 0x2a, gfx10 = long(0x314), gfx11 = long(0x338), counts = { mask = 0x0f, 1 } })
vop2("v_lshrrev_b16", narrow("b16 u16 b16", true),
     { gfx8 = 0x2b, gfx10 = long(0x307), gfx11 = long(0x339), counts = { mask = 0x0f, 1 } })
vop2("v_ashrrev_i16", narrow("i16 u16 i16", true),
     { gfx8 = 0x2c, gfx10 = long(0x308), gfx11 = long(0x33a), counts = { mask = 0x0f, 1 } })
vop2("v_lshlrev_b64", shift64("b64", "narrow_bus"),
     { gfx8 = long(0x28f), gfx10 = long(0x2ff), gfx11 = long(0x33c), gfx12 = 0x1f, counts = { mask = 0x3f, 1 } })
vop3("v_lshrrev_b64", shift64 "b64", { gfx8 = 0x290, gfx10 = 0x300, gfx11 = 0x33d, counts = { mask = 0x3f, 1 } })
vop3("v_ashrrev_i64", shift64 "i64", { gfx8 = 0x291, gfx10 = 0x301, gfx11 = 0x33e, counts = { mask = 0x3f, 1 } })

-- Bits and lanes
local either = src("b32", { modifiers = true })
local lane = src("u32", { accepts = accepts.sreg .. " inline", short_accepts = accepts.sreg .. " inline" })
local selection = { dst "b32", either, either, valu.mask_in, optional_vcc = true }
local one_lane = with(alone, { exec = false })
local read_lane = { dst("b32", { accepts = accepts.one_lane }), src("b32", { accepts = "vgpr lds_direct" }), lane }
local scalar = by { gfx6 = accepts.ssrc .. " lds_direct", gfx8 = accepts.sreg .. " inline" }
scalar.gfx10 = scalar.gfx6
local write_lane = { acc "b32", src("b32", { accepts = scalar }), lane, rules = "lane_bus" }
vop2("v_cndmask_b32",      selection,                  { gfx6 = 0x00, gfx10 = 0x01 })
vop2("v_and_b32",          b32,                        { gfx6 = 0x1b, gfx8 = 0x13, gfx10 = 0x1b })
vop2("v_or_b32",           b32,                        { gfx6 = 0x1c, gfx8 = 0x14, gfx10 = 0x1c })
vop2("v_xor_b32",          b32,                        { gfx6 = 0x1d, gfx8 = 0x15, gfx10 = 0x1d })
vop2("v_xnor_b32",         b32,                        { gfx906 = 0x3d, gfx10 = 0x1e })
vop2("v_readlane_b32",     with(read_lane, one_lane),
     { gfx6 = 0x01, gfx8 = long(0x289), gfx10 = long(0x360), is = "lane_select read_lane", counts = { 2 } })
vop2("v_writelane_b32",    with(write_lane, one_lane),
     { gfx6 = 0x02, gfx8 = long(0x28a), gfx10 = long(0x361), is = "lane_select", counts = { 2 } })
vop2("v_bfm_b32",          shape "b32 u32 u32",
     { gfx6 = 0x1e, gfx8 = long(0x293), gfx10 = long(0x363), gfx11 = long(0x31d), counts = { mask = 0x1f, 1, 2 } })
vop2("v_bcnt_u32_b32",     shape "u32 b32 u32",
     { gfx6 = 0x22, gfx8 = long(0x28b), gfx10 = long(0x364), gfx11 = long(0x31e) })
vop2("v_mbcnt_lo_u32_b32", shape "u32 b32 u32",
     { gfx6 = 0x23, gfx8 = long(0x28c), gfx10 = long(0x365), gfx11 = long(0x31f) })
vop2("v_mbcnt_hi_u32_b32", shape "u32 b32 u32",
     { gfx6 = 0x24, gfx8 = long(0x28d), gfx10 = long(0x366), gfx11 = long(0x320) })

-- Conversions that pack two values
vop2("v_cvt_pkaccum_u8_f32", shape "+b32 f32 u32",  { gfx6 = 0x2c, gfx8 = long(0x1f0), gfx10 = false })
vop2("v_cvt_pknorm_i16_f32", shape "b32 f32 f32",
     { gfx6 = 0x2d, gfx8 = long(0x294), gfx10 = long(0x368), gfx11 = long(0x321, renamed "v_cvt_pk_norm_i16_f32") })
vop2("v_cvt_pknorm_u16_f32", shape "b32 f32 f32",
     { gfx6 = 0x2e, gfx8 = long(0x295), gfx10 = long(0x369), gfx11 = long(0x322, renamed "v_cvt_pk_norm_u16_f32") })
vop2("v_cvt_pk_u16_u32",     shape "b32 u32 u32",
     { gfx6 = 0x30, gfx8 = long(0x297), gfx10 = long(0x36a), gfx11 = long(0x323) })
vop2("v_cvt_pk_i16_i32",     shape "b32 i32 i32",
     { gfx6 = 0x31, gfx8 = long(0x298), gfx10 = long(0x36b), gfx11 = long(0x324) })
vop2("v_cvt_pkrtz_f16_f32",  shape "v2f16 f32 f32",
     { gfx6 = 0x2f, gfx8 = long(0x296), gfx10 = 0x2f, gfx11 = renamed "v_cvt_pk_rtz_f16_f32" })
-- stylua: ignore end
