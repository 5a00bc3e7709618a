-- .print, .warning, .error and .err; and .end and .abort, after which nothing more is read.

local grammar = require "tideasm.directives.grammar"

local only_string = grammar.compiled(grammar.raw_string * -1)

---@param driver tideasm.Driver
return function(driver)
  local unit = driver.unit

  ---As in llvm-mc, a message stands as it is written, escapes and all.
  ---@param word string
  ---@param tell fun(message: string)
  ---@param default string?
  local function message_directive(word, tell, default)
    driver:directive(word, function(_, operands)
      local message = operands == "" and default or only_string:match(operands)
      if message then
        tell(message)
      else
        unit:error(('expected a message in quotes: %s "text"'):format(word))
      end
    end)
  end

  message_directive(".print", driver.options.print)
  message_directive(".warning", function(message)
    unit:warning("user", message)
  end, ".warning was reached")
  message_directive(".error", function(message)
    unit:error(message)
  end, ".error was reached")

  driver:directive(".err", function()
    unit:error ".err was reached"
  end)
  driver:directive(".end", function(_, operands)
    driver:expect_no_operands(".end", operands)
    driver:end_input()
  end)
  driver:directive(".abort", function(_, operands)
    unit:error(".abort was reached" .. (operands == "" and "" or ": " .. operands))
    driver:end_input()
  end)
end
