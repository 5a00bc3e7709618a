// Diagnostics, kept as data: the unit never prints.
#ifndef TIDEASM_DIAG_DIAGNOSTIC_H
#define TIDEASM_DIAG_DIAGNOSTIC_H

#include "unit/unit.h"

typedef struct Diagnostic {
    bool is_error;
    const char *warning; // its name, if it is or was a warning
    const char *message;
    Location location;
    Span span;
    uint64_t repeats; // how often a warning came again from its line
    uint64_t gist;    // a hash of what they all share
    uint32_t next;    // in the unit's `repeatable`
} Diagnostic;

// Reports an error at a place other than the current one.
void unit_error_at(Unit *unit, const Location *location, const char *message);

// The line that the user wrote, and the part of it that a span of the assembled statement came from.
typedef struct Excerpt {
    uint32_t line;
    const char *text; // NULL if the source has no such line
    size_t length;
    Span span;
    bool matches; // false if the statement was made by a script, and the line does not show it
} Excerpt;

Excerpt diagnostic_excerpt(const Location *location, Span span);

#endif
