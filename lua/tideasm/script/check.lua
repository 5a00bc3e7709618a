-- `check`, which gives a script the checker's findings on a captured stream.

local check = require "tideasm.check"
local values = require "tideasm.script.values"

---@type tideasm.Makers
local makers = {}

local NAMES = { ["missing-wait"] = 1, ["possible-wait"] = 2, hazard = 4, ["possible-hazard"] = 8 }

function makers.check(session)
  local known, filters = {}, {}
  return function(stream, names, is_terse)
    local code <close> = session.core.read_stream(stream)
    local chosen, found = names == nil and -1 or 0, {}
    for _, name in ipairs(type(names) == "table" and names or { names }) do
      chosen = chosen | values.choice("check", name, NAMES)
    end
    filters[chosen] = filters[chosen] or function(name)
      return chosen & (NAMES[name] or 0) ~= 0
    end
    local findings = check.code(session.driver.unit, code, filters[chosen], true, known, is_terse)
    for i, finding in ipairs(check.sorted(findings)) do
      found[i] = {
        index = finding.offset,
        cause = finding.cause,
        name = finding.name,
        rule = finding.rule,
        message = not is_terse and finding.message or nil,
        mend = finding.fixit,
        is_overwrite = finding.is_overwrite,
      }
    end
    return found
  end
end

return makers
