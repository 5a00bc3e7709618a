-- Runs the code object of saxpy.lua on the simulator.
--
--   lua5.4 examples/saxpy_run.lua saxpy.hsaco

local sim = require "tideasm.sim"

local file <close> = assert(io.open(arg[1] or "saxpy.hsaco", "rb"))
local x, y = sim.buffer("f32", { 1, 2, 3, 4 }), sim.buffer("f32", { 10, 20, 30, 40 })
local before = table.concat(y:list(), ", ")
sim.run { code = file:read "a", group_size = 256, args = { y, x, sim.f32(2), #y } }
print(("2 * (%s) + (%s) = (%s)"):format(table.concat(x:list(), ", "), before, table.concat(y:list(), ", ")))
