-- The conversions that have no shorter form than VOP3. "pk" packs several values, "sr" rounds stochastically with a
-- seed, and "scale" multiplies by a power of two that a block of values shares.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local valu = require "isa.formats.valu"
local vocabulary = require "isa.tools.vocabulary"
local vop3 = require "isa.formats.vop3"
local by, renamed, with, shape, src, dst = dsl.by, dsl.renamed, dsl.with, valu.shape, dsl.src, dsl.dst

vocabulary.numbers "scale_sel"

local halves = { op_sel = true }
local bare = { clamp = false, omod = false }
local part = with(bare, halves) -- op_sel picks the part of a source or of the result

-- stylua: ignore start
vop3("v_cvt_pk_u8_f32",   shape "b32 f32 u32 b32",      { gfx6 = 0x15e, gfx8 = 0x1dd, gfx10 = 0x15e, gfx11 = 0x226 })
vop3("v_pack_b32_f16",    shape("b32 f16 f16", halves), { gfx9 = 0x2a0, gfx10 = 0x311 })
vop3("v_cvt_pk_f16_f32",  shape "v2f16 f32 f32",        { gfx950 = 0x267, gfx125 = 0x36f })
vop3("v_cvt_pk_bf16_f32", shape "v2bf16 f32 f32",       { gfx950 = 0x268, gfx125 = 0x36d })
for i, k in pairs { [0] = "i", "u" } do
  vop3("v_cvt_pk_" .. k .. "16_f32",     shape "b32 f32 f32", { gfx11 = 0x306 + i })
  vop3("v_cvt_pknorm_" .. k .. "16_f16", shape("b32 f16 f16", halves),
       { gfx9 = 0x299 + i, gfx10 = 0x312 + i, gfx11 = renamed("v_cvt_pk_norm_" .. k .. "16_f16") })
  vop3("v_ashr_pk_" .. k .. "8_i32", { dst("b16", { whole = true }), src "i32", src "i32", src "u32", op_sel = true },
       { gfx950 = 0x265 + i, gfx125 = 0x290 + i })
end
vop3("v_cvt_sr_f16_f32",     shape("+f16 f32 b32", part), { gfx950 = 0x2a6 })
vop3("v_cvt_sr_bf16_f32",    shape("+bf16 f32 b32", part), { gfx950 = 0x2a7 })
vop3("v_cvt_sr_pk_bf16_f32", shape "v2bf16 f32 f32 b32",  { gfx125 = 0x36e })
vop3("v_cvt_sr_pk_f16_f32",  shape "v2f16 f32 f32 b32",   { gfx125 = 0x370 })

-- To the 8-bit floats. The byte to write is in two bits of op_sel, which gfx12 calls byte_sel.
local from_pair = { dst "b16", src("v2f16", { accepts = accepts.sreg .. " vgpr literal" }), op_sel = true }
local byte_sel = "op_sel.2 op_sel.3"
for i, f8 in pairs { [0] = "fp8", "bf8" } do
  local clamp = by { gfx6 = false, gfx125 = i == 0 }
  local one_byte = { clamp = clamp, op_sel = by { gfx94 = { "op_sel" } }, byte_sel = by { gfx12 = byte_sel } }
  local of_half = { clamp = false, op_sel = { "op_sel.0 op_sel.1" }, byte_sel = byte_sel }
  vop3("v_cvt_pk_" .. f8 .. "_f32", shape("b16 f32 f32", { clamp = clamp, op_sel = true }),
       { gfx942 = 0x2a2 + i, gfx12 = 0x369 + i })
  vop3("v_cvt_sr_" .. f8 .. "_f32", shape("+b32 f32 b32", one_byte), { gfx942 = 0x2a4 + i, gfx12 = 0x36b + i })
  vop3("v_cvt_pk_" .. f8 .. "_f16", from_pair,                       { gfx125 = 0x372 + i })
  vop3("v_cvt_sr_" .. f8 .. "_f16", shape("+b32 f16 b32", of_half),  { gfx125 = 0x374 + i })
end

-- gfx950, one or two values at a time
local PAIRS = { f32 = "b64", f16 = "v2f16", bf16 = "v2bf16" }
local all_four = with(bare, { op_sel = { "op_sel" } })
local function scaled(name, types, details, opcode)
  vop3("v_cvt_scalef32_" .. name, shape(types, details), { gfx950 = opcode })
end
for i, f8 in pairs { [0] = "fp8", "bf8" } do
  scaled("pk_" .. f8 .. "_f32",  "+b32 f32 f32 f32",  part, 0x235 + i)
  scaled("sr_" .. f8 .. "_f32",  "+b32 f32 b32 f32",  part, 0x237 + i)
  scaled("pk_f32_" .. f8,        "b64 b32 f32",       part, 0x239 + i)
  scaled("f32_" .. f8,           "f32 b32 f32",       part, 0x23b + i)
  scaled("pk_" .. f8 .. "_f16",  "+b32 v2f16 f32",    part, 0x240 + i)
  scaled("sr_" .. f8 .. "_f16",  "+b32 f16 b32 f32",  part, 0x242 + i)
  scaled("pk_" .. f8 .. "_bf16", "+b32 v2bf16 f32",   part, 0x244 + i)
  scaled("sr_" .. f8 .. "_bf16", "+b32 bf16 b32 f32", part, 0x246 + i)
  scaled("pk_f16_" .. f8,        "v2f16 b32 f32",     part, 0x248 + i)
  scaled("f16_" .. f8,           "+f16 b32 f32",      part, 0x24a + i)
  scaled("pk_bf16_" .. f8,       "v2bf16 b32 f32",    part, 0x269 + i)
