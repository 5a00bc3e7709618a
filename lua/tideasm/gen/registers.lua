-- The registers worth trying in an operand: those at the edges of what it accepts, and those just past them.

local registers = {}

local VGPRS = 256

---@param file string
---@param first integer
---@param count integer
---@return string
local function range(file, first, count)
  return count == 1 and file .. first or ("%s[%d:%d]"):format(file, first, first + count - 1)
end
registers.range = range

-- The numbered files, each with the class by which an operand accepts it.
local FILES = { { "v", "vgpr" }, { "a", "agpr" }, { "s", "sgpr" }, { "ttmp", "sgpr" } }

---@param slot tideasm.Slot
---@return string[]
function registers.files(slot)
  local files = {}
  for _, file in ipairs(FILES) do
    files[#files + 1] = slot.accepts[file[2]] and file[1] or nil
  end
  return files
end

---The step between the registers of a file at which an operand may start, and the last of them.
---@param target tideasm.TargetInfo
---@param slot tideasm.Slot
---@param file string
---@param count integer
---@return integer step, integer last
function registers.starts(target, slot, file, count)
  local step, size = count > 2 and 4 or count, file == "s" and target.sgprs or target.ttmps
  if file == "v" or file == "a" then
    local is_even = count > 1 and not slot.unaligned or slot.even
    step, size = is_even and target.features.aligned_vgprs and 2 or 1, slot.below_128 and VGPRS // 2 or VGPRS
  end
  return step, (size - count) // step * step
end

---@param slot tideasm.Slot
---@param file string
---@param first integer
---@param count integer
---@return string
function registers.spell(slot, file, first, count)
  return range(file, first, count) .. (slot.half and file == "v" and ".l" or "")
end

---An image's address, whose items lie `gap` registers apart.
---@param sizes integer[]
---@param first integer
---@param gap integer
---@return string
function registers.address(sizes, first, gap)
  local items = {}
  for i, size in ipairs(sizes) do
    items[i], first = range("v", first, size), first + size + gap
  end
  return #items > 1 and "[" .. table.concat(items, ", ") .. "]" or items[1] or "v" .. first
end

---@param sizes integer[]
---@return integer
function registers.total(sizes)
  local total = 0
  for _, size in ipairs(sizes) do
    total = total + size
  end
  return total
end

---@param sizes integer[]
---@return string[]
function registers.addresses(sizes)
  local total, last = registers.total(sizes), sizes[#sizes] or 1
  local function with_last(...)
    local changed = table.move({ ... }, 1, select("#", ...), math.max(#sizes, 1), { table.unpack(sizes) })
    return registers.address(changed, 32, 2)
  end
  local shorter = { table.unpack(sizes, 1, #sizes - 1) }
  return {
    registers.address(sizes, 0, 0),
    registers.address(sizes, 1, 0),
    registers.address(sizes, VGPRS - total & ~1, 0),
    registers.address(sizes, VGPRS - total, 0),
    registers.address(sizes, VGPRS - total + 1, 0),
    with_last(last + 1),
    with_last(last, 1),
    last > 1 and with_last(last - 1) or registers.address(shorter, 32, 2),
    range("s", 0, 1),
  }
end

---The special registers that an operand takes; and for each reason to refuse one, the first that has it.
---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param count integer
---@return [string[], string[]]
local function sort_specials(catalog, slot, count)
  local taken, refused, reasons = {}, {}, {}
  local is_scalar = slot.accepts.sgpr or slot.accepts.vcc or slot.accepts.m0
  for _, special in ipairs(catalog.specials) do
    local fits, is_accepted = count >= special.least and count <= special.most, special.classes & slot.classes ~= 0
    local reason = not is_accepted and fits and special.exists and (is_scalar and "class" or "kind")
      or is_accepted and fits and not special.exists and "absence"
      or is_accepted and not fits and special.exists and "width"
    if special.is.off then
      taken[#taken + 1] = is_accepted and special.name or nil
    elseif is_accepted and fits and special.exists then
      table.insert(taken, special.name)
    elseif reason and not reasons[reason] then
      reasons[reason], refused[#refused + 1] = reason ~= "class" or special.is.supplied, special.name
    end
  end
  return { taken, refused }
end

---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param count integer
---@return string[] taken, string[] refused
function registers.specials(catalog, slot, count)
  return table.unpack(catalog:once(slot.classes << 8 | count, sort_specials, slot, count))
end

---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param count integer
---@param add fun(text: string)
function registers.edges(catalog, slot, count, add)
  for _, entry in ipairs(FILES) do
    local file = entry[1]
    local step, last = registers.starts(catalog.target, slot, file, count)
    if slot.accepts[entry[2]] and last >= 0 then
      for _, first in ipairs { 0, file == "ttmp" and last or 4, last, last + step, step > 1 and step // 2 or 0 } do
        add(registers.spell(slot, file, first, count))
      end
      add(range(file, 4, count + 1))
    elseif file == "v" or file == "s" or file == "a" and catalog.target.features.agprs then
      add(range(file, 4, count))
    end
  end
  if slot.half then
    add "v4.h"
    add(slot.below_128 and "v127.h" or "v255.h")
    add "v4"
  end
  for _, list in ipairs { registers.specials(catalog, slot, count) } do
    for _, name in ipairs(list) do
      add(name)
    end
  end
end

return registers
