local command = require "tests.support.command"

-- The second round reads what the first has loaded.
local LOOP = "top: v_mov_b32 v2, v1\nglobal_load_dword v1, v[4:5], off\ns_cbranch_scc1 top\ns_endpgm\n"
local SKIP = "v_readfirstlane_b32 s0, v0\ns_branch on\ns_nop 7\non: v_readlane_b32 s1, v0, s0\ns_endpgm\n"

for kind, line in pairs {
  ["a source"] = "tideasm check -mcpu=gfx900 in.s",
  ["an object"] = "tideasm -mcpu=gfx900 in.s -o in.o && tideasm check in.o",
} do
  local function report(source)
    return command.shell(line, { ["in.s"] = source }).stderr
  end

  describe("in " .. kind .. ", a branch", function()
    it("to a global label is followed, backwards and forwards", function()
      local loop, skip = report(LOOP .. ".globl top"), report(SKIP .. ".globl on")
      assert.matches("[-Wmissing-wait]", loop, 1, true)
      assert.matches("[-Whazard]", skip, 1, true)
      assert.not_matches("unchecked", loop .. skip)
    end)

    it("to a weak label is left unchecked, as another object may replace that", function()
      local found = report(LOOP .. ".weak top")
      assert.matches("left unchecked: the waits and hazards across this branch", found, 1, true)
      assert.not_matches("missing-wait", found, 1, true)
    end)
  end)
end
