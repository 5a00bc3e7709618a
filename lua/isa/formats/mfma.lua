-- The matrix instructions of CDNA: MFMA, its sparse kind SMFMAC, and MFMA with block scales.
local dsl = require "isa.tools.dsl"
local matrix = require "isa.matrix"
local packed = require "isa.packed"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with

dsl.feature("mfma_vgprs", { gfx90a = true }) -- C and D may be VGPRs, and C a constant
dsl.feature("mfma_xdl_apart", { gfx94 = true }) -- products of under 32 bits have a faster unit of their own
dsl.feature("mfma_f64_neg", { gfx94 = true }) -- the bits of blgp negate the matrices of an f64 product
dsl.feature("mfma_flushes", { gfx90a = true, gfx94 = false }) -- products of 16-bit floats have no denormals
-- fp8 and bf8 have a bias that is greater by one, no infinity, and their only NaN where -0 would be.
dsl.feature("float8_unsigned_zero", { gfx94 = true, gfx950 = false })

vocabulary.numbers "cbsz abid blgp"
vocabulary.numbers("neg", "bit_list")

---@param at integer
---@return table
local function fields(at)
  return packed.fields(at, {
    cbsz = bits(at + 8, at + 10),
    abid = bits(at + 11, at + 14),
    acc_cd = by { gfx90a = bits(at + 15) },
    acc = bits(at + 59, at + 60),
    blgp = bits(at + 61, at + 63),
  })
end

---@param product isa.Matrix
---@param set isa.Set
---@return isa.Operand[]
local function operands(product, set)
  local d, a, b, c = matrix.operands(product, 64)
  local either = "vgpr agpr"
  local result, addend = { accepts = "agpr" }, { accepts = "agpr supplied" }
  if set.features.mfma_vgprs then
    result, addend = { accepts = either, acc = "acc_cd" }, { accepts = either .. " supplied inline", acc = "acc_cd" }
  end
  return {
    with(d, result),
    with(a, { accepts = either, acc = "acc.0" }),
    with(b, { accepts = either, acc = "acc.1" }),
    product.sparse and dsl.src("b32", { field = "src2", accepts = "vgpr" }) or with(c, addend),
  }
end

-- A shape is `{ matrix = isa.Matrix }`. With f8f6f4 inputs, cbsz and blgp hold the formats of A and B.
local mai = dsl.format("VOP3P_MAI", fields(0), function(shape, set)
  local product = shape.matrix
  local form = { operands = operands(product, set), options = { { "cbsz" }, { "abid" } } }
  if product.a == "f8f6f4" then
    form.options = { { "cbsz" }, { "blgp" } }
  elseif not product.sparse then
    table.insert(form.options, { product.a == "f64" and set.features.mfma_f64_neg and "neg" or "blgp", "blgp" })
    form.rules = form.operands[1].count > 4 and "whole_accumulator" or nil
  end
  return { packed.form(form) }
end)

-- A v_mfma_ld_scale_b32 and the product that it scales, written as one. op_sel and op_sel_hi pick a byte of each scale.
local scaled_fields = with(fields(64), {
  op_sel = bits(11, 13),
  scale_encoding = bits(16, 31):is(0xd3ac),
  scale_src0 = bits(32, 40),
  scale_src1 = bits(41, 49),
  op_sel_hi = bits(59, 60) .. bits(14),
})
local scaled = dsl.format("VOP3P_MAI_SCALE", scaled_fields, function(shape, set)
  local form = {
    operands = with(operands(shape.matrix, set), {
      dsl.src("b32", { field = "scale_src0", accepts = "vgpr" }),
      dsl.src("b32", { field = "scale_src1", accepts = "vgpr" }),
    }),
    options = { { "op_sel", unusable = 4 }, { "op_sel_hi", unusable = 4, always = true }, { "cbsz" }, { "blgp" } },
    fixed = { abid = 1 },
  }
  return { packed.form(form) }
end)

---Adds a product under its names. Up to gfx90a a name runs together, as v_mfma_f32_4x4x1f32 does. Later ones have
---underscores and the number of blocks, as v_mfma_f32_4x4x1_16b_f32 has, and still answer to the short spelling.
---@param result string
---@param size string
---@param blocks integer
---@param inputs string
---@param opcodes table
local function mfma(result, size, blocks, inputs, opcodes)
  local stem = ("v_mfma_%s_%s"):format(result, size)
  local short, name = stem .. inputs, stem .. (blocks > 1 and "_" .. blocks .. "b_" or "_") .. inputs
  local gfx94 = opcodes.gfx94 --[[@as integer|false|nil]]
  if not (opcodes.gfx908 or opcodes.gfx90a) then
    opcodes.alias = not inputs:find "_" and short or nil
  elseif gfx94 == false then
    name = short
  elseif opcodes.gfx90a and inputs == "bf16" then
    -- Here the short spelling was taken by a product with half the inputs, until that one ended.
    name, opcodes.gfx94, opcodes.alias = short .. "_1k", renamed(name, gfx94), by { gfx94 = short }
  else
    name, opcodes.gfx94 = short, renamed(name)
  end
  mai(name, { matrix = matrix.product(result, size, inputs, { blocks = blocks }) }, opcodes)
end

---@param result string
---@param size string
---@param inputs string
---@param opcodes table
local function smfmac(result, size, inputs, opcodes)
  local stem = ("v_smfmac_%s_%s"):format(result, size)
  opcodes.alias = stem .. inputs:gsub("_", "")
  mai(stem .. "_" .. inputs, { matrix = matrix.product(result, size, inputs, { sparse = true }) }, opcodes)
end

