-- Puts a kernel's descriptor into a unit.

local descriptor = require "tideasm.hsa.descriptor"
local elf = require "tideasm.object.elf"

local kernel = {}

---@class tideasm.Kernel
---@field name string  of the symbol at its first instruction
---@field written string  that name as source writes it
---@field values table<string, tideasm.Value>  by the names of the descriptor's fields; a number fits its field
---@field locations table<string, tideasm.Location>  where those were given
---@field location tideasm.Location

-- These fill a word each, which a relocation can reach. So they alone may be left to a linker.
local SIZES = { "group_segment_fixed_size", "private_segment_fixed_size" }

---@param value tideasm.Value?
---@return boolean
local function is_late(value)
  return type(value) == "userdata"
end

---The descriptor's bytes, with the values that are known by now, which all but the sizes must be. Nil after an error.
---@param unit tideasm.Unit
---@param layout tideasm.DescriptorLayout
---@param given tideasm.Kernel
---@return string?
local function encode(unit, layout, given)
  local numbers, is_sound = {}, true
  for _, field in ipairs(layout:fields()) do
    local name = field.name
    local stated = given.values[name]
    local value = stated --[[@as integer?]]
    if is_late(stated) then
      unit.diagnostics:revisit(given.locations[name])
      value = unit.symbols:resolve(stated)
        or (name == SIZES[1] or name == SIZES[2]) and 0
        or unit.symbols:require(stated)
      is_sound = is_sound and value ~= nil
    end
    local out_of_range = value and descriptor.range_error(field, value)
    if out_of_range then
      unit.diagnostics:revisit(given.locations[name])
      unit:error(out_of_range)
      is_sound = false
    end
    numbers[name] = value
  end
  local bytes, problem, culprit = layout:encode(numbers)
  if is_sound and problem then
    unit.diagnostics:revisit(given.locations[culprit] or given.location)
    unit:error(problem)
  end
  unit.diagnostics:revisit()
  return is_sound and bytes or nil
end

---NAME.kd is bound and seen as NAME is so far. The descriptor holds a fixed distance to the code, so no other object
---may take the place of NAME.
---@param unit tideasm.Unit
---@param name string
local function declare_symbols(unit, name)
  local code, label = unit.symbols:describe(name) or { binding = "unset", visibility = "default" }, name .. ".kd"
  unit.symbols:set_binding(label, code.binding ~= "unset" and code.binding or code.defined and "local" or "global")
  unit.symbols:set_visibility(label, code.visibility)
  unit.symbols:set_type(label, elf.STT_OBJECT)
  unit.symbols:set_size(label, descriptor.SIZE)
  if code.visibility == "default" then
    unit.symbols:set_visibility(name, "protected")
  end
end

---@param unit tideasm.Unit
---@param given tideasm.Kernel
---@param bytes string
local function emit(unit, given, bytes)
  local label, entry = given.name .. ".kd", descriptor.ENTRY_OFFSET
  declare_symbols(unit, given.name)
  if not unit.symbols:place_label(label) then
    return
  end
  unit.diagnostics:revisit(given.locations[SIZES[1]] or given.location)
  unit.sections:add_site()
  unit.diagnostics:revisit(given.location)
  for _, name in ipairs(SIZES) do
    local size = given.values[name]
    unit.sections:emit_value(is_late(size) and size or (size or 0) & 0xffffffff, 4)
  end
  unit.sections:emit_bytes(bytes:sub(#SIZES * 4 + 1, entry))
  unit.sections:add_site()
  local distance = unit.symbols:compute("-", unit.symbols:value(given.name, "rel64"), unit.symbols:value(label))
  unit.sections:emit_value(distance or 0, 8)
  unit.sections:emit_bytes(bytes:sub(entry + 9))
end

---Adds the descriptor to the current section, as NAME.kd, and lists it as the block that makes it. Values that are not
---known yet are filled in at the end.
---@param driver tideasm.Driver
---@param layout tideasm.DescriptorLayout
---@param given tideasm.Kernel
function kernel.add(driver, layout, given)
  local unit, waits = driver.unit, false
  for _, value in next, given.values do
    waits = waits or value ~= 0 and value ~= 1 and is_late(value)
  end
  local offset, section = unit.sections:position()
  local bytes = not waits and (
      layout:encode(given.values --[[@as table]]) or encode(unit, layout, given)
    )
  unit.diagnostics:revisit(given.location)
  unit.listing:without(emit, unit, given, bytes or ("\0"):rep(descriptor.SIZE))
  unit.diagnostics:revisit()
  if unit.diagnostics:is_checked() then
    driver.origins.counts[given.name] = { vgprs = given.values.next_free_vgpr, sgprs = given.values.next_free_sgpr }
  end
  if waits and unit.sections:position() == offset + descriptor.SIZE then
    driver:at_end(function()
      bytes = encode(unit, layout, given)
      if bytes then
        unit.sections:patch(section, unit.sections:moved(section, offset) + #SIZES * 4, bytes:sub(#SIZES * 4 + 1))
      end
    end)
  end
  if unit.listing:is_on() then
    local texts = {}
    for name, value in pairs(given.values) do
      texts[name] = unit.symbols:value_text(value)
    end
    unit.listing:add(layout:text(given.written, texts))
  end
end

return kernel
