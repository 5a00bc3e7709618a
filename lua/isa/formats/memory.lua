-- The vector memory instructions. Most exist in several spaces with the same opcode, and share a row that has the name
-- in each. The first word of a name gives its format.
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

---@param names string
---@param shape isa.MemoryShape
---@param opcodes table
local function memory(names, shape, opcodes)
  for i, name in ipairs(dsl.words(names)) do
    local space = name:match "^%a+"
    FORMATS[space](name, shape, with(dsl.sibling(opcodes, i, 0), { needs = NEEDS[space] }))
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

memory("buffer_load_ubyte flat_load_ubyte global_load_ubyte scratch_load_ubyte", direct "u8",
  { gfx6 = 0x08, gfx8 = 0x10, gfx10 = 0x08,
    gfx11 = renamed("buffer_load_u8 flat_load_u8 global_load_u8 scratch_load_u8", 0x10) })
memory("buffer_load_sbyte flat_load_sbyte global_load_sbyte scratch_load_sbyte", direct "i8",
  { gfx6 = 0x09, gfx8 = 0x11, gfx10 = 0x09,
    gfx11 = renamed("buffer_load_i8 flat_load_i8 global_load_i8 scratch_load_i8", 0x11) })
memory("buffer_load_ushort flat_load_ushort global_load_ushort scratch_load_ushort", direct "u16",
  { gfx6 = 0x0a, gfx8 = 0x12, gfx10 = 0x0a,
    gfx11 = renamed("buffer_load_u16 flat_load_u16 global_load_u16 scratch_load_u16", 0x12) })
memory("buffer_load_sshort flat_load_sshort global_load_sshort scratch_load_sshort", direct "i16",
  { gfx6 = 0x0b, gfx8 = 0x13, gfx10 = 0x0b,
    gfx11 = renamed("buffer_load_i16 flat_load_i16 global_load_i16 scratch_load_i16", 0x13) })
memory("buffer_load_dword flat_load_dword global_load_dword scratch_load_dword", direct "b32",
  { gfx6 = 0x0c, gfx8 = 0x14, gfx10 = 0x0c,
    gfx11 = renamed("buffer_load_b32 flat_load_b32 global_load_b32 scratch_load_b32", 0x14) })
memory("buffer_load_dwordx2 flat_load_dwordx2 global_load_dwordx2 scratch_load_dwordx2", load "b64",
  { gfx6 = 0x0d, gfx8 = 0x15, gfx10 = 0x0d,
    gfx11 = renamed("buffer_load_b64 flat_load_b64 global_load_b64 scratch_load_b64", 0x15) })
memory("buffer_load_dwordx3 flat_load_dwordx3 global_load_dwordx3 scratch_load_dwordx3", wide "b96",
  { gfx6 = 0x0f, gfx8 = 0x16, gfx10 = 0x0f,
    gfx11 = renamed("buffer_load_b96 flat_load_b96 global_load_b96 scratch_load_b96", 0x16) })
memory("buffer_load_dwordx4 flat_load_dwordx4 global_load_dwordx4 scratch_load_dwordx4", wide "b128",
  { gfx6 = 0x0e, gfx8 = 0x17, gfx10 = 0x0e,
    gfx11 = renamed("buffer_load_b128 flat_load_b128 global_load_b128 scratch_load_b128", 0x17) })

memory("buffer_store_byte flat_store_byte global_store_byte scratch_store_byte", store "b8", { gfx6 = 0x18,
  gfx11 = renamed "buffer_store_b8 flat_store_b8 global_store_b8 scratch_store_b8" })
memory("buffer_store_short flat_store_short global_store_short scratch_store_short", store "b16", { gfx6 = 0x1a,
  gfx11 = renamed("buffer_store_b16 flat_store_b16 global_store_b16 scratch_store_b16", 0x19) })
memory("buffer_store_dword flat_store_dword global_store_dword scratch_store_dword", store "b32", { gfx6 = 0x1c,
  gfx11 = renamed("buffer_store_b32 flat_store_b32 global_store_b32 scratch_store_b32", 0x1a) })
