// The dependence graph that the scheduler works on. It finds the edges for registers, and is given all others.
#ifndef TIDEASM_TIMING_GRAPH_H
#define TIDEASM_TIMING_GRAPH_H

#include "timing/model.h"

typedef struct TaskEdge {
    struct Task *from, *to;
    struct TaskEdge *next_out, *next_in;
    bool needs_result; // of `from`, and not only its issue
    uint16_t slack;    // it takes that so many cycles after its own issue
    uint16_t states;   // the wait states that must lie between the two
} TaskEdge;

// An item of a stream.
typedef struct Task {
    TimedStep step; // a label has no op
    const Form *form;
    bool is_fence;           // nothing moves past it
    bool is_awaited;         // another task needs a register that it writes
    bool owns_scc, owns_vcc; // its write of that flag leaves the value for later readers as it is
    TaskEdge *ins, *outs;
    uint32_t rank; // its place in the order that the scheduler starts from
} Task;

// The cells of a virtual range.
typedef struct TaskValue {
    uint32_t first_cell;
    uint16_t count, file;
} TaskValue;

typedef struct TaskGraph {
    Arena *arena;
    const Target *target;
    Task *tasks;
    TaskValue *values;
    size_t count, value_count, cells;
} TaskGraph;

// Keeps each read after the write that it sees, and each write after the earlier uses of its register.
void tasks_link_registers(TaskGraph *graph);

// Lets no access go ahead of one on its counter whose result no task awaits, as a later wait may count on their order.
// Returns whether `order` keeps to that already.
bool tasks_keep_counts(TaskGraph *graph, Task *const *order);

// Keeps a task after an earlier one.
void tasks_order(TaskGraph *graph, Task *from, Task *to);

// Asks for wait states on each edge between instructions of these forms.
void tasks_keep_apart(TaskGraph *graph, const Form *first, const Form *second, unsigned states);

#endif
