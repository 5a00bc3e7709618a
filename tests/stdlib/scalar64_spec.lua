local script = require "tests.support.script"

local PRELUDE = "local scalar64 = require 'tideasm.scalar64' "

-- Runs the listed instructions on scalar registers, by the manual's definitions.
local function execute(instructions, registers)
  local scc = 0
  local function carry(result)
    scc = result >> 32 ~= 0 and 1 or 0
    return result
  end
  -- stylua: ignore
  local operations = {
    s_add_u32 = function(x, y) return carry(x + y) end,
    s_addc_u32 = function(x, y) return carry(x + y + scc) end,
    s_sub_u32 = function(x, y) return carry(x - y) end,
    s_subb_u32 = function(x, y) return carry(x - y - scc) end,
    s_mul_i32 = function(x, y) return x * y end,
    s_mul_hi_u32 = function(x, y) return x * y >> 32 end,
  }
  local function read(operand)
    return (registers[operand] or tonumber(operand)) & 0xffffffff
  end
  for _, instruction in ipairs(instructions) do
    local mnemonic, destination, x, y = instruction:match "^(%S+) (%S+), (%S+), (%S+)$"
    registers[destination] = operations[mnemonic](read(x), read(y)) & 0xffffffff
  end
  return registers.s1 << 32 | registers.s0
end

describe("tideasm.scalar64", function()
  local edges = { 0, 1, -1, 0xffffffff, 0x100000000, 0x80000000, math.maxinteger, math.mininteger, 0x123456789abcdef }

  it("adds and subtracts as Lua's integers do", function()
    for _, y in ipairs(edges) do
      local sum = script.generate(PRELUDE .. ("scalar64.add(s(0, 1), s(0, 1), 0x%x)"):format(y))
      local difference = script.generate(PRELUDE .. ("scalar64.sub(s(0, 1), 0x%x, s(3, 4))"):format(y))
      for _, x in ipairs(edges) do
        assert.equal(x + y, execute(sum.instructions, { s0 = x, s1 = x >> 32 }))
        assert.equal(y - x, execute(difference.instructions, { s3 = x, s4 = x >> 32 }))
      end
    end
  end)

  it("multiplies into a pair that holds either source", function()
    for _, x in ipairs { "s0", "s1", "s2" } do
      local run = script.generate(PRELUDE .. ("scalar64.mul_wide(s(0, 1), s[%s], s[3])"):format(x:sub(2)))
      assert.equal(0xfedcba98 * 0xffffffff, execute(run.instructions, { [x] = 0xfedcba98, s3 = 0xffffffff }))
    end
  end)

  it("refuses what would give a wrong answer", function()
    script.refuses("would overwrite s1", PRELUDE .. "scalar64.add(s(1, 2), s(0, 1), 1)")
    script.refuses("would overwrite s0", PRELUDE .. "scalar64.mul_wide(s(0, 1), s[0], s[1])")
    script.refuses("or an integer, not s2", PRELUDE .. "scalar64.add(s(0, 1), s[2], 1)")
    script.refuses("or an integer, not 4.0", PRELUDE .. "scalar64.add(s(0, 1), s(0, 1), 8 / 2)")
    script.refuses("writes a pair of scalar registers, not v[0:1]", PRELUDE .. "scalar64.sub(v(0, 1), 1, 1)")
  end)

  it("serves text, is safe to include twice, and reports at the user's line", function()
    local include = '.include "tideasm/scalar64.inc"\n'
    local run = script.assemble(include .. include .. "sub64 vcc, s[2:3], 1 << 32\nadd64 s0, 1, 1")
    assert.same({ "s_sub_u32 vcc_lo, s2, 0", "s_subb_u32 vcc_hi, s3, 1" }, run.instructions)
    assert.same({ "main.s:4" }, run.error_places)
  end)
end)
