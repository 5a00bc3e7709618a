-- The events that an instruction adds to the counters, and the waits for them. lua/isa/counters.lua has the facts, and
-- src/check/waits.h says what a queue is.

local counters = {}

---@class tideasm.check.Event
---@field queue string
---@field counter string
---@field is_ordered boolean
---@field path string?  results that come by the same path reach their registers in order
---@field sources (fun(use: tideasm.check.Use): boolean)?  the operands that it reads late, if it stands for no result

local EXEC = { exec = true, exec_lo = true, exec_hi = true }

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
}

---The events of an instruction on which a register can depend.
---@param inst tideasm.check.InstClass
---@param subject tideasm.check.Subject
---@return tideasm.check.Event[]
function counters.events(inst, subject)
  local target, events = subject.target, {}
  -- Where there is no global_load, a flat address is taken to lie outside the LDS.
  local flat_is_global = not (target.features.flat_segments or subject.is_conservative)
  -- Exports keep their order only within a kind of target, and half a flat access may be counted off early.
  local may_overtake = inst.is.export or inst.events[1] == "flat_lds" and not target.events.flat_lds.is_ordered
  for _, name in ipairs(inst.events) do
    local rule = target.events[name]
    if rule.queue and not (flat_is_global and name == "flat_lds") then
      local event = { queue = rule.queue, counter = rule.counter, is_ordered = rule.is_ordered, path = rule.path }
      if subject.is_conservative and may_overtake and rule.is_ordered then
        event.queue, event.is_ordered, event.path = "unordered " .. rule.queue, false, nil
      end
      event.sources = rule.locks and LATE_SOURCES[name] or nil
      events[#events + 1] = event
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
