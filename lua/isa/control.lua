-- The words inside the immediates of the scalar instructions: dependencies, delays, hardware registers and messages.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, group, counted = dsl.bits, vocabulary.group, vocabulary.counted

-- stylua: ignore start
group("depctr", {
  { "depctr_hold_cnt", { gfx103 = bits(7) } },
  { "depctr_sa_sdst",  { gfx6 = bits(0) } },
  { "depctr_va_vdst",  { gfx6 = bits(12, 15) } },
  { "depctr_va_sdst",  { gfx6 = bits(9, 11) } },
  { "depctr_va_ssrc",  { gfx6 = bits(8) } },
  { "depctr_va_vcc",   { gfx6 = bits(1) } },
  { "depctr_vm_vsrc",  { gfx6 = bits(2, 4) } },
})

group("delay", {
  { "instid0",  { gfx6 = bits(0, 3) } },
  { "instskip", { gfx6 = bits(4, 6) } },
  { "instid1",  { gfx6 = bits(7, 10) } },
})
group("instskip", counted "SAME NEXT SKIP_1 SKIP_2 SKIP_3 SKIP_4")
group("instid", counted [[
  NO_DEP VALU_DEP_1 VALU_DEP_2 VALU_DEP_3 VALU_DEP_4 TRANS32_DEP_1 TRANS32_DEP_2 TRANS32_DEP_3 FMA_ACCUM_CYCLE_1
  SALU_CYCLE_1 SALU_CYCLE_2 SALU_CYCLE_3
]])

group("gpr_idx", counted "SRC0 SRC1 SRC2 DST") -- each is the number of a bit

-- For s_version. Any expression may use them, as it would a symbol.
group("constant", {
  { "UC_VERSION_GFX7",    0 },
  { "UC_VERSION_GFX10",   4 },
  { "UC_VERSION_GFX11",   6 },
  { "UC_VERSION_GFX12",   9 },
  { "UC_VERSION_W64_BIT", 0x2000 },
  { "UC_VERSION_W32_BIT", 0x4000 },
  { "UC_VERSION_MDP_BIT", 0x8000 },
})

local hwregs = {}

---@param name string
---@param ids table
local function hwreg(name, ids)
  table.insert(hwregs, { "HW_REG_" .. name, ids })
end

---A register whose name has WAVE_ before it from gfx12 on, where it answers to both.
---@param name string
---@param ids table
local function wave_hwreg(name, ids)
  hwreg("WAVE_" .. name, { gfx12 = ids.gfx12 or ids.gfx10 or ids.gfx6 })
  hwreg(name, ids)
end

wave_hwreg("MODE",              { gfx6 = 1 })
wave_hwreg("STATUS",            { gfx6 = 2 })
wave_hwreg("STATE_PRIV",        { gfx12 = 4 })
wave_hwreg("GPR_ALLOC",         { gfx6 = 5 })
wave_hwreg("LDS_ALLOC",         { gfx6 = 6 })
wave_hwreg("EXCP_FLAG_PRIV",    { gfx12 = 17 })
wave_hwreg("EXCP_FLAG_USER",    { gfx12 = 18 })
wave_hwreg("TRAP_CTRL",         { gfx12 = 19 })
wave_hwreg("SCRATCH_BASE_LO",   { gfx12 = 20 })
wave_hwreg("SCRATCH_BASE_HI",   { gfx12 = 21 })
wave_hwreg("HW_ID1",            { gfx10 = 23 })
wave_hwreg("HW_ID2",            { gfx10 = 24 })
wave_hwreg("DVGPR_ALLOC_LO",    { gfx12 = 31 })
wave_hwreg("DVGPR_ALLOC_HI",    { gfx12 = 32 })
hwreg("TRAPSTS",                { gfx6 = 3, gfx12 = false })
hwreg("HW_ID",                  { gfx6 = 4, gfx10 = 23, gfx11 = false })
hwreg("IB_STS",                 { gfx6 = 7 })
hwreg("IB_STS2",                { gfx125 = 28 })
hwreg("SH_MEM_BASES",           { gfx9 = 15, gfx12 = false })
hwreg("TBA_LO",                 { gfx9 = 16, gfx11 = false })
hwreg("TBA_HI",                 { gfx9 = 17, gfx11 = false })
hwreg("TMA_LO",                 { gfx9 = 18, gfx11 = false })
hwreg("TMA_HI",                 { gfx9 = 19, gfx11 = false })
hwreg("FLAT_SCR_LO",            { gfx10 = 20, gfx12 = false })
hwreg("FLAT_SCR_HI",            { gfx10 = 21, gfx12 = false })
hwreg("XCC_ID",                 { gfx94 = 20 })
hwreg("XNACK_MASK",             { gfx10 = 22, gfx103 = false, gfx125 = 34 })
hwreg("XNACK_STATE_PRIV",       { gfx125 = 33 })
hwreg("POPS_PACKER",            { gfx10 = 25, gfx11 = false })
hwreg("WAVE_SCHED_MODE",        { gfx12 = 26 })
hwreg("SHADER_CYCLES",          { gfx103 = 29, gfx12 = false })
hwreg("SHADER_CYCLES_LO",       { gfx12 = 29 })
hwreg("SHADER_CYCLES_HI",       { gfx12 = 30 })
hwreg("PERF_SNAPSHOT_DATA",     { gfx11 = 27, gfx12 = 10 })
hwreg("PERF_SNAPSHOT_DATA1",    { gfx12 = 15 })
hwreg("PERF_SNAPSHOT_DATA2",    { gfx12 = 16 })
hwreg("PERF_SNAPSHOT_PC_LO",    { gfx11 = 18, gfx12 = 11 })
hwreg("PERF_SNAPSHOT_PC_HI",    { gfx11 = 19, gfx12 = 12 })
hwreg("SQ_PERF_SNAPSHOT_DATA",  { gfx94 = 21 })
hwreg("SQ_PERF_SNAPSHOT_DATA1", { gfx94 = 22 })
hwreg("SQ_PERF_SNAPSHOT_PC_LO", { gfx94 = 23 })
hwreg("SQ_PERF_SNAPSHOT_PC_HI", { gfx94 = 24 })
group("hwreg", hwregs)

