-- Waits by what they wait for.

local machine = require "tideasm.std.machine"
local generation = machine.generation

local sync = {}

-- For each kind of access, its counter and the most that it holds.
local VM, LGKM = { "vmcnt", generation < 9 and 15 or 63 }, { "lgkmcnt", generation < 10 and 15 or 63 }
local COUNTERS = generation >= 12
    and { loads = { "loadcnt", 63 }, stores = { "storecnt", 63 }, lds = { "dscnt", 63 }, scalar = { "kmcnt", 31 } }
  or { loads = VM, stores = generation >= 10 and { "vscnt", 63 } or VM, lds = LGKM, scalar = LGKM }

---@param counts table<string, integer>
local function emit_separate(counts)
  local partner = counts.dscnt and (counts.loadcnt and "loadcnt" or counts.storecnt and "storecnt")
  if partner then
    _ENV[("s_wait_%s_dscnt"):format(partner)](counts[partner] << 8 | counts.dscnt)
    counts[partner], counts.dscnt = nil, nil
  end
  for counter, count in pairs(counts) do
    _ENV["s_wait_" .. counter](count)
  end
end

---@param ... string|integer  kinds of access, each followed by how many may stay outstanding if that is not 0
function sync.wait(...)
  if select("#", ...) == 0 then
    return sync.wait("loads", "stores", "lds", "scalar")
  end
  local given, counts = { ... }, {}
  for index = 1, select("#", ...) do
    local what = given[index]
    if type(what) ~= "number" or type(given[index - 1]) ~= "string" then
      local counter = COUNTERS[what] or machine.fail("wait takes loads, stores, lds and scalar, not %s", what)
      ---@cast counter -nil
      local after = given[index + 1]
      local count = type(after) == "number" and machine.whole("a count to wait for", after, 0, math.maxinteger) or 0
      if what == "scalar" and count > 0 then
        machine.fail "scalar loads return in any order, so the only count to wait for is 0"
      end
      -- A counter's greatest count waits for nothing.
      counts[counter[1]] = math.min(counts[counter[1]] or count, count, counter[2] - 1)
    end
  end
  if generation >= 12 then
    return emit_separate(counts)
  end
  local stores = counts.vscnt
  counts.vscnt = nil
  if next(counts) then
    s_waitcnt(counts)
  end
  if stores then
    s_waitcnt_vscnt("null", stores)
  end
end

return sync
