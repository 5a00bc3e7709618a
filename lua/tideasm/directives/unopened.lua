---The handler for the end of a block. The opener reads past its own, so one that is met has no opener.
---@param closer string
---@param opener string
---@return tideasm.Handler
return function(closer, opener)
  return function(driver)
    driver.unit:error(("%s has no %s before it"):format(closer, opener))
  end
end
