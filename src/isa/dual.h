// Dual instructions, `x :: y`. Each half has a form of its own, and the two forms share the instruction's words.
#ifndef TIDEASM_ISA_DUAL_H
#define TIDEASM_ISA_DUAL_H

#include "isa/tables.h"

// The format of the Y half that goes with an X half in this format; FORMAT_COUNT if it is no X half's.
static inline unsigned dual_y_format(unsigned format) {
    return format == FORMAT_VOPD_X ? FORMAT_VOPD_Y : format == FORMAT_VOPD3_X ? FORMAT_VOPD3_Y : FORMAT_COUNT;
}

// Makes an Inst of each half's own mnemonic, form, operands and modifiers. Both have the code of the whole.
void dual_split(const Inst *inst, Inst *x, Inst *y);

#endif
