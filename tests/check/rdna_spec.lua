local command = require "tests.support.command"
local checker = require "tests.support.check"

local WAVE64 = "gfx1100 -mattr=+wavefrontsize64"
local DS, LOAD, STORE_WAIT = "ds_write_b32 v0, v1", "global_load_dword v2, v[0:1], off", "s_waitcnt_vscnt null, 0"
local NSA = "image_sample_d v[0:3], [v4,v6,v8,v10,v12,v14], s[0:7], s[8:11] dmask:0xf dim:2D"
local IMAGE_LOAD = "image_load v3, v0, s[0:7] dmask:1 dim:1D"
local SELECT, VA_VDST = "v_cndmask_b32 v0, v1, v2, ", "s_waitcnt_depctr 0x0fff"
local A, EXEC, B, BOTH = "v_mov_b32 v0, 0 |", "s_mov_b64 exec, -1 |", "v_mov_b32 v1, 0 |", "v_add_f32 v2, v0, v1"

local function lines(text)
  return (text:gsub("|", "\n"))
end

local function warnings(flags, cpu, text)
  local result = command.assemble(lines(text) .. "\n", ("%s -filetype=null -mcpu=%s"):format(flags, cpu))
  assert.equal(0, result.status, result.stderr)
  return result.stderr
end

local function nops(count)
  return ("v_nop |"):rep(count)
end

-- VALU reads s0, and after some ds_nop SALU writes it.
local function ds_nops(count)
  return "v_mov_b32 v0, s0 |" .. ("ds_nop |"):rep(count) .. "s_mov_b32 s0, 1 |"
end

-- A rule, a target, and lines between bars. Those with a plus are the fix-its.
-- stylua: ignore
local HAZARDS = {
  { "lds-branch-vmem", "gfx1010", DS .. "| s_branch on | on: | +" .. STORE_WAIT .. "|" .. LOAD .. "|" .. DS },
  { "vmem-branch-lds", "gfx1010", "again: | +" .. STORE_WAIT .. "|" .. DS .. "|" .. LOAD .. "| s_cbranch_scc0 again" },
  { "lds-branch-vmem", "gfx1010",
    DS .. "| s_cbranch_scc0 on |" .. nops(300) .. "on: | +" .. STORE_WAIT .. "|" .. LOAD },
  { "nsa-buffer", "gfx1010",
    NSA .. "| +s_nop 0 | buffer_load_ubyte v20, off, s[0:3], 0 offset:2 |"
    .. NSA .. "| buffer_load_ubyte v20, off, s[0:3], 0 offset:9" },
  { "atomic-denorm", "gfx1030", "global_atomic_fmax v[0:1], v2, off | s_nop 0 | +s_nop 1 | s_denorm_mode 0" },
  { "atomic-denorm", "gfx1010", "image_atomic_fmin v0, v1, s[0:7] dmask:1 dim:1D | +s_nop 2 | s_denorm_mode 0" },
  { "vmem-scalar-write", "gfx1010",
    "global_load_dword v0, v1, s[0:1] |" .. ("s_nop 0 |"):rep(300) .. "+s_waitcnt_depctr 0xffe3 | s_mov_b32 s0, 0" },
  { "smem-vector-write", "gfx1010",
    "s_load_dword s2, s[0:1] |" .. STORE_WAIT .. "| +s_mov_b32 null, 0 | v_readfirstlane_b32 s0, v0" },
  { "exec-overwrite", "gfx1010",
    "s_cbranch_execz on | on: v_readfirstlane_b32 s0, v0 | +s_waitcnt_depctr 0xfffe | v_cmpx_eq_u32 v0, v1" },
  { "partial-forwarding", WAVE64, A .. EXEC .. B .. "+" .. VA_VDST .. "|" .. BOTH .. "|" .. BOTH },
  { "partial-forwarding", WAVE64, A .. nops(1) .. EXEC .. nops(1) .. B .. nops(4) .. "+" .. VA_VDST .. "|" .. BOTH },
  { "partial-forwarding", WAVE64,
    A .. "s_cbranch_scc0 on |" .. nops(3) .. "on:" .. EXEC .. B
    .. "s_branch last | last: | +" .. VA_VDST .. "|" .. BOTH },
  { "salu-mask", WAVE64,
    SELECT .. "s[2:3] | s_mov_b32 s3, 0 | s_mov_b32 s5, s4 | +s_waitcnt_depctr 0xfffe | s_mov_b32 s4, s3" },
  { "valu-mask", WAVE64,
    "v_add_co_ci_u32 v0, vcc, v1, v2, s[2:3] | v_cmp_eq_u32 s[2:3], 0, v0 | +s_waitcnt_depctr 0xf1ff |"
    .. SELECT .. "s[2:3]" },
  { "valu-vcc-mask", WAVE64,
    "v_div_fmas_f32 v0, v1, v2, v3 | v_cmp_eq_u32 vcc, 0, v0 | +s_waitcnt_depctr 0xfffd |" .. SELECT .. "vcc" },
  { "export-priority", "gfx1150",
    "exp mrt0 v0, off, off, off | exp mrt1 v0, off, off, off done | +s_setprio 0 | +s_waitcnt_expcnt null, 0 |"
    .. "+s_nop 0 | +s_nop 0 | +s_setprio 2 | s_endpgm" },
  { "lds-load-vmem", "gfx1200", "ds_store_b32 v1, v0 | +s_waitcnt_depctr 0xffe3 | ds_direct_load v0 wait_vm_vsrc:1" },
  { "salu-sgpr", "gfx1200",
    "v_mov_b32 v0, s0 | s_mov_b32 s1, 1 | global_store_b32 v[0:1], v2, off | +s_wait_alu 0xfffe | s_mov_b32 s2, s1" },
  { "salu-sgpr", "gfx1200",
    "v_mov_b32 v0, vcc_lo | s_mov_b32 vcc_lo, 1 | +s_wait_alu 0xfffe | s_cbranch_vccz on | on:" },
  { "salu-sgpr", "gfx1200", ds_nops(3) .. "ds_nop | +s_wait_alu 0xfffe | s_mov_b32 s2, s0" },
  { "salu-sgpr", "gfx1200 -mattr=+wavefrontsize64", ds_nops(7) .. "+s_wait_alu 0xfffe | s_mov_b32 s2, s0" },
}

