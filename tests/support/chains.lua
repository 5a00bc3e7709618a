-- What the property specs of streams share: a kernel for random work, whose whole effect ends up in one buffer.

local support = require "tests.support.std"
local sim = support.sim

local LANES, CELLS, MOST_RESULTS = 64, 2, 12

local chains = {}

---A function that gives a number from 1 to its argument, in an order that only the seed decides.
function chains.random(seed)
  return function(count)
    seed = seed * 6364136223846793005 + 1442695040888963407
    return (seed >> 33) % count + 1
  end
end

---The code object of a kernel whose body is `body(env, std, k, work)`. Each lane has cells of its own, in the two
---`work.blocks` of the LDS and in global memory. The functions of `work` take the lane's offset as `at`.
function chains.kernel(target, random, auto_waits, body)
  local options = { args = { "out: *u32", "zero: u32" }, auto_waits = auto_waits }
  return support.kernel(target, options, function(env, std, k)
    local work = { blocks = { std.lds("a", 4 * LANES), std.lds("b", 4 * LANES) }, shared = std.vgpr "shared" }
    function work.mix(x, y)
      std.mul(x, x, 31)
      std.add(x, x, y)
    end
    ---Calls std.load or std.store for one of the lane's cells of global memory.
    function work.in_global(access, data, at)
      access(data, k.out, at, 4 * LANES * (random(CELLS) - 1))
    end
    ---Stores SCC, VCC, M0, the lane's cells of the LDS and some values, after its cells of global memory.
    function work.store_results(at, values)
      local condition, mask, first, second = std.scalar "scc", std.value "vcc", std.value "a", std.value "b"
      env.s_cselect_b32(condition, 1, 0)
      env.v_cndmask_b32(mask, 0, 1, std.vcc)
      std.lds_load(first, at, work.blocks[1])
      std.lds_load(second, at, work.blocks[2])
      for index, result in ipairs { condition, mask, env.m0, first, second, table.unpack(values) } do
        std.mov(work.shared, result)
        std.store(work.shared, k.out, at, 4 * LANES * (CELLS + index - 1))
      end
    end
    body(env, std, k, work)
  end)
end

---What such a kernel leaves in its buffer.
function chains.run(code)
  local out = sim.buffer("u32", LANES * (CELLS + MOST_RESULTS))
  sim.run { code = code, group_size = LANES, args = { out, 0 } }
  return out:list()
end

return chains
