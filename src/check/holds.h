// The state of the analysis of waits at one place: which registers the outstanding operations hold. It is a Buffer of
// Holds, sorted by their registers, with one for all operations that differ only in their age.
#ifndef TIDEASM_CHECK_HOLDS_H
#define TIDEASM_CHECK_HOLDS_H

#include "check/waits.h"

enum { FINISHED = UINT8_MAX }; // as an age

// The outcome of a comparison of scalars, for as long as they keep their values.
typedef struct Fact {
    uint32_t step : 31;
    uint32_t is_true : 1;
} Fact;

// A kernel often skips some loads on a condition, and later, on the same one, the waits that count on them. So a hold
// remembers one fact without which it is older.
typedef struct Hold {
    uint16_t first;
    uint8_t count, halves, queue, path;
    bool is_lock;
    uint8_t age;       // how many operations are sure to finish after it
    uint8_t other_age; // the same where `fact` is false; if that is no greater, there is no fact
    Fact fact;
    uint32_t cause;
} Hold;

static inline Hold *holds_in(const Buffer *holds) {
    return (Hold *)(void *)holds->data;
}

static inline uint32_t holds_count(const Buffer *holds) {
    return (uint32_t)(holds->size / sizeof(Hold));
}

static inline bool accesses_overlap(Access a, Access b) {
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

void holds_add(Buffer *holds, Hold hold);
void holds_wait(Buffer *holds, const Queue *queues, const Wait *wait);
// Another operation has joined an ordered queue.
void holds_age(Buffer *holds, const Queue *queues, unsigned queue);

// Control has taken a way that it takes only if the fact is true.
void holds_assume(Buffer *holds, const Code *code, Fact fact);
// Drops the facts about registers that are being written.
void holds_forget(Buffer *holds, const Code *code, Access written);

// Sets `joined` to the state where two paths meet, and says whether that is more than `old`.
bool holds_join(Buffer *joined, const Code *code, const Hold *old, uint32_t old_count, const Buffer *holds);

#endif
