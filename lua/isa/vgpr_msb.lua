-- Which two bits of s_set_vgpr_msb's immediate are bits 8 and 9 of an operand's VGPR (CDNA5 ISA 3.3.2).

-- From the low end of the immediate, by the field that holds the operand. Others, such as a WMMA's scales, stay in
-- the first bank.
local SRC0, SRC1, SRC2, DST = 1, 2, 3, 4

-- stylua: ignore
local BY_FIELD = {
  src0 = SRC0, addr = SRC0,  vaddr = SRC0,
  src1 = SRC1, vsrc1 = SRC1, data0 = SRC1,
  src2 = SRC2, vsrc2 = SRC2, data1 = SRC2,
  vdst = DST,
}

-- Only the flat formats have a vdst beside their vdata.
local VDATA = { FLAT = SRC1, GLOBAL = SRC1, SCRATCH = SRC1, VBUFFER = DST, MUBUF = DST, MTBUF = DST }

---@param operand isa.Operand  its `is_addend` says that it is the third source, in the field of the second
---@param format string
---@return integer?
return function(operand, format)
  return operand.is_addend and SRC2 or operand.field == "vdata" and VDATA[format:match "%u+"] or BY_FIELD[operand.field]
end
