-- What a target has room for, and how many waves of a kernel it can hold at once.

local limits = {}

local GROUP_SIZE = 1024

---The SGPRs that every wave must be given where their initialisation is faulty.
limits.SGPRS_WITH_INIT_BUG = 96

---Above a kernel's own SGPRs lie vcc, xnack_mask and flat_scratch; to have one is to have those before it.
---@param has table<string, true>
---@param specials integer  how many of the three
---@return integer
function limits.extra_sgprs(has, specials)
  if has.fixed_sgprs then
    return 0
  elseif specials == 3 or has.architected_flat_scratch then
    return has.sgprs_apart and 6 or 4
  end
  return 2 * specials
end

---@param target tideasm.Target
---@param extra integer
---@return integer
function limits.most_sgprs(target, extra)
  if target.has.sgpr_init_bug then
    return limits.SGPRS_WITH_INIT_BUG - extra
  end
  return target.has.sgprs_apart and target.sgprs or target.sgprs - extra
end

---The most that a descriptor can ask for.
---@param has table<string, true>
---@return integer
function limits.most_vgprs(has)
  return has.vgpr_banks and 1024 or has.unified_vgprs and 512 or 256
end

---The extra SGPRs of a descriptor that leaves its reservations as they are.
---@param has table<string, true>
---@return integer
function limits.usual_extra_sgprs(has)
  return limits.extra_sgprs(has, has.flat_sgprs and 3 or 1)
end

---@param target tideasm.Target
---@return tideasm.Limits
function limits.of(target)
  local has = target.has
  local vgprs, agprs = has.vgpr_banks and limits.most_vgprs(has) or 256, has.agprs and 256 or 0
  return {
    vgprs = vgprs,
    agprs = agprs,
    vector_registers = vgprs + agprs,
    sgprs = limits.most_sgprs(target, limits.usual_extra_sgprs(has)),
    lds = (has.lds_320k and 320 or has.lds_160k and 160 or has.lds_64k and 64 or 32) * 1024,
    group_size = GROUP_SIZE,
    waves = has.unified_vgprs and 8 or has.waves_16 and 16 or has.wave32 and 20 or 10,
  }
end

local function round_up(count, granule)
  return (math.max(count, 1) + granule - 1) // granule * granule
end

---What .amdhsa_next_free_vgpr must be.
---@param has table<string, true>
---@param vgprs integer
---@param agprs integer
---@return integer
function limits.vector_total(has, vgprs, agprs)
  return has.unified_vgprs and agprs > 0 and round_up(vgprs, 4) + agprs or math.max(vgprs, agprs)
end

---The VGPRs of a SIMD, and how many it hands out at a time.
---@param has table<string, true>
---@param wave_size integer
---@return integer
---@return integer
local function vgpr_file(has, wave_size)
  if not has.wave32 then
    return has.unified_vgprs and 512 or 256, has.unified_vgprs and 8 or 4
  end
  local size, granule = has.vgprs_1536 and 1536 or 1024, has.vgprs_1536 and 24 or has.waves_16 and 16 or 8
  return size * 32 // wave_size, granule * 32 // wave_size
end

---@param has table<string, true>
---@return integer
local function lds_granule(has)
  return has.lds_320k and 2048 or has.lds_160k and 1280 or has.waves_16 and 1024 or has.lds_64k and 512 or 256
end

---@class tideasm.Demand  what a kernel asks for
---@field vgprs integer  as `vector_total` gives them
---@field sgprs integer  with the extra ones
---@field lds integer
---@field wave_size integer
---@field is_wgp_mode boolean
---@field least_group integer  the sizes that its workgroups may have
---@field most_group integer

---The SIMDs that share an LDS.
---@param has table<string, true>
---@param demand tideasm.Demand
---@return integer
local function simds_of(has, demand)
  return has.wgp_mode and not demand.is_wgp_mode and 2 or 4
end

---How many workgroups fit on those, if each holds `most.waves`.
---@param has table<string, true>
---@param most tideasm.Limits
---@param demand tideasm.Demand
---@param lds integer
---@param waves integer  of a workgroup
---@return integer
local function groups_of(has, most, demand, lds, waves)
  local units = demand.is_wgp_mode and 2 or 1
  local by_lds = lds > 0 and units * most.lds // round_up(lds, lds_granule(has)) or math.maxinteger
  -- A group of more than one wave takes one of a compute unit's 16 barriers.
  return math.min(simds_of(has, demand) * most.waves // waves, by_lds, waves > 1 and 16 * units or math.maxinteger)
end

---The waves on the fullest SIMD, as whole workgroups fill the SIMDs, with the best size of group.
---@param has table<string, true>
---@param most tideasm.Limits
---@param demand tideasm.Demand
---@param lds integer
---@return integer
local function waves_of_groups(has, most, demand, lds)
  local simds, best = simds_of(has, demand), 0
  for waves = (demand.most_group - 1) // demand.wave_size + 1, (demand.least_group - 1) // demand.wave_size + 1, -1 do
    best = math.max(best, (groups_of(has, most, demand, lds, waves) * waves + simds - 1) // simds)
    if best == most.waves then
      break
    end
  end
  return best
end

---How many waves a SIMD holds, and what keeps it from holding more, unless it is full.
---@param target tideasm.Target
---@param demand tideasm.Demand
---@return integer waves
---@return "vgprs"|"sgprs"|"lds"|"group_size"|nil bound
function limits.occupancy(target, demand)
  local has, most = target.has, limits.of(target)
  local waves, bound = most.waves, nil
  local function limit(name, count)
    if count < waves then
      waves, bound = count, name
    end
  end
  local vgprs, granule = vgpr_file(has, demand.wave_size)
  limit("vgprs", vgprs // round_up(demand.vgprs, granule))
  if has.sgpr_init_bug or has.sgprs_apart and not has.fixed_sgprs then
    limit("sgprs", 800 // math.max(has.sgpr_init_bug and limits.SGPRS_WITH_INIT_BUG or 1, demand.sgprs))
  elseif not has.fixed_sgprs then
    limit("sgprs", 512 // round_up(demand.sgprs, 8))
  end
  limit("group_size", waves_of_groups(has, most, demand, 0))
  if demand.lds > 0 then
    limit("lds", demand.lds > most.lds and 0 or waves_of_groups(has, most, demand, demand.lds))
  end
  return waves, bound
end

---How many workgroups of the demand's largest size are resident at once, on the SIMDs that share an LDS.
---@param target tideasm.Target
---@param demand tideasm.Demand
---@return integer groups
---@return integer simds
function limits.resident_groups(target, demand)
  local most, waves = limits.of(target), (demand.most_group - 1) // demand.wave_size + 1
  most.waves = limits.occupancy(target, demand)
  return groups_of(target.has, most, demand, demand.lds, waves), simds_of(target.has, demand)
end

return limits
