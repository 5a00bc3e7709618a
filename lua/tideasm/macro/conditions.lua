-- What each conditional directive asks of the current operands. After an error in them, the answer is no.

local grammar = require "tideasm.directives.grammar"

---@alias tideasm.Condition fun(unit: tideasm.Unit, operands: string): boolean?

---@param holds fun(number: integer): boolean
---@return tideasm.Condition
local function of_number(holds)
  return function(unit)
    local number = unit.statement:read_number()
    return number and holds(number)
  end
end

---@param condition tideasm.Condition  gives nil after an error
---@return tideasm.Condition
local function negated(condition)
  return function(unit, operands)
    return condition(unit, operands) == false
  end
end

local is_nonzero = of_number(function(number)
  return number ~= 0
end)

local is_negative = of_number(function(number)
  return number < 0
end)

local is_positive = of_number(function(number)
  return number > 0
end)

---@type tideasm.Condition
local function is_defined(unit)
  return unit.statement:read_defined()
end

---@type tideasm.Condition
local function is_blank(_, operands)
  return operands == ""
end

local before_comma = grammar.compiled((grammar.string + (1 - require("lpeg").P ",")) ^ 0 * ",")

---@type tideasm.Condition
local function is_same_text(unit, operands)
  local after = before_comma:match(operands)
  if not after then
    return unit:error "expected two texts with a comma between them"
  end
  return operands:sub(1, after - 2):match "^%s*(.-)%s*$" == operands:match("^%s*(.*)", after)
end

local two_strings =
  grammar.compiled(grammar.raw_string * grammar.blanks * "," * grammar.blanks * grammar.raw_string * -1)

---@type tideasm.Condition
local function is_same_string(unit, operands)
  local first, second = two_strings:match(operands)
  if not first then
    return unit:error 'expected two strings in quotes: "one", "other"'
  end
  return first == second
end

---@type table<string, tideasm.Condition>
return {
  [".if"] = is_nonzero,
  [".elseif"] = is_nonzero,
  [".ifne"] = is_nonzero,
  [".ifeq"] = negated(is_nonzero),
  [".iflt"] = is_negative,
  [".ifge"] = negated(is_negative),
  [".ifgt"] = is_positive,
  [".ifle"] = negated(is_positive),
  [".ifdef"] = is_defined,
  [".ifndef"] = negated(is_defined),
  [".ifnotdef"] = negated(is_defined),
  [".ifb"] = is_blank,
  [".ifnb"] = negated(is_blank),
  [".ifc"] = is_same_text,
  [".ifnc"] = negated(is_same_text),
  [".ifeqs"] = is_same_string,
  [".ifnes"] = negated(is_same_string),
}
