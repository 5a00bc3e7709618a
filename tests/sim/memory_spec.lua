local memory = require "tests.support.memory"
local run, scratch, refuses, list = memory.run, memory.run_with_scratch, memory.refuses, memory.list

local POISON = 0x7ffbffad
local EIGHT = { 10, 11, 12, 13, 14, 15, 16, 17 }

describe("a scalar access", function()
  it("counts its offset in dwords on gfx7, and in bytes in a register or later", function()
    local early = run("gfx704", "s_load_dword s4, s[20:21], 2; s6 = 4; s_load_dword s5, s[20:21], s6", EIGHT)
    assert.same({ 12, 11 }, early.ss(4, 2))
    assert.same({ 12, 13 }, run("gfx803", "s_load_dwordx2 s[4:5], s[20:21], 8", EIGHT).ss(4, 2))
    local long = list(300, function(i)
      return i
    end)
    assert.equal(299, run("gfx704", "s_load_dword s4, s[20:21], 299", long).s(4))
  end)

  it("adds a register to a signed offset, each without its low bits", function()
    for _, cpu in ipairs { "gfx900", "gfx1030", "gfx1201" } do
      assert.equal(13, run(cpu, "s6 = 19; s_load_dword s4, s[20:21], s6 offset:-3", EIGHT).s(4))
    end
  end)

  it("may overwrite its own address", function()
    assert.same({ 10, 11, 12, 13 }, run("gfx900", "s_load_dwordx4 s[20:23], s[20:21], 0", EIGHT).ss(20, 4))
  end)

  it("extends bytes and halves on gfx12", function()
    local lines = "s_load_i8 s4, s[20:21], 1; s_load_u16 s5, s[20:21], 2; s_load_i16 s6, s[20:21], 2"
    assert.same({ 0xffffff82, 0x8483, 0xffff8483 }, run("gfx1201", lines, { 0x84838281 }).ss(4, 3))
  end)

  it("reads 0 for each dword past a resource's records", function()
    local lines = "s22 = 12; s23 = 0; s_buffer_load_dwordx4 s[4:7], s[20:23], 4"
    assert.same({ 11, 12, 0, 0 }, run("gfx1100", lines, EIGHT).ss(4, 4))
    lines = "s_or_b32 s21, s21, 4 << 16; s22 = 2; s23 = 0; s_buffer_load_dwordx4 s[4:7], s[20:23], 0"
    assert.same({ 10, 11, 0, 0 }, run("gfx900", lines, EIGHT).ss(4, 4))
  end)

  it("stores, and returns an atomic's old value only with glc", function()
    local lines = [[s4 = 5; s_store_dword s4, s[20:21], 0; s_atomic_add s4, s[20:21], 4
      s5 = 5; s_atomic_add s5, s[20:21], 8 glc; s6 = 7; s7 = 13; s_atomic_cmpswap s[6:7], s[20:21], 12 glc]]
    local result = run("gfx900", lines, { 10, 11, 12, 13 })
    assert.same({ { 5, 16, 17, 7 }, { 5, 12, 13, 13 } }, { result.words(), result.ss(4, 4) })
  end)

  it("finds poison where a compiler has widened it past the end, and fails if it is wider than that", function()
    local lines = "s_load_dwordx4 s[4:7], s[20:21], 0"
    assert.same({ 1, 2, 3, POISON }, run("gfx900", lines, { 1, 2, 3 }).ss(4, 4))
    refuses("outside every buffer", run, "gfx900", lines, { 1, 2 })
    refuses("outside every buffer", run, "gfx900", "s_load_dword s4, s[20:21], 8", { 1, 2 })
  end)

  it("has a clock that goes up, alike in every run", function()
    local lines = "s_memtime s[4:5]; s_dcache_inv; s_memrealtime s[6:7]"
    local result = run("gfx900", lines)
    assert.is_true(result.s(6) > result.s(4))
    assert.same(result.ss(4, 4), run("gfx900", lines).ss(4, 4))
  end)
end)

