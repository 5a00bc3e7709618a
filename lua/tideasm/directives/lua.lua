-- .lua ... .endlua

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".lua", require("tideasm.script").run_block)
  driver:closer(".endlua", ".lua")
end
