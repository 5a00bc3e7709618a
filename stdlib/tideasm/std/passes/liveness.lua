-- Finds where each register holds something that is still needed. A value that is read unwritten is an error.

local machine = require "tideasm.std.machine"
local values = require "tideasm.std.values"

local liveness = {}

---@param register tideasm.Range  a part of a virtual one
---@return string
local function describe(register)
  local whole = register.virtual --[[@as tideasm.Range]]
  local name = values.names[whole] and machine.quoted(values.names[whole]) or "a temporary"
  local first = register.first - whole.first
  local part = #register == 1 and "register %d of %s" or "the part from register %d of %s"
  return #register == #whole and name or part:format(first, name)
end

local FAULTS = {
  unwritten = "%s is read here, and no path has written it",
  misaligned = "no place aligns %s for this instruction, and its other parts for theirs",
}

---The passes that need it call it too, as one before them may have changed the stream.
---@param body tideasm.std.Body
---@return tideasm.Liveness
function liveness.run(body)
  local stream = body.stream
  if not (body.live and machine.are_same(stream, body.analysed or {})) then
    body.live, body.analysed = ir.liveness(stream), table.move(stream, 1, #stream, 1, {})
    local fault, position, register = body.live:fault()
    if fault then
      ir.from(stream[position], machine.fail, FAULTS[fault], describe(register))
    end
  end
  return body.live
end

return liveness
