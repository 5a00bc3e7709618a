-- Compiles a body into a Lua function. Conditionals and .rept become control flow, and each run of lines between them
-- one call of the core on that part of the text, so a dead branch is never read:
--
--     .if \n > 1              if test(unit, 0, 0) then
--         s_nop \n                run(unit, 11, 24, 1)
--     .endif                  end
--
-- The meaning stays textual. Where an argument could change the structure, or the structure is faulty, the body is
-- left to the plain path, which also reports the fault.

local lpeg = require "lpeg"
local Body = require "tideasm.body"
local conditions = require "tideasm.conditions"
local grammar = require "tideasm.grammar"
local structure = require("tideasm.directives").structure

local C, Cc, P, S = lpeg.C, lpeg.Cc, lpeg.P, lpeg.S

local PROLOGUE = [[
local driver, unit, run, test, holds, rounds, is_harmless = ...
return function() local handler, operands]]

local RUN = [[
handler, operands = run(unit, %d, %d, %d)
while handler do handler(driver, operands) handler, operands = run(unit) end]]

-- Gives, for each line: whether it has labels, its first word after them, and whether it is an assignment.
local first_words
do
  local gap = (S " \t\v\f" + "/*" * (1 - P "*/") ^ 0 * "*/") ^ 0
  local word = (grammar.name_character + "\\()" + "\\@" + "\\") ^ 1
  local labels = (word * gap * ":" * gap) ^ 1 * Cc(true) + Cc(false)
  local assigns = gap * "=" * Cc(true) + Cc(false)
  local line = gap * labels * C(#S ".\\" * word) * assigns
  first_words = lpeg.Ct((lpeg.Ct(line) ^ -1 * (1 - S "\r\n") ^ 0 * S "\r\n") ^ 0)
end

---The parameters that begin a statement, whose arguments must be looked at before each call. Nil if the structure
---cannot be told from the text at all.
---@param body tideasm.Body
---@return integer[]?
local function leading_parameters(body)
  local leads = {}
  for _, line in ipairs(first_words:match(body.text)) do
    local labelled, word, assigns = table.unpack(line)
    local parameter = word:match "^\\([%w_.$]+)"
    if parameter then
      leads[parameter] = leads[parameter] or not assigns
    elseif not assigns and (word:find("\\", 1, true) or labelled and structure[word:lower()]) then
      return nil
    end
  end
  local indices = {}
  for index, parameter in ipairs(body.parameters) do
    indices[#indices + 1] = leads[parameter.name] and index or nil
  end
  return indices
end

---@param word string
---@param operands string
---@param from integer
---@param line integer
---@return string
local function control_flow(word, operands, from, line)
  local part = structure[word]
  if part.step == -1 then
    return part.block == ".if" and "end" or "end unit:leave()"
  elseif part.block == ".rept" then
    return ("for _ = 1, rounds(%d, %d) do unit:begin_round()"):format(from, line)
  elseif word == ".else" then
    return "else"
  end
  local is_plain_number = conditions[word] == conditions[".if"] and not operands:find("$", 1, true)
  local test = (is_plain_number and "test(unit, %d, %d)" or "holds(%d, %d, %q)"):format(from, line, word)
  return ("%s %s then"):format(part.step == 1 and "if" or "elseif", test)
end

---Follows one structural directive on the stack of open blocks. Returns its block, or nil if it is out of place.
---Blocks that are not compiled, and all inside them, stay in their run of lines for the directive's own handler.
---@param open { name: string, compiled: boolean, has_else: boolean? }[]
---@param word string
---@param operands string
---@return { compiled: boolean }?
local function follow(open, word, operands)
  local part, block = structure[word], open[#open]
  if part.step == 1 then
    local compiled = (not block or block.compiled) and (part.block == ".if" or word == ".rept" or word == ".rep")
    open[#open + 1] = { name = part.block, compiled = compiled }
    return open[#open]
  elseif not block or block.name ~= part.block or word ~= ".elseif" and operands ~= "" then
    return nil
  elseif part.step == -1 then
    return table.remove(open)
  elseif not block.has_else then
    block.has_else = word == ".else"
    return block
  end
end

---Translates the text of the innermost frame, whose first line is 0. Nil if its blocks do not nest.
---@param unit tideasm.Unit
---@param size integer
---@return string?
local function translate(unit, size)
  local code, open = {}, {}
  local from, line = 0, 0
  local function run_up_to(to)
    code[#code + 1] = to > from and RUN:format(from, to, line) or nil
  end
  for word, operands, start in
    function()
      return unit:skim()
    end
  do
    local raw_until = structure[word].raw_until
    local block = raw_until and unit:skim(raw_until) and {} or not raw_until and follow(open, word, operands)
    if not block then
      return nil
    elseif block.compiled then
      run_up_to(start)
      code[#code + 1] = control_flow(word, operands, start, (unit:where()))
      from, line = unit:cursor()
    end
  end
  run_up_to(size)
  return not open[1] and table.concat(code, "\n") or nil
end

---What compiled code calls, in the order of PROLOGUE.
---@param driver tideasm.Driver
local function runtime(driver)
  local unit = driver.unit

  local function take(from, line)
    local operands = unit:take(from, line)
    return not operands or driver:interpolate(operands)
  end

  local function holds(from, line, word)
    return take(from, line) and conditions[word](unit)
  end

  local function rounds(from, line)
    local count = take(from, line) and Body.read_rounds(unit) or 0
    unit:enter_repetition(count, true)
    return count
  end

  ---Whether an argument at the start of a statement can be neither a directive nor a label before one.
  local function is_harmless(index)
    return unit:argument(index):find "^[%a_][^:]*$"
  end

  return driver, unit, unit.run, unit.test, holds, rounds, is_harmless
end

---Returns a function that runs the body in the innermost frame, or gives false at once if this call needs the plain
---path; or false if every call does.
---@param driver tideasm.Driver
---@param body tideasm.Body
---@return false|fun(): boolean
return function(driver, body)
  local unit = driver.unit
  local guards = leading_parameters(body)
  if not guards then
    return false
  end
  unit:enter_text()
  unit:open(body.text, nil, 0)
  local code = translate(unit, #body.text)
  unit:leave()
  if not code then
    return false
  end
  local lines = { PROLOGUE }
  for _, index in ipairs(guards) do
    lines[#lines + 1] = ("if not is_harmless(%d) then return false end"):format(index)
  end
  lines[#lines + 1] = code
  lines[#lines + 1] = "return true end"
  -- This fails only where blocks nest deeper than Lua's do.
  local chunk = load(table.concat(lines, "\n"), "=body", "t", {})
  return chunk and chunk(runtime(driver)) or false
end
