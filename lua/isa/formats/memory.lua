-- The vector memory instructions. Most exist in several spaces, with the same name and opcode in each, so a row here
-- names its spaces: "buffer", "flat", "global" and "scratch".
local buffers = require "isa.formats.buffer"
local dsl = require "isa.tools.dsl"
local flats = require "isa.formats.flat"
local by, renamed, with, src, dst, acc = dsl.by, dsl.renamed, dsl.with, dsl.src, dsl.dst, dsl.acc
local mubuf, mtbuf, global = buffers.mubuf, buffers.mtbuf, flats.global

---@class isa.MemoryShape
---@field [1] isa.Operand? the data; the format adds the address
---@field kind "load"|"store"|"atomic"|"control"|"tensor"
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

-- stylua: ignore start
local function load(type, more)  return with({ dst(type), kind = "load" }, more or {}) end
local function store(type, more) return with({ src(type), kind = "store" }, more or {}) end

local load64, load96, load128 = load "b64", load "b96", load "b128"
local store32, store64, store96, store128 = store "b32", store "b64", store "b96", store "b128"
local direct, wide_direct = load("b32", { lds = true }), { lds = by { gfx950 = "buffer" } }
local half = { acc "b32", kind = "load" } -- the other half of the register is kept
local control = { kind = "control" }

---A load, whose opcode on gfx10 is again that of gfx6.
local function loads(name, shape, gfx6, gfx8, new_name)
  memory(ALL, name, shape, { gfx6 = gfx6, gfx8 = gfx8, gfx10 = gfx6, gfx11 = renamed(new_name, gfx8) })
end

loads("load_ubyte",   direct,                     0x08, 0x10, "load_u8")
loads("load_sbyte",   direct,                     0x09, 0x11, "load_i8")
loads("load_ushort",  direct,                     0x0a, 0x12, "load_u16")
loads("load_sshort",  direct,                     0x0b, 0x13, "load_i16")
loads("load_dword",   direct,                     0x0c, 0x14, "load_b32")
loads("load_dwordx2", load64,                     0x0d, 0x15, "load_b64")
loads("load_dwordx3", with(load96, wide_direct),  0x0f, 0x16, "load_b96")
loads("load_dwordx4", with(load128, wide_direct), 0x0e, 0x17, "load_b128")

memory(ALL, "store_byte",    store32,  { gfx6 = 0x18, gfx11 = renamed "store_b8" })
memory(ALL, "store_short",   store32,  { gfx6 = 0x1a, gfx11 = renamed("store_b16", 0x19) })
memory(ALL, "store_dword",   store32,  { gfx6 = 0x1c, gfx11 = renamed("store_b32", 0x1a) })
memory(ALL, "store_dwordx2", store64,  { gfx6 = 0x1d, gfx11 = renamed("store_b64", 0x1b) })
memory(ALL, "store_dwordx3", store96,  { gfx6 = 0x1f, gfx8 = 0x1e, gfx10 = 0x1f, gfx11 = renamed("store_b96", 0x1c) })
memory(ALL, "store_dwordx4", store128, { gfx6 = 0x1e, gfx8 = 0x1f, gfx10 = 0x1e, gfx11 = renamed("store_b128", 0x1d) })

memory(ALL, "load_ubyte_d16",     half,    { gfx9 = 0x20, gfx11 = renamed("load_d16_u8", 0x1e) })
memory(ALL, "load_ubyte_d16_hi",  half,    { gfx9 = 0x21, gfx11 = renamed("load_d16_hi_u8", 0x21) })
memory(ALL, "load_sbyte_d16",     half,    { gfx9 = 0x22, gfx11 = renamed("load_d16_i8", 0x1f) })
memory(ALL, "load_sbyte_d16_hi",  half,    { gfx9 = 0x23, gfx11 = renamed("load_d16_hi_i8", 0x22) })
memory(ALL, "load_short_d16",     half,    { gfx9 = 0x24, gfx11 = renamed("load_d16_b16", 0x20) })
memory(ALL, "load_short_d16_hi",  half,    { gfx9 = 0x25, gfx11 = renamed("load_d16_hi_b16", 0x23) })
memory(ALL, "store_byte_d16_hi",  store32, { gfx9 = 0x19, gfx11 = renamed("store_d16_hi_b8", 0x24) })
memory(ALL, "store_short_d16_hi", store32, { gfx9 = 0x1b, gfx11 = renamed("store_d16_hi_b16", 0x25) })
-- stylua: ignore end

