-- DS: the local and the global data share.
local dsl = require "isa.tools.dsl"
local vocabulary = require "isa.tools.vocabulary"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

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
local function store(type)       return { addr, src(type) } end
local function load(type)        return { dst(type), addr } end
local function exchange(type)    return { dst(type), addr, src(type) } end
local function with_second(shape) return with(shape, { shape[#shape] }) end
local function lds_only(shape)   return with(shape, { gds = "never" }) end
-- stylua: ignore end

---An atomic operation in its 32- and 64-bit forms, each of which may return the old value or take its operand from
---a second address. The opcodes of these lie at fixed distances.
---@param name string
---@param kind string the letter of its type
---@param opcode integer
---@param options { sources: integer?, src2: boolean?, from: string?, to: string?, gfx12: string?, alias: string? }
local function atomic(name, kind, opcode, options)
  for wide, type in pairs { [0] = kind .. 32, kind .. 64 } do
    for returns, infix in pairs { [0] = "_", "_rtn_" } do
      local shape = returns == 1 and exchange(type) or store(type)
      ---@type table<string, integer|false|table>
      local opcodes = {}
      opcodes[options.from or "gfx6"] = opcode + 0x40 * wide + 0x20 * returns
      opcodes.alias = options.alias and by { gfx12 = "ds_" .. options.alias .. infix .. type }
      if options.to then
        opcodes[options.to] = false
      elseif options.gfx12 then
        opcodes.gfx12 = renamed("ds_" .. options.gfx12 .. infix .. type)
      end
      ds("ds_" .. name .. infix .. type, options.sources == 2 and with_second(shape) or shape, opcodes)
    end
    if options.src2 then
      ds(
        "ds_" .. name .. "_src2_" .. type,
        { addr },
        { gfx6 = opcode + 0x40 * wide + 0x80, gfx90a = false, gfx103 = false }
      )
    end
  end
end

-- stylua: ignore start
atomic("add",      "u", 0x00, { src2 = true })
atomic("sub",      "u", 0x01, { src2 = true })
atomic("rsub",     "u", 0x02, { src2 = true, alias = "subrev" })
atomic("inc",      "u", 0x03, { src2 = true })
atomic("dec",      "u", 0x04, { src2 = true })
atomic("min",      "i", 0x05, { src2 = true })
atomic("max",      "i", 0x06, { src2 = true })
atomic("min",      "u", 0x07, { src2 = true })
atomic("max",      "u", 0x08, { src2 = true })
atomic("and",      "b", 0x09, { src2 = true })
atomic("or",       "b", 0x0a, { src2 = true })
atomic("xor",      "b", 0x0b, { src2 = true })
atomic("mskor",    "b", 0x0c, { sources = 2 })
atomic("min",      "f", 0x12, { src2 = true, gfx12 = "min_num" })
atomic("max",      "f", 0x13, { src2 = true, gfx12 = "max_num" })
-- cmpstore takes its two sources in the other order than cmpst, so it is no mere rename.
atomic("cmpst",    "b", 0x10, { sources = 2, to = "gfx11" })
atomic("cmpst",    "f", 0x11, { sources = 2, to = "gfx11" })
atomic("cmpstore", "b", 0x10, { sources = 2, from = "gfx11" })
atomic("cmpstore", "f", 0x11, { sources = 2, from = "gfx11", to = "gfx12" })

ds("ds_add_f32",            store "f32",    { gfx8 = 0x15 })
ds("ds_add_rtn_f32",        exchange "f32", { gfx8 = 0x35, gfx10 = 0x55, gfx11 = 0x79 })
ds("ds_add_src2_f32",       { addr },       { gfx8 = 0x95, gfx90a = false, gfx103 = false })
ds("ds_add_f64",            store "f64",    { gfx90a = 0x5c, gfx125 = 0x54 })
ds("ds_add_rtn_f64",        exchange "f64", { gfx90a = 0x7c, gfx125 = 0x74 })
ds("ds_pk_add_f16",         store "b32",    { gfx94 = 0x17, gfx12 = 0x9a })
ds("ds_pk_add_bf16",        store "b32",    { gfx94 = 0x18, gfx12 = 0x9b })
ds("ds_pk_add_rtn_f16",     exchange "b32", { gfx94 = 0xb7, gfx12 = 0xaa })
ds("ds_pk_add_rtn_bf16",    exchange "b32", { gfx94 = 0xb8, gfx12 = 0xab })
ds("ds_cond_sub_u32",       store "u32",    { gfx12 = 0x98 })
ds("ds_sub_clamp_u32",      store "u32",    { gfx12 = 0x99 })
ds("ds_cond_sub_rtn_u32",   exchange "u32", { gfx12 = 0xa8 })
ds("ds_sub_clamp_rtn_u32",  exchange "u32", { gfx12 = 0xa9 })
ds("ds_condxchg32_rtn_b64", exchange "b64", { gfx7 = 0x7e })
ds("ds_wrap_rtn_b32",       with_second(exchange "b32"), { gfx7 = 0x34, gfx12 = false })

---A row whose name gfx11 spells out: read and write become load and store, and a second address is said in full.
local function access(name, shape, opcodes)
  local new_name = name:gsub("wrxchg", "storexchg"):gsub("write", "store"):gsub("read", "load")
  new_name = new_name:gsub("2st64_", "_2addr_stride64_"):gsub("2_", "_2addr_")
  ds(name, shape, with(opcodes, { gfx11 = renamed(new_name) }))
end

for wide, type in pairs { [0] = "b32", "b64" } do
  local up, both = 0x40 * wide, "b" .. (64 << wide)
  access("ds_write_" .. type,      store(type),    { gfx6 = 0x0d + up })
  access("ds_wrxchg_rtn_" .. type, exchange(type), { gfx6 = 0x2d + up })
  access("ds_read_" .. type,       load(type),     { gfx6 = 0x36 + up })
  local write2 = { addr, src(type), src(type), offsets = two_offsets }
  local read2 = { dst(both), addr, offsets = two_offsets }
  local exchange2 = with(read2, { src(type), src(type) })
  for step, two in ipairs { "2_", "2st64_" } do
    access("ds_write" .. two .. type,            write2,    { gfx6 = 0x0d + up + step })
    access("ds_wrxchg" .. two .. "rtn_" .. type, exchange2, { gfx6 = 0x2d + up + step })
    access("ds_read" .. two .. type,             read2,     { gfx6 = 0x36 + up + step })
  end
  ds("ds_write_src2_" .. type, { addr }, { gfx6 = 0x8d + up, gfx90a = false, gfx103 = false })
end
access("ds_write_b8",   store "b32",  { gfx6 = 0x1e })
access("ds_write_b16",  store "b32",  { gfx6 = 0x1f })
access("ds_write_b96",  store "b96",  { gfx7 = 0xde })
access("ds_write_b128", store "b128", { gfx7 = 0xdf })
access("ds_read_i8",    load "b32",   { gfx6 = 0x39 })
access("ds_read_u8",    load "b32",   { gfx6 = 0x3a })
access("ds_read_i16",   load "b32",   { gfx6 = 0x3b })
access("ds_read_u16",   load "b32",   { gfx6 = 0x3c })
access("ds_read_b96",   load "b96",   { gfx7 = 0xfe })
access("ds_read_b128",  load "b128",  { gfx7 = 0xff })

-- A d16 load leaves the other half of its register as it is.
access("ds_write_b8_d16_hi",  store "b32", { gfx9 = 0x54, gfx10 = 0xa0 })
access("ds_write_b16_d16_hi", store "b32", { gfx9 = 0x55, gfx10 = 0xa1 })
for i, name in ipairs { "u8_d16", "u8_d16_hi", "i8_d16", "i8_d16_hi", "u16_d16", "u16_d16_hi" } do
  access("ds_read_" .. name, { acc "b32", addr }, { gfx9 = 0x55 + i, gfx10 = 0xa1 + i })
end
access("ds_write_addtid_b32", { src "b32", m0 = true }, { gfx9 = 0x1d, gfx10 = 0xb0 })
access("ds_read_addtid_b32",  { dst "b32", m0 = true }, { gfx9 = 0xb6, gfx10 = 0xb1 })

-- Loads that transpose a matrix.
local unaligned_b96 = { dst("b96", { unaligned = true }), addr }
ds("ds_read_b64_tr_b4",  load "b64",    { gfx950 = 0xe0 })
ds("ds_read_b96_tr_b6",  unaligned_b96, { gfx950 = 0xe1 })
ds("ds_read_b64_tr_b8",  load "b64",    { gfx950 = 0xe2 })
ds("ds_read_b64_tr_b16", load "b64",    { gfx950 = 0xe3 })
ds("ds_load_tr4_b64",    load "b64",    { gfx125 = 0xfa })
ds("ds_load_tr6_b96",    unaligned_b96, { gfx125 = 0xfb })
ds("ds_load_tr16_b128",  load "b128",   { gfx125 = 0xfc, alias = "ds_load_tr_b128" })
ds("ds_load_tr8_b64",    load "b64",    { gfx125 = 0xfd, alias = "ds_load_tr_b64" })

-- Moves between lanes, which touch no memory.
local swizzle = { dst "b32", addr, offsets = { { "offset", syntax = "swizzle" } } }
ds("ds_swizzle_b32",     swizzle,                  { gfx6 = 0x35, gfx8 = 0x3d, gfx10 = 0x35 })
ds("ds_permute_b32",     lds_only(exchange "b32"), { gfx8 = 0x3e, gfx10 = 0xb2 })
ds("ds_bpermute_b32",    lds_only(exchange "b32"), { gfx8 = 0x3f, gfx10 = 0xb3 })
ds("ds_bpermute_fi_b32", lds_only(exchange "b32"), { gfx12 = 0xcd })

-- Counters, and synchronisation across the whole GPU.
local gws = { gds = "always", m0 = true }
local gws_value = with(gws, { src("b32", { even = true }), data_in = "addr" })
local function moved(opcode, more) return with({ gfx6 = opcode, gfx8 = opcode + 0x80, gfx10 = opcode }, more) end
ds("ds_nop",                  { offsets = {}, gds = "never" }, { gfx7 = 0x14 })
ds("ds_consume",              { dst "b32", m0 = true },        moved(0x3d, {}))
ds("ds_append",               { dst "b32", m0 = true },        moved(0x3e, {}))
ds("ds_ordered_count",        with(gws, load "b32"),           moved(0x3f, { gfx90a = false, gfx12 = false }))
ds("ds_gws_sema_release_all", gws, moved(0x18, { gfx6 = false, gfx7 = 0x18, gfx12 = false }))
ds("ds_gws_init",             gws_value,                       moved(0x19, { gfx12 = false }))
ds("ds_gws_sema_v",           gws,                             moved(0x1a, { gfx12 = false }))
ds("ds_gws_sema_br",          gws_value,                       moved(0x1b, { gfx12 = false }))
ds("ds_gws_sema_p",           gws,                             moved(0x1c, { gfx12 = false }))
ds("ds_gws_barrier",          gws_value,                       moved(0x1d, { gfx12 = false }))
ds("ds_add_gs_reg_rtn",       with(gws, { dst "b64", src "u32" }), { gfx11 = 0x7a, gfx12 = false })
ds("ds_sub_gs_reg_rtn",       with(gws, { dst "b64", src "u32" }), { gfx11 = 0x7b, gfx12 = false })
ds("ds_atomic_async_barrier_arrive_b64", { addr },       { gfx125 = 0x56 })
ds("ds_atomic_barrier_arrive_rtn_b64",   exchange "b64", { gfx125 = 0x75 })

-- The stack for ray tracing. Each moves the address on.
local function stack(result, nodes)
  return lds_only { dst(result), with(addr, { role = "update" }), src "b32", src(nodes) }
end
ds("ds_bvh_stack_rtn_b32",            stack("b32", "b128"),
   { gfx11 = 0xad, gfx12 = renamed("ds_bvh_stack_push4_pop1_rtn_b32", 0xe0), gfx125 = false })
ds("ds_bvh_stack_push8_pop1_rtn_b32", stack("b32", "b256"), { gfx12 = 0xe1, gfx125 = false })
ds("ds_bvh_stack_push8_pop2_rtn_b64", stack("b64", "b256"), { gfx12 = 0xe2, gfx125 = false })
-- stylua: ignore end
