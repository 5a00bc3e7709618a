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
dsl.feature("mfma_truncates", { gfx94 = true, gfx950 = false }) -- it is known how narrow products are aligned and cut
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
local mai_scale = dsl.format("VOP3P_MAI_SCALE", scaled_fields, function(shape, set)
  local form = {
    operands = with(operands(shape.matrix, set), {
      dsl.src("b32", { field = "scale_src0", accepts = "vgpr" }),
      dsl.src("b32", { field = "scale_src1", accepts = "vgpr" }),
    }),
    options = { { "op_sel", unusable = 4 }, { "op_sel_hi", unusable = 4, always = true }, { "cbsz" }, { "blgp" } },
    fixed = { abid = 1 },
    unused = "op_sel op_sel_hi",
  }
  return { packed.form(form) }
end)

---The shapes of products whose C and D have one type. Each is written as m x n x k, the type of A and B, and the number
---of blocks if there are several.
---@param result string
---@return fun(text: string): table
local function products(result)
  return function(text)
    local size, inputs, blocks = text:match "^(%S+) (%S+) ?(%d*)$"
    return { matrix = matrix.product(result, size, inputs, { blocks = tonumber(blocks) }) }
  end
end
local f32, f64, i32 = products "f32", products "f64", products "i32"

---Adds a sparse product.
---@param name string
---@param alias string
---@param shape table
---@param opcodes table
local function smfmac(name, alias, shape, opcodes)
  shape.matrix.sparse, opcodes.alias = true, alias
  mai(name, shape, opcodes)
end

---Adds a product with a scale for each 32 elements along k.
---@param name string
---@param shape table
---@param opcodes table
local function scaled(name, shape, opcodes)
  shape.matrix.scaled = 32
  mai_scale(name, shape, opcodes)
end

-- Up to gfx90a a name runs together. Later ones have underscores and the number of blocks, and still answer to the
-- short spelling.
-- stylua: ignore start
mai("v_mfma_f32_32x32x1f32",   f32 "32x32x1 f32 2", { gfx908 = 0x40, gfx94 = renamed "v_mfma_f32_32x32x1_2b_f32" })
mai("v_mfma_f32_16x16x1f32",   f32 "16x16x1 f32 4", { gfx908 = 0x41, gfx94 = renamed "v_mfma_f32_16x16x1_4b_f32" })
mai("v_mfma_f32_4x4x1f32",     f32 "4x4x1 f32 16",  { gfx908 = 0x42, gfx94 = renamed "v_mfma_f32_4x4x1_16b_f32" })
mai("v_mfma_f32_32x32x2f32",   f32 "32x32x2 f32",   { gfx908 = 0x44, gfx94 = renamed "v_mfma_f32_32x32x2_f32" })
mai("v_mfma_f32_16x16x4f32",   f32 "16x16x4 f32",   { gfx908 = 0x45, gfx94 = renamed "v_mfma_f32_16x16x4_f32" })
mai("v_mfma_f32_16x16x8_xf32", f32 "16x16x8 xf32",  { gfx942 = 0x3e, gfx950 = false, alias = "v_mfma_f32_16x16x8xf32" })
mai("v_mfma_f32_32x32x4_xf32", f32 "32x32x4 xf32",  { gfx942 = 0x3f, gfx950 = false, alias = "v_mfma_f32_32x32x4xf32" })
mai("v_mfma_f64_16x16x4f64",   f64 "16x16x4 f64",   { gfx90a = 0x6e, gfx94 = renamed "v_mfma_f64_16x16x4_f64" })
mai("v_mfma_f64_4x4x4f64",     f64 "4x4x4 f64 4",   { gfx90a = 0x6f, gfx94 = renamed "v_mfma_f64_4x4x4_4b_f64" })