describe("a flat or global access", function()
  it("moves and extends every width, and counts the bytes", function()
    for _, cpu in ipairs(memory.CPUS) do
      local lines = [[flat_load_sbyte v1, v[20:21]; flat_load_ubyte v2, v[20:21]; flat_load_sshort v3, v[20:21]
        flat_load_dwordx3 v[4:6], v[20:21]; flat_store_dwordx2 v[20:21], v[2:3]; flat_store_byte v[20:21], v6]]
      local result = run(cpu, lines, { 0x12348281, 2, 3 })
      assert.same({ 0xffffff81, 0x81, 0xffff8281, 0x12348281, 2, 3 }, result.vs(1, 6))
      assert.same({ 3, 0xffff8281, 3 }, result.words())
      assert.same({ 8 + 16, 9 }, { result.read.global, result.written.global })
    end
  end)

  it("adds a base, a lane's offset and a signed one, in the active lanes alone", function()
    for _, cpu in ipairs { "gfx900", "gfx1030", "gfx1100", "gfx1201" } do
      local lines = "s_add_u32 s20, s20, 8; s_mov_b32 exec_lo, 5; global_load_dword v1, v22, s[20:21] offset:-4"
      assert.same({ 11, POISON, 13 }, run(cpu, lines, EIGHT, { lanes = 3 }).lanes(1))
    end
    assert.same(
      { 11, 12 },
      run("gfx1100", "global_load_addtid_b32 v1, s[20:21] offset:4", EIGHT, { lanes = 2 }).lanes(1)
    )
  end)

  it("keeps the other half of a d16 load, unless the registers may have ECC", function()
    local lines = [[v1 = 0x11112222; v2 = v1; global_load_sbyte_d16_hi v1, v[20:21], off
      global_load_short_d16 v2, v[20:21], off; global_store_short_d16_hi v[20:21], v1, off]]
    local result = run("gfx900", lines, { 0x8281 })
    assert.same({ { 0xff812222, 0x11118281 }, { 0xff81 } }, { result.vs(1, 2), result.words() })
    assert.same({ 0xff810000, 0x8281 }, run("gfx942", lines, { 0x8281 }).vs(1, 2))
  end)

  it("reaches AGPRs", function()
    assert.equal(11, run("gfx942", "global_load_dwordx2 a[2:3], v[20:21], off", EIGHT).a(3, 0))
  end)

  it("loads to the LDS, from M0 and the offset on", function()
    for cpu, load in pairs {
      gfx900 = "global_load_dword v22, s[20:21] offset:4 lds",
      gfx942 = "global_load_lds_dword v22, s[20:21] offset:4",
    } do
      local lines = "s_mov_b32 m0, 16;" .. load .. "; ds_read_b32 v1, v22 offset:20"
      assert.same({ 11, 12 }, run(cpu, lines, EIGHT, { lanes = 2 }).lanes(1))
    end
    local lines = "s_mov_b32 m0, 0; global_load_lds_dwordx3 v22, s[20:21]; v1 = 0; ds_read_b128 v[4:7], v1 offset:12"
    assert.same({ POISON, 11, 12, 13 }, run("gfx950", lines, EIGHT, { lanes = 2 }).vs(4, 4))
  end)

  it("moves the registers of a block that M0 chooses, even over its own address", function()
    local lines = "s_mov_b32 m0, 0xb; global_load_block v[20:51], v[20:21], off"
    assert.same({ 10, 11, 0, 13, POISON }, run("gfx1201", lines, EIGHT).vs(20, 5))
    lines = "v1 = 1; v3 = 3; s_mov_b32 m0, 5; global_store_block v22, v[1:32], s[20:21]"
    assert.same({ 1, 8, 3, 8 }, run("gfx1201", lines, { 8, 8, 8, 8 }).words())
  end)

  it("transposes the halves of each eight lanes", function()
    local halves = list(128, function(i)
      return 2 * i | 2 * i + 1 << 16
    end)
    local lines = "v_lshlrev_b32 v1, 4, v0; global_load_tr_b128 v[4:7], v1, s[20:21]"
    local column = list(4, function(i)
      return 64 + 3 + 16 * i | 64 + 3 + 16 * i + 8 << 16
    end)
    assert.same(column, run("gfx1201", lines, halves, { lanes = 32 }).vs(4, 4, 11))
    refuses("needs all lanes", run, "gfx1201", lines, halves, { lanes = 31 })
  end)

  it("names the lane, the offset and the buffer that it runs out of", function()
    local past = "global_store_dword v22, v0, s[20:21]"
    refuses("lane 2: a store of 4 bytes", run, "gfx900", past, { 1, 2 }, { lanes = 4 })
    refuses("at offset 8 of argument 1", run, "gfx900", past, { 1, 2 }, { lanes = 4 })
    refuses("at offset -4 of argument 1", run, "gfx900", "global_load_dword v1, v[20:21], off offset:-4")
    refuses("which has 4 bytes", run, "gfx900", "global_load_dword v1, v[20:21], off offset:1")
    refuses("never written", run, "gfx900", "global_load_dword v1, v[4:5], off")
    refuses("at 0x0 is outside every buffer", run, "gfx803", "v2 = 0; v3 = 0; flat_load_dword v1, v[2:3]")
    refuses("read-only", run, "gfx900", "s_getpc_b64 s[4:5]; global_store_dword v22, v0, s[4:5]")
    refuses("not aligned", run, "gfx900", "global_atomic_add v22, v0, s[20:21] offset:2", EIGHT)
  end)
end)

