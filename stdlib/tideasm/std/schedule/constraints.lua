-- What must stay in order in a stream that is scheduled, beside what its registers need.

local dependences = require "tideasm.std.dependences"
local lds_blocks = require "tideasm.std.lds_blocks"
local marks = require "tideasm.std.marks"
local padding = require "tideasm.std.schedule.padding"

---An access, a wait, a barrier or a fence.
---@class tideasm.std.Effect: tideasm.std.Node
---@field position integer
---@field counters string[]
---@field waits table<string, integer>?  the counts that hold it up
---@field is_fence boolean?  nothing moves past it
---@field is_redundant boolean?

local constraints = {}

local NONE = {}

-- The classes that have waits. Some of those on gfx10 and gfx11 take an SGPR.
local WAITING = { "control", target.has "s_waitcnt_vscnt" and "salu" or nil }

---@param item tideasm.StreamItem
---@return table<string, integer>?
local function waits_of(item)
  local waits = item.waits
  if not next(waits) then
    return nil
  end
  for counter, count in pairs(waits) do
    waits[counter] = count < (dependences.LIMITS[counter] or math.maxinteger) and count or nil
  end
  return next(waits) and waits or nil
end

---Whether it changes or reads a state that no register shows, or is there for the sake of its place.
---@param item tideasm.StreamItem  that is no wait
---@return boolean
local function is_fence(item)
  local is = item.is
  if is.barrier or is.barrier_wait or is.vmem or is.ds then
    return false
  elseif is.smem then
    return not (item.memory or is.prefetch)
  end
  return not is.salu or is.getpc or dependences.has_state(item)
end

