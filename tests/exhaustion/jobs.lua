-- Small jobs that between them pass through each part that allocates or writes.

require "tests.support.sim"
local containers = require "tests.support.containers"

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
.if .amdgcn.gfx_generation_stepping == 10
    .amdhsa_accum_offset 8
.endif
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

local PRODUCT = [[
local std = require "tideasm.std"
std.kernel({ name = "k", group_size = 64, args = { "p: *f32", "n: u32" } }, function(k)
  local x, y, at = std.value("x", 2), std.value("y", 4), std.value "at"
  std.shl(at, k.item_id_x, 4)
  std.for_each(std.scalar "i", 0, k.n, 1, function()
    emit(std.schedule(capture(function()
      std.load(x, k.p, at)
      v_mfma_f32_16x16x16_f16(y, x, x, 0)
      std.store(y, k.p, at)
    end)))
  end)
end)
]]

local TEST = [[
// RUN: llvm-mc -triple=amdgcn -mcpu=gfx900 -show-encoding %s | FileCheck %s
s_nop 2
s_nop 1
]]

local code = containers.code_object("gfx900", "k")
local packed = containers.samples("gfx900", code)
local used = require("tideasm").new({ cpu = "gfx900" }):asm ".data\n.globl used\n.protected used\nused: .long 1"

---Each job reads `input` and writes `output`: with -o, unless it `prints` it or `names` it itself; or through host.c
---or module.lua, if it has a `host`.
return {
  files = {
    ["kernel.s"] = KERNEL,
    ["macros.inc"] = MACROS,
    ["generator.lua"] = GENERATOR,
    ["twice.lua"] = "return function(stream) emit(stream) emit(stream) end",
    ["product.lua"] = PRODUCT,
    ["test.s"] = TEST,
    ["user.s"] = '.section .data.g,"awG",@progbits,g,comdat\n.quad used\n.subsection 1\n.long 2\n.comm c, 4, 2',
    ["used.a"] = containers.archive { { "used.o", used:output "obj" } },
    ["packed.hipfb"] = packed.compressed[1],
    ["deflated.hipfb"] = packed.compressed[#packed.compressed],
    ["host.o"] = packed.host[1],
  },
  { input = "kernel.s", output = "kernel.hsaco", flags = "-mcpu=gfx900 -Wall -MD", depfile = "kernel.d" },
  { input = "kernel.s", output = "library.hsaco", flags = "-mcpu=gfx900", host = "library" },
  { input = "kernel.s", output = "kernel.o", flags = "-mcpu=gfx900" },
  { input = "kernel.s", output = "listing.s", flags = "-mcpu=gfx900 -show-encoding" },
  { input = "generator.lua", output = "generator.hsaco", flags = "-mcpu=gfx1100 -MD", depfile = "generator.d" },
  { input = "generator.lua", output = "library.o", flags = "-mcpu=gfx1100 -filetype=obj", host = "library" },
  { input = "kernel.hsaco", output = "back.s", flags = "disasm" },
  { input = "kernel.hsaco", output = "library.s", flags = "", host = "library" },
  { input = "s_movk_i32", output = "cases.s", flags = "gen -mcpu=gfx600 -format=sopk" },
  { input = "kernel.s", output = "debug.hsaco", flags = "-mcpu=gfx900 -g -Wl,--build-id" },
  { input = "debug.hsaco", output = "lines.s", flags = "disasm -addresses" },
  { input = "kernel.o user.s used.a", output = "linked.hsaco", flags = "-mcpu=gfx900 -j1" },
  { input = "packed.hipfb", output = "packed.s", flags = "disasm" },
  { input = "deflated.hipfb", output = "deflated.s", flags = "disasm" },
  { input = "host.o", output = "host.s", flags = "disasm" },
  { input = "product.lua", output = "product.hsaco", flags = "-mcpu=gfx942 -Wall -Wextra" },
  { input = "product.hsaco", output = "check.json", flags = "check -json", prints = true },
  { input = "product.hsaco", output = "estimate.txt", flags = "estimate", prints = true },
  { input = "- <test.s", output = "updated.s", flags = "gen -update -sort -round-trip", prints = true },
  {
    input = "-o . s_and_b32",
    output = "gfx900-1.json",
    flags = "gen -mcpu=gfx900 -kind=programs -random=1",
    names = true,
  },
  { input = "kernel.s", output = "module.txt", host = "module" },
}
