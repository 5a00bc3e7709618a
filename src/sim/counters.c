#include "sim/counters.h"

#include "isa/register.h"
#include "isa/uses.h"
#include "sim/race.h"

enum { LOW_HALVES = 1, HIGH_HALVES = 2, BOTH_HALVES = 3, MOST_RAISED = 2 };

typedef struct UsedRegisters {
    Register named;
    uint16_t first; // as they are tracked
    uint8_t count, halves;
    bool reads, writes;
    bool in_all_lanes; // also those that are off
    bool is_masked;    // only those take part that have a bit in M0
} UsedRegisters;

typedef struct Footprint {
    // The bits of `loaded` that stand for its registers.
    struct Probe {
        uint64_t bits;
        unsigned word;
    } * probes;
    uint8_t probe_count, use_count;
    uint8_t raised[MOST_RAISED], raised_count; // Events; a flat access has its part in the LDS first
    uint8_t manner;
    bool waits, ends_barrier;
    int8_t counts[COUNTER_COUNT];
    UsedRegisters *uses;
} Footprint;

typedef struct Load {
    const Op *op;
    uint64_t ticket, lanes;
    uint32_t mask; // of the registers from `first` on
    uint16_t first;
    uint8_t halves, event;
} Load;

static const EventRule *rule_of(const Wave *wave, Event event) {
    return &target_counting(&wave->machine->target)->events[event];
}

// ---- Decoding

static bool is_data(const Use *use) {
    const char *field = use->slot && use->slot->field ? isa_string(isa_fields[use->slot->field].name) : "";
    return !strcmp(field, "vdst") || !strcmp(field, "vdata") || !strcmp(field, "data0");
}

// The count is 0 for what no load can write.
static UsedRegisters used_registers(const Draft *draft, const Semantics *semantics, const Use *use) {
    Register reg = use->reg;
    if (reg.file == FILE_SPECIAL && reg.index == SPECIAL_SRC_VCCZ)
        reg = register_special(draft->wave->lanes == 32 ? SPECIAL_VCC_LO : SPECIAL_VCC);
    bool is_special = reg.file == FILE_SPECIAL;
    if (is_special && reg.index != SPECIAL_SRC_SCC && draft->target->isa->special_codes[reg.index] >= SCALAR_CODES)
        return (UsedRegisters){0};
    Arg arg = draft_register(draft, use->slot, reg);
    UseEffect effect = use_effect(draft->target, draft->inst, use);
    UsedRegisters used = {reg,         (uint16_t)tracked_number(&arg), reg.count,
                          BOTH_HALVES, .reads = effect.reads,          .writes = effect.writes};
    if (arg.kind == ARG_SCC)
        used.first = TRACKED_SCC;
    used.in_all_lanes = arg.kind != ARG_VECTOR || effect.reads_all_lanes || form_matrix(draft->inst->form) ||
                        form_is(draft->inst->form, TRAIT_LANE_SELECT);
    const MemoryAccess *access = &semantics->access;
    if (access->direction == DIRECTION_ATOMIC && !(access->flags & ACCESS_RETURNS))
        used.writes = false;
    if (access->direction && is_data(use)) {
        used.halves = semantics->half == HALF_LOW    ? LOW_HALVES
                      : semantics->half == HALF_HIGH ? HIGH_HALVES
                                                     : BOTH_HALVES;
        used.is_masked = access->flags & ACCESS_BLOCK;
    }
    return used;
}

static void add_uses(Footprint *footprint, const Draft *draft, const Semantics *semantics) {
    Arena *arena = &draft->wave->machine->arena;
    Uses uses;
    uses_find(&uses, draft->target, draft->inst);
    footprint->uses = arena_allocate(arena, uses.count * sizeof(UsedRegisters));
    uint64_t words[TRACKED_WORDS] = {0};
    for (unsigned i = 0; i < uses.count; i++) {
        UsedRegisters used = used_registers(draft, semantics, &uses.items[i]);
        for (unsigned number = used.first; number < used.first + used.count; number++)
            words[number / 64] |= UINT64_C(1) << number % 64;
        if (used.count)
            footprint->uses[footprint->use_count++] = used;
    }
    struct Probe probes[TRACKED_WORDS];
    for (unsigned word = 0; word < TRACKED_WORDS; word++) {
        if (words[word])
            probes[footprint->probe_count++] = (struct Probe){words[word], word};
    }
    footprint->probes = arena_copy_padded(arena, probes, footprint->probe_count * sizeof *probes, 0);
}

