// The state of the wait analysis at one point in the code: the registers that outstanding operations have yet to write
// or read. It is a Buffer of PendingAccess, sorted by register. Of accesses that differ only in age, the youngest
// stays.
#ifndef TIDEASM_CHECK_PENDING_H
#define TIDEASM_CHECK_PENDING_H

#include "check/waits.h"

enum { FINISHED = UINT8_MAX }; // as an age

// The outcome of a comparison of scalars, for as long as they keep their values.
typedef struct Fact {
    uint32_t node : 31;
    uint32_t is_true : 1;
} Fact;

// A kernel often skips some loads on a condition, and later, on the same one, the waits that count on them. So a
// pending access records one fact, and the greater age that it has on the paths where that fact is false.
typedef struct PendingAccess {
    uint16_t first;
    uint8_t count, halves, queue, path;
    bool is_source, is_doubtful;
    uint8_t lds_block;                 // of memory, whose `halves` are its role in that block
    uint8_t witnessed[MOST_WITNESSES]; // how many operations have joined each of those queues since
    uint8_t age;                       // how many operations are sure to finish after it
    uint8_t other_age;                 // the same where `fact` is false; if that is no greater, there is no fact
    Fact fact;
    uint32_t cause; // the node that issued it
} PendingAccess;

static inline PendingAccess *pending_in(const Buffer *state) {
    return (PendingAccess *)(void *)state->data;
}

static inline uint32_t pending_count(const Buffer *state) {
    return (uint32_t)(state->size / sizeof(PendingAccess));
}

static inline bool pending_has_fact(const PendingAccess *pending) {
    return pending->other_age > pending->age;
}

void pending_add(Buffer *state, PendingAccess pending);
void pending_wait(Buffer *state, const WaitQueue *queues, const Wait *wait);
// Whether a wait ends an access by way of its queue's witnesses.
bool pending_is_witnessed(const PendingAccess *pending, const WaitQueue *queues, const Wait *wait);
// Empties the queues that have these bits.
void pending_end(Buffer *state, uint32_t ended);
// Another operation has joined a queue.
void pending_age(Buffer *state, const WaitQueue *queues, unsigned queue);

// Narrows the state to the paths on which the fact is true.
void pending_assume(Buffer *state, const Code *code, Fact fact);
// Drops the facts about registers that are being written.
void pending_forget(Buffer *state, const Code *code, RegisterAccess written);

// Sets `joined` to the state where two paths meet, and says whether that is more than `old`.
bool pending_join(Buffer *joined, const Code *code, const PendingAccess *old, uint32_t old_count, const Buffer *state);

#endif
