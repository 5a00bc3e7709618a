local command = require "tests.support.command"

-- The slow loop lets the scouts finish before the reader comes to their lines. An included file is read without them.
local DELAY = ".lua\nfor _ = 1, 3e6 do end\n.endlua\n"

local function plain(count, line_end)
  local lines = {}
  for i = 1, count do
    lines[i] = ("    s_add_u32 s%d, s%d, %d%s"):format(i % 50, i % 7, i, i % 9 == 0 and " ; a comment" or "")
  end
  return table.concat(lines, line_end or "\n") .. "\n"
end

local function expect_as_included(source)
  local files = { ["ahead.s"] = DELAY .. source, ["long.s"] = source, ["outer.s"] = '.include "long.s"\n' }
  local ahead, included =
    command.run("-mcpu=gfx900 -filetype=bin ahead.s", files), command.run("-mcpu=gfx900 -filetype=bin outer.s", files)
  assert.same({ "", "" }, { ahead.stderr, included.stderr })
  assert.is_true(#ahead.stdout > 0 and ahead.stdout == included.stdout)
end

describe("a source that is long enough to be assembled ahead", function()
  local long = plain(10000)

  it("skips what lies in comments, dead branches and macro bodies", function()
    local hidden = "/*\n%s*/ s_nop 1\n.if 0\n%s.endif\n.macro m\n%s.endm\ns_nop /*\n*/ 2\n"
    expect_as_included(
      long .. hidden:format(plain(900), plain(900), plain(900)) .. plain(50, "\r\n") .. plain(50, "\r")
    )
  end)

  it("follows symbols, sections and macros with the name of an instruction", function()
    local changes = "n = 5\ns_mov_b32 s0, n\n.data\n.long 0\n.text\n.macro s_add_u32 a, b, c\n.byte 7\n.endm\n"
    expect_as_included(long .. changes .. plain(10))
  end)

  it("gives the warnings on suspect operands and alignment", function()
    local run = command.assemble(DELAY .. long .. "s_lshl_b32 s0, s1, 32\n.byte 0\ns_nop 0\n", "-filetype=null")
    assert.matches("in.s:10004:.*masked%-count.*in.s:10006:.*unaligned", run.stderr)
  end)

  it("counts the registers that have been named so far", function()
    local count = ".long .amdgcn.next_free_vgpr\n"
    local source = "v_mov_b32 v9, 0\n"
      .. count
      .. ".amdgcn.next_free_vgpr = 0\nv_mov_b32 v4, 0\n"
      .. count
      .. "v_mov_b32 v99, 0\n"
    assert.equal("8002127e0a0000008002087e050000008002c67e", command.hex(DELAY .. long .. source):sub(-40))
  end)

  it("reports errors and warnings at their lines", function()
    local result =
      command.assemble(DELAY .. long .. "s_nop 1, 2\ns_nop 0\ns_mov_b64 s[0:1], -17\n.bss\ns_nop 0\n", "-filetype=null")
    assert.matches("^in.s:10004:%d+: error.*\nin.s:10006:%d+: warning.*\nin.s:10008:%d+: error", result.stderr)
  end)
end)
