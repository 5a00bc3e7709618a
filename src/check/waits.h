// Finds registers that are used while an operation on them is outstanding. lua/tideasm/check/waits.lua gives the rules.
//
// A counter counts the operations of one or more queues. Those of an ordered queue finish in the order of their issue,
// so one with N others behind it has finished once the counter is at most N, whatever is in the other queues. One of an
// unordered queue is known to have finished only at 0.
#ifndef TIDEASM_CHECK_WAITS_H
#define TIDEASM_CHECK_WAITS_H

#include "check/code.h"

enum { MOST_COUNTERS = 8, MOST_QUEUES = 24, MOST_EVENTS = 3, MOST_WITNESSES = 2, NO_WAIT = UINT8_MAX };

// Memory is followed as registers are, under numbers past theirs. Lua says what each of these stands for.
enum { CODE_MEMORY = CODE_AGPR + 256, MOST_MEMORIES = 8 };
enum { LDS_MEMORIES = 3 }; // the first are accesses to the LDS, and only they have a block and a role

// For each counter, the count to wait for, or NO_WAIT.
typedef struct Wait {
    uint8_t counts[MOST_COUNTERS];
} Wait;

typedef struct WaitQueue {
    uint8_t counter;
    uint8_t limit; // the counter's greatest value: the hardware issues nothing that would take it further
    bool is_ordered;
    // One more than each queue whose operations, once finished, show that this one's are too, up to their own.
    uint8_t witnesses[MOST_WITNESSES];
} WaitQueue;

// What an instruction adds to a queue.
typedef struct WaitEvent {
    uint32_t uses;    // a bit for each use that stays pending until the event finishes
    uint8_t memories; // the same for memory
    uint8_t queue;
    uint8_t path;     // results that come by the same path, other than 0, reach their registers in order
    bool is_source;   // it has yet to read the registers, not to write them
    bool is_doubtful; // it may write nothing, so it is waited for only where another operation is
} WaitEvent;

typedef enum Tristate { TRISTATE_UNSET, TRISTATE_NO, TRISTATE_YES } Tristate;

// What the instructions of one class do, as far as waits are concerned.
typedef struct WaitEffects {
    uint8_t reads[MOST_USES], writes[MOST_USES]; // of each use: 1 for the low halves, 2 for the high ones
    Wait wait;                                   // before it starts
    uint8_t memories;                            // a bit for each that must have no pending access when it starts
    uint8_t lds_role; // a Role: what it does in its block of the LDS. Two accesses need an order only if one writes.
    uint32_t masked;  // a bit for each use of which only those registers take part that have a bit in M0
    uint32_t m0;      // the constant that it puts there, if `sets_m0`
    uint32_t scalar_results; // a bit for each use that writes a scalar register
    uint32_t ends;           // a bit for each queue that is empty after it
    uint8_t interlock;       // one more than the counter for which the hardware makes it wait as it needs
    WaitEvent events[MOST_EVENTS];
    uint8_t event_count;
    Tristate is_taken_if; // the value of SCC on which it branches
    bool waits, sets_m0;
    bool arrives, departs; // at a barrier of the whole workgroup, and from it once all waves have arrived
    bool may_use_all;      // it may reach any register, itself or in the code that it jumps to
    bool compares;         // it sets SCC from its operands alone
    bool is_plain;         // it only reads and writes its registers
} WaitEffects;

typedef struct WaitRules {
    WaitQueue queues[MOST_QUEUES];
    const WaitEffects *effects; // by class
    const Wait *given;          // by node, the waits that are taken to stand before it; or NULL
    bool is_cautious;           // all of a masked use takes part if M0 is not known
    // Where there are too many paths to follow, wait for everything rather than leave some out. A VGPR in an unknown
    // bank may be any, and a barrier waits for an access to an unknown block whatever follows.
    bool is_conservative;
} WaitRules;

// A wait that is missing before a node. `cause` is the node whose access is pending.
typedef struct MissingWait {
    uint32_t node, cause;
    RegisterAccess access; // the registers, and what the node does to them too early
    bool is_source;
    bool is_precaution; // the node need not use the registers
    Wait wait;
} MissingWait;

enum { WAITS_SCRATCH = 7 };

static inline Wait wait_for_nothing(void) {
    Wait wait;
    memset(&wait, NO_WAIT, sizeof wait);
    return wait;
}

// Adds to `found` a MissingWait for each node that needs one, given that all the others are put in. It works in
// WAITS_SCRATCH buffers. Returns the node at which it began to leave paths out, or NO_NODE.
uint32_t waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found);

#endif