memory("buffer_store_dwordx2 flat_store_dwordx2 global_store_dwordx2 scratch_store_dwordx2", store "b64", { gfx6 = 0x1d,
  gfx11 = renamed("buffer_store_b64 flat_store_b64 global_store_b64 scratch_store_b64", 0x1b) })
memory("buffer_store_dwordx3 flat_store_dwordx3 global_store_dwordx3 scratch_store_dwordx3", store "b96",
  { gfx6 = 0x1f, gfx8 = 0x1e, gfx10 = 0x1f,
    gfx11 = renamed("buffer_store_b96 flat_store_b96 global_store_b96 scratch_store_b96", 0x1c) })
memory("buffer_store_dwordx4 flat_store_dwordx4 global_store_dwordx4 scratch_store_dwordx4", store "b128",
  { gfx6 = 0x1e, gfx8 = 0x1f, gfx10 = 0x1e,
    gfx11 = renamed("buffer_store_b128 flat_store_b128 global_store_b128 scratch_store_b128", 0x1d) })

memory("buffer_load_ubyte_d16 flat_load_ubyte_d16 global_load_ubyte_d16 scratch_load_ubyte_d16", half("u8", LOW),
  { gfx9 = 0x20, gfx11 = renamed("buffer_load_d16_u8 flat_load_d16_u8 global_load_d16_u8 scratch_load_d16_u8", 0x1e) })
memory("buffer_load_ubyte_d16_hi flat_load_ubyte_d16_hi global_load_ubyte_d16_hi scratch_load_ubyte_d16_hi",
  half("u8", HIGH), { gfx9 = 0x21, gfx11 = renamed(
    "buffer_load_d16_hi_u8 flat_load_d16_hi_u8 global_load_d16_hi_u8 scratch_load_d16_hi_u8", 0x21) })
memory("buffer_load_sbyte_d16 flat_load_sbyte_d16 global_load_sbyte_d16 scratch_load_sbyte_d16", half("i8", LOW),
  { gfx9 = 0x22, gfx11 = renamed("buffer_load_d16_i8 flat_load_d16_i8 global_load_d16_i8 scratch_load_d16_i8", 0x1f) })
memory("buffer_load_sbyte_d16_hi flat_load_sbyte_d16_hi global_load_sbyte_d16_hi scratch_load_sbyte_d16_hi",
  half("i8", HIGH), { gfx9 = 0x23, gfx11 = renamed(
    "buffer_load_d16_hi_i8 flat_load_d16_hi_i8 global_load_d16_hi_i8 scratch_load_d16_hi_i8", 0x22) })
memory("buffer_load_short_d16 flat_load_short_d16 global_load_short_d16 scratch_load_short_d16", half("b16", LOW),
  { gfx9 = 0x24,
    gfx11 = renamed("buffer_load_d16_b16 flat_load_d16_b16 global_load_d16_b16 scratch_load_d16_b16", 0x20) })
memory("buffer_load_short_d16_hi flat_load_short_d16_hi global_load_short_d16_hi scratch_load_short_d16_hi",
  half("b16", HIGH), { gfx9 = 0x25, gfx11 = renamed(
    "buffer_load_d16_hi_b16 flat_load_d16_hi_b16 global_load_d16_hi_b16 scratch_load_d16_hi_b16", 0x23) })
memory("buffer_store_byte_d16_hi flat_store_byte_d16_hi global_store_byte_d16_hi scratch_store_byte_d16_hi",
  store("b8", HIGH), { gfx9 = 0x19, gfx11 = renamed(
    "buffer_store_d16_hi_b8 flat_store_d16_hi_b8 global_store_d16_hi_b8 scratch_store_d16_hi_b8", 0x24) })
memory("buffer_store_short_d16_hi flat_store_short_d16_hi global_store_short_d16_hi scratch_store_short_d16_hi",
  store("b16", HIGH), { gfx9 = 0x1b, gfx11 = renamed(
    "buffer_store_d16_hi_b16 flat_store_d16_hi_b16 global_store_d16_hi_b16 scratch_store_d16_hi_b16", 0x25) })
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

