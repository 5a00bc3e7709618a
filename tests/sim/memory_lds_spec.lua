local memory = require "tests.support.memory"
local run, refuses, list = memory.run, memory.refuses, memory.list

describe("the LDS", function()
  it("moves every width", function()
    local lines = [[v4 = 0x8281; v5 = 2; v6 = 3; v7 = 4; ds_write_b128 v22, v[4:7] offset:16
      ds_write_b8 v22, v7 offset:21; ds_read_b96 v[8:10], v22 offset:16; ds_read_i16 v11, v22 offset:16
      ds_read_u8 v12, v22 offset:17]]
    for _, cpu in ipairs(memory.CPUS) do
      local result = run(cpu, lines)
      assert.same({ 0x8281, 0x402, 3, 0xffff8281, 0x82 }, result.vs(8, 5))
      assert.same({ 15, 17 }, { result.read.lds, result.written.lds })
    end
  end)

  it("scales two offsets by the element, or by 64 of them", function()
    local lines = [[v2 = 1; v3 = 2; v4 = 3; v5 = 4; ds_write2st64_b64 v22, v[2:3], v[4:5] offset1:1
      ds_read2_b32 v[6:7], v22 offset0:129 offset1:1; ds_wrxchg2_rtn_b32 v[2:3], v22, v3, v2 offset1:128
      ds_read2st64_b32 v[22:23], v22 offset1:2]]
    local result = run("gfx900", lines)
    assert.same({ { 4, 2 }, { 1, 3 }, { 2, 1 } }, { result.vs(6, 2), result.vs(2, 2), result.vs(22, 2) })
  end)

  it("adds the lane's number to M0", function()
    local lines = "s_mov_b32 m0, 8; ds_write_addtid_b32 v0 offset:4; ds_read_b32 v1, v22 offset:12"
    assert.same({ 0, 1, 2 }, run("gfx1030", lines, nil, { lanes = 3 }).lanes(1))
  end)

  it("takes a source from a second address", function()
    local lines = [[v1 = 8; v2 = 5; v3 = 7; ds_write_b64 v1, v[2:3]; ds_add_src2_u32 v1 offset:1
      v4 = 12; ds_write_src2_b32 v4 offset:0x7fff; ds_read_b64 v[2:3], v1]]
    assert.same({ 12, 12 }, run("gfx900", lines).vs(2, 2))
  end)

  it("counts the active lanes", function()
    local lines = [[v1 = 8; v2 = 10; ds_write_b32 v1, v2; s_mov_b32 m0, 4; ds_append v3 offset:4
      s_mov_b64 exec, 4; ds_consume v4 offset:4; ds_read_b32 v5, v1]]
    assert.same({ 10, 13, 12 }, run("gfx900", lines, nil, { lanes = 3 }).vs(3, 3, 2))
  end)

  it("transposes the halves of each 16 lanes", function()
    local lines = [[v_lshlrev_b32 v1, 3, v0; v_mul_u32_u24 v2, 0x40004, v0; v_or_b32 v2, 0x10000, v2
      v_or_b32 v3, 0x20002, v2; ds_write_b64 v1, v[2:3]; ds_read_b64_tr_b16 v[4:5], v1]]
    assert.same({ 69 | 85 << 16, 101 | 117 << 16 }, run("gfx950", lines, nil, { lanes = 64 }).vs(4, 2, 21))
  end)

  it("has an end, and before gfx9 a limit in M0 and an alignment", function()
    refuses(
      "lane 1: a load of 4 bytes at 0x400 is outside the LDS, which has 1024",
      run,
      "gfx1100",
      "ds_read_b32 v1, v22 offset:1020",
      nil,
      { lanes = 2 }
    )
    local limited = "s_mov_b32 m0, 16; ds_write_b32 v22, v0 offset:16"
    refuses("past the limit in M0", run, "gfx803", limited)
    assert.equal(4, run("gfx900", limited).written.lds)
    refuses("never written", run, "gfx704", "ds_write_b32 v0, v0", nil, { prologue = "" })
    refuses("not a multiple of 8", run, "gfx803", "ds_read_b64 v[2:3], v22 offset:4")
    refuses("not aligned", run, "gfx900", "ds_add_u64 v22, v[2:3] offset:4")
  end)

  it("is not the GDS", function()
    refuses("the GDS is not simulated", run, "gfx900", "ds_add_u32 v22, v0 gds")
    refuses("ds_gws_barrier is not simulated", run, "gfx900", "ds_gws_barrier v0 gds")
  end)
end)

describe("a move between lanes", function()
  local function lanes(cpu, lines)
    return run(cpu, lines, nil, { lanes = 64, wave64 = #cpu > 6 }).lanes(1)
  end

  it("gathers from all lanes, but on gfx10 and gfx11 from its own half", function()
    for cpu, reach in pairs { gfx803 = 63, gfx1030 = 31, gfx1100 = 31, gfx1201 = 63 } do
      local wanted = list(64, function(lane)
        return lane + 5 & reach | lane & ~reach
      end)
      assert.same(wanted, lanes(cpu, "ds_bpermute_b32 v1, v22, v0 offset:20"))
    end
  end)

  it("gives 0 from an inactive lane unless it fetches those, and scatters", function()
    local lines = [[v_or_b32 v1, 8, v0; s_mov_b32 exec_lo, 3; ds_bpermute_b32 v2, v22, v1 offset:4
      ds_bpermute_fi_b32 v3, v22, v1 offset:4; ds_permute_b32 v4, v22, v1 offset:4]]
    local result = run("gfx1201", lines, nil, { lanes = 3 })
    assert.same({ { 9, 9, 0 }, { 0, 10, 8 } }, { result.vs(2, 3, 0), result.vs(2, 3, 1) })
  end)

  it("swizzles as the manual's examples do", function()
    for offset, wanted in pairs {
      [0xe000] = { 0, 16, 8, 24, 4 },
      [0xe010] = { 0, 8, 4, 12, 2 },
      [0xc020] = { 1, 2, 3, 4, 5 },
      [0xc420] = { 31, 0, 1, 2, 3 },
      [0x801b] = { 3, 2, 1, 0, 7 },
      [0x401f] = { 16, 17, 18, 19, 20 },
      [0x007c] = { 3, 3, 3, 3, 7 },
    } do
      local got = lanes("gfx900", "ds_swizzle_b32 v1, v0 offset:" .. offset)
      for lane, from in ipairs(wanted) do
        assert.same({ from, from + 32 }, { got[lane], got[lane + 32] })
      end
    end
  end)
end)
