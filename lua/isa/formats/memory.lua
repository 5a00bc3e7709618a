-- The vector memory instructions. Most exist in several spaces, with the same name and opcode in each, so a row here
-- names its spaces: "buffer", "flat", "global" and "scratch". global_load_dwordx4 is the row "load_dwordx4".
local buffers = require "isa.formats.buffer"
local dsl = require "isa.tools.dsl"
local flats = require "isa.formats.flat"
local semantics = require "isa.semantics"
local by, renamed, with, src, dst, acc = dsl.by, dsl.renamed, dsl.with, dsl.src, dsl.dst, dsl.acc
local mubuf, mtbuf, global = buffers.mubuf, buffers.mtbuf, flats.global
local access, registers = semantics.access, semantics.registers

---@class isa.MemoryShape
---@field [1] isa.Operand? the data; the format adds the address
---@field kind "load"|"store"|"atomic"|"control"|"tensor"
---@field memory isa.MemoryAccess?
---@field saves boolean? whether a tensor instruction has an address, to which it saves
---@field returns string? the type of an atomic's old value, on the sets where it can return that
---@field lds boolean|"buffer"|nil whether the modifier `lds` can take the place of the data, or only in a buffer
---@field wave64 isa.Operand? the data in a wave of 64, if that differs
---@field vaddr false? if it has none
---@field async boolean? whether its data is an address in the LDS
---@field without string? the bit of the cache policy that an atomic lacks
---@field m0 boolean? whether it reads M0

local FORMATS = with(flats, { buffer = mubuf, tbuffer = mtbuf })
local NEEDS = { flat = "flat", global = "flat_segments", scratch = "flat_segments" }
local ALL, SHARED = "buffer flat global scratch", "buffer flat global"

---Adds a row for each of the spaces, whose name precedes all the row's names.
---@param spaces string
---@param name string
---@param shape isa.MemoryShape
---@param opcodes table
local function memory(spaces, name, shape, opcodes)
  for space in spaces:gmatch "%S+" do
    local own = { needs = NEEDS[space] }
    for key, entry in pairs(opcodes) do
      own[key] = type(entry) == "table" and renamed(space .. "_" .. entry.name, entry.opcode) or entry
    end
    FORMATS[space](space .. "_" .. name, shape, own)
  end
end

---@param kind "load"|"store"
---@param role function
---@return fun(type: string, flags: string?, more: table?): isa.MemoryShape
local function moving(kind, role)
  return function(type, flags, more)
    return with({ role(registers(type)), kind = kind, memory = access(kind, type, flags) }, more or {})
  end
end
-- A load into half a register keeps the other half.
local load, store, half = moving("load", dst), moving("store", src), moving("load", acc)
local LOW, HIGH = "d16", "d16 high"

-- stylua: ignore start
local function direct(type) return load(type, "", { lds = true }) end
local function wide(type)   return load(type, "", { lds = by { gfx950 = "buffer" } }) end

memory(ALL, "load_ubyte",   direct "u8",  { gfx6 = 0x08, gfx8 = 0x10, gfx10 = 0x08, gfx11 = renamed("load_u8", 0x10) })
memory(ALL, "load_sbyte",   direct "i8",  { gfx6 = 0x09, gfx8 = 0x11, gfx10 = 0x09, gfx11 = renamed("load_i8", 0x11) })
memory(ALL, "load_ushort",  direct "u16", { gfx6 = 0x0a, gfx8 = 0x12, gfx10 = 0x0a, gfx11 = renamed("load_u16", 0x12) })
memory(ALL, "load_sshort",  direct "i16", { gfx6 = 0x0b, gfx8 = 0x13, gfx10 = 0x0b, gfx11 = renamed("load_i16", 0x13) })
memory(ALL, "load_dword",   direct "b32", { gfx6 = 0x0c, gfx8 = 0x14, gfx10 = 0x0c, gfx11 = renamed("load_b32", 0x14) })
memory(ALL, "load_dwordx2", load "b64",   { gfx6 = 0x0d, gfx8 = 0x15, gfx10 = 0x0d, gfx11 = renamed("load_b64", 0x15) })
memory(ALL, "load_dwordx3", wide "b96",   { gfx6 = 0x0f, gfx8 = 0x16, gfx10 = 0x0f, gfx11 = renamed("load_b96", 0x16) })
memory(ALL, "load_dwordx4", wide "b128", { gfx6 = 0x0e, gfx8 = 0x17, gfx10 = 0x0e, gfx11 = renamed("load_b128", 0x17) })

