local command = require "tests.support.command"
local image = require "tests.support.image"
require "tests.support.sim"
local sim = require "tideasm.sim"

local TIDEASM = "tideasm -mcpu=gfx900 "

local function example(name)
  local file <close> = assert(io.open("examples/" .. name))
  return file:read "a"
end

---The code object k.co that some lines of shell make without a word.
local function linked(lines, files)
  local run = command.shell(lines, files)
  assert.same({ 0, "" }, { run.status, run.stderr })
  return image.read(run.files["k.co"]), run.files["k.co"]
end

local function refusal(lines, files)
  files["k.co"] = "earlier"
  local run = command.shell(lines, files)
  assert.is_true(run.status > 0)
  assert.equal("earlier", run.files["k.co"])
  return run.stderr
end

---A symbol in .data with a word of its own.
local function datum(binding, name, word)
  return (".data\n.%s %s\n.type %s, @object\n%s: .long %d\n"):format(binding, name, name, name, word)
end

local function word_of(file, name)
  local data = file.sections[".data"]
  return (string.unpack("<I4", data.bytes, image.symbols(file, ".symtab")[name].value - data.address + 1))
end

describe("several inputs", function()
  it("become one code object, in which a kernel calls into an archive", function()
    local caller = [[
      .p2align 8
      .globl k
      k: s_load_dwordx2 s[4:5], s[0:1], 0
         s_getpc_b64 s[2:3]
         s_add_u32 s2, s2, answer@rel32@lo+4
         s_addc_u32 s3, s3, answer@rel32@hi+12
         s_swappc_b64 s[6:7], s[2:3]
         v_mov_b32 v0, 0
         s_waitcnt lgkmcnt(0)
         global_store_dword v0, v1, s[4:5]
         s_endpgm
      .rodata
      .p2align 6
      .amdhsa_kernel k
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 8
      .end_amdhsa_kernel
    ]]
    local files = { ["a.s"] = caller, ["b.lua"] = example "saxpy.lua", ["c.s"] = datum("globl", "c", 3) }
    files["answer.s"] = ".globl answer\n.hidden answer\nanswer: v_mov_b32 v1, 42\ns_setpc_b64 s[6:7]"
    files["a_member_with_a_long_name.s"] = datum("globl", "unused", 1)
    local lines = TIDEASM .. "-c c.s answer.s a_member*.s && ar rc libd.a a_member*.o answer.o && "
    local file, code = linked(lines .. TIDEASM .. "a.s b.lua c.o libd.a -o k.co", files)
    local out = sim.buffer("f32", { 1 })
    sim.run { code = code, kernel = "saxpy", args = { out, out, 2, 1 } }
    assert.equal(3, out[0])
    out = sim.buffer("u32", 1)
    sim.run { code = code, kernel = "k", group_size = 1, args = { out } }
    assert.same({ 42, 3 }, { out[0], word_of(file, "c") })
    assert.is_nil(image.symbols(file, ".symtab").unused)
  end)

  it("give what one source gives, if that is first made an object", function()
    local files = { ["k.s"] = example "transpose.s" }
    local _, direct = linked(TIDEASM .. "k.s -o k.co", files)
    assert.equal(direct, select(2, linked(TIDEASM .. "k.s -o k.o && tideasm k.o -o k.co", files)))
  end)

  it("give the same output and the same messages in the same order, whatever -j says", function()
    local files, names = {}, {}
    for i = 1, 12 do
      names[i] = ("k%d.lua"):format(i)
      local text = "for _ = 1, %d do end asm '.print \"%d\"' asm '.warning \"w%d\"' s_movk_i32(s[0], %d)"
      files[names[i]] = text:format((12 - i) * 20000, i, i, i)
    end
    local function run(jobs)
      return command.shell(("%s %s %s -o k.co"):format(TIDEASM, jobs, table.concat(names, " ")), files)
    end
    local serial = run "-j1"
    assert.same({ 0, "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n" }, { serial.status, serial.stdout })
    assert.matches("^k1.lua:1.*w1.*k2.lua:1.*w2.*w12", serial.stderr)
    assert.same(serial, run "-j 5")
    assert.same(serial, run "")
  end)

  it("report every source's errors, and keep a script's limits in each process", function()
    local files = { ["a.lua"] = "while true do end", ["b.lua"] = "while true do end", ["c.s"] = "s_nop 0\nnonsense" }
    local report = refusal(TIDEASM .. "-j3 -script-seconds=0.05 a.lua b.lua c.s absent.s -o k.co", files)
    assert.matches("^a.lua:1:.*\nb.lua:1:.*\nc.s:2:1: error.*cannot read 'absent.s'", report)
  end)

  it("say so if a process dies", function()
    local die = 'os.execute "sleep 0.2; [ $PPID = $MAIN ] || kill -9 $PPID"'
    local lines = "sh -c 'MAIN=$$ exec %s -mcpu=gfx900 -j2 -allow-system a.lua b.lua -o k.co'"
    local report = refusal(lines:format(command.path), { ["a.lua"] = die, ["b.lua"] = die })
    assert.matches("the process that assembled '[ab].lua' has died", report)
  end)

  it("take the strongest definition, the largest common and the narrowest visibility", function()
    local files = {
      ["a.s"] = datum("weak", "x", 1) .. datum("weak", "w", 1) .. ".comm c, 8, 2\n.comm d, 4, 2\n.hidden h",
      ["b.s"] = datum("globl", "x", 2) .. datum("weak", "w", 2) .. ".comm c, 4, 6\n" .. datum("globl", "h", 2),
      ["c.s"] = datum("weak", "x", 3) .. datum("globl", "d", 3) .. datum("local", "h", 3),
    }
    local file = linked(TIDEASM .. "a.s b.s c.s -o k.co", files)
    assert.same({ 2, 1, 3 }, { word_of(file, "x"), word_of(file, "w"), word_of(file, "d") })
    assert.same({ 8, 0 }, { file.sections[".bss"].size, file.sections[".bss"].address % 64 })
    assert.is_nil(image.symbols(file, ".dynsym").h)
  end)

  it("refuse a common symbol whose alignment is no power of two", function()
    local object = command.assemble(".comm c, 77, 6", "-filetype=obj").stdout
    local from, to = object:find(string.pack("<I8I8", 64, 77), 1, true)
    local damaged = object:sub(1, from - 1) .. string.pack("<I8I8", 24, 77) .. object:sub(to + 1)
    local run = command.run("a.o -o k.co", { ["a.o"] = damaged })
    assert.matches("cannot link 'c': its alignment is no power of two", run.stderr, 1, true)
  end)

  it("keep one copy of a group", function()
    local source = '.section .text.f,"axG",@progbits,f,comdat\n.globl f\nf: s_endpgm'
    assert.equal(4, linked(TIDEASM .. "a.s b.s -o k.co", { ["a.s"] = source, ["b.s"] = source }).sections[".text"].size)
  end)

  it("empty the ranges that describe a discarded copy", function()
    local source =
      '.section .text.f,"axG",@progbits,f,comdat\n.La: s_endpgm\n.Lb:\n.section .debug_ranges\n.quad .La, .Lb'
    local file = linked(TIDEASM .. "a.s b.s -o k.co", { ["a.s"] = source, ["b.s"] = source })
    local start = file.sections[".text"].address
    assert.equal(("<I8I8I8I8"):pack(start, start + 4, 1, 1), file.sections[".debug_ranges"].bytes)
  end)

  it("take from an archive what its own members and later files need, or all of it if asked", function()
    local files = { ["main.s"] = ".data\n.quad x\n.weak z\n.quad z", ["z.s"] = datum("globl", "z", 3) }
    files["x.s"], files["y.s"] = datum("globl", "x", 1) .. ".quad y", datum("globl", "y", 2)
    local lines = TIDEASM .. "-Wno-undeclared -c y.s x.s z.s && ar rc l.a y.o x.o z.o && " .. TIDEASM .. "-w "
    local file = linked(lines .. "l.a main.s -o k.co", files)
    assert.same({ 2, 0 }, { word_of(file, "y"), image.symbols(file, ".dynsym").z.section })
    assert.equal(3, word_of(linked(lines .. "-Wl,--whole-archive l.a -o k.co", files), "z"))
    assert.matches("nothing to link.*%-%-whole%-archive", refusal(lines .. "l.a -o k.co", files))
  end)

  it("name both files of a symbol that is defined twice, and the line of one that never is", function()
    local files =
      { ["a.s"] = datum("globl", "x", 1), ["b.s"] = datum("globl", "x", 2), ["c.s"] = ".data\n\n.quad y, y" }
    assert.equal("b.s: error: 'x' is defined twice: here, and in 'a.s'\n", refusal(TIDEASM .. "a.s b.s -o k.co", files))
    assert.matches(
      "^c.s:3:1: error: cannot link 'y': it is never defined",
      refusal(TIDEASM .. "-w a.s c.s -o k.co", files)
    )
    local lines = TIDEASM .. "-w c.s -o c.o && ar rc l.a c.o && " .. TIDEASM .. "a.s -Wl,--whole-archive l.a -o k.co"
    assert.matches("^l.a%(c.o%): error: cannot link 'y'", refusal(lines, files))
  end)

  it("name both files whose targets differ, and let an open mode follow a set one", function()
    local function lines(a, b, c)
      local form = "tideasm %s k.s -o a.o && tideasm %s k.s -o b.o && tideasm %s k.s -o c.o && tideasm ?.o -o k.co"
      return form:format(a, b, c or b)
    end
    local files, any = { ["k.s"] = "s_endpgm" }, "-mcpu=gfx90a"
    assert.matches("^b.o: error: it is for gfx942, and 'a.o' is for gfx90a", refusal(lines(any, "-mcpu=gfx942"), files))
    local report = refusal(lines(any, any .. ":xnack+", any .. ":xnack-"), files)
    assert.matches("^c.o: error: it is for gfx90a:xnack%-, and 'b.o' is for gfx90a:xnack%+", report)
    report = refusal(lines(any, any .. " -amdhsa-code-object-version=5"), files)
    assert.matches("version is 5, and that of 'a.o' is 6", report)
    local _, code = linked(lines(any, any .. ":xnack-", any .. ":sramecc+"), files)
    assert.matches("gfx90a:sramecc%+:xnack%-", command.run("disasm k.co", { ["k.co"] = code }).stdout)
    report = refusal(TIDEASM .. "k.s -o a.o && tideasm -mcpu=gfx942 a.o -o k.co", files)
    assert.matches("are for gfx900, not for gfx942", report)
    report = refusal("tideasm -mcpu=gfx90a:xnack- k.s -o a.o && tideasm -mcpu=gfx90a:xnack+ a.o -o k.co", files)
    assert.matches("are for gfx90a:xnack%-, not for gfx90a:xnack%+", report)
  end)

  it("give their metadata one version, and refuse a second table for printf", function()
    local form = ".amdgpu_metadata\namdhsa.version: [1, %d]\namdhsa.kernels: []\n%s\n.end_amdgpu_metadata\n"
    local file = linked(TIDEASM .. "a.s b.s -o k.co", { ["a.s"] = form:format(0, ""), ["b.s"] = form:format(1, "") })
    assert.equal(2, select(2, file.sections[".note"].bytes:gsub("version\x92\1\1", "")))
    local printing = form:format(2, 'amdhsa.printf: ["1:0:a"]')
    local report = refusal(TIDEASM .. "a.s b.s -o k.co", { ["a.s"] = printing, ["b.s"] = printing })
    assert.matches("^b.s: error: cannot link a second amdhsa.printf, after that of 'a.s'", report)
  end)

  it("get a build id that follows the contents", function()
    local function id(word, style)
      local file = linked(TIDEASM .. "a.s -o k.co -Wl,--build-id" .. style, { ["a.s"] = datum("globl", "x", word) })
      return file.sections[".note.gnu.build-id"].bytes:sub(17)
    end
    assert.same({ 20, 16, id(1, "") }, { #id(1, "=sha1"), #id(1, "=md5"), id(1, "") })
    assert.are_not.equal(id(1, ""), id(2, ""))
  end)

  it("write one depfile when linked, and with -c an object and a depfile each", function()
    local files = { ["a.s"] = '.include "i.inc"', ["sub/b.s"] = "s_nop 1", ["i.inc"] = "s_nop 0", ["bad.s"] = "what" }
    local run = command.shell(TIDEASM .. "-c -MD a.s bad.s sub/b.s", files)
    assert.same({ 1, "a.o: a.s \\\n  i.inc\n", "b.o: sub/b.s\n" }, { run.status, run.files["a.d"], run.files["b.d"] })
    assert.is_nil(run.files["bad.o"])
    run = command.shell(TIDEASM .. "sub/b.s -o b.o && " .. TIDEASM .. "-MD a.s b.o -o k.co", files)
    assert.equal("k.co: a.s \\\n  i.inc \\\n  b.o\n", run.files["k.d"])
  end)

  it("refuse what cannot be meant", function()
    local files = { ["a.s"] = '.incbin "k.co"', ["b.s"] = "", ["sub/b.s"] = "", ["cut.a"] = "!<arch>\nx.o/" }
    files["bitcode.o"], files["bundle.o"] = "BC\xc0\xde", "__CLANG_OFFLOAD_BUNDLE__" .. ("\0"):rep(8)
    for arguments, words in pairs {
      ["a.s b.s -o k.co"] = "the output 'k.co' is also an input",
      ["-c b.s sub/b.s"] = "'b.s' and 'sub/b.s' would both give b.o",
      ["-c a.s b.s -o k.o"] = "gets its own object",
      ["a.s b.s"] = "two inputs",
      ["-j0 b.s b.s -o k.co"] = "%-j cannot be '0'",
      ["b.s bitcode.o -o k.co"] = "'bitcode.o' is LLVM bitcode",
      ["b.s bundle.o -o k.co"] = "'bundle.o' is a bundle",
      ["b.s cut.a -o k.co"] = "'cut.a' is a truncated or damaged archive",
      ["b.s -o b.co && tideasm b.co -o k.co"] = "'b.co' is a code object, which is linked already",
      ["b.s -o b.o && head -c 99 b.o > c.o && tideasm c.o -o k.co"] = "'c.o' is a truncated",
      ["b.s -o b.o && ar rcT l.a b.o && tideasm l.a -o k.co"] = "thin archive",
      ["b.s -o b.o && tideasm b.o b.s -o k.co"] = "^b.s: error: no processor is named",
    } do
      assert.matches(words, refusal(TIDEASM .. arguments, files))
    end
  end)

  it("link or refuse a damaged object, and never crash", function()
    local core = require "tideasm.core"
    local source = example "transpose.s"
      .. '\n.section .data.g,"awG",@progbits,g,comdat\n.weak g\ng: .quad g\n.comm c, 4, 2'
    local object, outcomes = command.assemble(source, "-g -filetype=obj").stdout, {}
    math.randomseed(22)
    for _ = 1, 3000 do
      local bytes = object
      for _ = 1, math.random(3) do
        local at = math.random(2) == 1 and math.random(#bytes) or #bytes - math.random(0, 1500)
        bytes = bytes:sub(1, at - 1) .. string.char(math.random(0, 255) >> math.random(0, 6)) .. bytes:sub(at + 1)
      end
      local unit = core.new "gfx900"
      local files = { { name = "a.o", bytes = bytes }, { name = "b.o", bytes = bytes, is_lazy = true } }
      local is_linked = unit:link(files, true, 8) ~= nil
      assert.equal(is_linked, not unit.diagnostics:failed())
      outcomes[is_linked] = true
      unit:free()
    end
    assert.same({ [true] = true, [false] = true }, outcomes)
  end)
end)