mai("v_mfma_f32_32x32x4f16",   f32 "32x32x4 f16 2", { gfx908 = 0x48, gfx94 = renamed "v_mfma_f32_32x32x4_2b_f16" })
mai("v_mfma_f32_16x16x4f16",   f32 "16x16x4 f16 4", { gfx908 = 0x49, gfx94 = renamed "v_mfma_f32_16x16x4_4b_f16" })
mai("v_mfma_f32_4x4x4f16",     f32 "4x4x4 f16 16",  { gfx908 = 0x4a, gfx94 = renamed "v_mfma_f32_4x4x4_16b_f16" })
mai("v_mfma_f32_32x32x8f16",   f32 "32x32x8 f16",   { gfx908 = 0x4c, gfx94 = renamed "v_mfma_f32_32x32x8_f16" })
mai("v_mfma_f32_16x16x16f16",  f32 "16x16x16 f16",  { gfx908 = 0x4d, gfx94 = renamed "v_mfma_f32_16x16x16_f16" })
mai("v_mfma_f32_16x16x32_f16", f32 "16x16x32 f16",  { gfx950 = 0x54, alias = "v_mfma_f32_16x16x32f16" })
mai("v_mfma_f32_32x32x16_f16", f32 "32x32x16 f16",  { gfx950 = 0x55, alias = "v_mfma_f32_32x32x16f16" })

mai("v_mfma_f32_32x32x2bf16",     f32 "32x32x2 bf16 2", { gfx908 = 0x68, gfx94 = false })
mai("v_mfma_f32_16x16x2bf16",     f32 "16x16x2 bf16 4", { gfx908 = 0x69, gfx94 = false })
mai("v_mfma_f32_4x4x2bf16",       f32 "4x4x2 bf16 16",  { gfx908 = 0x6b, gfx94 = false })
mai("v_mfma_f32_32x32x4bf16",     f32 "32x32x4 bf16",   { gfx908 = 0x6c, gfx94 = false })
mai("v_mfma_f32_16x16x8bf16",     f32 "16x16x8 bf16",   { gfx908 = 0x6d, gfx94 = false })
mai("v_mfma_f32_32x32x4bf16_1k",  f32 "32x32x4 bf16 2", { gfx90a = 0x63,
      gfx94 = renamed("v_mfma_f32_32x32x4_2b_bf16", 0x5d), alias = by { gfx94 = "v_mfma_f32_32x32x4bf16" } })
mai("v_mfma_f32_16x16x4bf16_1k",  f32 "16x16x4 bf16 4", { gfx90a = 0x64,
      gfx94 = renamed("v_mfma_f32_16x16x4_4b_bf16", 0x5e), alias = by { gfx94 = "v_mfma_f32_16x16x4bf16" } })
mai("v_mfma_f32_4x4x4bf16_1k",    f32 "4x4x4 bf16 16",  { gfx90a = 0x65,
      gfx94 = renamed("v_mfma_f32_4x4x4_16b_bf16", 0x5f), alias = by { gfx94 = "v_mfma_f32_4x4x4bf16" } })
mai("v_mfma_f32_32x32x8bf16_1k",  f32 "32x32x8 bf16",   { gfx90a = 0x66,
      gfx94 = renamed("v_mfma_f32_32x32x8_bf16", 0x60), alias = by { gfx94 = "v_mfma_f32_32x32x8bf16" } })
mai("v_mfma_f32_16x16x16bf16_1k", f32 "16x16x16 bf16",  { gfx90a = 0x67,
      gfx94 = renamed("v_mfma_f32_16x16x16_bf16", 0x61), alias = by { gfx94 = "v_mfma_f32_16x16x16bf16" } })
mai("v_mfma_f32_16x16x32_bf16",   f32 "16x16x32 bf16",  { gfx950 = 0x35, alias = "v_mfma_f32_16x16x32bf16" })
mai("v_mfma_f32_32x32x16_bf16",   f32 "32x32x16 bf16",  { gfx950 = 0x37, alias = "v_mfma_f32_32x32x16bf16" })

