// Operands that encode, but do not mean what they say.
#ifndef TIDEASM_ISA_SUSPECT_H
#define TIDEASM_ISA_SUSPECT_H

#include "isa/field.h"
#include "isa/semantics.h"

// A quick test that most encoded instructions fail, given the encoder's fault.
static inline bool isa_may_be_suspect(const Target *target, const Fault *fault) {
    return fault->may_mislead && (!fault->is_harmless || target_has(target, FEATURE_HIGH_BF16));
}

// Whether an operand of an encoded instruction is one. Then `fault` has the warning.
bool isa_suspect(const Target *target, const Inst *inst, unsigned operand, Fault *fault);

#endif
