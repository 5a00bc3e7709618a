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

-- No clause may hold an instruction of the first type. Any may hold one of the second.
local BARRED, INTERNAL = "barred", "internal"

---@param inst tideasm.check.Traits  of vector memory
---@param features table<string, boolean>
---@return string
local function memory_type(inst, features)
  local space, direction = inst.memory.space, inst.memory.direction
  if features.narrow_clauses and space == "image" then
    return "image " .. (direction == "load" and inst.events[1] or direction) -- "load", "sample" or "bvh"
  end
  return (space == "flat" and "flat " or "vector ") .. (features.clauses_by_direction and direction or "")
end

---@param inst tideasm.check.Traits
---@param features table<string, boolean>
---@return string
local function type_of(inst, features)
  local is = inst.is
  if is.vmem or is.ds_atomic_async_barrier_arrive_b64 then
    return inst.memory and memory_type(inst, features) or INTERNAL
  elseif is.valu or is.smem or is.ds and not is.gds then
    return is.valu and "valu" or inst.class
  elseif next(inst.waits) or is.waitcnt or is.wait_idle or is.s_waitcnt_depctr then
    return features.narrow_clauses and BARRED or INTERNAL
  end
  local goes_on = inst.flow == "next" or inst.flow == "trap"
  return is.control and goes_on and not (is.message or is.clause) and INTERNAL or BARRED
end

---@type tideasm.check.Pattern
function clauses.mixed(site)
  local wanted
  for node, inst in members(site) do
    local found = type_of(inst, site.target.features)
    if found ~= INTERNAL then
      wanted = wanted or found
      if found == BARRED or found ~= wanted then
        return site.report(node, site.node)
      end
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
