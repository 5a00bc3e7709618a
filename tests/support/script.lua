-- Running scripts, for their specs and those of the stdlib.

local assert = require "luassert"
local command = require "tests.support.command"

local script = {}

---Runs tideasm among the files, for gfx900 unless the arguments say otherwise. Beside its status and output, the result
---has the `instructions` of its listing, and the FILE:LINE of each error as `error_places`.
function script.run(files, arguments)
  local run = command.run("-mcpu=gfx900 " .. arguments, files)
  run.instructions, run.error_places = {}, {}
  for line in run.stdout:gmatch "[^\n]+" do
    run.instructions[#run.instructions + 1] = line:match "^%s+(%l[^;]-)%s*;"
  end
  for line in run.stderr:gmatch "[^\n]+" do
    run.error_places[#run.error_places + 1] = line:match "^(%S+:%d+):%d+: error"
  end
  return run
end

function script.generate(source, flags)
  return script.run({ ["main.lua"] = source }, "-show-encoding main.lua " .. (flags or ""))
end

function script.assemble(source, flags)
  return script.run({ ["main.s"] = source }, "-show-encoding main.s " .. (flags or ""))
end

function script.emits(instructions, source, flags)
  local run = script.generate(source, flags)
  assert.equal("", run.stderr)
  assert.same(instructions, run.instructions)
end

---Asserts that a generator of one line gives just one error, at that line.
function script.refuses(message, source)
  local run = script.generate(source)
  assert.matches(message, run.stderr:match "[^\n]*", 1, true)
  assert.same({ "main.lua:1" }, run.error_places)
  assert.equal(1, run.status)
end

return script
