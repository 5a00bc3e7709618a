-- The barrier, and the rule that every wave of a workgroup reaches as many as the others. Inside a divergent block that
-- must be known at assembly: from a work-item's id and constants, or from bounds that are the same for all.

local blocks = require "tideasm.std.blocks"
local machine = require "tideasm.std.machine"
local sync = require "tideasm.std.ops.sync"
local types = require "tideasm.std.ops.types"

local barriers = {}

---How often a work-item runs a part of a block.
---@class tideasm.std.Rounds
---@field count (fun(id: any): integer)?  once by default
---@field factor string?  names a further factor, which is the same for all but not known at assembly
---@field id tideasm.Range?  the register that it goes by, which must still hold the id
---@field counter tideasm.Range?  which only the loop itself may write

---A loop's body, or a side of a `when`.
---@class tideasm.std.Part
---@field kind string
---@field first tideasm.Label?  without one, it begins at the first branch to `last`
---@field last tideasm.Label
---@field rounds tideasm.std.Rounds?  if that is known
---@field to integer?  the position of `last` in the finished body

---@type tideasm.std.Part[]?  those of the open kernel
local parts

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

---@param part tideasm.std.Part  the first side of a `when`
---@param last tideasm.Label
---@return tideasm.std.Part
function barriers.otherwise(part, last)
  local first, rounds = part.rounds, nil
  if first and first.factor then
    rounds = { factor = "not " .. first.factor }
  elseif first then
    rounds = { id = first.id }
    function rounds.count(id)
      return 1 - first.count(id)
    end
  end
  return barriers.part(part.kind, part.last, last, rounds)
end

-- stylua: ignore
local HOLDS = {
  eq = { [0] = 1 }, ne = { [-1] = 1, [1] = 1 },
  lt = { [-1] = 1 }, le = { [-1] = 1, [0] = 1 }, gt = { [1] = 1 }, ge = { [0] = 1, [1] = 1 },
}

