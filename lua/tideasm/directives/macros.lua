-- .macro ... .endm, and the directives that end, forget and govern macros.

local grammar = require "tideasm.directives.grammar"
local unopened = require "tideasm.directives.unopened"

---@param driver tideasm.Driver
local function define(driver)
  local signature, name = driver.unit.expansion:read_signature()
  local body, line = driver:read_body(".macro", ".endm")
  if body and signature then
    driver.unit.expansion:set_body(signature, body, line)
    driver:define_macro(name, body, signature)
  end
end

---@param driver tideasm.Driver
---@param operands string
local function purge(driver, operands)
  if driver.macros[operands] then
    driver:purge_macro(operands)
  elseif (grammar.name * -1):match(operands) then
    driver.unit:error(("there is no macro '%s' to purge"):format(operands), 1, #operands)
  else
    driver.unit:error "expected the name of a macro: .purgem NAME"
  end
end

---@param driver tideasm.Driver
---@param operands string
local function exit(driver, operands)
  local unit = driver.unit
  local kind = unit.expansion:frame_kind()
  driver:expect_no_operands(".exitm", operands)
  if kind ~= "macro" and kind ~= "repetition" then
    return unit:error ".exitm stands in no macro or repetition"
  end
  unit.expansion:skip_rest()
  driver.exiting = kind == "repetition"
end

---@param name string
---@param is_off boolean
---@return tideasm.Handler
local function switch(name, is_off)
  return function(driver, operands)
    driver:expect_no_operands(name, operands)
    driver.macros_off = is_off
    driver.unit.expansion:set_macros_off(is_off)
  end
end

---@type table<string, tideasm.Handler>
return {
  [".macro"] = define,
  [".endm"] = unopened(".endm", ".macro"),
  [".endmacro"] = unopened(".endmacro", ".macro"),
  [".purgem"] = purge,
  [".exitm"] = exit,
  [".macros_on"] = switch(".macros_on", false),
  [".macros_off"] = switch(".macros_off", true),
  [".altmacro"] = function(driver, operands)
    driver:expect_no_operands(".altmacro", operands)
    driver.unit.expansion:set_dialect(driver.options.legacy_altmacro and "legacy" or "alternate")
  end,
  [".noaltmacro"] = function(driver, operands)
    driver:expect_no_operands(".noaltmacro", operands)
    driver.unit.expansion:set_dialect "plain"
  end,
}
