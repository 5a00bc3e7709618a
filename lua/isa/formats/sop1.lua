-- SOP1: scalar ALU instructions with one source.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, renamed, with = dsl.bits, dsl.renamed, dsl.with
local src, dst, acc, reads, writes, updates = dsl.src, dsl.dst, dsl.acc, dsl.reads, dsl.writes, dsl.updates

local sop1 = dsl.format("SOP1", {
  ssrc0 = bits(0, 7),
  op = bits(8, 15),
  sdst = bits(16, 22),
  encoding = bits(23, 31):is(0x17d),
}, function(shape)
  local sdst, ssrc0 = { field = "sdst", accepts = accepts.sdst }, { field = "ssrc0", accepts = accepts.ssrc }
  return { { operands = dsl.place(shape, { sdst }, { ssrc0 }), rules = shape.rules } }
end)

-- stylua: ignore start
local function unary(type, ...)       return { dst(type), src(type), ... } end
local function convert(to, from, ...) return { dst(to), src(from), ... } end
-- stylua: ignore end

-- Sources that cannot be numbers.
local register =
  { b32 = src("b32", { accepts = accepts.sdst .. " status" }), b64 = src("b64", { accepts = accepts.sdst }) }

-- stylua: ignore start
local logic32, logic64 = unary("b32", writes "scc"), unary("b64", writes "scc")
local count32, count64 = convert("i32", "b32", writes "scc"), convert("i32", "b64", writes "scc")
local find32, find64 = convert("i32", "b32"), convert("i32", "b64")
local set_bit32, set_bit64 = { acc "b32", src "u32" }, { acc "b64", src "u32" }
local from_i16 = with(unary "i32", { rules = "f32_for_f16" })
sop1("s_mov_b32",       unary "b32", { gfx6 = 0x03, gfx8 = 0x00, gfx10 = 0x03, gfx11 = 0x00 })
sop1("s_mov_b64",       unary "b64", { gfx6 = 0x04, gfx8 = 0x01, gfx10 = 0x04, gfx11 = 0x01 })
sop1("s_cmov_b32",      { acc "b32", src "b32", reads "scc" }, { gfx6 = 0x05, gfx8 = 0x02, gfx10 = 0x05, gfx11 = 0x02 })
sop1("s_cmov_b64",      { acc "b64", src "b64", reads "scc" }, { gfx6 = 0x06, gfx8 = 0x03, gfx10 = 0x06, gfx11 = 0x03 })
sop1("s_not_b32",       logic32,     { gfx6 = 0x07, gfx8 = 0x04, gfx10 = 0x07, gfx11 = 0x1e })
sop1("s_not_b64",       logic64,     { gfx6 = 0x08, gfx8 = 0x05, gfx10 = 0x08, gfx11 = 0x1f })
sop1("s_wqm_b32",       logic32,     { gfx6 = 0x09, gfx8 = 0x06, gfx10 = 0x09, gfx11 = 0x1c })
sop1("s_wqm_b64",       logic64,     { gfx6 = 0x0a, gfx8 = 0x07, gfx10 = 0x0a, gfx11 = 0x1d })
sop1("s_quadmask_b32",  logic32,     { gfx6 = 0x2c, gfx8 = 0x28, gfx10 = 0x2c, gfx11 = 0x1a })
sop1("s_quadmask_b64",  logic64,     { gfx6 = 0x2d, gfx8 = 0x29, gfx10 = 0x2d, gfx11 = 0x1b })
sop1("s_brev_b32",      unary "b32", { gfx6 = 0x0b, gfx8 = 0x08, gfx10 = 0x0b, gfx11 = 0x04 })
sop1("s_brev_b64",      unary "b64", { gfx6 = 0x0c, gfx8 = 0x09, gfx10 = 0x0c, gfx11 = 0x05 })
sop1("s_bcnt0_i32_b32", count32,     { gfx6 = 0x0d, gfx8 = 0x0a, gfx10 = 0x0d, gfx11 = 0x16 })
sop1("s_bcnt0_i32_b64", count64,     { gfx6 = 0x0e, gfx8 = 0x0b, gfx10 = 0x0e, gfx11 = 0x17 })
sop1("s_bcnt1_i32_b32", count32,     { gfx6 = 0x0f, gfx8 = 0x0c, gfx10 = 0x0f, gfx11 = 0x18 })
sop1("s_bcnt1_i32_b64", count64,     { gfx6 = 0x10, gfx8 = 0x0d, gfx10 = 0x10, gfx11 = 0x19 })
sop1("s_ff0_i32_b32",   find32,      { gfx6 = 0x11, gfx8 = 0x0e, gfx10 = 0x11, gfx11 = false })
sop1("s_ff0_i32_b64",   find64,      { gfx6 = 0x12, gfx8 = 0x0f, gfx10 = 0x12, gfx11 = false })
sop1("s_ff1_i32_b32",   find32,      { gfx6 = 0x13, gfx8 = 0x10, gfx10 = 0x13, gfx11 = renamed("s_ctz_i32_b32", 0x08) })
sop1("s_ff1_i32_b64",   find64,      { gfx6 = 0x14, gfx8 = 0x11, gfx10 = 0x14, gfx11 = renamed("s_ctz_i32_b64", 0x09) })
sop1("s_flbit_i32_b32", find32,      { gfx6 = 0x15, gfx8 = 0x12, gfx10 = 0x15, gfx11 = renamed("s_clz_i32_u32", 0x0a) })
sop1("s_flbit_i32_b64", find64,      { gfx6 = 0x16, gfx8 = 0x13, gfx10 = 0x16, gfx11 = renamed("s_clz_i32_u64", 0x0b) })
sop1("s_flbit_i32",     unary "i32", { gfx6 = 0x17, gfx8 = 0x14, gfx10 = 0x17, gfx11 = renamed("s_cls_i32", 0x0c) })
sop1("s_flbit_i32_i64", convert("i32", "i64"),
     { gfx6 = 0x18, gfx8 = 0x15, gfx10 = 0x18, gfx11 = renamed("s_cls_i32_i64", 0x0d) })
