-- .rept, .irp and .irpc ... .endr

local lpeg = require "lpeg"
local Body = require "tideasm.macro.body"
local grammar = require "tideasm.directives.grammar"

-- With fewer rounds, compiling the body would cost more than it saves.
local ROUNDS_WORTH_COMPILING = 8

local irp_head = grammar.compiled(lpeg.C(grammar.name) * grammar.blanks * "," * lpeg.Cp())

---@param driver tideasm.Driver
---@param body tideasm.Body
---@param rounds integer
---@param signature tideasm.Signature?
---@param values string[]?
local function run(driver, body, rounds, signature, values)
  local unit = driver.unit
  local plain = body:plain()
  local usual = rounds >= ROUNDS_WORTH_COMPILING and require "tideasm.macro.compiler"(driver, body) or plain
  unit.expansion:enter_repetition(rounds)
  for round = 1, rounds do
    unit.expansion:begin_round(signature, values and values[round])
    local needs_reading = unit.expansion:open(body.text, body.source, body.line, body.pinned)
    if (needs_reading and plain or usual)(driver) then
      break
    end
  end
  unit.expansion:leave()
end

---@param driver tideasm.Driver
local function rept(driver)
  local rounds = Body.read_rounds(driver.unit)
  local body = Body.read(driver, ".rept", ".endr")
  if body then
    local substitutes = body.text:find("\\+", 1, true) or body.text:find("\\()", 1, true)
    run(driver, body, rounds, substitutes and driver.unit.expansion:signature(".rept", {}) or nil)
  end
end

---The values of the current .irp or .irpc, which start at an index of its operands. Nil after an error.
---@param unit tideasm.Unit
---@param word ".irp"|".irpc"
---@param operands string
---@param at integer?
---@return string[]?
local function read_values(unit, word, operands, at)
  local values = {}
  while at and at <= #operands do
    values[#values + 1], at = unit.statement:read_argument(at)
  end
  if not at or word == ".irp" then
    return at and values
  elseif #values ~= 1 then
    return unit:error "expected one word or string after the comma: .irpc NAME, CHARACTERS"
  end
  local characters = {}
  for character in values[1]:gmatch "." do
    characters[#characters + 1] = character
  end
  return characters
end

---@param word ".irp"|".irpc"
---@return tideasm.Handler
local function over_values(word)
  return function(driver, operands)
    local name, at = irp_head:match(operands)
    if not name then
      driver.unit:error(("expected a name and a comma: %s NAME, VALUE"):format(word))
    end
    local values = read_values(driver.unit, word, operands, at)
    local parameters = { { name = name } }
    local body = Body.read(driver, word, ".endr", parameters)
    if body and values then
      run(driver, body, #values, driver.unit.expansion:signature(word, parameters), values)
    end
  end
end

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".rept", rept)
  driver:directive(".rep", rept)
  driver:directive(".irp", over_values ".irp")
  driver:directive(".irpc", over_values ".irpc")
  driver:closer(".endr", ".rept or .irp")
end
