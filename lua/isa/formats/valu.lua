-- What VOP1, VOP2, VOPC and VOP3 share: how one shape becomes the e32, e64, SDWA and DPP forms of an instruction.
--
-- The types of its operands decide most of that. A float source takes neg and abs; a float result takes clamp and
-- an output modifier; an instruction of 32-bit operands has SDWA and DPP. A shape says only where it differs:
--   clamp, omod, sdwa, dpp, e64   true or false, to overrule the types
--   op_sel      true if it picks halves that way even without true16; the bits of op_sel's elements; or "never"
--   byte_sel    the bits of that modifier, which llvm-mc takes only after op_sel
--   options     more modifiers of its VOP3 form
--   reversed    its sources are swapped, which rules out lds_direct
--   rules       in place of the usual constant bus rule
--   optional_vcc its 32-bit form may leave VCC out, even before gfx10
--   exec        false if it works whatever EXEC holds
--   wide        its DPP is limited as that of 64-bit operands is
--   whole_dst   its SDWA form has no dst_sel; with `any_dst_sel` it has one, though it accumulates
--   true16_only it has no form with whole registers
-- An operand may say `modifiers` (true or false, for neg and abs), `whole` (it is no half, though it has 16 bits),
-- `source` (it lies in a source field, though it is written), and what it `accepts`, also as `short_accepts` or
-- `long_accepts` for one length of encoding.
local dsl = require "isa.tools.dsl"
local operands = require "isa.operands"
local vector = require "isa.vector"
local accepts, by, with = operands.accepts, dsl.by, dsl.with

dsl.feature("op_sel", { gfx9 = true })
dsl.feature("integer_clamp", { gfx8 = true })
dsl.feature("vop3_dpp", { gfx11 = true })

local valu = {}

-- The lane masks that carry or select. In the short encodings they can only be VCC.
valu.mask_out = dsl.dst("b64", { mask = true, sizing = "wave" })
valu.mask_in = dsl.src("b64", { mask = true, sizing = "wave" })

---A constant that always follows the instruction as a literal.
---@param type string
---@return isa.Operand
function valu.constant(type)
  return dsl.src(type, { field = false, accepts = "literal" })
end

local shapes = {}

---A shape from its types, the destination's first: "f32 f32 f32". With "+" before it, the destination is read too.
---@param types string
---@param details table?
---@return table
function valu.shape(types, details)
  if not shapes[types] then
    shapes[types] = {}
    for plus, type in types:gmatch "(%+?)(%w+)" do
      table.insert(shapes[types], (plus == "+" and dsl.acc or shapes[types][1] and dsl.src or dsl.dst)(type))
    end
  end
  return details and with(shapes[types], details) or shapes[types]
end

---@param operand isa.Operand
---@return boolean
function valu.is_float(operand)
  return operands.type_named[operand.type].kind == "float"
end

---@class isa.Profile a shape on one set, with what its types imply worked out
---@field shape table
---@field set isa.Set
---@field sources isa.Operand[] those in src0 to src2, in order
---@field float_result boolean
---@field float_source boolean
---@field is_wide boolean some operand has more than 32 bits
---@field has_halves boolean some operand has 16 bits, on a set with true16
---@field has_constant boolean?
---@field has_sdwa boolean?
---@field half boolean whether this is for the true16 forms
local Profile = {}
Profile.__index = Profile

---@param name string
---@param default any
---@return any
function Profile:says(name, default)
  local value = dsl.resolve(self.shape[name], self.set)
  if value == nil then
    return default
  end
  return value
end

---Whether a source takes neg and abs.
---@param operand isa.Operand
---@return boolean
function Profile:has_modifiers(operand)
  local modifiers = dsl.resolve(operand.modifiers, self.set)
  return modifiers or modifiers == nil and valu.is_float(operand)
end

---@param operand isa.Operand
---@return boolean
function Profile:is_half(operand)
  return self.has_halves and operands.type_named[operand.type].bits == 16 and not operand.whole
