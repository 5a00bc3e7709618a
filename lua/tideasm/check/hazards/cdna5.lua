-- The hazards of gfx1250 and gfx1251. Products and transcendental instructions run beside the rest of the vector ALU,
-- and only other vector instructions, such as v_nop, keep them apart.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches, VGPR = traits.any, traits.reads, traits.writes, traits.touches, traits.VGPR

local LLVM, CASES = "LLVM's output", "CDNA5 ISA 5.7.2"
local ENDED = 255

-- Co-execution -------------------------------------------------------------------------------------------------------

local MATRIX_FMT_BF8 = 1

---How many vector instructions can start while a product runs. One of f32 takes the vector ALU itself.
local function slots_of(inst)
  local product, modifiers = inst.matrix, inst.modifiers
  local has_fp8 = product.a == "f8f6f4" and math.min(modifiers.matrix_a_fmt, modifiers.matrix_b_fmt) <= MATRIX_FMT_BF8
  local slots = product.a == "f32" and 0 or (product.a == "iu8" or has_fp8) and 8 or 4
  return product.sparse and slots // 2 or slots
end

local function slots_before_product(first, second)
  return slots_of(second) > 0 and slots_of(first) + 1 or 1
end

local function count_valu(inst)
  return inst.is.valu and 1 or 0
end

local function is_factor(use, inst)
  return use.field == "src0" or use.field == "src1" or use.field == "src2" and inst.matrix.sparse
end

local function is_named(use)
  return not use.is_implicit
end

local function is_result(use, inst)
  return VGPR(use) or inst.is.read_lane and is_named(use)
end

local product, factors = writes("wmma", VGPR), reads("wmma", is_factor)

---A rule whose distance is in vector instructions.
---@param rule tideasm.check.Rule
---@return tideasm.check.Rule
local function vector(rule)
  rule.weight, rule.padding = count_valu, "v_nop"
  return rule
end

-- Hardware registers -------------------------------------------------------------------------------------------------

local MODE, STATUS, STATE_PRIV, EXCP_FLAG_PRIV, EXCP_FLAG_USER = 1, 2, 4, 17, 18
local SCRATCH_BASE_LO, SCRATCH_BASE_HI, XNACK_STATE_PRIV, XNACK_MASK = 20, 21, 33, 34

---@param text string
---@param ... integer
---@return tideasm.check.Selector
local function hwreg(text, ...)
  local ids = {}
  for _, id in ipairs { ... } do
    ids[id] = true
  end
  return any(text, function(inst)
    return ids[inst.immediate & 63]
  end)
end

-- LLVM pads a write to this field of MODE, its lowest bit, and to no other.
local function sets_low_bit(inst)
  return inst.immediate == MODE
end

---A rule that ends once some counters of s_wait_alu are 0.
---@param counters integer  their bits
---@param rule tideasm.check.Rule  its `weight` is that of other instructions
---@return tideasm.check.Rule
local function awaiting(counters, rule)
  local weight = rule.weight
  function rule.weight(inst)
    local waits = inst.is.wait_idle or inst.is.s_waitcnt_depctr and inst.immediate & counters == 0
    return waits and ENDED or weight and weight(inst) or 0
  end
  rule.fixit = ("s_wait_alu 0x%04x"):format(0xffff & ~counters)
  return rule
end

local ALL_COUNTERS, VM_VSRC, SCALAR_WRITES = 0xff9f, 0x001c, 0x0e01

local function ended_by_idle(inst)
  return inst.is.wait_idle and ENDED or 0
end

local scalar_write = writes("salu valu", function(use)
  return not VGPR(use)
end)

---A write to s102 or s103 is forwarded to a read of the scratch base, as if that were the SGPR.
---@param sgpr integer
---@param id integer
---@param test tideasm.check.Test
---@return tideasm.check.Rule
local function scratch_base(sgpr, id, test)
  local as_source, by_getreg = reads("salu valu", test), hwreg("s_getreg_b32", id)
  local second = any("salu valu", function(inst)
    return as_source.select(inst) or by_getreg.select(inst)
  end)
  local function weight(inst)
    return scalar_write.select(inst) and 1 or 0
  end
  local first = writes("salu valu smem", traits.SGPR)
  return awaiting(SCALAR_WRITES, { "scratch-base", first, second, 10, sgpr = sgpr, weight = weight })
end

local function is_low_base(use)
  return use.name == "src_flat_scratch_base_lo"
end

