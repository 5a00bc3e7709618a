-- A cursor over DWARF's numbers and strings. Reading past the end raises an error.

---@class tideasm.DwarfReader
---@field bytes string
---@field at integer  from 1
local Reader = {}
Reader.__index = Reader

---@param bytes string
---@return tideasm.DwarfReader
function Reader.new(bytes)
  return setmetatable({ bytes = bytes, at = 1 }, Reader)
end

---@return boolean
function Reader:more()
  return self.at <= #self.bytes
end

---@param format string  of one value, for string.unpack
---@return any
function Reader:read(format)
  local value
  value, self.at = format:unpack(self.bytes, self.at)
  return value
end

---@param size integer
---@return string
function Reader:take(size)
  assert(size >= 0 and size <= #self.bytes - self.at + 1, "a length runs past the end")
  self.at = self.at + size
  return self.bytes:sub(self.at - size, self.at - 1)
end

---@return integer value
---@return integer bits  that were read
function Reader:uleb()
  local value, bits = 0, 0
  repeat
    local byte = self:read "B"
    value, bits = value | (byte & 0x7f) << bits, bits + 7
  until byte < 0x80
  return value, bits
end

---@return integer
function Reader:sleb()
  local value, bits = self:uleb()
  return value >> (bits - 1) & 1 == 1 and value | -1 << bits or value
end

return Reader
