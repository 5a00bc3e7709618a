// What other waves may do in the LDS between one barrier and the next. An access that is outstanding when its wave
// arrives at a barrier need not be waited for there unless it conflicts with that.
#ifndef TIDEASM_CHECK_BARRIERS_H
#define TIDEASM_CHECK_BARRIERS_H

#include "check/waits.h"

// A bit for each block of the LDS.
typedef struct LdsUse {
    uint64_t reads, writes;
} LdsUse;

static inline LdsUse lds_use_of(unsigned lds_block, unsigned role) {
    uint64_t blocks = lds_block ? UINT64_C(1) << (lds_block - 1) : UINT64_MAX;
    return (LdsUse){role & ROLE_READ ? blocks : 0, role & ROLE_WRITE ? blocks : 0};
}

static inline bool lds_uses_conflict(LdsUse a, LdsUse b) {
    return a.writes & (b.reads | b.writes) || a.reads & b.writes;
}

// A phase is a set of nodes at which the waves of a workgroup may be at one time. Each node has an entry, and that of
// the root stands for the set.
typedef struct Phase {
    uint32_t parent;
    uint32_t next;                  // a node of the phase that follows its barriers, or NO_NODE
    uint32_t first_exit, last_exit; // the nodes by which it is left lie between these
    uint32_t loop;                  // of a node that departs from the first barrier after a loop: that loop's branch
    LdsUse ahead;                   // what a wave may do from the node up to its next barrier
    LdsUse after;                   // what the waves may do from the barrier at which the node arrives up to the next
} Phase;

// The entries, which it keeps in `buffer`; NULL if no node arrives at a barrier.
const Phase *phases_find(const Code *code, const WaitEffects *effects, Buffer *buffer);

#endif
