-- The wait states around the matrix and dot instructions of gfx908 to gfx950. Most grow with the first's passes.

local traits = require "tideasm.check.hazards.traits"
local any, reads, writes, touches = traits.any, traits.reads, traits.writes, traits.touches
local AGPR, VECTOR, VGPR = traits.AGPR, traits.VECTOR, traits.VGPR

local CDNA1, CDNA2, CDNA3, CDNA4 = "CDNA1 ISA 7.2", "CDNA2 ISA 7.2", "CDNA3 ISA 7.5", "CDNA4 ISA 7.6"
local LLVM = "LLVM's output"

-- A sparse product accumulates in its destination, and has an index where others have C.
local function is_addend(use, inst)
  return VECTOR(use) and use.field == (inst.matrix and inst.matrix.sparse and "vdst" or "src2")
end

local function is_factor(use, inst)
  return VECTOR(use) and not is_addend(use, inst)
end

---@param more integer
---@param long integer?  in place of that, if there are over two passes
---@return fun(first: tideasm.check.Traits): integer
local function passes(more, long)
  return function(first)
    return first.matrix.passes + (first.matrix.passes > 2 and long or more)
  end
end

---@param small integer  after the 4x4x4 product
---@param large integer  after the 16x16x4
---@return fun(first: tideasm.check.Traits): integer
local function by_size(small, large)
  return function(first)
    return first.matrix.m == 4 and small or large
  end
end

---An accumulator goes straight from one product to the next of its length, if both name the same registers.
---@param overlapped tideasm.check.Need  otherwise
---@param shortest integer  the wait states even so, if the first has two passes
---@return tideasm.check.Need
local function unless_chained(overlapped, shortest)
  return function(first, second, exact)
    if exact then
      return first.matrix.passes == 2 and shortest or 0
    end
    return type(overlapped) == "function" and overlapped(first, second, exact) or overlapped --[[@as integer]]
  end
end

-- A dot product accumulates into the same instruction at once.
local function is_unforwarded(use)
  return VGPR(use) and use.field ~= "src2" and use.field ~= "vdst"
end
local function if_other_row(first, second)
  return first.row ~= second.row and 3 or 0
end

-- The matrix core takes one product at a time, so the next is held back for this one's passes.
local function on_matrix_core(inst)
  return inst.matrix.passes
end

---A pair that the hardware keeps apart, unless one instruction of a certain kind is all that stands between them.
---@param name string
---@param kind string
---@return tideasm.check.Rule
local function memory_read_across(name, kind)
  local between = any(kind)
  return {
    name,
    writes("valu -mfma", VECTOR),
    reads("vmem ds", VECTOR),
    function(_, _, _, distance)
      return distance == 1 and 2 or 0
    end,
    most = 2,
    weight = function(inst)
      return between.select(inst) or 2
    end,
  }
end

---@param unit string
---@return tideasm.check.Selector
local function result_of(unit)
  local selector = writes(unit, VECTOR)
  selector.hidden_by = writes("mfma", VECTOR)
  return selector
end

local xdl, sgemm, dgemm = result_of "xdl", result_of "sgemm", result_of "dgemm"
local addend, factor = reads("mfma", is_addend), reads("mfma", is_factor)
local xdl_addend, gemm_addend = reads("xdl", is_addend), reads("sgemm dgemm", is_addend)
local other = touches("valu vmem ds export -mfma", VECTOR)
local acc_read, acc_write = reads("v_accvgpr_read_b32", AGPR), writes("v_accvgpr_write_b32", AGPR)

