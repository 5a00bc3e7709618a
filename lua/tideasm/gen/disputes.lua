-- The lines on which llvm-mc 22 differs from tideasm, which a lit test must leave out. docs/compatibility.md has them
-- in prose, and `make conformance` fails on any difference that is not here.

local disputes = {}

---The members in between are Lua patterns, or lists of which one must match. A missing one matches all.
---@class tideasm.gen.Dispute
---@field [1] string  what llvm-mc does
---@field set string|string[]|nil  the instruction set
---@field format string|string[]|nil
---@field mnemonic string|string[]|nil
---@field text string|string[]|nil
---@field reason string|string[]|nil  why tideasm refuses the line
---@field is_sure boolean?  llvm-mc takes every such line, and not only some

local SHORT_INTEGERS =
  { "[biu]16", "^v_align", "^v_ldexp_f16", "^v_cmpx?_class_f16", "^v_cvt_.*[fb][pf]8", "^v_sat_pk" }
local DOT2ACC = "v_dual_dot2acc"
local WITH_LIT = "lit6?4?%("
local GFX10_UP = "^gfx1"

-- stylua: ignore start
---@type tideasm.gen.Dispute[]
local ENCODINGS = {
  { "refuses 1/(2 pi) for a 16-bit integer where there is no literal", mnemonic = SHORT_INTEGERS,
    text = { "0%.15915494", "0x3e22f983" } },
  { "refuses 1/(2 pi) for a bf16 there", mnemonic = { "^v_dot2_.*bf16", "^v_wmma_bf16" }, text = "0%.15915494" },
  { "reads the exponent as 32 bits with SDWA", format = "sdwa", mnemonic = "^v_ldexp_f16", text = " 0x" },
  { "encodes the bits of a float as 0", format = "sdwa", mnemonic = "^v_cmpx?_class_f16",
    text = { " 0x[3b]f[08]00000", " 0x[4c]0[08]00000" } },
  { "19 ignores lit()", set = "^gfx940", text = WITH_LIT },
  { "19 takes sext in VOP3", set = "^gfx940", mnemonic = "^v_ldexp_f16", text = "sext" },
  { "19 lacks the mode", set = "^gfx940", text = { "FFT", "ROTATE" } },
  { "19 lacks the form", set = "^gfx940", mnemonic = "^v_pk_fmac_f16", format = { "vop3", "sdwa", "dpp" } },
  { "19 lacks the modifier", set = "^gfx940", mnemonic = "^v_align", text = { "op_sel", "clamp" } },
  { "19 does not extend a 16-bit literal", set = "^gfx940", format = "^vop[12c]", mnemonic = "16", text = "[ (]%-%d" },
  { "takes two spellings of 16 bits for two literals", mnemonic = "16", text = "[ |]0x8000.*%-0x8000" },
  { "takes two spellings of 16 bits for two literals", mnemonic = "16", text = "%-0x8000.*[ |]0x8000" },
  { "refuses lit() for a packed pair in VOP2", mnemonic = { "^v_pk_fmac", "^v_dot2a?cc?_" }, text = WITH_LIT },
  { "refuses the bits of an inline constant", mnemonic = { "^v_mfma_f64", "^v_dot2_", "^v_wmma" },
    text = { " 0x3[ef1]", " 0xfffffff" } },
  { "reads the constant for C as an f64", set = "^gfx11", mnemonic = "^v_wmma", text = "0%.15915494" },
  { "holds a bf16 to the range of an f16", format = "^vop", text = "bf16.*1e%-?10" },
  { "has no name for three trap temporaries", mnemonic = "^s_.*_b96", text = "b96 ttmp" },
  { "counts VCC twice on the constant bus", set = "^gfx10", format = "sdwa", text = "vcc.*, vcc[_lo]* [cds]" },
  { "compares the banks of the wrong operands", set = "^gfx125", format = "^vopd", text = DOT2ACC },
  { "takes a float for a conflict of banks", format = "^vopd", text = DOT2ACC .. "[^:]*%d%.%d" },
  { "refuses AGPRs, or drops sc1 beside them", set = { "^gfx90a", "^gfx9[45]" }, format = { "flat", "global" },
    mnemonic = "atomic.*f%d%d", text = " a[%d[]" },
}

