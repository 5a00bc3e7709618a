-- .lds_block and .end_lds_block. They pair up as they are run, so one macro may open a region and another close it.

local lds_marks = require "tideasm.driver.lds_marks"

---@param driver tideasm.Driver
return function(driver)
  local unit, open = driver.unit, {}

  driver:directive(".lds_block", function(_, operands)
    local name = operands:match "^%s*([%a_.$][%w_.$]*)%s*$"
    if not name then
      unit:error "expected the name of a block: .lds_block NAME"
    end
    open[#open + 1] = { block = name or "", location = unit.diagnostics:keep_location() }
    lds_marks.open(driver, open[#open])
  end)

  driver:directive(".end_lds_block", function(_, operands)
    driver:expect_no_operands(".end_lds_block", operands)
    if open[1] then
      lds_marks.close(driver, table.remove(open))
    else
      unit:error ".end_lds_block has no .lds_block before it"
    end
  end)

  driver:at_end(function()
    while open[1] do
      local region = table.remove(open)
      lds_marks.close(driver, region)
      unit.diagnostics:revisit(region.location)
      unit:error "this .lds_block is never closed with .end_lds_block"
    end
    unit.diagnostics:revisit()
  end)
end
