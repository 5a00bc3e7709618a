-- C = A * transpose(B) on the matrix cores, for row-major matrices of any size: A is m by k, and B is n by k.
-- The rows of one tile must lie within 2 GiB, so with 256 of them each may have 8 MB; or else the kernel traps.
-- A workgroup makes one tile of C, so launch ceil(n / tile_n) by ceil(m / tile_m) of them. The type is f16, bf16, i8,
-- fp8, bf8 or mxfp4. For that one k is even, and each 32 elements along it have a byte of scale.
--
--   tideasm -mcpu=gfx942 -Wall -D type=bf16 -D out=f32 -D tile_m=256 -D tile_n=256 examples/hgemm.lua -o hgemm.hsaco

local std = require "tideasm.std"

local mma = std.mma { type = params.type or "bf16", m = params.mma }
local SIDE, SOME_WAVES = table.unpack(target.features.agprs and { 256, 4 } or { 128, 8 })
local TILE_M, TILE_N, WAVES = params.tile_m or SIDE, params.tile_n or SIDE, params.waves or SOME_WAVES
local TILE_K = params.tile_k or math.max((target.limits.lds > 65536 and 1024 or 512) // mma.bits, 2 * mma.k)
local HALF, INSIDE = TILE_K // 2, { inside = true }

local args = { "c: *u8", "a: *u8", "b: *u8", "m: u32", "n: u32", "k: u32" }
if mma.a_scale then
  args[7], args[8] = "a_scales: *u8", "b_scales: *u8"
end

return std.kernel({ name = "hgemm", group_size = { WAVES * target.wave_size, 1 }, args = args }, function(k)
  local top, left, blocks = std.scalar "top", std.scalar "left", std.scalar "blocks"
  std.mul(top, k.group_id_y, TILE_M)
  std.mul(left, k.group_id_x, TILE_N)
  std.add(blocks, k.k, 31)
  std.shr(blocks, blocks, 5)
  local sums = std.accumulators("C", { mma = mma, rows = TILE_M, columns = TILE_N, across = math.min(WAVES, 2) })

  -- A factor has fragments for the two halves of a slice of k, and two tiles in the LDS that take turns.
  local function factor(name, side, rows, first)
    local own = { side(sums, name, HALF), side(sums, name, HALF) }
    local shape = { rows = own[1].rows, columns = TILE_K, reader = own[1] }
    own.tiles = { std.tile(name .. " even", shape), std.tile(name .. " odd", shape) }
    own.matrix = std.matrix(name, { base = k[name], type = mma.type, rows = rows, columns = k.k, top = first })
    own[2]:fill(0)
    if mma.a_scale then
      local base = k[name .. "_scales"]
      own.scales = std.matrix(name, { base = base, type = "u8", rows = rows, columns = blocks, top = first })
      own[2].scales:fill(0)
    end
    return own
  end
  local a, b = factor("a", sums.left, k.m, top), factor("b", sums.right, k.n, left)
  std.multiply(sums, a[2], b[2], 0) -- clears the sums

  local function advance()
    a.matrix:advance(0, TILE_K)
    b.matrix:advance(0, TILE_K)
  end
  local function fetch(turn, options)
    local land_a, land_b = std.fetch(a.tiles[turn], a.matrix, options), std.fetch(b.tiles[turn], b.matrix, options)
    return function()
      land_a()
      land_b()
    end
  end
  -- Reads one half of a slice, and meanwhile multiplies the half that was read before it.
  local function step(turn, half, options)
    for _, each in ipairs { a, b } do
      std.copy(each[half], each.tiles[turn]:at(0, (half - 1) * HALF))
      if each.scales then
        std.copy(each[half].scales, each.scales, options)
        each.scales:advance(0, HALF // 32)
      end
    end
    std.multiply(sums, a[3 - half], b[3 - half])
  end

  -- The main loop takes whole pairs of slices, if the rows are aligned. It fetches a slice ahead.
  local whole, done = std.scalar "whole", std.scalar "done"
  std.min(whole, a.matrix:inside(), b.matrix:inside())
  std.band(whole, whole, -2 * TILE_K)
  std.when(whole, ">", 0, function()
    fetch(1, INSIDE)()
    std.for_each(done, 0, whole, 2 * TILE_K, function()
      for turn = 1, 2 do
        emit(std.schedule(std.capture(function()
          advance()
          std.barrier()
          local land = fetch(3 - turn, INSIDE)
          step(turn, 1, INSIDE)
          step(turn, 2, INSIDE)
          land()
        end)))
      end
    end)
  end)

  -- The other slices are clipped.
  std.for_each(done, whole, k.k, TILE_K, function()
    std.barrier()
    fetch(1)()
    advance()
    std.barrier()
    step(1, 1)
    step(1, 2)
  end)
  std.multiply(sums, a[2], b[2])

  local type = params.out or mma.result
  std.copy(std.matrix("c", { base = k.c, type = type, rows = k.m, columns = k.n, top = top, left = left }), sums)
end)
