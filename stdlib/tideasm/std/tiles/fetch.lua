-- Copies from a matrix to a tile in the LDS, by the whole workgroup.

local arithmetic = require "tideasm.std.ops.arithmetic"
local buffers = require "tideasm.std.ops.buffer"
local fragments = require "tideasm.std.tiles.fragments"
local global = require "tideasm.std.tiles.global"
local layout = require "tideasm.std.tiles.layout"
local machine = require "tideasm.std.machine"
local matrices = require "tideasm.std.tiles.matrix"
local operation = require "tideasm.std.ops.operation"
local pack = require "tideasm.std.tiles.pack"
local setup = require "tideasm.std.tiles.setup"
local std = require "tideasm.std"
local swizzle = require "tideasm.std.tiles.swizzle"
local tiles = require "tideasm.std.tiles.tile"
local values = require "tideasm.std.values"
local ROW, VCC, fail = layout.ROW, machine.vcc, machine.fail

-- The bytes for each lane that the target can load straight into the LDS.
local DIRECT = target.has "global_load_lds_dwordx4" and 16 or target.has "global_load_lds_dword" and 4 or nil

---@param tile tideasm.std.Tile
---@param matrix tideasm.std.GlobalMatrix
---@param size integer
local function load_directly(tile, matrix, size)
  local kernel, staged = setup.kernel "a copy", tiles.staging(tile, size)
  local wave = setup.start():value("wave " .. size, "the wave's part of a tile", function(d)
    v_readfirstlane_b32(d, v[0])
    s_mul_i32(d, d, size)
  end, "s")
  local offset_of, places = matrix:addresser(staged.threads), matrix:plan(staged, size).places
  for turn = 0, #places do
    local offset, immediate = offset_of(places[turn])
    -- The immediate counts in the LDS too.
    operation.now("scc", s_add_u32, m0, wave, tile.offset + turn * size * kernel.items - immediate)
    buffers.MOVES.load[size // 4](offset, matrix.buffer, 0, { offen = true, offset = immediate, lds = true })
  end
end

-- Elements that a lane loads before it waits.
local UNROLLED = 8

---A loop of single elements, which needs no alignment and clips each.
---@param tile tideasm.std.Tile
---@param matrix tideasm.std.GlobalMatrix
local function copy_elements(tile, matrix)
  local bytes, items = layout.bytes(matrix.type), setup.kernel("a copy").items
  local unrolled = math.min(UNROLLED, tile.rows, tile.size // bytes // items)
  local rows, index, done = tile.rows // unrolled, values.temporary "v", values.temporary "s"
  local steps = layout.count(layout.count({}, 8 * bytes // matrix.bits, tile.columns), ROW, ROW * rows)
  local store = bytes == 4 and std.lds_store or bytes == 2 and std.lds_store_u16 or std.lds_store_u8
  local function in_tile(place)
    return swizzle.apply(tile.flips, tile:distance(place))
  end
  local function copy_round()
    local offset, column, address = values.temporary "v", values.temporary "v", values.temporary "v"
    local stride, data = values.temporary "s", values.temporary("v", unrolled)
    arithmetic.add(index, setup.id(), done)
    setup.combine(offset, index, layout.map(steps, layout.row))
    setup.combine(column, index, layout.map(steps, layout.column))
    arithmetic.mul(offset, offset, matrix.pitch)
    if matrix.bits < 8 then
      arithmetic.shr(address, column, 1)
    end
    arithmetic.shl_add(offset, matrix.bits < 8 and address or column, bytes // 2, offset)
    v_cmp_gt_i32(VCC, matrix.width, column)
    v_cndmask_b32(offset, matrices.nowhere(), offset, VCC)
    arithmetic.mul(stride, matrix.pitch, rows)
    for turn = 0, unrolled - 1 do
      arithmetic.add(offset, offset, turn > 0 and stride or 0)
      matrix:access("load", bytes, data[turn], offset, 0)
    end
    local in_lds = layout.map(steps, in_tile)
    setup.combine(address, index, in_lds)
    for turn = 0, unrolled - 1 do
      local at, moved = in_tile(turn * rows * ROW), values.temporary "v"
      local flips = at & layout.mask(in_lds)
      local added = tile.offset + (at ~ flips)
      if flips ~= 0 then
        v_xor_b32(moved, flips, address)
      end
      store(data[turn], flips ~= 0 and moved or address, added)
    end
  end
  std.for_each(done, 0, 1 << #steps, items, function()
    operation.now("scc vcc", copy_round)
  end)
end

---Starts the copy, and returns the function that ends it.
---@param tile tideasm.std.Tile
---@param matrix tideasm.std.GlobalMatrix
---@param options { inside: boolean?, direct: boolean? }
---@return fun()
return function(tile, matrix, options)
  pack.expect_type(matrix, tile)
  if tile.rows * tile.columns * matrix.bits ~= 8 * tile.size then
    fail("a matrix is copied to all of '%s', and not to a part", tile.name)
  end
  local share = tile.size // setup.kernel("a copy").items
  local direct = DIRECT and tile.row_bits > tile.column_bits and (math.min(share, tile.chunk) >= DIRECT and DIRECT or 4)
  if options.direct and not direct then
    fail("%s cannot load '%s' straight into the LDS; leave out the option direct", target.name, tile.name)
  end
  local function wide()
    if options.direct or options.direct == nil and direct == 16 then
      lds_block(tile.name, setup.together, load_directly, tile, matrix, direct)
      return function() end
    end
    local staged = tiles.staging(tile, 16) --[[@as table]]
    staged.name, staged.type, staged.rows, staged.columns =
      tile.name .. " on its way", tile.type, tile.rows, tile.columns
    global.load(fragments.new(staged, 1), matrix, true)
    return function()
      tiles.write(tile, staged)
    end
  end
  matrix:expect_reach(tile, options.inside)
  if options.inside then
    return wide()
  end
  matrix:choose(tile.columns, false, function()
    wide()()
  end, function()
    lds_block(tile.name, copy_elements, tile, matrix)
  end)
  return function() end
end
