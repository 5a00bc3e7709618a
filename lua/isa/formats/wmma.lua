-- The matrix instructions of gfx11 and later: WMMA, its sparse kind SWMMAC, and WMMA with block scales.
local count = require("isa.operands").count
local dsl = require "isa.tools.dsl"
local matrix = require "isa.matrix"
local packed = require "isa.packed"
local vector = require "isa.vector"
local vocabulary = require "isa.tools.vocabulary"
local bits, with = dsl.bits, dsl.with

-- Every 16 lanes hold all of A and B, and an element of C or D has a register to itself, of which op_sel picks a half.
dsl.feature("wmma_repeated", { gfx11 = true, gfx12 = false })

vocabulary.numbers "index_key"
vocabulary.flag("matrix_a_reuse", "matrix_a_reuse", 1)
vocabulary.flag("matrix_b_reuse", "matrix_b_reuse", 1)

---Declares a modifier for A and one for B, whose values from 0 on have these names.
---@param name string
---@param values string
local function for_both_inputs(name, values)
  local group, terms = "matrix_" .. name, {}
  for value in values:gmatch "%S+" do
    table.insert(terms, { group:upper() .. "_" .. value, #terms })
  end
  vocabulary.group(group, terms)
  for _, prefix in ipairs { "matrix_a_", "matrix_b_" } do
    vocabulary.keyword(prefix .. name, { syntax = "term", group = group, values = { { 0, #terms - 1, 0 } } })
  end
end
for_both_inputs("fmt", "FP8 BF8 FP6 BF6 FP4")
for_both_inputs("scale", "ROW0 ROW1")
for_both_inputs("scale_fmt", "E8 E5M3 E4M3")

local A_AND_B, C = 3, 4

---Which matrices `neg_lo` and `neg_hi` reach. For iu inputs neg_lo means signed, and for C neg_hi means absolute.
---@param product isa.Matrix
---@return integer low, integer high
local function negation(product)
  local width, addend = matrix.element_bits[product.a], (product.sparse or product.c == "i32") and 0 or C
  local low = (width >= 16 or product.c == "i32") and A_AND_B or 0
  return low | addend, (width == 16 and A_AND_B or 0) | addend
end

---The operand that says which elements a sparse A holds, in two bits for each. Where a register has room for several
---such sets, `index_key` picks one. The products that came with `reuse` all have a key of one bit.
---@param shape table
---@param a isa.Operand
---@return isa.Operand, isa.Option?
local function sparse_index(shape, a)
  local width = 2 * 32 * count(a) // matrix.element_bits[shape.matrix.a]
  local key = width == 8 and "op_sel.0 op_sel.1" or (width == 16 or shape.reuse) and "op_sel.0"
  local index = dsl.src(width > 32 and "b64" or "b32", { field = "src2", accepts = "vgpr" })
  return index, key and { "index_key", key } or nil
end

---@param shape table
---@param lanes integer
---@param set isa.Set
---@return isa.Form
local function product_form(shape, lanes, set)
  local product, repeated, vgpr = shape.matrix, set.features.wmma_repeated, { accepts = "vgpr" }
  local d, a, b, c = matrix.operands(product, lanes, repeated and { input_lanes = 16, result_bits = 32 })
  local operands = { with(d, vgpr), with(a, vgpr), with(b, vgpr), with(c, { accepts = "vgpr null supplied inline" }) }
  local options, fixed = {}, { op_sel_hi = 7 }
  if product.sparse then
    operands[4], options[1] = sparse_index(shape, a)
  elseif product.a == "f8f6f4" then
    options, fixed = { { "matrix_a_fmt", "op_sel" }, { "matrix_b_fmt", "op_sel_hi" } }, {}
  elseif repeated and matrix.element_bits[product.d] == 16 then
    operands[1].role, options = "update", { { "op_sel" }, { "op_sel_hi", initial = 7 } }
  end
  if shape.reuse then
    options = with(options, { { "matrix_a_reuse", "op_sel.2" }, { "matrix_b_reuse", "op_sel_hi.2" } })
    fixed.op_sel_hi = 3
  end
  if repeated then
    packed.add_negation(options, A_AND_B | C, A_AND_B | C)
  else
    packed.add_negation(options, negation(product))
  end
  options[#options + 1] = product.d == "i32" and { "clamp" } or nil
  return { operands = operands, options = options, fixed = fixed, modes = "wave" .. lanes }
end

-- A shape has its `matrix`; `wave64` if it has that form too; and `reuse` if it can hint that the next instruction has
-- the same A or B.
local format = dsl.format("VOP3P_WMMA", packed.fields_with_modifiers(0), function(shape, set)
  local forms = { packed.form(product_form(shape, 32, set)) }
  forms[2] = shape.wave64 and packed.form(product_form(shape, 64, set)) or nil
  return forms
end)

---@param name string
---@param product isa.Matrix
---@param opcodes table
local function row(name, product, opcodes)
  format(name, { matrix = product, wave64 = not opcodes.gfx125, reuse = opcodes.gfx125 ~= nil }, opcodes)
end

local function wmma(result, size, inputs, opcodes)
  row(("v_wmma_%s_%s_%s"):format(result, size, inputs), matrix.product(result, size, inputs), opcodes)
end

local function swmmac(result, size, inputs, opcodes)
  local product = matrix.product(result, size, inputs, { sparse = true })
  row(("v_swmmac_%s_%s_%s"):format(result, size, inputs), product, opcodes)
end

-- stylua: ignore start
--     C, D    m x n x k    A, B
wmma(  "f32",  "16x16x16",  "f16",  { gfx11 = 0x40 })
wmma(  "f32",  "16x16x16",  "bf16", { gfx11 = 0x41 })
wmma(  "f16",  "16x16x16",  "f16",  { gfx11 = 0x42 })
wmma(  "bf16", "16x16x16",  "bf16", { gfx11 = 0x43 })
wmma(  "i32",  "16x16x16",  "iu8",  { gfx11 = 0x44 })
wmma(  "i32",  "16x16x16",  "iu4",  { gfx11 = 0x45 })
wmma(  "i32",  "16x16x32",  "iu4",  { gfx12 = 0x4a })
swmmac("f32",  "16x16x32",  "f16",  { gfx12 = 0x50 })
swmmac("f32",  "16x16x32",  "bf16", { gfx12 = 0x51 })
swmmac("f16",  "16x16x32",  "f16",  { gfx12 = 0x52 })
swmmac("bf16", "16x16x32",  "bf16", { gfx12 = 0x53 })
swmmac("i32",  "16x16x32",  "iu8",  { gfx12 = 0x54 })
swmmac("i32",  "16x16x32",  "iu4",  { gfx12 = 0x55 })
swmmac("i32",  "16x16x64",  "iu4",  { gfx12 = 0x56 })

wmma(  "f32",  "16x16x4",   "f32",  { gfx125 = 0x5d })
wmma(  "f32",  "16x16x32",  "f16",  { gfx125 = 0x60 })
wmma(  "f16",  "16x16x32",  "f16",  { gfx125 = 0x61 })
wmma(  "f32",  "16x16x32",  "bf16", { gfx125 = 0x62 })
wmma(  "bf16", "16x16x32",  "bf16", { gfx125 = 0x63 })
wmma(  "i32",  "16x16x64",  "iu8",  { gfx125 = 0x72 })
swmmac("f32",  "16x16x64",  "f16",  { gfx125 = 0x65 })
swmmac("f32",  "16x16x64",  "bf16", { gfx125 = 0x66 })
swmmac("f16",  "16x16x64",  "f16",  { gfx125 = 0x67 })
swmmac("bf16", "16x16x64",  "bf16", { gfx125 = 0x68 })
swmmac("i32",  "16x16x128", "iu8",  { gfx125 = 0x7b })

-- These add to f32 elements and give bf16 ones. The sparse one does so in place, so its D has the room of C.
row("v_wmma_bf16f32_16x16x32_bf16",   matrix.product("f32", "16x16x32", "bf16", { d = "bf16" }), { gfx125 = 0x64 })
row("v_swmmac_bf16f32_16x16x64_bf16", matrix.product("f32", "16x16x64", "bf16", { d = "bf16", sparse = true }),
  { gfx125 = 0x69 })

for i, pair in ipairs(matrix.float8_pairs) do
  wmma(  "f32", "16x16x16",  pair, { gfx12 = 0x45 + i })
  swmmac("f32", "16x16x32",  pair, { gfx12 = 0x56 + i })
  wmma(  "f32", "16x16x64",  pair, { gfx125 = 0x69 + i })
  wmma(  "f16", "16x16x64",  pair, { gfx125 = 0x6d + i })
  swmmac("f32", "16x16x128", pair, { gfx125 = 0x72 + i })
  swmmac("f16", "16x16x128", pair, { gfx125 = 0x76 + i })
  wmma(  "f32", "16x16x128", pair, { gfx125 = 0x7f + i })
  wmma(  "f16", "16x16x128", pair, { gfx125 = 0x83 + i })
end
-- stylua: ignore end

-- Block scales are loaded by an instruction of their own, which is mostly written as one with the product after it.
local scale_fields = {
  matrix_b_scale_fmt = bits(8, 9),
  matrix_a_scale = bits(11),
  matrix_a_reuse = bits(13),
  matrix_b_reuse = bits(14),
  scale_encoding = bits(24, 31):is(0xcc),
  scale_src0 = bits(32, 40),
  scale_src1 = bits(41, 49),
  scale_src2 = bits(50, 58):is(0x100),
  matrix_b_scale = bits(59),
  matrix_a_scale_fmt = bits(61, 62),
}

---@param type string of the operands that hold the scales
---@param set isa.Set
---@return isa.Form
local function scale_form(type, set)
  local accepts = vector.source(set):gsub(" literal", "")
  -- stylua: ignore
  return {
    operands = {
      dsl.src(type, { field = "scale_src0", accepts = accepts }),
      dsl.src(type, { field = "scale_src1", accepts = accepts }),
    },
    options = {
      { "matrix_a_scale" }, { "matrix_b_scale" }, { "matrix_a_scale_fmt" }, { "matrix_b_scale_fmt" },
      { "matrix_a_reuse" }, { "matrix_b_reuse" },
    },
  }
end

local load_scale = dsl.format("VOP3P_LD_SCALE", with(scale_fields, { op = bits(16, 23) }), function(shape, set)
  return { packed.form(with(scale_form(shape.scales, set), { modes = "wave32" })) }
end)

local scaled_fields = packed.fields_with_modifiers(64, with(scale_fields, { scale_op = bits(16, 23) }))
local scaled = dsl.format("VOP3P_WMMA_SCALE", scaled_fields, function(shape, set)
  local form, scale = product_form(shape, 32, set), scale_form(shape.scales, set)
  form.operands, form.fixed.scale_op = with(form.operands, scale.operands), shape.scale_op
  -- The scale's modifiers are printed before neg_lo and neg_hi.
  for _, option in ipairs(scale.options) do
    table.insert(form.options, #form.options - 1, option)
  end
  return { packed.form(form) }
end)

-- A scale covers 32 elements, or 16.
load_scale("v_wmma_ld_scale_paired_b32", { scales = "b32" }, { gfx125 = 0x35 })
load_scale("v_wmma_ld_scale16_paired_b64", { scales = "b64" }, { gfx125 = 0x3a })

local function scalable(size, inputs, opcode)
  local name, product = ("f32_%s_%s"):format(size, inputs), matrix.product("f32", size, inputs)
  format("v_wmma_" .. name, { matrix = product }, { gfx125 = opcode })
  scaled("v_wmma_scale_" .. name, { matrix = product, scales = "b32", scale_op = 0x35 }, { gfx125 = opcode })
  scaled("v_wmma_scale16_" .. name, { matrix = product, scales = "b64", scale_op = 0x3a }, { gfx125 = opcode })
end
scalable("16x16x128", "f8f6f4", 0x33)
scalable("32x16x128", "f4", 0x88)
