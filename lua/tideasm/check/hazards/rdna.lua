-- The hazards of gfx10 to gfx12. Wait states do not help here: each is ended by an instruction of a certain kind.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches = traits.any, traits.reads, traits.writes, traits.touches
local EXEC, SCALAR, SGPR, VCC, VGPR = traits.EXEC, traits.SCALAR, traits.SGPR, traits.VCC, traits.VGPR

local LLVM = "LLVM's output"
local RDNA1, RDNA3, RDNA4 = "gfx10 -gfx103", "gfx11 -gfx115", "gfx12 -gfx125"
local ENDED = 255

-- The counters of s_waitcnt_depctr, each of which is waited for when its bits are 0.
local SA_SDST, VA_VCC, VM_VSRC, VA_SDST, VA_VDST = 0x0001, 0x0002, 0x001c, 0x0e00, 0xf000

---@param counter integer
---@return string
local function waiting_for(counter)
  return ("s_waitcnt_depctr 0x%04x"):format(0xffff & ~counter)
end

---@param counter integer?
---@param ending tideasm.check.Selector  what else ends the hazard
---@param others (fun(kind: tideasm.check.Traits): integer)?  the distance that the rest make, if any
---@return fun(kind: tideasm.check.Traits): integer
local function ended_by(counter, ending, others)
  return function(kind)
    local waits = counter and kind.is.s_waitcnt_depctr and kind.immediate & counter == 0
    return (waits or ending.select(kind)) and ENDED or others and others(kind) or 0
  end
end

local function count_valu(kind)
  return kind.is.valu and 1 or 0
end

-- The result is safe once two more transcendental instructions have started, or six vector ones of any kind.
local function count_trans(kind)
  return kind.is.trans and 3 or count_valu(kind)
end

local function ends_vmem_reads(kind)
  return kind.is.valu or kind.immediate == 0
end

local function ends_smem_reads(kind)
  return kind.is.s_waitcnt and kind.immediate >> 8 & 63 == 0 or kind.is.salu
end

local function ends_valu_reads(kind)
  return not kind.is.lds_direct_load or (kind.modifiers.wait_vdst or kind.modifiers.wait_va_vdst) == 0
end

-- How many vector instructions the load lets be outstanding.
local function outstanding(_, second)
  return second.modifiers.wait_vdst or second.modifiers.wait_va_vdst
end

local function is_factor(use, kind)
  return VGPR(use) and use.field ~= "vdst" and (use.field ~= "src2" or kind.matrix.sparse)
end

local function is_any_scalar(use)
  return use.file ~= "vgpr" and use.name ~= "src_scc"
end

local function is_named(use)
  return not use.is_implicit
end

local memory, valu_exec, valu_scalar = any "vmem ds export", writes("valu", EXEC, "EXEC"), reads("valu", SCALAR)

---On gfx12 a pair of SGPRs that a vector instruction has once read is forwarded wrongly ever after.
---@param name string
---@param first tideasm.check.Selector
---@param second tideasm.check.Selector
---@param counter integer
---@return tideasm.check.Rule
local function guarded(name, first, second, counter)
  local function ends(kind)
    return not kind.is.salu or counter ~= SA_SDST and reads("salu", SCALAR).select(kind)
  end
  local rule = { name, first, second, on = RDNA4, source = "RDNA4 ISA 5.7", primed = valu_scalar }
  rule.weight, rule.mend =
    ended_by(counter, any("vmem smem salu", ends)), waiting_for(counter):gsub("cnt_depctr", "_alu")
  return rule
end

-- stylua: ignore
---@type tideasm.check.Rule[]
return {
  { "vmem-scalar-write", reads("vmem ds", is_any_scalar), writes("salu smem", is_named), on = RDNA1, source = LLVM,
    weight = ended_by(VM_VSRC, any("valu s_waitcnt", ends_vmem_reads)), mend = waiting_for(VM_VSRC) },
  { "smem-vector-write", reads("smem", SCALAR), writes("valu", SCALAR), on = RDNA1, source = LLVM,
    weight = ended_by(nil, any("salu s_waitcnt", ends_smem_reads)), mend = "s_mov_b32 null, 0" },
  { "exec-overwrite", reads("salu smem", EXEC), writes("valu", EXEC), on = RDNA1, source = LLVM,
    weight = ended_by(SA_SDST, writes("valu", is_any_scalar)), mend = waiting_for(SA_SDST) },
  { "cmpx-permlane", valu_exec, any "permlane", on = "gfx10 -gfx103 gfx11 -gfx125", source = LLVM,
    weight = ended_by(nil, any "valu -v_nop"), mend = "v_mov_b32 v0, v0" },

  { "trans-use", writes("trans", VGPR), reads("valu", VGPR), 6, on = RDNA3, source = LLVM,
    weight = ended_by(VA_VDST, memory, count_trans), mend = waiting_for(VA_VDST) },
  { "wmma-factor", writes("wmma", VGPR), reads("wmma", is_factor), on = "gfx11 -gfx125", source = "RDNA3 ISA 7.9",
    weight = count_valu, mend = "v_nop" },
  { "lds-load-valu", touches("valu", VGPR), writes("lds_direct_load", VGPR), outstanding, most = 15,
    on = "gfx11 -gfx125", source = "RDNA3 ISA 12.2.1.2",
    weight = ended_by(VA_VDST, any("vmem ds export lds_direct_load", ends_valu_reads), count_valu), mend = waiting_for(VA_VDST) },
  { "lds-load-vmem", reads("vmem ds", VGPR), writes("lds_direct_load", VGPR), on = "gfx11 -gfx12", source = "RDNA3 ISA 12.2.1.2",
    weight = ended_by(VM_VSRC, any("valu export s_waitcnt", function(kind) return kind.is.export or ends_vmem_reads(kind) end)),
    mend = waiting_for(VM_VSRC) },

  guarded("salu-sgpr", writes("salu", SCALAR), reads("salu valu", SCALAR), SA_SDST),
  guarded("valu-sgpr", writes("valu", SGPR), reads("valu", SGPR), VA_SDST),
  guarded("valu-vcc", writes("valu", VCC), reads("valu", VCC), VA_VCC),
}
