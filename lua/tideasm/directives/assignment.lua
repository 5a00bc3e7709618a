-- .set, .equ, .equiv and .eqv

local KINDS = { [".set"] = "variable", [".equ"] = "variable", [".equiv"] = "constant", [".eqv"] = "formula" }

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  for word, kind in pairs(KINDS) do
    driver:directive(word, function()
      unit:read_assignment(kind)
    end)
    -- These are as frequent as instructions, so from now on the core treats them as it does `name = value`.
    if kind == "variable" and not driver.macros[word] then
      unit:mark_assigning(word)
    end
  end
end
