-- The words in which hazard rules speak of instructions, and of their registers.

local traits = {}

---@class tideasm.check.Traits: tideasm.check.InstClass
---@field is table<string, true>  its row, and the words of this file that hold for it
---@field wait_states integer  that it gives
---@field passes integer?  of an MFMA, of four cycles each

---@param text string
---@return string[]
local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

---@param table_ table<string, string>  for each trait, the names that have it
---@return table<string, string[]>
local function inverted(table_)
  local by_name = {}
  for trait, names in pairs(table_) do
    for _, name in ipairs(words(names)) do
      by_name[name] = by_name[name] or {}
      table.insert(by_name[name], trait)
    end
  end
  return by_name
end

-- By the parts of a format's name: VOP2_DPP has those of VOP2 and of DPP.
local FORMATS = inverted {
  salu = "SOP1 SOP2 SOPC SOPK",
  control = "SOPP",
  smem = "SMRD SMEM",
  valu = "VOP1 VOP2 VOPC VOP3 VOP3P VOPD VOPD3 VINTRP VINTERP",
  dpp = "DPP DPP8",
  mfma = "MAI",
  wmma = "WMMA",
  vmem = "MUBUF MTBUF VBUFFER FLAT GLOBAL SCRATCH MIMG VIMAGE VSAMPLE",
  buffer = "MUBUF MTBUF",
  image = "MIMG",
  ds = "DS",
  export = "EXP",
  interpolation = "VINTRP INTERP",
  lds_direct_load = "LDSDIR",
}

local ROWS = inverted {
  setreg = "s_setreg_b32 s_setreg_imm32_b32",
  rfe = "s_rfe_b64 s_rfe_restore_b64",
  message = "s_sendmsg s_sendmsghalt s_ttracedata",
  movrel = "s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64",
  addtid = "ds_read_addtid_b32 ds_write_addtid_b32",
  scalar_buffer_load = [[s_buffer_load_dword s_buffer_load_dwordx2 s_buffer_load_dwordx4 s_buffer_load_dwordx8
    s_buffer_load_dwordx16]],
  lane_select = "v_readlane_b32 v_writelane_b32",
  read_lane = "v_readlane_b32 v_readfirstlane_b32",
  div_fmas = "v_div_fmas_f32 v_div_fmas_f64",
  carry_in = "v_addc_u32 v_subb_u32 v_subbrev_u32",
  permlane = [[v_permlane16_b32 v_permlanex16_b32 v_permlane64_b32 v_permlane16_var_b32 v_permlanex16_var_b32
    v_permlane16_swap_b32 v_permlane32_swap_b32]],
  trans = [[v_exp_f32 v_log_f32 v_rcp_f32 v_rcp_iflag_f32 v_rsq_f32 v_sqrt_f32 v_sin_f32 v_cos_f32 v_rcp_f64 v_rsq_f64
    v_sqrt_f64 v_exp_f16 v_log_f16 v_rcp_f16 v_rsq_f16 v_sqrt_f16 v_sin_f16 v_cos_f16
    v_exp_legacy_f32 v_log_legacy_f32]],
  dot = [[v_dot2_f32_f16 v_dot2_f32_bf16 v_dot2_i32_i16 v_dot2_u32_u16 v_dot4_i32_i8 v_dot4_u32_u8 v_dot8_i32_i4
    v_dot8_u32_u4 v_dot2c_f32_f16 v_dot2c_f32_bf16 v_dot2c_i32_i16 v_dot4c_i32_i8 v_dot8c_i32_i4]],
  high_result = "v_fma_mixhi_f16 v_mad_mixhi_f16",
}

---@param target tideasm.TargetInfo
---@return integer  the wait states that one s_nop can give
function traits.most_nops(target)
  return target.major < 8 and 8 or 16
end

---@param inst tideasm.check.Traits
---@param target tideasm.TargetInfo
local function add_product(inst, target)
  local product, is, modifiers = assert(inst.matrix), inst.is, inst.modifiers
  local is_fast = target.features.mfma_xdl_apart and product.a ~= "f32"
  local results = product.m * product.n * product.blocks
  is[product.a == "f64" and "dgemm" or target.features.mfma_xdl_apart and not is_fast and "sgemm" or "xdl"] = true
  if product.m == 4 then
    inst.passes = 2
  elseif product.a == "f64" or not is_fast then
    inst.passes = product.m // 2
  else
    inst.passes = results == 256 and 4 or results // 128
  end
  -- Formats 0 and 1 are those of eight bits, which take twice as long.
  if product.a == "f8f6f4" and (modifiers.cbsz < 2 or modifiers.blgp < 2) then
    inst.passes = 2 * inst.passes
  end
