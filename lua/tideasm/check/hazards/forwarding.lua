-- gfx11's partial forwarding. In wave64 this goes wrong, where the gaps count VALU instructions:
--
--     VALU writes A;  gap 1;  SALU writes EXEC;  gap 2;  VALU writes B;  gap 3;  VALU reads both A and B
--
-- if gaps 1 and 2 come to at most 2, and gap 3 to at most 4. The search goes both ways from the write of EXEC.

local depctr = require "tideasm.check.hazards.depctr"
local traits = require "tideasm.check.hazards.traits"

local MOST_AROUND_EXEC, MOST_BEFORE_READ = 2, 4

-- How many instructions one search may visit, on all paths together, which keeps the time linear in the code.
local BUDGET = 512

local drains = traits.any "vmem ds export"

---@class tideasm.check.VectorWrite
---@field first integer
---@field count integer
---@field gap integer  the VALU instructions between it and the write of EXEC

---@class tideasm.check.ForwardingSearch
---@field site tideasm.check.PatternSite
---@field budget integer
---@field before tideasm.check.VectorWrite[]  on any path to the write of EXEC
---@field after tideasm.check.VectorWrite[]  on the present path from it, in order

---The node's class, unless all VALU results have landed there or the budget is spent.
---@param search tideasm.check.ForwardingSearch
---@param node integer
---@return tideasm.check.Traits?
local function visit(search, node)
  local inst = search.site.class_of(node)
  search.budget = search.budget - 1
  local is_over = search.budget < 0 or inst.flow == "call" or drains.select(inst) or depctr.va_vdst.drained.select(inst)
  return not is_over and inst or nil
end

---@param list tideasm.check.VectorWrite[]
---@param code tideasm.check.Code
---@param node integer
---@param inst tideasm.check.Traits
---@param gap integer
local function add_writes(list, code, node, inst, gap)
  for i, use in ipairs(inst.uses) do
    if use.writes and use.file == "vgpr" then
      local first, count = code:access(node, i)
      list[#list + 1] = { first = first, count = count, gap = gap }
    end
  end
end

---@param search tideasm.check.ForwardingSearch
---@param from integer
---@param gap integer
---@param least table<integer, integer>  by node, the least gap with which it has been reached
local function look_back(search, from, gap, least)
  local code = search.site.code
  for _, node in ipairs(search.site.is_reported(from) and {} or code:predecessors(from, search.budget + 1)) do
    local inst = visit(search, node)
    if inst and gap < (least[node] or math.maxinteger) then
      least[node] = gap
      if inst.is.valu then
        add_writes(search.before, code, node, inst, gap)
      end
      local further = inst.is.valu and gap + 1 or gap
      if further <= MOST_AROUND_EXEC then
        look_back(search, node, further, least)
      end
    end
  end
end

---The least and the greatest gap of the writes to any of some registers.
---@param writes tideasm.check.VectorWrite[]
---@param first integer
---@param count integer
---@return integer?
---@return integer?
local function gaps_of(writes, first, count)
  local least, most
  for _, write in ipairs(writes) do
    if write.first < first + count and first < write.first + write.count then
      least, most = math.min(least or write.gap, write.gap), math.max(most or write.gap, write.gap)
    end
  end
  return least, most
end

---@param search tideasm.check.ForwardingSearch
---@param node integer
---@param inst tideasm.check.Traits
---@param gap integer  since the write of EXEC
---@return boolean
local function reads_both(search, node, inst, gap)
  local gap_1, gap_2
  for i, use in ipairs(inst.uses) do
    if use.reads and use.file == "vgpr" then
      local first, count = search.site.code:access(node, i)
      local _, after = gaps_of(search.after, first, count)
      local before = not after and gaps_of(search.before, first, count)
      gap_1 = before and math.min(gap_1 or before, before) or gap_1
      gap_2 = after and math.max(gap_2 or after, after) or gap_2
    end
  end
  return gap_1 and gap_2 and gap_1 + gap_2 <= MOST_AROUND_EXEC and gap - gap_2 - 1 <= MOST_BEFORE_READ
end

---@param search tideasm.check.ForwardingSearch
---@param node integer?
---@param gap integer
---@param on_path table<integer, integer>  by node, the gap with which the present path last came to it
local function look_on(search, node, gap, on_path)
  local site, after = search.site, search.after
  local inst = node and on_path[node] ~= gap and not site.is_reported(node) and visit(search, node)
  if not (node and inst) then
    return
  end
  local writes, earlier, further = #after, on_path[node], gap
  if inst.is.valu then
    if after[1] and reads_both(search, node, inst, gap) then
      return site.report(node, site.node)
    end
    add_writes(after, site.code, node, inst, gap)
    further = gap + 1
  end
  if further <= MOST_AROUND_EXEC + 1 + MOST_BEFORE_READ then
    on_path[node] = gap
    local next_node, target = site.code:successors(node)
    look_on(search, next_node, further, on_path)
    look_on(search, target, further, on_path)
    on_path[node] = earlier
  end
  for i = #after, writes + 1, -1 do
    after[i] = nil
  end
end

---@type tideasm.check.Pattern
return function(site)
  local search = { site = site, budget = BUDGET, before = {}, after = {} }
  look_back(search, site.node, 0, {})
  if search.before[1] then
    look_on(search, (site.code:successors(site.node)), 0, {})
  end
  if search.budget < 0 then
    site.give_up()
  end
end
