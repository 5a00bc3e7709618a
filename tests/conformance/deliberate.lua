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
  -- A literal as src2 of a DPP form: llvm-mc drops its value.
  { "^v_fma_mix", "src2 .* cannot be a literal" },
  -- A pair of VGPRs as src1 of a bf16 mix with DPP8: llvm-mc drops the second.
  { "^v_fma_mix.*bf16.*dpp8", "has 64 bits, but src1" },
  -- nogds on an instruction that only the GDS has: llvm-mc ignores it.
  { "nogds", "cannot have nogds" },
  -- notfe with the data that tfe takes: llvm-mc sets the bit.
  { " notfe", "cannot have notfe" },
  -- Cache bits that llvm-mc drops.
  { "^buffer_atomic.* dlc", "takes no 'dlc'" },
  { "_atomic_.*f%d%d .*scc", "takes no '%a*scc'" },
  { "^buffer_[%w]+ n%w+", "takes no 'n" },
  -- A float that a packed pair cannot hold: llvm-mc rounds it to zero or to infinity.
  { "^v_", "too large or too small for v2" },
  -- llvm-mc puts these constants in the field as if they were register numbers.
  { "^v_cvt_scalef32_sr_pk_fp4_f32", "^error: src0 .* not a" },
  -- Modifiers that the form has no bit for: llvm-mc drops them.
  { "^v_", "takes no sext" },
  { "^v_div_scale", "takes no abs" },
  { "^v_div_scale", "takes no 'clamp'" },
  -- lit() with SDWA or DPP, whose word takes the literal's place: llvm-mc drops the value.
  { "lit6?4?%(", "cannot be a literal" },
}

-- The lines that llvm-mc refuses for no reason of the hardware's, and that tideasm accepts.
local ACCEPTED = {
  -- 1/(2 pi) for a 16-bit integer, in a form that has no literal.
  "^v_%w*_?%w*_[biu]16.*0%.15915494",
  "^v_mad_[iu]32_[iu]16.*0%.15915494",
  -- lit() for a packed pair in VOP2.
  "^v_pk_fmac_f16.*lit",
  "^v_dot2a?cc?_f32_f16.*lit",
  -- llvm-mc reads the constant for C of a gfx11 WMMA as an f64.
  "^v_wmma.*0x3[ef]%x%x%x%x%x%x",
  "^v_wmma.*0%.15915494",
}

---Whether the two answers to a line differ on purpose.
return function(line, got, want)
  for _, refusal in ipairs(got:find "^error" and REFUSALS or {}) do
    if line:find(refusal[1]) and got:find(refusal[2]) then
      return true
    end
  end
  for _, pattern in ipairs(want:find "^error" and ACCEPTED or {}) do
    if line:find(pattern) then
      return true
    end
  end
  return false
end
