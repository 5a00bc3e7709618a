local PAIR_AS_SRC0 = "^error: v%[%d+:%d+%] has 64 bits, but src0 of %S+ has 32"

-- The lines that llvm-mc accepts only by losing a part of them, and that tideasm refuses on purpose.
-- Each entry is a pattern for the line and one for tideasm's error. docs/compatibility.md has them in prose.
local REFUSALS = {
  -- A floating number as an immediate: llvm-mc keeps the low bits of its f64.
  { "^s_", "must be an integer, not" },
  -- A register other than m0 as a barrier, or a number as the destination of its state: llvm-mc encodes another.
  { "^s_.*barrier", "must be m0 or an inline constant, not %l+[_%l]*$" },
  { "^s_get_barrier_state", "sdst of" },
  -- The number of a probe or a prefetch has five bits from gfx12 on: llvm-mc cuts it.
  { "^s_", "does not fit in 5 bits" },
  -- lit() beside another literal: llvm-mc keeps one of the two values.
  { "lit6?4?%(", "room for one literal" },
  -- An element of op_sel or the like that the instruction has no bit for: llvm-mc drops it.
  { ":%[", "means nothing to" },
  -- The second register of a pair in a compressed export: llvm-mc drops it.
  { "compr", "share a register" },
  -- A literal where the encoding has none: llvm-mc writes its code, and not its value.
  { "lit6?4?%(", "cannot be a literal" },
  -- The same befalls 0xffff for a 16-bit integer there, which llvm-mc takes for -1 until it encodes it.
  { "16.*0xfff[f0]%f[%X]", "cannot be a literal" },
  -- A literal in a DPP form: llvm-mc drops its value.
  { "^v_dot2_bf16_bf16.*0x3e22f983", "cannot be a literal" },
  { "^v_fma_mix", "src2 .* cannot be a literal" },
  -- A pair of VGPRs as a 32-bit src0 with DPP, where the target has 64-bit DPP: llvm-mc drops the second.
  { "^v_.* quad_perm:", PAIR_AS_SRC0 },
  { "^v_.* dpp8:", PAIR_AS_SRC0 },
  { "^v_.* row_", PAIR_AS_SRC0 },
  { "^v_.* wave_", PAIR_AS_SRC0 },
  -- A pair of VGPRs as src1 of a bf16 mix with DPP8: llvm-mc drops the second.
  { "^v_fma_mix.*bf16.*dpp8", "has 64 bits, but src1" },
  -- nogds on an instruction that only the GDS has: llvm-mc ignores it.
  { "nogds", "cannot have nogds" },
  -- notfe with the data that tfe takes: llvm-mc sets the bit.
  { " notfe", "cannot have notfe" },
  -- Cache bits that llvm-mc drops.
  { "^buffer_atomic.* dlc", "takes no 'dlc'" },
  { "_atomic_.*f%d%d .*scc", "takes no '%a*scc'" },
  { "_atomic_.*f%d%d .* scc$", "needs the modifier 'glc'" },
  { "^buffer_[%w]+ n%w+", "takes no 'n" },
  -- A float that a packed pair cannot hold: llvm-mc rounds it to zero or to infinity.
  { "^v_", "too large or too small for v2" },
  { "^v_pk_.*32", "too large or too small for f32" },
  -- An integer of more than 16 bits for these 16-bit sources: llvm-mc cuts it, if that leaves an inline constant.
  { "^v_cvt_scalef32_sr_.*_f16", "does not fit in 16 bits" },
  { "^v_.*bf16", "does not fit in 16 bits" },
  { "^v_ldexp_f16", "does not fit in 16 bits" },
  { "^v_cmpx?_class_f16", "does not fit in 16 bits" },
  -- The same befalls more than 32 bits for a pair of 32-bit values.
  { "^v_pk_.*32", "does not fit in 32 bits" },
  -- A VGPR as the source of a scalar function: llvm-mc encodes it, and then lists it as invalid.
  { "^v_s_", "src0 .* must be an SGPR or a number, not v%d" },
  -- A read-only register as the mask of a compare with SDWA: llvm-mc cuts its code to seven bits.
  { "^v_cmp", "sdst of .* must be an SGPR, not src_" },
  -- llvm-mc puts these constants in the field as if they were register numbers.
  { "^v_cvt_scalef32_sr_pk_fp4_f32", "^error: src0 .* not a" },
  -- Modifiers that the form has no bit for: llvm-mc drops them.
  { "^v_", "takes no sext" },
  { "^v_div_scale", "takes no abs" },
  { "^v_div_scale", "takes no 'clamp'" },
  { "^v_interp_p", "takes no abs" },
}

-- The lines that llvm-mc refuses for no reason of the hardware's, and that tideasm accepts.
local ACCEPTED = {
  -- 1/(2 pi) for a 16-bit integer, in a form that has no literal.
  "^v_%w*_?%w*_[biu]16.*0%.15915494",
  "^v_mad_[iu]32_[iu]16.*0%.15915494",
  "^v_ldexp_f16.*0%.15915494",
  -- lit() for a packed pair in VOP2.
  "^v_pk_fmac_f16.*lit",
  "^v_dot2a?cc?_f32_f16.*lit",
  -- llvm-mc reads the constant for C of a gfx11 WMMA as an f64.
  "^v_wmma.*0x3[ef]%x%x%x%x%x%x",
  "^v_wmma.*0%.15915494",
  -- The bits of an inline constant, where llvm-mc takes only its value.
  "^v_mfma_f64.*0x3ff00000%f[%X]",
  "^v_dot2_bf16_bf16.*0x3f80%f[%X]",
  "^v_dot2_.*0xfffffff[f0]",
  -- llvm-mc holds a float for a bf16 to the range of an f16.
  "^v_.*bf16.*1e%-?10",
}

-- The lines that both accept, and for which llvm-mc's bytes are no instruction.
local MISENCODED = {
  -- The bits of 1/(2 pi) as a class mask with SDWA: llvm-mc appends a literal, which SDWA cannot have.
  "^v_cmpx?_class_f16.*0x3e22f983",
  "^v_cmpx?_class_f16.*0%.15915494",
}

---Whether the two answers to a line differ on purpose.
return function(line, got, want)
  for _, refusal in ipairs(got:find "^error" and REFUSALS or {}) do
    if line:find(refusal[1]) and got:find(refusal[2]) then
      return true
    end
  end
  local has_more_bytes = not got:find "^error" and #want > #got
  for _, pattern in ipairs(want:find "^error" and ACCEPTED or has_more_bytes and MISENCODED or {}) do
    if line:find(pattern) then
      return true
    end
  end
  return false
end
