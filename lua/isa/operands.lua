-- The types of operands, and the usual sets of things that an operand accepts.

---@class isa.Type
---@field name string
---@field bits integer
---@field kind "bits"|"unsigned"|"signed"|"float"
---@field floats "none"|"f16"|"bf16"|"f32"|"f64" the format in which a floating number is given to it

---@type isa.Type[]
local types = {}

---@param name string
---@param bits integer
---@param kind "bits"|"unsigned"|"signed"|"float"
---@param floats "none"|"f16"|"bf16"|"f32"|"f64"
local function type_(name, bits, kind, floats)
  table.insert(types, { name = name, bits = bits, kind = kind, floats = floats })
end

for bits, floats in ipairs { "f32", "f32", "f64" } do
  bits = 8 << bits
  type_("b" .. bits, bits, "bits", floats)
  type_("u" .. bits, bits, "unsigned", floats)
  type_("i" .. bits, bits, "signed", floats)
  type_("f" .. bits, bits, "float", bits == 16 and "f16" or floats)
end
type_("raw16", 16, "bits", "f16") -- no float, though llvm-mc reads its constants as an f16's
type_("bf16", 16, "float", "bf16")
-- A float that is given for a packed pair goes in its low half, as the format of the pair's elements.
type_("v2f16", 32, "float", "f16")
type_("v2bf16", 32, "float", "bf16")
type_("v2i16", 32, "bits", "f32")
type_("v2u16", 32, "bits", "f32")
for bits = 96, 1024, 32 do
  type_("b" .. bits, bits, "bits", "none")
end

-- An operand accepts a list of these words: the classes of special registers in registers.lua, and
--   sgpr (with the trap temporaries), vgpr, agpr    a register of that file
--   inline, literal                                 a number, in the source field or in a word after the instruction
--   immediate                                       a number that the field holds as it is
--   branch                                          with immediate: a label, as its distance in words
local classes =
  "sgpr vgpr agpr vcc special exec exec_hi m0 null supplied status lds_direct off inline literal immediate branch"

local accepts = {}
accepts.sdst = "sgpr vcc special exec exec_hi m0 null"
accepts.one_lane = "sgpr vcc special exec exec_hi null status" -- where a lane's value may be read to
accepts.sreg = accepts.sdst .. " supplied"
accepts.ssrc = accepts.sreg .. " inline literal"
accepts.src = accepts.ssrc .. " vgpr"

local type_named = {}
for _, type in ipairs(types) do
  type_named[type.name] = type
end

---How many registers an operand has, unless a sizing decides.
---@param operand isa.Operand
---@return integer
local function count(operand)
  return operand.count or (type_named[operand.type].bits + 31) // 32
end

return { count = count, type_named = type_named, types = types, classes = classes, accepts = accepts }
