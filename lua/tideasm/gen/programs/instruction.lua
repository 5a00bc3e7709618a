-- Draws the instruction of a step: a form, its modifiers, and operands that share no register.

local Kernel = require "tideasm.gen.programs.kernel"
local Pattern = require "tideasm.gen.pattern"
local description = require "tideasm.description"
local disputes = require "tideasm.gen.disputes"
local draw_access = require "tideasm.gen.programs.access"
local modifiers = require "tideasm.gen.modifiers"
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

---@class tideasm.programs.Instruction
---@field form tideasm.gen.Form  or the first half's
---@field does tideasm.Semantics
---@field operands tideasm.programs.Operand[]  of both halves
---@field implicit tideasm.Slot[]
---@field access tideasm.programs.Access?
---@field text string

---What the operands of one draw share.
---@class tideasm.programs.Draw
---@field catalog tideasm.gen.Catalog
---@field random tideasm.gen.Random
---@field label string  for a branch
---@field taken table<string, true>  the registers that are in use
---@field files table<integer, string>  the file that each `acc` bit has chosen
---@field has_scalar_result boolean?

local DRAWS_OF_A_FORM, MOST_DRAWS = 50, 300
local INLINE_FLOATS = { "0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0" }

-- These change where an access goes, or promise something of the next instruction.
-- stylua: ignore
local LEFT_ALONE = {
  gds = true, tfe = true, lds = true, addr64 = true, scale_offset = true, th = true, scope = true, nv = true,
  swz = true, matrix_a_reuse = true, matrix_b_reuse = true,
}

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
    return tostring(random:integer(0, 3))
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
local function draw_operand(draw, does, operand)
  local slot, random = operand.slot, draw.random
  local is_plain = does.memory ~= nil or does.matrix ~= nil
  local file, takes_constants = draw_file(draw, slot, is_plain), slot.accepts.inline or slot.accepts.literal
  file = does.is.trans and draw.has_scalar_result and "s" or file -- It has one lane, so a VGPR is undefined.
  draw.has_scalar_result = draw.has_scalar_result or slot.role == "write" and file == "s"
  local special = slot.is_special and operand.text
    or file == "s" and not is_plain and not does.is.trans and random:one_in(8) and draw_special(operand, random)
  if special then
    operand.text, operand.special = special, special
  elseif slot.accepts.immediate or slot.accepts.branch or does.is.setreg and not file then
    operand.text = draw_immediate(draw, slot, does)
  elseif takes_constants and (not file or not is_plain and random:one_in(8)) then
    operand.text = draw_constant(operand, random)
  elseif file and operand.count > 0 then
    operand.file, operand.first = file, take_registers(draw, slot, file, operand.count)
    if not operand.first then
      return false
    end
    local text = registers.spell(slot, file, operand.first, operand.count)
    text = random:one_in(2) and text:gsub("%.l$", ".h") or text
    text = slot.bits.abs and random:one_in(6) and "|" .. text .. "|" or text
    text = slot.bits.neg and random:one_in(6) and "-" .. text or text
    operand.text = slot.bits.sext and random:one_in(4) and "sext(" .. text .. ")" or text
  end
  return true
end

---Whether it is known how the hardware rounds a sum of products.
---@param has table<string, true>
---@param does tideasm.Semantics
---@return boolean?
local function is_rounding_known(has, does)
  local matrix = does.matrix
  if not matrix then
    return has.aligned_dots
  end
  local is_chain = matrix.a == "f32" or matrix.a == "f64"
  return is_chain or does.class == "wmma" and not has.wmma_deep or has.mfma_truncates and not matrix.sparse
end

---Where hardware may round in a way of its own, the data makes a sum exact.
---@param draw tideasm.programs.Draw
---@param does tideasm.Semantics
---@param slot tideasm.Slot
---@return string
local function type_for(draw, does, slot)
  local matrix, name, is_known = does.matrix, slot.name, is_rounding_known(draw.catalog.target.features, does)
  if matrix and name:find "^scale" then
    return "scale"
  elseif matrix and matrix.sparse and name == "src2" then
    return "sparse_index"
  elseif matrix then
    return values.term_type(name == "src0" and matrix.a or name == "src1" and matrix.b or matrix.c, is_known)
  end
  local type = values.type_for(slot, draw.random)
  return does.is.dot and slot.is_float and not is_known and values.term_type(type, false) or type
end

---Whether a modifier would be undefined, or would leave a part of a number to be compared with a tolerance.
---@param name string
---@param pattern tideasm.gen.Pattern
---@param does tideasm.Semantics
---@return boolean?
local function is_left_alone(name, pattern, does)
  local matrix, source = does.matrix, pattern.slots[2]
  return LEFT_ALONE[name]
    or name == "dst_sel" and does.is.trans
    or (name == "neg_lo" or name == "neg_hi") and not (source.is_float or matrix or does.is.signed_by_neg)
    or (name == "cbsz" or name == "abid")
      and matrix
      and matrix.blocks == 1
      and not matrix.sparse
      and matrix.a ~= "f8f6f4"
