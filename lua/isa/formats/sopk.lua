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

---gfx8 and gfx9 have each of gfx6's instructions one lower.
---@param opcode integer
---@param later table?
---@return table
local function since_gfx6(opcode, later)
  return with({ gfx6 = opcode, gfx8 = opcode - 1, gfx10 = opcode }, later or {})
end

local signed, hwreg = simm16 "i16", simm16("u16", "hwreg")
local label = with(simm16("b16", "decimal"), { accepts = "immediate branch" })
local imm32 = src("b32", { field = "imm32", accepts = "immediate" })
local loop = { acc "b32", label, updates "exec" }
local wait = { src("u32", { accepts = by { gfx10 = accepts.sdst, gfx11 = "null" } }), simm16 "b16" }

-- stylua: ignore start
sopk("s_movk_i32",  { dst "i32", signed },               { gfx6 = 0x00 })
sopk("s_cmovk_i32", { acc "i32", signed, reads "scc" },  since_gfx6(0x02))
sopk("s_addk_i32",  { acc "i32", signed, writes "scc" }, since_gfx6(0x0f, { gfx12 = renamed "s_addk_co_i32" }))
sopk("s_mulk_i32",  { acc "i32", signed },               since_gfx6(0x10))

for n, kind in ipairs { "i", "u" } do
  local compare = { src(kind .. 32), simm16(kind .. 16), writes "scc" }
  for i, condition in ipairs { "eq", "lg", "gt", "ge", "lt", "le" } do
    sopk(("s_cmpk_%s_%s32"):format(condition, kind), compare, since_gfx6(6 * n + i - 4, { gfx12 = false }))
  end
end

sopk("s_getreg_b32",             { dst "b32", hwreg }, since_gfx6(0x12, { gfx11 = 0x11 }))
sopk("s_setreg_b32",             { hwreg, src "b32" }, since_gfx6(0x13, { gfx11 = 0x12 }))
sopk_imm32("s_setreg_imm32_b32", { hwreg, imm32 },     since_gfx6(0x15, { gfx11 = 0x13 }))
sopk("s_version",                { simm16 "b16" },     { gfx10 = 0x01 })

sopk("s_call_b64", { dst "b64", label }, { gfx9 = 0x15, gfx10 = 0x16, gfx11 = 0x14, gfx125 = renamed "s_call_i64" })
sopk("s_cbranch_i_fork", { src "b64", label, updates "exec" }, since_gfx6(0x11, { gfx10 = false }))
sopk("s_subvector_loop_begin", loop, { gfx10 = 0x1b, gfx11 = 0x16, gfx12 = false })
sopk("s_subvector_loop_end",   loop, { gfx10 = 0x1c, gfx11 = 0x17, gfx12 = false })

for i, counter in ipairs { "vscnt", "vmcnt", "expcnt", "lgkmcnt" } do
  sopk("s_waitcnt_" .. counter, wait, { gfx10 = 0x16 + i, gfx11 = 0x17 + i, gfx12 = false })
end
-- stylua: ignore end
