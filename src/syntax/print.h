// The printer: an encoded Inst as llvm-mc spells it.
#ifndef TIDEASM_SYNTAX_PRINT_H
#define TIDEASM_SYNTAX_PRINT_H

#include "base/buffer.h"
#include "isa/isa.h"

void print_inst(Buffer *out, const Target *target, const Inst *inst);

#endif
