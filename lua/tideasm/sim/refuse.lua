-- Gives up a run for a fault in what the caller gave.

local command = require "tideasm.cli.command"

---@param format string
return function(format, ...)
  command.fail(command.BAD_INPUT, format, ...)
end