-- A message's number has eight bits and not four, and the geometry shader's messages are gone.
dsl.feature("wide_messages", { gfx11 = true })

group("message", {
  { "MSG_INTERRUPT",                     1 },
  { "MSG_GS",                            { gfx6 = 2, gfx11 = false } },
  { "MSG_GS_DONE",                       { gfx6 = 3, gfx11 = false } },
  { "MSG_HS_TESSFACTOR",                 { gfx11 = 2 } },
  { "MSG_DEALLOC_VGPRS",                 { gfx11 = 3 } },
  { "MSG_SAVEWAVE",                      { gfx8 = 4, gfx11 = false } },
  { "MSG_STALL_WAVE_GEN",                { gfx9 = 5, gfx12 = false } },
  { "MSG_HALT_WAVES",                    { gfx9 = 6, gfx12 = false } },
  { "MSG_ORDERED_PS_DONE",               { gfx9 = 7, gfx11 = false } },
  { "MSG_EARLY_PRIM_DEALLOC",            { gfx9 = 8, gfx11 = false } },
  { "MSG_GS_ALLOC_REQ",                  { gfx9 = 9 } },
  { "MSG_GET_DOORBELL",                  { gfx9 = 10, gfx11 = false } },
  { "MSG_SAVEWAVE_HAS_TDM",              { gfx125 = 10 } },
  { "MSG_GET_DDID",                      { gfx10 = 11, gfx11 = false } },
  { "MSG_SYSMSG",                        15 },
  { "MSG_RTN_GET_DOORBELL",              { gfx11 = 128 } },
  { "MSG_RTN_GET_DDID",                  { gfx11 = 129 } },
  { "MSG_RTN_GET_TMA",                   { gfx11 = 130 } },
  { "MSG_RTN_GET_REALTIME",              { gfx11 = 131 } },
  { "MSG_RTN_SAVE_WAVE",                 { gfx11 = 132 } },
  { "MSG_RTN_GET_TBA",                   { gfx11 = 133 } },
  { "MSG_RTN_GET_TBA_TO_PC",             { gfx11 = 134 } },
  { "MSG_RTN_GET_SE_AID_ID",             { gfx12 = 135 } },
  { "MSG_RTN_GET_CLUSTER_BARRIER_STATE", { gfx125 = 136 } },
})
group("gs_op", counted "GS_OP_NOP GS_OP_CUT GS_OP_EMIT GS_OP_EMIT_CUT")
group("sysmsg_op", {
  { "SYSMSG_OP_ECC_ERR_INTERRUPT", 1 },
  { "SYSMSG_OP_REG_RD",            2 },
  { "SYSMSG_OP_HOST_TRAP_ACK",     { gfx6 = 3, gfx9 = false } },
  { "SYSMSG_OP_TTRACE_PC",         4 },
})
-- stylua: ignore end