---@param test tideasm.std.Test
---@return tideasm.std.Rounds?
function barriers.truth(test)
  local id, bound = test.x, test.y ---@type any, any
  if test.is_uniform then
    return { factor = ("%s %s %s"):format(test.x, test.relation, test.y) }
  elseif types.of(id) ~= "item_id" or math.type(bound) ~= "integer" then
    return nil
  end
  bound = test.type == "u32" and bound & 0xffffffff or bound
  local function count(value)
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
  if machine.file(limit) == "v" or machine.file(step) == "v" then
    return nil
  end
  local rounds = { counter = counter.file == "v" and counter[0] or nil }
  local id = types.of(first) == "item_id" and v[first.first] or nil
  local is_constant = type(limit) == "number" and type(step) == "number" and limit >= 0 and step > 0
  if is_constant and (id or type(first) == "number" and first >= 0) then
    rounds.id = id
    function rounds.count(value)
      return math.max(0, (limit - (value or first) - 1) // step + 1)
    end
  elseif machine.file(first) == "v" then
    return nil
  else
    rounds.factor = ("%s to %s by %s"):format(first, limit, step)
  end
  return rounds
end

---@param item tideasm.StreamItem
---@param register tideasm.Range
---@return boolean
local function writes(item, register)
  for _, written in ipairs(item.writes) do
    if written == register then
      return true
    end
  end
  return false
end

---The first item that may run after a register has been written.
---@param body tideasm.std.Stream
---@param placed table<tideasm.StreamItem, integer>
---@param register tideasm.Range
---@return integer
local function first_changed(body, placed, register)
  local first = 1
  while body[first] and not writes(body[first], register) do
    first = first + 1
  end
  for index = #body, 1, -1 do
    local item = body[index]
    if index >= first and item.flow ~= "next" and item.flow ~= "end" and item.mnemonic then
      first = math.min(first, placed[item.operands[1] or false] or 1)
    end
  end
  return first
end

---Finds each part in the body, and drops its rounds if the body changes the id or the counter that they go by.
---@param body tideasm.std.Stream
---@return table<integer, tideasm.std.Part>  by where they begin
local function locate_parts(body)
  local placed, first_branch, changed, starting = {}, {}, {}, {}
  for _, index in ipairs(ir.find(body, "label")) do
    placed[body[index]] = index
  end
  for _, index in ipairs(ir.find(body, "branch")) do
    local to = body[index].operands[1]
    first_branch[to] = first_branch[to] or index
  end
  for _, part in ipairs(parts or {}) do
    local from, to = part.first and placed[part.first] or first_branch[part.last], placed[part.last]
    if from and to then
      local id, counter, steps = part.rounds and part.rounds.id, part.rounds and part.rounds.counter, 0
      for index = from, counter and to or 0 do
        steps = steps + (counter and writes(body[index], counter) and 1 or 0)
      end
      if id then
        changed[id] = changed[id] or first_changed(body, placed, id)
      end
      part.rounds = steps <= 1 and (not id or changed[id] > from) and part.rounds or nil
      starting[from], part.to = part, to
    end
  end
  return starting
end

---How often each wave runs what lies in some parts. If a wave's lanes may differ in that, it gives only the kind.
---@param around tideasm.std.Part[]
---@param kernel tideasm.std.Kernel
---@return string kind  of the innermost block in which work-items may differ
---@return integer[]? counts  empty if all waves are alike
---@return string? factors  of the counts, which are not known at assembly
local function by_wave(around, kernel)
  local kind, is_known, factors = nil, true, {}
  for _, part in ipairs(around) do
    is_known = is_known and part.rounds ~= nil
    kind = (not part.rounds or part.rounds.id) and part.kind or kind
    factors[#factors + 1] = part.rounds and part.rounds.factor
  end
  if not is_known then
    return kind
  end
  local counts, width, height = {}, kernel.group_size[1], kernel.group_size[2] or 1
  for item = 0, kind and kernel.items - 1 or -1 do
    local ids = { item % width, item // width % height, item // width // height }
    local count, wave = 1, item // machine.wave_size + 1
    for _, part in ipairs(around) do
      local rounds = part.rounds --[[@as tideasm.std.Rounds]]
      count = count * (rounds.count and rounds.count(rounds.id and ids[rounds.id.first + 1]) or 1)
    end
    if (counts[wave] or count) ~= count then
      return kind
    end
    counts[wave] = count
  end
  return kind, counts, table.concat(factors, ", ")
end

---Reports the barriers of a kernel at which its waves may wait for ever.
---@param kernel tideasm.std.Kernel
---@param body tideasm.std.Stream
function barriers.check(kernel, body)
  local is_barrier = {}
  local found = parts and parts[1] and kernel.items > machine.wave_size and ir.find(body, "barrier", "barrier_wait")
  if not (found and found[1]) then
    return
  end
  for _, index in ipairs(found) do
    is_barrier[index] = true
  end
  -- A lead has, by wave, how many more barriers it has reached than the first wave. Barriers make up for each other
  -- only if their counts have the same unknown factors, so there is a lead for each set of those.
  local starting, around, leads = locate_parts(body), {}, {}
  for index = 1, found[#found] do
    if starting[index] or is_barrier[index] then
      while around[1] and around[#around].to <= index do
        around[#around] = nil
      end
      around[#around + 1] = starting[index]
    end
    if is_barrier[index] then
      local item = body[index]
      local kind, counts, factors = by_wave(around, kernel)
      if not (counts and factors) then
        return error_at(item, REFUSAL:format(kind))
      end
      for wave, count in ipairs(counts) do
        if count ~= counts[1] then
          if not leads[factors] then
            leads[factors] = { item = item, kind = kind, waves = {} }
            table.insert(leads, leads[factors])
          end
          local ahead = (leads[factors].waves[wave] or 0) + count - counts[1]
          leads[factors].waves[wave] = ahead ~= 0 and ahead or nil
        end
      end
    end
  end
  for _, lead in ipairs(leads) do
    if next(lead.waves) then
      return error_at(lead.item, REFUSAL:format(lead.kind))
    end
  end
end

---Whether the waves of a workgroup may run on several compute units, each with a cache of its own. The open kernel
---notes a no, as its descriptor cannot say otherwise once code rests on that.
---@return boolean
function barriers.spans_units()
  local kernel = (blocks.open[1] or {}) --[[@as tideasm.std.Kernel]]
  local fields, features = kernel.descriptor or {}, target.features
  local asked = fields.workgroup_processor_mode or fields.tg_split
  local spans = asked and asked ~= 0 or features.tgsplit or features.wgp_mode and not features.cumode or false
  kernel.assumes_one_unit = kernel.assumes_one_unit or not spans
  return spans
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
  -- RDNA drops its cache in CU mode too, which is safe whatever the descriptor says.
  if scope and target.features.wgp_mode and target.has "global_inv" then
    global_inv { scope = "SCOPE_SE" }
  elseif scope and target.has "buffer_gl0_inv" then
    buffer_gl0_inv()
  elseif scope and barriers.spans_units() then
    if target.has "buffer_inv" then
      buffer_inv { sc0 = true }
    elseif target.has "buffer_wbinvl1_vol" then
      buffer_wbinvl1_vol()
    end
  end
end

return barriers
