-- Reads a floating number among a directive's operands.

---@param text string  a decimal number
---@return string  its digits from the first to the last that is not 0
local function significant_digits(text)
  return (text:match("^[%d.]*"):gsub("%.", ""):match "^0*(.-)0*$")
end

---Rounds to an f32. A number that became an f64 just halfway between two of them is decided by its own digits.
---@param number number
---@param text string
---@return integer
local function f32_bits(number, text)
  local below = string.unpack("<I4", string.pack("<f", number * (1 - 2 ^ -52)))
  local above = string.unpack("<I4", string.pack("<f", number * (1 + 2 ^ -52)))
  if below ~= above and not text:find "x" then
    local written, exact = significant_digits(text), significant_digits(("%.99e"):format(number))
    local nearest = string.unpack("<f", string.pack("<I4", below)) + string.unpack("<f", string.pack("<I4", above))
    if number == nearest / 2 and written ~= exact then
      return written < exact and below or above
    end
  end
  return (string.unpack("<I4", string.pack("<f", number)))
end

---@param reader tideasm.Operands
---@param size 4|8
---@return integer bits
return function(reader, size)
  local sign_bit = 1 << 8 * size - 1
  local sign = reader:take "^([+-])%s*()" == "-" and sign_bit or 0
  local text = (reader:take "^([%w.][%w.+-]*)%s*()" or reader:fail() or "0"):lower()
  if text == "nan" then
    return sign | sign_bit - 1
  end
  local number = (text == "inf" or text == "infinity") and math.huge
    or (text:find "^0x.*p" or not text:find "x") and tonumber(text:find "^%d+$" and text .. "." or text)
  if not number then
    return reader:fail(("'%s' is not a floating number, such as 1.5, 2e-3, 0x1.8p3, inf or nan"):format(text)) or 0
  end
  return sign | (size == 4 and f32_bits(number, text) or string.unpack("<i8", string.pack("<d", number)))
end
