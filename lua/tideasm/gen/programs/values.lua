-- The data of programs: numbers of each type, many of them at its edges.

local values = {}

---@class tideasm.programs.Type
---@field bits integer  of one element
---@field draw fun(random: tideasm.gen.Random): integer  the bits of an element

local TURNING_BITS = { 0, 1, 4, 5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 63 }

---@param bits integer
---@return tideasm.programs.Type
local function integers(bits)
  local function draw(random)
    local roll = random:integer(1, 8)
    if roll <= 3 then
      local power = (1 << random:pick(TURNING_BITS) % bits) - random:integer(0, 1)
      return random:one_in(3) and -power or power
    end
    return roll <= 5 and random:integer(0, 70) or random:bits()
  end
  return { bits = bits, draw = draw }
end

---@param bits integer
---@param fraction_bits integer
---@return tideasm.programs.Type any  zeros, denormals, infinities, NaNs, ties, the ends of integers, and plain numbers
---@return tideasm.programs.Type plain  with so few edges that most sums of many products have none
---@return tideasm.programs.Type small  whole numbers from -3 to 3, whose sums of products are exact in any order
---@return tideasm.programs.Type angle  below 256
local function floats(bits, fraction_bits)
  local top, half = (1 << bits - 1 - fraction_bits) - 1, 1 << fraction_bits - 1
  local bias, ones = top // 2, 2 * half - 1
  local exponents = { 0, 0, 0, 1, bias - 1, bias, bias + 1, top - 1, top, top, top }
  for _, power in ipairs { -25, -15, -14, 7, 8, 15, 16, fraction_bits, 31, 32 } do
    exponents[#exponents + 1] = bias + power > 0 and bias + power < top and bias + power or nil
  end
  local function signed(random, magnitude)
    return random:integer(0, 1) << bits - 1 | magnitude
  end
  local function draw_edge(random)
    local fraction = random:pick { 0, 0, 1, half, ones, random:bits() & ones }
    return random:one_in(5) and random:bits() or signed(random, random:pick(exponents) << fraction_bits | fraction)
  end
  local function draw_plain(random)
    local cleared = random:one_in(2) and random:integer(0, fraction_bits) or 0
    local exponent = bias + random:integer(-7, 7)
    return signed(random, exponent << fraction_bits | (random:bits() & ones) >> cleared << cleared)
  end
  local function mixed(edges_in_200)
    local function draw(random)
      return (random:integer(1, 200) <= edges_in_200 and draw_edge or draw_plain)(random)
    end
    return { bits = bits, draw = draw }
  end
  local whole = { bias << fraction_bits, bias + 1 << fraction_bits, bias + 1 << fraction_bits | half }
  local function draw_small(random)
    return random:one_in(7) and 0 or signed(random, random:pick(whole))
  end
  return mixed(125), mixed(3), { bits = bits, draw = draw_small }, mixed(0)
end

---@param bits integer
---@param choices integer[]
---@return tideasm.programs.Type
local function one_of(bits, choices)
  local function draw(random)
    return random:pick(choices)
  end
  return { bits = bits, draw = draw }
end

---@type table<string, tideasm.programs.Type>
local TYPES = {
  b8 = integers(8),
  b16 = integers(16),
  b32 = integers(32),
  b64 = integers(64),
  -- From a half to 4, as an fp8 and as a bf8.
  small_f8 = one_of(8, { 0, 0x38, 0x3c, 0x40, 0x44, 0xb8, 0xbc, 0xc0, 0xc4 }),
  scale = one_of(8, { 126, 127, 128 }),
  -- Two places out of four, of which the first is less.
  sparse_index = one_of(4, { 0x4, 0x8, 0x9, 0xc, 0xd, 0xe }),
}
TYPES.f16, TYPES.plain_f16, TYPES.small_f16, TYPES.angle_f16 = floats(16, 10)
TYPES.bf16, TYPES.plain_bf16, TYPES.small_bf16 = floats(16, 7)
TYPES.f32, TYPES.plain_f32, TYPES.small_f32, TYPES.angle_f32 = floats(32, 23)
TYPES.plain_f8 = select(2, floats(8, 2))
TYPES.f64, TYPES.plain_f64, TYPES.small_f64 = floats(64, 52)

-- An operand of plain bits may hold anything.
local IN_PLAIN_BITS = { "b32", "b32", "b32", "b32", "b16", "b8", "f32", "f16", "bf16" }

---The type of the data to give an operand.
---@param slot tideasm.Slot
---@param random tideasm.gen.Random
---@return string
function values.type_for(slot, random)
  local element = slot.type:gsub("^v2", "")
  if slot.is_float then
    return element
  elseif element:find "16$" then
    return element:find "^[iu]" and "b16" or random:pick { "b16", "f16" }
  elseif slot.type_bits == 64 then
    return "b64"
  end
  return element:find "^[iu]" and "b32" or random:pick(IN_PLAIN_BITS)
end

---The type of the data to give a sum of products.
---@param element string  as a matrix has it
---@param may_round boolean?
---@return string
function values.term_type(element, may_round)
  local kind = may_round and "plain_" or "small_"
  local name = kind .. element:gsub("^x", "")
  return TYPES[name] and name or element:find "^i" and "b32" or kind .. "f8"
end

---One dword full of elements, or the two of an element of 64 bits.
---@param name string  of a type
---@param random tideasm.gen.Random
---@return integer[]
function values.draw(name, random)
  local type, bits = TYPES[name], 0
  for at = 0, 31, type.bits do
    bits = bits | (type.draw(random) & ~(-1 << type.bits)) << at
  end
  return { bits & 0xffffffff, type.bits == 64 and bits >> 32 or nil }
end

---The bits of the lanes that are on.
---@param lanes integer
---@param random tideasm.gen.Random
---@return integer
function values.lane_mask(lanes, random)
  local lane, any = 1 << random:integer(0, lanes - 1), random:bits()
  return random:pick { any, any, any, any & random:bits(), lane, ~lane, lane - 1, 0 } & ~(-1 << lanes)
end

return values
