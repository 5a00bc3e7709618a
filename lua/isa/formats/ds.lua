-- DS: the local and the global data share.
local dsl = require "isa.tools.dsl"
local semantics = require "isa.semantics"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads
local access, registers = semantics.access, semantics.registers

dsl.feature("gds", { gfx6 = true, gfx90a = false, gfx12 = false })
dsl.feature("swizzle_rotate", { gfx9 = true })

vocabulary.flags "gds"
vocabulary.numbers "offset offset0 offset1"

local fields = {
  offset = bits(0, 15),
  offset0 = bits(0, 7),
  offset1 = bits(8, 15),
  gds = by { gfx6 = bits(17), gfx8 = bits(16), gfx10 = bits(17), gfx12 = false },
  op = by { gfx6 = bits(18, 25), gfx8 = bits(17, 24), gfx10 = bits(18, 25) },
  acc = by { gfx90a = bits(25) },
  encoding = bits(26, 31):is(0x36),
  addr = bits(32, 39),
  data0 = bits(40, 47),
  data1 = bits(48, 55),
  vdst = bits(56, 63),
}

-- Beside its operands a shape may say: `offsets`, if it has other than the one; `gds`, "never" or "always"; and `m0`,
-- if it reads M0 even where the LDS needs no limit there.
local ds = dsl.format("DS", fields, function(shape, set)
  local either = set.features.memory_agprs and { accepts = "vgpr agpr", acc = "acc" } or { accepts = "vgpr" }
  local operands = dsl.place(shape, { with(either, { field = "vdst" }) }, {
    with(either, { field = shape.data_in or "data0" }),
    with(either, { field = "data1" }),
  })
  table.insert(operands, reads "exec")
  if shape.m0 or dsl.choose({ gfx6 = true, gfx9 = false }, set) then
    table.insert(operands, reads "m0")
  end

  local options = with(shape.offsets or { { "offset" } }, {})
  if shape.gds == "always" then
    table.insert(options, { "gds", required = true })
  elseif shape.gds ~= "never" and set.features.gds then
    table.insert(options, { "gds" })
  end
  local is_wave32 = set.features.wave32_only and shape.memory and shape.memory.transposed
  return { { operands = operands, options = options, modes = is_wave32 and "wave32" or nil } }
end)

local addr = src("u32", { field = "addr", accepts = "vgpr" })
local two_offsets = { { "offset0" }, { "offset1" } }

