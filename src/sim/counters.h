// A wave's counters as it runs, and the registers for which its loads are not known to have landed.
//
// Each operation takes the next ticket of its queue. A wait shows that those up to some ticket have finished: in an
// ordered queue all but the last N, and in another all of them, if N is 0.
#ifndef TIDEASM_SIM_COUNTERS_H
#define TIDEASM_SIM_COUNTERS_H

#include "sim/op.h"

// By the Event that names a queue. They keep rising from one workgroup to the next.
typedef struct Tickets {
    uint64_t of[EVENT_COUNT];
} Tickets;

// Registers are numbered as a wave has its SGPRs, then SCC, and then as it has its VGPRs.
enum { TRACKED_SCC = SCALAR_CODES, TRACKED_VECTORS = SCALAR_CODES + 64 };
enum { TRACKED_WORDS = (TRACKED_VECTORS + VECTOR_REGISTERS) / 64, MOST_INDEXED = 8 };

typedef struct Counters {
    Tickets issued, finished;
    struct Load *loads; // some may have finished
    unsigned load_count, load_room;
    uint64_t loaded[TRACKED_WORDS]; // a bit for each register of those
    struct Indexed {
        unsigned first, offset;
    } indexed[MOST_INDEXED]; // the operands of the running instruction to whose numbers M0 is added
    unsigned indexed_count;
} Counters;

// What the instruction waits for, uses and leaves outstanding.
const struct Footprint *counters_prepare(const Draft *draft);

// Forgets what the last workgroup left outstanding.
void counters_restart(Counters *counters);

// Runs the wave's op, and fails if it uses a register too early or races in the LDS.
void counters_run(Wave *wave);

// Names the operation with this ticket, and the wait for it, as the cause of the fault that follows.
void counters_blame(const Wave *wave, const Op *op, Event queue, uint64_t ticket);

static inline unsigned tracked_number(const Arg *arg) {
    return arg->index + (arg->kind == ARG_VECTOR ? TRACKED_VECTORS : 0);
}

// The running instruction reaches the registers `offset` after those that it names.
static inline void counters_note_index(const Wave *wave, const Arg *named, uint32_t offset) {
    Counters *counters = wave->counters;
    if (counters && counters->indexed_count < MOST_INDEXED)
        counters->indexed[counters->indexed_count++] = (struct Indexed){tracked_number(named), offset};
}

#endif
