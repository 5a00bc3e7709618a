// Promises: what a script has begun and must finish. A label must be placed, and a half joined by `dual`.
#ifndef TIDEASM_UNIT_PROMISE_H
#define TIDEASM_UNIT_PROMISE_H

#include "unit/unit.h"

typedef struct Promise {
    struct Promise *next;
    Place place;          // where it was made; of a label, its first use once it has one
    const Mnemonic *half; // NULL for a label
    Symbol *label;
    Symbol *stand_in; // for the label, while a stream that holds it is emitted
    int64_t capture;  // the number of the last capture that the label was placed in, or 0
    int64_t first_capture;
    bool is_parted;  // an instruction of the label's own capture has been emitted without it
    bool is_renewed; // it has been emitted more than once
    bool is_kept;    // the half was joined
    bool is_nameless, is_used, is_emitted;
} Promise;

// The label's promise, which is made here if it has none.
Promise *promise_label(Unit *unit, Symbol *label);
Promise *promise_half(Unit *unit, const Mnemonic *half);

// Notes that the current statement refers to the symbol.
void promise_note_use(Unit *unit, const Symbol *symbol);
// Reports that the label is placed twice, and returns false.
bool promise_refuse_repeat(Unit *unit, const Symbol *label);

// Reports those that were not kept. Call it before the fixups are resolved.
void promise_finish(Unit *unit);

#endif