-- Each rule is its name, the first instruction, the second, and the wait states between them.
-- stylua: ignore
---@type tideasm.check.RuleFile
return {
  { on = "agprs -mfma_vgprs", source = CDNA1,
    { "valu-mfma",        writes("valu -mfma", VGPR), reads("mfma v_accvgpr_write_b32", VGPR), 2 },
    { "exec-mfma",        traits.VALU_EXEC,           any "mfma v_accvgpr_write_b32",          4 },
    { "mfma-addend",      xdl,                        addend,                                  unless_chained(2, 0) },
    { "mfma-factor",      xdl,                        factor,                                  4 },
    { "mfma-result",      xdl,                        acc_read,                                passes(2),
      busy = on_matrix_core },
    { "mfma-overwrite",   xdl,                        acc_write,                               passes(-1) },
    { "addend-overwrite", addend,                     acc_write,                               passes(-2, -3) },
    { "acc-addend",       acc_write,                  addend,                                  1 },
    { "acc-factor",       acc_write,                  factor,                                  3 },
    { "acc-read",         acc_write,                  acc_read,                                3 },
  },
  { on = "mfma_vgprs", source = CDNA2,
    { "valu-mfma",   writes("valu -mfma", VECTOR), reads("mfma", VECTOR),        2 },
    { "exec-mfma",   traits.VALU_EXEC,             any "mfma",                   4 },
    { "mfma-result", dgemm,                        other,                        by_size(6, 11) },
    { "dot-factor",  writes("dot", VGPR),          reads("dot", is_unforwarded), 3 },
    { "dot-result",  writes("dot", VGPR),          other,                        if_other_row, most = 3 },
  },
  { on = "mfma_vgprs", source = LLVM,
    { "dgemm-fma", any "dgemm", any "v_fma_f64 v_fmac_f64", 2 },
  },
  { on = "dgemm_hides_hazard", source = LLVM,
    memory_read_across("dgemm-memory", "dgemm"),
  },
  { on = "mfma_vgprs -mfma_xdl_apart", source = CDNA2,
    { "mfma-addend", xdl, xdl_addend,  unless_chained(passes(0), 0) },
    { "mfma-addend", xdl, gemm_addend, unless_chained(passes(1), 0) },
  },
  { on = "mfma_xdl_apart -late_mfma_results", source = CDNA3,
    { "mfma-addend", xdl, addend, unless_chained(passes(1), 2) },
  },
  { on = "late_mfma_results", source = CDNA4,
    { "mfma-addend", xdl,   xdl_addend,                  unless_chained(passes(2), 2) },
    { "mfma-addend", xdl,   gemm_addend,                 unless_chained(passes(1, 2), 2) },
    { "mfma-addend", dgemm, gemm_addend,                 unless_chained(by_size(4, 17), 4) },
    { "mfma-factor", xdl,   factor,                      passes(3, 4) },
    { "mfma-factor", dgemm, factor,                      by_size(6, 19) },
    { "mfma-result", xdl,   other,                       passes(3, 4), busy = on_matrix_core },
    { "mfma-result", dgemm, reads("valu -mfma", VECTOR), by_size(6, 19) },
  },
  { on = "mfma_xdl_apart", source = CDNA3,
    { "mfma-addend", sgemm, gemm_addend, unless_chained(passes(0), 2) },
    { "mfma-factor", sgemm, factor,      passes(2) },
    { "mfma-result", sgemm, other,       passes(2) },
  },
  { on = "mfma_xdl_apart", source = LLVM,
    { "mfma-addend", sgemm, xdl_addend, unless_chained(0, 2), most = 2 },
  },
  { on = "mfma_vgprs -late_mfma_results", source = CDNA2,
    { "mfma-addend", dgemm, gemm_addend, unless_chained(by_size(4, 9), 4) },
    { "mfma-factor", xdl,   factor,      passes(3) },
    { "mfma-factor", dgemm, factor,      by_size(6, 11) },
    { "mfma-result", xdl,   other,       passes(3), busy = on_matrix_core },
  },
  { on = "mfma_vgprs", source = CDNA3,
    { "mfma-result",      dgemm,      reads("vmem ds export", VECTOR), by_size(9, 18) },
    { "addend-overwrite", xdl_addend, writes("valu -mfma", VECTOR),    passes(-1) },
  },

  -- LLVM counts a product between the two as one wait state, however long it waits for the matrix core.
  { on = "agprs -mfma_vgprs", source = LLVM, is_caution = true,
    { "mfma-queued", xdl,                                acc_read,               passes(2) },
    { "acc-memory",  writes("v_accvgpr_read_b32", VGPR), reads("vmem ds", VGPR), 2 },
    memory_read_across("acc-between", "v_accvgpr_read_b32 v_accvgpr_write_b32"),
  },
  { on = "mfma_vgprs -late_mfma_results", source = LLVM, is_caution = true,
    { "mfma-queued", xdl, other, passes(3) },
  },
  { on = "late_mfma_results", source = LLVM, is_caution = true,
    { "mfma-queued", xdl, other, passes(3, 4) },
  },
  { on = "mfma_vgprs", source = LLVM, is_caution = true,
    { "addend-load", xdl_addend, writes("vmem ds", VECTOR), passes(-1) },
  },

  -- LLVM leaves these out on purpose, and CDNA4's manual has none.
  { on = "mfma_xdl_apart -late_mfma_results", source = CDNA3, is_caution = true, is_disputed = true,
    { "sgemm-addend", sgemm, xdl_addend, unless_chained(passes(0), 0) },
  },

  title = "Matrix instructions, gfx908 to gfx950",
  words = {
    ["valu-mfma"] = { "VALU writes a register", "MFMA reads it" },
    ["exec-mfma"] = { "VALU writes EXEC", "any MFMA" },
    ["mfma-addend"] = { "MFMA writes D", "MFMA reads it as C", "about P; mostly 0 for the very same range" },
    ["mfma-factor"] = { "MFMA writes D", "MFMA reads it as A, B or an index", "about P + 3" },
    ["mfma-result"] = { "MFMA writes D", "anything else reads or writes it", "about P + 3" },
    ["mfma-queued"] = { "MFMA writes D", "the same, where only the wait of MFMAs between makes the time", "the same" },
    ["addend-load"] = { "MFMA reads C", "a load overwrites it", "P - 1" },
    ["sgemm-addend"] = { "an MFMA of f32 inputs writes D",
                         "one of narrower inputs reads an overlapping C; [only a note](#what-is-left-unchecked)", "P" },
    ["dgemm-fma"] = { "an MFMA of f64", "`v_fma_f64` or `v_fmac_f64`, of any registers" },
    ["dgemm-memory"] = { "VALU writes, and an MFMA of f64 is next", "a memory instruction reads that", "2" },
    ["acc-between"] = { "VALU writes, and `v_accvgpr_*` is next", "a memory instruction reads that", "2" },
    ["mfma-overwrite"] = { "MFMA writes D", "`v_accvgpr_write` overwrites it", "P - 1" },
    ["addend-overwrite"] = { "MFMA reads C", "VALU overwrites it", "about P - 1" },
    ["dot-factor"] = { "a dot product writes", "a dot product reads that as a factor" },
    ["dot-result"] = { "a dot product writes", "another instruction uses that", "3" },
    ["acc-addend"] = { "`v_accvgpr_write`", "MFMA reads it as C" },
    ["acc-factor"] = { "`v_accvgpr_write`", "MFMA reads it as A or B" },
    ["acc-read"] = { "`v_accvgpr_write`", "`v_accvgpr_read` reads it" },
    ["acc-memory"] = { "`v_accvgpr_read`", "a memory instruction reads its result" },
  },
}
