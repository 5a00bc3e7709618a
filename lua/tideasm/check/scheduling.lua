-- Scheduling mode 2, in which the hardware does not hold a memory instruction for the vector ALU's results, nor any
-- write to a VGPR for a memory instruction that has yet to read it. s_wait_alu counts both, so the search for missing
-- waits finds these too. The rules are those of LLVM's expert mode.

-- s_wait_alu has one count for all the reads of memory instructions. Here it is three, as an instruction that has
-- finished has read its sources too, and loads, stores and the LDS finish on counters of their own.
local VA_VDST, LOADS, STORES, LDS = 1, 2, 3, 4
local IMPLIED = { loadcnt = LOADS, samplecnt = LOADS, bvhcnt = LOADS, storecnt = STORES, dscnt = LDS }

-- With all its bits set a count waits for nothing.
local MOST_VA_VDST, MOST_VM_VSRC = 15, 7

-- Each unit keeps an order of its own. The queue of a unit's stores follows that of its loads, and both count both.
local PLAIN, TRANS, MATRIX, DS, FLAT, BUFFER = 1, 2, 3, 4, 5, 7
local QUEUES = {}
for i, counter in ipairs { VA_VDST, VA_VDST, VA_VDST, LDS, LOADS, STORES, LOADS, STORES } do
  QUEUES[i] = { counter = counter, limit = counter == VA_VDST and MOST_VA_VDST or MOST_VM_VSRC, is_ordered = true }
end

local WHOLE = 3 -- both halves of a register

---@param inst tideasm.check.InstClass
---@return table<integer, integer>  by counter
local function wait_of(inst)
  local wait = {}
  if inst.row == "s_waitcnt_depctr" or inst.is.wait_idle then
    local counts = inst.is.wait_idle and 0 or inst.immediate
    local sources = counts >> 2 & MOST_VM_VSRC
    return { counts >> 12, sources, sources, sources }
  end
  for name, count in pairs(inst.waits) do
    if IMPLIED[name] then
      wait[IMPLIED[name]] = math.min(count, wait[IMPLIED[name]] or count)
    end
  end
  wait[VA_VDST] = inst.modifiers.wait_va_vdst or inst.modifiers.wait_vdst
  return wait
end

---@param inst tideasm.check.InstClass
---@param is_conservative boolean?
---@return tideasm.check.WaitEffects
local function effects_of(inst, is_conservative)
  local is, reads, writes, sources, results = inst.is, {}, {}, 0, 0
  for i, use in ipairs(inst.uses) do
    if use.file == "vgpr" then
      reads[i], writes[i] = use.reads and not is.valu and WHOLE or 0, use.writes and WHOLE or 0
      sources, results = sources | (use.reads and 1 << i - 1 or 0), results | (use.writes and 1 << i - 1 or 0)
    end
  end
  local wait = wait_of(inst)
  local effects = { reads = reads, writes = writes, wait = next(wait) and wait or nil }
  effects.may_use_all = is_conservative and (inst.flow == "leave" or inst.flow == "call")
  effects.ends = inst.flow == "call" and (1 << #QUEUES) - 1 or nil
  if is.valu then
    -- They share a path, as the hardware still orders the vector ALU's own writes.
    local queue = (is.dot or is.wmma and inst.matrix.a ~= "f32") and MATRIX or is.trans and TRANS or PLAIN
    effects[1] = { queue = queue, uses = results, path = 1, is_source = false }
  elseif is.ds then
    effects[1] = { queue = DS, uses = sources, is_source = true }
  elseif is.vmem then
    local space = inst.memory and inst.memory.space
    local queue = (space == "buffer" or space == "image") and BUFFER or FLAT
    effects[1] = { queue = queue, uses = results ~= 0 and sources or 0, is_source = true }
    effects[2] = { queue = queue + 1, uses = results == 0 and sources or 0, is_source = true }
  end
  return effects
end

---LLVM lets a wait for any memory counter stand for one as strict for vm_vsrc, at the instruction that follows it.
---@param subject tideasm.check.Subject
---@param node integer
---@param count integer
---@return boolean
local function follows_wait(subject, node, count)
  for before = node - 1, 1, -1 do
    local inst = subject.classes[select(2, subject.code:node(before))]
    if not (inst.is.control or inst.row == "v_nop") or inst.flow ~= "next" then
      break
    end
    for name, awaited in pairs(inst.waits) do
      if IMPLIED[name] and awaited <= count then
        return true
      end
    end
  end
  return false
end

---@param subject tideasm.check.Subject
---@param missing tideasm.check.MissingWait
---@return tideasm.check.Finding?
local function finding_of(subject, missing)
  local code, counts = subject.code, {}
  local sources =
    math.min(missing[LOADS] or MOST_VM_VSRC, missing[STORES] or MOST_VM_VSRC, missing[LDS] or MOST_VM_VSRC)
  counts[1] = missing[VA_VDST] and ("depctr_va_vdst(%d)"):format(missing[VA_VDST])
  if sources < MOST_VM_VSRC and not follows_wait(subject, missing.node, sources) then
    counts[#counts + 1] = ("depctr_vm_vsrc(%d)"):format(sources)
  end
  if not counts[1] then
    return nil
  end
  local fixit, register = "s_wait_alu " .. table.concat(counts, " "), code:register(missing.first, missing.count)
  local cause = subject.classes[select(2, code:node(missing.cause))].name
  return {
    name = "missing-wait",
    node = missing.node,
    message = ("in scheduling mode 2, %s is %s before %s has %s it; put '%s' before this"):format(
      register,
      missing.is_read and "read" or "overwritten",
      cause,
      missing.is_source and "read" or "written",
      fixit
    ),
    mend = fixit,
    cause = missing.cause,
    note = ("the %s that %s %s is here"):format(cause, missing.is_source and "reads" or "writes", register),
  }
end

---@type tideasm.check.Analysis
return function(subject)
  local is_expert, effects, findings = subject.code:nodes_with "is_expert", {}, {}
  if not next(is_expert) then
    return findings
  end
  for i, inst in ipairs(subject.classes) do
    effects[i] = effects_of(inst, subject.is_conservative)
  end
  -- Where the mode is off, the hardware itself makes the wait that is missing.
  local level = subject.is_conservative and "conservative" or "sure"
  local found, cut = subject.code:missing_waits(QUEUES, effects, level)
  findings[1] = cut and require("tideasm.check.gaps").new("many-paths", cut)
  for _, missing in ipairs(found) do
    findings[#findings + 1] = is_expert[missing.node] and finding_of(subject, missing) or nil
  end
  return findings
end
