-- The fields of `target` that few scripts read.

local description = require "tideasm.description"
local limits = require "tideasm.hsa.limits"
local values = require "tideasm.script.values"

---Each makes the field of its name.
---@type table<string, fun(target: tideasm.Target): any>
local makers = {}

function makers.limits(target)
  local most = limits.of(target) --[[@as tideasm.ScriptLimits]]
  local function greatest(format, name)
    for _, field in ipairs(description.fields(format, target.name)) do
      if field.name == name then
        return (1 << #field) - 1
      end
    end
  end
  most.extra_sgprs = math.max(limits.usual_extra_sgprs(target.has), 2) -- VCC counts even where it takes no room.
  most.constant_bus = target.constant_bus
  most.global_offset = target.has.flat_segments and greatest("GLOBAL", "offset") >> 1 or 0
  most.buffer_offset = greatest(target.has.temporal_hints and "VBUFFER" or "MUBUF", "offset")
  most.scalar_offset = greatest("SMEM", "unsigned_offset") or (4 * greatest("SMRD", "offset"))
  most.lds_offset, most.lds_pair_offset = greatest("DS", "offset"), greatest("DS", "offset0")
  return most
end

function makers.counters(target)
  local facts, counters = assert(description.target(target.name)), {}
  for _, event in ipairs(facts.events) do
    local name = facts.events[event].counter
    counters[event] = { name = name, limit = facts.counters[name] }
  end
  return counters
end

function makers.timing(target)
  return assert(description.target(target.name, { cumode = target.cumode })).timing
end

function makers.products(target)
  return function(name)
    values.expect(name, "string", 'target.products takes the type of A, such as "f16"')
    return description.products(name, target.name, { wavefrontsize64 = target.wave_size == 64 })
  end
end

function makers.lds_phases(target)
  return description.phases(target.name)
end

function makers.code_object_version(target)
  return target.code_object_version
end

function makers.features(target)
  local features = { cumode = target.has.wgp_mode and target.cumode or nil, tgsplit = target.tgsplit or nil }
  features.xnack_off = target.xnack == "off" or nil
  for name in pairs(target.has) do
    features[name] = true
  end
  return features
end

local RESOURCES = { "agprs", "group_size", "lds", "sgprs", "vgprs" }

function makers.occupancy(target)
  local most = limits.of(target)
  return function(given)
    values.demand(type(given) == "table", "target.occupancy takes a table, as in { vgprs = 64, lds = 4096 }", given)
    local asked = { vgprs = 0, agprs = 0, sgprs = 0, lds = 0, group_size = 0 }
    for _, key in ipairs(values.keys(given)) do
      values.choice("resource", key, asked)
      local count, least = math.type(given[key]) and math.tointeger(given[key]), key == "group_size" and 1 or 0
      if not (count and count >= least) then
        values.fail("%s must be a whole number from %d up, not %s", key, least, values.describe(given[key]))
      end
      asked[key] = count
    end
    for _, key in ipairs(RESOURCES) do
      if asked[key] > most[key] then
        return 0, key
      end
    end
    return limits.occupancy(target, {
      vgprs = limits.vector_total(target.has, asked.vgprs, asked.agprs),
      sgprs = asked.sgprs + limits.usual_extra_sgprs(target.has),
      lds = asked.lds,
      wave_size = target.wave_size,
      is_wgp_mode = target.has.wgp_mode and not target.cumode or false,
      least_group = math.max(asked.group_size, 1),
      most_group = given.group_size and asked.group_size or most.group_size,
    })
  end
end

return makers
