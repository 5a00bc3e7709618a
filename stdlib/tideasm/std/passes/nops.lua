-- Ends the hazards. One that only another instruction can end is an error at its line.

local fixits = require "tideasm.std.fixits"

local nops = {}

---@param body tideasm.std.Body
function nops.run(body)
  local stream, has_rest = fixits.insert(body.stream, fixits.NOPS)
  for _, found in ipairs(has_rest and check(stream, "hazard") or {}) do
    error_at(stream[found.index], found.message)
  end
  body.stream = stream
end

return nops
