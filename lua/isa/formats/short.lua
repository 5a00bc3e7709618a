-- Declares a 32-bit format of the vector ALU, whose rows also have forms in SDWA, DPP and VOP3.
local dpp = require "isa.formats.dpp"
local dsl = require "isa.tools.dsl"
local sdwa = require "isa.formats.sdwa"
local valu = require "isa.formats.valu"
local vop3 = require "isa.formats.vop3"
local with = dsl.with

---@param name string
---@param fields table
---@param vop3_offset any what is added to a row's opcode in VOP3
---@return isa.Format
return function(name, fields, vop3_offset)
  local is_compare = not fields.vdst
  local sdwa_forms, dpp_forms

  ---@param profile isa.Profile
  ---@return isa.Form[]
  local function forms_of(profile)
    local set, has_e64 = profile.set, profile:says("e64", true)
    profile.has_sdwa = set.features.sdwa and profile:says("sdwa", not profile.is_wide)
    -- Where VCC may be left out: always of a compare, where the shape says so, and from gfx10 on of anything.
    local optional_vcc = is_compare or profile:says "optional_vcc" or set.features.wave32
    local forms = {
      valu.form(profile, {
        suffix = "e32",
        bare = not has_e64 or not profile.shape[1],
        operands = valu.short_operands(profile, optional_vcc),
      }),
    }
    if profile.half and is_compare then
      forms[1].modes = nil -- llvm-mc takes the halves of a short compare in either mode.
    end
    if has_e64 then
      for _, form in ipairs(vop3.forms(profile)) do
        table.insert(forms, with(form, { opcode_offset = dsl.resolve(vop3_offset, set) }))
      end
    end
    forms = with(forms, sdwa_forms(profile, set.features.wave32))
    local rules = (not is_compare or set.features.vop3_dpp) and valu.dpp_rules(profile)
    if rules then
      local base = valu.form(profile, { rules = rules, bare = is_compare or not profile.shape[1] })
      local dpp16 = dpp_forms(with(base, { operands = valu.short_operands(profile, set.features.wave32, true) }), set)
      local dpp8 = dpp_forms(with(base, { operands = valu.short_operands(profile, set.features.wave32) }), set)
      forms = with(forms, { dpp16[1], not profile.is_wide and dpp8[2] or nil })
    end
    return forms
  end

  local format = dsl.format(name, fields, function(shape, set)
    local first, second = table.unpack(valu.profiles(shape, set))
    return with(forms_of(first), second and forms_of(second) or {})
  end)
  sdwa_forms, dpp_forms = sdwa(format, is_compare), dpp.extend(format, 32)
  return format
end