end

---Places the operands, each by `place(operand, index)`, where the index counts sources from 0 and is nil for others.
---@param place fun(operand: isa.Operand, index: integer?): table
---@return isa.Operand[]
function Profile:place(place)
  local placed, index = {}, 0
  for i, operand in ipairs(self.shape) do
    if operand.implicit or operand.field == false then
      placed[i] = operand
    else
      local is_source = operand.role == "read" or operand.source
      placed[i] = with(operand, place(operand, is_source and index or nil))
      index = index + (is_source and 1 or 0)
    end
  end
  placed[#placed + 1] = self:says("exec", true) and dsl.reads "exec" or nil
  return placed
end

---What a source accepts where it could be `usual`.
---@param operand isa.Operand
---@param index integer
---@param usual string
---@return string
function Profile:accepts(operand, index, usual)
  local count = operands.count(operand)
  local own = dsl.resolve(operand.accepts, self.set) or count > 2 and "vgpr"
  local lds_direct = index == 0 and count == 1 and not self.shape.reversed
  local accepted = own or lds_direct and usual .. " lds_direct" or usual
  return self.set.features.lds_direct and accepted or (accepted:gsub(" lds_direct", ""))
end

---VCC as an operand of a short form, where it has no field.
---@param optional boolean?
---@return table
function valu.vcc(optional)
  return { accepts = "vcc", special = "vcc", optional = optional }
end

---One profile, or where the set has true16 two: with halves of registers first, and then with whole ones.
---@param shape table
---@param set isa.Set
---@return isa.Profile[]
function valu.profiles(shape, set)
  shape = dsl.with(shape, {})
  for i, operand in ipairs(shape) do
    shape[i] = dsl.resolve(operand, set)
  end
  local profile = setmetatable({ shape = shape, set = set, sources = {}, half = false, is_wide = shape.wide }, Profile)
  for _, operand in ipairs(shape) do
    if not operand.implicit and not operand.mask then
      local is_source, type = operand.role == "read" or operand.source, operands.type_named[operand.type]
      profile.sources[#profile.sources + 1] = is_source and operand.field ~= false and operand or nil
      profile.has_constant = profile.has_constant or operand.field == false
      profile.float_source = profile.float_source or is_source and valu.is_float(operand)
      profile.float_result = profile.float_result or not is_source and valu.is_float(operand)
      profile.is_wide = profile.is_wide or operands.count(operand) > 1
      profile.has_halves = profile.has_halves or set.features.true16 and type.bits == 16 and not operand.whole
    end
  end
  if not profile.has_halves then
    return { profile }
  end
  return { setmetatable(with(profile, { half = true }), Profile), not shape.true16_only and profile or nil }
end

---@param profile isa.Profile
---@param form table
---@return isa.Form
function valu.form(profile, form)
  form.modes = profile.half and "true16" or nil
  form.rules = form.rules or profile:says("rules", "constant_bus")
  return form
end

---The operands of a 32-bit encoding. A half of a VGPR has its flag in bit 7 of the register's number.
---@param profile isa.Profile
---@param optional_vcc boolean?
---@param is_dpp boolean?
---@return isa.Operand[]
function valu.short_operands(profile, optional_vcc, is_dpp)
  return profile:place(function(operand, index)
    if operand.mask then
      return valu.vcc(optional_vcc)
    end
    local field = index == 0 and "src0" or index and "vsrc1" or "vdst"
    local has_modifiers = index and profile:has_modifiers(operand)
    local is_half = profile:is_half(operand)
    return {
      field = field,
      accepts = index == 0 and profile:accepts(operand, 0, accepts.src)
        or dsl.resolve(operand.short_accepts or not index and operand.accepts, profile.set)
        or "vgpr",
      below_128 = is_half,
      half = is_half and profile.half,
      high = is_half and profile.half and field .. ".7",
      extended = index == 0 and not has_modifiers and profile.has_sdwa and not profile.shape.whole_dst,
      folds = index == 0 and has_modifiers and not is_dpp and not profile.has_constant,
      neg = is_dpp and has_modifiers and "src" .. index .. "_neg",
      abs = is_dpp and has_modifiers and "src" .. index .. "_abs",
    }
  end)
end

---@param profile isa.Profile
---@return isa.Option?
local function op_sel_option(profile)
  local given = profile:says "op_sel"
  if given == "never" then
    return nil
  elseif type(given) == "table" and not (profile.half and given.true16) then
    return with({ "op_sel" }, given)
  elseif not (profile.half or given and profile.set.features.op_sel) then
    return nil
  elseif type(given) == "table" then
    return with({ "op_sel" }, given.true16)
  end
  -- An element for each source, then one for the destination. What is accumulated counts as a source too.
  local reference = ""
  for index = 0, #profile.sources - 1 do
    reference = reference .. "op_sel." .. index .. " "
  end
  local first = profile.shape[1]
  if first.role == "read" then
    return { "op_sel", reference }
  end
  return {
    "op_sel",
    reference .. (first.role == "update" and profile.half and "op_sel.3 op_sel.3" or "op_sel.3"),
    unusable = first.mask and 1 << #profile.sources or nil,
  }
end

---The VOP3 form, but for its format.
---@param profile isa.Profile
---@return isa.Form
function valu.long_form(profile)
  local shape, set = profile.shape, profile.set
  local has_sdst = shape[2] and shape[2].mask and shape[2].role == "write"
  local placed = profile:place(function(operand, index)
    if operand.mask then
      local field = index and "src" .. index or has_sdst and "sdst" or "vdst"
      return { field = field, accepts = field == "sdst" and accepts.sdst or accepts.sreg }
    end
    local has_modifiers = index and profile:has_modifiers(operand)
    local is_half = profile.half and profile:is_half(operand)
    return {
      field = index and "src" .. index or "vdst",
      accepts = dsl.resolve(operand.long_accepts, set)
        or index and profile:accepts(operand, index, vector.source(set))
        or operand.accepts
        or "vgpr",
      half = is_half,
      high = is_half and "op_sel." .. (index or 3),
      extended = index and not has_modifiers and profile.has_sdwa and not profile.shape.whole_dst,
      neg = has_modifiers and "neg." .. index,
      abs = has_modifiers and not has_sdst and "abs." .. index,
    }
  end)

  -- Before gfx8 only a float result is clamped, and the bit for it lies within sdst.
  local clamp = profile:says("clamp", profile.float_result or profile.float_source)
  clamp = clamp and (set.features.integer_clamp or profile.float_result and not has_sdst)
  local options = with({}, profile:says("options", {}))
  options[#options + 1] = op_sel_option(profile)
  local byte_sel = profile:says "byte_sel"
  options[#options + 1] = byte_sel and { "byte_sel", byte_sel } or nil
  options[#options + 1] = clamp and { "clamp" } or nil
  options[#options + 1] = profile:says("omod", profile.float_result) and { "omod" } or nil
  return valu.form(profile, {
    suffix = profile:says("e64", true) and "e64" or "e32",
    operands = placed,
    options = options,
    fixed = profile:says "fixed",
    unused = profile:says "unused",
  })
end

-- The controls that work on 64-bit operands.
local wide_dpp = by { gfx90a = true, gfx1251 = true }

---Whether the instruction has DPP forms, and with which rules.
---@param profile isa.Profile
---@return string|false
function valu.dpp_rules(profile)
  local default = not profile.is_wide or dsl.resolve(wide_dpp, profile.set)
  if not (profile.set.features.dpp and profile:says("dpp", default)) then
    return false
  end
  local is_limited = profile.is_wide and dsl.resolve(wide_dpp, profile.set)
  return profile:says("rules", "constant_bus") .. (is_limited and " wide_dpp" or "")
end

return valu
