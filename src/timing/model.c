#include "timing/model.h"

enum { MOST_SIMDS = 4, PENDING = 64, MOST_QUEUED = 8, RECENT = 4, STALL_BITS = 4 };

// A time, with what it waits for in its low bits, so that the later of two is still the greater.
typedef uint64_t Moment;

static inline Moment moment(uint64_t time, Stall cause) {
    return time << STALL_BITS | cause;
}

typedef struct TimedGroup {
    struct TimedWave *waves;
    unsigned running, arrived;
    uint64_t barriers, released; // how many have completed, and when the last did
    uint64_t last_arrival;
    uint64_t end; // of the waves that have ended
} TimedGroup;

// The latest results of one pipeline, for s_delay_alu.
typedef struct Recent {
    unsigned count;
    uint64_t done[RECENT]; // a ring
} Recent;

// The instructions that have issued to a SIMD's VALU, where they wait in order.
typedef struct ValuQueue {
    unsigned count;
    Moment left[MOST_QUEUED]; // a ring: when each began to run, and what had held it
} ValuQueue;

// What a wave does next with its step. It queues again between these, so that others may use what it is not yet using.
typedef enum Stage { STAGE_OPERANDS, STAGE_ENGINE, STAGE_VALU } Stage;

typedef struct TimedWave {
    WaveTrace trace;
    size_t next;
    TimedGroup *group;
    Issue issue; // of the step at hand; its `start` moves on with each stall
    uint64_t longest_stall;
    Stage stage;
    bool is_parked;  // at a barrier
    uint64_t delays; // as in Interlocks, from the step at hand on
    Recent valu, trans, salu;
    Moment locks[LOCK_COUNT];        // when each is free
    Moment operands;                 // when those of the step at hand are ready
    uint64_t barriers;               // that it has arrived at
    uint64_t *engines[ENGINE_COUNT]; // when each is free
    uint64_t lagging[LAG_COUNT];     // until when each sort of instruction must wait
    Moment *cells;
    struct {
        uint64_t raised;
        Moment done[PENDING]; // a ring, as long as a wait can count. A counter falls in order, so these never go down.
    } counters[COUNTER_COUNT];
} TimedWave;

typedef struct Turn {
    uint64_t time;
    TimedWave *wave;
} Turn;

typedef struct ComputeUnit {
    TimingModel model;
    const Workload *workload;
    const uint8_t *limits; // of the counters
    TimedGroup *groups;
    WaveTrace *traces;
    Turn *queue; // a ring, in order of time
    size_t first, last, queue_mask;
    uint64_t free[ENGINE_COUNT][MOST_SIMDS];
    ValuQueue valu_queues[MOST_SIMDS];
    TimingTotals totals;
} ComputeUnit;

static inline uint64_t recent(const Recent *results, unsigned back) {
    return results->done[(results->count - back) % RECENT];
}

// ---- The queue of waves

// A turn mostly belongs near the end.
static inline void enqueue(ComputeUnit *cu, TimedWave *wave) {
    Turn turn = {wave->issue.start, wave}, *queue = cu->queue;
    size_t at = cu->last++, first = cu->first, mask = cu->queue_mask;
    for (; at > first && queue[(at - 1) & mask].time > turn.time; at--)
        queue[at & mask] = queue[(at - 1) & mask];
    queue[at & mask] = turn;
}

static inline TimedWave *dequeue(ComputeUnit *cu) {
    return cu->first < cu->last ? cu->queue[cu->first++ & cu->queue_mask].wave : NULL;
}

// ---- Workgroups and their barriers

static inline void stall_until(ComputeUnit *cu, TimedWave *wave, Moment until) {
    uint64_t time = until >> STALL_BITS;
    if (time <= wave->issue.start)
        return;
    Stall cause = (Stall)(until & ((1 << STALL_BITS) - 1));
    uint64_t cycles = time - wave->issue.start;
    wave->issue.step->op->tally.stalls[cause] += cycles;
    cu->totals.all.stalls[cause] += cycles;
    wave->issue.stall = cycles > wave->longest_stall ? cause : wave->issue.stall;
    wave->longest_stall = later(wave->longest_stall, cycles);
    wave->issue.start = time;
}

