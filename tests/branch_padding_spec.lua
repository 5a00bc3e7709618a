local command = require "tests.support.command"

local GFX1010, NOP = "-mcpu=gfx1010", "s_nop 0\n"

local function words(count)
  return (".fill %d, 4, 0xbf800001\n"):format(count)
end

---The object of a source.
local function object(source, flags)
  local run = command.assemble(source, "-filetype=obj " .. (flags or GFX1010))
  assert.equal("", run.stderr)
  return run.stdout
end

---Expects s_nop 0 at each @, and all else to be as if it had been written there.
local function pads(source)
  assert.equal(object((source:gsub("@\n", "\n" .. NOP))), object((source:gsub("@\n", "\n"))))
end

describe("a branch on gfx10.1", function()
  local far = words(63) .. "x: s_endpgm\n"

  it("is padded at the offset 0x3f, whatever its condition", function()
    for _, name in ipairs { "s_branch", "s_cbranch_scc0", "s_cbranch_execnz", "s_cbranch_cdbgsys" } do
      assert.matches("^4000..bf000080bf010080bf", command.hex(name .. " x\n" .. far, GFX1010))
    end
  end)

  it("is left alone as a call, as a number, at another offset and on other targets", function()
    assert.matches("^3f0000bb010080bf", command.hex("s_call_b64 s[0:1], x\n" .. far, GFX1010))
    assert.matches("^3f0082bf010080bf", command.hex("s_branch 63\n" .. far, GFX1010))
    assert.matches("^3e0082bf010080bf", command.hex("s_branch x\n" .. words(62) .. "x:", GFX1010))
    assert.matches("^3f0082bf010080bf", command.hex("s_branch x\n" .. far, "-mcpu=gfx1030"))
  end)

  it("is padded if the linker gives its offset", function()
    for _, rest in ipairs { "x: s_endpgm\n.globl x", 's_endpgm\n.section .text.x, "ax"\nx:' } do
      assert.truthy(object("s_branch x\n" .. rest):find("\xff\xff\x82\xbf\0\0\x80\xbf\0\0\x81\xbf", 1, true))
    end
  end)

  it("may bring another to that offset, and moves the branches that pass it", function()
    pads("top: s_branch y@\ns_branch x@\n" .. words(61) .. "y: " .. words(2) .. "x: s_branch top\n")
  end)

  it("moves labels, sizes, distances, relocations and padding", function()
    pads(
      "k: s_branch x@\ns_mov_b32 s0, . - k\ns_mov_b32 s1, e@abs32@lo\n"
        .. words(59)
        .. "x: s_endpgm\n.size k, . - k\n.p2align 4\ny: .uleb128 x - k\n.org y + 8\n.org 0x200, 1\nz: .p2align 9\n"
        .. "w: .fill (x - k) / 4\n.data\n.quad x\n.long w - k\n"
    )
  end)

  it("moves line tables and call frames", function()
    pads(
      '.file 1 "a.c"\n.cfi_startproc\n.loc 1 1\ns_branch x@\n.loc 1 2\n.cfi_def_cfa_offset 8\n'
        .. words(63)
        .. "x: .cfi_endproc\n.p2align 8\n.loc 1 3\ns_endpgm\n"
    )
  end)

  it("is padded in a script's stream, each time that it is emitted", function()
    local script = ".lua\nlocal body = capture(function() local x = label() s_branch(x)\n"
      .. "for _ = 1, 63 do s_nop(1) end place(x) end)\nemit(body) emit(body)\n.endlua"
    assert.equal(("400082bf000080bf" .. ("010080bf"):rep(63)):rep(2), command.hex(script, GFX1010))
  end)

  it("has a listing and a disassembly that give the same code", function()
    local source = "s_branch x\ns_branch g\n"
      .. words(62)
      .. "x: s_branch 63\n"
      .. words(63)
      .. ".org 0x300\n.globl g\ng:"
    local run = command.shell(
      "T='tideasm -mcpu=gfx1010'; $T in.s -o a.o && $T in.s | $T -o b.o && tideasm disasm a.o | $T -o c.o",
      { ["in.s"] = source }
    )
    assert.equal("", run.stderr)
    local code = run.files["a.o"]:match(".\0\x82\xbf" .. ("."):rep(0x2fc))
    assert.truthy(run.files["b.o"]:find(code, 1, true) and run.files["c.o"]:find(code, 1, true))
  end)

  it("keeps the lines of the checker's findings", function()
    local source = "s_branch x\n" .. words(63) .. "x: s_load_dword s0, s[0:1], 0\ns_mov_b32 s1, s0\ns_endpgm"
    assert.matches("^in.s:4:", command.assemble(source, "-Wall -filetype=null " .. GFX1010).stderr)
  end)

  it("is refused where it changes a distance that was needed earlier", function()
    local source = "a: s_branch x\n.if . - a == 4\n.endif\n" .. far
    assert.matches("in.s:2:.*a distance was needed here", command.errors(source, GFX1010))
    assert.matches("in.s:4:.*cannot move back 4", command.errors("s_branch x\n" .. far .. ".org 0x104", GFX1010))
  end)

  it("is refused past the limit on branches that pad one another", function()
    local chain = ".rept 600\ns_branch 1f\n2: "
      .. words(60)
      .. "s_nop 1\ns_branch 2f\n1: "
      .. words(60)
      .. "s_nop 1\n.endr\n"
    assert.matches("in.s:%d+:.*more than 1000 times", command.errors(chain .. "s_nop 1\ns_nop 1\n2:", GFX1010))
  end)

  it("warns where an alignment takes the padding up", function()
    local run = command.assemble("s_branch x\n" .. words(60) .. ".p2align 8\nx:", "-filetype=null " .. GFX1010)
    assert.matches("branch-offset", run.stderr, 1, true)
  end)
end)
