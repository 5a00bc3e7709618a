// Finds registers that are used while an operation on them is outstanding. lua/tideasm/check/waits.lua gives the rules.
//
// A counter counts the operations of one or more queues. Those of an ordered queue finish in the order of their issue,
// so one with N others behind it has finished once the counter is at most N, whatever the other queues hold. One of an
// unordered queue is known to have finished only at 0.
#ifndef TIDEASM_CHECK_WAITS_H
#define TIDEASM_CHECK_WAITS_H

#include "check/code.h"

enum { MOST_COUNTERS = 8, MOST_QUEUES = 16, MOST_TICKETS = 3, NO_WAIT = UINT8_MAX };

// Memory is followed as registers are, under numbers past theirs. Lua says what each of these stands for.
enum { CODE_MEMORY = CODE_ACC + 256, MOST_MEMORIES = 2 };

// For each counter, the count to wait for, or NO_WAIT.
typedef struct Wait {
    uint8_t counts[MOST_COUNTERS];
} Wait;

typedef struct Queue {
    uint8_t counter;
    uint8_t limit; // the counter's greatest value: the hardware issues nothing that would take it further
    bool is_ordered;
} Queue;

// An operation's place in a queue.
typedef struct Ticket {
    uint32_t uses;    // a bit for each that it holds until it finishes
    uint8_t memories; // the same for memory
    uint8_t queue;
    uint8_t path; // results that come by the same path, other than 0, reach their registers in order
    bool is_lock; // it has yet to read the registers, not to write them
} Ticket;

typedef enum Maybe { MAYBE_UNSAID, MAYBE_NO, MAYBE_YES } Maybe;

// What a Kind means to this analysis.
typedef struct WaitKind {
    uint8_t reads[MOST_USES], writes[MOST_USES]; // of each use: 1 for the low halves, 2 for the high ones
    Wait wait;                                   // before it starts
    uint8_t memories;                            // a bit for each that nothing may hold when it starts
    Ticket tickets[MOST_TICKETS];
    uint8_t ticket_count;
    Maybe is_banked;   // from here on, so that a VGPR's number does not say which it is
    Maybe is_taken_if; // the value of SCC on which it branches
    bool waits;
    bool may_use_all; // it may reach any register, itself or in the code that it jumps to
    bool compares;    // it sets SCC from its operands alone
} WaitKind;

typedef struct WaitRules {
    Queue queues[MOST_QUEUES];
    const WaitKind *kinds;
    bool is_wary; // where there are too many paths to follow, wait for everything rather than leave some out
} WaitRules;

// A wait that is missing before a step. `cause` is the step that holds the registers.
typedef struct MissingWait {
    uint32_t step, cause;
    Access access; // the registers, and what the step does to them too early
    bool is_lock;
    bool is_precaution; // the step need not use the registers
    Wait wait;
} MissingWait;

enum { WAITS_SCRATCH = 6 };

static inline Wait wait_for_nothing(void) {
    Wait wait;
    memset(&wait, NO_WAIT, sizeof wait);
    return wait;
}

// Adds to `found` a MissingWait for each step that needs one, given that all the others are put in. It works in
// WAITS_SCRATCH buffers.
void waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found);

#endif