// Makes the wave's next step the one at hand. False if it has no more.
static inline bool take_step(TimedWave *wave, uint64_t time) {
    if (wave->next == wave->trace.count) {
        if (wave->next && wave->trace.rounds > 1)
            wave->trace.rounds--;
        else if (wave->trace.then)
            wave->trace = *wave->trace.then;
        else
            return false;
        wave->next = 0;
    }
    wave->issue.step = &wave->trace.steps[wave->next++];
    wave->issue.ready = wave->issue.start = time;
    wave->longest_stall = 0;
    wave->stage = STAGE_OPERANDS;
    return true;
}

// Each wave of the group that is still running has arrived. A wave that has ended counts as there.
static void complete_barrier(ComputeUnit *cu, TimedGroup *group, uint64_t time) {
    group->arrived = 0;
    group->barriers++;
    group->released = later(group->last_arrival, time) + cu->model.barrier;
    for (TimedWave *wave = group->waves; wave < group->waves + cu->workload->waves; wave++) {
        if (wave->is_parked) {
            wave->is_parked = false;
            stall_until(cu, wave, moment(group->released, STALL_barrier));
            enqueue(cu, wave);
        }
    }
}

// What earlier waves left in the cells and the counters is in the past.
static void start_group(ComputeUnit *cu, TimedGroup *group, uint64_t time) {
    const Workload *workload = cu->workload;
    *group = (TimedGroup){.waves = group->waves, .end = time};
    while (!group->running && workload->next_group(workload->context, (unsigned)(group - cu->groups), cu->traces)) {
        for (unsigned i = 0; i < workload->waves; i++) {
            TimedWave *wave = &group->waves[i];
            wave->trace = cu->traces[i];
            wave->next = wave->barriers = wave->delays = 0;
            if (take_step(wave, time)) {
                group->running++;
                enqueue(cu, wave);
            }
        }
    }
}

// A wave keeps its place until its accesses have landed.
static void end_wave(ComputeUnit *cu, TimedWave *wave) {
    TimedGroup *group = wave->group;
    group->end = later(group->end, wave->issue.end);
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        group->end = later(group->end, wave->counters[i].done[(wave->counters[i].raised - 1) % PENDING] >> STALL_BITS);
    group->end = later(group->end, recent(&wave->valu, 1));
    cu->totals.cycles = later(cu->totals.cycles, group->end);
    group->arrived -= wave->barriers > group->barriers;
    if (!--group->running)
        start_group(cu, group, group->end);
    else if (group->arrived == group->running)
        complete_barrier(cu, group, wave->issue.end);
}

// ---- One step

// When a counter is down to that count.
static inline Moment counted_down(const TimedWave *wave, unsigned counter, unsigned count) {
    uint64_t raised = wave->counters[counter].raised;
    return raised > count ? wave->counters[counter].done[(raised - count - 1) % PENDING] : 0;
}

static inline Moment operands_ready(const TimedWave *wave, const TimedOp *op) {
    Moment ready = 0;
    for (const CellRange *range = op->ranges; range < op->ranges + op->read_count; range++) {
        const Moment *cells = wave->cells + range->first;
        Moment last = cells[0], slack = moment(range->slack, 0);
        for (unsigned i = 1; i < range->count; i++)
            last = later(last, cells[i]);
        ready = later(ready, last > slack ? last - slack : 0);
    }
    return ready;
}

// When a code of s_delay_alu is met.
static inline uint64_t delay_met(const TimedWave *wave, unsigned code) {
    if (code >= DELAY_VALU_1 && code < DELAY_TRANS_1)
        return recent(&wave->valu, code - DELAY_VALU_1 + 1);
    if (code >= DELAY_TRANS_1 && code < DELAY_FMA)
        return recent(&wave->trans, code - DELAY_TRANS_1 + 1);
    return code >= DELAY_SALU_1 && code <= DELAY_SALU_3 ? recent(&wave->salu, 1) + code - DELAY_SALU_1 : 0;
}

static inline Moment unlocked(const TimedWave *wave, const TimedOp *op) {
    Moment ready = 0;
    if (wave->delays & 255 && !op->locks.delays) {
        uint64_t met = later(delay_met(wave, wave->delays & 15), delay_met(wave, wave->delays >> 4 & 15));
        ready = moment(met, STALL_dependence);
    }
    for (unsigned left = op->locks.awaits; left; left &= left - 1)
        ready = later(ready, wave->locks[__builtin_ctz(left)]);
    return ready;
}

