// TimedOp: what the model of a compute unit needs of one instruction, and what it has found out about it.
#ifndef TIDEASM_TIMING_OP_H
#define TIDEASM_TIMING_OP_H

#include "base/arena.h"
#include "timing/interlock.h"

// Why a wave could not issue. The first five wait for their engine, and the next three for a result or a counter.
// clang-format off
#define EACH_STALL(X)                                                                                                  \
    X(salu, "salu") X(valu, "valu") X(matrix, "matrix") X(lds, "lds") X(memory, "memory")                              \
    X(dependence, "dependence") X(lds_latency, "lds latency") X(memory_latency, "memory latency") X(barrier, "barrier")
// clang-format on
#define DECLARE_STALL(name, text) STALL_##name,
typedef enum Stall { EACH_STALL(DECLARE_STALL) STALL_COUNT } Stall;

extern const char *const timing_engine_names[ENGINE_COUNT], *const timing_stall_names[STALL_COUNT];

static inline uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// Each register has a cell, which holds when its value is ready. A virtual register's is REAL_CELLS plus its index, and
// whoever makes such ops may number those more densely.
enum { REAL_CELLS = 1024 };

typedef struct CellRange {
    uint32_t first;
    uint16_t count;
    uint16_t slack; // it is read so many cycles after the issue
} CellRange;

CellRange timing_cells(Register reg);

// The sorts of instruction that must keep a distance from earlier ones of their wave; see TimingModel.
typedef enum Lag { LAG_none, LAG_scalar, LAG_access, LAG_branch, LAG_COUNT } Lag;

typedef struct OpTally {
    uint64_t hits, issue; // how often it issued, and the cycles that this took
    uint64_t stalls[STALL_COUNT];
    uint64_t conflicts; // the cycles that the LDS lost to them
    uint64_t unaligned; // and to addresses that are not aligned
    uint64_t lines;     // of the cache
} OpTally;

typedef struct TimedOp {
    Timing timing;
    uint8_t read_count, write_count;
    bool arrives, departs;       // at a barrier, and from it
    bool has_waits;              // some of `waits` is not NOT_AWAITED
    uint16_t counters;           // a bit for each Counter that it raises
    int8_t waits[COUNTER_COUNT]; // as in Semantics
    uint8_t lag;                 // its own Lag
    uint8_t lags[LAG_COUNT];     // the distance that each sort keeps from it
    Interlocks locks;
    CellRange *ranges; // those that it reads, and then those that it writes
    OpTally tally;
    void *owner; // for whoever made it
} TimedOp;

// That of an encoded instruction, on a target that has a model.
TimedOp *timed_op_new(Arena *arena, const Target *target, const Inst *inst);

#endif
