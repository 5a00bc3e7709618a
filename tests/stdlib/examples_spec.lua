local support = require "tests.support.std"
local contents, list, sim = support.contents, support.list, support.sim

-- Small whole numbers, so that every sum is exact in any order.
local function small(index)
  return (index + 1) * 2654435761 % 4099 % 17 - 8.0
end

local function groups(count, size)
  return math.max(1, (count + size - 1) // size)
end

for _, target in ipairs(support.targets) do
  describe("on " .. target.name, function()
    it("examples/saxpy.lua updates the first n elements, and no more", function()
      local code = support.example(target, "saxpy.lua")
      for _, n in ipairs { 0, 1, 256, 300 } do
        local y, x = sim.buffer("f32", list(310, small)), sim.buffer("f32", list(n + 1, math.abs))
        sim.run { code = code, groups = groups(n, 256), group_size = 256, args = { y, x, sim.f32(0.5), n } }
        assert.same(
          list(310, function(i)
            return small(i) + (i < n and i / 2 or 0)
          end),
          contents(y)
        )
      end
    end)

    it("examples/reduce.lua gives each workgroup the sum of its share", function()
      local code = support.example(target, "reduce.lua")
      for _, n in ipairs { 1, 70, 768, 2001 } do
        local totals, expected = sim.buffer("f32", 3), { 0, 0, 0 }
        for i = 0, n - 1 do
          expected[i // 256 % 3 + 1] = expected[i // 256 % 3 + 1] + small(i)
        end
        sim.run {
          code = code,
          groups = 3,
          group_size = 256,
          args = { totals, sim.buffer("f32", list(n, small)), n, 768 },
        }
        assert.same(expected, contents(totals))
      end
    end)

    it("examples/transpose.s transposes", function()
      local code = support.example(target, "transpose.s")
      for rows, columns in pairs { [1] = 1, [32] = 64, [45] = 33, [70] = 5 } do
        local result, source = sim.buffer("u32", rows * columns), sim.buffer("u32", list(rows * columns, math.abs))
        local grid = { groups(columns, 32), groups(rows, 32) }
        sim.run { code = code, groups = grid, group_size = { 32, 8 }, args = { result, source, rows, columns } }
        assert.same(
          list(rows * columns, function(i)
            return i % rows * columns + i // rows
          end),
          contents(result)
        )
      end
    end)

    it("examples/histogram.s counts each workgroup's bytes", function()
      local code = support.example(target, "histogram.s")
      for _, n in ipairs { 1, 512, 1500 } do
        local bytes, bins =
          list(n, function(i)
            return i * i % 251 + i % 6
          end), sim.buffer("u32", 512)
        local expected = list(512, function()
          return 0
        end)
        for i, byte in ipairs(bytes) do
          local bin = (i - 1) // 256 % 2 * 256 + byte + 1
          expected[bin] = expected[bin] + 1
        end
        sim.run { code = code, groups = 2, group_size = 256, args = { bins, sim.buffer("u8", bytes), n, 512 } }
        assert.same(expected, contents(bins))
      end
    end)

    it("examples/gemm.lua multiplies, with its own tile and with others", function()
      for _, tile in ipairs { {}, { tile_m = 32, tile_n = 128, tile_k = 16 } } do
        local code = support.example(target, "gemm.lua", tile)
        for _, size in ipairs { { 64, 64, 16 }, { 1, 1, 1 }, { 67, 35, 21 }, { 3, 130, 0 } } do
          local m, n, k = table.unpack(size)
          local x, y =
            list(m * k + 1, small), list(k * n + 1, function(i)
              return small(3 * i + 1)
            end)
          local c = sim.buffer("f32", list(m * n, math.abs))
          local a, b =
            sim.buffer("f32", { table.unpack(x, 1, math.max(1, m * k)) }),
            sim.buffer("f32", { table.unpack(y, 1, math.max(1, k * n)) })
          local grid = { groups(n, tile.tile_n or 64), groups(m, tile.tile_m or 64) }
          local counts = sim.run { code = code, groups = grid, group_size = 256, args = { c, a, b, m, n, k } }
          local expected = list(m * n, function(at)
            local sum = 0
            for i = 0, k - 1 do
              sum = sum + x[at // n * k + i + 1] * y[i * n + at % n + 1]
            end
            return sum
          end)
          assert.same(expected, contents(c))
          assert.equal(target.cpu == "gfx942" and k > 0, counts.instructions.matrix > 0)
        end
      end
    end)
  end)
end
