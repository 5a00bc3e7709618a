-- Puts in the waits that the checker asks for.

local fixits = require "tideasm.std.fixits"

local waits = {}

---@param body tideasm.std.Body
function waits.run(body)
  local stream, originals = body.stream, body.originals
  if body.kernel.auto_waits then
    body.stream = fixits.insert(stream, fixits.WAITS)
  elseif body.live and body.live.values[1] then
    -- A user who writes the waits cannot know which registers the allocator has used twice.
    body.stream = fixits.insert(stream, fixits.WAITS, function(found)
      return found.is_overwrite and (originals[stream[found.index]] or originals[stream[found.cause]]) ~= nil
    end)
  end
end

return waits
