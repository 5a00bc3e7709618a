// Each cell of the LDS has a list of the accesses that some wave does not yet know to have finished.
//
// An access is fresh in the bytes that have kept their value since, and stale in the others. A write races with the
// stale bytes of an access that is not ordered before it. So does a read with those of a write; and with its fresh
// ones, unless the same value was also written by an access that is ordered.
#include "sim/race.h"

enum { CELL = 16 };
typedef uint16_t ByteMask; // within a cell

typedef struct Visit {
    struct Visit *next;
    const Op *op;
    uint64_t ticket;
    uint32_t arrivals; // of its wave, so far
    ByteMask fresh, stale;
    uint8_t wave, queue, direction, manner;
} Visit;

typedef struct Cell {
    Visit *visits;
    ByteMask unsettled;  // the bytes whose value does not come from a write that all waves know of
    uint8_t bytes[CELL]; // as they were before the running instruction
} Cell;

typedef struct Shadow {
    Cell *cells;
    Visit *spare;
} Shadow;

static size_t cell_count(const Machine *machine) {
    return (machine->lds_size + CELL - 1) / CELL;
}

Races *races_new(Machine *machine) {
    Races *races = arena_allocate(&machine->arena, sizeof *races);
    Shadow *shadow = races->shadow = arena_allocate(&machine->arena, sizeof *shadow);
    shadow->cells = arena_allocate(&machine->arena, cell_count(machine) * sizeof(Cell));
    return races;
}

static void forget(Shadow *shadow, Visit **link) {
    Visit *visit = *link;
    *link = visit->next;
    visit->next = shadow->spare;
    shadow->spare = visit;
}

void races_restart(Machine *machine) {
    Shadow *shadow = machine->races->shadow;
    for (size_t i = 0, start = 0; start < machine->lds_size; i++, start += CELL) {
        Cell *cell = &shadow->cells[i];
        while (cell->visits)
            forget(shadow, &cell->visits);
        cell->unsettled = 0;
        memcpy(cell->bytes, machine->lds + start, machine->lds_size - start < CELL ? machine->lds_size - start : CELL);
    }
}

void races_grow(Machine *machine) {
    Races *races = machine->races;
    size_t size = races->touch_count * sizeof(LdsTouch);
    races->touch_room = 2 * races->touch_room + LANES;
    races->touches =
        arena_copy_padded(&machine->arena, races->touches, size, races->touch_room * sizeof(LdsTouch) - size);
}

uint64_t races_lanes(const Races *races) {
    uint64_t lanes = 0;
    for (size_t i = 0; i < races->touch_count; i++)
        lanes |= UINT64_C(1) << (races->touches[i].lane & (LANES - 1));
    return lanes;
}

// The arrival is kept as a read, so it races with the store that sets the barrier up and not with the loads that poll
// it.
void races_arrive_in_lds(const Wave *wave, int lane, uint32_t address, Event queue, bool completes) {
    Machine *machine = wave->machine;
    Races *races = machine->races;
    if (!races)
        return;
    handoff_arrive_in_lds(wave, address, queue, completes);
    memcpy(races->shadow->cells[address / CELL].bytes + address % CELL, machine->lds + address, LDS_BARRIER_SIZE);
    races_touch(wave, lane, address, LDS_BARRIER_SIZE, DIRECTION_LOAD);
    races->touches[races->touch_count - 1].is_blind = queue != EVENT_LDS;
}

static void poll_barriers(const Wave *wave) {
    const Races *races = wave->machine->races;
    uint32_t last = UINT32_MAX;
    for (const LdsTouch *touch = races->touches; touch < races->touches + races->touch_count; touch++) {
        bool polls = touch->direction == DIRECTION_LOAD && !touch->is_blind && touch->address % LDS_BARRIER_SIZE == 0;
        if (polls && touch->address != last) {
            last = touch->address;
            handoff_depart(wave, wave->machine->knowledge->lds_barriers[last / LDS_BARRIER_SIZE].completed);
        }
    }
}