---@type tideasm.gen.Dispute[]
local REFUSALS = {
  { "cuts the value", reason = { "^fi ", "^row_mask ", "^bank_mask ", "^dmask ", "^bitop3 " } },
  { "cuts the value", format = { "mubuf", "mtbuf" }, reason = "^offset %d" },
  { "cuts the value", format = "^s", reason = "^%-?%d+ does not fit" },
  { "cuts the value", reason = "%) does not fit in",
    mnemonic = { "^v_ldexp_f16", "^v_pk_.*32", "bf16", "^v_cvt_scalef32_sr", "^v_cmpx?_class_f16", "^v_perm_pk16" } },
  { "cuts the register's code", format = "^vop", reason = "^sdst of .* must be an SGPR, not src_" },
  { "cuts the register's code", set = "^gfx[6-8]", reason = "must be .*, not src_" },
  { "19 takes any special register", set = "^gfx940", reason = "must be an SGPR, not [sem]" },
  { "19 ignores lit()", set = "^gfx940", text = WITH_LIT },
  { "19 drops the modifier", set = "^gfx940", mnemonic = { "^v_cvt_pk", "^v_ldexp", "^v_trig", "^v_dot[48]" },
    reason = { "takes no sext", "takes no 'op_sel'" } },
  { "rounds the float to zero or infinity", format = "^vop", reason = "too large or too small for [vfr][23a]" },
  { "writes a literal whose wrong bits are read", reason = { "but the literal for", "high half of this literal" },
    is_sure = true },
  { "overlooks the conflict", set = "^gfx125", text = DOT2ACC .. "_f32_bf16", reason = "share a VGPR bank" },
  { "keeps the low bits of the float", format = "^s", reason = "must be an integer, not" },
  { "encodes another operand", mnemonic = "^s_.*barrier", reason = { "must be m0 or", "^sdst of" } },
  { "encodes a constant as a register", mnemonic = "^v_cvt_scalef32_sr_pk_fp4_f32", reason = "^src0 .* not a" },
  { "encodes a VGPR, and lists it as invalid", mnemonic = "^v_s_", reason = "^src0 .* not v%d" },
  { "takes lds_direct where the hardware has none", set = "^gfx1[12]", format = { "^vopd", "wmma_scale", "ld_scale" },
    text = "lds_direct" },
  { "keeps one of two literals", reason = "room for one literal", text = WITH_LIT },
  { "drops the literal", reason = "cannot be a literal", text = { WITH_LIT, "16.*0xfff[f0]%f[%X]", "16.*0x3e22f983" } },
  { "drops the literal", mnemonic = "^v_fma_mix.*dpp", reason = "^src2 .* cannot be a literal" },
  { "drops the second register", format = "dpp", reason = "has 64 bits, but v?src[01] of %S+ has 32" },
  { "drops the second register", format = "exp", reason = "share a register" },
  { "drops the element", reason = "means nothing to" },
  { "drops the modifier", reason = { "cannot have nogds", "cannot have notfe" } },
  { "drops the modifier", mnemonic = { "^v_ldexp_f16", "^v_cvt_pk_f32_[fb]", "^v_pk_fmac" }, reason = "takes no sext" },
  { "drops the modifier", set = "^gfx[67]", mnemonic = "^v_div_scale", reason = "no 'clamp'", is_sure = true },
  { "drops the modifier", set = "^gfx90a", mnemonic = "atomic", text = " scc" },
  { "drops the modifier", mnemonic = { "^v_div_scale", "^v_interp_p" }, reason = { "takes no abs", "no 'clamp'" } },
  { "drops the modifier", mnemonic = { "^v_dot2_", "^v_pk_fmac" }, reason = "takes no 'op_sel'" },
  { "drops the modifier", mnemonic = { "atomic", "^buffer_inv", "^buffer_wbl2" },
    reason = { "takes no '%a*dlc'", "takes no '%a*scc'", "takes no '%a*nt'" } },
}

local FLOAT = "[ (|-]%d%.%d"

