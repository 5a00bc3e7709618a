local command = require "tests.support.command"

local ADD = "s_add_u32 s5, s1, s2\n"

describe("the command", function()
  it("shows encodings as llvm-mc does", function()
    local line = "\ts_add_u32 s5, s1, s2                    ; encoding: [0x01,0x02,0x05,0x80]\n"
    assert.equal(line, command.assemble(ADD, "-show-encoding").stdout)
  end)

  it("shows a field that was filled late, and letters for a literal that was", function()
    local listing = command.assemble("ds_read_b32 v0, v1 offset:n\ns_add_u32 s0, s0, n\nn = 4", "-show-encoding").stdout
    assert.matches("[0x04,0x00,0x6c,0xd8,0x01,0x00,0x00,0x00]", listing, 1, true)
    assert.matches("[0x00,0xff,0x00,0x80,A,A,A,A]", listing, 1, true)
  end)

  it("writes a listing that assembles to the same bytes", function()
    local source = ".macro m\nl\\@: s_add_u32 s0, s0, e - l\\@\n.long . - l\\@, -(k + 1)\n.endm\nm\nm\ne:\nk = 2"
    assert.equal(command.hex(source), command.hex(command.assemble(source).stdout))
  end)

  it("takes one dash or two, a value after = or a space, and standard input", function()
    local result = command.run("--mcpu tonga -arch=amdgcn --filetype=bin -defsym n=0x10 - <a", { a = ".byte n" })
    assert.equal("\16", result.stdout)
  end)

  it("takes the file type from the output's extension", function()
    assert.equal("\1\2\5\128", command.assemble(ADD, "-o a.bin").files["a.bin"])
    assert.equal("\127ELF", command.assemble(ADD, "-o a.o").files["a.o"]:sub(1, 4))
    assert.equal("\t" .. ADD, command.assemble(ADD, "-o a.txt").files["a.txt"])
  end)

  it("includes from -I folders and from beside the including file", function()
    local files = { ["in.s"] = '.include "a.inc"', ["lib/a.inc"] = '.include "x/b.inc"', ["lib/x/c.inc"] = ".byte 7" }
    files["lib/x/b.inc"] = '.include "c.inc"'
    assert.equal("\7", command.run("-mcpu=gfx900 -Ilib -filetype=bin in.s", files).stdout)
  end)

  it("leaves the earlier output, and nothing else, after an error", function()
    local files = { ["in.s"] = ADD .. "bad", ["a.o"] = "earlier" }
    local result = command.run("-mcpu=gfx900 in.s -o a.o", files)
    assert.equal(1, result.status)
    assert.same(files, result.files)
  end)

  it("still lists the good lines after an error", function()
    assert.equal("\t" .. ADD, command.assemble("bad\n" .. ADD).stdout)
  end)

  it("gives status 1 for a file that it cannot read or write", function()
    assert.matches("cannot read 'gone.s'", command.run("-mcpu=gfx900 gone.s").stderr)
    local result = command.assemble(ADD, "-o gone/a.o")
    assert.equal(1, result.status)
    assert.matches("cannot write 'gone/a.o'", result.stderr)
  end)

  for arguments, message in pairs {
    ["-mcpu=gfx9000"] = "unknown processor 'gfx9000'; did you mean 'gfx900'?",
    ["-show-encodings"] = "did you mean '-show-encoding'?",
    ["-mattr=+xnak"] = "did you mean 'xnack'?",
    ["-filetype=elf"] = "it takes asm, obj, hsaco, bin, null",
    ["-triple=x86_64"] = "is not for amdgcn",
    ["-defsym=a"] = "NAME=INTEGER",
    ["-o"] = "-o needs a value",
    ["-o ./in.s"] = "is also an input",
    ["other.s"] = "two inputs",
  } do
    it("gives status 2 for " .. arguments, function()
      local result = command.assemble(ADD, arguments)
      assert.equal(2, result.status)
      assert.matches(message, result.stderr, 1, true)
      assert.equal(ADD, result.files["in.s"])
    end)
  end
end)

