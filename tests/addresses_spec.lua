local command = require "tests.support.command"
require "tests.support.sim" -- puts the staged module on the path

local containers = require "tests.support.containers"
local tideasm = require "tideasm"

local function has(text, part)
  assert.truthy(text:find(part, 1, true), text)
end

local function shell(lines, source)
  local run = command.shell(lines, { ["in.s"] = source })
  assert.equal(0, run.status, run.stderr)
  return run
end

describe("-addresses", function()
  it("shows what check names, in a listing of the source and of each output", function()
    local source = containers.source("a", "b"):gsub("b_loop:\n", "%0  s_nop 1\n")
    local run = shell(
      [[tideasm -mcpu=gfx900 -addresses in.s && tideasm -mcpu=gfx900 in.s -o a.o && tideasm -mcpu=gfx900 in.s -o a.co &&
        tideasm disasm -addresses a.o && tideasm disasm -addresses a.co && ! tideasm check a.co]],
      source
    )
    has(run.stderr, "a.co:b_loop+0x4: warning")
    assert.matches(("v_add_f32_e32 v3, v2, v2 +; 0x%x*0c b_loop%+0x4\n"):rep(3, ".*"), run.stdout)
  end)

  it("has the offset at which a subsection comes to lie", function()
    local run = shell("tideasm -mcpu=gfx900 -addresses in.s", "k:\n.subsection 1\ns_nop 1\n.subsection 0\ns_nop 2\n")
    assert.matches("s_nop 1 +; 0x4 k%+0x4\n.*s_nop 2 +; 0x0 k%+0x0\n", run.stdout)
  end)

  it("has the offsets that the padding of branches leaves, and the names that the object has", function()
    local source = "s_nop 1\nz:\ny:\ns_cbranch_scc0 .Lfar\n.rept 63\ns_nop 2\n.endr\n.Lfar:\ns_nop 3\n.p2align 4\n"
      .. '.type q, @function\np:\nq:\ns_nop 4\n.set alias, .\ns_nop 5\n.section .more, "ax"\ns_nop 6\n'
    local run = shell(
      "tideasm -mcpu=gfx1010 -addresses in.s -o ours && tideasm -mcpu=gfx1010 in.s -o a.o &&"
        .. " tideasm disasm -addresses a.o",
      source
    )
    for count, address in pairs {
      "0x0 .text+0x0",
      "0xc y+0x8",
      "0x108 y+0x104",
      "0x110 q+0x0",
      "0x114 alias+0x0",
      "0x0 .more+0x0",
    } do
      local pattern = "s_nop " .. count .. " +; ([^\n]*)"
      assert.same({ address, address }, { run.files.ours:match(pattern), run.stdout:match(pattern) })
    end
  end)

  it("leaves listings that assemble to the same", function()
    local source = containers.source("a", "b") .. '.text\n"x/*": s_endpgm\n.data\n.quad a\n.asciz "a;b"\n'
    shell(
      [[t="tideasm -mcpu=gfx900"; $t in.s -o a.o &&
        $t -addresses -annotate -show-encoding in.s | $t -o b.o && cmp a.o b.o &&
        tideasm disasm a.o | $t -o c.o && tideasm disasm -addresses -show-encoding a.o | $t -o d.o && cmp c.o d.o]],
      source
    )
  end)

  it("is shown for code that is written as words", function()
    local text =
      shell("tideasm -mcpu=gfx900 -addresses in.s", "f: .long 0xbf800000, 0xbf810000\n.data\n.long 1\n").stdout
    assert.matches("; 0x0 f%+0x0\n.*; 0x4 f%+0x4\n[^;]*$", text)
  end)

  it("counts from the start of raw code", function()
    local text = tideasm.disassemble("\0\0\x80\xbf\xff\xff\xff\xff\0\0\x81\xbf", { cpu = "gfx900", addresses = true })
    assert.equal("s_nop 0 ; 0x0 .long 0xffffffff ; 0x4 s_endpgm ; 0x8", text:gsub("%s+", " "):sub(2, -2))
    has(shell("tideasm -mcpu=gfx900 -disassemble -addresses in.s", "0 0 0x80 0xbf 0 0 0x81 0xbf").stdout, "; 0x4\n")
  end)
end)

describe("a line table", function()
  local SOURCE = '.file 1 "k\\n\\044{x}.c"\nf:\n.loc 1 7 3\nglobal_load_dword v2, v[0:1], off\n'
    .. ".loc 1 9 5\nv_mov_b32 v3, v2\ns_endpgm\n"

  for _, output in ipairs { "a.o", "a.co" } do
    it("gives its lines to the findings and the listing of " .. output, function()
      local lines = "tideasm -mcpu=gfx900 in.s -o F && tideasm disasm F -o out.s && tideasm -mcpu=gfx900 out.s -o b.o"
        .. " && ! tideasm check F && ! tideasm check -json F"
      local run = shell(lines:gsub("F", output), SOURCE)
      has(run.files["out.s"], "\t; k?${x}.c:9\n\tv_mov_b32_e32 v3, v2\n\ts_endpgm\n")
      has(run.stderr, "k?${x}.c:9:5: warning: ")
      has(run.stderr, "v_mov_b32_e32 v3, v2  ; " .. output .. ":f+0x8\n")
      has(run.stderr, "k?${x}.c:7:3: note: ")
      local found = require("tideasm.json").decode(run.stdout:match "{.*").diagnostics[1]
      assert.same({ 9, "f", 8, "v_mov_b32_e32 v3, v2" }, { found.line, found.symbol, found.offset, found.instruction })
    end)
  end
end)

describe("the listing of a code object of version 2", function()
  it("says that it cannot be built", function()
    local code = containers.code_object("gfx900", "k")
    local text = tideasm.disassemble(code:sub(1, 8) .. "\0" .. code:sub(10))
    assert.equal(
      "; This listing for gfx900 cannot be built: tideasm does not write code objects of version 2.",
      text:match "[^\n]*"
    )
  end)
end)