end

---@param draw tideasm.programs.Draw
---@param pattern tideasm.gen.Pattern
---@param does tideasm.Semantics
---@param fixed table<string, string|false>
---@return tideasm.gen.Texts
local function draw_modifiers(draw, pattern, does, fixed)
  local chosen = {}
  for i, modifier in ipairs(pattern.modifiers) do
    local name, ordinary = modifier.name, pattern.chosen[i]
    if fixed[name] ~= nil then
      chosen[i] = fixed[name]
    elseif is_left_alone(name, pattern, does) then
      chosen[i] = ordinary
    elseif name == "cbsz" or name == "abid" then
      chosen[i] = name .. ":" .. draw.random:integer(0, draw.random:integer(0, name == "cbsz" and 4 or 1))
    else
      chosen[i] = modifiers.draw(modifier, ordinary, draw.random)
    end
  end
  return chosen
end

---@param catalog tideasm.gen.Catalog
---@param form tideasm.gen.Form
---@return tideasm.Semantics
local function semantics_of(catalog, form)
  return description.semantics(form.id, catalog.unit)
end

---@param draw tideasm.programs.Draw
---@param form tideasm.gen.Form
---@return tideasm.programs.Instruction?
local function draw_form(draw, form)
  local catalog = draw.catalog
  local pattern = catalog:once("pattern " .. form.shape, Pattern.new, form)
  local does = catalog:once("semantics " .. form.id, semantics_of, form)
  local accessed = does.memory and draw_access(pattern, does, draw.random)
  local chosen = draw_modifiers(draw, pattern, does, accessed and accessed.modifiers or {})
  local ordinary, sizes = pattern:operands_for(chosen)
  local operands, texts, words = {}, {}, {}
  for i, slot in ipairs(pattern.slots) do
    local operand = { slot = slot, type = type_for(draw, does, slot), text = ordinary[i], count = sizes[i] }
    if pattern.repeats[i] then
      operand.text = texts[pattern.repeats[i]]
    elseif accessed and slot.accepts.immediate then
      operand.text = tostring(accessed.operand)
    elseif not draw_operand(draw, does, operand) then
      return nil
    end
    operands[i], texts[i] = operand, operand.text
  end
  for _, word in ipairs(chosen) do
    words[#words + 1] = word and " " .. word or nil
  end
  local text = form.name .. pattern:spell_operands(texts) .. table.concat(words)
  local implicit = { table.unpack(catalog:shape(form).implicit) }
  return { form = form, does = does, operands = operands, implicit = implicit, access = accessed, text = text }
end

---@param draw tideasm.programs.Draw
---@param form tideasm.gen.Form  a half of a dual instruction
---@param halves tideasm.gen.Form[]  that may stand beside it
---@return tideasm.programs.Instruction?
local function draw_pair(draw, form, halves)
  local other = draw.random:pick(halves)
  local x = other.format == form.format
    and other.half ~= form.half
    and draw_form(draw, form.half == "X" and form or other)
  local y = x and draw_form(draw, form.half == "X" and other or form)
  if x and y then
    table.move(y.operands, 1, #y.operands, #x.operands + 1, x.operands)
    table.move(y.implicit, 1, #y.implicit, #x.implicit + 1, x.implicit)
    x.text = x.text .. " :: " .. y.text
    return x
  end
end

---@param catalog tideasm.gen.Catalog
---@return tideasm.gen.Form[]
local function halves_of(catalog)
  local halves = {}
  for _, form in ipairs(catalog.forms) do
    halves[#halves + 1] = form.half and form or nil
  end
  return halves
end

---@param catalog tideasm.gen.Catalog
---@return function
local function dispute_finder(catalog)
  return disputes.finder(catalog.target, "encodings")
end

---Draws until the encoder takes a line in the form that was meant, and llvm-mc is not known to differ on it.
---@param catalog tideasm.gen.Catalog
---@param forms tideasm.gen.Form[]
---@param random tideasm.gen.Random
---@param label string  where a branch is to go
---@return tideasm.programs.Instruction?
return function(catalog, forms, random, label)
  local form
  for count = 0, MOST_DRAWS do
    form = count % DRAWS_OF_A_FORM == 0 and random:pick(forms) or form
    local draw = { catalog = catalog, random = random, label = label, taken = {}, files = {} }
    local drawn = form.half and draw_pair(draw, form, catalog:once("halves", halves_of))
      or not form.half and draw_form(draw, form)
    if drawn then
      local _, id = catalog.unit.trial:try_line((drawn.text:gsub(label:gsub("%.", "%%."), "0")))
      if catalog.form_with_id[id] == drawn.form and not catalog:once("disputes", dispute_finder)(drawn, drawn.form) then
        return drawn
      end
    end
  end
end