-- stylua: ignore start
memory("buffer_atomic_swap flat_atomic_swap global_atomic_swap", atomic("swap", "b32"),
  { gfx6 = 0x30, gfx8 = 0x40, gfx10 = 0x30,
    gfx11 = renamed("buffer_atomic_swap_b32 flat_atomic_swap_b32 global_atomic_swap_b32", 0x33) })
memory("buffer_atomic_cmpswap flat_atomic_cmpswap global_atomic_cmpswap", atomic("compare_swap", "b32"),
  { gfx6 = 0x31, gfx8 = 0x41, gfx10 = 0x31,
    gfx11 = renamed("buffer_atomic_cmpswap_b32 flat_atomic_cmpswap_b32 global_atomic_cmpswap_b32", 0x34) })
memory("buffer_atomic_add flat_atomic_add global_atomic_add", atomic("add", "u32"),
  { gfx6 = 0x32, gfx8 = 0x42, gfx10 = 0x32,
    gfx11 = renamed("buffer_atomic_add_u32 flat_atomic_add_u32 global_atomic_add_u32", 0x35) })
memory("buffer_atomic_sub flat_atomic_sub global_atomic_sub", atomic("sub", "u32"),
  { gfx6 = 0x33, gfx8 = 0x43, gfx10 = 0x33,
    gfx11 = renamed("buffer_atomic_sub_u32 flat_atomic_sub_u32 global_atomic_sub_u32", 0x36) })
memory("buffer_atomic_smin flat_atomic_smin global_atomic_smin", atomic("min", "i32"),
  { gfx6 = 0x35, gfx8 = 0x44, gfx10 = 0x35,
    gfx11 = renamed("buffer_atomic_min_i32 flat_atomic_min_i32 global_atomic_min_i32", 0x38) })
memory("buffer_atomic_umin flat_atomic_umin global_atomic_umin", atomic("min", "u32"),
  { gfx6 = 0x36, gfx8 = 0x45, gfx10 = 0x36,
    gfx11 = renamed("buffer_atomic_min_u32 flat_atomic_min_u32 global_atomic_min_u32", 0x39) })
memory("buffer_atomic_smax flat_atomic_smax global_atomic_smax", atomic("max", "i32"),
  { gfx6 = 0x37, gfx8 = 0x46, gfx10 = 0x37,
    gfx11 = renamed("buffer_atomic_max_i32 flat_atomic_max_i32 global_atomic_max_i32", 0x3a) })
memory("buffer_atomic_umax flat_atomic_umax global_atomic_umax", atomic("max", "u32"),
  { gfx6 = 0x38, gfx8 = 0x47, gfx10 = 0x38,
    gfx11 = renamed("buffer_atomic_max_u32 flat_atomic_max_u32 global_atomic_max_u32", 0x3b) })
memory("buffer_atomic_and flat_atomic_and global_atomic_and", atomic("and", "b32"),
  { gfx6 = 0x39, gfx8 = 0x48, gfx10 = 0x39,
    gfx11 = renamed("buffer_atomic_and_b32 flat_atomic_and_b32 global_atomic_and_b32", 0x3c) })
memory("buffer_atomic_or flat_atomic_or global_atomic_or", atomic("or", "b32"),
  { gfx6 = 0x3a, gfx8 = 0x49, gfx10 = 0x3a,
    gfx11 = renamed("buffer_atomic_or_b32 flat_atomic_or_b32 global_atomic_or_b32", 0x3d) })
memory("buffer_atomic_xor flat_atomic_xor global_atomic_xor", atomic("xor", "b32"),
  { gfx6 = 0x3b, gfx8 = 0x4a, gfx10 = 0x3b,
    gfx11 = renamed("buffer_atomic_xor_b32 flat_atomic_xor_b32 global_atomic_xor_b32", 0x3e) })
memory("buffer_atomic_inc flat_atomic_inc global_atomic_inc", atomic("inc", "u32"),
  { gfx6 = 0x3c, gfx8 = 0x4b, gfx10 = 0x3c,
    gfx11 = renamed("buffer_atomic_inc_u32 flat_atomic_inc_u32 global_atomic_inc_u32", 0x3f) })
