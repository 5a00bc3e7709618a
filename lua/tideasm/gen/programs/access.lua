-- Draws what a memory instruction shows of its access: its offsets, and how it uses a buffer.

local resources = require "tideasm.gen.programs.resources"

---@class tideasm.programs.Access
---@field memory tideasm.MemoryAccess
---@field is_scalar boolean
---@field type string  of the data
---@field stride integer  between the places of the lanes
---@field offset integer  that the instruction holds, in bytes
---@field operand integer  the same, as a scalar access has it among its operands
---@field modifiers table<string, string|false>
---@field second integer?  the bytes from the first address to the second, if it has two
---@field is_second_in_address boolean?  that distance is in the high bits of the address
---@field resource tideasm.programs.Resource?

local FLOAT_ELEMENTS = { ["2_f16"] = "f16", ["2_bf16"] = "bf16" }
local PLACES_APART = 64

---@param memory tideasm.MemoryAccess
---@return string
local function type_of(memory)
  local bits = memory.size == 8 and 64 or 32
  return FLOAT_ELEMENTS[memory.element] or (memory.element == "float" and "f" or "b") .. bits
end

---@param self tideasm.programs.Access
---@param random tideasm.gen.Random
local function draw_two_offsets(self, random)
  local unit = self.memory.stride_64 and PLACES_APART or 1
  local first, swapped = random:integer(0, self.memory.stride_64 and 3 or 100), random:integer(0, 1)
  local offsets = { first, first + PLACES_APART // unit }
  self.offset, self.second = first * unit * self.stride, PLACES_APART * self.stride
  self.modifiers = { offset0 = "offset0:" .. offsets[1 + swapped], offset1 = "offset1:" .. offsets[2 - swapped] }
end

---The offset holds a signed number of dwords to the source, unless its top bit is set.
---@param self tideasm.programs.Access
---@param random tideasm.gen.Random
local function draw_source_offset(self, random)
  self.offset, self.second = 0, random:pick { 1, -1 } * PLACES_APART * self.stride
  self.is_second_in_address = random:one_in(3)
  self.modifiers.offset = "offset:" .. (self.is_second_in_address and 0x8000 or self.second // 4 & 0x7fff)
end

---@param self tideasm.programs.Access
---@param resource tideasm.programs.Resource
---@param random tideasm.gen.Random
local function use_resource(self, resource, random)
  local memory, format, modifiers = self.memory, resource.format, self.modifiers
  self.resource = resource
  if memory.format then
    self.type = (format.number:find "INT" and "b" or "f") .. (memory.d16 and 16 or 32)
    modifiers.format = "format:" .. format.in_instruction
  elseif resource.interleaved then
    self.offset, self.stride = self.offset % 8, 16
    modifiers.offset = self.offset > 0 and "offset:" .. self.offset
  end
  modifiers.idxen = resource.has_index and "idxen" or false
  modifiers.offen = (not (resource.has_index or resource.adds_lane) or random:one_in(2)) and "offen"
end

---@param pattern tideasm.gen.Pattern
---@return boolean
local function has_offset(pattern)
  for _, list in ipairs { pattern.modifiers, pattern.slots } do
    for _, item in ipairs(list) do
      if item.name == "offset" or item.name == "unsigned_offset" then
        return true
      end
    end
  end
  return false
end

---@param pattern tideasm.gen.Pattern
---@param does tideasm.Semantics
---@param random tideasm.gen.Random
---@return tideasm.programs.Access
return function(pattern, does, random)
  local catalog, memory = pattern.catalog, assert(does.memory)
  local stride = (memory.format or memory.size == 12) and 16 or assert(memory.size)
  -- On gfx11 an address in scratch is swizzled wrongly if adding its VGPR carries out of the low two bits.
  local alignment = math.min(math.max(stride, (memory.lds or memory.space == "scratch") and 4 or 1), 16)
  local offset = alignment * random:integer(0, memory.space == "scratch" and 6 or 15)
  if not has_offset(pattern) or memory.space == "flat" and catalog.target.features.flat_offset_bug then
    offset = 0
  elseif memory.space == "global" and does.class == "vmem" and not memory.lds and random:one_in(3) then
    offset = -offset
  end
  local self = { memory = memory, is_scalar = does.class == "smem", stride = stride, offset = offset }
  self.type, self.modifiers = type_of(memory), { offset = offset ~= 0 and "offset:" .. offset }
  self.operand = pattern.form.format:find "^smrd" and offset // 4 or offset
  if memory.two then
    draw_two_offsets(self, random)
  elseif memory.src2 then
    draw_source_offset(self, random)
  elseif memory.space == "buffer" then
    use_resource(self, resources.draw(catalog, does, random), random)
  end
  return self
end
