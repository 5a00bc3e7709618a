-- .error

local grammar = require "tideasm.grammar"

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".error", function(_, operands)
    local message = operands == "" and ".error was reached" or grammar.only_string:match(operands)
    driver.unit:error(message or 'expected a message in quotes: .error "text"')
  end)
end