static inline void raise_locks(TimedWave *wave, const TimedOp *op) {
    Engine engine = op->timing.engine;
    Stall cause = engine == ENGINE_matrix ? STALL_matrix : STALL_dependence;
    Moment free = moment((engine >= ENGINE_lds ? wave->issue.start : wave->issue.done) + op->locks.held, cause);
    for (unsigned left = op->locks.raises; left; left &= left - 1)
        wave->locks[__builtin_ctz(left)] = later(wave->locks[__builtin_ctz(left)], free);
    wave->delays = op->locks.delays ? op->locks.delays : wave->delays >> 8;
    if (op->timing.valu) {
        Recent *results = engine == ENGINE_trans ? &wave->trans : &wave->valu;
        results->done[results->count++ % RECENT] = wave->issue.done;
    } else if (engine == ENGINE_salu && !op->counters) {
        wave->salu.done[wave->salu.count++ % RECENT] = wave->issue.start + 2;
    }
}

static inline void raise_lags(TimedWave *wave, const TimedOp *op) {
    for (unsigned lag = LAG_none + 1; lag < LAG_COUNT; lag++)
        wave->lagging[lag] = later(wave->lagging[lag], wave->issue.end + op->lags[lag]);
}

// Stalls for all that depends on the wave and its group alone. False if it must park at a barrier.
static inline bool await_operands(ComputeUnit *cu, TimedWave *wave, const TimedOp *op) {
    Moment ready = wave->operands = operands_ready(wave, op);
    if (cu->model.valu_queue) {
        bool waits_in_queue = op->timing.valu && ready % (1 << STALL_BITS) == STALL_dependence;
        ready = later(waits_in_queue ? 0 : ready, unlocked(wave, op));
    } else {
        ready = later(ready, moment(wave->lagging[op->lag], STALL_dependence));
    }
    for (unsigned counter = 0; op->has_waits && counter < COUNTER_COUNT; counter++) {
        if (op->waits[counter] != NOT_AWAITED)
            ready = later(ready, counted_down(wave, counter, (unsigned)op->waits[counter]));
    }
    for (unsigned left = op->counters; left; left &= left - 1)
        ready = later(ready, counted_down(wave, __builtin_ctz(left), cu->limits[__builtin_ctz(left)] - 1U));
    stall_until(cu, wave, ready);
    wave->stage = STAGE_ENGINE;
    if (!op->arrives && !op->departs)
        return true;

    TimedGroup *group = wave->group;
    if (op->arrives && wave->barriers == group->barriers) {
        wave->barriers++;
        group->last_arrival = later(group->last_arrival, wave->issue.start);
        if (++group->arrived == group->running)
            complete_barrier(cu, group, wave->issue.start);
    }
    wave->is_parked = op->departs && wave->barriers > group->barriers;
    if (op->departs && !wave->is_parked)
        stall_until(cu, wave, moment(group->released, STALL_barrier));
    return !wave->is_parked;
}

// Gives the step its engine, and works out when its result is there. An access issues as soon as it fits in the queue.
static inline void take_engine(ComputeUnit *cu, TimedWave *wave, const TimedStep *step) {
    static const Stall causes[] = {
        [ENGINE_salu] = STALL_salu,     [ENGINE_valu] = STALL_valu, [ENGINE_trans] = STALL_valu,
        [ENGINE_matrix] = STALL_matrix, [ENGINE_lds] = STALL_lds,   [ENGINE_memory] = STALL_memory};
    const Timing *timing = &step->op->timing;
    Engine engine = step->goes_to_lds ? ENGINE_lds : timing->engine;
    bool is_access = engine >= ENGINE_lds;
    wave->stage = STAGE_VALU;
    wave->issue.done = wave->issue.busy = 0;
    if (timing->awaits_matrix)
        stall_until(cu, wave, moment(*wave->engines[ENGINE_matrix], STALL_matrix));
    if (engine == ENGINE_none || engine == ENGINE_valu || (engine == ENGINE_matrix && cu->model.valu_queue))
        return;
    uint64_t *free = wave->engines[engine];
    uint64_t queue = !is_access ? 0 : engine == ENGINE_lds ? cu->model.lds_queue : cu->model.memory_queue;
    uint64_t busy =
        later(timing->busy + step->conflicts + step->unaligned, (uint64_t)step->lines * cu->model.line_cycles);
    stall_until(cu, wave, moment(*free > queue ? *free - queue : 0, causes[engine]));
    wave->issue.taken = later(*free, wave->issue.start);
    wave->issue.busy = busy;
    *free = wave->issue.taken + busy;
    cu->totals.busy[engine] += busy;
    wave->issue.done = is_access ? *free + timing->latency : 0;
}

