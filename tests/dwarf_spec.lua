local command = require "tests.support.command"
local image = require "tests.support.image"

-- The expected bytes are those of llvm-mc 22.
local function hex_of(source, name)
  return image.hex(image.assemble(source, "-filetype=obj").sections[name].bytes)
end

describe("a line table", function()
  it("is of version 4, and takes the shortest step to each row", function()
    local source = [[
      .file 1 "src/a.c"
      .loc 1 2 3
      .fill 20, 4
      .loc 1 3
      .fill 99, 4
      .loc 1 900
      s_endpgm]]
    assert.equal(
      "4200000004001f000000040101fb0e0d0001010101000000010000017372630000612e63000100000005030009020000"
        .. "000000000000130500083d0381070263010201000101",
      hex_of(source, ".debug_line")
    )
  end)

  it("is of version 5 after .file 0, with digests and sources", function()
    local source = [[
      .file 0 "/d" "a.c" md5 0x1 source "x\n"
      .file 1 "/d" "b.h" md5 0xffeeddccbbaa99887766554433221100
      .loc 1 1
      s_endpgm]]
    assert.equal(
      "700000000500080057000000040101fb0e0d00010101010000000100000101011f010000000004011f020f051e81401f"
        .. "02000000000000000000000000000000000000000001000000000000000000ffeeddccbbaa9988776655443322110000"
        .. "0000000009020000000000000000010201000101",
      hex_of(source, ".debug_line")
    )
    assert.equal("2f6400612e6300780a00622e680000", hex_of(source, ".debug_line_str"))
  end)

  it("keeps is_stmt from row to row, and no other option", function()
    local source = [[
      .file 1 "a.c"
      .loc 1 1 0 is_stmt 0 isa 2 discriminator 7 basic_block prologue_end epilogue_begin
      s_nop 0
      .loc 1 2
      s_endpgm]]
    assert.equal(
      "3f00000004001b000000040101fb0e0d00010101010000000100000100612e630000000000000204070c0206070a0b00"
        .. "09020000000000000000010c00210201000101",
      hex_of(source, ".debug_line")
    )
  end)

  it("puts a row after alignment, and drops one that no code follows", function()
    local source = [[
      .file 1 "a.c"
      .loc 1 1
      s_nop 0
      .loc 1 2
      .p2align 4
      s_nop 0
      .loc 1 3
      .data
      .text
      s_nop 0
      .loc 1 4]]
    assert.equal(
      "3300000004001b000000040101fb0e0d00010101010000000100000100612e6300000000000009020000000000000000"
        .. "014b0202000101",
      hex_of(source, ".debug_line")
    )
  end)

  it("refuses files and rows that it could not hold", function()
    assert.matches("1:6: error: there is no file 1", command.errors ".loc 1 1")
    assert.matches("2:%d+: error: file 1 is already 'a'", command.errors '.file 1 "a"\n.file 1 "b"')
    assert.matches("1:%d+: error: .* no .file has the number 1", command.errors '.file 4000000000 "a"')
    assert.matches("column must be a number from 0 to 65535", command.errors '.file 1 "a"\n.loc 1 1 65536')
    assert.matches("expected an option of .loc", command.errors '.file 1 "a"\n.loc 1 1 1 view 0')
    assert.matches("an MD5 digest is", command.errors '.file 0 "a" md5 12')
  end)
end)

describe("call frames", function()
  it("go into both sections, with registers by name", function()
    local source = [[
      .cfi_sections .eh_frame, .debug_frame
      .cfi_startproc
      s_nop 0
      .cfi_def_cfa s32, 8
      .cfi_offset v1, 8
      .fill 64, 4
      .cfi_rel_offset s64, 0
      .cfi_escape 1, 2
      .cfi_endproc]]
    assert.equal(
      "1000000000000000017a5200040410011b0000002000000018000000000000000401000000410c400805811402024011"
        .. "c0087e0102000000",
      hex_of(source, ".eh_frame")
    )
    assert.equal(
      "0c000000ffffffff0400080004041000240000000000000000000000000000000401000000000000410c400805811402"
        .. "024011c0087e0102",
      hex_of(source, ".debug_frame")
    )
  end)

  it("have a CIE for each kind of frame", function()
    local source = [[
      .cfi_startproc
      .cfi_personality 0x1b, p
      .cfi_lsda 0, l
      .cfi_endproc
      .cfi_startproc
      .cfi_signal_frame
      .cfi_endproc]]
    assert.equal(
      "1000000000000000017a525300040410011b000010000000180000000000000000000000000000001800000000000000"
        .. "017a504c5200040410071b00000000001b00000018000000200000000000000000000000080000000000000000000000",
      hex_of(source, ".eh_frame")
    )
  end)

  it("refuse rules that are out of place or malformed", function()
    assert.matches("must stand between", command.errors ".cfi_undefined 1")
    assert.matches("^in.s:1:1: error: .* never closed", command.errors ".cfi_startproc\ns_nop 0")
    assert.matches("no number for 'vcc'", command.errors ".cfi_startproc\n.cfi_undefined vcc\n.cfi_endproc")
    assert.matches("takes register, offset", command.errors ".cfi_startproc\n.cfi_offset 1\n.cfi_endproc")
  end)
end)

describe("the listing of debug directives", function()
  it("assembles to the same object", function()
    local source =
      '.file 1 "a"\nn = 3\n.cfi_startproc\n.loc 1 2 is_stmt 0 isa n\ns_nop 0\n.cfi_offset v1, n*4\n.cfi_endproc'
    local listing = command.assemble(source).stdout
    assert.equal(command.assemble(source, "-filetype=obj").stdout, command.assemble(listing, "-filetype=obj").stdout)
  end)
end)
