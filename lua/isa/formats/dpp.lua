-- DPP: a word after a vector instruction, which makes src0 come from another lane. DPP16 has patterns over rows of 16
-- lanes, and DPP8 any permutation of 8. A code in the src0 field announces the word, which holds the true src0.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, with = dsl.bits, dsl.with
require "isa.vector"

dsl.feature("dpp", { gfx8 = true })
dsl.feature("dpp8", { gfx10 = true })
dsl.feature("dpp_scalar_src1", { gfx115 = true })

---A pattern whose values from `least` on have the controls from `control` on.
---@param name string
---@param least integer
---@param most integer
---@param control integer
---@param where table?
local function pattern(name, least, most, control, where)
  vocabulary.keyword(name, { option = "dpp_ctrl", values = { { least, most, control } }, where = where })
end

local wave64_rows, rdna = { gfx8 = true, gfx10 = false }, { gfx10 = true }

-- stylua: ignore start
vocabulary.keyword("quad_perm", { option = "dpp_ctrl", syntax = "quad_lanes", values = { { 0, 255, 0 } } })
pattern("row_shl",      1, 15, 0x101)
pattern("row_shr",      1, 15, 0x111)
pattern("row_ror",      1, 15, 0x121)
pattern("wave_shl",     1, 1,  0x130, wave64_rows)
pattern("wave_rol",     1, 1,  0x134, wave64_rows)
pattern("wave_shr",     1, 1,  0x138, wave64_rows)
pattern("wave_ror",     1, 1,  0x13c, wave64_rows)
pattern("row_newbcast", 0, 15, 0x150, { gfx90a = true })
pattern("row_share",    0, 15, 0x150, rdna)
pattern("row_xmask",    0, 15, 0x160, rdna)
vocabulary.flag("row_mirror",      "dpp_ctrl", 0x140)
vocabulary.flag("row_half_mirror", "dpp_ctrl", 0x141)
vocabulary.keyword("row_bcast",
  { option = "dpp_ctrl", values = { { 15, 15, 0x142 }, { 31, 31, 0x143 } }, where = wave64_rows })
-- stylua: ignore end

vocabulary.numbers("row_mask bank_mask", "hex")
vocabulary.numbers("dpp8", "eight_lanes")
vocabulary.numbers "fi bound_ctrl"

---@param at integer the first bit of the DPP word
---@return table dpp16, table dpp8
local function words(at)
  local function field(low, high)
    return bits(at + low, at + (high or low))
  end
  return {
    src0 = field(0, 7),
    dpp = bits(at - 32, at - 24):is(0xfa),
    dpp_ctrl = field(8, 16),
    fi = dsl.by { gfx10 = field(18) },
    bound_ctrl = field(19),
    src0_neg = at == 32 and field(20),
    src0_abs = at == 32 and field(21),
    src1_neg = at == 32 and field(22),
    src1_abs = at == 32 and field(23),
    bank_mask = field(24, 27),
    row_mask = field(28, 31),
  }, {
    src0 = field(0, 7),
    -- The announcing code is 0xe9, or with fi 0xea: its two low bits are 1 or 2.
    dpp = bits(at - 30, at - 24):is(0xe8 >> 2),
    fi = bits(at - 32, at - 31),
    dpp8 = field(8, 31),
  }
end

local dpp = {}

---@param operand isa.Operand
---@param is_long boolean
---@param set isa.Set
---@return isa.Operand
local function restricted(operand, is_long, set)
  if operand.field == "src0" then
    return with(operand, { accepts = "vgpr" })
  elseif operand.field == "src1" and is_long and not set.features.dpp_scalar_src1 then
    return with(operand, { accepts = "vgpr" })
  elseif operand.accepts and operand.field then
    return with(operand, { accepts = operand.accepts:gsub(" literal", "") })
  end
  return operand
end

---Gives a vector format its DPP formats. Returns a function from a form of it to that form's DPP16 and DPP8 forms.
---@param format isa.Format
---@param size integer? of the format in bits, if not 64
---@return fun(form: isa.Form, set: isa.Set): isa.Form[]
function dpp.extend(format, size)
  local is_long = size ~= 32
  local dpp16_word, dpp8_word = words(size or 64)
  local dpp16 = dsl.extension(format, "DPP", dpp16_word)
  local dpp8 = dsl.extension(format, "DPP8", dpp8_word)
  return function(form, set)
    local operands = {}
    for i, operand in ipairs(form.operands) do
      operands[i] = restricted(operand, is_long, set)
    end
    local base = with(form, { operands = operands, suffix = is_long and "e64_dpp" or "dpp" })
    local options16 = with(form.options or {}, {
      { "dpp_ctrl", required = true },
      { "row_mask", initial = 0xf, always = true },
      { "bank_mask", initial = 0xf, always = true },
      { "bound_ctrl", zero_sets = dsl.choose({ gfx8 = true, gfx11 = false }, set) },
      set.features.dpp8 and { "fi" } or nil,
    })
    local options8 = with(form.options or {}, { { "dpp8", required = true }, { "fi", initial = 1, plus_one = true } })
    return {
      with(base, { format = dpp16, options = options16 }),
      set.features.dpp8 and with(base, { format = dpp8, options = options8 }) or nil,
    }
  end
end

return dpp
