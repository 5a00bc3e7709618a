local command = require "tests.support.command"
local image = require "tests.support.image"

local STT_TLS, GROUP = 6, 17

local function object(source)
  return image.assemble(source:gsub(" | ", "\n") .. "\n", "-filetype=obj")
end

-- The relocations of a section, as "OFFSET TYPE SYMBOL+ADDEND". A section's own symbol has no name.
local function relocations(file, section)
  local symbols, list = image.symbols(file, ".symtab"), {}
  for i, each in ipairs(image.relocations(file, ".rela" .. section)) do
    list[i] = ("%d %d %s%+d"):format(each.offset, each.type, (symbols[each.symbol] or {}).name or "", each.addend)
  end
  return list
end

local function relocations_of(source)
  return relocations(object(source), ".text")
end

describe("a relocation", function()
  it("names a global label itself, and a local one by its section", function()
    assert.same({ "8 6 g+0", "12 6 +4" }, relocations_of ".globl g\ng: s_nop 0\nl: s_nop 0\n.long g, l\n")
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
    assert.same({ "0 6 s+1", "4 6 +1" }, relocations_of(source))
  end)

  it("takes a section's name for its start", function()
    assert.same({ "0 6 +2" }, relocations_of ".long .notes+2\n.section .notes\n.long 0\n")
  end)

  it("is not needed for a half of a constant", function()
    assert.equal("ff0080be02000000", command.hex "s_mov_b32 s0, n@abs32@hi\nn = 0x200000001\n")
  end)
end)

describe("a section", function()
  it("is listed by its group, with its relocations", function()
    local sections = object('.section .text.f,"axG",@progbits,f,comdat | f: .long x').sections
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

describe("another name for a label", function()
  it("is relocated by its own binding", function()
    local file = object ".globl g, far | s_nop 0 | g: s_nop 0 | near = g | far = g + 4 | .data | .long near, far + 8"
    assert.same({ "0 6 +4", "4 6 far+8" }, relocations(file, ".data"))
  end)

  it("needs no linker in a branch if it is local, though the label is global", function()
    local file = object ".globl g | g: s_nop 0 | near = g | s_branch near"
    assert.is_nil(file.sections[".rela.text"])
    assert.equal("000080bffeff82bf", image.hex(file.sections[".text"].bytes))
  end)
end)

describe(".reloc", function()
  it("adds a relocation at a number or a label, with or without a symbol", function()
    local file = object ".reloc 0, BFD_RELOC_32, x + 2 | .reloc x, R_AMDGPU_ABS32_HI, 8 | .long 0 | x: .long 0"
    assert.same({ "0 6 x+2", "4 2 +8" }, relocations(file, ".text"))
  end)

  it("refuses an unknown type, and bytes outside the section", function()
    assert.matches("unknown relocation 'R_X'", command.errors ".reloc 0, R_X\n", 1, true)
    assert.matches("8 bytes at offset 0 do not lie", command.errors ".long 0\n.reloc 0, BFD_RELOC_64, x\n", 1, true)
  end)

  it("is applied in a code object, which refuses a type that only loaders read", function()
    local file = image.assemble(".long 0\n.reloc 0, R_AMDGPU_ABS32, 8\n", "-filetype=hsaco")
    assert.equal("08000000", image.hex(file.sections[".text"].bytes))
    local run = command.assemble(".quad 0\n.reloc 0, R_AMDGPU_RELATIVE64, 8\n", "-filetype=hsaco")
    assert.matches("one that a linker writes", run.stderr, 1, true)
  end)
end)

describe("the symbol table", function()
  it("gives a label in a thread-local section that type", function()
    assert.equal(STT_TLS, image.symbols(object ".section .tdata | t: .long 0", ".symtab").t.info)
  end)

  it("has no symbol of its own for a group that is named after a section", function()
    assert.is_nil(image.symbols(object '.section .f,"axG",@progbits,.f | s_nop 0', ".symtab")[".f"])
  end)
end)
