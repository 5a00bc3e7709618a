// Echoes: the code of instructions that a long source has had already, by their text. Over half the lines of compiler
// output and of unrolled loops repeat an earlier one, and finding it costs a fraction of assembling it.
//
// A line is kept only if nothing but its text and the target decided its code: it named no symbol and drew no warning.
#ifndef TIDEASM_UNIT_ECHO_H
#define TIDEASM_UNIT_ECHO_H

#include "unit/predefined.h"

typedef struct Echo {
    const char *text; // in a source, up to its line's end; NULL for an empty entry
    uint16_t check;   // more bits of its hash
    uint8_t length, size;
    Extent extent;
    uint8_t code[16]; // which makes half a cache line of it; the few longer instructions are not kept
} Echo;

// The text from some place up to its line's end.
typedef struct EchoLine {
    const char *text;
    uint64_t hash;
    size_t length; // 0 if such a line is never kept
} EchoLine;

typedef struct Echoes {
    EchoLine next; // the line after the last one sought, whose entry is on its way into the cache
    Echo *entries;
    uint32_t mask, count;
    uint32_t tries, hits; // since they were last weighed
    uint32_t rest;        // how many lines to let pass, after too few hits
} Echoes;

// A line's place in the table, between echo_find and echo_keep.
typedef struct EchoKey {
    Echo *entry; // NULL if the line is not to be kept
    EchoLine line;
    uint64_t outside; // what echo_keep must find unchanged, but for the search for the mnemonic
} EchoKey;

// The code of the statement in hand, which starts at `text`; or NULL, with `key` set for echo_keep.
const Echo *echo_find(struct Unit *unit, const char *text, EchoKey *key);
// Offers the instruction that has just been emitted, which ended at `end`.
void echo_keep(struct Unit *unit, const EchoKey *key, const char *end, const Inst *inst);
// For when a mnemonic becomes the name of a macro.
void echo_forget(struct Unit *unit);

#endif
