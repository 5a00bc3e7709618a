local memory = require "tests.support.memory"
local refuses = memory.refuses

local EIGHT = { 10, 11, 12, 13, 14, 15, 16, 17 }
local XYZW, RAW = 0xfac, 3 << 28

---Runs the lines with a resource in s[20:23], which they call RSRC. By default it is a raw one of dwords.
local function run(cpu, resource, lines, words, lanes)
  local last = resource.last or #cpu > 6 and 20 << 12 | RAW | XYZW or 4 << 15 | XYZW
  local set_up = ("s_or_b32 s21, s21, %d; s22 = %d; s23 = %d; s10 = 0;"):format(
    (resource.stride or 0) << 16 | (resource.swizzle or 0) << 30,
    resource.records or 32,
    last
  )
  return memory.run(cpu, set_up .. lines:gsub("RSRC", "s[20:23]"), words or EIGHT, { lanes = lanes })
end

describe("a buffer access", function()
  it("checks the range of each dword, with no error", function()
    for _, cpu in ipairs(memory.CPUS) do
      local lines = [[buffer_load_dwordx4 v[4:7], v22, RSRC, s10 offen offset:4
        buffer_store_dwordx2 v[20:21], off, RSRC, s10 offset:16; buffer_store_dwordx2 v[4:5], off, RSRC, s10 offset:12]]
      local result = run(cpu, { records = 16 }, lines, { 10, 11, 12, 13 }, 2)
      assert.same({ { 11, 12, 13, 0 }, { 12, 13, 0, 0 } }, { result.vs(4, 4, 0), result.vs(4, 4, 1) })
      assert.same({ { 10, 11, 12, 12 }, 8 + 20, 8 }, { result.words(), result.read.global, result.written.global })
    end
  end)

  it("counts soffset against the range, but not on Vega", function()
    for cpu, wanted in pairs { gfx704 = 0, gfx803 = 0, gfx900 = 14, gfx950 = 0, gfx1030 = 0, gfx1201 = 0 } do
      local lines = "s10 = 8; buffer_load_dwordx2 v[2:3], off, RSRC, s10 offset:4"
      assert.same({ 13, wanted }, run(cpu, { records = 16 }, lines).vs(2, 2))
    end
  end)

  it("needs a dword's last byte to be in range on CDNA, and wraps only the lane's offset", function()
    for cpu, wanted in pairs { gfx900 = 11, gfx950 = 0 } do
      assert.equal(wanted, run(cpu, { records = 7 }, "buffer_load_dword v1, off, RSRC, 0 offset:4").v(1))
    end
    local lines = [[v1 = -4; s10 = -4; buffer_load_dword v2, v1, RSRC, 0 offen offset:8
      buffer_load_dword v3, off, RSRC, s10 offset:8]]
    assert.same({ 11, 0 }, run("gfx950", {}, lines).vs(2, 2))
  end)

  it("adds the lane's number to a given index only where the hardware does", function()
    local ADD_TID, lines = 1 << 23, "v1 = 2; buffer_load_dword v1, v1, RSRC, 0 idxen"
    assert.same({ 12, 13 }, run("gfx900", { stride = 4, last = ADD_TID }, lines, nil, 2).lanes(1))
    assert.same({ 12, 12 }, run("gfx950", { stride = 4, last = ADD_TID }, lines, nil, 2).lanes(1))
    assert.same({ 12, 12 }, run("gfx1100", { stride = 4, last = ADD_TID | 20 << 12 }, lines, nil, 2).lanes(1))
    assert.same({ 0, 0 }, run("gfx1100", { stride = 4, last = ADD_TID }, lines, nil, 2).lanes(1))
  end)

  it("is swizzled from gfx11 on only with an index, and never in its soffset", function()
    local lines = "s10 = 4; buffer_load_b32 v1, off, RSRC, s10 offset:4; buffer_load_b32 v2, v0, RSRC, s10 idxen"
    for _, cpu in ipairs { "gfx1100", "gfx1201" } do
      assert.same({ 12, 11 }, run(cpu, { stride = 8, swizzle = 1 }, lines).vs(1, 2))
    end
  end)

  it("gives each lane 16 bytes of the LDS for 12, and zeros for what is out of range", function()
    local lines = [[s_mov_b32 m0, 0; v_lshlrev_b32 v1, 4, v0; buffer_load_dwordx3 v1, RSRC, 0 offen lds
      s_waitcnt vmcnt(0); ds_read_b128 v[4:7], v1]]
    local result, POISON = run("gfx950", { records = 20 }, lines, nil, 2), 0x7ffbffad
    assert.same({ { 10, 11, 12, POISON }, { 14, 0, 0, POISON } }, { result.vs(4, 4, 0), result.vs(4, 4, 1) })
  end)

  it("has records of a stride, which gfx8 counts in bytes", function()
    local lines = "v2 = v0; v3 = 4; buffer_load_dword v1, v[2:3], RSRC, s10 idxen offen"
    for cpu, resource in pairs {
      gfx704 = { stride = 8, records = 2 },
      gfx803 = { stride = 8, records = 16 },
      gfx900 = { stride = 8, records = 2 },
      gfx1100 = { stride = 8, records = 2, last = 20 << 12 },
      gfx1201 = { stride = 2, records = 2, last = 20 << 12 | 1 << 18 | 1 << 28 },
    } do
      assert.same({ 11, 13, 0 }, run(cpu, resource, lines, nil, 3).lanes(1), cpu)
    end
  end)

  it("checks what OOB_SELECT says", function()
    for select, wanted in pairs { [0] = { 10, 0 }, { 10, 11 }, { 10, 11 }, { 0, 0 } } do
      local resource = { stride = 4, records = 1, last = 20 << 12 | select << 28 }
      assert.same(wanted, run("gfx1100", resource, "buffer_load_b64 v[2:3], off, RSRC, 0").vs(2, 2))
    end
  end)

  it("finds nothing in a resource without a format", function()
    assert.equal(0, run("gfx900", { last = 0 }, "buffer_load_dword v1, off, RSRC, 0").v(1))
    assert.equal(0, run("gfx1100", { last = XYZW }, "buffer_load_format_x v1, off, RSRC, 0").v(1))
  end)

  it("adds a lane's own address with addr64", function()
    local lines = "s20 = 0; s21 = 0; buffer_load_dword v1, v[20:21], RSRC, 4 addr64 offset:4"
    assert.equal(12, run("gfx704", { records = 0 }, lines).v(1))
  end)

  it("interleaves the elements of eight indices", function()
    local words = memory.list(32, function(i)
      return i
    end)
    local lines = "buffer_load_dwordx2 v[2:3], v0, RSRC, s10 idxen"
    for cpu, swizzle in pairs { gfx900 = 2, gfx1030 = 2, gfx1100 = 1, gfx1201 = 1 } do
      local result = run(cpu, { stride = 8, swizzle = swizzle }, lines, words, 10)
      assert.same({ { 1, 9 }, { 17, 25 } }, { result.vs(2, 2, 1), result.vs(2, 2, 9) })
    end
  end)

  it("returns an atomic's old value only if asked", function()
    for cpu, returns in pairs { gfx803 = "glc", gfx942 = "sc0", gfx1201 = "th:TH_ATOMIC_RETURN" } do
      local lines = "v1 = 1; v2 = 2; buffer_atomic_add v1, off, RSRC, s10; buffer_atomic_add v2, v22, RSRC, s10 offen "
      local result = run(cpu, { records = 4 }, lines .. returns, { 10 }, 2)
      assert.same({ { 14 }, { 1, 1 }, { 12, 0 } }, { result.words(), result.lanes(1), result.lanes(2) })
    end
  end)

  it("loads to the LDS, 0 where it is out of range", function()
    local lines = "s_mov_b32 m0, 64; buffer_load_dword v22, RSRC, 0 offen lds; ds_read_b32 v1, v22 offset:64"
    assert.same({ 10, 11, 0 }, run("gfx942", { records = 8 }, lines, nil, 3).lanes(1))
  end)

  it("fails where the resource allows more than there is, or is none", function()
    local load = "buffer_load_dword v1, off, RSRC, 0 offset:32"
    refuses("at offset 32 of argument 1", run, "gfx900", { records = 64 }, load)
    refuses("type is not 0", run, "gfx900", { last = 1 << 31 }, load)
    refuses("dword 0 of the resource was never written", run, "gfx900", {}, "buffer_load_dword v1, off, s[40:43], 0")
    refuses("tfe is not simulated", run, "gfx900", {}, "buffer_load_dword v[2:3], off, RSRC, 0 tfe")
  end)
end)

