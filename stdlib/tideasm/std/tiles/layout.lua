-- Layouts. A place in a tile is one integer, with the row above the column. Each bit of a work-item's id, and each bit
-- of the number of an item in its registers, has a step; an element lies at the exclusive or of the steps of its bits.

local machine = require "tideasm.std.machine"

local layout = {}

---The step from one row to the next.
layout.ROW = 1 << 20

---The elements along k that share a scale.
layout.SCALED = 32

---@type table<string, integer>
layout.BITS = { f32 = 32, i32 = 32, u32 = 32, f16 = 16, bf16 = 16, fp8 = 8, bf8 = 8, i8 = 8, u8 = 8, mxfp4 = 4 }

---The bytes of an item, which is one element, or two of 4 bits.
---@param type string
---@return integer
function layout.bytes(type)
  return (layout.BITS[type] + 7) // 8
end

---The greatest power of two that is no more than a number from 1 on.
---@param number integer
---@return integer
function layout.power_below(number)
  while number & number - 1 ~= 0 do
    number = number & number - 1
  end
  return number
end

---@param number integer
---@return integer
function layout.nearest_power(number)
  local below = layout.power_below(number)
  return 2 * number >= 3 * below and 2 * below or below
end

---@param place integer
---@return integer
function layout.row(place)
  return place // layout.ROW
end

---@param place integer
---@return integer
function layout.column(place)
  return place % layout.ROW
end

---@param name any
---@return string
function layout.type(name)
  name = name == "int8" and "i8" or name
  if not layout.BITS[name] then
    machine.fail("a type is f32, i32, u32, f16, bf16, fp8, bf8, i8, u8 or mxfp4, not %s", name)
  end
  return name
end

---@param steps integer[]
---@param number integer
---@return integer
function layout.at(steps, number)
  local place, bit = 0, 1
  while number ~= 0 and steps[bit] do
    place, number, bit = place ~ (number & 1) * steps[bit], number >> 1, bit + 1
  end
  return place
end

---`at` for every number, in a list from 0.
---@param steps integer[]
---@return table<integer, integer>
function layout.all(steps)
  local places = { [0] = 0 }
  for bit = 1, #steps do
    local half, step = 1 << bit - 1, steps[bit]
    for number = 0, half - 1 do
      places[half + number] = places[number] ~ step
    end
  end
  return places
end

---@param steps integer[]
---@param change fun(step: integer): integer
---@return integer[]
function layout.map(steps, change)
  local changed = {}
  for bit = 1, #steps do
    changed[bit] = change(steps[bit])
  end
  return changed
end

---The bits that any of the steps has.
---@param steps integer[]
---@return integer
function layout.mask(steps)
  local mask = 0
  for bit = 1, #steps do
    mask = mask | steps[bit]
  end
  return mask
end

---Adds the steps that count from one power of two up to another.
---@param steps integer[]
---@param from integer
---@param past integer
---@return integer[] steps
function layout.count(steps, from, past)
  while from < past do
    steps[#steps + 1], from = from, 2 * from
  end
  return steps
end

---A side of a tile, which must be a power of two.
---@param what string
---@param size any
---@param least integer
---@param why string?  what asks for the least
---@return integer
function layout.side(what, size, least, why)
  size = machine.whole(what, size, 1, 1 << 16)
  local nearest = math.max(least, layout.nearest_power(size))
  if size ~= nearest then
    local rule = size < least and why and ("at least %d, %s"):format(least, why) or "a power of two"
    machine.fail("%s must be %s; the nearest to %d is %d", what, rule, size, nearest)
  end
  return size
end

return layout
