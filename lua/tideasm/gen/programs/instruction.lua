-- Draws the instruction of a step: a form, its modifiers, and its operands.

local Pattern = require "tideasm.gen.pattern"
local disputes = require "tideasm.gen.disputes"
local draw_access = require "tideasm.gen.programs.access"
local draw_operand = require "tideasm.gen.programs.operand"
local modifiers = require "tideasm.gen.modifiers"
local values = require "tideasm.gen.programs.values"

---@class tideasm.programs.Instruction
---@field form tideasm.gen.Form  or the first half's
---@field does tideasm.Semantics
---@field operands tideasm.programs.Operand[]  of both halves
---@field implicit tideasm.Slot[]
---@field access tideasm.programs.Access?
---@field sets_mode boolean?
---@field text string

local DRAWS_OF_A_FORM, MOST_DRAWS = 50, 300

local MOST_LANE = { quad_perm = 3, dpp8 = 7, row_shl = 15, row_shr = 15, row_ror = 15, row_share = 15, row_xmask = 15 }
local SETS_MODE = { s_round_mode = true, s_denorm_mode = true }
local TAKES_ANGLE = { v_sin_f32 = true, v_cos_f32 = true, v_sin_f16 = true, v_cos_f16 = true }

-- These change where an access goes, or promise something of the next instruction.
-- stylua: ignore
local LEFT_ALONE = {
  gds = true, tfe = true, lds = true, addr64 = true, scale_offset = true, th = true, scope = true, nv = true,
  swz = true, matrix_a_reuse = true, matrix_b_reuse = true,
}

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

---The lanes of DPP are drawn from the edges of their range, and any will do.
---@param text string  of a modifier
---@param random tideasm.gen.Random
---@return string
local function with_other_lanes(text, random)
  local name, lanes = text:match "^([%w_]+)(:.*)"
  local most = name and MOST_LANE[name]
  return most and name .. lanes:gsub("%d+", function()
    return random:integer(0, most)
  end) or text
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
      local text = modifiers.draw(modifier, ordinary, draw.random)
      chosen[i] = text and with_other_lanes(text, draw.random)
    end
  end
  return chosen
end

---@param draw tideasm.programs.Draw
---@param form tideasm.gen.Form
---@return tideasm.programs.Instruction?
local function draw_form(draw, form)
  local catalog = draw.catalog
  local pattern = catalog:once("pattern " .. form.shape, Pattern.new, form)
  local does = catalog:semantics(form)
  local accessed = does.memory and draw_access(pattern, does, draw.random)
  local chosen = draw_modifiers(draw, pattern, does, accessed and accessed.modifiers or {})
  local ordinary, sizes = pattern:operands_for(chosen)
  local operands, texts = {}, {}
  local is_angle = TAKES_ANGLE[form.row] and catalog.target.features.small_angles
  draw.sets_mode = does.is.setreg or SETS_MODE[form.row]
  for i, slot in ipairs(pattern.slots) do
    local type = is_angle and "angle_" .. slot.type or type_for(draw, does, slot)
    local operand = { slot = slot, type = type, text = ordinary[i], count = sizes[i] }
    if pattern.repeats[i] then
      operand.text = texts[pattern.repeats[i]]
    elseif accessed and slot.accepts.immediate then
      operand.text = tostring(accessed.operand)
    elseif not draw_operand(draw, does, operand) then
      return nil
    end
    operands[i], texts[i] = operand, operand.text
  end
  return {
    form = form,
    does = does,
    operands = operands,
    implicit = { table.unpack(catalog:shape(form).implicit) },
    access = accessed,
    sets_mode = draw.sets_mode,
    text = form.name .. pattern:spell_operands(texts) .. Pattern.spell_modifiers(chosen),
  }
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
