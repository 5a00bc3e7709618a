-- The hazards of gfx10 to gfx12.0 that no distance ends, but only a certain instruction. Most are on scalar registers.

local depctr = require "tideasm.check.hazards.depctr"
local traits = require "tideasm.check.hazards.traits"
local any, reads, writes = traits.any, traits.reads, traits.writes
local EXEC, SCALAR, SGPR, VCC = traits.EXEC, traits.SCALAR, traits.SGPR, traits.VCC
local sa_sdst, va_sdst, va_vcc, vm_vsrc = depctr.sa_sdst, depctr.va_sdst, depctr.va_vcc, depctr.vm_vsrc

local LLVM = "LLVM's output"
local ALL = "salu smem valu vmem ds export ldsdir control"
local SCALAR_WAITS = "-s_waitcnt_vscnt -s_waitcnt_vmcnt -s_waitcnt_expcnt -s_waitcnt_lgkmcnt"

local function is_any_scalar(use)
  return use.file ~= "vgpr" and use.name ~= "src_scc"
end

local function is_named(use)
  return not use.is_implicit
end

-- A lane mask is the last source of a selection, of a sum with a carry, and of v_div_fmas.
local function is_mask(use, inst)
  return SCALAR(use) and (use.field == "src2" and not inst.is.div_fmas or not use.field)
end

---@param text string
---@param flows table<string, true>
---@return tideasm.check.Selector
local function flowing(text, flows)
  return any(text, function(inst)
    return flows[inst.flow]
  end)
end

---A wait for a count of 0, to which no SGPR is added.
---@param counter string
---@return tideasm.check.Selector
local function draining(counter)
  return any("control salu", function(inst)
    return inst.waits[counter] == 0 and not inst.uses[1]
  end)
end

local call = flowing("salu", { call = true })
local call_or_return = flowing("salu", { call = true, leave = true })
local branch = flowing("control salu", { branch = true, jump = true })
local valu_exec = writes("valu", EXEC, "EXEC")

local full_wait = any("s_waitcnt", function(inst)
  return inst.immediate == 0
end)

-- gfx10.1 ------------------------------------------------------------------------------------------------------------

local ends_exec_read = { sa_sdst.drained, any("valu -read_lane", writes("valu", is_any_scalar).select), call }

local lds, vmem = any "ds", any "vmem"
local ends_switch = { lds, vmem, draining "vscnt", call }
local STORE_WAIT = "s_waitcnt_vscnt null, 0"

-- gfx11 --------------------------------------------------------------------------------------------------------------

local read_as_mask = reads("carry_in div_fmas v_cndmask_b32 v_cndmask_b16", is_mask)
local any_write = writes("salu smem valu", SCALAR)

-- LLVM waits before the next read of any SGPR, and before control leaves the block.
local any_read = reads(ALL, SCALAR).select
local read_or_exit = any(ALL, function(inst)
  return inst.flow ~= "next" and inst.flow ~= "trap" or any_read(inst)
end)

---@param name string
---@param write tideasm.check.Selector
---@param read tideasm.check.Selector
---@param counter tideasm.check.DependencyCounter
---@return tideasm.check.Rule
local function mask_rule(name, write, read, counter)
  local rule = { name, write, read, primed = read_as_mask, unprimed = any_write, ended = { counter.drained, call } }
  rule.fixit, rule.detail = counter.fixit, "which was read as a lane mask"
  return rule
end

-- gfx12.0 ------------------------------------------------------------------------------------------------------------

local salu_write, sgpr_write, vcc_write = writes("salu", SCALAR), writes("valu", SGPR), writes("valu", VCC)
local scalar_read, sgpr_read, vcc_read = reads("salu valu control", SCALAR), reads("valu", SGPR), reads("valu", VCC)
local read_by_valu = reads("valu", SCALAR)

-- These wait for all scalar results. The flat formats do not, and control of the cache is of one of those.
local memory = any("vmem smem", function(inst)
  local space = inst.memory and inst.memory.space
  return inst.is.smem or space == "buffer" or space == "image"
end)

-- SALU waits for the vector unit's scalar results before it reads one.
local ENDS = {
  [sa_sdst] = { sa_sdst.drained, memory, call, vcc_write },
  [va_sdst] = { va_sdst.drained, memory, call, any("salu", reads("salu", SGPR).select) },
  [va_vcc] = { va_vcc.drained, memory, call, reads("salu control", VCC), writes("salu", VCC) },
}

-- A ds_nop for every 8 lanes, all in a row, makes the hardware forget which pairs were read.
local ds_nop = any "ds_nop"
local function ds_nops_to_forget(target)
  return target.modes.wave64 and 8 or 4
end

---@param name string
---@param write tideasm.check.Selector
---@param read tideasm.check.Selector
---@param counter tideasm.check.DependencyCounter
---@return tideasm.check.Rule
local function pair_rule(name, write, read, counter)
  local rule = { name, write, read, primed = read_by_valu, primes_pairs = true, ended = ENDS[counter] }
  rule.unprimed, rule.unpriming_run, rule.fixit = ds_nop, ds_nops_to_forget, counter.alu_fixit
  return rule
