-- The wait states that software owes on gfx6 to gfx9, and so on CDNA.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches, named = traits.any, traits.reads, traits.writes, traits.touches, traits.named
local EXEC, M0, SCALAR, VCC, VECTOR, VGPR =
  traits.EXEC, traits.M0, traits.SCALAR, traits.VCC, traits.VECTOR, traits.VGPR

local VEGA, CDNA3, CDNA4, LLVM = "Vega ISA 4.5", "CDNA3 ISA 4.5", "CDNA4 ISA 4.5", "LLVM's output"
local MEASURED = "hardware, in llvm-project #197267"
local MODE, TRAPSTS, VSKIP = 1, 3, 28

---@param inst tideasm.check.Traits
---@return integer id, integer first_bit, integer last_bit
local function hardware_register(inst)
  local first = inst.immediate >> 6 & 31
  return inst.immediate & 63, first, first + (inst.immediate >> 11)
end

---@param id integer
---@return fun(inst: tideasm.check.Traits): boolean
local function of_register(id)
  return function(inst)
    return hardware_register(inst) == id
  end
end

-- A write of the whole of MODE is most often for its rounding, so only one that aims at the bit counts.
local function sets_vskip(inst)
  local id, first, last = hardware_register(inst)
  return id == MODE and first == VSKIP and last == VSKIP
end

---@param states integer
---@return tideasm.check.Need
local function if_same_register(states)
  return function(first, second)
    return hardware_register(first) == hardware_register(second) and states or 0
  end
end

-- The data of a store of over 64 bits is read late, unless a wide descriptor gives it the time.
local function is_wide_data(use, inst)
  return use.field == "vdata" and use.count > 2 and (inst.memory.space ~= "image" or inst.modifiers.r128 == 1)
end

-- An SGPR offset gives it one wait state.
local function is_late_data(use, inst)
  if not is_wide_data(use, inst) then
    return false
  end
  for _, other in ipairs(inst.uses) do
    if other.field == "soffset" then
      return false
    end
  end
  return true
end

local function is_named_scalar(use)
  return SCALAR(use) and not use.is_implicit
end

local function is_lane(use)
  return SCALAR(use) and (use.field == "src1" or use.field == "vsrc1")
end

local function is_first_source(use)
  return VGPR(use) and use.field == "src0"
end

local function is_other_vgpr(use)
  return VGPR(use) and use.field ~= "src0"
end

local is_scalar_or_exec = named "sgpr vcc vcc_lo vcc_hi exec exec_lo exec_hi"

-- A carry or a mask: the only pair that its instruction reads, beside EXEC.
local function is_mask(use, inst)
  return (inst.is.carry_in or inst.is.v_cndmask_b32) and use.count == 2 and SCALAR(use)
end

local function is_constant(use, inst)
  return is_scalar_or_exec(use) and not (use.is_implicit and EXEC(use) or is_mask(use, inst))
end

local function is_buffer_load(inst)
  return inst.memory and inst.memory.space == "buffer" and inst.memory.direction == "load"
end

local function is_listed_m0(use, inst)
  return M0(use) and not is_buffer_load(inst)
end

local function is_buffer_load_m0(use, inst)
  return M0(use) and is_buffer_load(inst)
end

local valu_scalar, valu_exec, salu_m0 = writes("valu", SCALAR), traits.VALU_EXEC, writes("salu", M0, "m0")
local late_data, setreg = reads("vmem", is_late_data), any "setreg"
local set_trapsts, set_vskip = any("setreg", of_register(TRAPSTS)), any("setreg", sets_vskip)
local get_mode, valu_scalar_or_exec = any("s_getreg_b32", of_register(MODE)), writes("valu", is_scalar_or_exec)
local valu_vgpr, constant = writes("valu", VGPR), reads("valu", is_constant)

-- A scalar write waits for a vector one, so what reads the register after it no longer depends on that one.
local last_valu_scalar = writes("valu", is_scalar_or_exec)
last_valu_scalar.hidden_by = writes("salu", is_scalar_or_exec)

