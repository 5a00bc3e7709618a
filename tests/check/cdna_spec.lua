local command = require "tests.support.command"
local check = require "tests.support.check"
local expect_all, expect_hazard = check "-Whazard -Wpossible-hazard", check "-Whazard"

local F16 = "v_mfma_f32_16x16x16f16 v[%d:%d], v[20:21], v[22:23], 0"
local A, B, C = F16:format(0, 3), F16:format(4, 7), F16:format(8, 11)
local F64 = "v_mfma_f64_4x4x4f64 v[10:11], v[8:9], v[8:9], 0"
local XNACK, LOAD = "gfx942:xnack+", "global_load_dword "

-- A rule, a target, and lines between bars. Those with a plus are the fix-its.
-- stylua: ignore
local HAZARDS = {
  { "moved-result", "gfx942", "v_cvt_pk_fp8_f32 v5, v0, v1 op_sel:[0,0,1] | +s_nop 0 | v_cvt_pk_fp8_f32 v5, v2, v3 | "
    .. "v_mov_b32 v0, v5" },
  { "moved-result", "gfx942", "v_add_i16 v0, v1, v2 op_sel:[0,0,1] | +s_nop 0 | v_mov_b32_sdwa v0, v1 "
    .. "dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE | +s_nop 0 | v_mov_b32 v0, 0" },
  { "moved-result", "gfx942", "v_cvt_sr_fp8_f32 v0, v1, v2 | v_cvt_sr_fp8_f32 v0, v1, v2 op_sel:[0,0,1,0] | +s_nop 0 | "
    .. "v_mov_b32 v1, v0 | v_mad_u16 v0, v1, v2, v3 op_sel:[0,0,1,0] | v_mov_b32 v1, v0" },
  { "moved-result", "gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v1, v2 | v_cvt_scalef32_pk_fp4_f16 v0, v1, v2 "
    .. "op_sel:[0,0,1,0] | +s_nop 0 | v_cvt_scalef32_sr_pk_fp4_f16 v4, v0, v1, v2 | +s_nop 0 | v_mov_b32 v1, v4" },
  { "store-data", "gfx950", "buffer_store_dwordx4 v[4:7], off, s[0:3], s4 | +s_nop 0 | v_mov_b32 v4, 0" },
  { "m0-lds", "gfx942", "s_mov_b32 m0, 0 | +s_nop 0 | global_load_lds_dword v[0:1], off" },
  { "dgemm-fma", "gfx90a", F64 .. "| +s_nop 1 | v_fma_f64 v[0:1], v[0:1], v[0:1], v[0:1]" },
  { "dgemm-memory", "gfx90a", "v_mov_b32 v0, 0 | ds_write_b32 v1, v0 | v_mov_b32 v0, 0 | v_nop | ds_write_b32 v1, v0 | "
    .. "v_mov_b32 v0, 0 |" .. F64 .. "| +s_nop 0 | ds_write_b32 v1, v0" },
  { "mfma-addend", "gfx942",
    "v_mfma_f32_4x4x1f32 a[0:3], v4, v5, 0 | +s_nop 1 | v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v32" },
  { "xnack-clause", XNACK, "s_load_dword s4, s[0:1] | s_load_dword s5, s[2:3] | +s_nop 0 | s_load_dword s0, s[2:3]" },
  { "xnack-clause", "gfx1010:xnack+", "s_load_dword s0, s[0:1] | +s_nop 0 | s_load_dword s4, s[2:3]" },
  { "xnack-clause", XNACK, LOAD .. "v4, v[0:1], off | +s_nop 0 |" .. LOAD .. "v2, v[2:3], off" },
  { "xnack-clause", "gfx1250:xnack+", "s_load_b32 s4, s[0:1] | +s_nop 0 | s_load_b32 s0, s[2:3]" },
  { "xnack-clause", "gfx801:xnack+", "flat_load_dword v4, v[0:1] | +s_nop 0 | flat_load_dword v1, v[2:3]" },
}

