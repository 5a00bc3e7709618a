-- tideasm gen -update. The encodings are those that llvm-mc 22 gives.
local command = require "tests.support.command"

local function run_line(cpu, prefixes, how)
  local format = "// RUN: " .. (how or "llvm-mc %s -show-encoding %%s") .. " | FileCheck --check-prefixes=%s %%s\n"
  return format:format("-triple=amdgcn -mcpu=" .. cpu, prefixes)
end

local ERRORS = "not llvm-mc %s %%s 2>&1"
local ONE = run_line("gfx900", "CHECK")
local TWO = run_line("gfx900", "ALL,A") .. run_line("gfx1100", "ALL,B")

-- With blanks squeezed. A second update must change nothing.
local function updated(text, flags)
  local line = ("tideasm gen -update %s t.s"):format(flags or "")
  local run = command.shell(line .. " && " .. line .. " -check", { ["t.s"] = text })
  assert.equal(0, run.status, run.stderr)
  return (run.files["t.s"]:gsub(" +", " ")), run.stderr
end

local function refusal(text)
  local run = command.run("gen -update t.s", { ["t.s"] = text })
  assert.same({ 1, text }, { run.status, run.files["t.s"] })
  return run.stderr
end

local function nop(count, prefix)
  return ("// %s: s_nop %d ; encoding: [0x0%d,0x00,0x80,0xbf]\n"):format(prefix or "CHECK", count, count)
end

