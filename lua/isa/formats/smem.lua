-- SMEM: loads, stores and atomics through the scalar cache. gfx6 and gfx7 have its forerunner SMRD, which only loads.
local accepts = require("isa.operands").accepts
local cache = require "isa.cache"
local dsl = require "isa.tools.dsl"
local semantics = require "isa.semantics"
local bits, by, renamed, with = dsl.bits, dsl.by, dsl.renamed, dsl.with
local src, dst, acc = dsl.src, dsl.dst, dsl.acc

-- In SMRD, and in SMEM until gfx10, `imm` says whether the offset field holds a number or a register.
local smrd_fields = {
  offset = bits(0, 7),
  soffset = bits(0, 7),
  imm = bits(8),
  sbase = bits(9, 14),
  sdata = bits(15, 21),
  op = bits(22, 26),
  encoding = bits(27, 31):is(0x18),
}
local smrd = dsl.format("SMRD", smrd_fields)
local smrd_literal = dsl.format("SMRD_LITERAL", with(smrd_fields, { offset = bits(32, 63) }))

local fields = {
  sbase = bits(0, 5),
  sdata = bits(6, 12),
  number = by { gfx8 = bits(6, 12), gfx12 = bits(6, 10) },
  soe = by { gfx9 = bits(14), gfx10 = false },
  dlc = by { gfx10 = bits(14), gfx11 = bits(13), gfx12 = false },
  glc = by { gfx8 = bits(16), gfx11 = bits(14), gfx12 = false },
  imm = by { gfx8 = bits(17), gfx10 = false },
  op = by { gfx8 = bits(18, 25), gfx12 = bits(13, 18) },
  nv = by { gfx9 = bits(15), gfx10 = false, gfx125 = bits(20) },
  scope = by { gfx12 = bits(21, 22) },
  th = by { gfx12 = bits(23, 24) },
  encoding = by { gfx8 = bits(26, 31):is(0x30), gfx10 = bits(26, 31):is(0x3d) },
  offset = by { gfx8 = bits(32, 51), gfx9 = bits(32, 52), gfx12 = bits(32, 55) },
  unsigned_offset = by { gfx8 = bits(32, 51), gfx12 = bits(32, 54) },
  offset_register = by { gfx8 = bits(32, 38), gfx10 = false },
  scale_offset = by { gfx125 = bits(56) },
  soffset = by { gfx9 = bits(57, 63) },
}

local NULL = by { gfx10 = 125, gfx11 = 124 }
local soffset = src("u32", { field = "soffset", accepts = accepts.sdst })

---The ways to give an offset, each as the last operand and what else its form has. One into a buffer has no sign.
---@param set isa.Set
---@param signed boolean
---@return table[]
local function offsets(set, signed)
  local field = (signed or not dsl.choose({ gfx8 = true }, set)) and "offset" or "unsigned_offset"
  signed = signed and dsl.choose({ gfx9 = true }, set)
  local number = src(signed and "i32" or "u32", { field = field, accepts = "immediate", syntax = "hex" })
  local optional = with(number, { optional = true, always = true })
  local option = { "offset", field, signed = signed, syntax = "hex" }

  local short = { optional, format = smrd, fixed = { imm = 1 } }
  local in_smrd = { with(soffset, { accepts = accepts.sdst .. " status" }), format = smrd }
  local alone = { optional, fixed = { imm = 1 } }
  local register = { with(soffset, { field = "offset_register" }), unused = "offset" }
  local beside_null = { optional, fixed = { soffset = dsl.resolve(NULL, set) } }
  return dsl.choose({
    gfx6 = { short, in_smrd },
    gfx7 = { short, in_smrd, { number, format = smrd_literal, fixed = { soffset = 0xff } } },
    gfx8 = { alone, register },
    gfx9 = {
      alone,
      register,
      { soffset, fixed = { imm = 1, soe = 1 }, options = { with(option, { required = true }) } },
    },
    gfx10 = { beside_null, { soffset, options = { option } } },
    gfx12 = { beside_null, { soffset, options = { with(option, { always = true }) } } },
  }, set)
