-- Subsections. The bytes are those that llvm-mc 22 gives.
local command = require "tests.support.command"
local image = require "tests.support.image"

local function lines(text)
  return (text:gsub(" | ", "\n"))
end

local function hex(text, arguments)
  return command.hex(lines(text), arguments)
end

describe("subsections", function()
  it("follow their section in the order of their numbers", function()
    assert.equal(
      "0001020304",
      hex ".text 9 | .byte 4 | .subsection 1 | .byte 2 | .text | .byte 0, 1 | .text 1 | .byte 3"
    )
  end)

  it("are left by .previous and .popsection", function()
    assert.equal(
      "010203",
      hex ".text 1 | .pushsection .text, 2 | .byte 3 | .popsection | .byte 2 | .previous | .byte 1"
    )
  end)

  it("align and .org by the offset in the whole section", function()
    assert.equal(
      "01020707030909090904",
      hex ".text 1 | .byte 2 | .balign 4, 7 | .byte 3 | .org 9, 9 | .byte 4 | .text | .byte 1"
    )
    assert.matches("over the subsections before", command.errors(lines ".text 1 | .org 2 | .text | .long 0"))
    assert.matches("in.s:3:.*cannot fill", command.errors(lines ".byte 1 | .text 1 | .balignw 4, 0x1122"))
  end)

  it("move their labels and fixups", function()
    assert.equal("010082bf08000000fdff82bf", hex ".text 1 | b: s_branch a | .text | a: s_branch b | .long b - a")
  end)

  it("pad a branch of gfx10.1 only if it ends up at the faulty offset", function()
    local source = "s_branch b | .text 1 | .zero %d | b:"
    assert.equal("3e0082bf00000000", hex(source:format(248), "-mcpu=gfx1010"):sub(1, 16))
    assert.equal("400082bf000080bf", hex(source:format(252), "-mcpu=gfx1010"):sub(1, 16))
  end)

  it("refuse a distance that was used before its padding was known", function()
    local source = lines ".text 1 | a: .balign 4 | b: | .if b - a | .endif | .text | .byte 1"
    assert.matches("in.s:4:.*where the subsection starts", command.errors(source))
  end)

  it("are listed so that the listing gives the same object", function()
    local source = lines ".data 2 | x: .quad y | .text 1 | .p2align 4 | y: s_endpgm | .data | .byte 1 | .text | s_nop 0"
    local listing = command.assemble(source).stdout
    assert.equal(command.assemble(source, "-filetype=obj").stdout, command.assemble(listing, "-filetype=obj").stdout)
  end)

  it("keep the checker's lines", function()
    local source = lines ".text 1 | v_mov_b32 v0, s0 | s_endpgm | .text | s_load_dword s0, s[2:3], 0"
    assert.matches("in.s:2:1: warning.*missing%-wait", command.assemble(source, "-Wall -filetype=null").stderr)
  end)

  it("count among a kernel's code, though they lie after its end", function()
    local source = ".type k, @function | k: s_cbranch_scc1 rare | back: | .text 1 | rare: v_mov_b32 v40, 0 | "
      .. "s_branch back | .text | s_endpgm | .size k, . - k | .rodata | .amdhsa_kernel k | "
      .. ".amdhsa_next_free_vgpr 32 | .amdhsa_next_free_sgpr 2 | .end_amdhsa_kernel"
    assert.matches("kernel%-registers", command.assemble(lines(source), "-filetype=obj").stderr)
  end)

  it("have rows of the line table in the order of their addresses", function()
    local function table_of(text)
      return image.assemble(lines('.file 1 "a" | ' .. text), "-filetype=obj").sections[".debug_line"].bytes
    end
    assert.equal(
      table_of ".loc 1 3 | s_nop 0 | .loc 1 7 | s_nop 1",
      table_of ".text 1 | .loc 1 7 | s_nop 1 | .text | .loc 1 3 | s_nop 0 | .loc 1 9"
    )
  end)
end)
