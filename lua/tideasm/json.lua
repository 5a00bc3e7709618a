-- Writes JSON. Members come in the order of their names, and an empty table is a list.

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

return { encode = encode }
