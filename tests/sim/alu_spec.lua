local sim = require "tests.support.sim"

local function lines(text)
  return (text:gsub("; ", "\n"))
end

---Runs instructions with sources in v1 to v3 and 0x11112222 in v4, and gives v4.
local function vector(cpu, text, sources, options)
  local setup = "v_mov_b32 v4, 0x11112222\n"
  for i, value in ipairs(sources) do
    setup = setup .. ("v_mov_b32 v%d, %s\n"):format(i, value)
  end
  return sim.lines(cpu, setup .. lines(text), options).v(4)
end

local function f32(value)
  return (("I4"):unpack(("f"):pack(value)))
end

describe("the vector ALU", function()
  -- stylua: ignore
  for _, case in ipairs {
    { "gfx704",  "v_sub_i32 v4, vcc, v1, v2; v_subb_u32 v4, vcc, 0, v3, vcc", { 1, 2, 0 }, 0xffffffff },
    { "gfx900",  "v_add_u32 v4, v1, v2 clamp", { 0xfffffff0, 32 }, 0xffffffff },
    { "gfx900",  "v_sub_i32 v4, v1, v2 clamp", { 0x80000001, 5 }, 0x80000000 },
    { "gfx900",  "v_subrev_u32 v4, v1, v2", { 3, 10 }, 7 },
    { "gfx803",  "v_mad_u64_u32 v[6:7], vcc, v1, v2, -1; v_cndmask_b32 v4, 0, v7, vcc", { 0x80000000, 6 }, 2 },
    { "gfx803",  "v_mul_i32_i24 v4, v1, v2", { 0x7fffffff, 3 }, 0xfffffffd },
    { "gfx803",  "v_bfe_i32 v4, v1, 4, 4", { 0x1e0 }, 0xfffffffe },
    { "gfx803",  "v_perm_b32 v4, v1, v2, v3", { 0x8899aabb, 0x44556677, 0x0b0c0700 }, 0xff008877 },
    { "gfx803",  "v_msad_u8 v4, v1, v2, 1", { 0x01020304, 0x05000001 }, 8 },
    { "gfx950",  "v_bitop3_b32 v4, v1, v2, v3 bitop3:0xca", { 0xff00, 0x1234, 0x5678 }, 0x1278 },
    -- What a result of 16 bits does to the other half.
    { "gfx803",  "v_add_u16 v4, v1, v2", { 0x1ffff, 2 }, 1 },
    { "gfx900",  "v_mad_u16 v4, v1, v2, 1 op_sel:[1,0,0,1]", { 0x30000, 2 }, 0x00072222 },
    { "gfx1030", "v_add_f16 v4, v1, v2", { 0x3c00, 0x4000 }, 0x11114200 },
    { "gfx1100", "v_add_f16 v4.h, v1.h, 1.0", { 0x40000000 }, 0x42002222 },
    { "gfx1100", "v_swap_b16 v4.h, v1.l; v_add_nc_u32 v4, v4, v1", { 7 }, 0x00073333 },
    { "gfx1201", "v_add_f16 v4, v1, v2", { 0x7bff, 0x4c00 }, 0x11117c00 },
    -- SDWA
    { "gfx900",  "v_add_u32_sdwa v4, sext(v1), v2 src0_sel:BYTE_1 src1_sel:WORD_1", { 0xfe00, 0x50000 }, 3 },
    { "gfx803",  "v_mov_b32_sdwa v4, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", { 0x80 }, 0xffff8000 },
    { "gfx803",  "v_mov_b32_sdwa v4, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE", { 0x180 }, 0x11802222 },
    { "gfx1030", "v_cvt_f32_f16_sdwa v4, -v1 src0_sel:WORD_1", { 0x40000000 }, f32(-2) },
    -- Packed, mixed and dot
    { "gfx900",  "v_pk_add_f16 v4, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]",
      { 0x40003c00, 0x3c003c00 }, 0x4200 },
    { "gfx900",  "v_pk_sub_u16 v4, v1, v2 clamp", { 0x50001, 0x20002 }, 0x30000 },
    { "gfx1030", "v_pk_lshlrev_b16 v4, 4, v1 op_sel_hi:[0,1]", { 0x1001f002 }, 0x00100020 },
    { "gfx942",  "v_pk_mul_f32 v[4:5], v[2:3], 2.0 op_sel:[1,0] op_sel_hi:[1,0]", { 0, "1.0", "4.0" }, f32(8) },
    { "gfx942",  "v_pk_mov_b32 v[6:7], v[2:3], v[2:3] op_sel:[1,0]; v_sub_u32 v4, v6, v7", { 0, 2, 9 }, 7 },
    { "gfx906",  "v_fma_mix_f32 v4, -v1, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", { 0x40000000, "4.0" }, f32(-7) },
    { "gfx906",  "v_fma_mixhi_f16 v4, v1, v1, v1", { "1.0" }, 0x40002222 },
    { "gfx906",  "v_dot2_f32_f16 v4, v1, v2, 1.0 neg_hi:[1,0,0]", { 0x40003c00, 0x44004400 }, f32(-3) },
    { "gfx1100", "v_dot4_i32_iu8 v4, v1, v2, 0 neg_lo:[1,0,0]", { 0xff, 0xff }, 0xffffff01 },
    -- Floats
    { "gfx803",  "v_fma_f32 v4, v1, v1, -1.0", { 0x3f800001 }, 0x34800000 },
    { "gfx803",  "v_mad_f32 v4, v1, v1, v2", { 0x3f800001, 0xbf800002 }, 0 },
    { "gfx900",  "v_max_f32 v4, v1, v2", { 0x7fc00000, "-2.0" }, f32(-2) },
    { "gfx1201", "v_maximum_f32 v4, v1, v2", { 0x7fc00000, "-2.0" }, 0x7fc00000 },
    { "gfx900",  "v_min_f32 v4, 0, v1", { 0x80000000 }, 0x80000000 },
    { "gfx900",  "v_add_f32 v4, -|v1|, 4.0 clamp", { "2.0" }, f32(1) },
    { "gfx900",  "v_cvt_i32_f32 v4, v1", { "1e20" }, 0x7fffffff },
    { "gfx900",  "v_cvt_pkrtz_f16_f32 v4, v1, v2", { "1e20", 0x3fffffff }, 0x3fff7bff },
    { "gfx900",  "v_fract_f32 v4, v1", { "-1e-20" }, 0x3f7fffff },
    { "gfx900",  "v_cos_f32 v4, v1", { "0.5" }, f32(-1) },
    { "gfx900",  "v_cmp_class_f32 vcc, v1, v2; v_cndmask_b32 v4, 0, 1, vcc", { 0x80000001, 16 }, 1 },
    { "gfx900",  "v_cvt_f32_f64 v4, 0x40080000", {}, f32(3) },
    -- Both halves read before either writes.
    { "gfx1100", "v_dual_mov_b32 v1, v2 :: v_dual_add_nc_u32 v4, v1, v3", { 5, 100, 1 }, 6 },
    { "gfx1100", "s_mov_b32 vcc_lo, 1; v_dual_fmamk_f32 v5, v1, 3.0, v2 :: v_dual_cndmask_b32 v4, v2, v3",
      { 0, 1, 2 }, 2 },
    { "gfx900",  "v_swap_b32 v4, v1; v_sub_u32 v4, v1, v4", { 2 }, 0x11112220 },
    -- Indexed registers
    { "gfx803",  "s_mov_b32 m0, 2; v_movrels_b32 v4, v1", { 5, 6, 7 }, 7 },
    { "gfx900",  "s_set_gpr_idx_on 2, gpr_idx(SRC1,DST); v_add_u32 v2, v1, v1; s_set_gpr_idx_off", { 5, 6, 7 }, 12 },
    { "gfx900",  "s_set_gpr_idx_on 2, gpr_idx(SRC0); v_lshlrev_b32 v4, v1, v2", { 5, 6, 1 }, 12 },
    { "gfx900",  "s_set_gpr_idx_on 1, gpr_idx(DST); v_mac_f32 v3, 0, v1", { 0, 0, 0 }, 0x11112222 },
    { "gfx900",  "s_set_gpr_idx_on 2, gpr_idx(SRC0,DST); v_readlane_b32 s4, v1, 0; v_writelane_b32 v2, s4, 0",
      { 5, 6, 7 }, 7 },
    { "gfx1030", "s_mov_b32 m0, 0x30001; v_swaprel_b32 v1, v2; v_sub_nc_u32 v4, v3, v4", { 5, 6, 2 }, 0x11112220 },
    -- Floats of 8 bits
    { "gfx1201", "v_cvt_f32_fp8_e64 v4, v1 byte_sel:1", { 0x7e00 }, f32(448) },
    { "gfx942",  "v_cvt_f32_fp8_sdwa v4, v1 src0_sel:BYTE_2", { 0x7f0000 }, f32(240) },
    { "gfx950",  "v_cvt_pk_f32_bf8_sdwa v[4:5], v1 src0_sel:WORD_1; v_sub_f32 v4, v4, v5", { 0x3c440000 }, f32(3) },
    { "gfx1201", "v_cvt_pk_f32_bf8_e64 v[4:5], v1 op_sel:[1,0]; v_sub_f32 v4, v4, v5", { 0x3c440000 }, f32(3) },
    { "gfx1201", "v_cvt_pk_fp8_f32 v4, v1, v2", { "464.0", "-465.0" }, 0x1111ff7e },
    { "gfx950",  "v_cvt_pk_bf8_f32 v4, v1, v2", { "1e9", "-1e-9" }, 0x1111807c },
    { "gfx942",  "v_cvt_pk_fp8_f32 v4, v1, v2 op_sel:[0,0,1]", { "-1e-9", "250.0" }, 0x80002222 },
    { "gfx942",  "s_setreg_imm32_b32 hwreg(1, 23, 1), 1; v_cvt_pk_fp8_f32 v4, v1, v2",
      { "0.001", "-1e9" }, 0x1111ff01 },
    { "gfx1201", "v_dot4_f32_fp8_bf8 v4, v1, v2, -1.0 neg_hi:[0,0,1]", { 0x40000038, 0x4400003c }, f32(10) },
    -- What a dot product does with denormals and clamp
    { "gfx942",  "v_dot2_f32_f16 v4, v1, v2, 0", { 1, 0x3c00 }, 0 },
    { "gfx1100", "v_dot2_f32_f16 v4, v1, v2, 0", { 1, 0x3c00 }, f32(2 ^ -24) },
    { "gfx1100", "v_dot2_bf16_bf16 v4, v1, v2, 0", { 1, 0x7f00 }, 0x11110000 },
    { "gfx1100", "v_dot2_f32_f16 v4, v1, v1, 0 clamp", { 0x4000 }, f32(4) },
    { "gfx1030", "v_dot2_f32_f16 v4, v1, v1, 0 clamp", { 0x4000 }, f32(1) },
    -- Others
    { "gfx900",  "v_mqsad_u32_u8 v[8:11], v[1:2], 1, v[0:3]; v_lshl_add_u32 v4, v11, 8, v10",
      { 0x05030000, 7, 2 }, 0x609 },
    { "gfx950",  "v_prng_b32 v4, v1", { 0x80000001 }, 199 },
  } do
    local cpu, text, sources, expected = table.unpack(case)
    it(("runs %s on %s"):format(text, cpu), function()
      assert.equal(("%x"):format(expected), ("%x"):format(vector(cpu, text, sources)))
    end)
  end

  it("flushes denormals as MODE says", function()
    for mode, expected in pairs { [0] = { 0, 0 }, { 0x800000, 0 }, { 0, 0x400000 }, { 0x800000, 0x400000 } } do
      local options = { fields = { float_denorm_mode_32 = mode } }
      assert.same(expected, {
        vector("gfx900", "v_mul_f32 v4, 2.0, v1", { 0x400000 }, options),
        vector("gfx900", "v_mul_f32 v4, 0.5, v1", { 0x800000 }, options),
      })
    end
  end)

  it("heeds omod only outside IEEE mode and without denormals, until gfx12", function()
    local text = "v_add_f32 v4, v1, v1 mul:4"
    assert.equal(f32(2), vector("gfx900", text, { "1.0" }, { fields = { float_denorm_mode_32 = 0 } }))
    assert.equal(f32(8), vector("gfx900", text, { "1.0" }, { fields = { float_denorm_mode_32 = 0, ieee_mode = 0 } }))
    assert.equal(f32(8), vector("gfx1201", text, { "1.0" }))
  end)

  it("leaves alone the lanes that are off, and gives them 0 in a mask", function()
    local text =
      "v_mov_b32 v1, 7; s_mov_b64 exec, 6; v_mov_b32 v1, 9; v_cmp_gt_u32 vcc, 9, v0; v_cmpx_eq_u32 s[4:5], 2, v0"
    local result = sim.lines("gfx900", lines(text))
    assert.same(
      { 7, 9, 7, 6, 4, 4 },
      { result.v(1, 0), result.v(1, 1), result.v(1, 40), result.vcc, result.exec, result.s(4) }
    )
  end)

  it("names an index or an instruction that it cannot follow", function()
    assert.matches("outside the VGPRs", sim.failure(vector, "gfx803", "s_mov_b32 m0, 255; v_movrels_b32 v4, v1", {}))
    assert.matches(
      "v_interp_p1_f32.* is not simulated",
      sim.failure(vector, "gfx900", "v_interp_p1_f32 v4, v1, attr0.x", {})
    )
  end)
end)

