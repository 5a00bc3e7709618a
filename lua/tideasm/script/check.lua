-- `check`, which gives a script the checker's findings on a captured stream.

local check = require "tideasm.check"
local flows = require "tideasm.check.flow"

local makers = {}

local function always()
  return true
end

---@param session tideasm.Session
---@return fun(stream: table): { index: integer, cause: integer?, name: string, message: string, mend: string? }[]
function makers.check(session)
  return function(stream)
    local code <close> = session.core.read_stream(stream, flows)
    local found = {}
    for i, finding in ipairs(check.sorted(check.code(session.driver.unit, code, always, true))) do
      local name, message = finding.name, finding.message
      found[i] = { index = finding.offset, cause = finding.cause, name = name, message = message, mend = finding.mend }
    end
    return found
  end
end

return makers