end

-- A shape that has an `address`, "pointer" or "buffer", gets an offset after its operands, and the cache policy of its
-- `access`, if it has one.
local smem = dsl.format("SMEM", fields, function(shape, set)
  local sdata = { field = "sdata", accepts = "sgpr vcc special null" }
  local operands = dsl.place(shape, { sdata }, { sdata })
  if not shape.address then
    local format = dsl.choose({ gfx6 = smrd, gfx8 = false }, set) or nil
    return { { operands = operands, format = format, unused = "sbase offset imm soe glc dlc nv" } }
  end
  local forms, is_pointer = {}, shape.address == "pointer"
  for i, offset in ipairs(offsets(set, is_pointer)) do
    forms[i] = {
      operands = with(operands, { offset[1] }),
      format = offset.format,
      fixed = offset.fixed,
      unused = offset.unused,
      options = offset.options,
    }
    if shape.access then
      cache.policy(forms[i], set, shape.access, { scalar = true, scales = is_pointer })
    end
  end
  return forms
end)

local bases = {
  pointer = src("u64", { field = "sbase", shift = 1, accepts = accepts.sdst }),
  buffer = src("b128", { field = "sbase", shift = 1, accepts = "sgpr" }),
}

---@param operation string "load", "store", or an atomic operation
---@param space "global"|"buffer"|"scratch"
---@param type string
---@return table
local function access(operation, space, type)
  local memory = with(semantics.access(operation, type), { space = space })
  local data = ({ load = dst, store = src, atomic = acc })[memory.direction]
  local width = math.max(32, 8 * memory.size) * (operation == "compare_swap" and 2 or 1)
  local address = space == "buffer" and "buffer" or "pointer"
  return { data("b" .. width), bases[address], address = address, access = memory.direction, memory = memory }
end

---An access through a pointer, and the same through a buffer resource, whose opcode lies at a distance.
---@param distance any
---@return fun(names: string, operation: string, type: string, opcodes: table)
local function twins(distance)
  return function(names, operation, type, opcodes)
    local pointer, buffer = table.unpack(dsl.words(names))
    smem(pointer, access(operation, "global", type), dsl.sibling(opcodes, 1, 0))
    smem(buffer, access(operation, "buffer", type), dsl.sibling(opcodes, 2, distance))
  end
end
local moves, atomics = twins(by { gfx6 = 8, gfx12 = 16 }), twins(-0x40)

-- stylua: ignore start
moves("s_load_dword s_buffer_load_dword", "load", "b32",
      { gfx6 = 0x00, gfx11 = renamed "s_load_b32 s_buffer_load_b32", gfx12 = 0x00 })
moves("s_load_dwordx2 s_buffer_load_dwordx2", "load", "b64",
      { gfx6 = 0x01, gfx11 = renamed "s_load_b64 s_buffer_load_b64", gfx12 = 0x01 })
moves("s_load_dwordx4 s_buffer_load_dwordx4", "load", "b128",
      { gfx6 = 0x02, gfx11 = renamed "s_load_b128 s_buffer_load_b128", gfx12 = 0x02 })
moves("s_load_dwordx8 s_buffer_load_dwordx8", "load", "b256",
      { gfx6 = 0x03, gfx11 = renamed "s_load_b256 s_buffer_load_b256", gfx12 = 0x03 })
moves("s_load_dwordx16 s_buffer_load_dwordx16", "load", "b512",
      { gfx6 = 0x04, gfx11 = renamed "s_load_b512 s_buffer_load_b512", gfx12 = 0x04 })
