-- DWARF's numbers, and the records that begin with their own length.

local writer = {}

---@param value integer  taken as unsigned
---@return string
function writer.uleb(value)
  local bytes = ""
  while value >> 7 ~= 0 do
    bytes, value = bytes .. string.char(value & 0x7f | 0x80), value >> 7
  end
  return bytes .. string.char(value)
end

---@param value integer
---@return string
function writer.sleb(value)
  local bytes = ""
  while value < -64 or value > 63 do
    bytes, value = bytes .. string.char(value & 0x7f | 0x80), value // 128
  end
  return bytes .. string.char(value & 0x7f)
end

---Emits what `body` emits, after its length in 32 bits.
---@param unit tideasm.Unit
---@param body fun()
function writer.with_length(unit, body)
  local start, section = unit.sections:position()
  unit.sections:emit_bytes "\0\0\0\0"
  body()
  if not unit.diagnostics:failed() then -- or else the bytes may have been refused
    unit.sections:patch(section, start, string.pack("<I4", unit.sections:position() - start - 4))
  end
end

return writer
