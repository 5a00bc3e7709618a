-- Running out of memory, which any call may do. Code that catches errors must not take it for a fault of the input.

local memory = {}

local EXHAUSTED = "not enough memory"

---The text of what was raised. LPeg puts its caller's line before a lack of memory, which is of no use to anyone.
---@param problem any
---@return string
function memory.describe(problem)
  local text = tostring(problem)
  return text:sub(-#EXHAUSTED) == EXHAUSTED and text:find "^<%l+>" and EXHAUSTED or text
end

---Raises again what was caught, if it is a lack of memory.
---@param problem any
function memory.pass_on(problem)
  if problem == EXHAUSTED then
    error(problem, 0)
  end
end

return memory
