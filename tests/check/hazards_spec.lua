local command = require "tests.support.command"
local expect, findings = require "tests.support.check" "-Whazard -Wpossible-hazard"

local F32, F16 = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, ", "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], "
local F64, WMMA = "v_mfma_f64_16x16x4f64 v[0:7], v[8:9], v[8:9], ", "v_wmma_f32_16x16x16_f16 "

-- A rule, a target, and lines between bars. Those with a plus are the mends.
-- stylua: ignore
local CASES = {
  { "setreg-getreg", "gfx900", "s_setreg_b32 hwreg(1), s0 | +s_nop 1 | s_getreg_b32 s1, hwreg(1)" },
  { "setreg-setreg", "gfx700",
    "s_setreg_b32 hwreg(1), s0 | +s_nop 0 | s_setreg_b32 hwreg(1), s0 | s_getreg_b32 s1, hwreg(2)" },
  { "setreg-rfe", "gfx803", "s_setreg_b32 hwreg(3), s0 | +s_nop 0 | s_rfe_b64 s[2:3]" },
  { "vskip-getreg", "gfx900", "s_setvskip s0, 0 | +s_nop 1 | s_getreg_b32 s1, hwreg(1)" },
  { "vskip-vector", "gfx900", "s_setreg_b32 hwreg(1, 28, 1), s0 | +s_nop 1 | v_mov_b32 v0, 0" },
  { "vccz-source", "gfx900", "v_cmp_eq_u32 vcc, v0, v1 | +s_nop 4 | v_mov_b32 v0, vccz" },
  { "execz-source", "gfx600", "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 4 | v_mov_b32 v0, execz" },
  { "lane-select", "gfx700", "v_readfirstlane_b32 s0, v0 | +s_nop 3 | v_readlane_b32 s1, v1, s0" },
  { "lane-select", "gfx900",
    "v_readfirstlane_b32 s0, v0 | v_writelane_b32 v1, s0, 1 | +s_nop 2 | v_writelane_b32 v1, 1, s0" },
  { "div-fmas", "gfx803", "v_div_scale_f32 v0, vcc, v1, v2, v1 | s_nop 0 | +s_nop 2 | v_div_fmas_f32 v0, v1, v2, v3" },
  { "vmem-sgpr", "gfx900", "v_readfirstlane_b32 s1, v0 | +s_nop 4 | global_load_dword v0, v1, s[0:1]" },
  { "smrd-sgpr", "gfx600", "v_readfirstlane_b32 s1, v0 | +s_nop 3 | s_load_dword s2, s[0:1], 0" },
  { "smrd-descriptor", "gfx600", "s_mov_b32 s3, 0 | +s_nop 3 | s_buffer_load_dword s4, s[0:3], 0" },
  { "store-data", "gfx900", "global_store_dwordx4 v[0:1], v[4:7], off | +s_nop 0 | v_mov_b32 v7, 0" },
  { "store-data", "gfx942",
    "buffer_store_dwordx4 v[4:7], off, s[0:3], s4 | v_nop | v_mov_b32 v4, 0 | "
    .. "buffer_store_dwordx3 v[4:6], off, s[0:3], 0 | +s_nop 1 | v_mov_b32 v5, 0" },
  { "dpp-vgpr", "gfx803", "v_mov_b32 v0, 0 | v_add_f32 v1, v2, v4 row_shr:1 | +s_nop 1 | v_mov_b32 v3, v1 row_shr:1" },
  { "dpp-exec", "gfx900", "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 4 | v_mov_b32 v3, v1 row_shr:1" },
  { "m0-message", "gfx803", "s_mov_b32 m0, 0 | +s_nop 0 | s_sendmsg 1" },
  { "m0-movrel", "gfx900", "s_mov_b32 m0, 0 | +s_nop 0 | s_movrels_b32 s0, s1" },
  { "m0-lds", "gfx900", "s_mov_b32 m0, 0 | +s_nop 0 | buffer_load_dword off, s[0:3], 0 lds" },
  { "m0-lds-direct", "gfx900", "s_mov_b32 m0, 0 | +s_nop 0 | v_mov_b32 v0, lds_direct" },
  { "sgpr-constant", "gfx942",
    "v_add_co_u32 v0, vcc, v0, v2 | v_addc_co_u32 v1, vcc, 0, v1, vcc | +s_nop 1 | v_mov_b32 v2, vcc_lo" },
  { "sgpr-mask", "gfx942", "v_cmp_eq_u32 vcc, v0, v1 | +s_nop 1 | v_cndmask_b32 v0, v1, v2, vcc" },
  { "exec-lane", "gfx942",
    "v_cmpx_eq_u32 vcc, v0, v1 | s_mov_b64 exec, -1 | v_readfirstlane_b32 s0, v0 | v_cmpx_eq_u32 vcc, v0, v1 | "
    .. "+s_nop 3 | v_readfirstlane_b32 s0, v0" },
  { "vgpr-readlane", "gfx942", "v_mov_b32 v0, 0 | +s_nop 0 | v_readfirstlane_b32 s0, v0" },
  { "moved-result", "gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 | +s_nop 0 | v_mov_b32 v2, v0" },
  { "trans-result", "gfx950", "v_rcp_f32 v0, v0 | v_exp_f32 v0, v0 | +s_nop 0 | v_mov_b32 v2, v0" },
  { "permlane-exec", "gfx950", "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 3 | v_permlane16_swap_b32 v2, v3" },
  { "permlane-vgpr", "gfx950", "v_mov_b32 v2, 0 | +s_nop 1 | v_permlane32_swap_b32 v2, v3" },

  { "valu-mfma", "gfx90a", "v_mov_b32 v1, 0 | +s_nop 1 | " .. F32 .. "0" },
  { "exec-mfma", "gfx942", "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 3 | " .. F32 .. "0" },
  { "mfma-addend", "gfx90a", F32 .. "0 |" .. F32 .. "a[0:15] | +s_nop 15 |" .. F16 .. "a[4:7]" },
  { "mfma-addend", "gfx950",
    F64 .. "0 |" .. F64 .. "v[0:7] | +s_nop 15 | +s_nop 0 | v_mfma_f64_4x4x4f64 v[10:11], v[8:9], v[8:9], v[0:1]" },
  { "mfma-factor", "gfx942", F16 .. "0 | +s_nop 6 | v_mfma_f32_4x4x1f32 a[4:7], a0, v1, 0" },
  { "mfma-result", "gfx908", F16 .. "a[0:3] | +s_nop 9 | v_accvgpr_read_b32 v4, a0" },
  { "mfma-result", "gfx90a", F16 .. "0 | +s_nop 10 | v_accvgpr_read_b32 v4, a0" },
  { "mfma-result", "gfx942", F32 .. "0 | +s_nop 15 | +s_nop 1 | ds_write_b32 v0, a15" },
  { "mfma-result", "gfx950", F16 .. "0 | +s_nop 7 | v_accvgpr_read_b32 v4, a0" },
  { "mfma-result", "gfx950",
    F16 .. "0 | v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3] | +s_nop 3 | v_accvgpr_read_b32 v4, a0" },
  { "mfma-overwrite", "gfx908", F16 .. "a[4:7] | +s_nop 6 | v_accvgpr_write_b32 a0, 0" },
  { "addend-overwrite", "gfx942", F16 .. "a[4:7] | +s_nop 2 | v_accvgpr_write_b32 a4, 0" },
  { "acc-addend", "gfx908", "v_accvgpr_write_b32 a0, 0 | +s_nop 0 |" .. F16 .. "a[0:3]" },
  { "acc-factor", "gfx908", "v_accvgpr_write_b32 a4, 0 | +s_nop 2 | v_mfma_f32_4x4x1f32 a[0:3], a4, v1, a[0:3]" },
  { "acc-read", "gfx908", "v_accvgpr_write_b32 a4, 0 | +s_nop 2 | v_accvgpr_read_b32 v0, a4" },
  { "acc-memory", "gfx908", "v_accvgpr_read_b32 v0, a4 | +s_nop 1 | ds_write_b32 v1, v0" },
  { "dot-factor", "gfx90a",
    "v_dot4_i32_i8 v0, v1, v2, v0 | v_dot4_i32_i8 v0, v1, v2, v0 | +s_nop 2 | v_dot4_i32_i8 v3, v0, v2, v3" },
  { "dot-result", "gfx942", "v_dot4_i32_i8 v0, v1, v2, v0 | +s_nop 2 | v_mov_b32 v1, v0" },

  { "vmem-scalar-write", "gfx1010",
    "global_load_dword v0, v1, s[0:1] | s_nop 9 | +s_waitcnt_depctr 0xffe3 | s_mov_b32 s0, 0 | s_mov_b32 s1, 0" },
  { "smem-vector-write", "gfx1010", "s_load_dword s2, s[0:1] | +s_mov_b32 null, 0 | v_readfirstlane_b32 s0, v0" },
  { "exec-overwrite", "gfx1010", "s_mov_b32 s0, exec_lo | +s_waitcnt_depctr 0xfffe | v_cmpx_eq_u32 v0, v1" },
  { "cmpx-permlane", "gfx1100",
    "v_cmpx_eq_u32 v0, v1 | v_nop | +v_cmp_eq_u32 null, 0, 0 | v_permlane16_b32 v0, v1, 0, 0" },
  { "trans-use", "gfx1100", "v_rcp_f32 v0, v0 | v_mov_b32 v1, 0 | +s_waitcnt_depctr 0x0fff | v_mov_b32 v1, v0" },
  { "wmma-factor", "gfx1100",
    WMMA .. "v[0:7], v[8:15], v[8:15], 0 |" .. WMMA .. "v[0:7], v[8:15], v[8:15], v[0:7] | s_nop 0 | "
    .. "+v_nop |" .. WMMA .. "v[16:23], v[0:7], v[8:15], 0" },
  { "dealloc-nop", "gfx1100", "v_nop | +s_nop 0 | s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)" },
  { "lds-load-valu", "gfx1100",
    "v_mov_b32 v1, v0 | +s_waitcnt_depctr 0x0fff | lds_param_load v0, attr0.x wait_vdst:1" },
  { "lds-load-vmem", "gfx1100", "ds_store_b32 v1, v0 | +s_waitcnt_depctr 0xffe3 | lds_direct_load v0" },
  { "salu-sgpr", "gfx1201",
    "s_mov_b32 s0, 0 | v_mov_b32 v0, s0 | s_mov_b32 s1, 1 | +s_wait_alu 0xfffe | s_mov_b32 s2, s1" },
  { "valu-sgpr", "gfx1201",
    "again: v_readfirstlane_b32 s0, v0 | +s_wait_alu 0xf1ff | v_mov_b32 v1, s0 | s_cbranch_scc0 again" },
  { "valu-vcc", "gfx1201",
    "v_mov_b32 v0, vcc_lo | v_cmp_eq_u32 vcc_lo, v0, v1 | +s_wait_alu 0xfffd | v_cndmask_b32 v0, v1, v2, vcc_lo" },
}

