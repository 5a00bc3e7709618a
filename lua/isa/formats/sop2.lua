-- SOP2: scalar ALU instructions with two sources.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, renamed = dsl.bits, dsl.renamed
local src, dst, acc, reads, writes, updates = dsl.src, dsl.dst, dsl.acc, dsl.reads, dsl.writes, dsl.updates

local sop2 = dsl.format("SOP2", {
  ssrc0 = bits(0, 7),
  ssrc1 = bits(8, 15),
  sdst = bits(16, 22),
  op = bits(23, 29),
  encoding = bits(30, 31):is(0x2),
}, function(shape)
  local sources = { { field = "ssrc0", accepts = accepts.ssrc }, { field = "ssrc1", accepts = accepts.ssrc } }
  return {
    { operands = dsl.place(shape, { { field = "sdst", accepts = accepts.sdst } }, sources), rules = shape.rules },
  }
end)

---An operation on one type, with any implicit operands.
---@param type string
---@param ... isa.Operand
---@return isa.Operand[]
local function binary(type, ...)
  return { dst(type), src(type), src(type), ... }
end

---An operation whose second source is a count, or the offset and width of a bit field.
---@param type string
---@return isa.Operand[]
local function shift(type)
  return { dst(type), src(type), src "u32", writes "scc" }
end

local unsigned, signed = binary("u32", writes "scc"), binary("i32", writes "scc")
local carry = binary("u32", updates "scc")
local pack = dsl.with({ dst "b32", src "b32", src "b32" }, { rules = "f32_for_f16" })
local constant = src("f32", { field = false, accepts = "literal" })
local no_literal = src("b64", { accepts = accepts.sreg .. " inline" })

-- stylua: ignore start
sop2("s_add_u32",       unsigned,     { gfx6 = 0x00, gfx12 = renamed "s_add_co_u32", is = "add" })
sop2("s_sub_u32",       unsigned,     { gfx6 = 0x01, gfx12 = renamed "s_sub_co_u32", is = "subtract" })
sop2("s_add_i32",       signed,       { gfx6 = 0x02, gfx12 = renamed "s_add_co_i32", is = "add" })
sop2("s_sub_i32",       signed,       { gfx6 = 0x03, gfx12 = renamed "s_sub_co_i32", is = "subtract" })
sop2("s_addc_u32",      carry,        { gfx6 = 0x04, gfx12 = renamed "s_add_co_ci_u32" })
sop2("s_subb_u32",      carry,        { gfx6 = 0x05, gfx12 = renamed "s_sub_co_ci_u32" })
sop2("s_min_i32",       signed,       { gfx6 = 0x06, gfx11 = 0x12 })
sop2("s_min_u32",       unsigned,     { gfx6 = 0x07, gfx11 = 0x13 })
sop2("s_max_i32",       signed,       { gfx6 = 0x08, gfx11 = 0x14 })
sop2("s_max_u32",       unsigned,     { gfx6 = 0x09, gfx11 = 0x15 })
sop2("s_absdiff_i32",   signed,       { gfx6 = 0x2c, gfx8 = 0x2a, gfx10 = 0x2c, gfx11 = 0x06 })
sop2("s_mul_i32",       binary "i32", { gfx6 = 0x26, gfx8 = 0x24, gfx10 = 0x26, gfx11 = 0x2c })
sop2("s_mul_hi_u32",    binary "u32", { gfx9 = 0x2c, gfx10 = 0x35, gfx11 = 0x2d })
sop2("s_mul_hi_i32",    binary "i32", { gfx9 = 0x2d, gfx10 = 0x36, gfx11 = 0x2e })
sop2("s_add_nc_u64",    binary "u64", { gfx12 = 0x53, alias = "s_add_u64", is = "add" })
sop2("s_sub_nc_u64",    binary "u64", { gfx12 = 0x54, alias = "s_sub_u64", is = "subtract" })
sop2("s_mul_u64",       binary "u64", { gfx12 = 0x55 })
sop2("s_lshl1_add_u32", unsigned,     { gfx9 = 0x2e, gfx11 = 0x0e })
sop2("s_lshl2_add_u32", unsigned,     { gfx9 = 0x2f, gfx11 = 0x0f })
sop2("s_lshl3_add_u32", unsigned,     { gfx9 = 0x30, gfx11 = 0x10 })
sop2("s_lshl4_add_u32", unsigned,     { gfx9 = 0x31, gfx11 = 0x11 })

