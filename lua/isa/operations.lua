-- What a row computes. Unless the row states an `operation`, that is its name without the unit's prefix, so that
-- scalar, vector, packed and dual rows share one. Rules reduce other spellings to an operation and its variations.

local operations = {}

-- How a row applies its operation.
operations.variations = {
  "reversed", -- the first two sources are swapped
  "packed", -- once for each half of the operands
  "pairs", -- a source is two elements of 16 bits
  "mixed", -- op_sel_hi says which sources have 16 bits
  "compare", -- the result is tested against a condition
  "swap", -- the source gets the destination's old value
  "saves_exec", -- the result goes to EXEC, and the destination gets the old EXEC
  "relative_source", -- M0 is added to the register's number
  "relative_result",
  "split_m0", -- the low half of M0 for the source, and the high half for the result
}

-- Patterns for the start of a name, what replaces it, and the variations that this implies. They apply in order.
-- stylua: ignore
local RULES = {
  { "v_pk_(m%a%a3_i16)",                      "relu_%1",    "packed" }, -- only these heed clamp
  { "v_pk_",                                  "",           "packed" },
  { "s_bfe_",                                 "bfe_packed_" }, -- one source has both the offset and the width
  { "v_dual_ v_s_ [sv]_",                     "" },
  { "(subb?)rev (lsh[lr])rev (ashr)rev",      "%1",         "reversed" },
  { "(andn)1 (orn)1",                         "%12",        "reversed" },
  { "(%w+)_saveexec",                         "%1",         "saves_exec" },
  { "movrelsd_2",                             "movrelsd",   "split_m0" },
  { "swaprel_",                               "movrelsd_",  "split_m0 swap" },
  { "movrelsd",                               "mov",        "relative_source relative_result" },
  { "movrels",                                "mov",        "relative_source" },
  { "movreld",                                "mov",        "relative_result" },
  { "swap_",                                  "mov_",       "swap" },
  { "dot2acc dot2c dot2",                     "dot2",       "pairs" },
  { "(fma_mix_f32)_bf16",                     "%1" }, -- the sources' type tells them apart
  { "(%a+)_mixhi",                            "%1_mixlo" },
  { "(%a+_mixlo) (%a+)_mix%f[_]",             "%1",         "mixed" },
  -- The operands say where a constant, an accumulator, a carry or EXEC is.
  { "(fma)c (fma)[am]k (mad)[am]k (dot[48])c (add)k", "%1" },
  { "(%w+)_wrexec (%a+)_co%f[_] (%a+)_nc%f[_] (setreg)_imm32", "%1" },
  { "mac_",                                   "mad_" },
  { "accvgpr_.* movk_i32",                    "mov_b32" },
  { "cmovk?_.*",                              "cselect_b64" },
  -- Other names for the same result.
  { "(%a+)_legacy(_%a16) (div_fixup)_legacy(_f16) (exp)_legacy(_) (log)_legacy(_)", "%1%2" },
  { "(%w+)_num%f[_] (rcp)_iflag (permlanex?16)_var (endpgm)_.*", "%1" },
  { "mul_lo_i32 mulk?_i32",                   "mul_lo_u32" },
  { "bitop2",                                 "bitop3" }, -- the third source reads as 0
  { "mul_dx9_zero",                           "mul_legacy" },
  { "cvt_pk_rtz",                             "cvt_pkrtz" },
  { "cvt_pkaccum",                            "cvt_pk" },
  { "cvt_u32_u16",                            "mov_b16" },
  { "sext_i32_i16",                           "cvt_i32_i16" },
  { "brev_b32",                               "bfrev_b32" },
  { "ff1_i32_b32",                            "ffbl_b32" },
  { "flbit_i32_b32",                          "ffbh_u32" },
  { "flbit_i32$",                             "ffbh_i32" },
  { "memrealtime",                            "memtime" },
  -- The result is the low bits of the wider operation's.
  { "(not)_b16 (and)_b16 (x?or)_b16 (cndmask)_b16 (bitop3)_b16", "%1_b32" },
  { "(nand)_b32 (nor)_b32 (%a+n2)_b32 (cselect)_b32 (wqm)_b32 (quadmask)_b32 (bcnt1_i32)_b32", "%1_b64" },
  -- These change no register and no data.
  { "nop waitcnt.* wait_%a+cnt.* wait_idle delay_alu sleep.*", "wait" },
  { "monitor_sleep",                          "wait" },
  { "setprio.* wakeup.* clause version %a+perflevel ttracedata.* clrexcp pipeflush ds_nop", "hint" },
  { "[id]cache_.* gl1_inv atc_probe.* .*prefetch.* buffer_.*inv.* global_inv global_wb.*", "cache_control" },
  { "code_end illegal",                       "trap" },
  { "cbranch_cdbg.*",                         "cbranch_debug" },
}

-- The relations for which a compare holds: bits for less, equal, greater and unordered.
-- stylua: ignore
local CONDITIONS = {
  f = 0, lt = 1, eq = 2, le = 3, gt = 4, lg = 5, ne = 5, ge = 6, o = 7, t = 7,
  u = 8, nge = 9, nlg = 10, ngt = 11, nle = 12, neq = 13, nlt = 14, tru = 15,
}

---@param row isa.Row
---@return string? operation nil for a matrix product or a memory access, which the shape describes
---@return string? variations with spaces between
---@return integer? condition of a compare: the bits of the operation's result for which it holds
function operations.of(row)
  local test, type = row.name:match "^[sv]_cmp%a*_(%a+)_(%w+)$"
  if row.shape.memory or row.shape.matrix then
    return nil
  elseif test then
    return (CONDITIONS[test] and "relate" or test) .. "_" .. type, "compare", CONDITIONS[test] or 1
  end
  local name, variations = row.opcodes.operation or row.name, ""
  for _, rule in ipairs(RULES) do
    for pattern in rule[1]:gmatch "%S+" do
      if name:find("^" .. pattern) then
        name, variations = name:gsub("^" .. pattern, rule[2]), variations .. " " .. (rule[3] or "")
        break
      end
    end
  end
  return name, variations
end

return operations
