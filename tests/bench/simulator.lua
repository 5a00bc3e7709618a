-- The simulator's speed on a loop of f32 arithmetic, in wave-instructions a second of processor time.

local sim = require "tests.support.sim"

local ROUNDS, RUNS = 200000, 5

-- Eight vector instructions and three scalar ones a round. v1 counts the rounds, and every value stays exact.
local LOOP = [[
    s_load_dwordx2 s[2:3], s[0:1], 0
    s_load_dword s4, s[0:1], 8
    v_mov_b32 v1, 0
    v_cvt_f32_u32 v2, v0
    s_waitcnt lgkmcnt(0)
again:
    v_fma_f32 v3, v1, 2.0, v2
    v_mul_f32 v4, 0.5, v3
    v_sub_f32 v5, v4, v1
    v_add_f32 v6, v5, v5
    v_max_f32 v7, v6, v2
    v_fma_f32 v8, v7, -1.0, v2
    v_add_f32 v1, v8, v1
    v_add_f32 v1, 1.0, v1
    s_sub_u32 s4, s4, 1
    s_cmp_lg_u32 s4, 0
    s_cbranch_scc1 again
    v_lshlrev_b32 v0, 2, v0
    global_store_dword v0, v1, s[2:3]
]]

---@param cpu string
---@return string figures
return function(cpu)
  local code, rates = sim.kernel(cpu, LOOP, { fields = { float_denorm_mode_32 = 0 } }), {}
  for run = 1, RUNS do
    local out, start = sim.buffer("f32", 64), os.clock()
    local counts = sim.run { code = code, group_size = 64, args = { out, ROUNDS } }
    rates[run] = counts.steps / (os.clock() - start)
    for lane = 0, 63 do
      assert(out[lane] == ROUNDS, "the kernel's answer is wrong")
    end
  end
  table.sort(rates)
  return ("%.1f million wave-instructions a second, on an f32 loop in wave64"):format(rates[(RUNS + 1) // 2] / 1e6)
end
