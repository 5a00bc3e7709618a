// Where a statement is: its file and line, and the expansions that led to it.
#ifndef TIDEASM_UNIT_PLACE_H
#define TIDEASM_UNIT_PLACE_H

#include "base/buffer.h"
#include "unit/symbol.h"

// From a line of a source on, diagnostics tell of another file and line, as a preprocessor has asked.
typedef struct Marker {
    const char *path;
    uint32_t from, line;
} Marker;

typedef struct Source {
    const char *path;
    const char *text; // ends in a NUL
    size_t size;
    size_t skipped; // the bytes of a byte order mark, before the text
    void *mapping;  // what holds the text, if the file is mapped
    size_t mapped;
    Buffer read; // or the bytes, if they were read
    struct Source *next;
    Buffer line_starts; // a uint32_t for each line, as far as they have been looked up
    Buffer markers;     // of Marker, in the order of their lines
} Source;

typedef struct Location {
    Source *source; // NULL on the command line
    uint32_t line;
    unsigned muting : 31;              // the warnings that are off here, for muting_bits; set by location_keep
    unsigned may_repeat : 1;           // it lies in an expansion or a script; set by location_keep
    const char *text;                  // the statement as assembled, from which spans count; NULL in a script
    const struct Expansion *expansion; // set by location_keep
} Location;

// One link of a kept chain: a note, and the place that it is about.
typedef struct Expansion {
    const char *note;
    Location location;
} Expansion;

// A line of a script that has called a function, and waits for it.
typedef struct ScriptCall {
    Source *source;
    uint32_t line;
    const char *callee; // NULL if it has no name
} ScriptCall;

enum { FRAME_CALLS = 32 };

typedef struct Parameter {
    const Name *name;
    const char *fallback; // the default
    bool required, variadic;
} Parameter;

// How macros are called and expanded.
typedef enum Dialect {
    DIALECT_PLAIN,
    DIALECT_ALTERNATE, // .altmacro: %value and <text> as arguments, and parameters without a backslash
    DIALECT_LEGACY,    // the same without the last
} Dialect;

typedef struct Body {
    const char *text; // ends in a NUL; the macro's handler keeps it alive
    size_t size;
    Source *source;
    uint32_t line;
    uint32_t lines; // at most; 0 until they are counted
    bool pinned;
} Body;

typedef struct Signature {
    const Name *name;
    Body body;                // of a macro
    uint64_t calls;           // so far
    const Parameter **sorted; // by name, if there are many
    unsigned count;
    Parameter parameters[];
} Signature;

typedef enum FrameKind {
    FRAME_FILE,   // the main file, or an included one
    FRAME_MACRO,  // a call of a text macro
    FRAME_REPEAT, // a round of .rept or .irp
    FRAME_SCRIPT, // Lua is running
    FRAME_TEXT,   // text that a script assembles: all of it stands at the script's line
} FrameKind;

typedef struct Argument {
    uint32_t offset, length; // in the block of arguments
} Argument;

// One level of the live nesting. Frames are used again and again, so entering one allocates nothing.
typedef struct Frame {
    FrameKind kind;
    unsigned depth;
    struct Frame *outer, *inner;
    Location location;     // of the statement in hand
    const Expansion *kept; // the chain that leads here, once location_keep has spelt it out

    const char *text;
    size_t size;
    const char *next, *end; // the part of the text that is still to be read
    uint32_t first_line, next_line;
    bool pinned;       // all of the text stands at one line
    bool spans_lines;  // the text may hold a block comment, which can carry a statement over a line end
    bool interpolates; // the text may hold a ${...}

    const struct Frame *scope;  // the frame whose arguments are substituted here, or NULL
    const Signature *signature; // of a macro or a repetition
    const char *arguments;      // a block: an Argument for each parameter, and then their text
    Buffer own_arguments;       // holds that block, unless `recall` does
    uint64_t serial, count;     // the values of \@ and \+
    uint64_t round;             // of a repetition, from 1
    bool bare;                  // parameters are replaced even without a backslash
    bool needs_reading;         // an argument may change what the body's lines are, so its compiled form will not do
    struct CachedCall *call;
    struct CachedLine *cached_lines; // of the recall, if it has them

    Buffer statement;     // the statement in hand, if it differs from the text
    const Name *callee;   // its directive or macro
    const char *operands; // and what follows that
    size_t operands_size; // as Lua last got them
    unsigned call_count;
    ScriptCall calls[FRAME_CALLS]; // that led to a script's place, innermost first
} Frame;

// Makes a new innermost frame, which starts at the current place. Too deep a nesting stops the unit.
Frame *frame_enter(struct Unit *unit, FrameKind kind);
void frame_leave(struct Unit *unit);

static inline const Argument *frame_arguments(const Frame *frame) {
    return (const Argument *)(const void *)frame->arguments;
}

// Counts lines that an expansion reads. False if that passes the limit, which stops the unit.
bool frame_charge(struct Unit *unit, uint64_t lines);

// The current place, in a form that lasts as long as the unit.
Location location_keep(struct Unit *unit);
// The same without its expansions. It takes no memory, and lasts only until the next statement.
Location location_peek(struct Unit *unit);

// Adds a source with a copy of the text.
Source *source_add(struct Unit *unit, const char *path, const char *text, size_t size);
// Adds a source with all that an open file holds. NULL, with errno set, if it cannot be read.
Source *source_read(struct Unit *unit, const char *path, int descriptor);
// What a file is, and the mend, if its first bytes show that it is no source; or NULL.
const char *source_misfit(const char *text, size_t size);
// The newest source of that path, or NULL.
Source *source_find(const struct Unit *unit, const char *path);
// The start of a line, counted from 1; NULL if there is no such line.
const char *source_line(Source *source, uint32_t line);
// Has the lines from `from` on count from `line` of another file.
void source_mark(struct Unit *unit, Source *source, uint32_t from, const char *path, size_t length, uint32_t line);
// The path by which a line is known, and its number there.
const char *source_origin(const Source *source, uint32_t *line);
void source_free(Source *source);

#endif
