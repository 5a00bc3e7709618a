local command = require "tests.support.command"
local script = require "tests.support.script"
local emits, refuses = script.emits, script.refuses

---Asserts that a generator, its listing and a text all make the same file.
local function equals(text, generator, flags, filetype)
  local build = ("tideasm -mcpu=gfx900 %s -filetype=%s"):format(flags or "", filetype or "obj")
  local run = command.shell(
    ("%s -filetype=asm g.lua -o l.s && %s g.lua -o g && %s l.s -o l && %s t.s -o t"):format(build, build, build, build),
    { ["g.lua"] = generator, ["t.s"] = text }
  )
  assert.equal("", run.stderr)
  assert.equal(0, run.status)
  assert.equal(run.files.t, run.files.g)
  assert.equal(run.files.t, run.files.l)
end

describe("a script's sections", function()
  it("have the traits of their name, or those that are given", function()
    equals(
      [[
      .rodata
      .byte 1
      .section .names,"aMS",@progbits,1
      .asciz "x"
      .section .room,"aw",@nobits
      .zero 12
      .section .text.f,"axG",@progbits,f,comdat
      s_endpgm
      ]],
      [[
      section ".rodata" data.u8(1)
      section(".names", { flags = "aMS", entry_size = 1 }) data.bytes "x\0"
      section(".room", { flags = "aw", type = "nobits" }) data.zeros(24 / 2)
      section(".text.f", { flags = "ax", group = "f", comdat = true }) s_endpgm()
      ]]
    )
  end)

  it("are left again after a body, even one that fails", function()
    equals(
      "s_nop 1\n.data\n.byte 1\n.text\ns_nop 7",
      [[
      s_nop(1)
      pcall(section, ".data", function() data.u8(1) error "no" end)
      s_nop(section(".data", function() return 7 end))
      ]]
    )
  end)

  it("are padded with s_nop in code, with zeros elsewhere, or with a given byte", function()
    equals(
      "s_endpgm\n.p2align 4\n.data\n.byte 1\n.balign 4\n.byte 2\n.balign 8, 0xff",
      "s_endpgm() align(16) section '.data' data.u8(1) align(4) data.u8(2) align(8, 0xff)"
    )
  end)

  it("refuse what is misspelt or does not fit", function()
    refuses("unknown section field 'flag'; did you mean 'flags'?", "section('.x', { flag = 'a' })")
    refuses("a section's flags are a string of", "section('.x', { flags = 'q' })")
    refuses("entry_size is nil", "section('.x', { flags = 'aM' })")
    refuses("cannot change to", "section('.x', { flags = 'a' }) section('.x', { flags = 'aw' })")
    refuses("section takes a name", "section()")
    refuses("the alignment is 6 bytes, and must be a power of two", "align(6)")
  end)
end)

describe("a script's data", function()
  it("takes values or a list, of every kind", function()
    equals(
      [[
      .data
      .byte 255, -128
      .short 65535, -2
      .long 1, 2, 3, -1
      .quad 0xffffffffffffffff, -5
      .float 1.5, 2, -inf, nan
      .double 0.1
      ]],
      [[
      section ".data"
      data.u8(255) data.i8(-128) data.u16 { 65535 } data.i16(-2) data.u32 { 1, 4 / 2, 3 } data.u32 {} data.i32(-1)
      data.u64(0xffffffffffffffff) data.i64(-5) data.f32(1.5, 2, -math.huge, 0 / 0) data.f64(0.1)
      ]]
    )
  end)

  it("may wait for a symbol, or be left to a linker", function()
    equals(
      ".data\n.long n * 2\n.quad far\n.long far@abs32@hi+8\nn = 21",
      "section '.data' data.u32 'n * 2' data.u64 'far' data.u32(reloc('far', 'abs32@hi', 8)) sym.n = 21"
    )
  end)

  it("is never cut or dropped", function()
    refuses("a value of data.u8 is 256, and must be a whole number from 0 to 255", "data.u8(256)")
    refuses("a value of data.i16 is 32768", "data.i16 '1 << 15'")
    refuses("a value of data.u32 is 0.5", "data.u32(0.5)")
    refuses("a value of data.u32 is nil", "data.u32(1, nil)")
    refuses("a value of data.u32 is v0", "data.u32(v[0])")
    refuses("counts from 1 and has no gaps", "data.u32 { [0] = 1, 2 }")
    refuses("too large for an f32", "data.f32(1e39)")
    refuses("unknown kind of data 'u31'; did you mean 'u32'?", "data.u31(1)")
  end)

  it("gives way to a global of the same name", function()
    emits({ "s_nop 3" }, "data = 3 s_nop(data)")
  end)
end)

