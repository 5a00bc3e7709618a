// A unit: all that one assembly owns, from its sources to its sections and diagnostics.
#ifndef TIDEASM_UNIT_UNIT_H
#define TIDEASM_UNIT_UNIT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "diag/warning.h"
#include "isa/isa.h"
#include "unit/place.h"
#include "unit/predefined.h"
#include "unit/section.h"
#include "unit/symbol.h"

typedef enum Listing { LISTING_NONE, LISTING_TEXT, LISTING_ENCODINGS } Listing;

typedef struct Unit {
    Target target;
    unsigned code_object_version;
    Heap heap;
    Arena arena;
    Buffer scratch; // for anyone, until the next call that takes the unit

    Names names;
    Symbol *symbols, **last_symbol;
    unsigned temporaries;
    struct Forward *forwards; // references to numeric labels
    bool has_register_names;
    unsigned distances; // counts the expressions that came to a number by way of labels
    uint64_t epoch;     // counts definitions, since each may change what a tree comes to

    Section *sections, **last_section; // .text is the first
    Section *section;                  // the current one
    struct Fixup *fixups, **last_fixup;
    const Location *loose_branch;   // the first to a label that is never defined, which only a listing can have
    struct Commitment *commitments; // distances that were needed across open gaps
    Usage usage;
    bool has_open_gaps; // see gap.h
    bool spares_gaps;   // while a value is resolved, a distance across a gap stays unknown
    Mark mark;
    Listing listing_kind;
    Buffer listing;

    Source *sources;
    Frame root, *frame;
    const Location *revisited;       // while a fixup is resolved, its place stands in for the frame's
    const Location *cpp_conditional; // of a #if that no #endif has followed yet
    uint64_t macro_calls;
    Dialect dialect;
    int script_arguments;      // the numbers that Lua has given to the macro calls in progress
    struct CachedCall **cache; // a hash table
    size_t cache_size;         // bytes that they take
    uint64_t expanded;         // the work that macros and repetitions have caused, to hold against its limit
    // Finds the line that a running script has reached, and the calls that led there. It is called with the heap's
    // context.
    void (*locate_script)(void *context, const struct Unit *unit, Frame *frame);
    // The register file (v, s or a) that a script's line seems to use while a local hides it, or 0.
    char (*hidden_file)(void *context, const struct Unit *unit);

    // Offers an encoded instruction, a label or neither to a script's open capture. False if there is none.
    bool (*collect)(struct Unit *unit, const Inst *inst, Symbol *label);
    struct Pending *pending, *last_pending;

    int64_t script_serial; // counts the values that scripts have made or shown, to number them
    Buffer script_numbers; // a uint32_t for each number that a ${...} put into the statement in hand: its offset

    Buffer diagnostics; // of Diagnostic
    Buffer message;     // where one is put together
    size_t errors;
    size_t repeated[2];   // the warnings and the errors in macros and scripts
    uint32_t *repeatable; // a hash table of the warnings that may come again, each one more than its index
    Buffer mutings;       // of uint64_t; see muting.h
    uint32_t muting;      // that of the regions which are open
    WarningLevels warning_levels;
    bool keeps_sites; // of instructions, since a warning of the checker's was asked for
    bool no_warnings;
    bool probing;  // a text is only tried as an expression: nothing is reported, and no symbol made
    bool quoting;  // while it is probed, a symbol stays a reference even if it has a number
    bool finished; // its fixups are filled in, so it takes no more code
    bool stopped;  // a limit was passed, so nothing more is assembled
} Unit;

// Sets up a zeroed unit whose `target` and `heap` are filled in. It must not move afterwards.
void unit_init(Unit *unit);
// Safe on a zeroed unit, and on one whose heap unwound at any point.
void unit_free(Unit *unit);

// Reports an error in the current statement, and returns false. An empty span at 0 means the whole statement.
bool unit_error(Unit *unit, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
// The name is one of the table in warning.c.
void unit_warning(Unit *unit, const char *name, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
// Reports that a limit was passed, stops the unit, and returns false.
bool unit_stop(Unit *unit, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The symbol of this name if a script has made it stand for registers, or NULL.
const Symbol *unit_register_named(Unit *unit, const char *name, size_t length);

// Whether instructions and labels go to a script's stream, and not to the current section.
static inline bool unit_is_capturing(Unit *unit) {
    return unit->collect && unit->collect(unit, NULL, NULL);
}

// Encodes the instruction and adds it to the current section, or reports why not.
bool unit_emit_inst(Unit *unit, Inst *inst);
// The same for one that is encoded already.
bool unit_emit_encoded(Unit *unit, const Inst *inst);
// Adds a value of 1, 2, 4 or 8 bytes to the current section.
bool unit_emit_data(Unit *unit, Span span, Value value, unsigned size);

// Fills in all that waited for a value. Call it once, after the last statement.
void unit_finish(Unit *unit);

#endif
