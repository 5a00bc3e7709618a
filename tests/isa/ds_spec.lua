local isa = require "tests.support.isa"

describe("a DS instruction", function()
  it("has the layout of its generation", function()
    isa.encodes("gfx700", { { "ds_read_b32 v0, v1 offset:16 gds", "d8da0010 00000001" } })
    isa.encodes("gfx900", { { "ds_read_b32 v0, v1 offset:16 gds", "d86d0010 00000001" } })
    isa.encodes("gfx1100", { { "ds_read_b32 v0, v1 offset:16", "d8d80010 00000001", "ds_load_b32 v0, v1 offset:16" } })
  end)

  it("takes its modifiers in any order", function()
    local printed = "ds_write2_b32 v1, v2, v3 offset0:4 offset1:8 gds"
    isa.encodes("gfx802", { { "ds_write2_b32 v1, v2, v3 gds offset1:8, offset0:4", "d81d0804 00030201", printed } })
  end)

  it("reaches AGPRs where the target's memory instructions do", function()
    isa.encodes("gfx90a", { { "ds_add_rtn_u64 a[2:3], v1, a[4:5]", "dac00000 02000401" } })
    isa.refuses("gfx90a", {
      { "ds_add_rtn_u32 a2, v1, v4", "vdst and data0 of ds_add_rtn_u32 must be both VGPRs or both AGPRs" },
      { "ds_read_b64 v[1:2], v0", "v[1:2] must start at a multiple of 2 on gfx90a, as v[0:1] or v[2:3] does" },
    })
  end)

  it("reads and prints each swizzle", function()
    isa.encodes("gfx900", {
      { "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,0,1,2,3)", "d87a80e4 00000001" },
      { 'ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")', "d87a0907 00000001" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,7)", "d87a00f8 00000001" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)", "d87a401f 00000001" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)", "d87a1c1f 00000001" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(FFT,5)", "d87ae005 00000001" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,2)", "d87ac440 00000001" },
    })
  end)

  it("is refused with the value, the rule and the mend", function()
    isa.refuses("gfx900", {
      { "ds_read_b32 v0, v1 offset:65536", "offset 65536 does not fit in 16 bits (0 to 65535 on gfx900)" },
      { "ds_read2_b32 v[0:1], v1 offset0:-1", "offset0 -1 does not fit in 8 bits (0 to 255 on gfx900)" },
      { "ds_read2_b32 v[0:1], v1 offset:4", "ds_read2_b32 takes no 'offset' on gfx900" },
      { "ds_read_b32 v0, v1 ofset:4", "unknown modifier 'ofset'; did you mean 'offset'?" },
      { "ds_read_b32 v0, v1 offset:4 offset:8", "'offset' repeats or contradicts an earlier modifier" },
      { "ds_read_b32 v0, v1 offset:swizzle(SWAP,1)", "the offset of ds_read_b32 is a plain number" },
      { "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,3)", "group size 3 is not a power of two" },
      { "ds_gws_init v0", "ds_gws_init needs the modifier 'gds'" },
      { "ds_read_b32 a0, v1", "gfx900 has no AGPRs" },
    })
  end)

  it("takes a swizzle only after offset", function()
    local errors =
      require("tests.support.command").errors("ds_swizzle_b32 v1, v2 inst_offset:swizzle(SWAP,1)\n", "-mcpu=gfx900")
    assert.matches("in.s:1:%d+: error", errors)
  end)
end)
