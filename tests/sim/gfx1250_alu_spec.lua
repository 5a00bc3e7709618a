local sim = require "tests.support.sim"

local function run(text, cpu, options)
  return sim.lines(cpu or "gfx1250", (text:gsub("; ", "\n")), options)
end

local function f32(value)
  return (("I4"):unpack(("f"):pack(value)))
end

local function f64(value)
  return (("I8"):unpack(("d"):pack(value)))
end

describe("gfx1250's ALU", function()
  -- The sources are in v[0:1], v[2:3] and v[4:5]. The result is v[6:7], which starts as 0x11112222.
  -- stylua: ignore
  for _, case in ipairs {
    -- Constants
    { "v_mov_b64 v[6:7], 0x123456789abcdef", {}, 0x123456789abcdef },
    { "s_add_nc_u64 s[4:5], 0x100000001, 2; v_mov_b64 v[6:7], s[4:5]", {}, 0x100000003 },
    { "v_add_f64 v[6:7], 0.1, v[0:1]", { 0 }, f64(0.1) },
    { "v_add_f64 v[6:7], 3.0, v[0:1]", { 0 }, f64(3) },
    { "v_fmaak_f64 v[6:7], v[0:1], v[0:1], 3.0", { f64(2) }, f64(7) },
    { "v_fmamk_f64 v[6:7], v[0:1], 0.1, v[2:3]", { f64(2), 0 }, f64(0.2) },
    { "v_pk_add_f32 v[6:7], v[0:1], 2.0", { f32(1) << 32 }, f32(3) << 32 | f32(2) },
    { "v_pk_add_f32 v[6:7], v[0:1], 5.0", { f32(1) << 32 }, f32(6) << 32 | f32(5) },
    { "v_pk_mul_bf16 v6, v0, 2.0 op_sel:[0,1]", { 0x40403f80 }, 0x40c04000 },
    { "v_pk_mul_bf16 v6, v0, 2.0 op_sel_hi:[1,1]", { 0x40403f80 }, 0x40c00000 },
    { "v_rcp_bf16_e64 v6.l, 2.0 op_sel:[1,0]", {}, 0x11113f00 },
    { "v_fma_mix_f32_bf16 v6, 2.0, 2.0, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", {}, f32(5) },
    -- VOPD3
    { "v_dual_fma_f32 v6, -v0, v2, v4 :: v_dual_sub_f32 v7, v1, -v3",
      { f32(1) << 32 | f32(2), f32(7) << 32 | f32(3), 0 }, f32(8) << 32 | f32(-6) },
    { "v_dual_fma_f64 v[6:7], v[0:1], -v[2:3], v[4:5] :: v_dual_mov_b32 v0, 0", { f64(2), f64(3), f64(1) }, f64(-5) },
    { "s_mov_b32 s4, 2; s_mov_b32 s5, 1; v_dual_cndmask_b32 v6, v0, v2, s4 :: v_dual_cndmask_b32 v7, v1, -v3, s5",
      { 1, 5 << 32 | 2 }, 0x8000000500000001 },
    { "v_dual_mov_b32 v7, 0 :: v_dual_bitop2_b32 v6, v0, v2 bitop3:0x14", { 12, 10 }, 6 },
    -- Integers
    { "v_add_nc_u64 v[6:7], v[0:1], v[2:3] clamp", { -2, 3 }, -1 },
    { "v_sub_nc_u64 v[6:7], v[0:1], v[2:3] clamp", { 2, 3 }, 0 },
    { "v_sub_nc_u64 v[6:7], v[0:1], v[2:3]", { 2, 3 }, -1 },
    { "v_mul_u64 v[6:7], v[0:1], v[2:3]", { 1 << 32 | 3, -5 }, -5 * (1 << 32 | 3) },
    { "v_min_i64 v[6:7], v[0:1], v[2:3]", { 1, -1 }, -1 },
    { "v_mad_nc_i64_i32 v[6:7], v0, v2, 1", { -3, 2 }, -5 },
    { "v_lshl_add_u64 v[6:7], v[0:1], 5, 1", { 2 }, 3 },
    { "v_add_max_i32 v6, v0, v2, v4", { 0x7fffffff, 1, 0 }, 0x7fffffff },
    { "v_add_min_i32 v6, v0, v2, v4 clamp", { 1, 2, -4 }, 0 },
    { "v_pk_add_max_u16 v6, v0, v2, v4", { 0xffff0001, 0x20002, 9 }, 0xffff0009 },
    { "v_pk_min3_i16 v6, v0, v2, v4 clamp", { 0xffff0003, 0x20002, 9 }, 2 },
    { "v_min3_i16 v6, v0, v2, v4 clamp", { -1, 2, 9 }, 0x1111ffff },
    { "v_sat_pk4_i4_i8 v6, v0", { 0x807f03fe }, 0x1111873e },
    { "v_sat_pk4_u4_u8 v6, v0", { 0x800f0310 }, 0x1111ff3f },
    { "v_perm_pk16_b4_u4 v[6:7], v1, v0, v[2:3]", { 0x0123456789abcdef, 0xf8 }, 0xffffffffffffff07 },
    { "v_perm_pk16_b6_u4 v[8:10], v2, v[0:1], v[4:5]; v_mov_b32 v6, v8", { 0xf << 60, 2, 0xa0 }, 0x2f << 6 },
    { "v_perm_pk16_b8_u4 v[4:7], v[2:3], v[0:1], v[4:5]", { 0x0201, 0xab << 56, 0x1f << 56 }, 0x02ab010101010101 },
    -- Floats
    { "v_pk_min3_num_f16 v6, v0, v2, v4", { 0x7e003c00, 0x40004000, 0x44004400 }, 0x40003c00 },
    { "v_tanh_f32 v6, v0", { f32(-8) }, f32(-1) },
    { "v_tanh_f16 v6, v0", { 0x3800 }, 0x11113765 },
    { "v_sqrt_bf16_e64 v6.h, |v0.h|", { 0xc1100000 }, 0x40402222 },
    { "v_rsq_bf16 v6, v0", { 0x4000 }, 0x11113f35 },
    { "v_rsq_bf16 v6, v0", { 0x8000 }, 0x1111ff80 },
    { "v_exp_bf16 v6, v0", { 0x3f00 }, 0x11113fb5 },
    { "v_exp_bf16 v6, v0", { 0xff80 }, 0x11110000 },
    { "v_log_bf16 v6, v0", { 0x4120 }, 0x11114055 },
    { "v_log_bf16 v6, v0", { 0 }, 0x1111ff80 },
    -- An angle counts in turns.
    { "v_sin_bf16 v6, v0", { 0xbe00 }, 0x1111bf35 },
    { "v_cos_bf16 v6, v0", { 0x3d80 }, 0x11113f6d },
    { "v_tanh_bf16 v6, v0", { 0x3f00 }, 0x11113eed },
    { "v_tanh_bf16 v6, v0", { 0xff80 }, 0x1111bf80 },
    { "v_pk_add_bf16 v6, v0, v2 neg_hi:[0,1] clamp", { 0x3f804000, 0x40000000 }, 0x3f80 },
    { "v_pk_add_bf16 v6, v0, v0", { 0x00010040 }, 0x00020080 },
    -- The product is a tie, which the tiny addend breaks.
    { "v_pk_fma_bf16 v6, v0, v2, v4", { 0x3f883f88, 0x3f883f88, 0x80010001 }, 0x3f903f91 },
    { "v_fma_mixlo_bf16 v6, v0, v0, v2", { 0x3f880000, f32(2 ^ -40) }, 0x11113f91 },
    { "v_fma_mix_f32_bf16 v6, -v0, |v0|, v2 op_sel:[1,0,0] op_sel_hi:[1,1,0]", { 0x4000c040, f32(1) }, f32(-5) },
    { "v_fma_mixhi_bf16 v6, v0, v0, v0", { f32(1) }, 0x40002222 },
  } do
    local text, sources, expected = table.unpack(case)
    it("runs " .. text, function()
      local setup = "v_mov_b64 v[6:7], 0x11112222; "
      for i, value in ipairs(sources) do
        setup = setup .. ("v_mov_b64 v[%d:%d], 0x%x; "):format(2 * i - 2, 2 * i - 1, value)
      end
      local result = run(setup .. text, nil, { attributes = { text:find "v6%.[lh]" and "+real-true16" } })
      assert.equal(("%x"):format(expected), ("%x"):format(result.v(6, 0, "u64")))
    end)
  end

  it("permutes within groups of lanes, and reads those that are off", function()
    for text, expected in pairs {
      ["v_permlane_bcast_b32 v1, v0, 5, 4"] = { 1, 1, 1, 5, 5, 5, 5 },
      ["v_permlane_up_b32 v1, v0, 1, 4"] = { 0, 1, 2, 4, 4, 5, 6 },
      ["v_permlane_down_b32 v1, v0, 2, 4"] = { 3, 2, 3, 6, 7, 6, 7 },
      ["v_permlane_xor_b32 v1, v0, 5, 4"] = { 1, 2, 3, 1, 0, 3, 2 },
      ["v_mul_lo_u32 v1, 3, v0; v_permlane_idx_gen_b32 v1, v1, 4"] = { 12, 8, 4, 16, 28, 24, 20 },
    } do
      local result, found = run("v_mov_b32 v1, 99; s_mov_b32 exec_lo, 0xfe; " .. text), {}
      for lane = 1, 7 do
        found[lane] = result.v(1, lane)
      end
      assert.same(expected, found, text)
      assert.equal(99, result.v(1, 0))
    end
    assert.matches("a group of 6 lanes is undefined", sim.failure(run, "v_permlane_up_b32 v1, v0, 1, 6"))
  end)

  it("swaps rows only into the lanes that are on", function()
    local result = run "v_add_nc_u32 v1, 100, v0; s_mov_b32 exec_lo, 0x20001; v_permlane16_swap_b32 v0, v1"
    assert.same({ 16, 101, 16, 101 }, { result.v(1, 0), result.v(1, 1), result.v(0, 16), result.v(0, 17) })
  end)

  it("moves 64 bits with DPP on gfx1251", function()
    local result = run("v_add_nc_u32 v1, 1, v0; v_add_nc_u64 v[2:3], v[0:1], v[0:1] row_share:3", "gfx1251")
    assert.equal((20 + 17) << 32 | 19 + 16, result.v(2, 16, "u64"))
  end)
end)

