local command = require "tests.support.command"
local isa = require "tests.support.isa"

describe("a dual instruction", function()
  it("has both halves in two words, and one literal after them", function()
    isa.encodes("gfx1100", {
      { "v_dual_mul_f32 v0, s1, v2 :: v_dual_mul_f32 v3, s4, v5", "c8c60401 00020a04" },
      { "v_dual_add_f32 v5, 0x1234, v2 :: v_dual_fmaak_f32 v6, v3, v1, 0x1234", "c90204ff 05060303 00001234" },
    })
  end)

  it("takes VOPD3 only where VOPD will not do", function()
    isa.encodes("gfx1250", {
      { "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v1, v1, v2", "c9080501 00000501" },
      { "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v2, v6, v7", "cf104101 00020106 02000700" },
      { "v_dual_add_f32 v0, v1, v2 :: v_dual_add_f32 v5, v6, -v7", "cf104101 00022106 05000700" },
      { "v_dual_mov_b32 v0, v1 :: v_dual_bitop2_b32 v1, v6, v2 bitop3:0x81", "cf212101 00000106 01810200" },
    })
  end)

  it("takes symbols in either half, defined before or after", function()
    local pair = "v_dual_mov_b32 v0, early :: v_dual_mov_b32 v1, late\n"
    assert.equal("810010caff000000e8030000", command.hex("early = 1\n" .. pair .. "late = 1000\n", "-mcpu=gfx1100"))
  end)

  it("lets two moves share a bank from gfx12 on", function()
    local line = "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v5"
    isa.encodes("gfx1200", { { line, "ca100101 00000105" } })
    isa.refuses("gfx1100", {
      { line, "the halves read v1 and v5 as src0, and these share a VGPR bank; their numbers must differ modulo 4" },
    })
  end)

  it("refuses the bank conflict that llvm-mc overlooks", function()
    local line = "v_dual_dot2acc_f32_bf16 v0, src_scc, v48 :: v_dual_subrev_f32 v1, s0, v0"
    assert.matches("v48 and v0 as src1, and these share a VGPR bank", command.errors(line, "-mcpu=gfx1250"))
  end)

  it("says which rule the pair breaks", function()
    isa.refuses("gfx1100", {
      {
        "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2",
        "the destinations v0 and v2 are both even; one must be even and one odd",
      },
      {
        "v_dual_mov_b32 v0, 100 :: v_dual_mov_b32 v1, 101",
        "the pair has room for one literal, and this has two, 0x64 and 0x65; put one in a register",
      },
      {
        "v_dual_cndmask_b32 v0, s1, v2 :: v_dual_mov_b32 v1, s2",
        "the constant bus carries two scalars for both halves, and s2 is a third, with the lane mask in vcc_lo; "
          .. "put one in a VGPR",
      },
      { "v_dual_and_b32 v0, v1, v2 :: v_dual_mov_b32 v1, 0", "v_dual_and_b32 cannot stand before '::' on gfx1100" },
      { "v_dual_mov_b32 v0, v1", "v_dual_mov_b32 is half of an instruction; join two halves with '::'" },
      { "v_dual_mov_b32 v0, v1 ::", "expected a v_dual instruction after '::'" },
    })
    isa.refuses("gfx1100 -mattr=+wavefrontsize64", {
      { "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0", "dual instructions need wave32, and this is wave64" },
    })
  end)

  it("is read back with the low bit of Y's destination", function()
    local text = "v_dual_mul_f32 v0, s1, v2 :: v_dual_fmaak_f32 v3, v4, v5, 0x1234"
    local lines = "tideasm -mcpu=gfx1100 in.s -o in.bin && tideasm disasm -mcpu=gfx1100 in.bin"
    assert.matches(text, command.shell(lines, { ["in.s"] = text }).stdout, 1, true)
  end)
end)