describe("a diagnostic", function()
  it("marks the text as written, and names each call with its arguments", function()
    local source = ".macro pair first, second\n    .byte \\first, \\first+\\second\n.endm\npair 100, 200\n"
    local expected = [[
in.s:2:19: error: 300 does not fit in 8 bits (-128 to 255)
    .byte \first, \first+\second
                  ^~~~~~~~~~~~~~
in.s:4:1: note: in macro 'pair', called here with first=100, second=200
]]
    assert.equal(expected, command.errors(source))
  end)

  it("keeps its notes when the fault shows only at the end", function()
    local text = command.errors ".irp x, a, b\n.byte \\x\n.endr\na = 1\nb = 999"
    assert.matches("^in.s:2:7: error: 999 .*\nin.s:1:1: note: in round 2 of this repetition with x=b\n$", text)
  end)

  it("is given for every bad line, with the nearest name", function()
    local text = command.errors 's_add_u23 s0, s0, 1\n.lnog 1\n.error "stop"\n.include "gone"'
    assert.matches("in.s:1:1: error: unknown instruction 's_add_u23'; did you mean 's_add_u32'?", text, 1, true)
    assert.matches("in.s:2:1: error: unknown directive '.lnog'; did you mean '.long'?", text, 1, true)
    assert.matches("in.s:3:1: error: stop", text, 1, true)
    assert.matches("in.s:4:10: error: cannot find 'gone'", text, 1, true)
  end)

  it("names a warning, which -no-warn silences", function()
    local result = command.assemble "s_add_u32 s0, s0, tpyo"
    assert.equal(0, result.status)
    assert.matches("^in.s:1:19: warning: 'tpyo' .* %[%-Wundeclared%]\n", result.stderr)
    assert.equal("", command.assemble("s_add_u32 s0, s0, tpyo", "-no-warn").stderr)
  end)
end)

describe("an object", function()
  local function read(source, arguments)
    local file = command.assemble(source, "-filetype=obj " .. (arguments or "")).stdout
    local headers, flags, count, names = string.unpack("<I8I4xxxxxxxxI2I2", file, 41)
    local function section(index)
      local name, offset, size = string.unpack("<I4" .. ("x"):rep(20) .. "I8I8", file, headers + 64 * index + 1)
      return file:sub(offset + 1, offset + size), name
    end
    local object = { flags = flags, os = file:byte(8), symbols = {} }
    for index = 1, count - 1 do
      local bytes, name = section(index)
      object[string.unpack("z", section(names), name + 1)] = bytes
    end
    for at = 25, #object[".symtab"], 24 do
      local name, value = string.unpack("<I4xxxxI8", object[".symtab"], at)
      object.symbols[string.unpack("z", object[".strtab"], name + 1)] = value
    end
    return object
  end

  it("holds the code and its labels, without those that start with .L", function()
    local object = read("first: " .. ADD .. ".Lhidden:\nsecond:\nn = 9")
    assert.equal("\1\2\5\128", object[".text"])
    assert.same({ first = 0, second = 4, n = 9 }, object.symbols)
  end)

  it("names the processor, its modes and the system in its header", function()
    assert.equal(0x12c, read(ADD).flags)
    assert.equal(0xb3f, read(ADD, "-mcpu=gfx90a -mattr=+xnack,-sramecc").flags)
    assert.same({ 64, 0 }, { read(ADD).os, read(ADD, "-triple=amdgcn--").os })
  end)

  it("leaves an undefined symbol to a relocation", function()
    local expected = string.pack("<I8I4I4i8I8I4I4i8", 4, 4, 1, 8, 8, 6, 1, 0)
    assert.equal(expected, read("s_add_u32 s0, s0, far + 8\n.long far")[".rela.text"])
  end)
end)