describe("the banks of VGPRs", function()
  local options = { fields = { next_free_vgpr = 1024 } }
  -- v1 of each bank holds 10 to the power of the bank.
  local FILL = "v_mov_b32 v1, 1; s_set_vgpr_msb 0x40; v_mov_b32 v1, 10; s_set_vgpr_msb 0x80; v_mov_b32 v1, 100; "
    .. "s_set_vgpr_msb 0xc0; v_mov_b32 v1, 1000; "

  local function v2(text, cpu)
    return run(FILL .. text, cpu, options).v(2)
  end

  it("are chosen for each operand", function()
    assert.equal(10 * 100 + 1000, v2 "s_set_vgpr_msb 0x39; v_mad_u32 v2, v1, v1, v1")
    assert.equal(90, v2 "s_set_vgpr_msb 0x06; v_dual_mov_b32 v3, 0 :: v_dual_sub_nc_u32 v2, v1, v1")
  end)

  it("may differ each time that an instruction runs", function()
    local loop = "s_set_vgpr_msb 0; v_mov_b32 v2, 0; s_mov_b32 s4, 0; again: s_setreg_b32 hwreg(1, 14, 2), s4; "
      .. "v_add_nc_u32 v2, v1, v2; s_add_co_u32 s4, s4, 1; s_cmp_lt_u32 s4, 7; s_cbranch_scc1 again"
    assert.equal(2222 - 1000, v2(loop))
  end)

  it("are in MODE, with the destination's first", function()
    assert.equal(0xe4, run("s_set_vgpr_msb 0x39; s_getreg_b32 s4, hwreg(1, 12, 8)", nil, options).s(4))
  end)

  it("are set by any literal for MODE on gfx1250, and not on gfx1251", function()
    local text = "s_set_vgpr_msb 1; s_setreg_imm32_b32 hwreg(1, 0, 4), 0x8000; v_mov_b32 v2, v1"
    assert.same({ 100, 10 }, { v2(text), v2(text, "gfx1251") })
  end)

  it("are crossed by an index, which must stay below 1024", function()
    assert.equal(1000, v2 "s_set_vgpr_msb 1; s_mov_b32 m0, 512; v_movrels_b32 v2, v1")
    assert.matches("outside the VGPRs", sim.failure(v2, "s_set_vgpr_msb 1; s_mov_b32 m0, 768; v_movrels_b32 v2, v1"))
    assert.matches("outside the VGPRs", sim.failure(v2, "v_perm_pk16_b8_u4 v[254:257], 0, 0, 0"))
  end)

  it("can all be traced", function()
    local last
    local function trace(wave)
      last = wave:vgpr(769, 0)
    end
    run(FILL, nil, { fields = options.fields, trace = trace })
    assert.equal(1000, last)
  end)
end)
