-- With XNACK, a page fault runs a clause again: all memory instructions of one kind that stand in a row. They must
-- still find their sources. LLVM also keeps to that where XNACK is "any", since such code may run with it on.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes = traits.any, traits.reads, traits.writes

local CDNA3, LLVM = "CDNA3 ISA 8.2", "LLVM's output"

local function is_any()
  return true
end

---Whether it loads or returns something into registers.
---@param inst tideasm.check.Traits
---@return boolean
local function has_result(inst)
  local memory = inst.memory or {}
  for _, use in ipairs((memory.direction == "load" or memory.returns) and inst.uses or {}) do
    if use.writes then
      return true
    end
  end
  return false
end

local function of_load(_, inst)
  return has_result(inst)
end

local function overwrites_source(inst)
  for _, use in ipairs(has_result(inst) and inst.uses or {}) do
    if inst.overwrites_source or use.reads and use.writes and inst.memory.direction == "atomic" then
      return true
    end
  end
  return false
end

local function stores(inst)
  local memory = inst.memory
  return memory and (memory.direction ~= "load" or memory.lds)
end

-- One dword arrives whole or not at all. LLVM trusts a load that is aligned to its size too, but no code shows that.
local function is_wide_and_spoiling(inst)
  return inst.overwrites_source and inst.memory.direction == "load" and inst.memory.size > 4
end

---@type tideasm.check.Pattern
local function always(site)
  site.report(site.node)
end

-- stylua: ignore
---@type tideasm.check.RuleFile
local file = {
  { on = "xnack xnack_on", source = CDNA3,
    { "xnack-address", any("smem", is_wide_and_spoiling), find = always,
      fault = "loads over its own address, which an XNACK replay reads again; load into other registers" },
  },

  title = "XNACK replay",
  words = {
    ["xnack-address"] = { "a scalar load of over one dword overwrites its own address", "", "other registers" },
    ["xnack-clause"] = { "a load", "one in its clause, where either overwrites a source of the first or its own" },
    ["xnack-order"] = { "a load", "one in its clause that stores, or that reads its result" },
  },
}

---Adds the rules for one kind of clause.
---@param kind "smem"|"vmem"
---@param on string
---@param source string
---@param fixit string?  where distances are not counted in wait states
local function add_clause_rules(kind, on, source, fixit)
  local function weight(between)
    return between.is[kind] and 0 or 1
  end
  local function rule(name, first, second)
    return { name, first, second, 1, weight = weight, fixit = fixit }
  end
  local load, spoiling, result = any(kind, has_result), any(kind, overwrites_source), writes(kind, of_load)
  local clause = {
    rule("xnack-clause", reads(kind, of_load), result),
    rule("xnack-clause", spoiling, any(kind)),
    rule("xnack-clause", load, spoiling),
  }
  local order = { rule("xnack-order", load, any(kind, stores)), rule("xnack-order", result, reads(kind, is_any)) }
  file[#file + 1] = { on = on .. " xnack_on", source = source, table.unpack(clause) }
  file[#file + 1] = { on = on .. " xnack_any", source = LLVM, is_caution = true, table.unpack(clause) }
  file[#file + 1] = { on = on .. " -xnack_off", source = LLVM, is_caution = true, table.unpack(order) }
end

add_clause_rules("smem", "xnack -coexecution_hazard", CDNA3)
add_clause_rules("vmem", "xnack vmem_clause_replay", LLVM)
-- gfx1250 pads with v_nop, and a target has only one padding, so there the s_nop is a fix-it.
add_clause_rules("smem", "xnack coexecution_hazard", LLVM, "s_nop 0")

return file
