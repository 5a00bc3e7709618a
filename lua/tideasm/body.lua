-- The body of a macro or a repetition: its text, and the two ways to run it.

local structure = require("tideasm.directives").structure

---@class tideasm.Body
---@field text string
---@field source tideasm.Source
---@field line integer
---@field pinned boolean  all of it stands at that line
---@field parameters tideasm.Parameter[]
---@field compiled false|nil|fun(): boolean  false if it cannot be compiled
local Body = {}
Body.__index = Body

---Reads the lines after the directive in hand, up to its closer, and goes back to the directive's line for what is
---reported next. Arguments in scope are substituted, but not in raw blocks. Nil after an error.
---@param driver tideasm.Driver
---@param opener string
---@param closer string
---@param parameters tideasm.Parameter[]?
---@return tideasm.Body?
function Body.read(driver, opener, closer, parameters)
  local unit = driver.unit
  local opened, _, source = unit:where()
  local from, line, pinned = unit:cursor()
  local pieces = {}
  local word, operands, to = driver:skim_block(structure[opener].block, function(raw_from, raw_to)
    pieces[#pieces + 1] = unit:text(from, raw_from) .. unit:text(raw_from, raw_to, true)
    from = raw_to
  end)
  if not word then
    return driver:report_unclosed(opened, opener, closer)
  end
  driver:expect_no_operands(word, operands)
  unit:return_to(opened)
  pieces[#pieces + 1] = unit:text(from, to)
  local text = table.concat(pieces)
  return setmetatable(
    { text = text, source = source, line = line, pinned = pinned, parameters = parameters or {} },
    Body
  )
end

---The count of the .rept in hand; 0 after an error.
---@param unit tideasm.Unit
---@return integer
function Body.read_rounds(unit)
  local rounds = unit:read_number() or 0
  if rounds < 0 then
    unit:error(("the count of .rept is %d, and cannot be negative"):format(rounds))
  end
  return math.max(rounds, 0)
end

---Assembles the body in the innermost frame, reading every line of it.
---@param driver tideasm.Driver
function Body:run_plainly(driver)
  driver.unit:open(self.text, self.source, self.line, self.pinned)
  driver:run()
end

---Does the same through a function that is compiled at the first call, wherever the arguments allow.
---@param driver tideasm.Driver
function Body:run(driver)
  local compiled = self.compiled
  if compiled == nil then
    compiled = require "tideasm.compiler"(driver, self)
    self.compiled = compiled
  end
  local may_interpolate = driver.unit:open(self.text, self.source, self.line, self.pinned)
  if may_interpolate or not (compiled and compiled()) then
    driver:run()
  elseif driver.conditionals[1] then
    driver:close_conditionals()
  end
end

return Body
