-- The hazards of gfx10 to gfx12. Wait states do not help here: each is ended by a certain instruction.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches = traits.any, traits.reads, traits.writes, traits.touches
local EXEC, SCALAR, SGPR, VCC, VGPR = traits.EXEC, traits.SCALAR, traits.SGPR, traits.VCC, traits.VGPR

local LLVM = "LLVM's output"
local ENDED = 255

-- It names no register, as any of them may await a load or a result.
local IDLE_VALU = "v_cmp_eq_u32 null, 0, 0"

-- The counters of s_waitcnt_depctr, each of which is waited for when its bits are 0.
local SA_SDST, VA_VCC, VM_VSRC, VA_SDST, VA_VDST = 0x0001, 0x0002, 0x001c, 0x0e00, 0xf000

---@param counter integer
---@param mnemonic string?
---@return string
local function waiting_for(counter, mnemonic)
  return ("%s 0x%04x"):format(mnemonic or "s_waitcnt_depctr", 0xffff & ~counter)
end

---@param counter integer?
---@param ending tideasm.check.Selector  what else ends the hazard
---@param others (fun(inst: tideasm.check.Traits): integer)?  the distance that the rest make, if any
---@return fun(inst: tideasm.check.Traits): integer
local function ended_by(counter, ending, others)
  return function(inst)
    local waits = counter and inst.is.s_waitcnt_depctr and inst.immediate & counter == 0
    return (waits or ending.select(inst)) and ENDED or others and others(inst) or 0
  end
end

local function count_valu(inst)
  return inst.is.valu and 1 or 0
end

-- The result is safe once two more transcendental instructions have started, or six vector ones of any class.
local function count_trans(inst)
  return inst.is.trans and 3 or count_valu(inst)
end

local function ends_vmem_reads(inst)
  return inst.is.valu or inst.immediate == 0
end

local function ends_smem_reads(inst)
  return inst.is.s_waitcnt and inst.immediate >> 8 & 63 == 0 or inst.is.salu
end

local function ends_valu_reads(inst)
  return not inst.is.ldsdir or (inst.modifiers.wait_vdst or inst.modifiers.wait_va_vdst) == 0
end

-- How many vector instructions the load lets be outstanding.
local function outstanding(_, second)
  return second.modifiers.wait_vdst or second.modifiers.wait_va_vdst
end

local function is_factor(use, inst)
  return VGPR(use) and use.field ~= "vdst" and (use.field ~= "src2" or inst.matrix.sparse)
end

local function is_any_scalar(use)
  return use.file ~= "vgpr" and use.name ~= "src_scc"
end

local function is_named(use)
  return not use.is_implicit
end

local function ends_memory_reads(inst)
  return inst.is.export or ends_vmem_reads(inst)
end

local function ends_valu_writes(inst)
  return not inst.is.salu or reads("salu", SCALAR).select(inst)
end

local MSG_DEALLOC_VGPRS = 3

local function frees_vgprs(inst)
  return inst.immediate == MSG_DEALLOC_VGPRS
end

local valu_exec, lds_load = writes("valu", EXEC, "EXEC"), writes("ldsdir", VGPR)
local memory, read_by_valu = any "vmem smem", reads("valu", SCALAR)
local memory_or_salu = any("vmem smem salu", ends_valu_writes)

