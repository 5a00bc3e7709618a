-- .nowarn and .lds_block. They pair up with their ends as they are run, so one macro may open a region and another
-- close it.

local regions = require "tideasm.driver.regions"

---A wrong name is reported, and passed over.
---@param driver tideasm.Driver
---@param operands string
---@return fun() close
local function open_nowarn(driver, operands)
  local bits = {}
  for from, name, past in (operands .. ","):gmatch "%s*()([^,]-)()%s*," do
    local problem = regions.add_warning(bits, name)
    if name == "" then
      driver.unit:error "expected the name of a warning: .nowarn NAME, ..."
    elseif problem then
      driver.unit:error(problem, from --[[@as integer]], past - 1)
    end
  end
  return regions.nowarn(driver, bits)
end

---@param driver tideasm.Driver
---@param operands string
---@return fun() close
local function open_lds_block(driver, operands)
  local name = operands:match "^%s*([%a_.$][%w_.$]*)%s*$"
  if not name then
    driver.unit:error "expected the name of a block: .lds_block NAME"
  end
  return regions.lds_block(driver, name or "")
end

---@type table<string, tideasm.Handler>
local handlers = {}

---@param opener string
---@param closer string
---@param open_region fun(driver: tideasm.Driver, operands: string): fun()
local function define(opener, closer, open_region)
  ---@param driver tideasm.Driver
  local function new_stack(driver)
    local open = {}
    driver:at_end(function()
      for index, region in ipairs(open) do
        open[#open + 1 - index].close() -- from the innermost, which is the quickest to find
        driver:error_at(region.location, ("this %s is never closed with %s"):format(opener, closer))
      end
    end)
    return open
  end

  handlers[opener] = function(driver, operands)
    local location = driver.unit.diagnostics:keep_location()
    table.insert(driver:once(new_stack), { location = location, close = open_region(driver, operands) })
  end

  handlers[closer] = function(driver, operands)
    driver:expect_no_operands(closer, operands)
    local region = table.remove(driver:once(new_stack))
    if not region then
      return driver.unit:error(("%s has no %s before it"):format(closer, opener))
    end
    region.close()
  end
end

define(".nowarn", ".endnowarn", open_nowarn)
define(".lds_block", ".end_lds_block", open_lds_block)

return handlers
