local command = require "tests.support.command"

local function lines(source)
  return source:gsub(" | ", "\n") .. "\n"
end

local function emits(hex, source, flags)
  assert.equal(hex:gsub(" ", ""), command.hex(lines(source), flags))
end

local function refuses(message, source)
  local errors = command.errors(lines(source))
  assert.matches(message, errors, 1, true)
  assert.equal(1, select(2, errors:gsub("in%.s:%d+:%d+: error", "")))
end

local function output(source, filetype)
  local run = command.assemble(source, "-filetype=" .. filetype)
  assert.equal("", run.stderr)
  return run.stdout
end

-- The sections and the symbols of the object, by name.
local function object(source)
  local file, headers, sections, symbols = output(lines(source), "obj"), {}, {}, {}
  local first, count, names = string.unpack("<I8", file, 41), string.unpack("<I2I2", file, 61)
  for index = 0, count - 1 do
    local name, type, flags, _, offset, size, link, _, alignment, entry_size =
      string.unpack("<I4I4I8I8I8I8I4I4I8I8", file, first + 64 * index + 1)
    headers[index] = { name = name, link = link, bytes = file:sub(offset + 1, offset + size) }
    headers[index].traits = { type = type, flags = flags, alignment = alignment, entry_size = entry_size }
  end
  for _, header in pairs(headers) do
    header.name = string.unpack("z", headers[names].bytes, header.name + 1)
    sections[header.name] = header
  end
  local symtab = sections[".symtab"]
  for at = 1, #symtab.bytes, 24 do
    local name, info, visibility, index, value, size = string.unpack("<I4BBI2I8I8", symtab.bytes, at)
    symbols[string.unpack("z", headers[symtab.link].bytes, name + 1)] = {
      binding = info >> 4,
      type = info & 15,
      visibility = visibility,
      place = { headers[index] and headers[index].name or index, value, size },
    }
  end
  return sections, symbols
end

describe("a section", function()
  for operands, expected in pairs {
    [".text.main"] = { 1, 0x6, 0 },
    [".textual"] = { 1, 0, 0 },
    ['.rodata.x, "w"'] = { 1, 0x3, 0 },
    [".bss.pool"] = { 8, 0x3, 0 },
    [".note.x"] = { 7, 0, 0 },
    [".debug_str"] = { 1, 0x30, 1 },
    ["x, #alloc, #write"] = { 1, 0x3, 0 },
    ['a-b, "0x3", @0x70000001'] = { 0x70000001, 0x3, 0 },
    ['x, "aM", @progbits, 4, unique, 1'] = { 1, 0x12, 4 },
    ['x, "axG", @progbits, f, comdat'] = { 1, 0x206, 0 },
  } do
    it("gets its type, flags and entry size from " .. operands, function()
      local traits = object(".section " .. operands .. " | .zero 4")[operands:match "^[^,]*"].traits
      assert.same(expected, { traits.type, traits.flags, traits.entry_size })
    end)
  end

  it("comes back with .popsection, and so does the previous one", function()
    local sections = object '.data | .pushsection a | .section b | .previous | .ascii "a" | .popsection | .ascii "d"'
    assert.same({ "a", "d" }, { sections.a.bytes, sections[".data"].bytes })
    emits("01", ".data | .pushsection a | .popsection | .previous | .byte 1")
  end)

  it("is refused when it is described wrongly", function()
    refuses("has the flags 0x2, which cannot change to 0x3", '.section x, "a" | .section x, "aw"')
    refuses("unknown flag 'q'", '.pushsection x, "aq" | .popsection')
    refuses("expected @progbits", '.section x, "a", @code')
    refuses("then an entry size for flag M", '.section x, "aM", @progbits')
    refuses("'f' is none", '.section x, "ao", @progbits, f')
    refuses("the subsection is -1", ".text -1")
    refuses("has no .pushsection", ".popsection")
    refuses("has no change of section", ".previous")
  end)
end)

