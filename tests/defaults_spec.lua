-- What would give wrong code is refused, or draws a warning, with no flag that asks for it.
local command = require "tests.support.command"
local isa = require "tests.support.isa"

describe("an operand that llvm-mc lets be left out", function()
  it("is the carry of a sum on gfx9", function()
    isa.encodes("gfx908", {
      { "v_add_co_u32 v1, s2, v3", "32020602", "v_add_co_u32_e32 v1, vcc, s2, v3" },
      { "v_subrev_co_u32_e32 v1, v2, v3", "36020702", "v_subrev_co_u32_e32 v1, vcc, v2, v3" },
    })
    assert.matches("takes 4 operands", command.errors("v_add_u32 v1, v2, v3", "-mcpu=gfx803"))
  end)

  it("is the offset of a prefetch", function()
    isa.encodes(
      "gfx1201",
      { { "s_prefetch_data s[2:3], s4, 4", "f404c101 08000000", "s_prefetch_data s[2:3], 0x0, s4, 4" } }
    )
  end)
end)

describe("a literal", function()
  it("is refused where the form has no word for it", function()
    for _, line in ipairs { "v_add_f32_e64 v0, lit(1), v1", "v_pk_add_f16 v0, v1, lit(1.0)" } do
      assert.matches("cannot be a literal on gfx900; remove lit()", command.errors(line), 1, true)
    end
  end)

  it("is refused as a float of which the wrong 16 bits would be read", function()
    for _, line in ipairs {
      "v_or_b16 v0, 1.5, v1",
      "v_add_nc_u16 v0, lit(1.0), v1",
      "v_pk_add_i16 v0, -0.0, v1",
      "s_cmp_lt_f16 s0, 0.1",
      "s_ceil_f16 s0, 0.1",
      "s_cvt_hi_f32_f16 s0, 1.5",
      "s_pack_ll_b32_b16 s0, 1.5, s1",
      "v_fma_f16 v0, v1, 1.5, v2 op_sel:[0,1,0,0]",
      "v_fma_mix_f32 v0, 1.5, v1, v2",
    } do
      assert.matches("literal", command.errors(line, "-mcpu=gfx1201"))
    end
  end)

  it("stands where the right bits are read, as does an inline constant", function()
    for line, bytes in pairs {
      ["v_or_b16 v0, 1.0, v1"] = "000063d7f2020200",
      ["s_cmp_lt_f16 s0, 0.5"] = "00f051bf",
      ["v_fma_f16 v0, v1, 1.5, v2 op_sel:[1,0,0,0]"] = "000848d601ff0904003e0000",
      ["v_fma_mix_f32 v0, 1.5, v1, v2 op_sel_hi:[1,0,0]"] = "000020ccff020a0c003e0000",
    } do
      assert.equal(bytes, command.hex(line, "-mcpu=gfx1201"))
    end
  end)
end)

describe("an entry in the GOT", function()
  it("is refused for a local label", function()
    for _, specifier in ipairs { "gotpcrel", "gotpcrel32@lo", "gotpcrel32@hi" } do
      assert.matches("in.s:1:.*make it global", command.errors(("s_mov_b32 s0, x@%s\nx:"):format(specifier)))
    end
  end)
end)

describe("a conditional of the C preprocessor", function()
  it("is refused if it has its #endif", function()
    for _, opener in ipairs { "#if 0", "#ifdef X", "  #ifndef X", "#  if defined(X)", "#if(X)", "# if gfx9 > 1" } do
      assert.matches("in.s:2:%d+: error: .*run cpp", command.errors("s_nop 0\n" .. opener .. "\ns_nop 1\n#endif\r\n"))
    end
  end)

  it("is a comment without one, or as a sentence", function()
    assert.equal("000080bf", command.hex("#if the wave is done\ns_nop 0", "-Wno-preprocessor"))
    assert.equal("000080bf", command.hex "# if the wave is done\ns_nop 0\n# endif")
  end)
end)