-- stylua: ignore start
local function store(type, flags) return { addr, src(registers(type)), memory = access("store", type, flags) } end
local function load(type)         return { dst(registers(type)), addr, memory = access("load", type) } end
local function half(type, flags)  return { acc "b32", addr, memory = access("load", type, flags) } end
local function with_second(shape) return with(shape, { shape[#shape] }) end
-- stylua: ignore end

---An atomic that returns nothing, with the flags "src2" if its operand is at a second address.
---@param operation string
---@param type string
---@param flags string?
---@return table
local function update(operation, type, flags)
  local data = flags ~= "src2" and src(type:find "^v2" and "b32" or type) or nil
  return { addr, data, memory = access(operation, type, flags) }
end

---An atomic that returns the old value.
---@param operation string
---@param type string
---@param flags string?
---@return table
local function exchange(operation, type, flags)
  local data = update(operation, type)[2]
  return { dst(data.type), addr, data, memory = access(operation, type, "returns " .. (flags or "")) }
end

---An atomic, the one that returns the old value 0x20 further on, and if there is a third name, the one 0x80 further on
---whose operand is at a second address.
---@param names string
---@param shapes table[]
---@param opcodes table
local function atomics(names, shapes, opcodes)
  local plain, returning, src2 = table.unpack(dsl.words(names))
  ds(plain, shapes[1], dsl.sibling(opcodes, 1, 0))
  ds(returning, shapes[2], dsl.sibling(opcodes, 2, 0x20))
  if src2 then
    ds(src2, shapes[3], { gfx6 = opcodes.gfx6 + 0x80, gfx90a = false, gfx103 = false })
  end
end

-- stylua: ignore start
local function one(op, type) return { update(op, type), exchange(op, type), update(op, type, "src2") } end
local function two(op, type, flags)
  return { with_second(update(op, type, flags)), with_second(exchange(op, type, flags)) }
end

atomics("ds_add_u32 ds_add_rtn_u32 ds_add_src2_u32", one("add", "u32"), { gfx6 = 0x00 })
atomics("ds_sub_u32 ds_sub_rtn_u32 ds_sub_src2_u32", one("sub", "u32"), { gfx6 = 0x01 })
atomics("ds_inc_u32 ds_inc_rtn_u32 ds_inc_src2_u32", one("inc", "u32"), { gfx6 = 0x03 })
atomics("ds_dec_u32 ds_dec_rtn_u32 ds_dec_src2_u32", one("dec", "u32"), { gfx6 = 0x04 })
atomics("ds_min_i32 ds_min_rtn_i32 ds_min_src2_i32", one("min", "i32"), { gfx6 = 0x05 })
atomics("ds_max_i32 ds_max_rtn_i32 ds_max_src2_i32", one("max", "i32"), { gfx6 = 0x06 })
atomics("ds_min_u32 ds_min_rtn_u32 ds_min_src2_u32", one("min", "u32"), { gfx6 = 0x07 })
atomics("ds_max_u32 ds_max_rtn_u32 ds_max_src2_u32", one("max", "u32"), { gfx6 = 0x08 })
atomics("ds_and_b32 ds_and_rtn_b32 ds_and_src2_b32", one("and", "b32"), { gfx6 = 0x09 })
atomics("ds_or_b32 ds_or_rtn_b32 ds_or_src2_b32",    one("or", "b32"),  { gfx6 = 0x0a })
atomics("ds_xor_b32 ds_xor_rtn_b32 ds_xor_src2_b32", one("xor", "b32"), { gfx6 = 0x0b })
atomics("ds_add_u64 ds_add_rtn_u64 ds_add_src2_u64", one("add", "u64"), { gfx6 = 0x40 })
atomics("ds_sub_u64 ds_sub_rtn_u64 ds_sub_src2_u64", one("sub", "u64"), { gfx6 = 0x41 })
atomics("ds_inc_u64 ds_inc_rtn_u64 ds_inc_src2_u64", one("inc", "u64"), { gfx6 = 0x43 })
atomics("ds_dec_u64 ds_dec_rtn_u64 ds_dec_src2_u64", one("dec", "u64"), { gfx6 = 0x44 })
atomics("ds_min_i64 ds_min_rtn_i64 ds_min_src2_i64", one("min", "i64"), { gfx6 = 0x45 })
atomics("ds_max_i64 ds_max_rtn_i64 ds_max_src2_i64", one("max", "i64"), { gfx6 = 0x46 })
atomics("ds_min_u64 ds_min_rtn_u64 ds_min_src2_u64", one("min", "u64"), { gfx6 = 0x47 })
atomics("ds_max_u64 ds_max_rtn_u64 ds_max_src2_u64", one("max", "u64"), { gfx6 = 0x48 })
atomics("ds_and_b64 ds_and_rtn_b64 ds_and_src2_b64", one("and", "b64"), { gfx6 = 0x49 })
atomics("ds_or_b64 ds_or_rtn_b64 ds_or_src2_b64",    one("or", "b64"),  { gfx6 = 0x4a })
atomics("ds_xor_b64 ds_xor_rtn_b64 ds_xor_src2_b64", one("xor", "b64"), { gfx6 = 0x4b })
atomics("ds_rsub_u32 ds_rsub_rtn_u32 ds_rsub_src2_u32", one("reverse_sub", "u32"),
        { gfx6 = 0x02, alias = by { gfx12 = "ds_subrev_u32 ds_subrev_rtn_u32" } })
atomics("ds_min_f32 ds_min_rtn_f32 ds_min_src2_f32", one("min", "f32"),
        { gfx6 = 0x12, gfx12 = renamed "ds_min_num_f32 ds_min_num_rtn_f32" })
atomics("ds_max_f32 ds_max_rtn_f32 ds_max_src2_f32", one("max", "f32"),
        { gfx6 = 0x13, gfx12 = renamed "ds_max_num_f32 ds_max_num_rtn_f32" })
atomics("ds_rsub_u64 ds_rsub_rtn_u64 ds_rsub_src2_u64", one("reverse_sub", "u64"),
        { gfx6 = 0x42, alias = by { gfx12 = "ds_subrev_u64 ds_subrev_rtn_u64" } })
atomics("ds_min_f64 ds_min_rtn_f64 ds_min_src2_f64", one("min", "f64"),
        { gfx6 = 0x52, gfx12 = renamed "ds_min_num_f64 ds_min_num_rtn_f64" })
atomics("ds_max_f64 ds_max_rtn_f64 ds_max_src2_f64", one("max", "f64"),
        { gfx6 = 0x53, gfx12 = renamed "ds_max_num_f64 ds_max_num_rtn_f64" })
atomics("ds_mskor_b32 ds_mskor_rtn_b32", two("masked_or", "b32"), { gfx6 = 0x0c })
atomics("ds_mskor_b64 ds_mskor_rtn_b64", two("masked_or", "b64"), { gfx6 = 0x4c })
-- cmpstore takes its two sources in the other order than cmpst, so it is no mere rename.
atomics("ds_cmpst_b32 ds_cmpst_rtn_b32", two("compare_swap", "b32", "compare_first"), { gfx6 = 0x10, gfx11 = false })
atomics("ds_cmpst_b64 ds_cmpst_rtn_b64", two("compare_swap", "b64", "compare_first"), { gfx6 = 0x50, gfx11 = false })
atomics("ds_cmpst_f32 ds_cmpst_rtn_f32", two("compare_swap", "f32", "compare_first"), { gfx6 = 0x11, gfx11 = false })
atomics("ds_cmpst_f64 ds_cmpst_rtn_f64", two("compare_swap", "f64", "compare_first"), { gfx6 = 0x51, gfx11 = false })
atomics("ds_cmpstore_b32 ds_cmpstore_rtn_b32", two("compare_swap", "b32"), { gfx11 = 0x10 })
atomics("ds_cmpstore_b64 ds_cmpstore_rtn_b64", two("compare_swap", "b64"), { gfx11 = 0x50 })
atomics("ds_cmpstore_f32 ds_cmpstore_rtn_f32", two("compare_swap", "f32"), { gfx11 = 0x11, gfx12 = false })
atomics("ds_cmpstore_f64 ds_cmpstore_rtn_f64", two("compare_swap", "f64"), { gfx11 = 0x51, gfx12 = false })

ds("ds_add_f32",            update("add", "f32"),                 { gfx8 = 0x15 })
ds("ds_add_rtn_f32",        exchange("add", "f32"),               { gfx8 = 0x35, gfx10 = 0x55, gfx11 = 0x79 })
ds("ds_add_src2_f32",       update("add", "f32", "src2"),         { gfx8 = 0x95, gfx90a = false, gfx103 = false })
ds("ds_add_f64",            update("add", "f64"),                 { gfx90a = 0x5c, gfx125 = 0x54 })
ds("ds_add_rtn_f64",        exchange("add", "f64"),               { gfx90a = 0x7c, gfx125 = 0x74 })
ds("ds_pk_add_f16",         update("add", "v2f16"),               { gfx94 = 0x17, gfx12 = 0x9a })
ds("ds_pk_add_bf16",        update("add", "v2bf16"),              { gfx94 = 0x18, gfx12 = 0x9b })
ds("ds_pk_add_rtn_f16",     exchange("add", "v2f16"),             { gfx94 = 0xb7, gfx12 = 0xaa })
ds("ds_pk_add_rtn_bf16",    exchange("add", "v2bf16"),            { gfx94 = 0xb8, gfx12 = 0xab })
ds("ds_cond_sub_u32",       update("conditional_sub", "u32"),     { gfx12 = 0x98 })
ds("ds_sub_clamp_u32",      update("clamped_sub", "u32"),         { gfx12 = 0x99 })
ds("ds_cond_sub_rtn_u32",   exchange("conditional_sub", "u32"),   { gfx12 = 0xa8 })
ds("ds_sub_clamp_rtn_u32",  exchange("clamped_sub", "u32"),       { gfx12 = 0xa9 })
ds("ds_condxchg32_rtn_b64", exchange("marked_swap", "b64"),       { gfx7 = 0x7e })
ds("ds_wrap_rtn_b32",       with_second(exchange("wrap", "b32")), { gfx7 = 0x34, gfx12 = false })

---The same access at two addresses, whose offsets count elements or runs of 64.
local function twice(shape, stride)
  local type, both = shape[1] == addr and shape[2].type or shape[1].type, with(shape, { offsets = two_offsets })
  both.memory = with(shape.memory, { flags = ("%s two %s"):format(shape.memory.flags, stride and "stride_64" or "") })
  both[1] = shape[1] == addr and addr or dst(type == "b32" and "b64" or "b128")
  return shape.memory.direction == "load" and both or with_second(both)
end
local function swap(type) return exchange("swap", type) end

ds("ds_write_b8",   store "b8",   { gfx6 = 0x1e, gfx11 = renamed "ds_store_b8" })
ds("ds_write_b16",  store "b16",  { gfx6 = 0x1f, gfx11 = renamed "ds_store_b16" })
ds("ds_write_b32",  store "b32",  { gfx6 = 0x0d, gfx11 = renamed "ds_store_b32" })
ds("ds_write_b64",  store "b64",  { gfx6 = 0x4d, gfx11 = renamed "ds_store_b64" })
ds("ds_write_b96",  store "b96",  { gfx7 = 0xde, gfx11 = renamed "ds_store_b96" })
ds("ds_write_b128", store "b128", { gfx7 = 0xdf, gfx11 = renamed "ds_store_b128" })
ds("ds_read_i8",    load "i8",    { gfx6 = 0x39, gfx11 = renamed "ds_load_i8" })
ds("ds_read_u8",    load "u8",    { gfx6 = 0x3a, gfx11 = renamed "ds_load_u8" })
ds("ds_read_i16",   load "i16",   { gfx6 = 0x3b, gfx11 = renamed "ds_load_i16" })
ds("ds_read_u16",   load "u16",   { gfx6 = 0x3c, gfx11 = renamed "ds_load_u16" })
ds("ds_read_b32",   load "b32",   { gfx6 = 0x36, gfx11 = renamed "ds_load_b32" })
ds("ds_read_b64",   load "b64",   { gfx6 = 0x76, gfx11 = renamed "ds_load_b64" })
ds("ds_read_b96",   load "b96",   { gfx7 = 0xfe, gfx11 = renamed "ds_load_b96" })
ds("ds_read_b128",  load "b128",  { gfx7 = 0xff, gfx11 = renamed "ds_load_b128" })

ds("ds_write2_b32",     twice(store "b32"),     { gfx6 = 0x0e, gfx11 = renamed "ds_store_2addr_b32" })
ds("ds_write2_b64",     twice(store "b64"),     { gfx6 = 0x4e, gfx11 = renamed "ds_store_2addr_b64" })
ds("ds_write2st64_b32", twice(store "b32", 64), { gfx6 = 0x0f, gfx11 = renamed "ds_store_2addr_stride64_b32" })
ds("ds_write2st64_b64", twice(store "b64", 64), { gfx6 = 0x4f, gfx11 = renamed "ds_store_2addr_stride64_b64" })
ds("ds_read2_b32",      twice(load "b32"),      { gfx6 = 0x37, gfx11 = renamed "ds_load_2addr_b32" })
ds("ds_read2_b64",      twice(load "b64"),      { gfx6 = 0x77, gfx11 = renamed "ds_load_2addr_b64" })
ds("ds_read2st64_b32",  twice(load "b32", 64),  { gfx6 = 0x38, gfx11 = renamed "ds_load_2addr_stride64_b32" })
ds("ds_read2st64_b64",  twice(load "b64", 64),  { gfx6 = 0x78, gfx11 = renamed "ds_load_2addr_stride64_b64" })

ds("ds_wrxchg_rtn_b32",      swap "b32",        { gfx6 = 0x2d, gfx11 = renamed "ds_storexchg_rtn_b32" })
ds("ds_wrxchg_rtn_b64",      swap "b64",        { gfx6 = 0x6d, gfx11 = renamed "ds_storexchg_rtn_b64" })
ds("ds_wrxchg2_rtn_b32",     twice(swap "b32"), { gfx6 = 0x2e, gfx11 = renamed "ds_storexchg_2addr_rtn_b32" })
ds("ds_wrxchg2_rtn_b64",     twice(swap "b64"), { gfx6 = 0x6e, gfx11 = renamed "ds_storexchg_2addr_rtn_b64" })
ds("ds_wrxchg2st64_rtn_b32", twice(swap "b32", 64),
   { gfx6 = 0x2f, gfx11 = renamed "ds_storexchg_2addr_stride64_rtn_b32" })
ds("ds_wrxchg2st64_rtn_b64", twice(swap "b64", 64),
   { gfx6 = 0x6f, gfx11 = renamed "ds_storexchg_2addr_stride64_rtn_b64" })
ds("ds_write_src2_b32",      update("store", "b32", "src2"), { gfx6 = 0x8d, gfx90a = false, gfx103 = false })
ds("ds_write_src2_b64",      update("store", "b64", "src2"), { gfx6 = 0xcd, gfx90a = false, gfx103 = false })

-- A d16 load leaves the other half of its register as it is.
local LOW, HIGH = "d16", "d16 high"
local lane_store = { src "b32", m0 = true, memory = access("store", "b32", "by_lane") }
local lane_load = { dst "b32", m0 = true, memory = access("load", "b32", "by_lane") }
ds("ds_write_b8_d16_hi",  store("b8", HIGH),  { gfx9 = 0x54, gfx10 = 0xa0, gfx11 = renamed "ds_store_b8_d16_hi" })
ds("ds_write_b16_d16_hi", store("b16", HIGH), { gfx9 = 0x55, gfx10 = 0xa1, gfx11 = renamed "ds_store_b16_d16_hi" })
ds("ds_read_u8_d16",      half("u8", LOW),    { gfx9 = 0x56, gfx10 = 0xa2, gfx11 = renamed "ds_load_u8_d16" })
ds("ds_read_u8_d16_hi",   half("u8", HIGH),   { gfx9 = 0x57, gfx10 = 0xa3, gfx11 = renamed "ds_load_u8_d16_hi" })
ds("ds_read_i8_d16",      half("i8", LOW),    { gfx9 = 0x58, gfx10 = 0xa4, gfx11 = renamed "ds_load_i8_d16" })
ds("ds_read_i8_d16_hi",   half("i8", HIGH),   { gfx9 = 0x59, gfx10 = 0xa5, gfx11 = renamed "ds_load_i8_d16_hi" })
ds("ds_read_u16_d16",     half("u16", LOW),   { gfx9 = 0x5a, gfx10 = 0xa6, gfx11 = renamed "ds_load_u16_d16" })
ds("ds_read_u16_d16_hi",  half("u16", HIGH),  { gfx9 = 0x5b, gfx10 = 0xa7, gfx11 = renamed "ds_load_u16_d16_hi" })
ds("ds_write_addtid_b32", lane_store,         { gfx9 = 0x1d, gfx10 = 0xb0, gfx11 = renamed "ds_store_addtid_b32" })
ds("ds_read_addtid_b32",  lane_load,          { gfx9 = 0xb6, gfx10 = 0xb1, gfx11 = renamed "ds_load_addtid_b32" })

local function transposing(type, width, gathers)
  return { dst(type, { unaligned = type == "b96" }), addr, memory = semantics.transposing(type, width, gathers) }
end
ds("ds_read_b64_tr_b4",  transposing("b64", 4, 0x0f),   { gfx950 = 0xe0 })
ds("ds_read_b96_tr_b6",  transposing("b96", 6, 0x0f),   { gfx950 = 0xe1 })
ds("ds_read_b64_tr_b8",  transposing("b64", 8, 0x0e),   { gfx950 = 0xe2 })
ds("ds_read_b64_tr_b16", transposing("b64", 16, 0x0c),  { gfx950 = 0xe3 })
ds("ds_load_tr4_b64",    transposing("b64", 4, 0x17),   { gfx125 = 0xfa })
ds("ds_load_tr6_b96",    transposing("b96", 6, 0x1b),   { gfx125 = 0xfb })
ds("ds_load_tr16_b128",  transposing("b128", 16, 0x07), { gfx125 = 0xfc, alias = "ds_load_tr_b128" })
ds("ds_load_tr8_b64",    transposing("b64", 8, 0x0b),   { gfx125 = 0xfd, alias = "ds_load_tr_b64" })

local swizzle = { dst "b32", addr, offsets = { { "offset", syntax = "swizzle" } } }
local permute = { dst "b32", addr, src "b32", gds = "never" }
ds("ds_swizzle_b32",     swizzle, { gfx6 = 0x35, gfx8 = 0x3d, gfx10 = 0x35, is = "cross_lane" })
ds("ds_permute_b32",     permute, { gfx8 = 0x3e, gfx10 = 0xb2, is = "cross_lane" })
ds("ds_bpermute_b32",    permute, { gfx8 = 0x3f, gfx10 = 0xb3, is = "cross_lane" })
ds("ds_bpermute_fi_b32", permute, { gfx12 = 0xcd, is = "cross_lane" })

-- Counters, and synchronisation across the whole GPU.
local gws = { gds = "always", m0 = true }
local gws_value = with(gws, { src("b32", { even = true }), data_in = "addr" })
local function counter(operation) return { dst "b32", m0 = true, memory = access(operation, "u32", "returns") } end
local ordered = with(gws, { dst "b32", addr })
ds("ds_nop",                  { offsets = {}, gds = "never" }, { gfx7 = 0x14, events = "" })
ds("ds_consume",              counter "consume", { gfx6 = 0x3d, gfx8 = 0xbd, gfx10 = 0x3d })
ds("ds_append",               counter "append",  { gfx6 = 0x3e, gfx8 = 0xbe, gfx10 = 0x3e })
ds("ds_ordered_count",        ordered,   { gfx6 = 0x3f, gfx8 = 0xbf, gfx90a = false, gfx10 = 0x3f, gfx12 = false })
ds("ds_gws_sema_release_all", gws,       { gfx7 = 0x18, gfx8 = 0x98, gfx10 = 0x18, gfx12 = false })
ds("ds_gws_init",             gws_value, { gfx6 = 0x19, gfx8 = 0x99, gfx10 = 0x19, gfx12 = false })
ds("ds_gws_sema_v",           gws,       { gfx6 = 0x1a, gfx8 = 0x9a, gfx10 = 0x1a, gfx12 = false })
ds("ds_gws_sema_br",          gws_value, { gfx6 = 0x1b, gfx8 = 0x9b, gfx10 = 0x1b, gfx12 = false })
ds("ds_gws_sema_p",           gws,       { gfx6 = 0x1c, gfx8 = 0x9c, gfx10 = 0x1c, gfx12 = false })
ds("ds_gws_barrier",          gws_value, { gfx6 = 0x1d, gfx8 = 0x9d, gfx10 = 0x1d, gfx12 = false })
ds("ds_add_gs_reg_rtn",       with(gws, { dst "b64", src "u32" }), { gfx11 = 0x7a, gfx12 = false })
ds("ds_sub_gs_reg_rtn",       with(gws, { dst "b64", src "u32" }), { gfx11 = 0x7b, gfx12 = false })
ds("ds_atomic_barrier_arrive_rtn_b64",   exchange("barrier_arrive", "b64"), { gfx125 = 0x75 })
ds("ds_atomic_async_barrier_arrive_b64", { addr, memory = access("barrier_arrive", "b64", "async") },
   { gfx125 = 0x56, events = "async" })

-- The stack for ray tracing. Each moves the address on.
local function stack(result, nodes)
  return { dst(result), with(addr, { role = "update" }), src "b32", src(nodes), gds = "never" }
end
ds("ds_bvh_stack_rtn_b32",            stack("b32", "b128"),
   { gfx11 = 0xad, gfx12 = renamed("ds_bvh_stack_push4_pop1_rtn_b32", 0xe0), gfx125 = false })
ds("ds_bvh_stack_push8_pop1_rtn_b32", stack("b32", "b256"), { gfx12 = 0xe1, gfx125 = false })
ds("ds_bvh_stack_push8_pop2_rtn_b64", stack("b64", "b256"), { gfx12 = 0xe2, gfx125 = false })
-- stylua: ignore end