local function atomic(type)
  return { src(type), kind = "atomic", returns = type, without = type:find "f" and by { gfx90a = "scc" } }
end

local atomics = {}
for type in ("b32 u32 i32 f32 b64 u64 i64 f64"):gmatch "%S+" do
  atomics[type] = atomic(type)
end
-- The data of a compare-and-swap is the new value, then the one to compare with.
local function compare(type)
  return with(atomic(type:find "32" and "b64" or "b128"), { returns = type })
end

-- Integer atomics. Each has a 64-bit twin, 0x20 further on until gfx11.
-- stylua: ignore
for _, row in ipairs {
  -- name      kind  gfx6  gfx8  gfx11 (32 and 64 bits, and the name if it changes)
  { "swap",    "b",  0x30, 0x40, 0x33, 0x41 },
  { "cmpswap", "b",  0x31, 0x41, 0x34, 0x42 },
  { "add",     "u",  0x32, 0x42, 0x35, 0x43 },
  { "sub",     "u",  0x33, 0x43, 0x36, 0x44 },
  { "smin",    "i",  0x35, 0x44, 0x38, 0x45, "min" },
  { "umin",    "u",  0x36, 0x45, 0x39, 0x46, "min" },
  { "smax",    "i",  0x37, 0x46, 0x3a, 0x47, "max" },
  { "umax",    "u",  0x38, 0x47, 0x3b, 0x48, "max" },
  { "and",     "b",  0x39, 0x48, 0x3c, 0x49 },
  { "or",      "b",  0x3a, 0x49, 0x3d, 0x4a },
  { "xor",     "b",  0x3b, 0x4a, 0x3e, 0x4b },
  { "inc",     "u",  0x3c, 0x4b, 0x3f, 0x4c },
  { "dec",     "u",  0x3d, 0x4c, 0x40, 0x4d },
} do
  ---@cast row [string, string, integer, integer, integer, integer, string?]
  local name, kind, gfx6, gfx8 = table.unpack(row)
  for wide = 0, 1 do
    local type, step = kind .. (32 << wide), 0x20 * wide
    local shape = name == "cmpswap" and compare(type) or atomics[type]
    local gfx11 = renamed(("atomic_%s_%s"):format(row[7] or name, type), wide == 0 and row[5] or row[6])
    memory(SHARED, "atomic_" .. name .. ("_x2"):rep(wide), shape,
           { gfx6 = gfx6 + step, gfx8 = gfx8 + step, gfx10 = gfx6 + step, gfx11 = gfx11 })
  end
end

---An atomic of gfx6 and gfx7 that gfx10 has again.
local function revived(name, shape, opcode, gfx11, gfx12)
  memory(SHARED, name, shape, { gfx6 = opcode, gfx8 = false, gfx10 = opcode, gfx11 = gfx11, gfx12 = gfx12 })
end

local sum = with(atomics.f32, { returns = by { gfx90a = "f32", gfx11 = "f32" } })
local half_sum = with(atomic "v2f16", { returns = by { gfx90a = "v2f16", gfx12 = "v2f16" } })
local bfloat_sum = atomic "v2bf16"

-- stylua: ignore start
revived("atomic_fcmpswap",    compare "f32", 0x3e, renamed("atomic_cmpswap_f32", 0x50), false)
revived("atomic_fmin",        atomics.f32,   0x3f, renamed("atomic_min_f32", 0x51), renamed "atomic_min_num_f32")
revived("atomic_fmax",        atomics.f32,   0x40, renamed("atomic_max_f32", 0x52), renamed "atomic_max_num_f32")
revived("atomic_fcmpswap_x2", compare "f64", 0x5e, false)
revived("atomic_fmin_x2",     atomics.f64,   0x5f, false)
revived("atomic_fmax_x2",     atomics.f64,   0x60, false)

