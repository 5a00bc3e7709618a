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
-- The products have a greater k, and their inputs lie in longer runs. They cannot be negated, the indices of a sparse A
-- lie in the order of k, and FP16_OVFL saturates every sum of narrow inputs.
dsl.feature("wmma_deep", { gfx125 = true })

vocabulary.numbers "index_key"
vocabulary.flag("matrix_a_reuse", "matrix_a_reuse", 1)
vocabulary.flag("matrix_b_reuse", "matrix_b_reuse", 1)

---Declares a modifier for A and one for B, whose values from 0 on have these names.
---@param name string
---@param values string
local function for_both_inputs(name, values)
  local group = "matrix_" .. name
  local terms = vocabulary.counted(values, group:upper() .. "_")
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
local wmma = dsl.format("VOP3P_WMMA", packed.fields_with_modifiers(0), function(shape, set)
  local forms = { packed.form(product_form(shape, 32, set)) }
  forms[2] = shape.wave64 and packed.form(product_form(shape, 64, set)) or nil
  return forms
end)

---@param details table what the shapes have beside their matrix
---@param is_sparse boolean?
---@return fun(result: string, size: string, inputs: string, d: string?): table
local function products(details, is_sparse)
  return function(result, size, inputs, d)
    return with(
      details,
      { matrix = matrix.product(result, size, inputs, { sparse = is_sparse, d = d, scaled = details.scaled }) }
    )
  end
end

-- A product is written as the type of C and D, m x n x k, and the types of A and B.
-- stylua: ignore start
local dense, sparse = products { wave64 = true }, products({ wave64 = true }, true)
wmma("v_wmma_f32_16x16x16_f16",       dense("f32", "16x16x16", "f16"),      { gfx11 = 0x40 })
wmma("v_wmma_f32_16x16x16_bf16",      dense("f32", "16x16x16", "bf16"),     { gfx11 = 0x41 })
wmma("v_wmma_f16_16x16x16_f16",       dense("f16", "16x16x16", "f16"),      { gfx11 = 0x42 })
wmma("v_wmma_bf16_16x16x16_bf16",     dense("bf16", "16x16x16", "bf16"),    { gfx11 = 0x43 })
wmma("v_wmma_i32_16x16x16_iu8",       dense("i32", "16x16x16", "iu8"),      { gfx11 = 0x44 })
wmma("v_wmma_i32_16x16x16_iu4",       dense("i32", "16x16x16", "iu4"),      { gfx11 = 0x45 })
wmma("v_wmma_f32_16x16x16_fp8_fp8",   dense("f32", "16x16x16", "fp8_fp8"),  { gfx12 = 0x46 })
wmma("v_wmma_f32_16x16x16_fp8_bf8",   dense("f32", "16x16x16", "fp8_bf8"),  { gfx12 = 0x47 })
wmma("v_wmma_f32_16x16x16_bf8_fp8",   dense("f32", "16x16x16", "bf8_fp8"),  { gfx12 = 0x48 })
wmma("v_wmma_f32_16x16x16_bf8_bf8",   dense("f32", "16x16x16", "bf8_bf8"),  { gfx12 = 0x49 })
wmma("v_wmma_i32_16x16x32_iu4",       dense("i32", "16x16x32", "iu4"),      { gfx12 = 0x4a })
wmma("v_swmmac_f32_16x16x32_f16",     sparse("f32", "16x16x32", "f16"),     { gfx12 = 0x50 })
wmma("v_swmmac_f32_16x16x32_bf16",    sparse("f32", "16x16x32", "bf16"),    { gfx12 = 0x51 })
wmma("v_swmmac_f16_16x16x32_f16",     sparse("f16", "16x16x32", "f16"),     { gfx12 = 0x52 })
wmma("v_swmmac_bf16_16x16x32_bf16",   sparse("bf16", "16x16x32", "bf16"),   { gfx12 = 0x53 })
wmma("v_swmmac_i32_16x16x32_iu8",     sparse("i32", "16x16x32", "iu8"),     { gfx12 = 0x54 })
wmma("v_swmmac_i32_16x16x32_iu4",     sparse("i32", "16x16x32", "iu4"),     { gfx12 = 0x55 })
wmma("v_swmmac_i32_16x16x64_iu4",     sparse("i32", "16x16x64", "iu4"),     { gfx12 = 0x56 })
wmma("v_swmmac_f32_16x16x32_fp8_fp8", sparse("f32", "16x16x32", "fp8_fp8"), { gfx12 = 0x57 })
wmma("v_swmmac_f32_16x16x32_fp8_bf8", sparse("f32", "16x16x32", "fp8_bf8"), { gfx12 = 0x58 })
wmma("v_swmmac_f32_16x16x32_bf8_fp8", sparse("f32", "16x16x32", "bf8_fp8"), { gfx12 = 0x59 })
wmma("v_swmmac_f32_16x16x32_bf8_bf8", sparse("f32", "16x16x32", "bf8_bf8"), { gfx12 = 0x5a })

