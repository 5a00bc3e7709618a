-- Hazards: compiles each rule into masks by instruction class, runs the engine, and turns its results into findings.

local traits = require "tideasm.check.hazards.traits"

---A distance, or a function of the two instructions and of whether they name the very same range.
---@alias tideasm.check.Need integer|fun(a: tideasm.check.Traits, b: tideasm.check.Traits, exact: boolean): integer

---A pair of instructions that must be kept apart.
---@class tideasm.check.Rule
---@field [1] string  its name
---@field [2] tideasm.check.Selector  the first instruction
---@field [3] tideasm.check.Selector  the second; if both selectors name registers, the two must share one
---@field [4] tideasm.check.Need?  the distance between them, by default 1
---@field most (integer|fun(first: tideasm.check.Traits): integer)?  bounds a distance that depends on the second
---@field weight (fun(between: tideasm.check.Traits): integer)?  what counts as distance, if not wait states
---@field fixit string?  the instruction that ends the hazard, if it is not s_nop
---@field padding string?  the instruction that adds one to the distance, if it is not s_nop; a target has only one
---@field sgpr integer?  the second counts as reading this SGPR, and no other register
---@field primed tideasm.check.Selector?  what must have read the first's pair of SGPRs at some time before

---@class tideasm.check.Rules
---@field [integer] tideasm.check.Rule
---@field on string  the features that a target must have, and with a minus those that it must lack
---@field source string
---@field is_caution boolean?  LLVM pads these, but no manual plainly asks for that, and shipped kernels go without

---A file of rules. `make rule-tables` turns each into a table of docs/checks.md.
---@class tideasm.check.RuleFile
---@field [integer] tideasm.check.Rules
---@field title string
---@field words table<string, string[]>  by rule: the first instruction, the second, and a distance that is no number

local TABLES = require "tideasm.check.hazards.files"

---@param group tideasm.check.Rules
---@param target tideasm.TargetInfo
---@return boolean
local function applies(group, target)
  for sign, feature in group.on:gmatch "(%-?)(%S+)" do
    if (sign == "-") == (target.features[feature] == true) then
      return false
    end
  end
  return true
end

---@param rule tideasm.check.Rule
---@param classes tideasm.check.ClassIndex
---@return tideasm.check.CompiledRule?  nil if the code has no such pair
local function compile(rule, classes)
  local selected, second = classes:select_pair(rule[2], rule[3])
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
  local shares = rule[2].role ~= nil and (rule[3].role or rule.sgpr) ~= nil
  return { first = first, second = second, reach = reach, weight = weight, shares_registers = shares, fixit = 0 }
end

---@param count integer  of wait states
---@param most integer  that one s_nop gives
---@return string
local function nops(count, most)
  return ("s_nop %d\n"):format(most - 1):rep((count - 1) // most) .. ("s_nop %d"):format((count - 1) % most)
end

---The rules that are wanted, and for which the code has a pair.
---@param subject tideasm.check.Subject
---@param classes tideasm.check.ClassIndex
---@return { rule: tideasm.check.Rule, warning: string, source: string, compiled: tideasm.check.CompiledRule }[]
local function live_rules(subject, classes)
  local list = {}
  for _, name in ipairs(TABLES) do
    for _, group in ipairs(require("tideasm.check.hazards." .. name)) do
      local warning = group.is_caution and "possible-hazard" or "hazard"
      for _, rule in ipairs(applies(group, subject.target) and subject.is_wanted(warning) and group or {}) do
        local compiled = subject.is_wanted(warning, rule[1]) and compile(rule, classes) or nil
        list[#list + 1] = compiled and { rule = rule, warning = warning, source = group.source, compiled = compiled }
      end
    end
  end
  return list
end

---@type tideasm.check.Analysis
return function(subject)
  local code, target, classes = subject.code, subject.target, traits.index(subject.classes, subject.target)

  local entries, compiled, fixits, priming = live_rules(subject, classes), {}, {}, nil
  for i, entry in ipairs(entries) do
    local rule = entry.rule
    compiled[i] = entry.compiled
    compiled[i].sgpr = rule.sgpr
    if rule.fixit then
      fixits[#fixits + 1] = not fixits[rule.fixit] and rule.fixit or nil
      fixits[rule.fixit] = fixits[rule.fixit] or #fixits
      compiled[i].fixit, compiled[i].is_primed = fixits[rule.fixit], rule.primed ~= nil
      priming = priming or rule.primed and classes:select(rule.primed)
    end
  end

  local function need(rule, first, second, exact)
    local distance = entries[rule].rule[4] or 1
    return type(distance) == "function" and distance(classes[first], classes[second], exact) or distance
  end

  local findings = {}
  code:hazards(compiled, priming, need, function(index, cause, node, distance, needed, register, count)
    local entry, rule = entries[index], entries[index].rule
    local first, second = classes[select(2, code:node(cause))], classes[select(2, code:node(node))]
    local what = count > 0 and code:register(register, count) or rule[2].what
    local done = what and ("%s %s %s"):format(first.name, rule[2].role, what) or first.name
    local fixit = rule.fixit or rule.padding or nops(needed - distance, target.nop_states)
    local times = rule.padding and needed - distance or 1
    local fault = rule.fixit and ("%s comes too soon after %s"):format(second.name, done)
      or ("%s needs %d %s%s after %s, and has %d"):format(
        second.name,
        needed,
        rule.padding and "vector instruction" or "wait state",
        needed > 1 and "s" or "",
        done,
        distance
      )
    findings[#findings + 1] = {
      name = entry.warning,
      rule = rule[1],
      message = ("%s; put '%s' before this%s"):format(
        fault,
        (fixit:gsub("\n", "' and '")),
        times > 1 and (", %d times"):format(times) or ""
      ),
      node = node,
      mend = fixit:rep(times, "\n"),
      cause = cause,
      note = ("%s here (rule %s, from %s)"):format(done, rule[1], entry.source),
    }
  end)
  return findings
end
