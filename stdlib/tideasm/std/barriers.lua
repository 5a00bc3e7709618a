-- The barrier, and the rule that every wave of a workgroup reaches as many as the others. Inside a divergent block that
-- must be known at assembly: from a work-item's id and constants, or from bounds that are the same for all.

local blocks = require "tideasm.std.blocks"
local machine = require "tideasm.std.machine"
local sync = require "tideasm.std.sync"
local types = require "tideasm.std.types"

local barriers = {}

---How often a work-item runs a part of a block.
---@class tideasm.std.Rounds
---@field count fun(ids: integer[]): integer
---@field id tideasm.Range?  the register that it goes by, which must still hold the id
---@field counter tideasm.Range?  which only the loop itself may write

---A loop's body, or a side of a `when`, that is divergent.
---@class tideasm.std.Part
---@field kind string
---@field first tideasm.Label?  without one, it begins at the first branch to `last`
---@field last tideasm.Label
---@field rounds tideasm.std.Rounds?  if that is known

---@type tideasm.std.Part[]?  those of the open kernel
local parts

local ARRIVALS = { s_barrier = true, s_barrier_signal = true, s_barrier_signal_isfirst = true, s_barrier_wait = true }
local REFUSAL = "this barrier is in a divergent %s, and not every wave is sure to reach it with all its lanes; "
  .. "move it out or, if the condition is the same for a whole wave, keep that in SGPRs"

---@param is_in_kernel boolean
function barriers.reset(is_in_kernel)
  parts = is_in_kernel and {} or nil
end

---@param kind string
---@param first tideasm.Label?
---@param last tideasm.Label
---@param rounds tideasm.std.Rounds?
---@return tideasm.std.Part
function barriers.part(kind, first, last, rounds)
  local part = { kind = kind, first = first, last = last, rounds = rounds }
  table.insert(parts or {}, part)
  return part
end

---@param part tideasm.std.Part?  the first side of a `when`
---@param last tideasm.Label
---@return tideasm.std.Part?
function barriers.otherwise(part, last)
  local rounds = part and part.rounds
  local function count(ids)
    return rounds and 1 - rounds.count(ids) or 0
  end
  return part and barriers.part(part.kind, part.last, last, rounds and { count = count, id = rounds.id })
end

---@param part tideasm.std.Part?  a loop that some lanes may leave early
function barriers.forget(part)
  if part then
    part.rounds = nil
  end
end

-- stylua: ignore
local HOLDS = {
  eq = { [0] = 1 }, ne = { [-1] = 1, [1] = 1 },
  lt = { [-1] = 1 }, le = { [-1] = 1, [0] = 1 }, gt = { [1] = 1 }, ge = { [0] = 1, [1] = 1 },
}

---@param test tideasm.std.Test
---@return tideasm.std.Rounds?
function barriers.truth(test)
  local id, bound =
    test.x, --[[@as tideasm.Range]]
    test.y
  if types.of(id) ~= "item_id" or math.type(bound) ~= "integer" then
    return nil
  end
  bound = test.type == "u32" and bound & 0xffffffff or bound
  local function count(ids)
    local value = ids[id.first + 1]
    return HOLDS[test.relation][value < bound and -1 or value > bound and 1 or 0] or 0
  end
  return { count = count, id = v[id.first] }
end

