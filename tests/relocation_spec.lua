local command = require "tests.support.command"

local RELA, SYMTAB, GROUP = 4, 2, 17

local function sections_of(source)
  local result = command.assemble(source, "-o out.o")
  assert(result.status == 0, result.stderr)
  local file, sections = result.files["out.o"], {}
  local start = string.unpack("<I8", file, 41)
  local count, names = string.unpack("<I2I2", file, 61)
  for i = 0, count - 1 do
    local name, type, _, _, offset, size, link = string.unpack("<I4I4I8I8I8I8I4", file, start + 64 * i + 1)
    sections[i] = { name = name, type = type, link = link, bytes = file:sub(offset + 1, offset + size) }
  end
  for i = 0, count - 1 do
    sections[i].name = string.unpack("z", sections[names].bytes, sections[i].name + 1)
  end
  return sections
end

-- Each as "OFFSET TYPE SYMBOL+ADDEND", where a section's symbol has the section's name.
local function relocations_of(source)
  local sections, found = sections_of(source), {}
  for _, section in ipairs(sections) do
    for at = 1, section.type == RELA and #section.bytes or 0, 24 do
      local offset, type, index, addend = string.unpack("<I8I4I4i8", section.bytes, at)
      local symbols = sections[section.link]
      assert(symbols.type == SYMTAB)
      local name, _, home = string.unpack("<I4I2I2", symbols.bytes, 24 * index + 1)
      name = name == 0 and sections[home].name or string.unpack("z", sections[symbols.link].bytes, name + 1)
      found[#found + 1] = ("%d %d %s%+d"):format(offset, type, name, addend)
    end
  end
  return found
end

describe("a relocation", function()
  it("names a global label itself, and a local one by its section", function()
    assert.same({ "8 6 g+0", "12 6 .text+4" }, relocations_of ".globl g\ng: s_nop 0\nl: s_nop 0\n.long g, l\n")
  end)

  it("has the type that its specifier asks for", function()
    local source = "s_mov_b32 s0, x@rel32@lo+4\ns_mov_b32 s0, x@gotpcrel32@hi+12\ns_mov_b32 s0, x@abs32@hi\n"
    assert.same({ "4 10 x+4", "12 9 x+12", "20 2 x+0" }, relocations_of(source))
  end)

  it("is left for a branch to a global label, which another object may define", function()
    assert.same({ "0 14 g+0" }, relocations_of ".globl g\ng: s_branch g\n")
  end)

  it("keeps a label with an addend in a section that a linker merges", function()
    local source = '.long s+1, s\n.section .str,"aMS",@progbits,1\n.byte 0\ns: .asciz "ab"\n'
    assert.same({ "0 6 s+1", "4 6 .str+1" }, relocations_of(source))
  end)

  it("takes a section's name for its start", function()
    assert.same({ "0 6 .notes+2" }, relocations_of ".long .notes+2\n.section .notes\n.long 0\n")
  end)

  it("is not needed for a half of a constant", function()
    assert.equal("ff0080be02000000", command.hex "s_mov_b32 s0, n@abs32@hi\nn = 0x200000001\n")
  end)
end)

describe("a section", function()
  it("is listed by its group, with its relocations", function()
    local sections = sections_of '.section .text.f,"axG",@progbits,f,comdat\nf: .long x\n'
    assert.equal(GROUP, sections[3].type)
    assert.equal(string.pack("<I4I4I4", 1, 4, 5), sections[3].bytes)
    assert.same({ ".text.f", ".rela.text.f" }, { sections[4].name, sections[5].name })
  end)

  it("holds only zeros if it takes no room in the file", function()
    local errors = command.errors ".bss\n.long 0\n.long 1\ns_nop 0\n"
    assert.matches("^in.s:3:1: error: section .bss takes no room in the file, so it can hold only zeros", errors)
    assert.matches("in.s:4:1: error:", errors)
  end)
end)

describe("the predefined symbols", function()
  local counts = ".byte .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr\n"

  it("give the target's version, under names that depend on the triple", function()
    assert.equal(
      "0906",
      command.hex(".byte .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_stepping\n", "-mcpu=gfx906")
    )
    assert.equal("09", command.hex(".byte .option.machine_version_major\n", "-triple=amdgcn"))
  end)

  it("count the registers named so far, also in a line that repeats one from before a reset", function()
    local padding, line = ("; " .. ("x"):rep(100) .. "\n"):rep(1500), "v_mov_b32 v9, s5\n"
    local source = padding .. line .. counts .. ".amdgcn.next_free_vgpr = 0\n" .. counts .. line .. counts
    assert.equal("0502127e" .. "0a06" .. "0006" .. "0502127e" .. "0a06", command.hex(source))
  end)
end)
