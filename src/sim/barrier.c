// The workgroup's barrier, the cluster's, and the named ones. Those in the LDS are in memory_lds.c.
#include "sim/handoff.h"

enum { WORKGROUP = -1, CLUSTER = -3, NO_BARRIER = 0 };

typedef struct BarrierOp {
    Arg id, result;
} BarrierOp;

// Where there are named barriers, M0 can name only those, and has a count of members too.
static bool is_in_m0(const Wave *wave, const BarrierOp *op) {
    return op->id.kind == ARG_SCALAR && wave_has(wave, FEATURE_NAMED_BARRIERS);
}

static uint32_t written_m0(const Wave *wave) {
    if (wave_m0(wave) == POISON)
        wave_fail(wave, NO_LANE, "M0 describes the barrier, and was never written");
    return wave_m0(wave);
}

static unsigned members_in_m0(const Wave *wave) {
    return written_m0(wave) >> 16 & 0x7f;
}

// A workgroup is alone in its cluster, so the cluster's barrier does nothing.
static int id_of(const Wave *wave, const BarrierOp *op) {
    int id = is_in_m0(wave, op) ? (int)(written_m0(wave) & 31) : (int)sign_extend(arg_read(wave, &op->id), 16);
    if (id != WORKGROUP && !wave_has(wave, FEATURE_NAMED_BARRIERS))
        wave_fail(wave, NO_LANE, "only the workgroup's own barrier, -1, is simulated");
    if (id < 0 && id != WORKGROUP && id != CLUSTER)
        wave_fail(wave, NO_LANE, "barrier %d is not simulated; -1 is the workgroup's, and -3 the cluster's", id);
    return id == CLUSTER ? NO_BARRIER : id;
}

// NULL where the instruction does nothing, as in a workgroup of one wave.
static NamedBarrier *named_barrier(const Wave *wave, int id) {
    Machine *machine = wave->machine;
    if (id == WORKGROUP)
        wave_fail(wave, NO_LANE, "this takes a named barrier, and not the workgroup's own");
    if (id > (int)machine->named_barrier_count)
        wave_fail(wave, NO_LANE, "there is no named barrier %d; .amdhsa_named_barrier_count gives the kernel %u", id,
                  machine->named_barrier_count);
    return id == NO_BARRIER || machine->wave_count == 1 ? NULL : &machine->named_barriers[id];
}

// ---- The workgroup's barrier. run.c lets the waves go on from it.

// The hardware counts signals, whichever waves give them.
static void arrive(Wave *wave) {
    if (wave->has_signalled && wave->machine->is_checked && wave->machine->wave_count > 1)
        wave_fail(wave, NO_LANE,
                  "the barrier is signalled again with no wait for it, so this may count for another wave; put "
                  "'s_barrier_wait -1' before this");
    wave->has_signalled = true;
    wave->barriers++;
    handoff_arrive(wave, &wave->machine->handoffs[wave->barriers % 2]);
}

static void wait_for_group(Wave *wave) {
    if (!wave->has_signalled && wave->machine->wave_count > 1)
        wave_fail(
            wave, NO_LANE,
            "this waits for ever, as the wave has not signalled the barrier; put 's_barrier_signal -1' before this");
    wave->has_signalled = false;
    wave->state = WAVE_WAITING;
}

static void arrive_and_wait(Wave *wave, const void *detail) {
    (void)detail;
    arrive(wave);
    wait_for_group(wave);
}

static unsigned waves_past(const Machine *machine, uint64_t phase) {
    unsigned count = 0;
    for (unsigned i = 0; i < machine->wave_count; i++)
        count += machine->waves[i].barriers > phase;
    return count;
}

// ---- Named barriers

static void listen(Wave *wave) {
    wave->state = wave->has_heard ? WAVE_RUNNING : WAVE_LISTENING;
    if (wave->has_heard)
        handoff_depart(wave, wave->heard);
    wave->has_heard = false;
}

// It counts signals, whichever waves give them, and tells the waves that have joined it.
static void try_complete(Machine *machine, NamedBarrier *barrier) {
    if (!barrier->signals || barrier->signals < barrier->members)
        return;
    barrier->signals = 0;
    for (Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
        if (&machine->named_barriers[wave->joined] != barrier)
            continue;
        wave->has_heard = true;
        handoff_pass(machine, &wave->heard, barrier->handoff);
        if (wave->state == WAVE_LISTENING)
            listen(wave);
    }
}

