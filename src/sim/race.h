// Races in the LDS: two waves touch a byte, one changes it, and no barrier that the first access has finished before
// lies between them. Atomics do not race with each other.
//
// A wave knows of each wave and queue the last ticket that has finished, and barriers hand that knowledge on. So only
// the program decides whether two accesses are ordered, and not the turns that the waves get.
#ifndef TIDEASM_SIM_RACE_H
#define TIDEASM_SIM_RACE_H

#include "sim/counters.h"

// Bytes of the LDS that the running instruction has found.
typedef struct LdsTouch {
    uint32_t address, size;
    int16_t lane;
    uint8_t direction;
    bool is_blind; // an arrival at a barrier that gives the wave no answer
} LdsTouch;

typedef struct Races {
    LdsTouch *touches;
    size_t touch_count, touch_room;
    struct Shadow *shadow;
} Races;

// What the waves that have arrived at one phase of a barrier know. It serves again two phases later.
typedef struct Handoff Handoff;

// For a machine with its waves and its LDS.
Races *races_new(Machine *machine);

// Forgets all accesses, once the LDS has its first bytes.
void races_restart(Machine *machine);

// These four and races_touch do nothing in a run that is unchecked. A handoff starts as NULL.
void races_arrive(const Wave *wave, Handoff **handoff);
void races_depart(const Wave *wave, const Handoff *handoff);

// Adds to one handoff what another has.
void races_pass(Machine *machine, Handoff **to, const Handoff *from);

// The running instruction, which follows all that its wave has put into `queue`, has arrived at the barrier that lies
// at this address in the LDS. Once a phase is complete, a load of the barrier hands on what the arrivals knew.
void races_arrive_in_lds(const Wave *wave, int lane, uint32_t address, Event queue, bool completes);

// The lanes of the touches so far.
uint64_t races_lanes(const Races *races);

typedef enum LdsManner {
    MANNER_PLAIN,
    MANNER_TRANSFER, // between memory and the LDS; the wave's other accesses may overtake it
    MANNER_GUESS,    // a load for a compare-and-swap, which will see whether an atomic has come between
} LdsManner;

LdsManner races_manner(const Draft *draft, const MemoryAccess *access);

// Holds the touches of an instruction that has run against the earlier ones, and keeps them.
void races_check(const Wave *wave, Event queue, uint64_t ticket, LdsManner manner);

void races_grow(Machine *machine);

static inline void races_touch(const Wave *wave, int lane, uint32_t address, unsigned size, Direction direction) {
    Races *races = wave->machine->races;
    if (!races)
        return;
    if (races->touch_count == races->touch_room)
        races_grow(wave->machine);
    races->touches[races->touch_count++] = (LdsTouch){address, size, (int16_t)lane, (uint8_t)direction, false};
}

#endif
