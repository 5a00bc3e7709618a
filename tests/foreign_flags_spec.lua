-- The flags that builds pass to llvm-mc, clang and ld.lld.
local command = require "tests.support.command"
local image = require "tests.support.image"

require "tests.support.sim" -- which finds the module
local clang = require "tideasm.cli.clang"
local flags = require "tideasm.cli.flags"
local foreign = require "tideasm.cli.foreign_flags"

local function translate(line)
  local words = {}
  for word in line:gmatch "%S+" do
    words[#words + 1] = word
  end
  local given = flags.parse(require("tideasm.cli.assemble_flags").all, words)
  clang.translate(given)
  return given
end

local function refusal(line)
  local finished, problem = pcall(translate, line)
  assert(not finished, line .. " is taken")
  return problem.message
end

describe("the flags of other tools", function()
  it("have no effect or are refused by name, and are all in the manual", function()
    local file <close> = assert(io.open "docs/compatibility.md")
    local manual = file:read "a"
    for lead, known in pairs { ["-"] = foreign.assembler, ["-Wl,-"] = foreign.linker } do
      for name, row in pairs(known.by_name) do
        local word, stem = name:gsub("[=*]$", { ["="] = "=a=b", ["*"] = "ab" }), name:match "^[^=*]*"
        if row.refused then
          assert.matches(("'-%s' is not supported: %s"):format(word, row.refused), refusal(lead .. word), 1, true)
        else
          assert.same(row.as and translate(("-%s%s"):format(row.as, word:sub(#stem + 1))).g, translate(lead .. word).g)
          assert.same({ "k.s" }, { table.unpack(translate(lead .. word .. " k.s")) })
        end
        assert(manual:find("`%-%-?" .. stem:gsub("%p", "%%%0")), name .. " is not in the manual")
      end
    end
  end)

  it("are not taken for a flag with a joined value", function()
    assert.matches("name the processor", refusal "--offload-arch=gfx900")
    assert.matches("unknown option '%-%-output=x'", refusal "--output=x")
    assert.matches("'%-z now' is not supported", refusal "-Wl,-z,now")
  end)

  it("take no source for their value", function()
    assert.matches("unknown option '%-std'", refusal "-std k.s")
    assert.matches("%-L needs a value", refusal "k.s -L")
  end)

  it("set modes", function()
    local given = translate "-mxnack -mno-xnack -msram-ecc -Xclangas -target-feature -Xclangas +real-true16"
    assert.same({ "-xnack", "+sramecc", "+real-true16" }, given.mattr)
  end)
end)

describe("the linker's flags", function()
  it("give the size of the build id, and the last one counts", function()
    for line, size in pairs { [""] = 20, ["=fast"] = 8, ["=md5"] = 16, ["=sha1"] = 20, ["=tree"] = 20 } do
      assert.equal(size, translate("-Wl,--build-id=md5 -Xlinker --build-id" .. line).build_id)
    end
    assert.is_nil(translate("-Wl,--build-id,--build-id=none").build_id)
    assert.matches("'%-%-build%-id=uuid' is not supported", refusal "-Wl,--build-id=uuid")
  end)

  it("mark the inputs of whole archives, the linker's own among them", function()
    local given = translate "a.o -Wl,--whole-archive,b.a c.a -Xlinker --no-whole-archive d.a"
    assert.same(
      { { "a.o", "b.a", "c.a", "d.a" }, { [2] = true, [3] = true } },
      { { table.unpack(given) }, given.whole_archive }
    )
  end)

  it("allow or forbid undefined symbols", function()
    assert.is_true(translate("-shared").may_import)
    assert.is_nil(translate("-shared -target amdgcn-amd-amdhsa").may_import)
    assert.is_false(translate("-shared -Wl,--no-undefined").may_import)
    assert.is_true(translate("-Wl,-z,defs -Xlinker -z -Xlinker undefs").may_import)
  end)

  it("are passed over when nothing is linked", function()
    assert.same({ "k.s" }, { table.unpack(translate "-c k.s -Wl,--gc-sections,-rpath,/lib") })
  end)

  it("leave the names of several objects to the command", function()
    assert.is_nil(translate("-c a.s b.s -j2").o)
    assert.matches("%-j cannot be '0'", refusal "-j 0")
  end)
end)

describe("a response file", function()
  it("stands for its words, with quotes, escapes and other such files", function()
    local files = { a = "-mcpu=gfx900\r\n'k 1'.s @b", b = '-o "k 2"\\ .bin', ["k 1.s"] = ".byte 65" }
    assert.equal("A", command.run("@a", files).files["k 2 .bin"])
  end)

  it("may be the linker's, and is never written over", function()
    local files = { list = "k.s --build-id", ["k.s"] = "s_endpgm" }
    assert.matches("GNU\0", command.run("-mcpu=gfx900 -shared -Wl,@list", files).files["a.out"], 1, true)
    for _, line in ipairs { "@list -o list", "-shared -Wl,@list -o list" } do
      assert.matches("'list' is also an input", command.run(line, { list = "-O1" }).stderr)
    end
  end)

  it("is refused if it includes itself, is no text or cannot be read", function()
    assert.matches("'a' includes itself", command.run("@a", { a = "@b", b = "@a" }).stderr)
    assert.matches("NUL byte", command.run("@a", { a = "-\0g\0" }).stderr)
    assert.matches("cannot read the response file", command.run("@.").stderr)
  end)
end)

describe("the flags for DWARF", function()
  local function sections(source, arguments)
    return image.assemble(source, "-filetype=obj " .. arguments).sections
  end

  it("choose the version, and the last of -g and -g0 counts", function()
    assert.equal(5, sections("s_nop 0", "-g0 -gdwarf-5")[".debug_info"].bytes:byte(5))
    assert.equal(3, sections('.file 1 "a"', "-dwarf-version=3")[".debug_line"].bytes:byte(5))
    assert.is_nil(sections("s_nop 0", "-ggdb -g0")[".debug_info"])
  end)

  it("give the unit its labels, and the sizes of its sections", function()
    local found = sections("s_nop 0\n.Lx:\nend: s_endpgm\n.data\nvalue:", "-g")
    assert.matches("\1\x80\2end\0\1\0\0\0\3\0\0\0" .. ("\0"):rep(9) .. "$", found[".debug_info"].bytes)
    assert.equal(8, string.unpack("<I8", found[".debug_aranges"].bytes, 25))
  end)

  it("make the output the same in any folder", function()
    local line = 'cd %s; tideasm -mcpu=gfx900 -g -ffile-prefix-map="$PWD"=. "$PWD/k.s" -o k.co; cd ..\n'
    local source = '.include "i.s"\ns_endpgm'
    local files = { ["a/k.s"] = source, ["a/i.s"] = "s_nop 0", ["bb/k.s"] = source, ["bb/i.s"] = "s_nop 0" }
    files = command.shell(line:format "a" .. line:format "bb", files).files
    assert.equal(assert(files["a/k.co"]), files["bb/k.co"])
  end)

  it("map a folder below the current one", function()
    local line = 'tideasm -mcpu=gfx900 -g -fdebug-prefix-map="$PWD/inc=/I" -I "$PWD/inc" k.s -o k.o'
    local files = command.shell(line, { ["k.s"] = '.include "i.s"', ["inc/i.s"] = "s_nop 0" }).files
    assert.matches("/I\0\0.*i%.s\0", files["k.o"])
  end)

  it("name the unit after the file that was preprocessed", function()
    assert.matches("k.S\0", sections('# 0 "k.S"\ns_nop 0', "-g")[".debug_info"].bytes, 1, true)
  end)

  it("map the folders of .file, by the last map that fits", function()
    local maps = "-fdebug-prefix-map=/a=/q -fdebug-prefix-map=/a/x="
    assert.matches(
      "/q/b\0.\0\0c.s",
      sections('.file 1 "/a/b/c.s"\n.file 2 "/a/x/y.s"', maps)[".debug_line"].bytes,
      1,
      true
    )
  end)
end)