sop1("s_sext_i32_i8",   unary "i32", { gfx6 = 0x19, gfx8 = 0x16, gfx10 = 0x19, gfx11 = 0x0e })
sop1("s_sext_i32_i16",  from_i16,    { gfx6 = 0x1a, gfx8 = 0x17, gfx10 = 0x1a, gfx11 = 0x0f })
sop1("s_abs_i32",       unary("i32", writes "scc"), { gfx6 = 0x34, gfx8 = 0x30, gfx10 = 0x34, gfx11 = 0x15 })
sop1("s_bitreplicate_b64_b32", convert("b64", "b32"), { gfx9 = 0x37, gfx10 = 0x3b, gfx11 = 0x14 })
sop1("s_bitset0_b32", set_bit32, { gfx6 = 0x1b, gfx8 = 0x18, gfx10 = 0x1b, gfx11 = 0x10, counts = { mask = 0x1f, 1 } })
sop1("s_bitset0_b64", set_bit64, { gfx6 = 0x1c, gfx8 = 0x19, gfx10 = 0x1c, gfx11 = 0x11, counts = { mask = 0x3f, 1 } })
sop1("s_bitset1_b32", set_bit32, { gfx6 = 0x1d, gfx8 = 0x1a, gfx10 = 0x1d, gfx11 = 0x12, counts = { mask = 0x1f, 1 } })
sop1("s_bitset1_b64", set_bit64, { gfx6 = 0x1e, gfx8 = 0x1b, gfx10 = 0x1e, gfx11 = 0x13, counts = { mask = 0x3f, 1 } })

-- M0 is added to the number of a register.
local function indexed_source(type) return { dst(type), register[type], reads "m0" } end
sop1("s_movrels_b32", indexed_source "b32",
     { gfx6 = 0x2e, gfx8 = 0x2a, gfx10 = 0x2e, gfx11 = 0x40, is = "indexed movrel" })
sop1("s_movrels_b64", indexed_source "b64",
     { gfx6 = 0x2f, gfx8 = 0x2b, gfx10 = 0x2f, gfx11 = 0x41, is = "indexed movrel" })
sop1("s_movreld_b32", unary("b32", reads "m0"),
     { gfx6 = 0x30, gfx8 = 0x2c, gfx10 = 0x30, gfx11 = 0x42, is = "indexed movrel" })
sop1("s_movreld_b64", unary("b64", reads "m0"),
     { gfx6 = 0x31, gfx8 = 0x2d, gfx10 = 0x31, gfx11 = 0x43, is = "indexed movrel" })