local logic32, logic64 = binary("b32", writes "scc"), binary("b64", writes "scc")
sop2("s_cselect_b32", binary("b32", reads "scc"), { gfx6 = 0x0a, gfx11 = 0x30 })
sop2("s_cselect_b64", binary("b64", reads "scc"), { gfx6 = 0x0b, gfx11 = 0x31 })
sop2("s_and_b32",     logic32, { gfx6 = 0x0e, gfx8 = 0x0c, gfx10 = 0x0e, gfx11 = 0x16 })
sop2("s_and_b64",     logic64, { gfx6 = 0x0f, gfx8 = 0x0d, gfx10 = 0x0f, gfx11 = 0x17 })
sop2("s_or_b32",      logic32, { gfx6 = 0x10, gfx8 = 0x0e, gfx10 = 0x10, gfx11 = 0x18 })
sop2("s_or_b64",      logic64, { gfx6 = 0x11, gfx8 = 0x0f, gfx10 = 0x11, gfx11 = 0x19 })
sop2("s_xor_b32",     logic32, { gfx6 = 0x12, gfx8 = 0x10, gfx10 = 0x12, gfx11 = 0x1a })
sop2("s_xor_b64",     logic64, { gfx6 = 0x13, gfx8 = 0x11, gfx10 = 0x13, gfx11 = 0x1b })
sop2("s_andn2_b32",   logic32, { gfx6 = 0x14, gfx8 = 0x12, gfx10 = 0x14, gfx11 = renamed("s_and_not1_b32", 0x22) })
sop2("s_andn2_b64",   logic64, { gfx6 = 0x15, gfx8 = 0x13, gfx10 = 0x15, gfx11 = renamed("s_and_not1_b64", 0x23) })
sop2("s_orn2_b32",    logic32, { gfx6 = 0x16, gfx8 = 0x14, gfx10 = 0x16, gfx11 = renamed("s_or_not1_b32", 0x24) })
sop2("s_orn2_b64",    logic64, { gfx6 = 0x17, gfx8 = 0x15, gfx10 = 0x17, gfx11 = renamed("s_or_not1_b64", 0x25) })
sop2("s_nand_b32",    logic32, { gfx6 = 0x18, gfx8 = 0x16, gfx10 = 0x18, gfx11 = 0x1c })
sop2("s_nand_b64",    logic64, { gfx6 = 0x19, gfx8 = 0x17, gfx10 = 0x19, gfx11 = 0x1d })
sop2("s_nor_b32",     logic32, { gfx6 = 0x1a, gfx8 = 0x18, gfx10 = 0x1a, gfx11 = 0x1e })
sop2("s_nor_b64",     logic64, { gfx6 = 0x1b, gfx8 = 0x19, gfx10 = 0x1b, gfx11 = 0x1f })
sop2("s_xnor_b32",    logic32, { gfx6 = 0x1c, gfx8 = 0x1a, gfx10 = 0x1c, gfx11 = 0x20 })
sop2("s_xnor_b64",    logic64, { gfx6 = 0x1d, gfx8 = 0x1b, gfx10 = 0x1d, gfx11 = 0x21 })

-- In the last source of s_bfe, the width lies above the offset.
local function bit_mask(type) return { dst(type), src "u32", src "u32" } end
sop2("s_lshl_b32", shift "b32", { gfx6 = 0x1e, gfx8 = 0x1c, gfx10 = 0x1e, gfx11 = 0x08, counts = { mask = 0x1f, 2 } })
sop2("s_lshl_b64", shift "b64", { gfx6 = 0x1f, gfx8 = 0x1d, gfx10 = 0x1f, gfx11 = 0x09, counts = { mask = 0x3f, 2 } })
sop2("s_lshr_b32", shift "b32", { gfx6 = 0x20, gfx8 = 0x1e, gfx10 = 0x20, gfx11 = 0x0a, counts = { mask = 0x1f, 2 } })
sop2("s_lshr_b64", shift "b64", { gfx6 = 0x21, gfx8 = 0x1f, gfx10 = 0x21, gfx11 = 0x0b, counts = { mask = 0x3f, 2 } })
sop2("s_ashr_i32", shift "i32", { gfx6 = 0x22, gfx8 = 0x20, gfx10 = 0x22, gfx11 = 0x0c, counts = { mask = 0x1f, 2 } })
sop2("s_ashr_i64", shift "i64", { gfx6 = 0x23, gfx8 = 0x21, gfx10 = 0x23, gfx11 = 0x0d, counts = { mask = 0x3f, 2 } })
sop2("s_bfe_u32",  shift "u32",
     { gfx6 = 0x27, gfx8 = 0x25, gfx10 = 0x27, gfx11 = 0x26, counts = { mask = 0x7f001f, 2 } })
