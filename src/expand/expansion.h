// Expansion owns the state of reading: the stack of frames with their macro arguments, and the expansion cache. It
// tells the unit's diagnostics where the current statement is.
#ifndef TIDEASM_EXPAND_EXPANSION_H
#define TIDEASM_EXPAND_EXPANSION_H

#include "expand/frame.h"
#include "syntax/fields.h"
#include "unit/unit.h"

typedef struct Expansion {
    Frame root, *frame; // the outermost, which has no text, and the innermost
    Dialect dialect;
    bool macros_off;           // by .macros_off
    uint64_t macro_calls;      // the next value of \@
    struct CachedCall **cache; // a hash table; see cache.h
    uint32_t cache_buckets, cache_calls;
    size_t cache_size;               // in bytes
    const Location *cpp_conditional; // of a #if that no #endif has followed yet
    Buffer note;                     // the one that is being formatted
    Buffer line, block;              // room for a text that is no statement, and for a body or its parameters

    int script_arguments;  // how many numbers from Lua are arguments of the macro calls in progress
    Buffer script_numbers; // the uint32_t offset of each number that a ${...} put into the current statement
    // From the bindings: sets the innermost frame's location and calls from the stack of the running script.
    void (*locate_script)(Unit *unit);

    FieldBlock fields;
} Expansion;

// Attaches a zeroed Expansion to a unit, before unit_init. It must not move afterwards. `explain` is for the Locator.
void expansion_init(Expansion *expansion, Unit *unit, void (*explain)(void *unit, Buffer *message));
// Call it before unit_free.
void expansion_free(Expansion *expansion);

// Whether the name calls a directive that has been met, or a macro while macros are on.
static inline bool expansion_handles(const Unit *unit, const Name *name) {
    return name->handler && !(name->is_macro && unit->expansion->macros_off);
}

// Makes a new innermost frame, which starts at the current location. Too deep a nesting stops the unit.
Frame *frame_enter(Unit *unit, FrameKind kind);

static inline void frame_leave(Unit *unit) {
    if (unit->expansion->frame->outer)
        unit->expansion->frame = unit->expansion->frame->outer;
}

#endif
