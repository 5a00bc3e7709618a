-- VINTRP: interpolation of a pixel's attributes, up to gfx10. M0 says where in the LDS their parameters lie.
-- From gfx8 on each has a VOP3 form, in which the attribute takes the place of src0.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, by = dsl.bits, dsl.by
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

dsl.feature("vintrp", { gfx6 = true, gfx90a = false, gfx11 = false })

vocabulary.flag("high", "high", 1)
vocabulary.group("parameter", { { "p10", 0 }, { "p20", 1 }, { "p0", 2 } })

local attribute = src("u32", { field = "attr", accepts = "immediate", syntax = "attribute" })
local parameter = src("u32", { accepts = "immediate", syntax = "parameter", neg = false, abs = false })

local vop3 = dsl.extension(require "isa.formats.vop3", "INTERP", {
  src0 = false,
  attr = bits(38, 39) .. bits(32, 37), -- the channel, and then the attribute
  high = bits(40),
})

---@param shape table
---@param set isa.Set
---@return isa.Form
local function long(shape, set)
  local sources, options = {}, {}
  for i = 1, 2 do
    sources[i] = { field = "src" .. i, accepts = "vgpr", neg = "neg." .. i, abs = "abs." .. i }
  end
  for name in (dsl.resolve(shape.options, set) or "clamp omod"):gmatch "%S+" do
    table.insert(options, { name, unusable = name == "op_sel" and 0x2 or nil })
  end
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, sources)
  return { format = vop3, operands = operands, options = options, suffix = "e64", rules = "interpolation" }
end

local VOP3_BASE = by { gfx8 = 0x270, gfx10 = 0x200 }

local vintrp = dsl.format("VINTRP", {
  vsrc = bits(0, 7),
  attr = bits(8, 15),
  op = bits(16, 17),
  vdst = bits(18, 25),
  encoding = by { gfx6 = bits(26, 31):is(0x32), gfx8 = bits(26, 31):is(0x35), gfx10 = bits(26, 31):is(0x32) },
}, function(shape, set)
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, { { field = "vsrc", accepts = "vgpr" } })
  local base = dsl.resolve(VOP3_BASE, set)
  return {
    { operands = operands, suffix = "e32", bare = not base, rules = "interpolation" },
    base and dsl.with(long(shape, set), { opcode_offset = base }),
  }
end)

---@param shape table
---@param set isa.Set
---@return isa.Form[]
function vop3.derive(shape, set)
  return { dsl.with(long(shape, set), { bare = true }) }
end

---@param destination isa.Operand
---@param source isa.Operand
---@param details table?
---@return table
local function interpolation(destination, source, details)
  return dsl.with({ destination, source, attribute, reads "m0", reads "exec" }, details or {})
end

local p1ll = interpolation(dst "f32", src "f32", { options = "high clamp omod" })
local p1lv = interpolation(dst "f32", src "f32", { src "f16", options = "high clamp omod" })
local p2_legacy = interpolation(dst "f16", src "f32", { src "f32", options = "high clamp" })
local p2 =
  dsl.with(p2_legacy, { options = by { gfx8 = "high clamp", gfx9 = "high clamp op_sel", gfx10 = "high clamp" } })

-- stylua: ignore start
vintrp("v_interp_p1_f32",  interpolation(dst "f32", src "f32"), { gfx6 = 0, needs = "vintrp" })
vintrp("v_interp_p2_f32",  interpolation(acc "f32", src "f32"), { gfx6 = 1, needs = "vintrp", is = "accumulates" })
vintrp("v_interp_mov_f32", interpolation(dst "f32", parameter), { gfx6 = 2, needs = "vintrp" })

vop3("v_interp_p1ll_f16",      p1ll,      { gfx8 = 0x274, gfx10 = 0x342, needs = "vintrp" })
vop3("v_interp_p1lv_f16",      p1lv,      { gfx8 = 0x275, gfx10 = 0x343, needs = "vintrp" })
vop3("v_interp_p2_legacy_f16", p2_legacy, { gfx9 = 0x276, gfx10 = false, needs = "vintrp" })
vop3("v_interp_p2_f16",        p2,        { gfx8 = 0x276, gfx9 = 0x277, gfx10 = 0x35a, needs = "vintrp" })
-- stylua: ignore end

return { attribute = attribute }