sop1("s_movrelsd_2_b32", unary("b32", reads "m0"), { gfx10 = 0x49, gfx11 = 0x44, is = "indexed" })
sop1("s_set_gpr_idx_idx", { src "b32", updates "m0" }, { gfx8 = 0x32, gfx10 = false })

local exec64, exec32 = unary("b64", updates "exec", writes "scc"), unary("b32", updates "exec_lo", writes "scc")
sop1("s_and_saveexec_b64",   exec64, { gfx6 = 0x24, gfx8 = 0x20, gfx10 = 0x24, gfx11 = 0x21 })
sop1("s_or_saveexec_b64",    exec64, { gfx6 = 0x25, gfx8 = 0x21, gfx10 = 0x25, gfx11 = 0x23 })
sop1("s_xor_saveexec_b64",   exec64, { gfx6 = 0x26, gfx8 = 0x22, gfx10 = 0x26, gfx11 = 0x25 })
sop1("s_andn2_saveexec_b64", exec64,
     { gfx6 = 0x27, gfx8 = 0x23, gfx10 = 0x27, gfx11 = renamed("s_and_not1_saveexec_b64", 0x31) })
sop1("s_orn2_saveexec_b64",  exec64,
     { gfx6 = 0x28, gfx8 = 0x24, gfx10 = 0x28, gfx11 = renamed("s_or_not1_saveexec_b64", 0x33) })
sop1("s_nand_saveexec_b64",  exec64, { gfx6 = 0x29, gfx8 = 0x25, gfx10 = 0x29, gfx11 = 0x27 })
sop1("s_nor_saveexec_b64",   exec64, { gfx6 = 0x2a, gfx8 = 0x26, gfx10 = 0x2a, gfx11 = 0x29 })
sop1("s_xnor_saveexec_b64",  exec64, { gfx6 = 0x2b, gfx8 = 0x27, gfx10 = 0x2b })
sop1("s_andn1_saveexec_b64", exec64, { gfx9 = 0x33, gfx10 = 0x37, gfx11 = renamed("s_and_not0_saveexec_b64", 0x2d) })
sop1("s_orn1_saveexec_b64",  exec64, { gfx9 = 0x34, gfx10 = 0x38, gfx11 = renamed("s_or_not0_saveexec_b64", 0x2f) })
sop1("s_andn1_wrexec_b64",   exec64, { gfx9 = 0x35, gfx10 = 0x39, gfx11 = renamed("s_and_not0_wrexec_b64", 0x35) })
sop1("s_andn2_wrexec_b64",   exec64, { gfx9 = 0x36, gfx10 = 0x3a, gfx11 = renamed("s_and_not1_wrexec_b64", 0x37) })
sop1("s_and_saveexec_b32",   exec32, { gfx10 = 0x3c, gfx11 = 0x20 })
sop1("s_or_saveexec_b32",    exec32, { gfx10 = 0x3d, gfx11 = 0x22 })
sop1("s_xor_saveexec_b32",   exec32, { gfx10 = 0x3e, gfx11 = 0x24 })
sop1("s_andn2_saveexec_b32", exec32, { gfx10 = 0x3f, gfx11 = renamed("s_and_not1_saveexec_b32", 0x30) })
sop1("s_orn2_saveexec_b32",  exec32, { gfx10 = 0x40, gfx11 = renamed("s_or_not1_saveexec_b32", 0x32) })
sop1("s_nand_saveexec_b32",  exec32, { gfx10 = 0x41, gfx11 = 0x26 })
sop1("s_nor_saveexec_b32",   exec32, { gfx10 = 0x42, gfx11 = 0x28 })
sop1("s_xnor_saveexec_b32",  exec32, { gfx10 = 0x43, gfx11 = 0x2a })
sop1("s_andn1_saveexec_b32", exec32, { gfx10 = 0x44, gfx11 = renamed("s_and_not0_saveexec_b32", 0x2c) })
sop1("s_orn1_saveexec_b32",  exec32, { gfx10 = 0x45, gfx11 = renamed("s_or_not0_saveexec_b32", 0x2e) })
sop1("s_andn1_wrexec_b32",   exec32, { gfx10 = 0x46, gfx11 = renamed("s_and_not0_wrexec_b32", 0x34) })
sop1("s_andn2_wrexec_b32",   exec32, { gfx10 = 0x47, gfx11 = renamed("s_and_not1_wrexec_b32", 0x36) })

