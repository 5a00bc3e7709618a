// Echoes: the code of instructions that a long source has had already, by their text. Over half the lines of compiler
// output and of unrolled loops repeat an earlier one, and finding it costs a fraction of assembling it.
//
// A line is kept only if nothing but its text and the target decided its code: it named no symbol and drew no warning.
#ifndef TIDEASM_UNIT_ECHO_H
#define TIDEASM_UNIT_ECHO_H

#include "isa/inst.h"

struct Unit;

typedef struct Echo {
    const char *text; // in a source, up to its line's end; NULL for an empty entry
    uint16_t check;   // more bits of its hash
    uint8_t length, size;
    uint8_t code[4 * INST_MAX_WORDS];
} Echo;

typedef struct Echoes {
    Echo *entries;
    uint32_t mask, count;
    uint32_t tries, hits; // since they were last weighed
    uint32_t rest;        // how many lines to let pass, after too few hits
} Echoes;

// A line's place in the table, between echo_find and echo_keep.
typedef struct EchoKey {
    Echo *entry; // NULL if the line is not to be kept
    const char *text;
    uint16_t check;
    uint8_t length;
    uint64_t outside; // what echo_keep must find unchanged
} EchoKey;

// The code of the instruction that starts at `text`, in the statement in hand; or NULL, with `key` set for echo_keep.
const Echo *echo_find(struct Unit *unit, const char *text, EchoKey *key);
// Offers the instruction that has just been emitted from that text.
void echo_keep(struct Unit *unit, const EchoKey *key, const Inst *inst);

#endif
