-- A random stream must do the same when it is scheduled, draw nothing from the checker, and be estimated no slower.

local chains = require "tests.support.chains"

local SEEDS = tonumber(os.getenv "STREAM_SEEDS") or 9
local CHAINS = 3

local TARGETS = { { name = "gfx1100 in wave64", cpu = "gfx1100", attributes = { "+wavefrontsize64" } } }
for cpu in ("gfx90a gfx942 gfx950 gfx1100 gfx1201"):gmatch "%S+" do
  TARGETS[#TARGETS + 1] = { name = cpu, cpu = cpu }
end

-- Chains of work take turns at random. They share two blocks of the LDS, global memory, a register and the flags.
-- With `by_hand`, the stream has its waits and nops before it is scheduled, and the kernel adds no waits of its own.
local function build(target, seed, by_hand, arrange)
  local random = chains.random(seed)
  return chains.kernel(target, random, not by_hand, function(env, std, k, work)
    local blocks, shared, mix = work.blocks, work.shared, work.mix
    local at = std.vgpr "at"
    local sums, factors = std.vgpr("sums", 8), std.vgpr("factors", 8)
    local pair = std.vgpr("pair", 2)
    local function spare()
      return random(3) == 1 and shared or std.value "loaded"
    end
    local function in_lds(access, data)
      local block = blocks[random(2)]
      env.lds_block(block, access, data, at, block)
    end
    -- On gfx11 every 16 lanes must hold the same factors.
    local function product(_, n)
      local factor_word = factors[random(8) - 1]
      env.v_lshlrev_b32_e64(factor_word, 10, n)
      env.v_and_b32(factor_word, 0x3c003c00, factor_word)
      local size = env.target.wave_size == 32 and 8 or 4
      local sum, factor = sums(0, size - 1), factors(0, env.target.has "s_wait_dscnt" and 3 or 7)
      if env.target.has "v_mfma_f32_16x16x4f32" then
        env.v_mfma_f32_16x16x4f32(sum, factors[0], factors[1], sum)
      else
        env.v_wmma_f32_16x16x16_f16(sum, factor, factor, sum)
      end
    end

    local is_rdna = env.target.has "s_delay_alu"
    local function masked(x, body)
      local saved, is_wide = std.scalar("saved", env.target.wave_size // 32), env.target.wave_size == 64
      std.compare(std.vcc, x, "<", 1 << random(31))
      env[is_wide and "s_and_saveexec_b64" or "s_and_saveexec_b32"](saved, std.vcc)
      body()
      env[is_wide and "s_mov_b64" or "s_mov_b32"](std.exec, saved)
    end
    local function carry(x, n)
      env.v_add_co_u32(x, std.vcc, n, x)
      env[is_rdna and "v_add_co_ci_u32" or "v_addc_co_u32"](x, std.vcc, 0, x, std.vcc)
    end
    local function atomic(x)
      env[is_rdna and "global_atomic_add_u32" or "global_atomic_add"](at, x, k.out)
    end
    local function rounded(x)
      env.s_setreg_imm32_b32(1 | 1 << 11, random(4) - 1) -- the rounding of f32 in MODE
      env.v_cvt_f32_u32(x, x)
    end
    -- It writes a half, or goes through an AGPR.
    local function detour(x)
      if is_rdna then
        env.v_mov_b32(shared, x)
        env.v_add_nc_u16(shared, at, 1, { op_sel = { 0, 0, 1 } })
      else
        env.v_accvgpr_write_b32(env.a[0], x)
        env.v_accvgpr_read_b32(shared, env.a[0])
      end
      mix(x, shared)
    end

    local steps, xs, ns = nil, {}, {}
    local function some(count, depth)
      for _ = 1, count do
        local chain = random(CHAINS)
        steps[random(#steps - (depth > 0 and 5 or 0))](xs[chain], ns[chain], depth)
      end
    end
    -- stylua: ignore
    steps = {
      function(x, n) mix(x, n) end,
      function(x) std.div(x, x, 3) end,
      function(x, n) std.div(x, x, n) end,
      function(_, n) std.add(n, n, random(99)) end,
      function(x) in_lds(std.lds_store, x) end,
      function(x) local y = spare() in_lds(std.lds_load, y) mix(x, y) end,
      function(x) local y = spare() std.lds_load(y, at, blocks[random(2)]) mix(x, y) end,
      function(x) work.in_global(std.store, x, at) end,
      function(x) local y = spare() work.in_global(std.load, y, at) mix(x, y) end,
      function(x, n) env.s_cmp_lt_u32(n, random(200)) some(random(2) - 1, 1) mix(x, 1) env.s_addc_u32(n, n, 0) end,
      function(x)
        std.compare(std.vcc, x, "<", 1 << random(31)) some(random(2) - 1, 1) env.v_cndmask_b32(x, 5, x, std.vcc)
      end,
      function(x) env.s_mov_b32(env.m0, random(99)) mix(x, 3) env.v_xor_b32(x, env.m0, x) end,
      function(x, n) local y = std.scalar "y" env.v_readfirstlane_b32(y, x) std.band(y, y, 7) std.add(n, n, y) end,
      function(x) local y = std.value "root" env.v_cvt_f32_u32(y, x) env.v_sqrt_f32(y, y) mix(x, y) end,
      function(x) mix(x, sums[random(4) - 1]) end,
      function() std.wait(({ "lds", "loads" })[random(2)], random(2) - 1) end,
      function(x)
        local address, y = std.value("address", 2), spare()
        env.v_add_co_u32(address[0], std.vcc, k.out[0], at)
        std.mov(address[1], k.out[1])
        env[is_rdna and "v_add_co_ci_u32" or "v_addc_co_u32"](address[1], std.vcc, 0, address[1], std.vcc)
        env[is_rdna and "flat_load_b32" or "flat_load_dword"](y, address)
        mix(x, y)
      end,
      function(x)
        if env.target.has "global_load_lds_dword" then
          env.s_mov_b32(env.m0, blocks[random(2)])
          env.global_load_lds_dword(at, k.out)
        elseif env.target.wave_size == 32 then
          env.asm(("v_dual_mov_b32 %s, %s :: v_dual_mov_b32 %s, 0"):format(pair[0], at, pair[1]))
          mix(x, pair[0])
        end
      end,
      carry,
      atomic,
      rounded,
      detour,
      function(x, n) masked(x, function() mix(x, n) in_lds(std.lds_store, x) end) end,
      function(x) env.v_mov_b32_dpp(x, x, { row_shr = 1 }) end,
      function(x) local y = spare() env.ds_bpermute_b32(y, at, x, { offset = 4 }) mix(x, y) end,
      function(x) local y = std.scalar "y" env.v_readlane_b32(y, x, 3) env.v_writelane_b32(x, y, 5) end,
      product,
      product,
      function() std.barrier() end,
      function(x, n, depth) std.when(random(2) == 1 and n or x, ">", random(99), function() some(3, depth + 1) end) end,
      function(_, _, depth) std.for_each(std.scalar "i", 0, 2, function() some(4, depth + 1) end) end,
    }

    local function emit(body)
      env.emit(std.mend(std.capture(body)))
      std.wait()
    end
    std.wait()
    emit(function()
      std.shl(at, k.item_id_x, 2)
      std.mov(sums, 0)
      std.mov(factors, 0)
      for chain = 1, CHAINS do
        xs[chain], ns[chain] = (random(2) == 1 and std.value or std.vgpr) "x", std.scalar "n"
        std.add(xs[chain], at, chain)
        std.mov(ns[chain], chain)
        std.lds_store(at, at, blocks[chain % 2 + 1])
      end
      env.s_mov_b32(env.m0, 1)
      std.compare(std.vcc, at, "<", 40)
      env.s_cmp_eq_u32(k.zero, random(2) - 1)
    end)
    local stream = std.capture(some, 4 + random(30), 0)
    env.emit(arrange(env, std, (by_hand or random(2) == 1) and std.mend(stream) or stream))
    std.wait()
    emit(function()
      local results = { sums[0], table.unpack(xs) }
      work.store_results(at, table.move(ns, 1, CHAINS, #results + 1, results))
    end)
  end)
end

local function as_written(_, _, stream)
  return stream
end

describe("a scheduled stream does the same, draws nothing from the checker and is no slower", function()
  for index, target in ipairs(TARGETS) do
    it("on " .. target.name, function()
      local faster = 0
      for seed = 100000 * index + 1, 100000 * index + SEEDS do
        local before, after, findings
        -- The unit takes every warning for an error, so the whole kernel is checked too.
        local scheduled = build(target, seed, seed % 3 == 0, function(env, std, stream)
          local result = std.schedule(stream)
          before, after = env.estimate(stream).cycles, env.estimate(result).cycles
          findings = env.check(stream)[1] and {} or env.check(result)
          return result
        end)
        assert.same(chains.run(build(target, seed, seed % 3 == 0, as_written)), chains.run(scheduled), "seed " .. seed)
        assert.same({}, findings, "seed " .. seed)
        assert.is_true(after <= before, "seed " .. seed)
        faster = faster + (after < before and 1 or 0)
      end
      assert.is_true(faster > SEEDS // 3, faster .. " are faster")
    end)
  end
end)