static inline bool knows_of(const Handoff *view, const Visit *visit) {
    return visit->ticket <= view->known[visit->wave].of[visit->queue];
}

static bool may_reach_lds(const MemoryAccess *access) {
    return access->direction && (access->space == MEMORY_LDS || access->space == MEMORY_FLAT);
}

// Compilers start the loop of a compare-and-swap with a plain load, which shows only in the access that comes next.
// A value of 64 bits may come by two loads.
LdsManner races_manner(const Draft *draft, const MemoryAccess *access) {
    enum { MOST_BETWEEN = 256, WIDEST_SWAP = 8 };
    if (access->flags & ACCESS_LDS)
        return MANNER_TRANSFER;
    if (!may_reach_lds(access) || access->direction != DIRECTION_LOAD)
        return MANNER_PLAIN;
    const Region *code = draft->wave->machine->code;
    uint64_t offset = draft->op->address + draft->op->size - code->address;
    unsigned loaded = access->size;
    Inst next;
    for (unsigned i = 0; i < MOST_BETWEEN && offset < code->size; i++, offset += next.size) {
        if (!isa_decode(draft->target, code->bytes + offset, code->size - offset, &next) ||
            form_flow(next.form) > FLOW_JUMP || form_is(next.form, TRAIT_BARRIER))
            break;
        const MemoryAccess *later = form_access(next.form);
        if (!may_reach_lds(later))
            continue;
        if (later->direction != DIRECTION_LOAD || loaded + later->size > WIDEST_SWAP)
            return later->atomic == ATOMIC_COMPARE_SWAP && loaded <= later->size ? MANNER_GUESS : MANNER_PLAIN;
        loaded += later->size;
    }
    return MANNER_PLAIN;
}

// The running instruction at one cell.
typedef struct Visitor {
    const Wave *wave;
    Shadow *shadow;
    const Knowledge *knowledge;
    const Handoff *view;
    Visit visit; // as it is kept, but for its bytes
    int lane;
    uint32_t start; // of the cell
    ByteMask bytes, changed;
} Visitor;

static _Noreturn void fail_unordered(const Visitor *visitor, const Visit *other, unsigned bytes) {
    static const char *const verbs[] = {
        [DIRECTION_LOAD] = "reads", [DIRECTION_STORE] = "writes", [DIRECTION_ATOMIC] = "updates"};
    const Wave *wave = visitor->wave;
    const char *own = verbs[visitor->visit.direction], *its = verbs[other->direction];
    uint32_t address = visitor->start + (uint32_t)__builtin_ctz(bytes);
    counters_blame(wave, other->op, other->queue, other->ticket);
    if (other->wave == wave->index) {
        // The running instruction has its ticket already, and the wait goes before it.
        Cause *cause = &wave->machine->cause;
        cause->count -= cause->count && other->queue == visitor->visit.queue;
        wave_fail(wave, visitor->lane, "this %s 0x%x in the LDS with no wait for the access that %s it", own, address,
                  its);
    }
    const char *counter = isa_string(isa_counter_names[wave->machine->cause.counter]);
    wave->machine->cause.counter = COUNTER_NONE;
    if ((int32_t)((uint32_t)visitor->view->known[other->wave].of[EVENT_NONE] - other->arrivals) <= 0)
        wave_fail(wave, visitor->lane, "a race at 0x%x in the LDS: this %s what wave %u %s, with no barrier between",
                  address, own, other->wave, its);
    wave_fail(wave, visitor->lane,
              "a race at 0x%x in the LDS: this %s what wave %u %s, and that wave does not wait for it with %s before "
              "the barrier",
              address, own, other->wave, its, counter);
}