memory("buffer_atomic_dec flat_atomic_dec global_atomic_dec", atomic("dec", "u32"),
  { gfx6 = 0x3d, gfx8 = 0x4c, gfx10 = 0x3d,
    gfx11 = renamed("buffer_atomic_dec_u32 flat_atomic_dec_u32 global_atomic_dec_u32", 0x40) })

memory("buffer_atomic_swap_x2 flat_atomic_swap_x2 global_atomic_swap_x2", atomic("swap", "b64"),
  { gfx6 = 0x50, gfx8 = 0x60, gfx10 = 0x50,
    gfx11 = renamed("buffer_atomic_swap_b64 flat_atomic_swap_b64 global_atomic_swap_b64", 0x41) })
memory("buffer_atomic_cmpswap_x2 flat_atomic_cmpswap_x2 global_atomic_cmpswap_x2", atomic("compare_swap", "b64"),
  { gfx6 = 0x51, gfx8 = 0x61, gfx10 = 0x51,
    gfx11 = renamed("buffer_atomic_cmpswap_b64 flat_atomic_cmpswap_b64 global_atomic_cmpswap_b64", 0x42) })
memory("buffer_atomic_add_x2 flat_atomic_add_x2 global_atomic_add_x2", atomic("add", "u64"),
  { gfx6 = 0x52, gfx8 = 0x62, gfx10 = 0x52,
    gfx11 = renamed("buffer_atomic_add_u64 flat_atomic_add_u64 global_atomic_add_u64", 0x43) })
memory("buffer_atomic_sub_x2 flat_atomic_sub_x2 global_atomic_sub_x2", atomic("sub", "u64"),
  { gfx6 = 0x53, gfx8 = 0x63, gfx10 = 0x53,
    gfx11 = renamed("buffer_atomic_sub_u64 flat_atomic_sub_u64 global_atomic_sub_u64", 0x44) })
memory("buffer_atomic_smin_x2 flat_atomic_smin_x2 global_atomic_smin_x2", atomic("min", "i64"),
  { gfx6 = 0x55, gfx8 = 0x64, gfx10 = 0x55,
    gfx11 = renamed("buffer_atomic_min_i64 flat_atomic_min_i64 global_atomic_min_i64", 0x45) })
memory("buffer_atomic_umin_x2 flat_atomic_umin_x2 global_atomic_umin_x2", atomic("min", "u64"),
  { gfx6 = 0x56, gfx8 = 0x65, gfx10 = 0x56,
    gfx11 = renamed("buffer_atomic_min_u64 flat_atomic_min_u64 global_atomic_min_u64", 0x46) })
memory("buffer_atomic_smax_x2 flat_atomic_smax_x2 global_atomic_smax_x2", atomic("max", "i64"),
  { gfx6 = 0x57, gfx8 = 0x66, gfx10 = 0x57,
    gfx11 = renamed("buffer_atomic_max_i64 flat_atomic_max_i64 global_atomic_max_i64", 0x47) })
memory("buffer_atomic_umax_x2 flat_atomic_umax_x2 global_atomic_umax_x2", atomic("max", "u64"),
  { gfx6 = 0x58, gfx8 = 0x67, gfx10 = 0x58,
    gfx11 = renamed("buffer_atomic_max_u64 flat_atomic_max_u64 global_atomic_max_u64", 0x48) })
memory("buffer_atomic_and_x2 flat_atomic_and_x2 global_atomic_and_x2", atomic("and", "b64"),
  { gfx6 = 0x59, gfx8 = 0x68, gfx10 = 0x59,
    gfx11 = renamed("buffer_atomic_and_b64 flat_atomic_and_b64 global_atomic_and_b64", 0x49) })
memory("buffer_atomic_or_x2 flat_atomic_or_x2 global_atomic_or_x2", atomic("or", "b64"),
  { gfx6 = 0x5a, gfx8 = 0x69, gfx10 = 0x5a,
    gfx11 = renamed("buffer_atomic_or_b64 flat_atomic_or_b64 global_atomic_or_b64", 0x4a) })
