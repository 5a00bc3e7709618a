// The time of a list of instructions that is not run. Nothing is known of its addresses, so the LDS has no conflicts,
// and the lanes of an access to memory lie side by side.
#ifndef TIDEASM_TIMING_ESTIMATE_H
#define TIDEASM_TIMING_ESTIMATE_H

#include "timing/model.h"

typedef struct StepList {
    TimedStep *steps; // each with an op of its own
    size_t count;
} StepList;

// What the waves of a compute unit do.
typedef struct Round {
    StepList own;
    StepList other;       // of the second half of a workgroup's waves, with as many barriers; empty if it does the same
    unsigned lead;        // the barriers of its round that this half has passed when the first begins one
    size_t cells;         // one past the last that an op names
    unsigned waves;       // on each SIMD; whole workgroups come as near to that as they can
    unsigned groups;      // in place of `waves`, unless it is 0
    unsigned group_waves; // 0 for one on each SIMD
    bool runs_once;       // from an idle compute unit until the last result is there, and not as a loop's round
    bool is_summary;      // no tallies are wanted but the issue and the stalls in all
} Round;

typedef struct Estimate {
    TimingTotals totals; // of all waves over `rounds` rounds. So are the tallies of the ops in `own`.
    uint64_t rounds;
    unsigned waves, simds; // of the compute unit
} Estimate;

// The step of an encoded instruction, on a target that has a model.
TimedStep estimate_step(Arena *arena, const Target *target, const Inst *inst);

Estimate estimate_round(Arena *arena, const Target *target, const Round *round);

// Gives neighbours that are always written together one cell, which saves time and changes no result. The round
// must have no `other`.
void estimate_merge_cells(Arena *arena, Round *round);

#endif