---@type tideasm.gen.Dispute[]
local DISASSEMBLY = {
  { "crashes", mnemonic = { "^v_fma_mix[lh].*dpp", "^v_cvt_pk_[fb][pf]8_f32.*dpp" }, text = "quad_perm:%[3,3,3,3" },
  { "lists a float as bits that do not assemble back", mnemonic = SHORT_INTEGERS, text = FLOAT },
  { "lists a float as bits that do not assemble back", mnemonic = "^s_.*f16", text = FLOAT },
  { "lists a negative 16-bit literal without its sign", format = "^[vs]op", mnemonic = { "16", "^v_align" },
    text = "[ (]%-%d+%f[^%d.]" },
  { "lists a literal so that it does not assemble back", mnemonic = "64", text = "lit%(" },
  { "19 ignores lit()", set = "^gfx940", text = WITH_LIT },
  { "19 lacks the mode", set = "^gfx940", text = { "FFT", "ROTATE" } },
  { "19 lacks the form", set = "^gfx940", mnemonic = "^v_pk_fmac_f16", format = { "vop3", "sdwa", "dpp" } },
  { "19 lacks the modifier", set = "^gfx940", mnemonic = "^v_align", text = { "op_sel", "clamp" } },
  { "19 lists EXEC as an invalid mask", set = "^gfx940", mnemonic = { "^v_cndmask", "_co_u32" }, text = ", exec" },
  { "lists a small literal as an inline constant's code", mnemonic = { "^v_fma[am]k_f16", "^v_mad[am]k_f16" },
    text = " 0x[89a-f]%x%f[%W]" },
  { "lists a literal of 0 otherwise", mnemonic = "^v_fma[am]k_f64", text = " 0x0%f[%W]" },
  { "lists a literal as an inline constant", mnemonic = "^v_cvt_pk_[fb][pf]8_f16", text = { "[ |]0x", WITH_LIT } },
  { "lists the constant for C as an f64", set = "^gfx11", mnemonic = "^v_wmma", text = "0%.15915494" },
  { "lists a 64-bit literal otherwise", set = "^gfx125", mnemonic = "64", text = " 0x%x%x%x%x%x%x%x%x" },
  { "lists names that lose bits", mnemonic = "^ds_swizzle", text = "offset:%d" },
  { "lists names that lose bits", mnemonic = { "^s_wait", "^s_delay_alu", "^s_sendmsg" }, text = "^%S+ %d" },
  { "lists the value by a name", mnemonic = "^s_version" },
  { "lists an offset of 0 as null", set = "^gfx1[01]", format = "smem", text = ", 0x0%f[%W]" },
  { "leaves out the suffix", mnemonic = { "^v_nop", "^v_clrexcp", "^v_pipeflush", "^v_cvt_pk_f16_[fb][pf]8" } },
  { "has no name for the hint", text = "TH_ATOMIC_CASCADE" },
  { "has no name for three trap temporaries", mnemonic = "^s_.*_b96", text = "b96 ttmp" },
  { "cannot read halves without true16", format = "^vopc", text = "%.h" },
  { "leaves out the element for the accumulator", mnemonic = "^v_fmac_f16", text = "op_sel" },
  { "lists an element too many", mnemonic = "^v_cvt_sr_[fb][pf]8_f16", text = "op_sel" },
  { "lists an element fewer than without DPP", mnemonic = "^v_cmp_.*dpp", text = "op_sel" },
  { "lists a constant as its code", mnemonic = "^v_fmac_.*e64_dpp", text = "[ (|]%-?%d" },
  { "lists a VGPR as invalid", mnemonic = "^v_s_", text = ", %-?|?v%d" },
  { "lists null as no saddr at all", set = "^gfx125", format = { "flat", "global" }, text = ", null" },
  { "puts the bar after vcc", set = GFX10_UP, mnemonic = "^v_cndmask_b32_dpp", text = "|, vcc" },
  { "drops the source modifiers", mnemonic = "^v_pk_fmac_f16_sdwa", text = { "|", ", %-%a", "neg%(" } },
  { "cannot read a supplied value for C", mnemonic = { "^v_wmma", "^v_mfma" }, text = { "src_", "null" } },
  { "cannot read this register as 64 bits", mnemonic = { "64", "^v_pk_.*32", "qsad", "^v_perm_pk16" },
    text = "src_flat_scratch_base_hi" },
  { "cannot read this register as 64 bits", text = "v_dual_[%w_]*_f64 .*src_flat_scratch_base_hi" },
  { "cannot read it with AGPRs", set = { "^gfx90a", "^gfx9[45]" }, format = { "flat", "global" },
    mnemonic = "atomic.*f%d%d", text = " a[%d[]" },
}

-- Where the assembler's listing differs and the disassembler's does not.
---@type tideasm.gen.Dispute[]
local LISTING = {
  { "lists op_sel only if it was written", format = "vinterp", text = "%.h.*op_sel" },
}

---@type tideasm.gen.Dispute[]
local INVALID = {
  { "passes over the opcode's top two bits", set = "^gfx12", format = "vinterp",
    reason = { " 3[2-7]$", " 6[4-9]$", " 9[6-9]$", " 10[01]$" } },
}
-- stylua: ignore end

local KNOWN =
  { encodings = ENCODINGS, refusals = REFUSALS, disassembly = DISASSEMBLY, listing = LISTING, invalid = INVALID }

---@param patterns string|string[]|nil
---@param text string
---@return boolean
local function matches(patterns, text)
  if type(patterns) ~= "table" then
    return not patterns or text:find(patterns) ~= nil
  end
  for _, pattern in ipairs(patterns) do
    if text:find(pattern) then
      return true
    end
  end
  return false
end

---The tool that a lit test runs. llvm-mc has no disassembler for gfx6 and gfx7.
---@param target tideasm.TargetInfo
---@param kind string
---@return string
function disputes.tool(target, kind)
  return (kind == "disassembly" or kind == "invalid") and matches("^gfx[67]", target.set) and "tideasm" or "llvm-mc"
end

---A function that says how llvm-mc differs on a case, if it does, and whether that is sure.
---@param target tideasm.TargetInfo
---@param kind string
---@return fun(case: { text: string, reason: string? }, form: { name: string, format: string }): string?, boolean?
function disputes.finder(target, kind)
  local by_form = {}
  return function(case, form)
    local candidates = by_form[form]
    if not candidates then
      candidates = {}
      for _, dispute in ipairs(KNOWN[kind]) do
        local applies = matches(dispute.set, target.set) and matches(dispute.format, form.format)
        candidates[#candidates + 1] = applies and matches(dispute.mnemonic, form.name) and dispute or nil
      end
      by_form[form] = candidates
    end
    for i = 1, #candidates do
      local dispute = candidates[i]
      if matches(dispute.reason, case.reason) and matches(dispute.text, case.text) then
        return "llvm-mc " .. dispute[1], dispute.is_sure
      end
    end
  end
end

return disputes
