-- The body of a macro or a repetition: its text, and the plain way to run it.

---@class tideasm.Body
---@field text string
---@field source tideasm.Source
---@field line integer
---@field pinned boolean  all of it stands at that line
---@field parameters tideasm.Parameter[]
local Body = {}
Body.__index = Body

---Reads the lines after the current directive, up to its closer, and goes back to the directive's line for what is
---reported next. Arguments in scope are substituted, but not in raw blocks. Nil after an error.
---@param driver tideasm.Driver
---@param opener string
---@param closer string
---@param parameters tideasm.Parameter[]?
---@return tideasm.Body?
function Body.read(driver, opener, closer, parameters)
  local unit = driver.unit
  local opened, _, source = unit.expansion:where()
  local from, line, pinned = unit.expansion:cursor()
  local pieces = {}
  local word, operands, to = driver:skim_block(opener, function(raw_from, raw_to)
    pieces[#pieces + 1] = unit.expansion:text(from, raw_from) .. unit.expansion:text(raw_from, raw_to, true)
    from = raw_to
  end)
  if not word then
    return driver:report_unclosed(opened, opener, closer)
  end
  driver:expect_no_operands(word, operands)
  unit.expansion:return_to(opened)
  pieces[#pieces + 1] = unit.expansion:text(from, to)
  local body = { text = table.concat(pieces), source = source, line = line, pinned = pinned }
  body.parameters = parameters or {}
  return setmetatable(body, Body)
end

---The count of the current .rept; 0 after an error.
---@param unit tideasm.Unit
---@return integer
function Body.read_rounds(unit)
  local rounds = unit.statement:read_number() or 0
  if rounds < 0 then
    unit:error(("the count of .rept is %d, and cannot be negative"):format(rounds))
  end
  return math.max(rounds, 0)
end

---Assembles a body in the innermost frame, which has its text; and returns whether .exitm ended it.
---@alias tideasm.Runner fun(driver: tideasm.Driver): boolean?

---The runner that reads every line. Like any runner, it keeps the text alive.
---@return tideasm.Runner
function Body:plain()
  return function(driver)
    local exited = driver:run()
    return self and exited
  end
end

return Body