sop2("s_bfe_u64",  shift "u64",
     { gfx6 = 0x29, gfx8 = 0x27, gfx10 = 0x29, gfx11 = 0x28, counts = { mask = 0x7f003f, 2 } })
sop2("s_bfe_i32",  shift "i32",
     { gfx6 = 0x28, gfx8 = 0x26, gfx10 = 0x28, gfx11 = 0x27, counts = { mask = 0x7f001f, 2 } })
sop2("s_bfe_i64",  shift "i64",
     { gfx6 = 0x2a, gfx8 = 0x28, gfx10 = 0x2a, gfx11 = 0x29, counts = { mask = 0x7f003f, 2 } })
sop2("s_bfm_b32",  bit_mask "b32",
     { gfx6 = 0x24, gfx8 = 0x22, gfx10 = 0x24, gfx11 = 0x2a, counts = { mask = 0x1f, 1, 2 } })
sop2("s_bfm_b64",  bit_mask "b64",
     { gfx6 = 0x25, gfx8 = 0x23, gfx10 = 0x25, gfx11 = 0x2b, counts = { mask = 0x3f, 1, 2 } })

sop2("s_pack_ll_b32_b16", pack, { gfx9 = 0x32 })
sop2("s_pack_lh_b32_b16", pack, { gfx9 = 0x33 })
sop2("s_pack_hh_b32_b16", pack, { gfx9 = 0x34 })
sop2("s_pack_hl_b32_b16", pack, { gfx11 = 0x35 })

sop2("s_cbranch_g_fork",  { no_literal, no_literal, updates "exec" },
     { gfx6 = 0x2b, gfx8 = 0x29, gfx10 = false, flow = "leave" })
sop2("s_rfe_restore_b64", { src "b64", src "b32" }, { gfx8 = 0x2b, gfx10 = false, flow = "leave", is = "rfe" })

sop2("s_add_f32",            binary "f32",                        { gfx115 = 0x40 })
sop2("s_sub_f32",            binary "f32",                        { gfx115 = 0x41 })
sop2("s_min_f32",            binary "f32",                        { gfx115 = 0x42, gfx12 = renamed "s_min_num_f32" })
sop2("s_max_f32",            binary "f32",                        { gfx115 = 0x43, gfx12 = renamed "s_max_num_f32" })
sop2("s_mul_f32",            binary "f32",                        { gfx115 = 0x44 })
sop2("s_minimum_f32",        binary "f32",                        { gfx12 = 0x4f })
sop2("s_maximum_f32",        binary "f32",                        { gfx12 = 0x50 })
sop2("s_add_f16",            binary "f16",                        { gfx115 = 0x49 })
sop2("s_sub_f16",            binary "f16",                        { gfx115 = 0x4a })
sop2("s_min_f16",            binary "f16",                        { gfx115 = 0x4b, gfx12 = renamed "s_min_num_f16" })
sop2("s_max_f16",            binary "f16",                        { gfx115 = 0x4c, gfx12 = renamed "s_max_num_f16" })
sop2("s_mul_f16",            binary "f16",                        { gfx115 = 0x4d })
sop2("s_minimum_f16",        binary "f16",                        { gfx12 = 0x51 })
sop2("s_maximum_f16",        binary "f16",                        { gfx12 = 0x52 })
sop2("s_fmac_f32",           { acc "f32", src "f32", src "f32" }, { gfx115 = 0x47, is = "accumulates" })
sop2("s_fmac_f16",           { acc "f16", src "f16", src "f16" }, { gfx115 = 0x4e, is = "accumulates" })
sop2("s_fmaak_f32",          { dst "f32", src "f32", src "f32", constant }, { gfx115 = 0x45 })
sop2("s_fmamk_f32",          { dst "f32", src "f32", constant, src "f32" }, { gfx115 = 0x46 })
sop2("s_cvt_pk_rtz_f16_f32", { dst "b32", src "f32", src "f32" }, { gfx115 = 0x48 })
-- stylua: ignore end