moves("s_load_b96 s_buffer_load_b96",           "load",  "b96",  { gfx12 = 0x05 })
moves("s_load_i8 s_buffer_load_i8",             "load",  "i8",   { gfx12 = 0x08 })
moves("s_load_u8 s_buffer_load_u8",             "load",  "u8",   { gfx12 = 0x09 })
moves("s_load_i16 s_buffer_load_i16",           "load",  "i16",  { gfx12 = 0x0a })
moves("s_load_u16 s_buffer_load_u16",           "load",  "u16",  { gfx12 = 0x0b })
moves("s_store_dword s_buffer_store_dword",     "store", "b32",  { gfx8 = 0x10, gfx103 = false })
moves("s_store_dwordx2 s_buffer_store_dwordx2", "store", "b64",  { gfx8 = 0x11, gfx103 = false })
moves("s_store_dwordx4 s_buffer_store_dwordx4", "store", "b128", { gfx8 = 0x12, gfx103 = false })

atomics("s_atomic_swap s_buffer_atomic_swap",             "swap",         "b32", { gfx9 = 0x80, gfx103 = false })
atomics("s_atomic_cmpswap s_buffer_atomic_cmpswap",       "compare_swap", "b32", { gfx9 = 0x81, gfx103 = false })
atomics("s_atomic_add s_buffer_atomic_add",               "add",          "u32", { gfx9 = 0x82, gfx103 = false })
atomics("s_atomic_sub s_buffer_atomic_sub",               "sub",          "u32", { gfx9 = 0x83, gfx103 = false })
atomics("s_atomic_smin s_buffer_atomic_smin",             "min",          "i32", { gfx9 = 0x84, gfx103 = false })
atomics("s_atomic_umin s_buffer_atomic_umin",             "min",          "u32", { gfx9 = 0x85, gfx103 = false })
atomics("s_atomic_smax s_buffer_atomic_smax",             "max",          "i32", { gfx9 = 0x86, gfx103 = false })
atomics("s_atomic_umax s_buffer_atomic_umax",             "max",          "u32", { gfx9 = 0x87, gfx103 = false })
atomics("s_atomic_and s_buffer_atomic_and",               "and",          "b32", { gfx9 = 0x88, gfx103 = false })
atomics("s_atomic_or s_buffer_atomic_or",                 "or",           "b32", { gfx9 = 0x89, gfx103 = false })
atomics("s_atomic_xor s_buffer_atomic_xor",               "xor",          "b32", { gfx9 = 0x8a, gfx103 = false })
atomics("s_atomic_inc s_buffer_atomic_inc",               "inc",          "u32", { gfx9 = 0x8b, gfx103 = false })
atomics("s_atomic_dec s_buffer_atomic_dec",               "dec",          "u32", { gfx9 = 0x8c, gfx103 = false })
atomics("s_atomic_swap_x2 s_buffer_atomic_swap_x2",       "swap",         "b64", { gfx9 = 0xa0, gfx103 = false })
atomics("s_atomic_cmpswap_x2 s_buffer_atomic_cmpswap_x2", "compare_swap", "b64", { gfx9 = 0xa1, gfx103 = false })
atomics("s_atomic_add_x2 s_buffer_atomic_add_x2",         "add",          "u64", { gfx9 = 0xa2, gfx103 = false })
atomics("s_atomic_sub_x2 s_buffer_atomic_sub_x2",         "sub",          "u64", { gfx9 = 0xa3, gfx103 = false })
atomics("s_atomic_smin_x2 s_buffer_atomic_smin_x2",       "min",          "i64", { gfx9 = 0xa4, gfx103 = false })
atomics("s_atomic_umin_x2 s_buffer_atomic_umin_x2",       "min",          "u64", { gfx9 = 0xa5, gfx103 = false })
atomics("s_atomic_smax_x2 s_buffer_atomic_smax_x2",       "max",          "i64", { gfx9 = 0xa6, gfx103 = false })
atomics("s_atomic_umax_x2 s_buffer_atomic_umax_x2",       "max",          "u64", { gfx9 = 0xa7, gfx103 = false })
atomics("s_atomic_and_x2 s_buffer_atomic_and_x2",         "and",          "b64", { gfx9 = 0xa8, gfx103 = false })
atomics("s_atomic_or_x2 s_buffer_atomic_or_x2",           "or",           "b64", { gfx9 = 0xa9, gfx103 = false })
atomics("s_atomic_xor_x2 s_buffer_atomic_xor_x2",         "xor",          "b64", { gfx9 = 0xaa, gfx103 = false })
atomics("s_atomic_inc_x2 s_buffer_atomic_inc_x2",         "inc",          "u64", { gfx9 = 0xab, gfx103 = false })
atomics("s_atomic_dec_x2 s_buffer_atomic_dec_x2",         "dec",          "u64", { gfx9 = 0xac, gfx103 = false })

