-- VOPD and VOPD3: two vector operations in one instruction, written `x :: y`. A row is one operation, and each of its
-- forms fills one half of the instruction. src/isa/dual.c joins two halves and has the rules for the pair.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits = dsl.bits
local src, dst, acc, reads = dsl.src, dsl.dst, dsl.acc, dsl.reads

dsl.feature("vopd3", { gfx125 = true })
dsl.feature("dual_moves", { gfx12 = true }) -- two moves may read the same bank
dsl.feature("dual_shared_vgprs", { gfx125 = true }) -- both halves may read the same VGPR

local VOPD, VOPD3 = bits(26, 31):is(0x32), bits(24, 31):is(0xcf)

-- stylua: ignore
local fields = {
  x  = { encoding = VOPD,  op = bits(22, 25), src0 = bits(0, 8),   vsrc1 = bits(9, 16),  vdst = bits(56, 63) },
  y  = { encoding = VOPD,  op = bits(17, 21), src0 = bits(32, 40), vsrc1 = bits(41, 48), vdst = bits(49, 55) },
  x3 = { encoding = VOPD3, op = bits(18, 23), src0 = bits(0, 8),   vsrc1 = bits(48, 55), vdst = bits(64, 71),
         vsrc2 = bits(56, 63), neg = bits(41, 43) },
  y3 = { encoding = VOPD3, op = bits(12, 17), src0 = bits(32, 40), vsrc1 = bits(72, 79), vdst = bits(88, 95),
         vsrc2 = bits(80, 87), neg = bits(44, 46) },
}

---In VOPD, Y's destination lacks its low bit, which is the opposite of X's.
---@param shape table
---@param half string
---@param set isa.Set
---@return isa.Form
local function short(shape, half, set)
  local destination = { field = "vdst", accepts = "vgpr", shift = half == "y" and 1 or nil }
  local folds = set.features.vopd3 and shape.negates and not shape[2].type:find "^v2"
  -- llvm-mc takes lds_direct here, though no other instruction of these generations does.
  local src0 = { field = "src0", accepts = accepts.src .. " lds_direct", folds = folds }
  return { operands = dsl.place(shape, { destination }, { src0, { field = "vsrc1", accepts = "vgpr" } }) }
end

