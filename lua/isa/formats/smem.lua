-- SMEM: loads, stores and atomics through the scalar cache. gfx6 and gfx7 have its forerunner SMRD, which only loads.
local accepts = require("isa.operands").accepts
local cache = require "isa.cache"
local dsl = require "isa.tools.dsl"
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
  nv = by { gfx125 = bits(20) },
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
  local register = { with(soffset, { field = "offset_register" }) }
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
    return { { operands = operands, format = dsl.choose({ gfx6 = smrd, gfx8 = false }, set) or nil } }
  end
  local forms, is_pointer = {}, shape.address == "pointer"
  for i, offset in ipairs(offsets(set, is_pointer)) do
    forms[i] = {
      operands = with(operands, { offset[1] }),
      format = offset.format,
      fixed = offset.fixed,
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

---@param kind "load"|"store"|"atomic"
---@param address "pointer"|"buffer"
---@param type string
---@return table
local function access(kind, address, type)
  local data = ({ load = dst, store = src, atomic = acc })[kind]
  return { data(type), bases[address], address = address, access = kind }
end

-- stylua: ignore start
-- Each access through a pointer has a twin through a buffer resource.
for buffer, address in pairs { [0] = "pointer", "buffer" } do
  local s = buffer == 1 and "s_buffer_" or "s_"
  for i, size in ipairs { "dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16" } do
    local b, opcode = "b" .. (16 << i), i - 1
    smem(s .. "load_" .. size, access("load", address, b),
      { gfx6 = opcode + 8 * buffer, gfx11 = renamed(s .. "load_" .. b), gfx12 = opcode + 16 * buffer })
    if i <= 3 then
      smem(s .. "store_" .. size, access("store", address, b), { gfx8 = 0x10 + opcode + 8 * buffer, gfx103 = false })
    end
  end
  smem(s .. "load_b96", access("load", address, "b96"), { gfx12 = 0x05 + 16 * buffer })
  for i, size in ipairs { "i8", "u8", "i16", "u16" } do
    smem(s .. "load_" .. size, access("load", address, "b32"), { gfx12 = 0x07 + i + 16 * buffer })
  end

  local opcode = buffer == 1 and 0x40 or 0x80
  for name in ("swap cmpswap add sub smin umin smax umax and or xor inc dec"):gmatch "%S+" do
    local width = name == "cmpswap" and 64 or 32
    for wide, suffix in pairs { [0] = "", "_x2" } do
      local shape = access("atomic", address, "b" .. (width << wide))
      smem(s .. "atomic_" .. name .. suffix, shape, { gfx9 = opcode + 0x20 * wide, gfx103 = false })
    end
    opcode = opcode + 1
  end
end

for i, size in ipairs { "dword", "dwordx2", "dwordx4" } do
  local b = "b" .. (16 << i)
  smem("s_scratch_load_" .. size,  access("load", "pointer", b),  { gfx9 = 0x04 + i, gfx103 = false })
  smem("s_scratch_store_" .. size, access("store", "pointer", b), { gfx9 = 0x14 + i, gfx103 = false })
end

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
smem("s_prefetch_inst",        { bases.pointer, offset, soffset, number },         { gfx12 = 0x24 })
smem("s_prefetch_inst_pc_rel", { offset, soffset, number },                        { gfx12 = 0x25 })
smem("s_prefetch_data",        { bases.pointer, offset, soffset, number },         { gfx12 = 0x26 })
smem("s_buffer_prefetch_data", { bases.buffer, unsigned_offset, soffset, number }, { gfx12 = 0x27 })
smem("s_prefetch_data_pc_rel", { offset, soffset, number },                        { gfx12 = 0x28 })
-- stylua: ignore end
