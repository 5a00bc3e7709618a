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
  if type(problem) == "string" and problem:sub(-#EXHAUSTED) == EXHAUSTED then
    error(EXHAUSTED, 0)
  end
end

---As pcall with one result, but a lack of memory is not caught.
---@param action function
---@return boolean is_done
---@return any  its result, or what was raised
function memory.try(action, ...)
  local is_done, result = pcall(action, ...)
  memory.pass_on(not is_done and result)
  return is_done, result
end

return memory
