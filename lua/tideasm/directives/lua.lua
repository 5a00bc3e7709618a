-- .lua ... .endlua

---@param driver tideasm.Driver
return function(driver)
  driver:raw_block(".lua", ".endlua", require("tideasm.script").run_block)
end
