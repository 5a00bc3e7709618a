-- The value of a ${...}, and its text in the line.

local interpolation = {}

local KEPT_TAIL = 16

---Raises an error unless the expression has a value that can stand in a line.
---@param session tideasm.Session
---@param expression string
---@return number|string
function interpolation.evaluate(session, expression)
  local value = session:load_expression(expression)()
  local kind = type(value)
  if kind == "number" and value - value == 0 then
    return value
  elseif kind == "boolean" then
    return value and 1 or 0
  elseif kind == "string" and value:find "[\0\r\n]" then
    error(("${%s} has more than one line; use asm() in a .lua block for that"):format(expression), 0)
  elseif kind == "string" or kind == "userdata" then
    return tostring(value)
  end
  local found = (kind == "number" or kind == "nil") and tostring(value) or "a " .. kind
  error(("${%s} is %s, but a line takes a finite number, a register or a string"):format(expression, found), 0)
end

---@param statement string
---@return string
local function without_labels(statement)
  local at, after = 1, 1
  while after do
    at, after = after, statement:match("^%s*[%w_.$]+%s*:()", after)
  end
  return statement:sub(at)
end

---The start of a statement, with its middle cut down to what is_whole_operand looks for. So a line of many ${...} takes
---no time with the square of its length.
---@param before string
---@return string
function interpolation.abridged(before)
  if #before < 4 * KEPT_TAIL then
    return before
  end
  before = without_labels(before):gsub("%s+", " ")
  local word, middle = before:sub(1, -KEPT_TAIL - 1):match "^( ?[%w_.$]+[ ,])(.*)"
  return word and word .. (middle:match "^.*([][])" or "") .. before:sub(-KEPT_TAIL) or before
end

---Whether what stands between these is all of an operand or of a macro's argument, give or take a sign or lit().
---Anywhere else a number is an index, an offset, a count or a term of an expression, which are all integers.
---@param before string
---@param after string
---@return boolean
local function is_whole_operand(before, after)
  before = without_labels(before)
  if before:find "^%s*%." or before:find "%[[^%]]*$" then
    return false
  end
  before = before:gsub("%-$", "")
  if before:find "lit%(%s*$" or before:find "lit64%(%s*$" then
    return after:find "^%s*%)" ~= nil
  end
  local starts = before:find ",%s*$" or before:find "[%w_%])]%s+$"
  return starts ~= nil and (after:find "^%s*$" or after:find "^%s*[,;]" or after:find "^%s+[%w_$]") ~= nil
end

---The shortest text that reads back as exactly this float.
---@param number number
---@return string
local function float_text(number)
  local text
  for digits = 15, 17 do
    text = ("%." .. digits .. "g"):format(number)
    if tonumber(text) == number then
      break
    end
  end
  return text:find "[.e]" and text or text .. ".0"
end

---@param value number|string
---@param before string?
---@param after string
---@return string
function interpolation.text(value, before, after)
  if type(value) == "string" or math.type(value) == "integer" then
    return tostring(value)
  end
  local whole = math.tointeger(value)
  if whole and not (before and is_whole_operand(before, after)) then
    return tostring(whole)
  end
  return float_text(value)
end

return interpolation