describe("a buffer's format", function()
  local ONE, MINUS_ONE = 0x3f800000, 0xbf800000

  local function typed(name, data, widths, number)
    return ("tbuffer_%s %s, off, RSRC, s10 format:[BUF_DATA_FORMAT_%s,BUF_NUM_FORMAT_%s]"):format(
      name,
      data,
      widths,
      number
    )
  end

  it("converts a load, and gives 0 for the components that it lacks", function()
    -- stylua: ignore
    for _, case in ipairs {
      { "8_8_8_8",    "UNORM",   0x00ff33ff, { ONE, 0x3e4ccccd, ONE, 0 } },
      { "8_8_8_8",    "SNORM",   0x007f8180, { MINUS_ONE, MINUS_ONE, ONE, 0 } },
      { "8_8",        "SSCALED", 0xffff01ff, { MINUS_ONE, ONE, 0, 0 } },
      { "16_16",      "SINT",    0x7fff8000, { 0xffff8000, 0x7fff, 0, 0 } },
      { "16_16",      "FLOAT",   0xbc003c00, { ONE, MINUS_ONE, 0, 0 } },
      { "2_10_10_10", "UINT",    0x80300801, { 1, 2, 3, 2 } },
    } do
      for _, cpu in ipairs { "gfx704", "gfx1030", "gfx1201" } do
        local lines = typed("load_format_xyzw", "v[4:7]", case[1], case[2])
        assert.same(case[4], run(cpu, {}, lines, { case[3] }).vs(4, 4), cpu .. " " .. lines)
      end
    end
  end)

  it("clamps and rounds a store", function()
    local values = "v4 = 2.0; v5 = -0.5; v6 = 0.5; v7 = 1.0;"
    for number, wanted in pairs { UNORM = 0xff8000ff, SNORM = 0x7f40c07f } do
      local lines = values .. typed("store_format_xyzw", "v[4:7]", "8_8_8_8", number)
      assert.same({ wanted }, run("gfx900", {}, lines, { 0 }).words())
    end
    local halves = run("gfx1100", {}, values .. typed("store_format_xy", "v[4:5]", "16_16", "FLOAT"), { 0 })
    assert.same({ 0xb8004000 }, halves.words())
  end)

  it("packs halves with d16, but not on early gfx8", function()
    local words = { ONE, MINUS_ONE }
    assert.equal(0xbc003c00, run("gfx900", {}, typed("load_format_d16_xy", "v4", "32_32", "FLOAT"), words).v(4))
    assert.same(
      { 0x3c00, 0xbc00 },
      run("gfx803", {}, typed("load_format_d16_xy", "v[4:5]", "32_32", "FLOAT"), words).vs(4, 2)
    )
  end)

  it("may come from the resource, with its choice of components", function()
    local resource = { last = 11 << 15 | 4 << 12 | 5 | 4 << 3 | 1 << 6 }
    assert.same({ 11, 10, 1, 0 }, run("gfx900", resource, "buffer_load_format_xyzw v[4:7], off, RSRC, 0").vs(4, 4))
  end)

  it("is named if it is not simulated", function()
    refuses("10_11_11_FLOAT, is not simulated", run, "gfx1100", {}, typed("load_format_x", "v1", "10_11_11", "FLOAT"))
    refuses("1 of a format's 2 components", run, "gfx900", {}, typed("store_format_x", "v1", "8_8", "UINT"))
  end)
end)
