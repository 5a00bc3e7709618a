-- Turns a format's bit fields, as they are on one instruction set, into C tables.
local c = require "isa.tools.ctables"
local dsl = require "isa.tools.dsl"
local sorted_keys = require "tideasm.sorted_keys"
local targets = require "isa.targets"

local MAX_PIECES = 4

local fields = c.array("Field", "fields")
fields:add "{0}" -- index 0 stands for no field

local layout = {}

---Lists the position of each bit of a field, from the least significant one.
---@param bits isa.Bits
---@return integer[]
function layout.positions(bits)
  local positions = {}
  for _, piece in ipairs(bits) do
    for at = piece[1], piece[1] + piece[2] - 1 do
      positions[#positions + 1] = at
    end
  end
  return positions
end

---The index in `isa_fields` of the field with these bits. No piece crosses from one word to the next.
---@param name string
---@param positions integer[]
---@return integer
function layout.field(name, positions)
  local pieces, low = {}, positions[1]
  for i, at in ipairs(positions) do
    if positions[i + 1] ~= at + 1 or at % 32 == 31 then
      local width = at - low + 1
      pieces[#pieces + 1] = ("{%#x, %d, %d, %d}"):format((1 << width) - 1 << low % 32, low // 32, low % 32, width)
      low = positions[i + 1]
    end
  end
  assert(#pieces <= MAX_PIECES, name .. " has too many pieces")
  local text = c.struct("name", c.string(name), "width", #positions, "piece_count", #pieces, "pieces", c.list(pieces))
  return fields:share { text }
end

---@class isa.Layout
---@field name string
---@field names string[] of its fields, in alphabetical order
---@field bits table<string, integer[]> the positions of each field
---@field constants table<string, integer>
---@field size integer in bytes
---@field indexes table<string, integer>
local Layout = {}
Layout.__index = Layout

local known = {}

---@param format isa.Format
---@param set isa.Set
---@return isa.Layout
function layout.of(format, set)
  known[format] = known[format] or {}
  if not known[format][set] then
    local self = setmetatable({ name = format.name, bits = {}, constants = {}, size = 4, indexes = {} }, Layout)
    for name, bits in pairs(dsl.resolve(format.fields, set)) do
      bits = dsl.resolve(bits, set)
      if bits then
        self.bits[name], self.constants[name] = layout.positions(bits), bits.value
        self.size = math.max(self.size, math.max(table.unpack(self.bits[name])) // 32 * 4 + 4)
      end
    end
    self.names = sorted_keys(self.bits)
    known[format][set] = self
  end
  return known[format][set]
end

---The bits that a reference names. It lists fields, or single bits of them as in "neg.1", from the low end.
---@param reference string
---@return integer[]
function Layout:positions(reference)
  if self.bits[reference] then
    return self.bits[reference]
  end
  local positions = {}
  for name, bit in reference:gmatch "([%w_]+)%.?(%d*)" do
    local all = self.bits[name] or error(("%s has no field '%s'"):format(self.name, name))
    local part = bit == "" and all or { all[tonumber(bit) + 1] }
    table.move(part, 1, #part, #positions + 1, positions)
  end
  self.bits[reference] = positions
  return positions
end

---@param reference string|false|nil
---@return integer? index in `isa_fields`
function Layout:field(reference)
  if not reference then
    return nil
  end
  if not self.indexes[reference] then
    self.indexes[reference] = layout.field(reference:match "[%w_]+", self:positions(reference))
  end
  return self.indexes[reference]
end

---@param reference string|false|nil
---@return integer? position of its one bit
function Layout:bit(reference)
  return reference and self:positions(reference)[1] or nil
end

---The words of an instruction that has only these fields, as a C initialiser.
---@param values table<string, integer>
---@return string
function Layout:words(values)
  local words = { 0, 0, 0, 0 }
  for reference, value in pairs(values) do
    for i, at in ipairs(self:positions(reference)) do
      words[at // 32 + 1] = words[at // 32 + 1] | (value >> i - 1 & 1) << at % 32
    end
  end
  return ("{%#x, %#x, %#x, %#x}"):format(table.unpack(words))
end

---Lists all the fields of each format on the sets where a form has that format: FormatField of src/isa/tables.h.
function layout.write()
  local array = c.array("FormatField", "format_fields")
  for _, format in ipairs(dsl.formats) do
    local sets, indexes = {}, {}
    for _, set in ipairs(targets.sets) do
      local used = known[format] and known[format][set]
      for _, name in ipairs(used and used.names or {}) do
        local index = used:field(name) --[[@as integer]]
        indexes[#indexes + 1] = not sets[index] and index or nil
        sets[index] = (sets[index] or 0) | 1 << set.index
      end
    end
    local id = c.constant("FORMAT", format.name)
    for _, index in ipairs(indexes) do
      array:add(c.struct("selector", c.selector(sets[index]), "field", index, "format", id))
    end
  end
end

return layout
