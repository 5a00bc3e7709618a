-- .rept and .irp ... .endr

local lpeg = require "lpeg"
local Body = require "tideasm.body"
local grammar = require "tideasm.grammar"

-- With fewer rounds, compiling the body would cost more than it saves.
local ROUNDS_WORTH_COMPILING = 8

local irp_head = lpeg.C(grammar.name) * grammar.blanks * "," * lpeg.Cp()

---@param driver tideasm.Driver
---@param body tideasm.Body
---@param rounds integer
---@param signature tideasm.Signature?
---@param values string[]?
local function run(driver, body, rounds, signature, values)
  local unit = driver.unit
  local run_body = rounds >= ROUNDS_WORTH_COMPILING and body.run or body.run_plainly
  unit:enter_repetition(rounds)
  for round = 1, rounds do
    unit:begin_round(signature, values and values[round])
    run_body(body, driver)
  end
  unit:leave()
end

---@param driver tideasm.Driver
local function rept(driver)
  local rounds = Body.read_rounds(driver.unit)
  local body = Body.read(driver, ".rept", ".endr")
  if body then
    run(driver, body, rounds)
  end
end

---@param driver tideasm.Driver
---@param operands string
local function irp(driver, operands)
  local name, at = irp_head:match(operands)
  if not name then
    driver.unit:error "expected a name and a comma: .irp NAME, VALUE, ..."
  end
  local values = name and driver:split_arguments(operands, at)
  local parameters = { { name = name } }
  local body = Body.read(driver, ".irp", ".endr", parameters)
  if body and values then
    run(driver, body, #values, driver.unit:signature(".irp", parameters), values)
  end
end

---@param driver tideasm.Driver
return function(driver)
  driver:directive(".rept", rept)
  driver:directive(".rep", rept)
  driver:directive(".irp", irp)
  driver:closer(".endr", ".rept or .irp")
end
