// The registers that an instruction reads and writes, named or implicit.
#ifndef TIDEASM_ISA_USES_H
#define TIDEASM_ISA_USES_H

#include "isa/tables.h"

enum { MOST_USES = 24 };

typedef struct Use {
    const Slot *slot; // NULL for M0, where a modifier or a source of lds_direct reads it
    uint16_t flags;   // OPERAND_HALVES
    Register reg;
    bool is_implicit;
} Use;

typedef struct Uses {
    unsigned count;
    Use items[MOST_USES];
} Uses;

static inline unsigned use_role(const Use *use) {
    return use->slot ? use->slot->role : ROLE_READ;
}

// Those of an encoded instruction, and of both halves of a dual one. `null` and `off` are none.
void uses_find(Uses *uses, const Target *target, const Inst *inst);

#endif