// The wave goes on as soon as the queue has room. What then waits for an operand holds up those behind it, of any wave.
// Returns when the instruction runs.
static inline uint64_t queue_for_valu(ComputeUnit *cu, TimedWave *wave, const TimedOp *op) {
    ValuQueue *queue = &cu->valu_queues[wave->issue.simd];
    stall_until(cu, wave, queue->left[(queue->count - cu->model.valu_queue) % MOST_QUEUED]);
    bool is_product = op->timing.engine == ENGINE_matrix;
    uint64_t free = later(*wave->engines[ENGINE_valu], wave->issue.start);
    Moment runs =
        wave->operands >> STALL_BITS > free ? wave->operands : moment(free, is_product ? STALL_matrix : STALL_valu);
    queue->left[queue->count++ % MOST_QUEUED] = runs;
    if (is_product) {
        wave->issue.taken = runs >> STALL_BITS;
        wave->issue.busy = op->timing.busy;
        cu->totals.busy[ENGINE_matrix] += op->timing.busy;
    }
    return runs >> STALL_BITS;
}

static inline void count_step(OpTally *tally, const TimedStep *step, unsigned cycles) {
    tally->hits++;
    tally->issue += cycles;
    if (step->op->counters) {
        tally->conflicts += step->conflicts;
        tally->unaligned += step->unaligned;
        tally->lines += step->lines;
    }
}

static inline void issue(ComputeUnit *cu, TimedWave *wave, const TimedStep *step) {
    TimedOp *op = step->op;
    Issue *issue = &wave->issue;
    uint64_t runs = issue->start;
    if (op->timing.valu) {
        if (cu->model.valu_queue) {
            runs = queue_for_valu(cu, wave, op);
        } else {
            stall_until(cu, wave, moment(*wave->engines[ENGINE_valu], STALL_valu));
            runs = issue->start;
        }
        *wave->engines[ENGINE_valu] = runs + op->timing.valu;
        cu->totals.busy[ENGINE_valu] += op->timing.valu;
    }
    unsigned cycles = op->timing.issue + (step->is_taken ? cu->model.taken_branch : 0);
    issue->end = issue->start + cycles;
    issue->done = later(issue->done, runs + op->timing.latency);
    bool is_lds = step->goes_to_lds || op->timing.engine == ENGINE_lds;
    Moment done = moment(issue->done, is_lds         ? STALL_lds_latency
                                      : op->counters ? STALL_memory_latency
                                                     : STALL_dependence);
    const CellRange *range = op->ranges + op->read_count;
    for (const CellRange *last = range + op->write_count; range < last; range++) {
        Moment *cells = wave->cells + range->first;
        cells[0] = done;
        for (unsigned i = 1; i < range->count; i++)
            cells[i] = done;
    }
    for (unsigned left = op->counters; left; left &= left - 1) {
        unsigned counter = __builtin_ctz(left);
        Moment in_order = later(done, counted_down(wave, counter, 0));
        wave->counters[counter].done[wave->counters[counter].raised++ % PENDING] = in_order;
    }
    if (cu->model.valu_queue)
        raise_locks(wave, op);
    else
        raise_lags(wave, op);
    count_step(&op->tally, step, cycles);
    count_step(&cu->totals.all, step, cycles);
    if (cu->workload->on_issue)
        cu->workload->on_issue(cu->workload->context, issue);
}

static inline bool is_first(const ComputeUnit *cu, const TimedWave *wave) {
    return cu->first == cu->last || wave->issue.start <= cu->queue[cu->first & cu->queue_mask].time;
}

// Runs a wave until it needs something shared while another is before it. Returns the wave to run next, or NULL.
// Where the VALU has a queue, a wave keeps its turn there for as long as nothing else holds it.
static TimedWave *run_wave(ComputeUnit *cu, TimedWave *wave) {
    for (bool has_valu = false;;) {
        const TimedStep *step = wave->issue.step;
        const TimedOp *op = step->op;
        if (wave->stage == STAGE_OPERANDS && !await_operands(cu, wave, op))
            return dequeue(cu);
        has_valu &= wave->issue.start == wave->issue.ready && (op->timing.valu || !op->timing.issue);
        if (wave->stage == STAGE_ENGINE) {
            if (op->timing.engine != ENGINE_none && !has_valu && !is_first(cu, wave))
                break;
            take_engine(cu, wave, step);
        }
        if (op->timing.valu && !(has_valu && wave->issue.start == wave->issue.ready) && !is_first(cu, wave))
            break;
        issue(cu, wave, step);
        has_valu |= op->timing.valu && cu->model.valu_queue;
        if (!take_step(wave, wave->issue.end)) {
            end_wave(cu, wave);
            return dequeue(cu);
        }
    }
    enqueue(cu, wave);
    return dequeue(cu);
}

