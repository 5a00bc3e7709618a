-- .if and its kin, as they are met in plain text. In a compiled body they are Lua's own `if`.

local conditions = require "tideasm.macro.conditions"

---@class tideasm.Conditional  one whose live branch is being assembled
---@field line integer
---@field depth integer  of the frame that it stands in
---@field taken boolean?  one of its branches was live
---@field has_else boolean?

---Takes in a .elseif, .else or .endif, and returns whether the text after it is live.
---@param driver tideasm.Driver
---@param word string
---@param operands string
---@return boolean
local function divide(driver, word, operands)
  local unit, open = driver.unit, driver.conditionals
  local conditional = open[#open]
  if word ~= ".elseif" then
    driver:expect_no_operands(word, operands)
  end
  if word == ".endif" then
    open[#open] = nil
    return true
  elseif conditional.has_else then
    unit:error(("%s cannot follow the .else of the .if on line %d"):format(word, conditional.line))
    return false
  end
  conditional.has_else = word == ".else"
  if conditional.taken then
    return false
  end
  conditional.taken = word == ".else" or driver:interpolate(operands) and conditions[word](unit, operands) or false
  return conditional.taken
end

---Skips dead branches, up to a live one or past the .endif.
---@param driver tideasm.Driver
local function skip(driver)
  repeat
    local word, operands = driver:skim_block ".if"
  until not word or divide(driver, word, operands)
end

---@param driver tideasm.Driver
return function(driver)
  local unit, open = driver.unit, driver.conditionals

  for word, is_true in pairs(conditions) do
    driver:directive(word, function(_, operands)
      local taken = is_true(unit, operands)
      open[#open + 1] = { line = unit.expansion:where(), depth = unit.expansion:depth(), taken = taken }
      if not taken then
        skip(driver)
      end
    end)
  end

  for _, word in ipairs { ".elseif", ".else", ".endif" } do
    driver:directive(word, function(_, operands)
      if not open[1] or open[#open].depth ~= unit.expansion:depth() then
        unit:error(("%s has no .if before it"):format(word))
      elseif not divide(driver, word, operands) then
        skip(driver)
      end
    end)
  end
end
