-- Data and padding that take more than one call of the unit.

local data = {}

---The low bytes of a value to fill with. It warns if the others held anything but the sign.
---@param unit tideasm.Unit
---@param value integer
---@param size integer
---@param is_unsigned boolean?  the sign is a loss too
---@return integer
local function cut(unit, value, size, is_unsigned)
  local bits = 8 * size
  local kept = value & (1 << bits) - 1
  if kept ~= value and (is_unsigned or ~value >> bits - 1 ~= 0) then
    unit:warning("truncated-fill", ("%#x does not fit in %d bits, and becomes %#x"):format(value, bits, kept))
  end
  return kept
end

---Repeats a value. As in GNU as, only its low 4 bytes count, and a larger size adds zeros to them.
---@param unit tideasm.Unit
---@param count integer
---@param size integer
---@param value integer
function data.fill(unit, count, size, value)
  if count < 0 or size < 0 then
    return unit:warning("negative-count", (".fill of %d values of %d bytes adds nothing"):format(count, size))
  elseif size > 8 then
    unit:warning("truncated-fill", ("a value has at most 8 bytes, so the size %d becomes 8"):format(size))
    size = 8
  end
  if size > 0 then
    unit.sections:fill(count, cut(unit, value, math.min(size, 4), size > 4), size)
  end
end

---Fills the current section up to an offset or an address in it.
---@param unit tideasm.Unit
---@param address tideasm.Value
---@param byte integer
function data.advance_to(unit, address, byte)
  local here, current = unit.sections:position()
  local _, offset, section = unit.symbols:resolve(address)
  if section and section ~= current then
    return unit:error ".org cannot move to an address in another section or subsection"
  end
  offset = offset or unit.symbols:require(address)
  if offset and offset < here then
    unit:error((".org cannot move back to offset %d from %d"):format(offset, here))
  elseif offset and unit.sections:add_org_gap(address, offset - here, byte) then
    unit.listing:without(data.fill, unit, offset - here, 1, byte)
    unit.listing:add("\t.org\t", unit.symbols:value_text(address), ", ", byte & 0xff, "\n")
  elseif offset then
    data.fill(unit, offset - here, 1, byte)
  end
end

---@param unit tideasm.Unit
---@param alignment integer  a power of two
---@param value integer?  by default s_nop in code, and zeros elsewhere
---@param size integer  of the value
---@param most integer?  if it takes more bytes than this, none are added
function data.align(unit, alignment, value, size, most)
  unit.sections:align(alignment, value and cut(unit, value, size), size, most)
end

return data
