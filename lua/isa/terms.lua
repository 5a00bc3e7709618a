-- The names that stand for numbers, or for parts of one, inside an operand. A group is the set of names that one
-- place in the syntax takes.
local dsl = require "isa.tools.dsl"
local bits = dsl.bits

---Each entry is a name and what it means on each set: a number, or the bits that it names.
---@type table<string, [string, table][]>
local groups = {}

-- stylua: ignore start
groups.waitcnt = {
  { "vmcnt",   { gfx6 = bits(0, 3), gfx9 = bits(0, 3) .. bits(14, 15), gfx11 = bits(10, 15) } },
  { "expcnt",  { gfx6 = bits(4, 6), gfx11 = bits(0, 2) } },
  { "lgkmcnt", { gfx6 = bits(8, 11), gfx10 = bits(8, 13), gfx11 = bits(4, 9) } },
}
-- stylua: ignore end

return groups
