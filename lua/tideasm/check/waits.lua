-- Missing waits: registers that are read or overwritten while an operation on them is outstanding. This tells the
-- dataflow of src/check/waits.c what each instruction class does, and turns its results into findings.

local counters = require "tideasm.check.counters"
local order = require "tideasm.check.order"

---What is asked for: waits that are surely missing, also those that may be, or also those that nothing rules out.
---@alias tideasm.check.WaitLevel "sure"|"cautious"|"conservative"

local NEITHER, LOW, HIGH, WHOLE = 0, 1, 2, 3
local HALVES = { l = LOW, h = HIGH }
local DATA_FIELDS = { vdst = true, vdata = true, data0 = true }

---Adds the halves of each operand that a memory access reads, and those that it writes. Other instructions use whole
---registers: even a VALU operand such as v0.l depends on all of v0 (LLVM's D16Writes32BitVgpr).
---@param inst tideasm.check.InstClass
---@param level tideasm.check.WaitLevel
---@param effects tideasm.check.WaitEffects
local function add_halves(inst, level, effects)
  local reads, writes, masked, memory = {}, {}, 0, inst.memory or {}
  local returns = not memory.atomic or memory.returns
  for i, use in ipairs(inst.uses) do
    local half = DATA_FIELDS[use.field] and HALVES[memory.half]
    local halves = level == "sure" and half or WHOLE
    -- A load of one half keeps the other, and a block load the registers that it skips, but neither needs them.
    local is_masked = memory.block and DATA_FIELDS[use.field]
    reads[i] = use.reads and not ((half or is_masked) and use.writes) and halves or NEITHER
    writes[i] = use.writes and returns and halves or NEITHER
    masked = is_masked and masked | 1 << i - 1 or masked
  end
  effects.reads, effects.writes, effects.masked = reads, writes, masked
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
---@field counters table  only those on which something that is checked can depend
---@field queues table
---@field paths table
---@field queue_list tideasm.check.WaitQueue[]

---@param inst tideasm.check.InstClass
---@param events tideasm.check.Event[]
---@param effects tideasm.check.WaitEffects
---@param target tideasm.TargetInfo
---@param numbers tideasm.check.WaitNumbers
local function add_events(inst, events, effects, target, numbers)
  for e, event in ipairs(events) do
    local uses, queue = 0, number_in(numbers.queues, event.queue) ---@cast queue -nil
    for i, use in ipairs(inst.uses) do
      if
        effects.reads[i] ~= NEITHER and event.sources and event.sources(use)
        or not event.sources and effects.writes[i] ~= NEITHER
      then
        uses = uses | 1 << i - 1
      end
    end
    local counter, limit = numbers.counters[event.counter], target.counters[event.counter]
    numbers.queue_list[queue] = { counter = counter, limit = limit, is_ordered = event.is_ordered }
    local path, is_source = number_in(numbers.paths, event.path), event.sources ~= nil
    effects[e] = { queue = queue, uses = uses, path = path, is_source = is_source, is_doubtful = event.is_doubtful }
    -- Translations are in order, so a vector access may overwrite the sources of an earlier one.
    effects.interlock = event.queue == "translation" and counter or effects.interlock
  end
end

local ALL_QUEUES, NO_EVENTS = 0xffffffff, {}

---The queues that are empty after an instruction, though it is no wait.
---@param inst tideasm.check.InstClass
---@param level tideasm.check.WaitLevel
---@param bit fun(queue: string): integer
---@return integer
local function ended_by(inst, level, bit)
  local is, vector, scalar = inst.is, bit "translation", bit "scalar_translation"
  if inst.flow == "call" then
    -- A function waits for all other counters when it starts, and again before it returns.
    return ALL_QUEUES & ~(bit "async" | bit "async_store" | bit "tensor")
  end
  -- Scalar and vector accesses are never in translation together.
  local ended = is.smem and vector or inst.events[#inst.events] == "translation" and scalar or 0
  if is.barrier_wait and (level == "sure" or counters.is_workgroup_barrier(inst)) then
    ended = bit(counters.barrier_queue(inst))
  end
  -- LLVM 22 waits for translations across these too. Later versions know that the hardware does.
  local drains = inst.flow ~= "next" or is.barrier or is.barrier_wait or is.setreg or is.message or is.vgpr_msb
  if
    inst.flow == "leave" or level == "sure" and (drains or inst.row == "s_getreg_b32" or inst.events[1] == "message")
  then
    ended = ended | vector | scalar
  end
  return ended
end

---@param subject tideasm.check.Subject
---@param level tideasm.check.WaitLevel
---@param names table  of the counters, with the number of each
---@param given tideasm.check.MissingWait[]?
---@return tideasm.check.MissingWait[]
---@return integer? cut
local function find_missing(subject, level, names, given)
  local target, classes, add_order = subject.target, {}, order.rules(subject, level)
  local numbers = { counters = names, queues = {}, paths = {}, queue_list = {} }
  for i, inst in ipairs(subject.classes) do
    local is, events, effects = inst.is, NO_EVENTS, {}
    if inst.events[1] or inst.memory then
      events = counters.events(inst, target, level)
      add_halves(inst, level, effects)
      add_events(inst, events, effects, target, numbers)
    end
    add_order(inst, events, effects)
    for counter, count in pairs(inst.waits) do
      if names[counter] then
        effects.wait = effects.wait or {}
        effects.wait[names[counter]] = count
      end
    end
    if level ~= "sure" then
      effects.may_use_all = inst.flow == "leave" or is.indexed or level == "conservative" and inst.flow == "call"
    end
    if is.compare and level ~= "conservative" then
      effects.compares = true
    elseif inst.row == "s_mov_b32" then
      effects.m0 = inst.immediate
    end
    if is.if_scc0 or is.if_scc1 then
      effects.is_taken_if = is.if_scc1 or false
    end
    classes[i] = effects
  end

  local function bit(queue)
    return numbers.queues[queue] and 1 << numbers.queues[queue] - 1 or 0
  end
  for i, inst in ipairs(subject.classes) do
    if inst.flow == "call" or target.features.split_counters then
      classes[i].ends = ended_by(inst, level, bit)
    end
  end
  for i, queue in ipairs(numbers.queues) do
    local witnesses = {}
    for _, witness in ipairs(counters.WITNESSES[queue] or {}) do
      witnesses[#witnesses + 1] = numbers.queues[witness]
    end
    numbers.queue_list[i].witnesses = witnesses
  end
  return subject.code:missing_waits(numbers.queue_list, classes, level, given)
end

---@param subject tideasm.check.Subject
---@param names string[]  of the counters
---@param missing tideasm.check.MissingWait
---@param warning string
---@return tideasm.check.Finding
local function finding_of(subject, names, missing, warning)
  local code, counts = subject.code, {}
  for i, name in ipairs(names) do
    counts[name] = missing[i]
  end
  local fixit = counters.fixit(counts, subject.target)
  local finding = { name = warning, node = missing.node, cause = missing.cause }
  finding.is_overwrite = not (missing.memory or missing.is_read)
  if subject.is_terse and not missing.memory then
    finding.fixit = table.concat(fixit, "\n")
    return finding
  end
  local operation = subject.classes[select(2, code:node(missing.cause))].name
  local fault, note
  if missing.memory then
    fault, fixit[#fixit + 1] =
      order.describe(missing.memory, subject.classes[select(2, code:node(missing.node))], operation)
    note = ("the %s is here"):format(operation)
  else
    local register, is_sure = code:register(missing.first, missing.count), warning == "missing-wait"
    local use = missing.is_precaution and "may be used, on one of too many paths to follow,"
      or (is_sure and "is " or "may be ") .. (missing.is_read and "read" or "overwritten")
    fault = ("%s %s before %s has %s it"):format(register, use, operation, missing.is_source and "read" or "written")
    note = ("the %s that %s %s is here"):format(operation, missing.is_source and "reads" or "writes", register)
  end
  finding.message = ("%s; put '%s' before this"):format(fault, table.concat(fixit, "' and '"))
  finding.fixit, finding.note = table.concat(fixit, "\n"), note
  return finding
end

---A stream gets all its waits in one run, whichever warning is asked for. Other code gets those of `possible-wait` in
---a second one, which takes the first's as put in.
---@type tideasm.check.Analysis
return function(subject)
  local events, names, findings = subject.target.events, {}, {}
  for _, name in ipairs(events) do
    number_in(names, events[name].queue and events[name].counter)
  end
  local function report(warning, list)
    for _, missing in ipairs(list) do
      findings[#findings + 1] = finding_of(subject, names, missing, warning)
    end
  end
  local first, cut = find_missing(subject, subject.is_conservative and "conservative" or "sure", names)
  report(subject.is_conservative and not subject.is_wanted "missing-wait" and "possible-wait" or "missing-wait", first)
  if not subject.is_conservative and subject.is_wanted "possible-wait" then
    local second, second_cut = find_missing(subject, "cautious", names, first)
    report("possible-wait", second)
    cut = cut or second_cut
  end
  findings[#findings + 1] = cut and require("tideasm.check.gaps").new("many-paths", cut)
  return findings
end