describe("scratch", function()
  local PRIVATE, SHARED = "v3 = 0x20000;", "v3 = 0x10000;"

  it("is each lane's own through the aperture, in every wave", function()
    for _, cpu in ipairs(memory.CPUS) do
      local lines = PRIVATE
        .. "v2 = 8; v1 = v22; flat_store_dwordx2 v[2:3], v[0:1]; s_barrier; v2 = 12; flat_load_dword v4, v[2:3]"
      lines = cpu == "gfx1201" and lines:gsub("s_barrier", "s_barrier_signal -1; s_barrier_wait -1") or lines
      local result = scratch(cpu, lines, { lanes = 128 })
      assert.same({ result.v(22, 0), result.v(22, 31) }, { result.v(4, 0), result.v(4, 31) })
      assert.same({ 128 * 4, 128 * 8 }, { result.read.scratch, result.written.scratch })
    end
  end)

  it("and the LDS and a buffer can meet in one flat instruction", function()
    local lines = "v1 = 7; ds_write_b32 v22, v1; v2 = v20; v3 = v21; s_mov_b64 exec, 2; v2 = 4;"
      .. SHARED
      .. "s_mov_b64 exec, 3; flat_load_dword v4, v[2:3]"
    assert.same({ 10, 7 }, run("gfx803", lines, EIGHT, { lanes = 2 }).lanes(4))
  end)

  it("has its offset in a VGPR, an SGPR, both or neither, aligned or not", function()
    local lines = [[v2 = 0x44332211; v3 = 0x88776655; v1 = 2; s4 = 4; scratch_store_dwordx2 off, v[2:3], s4
      scratch_load_dword v4, v1, off offset:2; scratch_load_dword v5, v1, s4; scratch_load_ubyte v6, off, off offset:9]]
    for _, cpu in ipairs { "gfx942", "gfx1100", "gfx1201" } do
      assert.same({ 0x44332211, 0x66554433, 0x66 }, scratch(cpu, lines, { lanes = 3 }).vs(4, 3, 2))
    end
  end)

  it("is the same through its resource", function()
    for _, cpu in ipairs { "gfx704", "gfx803", "gfx900", "gfx1030" } do
      local lines = "buffer_store_dword v22, off, s[0:3], s9 offset:12; v2 = 12;"
        .. PRIVATE
        .. "flat_load_dword v4, v[2:3]"
      local result = scratch(cpu, lines, { lanes = 128 })
      assert.same({ result.v(22, 31), 128 * 4 }, { result.v(4, 31), result.written.scratch })
    end
  end)

  it("ends where the descriptor says, and needs FLAT_SCRATCH", function()
    local outside = "outside the lane's scratch, which has 16 bytes"
    refuses(outside, scratch, "gfx1100", "scratch_load_b64 v[2:3], off, off offset:12")
    refuses(outside, scratch, "gfx1201", "scratch_load_b32 v2, v22, off offset:-4")
    refuses(outside, scratch, "gfx900", "buffer_store_dword v0, off, s[0:3], s9 offset:16", { lanes = 128 })
    refuses("FLAT_SCRATCH", scratch, "gfx900", "s_mov_b64 flat_scratch, 0; scratch_load_dword v1, v22, off")
  end)
end)

describe("buffer_wbl2", function()
  local sim = require "tests.support.sim"

  it("runs with the cache bits that clang sets for gfx90a", function()
    assert.equal(7, sim.lines("gfx90a", ".long 0xe0a0c000, 0\ns_mov_b32 s4, 7").s(4))
  end)
end)
