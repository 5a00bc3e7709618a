-- A command that is interrupted while it writes.

local command = require "tests.support.command"

-- The command takes the place of the shell, whose child signals it once the temporary file is there.
local INTERRUPTED = [[
sh -c '%s
(until ls .tideasm-* > /dev/null 2>&1 || ! kill -0 $$; do sleep 0.01; done; kill -%s $$) &
exec tideasm gen -mcpu=gfx942 -o out.s'
]]

describe("an interrupt", function()
  for name, number in pairs { HUP = 1, INT = 2, TERM = 15 } do
    it("by SIG" .. name .. " leaves the earlier output and no other file", function()
      local line = INTERRUPTED:format("", name):gsub("exec", "exec env --default-signal")
      local run = command.shell(line, { ["out.s"] = "earlier" })
      assert.same({ 128 + number, { ["out.s"] = "earlier" } }, { run.status, run.files })
    end)
  end

  it("that the parent ignores stays ignored", function()
    local run = command.shell(INTERRUPTED:format('trap "" HUP', "HUP"):gsub("out.s", '%0 "v_add*"') .. "ls -A")
    assert.same({ 0, "out.s\n" }, { run.status, run.stdout })
  end)
end)