end

---The other side of a call may have read any pair, and may read any register next.
---@param rule tideasm.check.Rule
---@return tideasm.check.Rule
local function across_calls(rule)
  local second = { rule[3], call_or_return } ---@type tideasm.check.Selectors
  rule[3], rule.primed, rule.is_primed_by_caller = second, { read_by_valu, call }, true
  return rule
end

-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  { on = "scalar_write_hazard", source = LLVM,
    { "vmem-scalar-write", reads("vmem ds", is_any_scalar), writes("salu smem", is_named),
      ended = { vm_vsrc.drained, any "valu", full_wait, call }, fixit = vm_vsrc.fixit },
    { "smem-vector-write", reads("smem", SCALAR), writes("valu", SCALAR),
      ended = { any("salu -s_version " .. SCALAR_WAITS), draining "lgkmcnt" }, fixit = "s_mov_b32 null, 0" },
    { "exec-overwrite", reads("salu smem control", EXEC), valu_exec, ended = ends_exec_read, fixit = sa_sdst.fixit },
  },
  { on = "scalar_write_hazard", source = LLVM, is_caution = true,
    { "exec-overwrite", any "vmem ds export", valu_exec, ended = ends_exec_read, fixit = sa_sdst.fixit },
  },
  { on = "lds_branch_vmem_hazard", source = LLVM,
    { "lds-branch-vmem", branch, vmem, primed = lds, unprimed = ends_switch, ended = ends_switch,
      fixit = STORE_WAIT, detail = "which follows a DS instruction" },
    { "vmem-branch-lds", branch, lds, primed = vmem, unprimed = ends_switch, ended = ends_switch,
      fixit = STORE_WAIT, detail = "which follows a vector memory instruction" },
  },
  { on = "mask_write_hazard wave64", source = LLVM,
    mask_rule("salu-mask", salu_write, scalar_read, sa_sdst),
    mask_rule("valu-mask", sgpr_write, sgpr_read, va_sdst),
    mask_rule("valu-vcc-mask", vcc_write, vcc_read, va_vcc),
  },
  { on = "mask_write_hazard wave64", source = LLVM, is_caution = true,
    mask_rule("salu-mask", salu_write, read_or_exit, sa_sdst),
    mask_rule("valu-mask", sgpr_write, read_or_exit, va_sdst),
    mask_rule("valu-vcc-mask", vcc_write, read_or_exit, va_vcc),
  },
  -- A pair of SGPRs that a vector instruction has once read is forwarded wrongly ever after.
  { on = "sgpr_read_hazard", source = "RDNA4 ISA 5.7",
    pair_rule("salu-sgpr", salu_write, scalar_read, sa_sdst),
    pair_rule("valu-sgpr", sgpr_write, sgpr_read, va_sdst),
    pair_rule("valu-vcc", vcc_write, vcc_read, va_vcc),
  },
  { on = "sgpr_read_hazard", source = LLVM, is_caution = true,
    across_calls(pair_rule("salu-sgpr", salu_write, scalar_read, sa_sdst)),
    across_calls(pair_rule("valu-sgpr", sgpr_write, sgpr_read, va_sdst)),
    across_calls(pair_rule("valu-vcc", vcc_write, vcc_read, va_vcc)),
  },

  title = "gfx10 to gfx12.0, at any distance",
  words = {
    ["vmem-scalar-write"] = { "a vector memory or DS instruction reads an SGPR",
                              "SALU or SMEM writes it, with no VALU between" },
    ["smem-vector-write"] = { "SMEM reads an SGPR", "VALU writes it, with no SALU between" },
    ["exec-overwrite"] = { "a scalar instruction reads EXEC; for *, also a memory instruction", "VALU writes it" },
    ["lds-branch-vmem"] = { "a DS instruction, then a branch", "a vector memory instruction" },
    ["vmem-branch-lds"] = { "a vector memory instruction, then a branch", "a DS instruction" },
    ["salu-mask"] = { "SALU writes a register that VALU has read as a lane mask",
                      "SALU or VALU reads it; for *, any read of an SGPR, branch or end" },
    ["valu-mask"] = { "VALU writes such an SGPR", "VALU reads it; for *, as above" },
    ["valu-vcc-mask"] = { "VALU writes such a VCC", "VALU reads it; for *, as above" },
    ["salu-sgpr"] = { "SALU writes to a pair of SGPRs that VALU has read since the last run of 4 `ds_nop`, or 8 in "
                        .. "wave64; for *, to any in a function or after a call",
                      "SALU or VALU reads it; for *, also a call or a return" },
    ["valu-sgpr"] = { "VALU writes to such a pair", "VALU reads it; for *, as above" },
    ["valu-vcc"] = { "VALU writes such a VCC", "VALU reads it; for *, as above" },
  },
}