memory(ALL, "store_byte",    store "b8",  { gfx6 = 0x18, gfx11 = renamed "store_b8" })
memory(ALL, "store_short",   store "b16", { gfx6 = 0x1a, gfx11 = renamed("store_b16", 0x19) })
memory(ALL, "store_dword",   store "b32", { gfx6 = 0x1c, gfx11 = renamed("store_b32", 0x1a) })
memory(ALL, "store_dwordx2", store "b64", { gfx6 = 0x1d, gfx11 = renamed("store_b64", 0x1b) })
memory(ALL, "store_dwordx3", store "b96",
       { gfx6 = 0x1f, gfx8 = 0x1e, gfx10 = 0x1f, gfx11 = renamed("store_b96", 0x1c) })
memory(ALL, "store_dwordx4", store "b128",
       { gfx6 = 0x1e, gfx8 = 0x1f, gfx10 = 0x1e, gfx11 = renamed("store_b128", 0x1d) })

memory(ALL, "load_ubyte_d16",     half("u8", LOW),    { gfx9 = 0x20, gfx11 = renamed("load_d16_u8", 0x1e) })
memory(ALL, "load_ubyte_d16_hi",  half("u8", HIGH),   { gfx9 = 0x21, gfx11 = renamed("load_d16_hi_u8", 0x21) })
memory(ALL, "load_sbyte_d16",     half("i8", LOW),    { gfx9 = 0x22, gfx11 = renamed("load_d16_i8", 0x1f) })
memory(ALL, "load_sbyte_d16_hi",  half("i8", HIGH),   { gfx9 = 0x23, gfx11 = renamed("load_d16_hi_i8", 0x22) })
memory(ALL, "load_short_d16",     half("b16", LOW),   { gfx9 = 0x24, gfx11 = renamed("load_d16_b16", 0x20) })
memory(ALL, "load_short_d16_hi",  half("b16", HIGH),  { gfx9 = 0x25, gfx11 = renamed("load_d16_hi_b16", 0x23) })
memory(ALL, "store_byte_d16_hi",  store("b8", HIGH),  { gfx9 = 0x19, gfx11 = renamed("store_d16_hi_b8", 0x24) })
memory(ALL, "store_short_d16_hi", store("b16", HIGH), { gfx9 = 0x1b, gfx11 = renamed("store_d16_hi_b16", 0x25) })
-- stylua: ignore end

---The data of a compare-and-swap is the new value, then the one to compare with.
---@param operation string
---@param type string
---@param returns any the type of the old value by set, if not all sets can return it
---@return isa.MemoryShape
local function atomic(operation, type, returns)
  local data = operation == "compare_swap" and (type:find "32" and "b64" or "b128") or type
  local without = data:find "f" and by { gfx90a = "scc" }
  return { src(data), kind = "atomic", returns = returns or type, without = without, memory = access(operation, type) }
end

---An integer atomic and its 64-bit twin NAME_x2, which lies 0x20 further on until gfx11. gfx10 has gfx6's opcodes.
---@param name string
---@param operation string
---@param new_name string from gfx11 on
---@param opcodes { gfx6: integer, gfx8: integer, gfx11: integer, gfx11_x2: integer }
local function integer_atomics(name, operation, new_name, opcodes)
  for step, suffix in pairs { [0] = "", "_x2" } do
    local own_name = step == 0 and new_name or new_name:gsub("32$", "64")
    local gfx6, gfx8 = opcodes.gfx6 + 0x20 * step, opcodes.gfx8 + 0x20 * step
    local gfx11 = renamed(own_name, opcodes["gfx11" .. suffix])
    local shape = atomic(operation, own_name:match "%w+$")
    memory(SHARED, name .. suffix, shape, { gfx6 = gfx6, gfx8 = gfx8, gfx10 = gfx6, gfx11 = gfx11 })
  end
end

-- stylua: ignore start
integer_atomics("atomic_swap", "swap", "atomic_swap_b32", { gfx6 = 0x30, gfx8 = 0x40, gfx11 = 0x33, gfx11_x2 = 0x41 })
integer_atomics("atomic_cmpswap", "compare_swap", "atomic_cmpswap_b32",
                                                          { gfx6 = 0x31, gfx8 = 0x41, gfx11 = 0x34, gfx11_x2 = 0x42 })