end

local SDWA_DWORD, OP_SEL_RESULT = 6, 8

---Adds the traits to a class.
---@param inst tideasm.check.InstClass
---@param target tideasm.TargetInfo
---@return tideasm.check.Traits
function traits.of(inst, target)
  ---@cast inst tideasm.check.Traits
  local is, modifiers = { [inst.row] = true }, inst.modifiers
  for part in inst.format:gmatch "[^_]+" do
    for _, trait in ipairs(FORMATS[part] or {}) do
      is[trait] = true
    end
  end
  for _, trait in ipairs(ROWS[inst.row] or {}) do
    is[trait] = true
  end
  is.gds, is.to_lds = modifiers.gds == 1 or nil, modifiers.lds == 1 or nil
  is.moves_result = is.high_result
    or (modifiers.dst_sel or SDWA_DWORD) ~= SDWA_DWORD
    or inst.format == "VOP3" and (modifiers.op_sel or 0) & OP_SEL_RESULT ~= 0
    or nil
  inst.is, inst.wait_states = is, is.s_nop and inst.immediate % traits.most_nops(target) + 1 or 1
  if is.mfma then
    add_product(inst, target)
  end
  return inst
end

-- Selectors ----------------------------------------------------------------------------------------------------------

---@class tideasm.check.Selector
---@field select fun(inst: tideasm.check.Traits): integer?  a bit for each of its uses that is meant
---@field role string?  "reads" or "writes", if it names registers
---@field hidden_by tideasm.check.Selector?  later writes to the same registers that take its place
---@field what string?  those registers in words, if they are always the same

---@alias tideasm.check.Test fun(use: tideasm.check.Use, inst: tideasm.check.Traits): any

---@param text string  traits of which one must hold, and with a minus those that must not
---@return fun(inst: tideasm.check.Traits): boolean
local function having(text)
  local list = words(text)
  return function(inst)
    local found = false
    for _, word in ipairs(list) do
      if word:byte() == 45 and inst.is[word:sub(2)] then
        return false
      end
      found = found or inst.is[word] == true
    end
    return found
  end
end

---An instruction, whatever its registers.
---@param text string
---@param test (fun(inst: tideasm.check.Traits): any)?
---@return tideasm.check.Selector
function traits.any(text, test)
  local holds = having(text)
  return {
    select = function(inst)
      return holds(inst) and (not test or test(inst)) and 1 or nil
    end,
  }
end

---@param role "reads"|"writes"|"touches"
---@return fun(text: string, test: tideasm.check.Test, what: string?): tideasm.check.Selector
local function accessing(role)
  return function(text, test, what)
    local holds = having(text)
    local function select(inst)
      local mask = 0
      for i, use in ipairs(holds(inst) and inst.uses or {}) do
        mask = (role == "touches" or use[role]) and test(use, inst) and mask | 1 << i - 1 or mask
      end
      return mask ~= 0 and mask or nil
    end
    return { select = select, role = role, what = what }
  end
end
traits.reads, traits.writes, traits.touches = accessing "reads", accessing "writes", accessing "touches"

---@param names string
---@return fun(use: tideasm.check.Use): any
local function named(names)
  local set = inverted { [names] = names }
  return function(use)
    return set[use.name or use.file]
  end
end
traits.named = named

traits.VGPR, traits.AGPR, traits.VECTOR = named "vgpr", named "agpr", named "vgpr agpr"
traits.VCC, traits.EXEC, traits.M0 = named "vcc vcc_lo vcc_hi", named "exec exec_lo exec_hi", named "m0"
traits.SGPR, traits.SCALAR = named "sgpr", named "sgpr vcc vcc_lo vcc_hi"

-- A scalar write to EXEC waits for a vector one, so nothing after it can see that one.
traits.VALU_EXEC = traits.writes("valu", traits.EXEC, "EXEC")
traits.VALU_EXEC.hidden_by = traits.writes("salu", traits.EXEC)

return traits
