local command = require "tests.support.command"
local image = require "tests.support.image"

local STT_TLS = 6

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
