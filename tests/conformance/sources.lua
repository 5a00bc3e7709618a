-- The sources of the kernels in kernels/: each pair of a type's edge values, and then seeded random ones.
local sources = { ITEMS = 2048 }

local MANTISSA_BITS = { [16] = 10, [32] = 23, [64] = 52 }

---@class conformance.Type
---@field width integer of an element, in bits
---@field count integer of elements
---@field size integer in bytes
---@field format string of an element's bits, for string.pack
---@field mantissa integer? its bits, if the elements are floats

---@param name string such as "u32" or "f16x2"
---@return conformance.Type
function sources.type(name)
  local kind, width, count = name:match "^(%a)(%d+)x?(%d*)$"
  width, count = tonumber(width), tonumber(count) or 1
  local mantissa = kind == "f" and MANTISSA_BITS[width] or nil
  return { width = width, count = count, size = width * count // 8, format = "<I" .. width // 8, mantissa = mantissa }
end

local function ones(count)
  return (1 << count) - 1
end

---@param type conformance.Type
---@param bits integer
---@return boolean
function sources.is_nan(type, bits)
  return type.mantissa ~= nil and bits & ones(type.width - 1) > ones(type.width - 1) - ones(type.mantissa)
end

local function integer_edges(type)
  local top, half = 1 << type.width - 1, 1 << type.width // 2
  -- stylua: ignore
  return {
    0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, -1, -2, -3, -128, top, top - 1, top + 1, top >> 1,
    half, half - 1, half + 1, half >> 1, -half, 0xffffff, 0x1000001, 0x5555555555555555, 0x20000000000001,
  }
end

local function float_edges(type)
  local unit, sign = 1 << type.mantissa, 1 << type.width - 1
  local infinity = sign - unit
  local one = infinity >> 1 & -unit
  local edges = {}
  -- stylua: ignore
  for _, magnitude in ipairs {
    0, 1, unit - 1, unit, one - unit - 1, one - unit, one, one + 1, one + unit // 2, one + unit + unit // 4,
    one + unit + unit // 2, one + type.mantissa * unit - 1, one + 15 * unit, infinity - 1, infinity,
    infinity + unit // 2,
  } do
    table.insert(edges, magnitude)
    table.insert(edges, sign | magnitude)
  end
  return edges
end

local function random_integer(type)
  local bits = math.random(0)
  local short = bits >> 64 - math.random(type.width)
  return ({ bits, short, -short })[math.random(3)]
end

-- Most are of a size where sums and conversions are interesting, and some have few digits, which makes ties.
local function random_float(type)
  local bits, kind = math.random(0), math.random(4)
  if kind > 1 then
    local field = ones(type.width - 1 - type.mantissa)
    local spread = math.min(field // 2, kind == 2 and 66 or 6)
    bits = bits & ~(field << type.mantissa) | field // 2 + math.random(-spread, spread) << type.mantissa
  end
  if math.random(3) == 1 then
    bits = bits & ~ones(math.random(type.mantissa))
  end
  -- C does not say what becomes of a signalling NaN.
  return sources.is_nan(type, bits) and bits | 1 << type.mantissa - 1 or bits
end

---All the values of a, then those of b, then those of c.
---@param name string
---@param seed integer
---@return string bytes
function sources.make(name, seed)
  math.randomseed(seed)
  local type, parts = sources.type(name), {}
  local edges = (type.mantissa and float_edges or integer_edges)(type)
  local random = type.mantissa and random_float or random_integer
  for source = 1, 3 do
    for item = 0, sources.ITEMS - 1 do
      for element = 0, type.count - 1 do
        local edge = ({ item, item // #edges, math.random(#edges) })[source] + 5 * source * element
        local bits = item < #edges * #edges and edges[edge % #edges + 1] or random(type)
        table.insert(parts, type.format:pack(bits & ones(type.width)))
      end
    end
  end
  return table.concat(parts)
end

return sources
