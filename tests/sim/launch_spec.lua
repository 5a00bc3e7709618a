local sim = require "tests.support.sim"

describe("a wave at its start", function()
  it("has its work-items' ids, and only their lanes on", function()
    local result = sim.lines("gfx900", "s_nop 0", { group_size = 70 })
    assert.same({ 0x3f, 69, 4 }, { result.exec, result.v(0, 5), result.steps })
  end)
end)