// A wave's accesses reach the LDS in order, unless one is a transfer that takes another path. A load into the LDS has
// far to go, so it is taken to land after what was issued before it.
static bool is_own_ordered(const Visitor *visitor, const Visit *other) {
    const Visit *own = &visitor->visit;
    if (other->manner != MANNER_TRANSFER && !(own->manner == MANNER_TRANSFER && own->direction == DIRECTION_LOAD))
        return true;
    const Wave *wave = visitor->wave;
    return other->ticket <= wave->counters->finished.of[other->queue] || knows_of(visitor->view, other) ||
           (other->queue == own->queue &&
            (other->ticket == own->ticket || target_counting(&wave->machine->target)->events[own->queue].path));
}

static inline bool is_atomic(const Visit *visit) {
    return visit->direction == DIRECTION_ATOMIC || visit->manner == MANNER_GUESS;
}

// Whether the earlier access cannot race with the running one.
static inline bool is_ordered(const Visitor *visitor, const Visit *other) {
    if (is_atomic(other) && is_atomic(&visitor->visit))
        return true;
    return other->wave == visitor->visit.wave ? is_own_ordered(visitor, other) : knows_of(visitor->view, other);
}

static inline void meet_write(const Visitor *visitor, Visit *other) {
    other->stale |= other->fresh & visitor->changed;
    other->fresh &= (ByteMask)~visitor->changed;
    if (other->stale & visitor->bytes && !is_ordered(visitor, other))
        fail_unordered(visitor, other, other->stale & visitor->bytes);
}

static void check_read(const Visitor *visitor, const Cell *cell) {
    unsigned unknown = visitor->bytes & cell->unsettled;
    for (const Visit *other = cell->visits; other; other = other->next) {
        if (other->direction != DIRECTION_LOAD && is_ordered(visitor, other))
            unknown &= ~(unsigned)other->fresh;
    }
    for (const Visit *other = cell->visits; other; other = other->next) {
        unsigned doubted = other->wave == visitor->visit.wave ? visitor->bytes : unknown;
        unsigned bytes = (other->stale & visitor->bytes) | (other->fresh & doubted);
        if (bytes && other->direction != DIRECTION_LOAD && !is_ordered(visitor, other))
            fail_unordered(visitor, other, bytes);
    }
}

static void keep(const Visitor *visitor, Cell *cell, Visit *same, ByteMask stale) {
    Shadow *shadow = visitor->shadow;
    if (!same) {
        same = shadow->spare ? shadow->spare : arena_allocate(&visitor->wave->machine->arena, sizeof *same);
        shadow->spare = same->next;
        *same = visitor->visit;
        same->next = cell->visits;
        cell->visits = same;
    }
    same->fresh |= visitor->bytes;
    same->stale |= stale;
}

// Takes bytes from an access for which a later one stands in. Returns the stale ones.
static inline ByteMask give_up(Visit *visit, ByteMask bytes) {
    ByteMask stale = visit->stale & bytes;
    visit->stale &= (ByteMask)~bytes;
    visit->fresh &= (ByteMask)~bytes;
    return stale;
}

// A wave that has no part in a barrier never learns of the accesses before it. So that the list stays short, an access
// is merged into its wave's next of that kind once no wave can tell them apart. Returns the earliest that is left.
static Visit *merge(const Wave *wave, Visit *earlier, Visit *later) {
    ByteMask shared = later ? (later->fresh | later->stale) & (earlier->fresh | earlier->stale) : 0;
    if (shared && handoff_go_together(wave, earlier->queue, earlier->ticket, later->ticket))
        later->stale |= give_up(earlier, shared);
    return earlier->fresh | earlier->stale ? earlier : later;
}

