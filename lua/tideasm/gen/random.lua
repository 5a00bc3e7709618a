-- Seeded random numbers (SplitMix64) that are the same everywhere, and leave math.random alone.

---@class tideasm.gen.Random
---@field package state integer
local Random = {}
Random.__index = Random

---@param least integer
---@param most integer
---@return integer
function Random:integer(least, most)
  local bits = self.state + 0x9e3779b97f4a7c15
  self.state = bits
  bits = (bits ~ bits >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return least + ((bits ~ bits >> 31) >> 1) % (most - least + 1)
end

---@param chances integer
---@return boolean
function Random:one_in(chances)
  return self:integer(1, chances) == 1
end

---@generic T
---@param list T[]
---@return T  nil if it is empty
function Random:pick(list)
  return list[1] and list[self:integer(1, #list)]
end

---@return integer  of 64 bits
function Random:bits()
  return self:integer(0, 0xffffffff) << 32 | self:integer(0, 0xffffffff)
end

---@param seed integer
---@return tideasm.gen.Random
return function(seed)
  return setmetatable({ state = seed }, Random)
end
