local expect = require "tests.support.check" "-Wall -Wextra"
local expect_by_default = require "tests.support.check" "-Wall"

local function lines(text)
  return (text:gsub("%s*|%s*", "\n"):gsub("%+(%d) v_nop\n", function(count)
    return ("+v_nop\n"):rep(count)
  end))
end

local F16 = "v_wmma_f32_16x16x32_f16 v[32:39], v[0:7], v[16:23], v[40:47]"
local F32 = "v_wmma_f32_16x16x4_f32 v[32:39], v[0:1], v[16:17], v[40:47]"
local IU8 = "v_wmma_i32_16x16x64_iu8 v[32:39], v[0:7], v[16:23], v[40:47]"
local SPARSE = "v_swmmac_f32_16x16x64_f16 v[32:39], v[0:7], v[16:31], v40"
local SPARSE_IU8 = "v_swmmac_i32_16x16x128_iu8 v[32:39], v[0:7], v[16:31], v[40:41]"
local MIXED = "v_wmma_f32_16x16x128_f8f6f4 v[32:39], v[0:7], %s, v[40:47] matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:%s"
local NEXT = "v_wmma_f32_16x16x32_f16 v[48:55], v[32:39], v[16:23], 0"
local READ, ARRIVE = "v_mov_b32 v60, v39", "ds_atomic_async_barrier_arrive_b64 v1"

-- A rule, and lines between bars. Those with a plus are the mends.
-- stylua: ignore
local CASES = {
  { "wmma-factor", F16 .. "|" .. F16 .. "| +5 v_nop |" .. NEXT },
  { "wmma-factor", IU8 .. "| +9 v_nop |" .. NEXT },
  { "wmma-factor", F32 .. "| +1 v_nop |" .. NEXT },
  { "wmma-factor", F16 .. "| +1 v_nop | v_wmma_f32_16x16x4_f32 v[48:55], v[32:33], v[16:17], 0" },
  { "wmma-result", F16 .. "| v_mov_b32 v61, 0 | s_nop 7 | +3 v_nop |" .. READ },
  { "wmma-result", SPARSE .. "| +2 v_nop | v_mov_b32 v32, 0" },
  { "wmma-result", SPARSE_IU8 .. "| +4 v_nop |" .. READ },
  { "wmma-result", MIXED:format("v[16:31]", "MATRIX_FMT_BF8") .. "| +8 v_nop |" .. READ },
  { "wmma-result", MIXED:format("v[16:27]", "MATRIX_FMT_FP6") .. "| +4 v_nop |" .. READ },
  { "wmma-result", F32 .. "|" .. READ },
  { "wmma-result", F16 .. "| s_set_vgpr_msb 1 |" .. READ .. "| s_set_vgpr_msb 0 | +3 v_nop |" .. READ },
  { "wmma-source", F16 .. "| v_mov_b32 v40, 0 | +3 v_nop | v_mov_b32 v16, 0" },
  { "wmma-source", SPARSE .. "| +2 v_nop | v_mov_b32 v40, 0" },
  { "trans-result", "v_tanh_f32 v0, v1 | v_exp_bf16 v2, v0 | s_nop 0 | +1 v_nop | v_mov_b32 v3, v2" },
  { "trans-result", "v_s_rcp_f32 s0, s1 | +1 v_nop | v_mov_b32 v0, s0" },
  { "trans-source", "v_rcp_f32 v0, v1 | +1 v_nop | v_mov_b32 v1, 0" },
  { "getreg-idle", "v_mov_b32 v0, 0 | s_getreg_b32 s0, hwreg(1) | +s_wait_alu 0x0060 | s_getreg_b32 s0, hwreg(18)" },
  { "getreg-idle", "s_setprio 1 | s_wait_idle | s_getreg_b32 s0, hwreg(4)" },
  { "getreg-idle", "s_setreg_b32 hwreg(20), s0 | +s_wait_alu 0x0060 | s_getreg_b32 s0, hwreg(20)" },
  { "xnack-idle", "global_store_b32 v0, v1, s[2:3] | +s_wait_idle | s_getreg_b32 s0, hwreg(34)" },
  { "setreg-msb", "s_setreg_b32 hwreg(1, 0, 4), s0 | +s_nop 0 | s_set_vgpr_msb 1" },
  { "setreg-mode", "v_mov_b32 v0, 0 | +2 v_nop | s_setreg_b32 hwreg(1, 0, 1), s0" },
  { "before-arrive", "ds_store_b32 v0, v1 | +s_wait_alu 0xffe3 |" .. ARRIVE },
  { "after-arrive", ARRIVE .. "| +s_wait_alu 0xffe3 | v_mov_b32 v1, 0" },
  { "scratch-base", "s_mov_b32 s103, 0 | s_mov_b32 s0, src_flat_scratch_base_lo | +s_wait_alu 0xf1fe | "
    .. "s_mov_b64 s[0:1], src_flat_scratch_base_lo" },
  { "scratch-base", "s_mov_b32 s102, 0 |" .. ("s_mov_b32 s0, 0 |"):rep(9) .. "+s_wait_alu 0xf1fe | "
    .. "s_getreg_b32 s0, hwreg(20)" },
  { "scratch-base", "s_mov_b32 s102, 0 |" .. ("s_mov_b32 s0, 0 |"):rep(10) .. "s_getreg_b32 s0, hwreg(20)" },
  { "cmpx-permlane", "v_cmpx_eq_u32 0, v1 | +v_cmp_eq_u32 null, 0, 0 | v_permlane16_b32 v1, v1, s1, s0" },
}

describe("the hazards of gfx1250", function()
  for i, case in ipairs(CASES) do
    it(("keep to %s in case %d"):format(case[1], i), function()
      expect(i % 2 == 0 and "gfx1250" or "gfx1251", lines(case[2]))
    end)
  end

  it("hold a transcendental instruction back from a product only out of caution", function()
    expect("gfx1250", lines(F16 .. "| +4 v_nop | v_exp_f32 v60, v32"))
    expect_by_default("gfx1250", lines(F16 .. "| v_exp_f32 v60, v32"))
  end)
end)
