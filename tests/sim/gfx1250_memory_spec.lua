local memory = require "tests.support.memory"
local sim = require "tests.support.sim"
local refuses = memory.refuses

local POISON = 0x7ffbffad
local PROLOGUE = "s_load_b64 s[20:21], s[0:1], 0\ns_wait_kmcnt 0\nv_lshlrev_b32 v22, 2, v0\n"
local WAIT = ";s_wait_loadcnt_dscnt 0; s_wait_kmcnt 0;"

local function counting(count)
  return memory.list(count, function(i)
    return 10 + i
  end)
end

local function run(lines, words, lanes, fields)
  return memory.run("gfx1250", lines .. WAIT, words, { lanes = lanes, prologue = PROLOGUE, fields = fields })
end

describe("a wave of gfx1250", function()
  it("starts with its ids, outside any cluster", function()
    local lines =
      "s_mov_b32 s4, ttmp9\ns_mov_b32 s5, ttmp7\ns_mov_b32 s6, ttmp6\ns_getreg_b32 s7, hwreg(HW_REG_IB_STS2)"
    for _, cpu in ipairs { "gfx1250", "gfx1251" } do
      local s = sim.lines(cpu, lines, { groups = { 4, 3, 2 } }).s
      assert.same({ 3, 1 << 16 | 2, POISON, 0 }, { s(4), s(5), s(6), s(7) })
    end
  end)

  it("has up to 32 user SGPRs, and no code to skip when it preloads", function()
    local options = { args = counting(30), fields = { user_sgpr_kernarg_preload_length = 30 } }
    local result = sim.lines("gfx1250", "", options)
    assert.same({ 10, 39, 1 }, { result.s(2), result.s(31), result.steps })
  end)

  it("is in a cluster of one if the metadata asks for that, and in no larger one", function()
    local function start(sizes)
      local after = ([[

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .cluster_dims: [%s], .kernarg_segment_size: 0, .kernarg_segment_align: 4,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 96,
      .vgpr_count: 256, .max_flat_workgroup_size: 32 }
.end_amdgpu_metadata
]]):format(sizes)
      return sim.lines(
        "gfx1250",
        "s_mov_b32 s4, ttmp6\ns_getreg_b32 s5, hwreg(HW_REG_IB_STS2, 6, 4)",
        { after = after }
      )
    end
    local s = start("1, 1, 1").s
    assert.same({ 0, 1 }, { s(4), s(5) })
    refuses("clusters of more than one workgroup", start, "1, 2, 1")
  end)

  it("jumps by a distance, and reads the clocks", function()
    local result = run [[s4 = 1; s_add_pc_i64 4; s4 = 2; s_get_shader_cycles_u64 s[6:7]
      s_sendmsg_rtn_b64 s[8:9], sendmsg(MSG_RTN_GET_REALTIME)]]
    assert.same({ 1, 6, 7 }, { result.s(4), result.s(6, "u64"), result.s(8, "u64") })
  end)
end)