-- stylua: ignore
local CAUTIONS = {
  { "exec-overwrite", "gfx1010", DS .. "| +s_waitcnt_depctr 0xfffe | v_cmpx_eq_u32 v0, v1" },
  { "salu-mask", WAVE64, SELECT .. "vcc | s_mov_b64 vcc, 0 | v_nop | +s_waitcnt_depctr 0xfffe | s_mov_b32 s0, s1" },
  { "salu-sgpr", "gfx1200", "v_mov_b32 v0, s0 | s_mov_b32 s0, 1 | +s_wait_alu 0xfffe | s_setpc_b64 s[30:31]" },
  { "valu-sgpr", "gfx1200",
    "s_swappc_b64 s[30:31], s[0:1] | v_readfirstlane_b32 s4, v0 | +s_wait_alu 0xf1ff | v_mov_b32 v0, s4" },
  { "salu-sgpr", "gfx1200",
    "s_mov_b32 s0, 1 | s_mov_b32 s1, s0 | s_endpgm | f: s_mov_b32 s0, 1 | +s_wait_alu 0xfffe | s_cmp_eq_u32 s0, s1 |"
    .. "s_cbranch_scc0 f | s_setpc_b64 s[30:31]" },
  { "lds-load-trans", "gfx1100",
    "v_rcp_f32 v1, v0 | v_nop | +" .. VA_VDST .. "| lds_param_load v0, attr0.x wait_vdst:1" },
}

-- Those that no inserted instruction mends.
-- stylua: ignore
local FAULTS = {
  { "nsa-clause", "gfx1010", "s_clause 1 |" .. LOAD .. "|" .. NSA },
  { "branch-3f", "gfx1010", "s_cbranch_scc0 63" },
  { "inst-prefetch", "gfx1010", "s_inst_prefetch 1" },
  { "clause-type", "gfx1030", "s_clause 1 |" .. LOAD .. "| s_mov_b32 s0, 0" },
  { "clause-type", "gfx1100", "s_clause 2 |" .. LOAD .. "| s_nop 0 | global_store_b32 v[0:1], v3, off" },
  { "clause-type", "gfx1100", "s_clause 1 |" .. LOAD .. "|" .. IMAGE_LOAD },
  { "clause-type", "gfx1150", "s_clause 1 |" .. IMAGE_LOAD .. "| image_sample v4, v0, s[0:7], s[8:11] dmask:1 dim:1D" },
  { "clause-type", "gfx1100", "s_clause 2 |" .. LOAD .. "| s_waitcnt lgkmcnt(0)" },
  { "clause-type", "gfx1250", "s_clause 1 | global_load_b32 v2, v[0:1], off | flat_load_b32 v3, v[0:1]" },
  { "mad64-overlap", "gfx1100", "v_mad_u64_u32 v[0:1], null, v1, v2, 0" },
}