memory("buffer_atomic_xor_x2 flat_atomic_xor_x2 global_atomic_xor_x2", atomic("xor", "b64"),
  { gfx6 = 0x5b, gfx8 = 0x6a, gfx10 = 0x5b,
    gfx11 = renamed("buffer_atomic_xor_b64 flat_atomic_xor_b64 global_atomic_xor_b64", 0x4b) })
memory("buffer_atomic_inc_x2 flat_atomic_inc_x2 global_atomic_inc_x2", atomic("inc", "u64"),
  { gfx6 = 0x5c, gfx8 = 0x6b, gfx10 = 0x5c,
    gfx11 = renamed("buffer_atomic_inc_u64 flat_atomic_inc_u64 global_atomic_inc_u64", 0x4c) })
memory("buffer_atomic_dec_x2 flat_atomic_dec_x2 global_atomic_dec_x2", atomic("dec", "u64"),
  { gfx6 = 0x5d, gfx8 = 0x6c, gfx10 = 0x5d,
    gfx11 = renamed("buffer_atomic_dec_u64 flat_atomic_dec_u64 global_atomic_dec_u64", 0x4d) })

local min32, max32 = atomic("min", "f32"), atomic("max", "f32")
local min64, max64 = atomic("min", "f64"), atomic("max", "f64")
memory("buffer_atomic_fcmpswap flat_atomic_fcmpswap global_atomic_fcmpswap", atomic("compare_swap", "f32"),
  { gfx6 = 0x3e, gfx8 = false, gfx10 = 0x3e,
    gfx11 = renamed("buffer_atomic_cmpswap_f32 flat_atomic_cmpswap_f32 global_atomic_cmpswap_f32", 0x50),
    gfx12 = false })
memory("buffer_atomic_fmin flat_atomic_fmin global_atomic_fmin", min32, { gfx6 = 0x3f, gfx8 = false, gfx10 = 0x3f,
  gfx11 = renamed("buffer_atomic_min_f32 flat_atomic_min_f32 global_atomic_min_f32", 0x51),
  gfx12 = renamed "buffer_atomic_min_num_f32 flat_atomic_min_num_f32 global_atomic_min_num_f32" })
memory("buffer_atomic_fmax flat_atomic_fmax global_atomic_fmax", max32, { gfx6 = 0x40, gfx8 = false, gfx10 = 0x40,
  gfx11 = renamed("buffer_atomic_max_f32 flat_atomic_max_f32 global_atomic_max_f32", 0x52),
  gfx12 = renamed "buffer_atomic_max_num_f32 flat_atomic_max_num_f32 global_atomic_max_num_f32" })
memory("buffer_atomic_fcmpswap_x2 flat_atomic_fcmpswap_x2 global_atomic_fcmpswap_x2", atomic("compare_swap", "f64"),
  { gfx6 = 0x5e, gfx8 = false, gfx10 = 0x5e, gfx11 = false })
memory("buffer_atomic_fmin_x2 flat_atomic_fmin_x2 global_atomic_fmin_x2", min64,
  { gfx6 = 0x5f, gfx8 = false, gfx10 = 0x5f, gfx11 = false })
memory("buffer_atomic_fmax_x2 flat_atomic_fmax_x2 global_atomic_fmax_x2", max64,
  { gfx6 = 0x60, gfx8 = false, gfx10 = 0x60, gfx11 = false })

local sum = atomic("add", "f32", by { gfx90a = "f32", gfx11 = "f32" })
local half_sum, bfloat_sum = atomic("add", "v2f16", by { gfx90a = "v2f16", gfx12 = "v2f16" }), atomic("add", "v2bf16")
memory("buffer_atomic_add_f32 global_atomic_add_f32",       sum,        { gfx908 = 0x4d, gfx11 = 0x56 })
memory("flat_atomic_add_f32",                               sum,        { gfx94 = 0x4d, gfx11 = 0x56 })
memory("buffer_atomic_pk_add_f16 global_atomic_pk_add_f16", half_sum,   { gfx908 = 0x4e, gfx12 = 0x59 })
memory("flat_atomic_pk_add_f16",                            half_sum,   { gfx94 = 0x4e, gfx12 = 0x59 })
memory("flat_atomic_pk_add_bf16 global_atomic_pk_add_bf16", bfloat_sum, { gfx94 = 0x52, gfx12 = 0x5a })
memory("buffer_atomic_pk_add_bf16",                         bfloat_sum, { gfx950 = 0x52, gfx12 = 0x5a })

