-- .rept, .irp and .irpc ... .endr. A .rept comes here only if it is faulty or it substitutes: macro/flow.lua runs
-- the others where their lines lie.

local lpeg = require "lpeg"
local grammar = require "tideasm.directives.grammar"
local unopened = require "tideasm.directives.unopened"

local irp_head = grammar.compiled(lpeg.C(grammar.name) * grammar.blanks * "," * lpeg.Cp())

---@param driver tideasm.Driver
---@param body string
---@param line integer
---@param rounds integer
---@param signature tideasm.Signature?
---@param values string[]?
local function run(driver, body, line, rounds, signature, values)
  local expansion = driver.unit.expansion
  expansion:enter_repetition(rounds)
  for round = 1, rounds do
    expansion:begin_round(signature, values and values[round])
    expansion:open(body, line)
    if driver:run() then
      break
    end
  end
  expansion:leave()
end

---@param driver tideasm.Driver
local function rept(driver)
  local unit = driver.unit
  local rounds = unit.statement:read_number() or 0
  if rounds < 0 then
    unit:error(("the count of .rept is %d, and cannot be negative"):format(rounds))
  end
  local body, line = driver:read_body(".rept", ".endr")
  if body and rounds > 0 then
    local substitutes = body:find("\\+", 1, true) or body:find("\\()", 1, true)
    run(driver, body, line, rounds, substitutes and unit.expansion:round_signature ".rept" or nil)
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
    local body, line = driver:read_body(word, ".endr")
    if body and values then
      run(driver, body, line, #values, driver.unit.expansion:round_signature(word, name), values)
    end
  end
end

---@type table<string, tideasm.Handler>
return {
  [".rept"] = rept,
  [".rep"] = rept,
  [".irp"] = over_values ".irp",
  [".irpc"] = over_values ".irpc",
  [".endr"] = unopened(".endr", ".rept or .irp"),
}