integer_atomics("atomic_add",  "add",  "atomic_add_u32",  { gfx6 = 0x32, gfx8 = 0x42, gfx11 = 0x35, gfx11_x2 = 0x43 })
integer_atomics("atomic_sub",  "sub",  "atomic_sub_u32",  { gfx6 = 0x33, gfx8 = 0x43, gfx11 = 0x36, gfx11_x2 = 0x44 })
integer_atomics("atomic_smin", "min",  "atomic_min_i32",  { gfx6 = 0x35, gfx8 = 0x44, gfx11 = 0x38, gfx11_x2 = 0x45 })
integer_atomics("atomic_umin", "min",  "atomic_min_u32",  { gfx6 = 0x36, gfx8 = 0x45, gfx11 = 0x39, gfx11_x2 = 0x46 })
integer_atomics("atomic_smax", "max",  "atomic_max_i32",  { gfx6 = 0x37, gfx8 = 0x46, gfx11 = 0x3a, gfx11_x2 = 0x47 })
integer_atomics("atomic_umax", "max",  "atomic_max_u32",  { gfx6 = 0x38, gfx8 = 0x47, gfx11 = 0x3b, gfx11_x2 = 0x48 })
integer_atomics("atomic_and",  "and",  "atomic_and_b32",  { gfx6 = 0x39, gfx8 = 0x48, gfx11 = 0x3c, gfx11_x2 = 0x49 })
integer_atomics("atomic_or",   "or",   "atomic_or_b32",   { gfx6 = 0x3a, gfx8 = 0x49, gfx11 = 0x3d, gfx11_x2 = 0x4a })
integer_atomics("atomic_xor",  "xor",  "atomic_xor_b32",  { gfx6 = 0x3b, gfx8 = 0x4a, gfx11 = 0x3e, gfx11_x2 = 0x4b })
integer_atomics("atomic_inc",  "inc",  "atomic_inc_u32",  { gfx6 = 0x3c, gfx8 = 0x4b, gfx11 = 0x3f, gfx11_x2 = 0x4c })
integer_atomics("atomic_dec",  "dec",  "atomic_dec_u32",  { gfx6 = 0x3d, gfx8 = 0x4c, gfx11 = 0x40, gfx11_x2 = 0x4d })

local min32, max32 = atomic("min", "f32"), atomic("max", "f32")
local min64, max64 = atomic("min", "f64"), atomic("max", "f64")
memory(SHARED, "atomic_fcmpswap", atomic("compare_swap", "f32"),
       { gfx6 = 0x3e, gfx8 = false, gfx10 = 0x3e, gfx11 = renamed("atomic_cmpswap_f32", 0x50), gfx12 = false })
memory(SHARED, "atomic_fmin", min32, { gfx6 = 0x3f, gfx8 = false, gfx10 = 0x3f,
       gfx11 = renamed("atomic_min_f32", 0x51), gfx12 = renamed "atomic_min_num_f32" })
memory(SHARED, "atomic_fmax", max32, { gfx6 = 0x40, gfx8 = false, gfx10 = 0x40,
       gfx11 = renamed("atomic_max_f32", 0x52), gfx12 = renamed "atomic_max_num_f32" })
memory(SHARED, "atomic_fcmpswap_x2", atomic("compare_swap", "f64"),
                                        { gfx6 = 0x5e, gfx8 = false, gfx10 = 0x5e, gfx11 = false })
memory(SHARED, "atomic_fmin_x2", min64, { gfx6 = 0x5f, gfx8 = false, gfx10 = 0x5f, gfx11 = false })
memory(SHARED, "atomic_fmax_x2", max64, { gfx6 = 0x60, gfx8 = false, gfx10 = 0x60, gfx11 = false })

