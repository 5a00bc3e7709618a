// The registers of one file that a graph's values take, while the scheduler moves tasks ahead of their ranks.
//
// A value counts from its first task to its last, or to the end if that writes it. One that is read first counts
// throughout. A task may go ahead only if the rest can still follow in the order of their ranks, within the limit.
#ifndef TIDEASM_TIMING_PRESSURE_H
#define TIDEASM_TIMING_PRESSURE_H

#include "timing/graph.h"

typedef struct Pressure {
    struct ValueLife **lives;  // by cell, from REAL_CELLS on; NULL for those of another file
    struct PressureNode *tree; // a segment tree over the ranks
    uint32_t leaves;
    int64_t peak, limit; // in the order of the ranks; and what is allowed
} Pressure;

// `order` has the tasks by their ranks.
Pressure pressure_new(const TaskGraph *graph, Task *const *order, RegisterFile file);

// Whether the task writes a value that the graph makes.
bool pressure_rises(const Pressure *pressure, const Task *task);
// Whether it reads a value that the stream both makes and is done with.
bool pressure_consumes(const Pressure *pressure, const Task *task);

// `front` is the lowest rank that has not been taken.
bool pressure_allows(const Pressure *pressure, const Task *task, uint32_t front);
void pressure_take(Pressure *pressure, const Task *task, uint32_t front);

#endif
