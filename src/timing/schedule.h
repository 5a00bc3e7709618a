// A list scheduler, for a wave that has its SIMD to itself and shares the LDS and memory with one on each other SIMD.
#ifndef TIDEASM_TIMING_SCHEDULE_H
#define TIDEASM_TIMING_SCHEDULE_H

#include "timing/graph.h"

enum { BUDGET_FILES = 2 }; // FILE_SGPR and FILE_VGPR

typedef struct RegisterBudget {
    // Gives how many registers of a file the values may take at once. They take `peak` in the order of the stream.
    int64_t (*limit)(void *context, RegisterFile file, int64_t peak);
    void *context;
    int64_t needed[BUDGET_FILES]; // is set to what they take in the order that the scheduler starts from
} RegisterBudget;

typedef struct Schedule {
    Task **order;
    uint64_t cycles; // until the last has issued and all engines are free, by the scheduler's own rough clock
} Schedule;

// It keeps to the limits, unless `needed` is above them.
Schedule schedule_tasks(TaskGraph *graph, RegisterBudget *budget);

// What a VALU instruction must wait for, in the terms of s_delay_alu. Each is 0 if there is no such wait.
typedef struct AluDelay {
    uint8_t valu, trans; // for the result of the instruction of that kind so many back
    uint8_t salu;        // for so many cycles
} AluDelay;

// One for each task, in the order of the stream. It needs no edges.
AluDelay *schedule_delays(const TaskGraph *graph);

#endif
