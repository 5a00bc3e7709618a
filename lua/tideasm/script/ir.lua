-- `ir`: what a library needs to build passes over streams.

local values = require "tideasm.script.values"

---@type tideasm.Makers
local makers = {}

local FUNCTIONS =
  "virtual is_range unleased origin serial from open_stream expect_stream named find measure liveness reorder delays"

-- Passes keep most of what they allocate, so a first collection during a kernel would walk all of it to free little.
local KIB_BEFORE_COLLECTING = 8192
local has_postponed = false

function makers.ir(session)
  if not has_postponed then
    has_postponed = true
    collectgarbage("step", -KIB_BEFORE_COLLECTING)
  end
  local core = session.core
  local ir = { annotates = core.annotates(), keeps_lines = core.keeps_lines() }
  for name in FUNCTIONS:gmatch "%S+" do
    ir[name] = core[name]
  end

  function ir.on_emit(fn)
    values.expect(fn, "function", "on_emit takes a function")
    core.on_emit(fn)
  end

  return ir
end

return makers