describe("an address on gfx1250", function()
  it("scales its offset by the size of the access", function()
    local lines = [[s4 = 2; s_load_b96 s[8:10], s[20:21], s4 offset:4 scale_offset
      global_load_b64 v[2:3], v0, s[20:21] offset:4 scale_offset; flat_load_b96 v[4:6], v0, s[20:21] scale_offset]]
    local result = run(lines, counting(12), 2)
    assert.same({ { 17, 18, 19 }, { 13, 14, 13, 14, 15 } }, { result.ss(8, 3), result.vs(2, 5, 1) })
  end)

  it("has an index with a sign", function()
    local lines =
      "v1 = -4; global_load_b32 v2, v1, s[20:21] offset:8; global_load_b32 v3, v1, s[20:21] offset:24 scale_offset"
    assert.same({ 11, 12 }, run(lines, counting(4)).vs(2, 2))
  end)

  it("chooses the LDS after the offset is added", function()
    local lines = [[v1 = 7; ds_store_b32 v22, v1; s_mov_b64 s[4:5], src_shared_base; v2 = -8
      flat_load_b32 v3, v2, s[4:5] offset:8]]
    assert.equal(7, run(lines).v(3))
  end)

  describe("in scratch", function()
    local FIELDS = { private_segment_fixed_size = 16, enable_private_segment = 1 }
    -- Each lane stores its number, and leaves a flat address of its scratch in the LDS.
    local SHARE = [[v1 = 2; scratch_store_b32 v1, v0, off scale_offset; v_and_b32 v1, 31, v0; v_lshlrev_b32 v1, 20, v1
      v2 = src_flat_scratch_base_lo; v_add_nc_u32 v3, src_flat_scratch_base_hi, v1; v_lshlrev_b32 v4, 3, v0
      ds_store_b64 v4, v[2:3]; s_wait_storecnt_dscnt 0; s_barrier_signal -1; s_barrier_wait -1
      v_xor_b32 v4, 8 * 33, v4; ds_load_b64 v[2:3], v4; s_wait_dscnt 0;]]

    it("reaches that of another lane and wave", function()
      local result = run(SHARE .. "flat_load_b32 v5, v[2:3] offset:8", nil, 64, FIELDS)
      assert.same({ 1, 0, 7 }, { result.v(5, 0), result.v(5, 1), result.v(5, 6) })
    end)

    it("fails outside it, and for a wide atomic", function()
      refuses(
        "offset 16 is outside the lane's scratch",
        run,
        SHARE .. "flat_load_b32 v5, v[2:3] offset:16",
        nil,
        64,
        FIELDS
      )
      refuses(
        "offset -4 is outside the lane's scratch",
        run,
        SHARE .. "flat_load_b32 v5, v[2:3] offset:-4",
        nil,
        64,
        FIELDS
      )
      refuses("is no lane's", run, SHARE .. "v2 = 0; flat_load_b32 v5, v[2:3]", nil, 64, FIELDS)
      refuses("of 8 bytes cannot reach scratch", run, SHARE .. "flat_atomic_add_u64 v[2:3], v[2:3]", nil, 64, FIELDS)
    end)
  end)

  it("must be aligned for a monitor, and may be anything for a prefetch", function()
    local lines =
      "global_prefetch_b8 v[8:9], off; global_load_monitor_b64 v[2:3], v22, s[20:21] offset:%d; s_monitor_sleep 1"
    assert.same({ 12, 13 }, run(lines:format(8), counting(4)).vs(2, 2))
    refuses("a multiple of its size, 8", run, lines:format(4), counting(4))
  end)

  it("of a cluster load is a global one", function()
    assert.same({ 10, 11 }, run("s_mov_b32 m0, 1; cluster_load_b32 v1, v22, s[20:21]", counting(2), 2).lanes(1))
  end)
end)

describe("a buffer resource of gfx1250", function()
  local SWIZZLE, OOB_SELECT = 1 << 28, 1 << 29

  local function through(bytes, last, lines, count, lanes)
    local set_up = ("s_or_b32 s21, s21, %d; s22 = %d; s23 = %d;"):format((bytes & 127) << 25, bytes >> 7, last)
    return run(set_up .. lines:gsub("RSRC", "s[20:23]"), counting(count or 64), lanes)
  end

  it("has a range in bytes, against which soffset and the index count", function()
    local lines = "s4 = 120; buffer_load_b32 v1, v0, RSRC, s4 idxen offset:4"
    assert.same({ 41, 43, 0 }, through(142, 2 << 12 | 1 << 26, lines, nil, 3).lanes(1))
    assert.same({ 42, 0 }, through(132, 0, "s_buffer_load_b64 s[4:5], RSRC, 128").ss(4, 2))
  end)

  it("may limit the offset to the stride too", function()
    local lines = "s4 = 4; buffer_load_b64 v[2:3], v0, RSRC, s4 idxen"
    assert.same({ 13, 0 }, through(256, 8 << 12 | OOB_SELECT, lines, nil, 2).vs(2, 2, 1))
  end)

  it("does not wrap an offset at 32 bits", function()
    assert.equal(0, through(256, 0, "v1 = -4; buffer_load_b32 v1, v1, RSRC, null offen offset:8").v(1))
  end)

  it("swizzles 16 bytes for 32 indices, with no range", function()
    local result = through(0, 32 << 12 | SWIZZLE, "s4 = 16; buffer_load_b32 v1, v0, RSRC, s4 idxen offset:4", 256, 2)
    assert.same({ 10 + 129, 10 + 133 }, result.lanes(1))
  end)
end)
