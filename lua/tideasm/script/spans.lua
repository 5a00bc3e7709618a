-- What a script begins in one call and ends in another: `begin_capture` and `at_end`.

local values = require "tideasm.script.values"

---@type tideasm.Makers
local makers = {}

function makers.begin_capture(session)
  local unit, core, open = session.driver.unit, session.core, {}
  session.driver:at_end(function()
    for _, begun in ipairs(open) do
      core.close_capture(begun.capture)
      if not unit.diagnostics:failed() then
        session.driver:error_at(begun.location, "the block that begins here is never ended")
      end
    end
  end, "captures")
  return function()
    local begun = { location = unit.diagnostics:keep_location() }
    begun.stream, begun.capture = core.open_capture()
    table.insert(open, begun)
    return function()
      for index = #open, 1, -1 do
        if open[index] == begun then
          core.close_capture(table.remove(open, index).capture)
          return begun.stream
        end
      end
      error("this capture has been ended already", 0)
    end
  end
end

function makers.at_end(session)
  return function(fn)
    values.expect(fn, "function", "at_end takes a function")
    session.driver:at_end(function()
      session:call(fn)
    end, "source")
  end
end

return makers
