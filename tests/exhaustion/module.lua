-- Usage: lua5.4 module.lua INPUT OUTPUT
-- Takes a source through each part of the Lua module, and writes down what they give.

local tideasm = require "tideasm"

local gen = require "tideasm.gen"
local sim = require "tideasm.sim"

local unit = tideasm.new { cpu = "gfx90a", debug = true, include_dirs = { "." } }
unit:asm(assert(assert(io.open(arg[1])):read "a"), arg[1])
unit:script [[emit(require("tideasm.std").mend(capture(asm, "v_mov_b32 v1, 0\nv_mov_b32 v2, v1 row_shr:1")))]]
local code = unit:output "hsaco"
local counts = sim.run { code = code, group_size = 64, args = { sim.buffer("u32", 4) }, profile = true }
local text = tideasm.disassemble(code)
  .. #tideasm.check(code)
  .. tideasm.kernels(code)[1].name
  .. sim.report(counts)
  .. gen.encodings { cpu = "gfx600", match = "s_movk_i32" }().encoding
assert(assert(io.open(arg[2], "wb")):write(text)):close()
