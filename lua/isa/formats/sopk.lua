-- SOPK: scalar instructions with one register and a 16-bit immediate.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with
local src, dst, acc, reads, writes, updates = dsl.src, dsl.dst, dsl.acc, dsl.reads, dsl.writes, dsl.updates

local fields = { simm16 = bits(0, 15), sdst = bits(16, 22), op = bits(23, 27), encoding = bits(28, 31):is(0xb) }

-- The register lies in sdst even where it is only read.
local function derive(shape)
  local sdst = { field = "sdst", accepts = accepts.sdst }
  return { { operands = dsl.place(shape, { sdst }, { sdst }) } }
end

local sopk = dsl.format("SOPK", fields, derive)
local sopk_imm32 = dsl.format("SOPK_IMM32", with(fields, { imm32 = bits(32, 63) }), derive)

---@param type string
---@param syntax string?
---@return isa.Operand
local function simm16(type, syntax)
  return src(type, { field = "simm16", accepts = "immediate", syntax = syntax or "hex16" })
end

local signed, hwreg = simm16 "i16", simm16("u16", "hwreg")
local label = with(simm16("b16", "decimal"), { accepts = "immediate branch" })
local imm32 = src("b32", { field = "imm32", accepts = "immediate" })
local loop = { acc "b32", label, updates "exec" }
local wait = { src("u32", { accepts = by { gfx10 = accepts.sdst, gfx11 = "null" } }), simm16 "b16" }

-- stylua: ignore start
sopk("s_movk_i32",  { dst "i32", signed },               { gfx6 = 0x00 })
sopk("s_cmovk_i32", { acc "i32", signed, reads "scc" },  { gfx6 = 0x02, gfx8 = 0x01, gfx10 = 0x02 })
sopk("s_addk_i32",  { acc "i32", signed, writes "scc", is = "accumulates" },
     { gfx6 = 0x0f, gfx8 = 0x0e, gfx10 = 0x0f, gfx12 = renamed "s_addk_co_i32" })
sopk("s_mulk_i32",  { acc "i32", signed, is = "accumulates" }, { gfx6 = 0x10, gfx8 = 0x0f, gfx10 = 0x10 })

local compare_i32 = { src "i32", signed, writes "scc", is = "compare" }
local compare_u32 = { src "u32", simm16 "u16", writes "scc", is = "compare" }
sopk("s_cmpk_eq_i32", compare_i32, { gfx6 = 0x03, gfx8 = 0x02, gfx10 = 0x03, gfx12 = false })
sopk("s_cmpk_lg_i32", compare_i32, { gfx6 = 0x04, gfx8 = 0x03, gfx10 = 0x04, gfx12 = false })
sopk("s_cmpk_gt_i32", compare_i32, { gfx6 = 0x05, gfx8 = 0x04, gfx10 = 0x05, gfx12 = false })
sopk("s_cmpk_ge_i32", compare_i32, { gfx6 = 0x06, gfx8 = 0x05, gfx10 = 0x06, gfx12 = false })
sopk("s_cmpk_lt_i32", compare_i32, { gfx6 = 0x07, gfx8 = 0x06, gfx10 = 0x07, gfx12 = false })
sopk("s_cmpk_le_i32", compare_i32, { gfx6 = 0x08, gfx8 = 0x07, gfx10 = 0x08, gfx12 = false })
sopk("s_cmpk_eq_u32", compare_u32, { gfx6 = 0x09, gfx8 = 0x08, gfx10 = 0x09, gfx12 = false })
sopk("s_cmpk_lg_u32", compare_u32, { gfx6 = 0x0a, gfx8 = 0x09, gfx10 = 0x0a, gfx12 = false })
sopk("s_cmpk_gt_u32", compare_u32, { gfx6 = 0x0b, gfx8 = 0x0a, gfx10 = 0x0b, gfx12 = false })
sopk("s_cmpk_ge_u32", compare_u32, { gfx6 = 0x0c, gfx8 = 0x0b, gfx10 = 0x0c, gfx12 = false })
sopk("s_cmpk_lt_u32", compare_u32, { gfx6 = 0x0d, gfx8 = 0x0c, gfx10 = 0x0d, gfx12 = false })
sopk("s_cmpk_le_u32", compare_u32, { gfx6 = 0x0e, gfx8 = 0x0d, gfx10 = 0x0e, gfx12 = false })

sopk("s_getreg_b32", { dst "b32", hwreg }, { gfx6 = 0x12, gfx8 = 0x11, gfx10 = 0x12, gfx11 = 0x11 })
sopk("s_setreg_b32", { hwreg, src "b32" }, { gfx6 = 0x13, gfx8 = 0x12, gfx10 = 0x13, gfx11 = 0x12, is = "setreg" })
sopk_imm32("s_setreg_imm32_b32", { hwreg, imm32 },
           { gfx6 = 0x15, gfx8 = 0x14, gfx10 = 0x15, gfx11 = 0x13, is = "setreg" })
sopk("s_version",    { simm16 "b16" },     { gfx10 = 0x01 })

sopk("s_call_b64",             { dst "b64", label },
     { gfx9 = 0x15, gfx10 = 0x16, gfx11 = 0x14, gfx125 = renamed "s_call_i64", flow = "call" })
sopk("s_cbranch_i_fork",       { src "b64", label, updates "exec" }, { gfx6 = 0x11, gfx8 = 0x10, gfx10 = false })
sopk("s_subvector_loop_begin", loop,                                 { gfx10 = 0x1b, gfx11 = 0x16, gfx12 = false })
sopk("s_subvector_loop_end",   loop,                                 { gfx10 = 0x1c, gfx11 = 0x17, gfx12 = false })

sopk("s_waitcnt_vscnt",   wait, { gfx10 = 0x17, gfx11 = 0x18, gfx12 = false, waits = "vscnt" })
sopk("s_waitcnt_vmcnt",   wait, { gfx10 = 0x18, gfx11 = 0x19, gfx12 = false, waits = "vmcnt" })
sopk("s_waitcnt_expcnt",  wait, { gfx10 = 0x19, gfx11 = 0x1a, gfx12 = false, waits = "expcnt" })
sopk("s_waitcnt_lgkmcnt", wait, { gfx10 = 0x1a, gfx11 = 0x1b, gfx12 = false, waits = "lgkmcnt" })
-- stylua: ignore end
