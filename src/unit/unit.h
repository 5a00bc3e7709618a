// A unit is one assembly: its target, its memory, and a structure for each of its jobs.
#ifndef TIDEASM_UNIT_UNIT_H
#define TIDEASM_UNIT_UNIT_H

#include "diag/diagnostic.h"
#include "unit/listing.h"
#include "unit/predefined.h"
#include "unit/section.h"
#include "unit/symbol.h"

// Where a captured instruction was made, and what a script has said of it.
typedef struct Origin {
    Location location;
    int64_t serial;          // in the order of making, from 1
    const char *mark, *note; // or NULL; the first is words for passes, and the second is for the listing
} Origin;

static inline bool origin_has(const Origin *origin, const char *word) {
    return origin->mark && strstr(origin->mark, word);
}

typedef struct Unit {
    Target target;
    unsigned code_object_version;
    Heap heap;
    Arena arena;
    Buffer scratch; // temporary space, which any function that takes the unit may overwrite

    Sources sources;
    Diagnostics diagnostics;
    Symbols symbols;
    Sections sections;
    Usage usage;
    Listing listing;
    struct Expansion *expansion; // opaque below src/expand
    uint64_t expanded_lines;     // counted by unit_charge

    // Offers an encoded instruction, a label or neither to a script's open capture. False if there is none.
    bool (*collect)(struct Unit *unit, const Inst *inst, Symbol *label);
    int64_t script_serial;             // the last number that a script's value was given for its printed form
    int64_t captures, leases, origins; // how many scripts have made so far, which numbers them
    Origin origin;                     // of what is being made, if it has a serial
    Buffer virtuals;                   // of Virtual
    Buffer owners;                     // of uint32_t: for each virtual register, its place in `virtuals`
    uint64_t captured_traits;          // that any captured instruction may have
    struct TracedCall *traced_calls;   // NULL until a script's stack is read
    struct Named *named;               // NULL until a script asks
} Unit;

// Sets up a zeroed unit whose `target`, `heap` and diagnostics' locator are filled in. It must not move afterwards.
void unit_init(Unit *unit);
// Safe on a zeroed unit, and on one whose heap unwound at any point.
void unit_free(Unit *unit);

// The current location, in a form that lasts as long as the unit.
static inline Location location_keep(Unit *unit) {
    Location location;
    diagnostics_locate(&unit->diagnostics, true, &location);
    return location;
}

// Has what follows come from there, or with no serial from the current location again.
static inline void unit_assume_origin(Unit *unit, const Origin *origin) {
    unit->origin = *origin;
    unit->diagnostics.assumed = origin->serial ? &unit->origin.location : NULL;
}

// Reports an error in the current statement, and returns false. An empty span at 0 means the whole statement.
bool unit_error(Unit *unit, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
// The same at another location.
bool unit_error_at(Unit *unit, const Location *location, const char *format, ...) __attribute__((format(printf, 3, 4)));
// The name is one of the table in diag/warning.c.
void unit_warning(Unit *unit, const char *name, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
// Reports that a limit was passed, stops the unit, and returns false.
bool unit_stop(Unit *unit, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Counts lines that an expansion reads. False if that passes the limit, which stops the unit.
bool unit_charge(Unit *unit, uint64_t lines);

// The symbol of this name if a script has made it stand for registers, or NULL.
const Symbol *unit_register_named(Unit *unit, const char *name, size_t length);

// Whether instructions and labels go to a script's stream, and not to the current section.
static inline bool unit_is_capturing(Unit *unit) {
    return unit->collect && unit->collect(unit, NULL, NULL);
}

// Encodes an instruction that may have virtual registers, or reports why not.
bool unit_encode(Unit *unit, Inst *inst);
// Encodes the instruction and adds it to the current section, or reports why not.
bool unit_emit_inst(Unit *unit, Inst *inst);
// The same for one that is encoded already. Outside a capture, virtual registers are an error.
bool unit_emit_encoded(Unit *unit, Inst *inst);
// Adds a value of 1, 2, 4 or 8 bytes to the current section.
bool unit_emit_data(Unit *unit, Span span, Value value, unsigned size);

// Fills in all that waited for a value. Call it once, after the last statement.
void unit_finish(Unit *unit);

#endif
