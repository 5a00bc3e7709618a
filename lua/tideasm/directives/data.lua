-- .byte and .long

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  for name, size in pairs { [".byte"] = 1, [".long"] = 4 } do
    driver:directive(name, function()
      unit:read_data(size)
    end)
  end
end
