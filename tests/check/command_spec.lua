local command = require "tests.support.command"
local kernel = require "tests.support.kernel"

local SOUND = kernel.source("k", "v_mov_b32 v5, s1\ns_endpgm", { group_segment_fixed_size = 16384 })
  .. kernel.metadata { group_segment_fixed_size = 16384 }
local FAULTY = ".globl k\n" .. kernel.source("k", "s_nop 1\nv_mov_b32 v40, 0\ns_endpgm")

local function check(source, file, flags)
  local build = file == "in.s" and "" or ("tideasm -mcpu=gfx900 -w in.s -o %s && "):format(file)
  return command.shell(("%stideasm check -mcpu=gfx900 %s %s"):format(build, flags or "", file), { ["in.s"] = source })
end

describe("tideasm check", function()
  for _, file in ipairs { "in.s", "k.o", "k.hsaco" } do
    it("prints what the kernels of " .. file .. " take", function()
      local run = check(SOUND, file)
      assert.same({ 0, "" }, { run.status, run.stderr })
      assert.matches("\n +6/8 +%- +2/14 +16384 +0 +4/10 +LDS +k\n$", run.stdout)
    end)

    it("fails on a finding in " .. file .. ", unless that is turned off", function()
      local run = check(FAULTY, file)
      assert.equal(1, run.status)
      assert.matches(
        file == "in.s" and "^in.s:4:1: warning" or ":k%+0x4: warning[^\n]*\n\tv_mov_b32_e32 v40, 0\n",
        run.stderr
      )
      assert.matches(": error: 'k' uses v40", check(FAULTY, file, "-Werror").stderr)
      for _, flag in ipairs { "-Wno-kernel-registers", "-w" } do
        run = check(FAULTY, file, flag)
        assert.same({ 0, "" }, { run.status, run.stderr })
        assert.matches("41/8", run.stdout)
      end
    end)
  end

  it("gives an object of gfx9 its SGPRs in blocks of 16", function()
    local function using(register)
      return check(".globl k\n" .. kernel.source("k", "s_mov_b32 " .. register .. ", 0\ns_endpgm", {
        next_free_sgpr = 12,
      }), "k.o").stderr
    end
    assert.equal("", using "s31")
    assert.matches("uses s32", using "s32")
  end)

  it("finds a global that the loader would take for undefined", function()
    local text = "s_add_u32 s0, s0, x@gotpcrel32@lo+4\ns_endpgm\n.data\n.globl x\nx: .long 0\n"
    for _, file in ipairs { "k.o", "k.hsaco" } do
      assert.matches(":x%+0x0: warning: 'x' has no type", check(text, file).stderr)
      assert.equal("", check(text .. ".type x, @object", file).stderr)
    end
  end)

  it("runs a generator with the assembler's flags, and reads standard input", function()
    local files = { ["g.lua"] = ("asm((%q):gsub('v40', params.top) .. '')"):format(FAULTY) }
    assert.matches("uses v50", command.run("check -mcpu=gfx900 -D top=v50 g.lua", files).stderr)
    local run =
      command.shell("tideasm check < in.s", { ["in.s"] = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n' .. FAULTY })
    assert.matches("^<stdin>:5:1: warning", run.stderr)
  end)

  it("refuses bytes that are no ELF file", function()
    local run = command.run("check k.o", { ["k.o"] = "X" .. check(SOUND, "k.o").files["k.o"]:sub(2) })
    assert.same({ 1, "tideasm: error: 'k.o' is neither a source nor an ELF file\n" }, { run.status, run.stderr })
  end)

  it("says that metadata is damaged", function()
    local object = check(SOUND, "k.o").files["k.o"]
    local run = command.run("check k.o", { ["k.o"] = object:gsub("%.symbol", ".cymbal") })
    assert.same(
      { 1, "tideasm: error: 'k.o' has damaged metadata: this kernel needs .symbol\n" },
      { run.status, run.stderr }
    )
  end)

  it("gives a result or an error of its own for a damaged file", function()
    local files = {}
    math.randomseed(7)
    for _, name in ipairs { "k.o", "k.hsaco" } do
      local bytes = check(SOUND, name).files[name]
      for i = 1, 40 do
        files[i .. name] = bytes
          :gsub("[^\0]", function()
            return math.random(120) == 1 and string.char(math.random(0, 255)) or nil
          end)
          :gsub("^....", "\127ELF")
      end
    end
    local run = command.shell('for f in *; do tideasm check "$f"; [ $? -le 1 ] || exit 9; done', files)
    assert.equal(0, run.status)
    assert.not_matches("%.lua:%d", run.stderr)
  end)
end)

describe("a script's target", function()
  local function value(cpu, expression)
    local files = { ["g.lua"] = ("print(%s)"):format(expression) }
    local run = command.run("-filetype=null g.lua -mcpu=" .. cpu, files)
    return ((run.stdout .. run.stderr):gsub("\t", " "):match "^[^\n]*")
  end

  it("has limits", function()
    local all = "target.limits.vgprs, target.limits.agprs, target.limits.sgprs, target.limits.lds, target.limits.waves"
    assert.equal("256 0 102 65536 10", value("gfx900", all))
    assert.equal("256 256 102 163840 8", value("gfx950", all))
    assert.equal("1024 0 106 327680 16", value("gfx1250", all))
  end)

  it("has the limits of operands", function()
    local all = "target.limits.constant_bus, target.limits.global_offset, target.limits.scalar_offset"
    assert.equal("1 0 1048575", value("gfx803", all))
    assert.equal("1 4095 1048575", value("gfx900", all))
    assert.equal("2 2047 1048575", value("gfx1030", all))
    assert.equal("2 8388607 8388607", value("gfx1201", all))
  end)

  it("has a counter for each event", function()
    local both = "target.counters.store.name, target.counters.store.limit"
    assert.equal("vmcnt 15", value("gfx803", both))
    assert.equal("vscnt 63", value("gfx1030", both))
    assert.equal("storecnt 63", value("gfx1201", both))
  end)

  it("knows the inline constants", function()
    for _, x in ipairs { "-16", "64", "0", "0.0", "-4.0" } do
      assert.equal("true", value("gfx900", ("target.is_inline(%s)"):format(x)), x)
    end
    for _, x in ipairs { "-17", "65", "-0.0", "3.0", "5e-324", "0x3ff0000000000000", "v[0]", "'1'" } do
      assert.equal("false", value("gfx900", ("target.is_inline(%s)"):format(x)), x)
    end
  end)

  it("gives the occupancy, and what bounds it", function()
    for _, case in ipairs {
      { "gfx900", "", "10 nil" },
      { "gfx900", "vgprs = 25", "9 vgprs" },
      { "gfx900", "sgprs = 90", "8 sgprs" },
      { "gfx900", "group_size = 128", "8 group_size" },
      { "gfx900", "lds = 21600, group_size = 256", "2 lds" },
      { "gfx900", "agprs = 1", "0 agprs" },
      { "gfx908", "vgprs = 64, agprs = 64", "4 vgprs" },
      { "gfx942", "vgprs = 125, agprs = 129", "1 vgprs" },
      { "gfx1010", "vgprs = 50", "18 vgprs" },
      { "gfx1100", "vgprs = 97", "12 vgprs" },
      { "gfx1102", "vgprs = 97", "9 vgprs" },
      { "gfx1100 -mattr=+wavefrontsize64", "vgprs = 97", "7 vgprs" },
      { "gfx1030", "lds = 9000, group_size = 64", "7 lds" },
    } do
      assert.equal(case[3], value(case[1], ("target.occupancy { %s }"):format(case[2])), case[1] .. " " .. case[2])
    end
  end)

  it("refuses what is no count of a resource", function()
    assert.matches("g.lua:1:.*did you mean 'vgprs'", value("gfx900", "target.occupancy { vgpr = 1 }"))
    assert.matches("lds must be a whole number", value("gfx900", "target.occupancy { lds = -1 }"))
  end)
end)
