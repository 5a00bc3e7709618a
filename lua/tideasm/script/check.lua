-- `check`, which gives a script the checker's findings on a captured stream.

local check = require "tideasm.check"

local makers = {}

local NAMES = { ["missing-wait"] = true, ["possible-wait"] = true, hazard = true, ["possible-hazard"] = true }

---@param names any
---@return fun(name: string): boolean
local function chosen(names)
  local set = names == nil and NAMES or {}
  for _, name in ipairs(type(names) == "table" and names or { names }) do
    set[name] = require("tideasm.script.values").choice("check", name, NAMES)
  end
  return function(name)
    return set[name] == true
  end
end

---@param session tideasm.Session
---@return fun(stream: table, names: any): table[]
function makers.check(session)
  return function(stream, names)
    local code <close> = session.core.read_stream(stream)
    local found = {}
    for i, finding in ipairs(check.sorted(check.code(session.driver.unit, code, chosen(names), true))) do
      local name, message = finding.name, finding.message
      found[i] = { index = finding.offset, cause = finding.cause, name = name, message = message, mend = finding.mend }
      found[i].rule = finding.rule
    end
    return found
  end
end

return makers
