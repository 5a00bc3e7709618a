-- Hazards: compiles each rule into masks by instruction class, runs the engine, and turns its results into findings.

local traits = require "tideasm.check.hazards.traits"

---A distance, or a function of the two instructions, of whether they name the very same range, and of what they have.
---@alias tideasm.check.Need
---| integer
---| fun(a: tideasm.check.Traits, b: tideasm.check.Traits, exact: boolean, distance: integer?): integer

---A pair of instructions that must be kept apart.
---@class tideasm.check.Rule
---@field [1] string  its name
---@field [2] tideasm.check.Selector  the first instruction
---@field [3] tideasm.check.Selector?  the second; if both selectors name registers, the two must share one
---@field [4] tideasm.check.Need?  the distance between them, by default 1
---@field most (integer|fun(first: tideasm.check.Traits): integer)?  bounds a distance that depends on the second
---@field weight (fun(between: tideasm.check.Traits): integer)?  what counts as distance, if not wait states
---@field busy (fun(inst: tideasm.check.Traits): integer)?  for how long one like the first holds back the next such
---@field fixit string?  the instruction that ends the hazard, if it is not s_nop
---@field padding string?  the instruction that adds one to the distance, if it is not s_nop; a target has only one
---@field sgpr integer?  the second counts as reading this SGPR, and no other register
---@field detail string?  more words on the first instruction
---@field ended tideasm.check.Selectors?  no distance ends it, but only these; sequences.lua runs such a rule
---@field primed tideasm.check.Selectors?  what must have met the first's registers at some time before
---@field unprimed tideasm.check.Selectors?  what undoes that
---@field unpriming_run (fun(target: tideasm.TargetInfo): integer)?  how many of those must stand in a row
---@field is_primed_by_caller boolean?  a function starts with all registers primed
---@field primes_pairs boolean?  it counts for each aligned pair of SGPRs
---@field find tideasm.check.Pattern?  looks around each first instruction; patterns.lua runs such a rule
---@field fault string?  what is wrong with the instruction and how to fix it, where inserting one would not

---A rule that is wanted.
---@alias tideasm.check.Entry { rule: tideasm.check.Rule, warning: string, source: string, longest: integer? }

---What an engine has found.
---@class tideasm.check.Hazard
---@field entry tideasm.check.Entry
---@field node integer
---@field cause integer?
---@field register integer?  the first of those that the two share
---@field count integer?
---@field distance integer?
---@field needed integer?
---@field doubt string?  why the worst is assumed, if no first instruction was seen
---@field is_cut_short boolean?  it is no hazard, but a search from the node that did not end

---Runs some rules, and adds to the job's `found`.
---@alias tideasm.check.Engine fun(job: tideasm.check.EngineJob, entries: tideasm.check.Entry[])

---@class tideasm.check.EngineJob
---@field subject tideasm.check.Subject
---@field classes tideasm.check.ClassIndex
---@field found tideasm.check.Hazard[]

---@class tideasm.check.Rules
---@field [integer] tideasm.check.Rule
---@field on string  the features that a target must have, and with a minus those that it must lack
---@field source string
---@field is_caution boolean?  LLVM pads these, but no manual plainly asks for that, and shipped kernels go without
---@field is_disputed boolean?  a manual asks for these, but LLVM goes without; outside a stream each is only a gap

---A file of rules. `make rule-tables` turns each into a table of docs/checks.md.
---@class tideasm.check.RuleFile
---@field [integer] tideasm.check.Rules
---@field title string
---@field longest integer?  bounds the distances that are functions, if they are shorter than those of an MFMA
---@field words table<string, string[]>  by rule: the first instruction, the second, and a distance that is no number

local FILES = require "tideasm.check.hazards.files"

---@param group { on: string }
---@param target tideasm.TargetInfo
---@return boolean
local function applies(group, target)
  local words = traits.words_of[group.on]
  for i = 1, #words do
    if not (target.features[words[i]] or target.modes[words[i]]) then
      return false
    end
  end
  for i = 1, #words.barred do
    if target.features[words.barred[i]] or target.modes[words.barred[i]] then
      return false
    end
  end
  return true
end

---@param rule tideasm.check.Rule
---@param classes tideasm.check.ClassIndex
---@return tideasm.check.CompiledRule?  nil if the code has no such pair
local function compile(rule, classes)
  local selected, second = classes:select_pair(rule[2], assert(rule[3]))
  if not (selected and second) then
    return nil
  end
  local most, hiding, first, reach = rule.most or rule[4] or 1, rule[2].hidden_by, {}, {}
  for i, mask in next, hiding and classes:select(hiding) or {} do
    first[i] = mask
  end
  for i, mask in next, selected do
    first[i], reach[i] = mask, type(most) == "function" and most(classes[i], classes[i], false) or most
  end
  local weight = rule.weight and {} or classes.wait_states
  for i = 1, rule.weight and #classes or 0 do
    weight[i] = rule.weight(classes[i]) or classes[i].wait_states
  end
  local busy = {}
  for i in next, rule.busy and selected or {} do
    busy[i] = rule.busy(classes[i])
  end
  local shares = rule[2].role ~= nil and (rule[3].role or rule.sgpr) ~= nil
  return {
    first = first,
    second = second,
    reach = reach,
    weight = weight,
    busy = busy,
    shares_registers = shares,
    fixit = 0,
    sgpr = rule.sgpr,
  }
end

