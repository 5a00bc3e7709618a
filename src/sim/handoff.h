// A wave knows of each wave and queue the last ticket that has finished, and barriers hand that knowledge on. So only
// the program decides whether two accesses are ordered, and not the turns that the waves get.
#ifndef TIDEASM_SIM_HANDOFF_H
#define TIDEASM_SIM_HANDOFF_H

#include "sim/counters.h"

// What a wave knows, or the waves that have arrived at a barrier. It only ever grows.
typedef struct Handoff {
    Tickets known[MOST_GROUP_SIZE / 32]; // by wave; in place of a ticket, EVENT_NONE counts its arrivals at barriers
    struct Handoff *next;                // among those of barriers
} Handoff;

enum { LDS_BARRIER_SIZE = 8 };

typedef struct LdsBarrier {
    Handoff *arrived, *completed;
} LdsBarrier;

typedef struct Knowledge {
    Handoff *views;    // what each wave knows
    Handoff *held;     // the list of those that barriers have
    Handoff published; // what each had finished when it last arrived at a barrier
    Handoff common;    // what all know
    bool is_common_old;
    LdsBarrier *lds_barriers; // for each address at which one may lie; NULL until the first arrival
} Knowledge;

// For a machine with its waves.
Knowledge *handoff_start(Machine *machine);

// The machine's, with `common` up to date.
const Knowledge *handoff_knowledge(const Machine *machine);

// These three do nothing in a run that is unchecked. A barrier's handoff starts as NULL.
void handoff_arrive(const Wave *wave, Handoff **handoff);
void handoff_depart(const Wave *wave, const Handoff *handoff);

// Adds to one handoff what another has.
void handoff_pass(Machine *machine, Handoff **to, const Handoff *from);

// The running instruction, which follows all that its wave has put into `queue`, has arrived at the barrier that lies
// at this address in the LDS. Once a phase is complete, a load of the barrier hands on what the arrivals knew.
void handoff_arrive_in_lds(const Wave *wave, uint32_t address, Event queue, bool completes);

// Whether every wave that knows of the earlier of these tickets of a wave knows of the later too, now and from now on.
bool handoff_go_together(const Wave *wave, Event queue, uint64_t earlier, uint64_t later);

#endif