---VOPD3 has no literal. It can negate sources, and it names the lane mask that VOPD takes from vcc_lo.
---@param shape table
---@return isa.Form
local function long(shape)
  local sources = {
    { field = "src0", accepts = accepts.sreg .. " inline vgpr lds_direct" },
    { field = "vsrc1", accepts = "vgpr" },
    { field = "vsrc2", accepts = "vgpr" },
  }
  for i, source in ipairs(shape.negates and sources or {}) do
    source.neg = "neg." .. i - 1
  end
  local operands = dsl.place(shape, { { field = "vdst", accepts = "vgpr" } }, sources)
  if operands[#operands].implicit then
    operands[#operands] = src("b32", { field = "vsrc2", accepts = accepts.sreg })
  end
  return { operands = operands, options = shape.options }
end

local formats = {}

---@param shape table its `halves` lists the keys of `fields` that can hold it
---@param set isa.Set
---@return isa.Form[]
local function derive(shape, set)
  local forms = {}
  for half, is_long in shape.halves:gmatch "([xy])(3?)" do
    if is_long == "" or set.features.vopd3 then
      local form = is_long == "" and short(shape, half, set) or long(shape)
      table.insert(form.operands, reads "exec")
      table.insert(forms, dsl.with(form, { format = formats[half .. is_long], rules = "half", modes = "wave32" }))
    end
  end
  return forms
end

formats.x, formats.y = dsl.format("VOPD_X", fields.x, derive), dsl.format("VOPD_Y", fields.y, derive)
formats.x3, formats.y3 = dsl.format("VOPD3_X", fields.x3, derive), dsl.format("VOPD3_Y", fields.y3, derive)

---@param name string
---@param shape table
---@param halves string
---@param opcodes table
local function dual(name, shape, halves, opcodes)
  formats.x(name, dsl.with(shape, { halves = halves }), opcodes)
end

---@param type string
---@return table
local function binary(type)
  return { dst(type), src(type), src(type), negates = type:find "^f" }
end

---@param type string
---@return table
local function shift(type)
  return { dst(type), src "u32", src(type) }
end

---@param type string
---@return table
local function accumulating(type)
  return { acc "f32", src(type), src(type), negates = true }
end

local constant = src("f32", { field = false, accepts = "literal" })
local fmaak = { dst "f32", src "f32", src "f32", constant }
local fmamk = { dst "f32", src "f32", constant, src("f32", { is_addend = true }) }
local fma32, fma64 = dsl.with(binary "f32", { src "f32" }), dsl.with(binary "f64", { src "f64" })
local cndmask = dsl.with(binary "b32", { reads "vcc_lo", negates = true })
local bitop = dsl.with(binary "b32", { options = { { "bitop3", "vsrc2" } } })

local ANY = "x y x3 y3"
local NOT_X = "y x3 y3" -- VOPD's X has no room for an opcode above 15

-- stylua: ignore start
dual("v_dual_fmac_f32",         accumulating "f32",       ANY,     { gfx11 = 0x00 })
dual("v_dual_fmaak_f32",        fmaak,                    "x y",   { gfx11 = 0x01 })
dual("v_dual_fmamk_f32",        fmamk,                    "x y",   { gfx11 = 0x02 })
dual("v_dual_mul_f32",          binary "f32",             ANY,     { gfx11 = 0x03 })
dual("v_dual_add_f32",          binary "f32",             ANY,     { gfx11 = 0x04 })
dual("v_dual_sub_f32",          binary "f32",             ANY,     { gfx11 = 0x05 })
dual("v_dual_subrev_f32",       binary "f32",             ANY,     { gfx11 = 0x06 })
dual("v_dual_mul_dx9_zero_f32", binary "f32",             ANY,     { gfx11 = 0x07 })
dual("v_dual_mov_b32",          { dst "b32", src "b32" }, ANY,     { gfx11 = 0x08 })
dual("v_dual_cndmask_b32",      cndmask,                  ANY,     { gfx11 = 0x09 })
dual("v_dual_max_f32",          binary "f32",             ANY,     { gfx11 = 0x0a, gfx12 = false })
dual("v_dual_min_f32",          binary "f32",             ANY,     { gfx11 = 0x0b, gfx12 = false })
dual("v_dual_max_num_f32",      binary "f32",             ANY,     { gfx12 = 0x0a })
dual("v_dual_min_num_f32",      binary "f32",             ANY,     { gfx12 = 0x0b })
dual("v_dual_dot2acc_f32_f16",  accumulating "v2f16",     ANY,     { gfx11 = 0x0c })
dual("v_dual_dot2acc_f32_bf16", accumulating "v2bf16",    ANY,     { gfx11 = 0x0d })
dual("v_dual_add_nc_u32",       binary "u32",             NOT_X,   { gfx11 = 0x10 })
dual("v_dual_lshlrev_b32",      shift "b32",              NOT_X,   { gfx11 = 0x11, counts = { mask = 0x1f, 1 } })
dual("v_dual_and_b32",          binary "b32",             "y",     { gfx11 = 0x12, gfx125 = false })
dual("v_dual_bitop2_b32",       bitop,                    "y3",    { gfx125 = 0x12 })
dual("v_dual_fma_f32",          fma32,                    "x3 y3", { gfx125 = 0x13 })
dual("v_dual_sub_nc_u32",       binary "u32",             NOT_X,   { gfx125 = 0x14 })
dual("v_dual_lshrrev_b32",      shift "b32",              NOT_X,   { gfx125 = 0x15, counts = { mask = 0x1f, 1 } })
dual("v_dual_ashrrev_i32",      shift "i32",              NOT_X,   { gfx125 = 0x16, counts = { mask = 0x1f, 1 } })
dual("v_dual_max_i32",          binary "i32",             "y y3",  { gfx125 = 0x17 })
dual("v_dual_min_i32",          binary "i32",             "y y3",  { gfx125 = 0x18 })
dual("v_dual_fma_f64",          fma64,                    "x3",    { gfx125 = 0x20 })
dual("v_dual_add_f64",          binary "f64",             "x3",    { gfx125 = 0x21 })
dual("v_dual_mul_f64",          binary "f64",             "x3",    { gfx125 = 0x22 })
dual("v_dual_max_num_f64",      binary "f64",             "x3",    { gfx125 = 0x23 })
dual("v_dual_min_num_f64",      binary "f64",             "x3",    { gfx125 = 0x24 })
-- stylua: ignore end
