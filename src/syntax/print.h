// The printer: an encoded Inst as llvm-mc spells it.
#ifndef TIDEASM_SYNTAX_PRINT_H
#define TIDEASM_SYNTAX_PRINT_H

#include "base/buffer.h"
#include "isa/isa.h"

void print_inst(Buffer *out, const Target *target, const Inst *inst);
// The same under an immediate of s_set_vgpr_msb: a comment names each VGPR that lies beyond the first bank.
void print_inst_in_banks(Buffer *out, const Target *target, const Inst *inst, unsigned msbs);

#endif
