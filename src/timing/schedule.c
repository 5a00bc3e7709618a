#include "timing/schedule.h"

#include "timing/pressure.h"

// A region ends at a fence, or after so many tasks. Each choice looks at so many for each engine. Both keep the work
// for a task bounded.
enum { LONGEST_REGION = 4096, MOST_CANDIDATES = 48, PENDING = 256 };

// What the scheduler knows of a task.
typedef struct TaskState {
    Task *task;
    uint64_t height;  // the least time from its issue to the end
    uint64_t ready;   // when its operands are
    uint64_t slot;    // how many instructions must have issued before it, for it to need no nop
    uint32_t waiting; // its edges from tasks that have not been taken
    bool is_taken;
} TaskState;

// The tasks of the region that wait for no other, with the most urgent last.
typedef struct ReadyList {
    TaskState **states;
    size_t count;
} ReadyList;

typedef struct Scheduler {
    TaskGraph *graph;
    TimingModel model;
    Pressure pressures[BUDGET_FILES];
    TaskState *states; // by rank
    ReadyList ready[ENGINE_COUNT];
    uint32_t front, region_end; // the lowest rank that has not been taken, and the first of the next region
    Task **result;
    uint64_t taken, slot, now, free[ENGINE_COUNT];
    uint64_t lagging[LAG_COUNT]; // until when each sort of instruction must wait
    uint64_t locks[LOCK_COUNT];  // when each is free
    unsigned state_cycles;       // of a wait state
    uint64_t spread;             // what an access to memory is taken to cost, in percent of the least
    struct {
        uint64_t raised, done[PENDING];
    } counters[COUNTER_COUNT];
} Scheduler;

typedef struct Choice {
    TaskState *state;
    uint64_t start;
} Choice;

