local command = require "tests.support.command"

-- Prints how many findings the stream of `lines` has, how many of them are precautions, and what is left after mending.
local MEND = [[
local function mend(lines)
  local stream, mended = capture(asm, table.concat(lines, "\n")), {}
  local found, at, precautions = check(stream), 1, 0
  for i, item in ipairs(stream) do
    while found[at] and found[at].index == i do
      local items = capture(asm, found[at].mend)
      table.move(items, 1, #items, #mended + 1, mended)
      precautions = precautions + (found[at].message:find "too many paths" and 1 or 0)
      at = at + 1
    end
    mended[#mended + 1] = item
  end
  print(#found, precautions, #check(mended))
end
]]

local function mend(cpu, script)
  local run = command.run("-filetype=null g.lua -mcpu=" .. cpu, { ["g.lua"] = MEND .. script })
  assert(run.status == 0, run.stderr)
  local found, precautions, left = (run.stdout .. run.stderr):match "^(%d+)%s+(%d+)%s+(%d+)\n$"
  return tonumber(found), tonumber(precautions), tonumber(left)
end

describe("check on a stream", function()
  it("finds a hazard on a path that joins a loop", function()
    local script = [[mend {
      "v_mov_b32 v0, s2", "s_branch start",
      "again:", "s_cbranch_vccz again", "s_cbranch_execz again",
      "use:", "s_mov_b32 s3, s2", "s_endpgm",
      "start:", "s_mov_b32 s2, 0", "s_branch use" }]]
    assert.same({ 1, 0, 0 }, { mend("gfx1201", script) })
  end)

  it("gives a mend for a hazard that needs no wait of its own", function()
    local script = [[mend { "ds_read_b32 v0, v1", "v_cmpx_eq_u32 v2, v3", "v_permlane16_b32 v4, v5, s0, s1" }]]
    -- On gfx1010 the write of EXEC under the load is a hazard too.
    for cpu, count in pairs { gfx1010 = 2, gfx1100 = 1, ["gfx1201 -mattr=+wavefrontsize64"] = 1 } do
      assert.same({ count, 0, 0 }, { mend(cpu, script) })
    end
  end)

  it("waits for everything where a tangle has too many paths to follow", function()
    local script = [[
      math.randomseed(1)
      local lines = {}
      for i = 1, 4000 do
        local load = i % 2 == 0 and "global_load_dword v%d, v[0:1], off" or "ds_read_b32 v%d, v0"
        local register = 2 * math.random(120) + i % 2
        lines[i] = ("l%d:\n" .. load .. "\ns_cbranch_vccz l%d"):format(i, register, math.random(4000))
      end
      mend(lines)]]
    local _, precautions, left = mend("gfx900", script)
    assert.is_true(precautions > 0)
    assert.equal(0, left)
  end)
end)
