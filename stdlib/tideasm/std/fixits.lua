-- Puts into a stream the waits and nops that the checker asks for.

local blocks = require "tideasm.std.blocks"
local distances = require "tideasm.std.distances"
local lds_blocks = require "tideasm.std.lds_blocks"

local fixits = {
  CAUSE = "the waits and nops that must go in",
  WAITS = { "missing-wait", "possible-wait" },
  NOPS = { "hazard", "possible-hazard" },
}

---@type table<string|tideasm.StreamItem, tideasm.std.Stream>  each fix-it, by its text and by its last item
local assembled = {}

local LONGEST_CLAUSE = 64

---A clause holds instructions of one class, so one into which a wait goes is given up.
---@param stream tideasm.std.Stream  up to the wait
local function break_clause(stream)
  local count = 0
  for index = #stream, 1, -1 do
    local class = stream[index].class
    if class == "control" and stream[index].is.clause then
      return count <= stream[index].operands[1] % LONGEST_CLAUSE and table.remove(stream, index)
    end
    count = count + (class and 1 or 0)
    if count == LONGEST_CLAUSE or assembled[stream[index]] then
      return
    end
  end
end

---@param stream tideasm.std.Stream
---@param findings table[]  of `check`
---@return tideasm.std.Stream
local function apply(stream, findings)
  local result, copied, has_clauses = {}, 0, target.has "s_clause"
  for _, found in ipairs(findings) do
    table.move(stream, copied + 1, found.index - 1, #result + 1, result)
    copied = found.index - 1
    if has_clauses then
      break_clause(result)
    end
    if found.mend then
      local fixit = assembled[found.mend] or capture(asm, found.mend)
      assembled[found.mend], assembled[fixit[#fixit]] = fixit, fixit
      table.move(fixit, 1, #fixit, #result + 1, result)
    end
  end
  return table.move(stream, copied + 1, #stream, #result + 1, result)
end

local MOST_ROUNDS = 8

---It moves instructions apart, so it takes a stream that is pinned, or that counts on no distance. One hazard's fix-it
---can make another, as by parting a nop from what must follow it, so those are looked for until none is left.
---@param stream tideasm.std.Stream
---@param names string|string[]  WAITS or NOPS
---@return tideasm.std.Stream
---@return boolean has_rest  some findings had no fix-it
function fixits.insert(stream, names)
  for _ = 1, MOST_ROUNDS do
    local findings, has_fixits = check(stream, names), false
    for _, found in ipairs(findings) do
      has_fixits = has_fixits or found.mend ~= nil
    end
    stream = apply(stream, findings)
    if names == fixits.WAITS or not has_fixits then
      return stream, findings[1] ~= nil and not has_fixits
    end
  end
  error "the fix-its of hazards keep making new hazards"
end

---The nops of a whole kernel. A hazard that only another instruction can end is an error at its line.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function fixits.end_hazards(stream)
  local mended, has_rest = fixits.insert(stream, fixits.NOPS)
  for _, found in ipairs(has_rest and check(mended, "hazard") or {}) do
    error_at(mended[found.index], found.message)
  end
  return mended
end

---A wait is a wait state too, so the nops come second.
---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function fixits.mend(stream)
  check(stream, {}) -- It refuses what is no stream.
  local named, originals = lds_blocks.named(stream)
  local pinned, settle = distances.pin(named)
  local mended = settle(fixits.insert(fixits.insert(pinned, fixits.WAITS), fixits.NOPS), fixits.CAUSE)
  -- A kernel names the blocks anew, as it sees where the addresses come from.
  for index, item in ipairs(blocks.open[1] and blocks.open[1].kind == "kernel" and mended or {}) do
    mended[index] = originals[item] or item
  end
  return mended
end

return fixits
