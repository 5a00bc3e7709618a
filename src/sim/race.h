// Races in the LDS: two waves touch a byte, one changes it, and no barrier that the first access has finished before
// lies between them. Atomics do not race with each other.
#ifndef TIDEASM_SIM_RACE_H
#define TIDEASM_SIM_RACE_H

#include "sim/handoff.h"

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

// For a machine with its waves and its LDS.
Races *races_new(Machine *machine);

// Forgets all accesses, once the LDS has its first bytes.
void races_restart(Machine *machine);

// As handoff_arrive_in_lds, which also touches the barrier. This and races_touch do nothing in a run that is unchecked.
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
