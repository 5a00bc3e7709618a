-- Puts in the waits that the checker asks for.

local fixits = require "tideasm.std.fixits"

local waits = {}

---A wait for XNACK's replay is like a hazard's nop: no result needs it, and `std.wait` has no word for it.
---@param found tideasm.Finding
---@return boolean
local function guards_replay(found)
  local fixit = target.features.replay_mode and found.mend and capture(asm, found.mend)
  return fixit and not fixit[2] and fixit[1].waits.xcnt ~= nil or false
end

---@param body tideasm.std.Body
function waits.run(body)
  local stream, originals = body.stream, body.originals
  if body.kernel.auto_waits then
    body.stream = fixits.insert(stream, fixits.WAITS)
  elseif target.features.replay_mode or ir.find(body.analysed or {}, "virtual")[1] then
    -- A user who writes the waits cannot know which registers the allocator has used twice.
    body.stream = fixits.insert(stream, fixits.WAITS, function(found)
      return found.is_overwrite and (originals[stream[found.index]] or originals[stream[found.cause]]) ~= nil
        or guards_replay(found)
    end)
  end
end

return waits
