-- The events that an instruction adds to the counters, and the waits for them. lua/isa/counters.lua has the facts, and
-- src/check/waits.h says what a queue is.

local counters = {}

---@class tideasm.check.Event
---@field queue string
---@field counter string
---@field is_ordered boolean
---@field path string?  results that come by the same path reach their registers in order
---@field sources (fun(use: tideasm.check.Use): boolean)?  the operands that it reads late, if it stands for no result
---@field is_doubtful boolean?

local EXEC = { exec = true, exec_lo = true, exec_hi = true }

---@param use tideasm.check.Use
---@return boolean
local function is_read(use)
  return use.reads
end

-- The `sources` of each event that has them.
local LATE_SOURCES = {
  export = function(use)
    return use.file == "vgpr" or EXEC[use.name]
  end,
  gds_data = function(use)
    return use.file == "vgpr"
  end,
  store_data = function(use)
    return use.field == "vdata"
  end,
  translation = is_read,
  scalar_translation = is_read,
}

-- An access that has finished was translated, and vector accesses are translated in order.
counters.WITNESSES = { translation = { "load", "store" }, scalar_translation = { "scalar" } }

local WORKGROUP_BARRIER, FIRST_POSITION, LAST_POSITION, FIRST_PARAMETER = 0xffff, 12, 16, 32

---@param inst tideasm.check.InstClass  that arrives at a barrier or waits there
---@return boolean
function counters.is_workgroup_barrier(inst)
  return inst.is.barrier and inst.is.barrier_wait or (inst.immediate or 0) & 0xffff == WORKGROUP_BARRIER
end

---The queue in which a barrier's answer for SCC comes.
---@param inst tideasm.check.InstClass
---@return string
function counters.barrier_queue(inst)
  return counters.is_workgroup_barrier(inst) and "barrier_scc" or "other barrier_scc"
end

---Exports keep their order only among the positions, the parameters or the others.
---@param target integer
---@return string
local function export_queue(target)
  return target >= FIRST_PARAMETER and "parameter export"
    or target >= FIRST_POSITION and target <= LAST_POSITION and "position export"
    or "export"
end

---The events of an instruction on which something that is checked can depend. A translation comes first.
---@param inst tideasm.check.InstClass
---@param target tideasm.TargetInfo
---@param level tideasm.check.WaitLevel
---@return tideasm.check.Event[]
function counters.events(inst, target, level)
  local events = {}
  -- Where there is no global_load, a flat address is taken to lie outside the LDS.
  local flat_is_global = not target.features.flat_segments and level ~= "conservative"
  -- Until gfx10, half a flat access may be counted off early.
  local may_overtake = level ~= "sure"
    and inst.events[1] == "flat_lds"
    and not flat_is_global
    and not target.events.flat_lds.is_ordered
  for _, name in ipairs(inst.events) do
    local rule = target.events[name]
    if rule.queue and not (flat_is_global and name == "flat_lds") then
      local event = { queue = rule.queue, counter = rule.counter, is_ordered = rule.is_ordered, path = rule.path }
      if may_overtake and rule.is_ordered then
        event.queue, event.is_ordered, event.path = "unordered " .. rule.queue, false, nil
      elseif name == "export" then
        event.queue = export_queue(inst.immediate or 0)
      elseif name == "barrier_scc" then
        event.queue = counters.barrier_queue(inst)
      elseif name == "sample" and target.features.point_samples and level ~= "sure" then
        event.path = nil
      end
      event.sources = rule.locks and LATE_SOURCES[name] or nil
      event.is_doubtful = name == "flat_lds" and level == "sure"
      table.insert(events, counters.WITNESSES[name] and 1 or #events + 1, event)
    end
  end
  return events
end

---The instructions that wait for some counts.
---@param counts table<string, integer>  by counter
---@param target tideasm.TargetInfo
---@return string[]
function counters.fixit(counts, target)
  local parts, is_paired, is_split = {}, counts.loadcnt and counts.dscnt, target.features.split_counters
  for _, name in ipairs(target.counters) do
    if is_paired and name == "loadcnt" then
      table.insert(parts, ("s_wait_loadcnt_dscnt 0x%x"):format(counts.loadcnt << 8 | counts.dscnt))
    elseif counts[name] and not (is_paired and name == "dscnt") then
      table.insert(parts, (is_split and "s_wait_%s 0x%x" or "%s(%d)"):format(name, counts[name]))
    end
  end
  return is_split and parts or { "s_waitcnt " .. table.concat(parts, " ") }
end

return counters