// ---- Rounds that repeat

// A compute unit that comes back to a state, but for the time, does the same again. So those rounds need not be run.
enum { LONGEST_PERIOD = 16 };

typedef struct Sample {
    uint64_t hash, time, rounds; // `rounds` are those that the first wave has left
    TimingTotals totals;
} Sample;

static TimedWave *nth_wave(const ComputeUnit *cu, unsigned number) {
    return &cu->groups[number / cu->workload->waves].waves[number % cu->workload->waves];
}

static inline void mix(Sample *sample, uint64_t value) {
    sample->hash = (sample->hash ^ sample->hash >> 32 ^ value) * 0x9e3779b97f4a7c15 + 1;
}

// All that is long past is alike: only a code of s_delay_alu looks back, by a few cycles. Returns whether it is not.
static inline bool mix_moment(Sample *sample, Moment when) {
    Moment now = moment(sample->time, 0);
    bool matters = when + moment(DELAY_SALU_3 - DELAY_SALU_1, 0) >= now;
    mix(sample, matters ? when - now : UINT64_MAX / 2);
    return matters;
}

static void mix_times(Sample *sample, const uint64_t *times, size_t count) {
    for (size_t i = 0; i < count; i++)
        mix_moment(sample, moment(times[i], 0));
}

static void mix_wave(Sample *sample, const TimedWave *wave, size_t cells) {
    const TimedGroup *group = wave->group;
    const uint64_t plain[] = {wave->trace.rounds - sample->rounds,
                              wave->next,
                              wave->stage,
                              wave->is_parked,
                              wave->issue.start - sample->time,
                              wave->delays,
                              wave->barriers - group->barriers,
                              group->arrived};
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        mix(sample, plain[i]);
    mix_times(sample, (uint64_t[]){wave->issue.done, group->released, group->last_arrival}, 3);
    mix_times(sample, wave->lagging, LAG_COUNT);
    mix_moment(sample, wave->operands);
    for (unsigned back = 1; back <= RECENT; back++)
        mix_times(sample,
                  (uint64_t[]){recent(&wave->valu, back), recent(&wave->trans, back), recent(&wave->salu, back)}, 3);
    for (unsigned lock = 0; lock < LOCK_COUNT; lock++)
        mix_moment(sample, wave->locks[lock]);
    for (size_t cell = 0; cell < cells; cell++)
        mix_moment(sample, wave->cells[cell]);
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        for (unsigned count = 0; count < PENDING && mix_moment(sample, counted_down(wave, counter, count));)
            count++;
    }
}

// The state between two turns, of which `next` has the second.
static Sample take_sample(const ComputeUnit *cu, const TimedWave *next) {
    Sample sample = {.time = next->issue.start, .rounds = cu->groups->waves->trace.rounds, .totals = cu->totals};
    for (size_t at = cu->first; at <= cu->last; at++) {
        const Issue *issue = at < cu->last ? &cu->queue[at & cu->queue_mask].wave->issue : &next->issue;
        mix(&sample, issue->slot * cu->workload->waves + issue->wave);
    }
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        mix_times(&sample, cu->free[engine], MOST_SIMDS);
    for (const ValuQueue *queue = cu->valu_queues; queue < cu->valu_queues + MOST_SIMDS; queue++) {
        for (unsigned back = 1; back <= cu->model.valu_queue; back++)
            mix_moment(&sample, queue->left[(queue->count - back) % MOST_QUEUED]);
    }
    for (unsigned i = 0; i < cu->workload->slots * cu->workload->waves; i++)
        mix_wave(&sample, nth_wave(cu, i), cu->workload->cells);
    return sample;
}

static void extend(uint64_t *totals, const uint64_t *before, size_t count, uint64_t periods) {
    for (size_t i = 0; i < count; i++)
        totals[i] += periods * (totals[i] - before[i]);
}