smem("s_scratch_load_dword",    access("load", "scratch", "b32"),   { gfx9 = 0x05, gfx103 = false })
smem("s_scratch_load_dwordx2",  access("load", "scratch", "b64"),   { gfx9 = 0x06, gfx103 = false })
smem("s_scratch_load_dwordx4",  access("load", "scratch", "b128"),  { gfx9 = 0x07, gfx103 = false })
smem("s_scratch_store_dword",   access("store", "scratch", "b32"),  { gfx9 = 0x15, gfx103 = false })
smem("s_scratch_store_dwordx2", access("store", "scratch", "b64"),  { gfx9 = 0x16, gfx103 = false })
smem("s_scratch_store_dwordx4", access("store", "scratch", "b128"), { gfx9 = 0x17, gfx103 = false })

local none, line, time = {}, { bases.pointer, address = "pointer" }, { dst "u64" }
smem("s_dcache_inv",              none, { gfx6 = 0x1f, gfx8 = 0x20, gfx11 = 0x21 })
smem("s_dcache_inv_vol",          none, { gfx7 = 0x1d, gfx8 = 0x22, gfx10 = false })
smem("s_dcache_wb",               none, { gfx8 = 0x21, gfx103 = false })
smem("s_dcache_wb_vol",           none, { gfx8 = 0x23, gfx10 = false })
smem("s_dcache_discard",          line, { gfx9 = 0x28, gfx103 = false })
smem("s_dcache_discard_x2",       line, { gfx9 = 0x29, gfx103 = false })
smem("s_gl1_inv",                 none, { gfx10 = 0x1f, gfx11 = 0x20, gfx12 = false })
smem("s_memtime",                 time, { gfx6 = 0x1e, gfx8 = 0x24, gfx11 = false })
smem("s_memrealtime",             time, { gfx8 = 0x25, gfx11 = false })
smem("s_get_waveid_in_workgroup", { dst "u32" }, { gfx10 = 0x2a, gfx103 = false })

-- These have a number where others have their data: the kind of probe, or a length.
local number = src("b16", { field = "number", accepts = "immediate" })
smem("s_atc_probe",        { number, bases.pointer, address = "pointer" }, { gfx8 = 0x26, gfx11 = 0x22 })
smem("s_atc_probe_buffer", { number, bases.buffer, address = "buffer" },   { gfx8 = 0x27, gfx11 = 0x23 })

local offset = src("i32", { field = "offset", accepts = "immediate", syntax = "hex", optional = true, always = true })
local unsigned_offset = with(offset, { type = "u32", field = "unsigned_offset" })
smem("s_prefetch_inst",        { bases.pointer, offset, soffset, number },         { gfx12 = 0x24, is = "prefetch" })
smem("s_prefetch_inst_pc_rel", { offset, soffset, number },                        { gfx12 = 0x25, is = "prefetch" })
smem("s_prefetch_data",        { bases.pointer, offset, soffset, number },         { gfx12 = 0x26, is = "prefetch" })
smem("s_buffer_prefetch_data", { bases.buffer, unsigned_offset, soffset, number }, { gfx12 = 0x27, is = "prefetch" })
smem("s_prefetch_data_pc_rel", { offset, soffset, number },                        { gfx12 = 0x28, is = "prefetch" })
-- stylua: ignore end
