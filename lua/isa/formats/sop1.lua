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

---The opcodes of an instruction that gfx6 has. gfx8 moved those down, by three and from 0x24 on by four, gfx10 moved
---them back, and gfx11 numbered them anew.
---@param gfx6 integer
---@param gfx11 integer|false
---@param new_name string? from gfx11 on
---@return table
local function since_gfx6(gfx6, gfx11, new_name)
  local gfx8 = gfx6 - (gfx6 < 0x24 and 3 or 4)
  return { gfx6 = gfx6, gfx8 = gfx8, gfx10 = gfx6, gfx11 = new_name and renamed(new_name, gfx11 or nil) or gfx11 }
end

-- stylua: ignore start
-- The 64-bit form of each of these follows the 32-bit one.
for wide, width in pairs { [0] = 32, 64 } do
  local b = "b" .. width
  local logic, count, find = unary(b, writes "scc"), convert("i32", b, writes "scc"), convert("i32", b)
  local set_bit = { acc(b), src "u32" }
  local function row(name, shape, gfx6, gfx11, new_name)
    sop1(name .. b, shape, since_gfx6(gfx6 + wide, gfx11 and gfx11 + wide, new_name and new_name .. width))
  end
  row("s_mov_",       unary(b),                           0x03, 0x00)
  row("s_cmov_",      { acc(b), src(b), reads "scc" },    0x05, 0x02)
  row("s_not_",       logic,                              0x07, 0x1e)
  row("s_wqm_",       logic,                              0x09, 0x1c)
  row("s_brev_",      unary(b),                           0x0b, 0x04)
  row("s_bcnt0_i32_", count,                              0x0d, 0x16)
  row("s_bcnt1_i32_", count,                              0x0f, 0x18)
  row("s_ff0_i32_",   find,                               0x11, false)
  row("s_ff1_i32_",   find,                               0x13, 0x08, "s_ctz_i32_b")
  row("s_flbit_i32_", find,                               0x15, 0x0a, "s_clz_i32_u")
  row("s_bitset0_",   set_bit,                            0x1b, 0x10)
  row("s_bitset1_",   set_bit,                            0x1d, 0x12)
  row("s_quadmask_",  logic,                              0x2c, 0x1a)
  row("s_movrels_",   { dst(b), register[b], reads "m0" }, 0x2e, 0x40)
  row("s_movreld_",   unary(b, reads "m0"),               0x30, 0x42)
end
sop1("s_flbit_i32",            unary "i32",                since_gfx6(0x17, 0x0c, "s_cls_i32"))
sop1("s_flbit_i32_i64",        convert("i32", "i64"),      since_gfx6(0x18, 0x0d, "s_cls_i32_i64"))
sop1("s_sext_i32_i8",          unary "i32",                since_gfx6(0x19, 0x0e))
local from_i16 = with(unary "i32", { rules = "f32_for_f16" })
sop1("s_sext_i32_i16",         from_i16,                   since_gfx6(0x1a, 0x0f))
sop1("s_abs_i32",              unary("i32", writes "scc"), since_gfx6(0x34, 0x15))
sop1("s_bitreplicate_b64_b32", convert("b64", "b32"),      { gfx9 = 0x37, gfx10 = 0x3b, gfx11 = 0x14 })
sop1("s_movrelsd_2_b32",       unary("b32", reads "m0"),   { gfx10 = 0x49, gfx11 = 0x44 })
sop1("s_set_gpr_idx_idx",      { src "b32", updates "m0" }, { gfx8 = 0x32, gfx10 = false })

local exec64, exec32 = unary("b64", updates "exec", writes "scc"), unary("b32", updates "exec_lo", writes "scc")

---An operation on EXEC, with gfx10's opcodes for 64 lanes and for 32. From gfx11 on the two lie side by side.
local function on_exec(name, since, wide, narrow, gfx11, new_name)
  local function latest(width, opcode) return new_name and renamed("s_" .. new_name .. width, opcode) or opcode end
  local opcodes = since == "gfx6" and since_gfx6(wide, false) or { [since] = wide - 4, gfx10 = wide }
  sop1("s_" .. name .. "_b64", exec64, with(opcodes, { gfx11 = latest("_b64", gfx11 + 1) }))
  sop1("s_" .. name .. "_b32", exec32, { gfx10 = narrow, gfx11 = latest("_b32", gfx11) })
