local command = require "tests.support.command"
local isa = require "tests.support.isa"

describe("a scalar instruction", function()
  it("has the opcode and the name of its generation", function()
    isa.encodes("gfx600", { { "s_andn2_saveexec_b64 s[0:1], vcc", "be80276a" } })
    isa.encodes("gfx900", { { "s_andn2_saveexec_b64 s[0:1], vcc", "be80236a" }, { "s_cmp_lg_u32 s1, 0", "bf078001" } })
    isa.encodes(
      "gfx1100",
      { { "s_andn2_saveexec_b64 s[0:1], vcc", "be80316a", "s_and_not1_saveexec_b64 s[0:1], vcc" } }
    )
  end)

  it("takes a 16-bit immediate with a sign only where the hardware extends it", function()
    isa.encodes("gfx900", { { "s_movk_i32 s0, -1", "b000ffff", "s_movk_i32 s0, 0xffff" } })
    isa.refuses("gfx900", {
      { "s_cmpk_eq_u32 s0, -1", "-1 does not fit in 16 bits (0 to 65535)" },
      { "s_nop 0x10000", "65536 does not fit in 16 bits (-32768 to 65535)" },
    })
  end)

  it("holds a float for an f16 to its range", function()
    isa.refuses("gfx1150", { { "s_cmp_eq_f16 1e10, s1", "1e+10 is too large or too small for f16" } })
  end)

  it("names bits of a hardware register", function()
    isa.encodes("gfx900", {
      { "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 3)", "b8801081" },
      { "s_getreg_b32 s0, {size: 3, offset: 2, id: 1}", "b8801081", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 3)" },
      { "s_setreg_imm32_b32 hwreg(53), 0x1234", "ba00f835 00001234" },
    })
    isa.refuses("gfx900", {
      { "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1)", "gfx900 has no HW_REG_HW_ID1" },
      { "s_getreg_b32 s0, hwreg(HW_REG_MOED)", "unknown name 'HW_REG_MOED'; did you mean 'HW_REG_MODE'?" },
      { "s_getreg_b32 s0, hwreg(1, 0, 33)", "size 33 is out of range (1 to 32 on gfx900)" },
      { "s_setreg_imm32_b32 hwreg(1), 1.0", "imm32 of s_setreg_imm32_b32 must be an integer, not 1" },
    })
  end)

  it("checks a message that is given by name, and only the size of one given by number", function()
    isa.encodes("gfx900", {
      { "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 1)", "bf900112" },
      { "s_sendmsg sendmsg(15, 7, 3)", "bf90037f" },
      { "s_sendmsg 0x81", "bf900081", "s_sendmsg 129" },
    })
    isa.refuses("gfx900", {
      { "s_sendmsg sendmsg(MSG_GS)", "MSG_GS needs an operation after it" },
      { "s_sendmsg sendmsg(MSG_INTERRUPT, 0)", "MSG_INTERRUPT takes no operation" },
      { "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP, 0)", "GS_OP_NOP takes no stream" },
    })
  end)

  it("reads and prints index modes, delays, dependency counters and versions", function()
    isa.encodes("gfx900", { { "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", "bf110900" } })
    isa.encodes("gfx1100", {
      { "s_delay_alu instid0(SALU_CYCLE_3) | instskip(SKIP_4) | instid1(FMA_ACCUM_CYCLE_1)", "bf87045b" },
      { "s_delay_alu 0x800", "bf870800" },
      { "s_waitcnt_depctr depctr_va_vdst(0)", "bf880f9f" },
      { "s_version UC_VERSION_GFX11 | UC_VERSION_W32_BIT", "b0804006", "s_version 0x4006" },
    })
    isa.refuses("gfx1100", {
      { "s_delay_alu instid0(VALU_DEP_1) | instid0(VALU_DEP_2)", "instid0 is named twice" },
      { "s_delay_alu instid(VALU_DEP_1)", "expected instid0, instskip or instid1" },
    })
  end)
end)

describe("a scalar load", function()
  it("takes a number, a register or both as its offset", function()
    isa.encodes("gfx700", {
      { "s_load_dword s1, s[2:3], 0x0", "c0008300" },
      { "s_load_dword s1, s[2:3], 0x100", "c00082ff 00000100" },
      { "s_load_dword s1, s[2:3], s4", "c0008204" },
    })
    isa.encodes("gfx900", {
      { "s_load_dword s1, s[2:3], -0x1", "c0020041 001fffff" },
      { "s_load_dword s1, s[2:3], s4", "c0000041 00000004" },
      { "s_load_dword s1, s[2:3], s4 offset:0x0", "c0024041 08000000" },
    })
    isa.encodes("gfx1100", { { "s_load_b32 s1, s[2:3] glc", "f4004041 f8000000", "s_load_b32 s1, s[2:3], 0x0 glc" } })
  end)

  it("has a signed offset from a pointer, and an unsigned one into a buffer", function()
    isa.refuses("gfx900", {
      { "s_load_dword s1, s[2:3], 0x100000", "1048576 does not fit in 21 bits (-1048576 to 1048575)" },
      { "s_buffer_load_dword s1, s[4:7], -4", "-4 does not fit in 20 bits (0 to 1048575)" },
    })
  end)
end)

describe("a branch", function()
  it("reaches a label before or after it", function()
    local source = "back: s_cbranch_scc1 ahead\ns_call_b64 s[0:1], back\nahead: s_branch ahead\n"
    local result = command.assemble(source, "-filetype=bin")
    assert.same({ 0xbf850001, 0xba80fffe, 0xbf82ffff, 13 }, { ("<I4I4I4"):unpack(result.stdout) })
  end)

  it("is listed with placeholders for its label", function()
    local result = command.assemble("loop: s_branch loop\n", "-show-encoding")
    assert.matches("s_branch loop +; encoding: %[A,A,0x82,0xbf%]", result.stdout)
  end)

  it("refuses a target that it cannot reach", function()
    assert.matches("32768 words away", command.errors "s_branch far\n.rept 32768\ns_nop 0\n.endr\nfar:\n")
    assert.matches("no multiple of 4", command.errors "s_branch odd\n.byte 0\nodd:\n")
    assert.matches("a label alone", command.errors "here: s_branch here + 4\n")
    assert.matches("'nowhere'", command.errors "s_branch nowhere\n")
  end)
end)