const Footprint *counters_prepare(const Draft *draft) {
    Footprint *footprint = arena_allocate(&draft->wave->machine->arena, sizeof *footprint);
    Semantics semantics = semantics_of(draft->target, draft->inst->form, draft->words);
    add_uses(footprint, draft, &semantics);
    // An event that locks sources matters to an export, to the GDS or to a replay, none of which is simulated.
    for (Event event = 0; event < EVENT_COUNT; event++) {
        const EventRule *rule = rule_of(draft->wave, event);
        if (semantics.events >> event & 1 && rule->queue && !rule->locks && footprint->raised_count < MOST_RAISED)
            footprint->raised[footprint->raised_count++] = (uint8_t)event;
    }
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++) {
        footprint->counts[counter] = semantics.waits[counter];
        footprint->waits |= semantics.waits[counter] != NOT_AWAITED;
    }
    footprint->ends_barrier = form_is(draft->inst->form, TRAIT_BARRIER_WAIT);
    footprint->waits |= footprint->ends_barrier;
    footprint->manner = races_manner(draft, &semantics.access);
    return footprint;
}

// ---- Loads

static bool has_landed(const Wave *wave, const Load *load) {
    return load->ticket <= wave->counters->finished.of[rule_of(wave, load->event)->queue];
}

static void mark_loaded(Counters *counters, const Load *load) {
    unsigned word = load->first / 64, shift = load->first % 64;
    counters->loaded[word] |= (uint64_t)load->mask << shift;
    if (shift > 32 && word + 1 < TRACKED_WORDS)
        counters->loaded[word + 1] |= load->mask >> (64 - shift);
}

static void drop_landed(const Wave *wave) {
    Counters *counters = wave->counters;
    unsigned kept = 0;
    memset(counters->loaded, 0, sizeof counters->loaded);
    for (unsigned i = 0; i < counters->load_count; i++) {
        if (!has_landed(wave, &counters->loads[i])) {
            counters->loads[kept] = counters->loads[i];
            mark_loaded(counters, &counters->loads[kept++]);
        }
    }
    counters->load_count = kept;
}

static void add_load(const Wave *wave, Load load) {
    Counters *counters = wave->counters;
    if (counters->load_count == counters->load_room) {
        drop_landed(wave);
        if (counters->load_count >= counters->load_room / 2) {
            size_t size = counters->load_count * sizeof load;
            counters->load_room = 2 * counters->load_room + 32;
            counters->loads = arena_copy_padded(&wave->machine->arena, counters->loads, size,
                                                counters->load_room * sizeof load - size);
        }
    }
    counters->loads[counters->load_count++] = load;
    mark_loaded(counters, &load);
}

void counters_restart(Counters *counters) {
    counters->finished = counters->issued;
    counters->load_count = 0;
    memset(counters->loaded, 0, sizeof counters->loaded);
}

// ---- Waits

// All but the last `left` have finished.
static void finish(Counters *counters, Event queue, uint64_t left) {
    if (counters->issued.of[queue] - counters->finished.of[queue] > left)
        counters->finished.of[queue] = counters->issued.of[queue] - left;
}

static void await(const Wave *wave, const Footprint *footprint) {
    for (Event queue = EVENT_NONE + 1; queue < EVENT_COUNT; queue++) {
        const EventRule *rule = rule_of(wave, queue);
        int count = rule->counter ? footprint->counts[rule->counter] : NOT_AWAITED;
        if (count == 0 || (count > 0 && rule->is_ordered))
            finish(wave->counters, queue, (uint64_t)count);
    }
    if (footprint->ends_barrier)
        finish(wave->counters, EVENT_BARRIER_SCC, 0);
    drop_landed(wave);
}

void counters_blame(const Wave *wave, const Op *op, Event queue, uint64_t ticket) {
    const EventRule *rule = rule_of(wave, queue);
    wave->machine->cause = (Cause){op, rule->counter, rule->is_ordered ? wave->counters->issued.of[queue] - ticket : 0};
}

// ---- Uses

static uint32_t mask_of(const Wave *wave, const UsedRegisters *use) {
    return (uint32_t)low_bits(use->count) & (use->is_masked ? wave_m0(wave) : UINT32_MAX);
}

static unsigned index_of(const Counters *counters, const UsedRegisters *use) {
    for (unsigned i = 0; i < counters->indexed_count; i++) {
        if (counters->indexed[i].first == use->first)
            return counters->indexed[i].offset;
    }
    return 0;
}

