-- The hazards of gfx10 to gfx12.0 between instructions that stand close together, and the faults of single ones.

local clauses = require "tideasm.check.hazards.clauses"
local depctr = require "tideasm.check.hazards.depctr"
local forwarding = require "tideasm.check.hazards.forwarding"
local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches = traits.any, traits.reads, traits.writes, traits.touches
local EXEC, VGPR, va_vdst, vm_vsrc = traits.EXEC, traits.VGPR, depctr.va_vdst, depctr.vm_vsrc

local LLVM = "LLVM's output"
local ENDED = 255

-- It names no register, as any of them may await a load or a result.
local IDLE_VALU = "v_cmp_eq_u32 null, 0, 0"

local LOWER_PRIORITY = "s_setprio 0\ns_waitcnt_expcnt null, 0\ns_nop 0\ns_nop 0\ns_setprio 2"

---@param counter tideasm.check.DependencyCounter?
---@param ending tideasm.check.Selector  what else ends the hazard
---@param others (fun(inst: tideasm.check.Traits): integer)?  the distance that the rest make, if any
---@return fun(inst: tideasm.check.Traits): integer
local function ended_by(counter, ending, others)
  return function(inst)
    return (counter and counter.drained.select(inst) or ending.select(inst)) and ENDED or others and others(inst) or 0
  end
end

local function count_valu(inst)
  return inst.is.valu and 1 or 0
end

-- The result is safe once two more transcendental instructions have started, or six vector ones of any class.
local function count_trans(inst)
  return inst.is.trans and 3 or count_valu(inst)
end

local function is_factor(use, inst)
  return VGPR(use) and use.field ~= "vdst" and (use.field ~= "src2" or inst.matrix.sparse)
end

local function has_immediate(value)
  return function(inst)
    return inst.immediate == value
  end
end

local MSG_DEALLOC_VGPRS = 3

-- Loads of parameters from the LDS -----------------------------------------------------------------------------------

-- How many vector instructions the load lets be outstanding.
local function outstanding(_, load)
  return load.modifiers.wait_vdst or load.modifiers.wait_va_vdst
end

local MOST_OUTSTANDING = 15

-- A transcendental instruction ends out of order, so no count but 0 says that it has.
local function outstanding_trans(_, load)
  return outstanding(_, load) > 0 and MOST_OUTSTANDING or 0
end

local function ends_valu_reads(inst)
  return not inst.is.ldsdir or outstanding(nil, inst) == 0
end

local function ends_memory_reads(inst)
  return inst.is.valu or inst.is.export or inst.immediate == 0 or inst.modifiers.wait_vm_vsrc == 0
end

local lds_load = writes("ldsdir", VGPR)
local hasty_lds_load = writes("ldsdir", function(use, inst)
  return VGPR(use) and inst.modifiers.wait_vm_vsrc ~= 0
end)
local valu_reads_weight = ended_by(va_vdst, any("vmem ds export ldsdir", ends_valu_reads), count_valu)

-- gfx10 --------------------------------------------------------------------------------------------------------------

local function is_float_atomic(inst)
  return inst.memory and inst.memory.direction == "atomic" and inst.memory.element == "float"
end

local function count_until_wait(inst)
  return (inst.is.valu or inst.is.waitcnt or next(inst.waits)) and ENDED or inst.wait_states
end

local function is_in(space)
  return function(inst)
    return inst.memory and inst.memory.space == space
  end
end

local is_buffer = is_in "buffer"

-- The image has two or more words of addresses, and the buffer's offset has bit 1 or 2.
local LONG_NSA_SIZE, FAULTY_OFFSET_BITS = 16, 6

---@type tideasm.check.Pattern
local function buffer_after_nsa(site)
  local code = site.code
  local after = select(2, code:encoding(site.node)) >= LONG_NSA_SIZE and code:successors(site.node)
  local inst = after and site.class_of(after)
  if after and inst and inst.is.vmem and is_buffer(inst) and code:encoding(after) & FAULTY_OFFSET_BITS ~= 0 then
    site.report(after, site.node)
  end
end

local FAULTY_BRANCH_OFFSET = 0x3f

local function is_branch(inst)
  return inst.flow == "branch" or inst.flow == "jump"
end

---@type tideasm.check.Pattern
local function faulty_offset(site)
  if site.code:encoding(site.node) & 0xffff == FAULTY_BRANCH_OFFSET then
    site.report(site.node)
  end
end

---@type tideasm.check.Pattern
local function always(site)
  site.report(site.node)
end

-- gfx11 --------------------------------------------------------------------------------------------------------------

---LLVM lets the result lie over the addend's high word, which it leaves undefined where only a low word is wanted.
---@type tideasm.check.Pattern
local function overlaps_source(site)
  local result, size = site.code:access(site.node, 1)
  for i, use in ipairs(site.class_of(site.node).uses) do
    local first = site.code:access(site.node, i)
    if use.reads and first >= result and first < result + size then
      return site.report(site.node)
    end
  end
end

local lowers_priority = any("s_setprio", has_immediate(0)).select
local after_exports = any("salu smem valu vmem ds ldsdir control", function(inst)
  return not lowers_priority(inst)
end)

