local command = require "tests.support.command"

local function words(...)
  return string.pack("<" .. ("I4"):rep(select("#", ...)), ...)
end

local function listing(cpu, ...)
  return command.run("disasm in.bin -mcpu=" .. cpu, { ["in.bin"] = words(...) }).stdout
end

local function assemble(cpu, source, flags)
  return command.run(("-mcpu=%s in.s -o out.bin %s"):format(cpu, flags or ""), { ["in.s"] = source })
end

describe("bits that the hardware does not look at", function()
  local SCALED = "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[8:11], v[12:15], a[0:3], v1, v2 op_sel_hi:[0,0,0] "
    .. "cbsz:4 blgp:4"

  for _, case in ipairs {
    { "gfx942", "v_pk_add_f16 v1, v2, v3 unused:[0x4000,0x40000]", 0xd38f0001, 0x18060702 },
    { "gfx942", "v_nop unused:[0x20101]", 0x7e020101 },
    { "gfx942", "v_accvgpr_read_b32 v1, a2 unused:[0x4000,0x18000000]", 0xd3d80001, 0x00000102 },
    { "gfx950", SCALED .. " unused:[0x6000]", 0xd3ac6000, 0x00020501, 0xd3ad8c00, 0x84021908 },
    { "gfx950", SCALED .. " unused:[0x4000]", 0xd3ac4000, 0x00020501, 0xd3ad8c00, 0x84021908 },
    { "gfx90a", "buffer_wbl2 unused:[0xc000]", 0xe0a0c000, 0 },
    { "gfx900", "s_barrier unused:[0xffff]", 0xbf8affff },
    { "gfx900", "buffer_load_dword v1, off, s[0:3], s0 unused:[0x2000000,0x7]", 0xe2500000, 0x00000107 },
    { "gfx900", "v_add_f16_e32 v0, 0x1234, v1 unused:[0x0,0x56780000]", 0x3e0002ff, 0x56781234 },
    { "gfx900", "exp mrt0 v1, off, off, off unused:[0x0,0x200]", 0xc4000001, 0x00000201 },
    { "gfx1030", "v_cmpx_eq_u32_e64 v1, v2 unused:[0x7e]", 0xd4d20000, 0x00020501 },
    { "gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2 unused:[0x200]", 0xca100301, 0x00000102 },
    { "gfx1200", "global_load_b32 v1, v[2:3], off unused:[0x0,0x800000]", 0xee05007c, 0x00800001, 2 },
  } do
    it("are listed and assembled in " .. case[2], function()
      assert.equal("\t" .. case[2] .. "\n", listing(case[1], table.unpack(case, 3)))
      assert.equal(words(table.unpack(case, 3)), assemble(case[1], case[2]).files["out.bin"])
    end)
  end

  it("do not include those that may have an effect, or that change the length", function()
    for _, case in ipairs {
      { "gfx900", 0xd1340001, 0x20020702 }, -- neg of an integer
      { "gfx900", 0xd1160001, 0x80020702 }, -- neg of the sum of v_mac_f32
      { "gfx900", 0xc0028000, 0 }, -- nv of s_load_dword
      { "gfx900", 0x7e0000ff, 0 }, -- v_nop with a literal
    } do
      assert.matches("^\t%.long\t%w+, %w+\n$", listing(table.unpack(case)))
    end
  end)

  it("are all that the modifier takes", function()
    for source, expected in pairs {
      ["v_mov_b32 v0, v1 unused:[1]"] = "0x1 is not within the unused bits of word 0 of v_mov_b32_e32",
      ["v_nop unused:[0,1]"] = "0x1 is not within the unused bits of word 1 of v_nop",
      ["v_nop unused:[0xff]"] = "would make v_nop longer",
      ["v_nop unused:[1] unused:[2]"] = "'unused' repeats an earlier modifier",
      ["v_nop unused:[0,0,0,0,0,0]"] = "unused has at most 5 words",
      ["v_nop unused:[-1]"] = "word -1 is out of range",
      ["v_nop unused:1"] = "expected '['",
      ["v_nop unused:[1] glc"] = "v_nop takes no 'glc'",
      [".lua\nv_nop { unused = 1 }\n.endlua"] = "'unused' takes a list, not a number",
    } do
      local result = assemble("gfx900", source)
      assert.equal(1, result.status)
      assert.matches(expected, result.stderr, 1, true)
    end
  end)

  it("stay when a value comes later, and leave the name free for a symbol", function()
    local source = "ds_read_b32 v1, v2 unused:[0,0x300] offset:unused\nunused = 8"
    assert.equal(words(0xd86c0008, 0x01000302), assemble("gfx900", source).files["out.bin"])
  end)

  it("are passed and read by scripts, and kept by a copy", function()
    local result = assemble(
      "gfx942",
      [[.lua
        local item = capture(function() v_pk_add_f16(v[0], v[2], v[3], { unused = { 0x4000, 0x40000 } }) end)[1]
        emit { item:with(1, v[1]) }
        v_pk_add_f16(v[1], v[2], v[3], item.modifiers)
      .endlua]]
    )
    assert.same({ "", words(0xd38f0001, 0x18060702):rep(2) }, { result.stderr, result.files["out.bin"] })
  end)

  it("hide nothing from the checker", function()
    local source = "ds_read_b128 v[8:11], v0\n" .. SCALED .. " unused:[0x6000]\ns_endpgm"
    assert.matches("in.s:2:.*%[%-Wmissing%-wait%]", assemble("gfx950", source, "-Wall").stderr)
  end)
end)

describe("the checker", function()
  it("reads on after an unknown opcode, and takes none of its words for an instruction", function()
    local source = ".long 0xd3ff0000, 0xbf810000\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm"
    assert.matches("in.s:3:.*%[%-Wmissing%-wait%]", assemble("gfx900", source, "-Wall").stderr)
  end)
end)
