local command = require "tests.support.command"

-- Prints the fix-its for a stream. With them put in, it must need no more.
local SCRIPT = [[
outside = place(label "outside")
local stream = capture(asm, %q)
local NAMES, added = { "hazard", "possible-hazard" }, 0
for _, found in ipairs(check(stream, NAMES)) do
  print(found.index, found.mend)
  for _, item in ipairs(capture(asm, found.mend)) do
    table.insert(stream, found.index + added, item)
    added = added + 1
  end
end
local left = check(stream, NAMES)[1]
assert(not left, left and left.message)
]]

local function fixits(cpu, text)
  local run = command.run("-filetype=null g.lua -mcpu=" .. cpu, { ["g.lua"] = SCRIPT:format((text:gsub("|", "\n"))) })
  assert(run.status == 0, run.stderr)
  return ((run.stdout .. run.stderr):gsub("%s+", " "):gsub(" $", ""))
end

local CALL = "s_swappc_b64 s[30:31], s[2:3]"

describe("check on a stream", function()
  it("ends a hazard before control leaves for an unknown place", function()
    for _, exit in ipairs { "s_setpc_b64 s[2:3]", CALL, "s_cbranch_scc0 outside" } do
      assert.equal("2 s_nop 3", fixits("gfx900", "v_readfirstlane_b32 s0, v0 |" .. exit))
      assert.equal("", fixits("gfx900", "v_readfirstlane_b32 s0, v0 | s_nop 3 |" .. exit))
      assert.equal("2 s_waitcnt_depctr 0x0fff", fixits("gfx1100", "v_rcp_f32 v0, v0 |" .. exit):match "^2 %S+ %S+")
    end
  end)

  it("assumes the worst of its own code where paths meet before such a jump", function()
    local text = "v_readfirstlane_b32 s0, v0 | s_branch there | s_nop 7 | there: s_setpc_b64 s[2:3]"
    assert.equal("5 s_nop 3", fixits("gfx900", text))
  end)

  it("assumes the worst of what a call has run", function()
    assert.equal("2 s_nop 3", fixits("gfx900", CALL .. "| v_mov_b32 v1, v0 row_shr:1"))
    assert.equal("", fixits("gfx900", CALL .. "| s_mov_b32 s0, 0 | s_endpgm"))
    assert.matches("^2 s_nop 15 s_nop %d$", fixits("gfx950", CALL .. "| v_mov_b32 v1, v0"))
  end)

  it("takes an indexed register for any", function()
    assert.equal("2 s_nop 1", fixits("gfx803", "v_movreld_b32 v0, v1 | v_mov_b32 v3, v2 row_shr:1"))
    local text = "s_set_gpr_idx_on s0, gpr_idx(DST) | v_mov_b32 v0, v1 | s_set_gpr_idx_off | v_mov_b32 v3, v2 row_shr:1"
    assert.equal("3 s_nop 0", fixits("gfx900", text))
  end)

  for _, cpu in ipairs { "gfx600", "gfx803", "gfx908", "gfx942", "gfx1010", "gfx1100", "gfx1201", "gfx1250" } do
    it("has fix-its around calls that need no more on " .. cpu, function()
      local work = "v_rcp_f32 v0, v0 | v_readfirstlane_b32 s0, v0 | ds_write_b32 v0, v1 | s_add_u32 s1, s0, exec_lo |"
      fixits(
        cpu,
        (work .. CALL .. "|"):rep(2) .. CALL .. "| again:" .. work .. "s_cbranch_scc0 again | s_setpc_b64 s[2:3]"
      )
    end)
  end
end)

describe("a search that is cut short", function()
  local FAR = "v_rcp_f32 v0, v0 |" .. ("s_mov_b32 s0, 0 |"):rep(200) .. "v_mov_b32 v1, v0 | v_mov_b32 v2, v0"

  it("gets its fix-it in a stream", function()
    assert.equal("202 s_waitcnt_depctr 0x0fff", fixits("gfx1100", FAR))
  end)

  it("is named by tideasm check", function()
    local run = command.run("check -mcpu=gfx1100 in.s", { ["in.s"] = FAR:gsub("|", "\n") })
    assert.matches("^in.s:202:%d+: note: left unchecked: ", run.stderr)
    assert.matches("unchecked: long-search", run.stdout, 1, true)
  end)

  it("is named for the waits of a tangle too", function()
    local lines = {}
    math.randomseed(1)
    for i = 1, 4000 do
      local load = i % 2 == 0 and "global_load_dword v%d, v[0:1], off" or "ds_read_b32 v%d, v0"
      lines[i] = ("l%d: " .. load .. "\ns_cbranch_vccz l%d"):format(i, 2 * math.random(120) + i % 2, math.random(4000))
    end
    local run = command.run("check -mcpu=gfx900 in.s", { ["in.s"] = table.concat(lines, "\n") })
    assert.matches("unchecked: many-paths", run.stdout, 1, true)
  end)
end)
