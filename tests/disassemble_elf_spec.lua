local command = require "tests.support.command"

local KERNEL = [[
.amdgcn_target "amdgcn-amd-amdhsa--%s"
.amdhsa_code_object_version 5
.text
helper: s_setpc_b64 s[30:31]
.globl k
.p2align 8
.type k, @function
k:  s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, table@rel32@lo+12
    s_addc_u32 s1, s1, table@rel32@hi+20
    s_getpc_b64 s[2:3]
    s_add_u32 s2, s2, shared@gotpcrel32@lo+4
    s_addc_u32 s3, s3, shared@gotpcrel32@hi+12
.Lagain:
    s_cbranch_scc0 .Lagain
    .long 0xffffffff
    s_getpc_b64 s[4:5]
.Lhere:
    s_add_u32 s4, s4, (.Lagain-.Lhere)&0xffffffff
    s_addc_u32 s5, s5, (.Lagain-.Lhere)>>32
    s_endpgm
.size k, .-k
.section .rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_group_segment_fixed_size 512
.end_amdhsa_kernel
table: .long 1, 2, 3
.byte 4
.data
.p2align 3
.globl shared
.type shared, @object
shared: .quad table+4, shared
.bss
space: .zero 40
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 512,
      .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 8,
      .max_flat_workgroup_size: 64 }
.end_amdgpu_metadata
]]

---Builds a source, lists the result, and builds that as its first line says. Returns the files, by name.
local function round_trip(source, flags, edit)
  local run = command.shell(
    ([[
      tideasm %s in.s -o first && tideasm disasm first -o first.s && sed '%s' first.s >edited.s &&
      $(sed -n '1s/.*: //p' first.s) edited.s -o second && tideasm disasm second -o second.s
    ]]):format(flags, edit or ""),
    { ["in.s"] = source }
  )
  assert.equal("", run.stderr)
  assert.equal(0, run.status)
  return run.files
end

local function contents(file, name)
  local headers, _, _, _, _, _, count, names = string.unpack("<I8I4I2I2I2I2I2I2", file, 41)
  local strings = string.unpack("<I8", file, headers + 64 * names + 25)
  for at = headers + 1, headers + 64 * count, 64 do
    local named, _, _, _, offset, size = string.unpack("<I4I4I8I8I8I8", file, at)
    if string.unpack("z", file, strings + named + 1) == name then
      return file:sub(offset + 1, offset + size)
    end
  end
  error("no section " .. name)
end

local function has(text, piece)
  assert(text:find(piece, 1, true), ("no '%s' in:\n%s"):format(piece, text))
end

