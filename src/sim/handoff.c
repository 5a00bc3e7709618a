#include "sim/handoff.h"

Knowledge *handoff_start(Machine *machine) {
    Knowledge *knowledge = arena_allocate(&machine->arena, sizeof *knowledge);
    knowledge->views = arena_allocate(&machine->arena, machine->wave_count * sizeof(Handoff));
    return knowledge;
}

// These two return whether anything was new.
static bool raise_to(Tickets *to, const Tickets *from) {
    bool is_new = false;
    for (unsigned queue = 0; queue < EVENT_COUNT; queue++) {
        if (to->of[queue] < from->of[queue]) {
            to->of[queue] = from->of[queue];
            is_new = true;
        }
    }
    return is_new;
}

static bool learn(Handoff *to, const Handoff *from, unsigned waves) {
    bool is_new = false;
    for (unsigned wave = 0; wave < waves; wave++)
        is_new |= raise_to(&to->known[wave], &from->known[wave]);
    return is_new;
}

void handoff_pass(Machine *machine, Handoff **to, const Handoff *from) {
    if (!from)
        return;
    if (!*to) {
        *to = arena_allocate(&machine->arena, sizeof **to);
        (*to)->next = machine->knowledge->held;
        machine->knowledge->held = *to;
    }
    learn(*to, from, machine->wave_count);
}

static void publish(const Wave *wave, Handoff *handoff, const Tickets *finished) {
    raise_to(&handoff->known[wave->index], finished);
    raise_to(&wave->machine->knowledge->published.known[wave->index], finished);
}

void handoff_arrive(const Wave *wave, Handoff **handoff) {
    Machine *machine = wave->machine;
    if (!machine->knowledge)
        return;
    wave->counters->finished.of[EVENT_NONE] = ++wave->counters->issued.of[EVENT_NONE];
    handoff_pass(machine, handoff, &machine->knowledge->views[wave->index]);
    publish(wave, *handoff, &wave->counters->finished);
}

void handoff_depart(const Wave *wave, const Handoff *handoff) {
    Knowledge *knowledge = wave->machine->knowledge;
    if (knowledge && handoff && learn(&knowledge->views[wave->index], handoff, wave->machine->wave_count))
        knowledge->is_common_old = true;
}

void handoff_arrive_in_lds(const Wave *wave, uint32_t address, Event queue, bool completes) {
    Machine *machine = wave->machine;
    Knowledge *knowledge = machine->knowledge;
    if (!knowledge->lds_barriers)
        knowledge->lds_barriers =
            arena_allocate(&machine->arena, (machine->lds_size / LDS_BARRIER_SIZE + 1) * sizeof(LdsBarrier));
    LdsBarrier *barrier = &knowledge->lds_barriers[address / LDS_BARRIER_SIZE];
    Tickets ahead = {{0}};
    ahead.of[queue] = wave->counters->issued.of[queue] + 1;
    handoff_arrive(wave, &barrier->arrived);
    publish(wave, barrier->arrived, &ahead);
    if (completes)
        handoff_pass(machine, &barrier->completed, barrier->arrived);
}

static void find_common(Knowledge *knowledge, unsigned waves) {
    Tickets *common = knowledge->common.known;
    memcpy(common, knowledge->views->known, waves * sizeof(Tickets));
    for (const Handoff *view = knowledge->views + 1; view < knowledge->views + waves; view++) {
        for (unsigned wave = 0; wave < waves; wave++) {
            for (unsigned queue = 0; queue < EVENT_COUNT; queue++) {
                if (common[wave].of[queue] > view->known[wave].of[queue])
                    common[wave].of[queue] = view->known[wave].of[queue];
            }
        }
    }
    knowledge->is_common_old = false;
}

const Knowledge *handoff_knowledge(const Machine *machine) {
    if (machine->knowledge->is_common_old)
        find_common(machine->knowledge, machine->wave_count);
    return machine->knowledge;
}

// Whatever a wave comes to know is in a handoff already, or is published later and so covers all that has finished.
bool handoff_go_together(const Wave *wave, Event queue, uint64_t earlier, uint64_t later) {
    const Knowledge *knowledge = wave->machine->knowledge;
    bool go_together = later <= wave->counters->finished.of[queue];
    for (const Handoff *held = knowledge->held; held && go_together; held = held->next)
        go_together = held->known[wave->index].of[queue] - earlier >= later - earlier;
    for (unsigned i = 0; i < wave->machine->wave_count && go_together; i++)
        go_together = knowledge->views[i].known[wave->index].of[queue] - earlier >= later - earlier;
    return go_together;
}
