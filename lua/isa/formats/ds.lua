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
  return { { operands = operands, options = options } }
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

---A family of atomics, under the name of its first. ds_add_u32 has ds_add_rtn_u32, which returns the old value, 0x20
---further on, and ds_add_src2_u32 at 0x80. Each of the three has a 64-bit twin at 0x40.
---@param name string
---@param operation string
---@param opcode integer
---@param more { two_sources: boolean?, flags: string?, from: string?, to: string?, gfx12: string?, alias: string? }?
local function atomics(name, operation, opcode, more)
  more = more or {}
  local stem, letter = name:match "^(.*)_(%a)32$"
  for wide, type in pairs { [0] = letter .. 32, letter .. 64 } do
    for returns, infix in pairs { [0] = "_", "_rtn_" } do
      local shape = (returns == 1 and exchange or update)(operation, type, more.flags)
      ---@type table<string, integer|false|table>
      local opcodes = {}
      opcodes[more.from or "gfx6"] = opcode + 0x40 * wide + 0x20 * returns
      opcodes.alias = more.alias and by { gfx12 = more.alias .. infix .. type }
      if more.to then
        opcodes[more.to] = false
      elseif more.gfx12 then
        opcodes.gfx12 = renamed(more.gfx12 .. infix .. type)
      end
      ds(stem .. infix .. type, more.two_sources and with_second(shape) or shape, opcodes)
    end
    if not more.two_sources then
      local opcodes = { gfx6 = opcode + 0x40 * wide + 0x80, gfx90a = false, gfx103 = false }
      ds(stem .. "_src2_" .. type, update(operation, type, "src2"), opcodes)
    end
  end
end

-- stylua: ignore start
atomics("ds_add_u32",      "add",          0x00)
atomics("ds_sub_u32",      "sub",          0x01)
atomics("ds_rsub_u32",     "reverse_sub",  0x02, { alias = "ds_subrev" })
atomics("ds_inc_u32",      "inc",          0x03)
atomics("ds_dec_u32",      "dec",          0x04)
atomics("ds_min_i32",      "min",          0x05)
atomics("ds_max_i32",      "max",          0x06)
atomics("ds_min_u32",      "min",          0x07)
atomics("ds_max_u32",      "max",          0x08)
atomics("ds_and_b32",      "and",          0x09)
atomics("ds_or_b32",       "or",           0x0a)
atomics("ds_xor_b32",      "xor",          0x0b)
atomics("ds_mskor_b32",    "masked_or",    0x0c, { two_sources = true })
atomics("ds_min_f32",      "min",          0x12, { gfx12 = "ds_min_num" })
atomics("ds_max_f32",      "max",          0x13, { gfx12 = "ds_max_num" })
-- cmpstore takes its two sources in the other order than cmpst, so it is no mere rename.
atomics("ds_cmpst_b32",    "compare_swap", 0x10, { two_sources = true, flags = "compare_first", to = "gfx11" })
atomics("ds_cmpst_f32",    "compare_swap", 0x11, { two_sources = true, flags = "compare_first", to = "gfx11" })
atomics("ds_cmpstore_b32", "compare_swap", 0x10, { two_sources = true, from = "gfx11" })
atomics("ds_cmpstore_f32", "compare_swap", 0x11, { two_sources = true, from = "gfx11", to = "gfx12" })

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
  local type, two = shape[1] == addr and shape[2].type or shape[1].type, with(shape, { offsets = two_offsets })
  two.memory = with(shape.memory, { flags = ("%s two %s"):format(shape.memory.flags, stride and "stride_64" or "") })
  two[1] = shape[1] == addr and addr or dst(type == "b32" and "b64" or "b128")
  return shape.memory.direction == "load" and two or with_second(two)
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

---A load that transposes a matrix whose elements have that many bits.
local function transposing(type, width)
  local memory = with(access("load", type), { transposed = width })
  return { dst(type, { unaligned = type == "b96" }), addr, memory = memory }
end
ds("ds_read_b64_tr_b4",  transposing("b64", 4),   { gfx950 = 0xe0 })
ds("ds_read_b96_tr_b6",  transposing("b96", 6),   { gfx950 = 0xe1 })
ds("ds_read_b64_tr_b8",  transposing("b64", 8),   { gfx950 = 0xe2 })
ds("ds_read_b64_tr_b16", transposing("b64", 16),  { gfx950 = 0xe3 })
ds("ds_load_tr4_b64",    transposing("b64", 4),   { gfx125 = 0xfa })
ds("ds_load_tr6_b96",    transposing("b96", 6),   { gfx125 = 0xfb })
ds("ds_load_tr16_b128",  transposing("b128", 16), { gfx125 = 0xfc, alias = "ds_load_tr_b128" })
ds("ds_load_tr8_b64",    transposing("b64", 8),   { gfx125 = 0xfd, alias = "ds_load_tr_b64" })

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