describe("gen -update", function()
  it("shares a prefix where runs agree, and mends a check that is wrong", function()
    assert.equal(
      TWO
        .. "// why\ns_nop 1\n"
        .. nop(1, "ALL")
        .. "s_endpgm\n// A: s_endpgm ; encoding: [0x00,0x00,0x81,0xbf]\n"
        .. "// B: s_endpgm ; encoding: [0x00,0x00,0xb0,0xbf]\n",
      updated(TWO .. "// why\ns_nop 1\n" .. nop(1, "A") .. "s_endpgm\n// ALL: [0x00,0x00,0x81,0xbf]\n")
    )
  end)

  it("leaves checks that hold, wherever they stand", function()
    local text = ONE
      .. "// CHECK: k:\nk:\n// CHECK: s_nop 1\ns_nop 1\ns_nop 2 // CHECK: [0x02,{{.*}}]\n// CHECK-NOT: v_nop\n"
      .. ".rept 2\ns_nop 3\n.endr\n// CHECK: s_nop 3"
    assert.equal(text, updated(text))
  end)

  it("leaves checks of other things, of parts of a line, and in prose", function()
    local text = ONE
      .. ".byte 1\n// CHECK: .byte {{[0-9]+}}\ns_nop 1\n// CHECK-NEXT: s_nop 1\n// CHECK: encoding: [0x01\n"
      .. "s_nop 2\n// CHECK-NEXT{LITERAL}: s_nop 2\n// COM: later // CHECK: s_nop 7\n"
    assert.equal(text, updated(text))
  end)

  it("leaves the errors of directives, which each tool reports at its own place", function()
    local text = run_line("gfx900", "E", ERRORS) .. "// E: error: theirs\n.nothing\n.byte 1 1\ns_nop 1\n"
    assert.equal(text, updated(text))
  end)

  it("rewrites a count, and a -NEXT that no longer follows", function()
    assert.equal(ONE .. ("s_nop 1\n" .. nop(1)):rep(2), updated(ONE .. "s_nop 1\ns_nop 1\n// CHECK-COUNT-2: s_nop 1\n"))
    local start = ONE .. "s_nop 1\n" .. nop(1) .. "k:\ns_nop 2\n"
    assert.equal(start .. nop(2), updated(start .. nop(2, "CHECK-NEXT")))
  end)

  it("keeps the wording of errors that name no line, or its number", function()
    local text = run_line("gfx900", "E", ERRORS) .. "v_bad\nv_worse\n// E: error: one\n// E: error: two\n"
    assert.equal(text, updated(text))
    local new = run_line("gfx900", "E", ERRORS) .. "v_bad\n%sv_worse\n// E: :%d:1: error: two\n"
    local function spell(between, number)
      return (new:gsub("%%sv_worse", between .. "v_worse"):gsub("%%d", number))
    end
    assert.equal(spell("// E: :[[@LINE-1]]:{{[0-9]+}}: error:\n", 4), updated(spell("", 3)))
  end)

  it("keeps an error's wording while the line is refused, and its count of lines", function()
    local head = run_line("gfx900", "A", "not llvm-mc %s -show-encoding %%s") .. run_line("gfx900", "E", ERRORS)
    local worded = "// E: :[[@LINE%s]]:1: error: their words\n"
    assert.equal(
      head
        .. worded:format "+1"
        .. "v_bad\ns_nop 1\n"
        .. nop(1, "A")
        .. "v_worse\n// E: :[[@LINE-1]]:{{[0-9]+}}: error:\n",
      updated(head .. worded:format "+1" .. "v_bad\ns_nop 1\n" .. worded:format "-1" .. "v_worse\n")
    )
    head = run_line("gfx1100", "A") .. run_line("gfx900", "E", ERRORS)
    local moved = updated(head .. "s_clause 1\n// A: old\n// A: older\n" .. worded:format "-3")
    assert.matches("s_clause 1\n" .. worded:format("-1"):gsub("%p", "%%%0") .. "// A: s_clause 0x1 ;", moved)
  end)

  it("checks a disassembler's text and its warnings", function()
    local head = "# RUN: llvm-mc -mcpu gfx900 -disassemble < %s | \\\n# RUN: FileCheck %s\n"
      .. "# RUN: llvm-mc -mcpu=gfx900 -disassemble %s 2>&1 | FileCheck -check-prefix=E %s\n"
    assert.equal(
      head .. "0x01 0 0x80 0xbf\n# CHECK: s_nop 1\n0xff,0xff,0xff,0xff\n# E: :[[@LINE-1]]:{{[0-9]+}}: warning:\n",
      updated(head .. "0x01 0 0x80 0xbf\n0xff,0xff,0xff,0xff\n")
    )
  end)

  it("sorts and takes out repeats, but not across a directive", function()
    assert.equal(
      ONE .. "\ns_nop 1\n" .. nop(1) .. "\n// two\ns_nop 2\n" .. nop(2) .. "\n.text\ns_nop 1\n" .. nop(1),
      updated(ONE .. "\n// two\ns_nop 2\n\ns_nop 1\n\ns_nop  2\n\n.text\ns_nop 1\n", "-sort -unique")
    )
  end)

  it("keeps a repeat that has a comment on its line", function()
    assert.matches("s_nop 1 // why", updated(ONE .. "s_nop 1\ns_nop 1 // why\n", "-unique"))
  end)

  it("adds a round trip, whose text may differ", function()
    local text = updated(ONE .. "s_nop 1\ns_mov_b32 s0, later\nlater:\n// CHECK: later:\n", "-round-trip")
    assert.matches("\n// CHECK-ASM: later:\n", text, 1, true)
    assert.matches("CHECK,CHECK%-ASM\n.*%-disassemble.*CHECK,CHECK%-DIS\ns_nop 1\n// CHECK: s_nop 1", text)
    assert.matches("// CHECK%-ASM: s_mov_b32 s0, later.*// CHECK%-DIS: {{%.%*}}\n$", text)
  end)

  it("checks only the bytes where llvm-mc spells an instruction otherwise", function()
    assert.matches("\n// CHECK: encoding: %[0x00,0x00,0x40,0xd1,", updated(ONE .. "v_nop_e64\n"))
  end)

  it("judges a symbol that is never defined as llvm-mc does", function()
    local runs = run_line("gfx803", "OK", "not llvm-mc %s -show-encoding %%s") .. run_line("gfx803", "ERR", ERRORS)
    assert.equal(
      runs
        .. "s_addk_i32 s2, u\n// ERR: :[[@LINE-1]]:{{[0-9]+}}: error:\n"
        .. "v_ceil_f32 v1, -u\n// OK: v_ceil_f32_e32 v1, -u ; encoding: [0xff,0x3a,0x02,0x7e,A,A,A,A]\n",
      updated(runs .. "s_addk_i32 s2, u\nv_ceil_f32 v1, -u\n")
    )
  end)

  it("asks for no error on a line that llvm-mc is sure to take", function()
    local text = run_line("gfx600", "E", ERRORS) .. "v_div_scale_f32 v24, vcc, v22, v22, v20 clamp\ns_nop v0\n"
    assert.equal(text .. "// E: :[[@LINE-1]]:{{[0-9]+}}: error:\n", updated(text))
  end)

  it("leaves the checks of llvm-mc's own listings", function()
    for flags, case in pairs {
      ["gfx1010 -mattr=+wavefrontsize32,+wavefrontsize64"] = "v_cmp_ge_i32 s0, v2\n"
        .. "// CHECK: v_cmp_ge_i32_e32 vcc_lo, s0, v2 ; encoding: [0x00,0x04,0x0c,0x7d]\n",
      gfx1100 = "v_interp_p10_f16_f32 v0, v1.h, v2, v3.l\n// CHECK: v_interp_p10_f16_f32 v0, v1.h, v2, v3.l "
        .. "wait_exp:0 ; encoding: [0x00,0x08,0x02,0xcd,0x01,0x05,0x0e,0x04]\n",
      gfx803 = "a: s_nop 1\n"
        .. nop(1)
        .. "b:\ns_mov_b32 s0, b-a\n// CHECK: s_mov_b32 s0, b-a ; encoding: [0xff,0x00,0x80,0xbe,A,A,A,A]\n",
      gfx700 = "s_load_dword s1, s[2:3], 0xffffffff\n// CHECK: s_load_dword s1, s[2:3], 0xffffffff\n",
      ["gfx1250 -mattr=-wavefrontsize32,+wavefrontsize64"] = "global_load_tr8_b64 v1, v0, s[0:1]\n// CHECK: error:\n"
        .. "ds_load_tr4_b64 v[2:3], v0\n// CHECK: error:\n",
    } do
      local text = run_line(flags, "CHECK", case:find "error" and ERRORS) .. case
      assert.equal(text, updated(text))
    end
  end)

  it("keeps a file's line ends and its byte order mark", function()
    local start = "\xef\xbb\xbf" .. ONE .. "s_nop 1\n"
    assert.equal((start .. nop(1)):gsub("\n", "\r\n"), (updated((start:gsub("\n", "\r\n")))))
  end)

  it("warns of a run that it cannot serve or does not understand, and runs nothing", function()
    local _, report = updated(run_line("gfx900", "A") .. run_line("gfx1100", "A") .. "s_endpgm\n")
    assert.matches("t.s:3: warning: no prefix can check this for the run in line 1", report)
    local text = ONE .. "// RUN: touch made | FileCheck -check-prefix=X %s\n// X: kept\ns_nop 1\n" .. nop(1)
    local run = command.run("gen -update t.s", { ["t.s"] = text })
    assert.matches("t.s:2: warning: this run is not understood", run.stderr)
    assert.same({ ["t.s"] = text }, run.files)
    assert.matches("Lua, which is not run", refusal(ONE .. ".lua\nprint 'ran'\n.endlua\n"))
  end)

  it("refuses a test whose runs are wrong, and goes on to the next", function()
    assert.matches("t.s:1: error: this run refuses line 2, so it needs 'not'", refusal(ONE .. "v_bad\n"))
    local split = "# RUN: llvm-mc -mcpu=gfx900 -disassemble %s | FileCheck %s\n0xff,0x02,0x00,0x7e\n1,2,3,4\n"
    assert.matches("line 2 goes on in the next", refusal(split))
    assert.matches("refuses nothing", refusal(run_line("gfx900", "E", ERRORS) .. "s_nop 1\n"))
    assert.matches("t.s: error: no RUN line", refusal "s_nop 1\n")
    assert.matches("t.s:1: error: unknown processor", refusal(run_line("gfx9000", "A")))
    assert.matches("CHECK: s_nop", command.run("gen -update no.s t.s", { ["t.s"] = ONE .. "s_nop 1\n" }).files["t.s"])
  end)

  it("only reports with -check", function()
    local files = { ["t.s"] = ONE .. "s_nop 1\n" .. nop(2) }
    local run = command.run("gen -update -check t.s", files)
    assert.same({ 1, files }, { run.status, run.files })
    assert.matches("t.s:3: error: the checks are out of date", run.stderr)
  end)

  it("does not mix its flags with those that generate", function()
    assert.matches("has no %-mcpu", command.run("gen -update -mcpu=gfx900 t.s").stderr)
    assert.matches("%-sort is for %-update", command.run("gen -mcpu=gfx900 -sort").stderr)
  end)
end)

