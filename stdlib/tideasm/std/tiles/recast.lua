-- Copies between fragments, as from accumulators to the left factor of the next product.

local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local pack = require "tideasm.std.tiles.pack"
local std = require "tideasm.std"
local values = require "tideasm.std.values"

---Where a factor repeats in both halves of the wave, each half has only its own part of the sums.
---@param to tideasm.std.Fragments
---@param from tideasm.std.Fragments
---@return integer? lane  the bit of a lane's number that tells the halves apart
---@return integer[] items  the steps of `to` without the one that this bit has in `from`
local function compare(to, from)
  local lane, items, is_alike = nil, table.move(to.items, 1, #to.items, 1, {}), true
  for bit, step in ipairs(from.threads) do
    if
      step ~= 0
      and to.threads[bit] == 0
      and 2 << bit - 1 == machine.wave_size
      and items[machine.log2(step) + 1] == step
    then
      lane = 1 << bit - 1
      table.remove(items, machine.log2(step) + 1)
    else
      is_alike = is_alike and to.threads[bit] == step
    end
  end
  if
    not is_alike
    or to.rows ~= from.rows
    or to.columns ~= from.columns
    or table.concat(items, " ") ~= table.concat(from.items, " ")
  then
    machine.fail("'%s' and '%s' lie in different lanes; copy by way of a tile in the LDS", from.name, to.name)
  end
  return lane, items
end

---@param to tideasm.std.Fragments
---@param from tideasm.std.Fragments
return function(to, from)
  pack.expect_type(from, to, true)
  local lane = compare(to, from)
  local size = lane and to.piece_size // 2 or to.piece_size
  local count = size * 32 // to.stride
  local plan = { size = 4 * size, is_in_order = true, within = layout.all(layout.count({}, 1, count)) }
  local upper = lane and values.temporary("s", machine.mask_size)
  if upper then
    std.mov(upper, -1 << lane & (machine.wave_size == 32 and 0xffffffff or -1))
  end
  for index, piece in ipairs(to.pieces) do
    local own = pack.take(from, plan, (index - 1) * count, to.type, {}, not lane and piece or nil)
    for register = 0, lane and size - 1 or -1 do
      local other = values.temporary "v"
      std.exchange(other, own[register], lane)
      v_cndmask_b32(piece[register], own[register], other, upper)
      v_cndmask_b32(piece[size + register], other, own[register], upper)
    end
  end
end
