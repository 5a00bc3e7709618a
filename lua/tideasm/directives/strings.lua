-- The grammar of a string with escapes. From the opening quote, it captures the bytes and the position where it stops:
-- at the closing quote, at an unknown escape, or at the end of the text.

local lpeg = require "lpeg"

local C, P, R, S = lpeg.C, lpeg.P, lpeg.R, lpeg.S

local function byte_in_base(base)
  return function(digits)
    return string.char(tonumber(digits:sub(-3), base) & 0xff)
  end
end

local digit = R "07"
local octal = (R "03" * digit * digit + digit * digit ^ -1 * -digit) / byte_in_base(8)
local hexadecimal = S "xX" / "" * (R("09", "af", "AF") ^ 1 / byte_in_base(16))
local named = C(S "bfnrt") / { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local escape = P "\\" / "" * (octal + hexadecimal + named + S '"\\')

return require("tideasm.directives.grammar").compiled('"' * lpeg.Cs(((1 - S '"\\') ^ 1 + escape) ^ 0) * lpeg.Cp())
