-- A slice of `make exhaustion`.

local jobs = require "tests.exhaustion.jobs"
local sweep = require "tests.exhaustion.sweep"

local function assert_clean(outputs, kind, most)
  local chosen = {}
  for _, job in ipairs(jobs) do
    chosen[#chosen + 1] = outputs[job.output] and job or nil
  end
  local faults, failed = sweep.run(chosen, kind, most)
  assert.same({}, faults)
  assert.is_true(failed > 0)
end

describe("a full disk", function()
  it("leaves the earlier code object, at whichever step of writing it or its depfile", function()
    assert_clean({ ["kernel.hsaco"] = true }, "write")
  end)
end)

describe("a lack of memory #starved", function()
  it("is not taken for a fault in the metadata, which the disassembler would then list as data", function()
    assert_clean({ ["kernel.hsaco"] = true, ["back.s"] = true }, "allocation", 4)
  end)

  it("is reported from a script, and leaves the library's assembler fit for use", function()
    assert_clean({ ["library.o"] = true }, "allocation", 4)
  end)
end)
