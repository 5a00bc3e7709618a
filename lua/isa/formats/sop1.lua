-- SOP1: scalar ALU instructions with one source.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, src, dst = dsl.bits, dsl.src, dsl.dst

local sop1 = dsl.format("SOP1", {
  ssrc0 = bits(0, 7),
  op = bits(8, 15),
  sdst = bits(16, 22),
  encoding = bits(23, 31):is(0x17d),
}, function(shape)
  local sdst, ssrc0 = { field = "sdst", accepts = accepts.sdst }, { field = "ssrc0", accepts = accepts.ssrc }
  return { { operands = dsl.place(shape, { sdst }, { ssrc0 }) } }
end)

sop1("s_mov_b32", { dst "b32", src "b32" }, { gfx6 = 0x03, gfx8 = 0x00, gfx10 = 0x03, gfx11 = 0x00 })
sop1("s_mov_b64", { dst "b64", src "b64" }, { gfx6 = 0x04, gfx8 = 0x01, gfx10 = 0x04, gfx11 = 0x01 })