---@param count integer  of wait states
---@param most integer  that one s_nop gives
---@return string
local function nops(count, most)
  return ("s_nop %d\n"):format(most - 1):rep((count - 1) // most) .. ("s_nop %d"):format((count - 1) % most)
end

---@type tideasm.check.Engine
local function find_pairs(job, entries)
  local classes, live, compiled, fixits = job.classes, {}, {}, {}
  for _, entry in ipairs(entries) do
    local pair, fixit = compile(entry.rule, classes), entry.rule.fixit
    if pair and fixit then
      fixits[#fixits + 1] = not fixits[fixit] and fixit or nil
      fixits[fixit] = fixits[fixit] or #fixits
      pair.fixit = fixits[fixit]
    end
    live[#live + 1], compiled[#compiled + 1] = pair and entry, pair
  end

  local function need(rule, first, second, exact, has)
    local distance = live[rule].rule[4] or 1
    return type(distance) == "function" and distance(classes[first], classes[second], exact, has) or distance
  end

  job.subject.code:hazards(compiled, need, function(index, cause, node, distance, needed, register, count)
    local found = { entry = live[index], node = node, cause = cause, distance = distance, needed = needed }
    found.register, found.count = count > 0 and register or nil, count
    if cause == 0 then
      found.cause, found.doubt = node, "the search back from here was cut short"
      found.is_cut_short = not job.subject.is_conservative
    end
    table.insert(job.found, found)
  end, job.subject.is_conservative)
end

---The rules that are wanted, by their engine.
---@param subject tideasm.check.Subject
---@return table<"pairs"|"gaps"|"sequences"|"patterns", tideasm.check.Entry[]>
local function wanted_rules(subject)
  local lists = { pairs = {}, gaps = {}, sequences = {}, patterns = {} }
  for _, listed in ipairs(FILES) do
    local file = applies(listed, subject.target) and require("tideasm.check.hazards." .. listed.name) or {}
    for _, group in ipairs(file) do
      local is_gap = group.is_disputed and not subject.is_conservative
      local warning = is_gap and "unchecked" or group.is_caution and "possible-hazard" or "hazard"
      for _, rule in ipairs(applies(group, subject.target) and subject.is_wanted(warning) and group or {}) do
        local list = rule.ended and lists.sequences
          or rule.find and lists.patterns
          or is_gap and lists.gaps
          or lists.pairs
        list[#list + 1] = subject.is_wanted(warning, rule[1])
            and { rule = rule, warning = warning, source = group.source, longest = file.longest }
          or nil
      end
    end
  end
  return lists
end

---@param job tideasm.check.EngineJob
---@param hazard tideasm.check.Hazard
---@return tideasm.check.Finding
local function finding_of(job, hazard)
  local code, entry, rule, node = job.subject.code, hazard.entry, hazard.entry.rule, hazard.node
  local cause, needed, distance = hazard.cause or node, hazard.needed or 1, hazard.distance or 0
  local finding = { name = entry.warning, rule = rule[1], node = node, cause = cause }
  local fixit = rule.fixit or rule.padding or nops(needed - distance, job.subject.target.nop_states)
  local times = rule.padding and needed - distance or 1
  finding.fixit = not rule.fault and fixit:rep(times, "\n") or nil
  if job.subject.is_terse then
    return finding
  end

  local first, second = job.classes[select(2, code:node(cause))], job.classes[select(2, code:node(node))]
  local what = hazard.register and code:register(hazard.register, hazard.count) or rule[2].what
  local done = what and ("%s %s %s"):format(first.name, rule[2].role, what) or first.name
  finding.note = ("%s here (rule %s, from %s)"):format(done, rule[1], entry.source)
  if rule.fault then
    finding.message = ("%s %s"):format(second.name, rule.fault)
    return finding
  end
  local unit = (rule.padding and "vector instruction" or "wait state") .. (needed > 1 and "s" or "")
  local fault = hazard.doubt and "may be part of a hazard, as " .. hazard.doubt
    or rule.fixit and ("comes too soon after %s%s"):format(done, rule.detail and ", " .. rule.detail or "")
    or ("needs %d %s after %s, and has %d"):format(needed, unit, done, distance)
  local repeats = times > 1 and (", %d times"):format(times) or ""
  finding.message = ("%s %s; put '%s' before this%s"):format(second.name, fault, fixit:gsub("\n", "' and '"), repeats)
  return finding
end

---@type tideasm.check.Analysis
return function(subject)
  local job = { subject = subject, classes = traits.index(subject.classes, subject.target, subject.masks), found = {} }
  local lists = subject.rules or wanted_rules(subject)
  subject.rules = lists
  find_pairs(job, lists.pairs)
  if lists.gaps[1] then
    find_pairs(job, lists.gaps)
  end
  for _, engine in ipairs { "sequences", "patterns" } do
    if lists[engine][1] then
      require("tideasm.check.hazards." .. engine)(job, lists[engine])
    end
  end
  if subject.is_conservative then
    require "tideasm.check.hazards.unknown"(job, { lists.pairs, lists.sequences })
  end

  -- Two engines may ask for the same fix-it at one place.
  local findings, is_asked = {}, {}
  for _, hazard in ipairs(job.found) do
    local fixit = hazard.entry.rule.fixit
    local key = hazard.is_cut_short and hazard.node or fixit and hazard.node .. fixit or hazard
    if not is_asked[key] then
      local gap = hazard.is_cut_short and "long-search" or hazard.entry.warning == "unchecked" and hazard.entry.rule[1]
      findings[#findings + 1] = gap and require("tideasm.check.gaps").new(gap, hazard.node) or finding_of(job, hazard)
      is_asked[key] = true
    end
  end
  return findings
end
