// A reading of an instruction's words as one form. The parts of the decoder share it.
//
// A reading only has to say what the fields hold. It checks no rule, and no bit that the form fixes, since it counts
// only if the encoder makes the same bytes from it.
#ifndef TIDEASM_ISA_DECODE_H
#define TIDEASM_ISA_DECODE_H

#include "isa/field.h"

typedef struct Reading {
    const Target *target;
    const uint8_t *bytes;
    size_t size;                    // of the bytes that there are, up to the longest instruction
    uint32_t words[INST_MAX_WORDS]; // the same, and zeros after them
    Inst *inst;
    const Shape *shape;
    uint32_t literals; // a bit for each of the operands of `inst` that is the literal
    bool is_wide;      // that literal has 64 bits
    uint32_t guesses;  // a bit for each doubt, with the answer to try
    unsigned doubts;   // that have come up so far
} Reading;

// Answers a question that the bits at hand leave open. The form is read again with every combination of answers, from
// all false on.
static inline bool reading_guess(Reading *r) {
    return r->guesses >> r->doubts++ & 1;
}

// Adds the operand that a slot holds to the instruction. False if its field names nothing.
bool decode_operand(Reading *r, const Slot *slot);

#endif