-- stylua: ignore
local CAUTIONS = {
  { "m0-lds", "gfx942", "s_mov_b32 m0, 0 | +s_nop 0 | buffer_load_dword off, s[0:3], 0 lds" },
  { "vmem-exec", "gfx900", "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 4 |" .. LOAD .. "v4, v[0:1], off" },
  { "sgpr-replaced", "gfx942", "v_readlane_b32 s0, v0, 0 | s_and_b32 s0, s0, 15 | +s_nop 0 | v_mov_b32 v1, s0" },
  { "dpp-operand", "gfx803", "v_mov_b32 v0, 0 | +s_nop 1 | v_add_f32 v1, v2, v0 row_shr:1" },
  { "mfma-queued", "gfx942", A .. "|" .. B .. "|" .. C .. "| +s_nop 4 | v_mov_b32 v30, v0" },
  { "addend-load", "gfx942", "v_mfma_f32_16x16x16f16 v[0:3], v[8:9], v[8:9], v[4:7] | +s_nop 2 | ds_read_b32 v4, v8" },
  { "acc-between", "gfx908", "v_mov_b32 v0, 0 | v_accvgpr_read_b32 v2, a0 | +s_nop 0 | ds_write_b32 v1, v0" },
  { "xnack-clause", "gfx942", LOAD .. "v4, v[0:1], off | +s_nop 0 |" .. LOAD .. "v0, v[2:3], off" },
  { "xnack-order", XNACK, LOAD .. "v4, v[0:1], off | +s_nop 0 | global_store_dword v[0:1], v2, off" },
}

local function lines(text)
  return (text:gsub("|", "\n")) .. "\n"
end

local function bare(text)
  return lines((text:gsub("%+[^|]*", "")))
end

local function warnings(cpu, text, flags)
  local result = command.assemble(text, ("%s -filetype=null -mcpu=%s"):format(flags or "-Whazard", cpu))
  assert.equal(0, result.status, result.stderr)
  return result.stderr
end

describe("on gfx6 to gfx9 and CDNA", function()
  for _, case in ipairs(HAZARDS) do
    local rule, cpu, text = table.unpack(case)
    it(("%s is a hazard of %s"):format(rule, cpu), function()
      expect_hazard(cpu, lines(text))
      assert.matches(rule, warnings(cpu, bare(text)), 1, true)
    end)
  end

  for _, case in ipairs(CAUTIONS) do
    local rule, cpu, text = table.unpack(case)
    it(("%s is only a caution on %s"):format(rule, cpu), function()
      expect_all(cpu, lines(text))
      assert.matches(rule, warnings(cpu, bare(text), "-Wpossible-hazard"), 1, true)
      assert.equal("", warnings(cpu, bare(text)))
    end)
  end

  it("a product between counts for as long as the first holds it back, and no longer", function()
    expect_hazard("gfx942", lines(A .. "|" .. B .. "| +s_nop 2 | v_mov_b32 v30, v0"))
    expect_hazard("gfx942", lines(A .. "| s_nop 2 |" .. B .. "| +s_nop 2 | v_mov_b32 v30, v0"))
    expect_hazard("gfx942", lines(A .. "|" .. B .. "| s_cbranch_scc0 there | there: | +s_nop 1 | v_mov_b32 v30, v0"))
  end)

  it("sgemm-addend is a gap of gfx942, which the stdlib pads", function()
    local text =
      lines "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0 | v_mfma_f32_16x16x16f16 a[8:11], v[0:1], v[0:1], a[2:5]"
    local function checked(cpu)
      return command.run("check in.s -mcpu=" .. cpu, { ["in.s"] = text }).stderr
    end
    assert.matches("^in.s:2:%d+: note: left unchecked: an addend", checked "gfx942")
    assert.equal("", checked "gfx950" .. warnings("gfx942", text, "-Wextra"))
    local source = ('emit(require("tideasm.std").mend(capture(asm, %q)))'):format(text)
    assert.matches("s_nop 7", command.run("in.lua -mcpu=gfx942", { ["in.lua"] = source }).stdout)
  end)

  it("sgemm-addend is turned off by its name, like any rule", function()
    local text =
      lines "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, 0 | v_mfma_f32_16x16x16f16 a[8:11], v[0:1], v[0:1], a[2:5]"
    local function checked(source, flags)
      return command.run("check in.s -mcpu=gfx942 " .. flags, { ["in.s"] = source }).stderr
    end
    assert.equal("", checked(text, "-Wno-hazard=sgemm-addend"))
    assert.equal("", checked(".nowarn hazard=sgemm-addend\n" .. text .. "\n.endnowarn\n", ""))
    assert.matches("left unchecked: an addend", checked(text, "-Wno-hazard=mfma-result"))
  end)

  it("shift64-count finds a count in the last VGPR of a function and of a block", function()
    local shift = "v_lshlrev_b64 v[0:1], v7, v[2:3]\n"
    assert.matches("shift64%-count.*last VGPR", warnings("gfx90a", shift))
    assert.matches("shift64%-count", warnings("gfx90a", shift .. "s_endpgm\nv_mov_b32 v8, 0\n"))
    assert.equal("", warnings("gfx90a", shift .. "v_mov_b32 v8, 0\n"))
    assert.equal("", warnings("gfx90a", "v_lshlrev_b64 v[0:1], v6, v[2:3]\n"))
    assert.equal("", warnings("gfx942", shift))
  end)
end)