-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  { on = "scalar_write_hazard", source = LLVM,
    { "vmem-scalar-write", reads("vmem ds", is_any_scalar), writes("salu smem", is_named),
      weight = ended_by(VM_VSRC, any("valu s_waitcnt", ends_vmem_reads)), fixit = waiting_for(VM_VSRC) },
    { "smem-vector-write", reads("smem", SCALAR), writes("valu", SCALAR),
      weight = ended_by(nil, any("salu s_waitcnt", ends_smem_reads)), fixit = "s_mov_b32 null, 0" },
    { "exec-overwrite", reads("salu smem", EXEC), writes("valu", EXEC),
      weight = ended_by(SA_SDST, writes("valu", is_any_scalar)), fixit = waiting_for(SA_SDST) },
  },
  { on = "cmpx_permlane_hazard", source = LLVM,
    { "cmpx-permlane", valu_exec, any "permlane",
      weight = ended_by(nil, any "valu -v_nop"), fixit = IDLE_VALU },
  },
  { on = "trans_use_hazard", source = LLVM,
    { "trans-use", writes("trans", VGPR), reads("valu", VGPR), 6,
      weight = ended_by(VA_VDST, any "vmem ds export", count_trans), fixit = waiting_for(VA_VDST) },
  },
  { on = "wmma_factor_hazard", source = "RDNA3 ISA 7.9",
    { "wmma-factor", writes("wmma", VGPR), reads("wmma", is_factor), weight = count_valu, fixit = "v_nop" },
  },
  { on = "lds_load_valu_hazard", source = "RDNA3 ISA 12.2.1.2",
    { "lds-load-valu", touches("valu", VGPR), lds_load, outstanding, most = 15,
      weight = ended_by(VA_VDST, any("vmem ds export ldsdir", ends_valu_reads), count_valu),
      fixit = waiting_for(VA_VDST) },
  },
  { on = "lds_load_vmem_hazard", source = "RDNA3 ISA 12.2.1.2",
    { "lds-load-vmem", reads("vmem ds", VGPR), lds_load,
      weight = ended_by(VM_VSRC, any("valu export s_waitcnt", ends_memory_reads)), fixit = waiting_for(VM_VSRC) },
  },
  { on = "dealloc_hazard", source = LLVM,
    { "dealloc-nop", any "salu smem valu vmem ds export ldsdir control -nop", any("s_sendmsg", frees_vgprs),
      fixit = "s_nop 0" },
  },
  -- A pair of SGPRs that a vector instruction has once read is forwarded wrongly ever after.
  { on = "sgpr_read_hazard", source = "RDNA4 ISA 5.7",
    { "salu-sgpr", writes("salu", SCALAR), reads("salu valu", SCALAR), primed = read_by_valu,
      weight = ended_by(SA_SDST, memory), fixit = waiting_for(SA_SDST, "s_wait_alu") },
    { "valu-sgpr", writes("valu", SGPR), reads("valu", SGPR), primed = read_by_valu,
      weight = ended_by(VA_SDST, memory_or_salu), fixit = waiting_for(VA_SDST, "s_wait_alu") },
    { "valu-vcc", writes("valu", VCC), reads("valu", VCC), primed = read_by_valu,
      weight = ended_by(VA_VCC, memory_or_salu), fixit = waiting_for(VA_VCC, "s_wait_alu") },
  },

  title = "gfx10 to gfx12.0",
  words = {
    ["vmem-scalar-write"] = { "a vector memory or DS instruction reads an SGPR", "SALU or SMEM writes it" },
    ["smem-vector-write"] = { "SMEM reads an SGPR", "VALU writes it" },
    ["exec-overwrite"] = { "SALU reads EXEC", "VALU writes it" },
    ["cmpx-permlane"] = { "VALU writes EXEC", "`v_permlane`, with no VALU but `v_nop` between" },
    ["trans-use"] = { "a transcendental instruction writes", "one of the next six VALU reads that" },
    ["wmma-factor"] = { "WMMA writes D", "the next VALU is a WMMA that reads it as A, B or an index" },
    ["lds-load-valu"] = { "VALU uses a VGPR", "`lds_param_load` or `lds_direct_load` overwrites it" },
    ["lds-load-vmem"] = { "a memory instruction reads a VGPR", "`lds_param_load` or `lds_direct_load` overwrites it" },
    ["dealloc-nop"] = { "anything but `s_nop`", "`s_sendmsg` of `MSG_DEALLOC_VGPRS`" },
    ["salu-sgpr"] = { "SALU writes to a pair of SGPRs that VALU has once read", "SALU or VALU reads it" },
    ["valu-sgpr"] = { "VALU writes to a pair of SGPRs that VALU has once read", "VALU reads it" },
    ["valu-vcc"] = { "VALU writes VCC, which VALU has once read", "VALU reads it" },
  },
}
