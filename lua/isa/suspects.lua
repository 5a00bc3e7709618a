-- What src/isa/suspect.c must know of a row, to tell that an operand does not mean what it says.

---@type table<string, { mask: integer?, counts: integer?, signed_by_neg: boolean? }>
local suspects = {}

---The hardware reads only the bits in `mask` of these operands, which count from 0 as they are written.
---@param mask integer
---@param operands integer[]
---@param names string
local function counts(mask, operands, names)
  local bits = 0
  for _, operand in ipairs(operands) do
    bits = bits | 1 << operand
  end
  for name in names:gmatch "%S+" do
    suspects[name] = { mask = mask, counts = bits }
  end
end

local LANE = 0 -- the mask follows from the size of a wave

-- stylua: ignore start
counts(0x1f,     { 2 },    "s_lshl_b32 s_lshr_b32 s_ashr_i32")
counts(0x3f,     { 2 },    "s_lshl_b64 s_lshr_b64 s_ashr_i64")
counts(0x1f,     { 1, 2 }, "s_bfm_b32 v_bfm_b32")
counts(0x3f,     { 1, 2 }, "s_bfm_b64")
counts(0x7f001f, { 2 },    "s_bfe_u32 s_bfe_i32") -- the width lies above the offset
counts(0x7f003f, { 2 },    "s_bfe_u64 s_bfe_i64")
counts(0x1f,     { 1 },    "s_bitset0_b32 s_bitset1_b32 s_bitcmp0_b32 s_bitcmp1_b32")
counts(0x3f,     { 1 },    "s_bitset0_b64 s_bitset1_b64 s_bitcmp0_b64 s_bitcmp1_b64")

counts(0x0f,     { 1 },    "v_lshlrev_b16 v_lshrrev_b16 v_ashrrev_i16")
counts(0x0f000f, { 1 },    "v_pk_lshlrev_b16 v_pk_lshrrev_b16 v_pk_ashrrev_i16")
counts(0x1f,     { 1 },    "v_lshlrev_b32 v_lshrrev_b32 v_ashrrev_i32")
counts(0x1f,     { 1 },    "v_dual_lshlrev_b32 v_dual_lshrrev_b32 v_dual_ashrrev_i32")
counts(0x3f,     { 1 },    "v_lshlrev_b64 v_lshrrev_b64 v_ashrrev_i64")
counts(0x1f,     { 2 },    "v_lshl_b32 v_lshr_b32 v_ashr_i32 v_lshl_add_u32 v_lshl_or_b32")
counts(0x3f,     { 2 },    "v_lshl_b64 v_lshr_b64 v_ashr_i64")
counts(0x07,     { 2 },    "v_lshl_add_u64")
counts(0x1f,     { 3 },    "v_add_lshl_u32 v_alignbit_b32 v_ashr_pk_i8_i32 v_ashr_pk_u8_i32")
counts(0x1f,     { 2, 3 }, "v_bfe_u32 v_bfe_i32")
counts(LANE,     { 2 },    "v_readlane_b32 v_writelane_b32")
-- stylua: ignore end

suspects.v_dot4_i32_iu8 = { signed_by_neg = true }
suspects.v_dot8_i32_iu4 = { signed_by_neg = true }

return suspects