describe("a symbol", function()
  it("takes a binding, a visibility, a type and a size", function()
    local _, symbols = object '.weak w, "x y" | .globl f | .protected f | .type f, @function | .size f, 2*4 | f:'
    assert.same({ binding = 1, type = 2, visibility = 3, place = { ".text", 0, 8 } }, symbols.f)
    assert.same({ 2, 2 }, { symbols.w.binding, symbols["x y"].binding })
  end)

  it("stays a function when it is also called an object", function()
    assert.equal(2, select(2, object "f: | .type f STT_FUNC | .type f, @object").f.type)
  end)

  it("is common, or lies in .bss if it is local", function()
    local _, symbols = object ".comm a, 8, 4 | .lcomm b, 3 | .local c | .comm c, 5, 3"
    assert.same({ 0xfff2, 16, 8 }, symbols.a.place)
    assert.same({ ".bss", 8, 5 }, symbols.c.place)
  end)

  it("is refused with a second binding or an unknown type", function()
    refuses("'a' is already weak, and cannot become global", ".weak a | .globl a")
    refuses("unknown type 'kernel'", ".type a, @kernel")
    refuses("expected the names of symbols", ".globl a,")
  end)
end)

describe("data", function()
  it("holds integers of each size", function()
    emits("ff 0200 03000000 0400000000000000", ".byte -1 | .short 2 | .int 3 | .quad 4")
    emits("02000000000000000100000000000000" .. ("ff"):rep(16), ".octa 18446744073709551618, 0x" .. ("f"):rep(32))
    refuses("does not fit in 128 bits", ".octa 0x1" .. ("0"):rep(32))
  end)

  it("holds strings with their escapes", function()
    emits("41410a225c 3b 00 6100", [[.ascii "\101\x141\n\"\\" ";" | .asciz "", "a"]])
    refuses("unknown escape", [[.ascii "\400"]])
    refuses("unknown escape", [[.ascii "\q"]])
    assert.equal("\0a\0b\0", object('.ident "a" | .ident "b"')[".comment"].bytes)
  end)

  it("holds floats, rounded once", function()
    emits("0000c03f 00000080 ffffff7f 000080ff 9a9999999999b93f", ".float 1.5, -0, nan, -inf | .double 0.1")
    emits("0000804b 0100804b 0100804b", ".float 16777217, 16777217.0000000001, 16777218.99999999999")
    refuses("'pi' is not a floating number", ".float pi")
  end)

  it("holds LEB128, of one byte if the value comes later", function()
    emits("7f 8001 40 bf7f 05", ".uleb128 127, 128 | .sleb128 -64, -65 | .uleb128 later | later = 5")
    refuses("in.s:1:1: error: 128 takes 2 bytes", ".uleb128 later | later = 128")
  end)

  it("holds the distance of two labels as LEB128, only within a section", function()
    local labels = "from: .byte 1, 2 | to: "
    emits(
      "0102 02 7e 04 0201",
      labels .. ".uleb128 to-from ; c | .sleb128 from-to | .uleb128 to-from+2 | .uleb128 to-from, 1"
    )
    refuses("'to' is an address", "from: | .data | to: .uleb128 from-to")
  end)

  it("takes a line alike whether or not its directive has been met before", function()
    for _, line in ipairs {
      '.ascii "a" "b", "\\x41" // c',
      '.asciz "a" "b"',
      '.string "a',
      ".uleb128 1,",
      ".sleb128 -1 /* c */, 2",
      ".p2align 3, 0x0",
      ".p2align 3, 0x01",
      ".p2align 3, 0x0, 2",
      ".p2align 32",
      ".p2align 1+2",
      ".globl a",
      ".globl a, b",
      ".globl weak",
      ".hidden a b",
      ".protected a",
      ".type a,@function",
      ".type a,@objects",
      ".type a, @object",
      ".size a, 4 4",
      ".size a, 4",
    } do
      local word = line:match "^%S+"
      local harmless = ({ [".p2align"] = " 0", [".type"] = " .Lz,@object", [".size"] = " .Lz, 0" })[word] or ""
      local function run(first)
        local source = (".byte 1 | .weak weak | a: .Lz: | %s | %s"):format(first, line)
        local result = command.assemble(lines(source), "-filetype=obj")
        return { result.stdout, result.stderr }
      end
      assert.same(run "", run(word .. harmless), line)
    end
  end)

  it("is filled by count or up to a place", function()
    emits("feff feff 00 0707 09 00", ".fill 2, 2, -2 | .zero 1 | .space 2, 7 | .org 8, 9 | .org . + 1")
    emits("ffffffff00000000 4523", ".fill 1, 8, -1 | .fill 1, 2, 0x12345", "-Wno-truncated-fill")
    assert.matches("0x12345 does not fit in 16 bits", command.assemble(".fill 1, 2, 0x12345").stderr)
    assert.matches("adds nothing", command.assemble(".fill -1").stderr)
    refuses("cannot move back to offset 1 from 2", ".short 0 | .org 1")
    refuses("the count of bytes is -1", ".space -1")
    refuses("define it first", ".space later | later = 1")
  end)
end)

