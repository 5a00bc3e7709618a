local command = require "tests.support.command"
local isa = require "tests.support.isa"

describe("a SOP2 instruction", function()
  it("has the opcode of its generation", function()
    isa.encodes("bonaire", { { "s_and_b32 s5, s1, s2", "87050201" } })
    isa.encodes("tonga", { { "s_and_b32 s5, s1, s2", "86050201" } })
    isa.encodes("gfx1030", { { "s_and_b32 s5, s1, s2", "87050201" } })
    isa.encodes("gfx11-generic", { { "s_and_b32 s5, s1, s2", "8b050201" } })
  end)

  it("answers to its old name after a rename, and is printed with the new one", function()
    isa.encodes("gfx1200", { { "s_addc_u32 s0, s1, s2", "82000201", "s_add_co_ci_u32 s0, s1, s2" } })
  end)

  it("takes ranges, lists and special registers", function()
    isa.encodes("gfx900", {
      { "s_or_b64 s[2:3], vcc, exec", "87827e6a" },
      { "s_or_b64 [s2, s3], [vcc_lo, vcc_hi], ttmp[2:3]", "87826e6a", "s_or_b64 s[2:3], vcc, ttmp[2:3]" },
      { "s_or_b32 s[1+1] m0 scc", "8702fd7c", "s_or_b32 s2, m0, src_scc" },
    })
    isa.encodes("gfx1100", { { "s_or_b32 null, m0, s105", "8c7c697d" } })
  end)

  it("makes an inline constant of a number where there is one, and else a literal", function()
    isa.encodes("gfx900", {
      { "s_or_b32 s0, 64, -16", "8700d0c0" },
      { "s_or_b32 s0, 0xffffffff, 0x3f800000", "8700f2c1", "s_or_b32 s0, -1, 1.0" },
      { "s_or_b32 s0, 65, 65", "8700ffff 00000041", "s_or_b32 s0, 0x41, 0x41" },
      { "s_or_b32 s0, s0, 1.5", "8700ff00 3fc00000", "s_or_b32 s0, s0, 0x3fc00000" },
      { "s_or_b32 s0, s0, lit(0x1)", "8700ff00 00000001" },
      { "s_or_b32 s0, s0, 0.15915494", "8700f800" },
    })
    isa.encodes("gfx700", { { "s_or_b32 s0, s0, 0.15915494", "8800ff00 3e22f983", "s_or_b32 s0, s0, 0x3e22f983" } })
    isa.encodes("gfx1150", { { "s_add_f16 s0, 1.0, 0.1", "a480fff2 00002e66", "s_add_f16 s0, 1.0, 0x2e66" } })
  end)

  it("has a 64-bit literal on gfx1250 where 32 bits would not do", function()
    isa.encodes("gfx1250", {
      { "s_and_b64 s[0:1], s[0:1], 0x7fffffff", "8b80ff00 7fffffff" },
      { "s_and_b64 s[0:1], s[0:1], 0x80000000", "8b80fe00 80000000 00000000" },
      { "s_and_b64 s[0:1], s[0:1], lit64(0x1)", "8b80fe00 00000001 00000000" },
    })
  end)

  it("makes a literal of a distance between labels, however small", function()
    assert.equal("000080bf01ff008004000000", command.hex "a: s_nop 0\nb: s_add_u32 s0, s1, b - a\n")
  end)

  it("reads off as a symbol, since it takes no such operand", function()
    assert.equal("01840080", command.hex "off = 4\ns_add_u32 s0, s1, off\n")
  end)

  it("warns of a literal whose extension changes its sign", function()
    local result = command.assemble "s_and_b64 s[0:1], s[0:1], -17\n"
    assert.equal(0, result.status)
    assert.matches("warning: the literal has 32 bits, so s_and_b64 reads -17 as 4294967279", result.stderr, 1, true)
  end)

  it("is refused with the value, the rule and the mend", function()
    isa.refuses("gfx900", {
      { "s_and_b64 s[0:1], s2, 0", "s2 has 32 bits, but ssrc0 of s_and_b64 has 64, as s[2:3] does" },
      { "s_and_b64 s[1:2], 0, 0", "s[1:2] must start at a multiple of 2 on gfx900, as s[0:1] or s[2:3] does" },
      { "s_and_b32 s102, 0, 0", "s102 is out of range: the last on gfx900 is s101" },
      { "s_and_b32 s0, v1, 0", "ssrc0 of s_and_b32 must be an SGPR or a number, not v1" },
      { "s_and_b32 src_scc, 0, 0", "sdst of s_and_b32 must be an SGPR, not src_scc" },
      { "s_and_b32 null, 0, 0", "gfx900 has no null" },
      { "s_and_b32 s0, 0", "s_and_b32 takes 3 operands, not 2" },
      { "s_and_b32 s0, 0, 1 << 32", "4294967296 (0x100000000) does not fit in 32 bits" },
      { "s_and_b32 s0, 0, 1e40", "1e+40 is too large or too small for f32" },
      {
        "s_and_b32 s0, 100, 200",
        "an instruction has room for one literal, and this has two, 0x64 and 0xc8; put one in a register",
      },
      { "s_and_b64 [s0, s2], 0, 0", "expected the single register that follows s0" },
      { "s_add_f32 s0, 0, 0", "gfx900 has no s_add_f32; it is on gfx1150 to gfx1251" },
      { "s_adn_b32 s0, 0, 0", "unknown instruction 's_adn_b32'; did you mean 's_and_b32'?" },
    })
  end)
end)
