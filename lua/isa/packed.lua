-- What the instructions in the VOP3P encoding share: the packed maths of formats/vop3p.lua, and the matrix products of
-- formats/mfma.lua and formats/wmma.lua, which give some of its bits other meanings.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, by = dsl.bits, dsl.by

vocabulary.numbers("op_sel_hi neg_lo neg_hi", "bit_list")

local packed = {}

---The fields of a VOP3P instruction that starts at bit `at`, and any more.
---@param at integer
---@param more table<string, isa.Bits>
---@return table
function packed.fields(at, more)
  local fields = {
    vdst = bits(at, at + 7),
    op = by { gfx9 = bits(at + 16, at + 22), gfx12 = bits(at + 16, at + 23) },
    encoding = by {
      gfx9 = bits(at + 23, at + 31):is(0x1a7),
      gfx10 = bits(at + 23, at + 31):is(0x198),
      gfx12 = bits(at + 24, at + 31):is(0xcc),
    },
    src0 = bits(at + 32, at + 40),
    src1 = bits(at + 41, at + 49),
    src2 = bits(at + 50, at + 58),
  }
  return dsl.with(fields, more)
end

---The same, with the fields that have a bit for each source, and `clamp`.
---@param at integer
---@param more table<string, isa.Bits>?
---@return table
function packed.fields_with_modifiers(at, more)
  local modifiers = {
    neg_hi = bits(at + 8, at + 10),
    op_sel = bits(at + 11, at + 13),
    clamp = bits(at + 15),
    op_sel_hi = bits(at + 59, at + 60) .. bits(at + 14),
    neg_lo = bits(at + 61, at + 63),
  }
  return packed.fields(at, dsl.with(modifiers, more or {}))
end

---A form that works on the lanes in EXEC. It answers to the suffix _e64, and is printed without it.
---@param form table the members of isa.Form
---@return isa.Form
function packed.form(form)
  return dsl.with(form, { operands = dsl.with(form.operands, { dsl.reads "exec" }), suffix = "e64", bare = true })
end

---Appends `neg_lo` and `neg_hi`, as far as some source takes them.
---@param options isa.Option[]
---@param low integer a bit for each source that takes `neg_lo`
---@param high integer the same for `neg_hi`
function packed.add_negation(options, low, high)
  for _, option in ipairs { { "neg_lo", unusable = 7 & ~low }, { "neg_hi", unusable = 7 & ~high } } do
    options[#options + 1] = option.unusable ~= 7 and option or nil
  end
end

return packed