memory("buffer global", "atomic_add_f32",     sum,         { gfx908 = 0x4d, gfx11 = 0x56 })
memory("flat",          "atomic_add_f32",     sum,         { gfx94 = 0x4d, gfx11 = 0x56 })
memory("buffer global", "atomic_pk_add_f16",  half_sum,    { gfx908 = 0x4e, gfx12 = 0x59 })
memory("flat",          "atomic_pk_add_f16",  half_sum,    { gfx94 = 0x4e, gfx12 = 0x59 })
memory("flat global",   "atomic_pk_add_bf16", bfloat_sum,  { gfx94 = 0x52, gfx12 = 0x5a })
memory("buffer",        "atomic_pk_add_bf16", bfloat_sum,  { gfx950 = 0x52, gfx12 = 0x5a })

memory(SHARED, "atomic_add_f64", atomics.f64, { gfx90a = 0x4f, gfx125 = 0x55 })
memory(SHARED, "atomic_min_f64", atomics.f64, { gfx90a = 0x50, gfx125 = renamed("atomic_min_num_f64", 0x5b) })
memory(SHARED, "atomic_max_f64", atomics.f64, { gfx90a = 0x51, gfx125 = renamed("atomic_max_num_f64", 0x5c) })

local sub_clamp = renamed("atomic_sub_clamp_u32", 0x37)
memory("buffer global", "atomic_csub", atomics.u32,
       { gfx103 = 0x34, gfx11 = renamed("atomic_csub_u32", 0x37), gfx12 = sub_clamp })
memory("flat",   "atomic_csub_u32",        atomics.u32, { gfx12 = sub_clamp })
memory(SHARED,   "atomic_cond_sub_u32",    atomics.u32, { gfx12 = 0x50 })
memory("global", "atomic_ordered_add_b64", atomics.b64, { gfx12 = 0x73, gfx125 = false })
-- stylua: ignore end