static void init(Wave *wave, const void *detail) {
    NamedBarrier *barrier = named_barrier(wave, id_of(wave, detail));
    if (barrier)
        *barrier = (NamedBarrier){members_in_m0(wave), 0, barrier->handoff};
}

static void join(Wave *wave, const void *detail) {
    int id = id_of(wave, detail);
    unsigned joined = named_barrier(wave, id) ? (unsigned)id : NO_BARRIER;
    wave->has_heard &= joined == wave->joined;
    wave->joined = joined;
}

static void leave(Wave *wave, const void *detail) {
    (void)detail;
    NamedBarrier *barrier = named_barrier(wave, (int)wave->joined);
    if (barrier && !barrier->members)
        wave_fail(wave, NO_LANE, "named barrier %u has no member left to leave it", wave->joined);
    wave->joined = NO_BARRIER;
    wave->has_heard = false;
    wave->scc = !barrier || !--barrier->members;
    if (barrier)
        try_complete(wave->machine, barrier);
}

// ---- Either kind

static void give_signal(Wave *wave, const BarrierOp *op, bool *is_first) {
    int id = id_of(wave, op);
    if (id == WORKGROUP) {
        *is_first = !waves_past(wave->machine, wave->barriers);
        arrive(wave);
        return;
    }
    NamedBarrier *barrier = named_barrier(wave, id);
    if (!barrier)
        return;
    if (is_in_m0(wave, op) && members_in_m0(wave))
        barrier->members = members_in_m0(wave);
    if (!barrier->members)
        wave_fail(wave, NO_LANE, "named barrier %d has no members; s_barrier_init sets their number", id);
    *is_first = !barrier->signals++;
    handoff_arrive(wave, &barrier->handoff);
    try_complete(wave->machine, barrier);
}

static void signal_only(Wave *wave, const void *detail) {
    bool is_first;
    give_signal(wave, detail, &is_first);
}

static void signal_is_first(Wave *wave, const void *detail) {
    give_signal(wave, detail, &wave->scc);
}

// Any number that is not negative stands for the barrier that the wave has joined.
static void await(Wave *wave, const void *detail) {
    if (id_of(wave, detail) == WORKGROUP)
        wait_for_group(wave);
    else if (wave->joined && (int16_t)((const BarrierOp *)detail)->id.bits >= 0)
        listen(wave);
}

static void get_state(Wave *wave, const void *detail) {
    const Machine *machine = wave->machine;
    int id = id_of(wave, detail);
    NamedBarrier state = {0};
    if (id == WORKGROUP) {
        uint64_t phase = wave->barriers;
        for (unsigned i = 0; i < machine->wave_count; i++)
            phase = machine->waves[i].barriers < phase ? machine->waves[i].barriers : phase;
        state = (NamedBarrier){machine->wave_count, waves_past(machine, phase), NULL};
    } else if (named_barrier(wave, id)) {
        state = machine->named_barriers[id];
    } else {
        wave_fail(wave, NO_LANE, "the state of a barrier that does nothing is not simulated");
    }
    arg_write(wave, &((const BarrierOp *)detail)->result,
              machine->named_barrier_count / 4 << 24 | state.signals << 16 | state.members << 4 | 1);
}

// ---- Decoding

static Run *run_of(const Form *form) {
    switch (form_row(form)->operation) {
    case OPERATION_BARRIER: return arrive_and_wait;
    case OPERATION_BARRIER_SIGNAL: return signal_only;
    case OPERATION_BARRIER_SIGNAL_ISFIRST: return signal_is_first;
    case OPERATION_BARRIER_WAIT: return await;
    default: return NULL;
    }
}

static Run *named_run_of(const Form *form) {
    switch (form_row(form)->operation) {
    case OPERATION_BARRIER_INIT: return init;
    case OPERATION_BARRIER_JOIN: return join;
    case OPERATION_BARRIER_LEAVE: return leave;
    case OPERATION_GET_BARRIER_STATE: return get_state;
    default: return NULL;
    }
}

static void prepare(const Draft *draft) {
    BarrierOp *op = draft_detail(draft, sizeof *op);
    op->result = draft_field(draft, "sdst");
    if (draft->inst->operand_count)
        op->id = draft_arg(draft, draft->inst->operand_count - 1U);
}

const Family barrier_family = {run_of, prepare, TALLY_other},
             named_barrier_family = {named_run_of, prepare, TALLY_other};
