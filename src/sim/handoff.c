#include "sim/handoff.h"

Knowledge *handoff_start(Machine *machine) {
    Knowledge *knowledge = arena_allocate(&machine->arena, sizeof *knowledge);
    knowledge->views = arena_allocate(&machine->arena, machine->wave_count * sizeof(Handoff));
    return knowledge;
}

static void raise_to(Tickets *to, const Tickets *from) {
    for (unsigned queue = 0; queue < EVENT_COUNT; queue++) {
        if (to->of[queue] < from->of[queue])
            to->of[queue] = from->of[queue];
    }
}

static void learn(Handoff *to, const Handoff *from, unsigned waves) {
    for (unsigned wave = 0; wave < waves; wave++)
        raise_to(&to->known[wave], &from->known[wave]);
}

void handoff_pass(Machine *machine, Handoff **to, const Handoff *from) {
    if (!from)
        return;
    if (!*to)
        *to = arena_allocate(&machine->arena, sizeof **to);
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
    if (knowledge && handoff) {
        learn(&knowledge->views[wave->index], handoff, wave->machine->wave_count);
        knowledge->is_common_old = true;
    }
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
