-- y[i] = a * x[i] + y[i], for each i below n. One work-item takes one element.
--
--   tideasm -mcpu=gfx1100 -Wall examples/saxpy.lua -o saxpy.hsaco

local std = require "tideasm.std"

std.kernel({
  name = "saxpy",
  group_size = 256,
  args = { "y: *f32", "x: *f32", "a: f32", "n: u32" },
}, function(k)
  local i = std.vgpr "i"
  std.shl_add(i, k.group_id_x, 8, k.item_id_x)

  std.when(i, "<", k.n, function()
    local offset, x, y = std.vgpr "offset", std.vgpr "x", std.vgpr "y"
    std.shl(offset, i, 2)
    std.load(x, k.x, offset)
    std.load(y, k.y, offset)
    v_fma_f32(y, k.a, x, y)
    std.store(y, k.y, offset)
  end)
end)
