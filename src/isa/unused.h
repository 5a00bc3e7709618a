// The modifier `unused`, which flips bits of an encoding that the hardware does not look at. Any instruction takes it,
// so it is no option of a form. lua/isa/unused.lua says which bits those are.
#ifndef TIDEASM_ISA_UNUSED_H
#define TIDEASM_ISA_UNUSED_H

#include "isa/tables.h"

// The instruction's `unused` modifier, or NULL. Without one, its member `unused` means nothing.
static inline const Modifier *unused_modifier(const Inst *inst) {
    for (unsigned i = 0; i < inst->modifier_count; i++) {
        if (inst->modifiers[i].keyword->option == OPT_UNUSED)
            return &inst->modifiers[i];
    }
    return NULL;
}

// How many words of `unused` are shown: up to the last that has a bit, and at least one.
static inline unsigned unused_word_count(const Inst *inst) {
    unsigned count = INST_MAX_WORDS;
    while (count > 1 && !inst->unused[count - 1])
        count--;
    return count;
}

// As isa_encode, for an instruction that has the modifier.
bool unused_encode(const Target *target, Inst *inst, Fault *fault);

// Gives an encoded instruction the modifier that makes it these words. False if they differ in a bit that it uses.
bool unused_adopt(const Target *target, Inst *inst, const uint32_t *words);

#endif