local sum = atomic("add", "f32", by { gfx90a = "f32", gfx11 = "f32" })
local half_sum, bfloat_sum = atomic("add", "v2f16", by { gfx90a = "v2f16", gfx12 = "v2f16" }), atomic("add", "v2bf16")
memory("buffer global", "atomic_add_f32",     sum,         { gfx908 = 0x4d, gfx11 = 0x56 })
memory("flat",          "atomic_add_f32",     sum,         { gfx94 = 0x4d, gfx11 = 0x56 })
memory("buffer global", "atomic_pk_add_f16",  half_sum,    { gfx908 = 0x4e, gfx12 = 0x59 })
memory("flat",          "atomic_pk_add_f16",  half_sum,    { gfx94 = 0x4e, gfx12 = 0x59 })
memory("flat global",   "atomic_pk_add_bf16", bfloat_sum,  { gfx94 = 0x52, gfx12 = 0x5a })
memory("buffer",        "atomic_pk_add_bf16", bfloat_sum,  { gfx950 = 0x52, gfx12 = 0x5a })

memory(SHARED, "atomic_add_f64", atomic("add", "f64"), { gfx90a = 0x4f, gfx125 = 0x55 })
memory(SHARED, "atomic_min_f64", min64,                { gfx90a = 0x50, gfx125 = renamed("atomic_min_num_f64", 0x5b) })
memory(SHARED, "atomic_max_f64", max64,                { gfx90a = 0x51, gfx125 = renamed("atomic_max_num_f64", 0x5c) })

local clamped, sub_clamp = atomic("clamped_sub", "u32"), renamed("atomic_sub_clamp_u32", 0x37)
memory("buffer global", "atomic_csub", clamped,
       { gfx103 = 0x34, gfx11 = renamed("atomic_csub_u32", 0x37), gfx12 = sub_clamp })
memory("flat",   "atomic_csub_u32",        clamped,                          { gfx12 = sub_clamp })
memory(SHARED,   "atomic_cond_sub_u32",    atomic("conditional_sub", "u32"), { gfx12 = 0x50 })
memory("global", "atomic_ordered_add_b64", atomic("ordered_add", "b64"),     { gfx12 = 0x73, gfx125 = false })
-- stylua: ignore end