static uint64_t minus(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static const TimedOp *op_of(const Task *task) {
    static const TimedOp label;
    return task->step.op ? task->step.op : &label;
}

static bool is_access(const Task *task) {
    return op_of(task)->timing.engine >= ENGINE_lds;
}

// The other SIMDs do the same work, so an access keeps a shared engine from this wave for theirs too.
static uint64_t busy_of(const Scheduler *s, const Task *task) {
    const Timing *timing = &op_of(task)->timing;
    uint64_t busy = later(timing->busy, (uint64_t)task->step.lines * s->model.line_cycles);
    if (timing->engine == ENGINE_memory)
        return busy * s->model.simds / s->model.memory_engines * s->spread / 100;
    return timing->engine == ENGINE_lds ? busy * s->model.simds / s->model.lds_engines : busy;
}

// A tile's rows often fill only half of a cache line, and a wave that finds memory's queue full feeds no matrix core.
// So accesses go up to twice as far apart as they must, if the last still lands before the products end, and leaves
// time for the arithmetic, which may depend on it.
static void find_spread(Scheduler *s) {
    uint64_t work[ENGINE_COUNT] = {0}, latency = 0;
    s->spread = 100;
    for (const Task *task = s->graph->tasks; task < s->graph->tasks + s->graph->count; task++) {
        const Timing *timing = &op_of(task)->timing;
        work[timing->engine] += busy_of(s, task);
        latency = later(latency, timing->engine == ENGINE_memory ? timing->latency : 0);
    }
    uint64_t room = 100 * minus(work[ENGINE_matrix], latency + work[ENGINE_valu]) / later(work[ENGINE_memory], 1);
    s->spread = room > 200 ? 200 : later(room, 100);
}

static uint32_t end_of_region(const TaskGraph *graph, uint32_t first) {
    uint32_t end = first + 1;
    while (!graph->tasks[first].is_fence && end < graph->count && end - first < LONGEST_REGION &&
           !graph->tasks[end].is_fence)
        end++;
    return end;
}

// ---- The order to start from

enum { NO_RANK = UINT32_MAX };

// Gives a task the next rank, after those that it depends on. `stack` has room for a region.
static uint32_t rank_with_sources(Task *task, Task **order, uint32_t count, const TaskEdge **stack) {
    size_t depth = 0;
    for (const TaskEdge *edge = task->ins; task->rank == NO_RANK;) {
        if (edge && edge->from->rank == NO_RANK) {
            stack[depth++] = edge;
            edge = edge->from->ins;
        } else if (edge) {
            edge = edge->next_in;
        } else {
            edge = depth ? stack[--depth] : NULL;
            order[count] = edge ? edge->from : task;
            order[count]->rank = count;
            count++;
        }
    }
    return count;
}

// The order in which each value is made only when something needs it.
static Task **order_by_demand(const Scheduler *s) {
    const TaskGraph *graph = s->graph;
    Task **order = arena_allocate(graph->arena, graph->count * sizeof(Task *));
    const TaskEdge **stack = arena_allocate(graph->arena, LONGEST_REGION * sizeof(TaskEdge *));
    for (size_t i = 0; i < graph->count; i++)
        graph->tasks[i].rank = NO_RANK;
    for (uint32_t count = 0; count < graph->count;) {
        Task *first = graph->tasks + count, *end = graph->tasks + end_of_region(graph, count);
        for (Task *task = first; task < end; task++) {
            if (!pressure_rises(&s->pressures[FILE_VGPR], task) && !pressure_rises(&s->pressures[FILE_SGPR], task))
                count = rank_with_sources(task, order, count, stack);
        }
        for (Task *task = first; task < end; task++) {
            if (pressure_consumes(&s->pressures[FILE_VGPR], task))
                count = rank_with_sources(task, order, count, stack);
        }
        for (Task *task = first; task < end; task++)
            count = rank_with_sources(task, order, count, stack);
    }
    return order;
}

static int64_t excess(const Pressure *pressures) {
    int64_t sum = 0;
    for (const Pressure *pressure = pressures; pressure < pressures + BUDGET_FILES; pressure++)
        sum += pressure->peak > pressure->limit ? pressure->peak - pressure->limit : 0;
    return sum;
}

// It is that of the stream, unless that is over the budget and the other less so.
static void rank_tasks(Scheduler *s, RegisterBudget *budget) {
    TaskGraph *graph = s->graph;
    Task **order = arena_allocate(graph->arena, graph->count * sizeof(Task *));
    for (size_t i = 0; i < graph->count; i++)
        order[i] = &graph->tasks[i];
    for (RegisterFile file = FILE_SGPR; file <= FILE_VGPR; file++) {
        s->pressures[file] = pressure_new(graph, order, file);
        s->pressures[file].limit = budget->limit(budget->context, file, s->pressures[file].peak);
    }
    if (excess(s->pressures)) {
        Task **frugal = order_by_demand(s);
        Pressure pressures[BUDGET_FILES];
        for (RegisterFile file = FILE_SGPR; file <= FILE_VGPR; file++) {
            pressures[file] = pressure_new(graph, frugal, file);
            pressures[file].limit = s->pressures[file].limit;
        }
        if (excess(pressures) < excess(s->pressures)) {
            memcpy(s->pressures, pressures, sizeof pressures);
            order = frugal;
        }
    }
    for (RegisterFile file = FILE_SGPR; file <= FILE_VGPR; file++)
        budget->needed[file] = s->pressures[file].peak;
    for (uint32_t rank = 0; rank < graph->count; rank++) {
        order[rank]->rank = rank;
        s->states[rank].task = order[rank];
    }
}

// The end comes no sooner than after the longest chain from a task, or after the work that its engine has left.
static void find_heights(Scheduler *s) {
    uint64_t work[ENGINE_COUNT] = {0};
    for (TaskState *state = s->states + s->graph->count; state-- > s->states;) {
        const Timing *timing = &op_of(state->task)->timing;
        uint64_t busy = busy_of(s, state->task), latency = timing->latency + (is_access(state->task) ? busy : 0);
        work[timing->engine] += busy;
        state->height = later(work[timing->engine], latency);
        for (const TaskEdge *edge = state->task->outs; edge; edge = edge->next_out) {
            uint64_t gap = timing->issue + (uint64_t)edge->states * s->state_cycles;
            gap = later(gap, edge->needs_result ? minus(latency, edge->slack) : 0);
            state->height = later(state->height, gap + s->states[edge->to->rank].height);
            s->states[edge->to->rank].waiting++;
        }
    }
}

// ---- Choosing a task

static bool is_more_urgent(const TaskState *a, const TaskState *b) {
    return a->height != b->height ? a->height > b->height : a < b;
}

static ReadyList *list_of(Scheduler *s, const TaskState *state) {
    return &s->ready[op_of(state->task)->timing.engine];
}

// Where a task is in its list, or belongs.
static size_t place_in(const ReadyList *list, const TaskState *state) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (is_more_urgent(state, list->states[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void make_ready(Scheduler *s, TaskState *state) {
    ReadyList *list = list_of(s, state);
    size_t at = place_in(list, state);
    memmove(list->states + at + 1, list->states + at, (list->count++ - at) * sizeof(TaskState *));
    list->states[at] = state;
}

static uint64_t engine_ready(const Scheduler *s, Engine engine) {
    unsigned queue = engine == ENGINE_lds ? s->model.lds_queue : engine == ENGINE_memory ? s->model.memory_queue : 0;
    return later(s->now, minus(s->free[engine], queue));
}

static uint64_t counted_down(const Scheduler *s, unsigned counter, unsigned count) {
    uint64_t raised = s->counters[counter].raised;
    return raised > count ? s->counters[counter].done[(raised - count - 1) % PENDING] : 0;
}

// A wave stalls rather than overflow a counter.
static uint64_t start_of(const Scheduler *s, const TaskState *state) {
    const TimedOp *op = op_of(state->task);
    uint64_t start = later(state->ready, s->now + minus(state->slot, s->slot) * s->state_cycles);
    start = later(later(start, s->lagging[op->lag]), op->timing.awaits_matrix ? s->free[ENGINE_matrix] : 0);
    for (unsigned left = op->counters; left; left &= left - 1) {
        unsigned counter = __builtin_ctz(left);
        start = later(start, counted_down(s, counter, target_counting(s->graph->target)->limits[counter] - 1U));
    }
    for (unsigned left = op->locks.awaits; left; left &= left - 1)
        start = later(start, s->locks[__builtin_ctz(left)]);
    return later(later(start, engine_ready(s, op->timing.engine)), op->timing.valu ? s->free[ENGINE_valu] : 0);
}

// Of the tasks that an engine can start first, the most urgent.
static Choice choice_for(const Scheduler *s, Engine engine) {
    const ReadyList *list = &s->ready[engine];
    Choice best = {NULL, UINT64_MAX};
    uint64_t soonest = engine_ready(s, engine);
    unsigned refusals = 0;
    for (size_t i = list->count; i > minus(list->count, MOST_CANDIDATES) && best.start > soonest && refusals < 4; i--) {
        TaskState *state = list->states[i - 1];
        uint64_t start = start_of(s, state);
        if (start >= best.start)
            continue;
        if (pressure_allows(&s->pressures[FILE_VGPR], state->task, s->front) &&
            pressure_allows(&s->pressures[FILE_SGPR], state->task, s->front))
            best = (Choice){state, start};
        else
            refusals++;
    }
    return best;
}

// When the end can come, for all that these two say, if they go in this order.
static uint64_t end_with(Choice first, Choice second) {
    const Timing *timing = &op_of(first.state->task)->timing;
    uint64_t held = later(timing->issue, op_of(second.state->task)->timing.valu ? timing->valu : 0);
    return later(first.start + first.state->height, later(second.start, first.start + held) + second.state->height);
}

// The task that can start first, unless it would hold up one that matters more. That of the lowest rank is always
// within the budget.
static Choice choose(const Scheduler *s) {
    Choice all[ENGINE_COUNT], best = {&s->states[s->front], start_of(s, &s->states[s->front])};
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++) {
        Choice next = all[engine] = choice_for(s, engine);
        if (next.state && (next.start != best.start ? next.start < best.start : is_more_urgent(next.state, best.state)))
            best = next;
    }
    for (const Choice *next = all; next < all + ENGINE_COUNT; next++) {
        if (next->state && next->state->slot <= s->slot && end_with(*next, best) < end_with(best, *next))
            best = *next;
    }
    return best;
}

// ---- Taking it

// Returns when its result is there.
static uint64_t issue(Scheduler *s, Choice chosen) {
    const Task *task = chosen.state->task;
    const TimedOp *op = op_of(task);
    uint64_t *free = &s->free[op->timing.engine];
    *free = later(*free, chosen.start) + busy_of(s, task);
    if (op->timing.valu)
        s->free[ENGINE_valu] = chosen.start + op->timing.valu;
    s->now = chosen.start + op->timing.issue;
    for (unsigned lag = LAG_none + 1; lag < LAG_COUNT; lag++)
        s->lagging[lag] = later(s->lagging[lag], s->now + op->lags[lag]);
    s->slot = later(s->slot, chosen.state->slot) + (task->step.op != NULL);
    uint64_t done = (is_access(task) ? *free : chosen.start) + op->timing.latency;
    uint64_t unlocked = (is_access(task) ? chosen.start : done) + op->locks.held;
    for (unsigned left = op->locks.raises; left; left &= left - 1)
        s->locks[__builtin_ctz(left)] = later(s->locks[__builtin_ctz(left)], unlocked);
    for (unsigned left = op->counters; left; left &= left - 1) {
        unsigned counter = __builtin_ctz(left);
        done = later(done, counted_down(s, counter, 0));
        s->counters[counter].done[s->counters[counter].raised++ % PENDING] = done;
    }
    return done;
}

static void take(Scheduler *s, Choice chosen) {
    TaskState *state = chosen.state;
    ReadyList *list = list_of(s, state);
    size_t at = place_in(list, state);
    memmove(list->states + at, list->states + at + 1, (--list->count - at) * sizeof(TaskState *));
    for (RegisterFile file = FILE_SGPR; file <= FILE_VGPR; file++)
        pressure_take(&s->pressures[file], state->task, s->front);
    state->is_taken = true;
    s->result[s->taken++] = state->task;
    while (s->front < s->region_end && s->states[s->front].is_taken)
        s->front++;

    uint64_t done = issue(s, chosen);
    for (const TaskEdge *edge = state->task->outs; edge; edge = edge->next_out) {
        TaskState *next = &s->states[edge->to->rank];
        next->ready = later(next->ready, edge->needs_result ? minus(done, edge->slack) : 0);
        next->slot = later(next->slot, s->slot + edge->states);
        if (!--next->waiting && edge->to->rank < s->region_end)
            make_ready(s, next);
    }
}

Schedule schedule_tasks(TaskGraph *graph, RegisterBudget *budget) {
    Scheduler *s = arena_allocate(graph->arena, sizeof *s);
    s->graph = graph;
    target_timing(graph->target, &s->model);
    s->states = arena_allocate(graph->arena, graph->count * sizeof *s->states);
    s->result = arena_allocate(graph->arena, graph->count * sizeof(Task *));
    size_t room = graph->count < LONGEST_REGION ? graph->count : LONGEST_REGION;
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        s->ready[engine].states = arena_allocate(graph->arena, room * sizeof(TaskState *));
    // A wait state is a turn to issue, which is all that the quickest instruction takes.
    for (const Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        unsigned cycles = op_of(task)->timing.issue;
        s->state_cycles = cycles && (!s->state_cycles || cycles < s->state_cycles) ? cycles : s->state_cycles;
    }
    rank_tasks(s, budget);
    find_spread(s);
    find_heights(s);
    while (s->front < graph->count) {
        s->region_end = end_of_region(graph, s->front);
        for (uint32_t rank = s->region_end; rank-- > s->front;) {
            if (!s->states[rank].waiting)
                make_ready(s, &s->states[rank]);
        }
        while (s->front < s->region_end)
            take(s, choose(s));
    }
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        s->now = later(s->now, s->free[engine]);
    return (Schedule){s->result, s->now};
}