mai("v_mfma_i32_32x32x4i8",   i32 "32x32x4 i8 2", { gfx908 = 0x50, gfx94 = renamed "v_mfma_i32_32x32x4_2b_i8" })
mai("v_mfma_i32_16x16x4i8",   i32 "16x16x4 i8 4", { gfx908 = 0x51, gfx94 = renamed "v_mfma_i32_16x16x4_4b_i8" })
mai("v_mfma_i32_4x4x4i8",     i32 "4x4x4 i8 16",  { gfx908 = 0x52, gfx94 = renamed "v_mfma_i32_4x4x4_16b_i8" })
mai("v_mfma_i32_32x32x8i8",   i32 "32x32x8 i8",   { gfx908 = 0x54, gfx94 = false })
mai("v_mfma_i32_16x16x16i8",  i32 "16x16x16 i8",  { gfx908 = 0x55, gfx94 = false })
mai("v_mfma_i32_32x32x16_i8", i32 "32x32x16 i8",  { gfx94 = 0x56, alias = "v_mfma_i32_32x32x16i8" })
mai("v_mfma_i32_16x16x32_i8", i32 "16x16x32 i8",  { gfx94 = 0x57, alias = "v_mfma_i32_16x16x32i8" })
mai("v_mfma_i32_16x16x64_i8", i32 "16x16x64 i8",  { gfx950 = 0x36, alias = "v_mfma_i32_16x16x64i8" })
mai("v_mfma_i32_32x32x32_i8", i32 "32x32x32 i8",  { gfx950 = 0x38, alias = "v_mfma_i32_32x32x32i8" })

mai("v_mfma_f32_16x16x32_bf8_bf8", f32 "16x16x32 bf8_bf8", { gfx942 = 0x70 })
mai("v_mfma_f32_16x16x32_bf8_fp8", f32 "16x16x32 bf8_fp8", { gfx942 = 0x71 })
mai("v_mfma_f32_16x16x32_fp8_bf8", f32 "16x16x32 fp8_bf8", { gfx942 = 0x72 })
mai("v_mfma_f32_16x16x32_fp8_fp8", f32 "16x16x32 fp8_fp8", { gfx942 = 0x73 })
mai("v_mfma_f32_32x32x16_bf8_bf8", f32 "32x32x16 bf8_bf8", { gfx942 = 0x74 })
mai("v_mfma_f32_32x32x16_bf8_fp8", f32 "32x32x16 bf8_fp8", { gfx942 = 0x75 })
mai("v_mfma_f32_32x32x16_fp8_bf8", f32 "32x32x16 fp8_bf8", { gfx942 = 0x76 })
mai("v_mfma_f32_32x32x16_fp8_fp8", f32 "32x32x16 fp8_fp8", { gfx942 = 0x77 })

smfmac("v_smfmac_f32_16x16x32_f16",  "v_smfmac_f32_16x16x32f16",  f32 "16x16x32 f16",  { gfx94 = 0x62 })
smfmac("v_smfmac_f32_32x32x16_f16",  "v_smfmac_f32_32x32x16f16",  f32 "32x32x16 f16",  { gfx94 = 0x64 })
smfmac("v_smfmac_f32_16x16x64_f16",  "v_smfmac_f32_16x16x64f16",  f32 "16x16x64 f16",  { gfx950 = 0x5a })
smfmac("v_smfmac_f32_32x32x32_f16",  "v_smfmac_f32_32x32x32f16",  f32 "32x32x32 f16",  { gfx950 = 0x5b })
smfmac("v_smfmac_f32_16x16x32_bf16", "v_smfmac_f32_16x16x32bf16", f32 "16x16x32 bf16", { gfx94 = 0x66 })
smfmac("v_smfmac_f32_32x32x16_bf16", "v_smfmac_f32_32x32x16bf16", f32 "32x32x16 bf16", { gfx94 = 0x68 })
smfmac("v_smfmac_f32_16x16x64_bf16", "v_smfmac_f32_16x16x64bf16", f32 "16x16x64 bf16", { gfx950 = 0x39 })
smfmac("v_smfmac_f32_32x32x32_bf16", "v_smfmac_f32_32x32x32bf16", f32 "32x32x32 bf16", { gfx950 = 0x46 })
smfmac("v_smfmac_i32_16x16x64_i8",   "v_smfmac_i32_16x16x64i8",   i32 "16x16x64 i8",   { gfx94 = 0x6a })
smfmac("v_smfmac_i32_32x32x32_i8",   "v_smfmac_i32_32x32x32i8",   i32 "32x32x32 i8",   { gfx94 = 0x6c })
smfmac("v_smfmac_i32_16x16x128_i8",  "v_smfmac_i32_16x16x128i8",  i32 "16x16x128 i8",  { gfx950 = 0x3a })
smfmac("v_smfmac_i32_32x32x64_i8",   "v_smfmac_i32_32x32x64i8",   i32 "32x32x64 i8",   { gfx950 = 0x47 })

