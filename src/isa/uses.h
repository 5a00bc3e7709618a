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

// What a write reaches of each register, in the lanes that are on.
typedef enum PartWritten { PART_WRITTEN_ALL, PART_WRITTEN_LOW, PART_WRITTEN_HIGH, PART_WRITTEN_SOME } PartWritten;

typedef struct UseEffect {
    bool reads; // it needs the value, and does not merely keep some of it
    bool writes;
    bool reads_all_lanes; // also some that are off
    bool is_early;        // it may be written before the sources are read
    uint8_t starts;       // a bit for each remainder by 8 that the number of its first register may have
    uint8_t lingers;      // for so many further instructions the hardware may use it, though it is no load
    PartWritten part;
} UseEffect;

UseEffect use_effect(const Target *target, const Inst *inst, const Use *use);

// The effect's `reads` alone.
bool use_needs_value(const Inst *inst, const Use *use);

#endif