-- A bf16f32 product adds to f32 elements and gives bf16 ones. The sparse one does so in place, so D has the room of C.
dense, sparse = products { reuse = true }, products({ reuse = true }, true)
wmma("v_wmma_f32_16x16x4_f32",         dense("f32", "16x16x4", "f32"),            { gfx125 = 0x5d })
wmma("v_wmma_f32_16x16x32_f16",        dense("f32", "16x16x32", "f16"),           { gfx125 = 0x60 })
wmma("v_wmma_f16_16x16x32_f16",        dense("f16", "16x16x32", "f16"),           { gfx125 = 0x61 })
wmma("v_wmma_f32_16x16x32_bf16",       dense("f32", "16x16x32", "bf16"),          { gfx125 = 0x62 })
wmma("v_wmma_bf16_16x16x32_bf16",      dense("bf16", "16x16x32", "bf16"),         { gfx125 = 0x63 })
wmma("v_wmma_bf16f32_16x16x32_bf16",   dense("f32", "16x16x32", "bf16", "bf16"),  { gfx125 = 0x64 })
wmma("v_swmmac_f32_16x16x64_f16",      sparse("f32", "16x16x64", "f16"),          { gfx125 = 0x65 })
wmma("v_swmmac_f32_16x16x64_bf16",     sparse("f32", "16x16x64", "bf16"),         { gfx125 = 0x66 })
wmma("v_swmmac_f16_16x16x64_f16",      sparse("f16", "16x16x64", "f16"),          { gfx125 = 0x67 })
wmma("v_swmmac_bf16_16x16x64_bf16",    sparse("bf16", "16x16x64", "bf16"),        { gfx125 = 0x68 })
wmma("v_swmmac_bf16f32_16x16x64_bf16", sparse("f32", "16x16x64", "bf16", "bf16"), { gfx125 = 0x69 })
wmma("v_wmma_f32_16x16x64_fp8_fp8",    dense("f32", "16x16x64", "fp8_fp8"),       { gfx125 = 0x6a })
wmma("v_wmma_f32_16x16x64_fp8_bf8",    dense("f32", "16x16x64", "fp8_bf8"),       { gfx125 = 0x6b })
wmma("v_wmma_f32_16x16x64_bf8_fp8",    dense("f32", "16x16x64", "bf8_fp8"),       { gfx125 = 0x6c })
wmma("v_wmma_f32_16x16x64_bf8_bf8",    dense("f32", "16x16x64", "bf8_bf8"),       { gfx125 = 0x6d })
wmma("v_wmma_f16_16x16x64_fp8_fp8",    dense("f16", "16x16x64", "fp8_fp8"),       { gfx125 = 0x6e })
wmma("v_wmma_f16_16x16x64_fp8_bf8",    dense("f16", "16x16x64", "fp8_bf8"),       { gfx125 = 0x6f })
wmma("v_wmma_f16_16x16x64_bf8_fp8",    dense("f16", "16x16x64", "bf8_fp8"),       { gfx125 = 0x70 })
wmma("v_wmma_f16_16x16x64_bf8_bf8",    dense("f16", "16x16x64", "bf8_bf8"),       { gfx125 = 0x71 })
wmma("v_wmma_i32_16x16x64_iu8",        dense("i32", "16x16x64", "iu8"),           { gfx125 = 0x72 })
wmma("v_swmmac_f32_16x16x128_fp8_fp8", sparse("f32", "16x16x128", "fp8_fp8"),     { gfx125 = 0x73 })
wmma("v_swmmac_f32_16x16x128_fp8_bf8", sparse("f32", "16x16x128", "fp8_bf8"),     { gfx125 = 0x74 })
wmma("v_swmmac_f32_16x16x128_bf8_fp8", sparse("f32", "16x16x128", "bf8_fp8"),     { gfx125 = 0x75 })
wmma("v_swmmac_f32_16x16x128_bf8_bf8", sparse("f32", "16x16x128", "bf8_bf8"),     { gfx125 = 0x76 })
wmma("v_swmmac_f16_16x16x128_fp8_fp8", sparse("f16", "16x16x128", "fp8_fp8"),     { gfx125 = 0x77 })
wmma("v_swmmac_f16_16x16x128_fp8_bf8", sparse("f16", "16x16x128", "fp8_bf8"),     { gfx125 = 0x78 })
wmma("v_swmmac_f16_16x16x128_bf8_fp8", sparse("f16", "16x16x128", "bf8_fp8"),     { gfx125 = 0x79 })
wmma("v_swmmac_f16_16x16x128_bf8_bf8", sparse("f16", "16x16x128", "bf8_bf8"),     { gfx125 = 0x7a })
wmma("v_swmmac_i32_16x16x128_iu8",     sparse("i32", "16x16x128", "iu8"),         { gfx125 = 0x7b })
wmma("v_wmma_f32_16x16x128_fp8_fp8",   dense("f32", "16x16x128", "fp8_fp8"),      { gfx125 = 0x80 })
wmma("v_wmma_f32_16x16x128_fp8_bf8",   dense("f32", "16x16x128", "fp8_bf8"),      { gfx125 = 0x81 })
wmma("v_wmma_f32_16x16x128_bf8_fp8",   dense("f32", "16x16x128", "bf8_fp8"),      { gfx125 = 0x82 })
wmma("v_wmma_f32_16x16x128_bf8_bf8",   dense("f32", "16x16x128", "bf8_bf8"),      { gfx125 = 0x83 })
wmma("v_wmma_f16_16x16x128_fp8_fp8",   dense("f16", "16x16x128", "fp8_fp8"),      { gfx125 = 0x84 })
wmma("v_wmma_f16_16x16x128_fp8_bf8",   dense("f16", "16x16x128", "fp8_bf8"),      { gfx125 = 0x85 })
wmma("v_wmma_f16_16x16x128_bf8_fp8",   dense("f16", "16x16x128", "bf8_fp8"),      { gfx125 = 0x86 })
wmma("v_wmma_f16_16x16x128_bf8_bf8",   dense("f16", "16x16x128", "bf8_bf8"),      { gfx125 = 0x87 })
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
load_scale("v_wmma_ld_scale_paired_b32", { scales = "b32" }, { gfx125 = 0x35, is = "prefix" })
load_scale("v_wmma_ld_scale16_paired_b64", { scales = "b64" }, { gfx125 = 0x3a, is = "prefix" })

local unscaled = products {}
local by32 = products { scaled = 32, scales = "b32", scale_op = 0x35 }
local by16 = products { scaled = 16, scales = "b64", scale_op = 0x3a }
-- stylua: ignore start
wmma("v_wmma_f32_16x16x128_f8f6f4",           unscaled("f32", "16x16x128", "f8f6f4"), { gfx125 = 0x33 })
scaled("v_wmma_scale_f32_16x16x128_f8f6f4",   by32("f32", "16x16x128", "f8f6f4"),     { gfx125 = 0x33 })
scaled("v_wmma_scale16_f32_16x16x128_f8f6f4", by16("f32", "16x16x128", "f8f6f4"),     { gfx125 = 0x33 })
wmma("v_wmma_f32_32x16x128_f4",               unscaled("f32", "32x16x128", "f4"),     { gfx125 = 0x88 })
scaled("v_wmma_scale_f32_32x16x128_f4",       by32("f32", "32x16x128", "f4"),         { gfx125 = 0x88 })
scaled("v_wmma_scale16_f32_32x16x128_f4",     by16("f32", "32x16x128", "f4"),         { gfx125 = 0x88 })
-- stylua: ignore end
