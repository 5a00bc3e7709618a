-- Waits by what they wait for.

local blocks = require "tideasm.std.blocks"
local machine = require "tideasm.std.machine"

local sync = {}

local counters = target.counters
local COUNTERS = { loads = counters.load, stores = counters.store, lds = counters.lds, scalar = counters.scalar }

local WAITS = { loadcnt = s_wait_loadcnt, storecnt = s_wait_storecnt, dscnt = s_wait_dscnt, kmcnt = s_wait_kmcnt }
local WAITS_WITH_DSCNT = { loadcnt = s_wait_loadcnt_dscnt, storecnt = s_wait_storecnt_dscnt }

---@param counts table<string, integer>
local function emit_separate(counts)
  local partner = counts.dscnt and (counts.loadcnt and "loadcnt" or counts.storecnt and "storecnt")
  if partner then
    WAITS_WITH_DSCNT[partner](counts[partner] << 8 | counts.dscnt)
    counts[partner], counts.dscnt = nil, nil
  end
  for counter, count in pairs(counts) do
    WAITS[counter](count)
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
      counts[counter.name] = math.min(counts[counter.name] or count, count, counter.limit - 1)
    end
  end
  if target.features.split_counters then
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

---Waits for an access that an operation has made for itself, unless a kernel will place that wait.
---@param kind string
function sync.await_own(kind)
  local kernel = blocks.open[1] --[[@as tideasm.std.Kernel?]]
  if not (kernel and kernel.auto_waits) then
    sync.wait(kind)
  end
end

return sync
