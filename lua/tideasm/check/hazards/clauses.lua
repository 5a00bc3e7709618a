-- What may stand in a clause, which is the instructions that an s_clause counts.

local clauses = {}

local LONGEST = 64

---The node of each instruction of a clause, and its class.
---@param site tideasm.check.PatternSite  at the s_clause
---@return fun(): integer?, tideasm.check.Traits?
local function members(site)
  ---@type integer?
  local node = site.node
  local left = site.class_of(site.node).immediate % LONGEST + 1
  return function()
    node, left = node and left > 0 and site.code:successors(node) or nil, left - 1
    return node, node and site.class_of(node)
  end
end

---Waits, nops and other such control pass through a clause, and have no type.
---@param inst tideasm.check.Traits
---@param is_directed boolean?  loads, stores and atomics are types of their own
---@return string?  "barred" if no clause may hold it
local function type_of(inst, is_directed)
  local is, memory = inst.is, inst.memory
  if is.vmem and not memory then
    return nil
  elseif is.vmem and memory then
    return (memory.space == "flat" and "flat " or "") .. (is_directed and memory.direction or "")
  elseif is.valu or is.smem or is.ds and not is.gds then
    return is.valu and "valu" or inst.class
  end
  local is_internal = (is.control or next(inst.waits)) and not (is.message or is.clause)
  return not (is_internal and (inst.flow == "next" or inst.flow == "trap")) and "barred" or nil
end

---@type tideasm.check.Pattern
function clauses.mixed(site)
  local is_directed, wanted = site.target.features.clauses_by_direction, nil
  for node, inst in members(site) do
    local found = type_of(inst, is_directed)
    wanted = wanted or found
    if found == "barred" or found and found ~= wanted then
      return site.report(node, site.node)
    end
  end
end

-- On gfx10.1 an image instruction is longer than this only if it has a list of addresses.
local PLAIN_IMAGE_SIZE = 8

---@type tideasm.check.Pattern
function clauses.with_nsa(site)
  for node, inst in members(site) do
    if inst.memory and inst.memory.space == "image" and select(2, site.code:encoding(node)) > PLAIN_IMAGE_SIZE then
      return site.report(node, site.node)
    end
  end
end

return clauses
