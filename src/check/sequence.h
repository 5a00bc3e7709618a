// Hazards on scalar registers that last until a certain instruction ends them, however far away that is.
//
// A rule has up to three steps: one instruction primes a register, a first makes it pending, and a second meets it.
#ifndef TIDEASM_CHECK_SEQUENCE_H
#define TIDEASM_CHECK_SEQUENCE_H

#include "check/code.h"

enum { MOST_SEQUENCE_RULES = 8 };

// In place of a bit for an access: the instruction counts for all registers.
#define EVERY_REGISTER (UINT32_C(1) << 31)

// What one class of instruction is to one rule. Each member has a bit for each access that is meant.
typedef struct SequenceRole {
    uint32_t primes, unprimes;
    uint32_t first, second;
    uint32_t ends; // they are pending no longer
} SequenceRole;

typedef struct SequenceRule {
    const SequenceRole *roles; // by class
    bool needs_priming;
    bool primes_pairs; // priming covers each aligned pair that it touches, and counts for the same instruction's write
    bool is_primed_by_caller; // all registers are primed where code starts that goes on to a return
    unsigned unpriming_run;   // so many instructions that unprime must stand in a row, if that is over 1
} SequenceRule;

typedef struct SequenceSearch {
    const SequenceRule *rules; // which all have the same fix-it
    unsigned rule_count;
    // `shared` is the lowest register that the two nodes have in common.
    void (*report)(void *context, unsigned rule, uint32_t first, uint32_t second, unsigned shared);
    void *context;
    Buffer *scratch; // four empty ones
} SequenceSearch;

// Reports each second that meets a pending register on some path. It goes on as if the fix-it had been applied.
void sequences_find(const Code *code, const SequenceSearch *search);

#endif
