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
sop2("s_add_u32",     unsigned,     { gfx6 = 0x00, gfx12 = renamed "s_add_co_u32" })
sop2("s_sub_u32",     unsigned,     { gfx6 = 0x01, gfx12 = renamed "s_sub_co_u32" })
sop2("s_add_i32",     signed,       { gfx6 = 0x02, gfx12 = renamed "s_add_co_i32" })
sop2("s_sub_i32",     signed,       { gfx6 = 0x03, gfx12 = renamed "s_sub_co_i32" })
sop2("s_addc_u32",    carry,        { gfx6 = 0x04, gfx12 = renamed "s_add_co_ci_u32" })
sop2("s_subb_u32",    carry,        { gfx6 = 0x05, gfx12 = renamed "s_sub_co_ci_u32" })
sop2("s_min_i32",     signed,       { gfx6 = 0x06, gfx11 = 0x12 })
sop2("s_min_u32",     unsigned,     { gfx6 = 0x07, gfx11 = 0x13 })
sop2("s_max_i32",     signed,       { gfx6 = 0x08, gfx11 = 0x14 })
sop2("s_max_u32",     unsigned,     { gfx6 = 0x09, gfx11 = 0x15 })
sop2("s_absdiff_i32", signed,       { gfx6 = 0x2c, gfx8 = 0x2a, gfx10 = 0x2c, gfx11 = 0x06 })
sop2("s_mul_i32",     binary "i32", { gfx6 = 0x26, gfx8 = 0x24, gfx10 = 0x26, gfx11 = 0x2c })
sop2("s_mul_hi_u32",  binary "u32", { gfx9 = 0x2c, gfx10 = 0x35, gfx11 = 0x2d })
sop2("s_mul_hi_i32",  binary "i32", { gfx9 = 0x2d, gfx10 = 0x36, gfx11 = 0x2e })
sop2("s_add_nc_u64",  binary "u64", { gfx12 = 0x53, alias = "s_add_u64" })
sop2("s_sub_nc_u64",  binary "u64", { gfx12 = 0x54, alias = "s_sub_u64" })
sop2("s_mul_u64",     binary "u64", { gfx12 = 0x55 })
for n = 1, 4 do
  sop2("s_lshl" .. n .. "_add_u32", unsigned, { gfx9 = 0x2d + n, gfx11 = 0x0d + n })
end

-- The 64-bit form of each of these follows the 32-bit one. On gfx8 and gfx9, all but s_cselect lie two lower.
for wide, width in pairs { [0] = 32, 64 } do
  local b, i, u = "b" .. width, "i" .. width, "u" .. width
  local logic = binary(b, writes "scc")
  local function row(name, shape, gfx6, gfx11, new_name)
    local old, new = gfx6 + wide, gfx11 + wide
    sop2(name, shape, { gfx6 = old, gfx8 = old - 2, gfx10 = old, gfx11 = new_name and renamed(new_name, new) or new })
  end
  sop2("s_cselect_" .. b, binary(b, reads "scc"), { gfx6 = 0x0a + wide, gfx11 = 0x30 + wide })
  row("s_and_" .. b,   logic,    0x0e, 0x16)
  row("s_or_" .. b,    logic,    0x10, 0x18)
  row("s_xor_" .. b,   logic,    0x12, 0x1a)
  row("s_andn2_" .. b, logic,    0x14, 0x22, "s_and_not1_" .. b)
  row("s_orn2_" .. b,  logic,    0x16, 0x24, "s_or_not1_" .. b)
  row("s_nand_" .. b,  logic,    0x18, 0x1c)
  row("s_nor_" .. b,   logic,    0x1a, 0x1e)
  row("s_xnor_" .. b,  logic,    0x1c, 0x20)
  row("s_lshl_" .. b,  shift(b), 0x1e, 0x08)
  row("s_lshr_" .. b,  shift(b), 0x20, 0x0a)
  row("s_ashr_" .. i,  shift(i), 0x22, 0x0c)
  row("s_bfm_" .. b,   { dst(b), src "u32", src "u32" }, 0x24, 0x2a)
  row("s_bfe_" .. u,   shift(u), 0x27 + wide, 0x26 + wide)
  row("s_bfe_" .. i,   shift(i), 0x28 + wide, 0x27 + wide)
end

sop2("s_pack_ll_b32_b16", pack, { gfx9 = 0x32 })
sop2("s_pack_lh_b32_b16", pack, { gfx9 = 0x33 })
sop2("s_pack_hh_b32_b16", pack, { gfx9 = 0x34 })
sop2("s_pack_hl_b32_b16", pack, { gfx11 = 0x35 })

sop2("s_cbranch_g_fork",  { no_literal, no_literal, updates "exec" }, { gfx6 = 0x2b, gfx8 = 0x29, gfx10 = false })
sop2("s_rfe_restore_b64", { src "b64", src "b32" },                   { gfx8 = 0x2b, gfx10 = false })

local function floats(f, add, fmac, minimum)
  sop2("s_add_" .. f,     binary(f), { gfx115 = add })
  sop2("s_sub_" .. f,     binary(f), { gfx115 = add + 1 })
  sop2("s_min_" .. f,     binary(f), { gfx115 = add + 2, gfx12 = renamed("s_min_num_" .. f) })
  sop2("s_max_" .. f,     binary(f), { gfx115 = add + 3, gfx12 = renamed("s_max_num_" .. f) })
  sop2("s_mul_" .. f,     binary(f), { gfx115 = add + 4 })
  sop2("s_fmac_" .. f,    { acc(f), src(f), src(f) }, { gfx115 = fmac })
  sop2("s_minimum_" .. f, binary(f), { gfx12 = minimum })
  sop2("s_maximum_" .. f, binary(f), { gfx12 = minimum + 1 })
end
floats("f32", 0x40, 0x47, 0x4f)
floats("f16", 0x49, 0x4e, 0x51)
sop2("s_fmaak_f32",          { dst "f32", src "f32", src "f32", constant }, { gfx115 = 0x45 })
sop2("s_fmamk_f32",          { dst "f32", src "f32", constant, src "f32" }, { gfx115 = 0x46 })
sop2("s_cvt_pk_rtz_f16_f32", { dst "b32", src "f32", src "f32" },           { gfx115 = 0x48 })
-- stylua: ignore end
