local support = require "tests.support.std"
local list, sim = support.list, support.sim

local EPSILON, GUARD = 2 ^ -10, 7

local function noise(count, scale)
  return sim.buffer(
    "bf16",
    list(count, function()
      return (math.random() - 0.5) * scale
    end)
  )
end

local TARGETS = { { cpu = "gfx90a" }, { cpu = "gfx950" }, table.unpack(support.targets) }

describe("examples/rmsnorm.s", function()
  for seed, target in ipairs(TARGETS) do
    it("normalises rows of any length on " .. (target.name or target.cpu) .. ", and writes no more", function()
      math.randomseed(seed)
      local code = support.example(target, "rmsnorm.s")
      for _, size in ipairs { { 1, 1 }, { 3, 7 }, { 2, 8 }, { 5, 131 }, { 1, 2048 }, { 2, 4109 } } do
        local rows, columns = table.unpack(size)
        -- Tiny rows, in which epsilon counts, take turns with large ones.
        local x, weights = noise(rows * columns, rows % 2 == 0 and 100 or 0.1), noise(columns, 4)
        local y = sim.buffer("bf16", rows * columns + 1)
        y[rows * columns] = GUARD
        sim.run { code = code, groups = rows, group_size = 256, args = { y, x, weights, columns, sim.f32(EPSILON) } }
        for first = 0, (rows - 1) * columns, columns do
          local squares = 0
          for at = first, first + columns - 1 do
            squares = squares + x[at] ^ 2
          end
          for at = first, first + columns - 1 do
            local exact = x[at] / math.sqrt(squares / columns + EPSILON) * weights[at - first]
            -- Rounding to bf16 is off by up to 2^-8, and the work in f32 by far less.
            local is_near = math.abs(y[at] - exact) <= math.abs(exact) * (2 ^ -8 + 2 ^ -18)
            if not is_near then
              error(("element %d is %g, not %g"):format(at, y[at], exact))
            end
          end
        end
        assert.equal(GUARD, y[rows * columns])
      end
    end)
  end
end)
