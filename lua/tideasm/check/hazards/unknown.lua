-- The safe side, for whoever inserts fix-its. Any instruction may stand beyond a call or a jump to an unknown place,
-- so hazards are ended before control leaves, and after it is back. Likewise, an indexed register may be any.

local ENDED = math.maxinteger // 2

-- The longest distance of any rule: that after an MFMA of 16 passes on gfx950.
local LONGEST = 20

-- Beyond so many instructions the worst is assumed, which keeps the time linear.
local STEPS = 32

---@param selectors tideasm.check.Selectors?
---@param inst tideasm.check.Traits
---@param is_whole boolean?  only by selectors that name no registers
---@return boolean
local function selects(selectors, inst, is_whole)
  for _, selector in ipairs(selectors and selectors.select and { selectors } or selectors or {}) do
    if not (is_whole and selector.role) and selector.select(inst) then
      return true
    end
  end
  return false
end

---A rule by class, with no regard to registers.
---@class tideasm.check.BlindRule
---@field needs table<integer, integer>  after each first
---@field seconds table<integer, boolean>
---@field weights integer[]
---@field most_here integer  that a first of this code needs
---@field most integer  that any first needs

---@param entry tideasm.check.Entry
---@param classes tideasm.check.ClassIndex
---@return tideasm.check.BlindRule
local function blind(entry, classes)
  local rule = entry.rule
  local most, needs, seconds, weights, most_here = rule.most or rule[4] or 1, {}, {}, {}, 0
  -- The other side may have the step between the one that primes and the second.
  local firsts = rule.primed and not rule[2].role and rule.primed or rule[2]
  for i, inst in ipairs(classes) do
    needs[i] = selects(firsts, inst) and (type(most) == "function" and most(inst, inst, false) or most) or nil
    seconds[i], most_here = selects(rule[3], inst), math.max(most_here, needs[i] or 0)
    if rule.ended then
      weights[i] = inst.flow == "next" and selects(rule.ended, inst, true) and ENDED or 0
    else
      weights[i] = rule.weight and rule.weight(inst) or inst.wait_states
    end
  end
  most = type(most) == "function" and (entry.longest or LONGEST) or most
  return { needs = needs, seconds = seconds, weights = weights, most_here = most_here, most = most }
end

---A stream, as its instructions' classes.
---@class tideasm.check.Line
---@field [integer] integer
---@field is_labelled table<integer, boolean>
---@field flows string[]

---The distance that lacks before a node, if a second of any registers stands `distance` behind its start.
---@param rule tideasm.check.BlindRule
---@param line tideasm.check.Line
---@param node integer
---@param distance integer
---@return integer
local function lack_before(rule, line, node, distance)
  local lack = 0
  for at = node, 1, -1 do
    if distance >= rule.most_here then
      break
    elseif line.is_labelled[at] or node - at == STEPS then
      return math.max(lack, rule.most_here - distance)
    elseif at > 1 then
      lack = math.max(lack, (rule.needs[line[at - 1]] or 0) - distance)
      distance = distance + rule.weights[line[at - 1]]
    end
  end
  return lack
end

---The distance that lacks after a node, of the `need` that a first of any registers has there.
---@param rule tideasm.check.BlindRule
---@param line tideasm.check.Line
---@param node integer
---@param need integer
---@return integer
local function lack_after(rule, line, node, need)
  for at = node + 1, #line do
    local flow = line.flows[at]
    if need <= 0 or rule.seconds[line[at]] or flow ~= "next" and flow ~= "end" or at - node == STEPS then
      return need
    elseif flow == "end" then
      break
    end
    need = need - rule.weights[line[at]]
  end
  return 0
end

---@param code tideasm.check.Code
---@param classes tideasm.check.ClassIndex
---@param borders tideasm.check.Borders
---@return tideasm.check.Line
---@return integer[] indexed  the nodes whose registers are reached by an index
local function line_of(code, classes, borders)
  local line, indexed, last, is_indexing = { is_labelled = {}, flows = {} }, {}, 0, false
  for node = 1, borders.count do
    local position, class = code:node(node)
    local is = classes[class].is
    line[node], line.flows[node], line.is_labelled[node] = class, classes[class].flow, position > last + 1
    last, is_indexing = position, is.s_set_gpr_idx_on or is_indexing and not is.s_set_gpr_idx_off
    indexed[#indexed + 1] = (is.indexed or is_indexing and is.valu) and node or nil
  end
  return line, indexed
end

---Of the hazards that ask for one padding before one node, only the longest counts. They have the same key.
---@param hazard tideasm.check.Hazard
---@return string?  nil if it has a fix-it
local function padding_key(hazard)
  local rule = hazard.entry.rule
  return not rule.fixit and hazard.needed and hazard.node .. (rule.padding or "") or nil
end

---Returns a function that asks for a distance before a node.
---@param found tideasm.check.Hazard[]
---@return fun(entry: tideasm.check.Entry, cause: integer, node: integer, lack: integer, doubt: string)
local function asker(found)
  local index_of = {}
  local function put(index, hazard)
    local key = padding_key(hazard)
    found[index] = hazard
    if key then
      index_of[key] = index
    end
  end
  for index, hazard in ipairs(found) do
    put(index, hazard)
  end
  return function(entry, cause, node, lack, doubt)
    local hazard = { entry = entry, cause = cause, node = node, distance = 0, needed = lack, doubt = doubt }
    local index = lack > 0 and index_of[padding_key(hazard)]
    if lack > (index and found[index].needed - found[index].distance or 0) then
      put(index or #found + 1, hazard)
    end
  end
end

---@param job tideasm.check.EngineJob  on a stream
---@param lists tideasm.check.Entry[][]  rules that have a first and a second
return function(job, lists)
  local borders = job.subject.code:borders()
  if not borders[1] or borders[1].kind == "end" and not borders[2] then
    return
  end
  local line, indexed = line_of(job.subject.code, job.classes, borders)
  local ask = asker(job.found)
  local function guard(entry)
    local rule = blind(entry, job.classes)
    for _, border in ipairs(borders) do
      local node, class = border.node, line[border.node]
      local is_exit, jump = border.kind ~= "end" and border.kind ~= "index", job.classes[class]
      -- A hazard of which the jump itself is part, whatever its registers, is for the other side to end.
      if is_exit and (entry.rule.primed or not selects(entry.rule[2], jump, true)) then
        ask(entry, node, node, lack_before(rule, line, node, rule.weights[class]), "what it leads to is unknown")
      end
      -- The jump that returns is taken to be like the call.
      if border.kind == "call" and not selects(entry.rule[3], jump, true) then
        local need = math.max(rule.most - rule.weights[class], rule.needs[class] or 0)
        ask(entry, node, node + 1, lack_after(rule, line, node, need), "what the call before it ran is unknown")
      end
    end
    for _, node in ipairs(entry.rule[2].role and not entry.rule[2].what and indexed or {}) do
      local class, doubt = line[node], "a register is reached by an index"
      ask(entry, node, node, rule.seconds[class] and lack_before(rule, line, node, 0) or 0, doubt)
      ask(entry, node, node + 1, lack_after(rule, line, node, rule.needs[class] or 0), doubt)
    end
  end
  -- Padding comes last, as a v_nop may itself be the second instruction of a rule that has a fix-it.
  for _, has_fixit in ipairs { true, false } do
    for _, entries in ipairs(lists) do
      for _, entry in ipairs(entries) do
        if entry.rule[3] and (entry.rule.fixit ~= nil) == has_fixit then
          guard(entry)
        end
      end
    end
  end
end
