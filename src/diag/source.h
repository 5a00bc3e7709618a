// Sources owns the text of each file. It is kept to the end of the assembly, so that diagnostics can quote it.
#ifndef TIDEASM_DIAG_SOURCE_H
#define TIDEASM_DIAG_SOURCE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/buffer.h"

// A preprocessor's line marker: from line `from` on, diagnostics name this path and count from `line`.
typedef struct Marker {
    uint32_t from, line;
    const char *path;
} Marker;

typedef struct Source {
    const char *path;
    const char *text; // ends in a NUL
    size_t size;
    size_t skipped; // the bytes of a byte order mark, before the text
    void *mapping;  // what holds the text, if the file is mapped
    Buffer read;    // or the bytes, if they were read
    struct Source *next;
    Buffer line_starts; // a uint32_t for each line, as far as they have been looked up
    Buffer markers;     // of Marker, in the order of their lines
} Source;

typedef struct Sources {
    Arena *arena;
    Source *newest;
} Sources;

// Adds a source with a copy of the text.
Source *source_add(Sources *sources, const char *path, const char *text, size_t size);
// Adds a source with all that an open file holds. NULL, with errno set, if it cannot be read.
Source *source_read(Sources *sources, const char *path, int descriptor);
// What a file is, and how to fix that, if its first bytes show that it is no source; or NULL.
const char *source_rejection(const char *text, size_t size);
// The newest source of that path, or NULL.
Source *source_find(const Sources *sources, const char *path);
// The start of a line, counted from 1; NULL if there is no such line.
const char *source_line(Source *source, uint32_t line);
// Has the lines from `from` on count from `line` of another file.
void source_mark(Sources *sources, Source *source, uint32_t from, const char *path, size_t length, uint32_t line);
// The path by which a line is known, and its number there.
const char *source_origin(const Source *source, uint32_t *line);
void sources_free(Sources *sources);

#endif