---The hardware checks a count's range as if it were a pair, and VGPRs are allocated in blocks of 8.
---@param site tideasm.check.PatternSite|{ last_vgprs: table<integer, integer>? }
local function count_ends_allocation(site)
  for i, use in ipairs(site.class_of(site.node).uses) do
    local register = site.code:access(site.node, i)
    if is_first_source(use) and register % 8 == 7 then
      site.last_vgprs = site.last_vgprs or site.code:last_vgprs()
      if site.last_vgprs[site.node] == register then
        site.report(site.node)
      end
    end
  end
end

---@param name string  of a source that the hardware supplies
---@return tideasm.check.Selector
local function sourcing(name)
  local selector = reads("valu", named(name))
  selector.role = nil -- The first instruction writes another register.
  return selector
end

-- Each rule is its name, the first instruction, the second, and the wait states between them.
-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  { on = "wait_states", source = VEGA,
    { "setreg-getreg", setreg,                     any "s_getreg_b32",            if_same_register(2) },
    { "vskip-getreg",  any "s_setvskip",           get_mode,                      2 },
    { "vskip-vector",  set_vskip,                  any "valu vmem ds export",     2 },
    { "vccz-source",   writes("valu", VCC, "VCC"), sourcing "src_vccz",           5 },
    { "execz-source",  valu_exec,                  sourcing "src_execz",          5 },
    { "lane-select",   valu_scalar,                reads("lane_select", is_lane), 4 },
    { "div-fmas",      writes("valu", VCC),        reads("div_fmas", VCC),        4 },
  },
  { on = "wait_states -slow_setreg", source = LLVM,
    { "setreg-setreg", setreg, setreg, if_same_register(1) },
  },
  { on = "slow_setreg", source = VEGA,
    { "setreg-setreg", setreg,      setreg,    if_same_register(2) },
    { "setreg-rfe",    set_trapsts, any "rfe", 1 },
  },
  { on = "early_read_hazard", source = VEGA,
    { "vmem-sgpr",  valu_scalar, reads("vmem", is_named_scalar), 5 },
    { "dpp-vgpr",   valu_vgpr,   reads("dpp", is_first_source), 2 },
    { "dpp-exec",   valu_exec,   any "dpp",                      5 },
    { "m0-message", salu_m0,     any "message gds",              1 },
  },
  { on = "early_read_hazard", source = LLVM, is_caution = true,
    { "vmem-exec",   valu_exec, reads("vmem", EXEC),           5 },
    { "dpp-operand", valu_vgpr, touches("dpp", is_other_vgpr), 2 },
  },
  { on = "smrd_hazard", source = LLVM,
    { "smrd-sgpr",       valu_scalar,            reads("smem", SCALAR),               4 },
    { "smrd-descriptor", writes("salu", SCALAR), reads("scalar_buffer_load", SCALAR), 4 },
  },
  { on = "store_data_hazard -valu_forwarding_hazard", source = VEGA,
    { "store-data", late_data, writes("valu", VECTOR), 1 },
  },
  { on = "valu_forwarding_hazard", source = CDNA3,
    { "store-data",    late_data,                    writes("valu", VECTOR),      2 },
    { "sgpr-constant", last_valu_scalar,             constant,                    2 },
    { "exec-lane",     valu_exec,                    any "read_lane lane_select", 4 },
    { "vgpr-readlane", valu_vgpr,                    reads("read_lane", VGPR),    1 },
    { "moved-result",  writes("moves_result", VGPR), touches("valu", VGPR),       1 },
    { "trans-result",  writes("trans", VGPR),        reads("valu -trans", VGPR),  1 },
  },
  { on = "valu_forwarding_hazard", source = MEASURED,
    { "store-data", reads("vmem", is_wide_data), writes("valu", VECTOR), 1 },
  },
  { on = "m0_hazard", source = VEGA,
    { "m0-movrel",     salu_m0, any "movrel",                                     1 },
    { "m0-lds",        salu_m0, reads("addtid vmem interpolation", is_listed_m0), 1 },
    { "m0-lds-direct", salu_m0, sourcing "src_lds_direct",                        1 },
  },
  { on = "m0_hazard -agprs", source = LLVM,
    { "m0-lds", salu_m0, reads("vmem", is_buffer_load_m0), 1 },
  },
  { on = "m0_hazard agprs", source = LLVM, is_caution = true,
    { "m0-lds", salu_m0, reads("vmem", is_buffer_load_m0), 1 },
  },
  { on = "valu_forwarding_hazard", source = LLVM, is_caution = true,
    { "sgpr-mask",     valu_scalar,         reads("v_cndmask_b32", is_mask), 2 },
    { "sgpr-replaced", valu_scalar_or_exec, constant,                        2 },
  },
  { on = "permlane_hazard", source = CDNA4,
    { "permlane-exec", valu_exec, any "permlane",          4 },
    { "permlane-vgpr", valu_vgpr, reads("permlane", VGPR), 2 },
  },
  { on = "shift64_hazard", source = LLVM,
    { "shift64-count", any "v_lshlrev_b64 v_lshrrev_b64 v_ashrrev_i64", find = count_ends_allocation,
      fault = "misreads a count in its function's last VGPR, as that ends a block of 8; move the count to another" },
  },

  longest = 2,
  title = "gfx6 to gfx9, and CDNA",
  words = {
    ["setreg-getreg"] = { "`s_setreg`", "`s_getreg` of that register", "2" },
    ["setreg-setreg"] = { "`s_setreg`", "`s_setreg` of that register", "2; 1 before gfx8" },
    ["setreg-rfe"] = { "`s_setreg` of TRAPSTS", "`s_rfe`" },
    ["vskip-getreg"] = { "`s_setvskip`", "`s_getreg` of MODE" },
    ["vskip-vector"] = { "`s_setreg` of the VSKIP bit", "any vector instruction" },
    ["vccz-source"] = { "VALU writes VCC", "VALU reads `vccz`" },
    ["execz-source"] = { "VALU writes EXEC", "VALU reads `execz`" },
    ["lane-select"] = { "VALU writes an SGPR", "`v_readlane` or `v_writelane` selects by it" },
    ["div-fmas"] = { "VALU writes VCC", "`v_div_fmas`" },
    ["smrd-sgpr"] = { "VALU writes an SGPR", "a scalar load reads it" },
    ["smrd-descriptor"] = { "SALU writes an SGPR", "a scalar buffer load reads it" },
    ["store-data"] = { "a store of over 64 bits; an SGPR offset counts as one wait state", "VALU overwrites its data" },
    ["vmem-sgpr"] = { "VALU writes an SGPR", "a vector memory instruction reads it" },
    ["vmem-exec"] = { "VALU writes EXEC", "any vector memory instruction" },
    ["dpp-operand"] = { "VALU writes a VGPR", "DPP has it as its second source or its destination" },
    ["dpp-vgpr"] = { "VALU writes a VGPR", "DPP permutes it" },
    ["dpp-exec"] = { "VALU writes EXEC", "any DPP" },
    ["m0-message"] = { "SALU writes M0", "`s_sendmsg`, `s_ttracedata`, GDS" },
    ["m0-movrel"] = { "SALU writes M0", "`s_movrel`" },
    ["m0-lds"] = { "SALU writes M0", "`addtid`, a load into the LDS, interpolation; the * is CDNA's buffer loads" },
    ["m0-lds-direct"] = { "SALU writes M0", "VALU reads `lds_direct`" },
    ["sgpr-constant"] = { "VALU writes an SGPR", "VALU reads it as a value, and not as a carry" },
    ["sgpr-replaced"] = { "VALU writes an SGPR, and then SALU does", "VALU reads it as a value" },
    ["sgpr-mask"] = { "VALU writes an SGPR", "`v_cndmask` reads it as its mask" },
    ["exec-lane"] = { "VALU writes EXEC", "a lane instruction" },
    ["vgpr-readlane"] = { "VALU writes a VGPR", "a lane instruction reads it" },
    ["moved-result"] = {
      "VALU writes a part of a VGPR through `dst_sel` or `op_sel`, or rounds stochastically to fp4",
      "VALU reads or writes that VGPR",
    },
    ["trans-result"] = { "a transcendental instruction writes", "other VALU reads that" },
    ["shift64-count"] = { "a 64-bit shift by its function's last VGPR, if that ends a block of 8", "", "another VGPR" },
    ["permlane-exec"] = { "VALU writes EXEC", "`v_permlane`" },
    ["permlane-vgpr"] = { "VALU writes a VGPR", "`v_permlane` reads it" },
  },
}