describe("a script's symbols", function()
  it("get a binding, a visibility, a type and a size", function()
    equals(
      ".weak t\n.hidden t\n.type t,@object\n.size t, 8\nt:\n.quad 0\n.size u, . - t\nu:",
      [[
      symbol("t", { binding = "weak", visibility = "hidden", type = "object", size = 8 })
      asm "t:" data.u64(0) symbol("u", { size = ". - t" }) asm "u:"
      ]]
    )
  end)

  it("may be labels, with a name or without", function()
    equals(
      [[
      f: s_add_u32 s0, s0, .Lt@rel32@lo+4
      .size f, . - f
      .data
      .Lt: .quad f
      alias = f
      ]],
      [[
      local f, t = place(label "f"), label()
      s_add_u32(s[0], s[0], reloc(t, "rel32@lo", 4))
      symbol(f, { size = place(label()) })
      section ".data" place(t) data.u64(f)
      sym.alias = f
      ]]
    )
    refuses("is never placed", "data.u64(label())")
    refuses("symbol takes a label or the name of a symbol, not lit(1)", "symbol(lit(1), {})")
  end)

  it("keep their specifier when a stream makes them anew", function()
    equals(
      ".rept 2\ns_mov_b32 s0, 1f@rel32@lo\n1:\n.endr",
      [[
      local stream = capture(function() local l = label() s_mov_b32(s[0], reloc(l, "rel32@lo")) place(l) end)
      emit(stream) emit(stream)
      ]]
    )
  end)

  it("take a specifier and an addend as an operand", function()
    equals(
      "s_add_u32 s0, s0, far@rel32@lo+4\ns_addc_u32 s1, s1, far@rel32@hi-12",
      "s_add_u32(s[0], s[0], reloc('far', 'rel32@lo', 4)) s_addc_u32(s[1], s[1], reloc('far', 'rel32@hi', -12))"
    )
  end)

  it("refuse what is misspelt", function()
    refuses("unknown binding 'globl'; did you mean 'global'?", "symbol('f', { binding = 'globl' })")
    refuses("symbol takes a label or the name of a symbol, not v0", "symbol(v[0], {})")
    refuses("did you mean 'rel32@lo'?", "reloc('f', 'rel32lo')")
  end)
end)

describe("a script's kernel", function()
  local KERNEL = [[
    local function kernel(name)
      section ".text"
      align(256)
      local entry = place(symbol(label(name), { binding = "global", type = "function" }))
      v_mov_b32(v[5], s[9])
      s_endpgm()
      section ".rodata"
      align(64)
      descriptor(entry, {
        user_sgpr_kernarg_segment_ptr = true, system_sgpr_workgroup_id_x = false, group_segment_fixed_size = "lds",
        next_free_vgpr = ".amdgcn.next_free_vgpr", next_free_sgpr = 20 / 2,
      })
      metadata { kernels = { {
        name = entry, symbol = name .. ".kd", kernarg_segment_size = 16 / 2, kernarg_segment_align = 8,
        group_segment_fixed_size = 64, private_segment_fixed_size = 0, wavefront_size = target.wave_size,
        sgpr_count = 10, vgpr_count = 6, agpr_count = 0, max_flat_workgroup_size = 256, [".mine"] = { x = "12" },
        args = { { offset = 0, size = 8, value_kind = "global_buffer", is_const = true } },
      } } }
    end
    kernel "one" kernel "two"
    sym.lds = 64
  ]]
  local CODE = [[
    .text
    .p2align 8
    .globl NAME
    .type NAME,@function
    NAME: v_mov_b32 v5, s9
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel NAME
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_system_sgpr_workgroup_id_x 0
      .amdhsa_group_segment_fixed_size lds
      .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
      .amdhsa_next_free_sgpr 10
    .end_amdhsa_kernel
  ]]
  local ENTRY = [[
  - { .name: NAME, .symbol: NAME.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
      .group_segment_fixed_size: 64, .private_segment_fixed_size: 0, .wavefront_size: ${target.wave_size},
      .sgpr_count: 10, .vgpr_count: 6, .agpr_count: 0, .max_flat_workgroup_size: 256, .mine: { x: !str 12 },
      .args: [ { .offset: 0, .size: 8, .value_kind: global_buffer, .is_const: true } ] }
]]

  local function text(minor)
    local function both(template)
      return template:gsub("NAME", "one") .. template:gsub("NAME", "two")
    end
    local whole = "%slds = 64\n.amdgpu_metadata\namdhsa.version: [1, %d]\namdhsa.kernels:\n%s.end_amdgpu_metadata\n"
    return whole:format(both(CODE), minor, both(ENTRY))
  end

  it("equals the same kernel in text, with one note for all kernels", function()
    equals(text(2), KERNEL)
    equals(text(2), KERNEL, "", "hsaco")
    equals(text(2), KERNEL, "-mcpu=gfx1201", "hsaco")
  end)

  it("has metadata of the code object's version", function()
    equals(text(1), KERNEL, "-amdhsa-code-object-version=4")
  end)

  it("has its descriptor checked at the script's line, even for a value that comes later", function()
    refuses("did you mean 'next_free_vgpr'?", "descriptor('k', { next_free_vgrp = 1 })")
    refuses("this kernel needs next_free_sgpr", "descriptor('k', { next_free_vgpr = 1 })")
    refuses("accum_offset does not exist on gfx900", "descriptor('k', { accum_offset = 4 })")
    refuses("ieee_mode is 2", "descriptor('k', { ieee_mode = 2 })")
    refuses("at most 256 VGPRs", "asm 'k:' descriptor('k', { next_free_vgpr = 'n', next_free_sgpr = 1 }) sym.n = 300")
  end)

  it("has its metadata checked at the script's line", function()
    refuses("unknown metadata key 'kernel'; did you mean 'kernels'?", "metadata { kernel = {} }")
    refuses("amdhsa.version is a list of 1, and must be a list of 2", "metadata { version = { 1 } }")
    refuses("another amdhsa.version", "metadata { version = { 1, 1 } } metadata { version = { 1, 2 } }")
    refuses("cannot hold a function", "metadata { ['my.key'] = print }")
    refuses("does a table hold itself?", "local t = {} t[1] = t metadata { ['my.key'] = t }")
    assert.matches(
      "main.lua:1:1: error: this kernel needs .name",
      script.generate("metadata { kernels = { {} } }").stderr
    )
  end)
end)
