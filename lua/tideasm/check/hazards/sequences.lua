-- Runs the rules that have `ended`: those that no distance ends. src/check/sequence.h explains them.

---@alias tideasm.check.Selectors tideasm.check.Selector|tideasm.check.Selector[]

---@param selectors tideasm.check.Selectors?
---@param classes tideasm.check.ClassIndex
---@return tideasm.check.Selection[]  of those that select anything
local function masks_of(selectors, classes)
  local found = {}
  for _, selector in ipairs(selectors and selectors.select and { selectors } or selectors or {}) do
    local masks = classes:select(selector)
    found[#found + 1] = next(masks) and { masks = masks, names_registers = selector.role ~= nil } or nil
  end
  return found
end

---@param rule tideasm.check.Rule
---@param classes tideasm.check.ClassIndex
---@param target tideasm.TargetInfo
---@return tideasm.check.CompiledSequence?  nil if the code lacks one of its steps
local function compile(rule, classes, target)
  local primes, first = masks_of(rule.primed, classes), masks_of(rule[2], classes)
  local may_be_primed = primes[1] or rule.is_primed_by_caller or not rule.primed
  local second = first[1] and may_be_primed and masks_of(rule[3], classes)
  if not (second and second[1]) then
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