local jump = { register.b64 }
sop1("s_getpc_b64",    { dst "b64" },
     { gfx6 = 0x1f, gfx8 = 0x1c, gfx10 = 0x1f, gfx11 = 0x47, gfx125 = renamed "s_get_pc_i64", is = "getpc" })
sop1("s_setpc_b64",    jump,
     { gfx6 = 0x20, gfx8 = 0x1d, gfx10 = 0x20, gfx11 = 0x48, gfx125 = renamed "s_set_pc_i64", flow = "leave" })
sop1("s_swappc_b64",   unary "b64",
     { gfx6 = 0x21, gfx8 = 0x1e, gfx10 = 0x21, gfx11 = 0x49, gfx125 = renamed "s_swap_pc_i64", flow = "call" })
sop1("s_rfe_b64",      jump,
     { gfx6 = 0x22, gfx8 = 0x1f, gfx10 = 0x22, gfx11 = 0x4a, gfx125 = renamed "s_rfe_i64", flow = "leave", is = "rfe" })
sop1("s_add_pc_i64",   { src "i64" },                    { gfx125 = 0x4b, flow = "leave" })
sop1("s_cbranch_join", { register.b32, updates "exec" }, { gfx6 = 0x32, gfx8 = 0x2e, gfx10 = false, flow = "leave" })

local message = src("u16", { accepts = "immediate", syntax = "sendmsg" })
local barrier = src("i32", { accepts = "m0 inline" })
sop1("s_sendmsg_rtn_b32",        { dst "b32", message },      { gfx11 = 0x4c, events = "message" })
sop1("s_sendmsg_rtn_b64",        { dst "b64", message },      { gfx11 = 0x4d, events = "message" })
sop1("s_barrier_signal",         { barrier },                 { gfx12 = 0x4e, is = "barrier" })
sop1("s_barrier_signal_isfirst", { barrier, writes "scc" },
     { gfx12 = 0x4f, is = "barrier", events = "barrier_scc" })
sop1("s_get_barrier_state",      { dst "b32", barrier },      { gfx12 = 0x50, events = "scalar" })
sop1("s_barrier_init",           { barrier, reads "m0" },     { gfx12 = 0x51 })
sop1("s_barrier_join",           { barrier },                 { gfx12 = 0x52 })
sop1("s_wakeup_barrier",         { barrier },                 { gfx125 = 0x57 })
sop1("s_alloc_vgpr",             { src "u32", writes "scc" }, { gfx12 = 0x53 })
sop1("s_sleep_var",              { src "u32" },               { gfx12 = 0x58 })
sop1("s_get_shader_cycles_u64",  { dst "u64" },               { gfx125 = 0x06 })

-- llvm-mc reads an f16 source here as 32 bits, with a floating number as an f32.
local function from_f16(type) return with(convert(type, "b32"), { rules = "f32_for_f16" }) end
sop1("s_ceil_f32",       unary "f32",           { gfx115 = 0x60 })
sop1("s_floor_f32",      unary "f32",           { gfx115 = 0x61 })
sop1("s_trunc_f32",      unary "f32",           { gfx115 = 0x62 })
sop1("s_rndne_f32",      unary "f32",           { gfx115 = 0x63 })
sop1("s_ceil_f16",       from_f16 "f16",        { gfx115 = 0x6b })
sop1("s_floor_f16",      from_f16 "f16",        { gfx115 = 0x6c })
sop1("s_trunc_f16",      from_f16 "f16",        { gfx115 = 0x6d })
sop1("s_rndne_f16",      from_f16 "f16",        { gfx115 = 0x6e })
sop1("s_cvt_f32_i32",    convert("f32", "i32"), { gfx115 = 0x64 })
sop1("s_cvt_f32_u32",    convert("f32", "u32"), { gfx115 = 0x65 })
sop1("s_cvt_i32_f32",    convert("i32", "f32"), { gfx115 = 0x66 })
sop1("s_cvt_u32_f32",    convert("u32", "f32"), { gfx115 = 0x67 })
sop1("s_cvt_f16_f32",    convert("f16", "f32"), { gfx115 = 0x68 })
sop1("s_cvt_f32_f16",    from_f16 "f32",        { gfx115 = 0x69 })
sop1("s_cvt_hi_f32_f16", from_f16 "f32",        { gfx115 = 0x6a })
-- stylua: ignore end
