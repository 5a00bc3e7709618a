-- Sums n floats, with one total for each workgroup: first in each lane, then across the lanes, then through the LDS.
-- A second launch of one workgroup sums those totals. `stride` is the number of work-items in the grid.
--
--   tideasm -mcpu=gfx942 -Wall examples/reduce.lua -o reduce.hsaco

local std = require "tideasm.std"

local GROUP_SIZE = 256
local WAVES = GROUP_SIZE // target.wave_size

std.kernel({
  name = "reduce",
  group_size = GROUP_SIZE,
  args = { "totals: *f32", "values: *f32", "n: u32", "stride: u32" },
}, function(k)
  local partials = std.lds("partials", 4 * WAVES)
  local sum, i, offset = std.vgpr "sum", std.vgpr "i", std.vgpr "offset"

  std.mov(sum, 0.0)
  std.shl_add(i, k.group_id_x, 8, k.item_id_x)
  std.for_each(i, i, k.n, k.stride, function()
    local value = std.vgpr "value"
    std.shl(offset, i, 2)
    std.load(value, k.values, offset)
    v_add_f32(sum, sum, value)
  end)

  -- All the lanes of a wave write the same value to the same place.
  std.reduce(sum, sum, "fadd")
  std.div(offset, k.item_id_x, target.wave_size)
  std.shl(offset, offset, 2)
  std.lds_store(sum, offset, partials)
  std.barrier()

  std.when(k.item_id_x, "==", 0, function()
    local sums = std.vgpr("sums", WAVES)
    std.lds_load(sums, partials)
    for wave = 1, WAVES - 1 do
      v_add_f32(sums[0], sums[0], sums[wave])
    end
    std.shl(offset, k.group_id_x, 2)
    std.store(sums[0], k.totals, offset)
  end)
end)
