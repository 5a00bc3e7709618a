local isa = require "tests.support.isa"

describe("buffer instructions", function()
  it("size their address and data by their modifiers", function()
    isa.encodes("gfx900", {
      { "buffer_load_dword v2, v4, s[8:11], s3 offen offset:5", "e0501005 03020204" },
      { "buffer_load_dword v[2:3], off, s[8:11], s3 tfe", "e0500000 03820200" },
      { "buffer_load_dword off, s[8:11], s3 lds", "e0510000 03020000" },
    })
    isa.encodes("gfx700", { { "buffer_load_dword v2, v[4:5], s[8:11], s3 addr64", "e0308000 03020204" } })
    isa.encodes("gfx1200", { { "buffer_load_b32 v2, v4, s[8:11], s3 idxen", "c4050003 80801002 00000004" } })
  end)

  it("refuse an offset that llvm-mc would cut", function()
    isa.refuses("gfx900", {
      {
        "buffer_load_dword v2, off, s[8:11], s3 offset:4096",
        "offset 4096 does not fit in 12 bits (0 to 4095 on gfx900)",
      },
    })
  end)

  it("say that lds takes the place of the data", function()
    isa.refuses("gfx900", {
      { "buffer_load_dword v2, off, s[8:11], s3 lds", "with 'lds', buffer_load_dword takes 3 operands, not 4" },
      { "buffer_load_dword off, s[8:11], s3", "buffer_load_dword takes 4 operands, or 3 with 'lds'" },
    })
  end)

  it("take a format in the old syntax and the new", function()
    local load = "tbuffer_load_format_x v2, off, s[8:11], "
    isa.encodes("gfx900", {
      {
        load .. "dfmt:2, nfmt:3, s3",
        "e9900000 03020200",
        load .. "s3 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_SSCALED]",
      },
    })
    isa.encodes("gfx1010", {
      {
        load .. "s3 format:[BUF_NUM_FORMAT_FLOAT,BUF_DATA_FORMAT_32]",
        "e8b00000 03020200",
        load .. "s3 format:[BUF_FMT_32_FLOAT]",
      },
    })
    isa.refuses("gfx1100", {
      {
        load .. "s3 format:[BUF_DATA_FORMAT_32]",
        "gfx1100 has no format that is BUF_DATA_FORMAT_32 and BUF_NUM_FORMAT_UNORM",
      },
    })
  end)
end)

describe("flat, global and scratch instructions", function()
  it("encode each way to give an address", function()
    isa.encodes("gfx1100", {
      { "flat_load_b32 v2, v[4:5] offset:4095", "dc500fff 027c0004" },
      { "global_load_b32 v2, v[4:5], off offset:-1", "dc521fff 027c0004" },
      { "flat_load_b32 v2, v[4:5] inst_offset:8", "dc500008 027c0004", "flat_load_b32 v2, v[4:5] offset:8" },
      { "global_load_b32 v2, v4, s[8:9]", "dc520000 02080004" },
      { "scratch_load_b32 v2, off, off", "dc510000 027c0000" },
      { "scratch_load_b32 v2, v4, s8", "dc510000 02880004" },
    })
    isa.encodes("gfx1250", { { "flat_load_b32 v2, v4, s[8:9] scale_offset", "ec050008 00010002 00000004" } })
  end)

  it("have no offset before gfx9", function()
    isa.refuses("gfx803", {
      { "flat_load_dword v2, v[4:5] offset:4", "flat_load_dword takes no offset on gfx803; add it to the address" },
    })
  end)
end)

describe("the name a16", function()
  it("is an AGPR where the instruction has no such modifier", function()
    isa.encodes("gfx90a", { { "flat_atomic_or a126, v[2:3], a16 glc", "dd250000 7e801002" } })
  end)
end)

describe("the cache policy", function()
  it("tells the bit scc from the register", function()
    isa.encodes("gfx90a", {
      {
        "buffer_load_dword v2, off, s[8:11], scc scc",
        "e0508000 fd020200",
        "buffer_load_dword v2, off, s[8:11], src_scc scc",
      },
    })
  end)

  it("must agree with an atomic's destination", function()
    isa.refuses("gfx900", {
      { "flat_atomic_add v[4:5], v6 glc", "with glc, flat_atomic_add returns the old value and needs a destination" },
      { "flat_atomic_add v2, v[4:5], v6", "flat_atomic_add needs the modifier 'glc'" },
    })
  end)

  it("takes the hints of its kind of access and scope on gfx12", function()
    local load = "global_load_b32 v2, v[4:5], off "
    isa.encodes("gfx1200", { { load .. "th:TH_LOAD_BYPASS scope:SCOPE_SYS", "ee05007c 003c0002 00000004" } })
    isa.refuses("gfx1200", {
      { load .. "th:TH_STORE_NT", "the hint of global_load_b32 must be one of TH_LOAD_*" },
      { load .. "th:TH_LOAD_BYPASS", "this hint needs scope:SCOPE_SYS" },
    })
  end)
end)
