-- A slice of `make exhaustion`.

local command = require "tests.support.command"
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

  it("is noticed by all that goes to standard output", function()
    for _, flags in ipairs { "-help", "-version", "-mcpu=help", "-Whelp", "info", "-mcpu=gfx900 in.s -o in.o" } do
      local run = command.run(flags .. " >/dev/full", { ["in.s"] = '.print "text"', ["in.o"] = "earlier" })
      assert.matches("error: cannot write '<stdout>': No space left on device", run.stderr, 1, true)
      assert.same({ 1, "earlier" }, { run.status, run.files["in.o"] })
    end
  end)
end)

describe("a lack of memory #starved", function()
  it("is not taken for a fault in the metadata, which the disassembler would then list as data", function()
    assert_clean({ ["kernel.hsaco"] = true, ["back.s"] = true }, "allocation", 4)
  end)

  it("is not taken for a line to refuse, a file that is no object, or a step to draw again", function()
    assert_clean({ ["updated.s"] = true, ["kernel.o"] = true, ["linked.hsaco"] = true }, "allocation", 20)
    assert_clean({ ["gfx900-1.json"] = true }, "allocation", 4)
  end)

  it("is reported from a script, and leaves the library's assembler fit for use", function()
    assert_clean({ ["library.o"] = true }, "allocation", 4)
  end)
end)