---The positions in a clause, under GPR indexing, or of the sums that an address from s_getpc_b64 goes into.
---@param stream tideasm.std.Stream
---@return table<integer, true>
local function frozen_positions(stream)
  local frozen, reach = {}, 0
  for _, position in ipairs(ir.find(stream, "clause", "indexed")) do
    local item, last = stream[position], position
    if item.is.clause then
      last = position + ((math.tointeger(item.operands[1]) or 63) & 63) + 1
    elseif item.is.salu and not item.is.movrel then
      last = math.max(last, reach)
      while stream[last] and stream[last].mnemonic ~= "s_set_gpr_idx_off" do
        last = last + 1
      end
    end
    for inside = math.max(position, reach), math.min(last, #stream) do
      frozen[inside] = true
    end
    reach = math.max(reach, last)
  end
  for _, position in ipairs(ir.find(stream, "getpc")[1] and ir.find(stream, "symbolic") or {}) do
    frozen[position] = true
  end
  return frozen
end

local NOT_VALU = { "label", "salu", "control", "smem", "vmem", "ds", "ldsdir", "export" }

---@param stream tideasm.std.Stream
---@param frozen table<integer, true>
---@return { [integer]: tideasm.std.Effect, has_waits: boolean? }[]  for each stretch without a label or a branch
local function find_effects(stream, frozen)
  local effects = {}
  local stretches = { effects }
  for _, position in ipairs(ir.find(stream, "interpolation", table.unpack(NOT_VALU))) do
    local item = stream[position]
    local is = item.is
    if item.flow ~= "next" then
      effects = {}
      stretches[#stretches + 1] = effects
    else
      local waits = (is.control or is.salu and WAITING[2]) and waits_of(item) or nil
      local fences = frozen[position] or not waits and is_fence(item)
      if waits or fences or not is.salu or is.barrier then
        -- Waits are kept in order here, so to the graph they are one chain.
        local effect = dependences.effect(item, waits and "waits" or position) --[[@as tideasm.std.Effect]]
        effect.position, effect.counters, effect.waits, effect.is_fence = position, item.counters, waits, fences
        effects[#effects + 1], effects.has_waits = effect, effects.has_waits or waits ~= nil
      end
    end
  end
  return stretches
end

---Whether only registers depend on when an access lands. The LDS serves a wave's accesses in order, but a flat one
---gets there by another way.
---@param effect tideasm.std.Effect
---@return boolean
local function is_private(effect)
  local memory = effect.memory
  if not memory then
    return effect.is.cross_lane == true
  end
  return memory.space == "lds"
    or memory.direction == "load"
      and not (memory.lds or memory.space == "flat" or dependences.is_coherent_load(effect))
end

---A wait is redundant if it lies between two for 0, among private accesses that all have its counter: the first has
---dealt with the code before, the second serves the code after, and the checker gives what is needed between them.
---A wait that may be for an earlier load is a fence, unless the waits for registers are put in later.
---@param effects tideasm.std.Effect[]
---@param has_auto_waits boolean
local function judge_waits(effects, has_auto_waits)
  local is_drained, is_shared = {}, {}
  for _, effect in ipairs(effects) do
    effect.is_redundant = effect.waits and not effect.is_fence
    for counter, count in pairs(effect.waits or NONE) do
      effect.is_fence = effect.is_fence or not (is_drained[counter] or has_auto_waits)
      effect.is_redundant = effect.is_redundant and is_drained[counter] and not is_shared[counter]
      is_drained[counter], is_shared[counter] = is_drained[counter] or count == 0, is_shared[counter] and count > 0
    end
    for _, counter in ipairs(effect.counters) do
      is_shared[counter] = is_shared[counter] or not is_private(effect)
    end
  end
  local is_covered = {}
  for index = #effects, 1, -1 do
    local effect = effects[index]
    for counter, count in pairs(effect.waits or NONE) do
      effect.is_redundant = effect.is_redundant and is_covered[counter]
      is_covered[counter] = is_covered[counter] or count == 0
    end
    for counter in pairs(effect.waits and NONE or is_covered) do
      is_covered[counter] = is_covered[counter] and effect.counters[1] == counter and is_private(effect) or nil
    end
  end
end

---What is known of a stream beside its instructions.
---@class tideasm.std.Setting
---@field has_auto_waits boolean
---@field is_disjoint boolean
---@field may_be_counted boolean  a wait after it may leave some of its accesses in flight
---@field is_held_by_counts boolean?  is set if it would gain from knowing that none does
---@field blocks table<tideasm.StreamItem, string|false>?  of the LDS, as the addresses show them
---@field lacks_blocks boolean?  is set if it would gain from knowing more of those

---@param stream tideasm.std.Stream
---@param effects tideasm.std.Effect[]
---@param setting tideasm.std.Setting
local function name_blocks(stream, effects, setting)
  local accesses, has_stores = {}, false
  for _, effect in ipairs(effects) do
    local in_lds = effect.memory and dependences.in_lds(effect.memory)
    if in_lds then
      accesses[#accesses + 1], has_stores = effect, has_stores or in_lds == "store"
    end
  end
  local can_find = lds_blocks.set_written(accesses)
  for _, effect in ipairs(can_find and has_stores and accesses[2] and accesses or {}) do
    if not effect.block then
      setting.blocks = setting.blocks or lds_blocks.by_item(stream, lds_blocks.find(stream))
      effect.block = setting.blocks[effect.item] or nil
      setting.lacks_blocks = setting.lacks_blocks or not effect.block
    end
  end
end

---No access and no wait goes ahead of a wait. Where later code may count them, the accesses that are still in flight at
---the end keep their order on each counter.
---@param effects tideasm.std.Effect[]
---@param are_counted boolean
local function order_by_waits(effects, are_counted)
  local gate, in_flight = nil, {}
  for _, effect in ipairs(effects) do
    if gate then
      effect.after = effect.after or {}
      table.insert(effect.after, gate)
    end
    gate = effect.waits and effect or gate
    for counter, count in pairs(effect.waits or NONE) do
      in_flight[counter] = count > 0 and in_flight[counter] or nil
    end
    for _, counter in ipairs(are_counted and effect.counters or {}) do
      in_flight[counter] = in_flight[counter] or {}
      table.insert(in_flight[counter], effect)
    end
  end
  for _, list in pairs(in_flight) do
    for index = 2, #list do
      dependences.order(list[index - 1], list[index])
    end
  end
end

---@param stream tideasm.std.Stream
---@return boolean  whether a wait that `schedule` did not put in leaves some accesses in flight
function constraints.has_counts(stream)
  for _, position in ipairs(ir.find(stream, table.unpack(WAITING))) do
    local item = stream[position]
    for _, count in pairs(waits_of(item) or NONE) do
      if count > 0 and not marks[item.mark or false].provisional then
        return true
      end
    end
  end
  return false
end

---@param effects tideasm.std.Effect[]
---@param is_disjoint boolean
---@return boolean  whether there is a store that later accesses might pass
local function has_passable_store(effects, is_disjoint)
  for index = 1, #effects - 1 do
    local effect = effects[index]
    local memory = effect.memory
    local is_apart = is_disjoint or effect.block ~= nil
    if is_apart and memory and (memory.direction ~= "load" or memory.lds) then
      return true
    end
  end
  return false
end

---@param stream tideasm.std.Stream
---@param setting tideasm.std.Setting
---@return tideasm.std.Stream  without its redundant waits
---@return tideasm.ReorderRules
function constraints.find(stream, setting)
  local frozen, has_auto_waits = frozen_positions(stream), setting.has_auto_waits
  local stretches, fences, edges, is_dropped = find_effects(stream, frozen), {}, {}, {}
  local assumed = { registers = {}, is_disjoint = setting.is_disjoint, has_auto_waits = has_auto_waits }
  local are_counted = not has_auto_waits or constraints.has_counts(stream)
  for _, all in ipairs(stretches) do
    if all.has_waits then
      judge_waits(all, has_auto_waits)
    end
    local effects = {}
    for _, effect in ipairs(all) do
      is_dropped[effect.position], frozen[effect.position] = effect.is_redundant or nil, effect.is_fence or nil
      effects[#effects + 1] = not effect.is_redundant and effect or nil
    end
    if effects[2] then
      name_blocks(stream, setting.is_disjoint and {} or effects, setting)
      dependences.link(effects, assumed)
      if all.has_waits or are_counted then
        order_by_waits(effects, are_counted)
      end
      setting.is_held_by_counts = setting.is_held_by_counts
        or not are_counted and has_passable_store(effects, setting.is_disjoint)
    end
    for _, effect in ipairs(effects) do
      for _, earlier in ipairs(effect.after or {}) do
        edges[#edges + 1], edges[#edges + 2] = (earlier --[[@as tideasm.std.Effect]]).position, effect.position
      end
    end
  end
  local moved, count = {}, 0
  for position = 1, (next(is_dropped) or next(frozen)) and #stream or 0 do
    count = count + (is_dropped[position] and 0 or 1)
    moved[position], fences[#fences + 1] = count, frozen[position] and count
  end
  for index = 1, moved[1] and #edges or 0 do
    edges[index] = moved[edges[index]]
  end
  local keeps_counts = setting.may_be_counted and not are_counted
  return padding.without(stream, is_dropped), { fences = fences, edges = edges, keeps_counts = keeps_counts }
end

return constraints