-- In an instruction on 64 bits, the low half's name stands for the whole.
local function is_high_base(use, inst)
  local is_wide = false
  for _, other in ipairs(inst.uses) do
    is_wide = is_wide or other.count == 2
  end
  return use.name == "src_flat_scratch_base_hi" or is_low_base(use) and is_wide
end

local WORK = "salu smem valu vmem ds"
local arrival = any "ds_atomic_async_barrier_arrive_b64"

-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  longest = 9,
  title = "gfx1250 and gfx1251",
  { on = "coexecution_hazard", source = "CDNA5 ISA 7.12.1",
    vector { "wmma-factor", product, factors, slots_before_product, most = 9 },
    vector { "wmma-result", product, touches("valu -wmma -trans", VGPR), slots_of },
    vector { "wmma-source", factors, writes("valu -wmma -trans", VGPR), slots_of },
  },
  { on = "coexecution_hazard", source = "LLVM after 22", is_caution = true,
    vector { "wmma-result", product, touches("trans", VGPR), slots_of },
    vector { "wmma-source", factors, writes("trans", VGPR), slots_of },
  },
  { on = "coexecution_hazard", source = CASES,
    vector { "trans-result", writes("trans", is_named), reads("valu -trans", is_named) },
    vector { "trans-source", reads("trans", is_named), writes("valu -trans", is_result) },
  },
  { on = "hwreg_idle_hazard", source = CASES,
    awaiting(ALL_COUNTERS, { "getreg-idle", any(WORK .. " s_setprio s_sethalt"),
      hwreg("s_getreg_b32", STATUS, STATE_PRIV, EXCP_FLAG_PRIV, EXCP_FLAG_USER) }),
    awaiting(ALL_COUNTERS, { "getreg-idle", hwreg("setreg", SCRATCH_BASE_LO, SCRATCH_BASE_HI),
      hwreg("s_getreg_b32", SCRATCH_BASE_LO, SCRATCH_BASE_HI) }),
    { "xnack-idle", any "smem vmem", hwreg("s_getreg_b32 setreg", XNACK_STATE_PRIV, XNACK_MASK),
      weight = ended_by_idle, fixit = "s_wait_idle" },
  },
  { on = "setreg_mode_hazard", source = CASES,
    { "setreg-msb", hwreg("setreg", MODE), any "vgpr_msb", fixit = "s_nop 0" },
  },
  { on = "setreg_mode_hazard", source = LLVM,
    vector { "setreg-mode", any(WORK .. " -v_nop"), any("setreg", sets_low_bit), 2 },
  },
  { on = "barrier_arrive_hazard", source = LLVM,
    awaiting(VM_VSRC, { "before-arrive", any(WORK), arrival }),
    awaiting(VM_VSRC, { "after-arrive", arrival, any(WORK .. " barrier barrier_wait s_endpgm") }),
  },
  { on = "scratch_base_hazard", source = LLVM,
    scratch_base(102, SCRATCH_BASE_LO, is_low_base),
    scratch_base(103, SCRATCH_BASE_HI, is_high_base),
  },
  words = {
    ["wmma-factor"] = { "WMMA writes D", "WMMA reads it as A, B or an index", "S + 1 `v_nop`; 1 if either is of f32" },
    ["wmma-result"] = { "WMMA writes D", "other VALU reads or writes it; * if transcendental", "S `v_nop`" },
    ["wmma-source"] = { "WMMA reads A, B or an index", "other VALU overwrites it; * if transcendental", "S `v_nop`" },
    ["trans-result"] = { "a transcendental instruction writes", "other VALU reads that", "`v_nop`" },
    ["trans-source"] = { "a transcendental instruction reads", "other VALU overwrites that", "`v_nop`" },
    ["getreg-idle"] = { "any work; a write to the scratch base",
      "`s_getreg` of STATUS, STATE_PRIV or the exception flags; of that base" },
    ["xnack-idle"] = { "a memory instruction", "`s_getreg` or `s_setreg` of XNACK's mask or state" },
    ["setreg-msb"] = { "`s_setreg` of MODE", "`s_set_vgpr_msb` is next" },
    ["setreg-mode"] = { "any work", "`s_setreg` of MODE's lowest bit alone", "2 `v_nop`" },
    ["before-arrive"] = { "any work", "`ds_atomic_async_barrier_arrive_b64`" },
    ["after-arrive"] = { "`ds_atomic_async_barrier_arrive_b64`", "any work, a barrier or the end" },
    ["scratch-base"] = { "s102 or s103 is written", "that half of the scratch base is read, within 10 scalar writes" },
  },
}
