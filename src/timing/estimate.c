#include "timing/estimate.h"

// A loop is timed after its queues and counters have filled, and for long enough that a pattern which spans several
// rounds evens out. Each takes at least so many rounds, and then so many steps more on a SIMD.
enum { WARM_ROUNDS = 1, WARM_STEPS = 512, TIMED_ROUNDS = 2, TIMED_STEPS = 1024 };

TimedStep estimate_step(Arena *arena, const Target *target, const Inst *inst) {
    TimedStep step = {.op = timed_op_new(arena, target, inst)};
    TimingModel model;
    if (step.op->timing.engine == ENGINE_memory && form_class(inst->form) == INST_VMEM && target_timing(target, &model))
        step.lines = (form_access(inst->form)->size * target->wave_size + model.line_bytes - 1) / model.line_bytes;
    return step;
}

void estimate_merge_cells(Arena *arena, Round *round) {
    const TimedStep *steps = round->own.steps, *end = steps + round->own.count;
    uint32_t *merged = arena_allocate(arena, (round->cells + 1) * sizeof *merged);
    for (const TimedStep *step = steps; step < end; step++) {
        const CellRange *writes = step->op->ranges + step->op->read_count;
        for (const CellRange *range = writes; range < writes + step->op->write_count; range++)
            merged[range->first] = merged[range->first + range->count] = 1;
    }
    for (size_t cell = 1; cell <= round->cells; cell++)
        merged[cell] += merged[cell - 1];
    for (const TimedStep *step = steps; step < end; step++) {
        const TimedOp *op = step->op;
        for (CellRange *range = op->ranges; range < op->ranges + op->read_count + op->write_count; range++) {
            range->count = (uint16_t)(merged[range->first + range->count - 1] - merged[range->first] + 1);
            range->first = merged[range->first];
        }
    }
    round->cells = merged[round->cells] + 1;
}

typedef struct Feed {
    WaveTrace halves[2]; // of a workgroup's waves
    unsigned groups, waves;
    uint64_t done; // when the last result is there
} Feed;

static bool next_group(void *context, unsigned slot, WaveTrace *traces) {
    (void)slot;
    Feed *feed = context;
    if (!feed->groups)
        return false;
    feed->groups--;
    for (unsigned i = 0; i < feed->waves; i++)
        traces[i] = feed->halves[2 * i >= feed->waves];
    return true;
}

static void note_result(void *context, const Issue *issue) {
    Feed *feed = context;
    feed->done = issue->done > feed->done ? issue->done : feed->done;
}

// The round of a workgroup's second half, from where that is when the first half begins its own.
static WaveTrace second_half(Arena *arena, const Round *round, uint64_t rounds) {
    StepList list = round->other.count ? round->other : round->own;
    size_t passed = 0;
    for (unsigned barriers = 0; barriers < round->lead && passed < list.count; passed++)
        barriers += list.steps[passed].op->departs;
    TimedStep *steps = arena_allocate(arena, list.count * sizeof *steps);
    for (size_t i = 0; i < list.count; i++)
        steps[i] = list.steps[(i + passed) % list.count];
    return (WaveTrace){.steps = steps, .count = list.count, .rounds = rounds};
}

static TimingTotals run_rounds(Arena *arena, const Target *target, const Round *round, Workload workload,
                               uint64_t rounds) {
    WaveTrace first = {.steps = round->own.steps, .count = round->own.count, .rounds = rounds};
    Feed feed = {{first, second_half(arena, round, rounds)}, workload.slots, workload.waves, 0};
    workload.context = &feed;
    workload.may_skip = round->is_summary;
    workload.on_issue = round->runs_once ? note_result : NULL;
    TimingTotals totals = timing_run(arena, target, &workload);
    totals.cycles = feed.done > totals.cycles ? feed.done : totals.cycles;
    return totals;
}

static uint64_t growth(uint64_t before, uint64_t after) {
    return after > before ? after - before : 0;
}

static void subtract_tally(OpTally *tally, const OpTally *start) {
    tally->hits -= start->hits;
    tally->issue -= start->issue;
    tally->conflicts -= start->conflicts;
    tally->unaligned -= start->unaligned;
    tally->lines -= start->lines;
    for (unsigned i = 0; i < STALL_COUNT; i++)
        tally->stalls[i] = growth(start->stalls[i], tally->stalls[i]);
}

// Two runs may end at different points of a pattern, but no engine is busy for more than all of the time.
static void subtract_totals(TimingTotals *totals, const TimingTotals *start) {
    totals->cycles = growth(start->cycles, totals->cycles);
    subtract_tally(&totals->all, &start->all);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        totals->busy[engine] -= start->busy[engine];
        uint64_t least = (totals->busy[engine] + totals->engines[engine] - 1) / totals->engines[engine];
        totals->cycles += growth(totals->cycles, least);
    }
}

// The steady state is what a long run takes more than a short one, as both start and end alike.
Estimate estimate_round(Arena *arena, const Target *target, const Round *round) {
    TimingModel model;
    target_timing(target, &model);
    unsigned waves = round->group_waves ? round->group_waves : model.simds;
    unsigned slots = round->groups ? round->groups : round->waves * model.simds / waves;
    Workload workload = {.slots = slots ? slots : 1, .waves = waves, .cells = round->cells, .next_group = next_group};
    Estimate estimate = {.rounds = 1, .waves = workload.slots * waves, .simds = model.simds};
    if (round->runs_once || !round->own.count) {
        estimate.totals = run_rounds(arena, target, round, workload, 1);
        return estimate;
    }

    size_t simd_steps = round->own.count * ((estimate.waves + model.simds - 1) / model.simds);
    uint64_t warm = WARM_ROUNDS + WARM_STEPS / simd_steps;
    estimate.rounds = TIMED_ROUNDS + TIMED_STEPS / simd_steps;
    TimingTotals start = {0};
    if (round->is_summary) {
        Workload whole = workload;
        whole.span = estimate.rounds;
        whole.span_start = &start;
        estimate.totals = run_rounds(arena, target, round, whole, warm + estimate.rounds);
        if (!start.cycles)
            start = run_rounds(arena, target, round, workload, warm);
        subtract_totals(&estimate.totals, &start);
        return estimate;
    }
    start = run_rounds(arena, target, round, workload, warm);
    OpTally *starts = arena_allocate(arena, round->own.count * sizeof *starts);
    for (size_t i = 0; i < round->own.count; i++) {
        starts[i] = round->own.steps[i].op->tally;
        round->own.steps[i].op->tally = (OpTally){0};
    }
    estimate.totals = run_rounds(arena, target, round, workload, warm + estimate.rounds);
    subtract_totals(&estimate.totals, &start);
    for (size_t i = 0; i < round->own.count; i++)
        subtract_tally(&round->own.steps[i].op->tally, &starts[i]);
    return estimate;
}
