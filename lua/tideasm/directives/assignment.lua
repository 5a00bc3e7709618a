-- .set, .equ, .equiv and .eqv

local KINDS = { [".set"] = "variable", [".equ"] = "variable", [".equiv"] = "constant", [".eqv"] = "formula" }

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  for word, kind in pairs(KINDS) do
    driver:directive(word, function()
      unit.statement:read_assignment(kind)
    end)
  end
end
