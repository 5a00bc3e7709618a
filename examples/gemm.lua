-- C = A * B in f32, for row-major matrices of any size below 4 GiB: A is m by k, and B is k by n. A workgroup makes one
-- tile of C, so launch ceil(n / tile_n) by ceil(m / tile_m) of them. It walks along k in slices, and fetches the next
-- slice while it multiplies the one that is in the LDS. The products are MFMA where the target has that.
--
--   tideasm -mcpu=gfx942 -Wall -D tile_m=128 -D tile_n=64 -D tile_k=16 examples/gemm.lua -o gemm.hsaco

local std = require "tideasm.std"

local ITEMS = 256
local TILE_M, TILE_N, TILE_K = params.tile_m or 64, params.tile_n or 64, params.tile_k or 8

local function expect(name, value, least)
  local holds = math.type(value) == "integer" and value & value - 1 == 0 and value >= least and value <= ITEMS
  assert(holds, ("%s must be a power of two from %d to %d, not %s"):format(name, least, ITEMS, value))
end
expect("tile_m", TILE_M, 32)
expect("tile_n", TILE_N, 32)
expect("tile_k", TILE_K, math.max(4, ITEMS // math.min(TILE_M, TILE_N)))

-- A slice in the LDS has a row for each k: first A's column, with padding against bank conflicts, and then B's row.
local B_START = 4 * (TILE_M + 4)
local PITCH = B_START + 4 * TILE_N
local SLICE = TILE_K * PITCH

-- The two ways to multiply. Each sets the first row, column and k that a work-item works on. It gives the accumulators,
-- the row and column of each from there, and the code for one slice.

---Each work-item has a block of its own, and adds an outer product to it for each k.
local function with_fma(item, row, column, depth)
  local ROWS, COLUMNS = TILE_M // 16, TILE_N // 16
  std.shr(row, item, 4)
  std.mul(row, row, ROWS)
  std.band(column, item, 15)
  std.mul(column, column, COLUMNS)
  std.mov(depth, 0)

  local sums = std.vgpr("sums", ROWS * COLUMNS)
  local function position(index)
    return index // COLUMNS, index % COLUMNS
  end
  local function multiply(from_a, from_b)
    local x, y = std.vgpr("x", ROWS), std.vgpr("y", COLUMNS)
    for k = 0, TILE_K - 1 do
      std.lds_load(x, from_a, k * PITCH, math.min(16, 4 * ROWS))
      std.lds_load(y, from_b, k * PITCH + B_START, math.min(16, 4 * COLUMNS))
      for index, sum in pairs(sums) do
        local i, j = position(index)
        v_fma_f32(sum, x[i], y[j], sum)
      end
    end
  end
  return sums, position, multiply
end

---Each wave has a quarter of the tile, in blocks of 16 by 16. A lane gives one element of A and of B, for
---k = lane // 16, and gets four rows of one column.
local function with_mfma(item, row, column, depth)
  local ROWS, COLUMNS = TILE_M // 32, TILE_N // 32
  local place = std.vgpr "place"
  std.band(place, item, 15)
  v_bfe_u32(depth, item, 4, 2)
  v_bfe_u32(row, item, 7, 1)
  v_bfe_u32(column, item, 6, 1)
  for first, size in pairs { [row] = TILE_M // 2, [column] = TILE_N // 2 } do
    std.mul(first, first, size)
    std.add(first, first, place)
  end
  std.free(place)

  local sums = std.agpr("sums", 4 * ROWS * COLUMNS)
  local function position(index)
    return index // 4 // COLUMNS * 16 + index % 4, index // 4 % COLUMNS * 16
  end
  local function multiply(from_a, from_b)
    local x, y = std.vgpr("x", ROWS), std.vgpr("y", COLUMNS)
    for k = 0, TILE_K - 1, 4 do
      for i, element in pairs(x) do
        std.lds_load(element, from_a, k * PITCH + 64 * i)
      end
      for j, element in pairs(y) do
        std.lds_load(element, from_b, k * PITCH + B_START + 64 * j)
      end
      for block = 0, ROWS * COLUMNS - 1 do
        local sum = sums(4 * block, 4 * block + 3)
        v_mfma_f32_16x16x4f32(sum, x[block // COLUMNS], y[block % COLUMNS], sum)
      end
    end
  end
  local function to_result_row()
    std.band(row, row, ~15)
    std.shl_add(row, depth, 2, row)
  end
  return sums, position, multiply, to_result_row
end

---The share of one work-item in copying slices of a matrix to the LDS. The work-items lie in rows of `width`, and take
---as many turns as the slice needs. An address past the end is held at the last element, and what lies past k is 0.
local function new_copier(k, name, matrix, rows, columns, first_row, first_column, width, height)
  local turn, is_a = ITEMS // width, name == "A"
  local data, offset, cell = std.vgpr(name, height // turn), std.vgpr(name .. " offset"), std.vgpr(name .. " cell")
  local depth, last, stride = std.vgpr(name .. " depth"), std.sgpr(name .. " end"), std.sgpr(name .. " stride")
  std.mul(last, rows, columns)
  std.shl_add(last, last, 2, -4)
  std.mul(stride, columns, 4 * turn)
  std.scope(function()
    local row, column = std.vgpr "row", std.vgpr "column"
    std.div(row, k.item_id_x, width)
    std.rem(column, k.item_id_x, width)
    std.mov(depth, is_a and column or row)
    std.mul(cell, depth, PITCH)
    std.shl_add(cell, is_a and row or column, 2, cell)
    std.add(row, row, first_row)
    std.add(column, column, first_column)
    std.mul(offset, row, columns)
    std.add(offset, offset, column)
    std.shl(offset, offset, 2)
  end)

  local copier = { cell = cell }
  function copier.fetch()
    local at, held = std.vgpr "at", std.vgpr "held"
    for index, element in pairs(data) do
      if index > 0 then
        std.add(at, index == 1 and offset or at, stride)
      end
      std.min(held, index == 0 and offset or at, last)
      std.load(element, matrix, held)
    end
    if is_a then
      std.add(offset, offset, 4 * TILE_K)
    else
      std.add(offset, #data == 1 and offset or at, stride)
    end
  end
  function copier.stash()
    for index, element in pairs(data) do
      if index == 0 or not is_a then
        std.compare(std.vcc, depth, "<", k.k)
      end
      v_cndmask_b32(element, 0, element, std.vcc)
      if index == #data - 1 or not is_a then
        std.add(depth, depth, is_a and TILE_K or turn)
      end
      std.lds_store(element, cell, is_a and 4 * turn * index or B_START + PITCH * turn * index)
    end
  end
  return copier
end

---Stores the accumulators that lie inside C.
local function store_tile(k, sums, position, row, column)
  local offset, at, value = std.vgpr "offset", std.vgpr "at", std.vgpr "value"
  local rows_left, columns_left, skipped = std.vgpr "rows left", std.vgpr "columns left", std.sgpr "skipped"
  std.mul(offset, row, k.n)
  std.add(offset, offset, column)
  std.shl(offset, offset, 2)
  std.sub(rows_left, k.m, row)
  std.sub(columns_left, k.n, column)

  local by_row = {}
  for index, sum in pairs(sums) do
    local i, j = position(index)
    by_row[i] = by_row[i] or {}
    by_row[i][j] = sum
  end
  for i, in_row in pairs(by_row) do
    std.when(rows_left, ">s", i, function()
      std.mul(skipped, k.n, 4 * i)
      std.add(at, offset, skipped)
      for j, sum in pairs(in_row) do
        std.when(columns_left, ">s", j, function()
          std.mov(value, sum)
          std.store(value, k.c, at, 4 * j)
        end)
      end
    end)
  end
end

return std.kernel({
  name = "gemm",
  group_size = { ITEMS, 1 },
  args = { "c: *f32", "a: *f32", "b: *f32", "m: u32", "n: u32", "k: u32" },
}, function(k)
  std.lds("slices", 2 * SLICE)
  local top, left = std.sgpr "top", std.sgpr "left"
  std.mul(top, k.group_id_y, TILE_M)
  std.mul(left, k.group_id_x, TILE_N)

  local row, column, depth = std.vgpr "row", std.vgpr "column", std.vgpr "depth"
  local engine = target.has "v_mfma_f32_16x16x4f32" and with_mfma or with_fma
  local sums, position, multiply, to_result_row = engine(k.item_id_x, row, column, depth)
  std.mov(sums, 0)

  std.when(k.k, ">", 0, function()
    local from_a, from_b = std.vgpr "from A", std.vgpr "from B"
    std.mul(from_b, depth, PITCH)
    std.shl_add(from_a, row, 2, from_b)
    std.shl_add(from_b, column, 2, from_b)
    local copy_a = new_copier(k, "A", k.a, k.m, k.k, top, 0, TILE_K, TILE_M)
    local copy_b = new_copier(k, "B", k.b, k.k, k.n, 0, left, TILE_N, TILE_K)
    local fetch = std.capture(function()
      std.scope(copy_a.fetch)
      std.scope(copy_b.fetch)
    end)

    -- `other` leads from one buffer to the other. A single barrier is enough: no wave writes a buffer before all have
    -- passed the barrier that follows their last reading of it.
    local other, done = std.sgpr "other", std.sgpr "done"
    std.mov(other, SLICE)
    emit(fetch)
    std.for_each(done, 0, k.k, TILE_K, function()
      copy_a.stash()
      copy_b.stash()
      std.barrier()
      emit(std.interleave({ fetch, std.capture(multiply, from_a, from_b) }, { 1, 2 }))
      for _, address in ipairs { from_a, from_b, copy_a.cell, copy_b.cell } do
        std.add(address, address, other)
      end
      std.sub(other, 0, other)
    end)
  end)

  if to_result_row then
    to_result_row()
  end
  std.add(row, row, top)
  std.add(column, column, left)
  store_tile(k, sums, position, row, column)
end)
