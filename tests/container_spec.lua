local command = require "tests.support.command"
require "tests.support.sim" -- puts the staged module on the path

local containers = require "tests.support.containers"
local tideasm = require "tideasm"

local function has(text, part)
  assert.truthy(text:find(part, 1, true), text)
end

local one = containers.code_object("gfx900", "one")
local off = containers.code_object("gfx90a:xnack-", "gemm_a", "gemm_b", "copy")
local on = containers.code_object("gfx90a:xnack+", "gemm_a")
local three = containers.bundle { { "gfx900", one }, { "gfx90a:xnack-", off }, { "gfx90a:xnack+", on } }

local function run(arguments, bytes)
  return command.run(arguments .. " f", { f = bytes })
end

local function complaint(arguments, bytes, status)
  local result = run(arguments, bytes)
  assert.equal(status or 1, result.status)
  return result.stderr
end

describe("a container with one code object", function()
  for kind, samples in pairs(containers.samples("gfx900", one)) do
    it("opens as that object: " .. kind, function()
      for _, bytes in ipairs(samples) do
        assert.equal(tideasm.disassemble(one), tideasm.disassemble(bytes))
        assert.equal("one_loop", tideasm.check(bytes)[1].symbol)
        local result = command.shell("tideasm disasm f && cat f | tideasm disasm", { f = bytes })
        assert.equal(tideasm.disassemble(one):rep(2), result.stdout)
      end
    end)

    it("is refused wherever it is cut: " .. kind, function()
      for _, bytes in ipairs(samples) do
        for size = 4, #bytes - 2, 29 do
          local is_listed, problem = pcall(tideasm.disassemble, bytes:sub(1, size))
          assert.is_false(is_listed)
          has(problem, "'<input>")
        end
      end
    end)
  end

  it("survives the fuzzers' changes", function()
    assert.same({ 900, {} }, { require "tests.fuzz.loop"(1, 150) })
  end)
end)