// Whether the running instruction's result is sure to land after the load's.
static bool follows(const Wave *wave, const Load *load) {
    const Footprint *footprint = wave->op->footprint;
    Event path = rule_of(wave, load->event)->path;
    for (unsigned i = 0; path && i < footprint->raised_count; i++) {
        if (rule_of(wave, footprint->raised[i])->path == path)
            return true;
    }
    return false;
}

static _Noreturn void fail_early(const Wave *wave, const UsedRegisters *use, unsigned number, const Load *load) {
    Register reg = use->named;
    if (reg.file != FILE_SPECIAL) {
        unsigned start = reg.file == FILE_VGPR ? TRACKED_VECTORS : use->first - reg.index;
        reg = (Register){reg.file, 1, number - start};
    }
    counters_blame(wave, load->op, rule_of(wave, load->event)->queue, load->ticket);
    wave_fail(wave, NO_LANE, "%s is %s with no wait for the load that writes it", register_name(reg).text,
              use->reads ? "read" : "overwritten");
}

static void check_use(const Wave *wave, const UsedRegisters *use, uint64_t exec) {
    const Counters *counters = wave->counters;
    unsigned first = use->first + index_of(counters, use);
    uint64_t mask = mask_of(wave, use), lanes = use->in_all_lanes ? UINT64_MAX : exec;
    // The latest comes first, since a wait for that is most often one for all.
    for (const Load *load = counters->loads + counters->load_count; load-- > counters->loads;) {
        int gap = (int)first - load->first;
        uint64_t shared = gap >= 32 || gap <= -32 ? 0 : load->mask & (gap < 0 ? mask >> -gap : mask << gap);
        if (shared && lanes & load->lanes && use->halves & load->halves && !has_landed(wave, load) &&
            (use->reads || !follows(wave, load)))
            fail_early(wave, use, load->first + (unsigned)__builtin_ctzll(shared), load);
    }
}

static bool meets_load(const Counters *counters, const Footprint *footprint) {
    uint64_t met = 0;
    for (unsigned i = 0; i < footprint->probe_count; i++)
        met |= counters->loaded[footprint->probes[i].word] & footprint->probes[i].bits;
    return met;
}

// ---- An instruction

// The hardware issues nothing that would take a counter past its greatest value.
static uint64_t issue(const Wave *wave, Event event, uint64_t lanes) {
    const EventRule *rule = rule_of(wave, event);
    const Footprint *footprint = wave->op->footprint;
    uint64_t ticket = ++wave->counters->issued.of[rule->queue];
    if (rule->is_ordered)
        finish(wave->counters, rule->queue, target_counting(&wave->machine->target)->limits[rule->counter]);
    for (const UsedRegisters *use = footprint->uses; use < footprint->uses + footprint->use_count; use++) {
        uint64_t written = use->first < TRACKED_VECTORS ? UINT64_MAX : lanes;
        if (use->writes && written)
            add_load(wave,
                     (Load){wave->op, ticket, written, mask_of(wave, use), use->first, use->halves, (uint8_t)event});
    }
    return ticket;
}

static void raise_events(const Wave *wave, const Footprint *footprint, uint64_t exec) {
    Event event = footprint->raised[0];
    bool is_flat = event == EVENT_FLAT_LDS && footprint->raised_count > 1;
    uint64_t lanes = event == EVENT_FLAT_LDS ? races_lanes(wave->machine->races) : exec;
    uint64_t ticket = issue(wave, event, lanes);
    races_check(wave, rule_of(wave, event)->queue, ticket, footprint->manner);
    // Until gfx10, the part of a flat access that has no lanes may be counted off early.
    if (is_flat && (exec & ~lanes || rule_of(wave, event)->is_ordered))
        issue(wave, footprint->raised[1], exec & ~lanes);
}

// An instruction is complete at once, so it can run before its uses are checked. That shows where M0 has moved them.
void counters_run(Wave *wave) {
    const Footprint *footprint = wave->op->footprint;
    Counters *counters = wave->counters;
    uint64_t exec = wave_exec(wave);
    if (footprint->waits)
        await(wave, footprint);
    wave->op->run(wave, wave->op->detail);
    if (counters->load_count && (counters->indexed_count || meets_load(counters, footprint))) {
        // From the last, so that sources come before the result.
        for (unsigned i = footprint->use_count; i-- > 0;)
            check_use(wave, &footprint->uses[i], exec);
    }
    counters->indexed_count = 0;
    if (footprint->raised_count)
        raise_events(wave, footprint, exec);
}
