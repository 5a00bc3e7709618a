-- Finds a swizzle without bank conflicts. A swizzle has, for each high bit of an offset in the tile, the bits below it
-- that it flips. It moves chunks of 16 or 8 bytes as a whole.

local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"

local swizzle = {}

local FIRST_BIT, WIDEST_BANKS = 128, 256

---One instruction's way through the tile.
---@class tideasm.std.Pattern
---@field direction "load"|"store"
---@field size integer  the bytes of a lane
---@field steps integer[]  the offset that each bit of a lane's number adds

---@param flips table<integer, integer>
---@param offset integer
---@return integer
function swizzle.apply(flips, offset)
  local moved, high = offset, offset & -FIRST_BIT
  while high ~= 0 do
    local bit = high & -high
    moved, high = moved ~ (flips[bit] or 0), high ~ bit
  end
  return moved
end

---The offset that `apply` takes to this one.
---@param flips table<integer, integer>
---@param moved integer
---@return integer
function swizzle.undo(flips, moved)
  -- Only the first bit both flips others and is flipped.
  local offset = swizzle.apply(flips, moved & ~FIRST_BIT) ~ moved & FIRST_BIT
  return offset ~ (offset & FIRST_BIT ~= 0 and flips[FIRST_BIT] or 0)
end

---The lanes of a phase are closed under exclusive or, and the other phases are its translations. So an access is free
---of conflicts if no lane of the first phase has lane 0's bank at another address.
---@param patterns tideasm.std.Pattern[]
---@return table<integer, { offset: integer, banks: integer }[]>  those lanes, by the highest bit of their offset
local function rivals_of(patterns)
  local rivals = {}
  for _, pattern in ipairs(patterns) do
    local size = math.max(pattern.size, 4)
    local phases = target.lds_phases[pattern.direction][size // 4]
    for lane = 1, machine.wave_size - 1 do
      local offset = phases[1] >> lane & 1 == 1 and layout.at(pattern.steps, lane) & -size or 0
      if offset >= FIRST_BIT then
        local highest = layout.power_below(offset)
        rivals[highest] = rivals[highest] or {}
        table.insert(rivals[highest], { offset = offset, banks = 4 * phases.banks - size })
      end
    end
  end
  return rivals
end

-- A search that has taken this many steps would hardly find a swizzle.
local MOST_TRIES = 2000

---@param patterns tideasm.std.Pattern[]
---@param size integer  of the tile, in bytes
---@param chunk integer
---@return table<integer, integer>?  nil if there is none
function swizzle.find(patterns, size, chunk)
  local rivals, flips, tries = rivals_of(patterns), {}, 0
  local function is_apart(bit)
    for _, rival in ipairs(rivals[bit] or {}) do
      if swizzle.apply(flips, rival.offset) & rival.banks == 0 then
        return false
      end
    end
    return true
  end
  local function search(bit)
    if bit >= size then
      return true
    end
    for flipped = 0, math.min(bit, WIDEST_BANKS) - 1, chunk do
      flips[bit], tries = flipped, tries + 1
      if tries < MOST_TRIES and is_apart(bit) and search(2 * bit) then
        return true
      end
    end
    return false
  end
  return search(FIRST_BIT) and flips or nil
end

return swizzle