-- stylua: ignore
local SAFE = {
  { "no branch", "gfx1010", DS .. "|" .. LOAD },
  { "the branch comes first", "gfx1010", "s_branch on | on:" .. DS .. "|" .. LOAD },
  { "gfx10.1's faults", "gfx1030",
    DS .. "| s_cbranch_scc0 63 | s_inst_prefetch 1 | s_clause 1 |" .. LOAD .. "|" .. NSA },
  { "an integer atomic", "gfx1010", "global_atomic_add v[0:1], v2, off | s_denorm_mode 0" },
  { "an image after its clause", "gfx1010", "s_clause 1 |" .. LOAD .. "|" .. LOAD .. "|" .. NSA },
  { "a clause of buffer and global loads", "gfx1100", "s_clause 1 | buffer_load_b32 v3, off, s[0:3], 0 |" .. LOAD },
  { "a clause of image atomics with and without a result", "gfx1100",
    "s_clause 1 | image_atomic_or v3, v0, s[0:7] dmask:1 dim:1D | image_atomic_or v4, v0, s[0:7] dmask:1 dim:1D glc" },
  { "a clause of an image and a global load", "gfx1200", "s_clause 1 |" .. IMAGE_LOAD .. "|" .. LOAD },
  { "a clause of a store and a load", "gfx1250", "s_clause 1 | global_store_b32 v[0:1], v3, off |" .. LOAD },
  { "a pair that was read before four ds_nop", "gfx1200", ds_nops(4) .. "s_mov_b32 s2, s0" },
  { "wave32", "gfx1100", A .. "s_mov_b32 exec_lo, -1 |" .. B .. BOTH },
  { "three VALU around the write of EXEC", WAVE64, A .. nops(2) .. EXEC .. nops(1) .. B .. BOTH },
  { "five VALU before the read", WAVE64, A .. EXEC .. B .. nops(5) .. BOTH },
  { "both sources written after EXEC", WAVE64, A .. EXEC .. B .. A .. BOTH },
  { "an SGPR that was read as a value", WAVE64, "v_cndmask_b32 v0, s0, v1, vcc | s_mov_b32 s0, 0 | s_mov_b32 s1, s0" },
  { "v_div_fmas's addend", WAVE64, "v_div_fmas_f32 v0, v1, v2, s0 | s_mov_b32 s0, 0 | s_mov_b32 s1, s0" },
  { "a result over the high word of the addend", "gfx1100", "v_mad_u64_u32 v[5:6], null, v2, 3, v[4:5]" },
  { "an overlap", "gfx1150", "v_mad_u64_u32 v[0:1], null, v1, v2, 0" },
}

describe("on RDNA", function()
  for flags, cases in pairs { ["-Whazard"] = HAZARDS, ["-Whazard -Wpossible-hazard"] = CAUTIONS } do
    for _, case in ipairs(cases) do
      local rule, cpu, text = table.unpack(case)
      it(("%s asks for its fix-it on %s under %s"):format(rule, cpu, flags), function()
        checker(flags)(cpu, lines(text))
        local bare = text:gsub("%+[^|]*", "")
        assert.matches(rule, warnings(flags, cpu, bare), 1, true)
        assert.equal(cases == CAUTIONS, warnings("-Whazard", cpu, bare) == "")
      end)
    end
  end

  for _, case in ipairs(FAULTS) do
    it(("%s is found at the last line on %s"):format(case[1], case[2]), function()
      local said = warnings("-Whazard", case[2], case[3])
      assert.matches(("^in.s:%d:"):format(select(2, case[3]:gsub("|", "")) + 1), said)
      assert.matches(case[1], said, 1, true)
    end)
  end

  for _, case in ipairs(SAFE) do
    it(("%s is no hazard on %s"):format(case[1], case[2]), function()
      assert.equal("", warnings("-Whazard -Wpossible-hazard", case[2], case[3]))
    end)
  end

  it("the note is at the write that is still pending, round a loop too", function()
    local text = "v_mov_b32 v0, s0 | s_mov_b32 s0, 0 | s_wait_alu 0xfffe | again: v_mov_b32 v0, s0 | s_mov_b32 s0, 1 |"
    assert.matches("^in.s:4:.*\nin.s:5:%d+: note", warnings("-Whazard", "gfx1200", text .. "s_branch again"))
  end)

  it("the stdlib waits where the search for partial forwarding is cut short", function()
    local source = [[emit(require("tideasm.std").mend(capture(function()
      v_mov_b32(v[0], 0) s_mov_b64(exec, -1)
      for _ = 1, 600 do s_nop(0) end
      v_mov_b32(v[1], 0) v_add_f32(v[2], v[0], v[1])
    end)))]]
    assert.matches("depctr 0xfff%s+s_mov_b64", command.run("in.lua -mcpu=" .. WAVE64, { ["in.lua"] = source }).stdout)
  end)

  it("the stdlib gives up a clause that may not hold its instructions", function()
    local source = [[emit(require("tideasm.std").mend(capture(asm, "s_clause 1\n%s\n%s")))]]
    local result = command.run("in.lua -Wall -mcpu=gfx1010", { ["in.lua"] = source:format(NSA, LOAD) })
    assert.equal("", result.stderr)
    assert.not_matches("s_clause", result.stdout)
  end)
end)
