-- What the formats of the vector ALU share.
local accepts = require("isa.operands").accepts
local vocabulary = require "isa.tools.vocabulary"
local with = require("isa.tools.dsl").with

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

---An opcode that gfx8 and gfx9 have elsewhere, with any later changes.
---@param usual integer
---@param gfx8 integer|table|false
---@param later table?
---@return table
function vector.moved(usual, gfx8, later)
  return with({ gfx6 = usual, gfx8 = gfx8, gfx10 = usual }, later or {})
end

return vector
