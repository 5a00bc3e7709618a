local memory = require "tests.support.memory"
local refuses = memory.refuses

local function run(lines)
  return memory.run("gfx950", lines, { 5 }, { lanes = 4, prologue = "" })
end

describe("VSKIP", function()
  it("skips the vector instructions, and no others", function()
    local result = run [[v1 = 1; s_setvskip 4, 2; v1 = 2; ds_write_b32 v9, v9; global_load_dword v1, v[8:9], off
      s4 = 3; s_getreg_b32 s5, hwreg(HW_REG_MODE, 28, 1); s_setvskip 4, 1; v2 = v1]]
    assert.same({ 1, 3, 1 }, { result.v(2), result.s(4), result.s(5) })
  end)

  it("is a bit of MODE until gfx10", function()
    local lines = "v1 = 1; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1; v1 = 2"
    assert.equal(1, run(lines).v(1))
    refuses("which gfx1030 lacks", memory.run, "gfx1030", lines)
  end)
end)

describe("a fork", function()
  -- Each side notes its number and its turn in v1.
  local SIDES = [[s8 = 0; s9 = 0; s_mov_b64 vcc, %d; %s; s_add_u32 s9, s9, 1; v_add_u32 v1, s9, 10; s_branch 2f
    1: s_add_u32 s9, s9, 1; v_add_u32 v1, s9, 20; 2: s_cbranch_join s8]]

  it("runs the side with fewer lanes first, and the other from the join", function()
    local FAR = "s_getpc_b64 s[10:11]; 0: s_add_u32 s10, s10, 1f - 0b; s_cbranch_g_fork vcc, s[10:11]"
    for _, fork in ipairs { "s_cbranch_i_fork vcc, 1f", FAR } do
      for mask, wanted in pairs {
        [0] = { 11, 11, 11, 11 },
        [3] = { 21, 21, 12, 12 },
        [7] = { 22, 22, 22, 11 },
        [15] = { 21, 21, 21, 21 },
      } do
        assert.same(wanted, run(SIDES:format(mask, fork)).lanes(1))
      end
    end
  end)

  it("cannot be joined if there was none", function()
    refuses("stack of forks is empty", run, "s8 = 1; s_cbranch_join s8")
  end)
end)
