local command = require "tests.support.command"
local installed = require "tests.support.installed"
local script = require "tests.support.script"

local function gen(arguments)
  local run = command.run("gen " .. arguments)
  assert.equal("", run.stderr)
  assert.equal(0, run.status)
  return run.stdout
end

local function all(text, pattern)
  local list = {}
  for match in text:gmatch(pattern) do
    list[#list + 1] = match
  end
  return list
end

local function contains(text, part)
  assert.is_truthy(text:find(part, 1, true), part)
end

-- A target with what narrows it, for each way in which lines are made.
local SAMPLES = {
  { "-mcpu=bonaire", "-format=sop2" },
  { "-mcpu=tonga", "-format=ds 'ds_write*'" },
  { "-mcpu=gfx942", "-format=vop3p 'v_pk_*' 'v_mfma_f64*'" },
  { "-mcpu=gfx1030 -mattr=+wavefrontsize64", "image_sample v_add_co_ci_u32" },
  { "-mcpu=gfx1100", "v_dual_mov_b32 v_add_f16" },
  { "-mcpu=gfx1200", "-format=smem" },
  { "-mcpu=gfx1250", "-random=500" },
}

describe("tideasm gen", function()
  it("writes a RUN line, and then each instruction above its bytes", function()
    local head = "// RUN: llvm-mc -triple=amdgcn -mcpu=gfx90a -mattr=-xnack -show-encoding %s | FileCheck %s\n"
      .. "\ns_add_u32 s1, s2, s3\n// CHECK: [0x02,0x03,0x01,0x80]\n"
    assert.equal(head, gen("-mcpu=gfx90a:xnack- s_add_u32"):sub(1, #head))
  end)

  it("sweeps one operand or modifier at a time through its edges", function()
    local test = gen "-mcpu=tonga s_add_u32 ds_read_b32"
    for value in ("s0 s101 vcc_hi m0 exec_lo ttmp11 0 64 -1 -16 0.5 -4.0 0xaf123456"):gmatch "%S+" do
      contains(test, ("\ns_add_u32 s1, %s, s3\n"):format(value))
    end
    for _, tail in ipairs { "", " offset:0", " offset:65535", " offset:4 gds" } do
      contains(test, "\nds_read_b32 v1, v2" .. tail .. "\n")
    end
  end)

  for _, sample in ipairs(SAMPLES) do
    local target, arguments = sample[1], table.concat(sample, " ")

    it("writes lines that assemble to their checks, with " .. arguments, function()
      local test = gen(arguments)
      local run = command.run(target .. " -show-encoding t.s", { ["t.s"] = test })
      assert.equal(0, run.status, run.stderr)
      assert.is_true(#all(test, "CHECK") > 50)
      assert.same(all(test, "CHECK: (%b[])"), all(run.stdout, "encoding: (%b[])"))
    end)

    it("writes refusals of which each is an error, with " .. arguments, function()
      local test = gen(arguments .. " -kind=refusals")
      local run = command.run(target .. " -filetype=null t.s", { ["t.s"] = test })
      local reasons = all(test, "\n\n// ([^\n]+)")
      assert.is_true(#reasons > 20)
      assert.same(reasons, all(run.stderr, "t%.s:%d+:%d+: error: ([^\n]+)"))
    end)

    it("writes bytes that disassemble to their checks, with " .. arguments, function()
      local test = gen(arguments .. " -kind=disassembly")
      local run = command.run(target .. " -disassemble -show-encoding t.txt", { ["t.txt"] = test })
      assert.equal("", run.stderr)
      assert.is_true(#all(test, "CHECK") > 50)
      assert.same(all(test, "CHECK: ([^\n]+)"), all(run.stdout:gsub(" +", " "), "\t([^\n]+)"))
    end)
  end

  it("gives the text, the bytes and the fields as JSON lines", function()
    local lines = gen "-mcpu=gfx900 -json s_and_b32 ds_read_b32"
    contains(
      lines,
      '{"text":"s_and_b32 s1, 0xaf123456, s3","bytes":[255,3,1,134,86,52,18,175],"fields":{"encoding":2,'
        .. '"literal":"0xaf123456","op":12,"sdst":1,"ssrc0":255,"ssrc1":3},"mnemonic":"s_and_b32","format":"sop2",'
        .. '"varied":"ssrc0"}\n'
    )
    local read = lines:match '"ds_read_b32 v1, v2 offset:65535"[^\n]+'
    for _, member in ipairs { '"op":54', '"addr":2', '"vdst":1', '"offset":65535', '"gds":0' } do
      assert.matches(member .. "[,}]", read)
    end
  end)

  it("gives a refusal's reason in JSON, and no bytes", function()
    local line = gen("-mcpu=gfx900 -json -kind=refusals s_add_u32"):match '{"text":"s_add_u32 s102,[^\n]+'
    assert.matches('"reason":"s102 is out of range', line)
    assert.not_matches("bytes", line)
  end)

  it("draws as many random cases as are asked for, which the seed decides", function()
    local drawn = gen "-mcpu=gfx1100 -random=300 -seed=7"
    assert.equal(300, #all(drawn, "CHECK"))
    assert.equal(drawn, gen "-mcpu=gfx1100 -random=300 -seed=7")
    assert.not_equal(drawn, gen "-mcpu=gfx1100 -random=300 -seed=8")
    assert.equal(0, #all(gen "-mcpu=gfx1100 -random=0", "CHECK"))
  end)

  it("writes the same sweep each time", function()
    assert.equal(gen "-mcpu=gfx1100 -json 'v_fma*_f16'", gen "-mcpu=gfx1100 -json 'v_fma*_f16'")
  end)

  it("matches a pattern against the whole mnemonic", function()
    local function picked(glob)
      local names, seen = {}, {}
      for name in gen(("-mcpu=gfx900 -json '%s'"):format(glob)):gmatch '"mnemonic":"(.-)"' do
        names[#names + 1], seen[name] = not seen[name] and name or nil, true
      end
      return names
    end
    assert.same({ "s_add_i32", "s_add_u32" }, picked "S_ADD_?32")
    assert.same({ "s_abs_i32", "s_absdiff_i32" }, picked "s_ab*_*2")
    assert.same({ "ds_nop", "s_nop" }, picked "**s_nop*")
  end)

  for arguments, message in pairs {
    [""] = "no processor is named",
    ["-mcpu=gfx900 -format=vopd"] = "gfx900 has no format 'vopd'; it has .*sop2, ",
    ["-mcpu=gfx900 s_ad_u32"] = "did you mean 's_add_u32'.*The choices are: .* s_barrier s_bcnt%* ",
    ["-mcpu=gfx900 -format=sopc 'v_*'"] = "no instruction of sopc on gfx900 matches 'v_%*'.* s_cmp_eq_u32 ",
    ["-mcpu=gfx1100 '" .. ("*?"):rep(20) .. "q'"] = "no instruction on gfx1100 matches",
    ["-mcpu=gfx900 -kind=all"] = "it takes encodings, refusals, disassembly",
    ["-mcpu=gfx900 -random=-1"] = "-random takes a whole number",
    ["-mcpu=gfx900 -seed=1"] = "-seed is for random cases",
  } do
    it(("calls '%s' bad usage, and leaves the output alone"):format(arguments), function()
      local run = command.run("gen -o t.s " .. arguments, { ["t.s"] = "earlier" })
      assert.matches(message, run.stderr)
      assert.same({ 2, { ["t.s"] = "earlier" } }, { run.status, run.files })
    end)
  end

  it("ends quietly when its pipe closes, even if SIGPIPE is ignored", function()
    for _, prelude in ipairs { "", "trap '' PIPE;" } do
      local run = command.shell(prelude .. "tideasm gen -mcpu=gfx900 -random=1000000000000 | head -n 3 | wc -l")
      assert.same({ "3", "" }, { run.stdout:match "%d+", run.stderr })
    end
  end)

  it("writes a file whole or not at all", function()
    local arguments = "gen -mcpu=gfx900 -format=sop2 -o t.s"
    assert.same({ ["t.s"] = gen "-mcpu=gfx900 -format=sop2" }, command.run(arguments).files)
    local run = command.shell("trap '' XFSZ; ulimit -f 8; tideasm " .. arguments, { ["t.s"] = "earlier" })
    assert.matches("cannot write 't.s'", run.stderr)
    assert.same({ 1, { ["t.s"] = "earlier" } }, { run.status, run.files })
  end)
end)

describe("tideasm.gen", function()
  local function prints(expected, program)
    assert.equal(expected, installed.lua('local gen = require "tideasm.gen"\n' .. program))
  end

  for _, cpu in ipairs { "gfx600", "gfx803", "gfx950", "gfx1030", "gfx1100", "gfx1250" } do
    it("has an ordinary line that encodes for each form of " .. cpu, function()
      prints(
        "\ttrue\n",
        ([[
        local options, count, refused = { cpu = %q }, 0, {}
        local encode = gen.encoder(options)
        for form in gen.forms(options) do
          if not (form.half or encode(form.line()) or refused[form.name]) then
            refused[#refused + 1], refused[form.name] = form.name, true
          end
          count = count + 1
        end
        print(table.concat(refused, " "), count > 1000)
      ]]):format(cpu)
      )
    end)
  end

  it("gives the command's cases, and then nil for good", function()
    for _, kind in ipairs { "encodings", "refusals", "disassembly" } do
      local texts = all(gen("-mcpu=gfx942 -json -format=sop1,ds -random=40 -seed=3 -kind=" .. kind), '"text":"(.-)"')
      prints(
        table.concat(texts, "\n") .. "\nnil\n",
        ([[
        local cases = gen.%s { cpu = "gfx942", format = { "sop1", "ds" }, random = 40, seed = 3 }
        for case in cases do print(case.text) end
        print(cases())
      ]]):format(kind)
      )
    end
  end)

  it("describes a form, and changes its line by name", function()
    prints(
      "ds\t54\t8\nvdst\twrite\t1\ttrue\nds_read_b32 v9, v2 gds\n",
      [[
      local form = gen.forms { cpu = "gfx900", match = "ds_read_b32" }()
      local operand = form.operands[1]
      print(form.format, form.opcode, form.size)
      print(operand.name, operand.role, operand.registers, operand.accepts.vgpr)
      print(form.line { vdst = "v9", offset = false, gds = "gds" })
    ]]
    )
  end)

  it("says what a form does, and which registers it uses unnamed", function()
    prints(
      "ds\t4\tlgkmcnt\texec\tm0\tread\n",
      [[
      local form = require("tideasm.gen").forms { cpu = "gfx803", match = "ds_read_b32" }()
      local exec, m0 = table.unpack(form.implicit)
      print(form.class, form.memory.size, form.counters[1], exec.name, m0.name, m0.role)
    ]]
    )
  end)

  for call, message in pairs {
    ["gen.forms()"] = "the options must name a processor",
    ["gen.forms { cpu = 'gfx900', fromat = 'ds' }"] = "unknown option 'fromat'",
    ["gen.forms { cpu = 'gfx900', match = { [2] = 's_nop' } }"] = "the option match takes: string or list",
    ["gen.encodings { cpu = 'gfx900', random = -1 }"] = "the option random takes a whole number",
    ["gen.refusals { cpu = 'gfx900', format = 'vopd' }"] = "gfx900 has no format 'vopd'",
    ["gen.forms { cpu = 'gfx900', match = 's_nop' }().line { x = 1 }"] = "s_nop has no operand or modifier 'x'",
    ["gen.forms { cpu = 'gfx900', match = 's_nop' }().line 'x'"] = "the changes are a table",
    ["gen.encoder { cpu = 'gfx900' } 's_nop 0\\ns_nop 0'"] = "an instruction is a string of one line",
  } do
    it("refuses " .. call, function()
      script.refuses(message, "local gen = require 'tideasm.gen'; " .. call)
    end)
  end

  it("works in a generator, and hands it nothing that is shared", function()
    script.emits(
      { "s_add_u32 s1, s2, s3" },
      [[
      local gen, options = require "tideasm.gen", { cpu = "gfx900", match = "s_add_u32" }
      local case = gen.encodings(options)()
      asm(case.text)
      assert(not getmetatable(case))
      local function spoil(subject)
        for key, value in pairs(subject) do
          subject[key] = type(value) == "table" and spoil(value) or nil
        end
      end
      local forms = gen.forms { cpu = "gfx900", match = "s_add_?32" }
      spoil(case.fields)
      spoil(forms())
      local operand = forms().operands[1]
      assert(case.fields.sdst == 1 and operand.accepts.sgpr and #operand.edges > 10)
    ]]
    )
  end)
end)