local function expect_line(cpu, text)
  expect(cpu, (text:gsub("|", "\n")))
end

describe("the hazard rule", function()
  for _, case in ipairs(CASES) do
    local rule, cpu, text = table.unpack(case)
    it(("%s asks for its mend on %s"):format(rule, cpu), function()
      expect_line(cpu, text)
      local bare = text:gsub("%+[^|]*", ""):gsub("|", "\n")
      assert.matches("(rule " .. rule .. ",", command.assemble(bare, "-Wextra -mcpu=" .. cpu).stderr, 1, true)
    end)
  end
end)

describe("the search for hazards", function()
  local DPP = "v_mov_b32 v1, v0 row_shr:1"

  it("takes the shortest of the paths", function()
    expect_line("gfx900", "v_mov_b32 v0, 0 | s_cbranch_scc0 there | s_nop 7 | there: | +s_nop 0 |" .. DPP)
  end)

  it("goes round a loop", function()
    expect_line("gfx900", "again: | +s_nop 0 |" .. DPP .. "| v_mov_b32 v0, 0 | s_cbranch_scc0 again")
  end)

  it("does not go through a jump or a call", function()
    expect_line("gfx900", "v_mov_b32 v0, 0 | s_swappc_b64 s[0:1], s[0:1] |" .. DPP)
    expect_line("gfx900", "v_mov_b32 v0, 0 | s_branch there |" .. DPP .. "| there: s_endpgm")
  end)

  it("reports one fault once, for the rule that lacks most", function()
    expect_line(
      "gfx900",
      "v_cmpx_eq_u32 vcc, v0, v1 | v_mov_b32 v0, 0 | +s_nop 3 |" .. DPP .. "| v_mov_b32 v2, v0 row_shr:1"
    )
  end)

  it("leaves targets alone that have no such rule", function()
    assert.same({}, findings("gfx1030", { "v_mov_b32 v0, 0", DPP, "v_rcp_f32 v0, v0", "v_mov_b32 v1, v0" }))
  end)

  it("ends in a tangle of branches that make no distance", function()
    local lines = { "global_load_dword v0, v1, s[0:1]" }
    for i = 1, 2000 do
      lines[#lines + 1] = ("l%d: s_cbranch_scc0 l%d\ns_mov_b32 s0, 0"):format(i, i * 7 % 2000 + 1)
    end
    assert.is_true(#findings("gfx1010", lines) > 0)
  end)
end)

describe("check(stream)", function()
  local function run(cpu, body)
    local source = ([[outside = place(label())
      for _, f in ipairs(check(capture(function() %s end))) do print(f.index, f.cause, f.mend) end]]):format(body)
    local result = command.run("-filetype=null in.lua -mcpu=" .. cpu, { ["in.lua"] = source })
    return (result.stdout .. result.stderr):gsub("%s+", " ") .. ""
  end

  it("follows branches to the stream's labels, and counts those as items", function()
    local body = [[local again = place(label()) v_mov_b32(v[1], v[0], { row_shr = 1 }) v_mov_b32(v[0], 0)
      s_cbranch_scc0(again) s_branch(outside)]]
    assert.equal("2 3 s_nop 0 ", run("gfx900", body))
  end)

  it("assumes the worst of a flat access", function()
    local body = "flat_load_dword(v[2], v(0, 1)) flat_load_dword(v[3], v(0, 1)) v_mov_b32(v[4], v[2])"
    assert.equal("3 1 s_waitcnt vmcnt(0) lgkmcnt(0) ", run("gfx803", body))
  end)

  it("finds nothing in an empty stream, and refuses what is none", function()
    assert.equal("", run("gfx900", ""))
    assert.matches("in.lua:2:.*check takes a list", run("gfx900", "check(1)"))
  end)
end)