smfmac("v_smfmac_f32_16x16x64_bf8_bf8",  "v_smfmac_f32_16x16x64bf8bf8",  f32 "16x16x64 bf8_bf8",  { gfx942 = 0x78 })
smfmac("v_smfmac_f32_16x16x64_bf8_fp8",  "v_smfmac_f32_16x16x64bf8fp8",  f32 "16x16x64 bf8_fp8",  { gfx942 = 0x79 })
smfmac("v_smfmac_f32_16x16x64_fp8_bf8",  "v_smfmac_f32_16x16x64fp8bf8",  f32 "16x16x64 fp8_bf8",  { gfx942 = 0x7a })
smfmac("v_smfmac_f32_16x16x64_fp8_fp8",  "v_smfmac_f32_16x16x64fp8fp8",  f32 "16x16x64 fp8_fp8",  { gfx942 = 0x7b })
smfmac("v_smfmac_f32_32x32x32_bf8_bf8",  "v_smfmac_f32_32x32x32bf8bf8",  f32 "32x32x32 bf8_bf8",  { gfx942 = 0x7c })
smfmac("v_smfmac_f32_32x32x32_bf8_fp8",  "v_smfmac_f32_32x32x32bf8fp8",  f32 "32x32x32 bf8_fp8",  { gfx942 = 0x7d })
smfmac("v_smfmac_f32_32x32x32_fp8_bf8",  "v_smfmac_f32_32x32x32fp8bf8",  f32 "32x32x32 fp8_bf8",  { gfx942 = 0x7e })
smfmac("v_smfmac_f32_32x32x32_fp8_fp8",  "v_smfmac_f32_32x32x32fp8fp8",  f32 "32x32x32 fp8_fp8",  { gfx942 = 0x7f })
smfmac("v_smfmac_f32_16x16x128_bf8_bf8", "v_smfmac_f32_16x16x128bf8bf8", f32 "16x16x128 bf8_bf8", { gfx950 = 0x3b })
smfmac("v_smfmac_f32_16x16x128_bf8_fp8", "v_smfmac_f32_16x16x128bf8fp8", f32 "16x16x128 bf8_fp8", { gfx950 = 0x3c })
smfmac("v_smfmac_f32_16x16x128_fp8_bf8", "v_smfmac_f32_16x16x128fp8bf8", f32 "16x16x128 fp8_bf8", { gfx950 = 0x3d })
smfmac("v_smfmac_f32_16x16x128_fp8_fp8", "v_smfmac_f32_16x16x128fp8fp8", f32 "16x16x128 fp8_fp8", { gfx950 = 0x43 })
smfmac("v_smfmac_f32_32x32x64_bf8_bf8",  "v_smfmac_f32_32x32x64bf8bf8",  f32 "32x32x64 bf8_bf8",  { gfx950 = 0x4b })
smfmac("v_smfmac_f32_32x32x64_bf8_fp8",  "v_smfmac_f32_32x32x64bf8fp8",  f32 "32x32x64 bf8_fp8",  { gfx950 = 0x4e })
smfmac("v_smfmac_f32_32x32x64_fp8_bf8",  "v_smfmac_f32_32x32x64fp8bf8",  f32 "32x32x64 fp8_bf8",  { gfx950 = 0x4f })
smfmac("v_smfmac_f32_32x32x64_fp8_fp8",  "v_smfmac_f32_32x32x64fp8fp8",  f32 "32x32x64 fp8_fp8",  { gfx950 = 0x53 })

mai("v_mfma_f32_16x16x128_f8f6f4",          f32 "16x16x128 f8f6f4", { gfx950 = 0x2d })
mai("v_mfma_f32_32x32x64_f8f6f4",           f32 "32x32x64 f8f6f4",  { gfx950 = 0x2e })
scaled("v_mfma_scale_f32_16x16x128_f8f6f4", f32 "16x16x128 f8f6f4", { gfx950 = 0x2d })
scaled("v_mfma_scale_f32_32x32x64_f8f6f4",  f32 "32x32x64 f8f6f4",  { gfx950 = 0x2e })
-- stylua: ignore end
