-- Random streams must do the same when they are interleaved as when they are emitted one after another.

local chains = require "tests.support.chains"
local support = require "tests.support.std"

local SEEDS = tonumber(os.getenv "STREAM_SEEDS") or 12

-- All streams share two blocks of the LDS, global memory, a register and the flags.
local function build(target, seed, is_merged)
  local random = chains.random(seed)
  return chains.kernel(target, random, true, function(env, std, k, work)
    local blocks, shared, mix = work.blocks, work.shared, work.mix
    local at, hidden = std.value "at", std.value "hidden"
    std.shl(at, k.item_id_x, 2)
    std.add(hidden, at, k.zero)
    for _, block in ipairs(blocks) do
      std.lds_store(at, at, block)
    end
    local function address()
      return random(4) == 1 and hidden or at
    end
    -- Before gfx9, M0 is also the limit of addresses in the LDS.
    local function set_m0()
      env.s_mov_b32(env.m0, 0x10000 + random(99))
    end
    local function spare()
      return random(2) == 1 and shared or std.value "loaded"
    end

    local steps
    local function some(count, x, n, depth)
      for _ = 1, count do
        steps[random(#steps - (depth > 0 and 2 or 0))](x, n, depth)
      end
    end
    -- stylua: ignore
    steps = {
      function(x, n) mix(x, n) end,
      function(x) std.div(x, x, 3) end,
      function(_, n) std.add(n, n, random(99)) end,
      function(x) std.lds_store(x, address(), blocks[random(2)]) end,
      function(x) local y = spare() std.lds_load(y, address(), blocks[random(2)]) mix(x, y) end,
      function(x) work.in_global(std.store, x, at) end,
      function(x) local y = spare() work.in_global(std.load, y, at) mix(x, y) end,
      function(x, n) env.s_cmp_lt_u32(n, random(200)) mix(x, 1) std.add(n, n, 3) env.s_addc_u32(n, n, 0) end,
      function(x) std.compare(std.vcc, x, "<", 1 << random(31)) mix(x, 2) env.v_cndmask_b32(x, 5, x, std.vcc) end,
      function(x) set_m0() mix(x, 3) env.v_xor_b32(x, env.m0, x) end,
      function() std.wait(({ "lds", "loads" })[random(2)], random(2) - 1) end,
      function() std.barrier() end,
      function(x, n, depth)
        std.when(random(2) == 1 and n or x, ">", random(99), function() some(2, x, n, depth + 1) end)
      end,
    }

    local streams, results, ratio = {}, {}, random(2) == 1 and {} or nil
    for number = 1, 1 + random(2) do
      local x, n = (random(2) == 1 and std.value or std.vgpr) "x", std.scalar "n"
      std.add(x, at, number)
      std.mov(n, number)
      streams[number] = std.capture(function()
        if env.target.features.lds_limit_in_m0 then
          set_m0()
        end
        some(random(7), x, n, 0)
      end)
      table.move({ x, n }, 1, 2, #results + 1, results)
      if ratio then
        ratio[number] = random(3)
      end
    end
    set_m0()
    std.compare(std.vcc, at, "<", 40)
    env.s_cmp_eq_u32(k.zero, random(2) - 1)
    for _, stream in ipairs(is_merged and { std.interleave(streams, ratio) } or streams) do
      env.emit(stream)
    end
    work.store_results(at, results)
  end)
end

describe("interleaved streams do what they do in sequence", function()
  for index, target in ipairs(support.targets) do
    it("on " .. target.name, function()
      local changed = 0
      for seed = 100000 * index + 1, 100000 * index + SEEDS do
        local merged, sequential = build(target, seed, true), build(target, seed, false)
        assert.same(chains.run(sequential), chains.run(merged), "seed " .. seed)
        changed = changed + (merged ~= sequential and 1 or 0)
      end
      assert.is_true(changed > SEEDS // 2)
    end)
  end
end)
