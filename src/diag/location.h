// Source locations: the file and line of a statement, and the expansions that led to it.
#ifndef TIDEASM_DIAG_LOCATION_H
#define TIDEASM_DIAG_LOCATION_H

#include "base/span.h"
#include "diag/source.h"

typedef struct Location {
    Source *source; // NULL on the command line
    uint32_t line;
    unsigned regions : 30;      // the number of its Regions
    unsigned may_repeat : 1;    // it lies in an expansion or a script, so it can be reached many times
    unsigned has_arguments : 1; // macro arguments are substituted here
    const char *text;           // the statement as assembled, from which spans count; NULL in a script
    const struct Note *notes;   // innermost first
} Location;

// A note under a diagnostic, such as "in macro 'm', called here". Its location has the further notes.
typedef struct Note {
    const char *text;
    Location location;
    bool is_expansion; // the location calls a macro of text, or opens a repetition
} Note;

// The line that the user wrote, and the part of it that a span of the assembled statement came from.
typedef struct Excerpt {
    uint32_t line;
    const char *text; // NULL if the source has no such line
    size_t length;
    Span span;
    bool matches; // false if the statement was made by a script, and the line does not show it
} Excerpt;

Excerpt location_excerpt(const Location *location, Span span);

#endif
