// Where each VGPR, SGPR and flag of a captured stream holds something that is still needed.
//
// Time counts in slots: the instruction at position p reads in slot 2p, and writes in slot 2p + 1. Each register is
// followed alone, through the blocks in which it is live, so the work does not grow with the number of registers.
#ifndef TIDEASM_CHECK_LIVENESS_H
#define TIDEASM_CHECK_LIVENESS_H

#include "check/lanes.h"
#include "unit/virtual.h"

// What an instruction does with a register.
typedef enum TouchBit {
    TOUCH_READS = 1 << 0,
    TOUCH_WRITES = 1 << 1,
    TOUCH_KILLS = 1 << 2, // the lanes that are on keep nothing
    TOUCH_EARLY = 1 << 3, // the write may come before the reads
    TOUCH_LOW = 1 << 4,   // it writes just that half
    TOUCH_HIGH = 1 << 5,
} TouchBit;

typedef struct Touch {
    uint32_t position;
    uint32_t next;   // of the same register, or NOWHERE
    uint8_t how;     // of TouchBit
    uint8_t lingers; // for so many further instructions the hardware may use the register
} Touch;

// From one slot to another, both included.
typedef struct LiveSpan {
    uint32_t from, to;
} LiveSpan;

typedef struct SpanList {
    uint32_t first, count; // in the Liveness's `spans`
} SpanList;

// One register.
typedef struct RegisterTrack {
    Register reg;
    uint32_t first_touch, last_touch; // NOWHERE if there is none
    SpanList spans;                   // in order, and apart
    SpanList in_flight;               // where it is dead, but a write would have to wait
    bool is_read_across;              // by other lanes
} RegisterTrack;

// A virtual range.
typedef struct LiveValue {
    Register reg;
    uint32_t first_track; // it has one for each register
    uint8_t starts;       // as in a UseEffect, for all its uses
    bool is_users;        // an instruction with no mark names it
} LiveValue;

// The tracks of real registers come first, by file and number, and then those of the flags.
enum { TRACK_VCC = 2 * VGPRS_IN_BANK, TRACK_SCC = TRACK_VCC + 2, FIRST_VIRTUAL_TRACK };

// The first fault that makes an allocation impossible.
typedef struct LiveFault {
    enum { FAULT_NONE, FAULT_UNWRITTEN, FAULT_MISALIGNED } kind;
    uint32_t position;
    Register reg;
} LiveFault;

// A failed allocation unwinds the stack, so a Liveness must be owned by something that frees it then.
typedef struct Liveness {
    StreamGraph graph;
    Buffer tracks, values, touches, spans;
    Buffer lookup;      // a hash table of one more than each value, by its first register
    Buffer exec_writes; // the positions of the user's
    Buffer flag_writes; // for each flag that the library overwrites, the position and then the track
    Buffer states;      // of the blocks, for the register that is being followed
    Buffer bitmaps;     // for placement.c
    bool is_indexed;    // some register is reached by an index
    bool is_crowded;    // so much is live that the rest was left out
    LiveFault fault;
} Liveness;

BUFFER_ARRAY(Liveness, live, RegisterTrack, tracks)
BUFFER_ARRAY(Liveness, live, LiveValue, values)
BUFFER_ARRAY(Liveness, live, Touch, touches)
BUFFER_ARRAY(Liveness, live, LiveSpan, spans)

void live_init(Liveness *live, Heap *heap);
void live_free(Liveness *live);
// Adds an encoded instruction, or with none a label. `target` is as in a StreamItem.
void live_add(Liveness *live, const struct Unit *unit, const Inst *inst, unsigned mark, uint32_t target);
void live_solve(Liveness *live);

// Whether registers may be used in ways that the stream does not show.
static inline bool live_is_opaque(const Liveness *live) {
    return live->graph.is_opaque || live->is_indexed;
}

// NULL unless the stream names that virtual range.
LiveValue *live_value(const Liveness *live, Register whole);
// That of a single register, or NULL if it is none that is followed.
RegisterTrack *live_track(const Liveness *live, const struct Unit *unit, Register reg);
// Whether one span has both slots.
bool live_covers(const Liveness *live, const RegisterTrack *track, uint32_t from, uint32_t to);
// Whether the library overwrites VCC or SCC where the user's value is live.
bool live_loses_flag(const Liveness *live);

// For the parts of this module.
void spans_find(Liveness *live, RegisterTrack *track);
void in_flight_find(Liveness *live);

#endif