-- load_format_x to store_format_xyzw, and load_format_d16_x to store_format_d16_xyzw, convert to or from a buffer's
-- format. With d16 two components share a register, but not on early gfx8.
for count, components in ipairs { "x", "xy", "xyz", "xyzw" } do
  local whole, packed = "b" .. 32 * count, "b" .. 32 * ((count + 1) // 2)
  for i, kind in ipairs { "load", "store" } do
    local opcode, operand = 4 * (i - 1) + count - 1, kind == "load" and dst or src
    local shape = { operand(whole), kind = kind, lds = opcode == 0, memory = access(kind, whole, "format") }
    local d16 = { by { gfx8 = operand(whole), gfx810 = operand(packed), gfx9 = operand(packed) }, kind = kind }
    d16.memory = access(kind, whole, "format d16")
    local name, d16_name = kind .. "_format_" .. components, kind .. "_format_d16_" .. components
    local gfx11 = renamed(kind .. "_d16_format_" .. components, opcode + 8)
    memory("buffer", name, shape, { gfx6 = opcode, gfx125 = false })
    memory("buffer", d16_name, d16, { gfx8 = opcode + 8, gfx10 = opcode + 0x80, gfx11 = gfx11, gfx125 = false })
    memory("tbuffer", name, shape, { gfx6 = opcode, gfx12 = opcode + 0x80, gfx125 = false })
    memory("tbuffer", d16_name, d16, { gfx8 = opcode + 8, gfx11 = gfx11, gfx12 = opcode + 0x88, gfx125 = false })
  end
end

-- stylua: ignore start
memory("buffer", "load_format_d16_hi_x",  half("b32", "format d16 high"),
       { gfx9 = 0x26, gfx11 = renamed "load_d16_hi_format_x", gfx125 = false })
memory("buffer", "store_format_d16_hi_x", store("b32", "format d16 high"),
       { gfx9 = 0x27, gfx11 = renamed "store_d16_hi_format_x", gfx125 = false })

-- Between memory and the LDS. The address in the LDS is in M0, or for the asynchronous ones in the data's place.
local M0 = { m0 = true }
local function to_lds(type) return { kind = "load", m0 = true, memory = access("load", type, "lds") } end
local function async(kind, type)
  return { src "u32", kind = kind, async = true, memory = access(kind, type, "lds async") }
end
memory("global scratch", "load_lds_ubyte",   to_lds "u8",   { gfx94 = 0x26 })
memory("global scratch", "load_lds_sbyte",   to_lds "i8",   { gfx94 = 0x27 })
memory("global scratch", "load_lds_ushort",  to_lds "u16",  { gfx94 = 0x28 })
memory("global scratch", "load_lds_sshort",  to_lds "i16",  { gfx94 = 0x29 })
memory("global scratch", "load_lds_dword",   to_lds "b32",  { gfx94 = 0x2a })
memory("global",         "load_lds_dwordx3", to_lds "b96",  { gfx950 = 0x7e })
memory("global",         "load_lds_dwordx4", to_lds "b128", { gfx950 = 0x7d })
mubuf("buffer_store_lds_dword", { kind = "store", lds = true, vaddr = false, memory = access("store", "b32", "lds") },
      { gfx8 = 0x3d, gfx94 = false, gfx10 = false })
for i, type in ipairs { "b8", "b32", "b64", "b128" } do
  global("global_load_async_to_lds_" .. type,    async("load", type),           { gfx125 = 0x5e + i })
  global("global_store_async_from_lds_" .. type, async("store", type),          { gfx125 = 0x62 + i })
  global("cluster_load_async_to_lds_" .. type,   with(async("load", type), M0), { gfx125 = 0x69 + i })
end

for i, type in ipairs { "b32", "b64", "b128" } do
  global("cluster_load_" .. type, load(type, "", M0), { gfx125 = 0x66 + i })
  memory("flat global", "load_monitor_" .. type, load(type, "monitor"), { gfx125 = 0x6f + i })
end
memory("flat global", "prefetch_b8", { kind = "load" }, { gfx125 = 0x5d })

memory("global", "load_dword_addtid",  load("b32", "by_lane", { vaddr = false }),
       { gfx103 = 0x16, gfx11 = renamed("load_addtid_b32", 0x28) })
memory("global", "store_dword_addtid", store("b32", "by_lane", { vaddr = false }),
       { gfx103 = 0x17, gfx11 = renamed("store_addtid_b32", 0x29) })

local function block(kind, role)
  return { role "b1024", kind = kind, m0 = true, memory = access(kind, "b32", "block") }
end
memory("global scratch", "load_block",  block("load", acc),  { gfx12 = 0x53 })
memory("global scratch", "store_block", block("store", src), { gfx12 = 0x54 })

---A load that transposes a matrix whose elements have that many bits. It takes half the registers in a wave of 64.
local function transposing(type, width, wave64)
  local moved = with(access("load", type), { transposed = width })
  return { dst(type, { unaligned = type == "b96" }), kind = "load", wave64 = wave64 and dst(wave64), memory = moved }
end
global("global_load_tr_b128", transposing("b128", 16, "b64"),
       { gfx12 = 0x57, gfx125 = renamed "global_load_tr16_b128" })
global("global_load_tr_b64",  transposing("b64", 8, "b32"),   { gfx12 = 0x58, gfx125 = renamed "global_load_tr8_b64" })
global("global_load_tr4_b64", transposing("b64", 4),          { gfx125 = 0x73 })
global("global_load_tr6_b96", transposing("b96", 6),          { gfx125 = 0x74 })

-- Cache control.
local control = { kind = "control" }
mubuf("buffer_wbinvl1",     control, { gfx6 = 0x71, gfx8 = 0x3e, gfx94 = false, gfx10 = false })
mubuf("buffer_wbinvl1_sc",  control, { gfx6 = 0x70, gfx7 = false })
mubuf("buffer_wbinvl1_vol", control, { gfx7 = 0x70, gfx8 = 0x3f, gfx94 = false, gfx10 = false })
mubuf("buffer_wbl2",        control, { gfx90a = 0x28 })
mubuf("buffer_invl2",       control, { gfx90a = 0x29, gfx94 = false })
mubuf("buffer_inv",         control, { gfx94 = 0x29 })
mubuf("buffer_gl0_inv",     control, { gfx10 = 0x71, gfx11 = 0x2b, gfx12 = false })
mubuf("buffer_gl1_inv",     control, { gfx10 = 0x72, gfx11 = 0x2c, gfx12 = false })
global("global_inv",        control, { gfx12 = 0x2b, events = "load" })
global("global_wb",         control, { gfx12 = 0x2c, events = "store" })
global("global_wbinv",      control, { gfx12 = 0x4f, events = "store" })
global("tensor_save",       { kind = "tensor", saves = true }, { gfx125 = 0x6e })
global("tensor_stop",       { kind = "tensor" },               { gfx125 = 0x6f })
-- stylua: ignore end