-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  { on = "nsa_hazard", source = LLVM,
    { "nsa-buffer", any("vmem", is_in "image"), find = buffer_after_nsa, fixit = "s_nop 0" },
    { "nsa-clause", any "clause", find = clauses.with_nsa,
      fault = "has a list of addresses, and so gives unpredictable results in a clause; end the clause before it" },
  },
  { on = "offset_3f_bug", source = LLVM,
    { "branch-3f", any("control", is_branch), find = faulty_offset,
      fault = "has the offset 0x3f, which this target mishandles; put s_nop 0 after it, and add 1 to the offset" },
  },
  { on = "inst_prefetch_bug", source = "LLVM's inst-fwd-prefetch-bug",
    { "inst-prefetch", any "s_inst_prefetch", find = always, fault = "may hang the wave on this target; leave it out" },
  },
  { on = "denorm_mode_hazard", source = LLVM,
    { "atomic-denorm", any("vmem", is_float_atomic), any "s_denorm_mode", 3, weight = count_until_wait },
  },
  { on = "strict_clauses", source = "RDNA2 ISA 4.1.1, RDNA3 ISA 5.2, RDNA4 and CDNA5 ISA 5.3",
    { "clause-type", any "clause", find = clauses.mixed,
      fault = "cannot stand in this clause, which holds one type of memory instruction, or VALU; end it before this" },
  },
  { on = "cmpx_permlane_hazard", source = LLVM,
    { "cmpx-permlane", writes("valu", EXEC, "EXEC"), any "permlane",
      weight = ended_by(nil, any "valu -v_nop"), fixit = IDLE_VALU },
  },
  { on = "trans_use_hazard", source = LLVM,
    { "trans-use", writes("trans", VGPR), reads("valu", VGPR), 6,
      weight = ended_by(va_vdst, any "vmem ds export", count_trans), fixit = va_vdst.fixit },
  },
  { on = "partial_forwarding_hazard wave64", source = LLVM,
    { "partial-forwarding", writes("salu", EXEC, "EXEC"), find = forwarding, fixit = va_vdst.fixit,
      detail = "between the writes of two of its sources" },
  },
  { on = "mad64_overlap_bug", source = "LLVM's mad-intra-fwd-bug",
    { "mad64-overlap", any "v_mad_u64_u32 v_mad_i64_i32", find = overlaps_source,
      fault = "must not write over its own sources on this target; give the result other registers" },
  },
  { on = "export_priority_bug", source = LLVM,
    { "export-priority", any "export", after_exports, fixit = LOWER_PRIORITY },
  },
  { on = "wmma_factor_hazard", source = "RDNA3 ISA 7.9",
    { "wmma-factor", writes("wmma", VGPR), reads("wmma", is_factor), weight = count_valu, fixit = "v_nop" },
  },
  { on = "lds_load_valu_hazard", source = "RDNA3 ISA 12.2.1.2",
    { "lds-load-valu", touches("valu", VGPR), lds_load, outstanding, most = MOST_OUTSTANDING,
      weight = valu_reads_weight, fixit = va_vdst.fixit },
  },
  { on = "lds_load_valu_hazard", source = LLVM, is_caution = true,
    { "lds-load-trans", touches("trans", VGPR), lds_load, outstanding_trans, most = MOST_OUTSTANDING,
      weight = valu_reads_weight, fixit = va_vdst.fixit },
  },
  { on = "lds_load_vmem_hazard", source = "RDNA3 ISA 12.2.1.2",
    { "lds-load-vmem", reads("vmem ds", VGPR), hasty_lds_load,
      weight = ended_by(vm_vsrc, any("valu export ldsdir s_waitcnt", ends_memory_reads)), fixit = vm_vsrc.fixit },
  },
  { on = "dealloc_hazard", source = LLVM,
    { "dealloc-nop", any "salu smem valu vmem ds export ldsdir control -nop",
      any("s_sendmsg", has_immediate(MSG_DEALLOC_VGPRS)), fixit = "s_nop 0" },
  },

  title = "gfx10 to gfx12.0, close together",
  words = {
    ["nsa-buffer"] = { "an image instruction of 16 bytes or more", "next, a buffer one whose offset has bit 1 or 2" },
    ["nsa-clause"] = { "`s_clause`", "in it, an image instruction with a list of addresses", "a shorter clause" },
    ["branch-3f"] = { "a branch by 0x3f words", "", "another offset" },
    ["inst-prefetch"] = { "`s_inst_prefetch`", "", "leaving out" },
    ["atomic-denorm"] = { "a float atomic in vector memory", "`s_denorm_mode`, with no VALU or wait between" },
    ["clause-type"] = { "`s_clause`",
                        "in it, SALU, a branch, an export, a message, GDS, a second [type](#clauses), on gfx11 a wait",
                        "a shorter clause" },
    ["cmpx-permlane"] = { "VALU writes EXEC", "`v_permlane`, with no VALU but `v_nop` between" },
    ["trans-use"] = { "a transcendental instruction writes", "one of the next six VALU reads that" },
    ["partial-forwarding"] = { "SALU writes EXEC between two VALU writes, with at most 2 other VALU between those",
                               "one of the next five VALU reads both" },
    ["mad64-overlap"] = { "`v_mad_u64_u32` or `v_mad_i64_i32` writes over a source", "", "other registers" },
    ["export-priority"] = { "an export", "next, anything but an export or `s_setprio 0`",
                            "`s_setprio 0`, a wait for it, two nops and `s_setprio 2`" },
    ["wmma-factor"] = { "WMMA writes D", "the next VALU is a WMMA that reads it as A, B or an index" },
    ["lds-load-valu"] = { "VALU uses a VGPR", "`lds_param_load` or `lds_direct_load` overwrites it" },
    ["lds-load-trans"] = { "a transcendental instruction uses a VGPR", "such a load, which waits for a count above 0" },
    ["lds-load-vmem"] = { "a memory instruction reads a VGPR", "`lds_param_load` or `lds_direct_load` overwrites it" },
    ["dealloc-nop"] = { "anything but `s_nop`", "`s_sendmsg` of `MSG_DEALLOC_VGPRS`" },
  },
}