---@param counter tideasm.Range
---@param first tideasm.std.Source
---@param limit tideasm.std.Source
---@param step tideasm.std.Source
---@return tideasm.std.Rounds?
function barriers.rounds(counter, first, limit, step)
  if counter.file ~= "v" or machine.file(limit) == "v" or machine.file(step) == "v" then
    return nil
  end
  counter = v(counter.first, counter.first + #counter - 1)
  if machine.file(first) ~= "v" then
    return {
      count = function()
        return 1
      end,
      counter = counter,
    }
  elseif types.of(first) ~= "item_id" or type(limit) ~= "number" or type(step) ~= "number" or limit < 0 or step < 0 then
    return nil
  end
  local function count(ids)
    return math.max(0, (limit - ids[first.first + 1] - 1) // step + 1)
  end
  return { count = count, counter = counter, id = v[first.first] }
end

---The stretch of the body that each part takes.
---@param body tideasm.std.Stream
---@param list tideasm.std.Part[]
---@return { part: tideasm.std.Part, from: integer, to: integer }[]
---@return table<tideasm.Range, integer[]> writes  where each VGPR is written
local function stretches(body, list)
  local placed, first_branch, writes = {}, {}, {}
  for index, item in ipairs(body) do
    placed[item] = index
    if item.flow == "branch" then
      first_branch[item.operands[1]] = first_branch[item.operands[1]] or index
    end
    for _, register in ipairs(item.writes) do
      writes[register] = writes[register] or {}
      table.insert(writes[register], index)
    end
  end
  local found = {}
  for _, part in ipairs(list) do
    local from, to = part.first and placed[part.first] or first_branch[part.last], placed[part.last]
    found[#found + 1] = from and to and { part = part, from = from, to = to } or nil
  end
  return found, writes
end

---@param stretch { part: tideasm.std.Part, from: integer, to: integer }
---@param writes table<tideasm.Range, integer[]>
---@return boolean
local function is_known(stretch, writes)
  local rounds, steps = stretch.part.rounds, 0
  for _, index in ipairs(rounds and rounds.counter and writes[rounds.counter[0]] or {}) do
    steps = steps + (index > stretch.from and index < stretch.to and 1 or 0)
  end
  return rounds ~= nil and steps <= 1 and not (rounds.id and writes[rounds.id])
end

---How often each wave runs what lies in some parts, or nil if its lanes differ in that.
---@param around tideasm.std.Part[]
---@param group_size integer[]
---@param items integer
---@return integer[]?
local function by_wave(around, group_size, items)
  local counts, width, height = {}, group_size[1], group_size[2] or 1
  for item = 0, items - 1 do
    local ids, count, wave =
      { item % width, item // width % height, item // width // height }, 1, item // machine.wave_size + 1
    for _, part in ipairs(around) do
      count = count * part.rounds.count(ids)
    end
    if (counts[wave] or count) ~= count then
      return nil
    end
    counts[wave] = count
  end
  return counts
end

---Reports the barriers of a kernel at which its waves may wait for ever.
---@param body tideasm.std.Stream
---@param group_size integer[]
function barriers.check(body, group_size)
  local items, arrivals = group_size[1] * (group_size[2] or 1) * (group_size[3] or 1), {}
  for index, item in ipairs(parts and parts[1] and items > machine.wave_size and body or {}) do
    arrivals[#arrivals + 1] = ARRIVALS[item.mnemonic] and index or nil
  end
  if not arrivals[1] then
    return
  end
  local all, writes = stretches(body, parts or {})
  local lead, uneven = {}, nil -- by wave, how many more it has reached than the first wave
  for _, index in ipairs(arrivals) do
    local around, is_sure = {}, true
    for _, stretch in ipairs(all) do
      if stretch.from < index and index < stretch.to then
        around[#around + 1], is_sure = stretch.part, is_sure and is_known(stretch, writes)
      end
    end
    local counts = not around[1] and {} or is_sure and by_wave(around, group_size, items)
    if not counts then
      return error_at(body[index], REFUSAL:format(around[#around].kind))
    end
    for wave, count in ipairs(counts) do
      lead[wave] = (lead[wave] or 0) + count - counts[1]
      uneven = uneven or count ~= counts[1] and { body[index], REFUSAL:format(around[#around].kind) } or nil
    end
  end
  for _, difference in ipairs(lead) do
    if difference ~= 0 and uneven then
      return error_at(uneven[1], uneven[2])
    end
  end
end

---@param scope "global"?  the workgroup's global accesses too, and not those of the LDS alone
function barriers.barrier(scope)
  if scope ~= nil and scope ~= "global" then
    machine.fail('barrier takes nothing, or "global", not %s', scope)
  end
  for _, block in ipairs(parts and {} or blocks.open) do
    local part = (block --[[@as tideasm.std.Branching]]).part
    if part and not part.rounds then
      machine.fail(REFUSAL, part.kind)
    end
  end
  sync.wait(table.unpack(scope and { "lds", "loads", "stores" } or { "lds" }))
  if target.has "s_barrier_signal" then
    s_barrier_signal(-1)
    s_barrier_wait(-1)
  else
    s_barrier()
  end
  -- On RDNA, and under +tgsplit, a workgroup may span compute units, each with a cache of its own.
  if scope and target.has "global_inv" then
    global_inv { scope = "SCOPE_SE" }
  elseif scope and target.has "buffer_gl0_inv" then
    buffer_gl0_inv()
  elseif scope and target.features.tgsplit and target.has "buffer_inv" then
    buffer_inv { sc0 = true }
  elseif scope and target.features.tgsplit then
    buffer_wbinvl1_vol()
  end
end

return barriers
