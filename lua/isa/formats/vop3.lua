-- VOP3: the 64-bit format of the vector ALU. Every VOP1, VOP2 and VOPC instruction has a form in it too; the rows
-- that have no other are in vop3_rows.lua.
local dpp = require "isa.formats.dpp"
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local bits, by, with = dsl.bits, dsl.by, dsl.with

local vop3 = dsl.format("VOP3", {
  vdst = bits(0, 7),
  abs = bits(8, 10),
  sdst = bits(8, 14), -- of an instruction with a carry, in place of abs and op_sel
  op_sel = by { gfx9 = bits(11, 14) },
  clamp = by { gfx6 = bits(11), gfx8 = bits(15) },
  op = by { gfx6 = bits(17, 25), gfx8 = bits(16, 25) },
  encoding = by { gfx6 = bits(26, 31):is(0x34), gfx10 = bits(26, 31):is(0x35) },
  src0 = bits(32, 40),
  src1 = bits(41, 49),
  src2 = bits(50, 58),
  omod = bits(59, 60),
  neg = bits(61, 63),
})

local dpp_forms = dpp.extend(vop3)

---The VOP3 form of a profile, and its DPP forms where it has them.
---@param profile isa.Profile
---@return isa.Form[]
function vop3.forms(profile)
  local form = with(valu.long_form(profile), { format = vop3 })
  local rules = profile.set.features.vop3_dpp and profile.sources[1] and valu.dpp_rules(profile)
  if not rules or not profile:says("e64_dpp", true) then
    return { form }
  end
  local with_dpp = dpp_forms(with(form, { rules = rules }), profile.set)
  return { form, with_dpp[1], not profile.is_wide and with_dpp[2] or nil }
end

function vop3.derive(shape, set)
  local forms = {}
  for _, profile in ipairs(valu.profiles(shape, set)) do
    for i, form in ipairs(vop3.forms(profile)) do
      forms[#forms + 1] = with(form, { bare = i == 1 })
    end
  end
  return forms
end

return vop3
