-- .set

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit
  driver:directive(".set", function()
    unit:read_assignment()
  end)
end
