-- What the formats of the vector ALU share.
local accepts = require("isa.operands").accepts
local vocabulary = require "isa.tools.vocabulary"

vocabulary.flags "clamp"
vocabulary.numbers("op_sel", "bit_list")
vocabulary.keyword("mul", { option = "omod", values = { { 1, 2, 0 }, { 4, 4, 2 } } })
vocabulary.keyword("div", { option = "omod", values = { { 1, 1, 0 }, { 2, 2, 3 } } })

local vector = {}

---What a source of a 64-bit encoding accepts.
---@param set isa.Set
---@return string
function vector.source(set)
  return accepts.sreg .. " vgpr inline" .. (set.features.vop3_literal and " literal" or "")
end

return vector