memory("buffer_atomic_add_f64 flat_atomic_add_f64 global_atomic_add_f64", atomic("add", "f64"),
  { gfx90a = 0x4f, gfx125 = 0x55 })
memory("buffer_atomic_min_f64 flat_atomic_min_f64 global_atomic_min_f64", min64, { gfx90a = 0x50,
  gfx125 = renamed("buffer_atomic_min_num_f64 flat_atomic_min_num_f64 global_atomic_min_num_f64", 0x5b) })
memory("buffer_atomic_max_f64 flat_atomic_max_f64 global_atomic_max_f64", max64, { gfx90a = 0x51,
  gfx125 = renamed("buffer_atomic_max_num_f64 flat_atomic_max_num_f64 global_atomic_max_num_f64", 0x5c) })

local clamped = atomic("clamped_sub", "u32")
memory("buffer_atomic_csub global_atomic_csub", clamped, { gfx103 = 0x34,
  gfx11 = renamed("buffer_atomic_csub_u32 global_atomic_csub_u32", 0x37),
  gfx12 = renamed "buffer_atomic_sub_clamp_u32 global_atomic_sub_clamp_u32" })
memory("flat_atomic_csub_u32", clamped, { gfx12 = renamed("flat_atomic_sub_clamp_u32", 0x37) })
memory("buffer_atomic_cond_sub_u32 flat_atomic_cond_sub_u32 global_atomic_cond_sub_u32",
  atomic("conditional_sub", "u32"), { gfx12 = 0x50 })
memory("global_atomic_ordered_add_b64", atomic("ordered_add", "b64"), { gfx12 = 0x73, gfx125 = false })

