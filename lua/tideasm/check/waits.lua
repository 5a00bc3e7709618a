-- Missing waits: registers that are read or overwritten while an operation on them is outstanding. This tells the
-- dataflow of src/check/waits.c what each instruction class does, and turns its results into findings.

local counters = require "tideasm.check.counters"

local NEITHER, LOW, HIGH, WHOLE = 0, 1, 2, 3
local HALVES = { l = LOW, h = HIGH }
local DATA_FIELDS = { vdst = true, vdata = true, data0 = true }

---The halves of each operand that an instruction reads, and those that it writes.
---@param inst tideasm.check.InstClass
---@param is_conservative boolean?
---@return integer[] reads
---@return integer[] writes
local function halves_of(inst, is_conservative)
  local reads, writes, memory = {}, {}, inst.memory or {}
  -- Only M0 says which registers of a block take part.
  local moved = memory.block and not is_conservative and NEITHER or HALVES[memory.half]
  local returns = not memory.atomic or memory.returns
  for i, use in ipairs(inst.uses) do
    local half = DATA_FIELDS[use.field] and moved
    local halves = half or HALVES[use.half] or WHOLE
    -- A load of one half keeps the other, but does not need it.
    reads[i] = use.reads and not (half and use.writes) and halves or NEITHER
    writes[i] = use.writes and returns and halves or NEITHER
  end
  return reads, writes
end

-- The LDS is tracked as two pseudo-registers: one for loads that will write to it, and one for all other accesses.
local LDS_LOADS, LDS_ACCESSES = 1, 2
local LDS_QUEUES = { lds = true, flat_lds = true }

---Accesses to the LDS run in order, but a load into it takes another path. Only addresses could show that two are
---independent.
---@param inst tideasm.check.InstClass
---@param first tideasm.check.Event?  of its events
---@return integer? awaited  what must have no pending access when it starts
---@return integer? pending  what its first event makes pending
local function lds_order(inst, first)
  if inst.is.barrier then
    return LDS_LOADS | LDS_ACCESSES
  elseif first and inst.memory and inst.memory.lds then
    return inst.memory.direction == "store" and LDS_LOADS | LDS_ACCESSES or LDS_ACCESSES, LDS_LOADS
  elseif first and LDS_QUEUES[first.queue] and not inst.is.cross_lane then
    return LDS_LOADS, LDS_ACCESSES
  end
  for _, use in ipairs(inst.uses) do
    if use.name == "src_lds_direct" then
      return LDS_LOADS
    end
  end
end

---The number of a name in a list, to which it is added if it is new.
---@param list table  of names, with the number of each
---@param name string?
---@return integer?
local function number_in(list, name)
  if name and not list[name] then
    table.insert(list, name)
    list[name] = #list
  end
  return list[name]
end

---The lists for `number_in` by which the dataflow knows a target's counters, queues and paths.
---@class tideasm.check.WaitNumbers
---@field counters table  only those on which a register can depend
---@field queues table
---@field paths table
---@field queue_list tideasm.check.WaitQueue[]

---@param inst tideasm.check.InstClass
---@param subject tideasm.check.Subject
---@param numbers tideasm.check.WaitNumbers
---@return tideasm.check.WaitEffects
local function effects_of(inst, subject, numbers)
  local is, events = inst.is, counters.events(inst, subject)
  local reads, writes = halves_of(inst, subject.is_conservative)
  local effects = { reads = reads, writes = writes, compares = is.compare and not subject.is_conservative }
  for e, event in ipairs(events) do
    local uses, queue = 0, number_in(numbers.queues, event.queue) ---@cast queue -nil
    for i, use in ipairs(inst.uses) do
      if event.sources and event.sources(use) or not event.sources and writes[i] ~= NEITHER then
        uses = uses | 1 << i - 1
      end
    end
    local counter, limit = numbers.counters[event.counter], subject.target.counters[event.counter]
    numbers.queue_list[queue] = { counter = counter, limit = limit, is_ordered = event.is_ordered }
    local path = number_in(numbers.paths, event.path)
    effects[e] = { queue = queue, uses = uses, path = path, is_source = event.sources ~= nil }
  end
  if subject.is_conservative then
    local awaited, pending = lds_order(inst, events[1])
    effects.memories, effects.may_use_all = awaited, inst.flow == "leave" or inst.flow == "call" or is.indexed
    if pending then
      effects[1].memories = pending
    end
  end
  for i, name in ipairs(numbers.counters) do
    if inst.waits[name] then
      effects.wait = effects.wait or {}
      effects.wait[i] = inst.waits[name]
    end
  end
  if is.if_scc0 or is.if_scc1 then
    effects.is_taken_if = is.if_scc1 or false
  end
  return effects
end

---@param subject tideasm.check.Subject
---@param names string[]  of the counters
---@param missing tideasm.check.MissingWait
---@return tideasm.check.Finding
local function finding_of(subject, names, missing)
  local code, counts = subject.code, {}
  for i, name in ipairs(names) do
    counts[name] = missing[i]
  end
  local fixit = counters.fixit(counts, subject.target)
  local register = missing.is_memory and "the LDS" or code:register(missing.first, missing.count)
  local operation = subject.classes[select(2, code:node(missing.cause))].name
  local use = missing.is_precaution and "may be used, on one of too many paths to follow,"
    or missing.is_memory and "may be used"
    or missing.is_read and "is read"
    or "is overwritten"
  return {
    name = "missing-wait",
    node = missing.node,
    message = ("%s %s before %s has %s it; put '%s' before this"):format(
      register,
      use,
      operation,
      missing.is_memory and "reached" or missing.is_source and "read" or "written",
      table.concat(fixit, "' and '")
    ),
    mend = table.concat(fixit, "\n"),
    cause = missing.cause,
    note = ("the %s that %s %s is here"):format(operation, missing.is_source and "reads" or "writes", register),
  }
end

---@type tideasm.check.Analysis
return function(subject)
  local target, effects, findings = subject.target, {}, {}
  local numbers = { counters = {}, queues = {}, paths = {}, queue_list = {} }
  for _, name in ipairs(target.events) do
    number_in(numbers.counters, target.events[name].queue and target.events[name].counter)
  end
  for i, inst in ipairs(subject.classes) do
    effects[i] = effects_of(inst, subject, numbers)
  end
  for i, missing in ipairs(subject.code:missing_waits(numbers.queue_list, effects, subject.is_conservative)) do
    findings[i] = finding_of(subject, numbers.counters, missing)
  end
  return findings
end
