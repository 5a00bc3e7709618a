-- tideasm gen -update: each file is rewritten whole or not at all, and one that fails does not stop the others.

local command = require "tideasm.cli.command"
local core = require "tideasm.core"
local input = require "tideasm.disasm.input"
local updated = require "tideasm.gen.update"

---@param old string
---@param new string
---@return integer
local function first_changed_line(old, new)
  local number, next_line = 1, new:gmatch "([^\r\n]*)\r?\n"
  for line in old:gmatch "([^\r\n]*)\r?\n" do
    if line ~= next_line() then
      break
    end
    number = number + 1
  end
  return number
end

---@param path string
---@param given table
---@param say fun(number: integer, severity: string, message: string)
---@return integer status
local function update(path, given, say)
  local old = select(2, input.read { path }):sub(1)
  local rejection = core.source_rejection(old)
  if rejection then
    command.fail(command.BAD_INPUT, "this is %s", rejection)
  end
  local new = updated(path, old, given, say)
  if new ~= old and given.check then
    say(first_changed_line(old, new), "error", "the checks are out of date from here; run tideasm gen -update")
    return command.BAD_INPUT
  elseif not given.check and (new ~= old or path == "-") then
    command.write_text(path ~= "-" and path or nil, new)
  end
  return command.DONE
end

---@param given table
---@return integer status
return function(given)
  local status = given[1] and command.DONE or command.fail(command.BAD_USAGE, "-update needs the files to rewrite")
  for _, path in ipairs(given) do
    local function say(number, severity, message)
      local found = command.failure(message)
      found.address, found.severity = number and path .. ":" .. number or path, severity
      command.show { found }
    end
    local is_done, result = pcall(update, path, given, say)
    if not is_done then
      local failure = command.failure(result)
      say(failure.line, "error", failure.message)
    end
    status = math.max(status, is_done and result or command.BAD_INPUT)
  end
  return status
end
