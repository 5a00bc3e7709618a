-- A script's `lds_block`.

local core = require "tideasm.core"
local lds_marks = require "tideasm.driver.lds_marks"
local values = require "tideasm.script.values"

local LAST_OFFSET = 0xffffff

---@param session tideasm.Session
---@return function
local function lds_block(session)
  local Region = {}
  function Region:__close()
    lds_marks.close(session.driver, self)
  end

  return function(block, fn, ...)
    if type(block) ~= "string" and not (math.type(block) == "integer" and block >= 0 and block <= LAST_OFFSET) then
      values.fail("lds_block takes the name of a block or an offset in the LDS, not %s", values.describe(block))
    elseif type(fn) ~= "function" then
      values.fail("lds_block takes a function after the block, not %s", values.describe(fn))
    end
    local region <close> = setmetatable({ block = block }, Region)
    lds_marks.open(session.driver, region)
    -- After a yield, the region would cover the code of whoever runs next.
    return core.call_whole(fn, ...)
  end
end

return { lds_block = lds_block }
