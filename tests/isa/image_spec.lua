local isa = require "tests.support.isa"

describe("an image instruction", function()
  it("has as much data as dmask, d16 and tfe say", function()
    isa.encodes("gfx900", {
      { "image_load v[0:2], v4, s[8:15] dmask:0x7 unorm", "f0001700 00020004" },
      { "image_load v[0:2], v4, s[8:15] dmask:0x7 tfe d16", "f0010700 80020004" },
      { "image_gather4 v[0:3], v[4:5], s[8:15], s[4:7] dmask:0x2", "f1000200 00220004" },
    })
    isa.encodes("gfx802", {
      { "image_load v[0:2], v4, s[8:15] dmask:0x7 d16", "f0000700 80020004" },
    })
    isa.encodes("gfx90a", {
      { "image_store a[2:3], v[4:5], s[8:15] dmask:0x3", "f0210300 00020204" },
    })
  end)

  it("takes a range or a list, and keeps a list of consecutive registers a list", function()
    isa.encodes("gfx1030", {
      { "image_load v0, v[4:5], s[8:15] dim:SQ_RSRC_IMG_2D", "f0000008 00020004" },
      { "image_load v0, [v4, v5], s[8:15] dim:SQ_RSRC_IMG_2D", "f000000a 00020004 00000005" },
      { "image_load v0, [v4], s[8:15] dim:1D", "f0000000 00020004", "image_load v0, v4, s[8:15] dim:SQ_RSRC_IMG_1D" },
      {
        "image_sample_d v0, [v9, v8, v7, v6, v5, v4], s[8:15], s[4:7] dim:SQ_RSRC_IMG_2D",
        "f088000c 00220009 05060708 00000004",
      },
    })
    isa.encodes("gfx900", {
      { "image_load v0, [v4, v5], s[8:15]", "f0000000 00020004", "image_load v0, v[4:5], s[8:15]" },
    })
  end)

  it("ends a long list in a range from gfx11 on", function()
    isa.encodes("gfx1100", {
      {
        "image_sample_d v0, [v9, v8, v7, v6, v[1:2]], s[8:15], s[4:7] dim:SQ_RSRC_IMG_2D",
        "f0700005 04020009 01060708",
      },
    })
    isa.encodes("gfx1200", {
      { "image_sample_d v0, [v9, v8, v7, v[1:3]], s[8:15], s[4:7] dim:SQ_RSRC_IMG_2D", "e4070001 02001000 01070809" },
    })
  end)

  it("takes a ray as vectors, and a tensor as groups of SGPRs", function()
    isa.encodes("gfx1100", {
      { "image_bvh_intersect_ray v[4:7], [v9, v10, v[11:13], v[14:16]], s[4:7] a16", "f0658f81 00010409 000e0b0a" },
    })
    isa.encodes("gfx1250", {
      { "tensor_load_to_lds s[0:3], s[4:11]", "d0710001 7c000000 7c7c0400" },
      { "tensor_store_from_lds s[0:3], s[4:11], s[12:15], s[16:19]", "d0714001 7c000000 100c0400" },
    })
  end)

  it("says what its address and its dmask must be", function()
    isa.refuses("gfx1100", {
      { "image_load v0, [v4, s9], s[8:15] dim:2D", "vaddr1 of image_load must be a VGPR, not s9" },
      {
        "image_load v0, v4, s[8:15] dmask:3 dim:1D",
        "v0 has 32 bits, but given dmask, d16 and tfe, vdata of image_load has 64, as v[0:1] does",
      },
      { "image_load v0, [v4, v9], s[8:15] dim:3D", "the address of image_load has 3 registers with dim:3D, not 2" },
      {
        "image_sample_d v0, [v9, v8, v7, v6, v5, v4], s[8:15], s[4:7] dim:2D",
        "on gfx1100 this address is a list with the shape of [v0, v1, v2, v3, v[4:5]]",
      },
      {
        "image_gather4 v[0:3], v4, s[8:15], s[4:7] dmask:3 dim:1D",
        "the dmask of image_gather4 must be one channel (0x1, 0x2, 0x4 or 0x8), not 0x3",
      },
    })
    isa.refuses("gfx900", {
      { "image_load v0, v[4:8], s[8:15]", "the address of image_load has 1 to 4 registers, not 5" },
    })
  end)
end)

describe("an export", function()
  it("enables the channels that are not off", function()
    isa.encodes("gfx900", {
      { "exp null off, off, off, off", "c4000090 00000000" },
      { "exp pos0 v1, off, v3, v4 done", "c40008cd 04030001" },
      { "exp mrt0 v1, v1, v2, v2 compr vm", "c400140f 00000201" },
    })
    isa.encodes("gfx1200", {
      { "exp prim v1, off, off, off row_en", "f8002141 00000001", "export prim v1, off, off, off row_en" },
    })
  end)

  it("drops no register, and knows the targets of its generation", function()
    isa.refuses("gfx900", {
      {
        "exp mrt0 v1, v2, v3, v3 compr",
        "with compr two channels share a register, so v2 must repeat the operand before it",
      },
      { "exp prim v1, off, off, off", "'prim' is no export target on gfx900, as mrt0 and pos0 are" },
    })
  end)
end)
