-- VOP1: vector ALU instructions with one source.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, src, dst, reads = dsl.bits, dsl.src, dsl.dst, dsl.reads

local vop1 = dsl.format("VOP1", {
  src0 = bits(0, 8),
  op = bits(9, 16),
  vdst = bits(17, 24),
  encoding = bits(25, 31):is(0x3f),
}, function(shape)
  local vdst, src0 = { field = "vdst", accepts = "vgpr" }, { field = "src0", accepts = accepts.src }
  return { { suffix = "e32", rules = "constant_bus", operands = dsl.place(shape, { vdst }, { src0 }) } }
end)

vop1("v_mov_b32", { dst "b32", src "b32", reads "exec" }, { gfx6 = 0x01 })
