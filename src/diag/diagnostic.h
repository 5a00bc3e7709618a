// Diagnostics owns the errors and warnings of an assembly, and the settings that decide which are reported. They are
// kept as data, and never printed here.
#ifndef TIDEASM_DIAG_DIAGNOSTIC_H
#define TIDEASM_DIAG_DIAGNOSTIC_H

#include "diag/location.h"
#include "diag/warning.h"

typedef struct Diagnostic {
    bool is_error;
    const char *warning; // its name, if it is or was a warning
    const char *message;
    Location location;
    Span span;
    uint64_t repeats; // how often a warning came again from its line
    uint64_t gist;    // a hash of what those repeats share
} Diagnostic;

// How diagnostics find the current statement, which only the reader of the source knows.
typedef struct Locator {
    void *context;
    // With `keep`, the location has its notes and outlasts the statement.
    void (*locate)(void *context, bool keep, Location *location);
    // May add a likely cause to the message of an error.
    void (*explain)(void *context, Buffer *message);
} Locator;

// The block of the LDS that an instruction is said to use. The checker tells only those with a name apart.
typedef struct LdsMark {
    uint32_t number;  // of the name, or else one more than an offset in the block; 0 if there is no mark
    const char *name; // NULL for an offset
} LdsMark;

// The state that the enclosing .nowarn and .lds_block regions give a statement.
typedef struct Regions {
    Muting muted;
    LdsMark lds;
} Regions;

typedef struct Diagnostics {
    Arena *arena;
    Locator locator;
    const Location *revisited; // if set, it replaces the current location, as it does while a fixup is resolved
    const Location *assumed;   // the same, for as long as a script says
    Buffer list;               // of Diagnostic
    Buffer message;            // the one that is being formatted
    size_t errors;
    size_t repeated[2];   // counts the warnings and the errors in macros and scripts, which are limited
    uint32_t *repeatable; // a hash table of the warnings that may come again: indices into `list`, plus one

    WarningLevel levels[WARNINGS_MAX]; // by warning_index
    bool no_warnings;
    // Each state of the Regions so far. A location has the number of its own, so the checker, which runs at the end,
    // obeys those that were open at its line. Number 0 has no region, and is not stored.
    Buffer regions;
    uint32_t current_regions;
    Muting disabled;     // the rules that flags have turned off everywhere
    uint64_t more_sites; // how many further occurrences the next warning counts for

    bool probing;  // a text is being parsed on trial: nothing is reported, and no symbol is made
    bool finished; // the fixups are resolved, so no statement can follow
    bool stopped;  // a limit was passed, so nothing more is assembled or reported
} Diagnostics;

// The caller sets the locator.
void diagnostics_init(Diagnostics *d, Arena *arena);
void diagnostics_free(Diagnostics *d);

// Gives the revisited or assumed location, or else the current one. `keep` is as for a Locator.
void diagnostics_locate(Diagnostics *d, bool keep, Location *location);

// Turns off what has these bits, and all other warnings back to their levels.
void diagnostics_mute(Diagnostics *d, const Muting *bits);
// Whether a flag or the regions with this number turn a bit off.
bool diagnostics_is_muted(const Diagnostics *d, uint32_t regions, unsigned bit);
// Marks the statements from here on. The name is copied.
void diagnostics_mark_lds(Diagnostics *d, LdsMark mark);
LdsMark diagnostics_lds_mark(const Diagnostics *d, const Location *location);

static inline WarningLevel diagnostics_level(const Diagnostics *d, const char *name) {
    return d->no_warnings ? WARNING_OFF : d->levels[warning_index(name)];
}

// Each reports at the location that diagnostics_locate gives.
void diagnostics_error(Diagnostics *d, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
void diagnostics_warning(Diagnostics *d, const char *name, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
void diagnostics_stop(Diagnostics *d, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

#endif
