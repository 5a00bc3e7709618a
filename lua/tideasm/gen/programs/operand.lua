-- Draws one operand of a step's instruction. A source may be the register of a result of one dword; no others overlap.

local Kernel = require "tideasm.gen.programs.kernel"
local operands = require "tideasm.gen.operands"
local registers = require "tideasm.gen.registers"
local values = require "tideasm.gen.programs.values"

---@class tideasm.programs.Operand
---@field slot tideasm.Slot
---@field type string  of its data
---@field text string
---@field count integer  of dwords
---@field file string?  if it has numbered registers
---@field first integer?
---@field special string?  if it is a special register
---@field is_set boolean?  it has been given its value

---What the operands of one draw share.
---@class tideasm.programs.Draw
---@field catalog tideasm.gen.Catalog
---@field random tideasm.gen.Random
---@field label string  for a branch
---@field taken table<string, true>  the registers that are in use
---@field files table<integer, string>  the file that each `acc` bit has chosen
---@field result tideasm.programs.Operand?  the first in numbered registers
---@field sets_mode boolean?

local INLINE_FLOATS = { "0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0" }

---@param draw tideasm.programs.Draw
---@param slot tideasm.Slot
---@param file string
---@param count integer
---@return integer? first
local function take_registers(draw, slot, file, count)
  local step, least, most = registers.starts(draw.catalog.target, slot, file, count), table.unpack(Kernel.FREE[file])
  local first = draw.random:integer(least // step, (most + 1 - count) // step) * step
  for number = first, first + count - 1 do
    if draw.taken[file .. number] then
      return nil
    end
    draw.taken[file .. number] = true
  end
  return first
end

---@param draw tideasm.programs.Draw
---@param slot tideasm.Slot
---@param does tideasm.Semantics
---@return string
local function draw_immediate(draw, slot, does)
  local random = draw.random
  if slot.accepts.branch then
    return draw.label
  elseif slot.syntax == "hwreg" then -- MODE's bits for rounding and denormals
    local first = random:integer(0, 7)
    return ("hwreg(1, %d, %d)"):format(first, random:integer(1, 8 - first))
  elseif does.is.setreg then -- Higher bits may choose banks of VGPRs.
    return tostring(random:integer(0, 255))
  elseif does.class == "control" then
    return tostring(random:integer(0, draw.sets_mode and 15 or 3))
  end
  local bits = values.draw("b16", random)[1] & (1 << #slot.field) - 1
  return slot.is_signed and tostring(bits - (bits >> #slot.field - 1 << #slot.field)) or ("0x%x"):format(bits)
end

---@param operand tideasm.programs.Operand
---@param random tideasm.gen.Random
---@return string
local function draw_constant(operand, random)
  local slot = operand.slot
  if slot.accepts.literal and (not slot.accepts.inline or random:one_in(2)) then
    local dwords = values.draw(operand.type, random)
    -- An integer of 64 bits has 31 here, as the generations differ in how they extend the sign.
    local mask = slot.type_bits == 16 and 0xffff or operand.type == "b64" and 0x7fffffff or 0xffffffff
    return ("0x%x"):format(dwords[operand.type == "f64" and 2 or 1] & mask)
  end
  return slot.is_float and random:one_in(2) and random:pick(INLINE_FLOATS) or tostring(random:integer(-16, 64))
end

---@param operand tideasm.programs.Operand
---@param random tideasm.gen.Random
---@return string?
local function draw_special(operand, random)
  local is_read = operand.slot.role == "read"
  if operand.count == 1 then
    return random:pick(is_read and { "vcc_lo", "vcc_hi", "m0", "exec_lo", "src_scc" } or { "vcc_lo" })
  end
  return operand.count == 2 and random:pick(is_read and { "vcc", "exec" } or { "vcc" }) or nil
end

---@param draw tideasm.programs.Draw
---@param slot tideasm.Slot
---@param is_plain boolean  a vector register is wanted, if it takes one
---@return string?
local function draw_file(draw, slot, is_plain)
  local accepts, random, acc = slot.accepts, draw.random, slot.bits.acc
  local vector = accepts.agpr and (not accepts.vgpr or random:one_in(3)) and "a" or accepts.vgpr and "v" or nil
  if acc then
    draw.files[acc] = draw.files[acc] or vector
  end
  local is_scalar = accepts.sgpr and (not vector or not is_plain and random:one_in(6))
  return is_scalar and "s" or draw.files[acc] or vector
end

---@param draw tideasm.programs.Draw
---@param does tideasm.Semantics
---@param operand tideasm.programs.Operand  with its ordinary text
---@return boolean  whether there was room
return function(draw, does, operand)
  local slot, random, result = operand.slot, draw.random, draw.result
  local is_plain = does.memory ~= nil or does.matrix ~= nil
  local file, takes_constants = draw_file(draw, slot, is_plain), slot.accepts.inline or slot.accepts.literal
  file = does.is.trans and result and result.file == "s" and "s" or file -- It has one lane, so a VGPR is undefined.
  local special = slot.is_special and operand.text
    or file == "s" and not is_plain and not does.is.trans and random:one_in(8) and draw_special(operand, random)
  if special then
    operand.text, operand.special = special, special
  elseif slot.accepts.immediate or slot.accepts.branch or does.is.setreg and not file then
    operand.text = draw_immediate(draw, slot, does)
  elseif takes_constants and (not file or not is_plain and random:one_in(8)) then
    operand.text = draw_constant(operand, random)
  elseif file and operand.count > 0 then
    local may_share = result and result.file == file and result.count == 1 and operand.count == 1 and not is_plain
    local is_shared = may_share and slot.role == "read" and random:one_in(8)
    operand.file = file
    operand.first = is_shared and assert(result).first or take_registers(draw, slot, file, operand.count)
    draw.result = result or slot.role ~= "read" and operand or nil
    if not operand.first then
      return false
    end
    local text = registers.spell(slot, file, operand.first, operand.count)
    operand.text = operands.draw_modified(slot, random:one_in(2) and text:gsub("%.l$", ".h") or text, random)
  end
  return true
end