describe("raw code", function()
  it("is refused if it would lack a value or some code", function()
    for source, message in pairs {
      ["s_mov_b32 s0, x@rel32@lo\nx:"] = "in.s:1:.*cannot hold this relocation",
      [".long x"] = "in.s:1:.*'x' is never defined",
      [".globl x\nx: s_branch x"] = "in.s:2:.*cannot hold this relocation",
      ['.section .text.k, "ax"\n.long 0'] = "in.s:1:.*code in .text.k would be lost",
      [".section .other\ns_endpgm"] = "in.s:1:.*code in .other would be lost",
    } do
      assert.matches(message, command.errors(source, "-filetype=bin"))
    end
  end)

  it("leaves data sections out, with their relocations", function()
    assert.equal("000081bf", command.hex 'k: s_endpgm\n.data\n.quad k\n.section .text.empty, "ax"')
  end)
end)

describe("a count of registers", function()
  it("includes those before it in its own line", function()
    assert.equal(
      command.hex "ds_read_b32 v7, v9 offset:10\nv_add_u32 v11, 12, v20",
      command.hex "ds_read_b32 v7, v9 offset:.amdgcn.next_free_vgpr\nv_add_u32 v11, .amdgcn.next_free_vgpr, v20"
    )
  end)
end)

describe("with no flag, a warning", function()
  local function names(source, flags)
    local found = {}
    for name in command.assemble(source, "-filetype=null " .. (flags or "")).stderr:gmatch "%[%-W([%w-]+)%]" do
      found[#found + 1] = name
    end
    return table.concat(found, " ")
  end

  local function kernel(name, code, fields)
    local source = ".text\n.p2align 8\nNAME:\n%s\n.rodata\n.p2align 6\n.amdhsa_kernel NAME\n%s\n.end_amdhsa_kernel\n"
    return (source:format(code, fields or ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8"):gsub("NAME", name))
  end

  it("tells of suspect operands", function()
    assert.equal("masked-count wide-shift unaligned", names "s_lshl_b32 s0, s1, 32\n.byte 1 << 64\ns_nop 0")
    assert.equal("unsigned-dot", names("v_dot4_i32_i8 v0, v1, v2, v3", "-mcpu=gfx1100"))
    assert.equal("inline-bf16", names("v_rcp_bf16 v0, 2.0", "-mcpu=gfx1250"))
  end)

  it("holds each kernel to its own descriptor", function()
    local large = kernel("a", "v_mov_b32 v40, 0\ns_endpgm", ".amdhsa_next_free_vgpr 41\n.amdhsa_next_free_sgpr 8")
    assert.equal("", names(large .. kernel("b", "v_mov_b32 v3, 0\ns_endpgm")))
    assert.equal("kernel-registers", names(large .. kernel("b", "v_mov_b32 v4, 0\ns_endpgm")))
    assert.equal("", names(kernel("b", "v_mov_b32 v4, 0\ns_endpgm"), "-Wno-kernel-registers"))
    local fields =
      ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n.amdhsa_reserve_vcc 0\n.amdhsa_reserve_flat_scratch 0"
    assert.equal("kernel-registers", names(kernel("k", "s_mov_b32 vcc_lo, s7\ns_endpgm", fields), "-mcpu=gfx700"))
  end)

  it("follows a kernel's paths", function()
    local shared = ".text\n.p2align 8\nshared: v_mov_b32 v9, 0\ns_endpgm\n"
    assert.equal("kernel-registers", names(shared .. kernel("k", "s_branch shared")))
    assert.equal("", names(kernel("k", "s_endpgm\nv_mov_b32 v9, 0")))
    assert.equal("kernel-end", names(kernel("k", "s_nop 1")))
    assert.equal("kernel-end", names(kernel("k", "s_cbranch_scc0 out\ns_endpgm\nout:")))
  end)

  it("tells of a -D that no script reads", function()
    local run = command.assemble(".ifdef N\n.endif", "-DN=4")
    assert.matches("no script reads params.N.*-defsym=N=4", run.stderr)
    assert.equal("unused-param", names("s_nop ${params.A}", "-DA=1 -DB"))
    for _, walk in ipairs { "for _ in pairs(params) do end", "next(params)", "assert(setmetatable(params, {}).B)" } do
      assert.equal("", command.assemble(".lua\n" .. walk .. "\n.endlua", "-DA=1 -DB").stderr)
    end
    assert.equal("04006cd801000000", command.hex(".lua\nds_read_b32(v[0], v[1], params)\n.endlua", "-Doffset=4"))
  end)
end)