end
on_exec("and_saveexec",   "gfx6", 0x24, 0x3c, 0x20)
on_exec("or_saveexec",    "gfx6", 0x25, 0x3d, 0x22)
on_exec("xor_saveexec",   "gfx6", 0x26, 0x3e, 0x24)
on_exec("andn2_saveexec", "gfx6", 0x27, 0x3f, 0x30, "and_not1_saveexec")
on_exec("orn2_saveexec",  "gfx6", 0x28, 0x40, 0x32, "or_not1_saveexec")
on_exec("nand_saveexec",  "gfx6", 0x29, 0x41, 0x26)
on_exec("nor_saveexec",   "gfx6", 0x2a, 0x42, 0x28)
on_exec("xnor_saveexec",  "gfx6", 0x2b, 0x43, 0x2a)
on_exec("andn1_saveexec", "gfx9", 0x37, 0x44, 0x2c, "and_not0_saveexec")
on_exec("orn1_saveexec",  "gfx9", 0x38, 0x45, 0x2e, "or_not0_saveexec")
on_exec("andn1_wrexec",   "gfx9", 0x39, 0x46, 0x34, "and_not0_wrexec")
on_exec("andn2_wrexec",   "gfx9", 0x3a, 0x47, 0x36, "and_not1_wrexec")

local jump = { register.b64 }
sop1("s_getpc_b64",    { dst "b64" }, with(since_gfx6(0x1f, 0x47), { gfx125 = renamed "s_get_pc_i64" }))
sop1("s_setpc_b64",    jump,          with(since_gfx6(0x20, 0x48), { gfx125 = renamed "s_set_pc_i64" }))
sop1("s_swappc_b64",   unary "b64",   with(since_gfx6(0x21, 0x49), { gfx125 = renamed "s_swap_pc_i64" }))
sop1("s_rfe_b64",      jump,          with(since_gfx6(0x22, 0x4a), { gfx125 = renamed "s_rfe_i64" }))
sop1("s_add_pc_i64",   { src "i64" }, { gfx125 = 0x4b })
sop1("s_cbranch_join", { register.b32, updates "exec" }, { gfx6 = 0x32, gfx8 = 0x2e, gfx10 = false })

local message = src("u16", { accepts = "immediate", syntax = "sendmsg" })
local barrier = src("i32", { accepts = "m0 inline" })
sop1("s_sendmsg_rtn_b32",        { dst "b32", message },    { gfx11 = 0x4c })
sop1("s_sendmsg_rtn_b64",        { dst "b64", message },    { gfx11 = 0x4d })
sop1("s_barrier_signal",         { barrier },               { gfx12 = 0x4e })
sop1("s_barrier_signal_isfirst", { barrier, writes "scc" }, { gfx12 = 0x4f })
sop1("s_get_barrier_state",      { dst "b32", barrier },    { gfx12 = 0x50 })
sop1("s_barrier_init",           { barrier, reads "m0" },   { gfx12 = 0x51 })
sop1("s_barrier_join",           { barrier },               { gfx12 = 0x52 })
sop1("s_wakeup_barrier",         { barrier },               { gfx125 = 0x57 })
sop1("s_alloc_vgpr",             { src "u32", writes "scc" }, { gfx12 = 0x53 })
sop1("s_sleep_var",              { src "u32" },             { gfx12 = 0x58 })
sop1("s_get_shader_cycles_u64",  { dst "u64" },             { gfx125 = 0x06 })

-- llvm-mc reads an f16 source here as 32 bits, with a floating number as an f32.
local function from_f16(type) return with(convert(type, "b32"), { rules = "f32_for_f16" }) end
for i, name in ipairs { "s_ceil_", "s_floor_", "s_trunc_", "s_rndne_" } do
  sop1(name .. "f32", unary "f32", { gfx115 = 0x5f + i })
  sop1(name .. "f16", from_f16 "f16", { gfx115 = 0x6a + i })
end
sop1("s_cvt_f32_i32",    convert("f32", "i32"), { gfx115 = 0x64 })
sop1("s_cvt_f32_u32",    convert("f32", "u32"), { gfx115 = 0x65 })
sop1("s_cvt_i32_f32",    convert("i32", "f32"), { gfx115 = 0x66 })
sop1("s_cvt_u32_f32",    convert("u32", "f32"), { gfx115 = 0x67 })
sop1("s_cvt_f16_f32",    convert("f16", "f32"), { gfx115 = 0x68 })
sop1("s_cvt_f32_f16",    from_f16 "f32",        { gfx115 = 0x69 })
sop1("s_cvt_hi_f32_f16", from_f16 "f32",        { gfx115 = 0x6a })
-- stylua: ignore end
