-- Interpolation from gfx11 on: LDSDIR (VDSDIR on gfx12) loads an attribute's parameters from the LDS into a VGPR, and
-- VINTERP computes with them.
local dsl = require "isa.tools.dsl"
local vintrp = require "isa.formats.vintrp"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed = dsl.bits, dsl.by, dsl.renamed
local src, dst, reads = dsl.src, dsl.dst, dsl.reads

vocabulary.numbers "wait_exp wait_vdst wait_va_vdst wait_vm_vsrc"

local waits = by {
  gfx11 = { { "wait_vdst", always = true } },
  gfx12 = { { "wait_va_vdst", always = true }, { "wait_vm_vsrc", always = true } },
}

local ldsdir = dsl.format("LDSDIR", {
  vdst = bits(0, 7),
  attr = bits(8, 15),
  wait_vdst = by { gfx11 = bits(16, 19), gfx12 = false },
  wait_va_vdst = by { gfx12 = bits(16, 19) },
  op = bits(20, 21),
  wait_vm_vsrc = by { gfx12 = bits(23) },
  encoding = bits(24, 31):is(0xce),
}, function(shape, set)
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, {})
  return { { operands = operands, options = dsl.resolve(waits, set), rules = "interpolation" } }
end)

local dword = require("isa.semantics").access("load", "b32")
local param = { dst "f32", vintrp.attribute, reads "m0", reads "exec", memory = dword }
local direct = { dst "b32", reads "m0", reads "exec", memory = dword }

ldsdir("lds_param_load", param, { gfx11 = 0, gfx12 = renamed "ds_param_load", gfx125 = false })
ldsdir("lds_direct_load", direct, { gfx11 = 1, gfx12 = renamed "ds_direct_load", gfx125 = false })

---@param shape table
---@param halves boolean whether the 16-bit operands name halves of registers
---@return isa.Form
local function form(shape, halves)
  local sources = {}
  for i = 0, 2 do
    sources[i + 1] = { field = "src" .. i, accepts = "vgpr", neg = "neg." .. i }
  end
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, sources)
  for i, operand in ipairs(halves and operands or {}) do
    if operand.type == "f16" then
      operand.half, operand.high = true, "op_sel." .. (i + 2) % 4 -- the destination's bit is the last
    end
  end
  table.insert(operands, reads "exec")
  local options = { { "clamp" }, { "op_sel" }, { "wait_exp", always = true } }
  if shape[2].type ~= "f16" then
    table.remove(options, 2)
  end
  return { operands = operands, options = options, suffix = "e64", bare = true, modes = halves and "true16" or nil }
end

local vinterp = dsl.format("VINTERP", {
  vdst = bits(0, 7),
  wait_exp = bits(8, 10),
  op_sel = bits(11, 14),
  clamp = bits(15),
  op = bits(16, 22),
  encoding = bits(24, 31):is(0xcd),
  src0 = bits(32, 40),
  src1 = bits(41, 49),
  src2 = bits(50, 58),
  neg = bits(61, 63),
}, function(shape)
  return { form(shape, false), shape[2].type == "f16" and form(shape, true) or nil }
end)

local f32 = { dst "f32", src "f32", src "f32", src "f32" }
local p10_f16 = { dst "f32", src "f16", src "f32", src "f16" }
local p2_f16 = { dst "f16", src "f16", src "f32", src "f32" }

-- stylua: ignore start
vinterp("v_interp_p10_f32",         f32,     { gfx11 = 0, gfx125 = false })
vinterp("v_interp_p2_f32",          f32,     { gfx11 = 1, gfx125 = false })
vinterp("v_interp_p10_f16_f32",     p10_f16, { gfx11 = 2, gfx125 = false })
vinterp("v_interp_p2_f16_f32",      p2_f16,  { gfx11 = 3, gfx125 = false })
vinterp("v_interp_p10_rtz_f16_f32", p10_f16, { gfx11 = 4, gfx125 = false })
vinterp("v_interp_p2_rtz_f16_f32",  p2_f16,  { gfx11 = 5, gfx125 = false })
-- stylua: ignore end