// The new access stands in for the wave's earlier ones of its kind, unless a barrier has told others of those.
static void visit_cell(const Visitor *visitor, Cell *cell) {
    const Visit *own = &visitor->visit;
    Shadow *shadow = visitor->shadow;
    Visit *same = NULL, *later = NULL;
    ByteMask stale = own->direction == DIRECTION_ATOMIC ? visitor->bytes : 0;
    bool has_writes = false;
    for (Visit **link = &cell->visits, *other; (other = *link);) {
        if (knows_of(&visitor->knowledge->common, other)) {
            cell->unsettled &= other->direction == DIRECTION_LOAD ? UINT16_MAX : (ByteMask)~other->fresh;
            forget(shadow, link);
            continue;
        }
        if (own->direction != DIRECTION_LOAD)
            meet_write(visitor, other);
        has_writes |= other->direction != DIRECTION_LOAD;
        bool is_alike = other->wave == own->wave && other->queue == own->queue && other->direction == own->direction &&
                        other->manner == own->manner;
        if (is_alike && other->ticket == own->ticket) {
            same = other;
        } else if (is_alike && !knows_of(&visitor->knowledge->published, other)) {
            stale |= give_up(other, visitor->bytes);
        } else if (is_alike && (other->fresh | other->stale) & visitor->bytes) {
            later = merge(visitor->wave, other, later);
        }
        if (other->stale | other->fresh)
            link = &other->next;
        else
            forget(shadow, link);
    }
    if (own->direction == DIRECTION_LOAD && has_writes)
        check_read(visitor, cell);
    cell->unsettled |= visitor->changed;
    keep(visitor, cell, same, stale);
}

static ByteMask take_changes(Cell *cell, const uint8_t *bytes, unsigned from, unsigned to) {
    unsigned changed = 0;
    for (unsigned i = from; i < to; i++) {
        changed |= (unsigned)(cell->bytes[i] != bytes[i]) << i;
        cell->bytes[i] = bytes[i];
    }
    return (ByteMask)changed;
}

static inline bool has_read_already(const Visit *own, const Cell *cell, unsigned bytes) {
    const Visit *last = cell->visits;
    return last && last->ticket == own->ticket && last->wave == own->wave && last->queue == own->queue &&
           last->direction == DIRECTION_LOAD && !(bytes & ~(unsigned)last->fresh);
}

static inline void visit_cells(Visitor *visitor, const LdsTouch *touch) {
    for (uint32_t at = touch->address, end = at + touch->size, start; at < end; at = start + CELL) {
        Cell *cell = &visitor->shadow->cells[at / CELL];
        start = at / CELL * CELL;
        uint32_t to = end - start < CELL ? end - start : CELL, bytes = (1U << to) - (1U << (at - start));
        // Many lanes often read the same bytes.
        if (touch->direction == DIRECTION_LOAD && has_read_already(&visitor->visit, cell, bytes))
            continue;
        visitor->lane = touch->lane;
        visitor->visit.direction = touch->direction;
        visitor->start = start;
        visitor->bytes = (ByteMask)bytes;
        visitor->changed = touch->direction == DIRECTION_ATOMIC ? visitor->bytes : 0;
        if (touch->direction != DIRECTION_LOAD)
            visitor->changed |= take_changes(cell, visitor->wave->machine->lds + start, at - start, to);
        visit_cell(visitor, cell);
    }
}

void races_check(const Wave *wave, Event queue, uint64_t ticket, LdsManner manner) {
    Races *races = wave->machine->races;
    if (!races->touch_count)
        return;
    const Knowledge *knowledge = handoff_knowledge(wave->machine);
    Visitor visitor = {wave, races->shadow, knowledge, &knowledge->views[wave->index], .lane = NO_LANE};
    visitor.visit = (Visit){.op = wave->op,
                            .ticket = ticket,
                            .arrivals = (uint32_t)wave->counters->issued.of[EVENT_NONE],
                            .wave = (uint8_t)wave->index,
                            .queue = (uint8_t)queue,
                            .manner = (uint8_t)manner};
    for (size_t i = 0; i < races->touch_count; i++)
        visit_cells(&visitor, &races->touches[i]);
    if (knowledge->lds_barriers && manner != MANNER_TRANSFER)
        poll_barriers(wave);
    races->touch_count = 0;
}
