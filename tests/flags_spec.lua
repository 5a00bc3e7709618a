local command = require "tests.support.command"

local NOP = { ["src/k.s"] = "s_nop 0" }

local function elf_type(bytes)
  return (string.unpack("<I2", bytes, 17))
end

describe("clang's flags", function()
  local CLANG = "-x assembler -target amdgcn-amd-amdhsa -mcpu=gfx900 src/k.s "

  it("give a code object whatever the output is called, and a.out by default", function()
    assert.equal(3, elf_type(command.run(CLANG, NOP).files["a.out"]))
    assert.equal(3, elf_type(command.run(CLANG .. "-o k.o", NOP).files["k.o"]))
  end)

  it("give an object with -c, named after the source", function()
    assert.equal(1, elf_type(command.run(CLANG .. "-c -O2 -Wextra", NOP).files["k.o"]))
  end)

  it("refuse a code object that uses an undefined symbol", function()
    local source = ".globl far\ns_add_u32 s0, s0, far@gotpcrel32@lo+4"
    assert.equal(0, command.assemble(source, "-o k.co").status)
    assert.matches("'far': it is never defined", command.assemble(source, "-x assembler").stderr)
  end)

  it("define symbols through -Wa,", function()
    assert.equal("0102", command.hex(".byte A, B", "-Wa,-defsym,A=1 -Wa,--defsym=B=2"))
    assert.equal(2, command.assemble("", "-Wa,-defsym").status)
    assert.matches("cannot pass on '%-z'", command.assemble("", "-Wa,-z").stderr)
  end)

  it("let the last of -mwavefrontsize64 and -mno-wavefrontsize64 count", function()
    local source = "v_cmp_eq_u32_e64 s[0:1], v0, v1"
    assert.equal(0, command.assemble(source, "-mcpu=gfx1030 -mno-wavefrontsize64 -mwavefrontsize64").status)
    assert.equal(1, command.assemble(source, "-mcpu=gfx1030 -mwavefrontsize64 -mno-wavefrontsize64").status)
  end)

  it("take the modes of a target id, and refuse one that the processor lacks", function()
    local object = command.assemble("", "-mcpu=gfx90a:xnack-:sramecc+ -filetype=obj").stdout
    assert.equal(0xe3f, string.unpack("<I4", object, 49))
    assert.matches("gfx1030 has no xnack mode", command.assemble("", "-mcpu=gfx1030:xnack+").stderr)
    assert.equal(2, command.assemble("", "-mcpu=gfx90a:xnack").status)
  end)

  it("say what to do about the C preprocessor", function()
    assert.matches("run 'cpp", command.assemble("", "-x assembler-with-cpp").stderr)
  end)
end)

describe("a depfile", function()
  local FILES = {
    ["k.s"] = '.include "a b#$.inc"\n.include "a b#$.inc"\n.lua\nrequire "m"\n.endlua',
    ["a b#$.inc"] = "s_nop 0",
    ["m.lua"] = "",
  }

  it("lists each file that was read once, escaped for make", function()
    local text = command.run("-mcpu=gfx900 k.s -o k.o -MD", FILES).files["k.d"]
    assert.equal("k.o: k.s \\\n  a\\ b\\#$$.inc \\\n  m.lua\n", text)
  end)

  it("takes its name, its target and empty rules from -MF, -MT and -MP", function()
    local text = command.run("-mcpu=gfx900 k.s -o k.o -MD -MF deps -MT all -MP", FILES).files.deps
    assert.matches("^all: k.s .*\nm.lua:\n$", text)
  end)

  it("never replaces an input, and is not written by a failed run", function()
    assert.equal(FILES["k.s"], command.run("-mcpu=gfx900 k.s -o k.o -MF k.s", FILES).files["k.s"])
    assert.is_nil(command.assemble("nonsense", "-o k.o -MD").files["k.d"])
  end)
end)

describe("a warning", function()
  local SOURCE = "s_waitcnt vmcnt(0) vmcnt(1)"

  local function outcome(flags)
    local run = command.assemble(SOURCE, "-filetype=null " .. flags)
    return run.status .. (run.stderr:match ": (%a+): .*%[%-Wrepeated%-counter%]" or "")
  end

  it("is turned off by its name, wherever -Wall stands", function()
    assert.equal("0warning", outcome "")
    assert.equal("0", outcome "-Wno-repeated-counter -Wall")
    assert.equal("0warning", outcome "-Wno-repeated-counter -Wrepeated-counter")
  end)

  it("is an error under -Werror and -fatal-warnings, unless it is off or excepted", function()
    assert.equal("1error", outcome "-Werror")
    assert.equal("1error", outcome "-fatal-warnings")
    assert.equal("1error", outcome "-Werror=repeated-counter")
    assert.equal("0warning", outcome "-Wno-error=repeated-counter -Werror")
    assert.equal("0", outcome "-Werror -no-warn")
  end)

  it("is suggested for a misspelt name", function()
    local run = command.assemble(SOURCE, "-Wundeclard")
    assert.equal(2, run.status)
    assert.matches("undeclared", run.stderr)
  end)

  it("may be turned off under a name that is unknown", function()
    assert.equal("000081bf", command.hex("s_endpgm", "-Wno-such-thing -Wno-error=other -Werror"))
  end)

  it("is listed by -Whelp if any code can raise it", function()
    local listed, count = command.run("-Whelp").stdout, 0
    local raised <close> =
      assert(io.popen [[grep -rhoE '(_warning|_warn|:warning)\(([a-z>-]+, )?"[a-z0-9-]+",' src lua]])
    for name in raised:read("a"):gmatch '"(.-)"' do
      assert.is_truthy(("\n" .. listed):find("\n" .. name .. " ", 1, true), name)
      count = count + 1
    end
    assert.is_true(count > 5)
  end)
end)

describe("a full disk", function()
  it("is an error that leaves the earlier file, and nothing else", function()
    local files = { ["k.s"] = ".rept 4096\ns_nop 0\n.endr", ["k.o"] = "earlier" }
    local run = command.shell("ulimit -f 4; tideasm -mcpu=gfx900 k.s -o k.o", files)
    assert.equal(1, run.status)
    assert.matches("cannot write 'k.o'", run.stderr)
    assert.same(files, run.files)
  end)
end)