describe("alignment", function()
  it("pads code with s_nop, unless a value is given or it takes too much", function()
    emits("01000000 000080bf", ".byte 1 | .p2align 3")
    emits("0100 3412 00000000", ".short 1 | .balignw 4, 0x1234 | .align 8, 0")
    emits("01", ".byte 1 | .p2align 3,, 6")
  end)

  it("is a power of two", function()
    refuses("the alignment is 12, and must be a power of two", ".balign 12")
    refuses("the power of two is 32, and must be from 0 to 31", ".p2align 32")
  end)
end)

describe("the listing of directives", function()
  it("assembles to the same object", function()
    local source = lines [[
      .globl "x y" | .hidden h | .comm c, 4, 2 | .lcomm l, 3 | .ident "tool" | .addrsig
      .section .text.f, "axG", @progbits, f, comdat | .type f, @function | f: | s_nop 0 | .p2align 4 | .size f, . - f
      .pushsection .data | .asciz "\1\"" | .float -1 | .octa 1 | .sleb128 -200, n | .fill 2, 3, 5 | .org 64, 1
      .popsection | .byte 1 | n = -3]]
    assert.equal(output(source, "obj"), output(output(source, "asm"), "obj"))
  end)
end)

describe(".dc, .dcb and .ds", function()
  it("take their size from the suffix, or else have two bytes", function()
    assert.equal("01000203000000c03f", command.hex ".dc 1\n.dc.b 2\n.dc.w 3\n.dc.s 1.5")
    assert.equal(
      "ffffffff0303" .. ("000000000000f03f"):rep(2),
      command.hex ".dcb 2, -1\n.dcb.b 2, n\n.dcb.d 2, 1\nn = 3"
    )
    assert.equal(("00"):rep(2 + 12 + 8), command.hex ".ds 1\n.ds.p 1\n.ds.l 2")
  end)

  it("refuse a value that does not fit, and a count past the limits", function()
    refuses("256 does not fit", ".dcb.b 2, 256")
    refuses("would pass the limit", ".ds.x 0x7fffffffffffffff")
    refuses("expand to more than", ".dcb.l 100000000, later")
  end)
end)

describe(".weakref", function()
  it("makes its target weak if nothing else names that, and is no symbol itself", function()
    local _, symbols =
      object ".weakref a, A | .weakref b, B | .weakref c, C | .weakref i, j | .weakref j, J | .long a, c, C, i"
    assert.same({ 2, 1, 2 }, { symbols.A.binding, symbols.C.binding, symbols.J.binding })
    assert.is_nil(symbols.a or symbols.b or symbols.B or symbols.j)
  end)

  it("refuses a name that is defined, and a cycle", function()
    refuses("'a' is already defined", "a: | .weakref a, b")
    assert.matches("in terms of itself", command.errors ".weakref a, b\n.weakref b, a\n.long a")
  end)
end)

describe(".macros_off", function()
  it("uncovers what macros hide, until .macros_on", function()
    local macros = ".macro s_nop a\n.short 1\n.endm\n.macro .byte a\n.short 2\n.endm\n"
    local round = "s_nop 0\n.byte 0\n.macros_off\ns_nop 0\n.byte 3, 3, 3, 3\n.macros_on\n"
    assert.equal(("01000200000080bf03030303"):rep(3), command.hex(macros .. ".rept 3\n" .. round .. ".endr"))
    refuses("'m' is a macro, and .macros_off", ".macro m | .endm | .macros_off | m")
  end)
end)