describe("the listing of an ELF file", function()
  for _, filetype in ipairs { "obj", "hsaco" } do
    for _, target in ipairs { "gfx700", "gfx900:xnack-", "gfx1030 -mattr=+wavefrontsize64", "gfx1200" } do
      it(("builds back to the same %s for %s"):format(filetype, target), function()
        local source = KERNEL:format(target:match "%S+")
          :gsub("wavefront_size: 64", target == "gfx1200" and "wavefront_size: 32" or "%0")
        local files = round_trip(source, ("-filetype=%s -mcpu=%s"):format(filetype, target))
        for _, name in ipairs { ".text", ".rodata", ".data", ".note" } do
          assert.equal(contents(files.first, name), contents(files.second, name))
        end
        assert.equal(files["first.s"], files["second.s"])
        has(files["first.s"], ".amdhsa_group_segment_fixed_size 512")
        has(files["first.s"], "amdhsa.kernels:")
        has(files["first.s"], "s2, s2, shared@gotpcrel32@lo+4")
      end)
    end
  end

  it("needs no flags to be built, even for wave64", function()
    local lines = "tideasm -mcpu=gfx1100 -mwavefrontsize64 in.s -o a.co && tideasm disasm a.co | tideasm -o b.co"
    local run = command.shell(lines, { ["in.s"] = KERNEL:format "gfx1100" })
    assert.equal("", run.stderr)
    assert.equal(contents(run.files["a.co"], ".rodata"), contents(run.files["b.co"], ".rodata"))
  end)

  it("of a code object can be edited, and its addresses follow", function()
    local source, flags = KERNEL:format "gfx900", "-filetype=hsaco -mcpu=gfx900"
    local edited = round_trip(source, flags, [[s/^\ts_cbranch_scc0.*/&\n.fill 2000, 4, 0xbf800001/]]).second
    local direct = command.assemble((source:gsub("s_cbranch_scc0 .Lagain", "%0\n.fill 2000, 4, 0xbf800001")), flags)
    assert.equal(contents(direct.stdout, ".text"), contents(edited, ".text"))
    assert.equal(contents(direct.stdout, ".rodata"), contents(edited, ".rodata"))
  end)

  it("keeps as data a descriptor with a reserved bit", function()
    local source =
      ".globl k, k.kd\n.protected k\nk: s_endpgm\n.rodata\nk.kd: .long 0, 0, 0, 1\n.quad k@rel64+16\n.zero 40"
    local files = round_trip(source, "-filetype=hsaco -mcpu=gfx900")
    has(files["first.s"], ".quad\tk@rel64+16")
    assert.equal(contents(files.first, ".rodata"), contents(files.second, ".rodata"))
  end)

  it("keeps 32-bit distances to undefined symbols, whatever their names", function()
    local source = 's_mov_b32 s0, far+8\ns_mov_b32 s0, "vcc"\n.long far-.+2'
    local files = round_trip(source, "-filetype=obj -mcpu=gfx900 -Wno-undeclared")
    has(files["first.s"], 's0, "vcc"')
    has(files["first.s"], ".long\tfar-.+2")
    assert.equal(contents(files.first, ".rela.text"), contents(files.second, ".rela.text"))
  end)

  it("keeps groups, and the rarer kinds of symbol", function()
    local source = [[
      .section .a,"aG",@progbits,plain
      .type u,@gnu_unique_object
      u: .long 1
      .section .b,"axG",@progbits,once,comdat
      .type i,@gnu_indirect_function
      i: s_endpgm]]
    local listing = round_trip(source, "-filetype=obj -mcpu=gfx900")["second.s"]
    for _, piece in ipairs { "@progbits, plain\n", "once, comdat\n", "@gnu_unique_object", "@gnu_indirect_function" } do
      has(listing, piece)
    end
  end)

  it("keeps the alignment of common symbols, which .comm takes as a power of two", function()
    local source = ".comm one, 8\n.comm some, 8, 4\n.comm wide, 8, 12\n.amdgpu_lds tile, 64, 16"
    local files = round_trip(source, "-filetype=obj -mcpu=gfx900")
    assert.equal(contents(files.first, ".symtab"), contents(files.second, ".symtab"))
    has(files["second.s"], "some, 8, 4\n")
  end)

  it("shows that an alias has the type and the size of its label", function()
    local source = ".type f,@function\nf: s_endpgm\n.size f,.-f\n.set g,f"
    local listing = round_trip(source, "-filetype=obj -mcpu=gfx900")["first.s"]
    has(listing, ".type\tg, @function")
    has(listing, ".size\tg, .-g")
  end)

  it("keeps a branch into the middle of an instruction", function()
    local files = round_trip("s_branch 1\ns_mov_b32 s0, 0x1234\ns_branch -100", "-filetype=obj -mcpu=gfx900")
    assert.equal(contents(files.first, ".text"), contents(files.second, ".text"))
  end)
end)

describe("a file that disasm cannot list", function()
  local object

  setup(function()
    object = command.assemble(KERNEL:format "gfx900", "-filetype=hsaco").stdout
  end)

  local function complaint(bytes, flags)
    local run = command.run("disasm f " .. (flags or ""), { f = bytes })
    assert.equal(1, run.status)
    return run.stderr
  end

  it("is named for what it is", function()
    has(complaint(object:sub(1, 18) .. "\62\0" .. object:sub(21)), "is an ELF file for x86-64")
    has(complaint(object:sub(1, 40)), "is a truncated ELF file")
    has(complaint(object:sub(1, -2)), "is a truncated or damaged ELF file")
    has(complaint(object:sub(1, 48) .. "\255" .. object:sub(50)), "is for an unknown processor")
    has(complaint(object, "-mcpu=gfx1030"), "is for gfx900, not for gfx1030")
    has(complaint "__CLANG_OFFLOAD_BUNDLE__", "is a truncated offload bundle")
  end)

  it("is an error of its own, whichever bytes are damaged", function()
    local files = {}
    math.randomseed(4)
    for i = 1, 150 do
      local bytes = object
      for _ = 1, 12 do
        local at = math.random(5, #bytes)
        bytes = bytes:sub(1, at - 1) .. string.char(math.random(0, 255)) .. bytes:sub(at + 1)
      end
      files["f" .. i] = bytes
    end
    local run = command.shell("for f in f*; do tideasm disasm $f >/dev/null; [ $? -le 1 ] || echo $f; done", files)
    assert.equal("", run.stdout)
    for line in run.stderr:gmatch "[^\n]+" do
      assert.matches("^tideasm: error: .*'f%d+'", line)
    end
  end)
end)
