-- Small jobs that between them pass through each part that allocates or writes.

local KERNEL = [[
.include "macros.inc"
.file 1 "kernel.c"
.globl k
.p2align 8
.type k,@function
k:
.cfi_startproc
.loc 1 2
    s_load_dwordx2 s[2:3], s[0:1], 0
.irp n, 0, 1, 2, 3, 4, 5, 6
    clear \n
.endr
    s_waitcnt lgkmcnt(0)
    s_mov_b32 s4, later
    s_mov_b32 s5, table@rel32@lo
    s_cbranch_scc0 .Lend
.lua
v_mov_b32(v[1], 1)
.endlua
    v_mov_b32 v2, ${1 << 4}
.Lend:
    s_endpgm
.cfi_endproc
later = 1000
.data
table: .quad k
.rodata
.p2align 6
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
      .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 14, .vgpr_count: 8,
      .max_flat_workgroup_size: 64, .args: [{ .size: 8, .offset: 0, .value_kind: global_buffer }] }
.end_amdgpu_metadata
]]

local MACROS = [[
.macro clear n
.if \n & 1
    v_mov_b32 v\n, 0
.endif
.endm
]]

local GENERATOR = [[
local std = require "tideasm.std"
local twice = require "twice"
std.kernel({ name = "k", group_size = 64 }, function()
  twice(capture(function()
    s_cbranch_scc0(place(label()))
    asm "s_nop 1"
  end))
end)
]]

---Each job reads `input` and writes `output`. With `is_library` it goes through host.c.
return {
  files = {
    ["kernel.s"] = KERNEL,
    ["macros.inc"] = MACROS,
    ["generator.lua"] = GENERATOR,
    ["twice.lua"] = "return function(stream) emit(stream) emit(stream) end",
  },
  { input = "kernel.s", output = "kernel.hsaco", flags = "-mcpu=gfx900 -Wall -MD", depfile = "kernel.d" },
  { input = "kernel.s", output = "library.hsaco", flags = "-mcpu=gfx900", is_library = true },
  { input = "kernel.s", output = "kernel.o", flags = "-mcpu=gfx900" },
  { input = "kernel.s", output = "listing.s", flags = "-mcpu=gfx900 -show-encoding" },
  { input = "generator.lua", output = "generator.hsaco", flags = "-mcpu=gfx1100 -MD", depfile = "generator.d" },
  { input = "generator.lua", output = "library.o", flags = "-mcpu=gfx1100 -filetype=obj", is_library = true },
  { input = "kernel.hsaco", output = "back.s", flags = "disasm" },
  { input = "kernel.hsaco", output = "library.s", flags = "", is_library = true },
  { input = "s_movk_i32", output = "cases.s", flags = "gen -mcpu=gfx600 -format=sopk" },
}
