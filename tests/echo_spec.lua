local command = require "tests.support.command"

describe("a line that a long source repeats", function()
  local padding = ("; " .. ("x"):rep(100) .. "\n"):rep(1500)

  it("has the same code each time", function()
    assert.equal(("01820080"):rep(3), command.hex(padding .. ("s_add_u32 s0, s1, 2\n"):rep(3)))
  end)

  it("follows the symbols that it names", function()
    local line = "s_add_u32 s0, s[n], n\n"
    assert.equal("0181008002820080", command.hex(padding .. "n = 1\n" .. line .. "n = 2\n" .. line))
  end)

  it("follows the current address", function()
    local line = "s_add_u32 s0, s1, . - a\n"
    assert.equal("01ff00800000000001ff008008000000", command.hex(padding .. "a:\n" .. line .. line))
  end)

  it("becomes a macro call once a macro has its name", function()
    local line = "s_mov_b32 s0, 1\n"
    assert.equal("810080be07", command.hex(padding .. line .. ".macro s_mov_b32 a, b\n.byte 7\n.endm\n" .. line))
  end)

  it("draws its warning each time", function()
    local result = command.assemble(padding .. ("s_mov_b64 s[0:1], -17\n"):rep(2), "-filetype=null")
    assert.equal(2, select(2, result.stderr:gsub("warning:", "")))
  end)
end)
