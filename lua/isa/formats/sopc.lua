-- SOPC: scalar comparisons, which set SCC.
local accepts = require("isa.operands").accepts
local dsl = require "isa.tools.dsl"
local bits, src, writes, updates = dsl.bits, dsl.src, dsl.writes, dsl.updates

local sopc = dsl.format("SOPC", {
  ssrc0 = bits(0, 7),
  ssrc1 = bits(8, 15),
  mode = bits(8, 11),
  op = bits(16, 22),
  encoding = bits(23, 31):is(0x17e),
}, function(shape)
  local sources = { { field = "ssrc0", accepts = accepts.ssrc }, { field = "ssrc1", accepts = accepts.ssrc } }
  return { { operands = dsl.place(shape, {}, sources) } }
end)

---@param first string
---@param second string?
---@return isa.Operand[]
local function compare(first, second)
  local is_float = first == "f32" or first == "b16"
  return { src(first), src(second or first), writes "scc", is = not is_float and "compare" or nil }
end

---The comparisons s_cmp_CONDITION_TYPE of one type, such as s_cmp_eq_u32. Their opcodes follow each other.
---@param type string
---@param since string
---@param opcode integer the first one's
---@param conditions string
local function comparisons(type, since, opcode, conditions)
  -- llvm-mc reads the sources of the f16 comparisons as bit patterns, with a floating number as an f32.
  local shape = compare(type == "f16" and "b16" or type)
  for condition in conditions:gmatch "%S+" do
    sopc(("s_cmp_%s_%s"):format(condition, type), shape, { [since] = opcode })
    opcode = opcode + 1
  end
end

local mode = src("u16", { field = "mode", accepts = "immediate", syntax = "gpr_idx" })

-- stylua: ignore start
comparisons("i32", "gfx6",   0x00, "eq lg gt ge lt le")
comparisons("u32", "gfx6",   0x06, "eq lg gt ge lt le")
comparisons("f32", "gfx115", 0x41, "lt eq le gt lg ge o u nge nlg ngt nle neq nlt")
comparisons("f16", "gfx115", 0x51, "lt eq le gt lg ge o u nge nlg ngt nle neq nlt")
sopc("s_cmp_eq_u64",     compare "u64",                     { gfx8 = 0x12, gfx11 = 0x10 })
sopc("s_cmp_lg_u64",     compare "u64",                     { gfx8 = 0x13, gfx11 = 0x11 })
sopc("s_bitcmp0_b32",    compare("b32", "u32"),             { gfx6 = 0x0c, counts = { mask = 0x1f, 1 } })
sopc("s_bitcmp1_b32",    compare("b32", "u32"),             { gfx6 = 0x0d, counts = { mask = 0x1f, 1 } })
sopc("s_bitcmp0_b64",    compare("b64", "u32"),             { gfx6 = 0x0e, counts = { mask = 0x3f, 1 } })
sopc("s_bitcmp1_b64",    compare("b64", "u32"),             { gfx6 = 0x0f, counts = { mask = 0x3f, 1 } })
sopc("s_setvskip",       { src "b32", src "u32", is = "vskip" }, { gfx6 = 0x10, gfx10 = false })
sopc("s_set_gpr_idx_on", { src "b32", mode, updates "m0" }, { gfx8 = 0x11, gfx10 = false, is = "indexed" })
-- stylua: ignore end
