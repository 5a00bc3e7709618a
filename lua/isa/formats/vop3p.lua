-- VOP3P: maths on pairs of numbers, mixed precision, dot products, and the moves to and from AGPRs.
local dpp = require "isa.formats.dpp"
local dsl = require "isa.tools.dsl"
local packed = require "isa.packed"
local vector = require "isa.vector"
local by, renamed, with = dsl.by, dsl.renamed, dsl.with
local src, dst, acc = dsl.src, dsl.dst, dsl.acc

dsl.feature("vop3p_dpp", { gfx11 = true })
dsl.feature("low_scalar", { gfx125 = true }) -- packed f32 maths reads only the low register of a scalar pair

---The options that have a bit for each source. An op_sel_hi bit that no option sets is 1.
---@param shape table
---@param sources integer
---@param set isa.Set
---@return isa.Option[]
local function options_of(shape, sources, set)
  local function list(name)
    return { name, sources == 2 and ("%s.0 %s.1"):format(name, name) or nil }
  end
  local options = {}
  if dsl.resolve(shape.op_sel, set) ~= false then
    local high = { initial = shape.mixed and 0 or (1 << sources) - 1, spare_one = sources == 2 }
    options = { list "op_sel", with(list "op_sel_hi", high) }
  end
  if not shape.negates then
    options = with(options, { list "neg_lo", list "neg_hi" })
  else
    packed.add_negation(options, shape.negates, shape.negates)
  end
  options[#options + 1] = shape.clamp ~= false and { "clamp" } or nil
  return options
end

local with_dpp

---@param form isa.Form
---@param vgprs integer how many sources, from the first, must be VGPRs
---@param set isa.Set
---@return isa.Form[]
local function dpp_forms(form, vgprs, set)
  local operands = with(form.operands, {})
  for i = 2, vgprs + 1 do
    operands[i] = with(operands[i], { accepts = "vgpr" })
  end
  return with_dpp(with(form, { operands = operands, bare = false }), set)
end

-- Beside its operands a shape may say:
--   op_sel, clamp  false if it lacks them
--   negates        a bit for each source that neg_lo and neg_hi reach, if not all
--   mixed          op_sel_hi says which sources have 16 bits, and the bits of neg_lo and neg_hi are neg and abs
--   dpp            it has DPP forms, in which this many sources must be VGPRs
--   unused         as a form's
--   wide           it works on pairs of registers
--   reversed       the hardware swaps its sources, which keeps lds_direct out
local vop3p = dsl.format("VOP3P", packed.fields_with_modifiers(0), function(shape, set)
  local places = {}
  for i = 0, 2 do
    local modifiers = shape.mixed and { neg = "neg_lo." .. i, abs = "neg_hi." .. i } or {}
    places[i + 1] = with(modifiers, { field = "src" .. i, accepts = vector.source(set) })
  end
  if set.features.lds_direct and not shape.reversed and not shape.wide then
    places[1].accepts = places[1].accepts .. " lds_direct"
  end
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, places)
  local form = packed.form {
    operands = operands,
    options = options_of(shape, #shape - (shape[1].role == "read" and 0 or 1), set),
    fixed = { op_sel_hi = 7 },
    unused = shape.unused,
    rules = shape.wide and set.features.low_scalar and "constant_bus low_scalar" or "constant_bus",
  }
  return shape.dpp and set.features.vop3p_dpp and { form, table.unpack(dpp_forms(form, shape.dpp, set)) } or { form }
end)
with_dpp = dpp.extend(vop3p)

local binary, ternary = {}, {}
for _, type in ipairs { "i16", "u16", "f16", "bf16" } do
  binary[type] = { dst("v2" .. type), src("v2" .. type), src("v2" .. type) }
  ternary[type] = with(binary[type], { src("v2" .. type) })
end
for _, type in ipairs { "f32", "b32" } do
  local source = src(type, { count = 2 })
  binary[type] = { dst(type, { count = 2 }), source, source, wide = true }
  ternary[type] = with(binary[type], { source })
end
local function shift(type)
  return { dst("v2" .. type), src "v2u16", src("v2" .. type), reversed = true }
end
local plain_i16, plain_u16 = with(ternary.i16, { negates = 0 }), with(ternary.u16, { negates = 0 })

-- stylua: ignore start
vop3p("v_pk_mad_i16",     ternary.i16, { gfx9 = 0x00 })
vop3p("v_pk_mul_lo_u16",  binary.u16,  { gfx9 = 0x01 })
vop3p("v_pk_add_i16",     binary.i16,  { gfx9 = 0x02 })
vop3p("v_pk_sub_i16",     binary.i16,  { gfx9 = 0x03 })
vop3p("v_pk_lshlrev_b16", shift "u16", { gfx9 = 0x04, counts = { mask = 0xf000f, 1 } })
vop3p("v_pk_lshrrev_b16", shift "u16", { gfx9 = 0x05, counts = { mask = 0xf000f, 1 } })
vop3p("v_pk_ashrrev_i16", shift "i16", { gfx9 = 0x06, counts = { mask = 0xf000f, 1 } })
vop3p("v_pk_max_i16",     binary.i16,  { gfx9 = 0x07 })
vop3p("v_pk_min_i16",     binary.i16,  { gfx9 = 0x08 })
vop3p("v_pk_mad_u16",     ternary.u16, { gfx9 = 0x09 })
vop3p("v_pk_add_u16",     binary.u16,  { gfx9 = 0x0a })
vop3p("v_pk_sub_u16",     binary.u16,  { gfx9 = 0x0b })
vop3p("v_pk_max_u16",     binary.u16,  { gfx9 = 0x0c })
vop3p("v_pk_min_u16",     binary.u16,  { gfx9 = 0x0d })
vop3p("v_pk_add_max_i16", plain_i16,   { gfx125 = 0x14 })
vop3p("v_pk_add_min_i16", plain_i16,   { gfx125 = 0x2d })
vop3p("v_pk_max3_i16",    plain_i16,   { gfx125 = 0x2f })
vop3p("v_pk_min3_i16",    plain_i16,   { gfx125 = 0x31 })
vop3p("v_pk_add_max_u16", plain_u16,   { gfx125 = 0x15 })
vop3p("v_pk_add_min_u16", plain_u16,   { gfx125 = 0x2e })
vop3p("v_pk_max3_u16",    plain_u16,   { gfx125 = 0x30 })
vop3p("v_pk_min3_u16",    plain_u16,   { gfx125 = 0x32 })

vop3p("v_pk_fma_f16",      ternary.f16, { gfx9 = 0x0e })
vop3p("v_pk_add_f16",      binary.f16,  { gfx9 = 0x0f })
vop3p("v_pk_mul_f16",      binary.f16,  { gfx9 = 0x10 })
vop3p("v_pk_min_f16",      binary.f16,  { gfx9 = 0x11, gfx12 = renamed("v_pk_min_num_f16", 0x1b) })
vop3p("v_pk_max_f16",      binary.f16,  { gfx9 = 0x12, gfx12 = renamed("v_pk_max_num_f16", 0x1c) })
vop3p("v_pk_minimum_f16",  binary.f16,  { gfx12 = 0x1d })
vop3p("v_pk_maximum_f16",  binary.f16,  { gfx12 = 0x1e })
vop3p("v_pk_minimum3_f16", ternary.f16, { gfx950 = 0x1b, gfx125 = 0x36 })
vop3p("v_pk_maximum3_f16", ternary.f16, { gfx950 = 0x1c, gfx125 = 0x37 })
vop3p("v_pk_min3_num_f16", ternary.f16, { gfx125 = 0x38 })
vop3p("v_pk_max3_num_f16", ternary.f16, { gfx125 = 0x39 })

vop3p("v_pk_fma_bf16",     ternary.bf16, { gfx125 = 0x11 })
vop3p("v_pk_add_bf16",     binary.bf16,  { gfx125 = 0x23 })
vop3p("v_pk_mul_bf16",     binary.bf16,  { gfx125 = 0x2a })
vop3p("v_pk_min_num_bf16", binary.bf16,  { gfx125 = 0x2b })
vop3p("v_pk_max_num_bf16", binary.bf16,  { gfx125 = 0x2c })

vop3p("v_pk_fma_f32", ternary.f32, { gfx90a = 0x30, gfx125 = 0x1f, is = "packed_f32" })
vop3p("v_pk_mul_f32", binary.f32,  { gfx90a = 0x31, gfx125 = 0x28, is = "packed_f32" })
vop3p("v_pk_add_f32", binary.f32,  { gfx90a = 0x32, gfx125 = 0x29, is = "packed_f32" })
vop3p("v_pk_mov_b32", binary.b32,  { gfx90a = 0x33 })

-- Each source is an f32 or a 16-bit float. A 16-bit result leaves the other half of its register as it is.
local function mix(result, type)
  return { result, src(type), src(type), src(type), mixed = true, negates = 0, dpp = 2 }
end
vop3p("v_mad_mix_f32",      mix(dst "f32", "f16"),     { gfx900 = 0x20 })
vop3p("v_mad_mixlo_f16",    mix(acc "v2f16", "f16"),   { gfx900 = 0x21 })
vop3p("v_mad_mixhi_f16",    mix(acc "v2f16", "f16"),   { gfx900 = 0x22, is = "high_result" })
vop3p("v_fma_mix_f32",      mix(dst "f32", "f16"),     { gfx904 = 0x20, gfx10 = 0x20 })
vop3p("v_fma_mixlo_f16",    mix(acc "v2f16", "f16"),   { gfx904 = 0x21, gfx10 = 0x21 })
vop3p("v_fma_mixhi_f16",    mix(acc "v2f16", "f16"),   { gfx904 = 0x22, gfx10 = 0x22, is = "high_result" })
vop3p("v_fma_mix_f32_bf16", mix(dst "f32", "bf16"),    { gfx125 = 0x3d })
vop3p("v_fma_mixlo_bf16",   mix(acc "v2bf16", "bf16"), { gfx125 = 0x3e })
vop3p("v_fma_mixhi_bf16",   mix(acc "v2bf16", "bf16"), { gfx125 = 0x3f, is = "high_result" })

local function dot2(sum, pair, dpp_vgprs)
  return { dst(sum), src(pair), src(pair), src(sum), op_sel = by { gfx94 = false }, dpp = dpp_vgprs }
end
-- Four or eight elements to a register.
local function dot(sum)
  return { dst(sum), src "b32", src "b32", src(sum), op_sel = false }
end
vop3p("v_dot2_f32_f16",  dot2("f32", "v2f16", 1),
      { gfx906 = 0x23, gfx1011 = 0x13, gfx103 = 0x13, gfx125 = false, is = "dot" })
vop3p("v_dot2_f32_bf16", dot2("f32", "v2bf16", 1), { gfx950 = 0x1a, gfx11 = 0x1a, gfx125 = false, is = "dot" })
vop3p("v_dot2_i32_i16",  dot2("i32", "v2i16"),
      { gfx906 = 0x26, gfx1011 = 0x14, gfx103 = 0x14, gfx11 = false, is = "dot" })
vop3p("v_dot2_u32_u16",  dot2("u32", "v2u16"),
      { gfx906 = 0x27, gfx1011 = 0x15, gfx103 = 0x15, gfx11 = false, is = "dot" })
vop3p("v_dot4_i32_i8",   dot "i32", { gfx906 = 0x28, gfx1011 = 0x16, gfx103 = 0x16, gfx11 = false, is = "dot" })
vop3p("v_dot4_u32_u8",   dot "u32",                { gfx906 = 0x29, gfx1011 = 0x17, gfx103 = 0x17, is = "dot" })
vop3p("v_dot8_i32_i4",   dot "i32", { gfx906 = 0x2a, gfx1011 = 0x18, gfx103 = 0x18, gfx11 = false, is = "dot" })
vop3p("v_dot8_u32_u4",   dot "u32",                { gfx906 = 0x2b, gfx1011 = 0x19, gfx103 = 0x19, is = "dot" })
-- These take the old names, though a source is signed only if neg_lo says so.
vop3p("v_dot4_i32_iu8", dot "i32", { gfx11 = 0x16, alias = "v_dot4_i32_i8", is = "signed_by_neg" })
vop3p("v_dot8_i32_iu4", dot "i32", { gfx11 = 0x18, alias = "v_dot8_i32_i4", is = "signed_by_neg" })

local dot_float8 = with(dot "f32", { negates = 4, clamp = false, dpp = 3 })
vop3p("v_dot4_f32_fp8_bf8", dot_float8, { gfx12 = 0x24, gfx125 = false })
vop3p("v_dot4_f32_bf8_fp8", dot_float8, { gfx12 = 0x25, gfx125 = false })
vop3p("v_dot4_f32_fp8_fp8", dot_float8, { gfx12 = 0x26, gfx125 = false })
vop3p("v_dot4_f32_bf8_bf8", dot_float8, { gfx12 = 0x27, gfx125 = false })

local function move(to, from)
  local shape = { dst("b32", { accepts = to }), src("b32", { accepts = from }) }
  return with(shape, { op_sel = false, negates = 0, clamp = false, unused = "op_sel_hi" })
end
local to_agpr = by { gfx908 = move("agpr", "vgpr lds_direct inline"), gfx90a = move "agpr" }
vop3p("v_accvgpr_read_b32",  move("vgpr", "agpr"), { gfx908 = 0x58, alias = "v_accvgpr_read" })
vop3p("v_accvgpr_write_b32", to_agpr,              { gfx908 = 0x59, alias = "v_accvgpr_write" })

-- The block scales of the MFMA that follows.
vop3p("v_mfma_ld_scale_b32", { src "b32", src "b32", negates = 0, clamp = false }, { gfx950 = 0x2c, is = "prefix" })
-- stylua: ignore end
