local command = require "tests.support.command"
local json = require "dkjson"
local kernel = require "tests.support.kernel"

local DPP = "v_mov_b32 v0, 0\nv_mov_b32 v1, v0 row_shr:1\n"
local LOAD = "ds_read_b32 v2, v0\nv_mov_b32 v3, v2\n"
-- The DPP lacks 4 wait states by dpp-exec, and 2 by dpp-vgpr.
local BOTH = "v_cmpx_eq_u32 vcc, v0, v1\n" .. DPP

local function said(source, flags, cpu)
  return command.assemble(source, ("-mcpu=%s -filetype=null %s"):format(cpu or "gfx900", flags)).stderr
end

local function rules_in(text)
  local rules = {}
  for line, rule in text:gmatch "in.s:(%d+):%d+: warning: rule ([%w-]+): " do
    table.insert(rules, line .. " " .. rule)
  end
  return rules
end

local function check(source, flags, file)
  local build = file and ("tideasm -mcpu=gfx900 -w in.s -o %s && "):format(file) or ""
  local line = ("%stideasm check -mcpu=gfx900 %s %s"):format(build, flags or "", file or "in.s")
  return command.shell(line, { ["in.s"] = source })
end

local function document(...)
  local run = check(...)
  assert.is_truthy(utf8.len(run.stdout))
  local value, stop = json.decode(run.stdout)
  assert.equal(#run.stdout, stop)
  return value, run
end

describe("-Wextra", function()
  local MASK = "v_cmp_eq_u32 vcc, v0, v1\nv_cndmask_b32 v0, v1, v2, vcc\n"

  it("has the caution that -Wall leaves out", function()
    assert.equal("", said(MASK, "-Wall", "gfx942"))
    assert.matches("[-Wpossible-hazard]", said(MASK, "-Wextra", "gfx942"), 1, true)
    assert.equal("", said(MASK, "-Wno-possible-hazard -Wextra", "gfx942"))
    assert.equal("", said(MASK, "-Wextra -Wno-extra", "gfx942"))
    assert.equal(0, check(MASK, "-mcpu=gfx942").status)
    assert.equal(1, check(MASK, "-mcpu=gfx942 -Wextra").status)
  end)

  it("includes -Wall", function()
    assert.matches("[-Whazard]", said(DPP, "-Wextra"), 1, true)
  end)

  it("has rules that are turned off as any other", function()
    assert.equal("", said(MASK, "-Wextra -Wno-hazard=sgpr-mask", "gfx942"))
    assert.equal("", said(MASK, "-Wextra -Wno-possible-hazard=sgpr-mask", "gfx942"))
  end)
end)

describe("a rule", function()
  it("is named by its warning", function()
    assert.matches("^in.s:2:1: warning: rule dpp%-vgpr: [^\n]* %[%-Whazard%]\n", said(DPP, "-Wall"))
  end)

  it("is turned off by a flag, which lays bare the next", function()
    assert.same({ "3 dpp-exec" }, rules_in(said(BOTH, "-Wall")))
    assert.same({ "3 dpp-vgpr" }, rules_in(said(BOTH, "-Wno-hazard=dpp-exec -Wall")))
    assert.equal("", said(BOTH, "-Wall -Wno-hazard=dpp-exec -Wno-hazard=dpp-vgpr"))
    assert.equal(0, check(DPP, "-Wno-hazard=dpp-vgpr", "k.o").status)
  end)

  it("is turned off by a region, which lays bare the next", function()
    local source = ".nowarn hazard=dpp-exec\n" .. BOTH .. ".endnowarn\ns_nop 7\n" .. BOTH
    assert.same({ "4 dpp-vgpr", "9 dpp-exec" }, rules_in(said(source, "-Wall")))
    assert.equal("", said((".lua\nnowarn('hazard=dpp-vgpr', asm, %q)\n.endlua"):format(DPP), "-Wall"))
  end)

  it("may be unknown where it is turned off", function()
    local source = ".nowarn hazard=none\n" .. DPP .. ".endnowarn"
    assert.same({ "3 dpp-vgpr" }, rules_in(said(source, "-Wall -Wno-hazard=none -Wno-hazard=")))
    assert.matches("can only be turned off", said(DPP, "-Whazard=dpp-vgpr"))
  end)
end)

describe("repeats", function()
  local BODY = (DPP .. LOAD):rep(3) .. "s_endpgm"
  local SOURCE = kernel.source("a", BODY) .. ".text\n" .. kernel.source("b", BODY)

  it("fold into a count in each kernel", function()
    for _, text in ipairs { said(SOURCE, "-Wall"), check(SOURCE).stderr, check(SOURCE, "", "k.o").stderr } do
      assert.equal(4, select(2, text:gsub(": warning: ", "")))
      assert.equal(2, select(2, text:gsub("%(3 times%) %[%-Whazard%]", "")))
      assert.equal(2, select(2, text:gsub("%(3 times%) %[%-Wmissing%-wait%]", "")))
    end
  end)

  it("do not count where a region turns them off", function()
    local text =
      said(kernel.source("k", ".nowarn hazard\n" .. DPP .. ".endnowarn\n" .. DPP:rep(2) .. "s_endpgm"), "-Wall")
    assert.equal(1, #rules_in(text))
    assert.matches("(2 times)", text, 1, true)
  end)

  it("are each given by -no-fold, and by -json even from one line", function()
    assert.equal(6, #rules_in(said(SOURCE, "-Wall -no-fold")))
    assert.equal(6, #rules_in(check(SOURCE, "-no-fold").stderr))
    assert.equal(3000, #document(".rept 3000\n" .. DPP .. ".endr", "-json").diagnostics)
  end)

  it("are summed up at the end", function()
    local run = check(SOURCE .. ".text\n" .. LOAD .. "s_lshl_b32 s0, s0, 32\ns_setpc_b64 s[0:1]")
    local summary = "Sites Summary 7 -Wmissing-wait 6 -Whazard=dpp-vgpr 1 -Wmasked-count 1 unchecked: indirect-jump "
    assert.equal(summary, (run.stdout:match("Sites.*"):gsub("%s+", " ")))
  end)
end)

describe("check -json", function()
  local SOURCE = kernel.source("k", DPP .. "s_endpgm")

  it("gives a finding in a source, and the kernels", function()
    local found, run = document(SOURCE, "-json")
    local first = found.diagnostics[1]
    assert.same({ 1, "" }, { run.status, run.stderr })
    assert.same({ "in.s", 3, 1, "warning", "hazard", "dpp-vgpr", "s_nop 1", "k", 2 }, {
      first.file,
      first.line,
      first.column,
      first.level,
      first.warning,
      first.rule,
      first.fixit,
      first["function"],
      first.notes[1].line,
    })
    assert.same({ { warning = "hazard", rule = "dpp-vgpr", count = 1 } }, found.summary)
    assert.same({ "k", 2 }, { found.kernels[1].name, found.kernels[1].vgprs.used })
  end)

  it("gives one in an object by symbol and offset", function()
    local first = document(SOURCE, "-json -Werror", "k.o").diagnostics[1]
    assert.same({ "k.o", "k", 4, "error" }, { first.file, first.symbol, first.offset, first.level })
  end)

  it("is one document whatever the text", function()
    local found = document('.print "x"\n.warning "\\ \1\255\237\160\128\u{e9}"', "-json")
    assert.equal("\\ \1" .. ("\u{fffd}"):rep(4) .. "\u{e9}", found.diagnostics[1].message)
  end)

  it("gives errors too", function()
    assert.equal("error", document("v_none", "-json").diagnostics[1].level)
    local run = command.run "check -json none.o"
    assert.equal(1, run.status)
    assert.matches("none.o", json.decode(run.stdout).diagnostics[1].message)
  end)
end)

describe("what check leaves unchecked", function()
  local function gaps(source, file)
    local found, run = document(source, "-json -Wno-undeclared", file)
    local list = {}
    for i, gap in ipairs(found.unchecked) do
      list[i] = (gap.line or gap.offset) .. " " .. gap.reason
    end
    assert.equal(0, run.status)
    return table.concat(list, ", ")
  end

  for _, case in ipairs {
    { "s_nop 0\n.long 0xffffffff\ns_endpgm", "2 undecoded", "4 undecoded" },
    { ".long 0xffffffff\ns_endpgm", "1 undecoded", "0 undecoded" },
    { "s_nop 0\ns_setpc_b64 s[0:1]", "2 indirect-jump", "4 indirect-jump" },
    { "s_swappc_b64 s[30:31], s[0:1]\ns_endpgm", "1 call", "0 call" },
    { "s_cbranch_scc0 100\ns_endpgm", "1 branch-out", "0 branch-out" },
    { 's_nop 0\ns_branch far\n.section .text.far, "ax"\nfar: s_endpgm', "2 branch-out", "4 branch-out" },
    { ".reloc 0, R_AMDGPU_REL16, far\ns_branch -1", "2 branch-out", "0 branch-out" },
    { ".weak near\ns_branch near\nnear: s_endpgm", "2 branch-out", "0 branch-out" },
    { ".globl far\ns_branch far\n.fill 32768, 4, 0xbf800000\nfar: s_endpgm", "2 branch-out", "0 branch-out" },
    { ".globl near\ns_branch near\nnear: s_endpgm", "", "" },
    { "s_movrels_b32 s0, s1\ns_endpgm", "1 indexed-register", "0 indexed-register" },
    { "f: s_setpc_b64 s[30:31]", "", "" },
    { kernel.source("k", "s_setpc_b64 s[30:31]", { next_free_sgpr = 32 }), "2 indirect-jump", "0 indirect-jump" },
  } do
    it("is listed for " .. case[1]:gsub("\n", "; "):sub(1, 50), function()
      assert.same({ case[2], case[3] }, { gaps(case[1]), gaps(case[1], "k.o") })
    end)
  end

  it("is a note of the text, and no part of -Wall", function()
    assert.matches("^in.s:1:1: note: left unchecked: .*jump", check("s_setpc_b64 s[0:1]").stderr)
    assert.equal("", said("s_setpc_b64 s[0:1]", "-Wall"))
  end)
end)
