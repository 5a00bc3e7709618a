-- Writes and reads JSON. Members are written in the order of their names, and an empty table as a list.

local lpeg = require "lpeg"
local memory = require "tideasm.driver.memory"
local sorted_keys = require "tideasm.sorted_keys"

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }
for code = 0, 127 do
  local char = string.char(code)
  ESCAPES[char] = ESCAPES[char] or (code < 32 or code == 127) and ("\\u%04x"):format(code) or nil
end

---JSON is UTF-8, so each byte that is not becomes U+FFFD.
---@param text string
---@return string
local function valid_utf8(text)
  local parts, from = {}, 1
  while true do
    local length, bad = utf8.len(text, from)
    if length then
      return table.concat(parts) .. text:sub(from)
    end
    parts[#parts + 1], from = text:sub(from, bad - 1) .. "\u{fffd}", bad + 1
  end
end

---@param value string|integer|boolean|table
---@return string
local function encode(value)
  if type(value) == "string" then
    return '"' .. (utf8.len(value) and value or valid_utf8(value)):gsub('[\0-\31"\\\127]', ESCAPES) .. '"'
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts, is_list = {}, value[1] ~= nil or next(value) == nil
  for i, item in ipairs(is_list and value or sorted_keys(value)) do
    parts[i] = is_list and encode(item) or encode(item) .. ":" .. encode(value[item])
  end
  return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local DOCUMENT
do
  local P, R, S, V, C = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.C
  local space, digits, hex = S " \t\r\n" ^ 0, R "09" ^ 1, R("09", "af", "AF")
  local unit = "\\u" * C(hex * hex * hex * hex) / function(text)
    return tonumber(text, 16)
  end
  local pair = #("\\u" * S "dD" * S "89abAB")
    * unit
    * unit
    / function(high, low)
      return 0x10000 + (high % 0x400 << 10) + low % 0x400
    end
  local letter = P "\\" / "" * (S '"\\/' + S "bfnrt" / { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" })
  local text = '"' * lpeg.Cs(((pair + unit) / utf8.char + letter + (1 - S '"\\')) ^ 0) * '"'
  -- An integer from 2^63 on keeps its bits, as in an expression of the assembler.
  local integer = lpeg.Cmt(C(P "-" ^ -1) * C(digits) * -S ".eE", function(_, _, sign, written)
    local value = tonumber(written, 10)
    local most = sign == "-" and "9223372036854775808" or "18446744073709551615"
    return #written < #most or #written == #most and written <= most, sign == "-" and -value or value
  end)
  local float = P "-" ^ -1 * digits * ("." * digits) ^ -1 * (S "eE" * S "+-" ^ -1 * digits) ^ -1 / tonumber
  local function listed(item)
    return (item * ("," * item) ^ 0) ^ -1 * space
  end
  DOCUMENT = P {
    space
      * (text + integer + float + "true" * lpeg.Cc(true) + "false" * lpeg.Cc(false) + V "list" + V "object")
      * space,
    list = "[" * lpeg.Ct(listed(V(1))) * "]",
    object = "{" * lpeg.Cf(lpeg.Ct "" * listed(lpeg.Cg(space * text * space * ":" * V(1))), rawset) * "}",
  } * -1
end

---@param text string
---@return any  nil if it is no JSON, has a null, or is nested too deep
local function decode(text)
  local is_read, value = memory.try(DOCUMENT.match, DOCUMENT, text)
  return is_read and value or nil
end

return { encode = encode, decode = decode }
