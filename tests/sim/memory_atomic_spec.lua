local memory = require "tests.support.memory"
local run = memory.run

local MINUS_ONE = 0xffffffff
local ONE, TWO, THREE, NAN, SIGNALLING = 0x3f800000, 0x40000000, 0x40400000, 0x7fc00000, 0x7f800001

---What the LDS holds after an atomic of 32 bits, which must return the old value.
local function in_lds(cpu, name, old, data, second, options)
  local lines = "v1 = %d; v2 = %d; v3 = %d; ds_write_b32 v22, v1; %s v4, v22, v2%s; ds_read_b32 v5, v22"
  local result = run(cpu, lines:format(old, data, second or 0, name, second and ", v3" or ""), nil, options)
  assert.equal(old, result.v(4))
  return result.v(5)
end

local function in_memory(cpu, name, old, data, options)
  return run(cpu, ("v2 = %d; %s v[20:21], v2, off"):format(data, name), { old }, options).words()[1]
end

describe("an atomic", function()
  it("of integers does the same in the LDS and in memory", function()
    -- stylua: ignore
    for _, case in ipairs {
      { "add_rtn_u32", "add",  MINUS_ONE, 3, 2 },         { "sub_rtn_u32", "sub",  2, 3, MINUS_ONE },
      { "min_rtn_i32", "smin", 1, MINUS_ONE, MINUS_ONE }, { "min_rtn_u32", "umin", 1, MINUS_ONE, 1 },
      { "max_rtn_i32", "smax", 1, MINUS_ONE, 1 },         { "max_rtn_u32", "umax", 1, MINUS_ONE, MINUS_ONE },
      { "inc_rtn_u32", "inc",  4, 5, 5 },                 { "inc_rtn_u32", "inc",  5, 5, 0 },
      { "dec_rtn_u32", "dec",  0, 5, 5 },                 { "dec_rtn_u32", "dec",  6, 4, 4 },
      { "dec_rtn_u32", "dec",  5, 5, 4 },                 { "and_rtn_b32", "and",  6, 3, 2 },
      { "or_rtn_b32",  "or",   6, 3, 7 },                 { "xor_rtn_b32", "xor",  6, 3, 5 },
      { "wrxchg_rtn_b32", "swap", 6, 3, 3 },              { "sub_clamp_rtn_u32", "csub", 2, 3, 0 },
      { "cond_sub_rtn_u32", "cond_sub_u32", 2, 3, 2 },    { "cond_sub_rtn_u32", "cond_sub_u32", 3, 3, 0 },
    } do
      local ds, global, old, data, new = table.unpack(case)
      assert.equal(new, in_lds("gfx1201", "ds_" .. ds, old, data), ds)
      assert.equal(new, in_memory("gfx1201", "global_atomic_" .. global, old, data), global)
    end
    assert.equal(3, in_lds("gfx900", "ds_rsub_rtn_u32", 2, 5))
    assert.equal(0xd, in_lds("gfx900", "ds_mskor_rtn_b32", 0xe, 3, 1))
    assert.equal(12, in_lds("gfx900", "ds_wrap_rtn_b32", 2, 3, 10))
  end)

  it("has the value to compare with first in cmpst, and last elsewhere", function()
    assert.same(
      { 9, 5 },
      { in_lds("gfx900", "ds_cmpst_rtn_b32", 5, 5, 9), in_lds("gfx900", "ds_cmpst_rtn_b32", 5, 9, 5) }
    )
    assert.equal(9, in_lds("gfx1100", "ds_cmpstore_rtn_b32", 5, 9, 5))
    assert.equal(ONE, in_lds("gfx1100", "ds_cmpstore_rtn_f32", 0, ONE, 0x80000000))
    local lines = "v4 = 7; v5 = 8; v6 = 1; v7 = 2; flat_atomic_cmpswap_x2 v[2:3], v[20:21], v[4:7] glc"
    local swapped = run("gfx803", lines, { 1, 2 })
    assert.same({ { 7, 8 }, { 1, 2 } }, { swapped.words(), swapped.vs(2, 2) })
    assert.same({ 1, 3 }, run("gfx803", lines, { 1, 3 }).words())
  end)

  it("of 64 bits carries, and compares by the top bit", function()
    local lines = "v2 = 1; v3 = 0; flat_atomic_%s_x2 v[20:21], v[2:3]"
    assert.same({ 0, 1 }, run("gfx704", lines:format "add", { MINUS_ONE, 0 }).words())
    assert.same({ 1, 0 }, run("gfx704", lines:format "smax", { 5, MINUS_ONE }).words())
    lines = [[v2 = 1; v3 = 2; ds_write_b64 v22, v[2:3]; v2 = 7; v3 = 0x80000008
      ds_condxchg32_rtn_b64 v[4:5], v22, v[2:3]; ds_read_b64 v[6:7], v22]]
    assert.same({ 1, 2, 1, 8 }, run("gfx900", lines).vs(4, 4))
  end)

  it("takes the lanes in turn", function()
    local result = run("gfx900", "v1 = 2; global_atomic_add v1, v[20:21], v1, off glc", { 5 }, { lanes = 3 })
    assert.same({ { 5, 7, 9 }, { 11 }, 12 }, { result.lanes(1), result.words(), result.written.global })
  end)

  it("adds floats, also in pairs", function()
    assert.equal(THREE, in_lds("gfx803", "ds_add_rtn_f32", ONE, TWO))
    assert.equal(0x42003e00, in_memory("gfx942", "global_atomic_pk_add_f16", 0x3c003800, 0x40003c00))
    assert.equal(0x40403fc0, in_lds("gfx942", "ds_pk_add_rtn_bf16", 0x3f803f00, 0x40003f80))
    local lines = "v2 = 0; v3 = 0x3ff00000; global_atomic_add_f64 v[20:21], v[2:3], off"
    assert.same({ 0, 0x40080000 }, run("gfx90a", lines, { 0, 0x40000000 }).words())
  end)

  it("flushes denormals by MODE in the LDS, and in memory before gfx12", function()
    local flushing = { fields = { float_denorm_mode_32 = 0 } }
    assert.equal(3, in_lds("gfx1100", "ds_add_rtn_f32", 1, 2))
    assert.equal(0, in_lds("gfx1100", "ds_add_rtn_f32", 1, 2, nil, flushing))
    assert.equal(0, in_memory("gfx1100", "global_atomic_add_f32", 1, 2))
    assert.equal(3, in_memory("gfx1201", "global_atomic_add_f32", 1, 2, flushing))
  end)

  it("passes over a NaN in a minimum, unless it signals before gfx12", function()
    assert.equal(ONE, in_memory("gfx1030", "global_atomic_fmin", NAN, ONE))
    assert.equal(0x80000000, in_lds("gfx900", "ds_min_rtn_f32", 0, 0x80000000))
    assert.equal(NAN | 1, in_lds("gfx1100", "ds_max_rtn_f32", ONE, SIGNALLING))
    assert.equal(ONE, in_lds("gfx1201", "ds_max_num_rtn_f32", ONE, SIGNALLING))
  end)
end)
