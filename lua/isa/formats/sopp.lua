-- SOPP: program control, with at most a 16-bit immediate.
local dsl = require "isa.tools.dsl"
local bits, src = dsl.bits, dsl.src

local sopp = dsl.format("SOPP", {
  simm16 = bits(0, 15),
  op = bits(16, 22),
  encoding = bits(23, 31):is(0x17f),
}, function(shape)
  return { { operands = dsl.place(shape, {}, { { field = "simm16", accepts = "immediate" } }) } }
end)

sopp("s_nop", { src "b16" }, { gfx6 = 0x00 })
sopp("s_endpgm", { src("u16", { optional = true, syntax = "decimal" }) }, { gfx6 = 0x01, gfx11 = 0x30 })
sopp("s_waitcnt", { src("b16", { syntax = "waitcnt" }) }, { gfx6 = 0x0c, gfx11 = 0x09, gfx125 = false })
