-- Puts into a stream the waits and nops that the checker asks for.

local distances = require "tideasm.std.distances"
local lds_blocks = require "tideasm.std.lds_blocks"
local registers = require "tideasm.std.registers"
local values = require "tideasm.std.values"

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

---A fix-it at the line of the instruction that needs it, with a note for the listing.
---@param stream tideasm.std.Stream
---@param found tideasm.Finding
---@return tideasm.std.Stream
local function with_reason(stream, found)
  local cause = stream[found.cause or found.index]
  local reason = found.rule and ("hazard %s, after"):format(found.rule) or "waits for"
  local note = ("%s %s%s"):format(reason, cause.mnemonic, cause.origin.file and " at line " .. cause.origin.line or "")
  return capture(ir.from, ir.origin(stream[found.index], nil, note), asm, found.mend)
end

---@param stream tideasm.std.Stream
---@param findings tideasm.Finding[]
---@return tideasm.std.Stream
local function apply(stream, findings)
  local result, copied, has_clauses = {}, 0, findings[1] and ir.find(stream, "clause")[1]
  for _, found in ipairs(findings) do
    table.move(stream, copied + 1, found.index - 1, #result + 1, result)
    copied = found.index - 1
    if has_clauses then
      break_clause(result)
    end
    if found.mend then
      -- Unless its line is shown, one fix-it serves for all with its text, which is faster.
      local fixit = (ir.annotates or ir.keeps_lines) and with_reason(stream, found)
        or assembled[found.mend]
        or capture(asm, found.mend)
      assembled[found.mend], assembled[fixit[#fixit]] = fixit, fixit
      table.move(fixit, 1, #fixit, #result + 1, result)
    end
  end
  return table.move(stream, copied + 1, #stream, #result + 1, result)
end

local MOST_ROUNDS = 8

---It moves instructions apart, so it takes a stream that is pinned, or that counts on no distance. One hazard's fix-it
---can make another, as by parting a nop from what must follow it, so those are looked for until none is left. Where all
---hazards are counted in wait states, the fix-it is s_nop, which only adds distance.
---@param stream tideasm.std.Stream
---@param names string|string[]  WAITS or NOPS
---@param is_wanted (fun(found: tideasm.Finding): boolean)?
---@return tideasm.std.Stream
---@return boolean has_rest  some findings had no fix-it
function fixits.insert(stream, names, is_wanted)
  for _ = 1, MOST_ROUNDS do
    local findings, has_fixits, has_rest = {}, false, false
    for _, found in ipairs(check(stream, names, true)) do
      findings[#findings + 1] = (not is_wanted or is_wanted(found)) and found or nil
      has_fixits, has_rest = has_fixits or found.mend ~= nil, has_rest or not found.mend
    end
    stream = apply(stream, findings)
    if names == fixits.WAITS or not has_fixits or target.features.wait_states then
      return stream, has_rest
    end
  end
  error "the fix-its of hazards keep making new hazards"
end

---A wait is a wait state too, so the nops come second.
---@param stream tideasm.std.Stream
---@param pin (fun(stream: tideasm.std.Stream): tideasm.std.Stream, function)?  unless the stream is pinned already
---@param is_clear boolean?  it has no hazards
---@return tideasm.std.Stream
function fixits.complete(stream, pin, is_clear)
  -- Temporaries that share a register may need waits too. A kernel sees to those itself.
  local is_in_kernel = registers.kernel_stream() ~= nil
  local named, originals = lds_blocks.named(is_in_kernel and stream or values.place(stream, true))
  local pinned, settle = named, nil
  if pin then
    pinned, settle = pin(named)
  end
  local fixed = fixits.insert(pinned, fixits.WAITS)
  if not (is_clear and is_in_kernel and target.features.wait_states) then
    fixed = fixits.insert(fixed, fixits.NOPS)
  end
  fixed = settle and settle(fixed, fixits.CAUSE) or fixed
  -- A kernel names the blocks anew, as it sees where the addresses come from.
  for index, item in ipairs(is_in_kernel and next(originals) and fixed or {}) do
    fixed[index] = originals[item] or item
  end
  return fixed
end

---@param stream tideasm.std.Stream
---@return tideasm.std.Stream
function fixits.mend(stream)
  ir.expect_stream(stream, "mend")
  return fixits.complete(stream, distances.pin)
end

return fixits