describe("moves between lanes", function()
  local function row(cpu, text, first, options)
    local result, values = sim.lines(cpu, lines("v_mov_b32 v1, 99; " .. text), options), {}
    for lane = first, first + 3 do
      values[#values + 1] = result.v(1, lane)
    end
    return values
  end

  it("follow the patterns of DPP", function()
    for control, expected in pairs {
      ["quad_perm:[3,2,0,0]"] = { 12, 12, 19, 18 },
      ["row_shl:1"] = { 15, 99, 17, 18 },
      ["row_shr:1"] = { 13, 14, 99, 16 },
      ["row_shr:1 bound_ctrl:0"] = { 13, 14, 0, 16 },
      ["row_ror:1"] = { 13, 14, 31, 16 },
      ["wave_shr:1"] = { 13, 14, 15, 16 },
      ["row_mirror"] = { 1, 0, 31, 30 },
      ["row_half_mirror bank_mask:1"] = { 99, 99, 23, 22 },
      ["row_bcast:15 row_mask:0xa"] = { 99, 99, 15, 15 },
    } do
      assert.same(expected, row("gfx900", "v_mov_b32 v1, v0 " .. control, 14), control)
    end
    assert.same({ 15, 14, 13, 12 }, row("gfx1100", "v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,0]", 8))
  end)

  it("read a lane that is off only with fi", function()
    local text = "s_mov_b32 exec_lo, 0xd; v_mov_b32 v1, v0 row_xmask:1"
    assert.same({ 99, 99, 3, 2 }, row("gfx1030", text, 0))
    assert.same({ 1, 99, 3, 2 }, row("gfx1030", text .. " fi:1", 0))
  end)

  it("cross rows and halves", function()
    assert.same({ 17, 18, 19, 16 }, row("gfx1030", "s_mov_b32 s4, 0x321; v_permlanex16_b32 v1, v0, s4, 0", 0))
    assert.same({ 62, 63, 0, 1 }, row("gfx1100", "v_permlane64_b32 v1, v0", 30, { wave64 = true }))
    assert.same({ 99, 99, 0, 1 }, row("gfx950", "v_permlane32_swap_b32 v1, v0", 30))
  end)

  it("go by way of an SGPR, whatever EXEC holds", function()
    local text = "s_mov_b64 exec, 0x20; v_readfirstlane_b32 s4, v0; v_readlane_b32 s5, v0, 2; s_mov_b32 m0, s5; "
    assert.same({ 99, 99, 5, 99 }, row("gfx900", text .. "v_writelane_b32 v1, s4, m0", 0))
  end)

  it("count the lanes below", function()
    assert.same({ 30, 31, 32, 33 }, row("gfx704", "v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1", 30))
  end)
end)

describe("the scalar ALU", function()
  -- stylua: ignore
  for _, case in ipairs {
    { "gfx900",  "s_add_u32 s4, -1, 2; s_addc_u32 s5, 0, 0",       0x100000001, false },
    { "gfx900",  "s_add_i32 s4, 0x7fffffff, 1",                    0x80000000, true },
    { "gfx900",  "s_sub_u32 s4, 1, 2",                             0xffffffff, true },
    { "gfx900",  "s_lshl4_add_u32 s4, 0x10000001, 1",              17, true },
    { "gfx900",  "s_min_i32 s4, -1, 1",                            0xffffffff, true },
    { "gfx900",  "s_nand_b32 s4, -1, -1",                          0, false },
    { "gfx900",  "s_bfe_i64 s[4:5], 48, 0x20004",                  -1, true },
    { "gfx900",  "s_mov_b64 s[4:5], 0x80000000",                   0x80000000, false },
    { "gfx900",  "s_movk_i32 s4, 0xfffe; s_mulk_i32 s4, 3; s_cmpk_lt_u32 s4, 0xffff", 0xfffffffa, false },
    { "gfx900",  "s_cmp_lg_u64 s[4:5], 1; s_cmov_b32 s5, 2",       0x200000000, true },
    { "gfx900",  "s_bitset1_b64 s[4:5], 36; s_wqm_b64 s[4:5], s[4:5]", 0xf000000000, true },
    { "gfx900",  "s_andn2_saveexec_b64 s[4:5], 5",                 -1, false },
    { "gfx900",  "s_andn1_wrexec_b64 s[4:5], 5",                   -6, true },
    { "gfx900",  "s_mov_b32 m0, 2; s_movreld_b32 s3, 3",           0x300000000, false },
    { "gfx1201", "s_mov_b32 s4, 2.0; s_fmac_f32 s4, s4, 4.0; s_cmp_nlt_f32 s4, 1.0", 0x41200000, true },
    { "gfx1201", "v_s_rcp_f32 s4, 2.0",                            0x3f000000, false },
  } do
    local cpu, text, expected, scc = table.unpack(case)
    it(("runs %s on %s"):format(text, cpu), function()
      local result = sim.lines(cpu, lines("s_and_b64 s[4:5], 0, 0; " .. text))
      assert.same({ expected, scc and 1 or 0 }, { result.s(4, "i64"), result.scc })
    end)
  end
end)