describe("XNACK replay", function()
  local ALL, WIDE = "-Whazard -Wpossible-hazard", "s_load_dwordx2 s[4:5], s[4:5], 0\n"

  it("xnack-address forbids a scalar load of over one dword onto its address, where it is on", function()
    assert.matches("xnack%-address.*loads over its own address", warnings(XNACK, WIDE))
    assert.equal("", warnings("gfx942", WIDE, ALL))
    assert.equal("", warnings(XNACK, lines("s_load_dword s4, s[4:5], 0 |" .. LOAD .. "v0, v[0:1], off"), ALL))
  end)

  it("asks nothing where it is off, or of a target without it", function()
    local clause = lines "s_load_dword s4, s[0:1], 0 | s_load_dword s0, s[2:3], 0"
    assert.equal("", warnings("gfx942:xnack-", clause, ALL))
    assert.equal("", warnings("gfx803", clause, ALL))
  end)
end)

describe("the stdlib", function()
  local function built(cpu, body)
    local source = ([[local std = require "tideasm.std"
      std.kernel({ name = "k", group_size = 64 }, function() %s end)]]):format(body)
    local result = command.run("-Wall -Wextra -filetype=asm -o - in.lua -mcpu=" .. cpu, { ["in.lua"] = source })
    assert.equal("", result.stderr)
    return result.stdout
  end

  it("loads no scalars over their address, unless XNACK is off", function()
    local body, own = 'local p = std.sgpr("p", 2) std.load(p, p)', "s_load_dwordx2 (s%b[]), %1"
    assert.no.matches(own, built("gfx942", body))
    assert.no.matches(own, built(XNACK, body))
    assert.matches(own, built("gfx942:xnack-", body))
  end)

  it("keeps such a load of the user's, and ends its clause", function()
    local body = 'local p, x = std.sgpr("p", 2), std.sgpr "x" s_load_dword(x, p, 0) s_load_dwordx2(p, p, 0)'
    assert.matches("s_load_dword [^\n]*%s+s_nop 0%s+s_load_dwordx2", built("gfx942", body))
  end)

  it("shifts 64 bits by no VGPR that ends a block, on gfx90a", function()
    assert.no.matches("v_lshlrev_b64 v%b[], v7", built("gfx90a", "std.shl(v(2, 3), v(2, 3), v[7])"))
  end)
end)

describe("the time that an MFMA waits for the matrix core", function()
  it("counts only on the path that has it", function()
    local fork = {
      A,
      B,
      "s_cbranch_scc0 far",
      C,
      "join: v_mov_b32 v30, v0",
      "s_endpgm",
      "far: s_branch join",
    }
    assert.matches(":5:.*rule mfma%-result", command.assemble(table.concat(fork, "\n"), "-Wall -mcpu=gfx942").stderr)
  end)
end)
