-- .print, .warning, .error and .err; and .end and .abort, after which nothing more is read.

local grammar = require "tideasm.directives.grammar"

local only_string = grammar.compiled(grammar.raw_string * -1)

---As in llvm-mc, a message stands as it is written, escapes and all.
---@param word string
---@param tell fun(driver: tideasm.Driver, message: string)
---@param default string?
---@return tideasm.Handler
local function with_message(word, tell, default)
  return function(driver, operands)
    local message = operands == "" and default or only_string:match(operands)
    if message then
      tell(driver, message)
    else
      driver.unit:error(('expected a message in quotes: %s "text"'):format(word))
    end
  end
end

---@type table<string, tideasm.Handler>
return {
  [".print"] = with_message(".print", function(driver, message)
    driver.options.print(message)
  end),
  [".warning"] = with_message(".warning", function(driver, message)
    driver.unit:warning("user", message)
  end, ".warning was reached"),
  [".error"] = with_message(".error", function(driver, message)
    driver.unit:error(message)
  end, ".error was reached"),
  [".err"] = function(driver)
    driver.unit:error ".err was reached"
  end,
  [".end"] = function(driver, operands)
    driver:expect_no_operands(".end", operands)
    driver:end_input()
  end,
  [".abort"] = function(driver, operands)
    driver.unit:error(".abort was reached" .. (operands == "" and "" or ": " .. operands))
    driver:end_input()
  end,
}
