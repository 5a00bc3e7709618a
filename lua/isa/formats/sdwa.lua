-- SDWA: a word after a 32-bit vector instruction, which selects a byte or a half of each operand. A code in the src0
-- field announces the word, which holds the true src0.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, with = dsl.bits, dsl.by, dsl.with

dsl.feature("sdwa", { gfx8 = true, gfx11 = false })
dsl.feature("sdwa_scalar", { gfx9 = true }) -- scalar sources and destinations, and an output modifier

local DWORD, UNUSED_PRESERVE = 6, 2

vocabulary.group("sdwa_sel", vocabulary.counted "BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 DWORD")
vocabulary.group("sdwa_unused", vocabulary.counted "UNUSED_PAD UNUSED_SEXT UNUSED_PRESERVE")
for name in ("dst_sel src0_sel src1_sel"):gmatch "%S+" do
  vocabulary.keyword(name, { syntax = "term", group = "sdwa_sel", values = { { 0, DWORD, 0 } } })
end
vocabulary.keyword("dst_unused", { syntax = "term", group = "sdwa_unused", values = { { 0, UNUSED_PRESERVE, 0 } } })

local word = {
  sdwa = bits(0, 8):is(0xf9),
  src0 = bits(32, 39),
  dst_sel = bits(40, 42),
  dst_unused = bits(43, 44),
  clamp = bits(45),
  omod = by { gfx9 = bits(46, 47) },
  sdst = bits(40, 46), -- of a compare, in place of the four above
  sd = by { gfx9 = bits(47) },
  src0_sel = bits(48, 50),
  src0_sext = bits(51),
  src0_neg = bits(52),
  src0_abs = bits(53),
  s0 = by { gfx9 = bits(55) },
  src1_sel = bits(56, 58),
  src1_sext = bits(59),
  src1_neg = bits(60),
  src1_abs = bits(61),
  s1 = by { gfx9 = bits(63) },
}

---@param profile isa.Profile
---@param mask table the place of a lane mask
---@return isa.Operand[]
local function operands_of(profile, mask)
  local scalar = profile.set.features.sdwa_scalar
  return profile:place(function(operand, index)
    if operand.mask or not index then
      return operand.mask and mask or { field = "vdst", accepts = "vgpr" }
    end
    local field, prefix = index == 0 and "src0" or "vsrc1", "src" .. index
    local has_modifiers = profile:has_modifiers(operand)
    return {
      field = scalar and field .. " s" .. index or field,
      inverted = scalar,
      accepts = scalar and (operand.accepts or accepts.sreg .. " vgpr inline") or "vgpr",
      neg = has_modifiers and prefix .. "_neg",
      abs = has_modifiers and prefix .. "_abs",
      sext = not (has_modifiers or profile.shape.whole_dst) and prefix .. "_sext",
    }
  end)
end

---@param profile isa.Profile
---@param is_compare boolean
---@return isa.Option[]
local function options_of(profile, is_compare)
  local scalar, options = profile.set.features.sdwa_scalar, {}
  local selects_dst = not is_compare and not profile.shape.whole_dst
  if profile.sources[1] then
    options[1] = not (is_compare and scalar) and { "clamp" } or nil
    options[#options + 1] = scalar and profile.float_result and { "omod" } or nil
    options[#options + 1] = selects_dst and { "dst_sel", initial = DWORD, always = true } or nil
    options[#options + 1] = selects_dst and { "dst_unused", initial = UNUSED_PRESERVE, always = true } or nil
  end
  for index = 0, #profile.sources - 1 do
    options[#options + 1] = { "src" .. index .. "_sel", initial = DWORD, always = true }
  end
  return options
end

---Gives a 32-bit vector format its SDWA format. Returns a function from a profile to its SDWA forms.
---@param base isa.Format
---@param is_compare boolean
---@return fun(profile: isa.Profile, optional_vcc: boolean?): isa.Form[]
return function(base, is_compare)
  local format = dsl.extension(base, "SDWA", word)
  return function(profile, optional_vcc)
    local features = profile.set.features
    if not profile.has_sdwa then
      return {}
    end
    local form = valu.form(profile, {
      format = format,
      suffix = "sdwa",
      bare = is_compare and not features.sdwa_scalar,
      operands = operands_of(profile, valu.vcc(optional_vcc and not is_compare)),
      fixed = profile.shape.whole_dst and { dst_sel = DWORD } or nil,
      unused = is_compare and "sdst dst_sel dst_unused" or nil,
      options = options_of(profile, is_compare),
      rules = profile.shape[1]
          and profile.shape[1].role == "update"
          and not profile.shape.any_dst_sel
          and "constant_bus whole_dst"
        or nil,
    })
    if not (is_compare and features.sdwa_scalar and profile.shape[1].mask) then
      return { form }
    end
    local elsewhere = operands_of(profile, { field = "sdst", accepts = accepts.sdst })
    return { form, with(form, { operands = elsewhere, fixed = { sd = 1 } }) }
  end
end
