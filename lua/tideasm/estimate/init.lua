-- Times each innermost loop of an object or a code object, with the waves that its kernel has on a compute unit.

local check = require "tideasm.check"
local core = require "tideasm.check.core"
local descriptor = require "tideasm.hsa.descriptor"
local halves = require "tideasm.estimate.halves"
local kernels = require "tideasm.check.kernels"
local limits = require "tideasm.hsa.limits"
local loops = require "tideasm.estimate.loops"
local picked = require "tideasm.check.picked"
local repeats = require "tideasm.check.repeats"
local summary = require "tideasm.check.summary"

local estimate = {}

---@class tideasm.estimate.Place
---@field section integer
---@field offset integer
---@field owner tideasm.check.Owner?
---@field path string?  of its source, which the caller adds
---@field line integer?

---@class tideasm.estimate.Timed: tideasm.estimate.Place
---@field estimate tideasm.Estimate
---@field instructions integer  of a round
---@field skipped integer  those of the loop that the round does not run
---@field is_staggered boolean  half of the waves are a barrier ahead
---@field partner tideasm.estimate.Place?  the loop that half of the waves run meanwhile
---@field worst tideasm.estimate.Place?  the instruction at which a wave waits longest
---@field worst_cycles integer

---@class tideasm.estimate.Residents: tideasm.Residents
---@field groups integer?  that are resident, in place of `waves`
---@field wave_size integer?
---@field cumode boolean?
---@field shares_simds boolean?  a workgroup has more than one wave on a SIMD
---@field other_path integer[]?  the round of a workgroup's second half, if it has its own
---@field lead integer?  the barriers of its round that this half has passed when the first begins one

---@param layout tideasm.DescriptorLayout
---@param kernel tideasm.check.Kernel?
---@param waves integer?  on each SIMD, in place of the occupancy
---@return tideasm.estimate.Residents
local function residents_of(layout, kernel, waves)
  if not kernel then
    return { waves = waves }
  end
  local target, demand = layout.target, summary.demand(layout, kernel)
  local _, simds = limits.resident_groups(target, demand)
  local on_each_simd = simds * demand.wave_size
  -- The metadata may allow larger workgroups than there is room for.
  local room = math.max(limits.occupancy(target, demand), 1) * on_each_simd
  local group_size = kernel.metadata and math.max(math.min(demand.most_group, room), demand.least_group) or on_each_simd
  demand.least_group, demand.most_group = group_size, group_size
  return {
    waves = waves,
    groups = not waves and limits.resident_groups(target, demand) or nil,
    group_size = group_size,
    shares_simds = group_size > on_each_simd,
    wave_size = demand.wave_size,
    cumode = target.has.wgp_mode and not demand.is_wgp_mode,
  }
end

---@param list integer[]
---@return integer
local function index_of_greatest(list)
  local best = 1
  for i, value in ipairs(list) do
    best = value > list[best] and i or best
  end
  return best
end

---@param timed tideasm.estimate.Timed[]  which it adds to
---@param code tideasm.check.Code  of that section
---@param section tideasm.ElfSection
---@param owners table<integer, tideasm.check.Owner[]>
---@param residents_at fun(owner: tideasm.check.Owner?): tideasm.estimate.Residents?  nil to leave its loops out
local function time_section(timed, code, section, owners, residents_at)
  local function place_of(node)
    local place = { section = section.index, offset = code:node(node) }
    repeats.assign({ place }, owners)
    return place
  end
  local graph, first_skips = loops.graph(code), {}
  local innermost = loops.innermost(graph)
  local partners = halves.partners(graph, innermost)
  for _, node in ipairs(halves.barrier_skips(graph)) do
    local skip = place_of(node)
    first_skips[skip.owner or section] = math.min(skip.offset, first_skips[skip.owner or section] or skip.offset)
  end
  local function time_loop(loop, entry, residents)
    local partner = partners[loop]
    entry.instructions, entry.skipped, entry.is_staggered = #loop.path, loop.size - #loop.path, false
    if residents.shares_simds and partner then
      residents.other_path, residents.lead = partner.loop.path, partner.lead
      entry.partner = place_of(partner.loop.path[1])
    elseif residents.shares_simds and (first_skips[entry.owner or section] or entry.offset) < entry.offset then
      residents.lead, entry.is_staggered = 1, true
    end
    local found, stalls = code:estimate(section.bytes, loop.path, residents)
    local worst = index_of_greatest(stalls)
    entry.estimate, entry.worst = found, stalls[worst] > 0 and place_of(loop.path[worst]) or nil
    entry.worst_cycles = stalls[worst]
    timed[#timed + 1] = entry
  end
  for _, loop in ipairs(innermost) do
    local entry = place_of(loop.path[1])
    local residents = residents_at(entry.owner)
    if residents then
      time_loop(loop, entry, residents)
    end
  end
end

---@param file tideasm.ElfFile
---@param unit tideasm.Unit  for the file's target, which has a model
---@param origins tideasm.check.Origins?  if the unit made the file
---@param waves integer?  on each SIMD, in place of each kernel's occupancy
---@param pattern string?  of the kernels that are wanted
---@return tideasm.estimate.Timed[]  in the order of the code
---@return string? damage  to the metadata, in words that follow the file's name
function estimate.file(file, unit, origins, waves, pattern)
  local _, found, damage = check.file(file, unit, origins, function()
    return false
  end)
  local layout, owners, named, timed = descriptor.layout(unit:target()), repeats.owners(file, found), {}, {}
  for _, kernel in ipairs(found) do
    named[kernel.name] = kernel
  end
  local function residents_at(owner)
    local kernel = owner and owner.is_kernel and named[owner.name] or nil
    return picked.keeps(owner, pattern) and residents_of(layout, kernel, waves) or nil
  end
  for _, part in ipairs(check.parts(file, origins ~= nil, kernels.by_section(found, file, unit, layout))) do
    local code <close> = core.read(unit, { part })
    time_section(timed, code, file.sections[part.index], owners, residents_at)
  end
  return check.sorted(timed), damage
end

return estimate
