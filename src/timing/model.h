// The model of one compute unit. It is given what each wave does, and works out when: waves take the engines in the
// order in which they become ready, and an access lands after its engine's work and a fixed latency.
#ifndef TIDEASM_TIMING_MODEL_H
#define TIDEASM_TIMING_MODEL_H

#include "timing/op.h"

// One execution of an instruction. Zeros after `op` stand for an access with no conflict, and a branch not taken.
typedef struct TimedStep {
    TimedOp *op;
    uint16_t conflicts; // the cycles that the LDS loses to them
    uint16_t lines;     // of the cache, that it touches
    uint8_t unaligned;  // the cycles that the LDS loses to addresses that are not aligned
    bool is_taken;
    bool goes_to_lds; // a flat access does
} TimedStep;

// What one wave does: these steps, so many times over, and then any further trace.
typedef struct WaveTrace {
    const TimedStep *steps;
    size_t count;
    uint64_t rounds;
    const struct WaveTrace *then; // NULL, or one that has steps
} WaveTrace;

typedef struct Issue {
    const TimedStep *step;
    unsigned slot, wave, simd; // the place of the workgroup, the wave's number in that, and where it runs
    uint64_t ready, start;     // when the wave had finished its last instruction, and when it issued this one
    uint64_t end, done;        // when it can go on, and when the result is there
    uint64_t taken, busy;      // when its engine began on it, and for how long; `busy` is 0 for the VALU and for none
    Stall stall;               // what held it longest, if `start` is after `ready`
} Issue;

typedef struct Workload {
    unsigned slots; // how many workgroups are resident at once
    unsigned waves; // of each
    size_t cells;   // one past the last that an op names
    // Each slot gets one workgroup, whose traces have no `then`; and only cycles, work and stalls are wanted, in all.
    bool may_skip;
    // With that, the caller may only want what the last `span` rounds add. If the steady state shows it, the run ends
    // early, and `span_start` is set to what must be taken from its totals.
    uint64_t span;
    struct TimingTotals *span_start;
    void *context;
    // Gives the traces of the next workgroup, one for each wave, which must last until that slot is asked for again.
    // False if there is none.
    bool (*next_group)(void *context, unsigned slot, WaveTrace *traces);
    void (*on_issue)(void *context, const Issue *issue); // may be NULL
} Workload;

typedef struct TimingTotals {
    uint64_t cycles;
    uint64_t busy[ENGINE_COUNT];    // the cycles of work, over all engines of that kind
    unsigned engines[ENGINE_COUNT]; // how many of them there are for the SIMDs that got a wave
    OpTally all;                    // the sum over the instructions
} TimingTotals;

// Runs all workgroups, on a target that has a model, and adds to each op's tally.
TimingTotals timing_run(Arena *arena, const Target *target, const Workload *workload);

// From 0 to 1.
double timing_share(const TimingTotals *totals, Engine engine);

// What limits the speed: an engine that is busy most of the time; or else "issue", or the stall that costs waves most.
const char *timing_bound(const TimingTotals *totals);

#endif
