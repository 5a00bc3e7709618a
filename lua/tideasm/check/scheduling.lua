-- Scheduling mode 2, in which the hardware does not hold a memory instruction for the vector ALU's results, nor any
-- write to a VGPR for a memory instruction that has yet to read it. s_wait_alu counts both, so the search for missing
-- waits finds these too. The rules are those of LLVM's expert mode.

-- The counters of s_wait_alu, then those on which memory instructions finish.
local VA_VDST, VM_VSRC = 1, 2
local FINISHING = { dscnt = 3, loadcnt = 4, storecnt = 5, samplecnt = 6, bvhcnt = 7 }

-- With all its bits set a count waits for nothing.
local MOST_VA_VDST, MOST_VM_VSRC, MOST_FINISHING = 15, 7, 63

local QUEUES = {}

---@param counter integer
---@param limit integer
---@return integer
local function add_queue(counter, limit)
  QUEUES[#QUEUES + 1] = { counter = counter, limit = limit, is_ordered = true }
  return #QUEUES
end

-- Each unit of the vector ALU keeps an order of its own.
local RESULTS = {}
for _, unit in ipairs { "plain", "double", "disputed", "trans", "matrix" } do
  RESULTS[unit] = add_queue(VA_VDST, MOST_VA_VDST)
end

---So does each memory unit. An instruction that has finished has read its sources, and so have those before it.
---@param finishing table<string, string>  the counter of each event
---@return table<string, integer>  the queue of its `sources`, and that of each event
local function add_memory_unit(finishing)
  local unit, witnesses = { sources = add_queue(VM_VSRC, MOST_VM_VSRC) }, {}
  for event, counter in pairs(finishing) do
    unit[event] = add_queue(FINISHING[counter], MOST_FINISHING)
    witnesses[#witnesses + 1] = unit[event]
  end
  QUEUES[unit.sources].witnesses = witnesses
  return unit
end

local DS = add_memory_unit { lds = "dscnt" }
local FLAT = add_memory_unit { load = "loadcnt", store = "storecnt" }
-- These two are one unit, but a queue has only two witnesses.
local BUFFER = add_memory_unit { load = "loadcnt", store = "storecnt" }
local SAMPLER = add_memory_unit { sample = "samplecnt", bvh = "bvhcnt" }

-- LLVM 22 counts these, compares and dual instructions with plain VALU, though they are of double precision.
local DISPUTED = {}
local DISPUTED_ROWS = "v_add_f64 v_mul_f64 v_fmac_f64 v_fmaak_f64 v_fmamk_f64 v_cvt_f64_f32 v_cvt_f64_i32 v_cvt_f64_u32"
for row in DISPUTED_ROWS:gmatch "%S+" do
  DISPUTED[row] = true
end

local WHOLE = 3 -- both halves of a register

-- The hardware register, and the offset of a field that has the mode's bit.
local SCHED_MODE, ID_AND_OFFSET_ABOVE_1 = 26, 0x7bf

---@param inst tideasm.check.InstClass
---@return table<integer, integer>  by counter
local function wait_of(inst)
  if inst.row == "s_waitcnt_depctr" or inst.is.wait_idle then
    local counts = inst.is.wait_idle and 0 or inst.immediate
    return { counts >> 12, counts >> 2 & MOST_VM_VSRC }
  end
  local wait = { inst.modifiers.wait_va_vdst or inst.modifiers.wait_vdst }
  for name, counter in pairs(FINISHING) do
    wait[counter] = inst.waits[name]
  end
  return wait
end

---@param inst tideasm.check.InstClass
---@param has_result boolean  in VGPRs
---@param level tideasm.check.WaitLevel
---@return string
local function valu_unit(inst, has_result, level)
  local is = inst.is
  if is.dot or is.wmma and inst.matrix.a ~= "f32" then
    return "matrix"
  elseif is.trans or not is.double then
    return is.trans and "trans" or "plain"
  elseif DISPUTED[inst.row] or not has_result or inst.format == "VOPD3" then
    return level == "sure" and "plain" or "disputed"
  end
  return "double"
end

---@param effects tideasm.check.WaitEffects
---@param inst tideasm.check.InstClass
---@param sources integer  a bit for each use
local function add_memory_events(effects, inst, sources)
  local space = inst.memory and inst.memory.space
  local unit = inst.is.ds and DS or (space == "buffer" or space == "image") and BUFFER or FLAT
  if unit == BUFFER then
    unit = SAMPLER[inst.events[1]] and SAMPLER or BUFFER
    effects[1] = { queue = (unit == BUFFER and SAMPLER or BUFFER).sources, uses = 0, is_source = true }
  end
  table.insert(effects, { queue = unit.sources, uses = sources, is_source = true })
  for _, event in ipairs(inst.events) do
    effects[#effects + 1] = unit[event] and { queue = unit[event], uses = 0, is_source = true }
  end
end

---@param inst tideasm.check.InstClass
---@param level tideasm.check.WaitLevel
---@return tideasm.check.WaitEffects
local function effects_of(inst, level)
  local is, reads, writes, sources, results = inst.is, {}, {}, 0, 0
  for i, use in ipairs(inst.uses) do
    if use.file == "vgpr" then
      reads[i], writes[i] = use.reads and not is.valu and WHOLE or 0, use.writes and WHOLE or 0
      sources, results = sources | (use.reads and 1 << i - 1 or 0), results | (use.writes and 1 << i - 1 or 0)
    end
  end
  local wait = wait_of(inst)
  local effects = { reads = reads, writes = writes, wait = next(wait) and wait or nil }
  if level == "sure" then
    effects.ends = inst.flow == "call" and (1 << #QUEUES) - 1 or nil
  else
    -- LLVM waits for everything before control leaves, and before it turns the mode off.
    local sets_mode = is.setreg and inst.immediate & ID_AND_OFFSET_ABOVE_1 == SCHED_MODE
    effects.may_use_all = sets_mode or inst.flow == "leave" or inst.flow == "call"
  end
  if is.valu then
    -- They share a path, as the hardware still orders the vector ALU's own writes.
    effects[1] = { queue = RESULTS[valu_unit(inst, results ~= 0, level)], uses = results, path = 1, is_source = false }
  elseif is.ds or is.vmem then
    add_memory_events(effects, inst, sources)
  end
  return effects
end

---LLVM 22 lets a wait for any memory counter stand for one as strict for vm_vsrc, at the instruction that follows it.
---Later versions do so only if no other counter has anything outstanding.
---@param subject tideasm.check.Subject
---@param missing tideasm.check.MissingWait
---@return boolean
local function follows_wait(subject, missing)
  for before = missing.node - 1, 1, -1 do
    local inst = subject.classes[select(2, subject.code:node(before))]
    if not (inst.is.control or inst.row == "v_nop") or inst.flow ~= "next" then
      break
    end
    for name, awaited in pairs(inst.waits) do
      if FINISHING[name] and awaited <= missing[VM_VSRC] then
        return true
      end
    end
  end
  return false
end

---@param subject tideasm.check.Subject
---@param missing tideasm.check.MissingWait
---@param warning string
---@return tideasm.check.Finding
local function finding_of(subject, missing, warning)
  local code, counts = subject.code, {}
  counts[1] = missing[VA_VDST] and ("depctr_va_vdst(%d)"):format(missing[VA_VDST])
  counts[#counts + 1] = missing[VM_VSRC] and ("depctr_vm_vsrc(%d)"):format(missing[VM_VSRC])
  local fixit, register = "s_wait_alu " .. table.concat(counts, " "), code:register(missing.first, missing.count)
  local cause = subject.classes[select(2, code:node(missing.cause))].name
  return {
    name = warning,
    node = missing.node,
    message = ("in scheduling mode 2, %s %s %s before %s has %s it; put '%s' before this"):format(
      register,
      warning == "missing-wait" and "is" or "may be",
      missing.is_read and not missing.is_source and "read" or "overwritten",
      cause,
      missing.is_source and "read" or "written",
      fixit
    ),
    fixit = fixit,
    is_overwrite = not missing.is_read,
    cause = missing.cause,
    note = ("the %s that %s %s is here"):format(cause, missing.is_source and "reads" or "writes", register),
  }
end

---The levels are run as in waits.lua.
---@type tideasm.check.Analysis
return function(subject)
  local is_expert, findings = subject.code:nodes_with "is_expert", {}
  local function search(level, warning, given)
    local effects = {}
    for i, inst in ipairs(subject.classes) do
      effects[i] = effects_of(inst, level)
    end
    local found, cut = subject.code:missing_waits(QUEUES, effects, level, given)
    for _, missing in ipairs(found) do
      -- Where the mode is off, the hardware itself makes the wait that is missing.
      if is_expert[missing.node] then
        local is_excused = level == "sure" and not missing[VA_VDST] and follows_wait(subject, missing)
        findings[#findings + 1] = finding_of(subject, missing, is_excused and "possible-wait" or warning)
      end
    end
    findings[#findings + 1] = cut and require("tideasm.check.gaps").new("many-paths", cut)
    return found
  end
  if not next(is_expert) then
    return findings
  elseif subject.is_conservative then
    search("conservative", subject.is_wanted "missing-wait" and "missing-wait" or "possible-wait")
  else
    local sure = search("sure", "missing-wait")
    if subject.is_wanted "possible-wait" then
      search("cautious", "possible-wait", sure)
    end
  end
  return findings
end
