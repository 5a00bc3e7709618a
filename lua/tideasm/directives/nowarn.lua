-- .nowarn and .endnowarn. They pair up as they are run, so one macro may open a region and another close it.

local muting = require "tideasm.driver.muting"

---The warnings that the operands name. A wrong name is reported, and passed over.
---@param unit tideasm.Unit
---@param operands string
---@return integer[]
local function named(unit, operands)
  local bits = {}
  for from, name, past in (operands .. ","):gmatch "%s*()([^,]-)()%s*," do
    local problem = muting.add(bits, name)
    if name == "" then
      unit:error "expected the name of a warning: .nowarn NAME, ..."
    elseif problem then
      unit:error(problem, from --[[@as integer]], past - 1)
    end
  end
  return bits
end

---@param driver tideasm.Driver
return function(driver)
  local unit, open = driver.unit, {}

  driver:directive(".nowarn", function(_, operands)
    local region = { bits = named(unit, operands), location = unit.diagnostics:keep_location() }
    open[#open + 1] = region
    muting.change(driver, region.bits, 1)
  end)

  driver:directive(".endnowarn", function(_, operands)
    driver:expect_no_operands(".endnowarn", operands)
    if open[1] then
      muting.change(driver, table.remove(open).bits, -1)
    else
      unit:error ".endnowarn has no .nowarn before it"
    end
  end)

  driver:at_end(function()
    for _, region in ipairs(open) do
      muting.change(driver, region.bits, -1)
      unit.diagnostics:revisit(region.location)
      unit:error "this .nowarn is never closed with .endnowarn"
    end
    unit.diagnostics:revisit()
  end)
end