describe("a container with several", function()
  it("shows the choices", function()
    local text = complaint("check", three, 2)
    has(text, "'f' holds 3 code objects; pick one with -mcpu, -kernel or -index")
    has(text, "gfx90a:xnack+")
    has(complaint("disasm -mcpu=gfx90a", three, 2), "holds 2 code objects for gfx90a")
    has(complaint("estimate -mcpu=gfx942", three), "holds no AMD GPU machine code for gfx942\nIndex")
    has(complaint("disasm -index=4", three), "with the index 4")
    has(complaint("disasm -index=x", three, 2), "-index cannot be 'x'")
    has(complaint("disasm -mcpu=gfx90a:xnak-", three, 2), "is no target id")
  end)

  it("is picked from by a target id, a kernel or an index", function()
    assert.equal(tideasm.disassemble(one), run("disasm -mcpu=gfx900", three).stdout)
    assert.equal(tideasm.disassemble(one), run("disasm -mcpu=gfx900:xnack+", three).stdout)
    assert.equal(tideasm.disassemble(on), run("disasm -mcpu=gfx90a:sramecc+:xnack+", three).stdout)
    assert.equal(tideasm.disassemble(off), run("disasm -index=2", three).stdout)
    has(run("disasm -kernel='c?p*'", three).stdout, "gfx90a:xnack-")
    has(complaint("disasm -mcpu=gfx90a:xnack+", off), "is for gfx90a:xnack-, not for gfx90a:xnack+")
  end)

  it("has all those of a processor checked in turn", function()
    local report = run("check -mcpu=gfx90a", three).stdout:gsub("f%(hipv4[^\n]*(xnack.)%):", "%1")
    assert.equal("xnack-\n" .. run("check", off).stdout .. "xnack+\n" .. run("check", on).stdout, report)
  end)

  it("is listed, as text and as JSON", function()
    local text = run("disasm -list", three).stdout
    assert.matches("2  gfx90a:xnack%-  code object +%d+  f%(hipv4[^\n]*%)\n +gemm_a\n +gemm_b\n +copy\n", text)
    assert.equal(text, run("check -list", three).stdout)
    local entries = require("tideasm.json").decode(run("estimate -list -json -kernel='*_b'", three).stdout).entries
    assert.same({ 1, 2, { "gemm_b" } }, { #entries, entries[1].index, entries[1].kernels })
  end)

  it("may be bundles of any kinds in a row", function()
    local first, second = containers.bundle { { "gfx900", one } }, containers.bundle { { "gfx90a", off } }
    for _, method in ipairs { "zlib", "zstd" } do
      local row = containers.compressed(first, 1, method)
        .. second
        .. ("\0"):rep(9000)
        .. containers.offload("gfx90a", on)
      local host = containers.host(".hip_fatbin", row)
      assert.equal(tideasm.disassemble(on), run("disasm -index=3", host).stdout)
      local damaged = containers.host(".hip_fatbin", row .. "junk")
      has(complaint("disasm -mcpu=gfx900", damaged), "there is no bundle")
      assert.equal(tideasm.disassemble(one), run("disasm -index=1", damaged).stdout)
    end
  end)

  it("is read in pieces, so it may be larger than a code object", function()
    local result =
      command.shell("truncate -s 3G f && tideasm disasm f; rm f", { f = containers.host(".hip_fatbin", three) })
    has(result.stderr, "holds 3 code objects")
  end)
end)

describe("a container is refused", function()
  it("if it would decompress to more than the limit, or to something else", function()
    has(complaint("disasm", containers.compressed(three, 3, "zstd", 1 << 40)), "more than the limit of 1024 MiB")
    has(complaint("disasm", containers.compressed(three, 2, "zlib", #three + 1)), "the data ends early")
    has(complaint("disasm", containers.compressed(three, 2, "zstd", #three - 1)), "damaged compressed bundle")
    has(complaint("disasm", (containers.compressed(three, 3, "zstd"):gsub("copy", "cozy"))), "do not match its hash")
    has(complaint("disasm", containers.compressed(containers.compressed(three, 3, "zstd"), 3, "zlib")), "twice")
    has(complaint("disasm", "CCOB\9\0\0\0"), "of version 9")
  end)

  it("if its entries overlap, or one is damaged", function()
    local shared = three:gsub(("<i8"):pack(#one):gsub("%W", "%%%0"), ("<i8"):pack(#one + 8):gsub("%%", "%%%%"), 1)
    has(complaint("disasm", shared), "its entries overlap")
    has(complaint("check", containers.bundle { { "gfx900", one:sub(1, -9) } }), "--gfx900)' is a truncated or damaged")
  end)

  it("if it has no machine code", function()
    has(complaint("disasm", containers.offload("gfx900", "BC\xc0\xde")), "gfx900  LLVM bitcode")
    has(complaint("check", containers.host(".text", "\xc3")), "for x86-64, not for an AMD GPU, and has no fat binary")
    has(complaint("check", containers.archive {}), "holds no code for a GPU")
  end)

  it("but not a source that begins like one", function()
    assert.equal(0, run("check -mcpu=gfx900", "CCOB: s_endpgm\n").status)
  end)
end)

describe("-kernel", function()
  it("narrows a listing to one that builds to those kernels", function()
    local listing = run("disasm -kernel='gemm_[*'", off)
    has(listing.stderr, "has no kernel that matches 'gemm_[*'")
    has(complaint("disasm -kernel=gemm", off), "'*gemm*'")
    for _, name in ipairs { "gemm_a", "gemm_b", "copy" } do
      local text = run("disasm -kernel=" .. name, off).stdout
      local built = tideasm.new({ cpu = "gfx90a:xnack-" }):asm(text):output "hsaco"
      local function bare(code)
        return (tideasm.disassemble(code):gsub("\t%.rept.-endr\n", ""))
      end
      assert.equal(bare(containers.code_object("gfx90a:xnack-", name)), bare(built))
    end
  end)

  it("keeps a kernel whose code the picked one uses", function()
    local source = containers
      .source("a", "b", "c", "d")
      :gsub("scc0 a_loop", "scc0 b_loop")
      :gsub("scc0 b_loop\n  s_endpgm\n.size b", "scc0 d_loop\n  s_endpgm\n.size b")
    for _, filetype in ipairs { "obj", "hsaco" } do
      local text = run("disasm -kernel=a", tideasm.new({ cpu = "gfx900" }):asm(source):output(filetype)).stdout
      local kernels = tideasm.kernels(tideasm.new({ cpu = "gfx900" }):asm(text):output "hsaco")
      assert.same({ "a", "b", "d", 3 }, { kernels[1].name, kernels[2].name, kernels[3].name, #kernels })
    end
  end)

  it("narrows the findings and the loops, of a source too", function()
    local source = containers.source("gemm_a", "gemm_b", "copy"):gsub("%.vgpr_count: 8", ".vgpr_count: 99", 1)
    for _, bytes in ipairs { source, tideasm.new({ cpu = "gfx90a" }):asm(source):output "obj" } do
      local found = require("tideasm.json").decode(run("check -mcpu=gfx90a -json -kernel=copy", bytes).stdout)
      assert.same({ 1, "copy", 1 }, { #found.diagnostics, found.diagnostics[1]["function"], #found.kernels })
      has(run("check -mcpu=gfx90a -kernel=gemm_a", bytes).stderr, ".vgpr_count of 'gemm_a'")
      local loops = require("tideasm.json").decode(run("estimate -mcpu=gfx90a -json -kernel='*_?'", bytes).stdout).loops
      assert.same({ 2, "gemm_b" }, { #loops, loops[2].symbol })
      has(complaint("check -mcpu=gfx90a -kernel=x", bytes), "has no kernel that matches 'x'")
    end
  end)
end)
