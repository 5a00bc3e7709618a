local isa = require "tests.support.isa"

describe("packed maths", function()
  it("has a bit for each source in its lists", function()
    isa.encodes("gfx900", {
      { "v_pk_fma_f16 v0, v1, s2, 1.0 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,0,1] clamp", "d38ec800 93c80501" },
      { "v_pk_add_u16 v0, v1, v2 op_sel_hi:[1,0,1]", "d38a4000 08020501", "v_pk_add_u16 v0, v1, v2 op_sel_hi:[1,0]" },
    })
  end)

  it("takes constants of its elements' type", function()
    isa.encodes("gfx1200", { { "v_pk_max_num_f16 v0, 0x12345678, v2", "cc1c4000 180204ff 12345678" } })
    isa.encodes("gfx1250", { { "v_pk_add_bf16 v0, 0.15915494, v1", "cc234000 180202f8" } })
  end)

  it("takes neg, abs and DPP where the precision is mixed", function()
    local line = "v_fma_mix_f32_e64_dpp v0, -v1, |v2|, v3 op_sel_hi:[1,0,0] row_shl:1 row_mask:0xf bank_mask:0xf"
    isa.encodes("gfx1100", { { line, "cc200200 2c0e04fa ff010101" } })
  end)

  it("reads only the low register of a scalar pair on gfx1250", function()
    isa.encodes("gfx1250", { { "v_pk_add_f32 v[0:1], s[0:1], v[2:3] op_sel_hi:[0,1]", "cc294000 10020400" } })
    local message = "v_pk_add_f32 cannot read the high half of s[0:1] on gfx1250; "
      .. "give it a 0 in op_sel and op_sel_hi, or use VGPRs"
    isa.refuses("gfx1250", { { "v_pk_add_f32 v[0:1], s[0:1], v[2:3]", message } })
  end)
end)

describe("an MFMA", function()
  it("takes A and B from either file", function()
    isa.encodes("gfx908", {
      { "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], a[4:5], a[0:3] cbsz:1 abid:2 blgp:3", "d3ca1100 74020900" },
    })
    isa.encodes("gfx942", { { "v_smfmac_i32_16x16x64_i8 a[0:3], v[0:1], v[2:5], v7", "d3ea8000 041e0500" } })
  end)

  it("answers to its older name", function()
    local operands = " v[0:31], a[0:1], v[32:33], 1.0"
    isa.encodes("gfx942", {
      { "v_mfma_f32_32x32x4bf16_1k" .. operands, "d3dd0000 0bca4100", "v_mfma_f32_32x32x4_2b_bf16" .. operands },
    })
  end)

  it("keeps C and D in one file, and together or apart", function()
    isa.refuses("gfx90a", {
      {
        "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, v[0:3]",
        "vdst and src2 of v_mfma_f32_4x4x1f32 must be both VGPRs or both AGPRs",
      },
      {
        "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[2:17]",
        "a[2:17] overlaps a part of the result a[0:15]; "
          .. "v_mfma_f32_16x16x1f32 needs the same registers or separate ones",
      },
    })
  end)

  it("is one instruction with its scales, and sizes A and B by their formats", function()
    local line = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:9], v[12:15], v[0:3], v24, v25 "
      .. "op_sel_hi:[0,1,0] cbsz:3 blgp:4"
    isa.encodes("gfx950", { { line, "d3ac0000 10023318 d3ad0b00 84021904" } })
  end)
end)

describe("a WMMA", function()
  it("has the widths of its generation and wave size", function()
    isa.encodes("gfx1100", {
      { "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] op_sel:[0,0,1]", "cc426000 1c022108" },
    })
    isa.encodes("gfx1200", { { "v_wmma_f16_16x16x16_f16 v[0:3], v[8:11], v[16:19], v[0:3]", "cc424000 1c022108" } })
    for _, target in ipairs { "gfx1200 -mattr=+wavefrontsize64", "gfx1250 -mattr=+wavefrontsize64,-wavefrontsize32" } do
      isa.encodes(target, {
        { "v_swmmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12 index_key:3", "cc505800 1c321104" },
      })
    end
  end)

  it("is one instruction with its scales, and sizes A and B by their formats", function()
    local line = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[16:31], 0, s0, v1 matrix_a_fmt:MATRIX_FMT_FP4"
    isa.encodes("gfx1250", { { line, "cc350000 04020200 cc332000 02022108" } })
  end)
end)
