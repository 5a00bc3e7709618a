-- Compiles a body into a Lua function. Conditionals and .rept become control flow, and each run of lines between them
-- one call of the core on that part of the text, so a dead branch is never read:
--
--     .if \n > 1              if test(PASSAGE) then
--         s_nop \n                run(PASSAGE)
--     .endif                  end
--
-- The meaning stays textual. Where an argument could change the structure, or the structure is faulty, the body is
-- left to the plain path, which also reports the fault.

local lpeg = require "lpeg"
local Body = require "tideasm.macro.body"
local conditions = require "tideasm.macro.conditions"
local grammar = require "tideasm.directives.grammar"
local structure = require("tideasm.directives").structure

local C, Cc, P, S = lpeg.C, lpeg.Cc, lpeg.P, lpeg.S

local FUNCTION = [[
local expansion, plain, run, proceed, test, holds, rounds, is_harmless = ...
return function(driver) local handler, operands, entered
%s
%s
end]]

local GUARD = "if not is_harmless(%d) then return plain(driver) end"

local RUN = [[
handler, operands, entered = run(%d)
while handler do handler(driver, operands) handler, operands, entered = proceed(entered) end]]

-- Gives, for each line: whether it has labels, its first word after them, and whether it is an assignment.
local first_words
do
  local gap = (S " \t\v\f" + "/*" * (1 - P "*/") ^ 0 * "*/") ^ 0
  local word = (grammar.name_character + "\\()" + "\\@" + "\\+" + "\\") ^ 1
  local labels = (word * gap * ":" * gap) ^ 1 * Cc(true) + Cc(false)
  local assigns = gap * "=" * Cc(true) + Cc(false)
  local line = gap * labels * C(#S ".\\" * word) * assigns
  first_words = grammar.compiled(lpeg.Ct((lpeg.Ct(line) ^ -1 * (1 - S "\r\n") ^ 0 * S "\r\n") ^ 0))
end

---Code that leaves a call to the plain path, if an argument that begins a statement may be a directive. Nil if the
---structure cannot be told from the text at all.
---@param body tideasm.Body
---@return string?
local function guards_of(body)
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
  local guards = {}
  for index, parameter in ipairs(body.parameters) do
    guards[#guards + 1] = leads[parameter.name] and GUARD:format(index) or nil
  end
  return table.concat(guards, "\n")
end

---@param word string
---@param operands string
---@param passage integer
---@return string
local function control_flow(word, operands, passage)
  local part = structure[word]
  if part.step == -1 then
    return part.block == ".if" and "end" or "end expansion:leave()"
  elseif part.block == ".rept" then
    return ("for _ = 1, rounds(%d) do expansion:begin_round()"):format(passage)
  elseif word == ".else" then
    return "else"
  end
  local is_plain_number = conditions[word] == conditions[".if"] and not operands:find("$", 1, true)
  local test = (is_plain_number and "test(%d)" or "holds(%d, %q)"):format(passage, word)
  return ("%s %s then"):format(part.step == 1 and "if" or "elseif", test)
end

---Follows one structural directive on the stack of open blocks. Returns its block, or nil if it is out of place.
---Blocks that are not compiled, and all inside them, stay in their run of lines for the directive's own handler.
---@param open { name: string, compiled: boolean, in_loop: boolean? }[]  at 0 is the body itself
---@param word string
---@param operands string
---@return { compiled: boolean, in_loop: boolean? }?
local function follow(open, word, operands)
  local part, block = structure[word], open[#open]
  if part.step == 1 then
    local is_loop = word == ".rept" or word == ".rep"
    local compiled = block.compiled and (is_loop or part.block == ".if")
    open[#open + 1] = { name = part.block, compiled = compiled, in_loop = is_loop or block.in_loop }
    return open[#open]
  elseif word ~= ".exitm" and block.name ~= part.block or word ~= ".elseif" and operands ~= "" then
    return nil
  end
  return part.step == -1 and table.remove(open) or block
end

---Translates the text of the innermost frame, whose first line is 0. Nil if its blocks do not nest.
---@param unit tideasm.Unit
---@param size integer
---@return string?
local function translate(unit, size)
  local code, open = {}, { [0] = { name = "", compiled = true } }
  local from, line = 0, 0
  local function run_up_to(to)
    code[#code + 1] = to > from and RUN:format(unit.expansion:passage(from, to, line)) or nil
  end
  local word, operands, start = unit.expansion:skim()
  while word do
    local raw_until = structure[word].raw_until
    local block = not raw_until and follow(open, word, operands)
    if not (block or raw_until and unit.expansion:skim(raw_until)) then
      return nil
    elseif block and block.compiled then
      run_up_to(start)
      from, line = unit.expansion:cursor()
      -- .exitm leaves the innermost repetition, or else the body.
      code[#code + 1] = word == ".exitm" and (block.in_loop and "do break end" or "do return true end")
        or control_flow(word, operands, assert(unit.expansion:passage(start, from, (unit.expansion:where()))))
    end
    word, operands, start = unit.expansion:skim()
  end
  run_up_to(size)
  return not open[1] and table.concat(code, "\n") or nil
end

---What compiled code calls, in the order of FUNCTION.
---@param driver tideasm.Driver
---@param body tideasm.Body
local function runtime(driver, body)
  local unit, reader = driver.unit, driver.reader

  local function holds(passage, word)
    local operands = driver:interpolate(reader.take(passage))
    return operands and conditions[word](unit, operands)
  end

  local function rounds(passage)
    local count = driver:interpolate(reader.take(passage)) and Body.read_rounds(unit) or 0
    unit.expansion:enter_repetition(count, true)
    return count
  end

  ---Whether an argument at the start of a statement can be neither a directive nor a label before one.
  local function is_harmless(index)
    return unit.expansion:argument(index):find "^[%a_][^:]*$"
  end

  return unit.expansion, body:plain(), reader.run, reader.proceed, reader.test, holds, rounds, is_harmless
end

---Returns the plain runner if every call needs it.
---@param driver tideasm.Driver
---@param body tideasm.Body
---@return tideasm.Runner
return function(driver, body)
  local unit = driver.unit
  local guards = unit.expansion:passage(0, #body.text, 0) and guards_of(body)
  if not guards then
    return body:plain()
  end
  unit.expansion:enter "text"
  unit.expansion:open(body.text, nil, 0)
  local code = translate(unit, #body.text)
  unit.expansion:leave()
  -- Lua refuses a branch after .else, and blocks that nest deeper than its own do.
  local chunk = code and load(FUNCTION:format(guards, code), "=body", "t", {})
  return chunk and chunk(runtime(driver, body)) or body:plain()
end