-- Access that converts to or from a buffer's format. With d16 two components share a register, but not on early gfx8.
for count, components in ipairs { "x", "xy", "xyz", "xyzw" } do
  local whole, packed = "b" .. 32 * count, "b" .. 32 * ((count + 1) // 2)
  for i, kind in ipairs { "load", "store" } do
    local opcode, operand = 4 * (i - 1) + count - 1, kind == "load" and dst or src
    local shape = { operand(whole), kind = kind, lds = opcode == 0 }
    local d16 = { by { gfx8 = operand(whole), gfx810 = operand(packed), gfx9 = operand(packed) }, kind = kind }
    local name, d16_name = kind .. "_format_" .. components, kind .. "_format_d16_" .. components
    local gfx11 = renamed(kind .. "_d16_format_" .. components, opcode + 8)
    memory("buffer", name, shape, { gfx6 = opcode, gfx125 = false })
    memory("buffer", d16_name, d16, { gfx8 = opcode + 8, gfx10 = opcode + 0x80, gfx11 = gfx11, gfx125 = false })
    memory("tbuffer", name, shape, { gfx6 = opcode, gfx12 = opcode + 0x80, gfx125 = false })
    memory("tbuffer", d16_name, d16, { gfx8 = opcode + 8, gfx11 = gfx11, gfx12 = opcode + 0x88, gfx125 = false })
  end
end

-- stylua: ignore start
memory("buffer", "load_format_d16_hi_x",  half,
       { gfx9 = 0x26, gfx11 = renamed "load_d16_hi_format_x", gfx125 = false })
memory("buffer", "store_format_d16_hi_x", store32,
       { gfx9 = 0x27, gfx11 = renamed "store_d16_hi_format_x", gfx125 = false })

-- Between memory and the LDS. The address in the LDS is in M0, or for the asynchronous ones in the data's place.
local to_lds = { kind = "load", m0 = true }
local async_load, async_store = { src "u32", kind = "load", async = true }, store("u32", { async = true })
for i, size in ipairs { "ubyte", "sbyte", "ushort", "sshort", "dword" } do
  memory("global scratch", "load_lds_" .. size, to_lds, { gfx94 = 0x25 + i })
end
global("global_load_lds_dwordx3", to_lds, { gfx950 = 0x7e })
global("global_load_lds_dwordx4", to_lds, { gfx950 = 0x7d })
mubuf("buffer_store_lds_dword", { kind = "store", lds = true, vaddr = false },
      { gfx8 = 0x3d, gfx94 = false, gfx10 = false })
for i, type in ipairs { "b8", "b32", "b64", "b128" } do
  global("global_load_async_to_lds_" .. type,    async_load,                      { gfx125 = 0x5e + i })
  global("global_store_async_from_lds_" .. type, async_store,                     { gfx125 = 0x62 + i })
  global("cluster_load_async_to_lds_" .. type,   with(async_load, { m0 = true }), { gfx125 = 0x69 + i })
end

for i, type in ipairs { "b32", "b64", "b128" } do
  global("cluster_load_" .. type, load(type, { m0 = true }), { gfx125 = 0x66 + i })
  memory("flat global", "load_monitor_" .. type, load(type), { gfx125 = 0x6f + i })
end
memory("flat global", "prefetch_b8", { kind = "load" }, { gfx125 = 0x5d })

memory("global", "load_dword_addtid",  load("b32", { vaddr = false }),
       { gfx103 = 0x16, gfx11 = renamed("load_addtid_b32", 0x28) })
memory("global", "store_dword_addtid", store("b32", { vaddr = false }),
       { gfx103 = 0x17, gfx11 = renamed("store_addtid_b32", 0x29) })

-- M0 says which of the 32 registers take part.
memory("global scratch", "load_block",  { acc "b1024", kind = "load", m0 = true }, { gfx12 = 0x53 })
memory("global scratch", "store_block", store("b1024", { m0 = true }),             { gfx12 = 0x54 })

-- Loads that transpose a matrix, which takes half the registers in a wave of 64.
local function transposed(wave32, wave64) return load(wave32, { wave64 = dst(wave64) }) end
global("global_load_tr_b128", transposed("b128", "b64"), { gfx12 = 0x57, gfx125 = renamed "global_load_tr16_b128" })
global("global_load_tr_b64",  transposed("b64", "b32"),  { gfx12 = 0x58, gfx125 = renamed "global_load_tr8_b64" })
global("global_load_tr4_b64", load64,                                        { gfx125 = 0x73 })
global("global_load_tr6_b96", { dst("b96", { unaligned = true }), kind = "load" }, { gfx125 = 0x74 })

-- Cache control.
mubuf("buffer_wbinvl1",     control, { gfx6 = 0x71, gfx8 = 0x3e, gfx94 = false, gfx10 = false })
mubuf("buffer_wbinvl1_sc",  control, { gfx6 = 0x70, gfx7 = false })
mubuf("buffer_wbinvl1_vol", control, { gfx7 = 0x70, gfx8 = 0x3f, gfx94 = false, gfx10 = false })
mubuf("buffer_wbl2",        control, { gfx90a = 0x28 })
mubuf("buffer_invl2",       control, { gfx90a = 0x29, gfx94 = false })
mubuf("buffer_inv",         control, { gfx94 = 0x29 })
mubuf("buffer_gl0_inv",     control, { gfx10 = 0x71, gfx11 = 0x2b, gfx12 = false })
mubuf("buffer_gl1_inv",     control, { gfx10 = 0x72, gfx11 = 0x2c, gfx12 = false })
global("global_inv",        control, { gfx12 = 0x2b })
global("global_wb",         control, { gfx12 = 0x2c })
global("global_wbinv",      control, { gfx12 = 0x4f })
global("tensor_save",       { kind = "tensor", saves = true }, { gfx125 = 0x6e })
global("tensor_stop",       { kind = "tensor" },               { gfx125 = 0x6f })
-- stylua: ignore end
