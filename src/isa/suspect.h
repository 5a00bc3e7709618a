// Operands that encode, but do not mean what they say.
#ifndef TIDEASM_ISA_SUSPECT_H
#define TIDEASM_ISA_SUSPECT_H

#include "isa/field.h"
#include "isa/semantics.h"

// A quick test that most encoded instructions fail, given the encoder's fault. Most do before their row is read.
static inline bool isa_may_be_suspect(const Target *target, const Inst *inst, const Fault *fault) {
    const Form *form = fault->form ? fault->form : inst->form;
    if (!fault->saw_number && !form->is_alias)
        return false;
    const Row *row = &isa_rows[form->row];
    const uint64_t traits = UINT64_C(1) << TRAIT_SIGNED_BY_NEG | UINT64_C(1) << TRAIT_PACKED_F32;
    return row->counts || row->traits & traits || target_has(target, FEATURE_HIGH_BF16) ||
           (inst->y_mnemonic && isa_rows[inst->y_form->row].counts);
}

// Whether an operand of an encoded instruction is one. Then `fault` has the warning.
bool isa_suspect(const Target *target, const Inst *inst, unsigned operand, Fault *fault);

#endif
