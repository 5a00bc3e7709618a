// Pending labels, which a script has made and must still place; and pending halves, which it must join with `dual`.
#ifndef TIDEASM_UNIT_PENDING_H
#define TIDEASM_UNIT_PENDING_H

#include "unit/unit.h"

typedef struct Pending {
    struct Pending *next;
    Location location;    // where it was made; of a label, its first use once it has one
    const Mnemonic *half; // NULL for a label
    Symbol *label;
    Symbol *stand_in; // for the label, while a stream that holds it is emitted
    int64_t capture;  // the number of the last capture that the label was placed in, or 0
    int64_t first_capture;
    bool is_parted;  // an instruction of the label's own capture has been emitted without it
    bool is_renewed; // it has been emitted more than once
    bool is_kept;    // the half was joined
    bool is_nameless, is_used, is_emitted;
} Pending;

// A new entry, for a half unless that is NULL.
Pending *pending_new(Unit *unit, const Mnemonic *half);
// The label's entry, which is made here if it has none.
Pending *pending_label(Unit *unit, Symbol *label);

// Notes that the current statement refers to the symbol.
void pending_note_use(Unit *unit, const Symbol *symbol);
// Reports that the label is placed twice, and returns false.
bool pending_refuse_repeat(Unit *unit, const Symbol *label);

// Reports those that are still pending. Call it before the fixups are resolved.
void pending_finish(Unit *unit);

#endif
