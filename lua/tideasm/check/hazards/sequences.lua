-- Runs the rules that have `ended`: those that no distance ends. src/check/sequence.h explains them.

local EVERY_REGISTER = 1 << 31

---One selector or a list of them. One that names no registers stands for all of them.
---@alias tideasm.check.Selectors tideasm.check.Selector|tideasm.check.Selector[]

---@param selectors tideasm.check.Selectors?
---@param classes tideasm.check.ClassIndex
---@return table<integer, integer>  by class, the accesses that any of them selects
local function masks_of(selectors, classes)
  local masks = {}
  for _, selector in ipairs(selectors and selectors.select and { selectors } or selectors or {}) do
    for class, mask in next, classes:select(selector) do
      masks[class] = (masks[class] or 0) | (selector.role and mask or EVERY_REGISTER)
    end
  end
  return masks
end

---@param rule tideasm.check.Rule
---@param classes tideasm.check.ClassIndex
---@param target tideasm.TargetInfo
---@return tideasm.check.CompiledSequence?  nil if the code lacks one of its steps
local function compile(rule, classes, target)
  local primes, first = masks_of(rule.primed, classes), masks_of(rule[2], classes)
  local may_be_primed = next(primes) or rule.is_primed_by_caller or not rule.primed
  local second = next(first) and may_be_primed and masks_of(rule[3], classes)
  if not (second and next(second)) then
    return nil
  end
  return {
    primes = primes,
    unprimes = masks_of(rule.unprimed, classes),
    first = first,
    second = second,
    ends = masks_of(rule.ended, classes),
    needs_priming = rule.primed ~= nil,
    primes_pairs = rule.primes_pairs,
    is_primed_by_caller = rule.is_primed_by_caller,
    unpriming_run = rule.unpriming_run and rule.unpriming_run(target),
  }
end

---@type tideasm.check.Engine
return function(job, entries)
  -- Rules with the same fix-it run together, so that it is asked for once. Caution comes last, as the first rule wins.
  local groups = {}
  for _, warning in ipairs { "hazard", "possible-hazard" } do
    for _, entry in ipairs(entries) do
      local compiled = entry.warning == warning and compile(entry.rule, job.classes, job.subject.target)
      local fixit = entry.rule.fixit
      if compiled then
        if not groups[fixit] then
          groups[fixit] = { entries = {} }
          table.insert(groups, groups[fixit])
        end
        table.insert(groups[fixit], compiled)
        table.insert(groups[fixit].entries, entry)
      end
    end
  end
  for _, group in ipairs(groups) do
    job.subject.code:sequences(group, function(index, cause, node, register)
      local entry = group.entries[index]
      table.insert(job.found, { entry = entry, node = node, cause = cause, register = entry.rule[2].role and register })
    end)
  end
end
