-- The conversions that scale, round stochastically, or have a float of 8 bits or fewer on one side. They are one
-- regular family, and a row's name says which member it is:
--
--   v_cvt_[scalef32_ | scale_][sr_][pk_ | pkCOUNT_ | 2xpk16_]RESULT_SOURCE
--
-- The operands are the result, one source or two whose values alternate, the seed, and the scale.
local conversions = {}

-- stylua: ignore start
-- A row says fp8 or bf8, and the target or a modifier may make that one of the three that follow.
conversions.types = {
  "none", "f32", "f16", "bf16", "fp8", "bf8", "fp8_fnuz", "bf8_fnuz", "e5m3", "fp6", "bf6", "fp4", "e8m0",
}

conversions.scales = {
  "none",
  "exponent", -- of an f32 in the same lane
  "byte",     -- an e8m0, whose lane and byte scale_sel picks
}
-- stylua: ignore end

---@class isa.Conversion
---@field to string
---@field from string
---@field count integer of the values in a lane
---@field scale string? widening multiplies by it, and narrowing divides
---@field is_stochastic boolean

local SCALES = { scalef32 = "exponent", scale = "byte" }
local COUNTS = { pk = 2, pk8 = 8, pk16 = 16, pk32 = 32, ["2xpk16"] = 32 }

---@param row isa.Row
---@return isa.Conversion? nil if the row is not of the family
function conversions.of(row)
  local words, to, from = row.name:match "^v_cvt(.*)_(b?fp?%d+)_(b?fp?%d+)$"
  if not words then
    return nil
  end
  local conversion = { to = to, from = from, count = 1, is_stochastic = false }
  for word in words:gmatch "%w+" do
    conversion.count = COUNTS[word] or conversion.count
    conversion.scale = SCALES[word] or conversion.scale
    conversion.is_stochastic = conversion.is_stochastic or word == "sr"
  end
  local is_small = to:find "%a[468]$" or from:find "%a[468]$"
  return (is_small or conversion.is_stochastic) and conversion or nil
end

return conversions