-- These convert to or from a buffer's format. With d16 two components share a register, but not on early gfx8.
local function typed(names, shape, opcodes) memory(names, shape, with(opcodes, { gfx125 = false })) end
local function d16(move, count)
  local whole, packed = move("b" .. 32 * count, "format d16"), move("b" .. 32 * ((count + 1) // 2))
  return { by { gfx8 = whole[1], gfx810 = packed[1], gfx9 = packed[1] }, kind = whole.kind, memory = whole.memory }
end
typed("buffer_load_format_x tbuffer_load_format_x",         load("b32", "format", { lds = true }), { gfx6 = 0x00 })
typed("buffer_load_format_xy tbuffer_load_format_xy",       load("b64", "format"),                 { gfx6 = 0x01 })
typed("buffer_load_format_xyz tbuffer_load_format_xyz",     load("b96", "format"),                 { gfx6 = 0x02 })
typed("buffer_load_format_xyzw tbuffer_load_format_xyzw",   load("b128", "format"),                { gfx6 = 0x03 })
typed("buffer_store_format_x tbuffer_store_format_x",       store("b32", "format"),                { gfx6 = 0x04 })
typed("buffer_store_format_xy tbuffer_store_format_xy",     store("b64", "format"),                { gfx6 = 0x05 })
typed("buffer_store_format_xyz tbuffer_store_format_xyz",   store("b96", "format"),                { gfx6 = 0x06 })
typed("buffer_store_format_xyzw tbuffer_store_format_xyzw", store("b128", "format"),               { gfx6 = 0x07 })

typed("buffer_load_format_d16_x", d16(load, 1),
  { gfx8 = 0x08, gfx10 = 0x80, gfx11 = renamed("buffer_load_d16_format_x", 0x08) })
typed("buffer_load_format_d16_xy", d16(load, 2),
  { gfx8 = 0x09, gfx10 = 0x81, gfx11 = renamed("buffer_load_d16_format_xy", 0x09) })
typed("buffer_load_format_d16_xyz", d16(load, 3),
  { gfx8 = 0x0a, gfx10 = 0x82, gfx11 = renamed("buffer_load_d16_format_xyz", 0x0a) })
typed("buffer_load_format_d16_xyzw", d16(load, 4),
  { gfx8 = 0x0b, gfx10 = 0x83, gfx11 = renamed("buffer_load_d16_format_xyzw", 0x0b) })
typed("buffer_store_format_d16_x", d16(store, 1),
  { gfx8 = 0x0c, gfx10 = 0x84, gfx11 = renamed("buffer_store_d16_format_x", 0x0c) })
typed("buffer_store_format_d16_xy", d16(store, 2),
  { gfx8 = 0x0d, gfx10 = 0x85, gfx11 = renamed("buffer_store_d16_format_xy", 0x0d) })
typed("buffer_store_format_d16_xyz", d16(store, 3),
  { gfx8 = 0x0e, gfx10 = 0x86, gfx11 = renamed("buffer_store_d16_format_xyz", 0x0e) })
typed("buffer_store_format_d16_xyzw", d16(store, 4),
  { gfx8 = 0x0f, gfx10 = 0x87, gfx11 = renamed("buffer_store_d16_format_xyzw", 0x0f) })
typed("buffer_load_format_d16_hi_x", half("b32", "format d16 high"),
  { gfx9 = 0x26, gfx11 = renamed "buffer_load_d16_hi_format_x" })
typed("buffer_store_format_d16_hi_x", store("b32", "format d16 high"),
  { gfx9 = 0x27, gfx11 = renamed "buffer_store_d16_hi_format_x" })

typed("tbuffer_load_format_d16_x",     d16(load, 1),  { gfx8 = 0x08, gfx11 = renamed "tbuffer_load_d16_format_x" })
typed("tbuffer_load_format_d16_xy",    d16(load, 2),  { gfx8 = 0x09, gfx11 = renamed "tbuffer_load_d16_format_xy" })
typed("tbuffer_load_format_d16_xyz",   d16(load, 3),  { gfx8 = 0x0a, gfx11 = renamed "tbuffer_load_d16_format_xyz" })
typed("tbuffer_load_format_d16_xyzw",  d16(load, 4),  { gfx8 = 0x0b, gfx11 = renamed "tbuffer_load_d16_format_xyzw" })
typed("tbuffer_store_format_d16_x",    d16(store, 1), { gfx8 = 0x0c, gfx11 = renamed "tbuffer_store_d16_format_x" })
typed("tbuffer_store_format_d16_xy",   d16(store, 2), { gfx8 = 0x0d, gfx11 = renamed "tbuffer_store_d16_format_xy" })
typed("tbuffer_store_format_d16_xyz",  d16(store, 3), { gfx8 = 0x0e, gfx11 = renamed "tbuffer_store_d16_format_xyz" })
typed("tbuffer_store_format_d16_xyzw", d16(store, 4), { gfx8 = 0x0f, gfx11 = renamed "tbuffer_store_d16_format_xyzw" })

-- Between memory and the LDS. The address in the LDS is in M0, or for the asynchronous ones in the data's place.
local M0 = { m0 = true }
local function to_lds(type) return { kind = "load", m0 = true, memory = access("load", type, "lds") } end
local function async(kind, type)
  return { src "u32", kind = kind, async = true, memory = access(kind, type, "lds async") }
end
memory("global_load_lds_ubyte scratch_load_lds_ubyte",   to_lds "u8",   { gfx94 = 0x26 })
memory("global_load_lds_sbyte scratch_load_lds_sbyte",   to_lds "i8",   { gfx94 = 0x27 })
memory("global_load_lds_ushort scratch_load_lds_ushort", to_lds "u16",  { gfx94 = 0x28 })
memory("global_load_lds_sshort scratch_load_lds_sshort", to_lds "i16",  { gfx94 = 0x29 })
memory("global_load_lds_dword scratch_load_lds_dword",   to_lds "b32",  { gfx94 = 0x2a })
memory("global_load_lds_dwordx3",                        to_lds "b96",  { gfx950 = 0x7e })
memory("global_load_lds_dwordx4",                        to_lds "b128", { gfx950 = 0x7d })
mubuf("buffer_store_lds_dword", { kind = "store", lds = true, vaddr = false, memory = access("store", "b32", "lds") },
      { gfx8 = 0x3d, gfx94 = false, gfx10 = false })
global("global_load_async_to_lds_b8",      async("load", "b8"),             { gfx125 = 0x5f })
global("global_load_async_to_lds_b32",     async("load", "b32"),            { gfx125 = 0x60 })
global("global_load_async_to_lds_b64",     async("load", "b64"),            { gfx125 = 0x61 })
global("global_load_async_to_lds_b128",    async("load", "b128"),           { gfx125 = 0x62 })
global("global_store_async_from_lds_b8",   async("store", "b8"),            { gfx125 = 0x63 })
global("global_store_async_from_lds_b32",  async("store", "b32"),           { gfx125 = 0x64 })
global("global_store_async_from_lds_b64",  async("store", "b64"),           { gfx125 = 0x65 })
global("global_store_async_from_lds_b128", async("store", "b128"),          { gfx125 = 0x66 })
global("cluster_load_async_to_lds_b8",     with(async("load", "b8"), M0),   { gfx125 = 0x6a })
global("cluster_load_async_to_lds_b32",    with(async("load", "b32"), M0),  { gfx125 = 0x6b })
global("cluster_load_async_to_lds_b64",    with(async("load", "b64"), M0),  { gfx125 = 0x6c })
global("cluster_load_async_to_lds_b128",   with(async("load", "b128"), M0), { gfx125 = 0x6d })

global("cluster_load_b32",  load("b32", "", M0),  { gfx125 = 0x67 })
global("cluster_load_b64",  load("b64", "", M0),  { gfx125 = 0x68 })
global("cluster_load_b128", load("b128", "", M0), { gfx125 = 0x69 })
memory("flat_load_monitor_b32 global_load_monitor_b32",   load("b32", "monitor"),  { gfx125 = 0x70 })
memory("flat_load_monitor_b64 global_load_monitor_b64",   load("b64", "monitor"),  { gfx125 = 0x71 })
memory("flat_load_monitor_b128 global_load_monitor_b128", load("b128", "monitor"), { gfx125 = 0x72 })
memory("flat_prefetch_b8 global_prefetch_b8", { kind = "load" }, { gfx125 = 0x5d })

memory("global_load_dword_addtid", load("b32", "by_lane", { vaddr = false }),
  { gfx103 = 0x16, gfx11 = renamed("global_load_addtid_b32", 0x28) })
memory("global_store_dword_addtid", store("b32", "by_lane", { vaddr = false }),
  { gfx103 = 0x17, gfx11 = renamed("global_store_addtid_b32", 0x29) })

local function block(kind, role)
  return { role "b1024", kind = kind, m0 = true, memory = access(kind, "b32", "block") }
end
memory("global_load_block scratch_load_block",   block("load", acc),  { gfx12 = 0x53 })
memory("global_store_block scratch_store_block", block("store", src), { gfx12 = 0x54 })

---It takes half the registers in a wave of 64.
local function transposing(type, width, gathers, wave64)
  local moved = semantics.transposing(type, width, gathers)
  return { dst(type, { unaligned = type == "b96" }), kind = "load", wave64 = wave64 and dst(wave64), memory = moved }
end
global("global_load_tr_b128", transposing("b128", 16, 0x07, "b64"),
       { gfx12 = 0x57, gfx125 = renamed "global_load_tr16_b128" })
global("global_load_tr_b64",  transposing("b64", 8, 0x0b, "b32"),
       { gfx12 = 0x58, gfx125 = renamed "global_load_tr8_b64" })
global("global_load_tr4_b64", transposing("b64", 4, 0x17), { gfx125 = 0x73 })
global("global_load_tr6_b96", transposing("b96", 6, 0x1b), { gfx125 = 0x74 })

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
