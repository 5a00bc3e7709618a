// The registers that a unit's instructions have named, once a script has asked for them. Code that is made outside a
// kernel must take all of these to be live.
#ifndef TIDEASM_UNIT_NAMED_H
#define TIDEASM_UNIT_NAMED_H

#include "isa/uses.h"

struct Unit;

typedef struct Named {
    bool numbered[FILE_VGPR + 1][VGPRS_IN_BANK]; // by RegisterFile
    bool vcc, scc;                               // whether they were written, but for under a mark with that word
} Named;

// Of the code so far, it takes every register up to the highest to be named, and SCC too.
void named_begin(struct Unit *unit);
void named_note(struct Unit *unit, const Inst *inst);
bool named_has(const Named *named, Register reg);

#endif
