local command = require "tests.support.command"
local image = require "tests.support.image"

local LOAD, DYNAMIC, NOTE = 1, 2, 4
local ABS64, RELATIVE64 = 3, 13

local function link(source)
  return image.assemble(source, "-filetype=hsaco -Wno-undeclared")
end

local function refusal(source)
  local result = command.assemble(source, "-o out.hsaco")
  assert.equal(1, result.status)
  assert.is_nil(result.files["out.hsaco"])
  return result.stderr
end

local function word(section, index)
  return (string.unpack("<I4", section.bytes, 4 * index + 1))
end

describe("a code object", function()
  it("is written for the extensions .hsaco and .co", function()
    for _, name in ipairs { "out.hsaco", "out.co" } do
      assert.equal("\3\0", command.assemble("s_endpgm", "-o " .. name).files[name]:sub(17, 18))
    end
  end)

  it("loads each section with its permissions, and no bytes for .bss", function()
    local file = link '.section .text.f,"ax"\ns_endpgm\n.section .rodata\n.long 1\n.data\n.long 2\n.bss\n.zero 99999'
    local flags = {}
    for _, segment in ipairs(file.segments) do
      for _, section in ipairs(segment.type == LOAD and file.sections or {}) do
        if section.address >= segment.address and section.address < segment.address + segment.memory_size then
          flags[section.name] = segment.flags
          assert.equal(0, (segment.address - segment.offset) % 4096)
          assert.is_true(segment.file_size < 4096)
        end
      end
    end
    assert.same({ 5, 4, 6, 6 }, { flags[".text"], flags[".rodata"], flags[".data"], flags[".bss"] })
  end)

  it("keeps .data.rel.ro apart from .data", function()
    assert.equal(1, link('.data\n.long 1\n.section .data.rel.ro,"aw"\n.byte 2').sections[".data.rel.ro"].size)
  end)

  it("has segments for its notes and its dynamic section", function()
    local file, found = link '.section .note,"a",@note\n.p2align 2\n.long 0, 0, 1', {}
    for _, segment in ipairs(file.segments) do
      found[segment.type] = segment.address
    end
    assert.equal(file.sections[".note"].address, found[NOTE])
    assert.equal(file.sections[".dynamic"].address, found[DYNAMIC])
  end)

  it("exports the global symbols that are not hidden", function()
    local symbols = image.symbols(link ".globl a, b\n.hidden b\na: b: c: s_endpgm", ".dynsym")
    assert.same({ 1, "a" }, { #symbols, symbols[1].name })
  end)

  it("finds every exported symbol by both hash tables", function()
    local file = link(".globl absent\n" .. ("x"):rep(40):gsub("()x", ".globl kernel_number_%1\nkernel_number_%1:\n"))
    local symbols, sysv, gnu = image.symbols(file, ".dynsym"), file.sections[".hash"], file.sections[".gnu.hash"]
    assert.equal(41, #symbols)
    for index = 2, #symbols do
      local old, new = 0, 5381
      for _, byte in ipairs { symbols[index].name:byte(1, -1) } do
        old, new = (old << 4) + byte, (new * 33 + byte) & 0xffffffff
        old = (old ~ old >> 24 & 0xf0) & 0x0fffffff
      end
      local at = word(sysv, 2 + old % word(sysv, 0))
      while at ~= index and at ~= 0 do
        at = word(sysv, 2 + word(sysv, 0) + at)
      end
      assert.equal(index, at)

      local bloom = string.unpack("<I8", gnu.bytes, 17 + 8 * (new // 64 % word(gnu, 2)))
      assert.equal(1, bloom >> new % 64 & bloom >> (new >> word(gnu, 3)) % 64 & 1)
      local buckets = 4 + 2 * word(gnu, 2)
      local chains = buckets + word(gnu, 0) - word(gnu, 1)
      at = word(gnu, buckets + new % word(gnu, 0))
      while at ~= index and word(gnu, chains + at) & 1 == 0 do
        at = at + 1
      end
      assert.same({ index, new | 1 }, { at, word(gnu, chains + at) | 1 })
    end
  end)

  it("fills in distances between sections", function()
    local sections =
      link("s_add_u32 s0, s0, d@rel32@lo+4\ns_addc_u32 s1, s1, d@rel32@hi+12\n.section .rodata\nd: .long 1").sections
    local distance = sections[".rodata"].address - sections[".text"].address
    assert.same({ distance & 0xffffffff, 0xffffffff }, { word(sections[".text"], 1), word(sections[".text"], 3) })
  end)

  it("gives an undefined symbol a slot in the GOT, for the loader to fill", function()
    local file = link "s_add_u32 s0, s0, other@gotpcrel32@lo+4"
    local got, text = file.sections[".got"], file.sections[".text"]
    assert.equal(got.address - text.address, word(text, 1))
    assert.same(
      { { offset = got.address, type = ABS64, symbol = 1, addend = 0 } },
      image.relocations(file, ".rela.dyn")
    )
  end)

  it("leaves addresses in data to the loader, by name only if the symbol can be replaced", function()
    local file = link ".globl g\n.type g, @function\ng: s_nop 0\nl: s_nop 0\n.data\n.quad g + 1, l + 2"
    local data, text = file.sections[".data"].address, file.sections[".text"].address
    assert.same({
      { offset = data + 8, type = RELATIVE64, symbol = 0, addend = text + 6 },
      { offset = data, type = ABS64, symbol = 1, addend = 1 },
    }, image.relocations(file, ".rela.dyn"))
  end)

  it("carries debug sections along, with their addresses", function()
    local sections = link('s_nop 0\nl: s_nop 0\n.section .debug_addr,""\n.quad l').sections
    assert.equal(string.pack("<I8", sections[".text"].address + 4), sections[".debug_addr"].bytes)
  end)

  it("orders constructors by priority, between the symbols for their ends", function()
    local file = link [[
      .section .init_array.20,"aw"
      .quad 20
      .section .init_array.3,"aw"
      .quad 3
      .data
      .quad __init_array_start, __init_array_end]]
    local array, relocations = file.sections[".init_array"], image.relocations(file, ".rela.dyn")
    assert.equal(string.pack("<I8I8", 3, 20), array.bytes)
    assert.same({ array.address, array.address + 16 }, { relocations[1].addend, relocations[2].addend })
  end)

  for what, case in pairs {
    ["a distance to an undefined symbol"] = { "\ns_mov_b32 s0, u@rel32@lo", "'u': it is never defined" },
    ["a distance to a replaceable symbol"] = {
      ".globl g\ns_mov_b32 s0, g@rel32@lo\n.data\ng:",
      "declare it .protected",
    },
    ["an undefined hidden symbol"] = { ".hidden h\ns_mov_b32 s0, h@gotpcrel", "must be defined in this code object" },
    ["a 32-bit address"] = { "l:\ns_mov_b32 s0, l@abs32@lo", "only 64%-bit addresses" },
    ["an address in code"] = { "l:\n.quad l", "read%-only section" },
    ["a branch out of reach"] = { '\ns_branch l\n.zero 200000\n.section .text.far,"ax"\nl:', "use s_setpc_b64" },
  } do
    it("refuses " .. what .. " at its line", function()
      assert.matches("in%.s:2:%d+: error: [^\n]*" .. case[2], refusal(case[1]))
    end)
  end
end)
