-- SOPP: program control, with at most a 16-bit immediate.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, src = dsl.bits, dsl.src

-- stylua: ignore
vocabulary.group("waitcnt", {
  { "vmcnt",   { gfx6 = bits(0, 3), gfx9 = bits(0, 3) .. bits(14, 15), gfx11 = bits(10, 15) } },
  { "expcnt",  { gfx6 = bits(4, 6), gfx11 = bits(0, 2) } },
  { "lgkmcnt", { gfx6 = bits(8, 11), gfx10 = bits(8, 13), gfx11 = bits(4, 9) } },
})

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