describe("gen for several targets", function()
  local function generate(flags)
    return command.run("gen -mcpu=gfx900 -mcpu=gfx1100 " .. flags).stdout
  end

  it("runs under 'not' a target that refuses another's line", function()
    local text = generate "s_add_u32"
    assert.matches("^// RUN: not llvm%-mc [^\n]*gfx900[^\n]*CHECK,GFX900 %%s\n", text)
    assert.matches("\ns_add_u32 s1, s2, s3\n// CHECK: [0x02,0x03,0x01,0x80]\n", text, 1, true)
    assert.matches("\ns_add_u32 s105, s2, s3\n// GFX1100: [0x02,0x03,0x69,0x80]\n\n", text, 1, true)
  end)

  it("keeps a target's bytes from the others, and names it in JSON", function()
    assert.matches("0x02,0x03,0x01,0x86 # not for GFX1100.\n", generate "-kind=disassembly s_and_b32", 1, true)
    assert.matches('"cpu":"gfx900"}\n.*"cpu":"gfx1100"}\n$', generate "-json s_and_b32")
  end)
end)

describe("gen -kind=invalid", function()
  it("has the opcodes of a format that are free, but not those that begin another format", function()
    local text = command.run("gen -mcpu=gfx900 -kind=invalid -format=sop2 -json").stdout
    assert.matches('^{"bytes":[2,3,129,154],"reason":"sop2 has no opcode 53","format":"sop2"}\n', "^" .. text, 1, true)
    assert.equal(96 - 53, select(2, text:gsub("\n", "")))
  end)
end)
