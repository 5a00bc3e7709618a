-- The addresses that a compilation unit covers, which are those of some whole sections.

local sections = require "tideasm.object.sections"
local writer = require "tideasm.dwarf.writer"

local ranges = {}

local ADDRESS_SIZE = 8
local END_OF_PAIRS, BASE_FOLLOWS = ("\0"):rep(2 * ADDRESS_SIZE), ("\xff"):rep(ADDRESS_SIZE)
local RLE_END_OF_LIST, RLE_START_LENGTH = "\0", "\7"

---Emits each section's address, between a fixed text and one that tells its size.
---@param unit tideasm.Unit
---@param code tideasm.Section[]
---@param before string
---@param encode fun(size: integer): string
local function emit_each(unit, code, before, encode)
  for _, section in ipairs(code) do
    unit.sections:emit_bytes(before)
    unit.sections:emit_value(unit.symbols:address(section, 0), ADDRESS_SIZE)
    unit.sections:emit_bytes(encode(unit.sections:describe(section).size))
  end
end

---Adds to .debug_ranges, or in version 5 to .debug_rnglists.
---@param unit tideasm.Unit
---@param code tideasm.Section[]
---@param version integer
---@return tideasm.Value  for DW_AT_ranges
function ranges.emit_list(unit, code, version)
  local section, start = unit.sections:get(version == 5 and ".debug_rnglists" or ".debug_ranges", {}), 0
  sections.append(unit, section, function()
    if version < 5 then
      start = unit.sections:position()
      emit_each(unit, code, BASE_FOLLOWS, function(size)
        return ("<I8I8"):pack(0, size)
      end)
      unit.sections:emit_bytes(END_OF_PAIRS)
      return
    end
    writer.with_length(unit, function()
      unit.sections:emit_bytes(("<I2BBI4"):pack(version, ADDRESS_SIZE, 0, 0)) -- no segments, and no table of offsets
      start = unit.sections:position()
      emit_each(unit, code, RLE_START_LENGTH, writer.uleb)
      unit.sections:emit_bytes(RLE_END_OF_LIST)
    end)
  end)
  return unit.symbols:address(section, start)
end

---Adds to .debug_aranges, by which a debugger finds the unit of an address.
---@param unit tideasm.Unit
---@param code tideasm.Section[]
---@param info tideasm.Value  where the unit starts in .debug_info
function ranges.emit_index(unit, code, info)
  sections.append(unit, unit.sections:get(".debug_aranges", {}), function()
    writer.with_length(unit, function()
      unit.sections:emit_bytes(("<I2"):pack(2)) -- this table's own version
      unit.sections:emit_value(info, 4)
      unit.sections:emit_bytes(("<BBI4"):pack(ADDRESS_SIZE, 0, 0)) -- no segments, and padding to the size of a pair
      emit_each(unit, code, "", function(size)
        return ("<I8"):pack(size)
      end)
      unit.sections:emit_bytes(END_OF_PAIRS)
    end)
  end)
end

return ranges
