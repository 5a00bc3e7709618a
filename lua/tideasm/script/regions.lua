-- A script's `nowarn` and `lds_block`. Their functions cannot yield, or the region would cover the code of whoever runs
-- next.

local core = require "tideasm.core"
local regions = require "tideasm.driver.regions"
local values = require "tideasm.script.values"

local LAST_OFFSET = 0xffffff

---@type tideasm.Makers
local makers = {}

function makers.nowarn(session)
  return function(names, fn, ...)
    local bits, list = {}, type(names) == "table" and names or { names }
    for i = 1, math.max(#list, 1) do
      values.demand(type(list[i]) == "string", "nowarn takes the name of a warning or a list of them", list[i])
      local problem = regions.add_warning(bits, list[i])
      if problem then
        error(problem, 0)
      end
    end
    values.demand(type(fn) == "function", "nowarn takes a function after the names", fn)
    local _ <close> = setmetatable({}, { __close = regions.nowarn(session.driver, bits) })
    return core.call_without_yield(fn, ...)
  end
end

function makers.lds_block(session)
  return function(block, fn, ...)
    local is_offset = math.type(block) == "integer" and block >= 0 and block <= LAST_OFFSET
    local rule = "lds_block takes the name of a block or an offset in the LDS"
    values.demand(is_offset or type(block) == "string", rule, block)
    values.demand(type(fn) == "function", "lds_block takes a function after the block", fn)
    local _ <close> = setmetatable({}, { __close = regions.lds_block(session.driver, block) })
    return core.call_without_yield(fn, ...)
  end
end

return makers