-- stylua: ignore start
--   C, D   m x n x k   blocks  A, B
mfma("f32", "32x32x1",   2, "f32",  { gfx908 = 0x40 })
mfma("f32", "16x16x1",   4, "f32",  { gfx908 = 0x41 })
mfma("f32", "4x4x1",    16, "f32",  { gfx908 = 0x42 })
mfma("f32", "32x32x2",   1, "f32",  { gfx908 = 0x44 })
mfma("f32", "16x16x4",   1, "f32",  { gfx908 = 0x45 })
mfma("f32", "16x16x8",   1, "xf32", { gfx942 = 0x3e, gfx950 = false })
mfma("f32", "32x32x4",   1, "xf32", { gfx942 = 0x3f, gfx950 = false })
mfma("f64", "16x16x4",   1, "f64",  { gfx90a = 0x6e })
mfma("f64", "4x4x4",     4, "f64",  { gfx90a = 0x6f })

mfma("f32", "32x32x4",   2, "f16",  { gfx908 = 0x48 })
mfma("f32", "16x16x4",   4, "f16",  { gfx908 = 0x49 })
mfma("f32", "4x4x4",    16, "f16",  { gfx908 = 0x4a })
mfma("f32", "32x32x8",   1, "f16",  { gfx908 = 0x4c })
mfma("f32", "16x16x16",  1, "f16",  { gfx908 = 0x4d })
mfma("f32", "16x16x32",  1, "f16",  { gfx950 = 0x54 })
mfma("f32", "32x32x16",  1, "f16",  { gfx950 = 0x55 })

mfma("f32", "32x32x2",   2, "bf16", { gfx908 = 0x68, gfx94 = false })
mfma("f32", "16x16x2",   4, "bf16", { gfx908 = 0x69, gfx94 = false })
mfma("f32", "4x4x2",    16, "bf16", { gfx908 = 0x6b, gfx94 = false })
mfma("f32", "32x32x4",   1, "bf16", { gfx908 = 0x6c, gfx94 = false })
mfma("f32", "16x16x8",   1, "bf16", { gfx908 = 0x6d, gfx94 = false })
mfma("f32", "32x32x4",   2, "bf16", { gfx90a = 0x63, gfx94 = 0x5d })
mfma("f32", "16x16x4",   4, "bf16", { gfx90a = 0x64, gfx94 = 0x5e })
mfma("f32", "4x4x4",    16, "bf16", { gfx90a = 0x65, gfx94 = 0x5f })
mfma("f32", "32x32x8",   1, "bf16", { gfx90a = 0x66, gfx94 = 0x60 })
mfma("f32", "16x16x16",  1, "bf16", { gfx90a = 0x67, gfx94 = 0x61 })
mfma("f32", "16x16x32",  1, "bf16", { gfx950 = 0x35 })
mfma("f32", "32x32x16",  1, "bf16", { gfx950 = 0x37 })

mfma("i32", "32x32x4",   2, "i8",   { gfx908 = 0x50 })
mfma("i32", "16x16x4",   4, "i8",   { gfx908 = 0x51 })
mfma("i32", "4x4x4",    16, "i8",   { gfx908 = 0x52 })
mfma("i32", "32x32x8",   1, "i8",   { gfx908 = 0x54, gfx94 = false })
mfma("i32", "16x16x16",  1, "i8",   { gfx908 = 0x55, gfx94 = false })
mfma("i32", "32x32x16",  1, "i8",   { gfx94 = 0x56 })
mfma("i32", "16x16x32",  1, "i8",   { gfx94 = 0x57 })
mfma("i32", "16x16x64",  1, "i8",   { gfx950 = 0x36 })
mfma("i32", "32x32x32",  1, "i8",   { gfx950 = 0x38 })

smfmac("f32", "16x16x32",  "f16",  { gfx94 = 0x62 })
smfmac("f32", "32x32x16",  "f16",  { gfx94 = 0x64 })
smfmac("f32", "16x16x64",  "f16",  { gfx950 = 0x5a })
smfmac("f32", "32x32x32",  "f16",  { gfx950 = 0x5b })
smfmac("f32", "16x16x32",  "bf16", { gfx94 = 0x66 })
smfmac("f32", "32x32x16",  "bf16", { gfx94 = 0x68 })
smfmac("f32", "16x16x64",  "bf16", { gfx950 = 0x39 })
smfmac("f32", "32x32x32",  "bf16", { gfx950 = 0x46 })
smfmac("i32", "16x16x64",  "i8",   { gfx94 = 0x6a })
smfmac("i32", "32x32x32",  "i8",   { gfx94 = 0x6c })
smfmac("i32", "16x16x128", "i8",   { gfx950 = 0x3a })
smfmac("i32", "32x32x64",  "i8",   { gfx950 = 0x47 })

for i, pair in ipairs(matrix.float8_pairs) do
  mfma("f32",   "16x16x32", 1, pair, { gfx942 = 0x74 - i })
  mfma("f32",   "32x32x16", 1, pair, { gfx942 = 0x78 - i })
  smfmac("f32", "16x16x64",    pair, { gfx942 = 0x7c - i })
  smfmac("f32", "32x32x32",    pair, { gfx942 = 0x80 - i })
  smfmac("f32", "16x16x128",   pair, { gfx950 = ({ 0x43, 0x3d, 0x3c, 0x3b })[i] })
  smfmac("f32", "32x32x64",    pair, { gfx950 = ({ 0x53, 0x4f, 0x4e, 0x4b })[i] })
end
-- stylua: ignore end

for i, size in ipairs { "16x16x128", "32x32x64" } do
  local shape = { matrix = matrix.product("f32", size, "f8f6f4") }
  mai("v_mfma_f32_" .. size .. "_f8f6f4", shape, { gfx950 = 0x2c + i })
  scaled("v_mfma_scale_f32_" .. size .. "_f8f6f4", shape, { gfx950 = 0x2c + i })
end