// Counts as done all further periods that every wave has left. Returns their cycles.
static uint64_t skip_periods(ComputeUnit *cu, const Sample *before, const Sample *now, TimedWave **next) {
    unsigned waves = cu->workload->slots * cu->workload->waves;
    uint64_t period = before->rounds - now->rounds, periods = UINT64_MAX;
    for (unsigned i = 0; i < waves; i++) {
        uint64_t own = (nth_wave(cu, i)->trace.rounds - 1) / period;
        periods = own < periods ? own : periods;
    }
    uint64_t span = cu->workload->span;
    if (span && span % period == 0 && span / period <= periods + 1) {
        *cu->workload->span_start = before->totals;
        cu->workload->span_start->cycles = before->time;
        cu->totals.cycles = now->time;
        periods = span / period - 1;
        *next = NULL;
    }
    for (unsigned i = 0; i < waves; i++)
        nth_wave(cu, i)->trace.rounds -= periods * period;
    OpTally *all = &cu->totals.all;
    extend(cu->totals.busy, before->totals.busy, ENGINE_COUNT, periods);
    extend(all->stalls, before->totals.all.stalls, STALL_COUNT, periods);
    extend(&all->issue, &before->totals.all.issue, 1, periods);
    return periods * (now->time - before->time);
}

// Runs until a state comes back or the last rounds begin. Returns the cycles that it has skipped.
static uint64_t run_until_steady(ComputeUnit *cu, TimedWave **wave) {
    Sample samples[LONGEST_PERIOD];
    const WaveTrace *trace = &cu->groups->waves->trace;
    for (size_t count = 0; *wave && trace->rounds > 2; count++) {
        for (uint64_t rounds = trace->rounds; *wave && trace->rounds == rounds;)
            *wave = run_wave(cu, *wave);
        if (!*wave)
            break;
        Sample now = take_sample(cu, *wave);
        for (size_t i = 0; i < count && i < LONGEST_PERIOD; i++) {
            if (samples[i].hash == now.hash)
                return skip_periods(cu, &samples[i], &now, wave);
        }
        samples[count % LONGEST_PERIOD] = now;
    }
    return 0;
}

// ---- A run

// The waves go round the SIMDs, in the order of their slots.
static void place_waves(ComputeUnit *cu, Arena *arena) {
    const Workload *workload = cu->workload;
    for (unsigned slot = 0, placed = 0; slot < workload->slots; slot++) {
        TimedGroup *group = &cu->groups[slot];
        group->waves = arena_allocate(arena, workload->waves * sizeof(TimedWave));
        for (unsigned i = 0; i < workload->waves; i++, placed++) {
            TimedWave *wave = &group->waves[i];
            wave->group = group;
            wave->issue = (Issue){.slot = slot, .wave = i, .simd = placed % cu->model.simds};
            wave->cells = arena_allocate(arena, workload->cells * sizeof(Moment));
            for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
                unsigned count = engine == ENGINE_lds      ? cu->model.lds_engines
                                 : engine == ENGINE_memory ? cu->model.memory_engines
                                                           : cu->model.simds;
                unsigned index = wave->issue.simd * count / cu->model.simds;
                wave->engines[engine] = &cu->free[engine][index];
                cu->totals.engines[engine] = (unsigned)later(cu->totals.engines[engine], index + 1);
            }
        }
    }
}

TimingTotals timing_run(Arena *arena, const Target *target, const Workload *workload) {
    ComputeUnit cu = {.workload = workload, .limits = target_counting(target)->limits};
    target_timing(target, &cu.model);
    cu.groups = arena_allocate(arena, workload->slots * sizeof(TimedGroup));
    cu.traces = arena_allocate(arena, workload->waves * sizeof(WaveTrace));
    while (cu.queue_mask < (size_t)workload->slots * workload->waves)
        cu.queue_mask = 2 * cu.queue_mask + 1;
    cu.queue = arena_allocate(arena, (cu.queue_mask + 1) * sizeof(Turn));
    place_waves(&cu, arena);
    for (unsigned slot = 0; slot < workload->slots; slot++)
        start_group(&cu, &cu.groups[slot], 0);
    TimedWave *wave = dequeue(&cu);
    uint64_t skipped = workload->may_skip ? run_until_steady(&cu, &wave) : 0;
    while (wave)
        wave = run_wave(&cu, wave);
    cu.totals.cycles += skipped;
    return cu.totals;
}
