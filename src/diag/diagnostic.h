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
    uint32_t next;    // in its bucket of `repeatable`
} Diagnostic;

// How diagnostics find the current statement, which only the reader of the source knows.
typedef struct Locator {
    void *context;
    // With `keep`, the location has its notes and outlasts the statement.
    Location (*locate)(void *context, bool keep);
    // May add a likely cause to the message of an error.
    void (*explain)(void *context, Buffer *message);
} Locator;

typedef struct Diagnostics {
    Arena *arena;
    Locator locator;
    const Location *revisited; // if set, it replaces the current location, as it does while a fixup is resolved
    Buffer list;               // of Diagnostic
    Buffer message;            // the one that is being formatted
    size_t errors;
    size_t repeated[2];   // counts the warnings and the errors in macros and scripts, which are limited
    uint32_t *repeatable; // a hash table of the warnings that may come again: indices into `list`, plus one

    WarningLevels levels;
    bool no_warnings;
    // Each set of warnings that .nowarn has turned off, as a Muting. A location has the number of its set, so a
    // warning that comes at the end obeys the regions that were open at its line. Set 0 is empty, and is not stored.
    Buffer mutings;
    uint32_t muting;     // the current set
    Muting disabled;     // the rules that flags have turned off everywhere
    uint64_t more_sites; // that the next warning stands for, beside its own

    bool probing;  // a text is being parsed on trial: nothing is reported, and no symbol is made
    bool finished; // the fixups are resolved, so no statement can follow
    bool stopped;  // a limit was passed, so nothing more is assembled or reported
} Diagnostics;

// The caller sets the locator.
void diagnostics_init(Diagnostics *d, Arena *arena);
void diagnostics_free(Diagnostics *d);

// The revisited location, or else the current one. `keep` is as for a Locator.
Location diagnostics_locate(Diagnostics *d, bool keep);

// Turns off what has these bits, and all other warnings back to their levels.
void diagnostics_mute(Diagnostics *d, const Muting *bits);
// Whether a flag or the set with this number turns a bit off.
bool diagnostics_is_muted(const Diagnostics *d, uint32_t muting, unsigned bit);

static inline WarningLevel diagnostics_level(const Diagnostics *d, const char *name) {
    return d->no_warnings ? WARNING_OFF : warning_level(&d->levels, name);
}

// Each reports at the location that diagnostics_locate gives.
void diagnostics_error(Diagnostics *d, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
void diagnostics_warning(Diagnostics *d, const char *name, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
void diagnostics_stop(Diagnostics *d, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

#endif