end
scaled("pk_fp4_f32", "+b32 f32 f32 f32", part, 0x23d)
scaled("pk_f32_fp4", "b64 b32 f32",      part, 0x23f)
local two_floats = src("f32", { count = 2, accepts = "vgpr supplied" })
vop3("v_cvt_scalef32_sr_pk_fp4_f32", with({ dsl.acc "b32", two_floats, src "b32", src "f32" }, part),
     { gfx950 = 0x23e })
for i, f in pairs { [0] = "f16", "bf16" } do
  scaled("pk_fp4_" .. f,       "+b32 " .. PAIRS[f] .. " f32",     all_four, 0x24c + i)
  scaled("sr_pk_fp4_" .. f,    "+b32 " .. PAIRS[f] .. " b32 f32", part,     0x24e + i)
  scaled("pk_" .. f .. "_fp4", PAIRS[f] .. " b32 f32",            part,     0x250 + i)
end

-- Whole blocks, of 8, 16 or 32 values. An operand is as wide as its values come to.
local BITS = { fp4 = 4, fp6 = 6, bf6 = 6, fp8 = 8, bf8 = 8, f16 = 16, bf16 = 16, f32 = 32 }
local whole_block = with(bare, { dpp = false })
local scale = src("f32", { modifiers = false })

local function block(count, type) return "b" .. count * BITS[type] end

---A conversion of a block, and with `seeded` also the one that rounds stochastically.
local function pack(set, count, to, from, opcode, seeded)
  local name = ("pk%d_%s_%s"):format(count, to, from)
  local result, values = dst(block(count, to)), src(block(count, from))
  vop3("v_cvt_scalef32_" .. name, with({ result, values, scale }, whole_block), { [set] = opcode })
  if seeded then
    vop3("v_cvt_scalef32_sr_" .. name, with({ result, values, src "b32", scale }, whole_block), { [set] = seeded })
  end
end

---gfx1250 unpacks with a register of 8-bit scales, of which scale_sel picks.
local function unpack(count, from, first)
  for i, to in pairs { [0] = "f16", "bf16", "f32" } do
    local operands = { dst(block(count, to)), src(block(count, from), { accepts = "vgpr" }), src "b32" }
    vop3(("v_cvt_scale_pk%d_%s_%s"):format(count, to, from),
         with(operands, with(whole_block, { options = { { "scale_sel", "op_sel" } } })), { gfx125 = first + i })
  end
end

for i, f6 in pairs { [0] = "fp6", "bf6" } do
  local two_halves = with({ dst "b192", src "b512", src "b512", scale }, whole_block)
  vop3("v_cvt_scalef32_2xpk16_" .. f6 .. "_f32", two_halves, { gfx950 = 0x252 + i })
  vop3("v_cvt_scalef32_sr_pk32_" .. f6 .. "_f32", with({ dst "b192", src "b1024", src "b32", scale }, whole_block),
       { gfx950 = 0x254 + i })
  pack("gfx950", 32, f6,     "f16",  0x258 + 2 * i, 0x25c + 2 * i)
  pack("gfx950", 32, f6,     "bf16", 0x259 + 2 * i, 0x25d + 2 * i)
  pack("gfx950", 32, "f32",  f6,     0x256 + i)
  pack("gfx950", 32, "f16",  f6,     0x260 + 2 * i)
  pack("gfx950", 32, "bf16", f6,     0x261 + 2 * i)
  pack("gfx125", 16, f6,     "f32",  0x2cd + i, 0x2d3 + i)
  pack("gfx125", 16, f6,     "f16",  0x2cf + i, 0x2d5 + i)
  pack("gfx125", 16, f6,     "bf16", 0x2d1 + i, 0x2d7 + i)
  unpack(16, f6, 0x2c7 + 3 * i)
end
pack("gfx125", 8, "fp4", "f32",  0x2b0, 0x297)
pack("gfx125", 8, "fp4", "f16",  0x2b3, 0x2b9)
pack("gfx125", 8, "fp4", "bf16", 0x2b8, 0x2bc)
unpack(8, "fp4", 0x29f)
for i, f8 in pairs { [0] = "fp8", "bf8" } do
  pack("gfx125", 8, f8, "f32",  0x2c3 + 2 * i, 0x298 + i)
  pack("gfx125", 8, f8, "f16",  0x2c4 + 2 * i, 0x2bf + 2 * i)
  pack("gfx125", 8, f8, "bf16", 0x2b4 + i,     0x2c0 + 2 * i)
  unpack(8, f8, 0x2a8 + 3 * i)
end
-- stylua: ignore end
