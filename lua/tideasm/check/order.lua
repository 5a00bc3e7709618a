-- Operations that must finish before an instruction starts, though no register links the two. The dataflow follows
-- each kind of them as it does a register.

local counters = require "tideasm.check.counters"

local order = {}

local READ, WRITE = 1, 2
-- A bit for each kind of operation. Those of the LDS come first, as LDS_MEMORIES in src/check/waits.h expects. DS and
-- flat accesses reach it in order; a load into it and a store from it take another path.
local DIRECT, LOAD_INTO, STORE_FROM = 1, 2, 4
local SCALAR_LOAD, GLOBAL_SYNC, TRANSLATION, OUTSIDE_LDS, UNTRANSLATED = 8, 16, 32, 64, 128
local ALL_OF_LDS = DIRECT | LOAD_INTO | STORE_FROM
local LDS_QUEUES = { lds = true, flat_lds = true }
local ROLES = { load = READ, store = WRITE, atomic = READ | WRITE }

---@param inst tideasm.check.InstClass
---@param name string
---@return boolean
local function uses(inst, name)
  for _, use in ipairs(inst.uses) do
    if use.name == name then
      return true
    end
  end
  return false
end

---The first event of an instruction that is no translation.
---@param events tideasm.check.Event[]
---@return integer?
local function main_event(events)
  for i, event in ipairs(events) do
    if not counters.WITNESSES[event.queue] then
      return i
    end
  end
end

---@param inst tideasm.check.InstClass
---@param queue string?  of its main event
---@param effects tideasm.check.WaitEffects
---@return integer? pending  what that event makes pending
local function order_lds(inst, queue, effects)
  local is, memory = inst.is, inst.memory
  if is.barrier or is.barrier_wait then
    local is_whole = counters.is_workgroup_barrier(inst)
    effects.arrives, effects.departs = is.barrier and is_whole, is.barrier_wait and is_whole
    effects.memories = is.barrier and ALL_OF_LDS or nil
    effects.lds_role = is.barrier and not is_whole and READ | WRITE or nil
  elseif inst.flow == "leave" then
    effects.memories, effects.lds_role = ALL_OF_LDS, READ | WRITE
  elseif inst.flow == "call" then
    effects.memories, effects.lds_role = LOAD_INTO | STORE_FROM, READ | WRITE
  elseif queue and memory and memory.lds and memory.direction == "store" then
    effects.memories, effects.lds_role = DIRECT | LOAD_INTO, READ
    return STORE_FROM
  elseif queue and memory and memory.lds then
    effects.memories, effects.lds_role = DIRECT | STORE_FROM, WRITE
    return LOAD_INTO
  elseif LDS_QUEUES[queue] and not is.cross_lane then
    effects.memories, effects.lds_role = LOAD_INTO | STORE_FROM, ROLES[memory and memory.direction or "atomic"]
    return DIRECT
  elseif is.ldsdir or uses(inst, "src_lds_direct") then
    effects.memories, effects.lds_role = LOAD_INTO, READ
  end
end

---The manuals want a wait right after a GWS instruction. LLVM gives one to all that exist only for the GDS.
---@param inst tideasm.check.InstClass
---@param level tideasm.check.WaitLevel
---@return boolean
local function is_global_sync(inst, level)
  local has_result = inst.uses[1] and inst.uses[1].writes
  return inst.events[1] == "gds" and not inst.memory and not inst.is.cross_lane and (level ~= "sure" or not has_result)
end

local SCOPE_SYS = 3

-- Rare instructions that wait for all events of some counters. Those are followed only in code that has one.
local DRAINS = {
  -- LLVM has a store of system scope wait unless it stands for an atomic one, which the instruction does not show.
  {
    memory = OUTSIDE_LDS,
    feature = "system_store_waits",
    is_caution = true,
    counters = { loadcnt = true, samplecnt = true, bvhcnt = true, kmcnt = true, storecnt = true },
    waits = function(inst)
      return inst.modifiers.scope == SCOPE_SYS and inst.memory and inst.memory.direction == "store"
    end,
  },
  -- CDNA5 ISA 8.5.1.
  {
    memory = UNTRANSLATED,
    feature = "prefetch_waits",
    counters = { xcnt = true },
    waits = function(inst)
      return inst.is.prefetch
    end,
  },
}

---@param subject tideasm.check.Subject
---@param level tideasm.check.WaitLevel
---@return table?  the one of DRAINS that the code needs; no target has two
local function drain_of(subject, level)
  for _, drain in ipairs(DRAINS) do
    local applies = subject.target.features[drain.feature] and not (drain.is_caution and level == "sure")
    for _, inst in ipairs(applies and subject.classes or {}) do
      if drain.waits(inst) then
        return drain
      end
    end
  end
end

---A function that adds to a class's effects what it waits for and what it makes pending.
---@param subject tideasm.check.Subject
---@param level tideasm.check.WaitLevel
---@return fun(inst: tideasm.check.InstClass, events: tideasm.check.Event[], effects: tideasm.check.WaitEffects)
function order.rules(subject, level)
  local spoils_vccz, has_global_sync, drain = subject.target.features.smem_spoils_vccz, false, drain_of(subject, level)
  for _, inst in ipairs(subject.classes) do
    has_global_sync = has_global_sync or is_global_sync(inst, level)
  end
  return function(inst, events, effects)
    local main = main_event(events)
    local pending = level ~= "sure" and order_lds(inst, main and events[main].queue, effects)
    if spoils_vccz and inst.is.smem then
      pending = SCALAR_LOAD
    elseif spoils_vccz and inst.flow == "branch" and (uses(inst, "vcc") or uses(inst, "src_vccz")) then
      effects.memories = SCALAR_LOAD
    end
    -- The replay of an earlier access would run an atomic twice. LLVM lets atomics follow one another.
    if level ~= "sure" and events[1] and events[1].queue == "translation" then
      if inst.memory and inst.memory.atomic then
        effects.memories = (effects.memories or 0) | TRANSLATION
      else
        effects[1].memories = TRANSLATION
      end
    end
    if has_global_sync then
      effects.memories = (effects.memories or 0) | GLOBAL_SYNC
      pending = is_global_sync(inst, level) and GLOBAL_SYNC or pending
    end
    if pending and main then
      effects[main].memories = pending
    end
    if drain then
      effects.memories = (effects.memories or 0) | (drain.waits(inst) and drain.memory or 0)
      for i, event in ipairs(events) do
        effects[i].memories = (effects[i].memories or 0) | (drain.counters[event.counter] and drain.memory or 0)
      end
    end
  end
end

---@param memory integer  the kind of operation that is outstanding
---@param inst tideasm.check.InstClass  that waits for it
---@param operation string
---@return string fault
---@return string? further  an instruction that must follow the wait
function order.describe(memory, inst, operation)
  if memory == SCALAR_LOAD then
    return ("%s may spoil the VCCZ that this reads"):format(operation), "s_mov_b64 vcc, vcc"
  elseif memory == TRANSLATION then
    return ("this atomic may run twice if %s is replayed"):format(operation)
  elseif memory == OUTSIDE_LDS then
    return ("%s may have to finish before a store of system scope"):format(operation)
  elseif memory == UNTRANSLATED then
    return ("a prefetch must not start before the address of %s is translated"):format(operation)
  elseif memory == GLOBAL_SYNC then
    return ("%s must be waited for at once"):format(operation)
  end
  local use = inst.is.barrier and "other waves may use the LDS" or "the LDS may be used"
  return ("%s before %s has reached it"):format(use, operation)
end

return order
