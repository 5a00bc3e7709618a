-- The values of an operand, from its type and from what it accepts: an ordinary one, the edges, and random ones.

local registers = require "tideasm.gen.registers"
local syntaxes = require "tideasm.gen.syntaxes"

local operands = {}

-- The ends of the integers and of the floats, and then the integers next to them.
local INLINE = { "0", "64", "-1", "-16", "0.5", "-4.0", "65", "-17" }
local FLOATS = { "0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "1.5", "-0.1", "0.0", "-0.0", "65504.0" }

-- By an operand's bits: a literal with its top bit set, one without, and the first number that is too wide.
local LITERALS = {
  [16] = { "0xfe0b", "0x3456", "0x10000" },
  [32] = { "0xaf123456", "0x3f717273", "0x100000000" },
  [64] = { "0xaf123456", "0x3f717273", "0x123456789abcdef0" },
}

-- Numbers at which the reading of a constant turns: the bits of inline floats, the ends of each width, and floats that
-- only some formats hold.
-- stylua: ignore
local AWKWARD = {
  "0x3c00", "0x3f80", "0x3118", "0x3f800000", "0x3e22f983", "0x3ff00000", "0x3ff0000000000000", "0xffff", "0xfff0",
  "0x8000", "-0x8000", "0x7fffffff", "0x80000000", "-0x80000000", "0xffffffff", "0xfffffff0", "1e10", "1e-10", "1e39",
  "lit(-1)", "lit(1.0)", "lit(0x1234)", "lit64(1)", "lit64(0x123456789)",
}

---@param slot tideasm.Slot
---@return string[]
local function literals(slot)
  return LITERALS[slot.type_bits] or LITERALS[32]
end

---@param slot tideasm.Slot
---@return string
local function inverse_of_two_pi(slot)
  return slot.type_bits == 64 and "0.15915494309189532" or "0.15915494"
end

---@param slot tideasm.Slot
---@return integer least, integer most
local function immediate_range(slot)
  local most = (1 << #slot.field) - 1
  return slot.is_signed and ~(most // 2) or 0, slot.is_signed and most // 2 or most
end

---Hands out registers that no other operand of the line has, so that a mix-up of fields shows.
---@alias tideasm.gen.Supply table<string, integer>  the first free register of each file

---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param size integer|integer[]
---@param supply tideasm.gen.Supply
---@return string
function operands.ordinary(catalog, slot, size, supply)
  local file = registers.files(slot)[1]
  if type(size) == "table" then
    return registers.address(size, 32, 2)
  elseif size == 0 then
    return "off"
  elseif slot.accepts.immediate then
    return slot.syntax and syntaxes.of(catalog, slot.syntax)[1] or "4"
  elseif file then
    local step = math.max(registers.starts(catalog.target, slot, file, size), math.min(size, 2))
    local first = (supply[file] + step - 1) // step * step
    supply[file] = first + size
    return registers.spell(slot, file, first, size)
  elseif slot.accepts.literal then
    return literals(slot)[2]
  end
  return registers.specials(catalog, slot, size)[1] or "1"
end

---@param slot tideasm.Slot
---@param ordinary string
---@param add fun(text: string)
local function add_source_modifiers(slot, ordinary, add)
  local bits = slot.bits
  if ordinary:find "^[vs][%d[]" and slot.role == "read" and (slot.accepts.inline or bits.neg or bits.sext) then
    add("-" .. ordinary)
    add("|" .. ordinary .. "|")
    add("sext(" .. ordinary .. ")")
  end
  if bits.neg and bits.abs then
    add("-|" .. ordinary .. "|")
  end
  if bits.neg and slot.accepts.inline then
    add "neg(0.5)"
  end
end

---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param add fun(text: string)
local function add_numbers(catalog, slot, add)
  if not slot.accepts.inline and not slot.accepts.literal then
    return add "1"
  end
  for _, list in ipairs { INLINE, literals(slot) } do
    for _, text in ipairs(list) do
      add(text)
    end
  end
  if catalog.target.features.inv_2pi then
    add(inverse_of_two_pi(slot))
  end
  if slot.is_float then
    add "1.5"
  end
  if slot.accepts.literal and slot.accepts.inline then
    add "lit(1)"
  end
end

---The values at the edges of what the operand takes, on both sides. The encoder tells which side each is on.
---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param size integer|integer[]
---@param ordinary string
---@return string[]
function operands.edges(catalog, slot, size, ordinary)
  if type(size) == "table" then
    return registers.addresses(size)
  end
  local list = {}
  local function add(text)
    list[#list + 1] = text
  end
  if slot.accepts.immediate then
    local least, most = immediate_range(slot)
    list = { table.unpack(syntaxes.of(catalog, slot.syntax)) }
    for _, number in ipairs { 0, least, most, least - 1, most + 1, 1 << #slot.field } do
      add(tostring(number))
    end
    add "s0"
  else
    registers.edges(catalog, slot, math.max(size, 1), add)
    add_numbers(catalog, slot, add)
    add_source_modifiers(slot, ordinary, add)
  end
  return list
end

---@param slot tideasm.Slot
---@param random tideasm.gen.Random
---@return string
local function draw_number(slot, random)
  local roll = random:integer(1, slot.accepts.literal and 8 or 5)
  if roll <= 2 then
    return tostring(random:integer(-16, 64))
  elseif roll <= 4 then
    return random:pick(FLOATS)
  elseif roll == 5 then
    return random:one_in(10) and inverse_of_two_pi(slot) or random:pick(AWKWARD)
  end
  return ("0x%x"):format(random:integer(0, (1 << math.min(slot.type_bits, 32)) - 1))
end

---A register, now and then with the source modifiers that the operand takes.
---@param slot tideasm.Slot
---@param text string
---@param random tideasm.gen.Random
---@return string
function operands.draw_modified(slot, text, random)
  text = slot.bits.abs and random:one_in(6) and "|" .. text .. "|" or text
  text = slot.bits.neg and random:one_in(6) and "-" .. text or text
  return slot.bits.sext and random:one_in(6) and "sext(" .. text .. ")" or text
end

---Any value that the operand's type allows, or now and then one from around its edges.
---@param catalog tideasm.gen.Catalog
---@param slot tideasm.Slot
---@param size integer|integer[]
---@param ordinary string
---@param random tideasm.gen.Random
---@return string
function operands.draw(catalog, slot, size, ordinary, random)
  local files = registers.files(slot)
  if size == 0 or random:one_in(12) then
    return size == 0 and ordinary or random:pick(operands.edges(catalog, slot, size, ordinary))
  elseif type(size) == "table" then
    return registers.address(size, 2 * random:integer(0, 90), random:integer(0, 4))
  elseif slot.accepts.immediate then
    local spellings = syntaxes.of(catalog, slot.syntax)
    return spellings[1] and random:pick(spellings) or tostring(random:integer(immediate_range(slot)))
  end
  local text, roll = ordinary, random:integer(1, 8)
  if (slot.accepts.inline or slot.accepts.literal) and (roll <= 2 or not files[1]) then
    return draw_number(slot, random)
  elseif roll == 3 or not files[1] then
    text = random:pick((registers.specials(catalog, slot, size))) or text
  else
    local file = random:one_in(2) and files[1] or random:pick(files)
    local step, last = registers.starts(catalog.target, slot, file, size)
    text = registers.spell(slot, file, step * random:integer(0, math.max(last, 0) // step), size)
    text = random:one_in(2) and text:gsub("%.l$", ".h") or text
  end
  return operands.draw_modified(slot, text, random)
end

return operands
