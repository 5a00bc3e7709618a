// Forward dataflow over the outstanding operations. Where paths meet, an operation is as young as on any of them, so a
// block's state can change only a bounded number of times, whatever the shape of the graph.
#include "check/barriers.h"
#include "check/pending.h"
#include "check/register_set.h"
#include "isa/register.h"

// That bound is high, so one solution may visit and store only so many pending accesses for each node. All code
// gets the budget of GRANTED_NODES further nodes, so that small kernels never run out.
enum { VISITS_PER_NODE = 128, STORED_PER_NODE = 4, GRANTED_NODES = 1 << 17 };

enum { UNKNOWN = -1, CODE_VCCZ = 251 };

// The state at the start of a block.
typedef struct BlockState {
    uint32_t first, count, capacity; // in the pool
    uint32_t next;                   // in the list of blocks to visit
    bool is_listed;
    bool has_findings; // in its last run, it or a block that only follows it had a fix-it or lacked a wait
} BlockState;

typedef enum WaitPass {
    PASS_SOLVE,  // hands each block's state on to its successors
    PASS_RECORD, // adds to the fix-its what is still missing
    PASS_TRIM,   // weakens each fix-it to what its own node needs
    PASS_DRAIN,  // records too, and has each block that keeps a state wait for all that is handed on to it
} WaitPass;

typedef struct WaitAnalysis {
    const Code *code;
    const WaitRules *rules;
    Buffer *state; // the state at the current node
    Buffer *joined, *saved, *pool, *entries;
    Buffer *fixits, *fixit_of; // for each node, one more than its fix-it; empty while there is none
    uint32_t head, tail;       // of the list of blocks to visit
    uint32_t last_visited;     // block
    uint32_t comparison;       // the node whose outcome is in SCC and still true of its operands, or NO_NODE
    int64_t m0;                // the constant in it, or UNKNOWN
    const Phase *phases;       // by node; NULL if no barrier orders the LDS
    RegisterSet busy;          // at least the registers of `state`
    RegisterSet compared;      // at least those that its facts are about
    int64_t visits_left, room_left;
    bool has_findings; // the blocks that are being run
    bool lacks_waits, has_trimmed;
} WaitAnalysis;

static BlockState *entry_of(const WaitAnalysis *a, uint32_t block) {
    return (BlockState *)(void *)a->entries->data + block;
}

static bool is_wait(const Wait *wait) {
    Wait none = wait_for_nothing();
    return memcmp(wait, &none, sizeof none) != 0;
}

// ---- One node

// A bit for each register of a masked use that takes part.
static uint32_t mask_of(const WaitAnalysis *a) {
    return a->m0 != UNKNOWN ? (uint32_t)a->m0 : a->rules->is_cautious ? UINT32_MAX : 0;
}

static void find_busy(WaitAnalysis *a) {
    a->busy = (RegisterSet){0};
    register_set_add(&a->busy, CODE_VCCZ, 1); // it stands for VCC
    for (uint32_t i = 0; i < pending_count(a->state); i++)
        register_set_add(&a->busy, pending_in(a->state)[i].first, pending_in(a->state)[i].count);
}

static void find_compared(WaitAnalysis *a) {
    a->compared = (RegisterSet){0};
    uint32_t last = NO_NODE;
    for (uint32_t i = 0; i < pending_count(a->state); i++) {
        const PendingAccess *pending = &pending_in(a->state)[i];
        if (pending_has_fact(pending) && pending->fact.node != last)
            register_set_add_reads(&a->compared, a->code, last = pending->fact.node);
    }
}

static void issue(WaitAnalysis *a, uint32_t index, const WaitEffects *effects, const WaitEvent *event) {
    const CodeNode *node = &code_nodes(a->code)[index];
    pending_age(a->state, a->rules->queues, event->queue);
    for (uint32_t uses = event->uses; uses; uses &= uses - 1) {
        int i = __builtin_ctz(uses);
        RegisterAccess access = code_accesses(a->code)[node->first_access + (unsigned)i];
        PendingAccess pending = {
            access.first,       access.count,  event->is_source ? effects->reads[i] : effects->writes[i],
            event->queue,       event->path,   event->is_source,
            event->is_doubtful, .cause = index};
        register_set_add(&a->busy, access.first, access.count);
        if (!(effects->masked >> i & 1 && access.count)) {
            pending_add(a->state, pending);
            continue;
        }
        pending.count = 1;
        for (uint32_t mask = mask_of(a); mask; mask &= mask - 1) {
            pending.first = (uint16_t)(access.first + __builtin_ctz(mask));
            pending_add(a->state, pending);
        }
    }
    for (unsigned i = 0; event->memories >> i; i++) {
        uint8_t role = i < LDS_MEMORIES ? effects->lds_role : 0;
        if (event->memories >> i & 1)
            pending_add(a->state, (PendingAccess){(uint16_t)(CODE_MEMORY + i), 1, role, event->queue,
                                                  .lds_block = role ? node->lds_block : 0, .cause = index});
    }
}

// The path by which all of an instruction's results come, or 0.
static unsigned path_of(const WaitEffects *effects) {
    unsigned path = 0, writers = 0;
    for (const WaitEvent *event = effects->events; event < effects->events + effects->event_count; event++) {
        if (!event->is_source) {
            path = event->path;
            writers++;
        }
    }
    return writers == 1 ? path : 0;
}

// Makes the wait cover a pending access. The warning names the youngest access on the first counter.
static void cover(const WaitAnalysis *a, MissingWait *missing, const PendingAccess *pending, RegisterAccess access,
                  Role role) {
    uint8_t *count = &missing->wait.counts[a->rules->queues[pending->queue].counter];
    // A result comes first among the accesses, but to read it too early is the plainer fault.
    bool is_plainer = pending->age == *count && role == ROLE_READ && missing->access.role == ROLE_WRITE &&
                      pending->cause == missing->cause;
    if (pending->age >= *count && !is_plainer)
        return;
    if (*count != NO_WAIT || !is_wait(&missing->wait)) {
        unsigned first = access.first > pending->first ? access.first : pending->first;
        unsigned end = access.first + access.count, pending_end = pending->first + pending->count;
        missing->access = (RegisterAccess){(uint16_t)first, (uint8_t)((end < pending_end ? end : pending_end) - first),
                                           (uint8_t)role};
        missing->cause = pending->cause;
        missing->is_source = pending->is_source;
    }
    *count = pending->age;
}

typedef struct WaitRound {
    bool is_second, has_late;
} WaitRound;

// Covers a pending access in its round. The second is for those that depend on what the first waits for.
static void require(const WaitAnalysis *a, MissingWait *missing, const PendingAccess *pending, RegisterAccess access,
                    Role role, WaitRound *round) {
    bool is_late = pending->is_doubtful || a->rules->queues[pending->queue].witnesses[0];
    round->has_late |= is_late;
    if (is_late != round->is_second || (pending->is_doubtful && !is_wait(&missing->wait)) ||
        (is_late && pending_is_witnessed(pending, a->rules->queues, &missing->wait)))
        return;
    cover(a, missing, pending, access, role);
}

// One past the last of some registers.
static unsigned end_of(const WaitAnalysis *a, unsigned first, unsigned count) {
    return count || !a->rules->is_conservative ? first + count : CODE_AGPR;
}

static void require_registers(const WaitAnalysis *a, MissingWait *missing, const WaitEffects *effects,
                              WaitRound *round) {
    const CodeNode *node = &code_nodes(a->code)[missing->node];
    const PendingAccess *state = pending_in(a->state), *past = state + pending_count(a->state);
    for (unsigned i = 0; i < node->access_count; i++) {
        RegisterAccess access = code_accesses(a->code)[node->first_access + i];
        if (access.first == CODE_VCCZ) {
            access.first = a->code->target->isa->special_codes[SPECIAL_VCC_LO];
            access.count = (uint8_t)(a->code->target->wave_size / 32);
        }
        unsigned end = end_of(a, access.first, access.count);
        for (const PendingAccess *pending = state; pending < past && pending->first < end; pending++) {
            if (pending->first + pending->count <= access.first && pending->count)
                continue;
            unsigned from = pending->first > access.first ? pending->first : access.first;
            unsigned to =
                end_of(a, pending->first, pending->count) < end ? end_of(a, pending->first, pending->count) : end;
            if (from >= to || (effects->masked >> i & 1 && access.count &&
                               !(mask_of(a) >> (from - access.first) & ((UINT64_C(1) << (to - from)) - 1))))
                continue;
            if (!pending->is_source && effects->reads[i] & pending->halves)
                require(a, missing, pending, access, ROLE_READ, round);
            else if (effects->writes[i] & pending->halves && (!pending->path || pending->path != path_of(effects)))
                require(a, missing, pending, access, ROLE_WRITE, round);
        }
    }
}

// Whether a pending access to memory must finish before a node: for its own sake, or for the waves that it releases.
static bool needs_order(const WaitAnalysis *a, uint32_t index, const WaitEffects *effects,
                        const PendingAccess *pending) {
    if (!(effects->memories >> (pending->first - CODE_MEMORY) & 1))
        return false;
    if (!pending->halves || (effects->arrives && !pending->lds_block && a->rules->is_conservative))
        return true;
    LdsUse use =
        effects->arrives ? a->phases[index].after : lds_use_of(code_nodes(a->code)[index].lds_block, effects->lds_role);
    return lds_uses_conflict(use, lds_use_of(pending->lds_block, pending->halves));
}

static void require_others(const WaitAnalysis *a, MissingWait *missing, const WaitEffects *effects) {
    for (uint32_t i = pending_count(a->state); i-- > 0;) {
        const PendingAccess *pending = &pending_in(a->state)[i];
        bool is_memory = pending->first >= CODE_MEMORY;
        if (!is_memory && !effects->may_use_all)
            break;
        if (is_memory ? needs_order(a, missing->node, effects, pending)
                      : !(effects->ends >> pending->queue & 1 && a->rules->queues[pending->queue].witnesses[0]))
            cover(a, missing, pending, (RegisterAccess){pending->first, pending->count, ROLE_READ}, ROLE_READ);
    }
}

static MissingWait find_missing(const WaitAnalysis *a, uint32_t index, const WaitEffects *effects) {
    MissingWait missing = {.node = index, .wait = wait_for_nothing()};
    if (!a->state->size)
        return missing;
    WaitRound round = {0};
    require_registers(a, &missing, effects, &round);
    if (effects->memories || effects->may_use_all)
        require_others(a, &missing, effects);
    round.is_second = true;
    if (round.has_late)
        require_registers(a, &missing, effects, &round);
    return missing;
}

static MissingWait *fixit_at(const WaitAnalysis *a, uint32_t node) {
    uint32_t number = a->fixit_of->size ? ((uint32_t *)(void *)a->fixit_of->data)[node] : 0;
    return number ? (MissingWait *)(void *)a->fixits->data + number - 1 : NULL;
}

static void record(WaitAnalysis *a, MissingWait missing) {
    MissingWait *fixit = fixit_at(a, missing.node);
    if (fixit) {
        for (int i = 0; i < MOST_COUNTERS; i++) {
            if (fixit->wait.counts[i] < missing.wait.counts[i])
                missing.wait.counts[i] = fixit->wait.counts[i];
        }
        *fixit = missing;
        return;
    }
    if (!a->fixit_of->size)
        buffer_add_repeated(a->fixit_of, 0, code_nodes_count(a->code) * sizeof(uint32_t));
    buffer_add(a->fixits, &missing, sizeof missing);
    ((uint32_t *)(void *)a->fixit_of->data)[missing.node] = (uint32_t)(a->fixits->size / sizeof missing);
}

static void follow_facts(WaitAnalysis *a, uint32_t index, const WaitEffects *effects) {
    const CodeNode *node = &code_nodes(a->code)[index];
    for (uint32_t results = effects->scalar_results; results; results &= results - 1) {
        RegisterAccess access = code_accesses(a->code)[node->first_access + (unsigned)__builtin_ctz(results)];
        if (register_set_has(&a->compared, access))
            pending_forget(a->state, a->code, access);
        if (access.first == a->code->target->isa->special_codes[SPECIAL_M0])
            a->m0 = effects->sets_m0 ? (int64_t)effects->m0 : UNKNOWN;
        access.role = ROLE_READ | ROLE_WRITE;
        if (a->comparison != NO_NODE && code_touches(a->code, a->comparison, access))
            a->comparison = NO_NODE;
    }
    // Without a literal, one word says what is compared.
    if (effects->compares && node->size == sizeof node->word)
        a->comparison = index;
}

// Waits for what the node needs, and in some passes notes that down.
static void await_needs(WaitAnalysis *a, uint32_t index, const WaitEffects *effects, WaitPass pass) {
    MissingWait missing = find_missing(a, index, effects), *fixit = fixit_at(a, index);
    if (effects->interlock && missing.access.first < CODE_MEMORY &&
        missing.wait.counts[effects->interlock - 1] != NO_WAIT) {
        Wait stall = wait_for_nothing();
        stall.counts[effects->interlock - 1] = missing.wait.counts[effects->interlock - 1];
        pending_wait(a->state, a->rules->queues, &stall);
        missing = find_missing(a, index, effects);
    }
    if (fixit) {
        pending_wait(a->state, a->rules->queues, &fixit->wait);
        if (pass == PASS_TRIM) {
            a->has_trimmed |= memcmp(&fixit->wait, &missing.wait, sizeof missing.wait) != 0;
            *fixit = missing;
        }
    }
    a->has_findings |= fixit || is_wait(&missing.wait);
    if (is_wait(&missing.wait)) {
        a->lacks_waits = true;
        pending_wait(a->state, a->rules->queues, &missing.wait);
        if (pass == PASS_RECORD || pass == PASS_DRAIN)
            record(a, missing);
    }
}

static void run_node(WaitAnalysis *a, uint32_t index, WaitPass pass) {
    const CodeNode *node = &code_nodes(a->code)[index];
    const WaitEffects *effects = &a->rules->effects[node->class_id];
    size_t size = a->state->size;
    if (a->rules->given && is_wait(&a->rules->given[index]))
        pending_wait(a->state, a->rules->queues, &a->rules->given[index]);
    if (effects->waits)
        pending_wait(a->state, a->rules->queues, &effects->wait);
    if (effects->memories || effects->may_use_all || fixit_at(a, index) ||
        (a->state->size && register_set_meets(&a->busy, a->code, node)))
        await_needs(a, index, effects, pass);
    if (a->state->size < size)
        find_busy(a);
    if (effects->ends)
        pending_end(a->state, effects->ends);
    for (unsigned i = 0; i < effects->event_count; i++)
        issue(a, index, effects, &effects->events[i]);
    follow_facts(a, index, effects);
    if (node->flow == FLOW_CALL) {
        pending_forget(a->state, a->code, (RegisterAccess){0, UINT8_MAX, ROLE_WRITE});
        a->comparison = NO_NODE;
        a->m0 = UNKNOWN;
    }
}

// Most instructions are plain, and have nothing to do with what is pending.
static void run_nodes(WaitAnalysis *a, const BasicBlock *block, WaitPass pass) {
    const CodeNode *nodes = code_nodes(a->code);
    const WaitEffects *by_class = a->rules->effects;
    for (uint32_t i = block->first, end = i + block->count; i < end; i++) {
        const WaitEffects *effects = &by_class[nodes[i].class_id];
        a->visits_left -= pending_count(a->state);
        if (!effects->is_plain || fixit_at(a, i) ||
            (a->state->size && (a->rules->given || register_set_meets(&a->busy, a->code, &nodes[i]))))
            run_node(a, i, pass);
        else if (effects->scalar_results)
            follow_facts(a, i, effects);
    }
}

// ---- Blocks

// Such a block keeps no state of its own: it is run along with the one before it.
static bool only_follows(const Code *code, uint32_t index) {
    const BasicBlock *block = &code_blocks(code)[index];
    return block->predecessor_count == 1 && block->first_edge / 2 + 1 == index;
}

static void list_block(WaitAnalysis *a, uint32_t block) {
    BlockState *entry = entry_of(a, block);
    if (entry->is_listed)
        return;
    entry->is_listed = true;
    entry->next = NO_NODE;
    *(a->head == NO_NODE ? &a->head : &entry_of(a, a->tail)->next) = block;
    a->tail = block;
}

static void hand_on(WaitAnalysis *a, uint32_t block) {
    BlockState *entry = entry_of(a, block);
    const PendingAccess *old = entry->count ? pending_in(a->pool) + entry->first : NULL;
    if (!a->state->size || a->room_left < 0)
        return;
    a->visits_left -= entry->count;
    if (!pending_join(a->joined, a->code, old, entry->count, a->state))
        return;
    entry->count = pending_count(a->joined);
    if (entry->count > entry->capacity) {
        entry->first = pending_count(a->pool);
        entry->capacity += entry->count;
        a->room_left -= entry->capacity;
        buffer_add_repeated(a->pool, 0, entry->capacity * sizeof(PendingAccess));
    }
    memcpy(pending_in(a->pool) + entry->first, a->joined->data, a->joined->size);
    list_block(a, block);
}

// Whether one of the waits with which a block starts ends a pending access.
static bool is_awaited(const WaitAnalysis *a, const BasicBlock *block, const PendingAccess *pending) {
    for (uint32_t i = 0; i < block->count && i < MOST_COUNTERS; i++) {
        const CodeNode *node = &code_nodes(a->code)[block->first + i];
        const WaitEffects *effects = &a->rules->effects[node->class_id];
        if (effects->waits && effects->wait.counts[a->rules->queues[pending->queue].counter] <= pending->age)
            return true;
        if (!effects->waits || node->access_count)
            break;
    }
    return false;
}

static void drain_into(WaitAnalysis *a, const BasicBlock *block) {
    MissingWait missing = {.node = block->first, .is_precaution = true, .wait = wait_for_nothing()};
    for (uint32_t i = 0; i < pending_count(a->state); i++) {
        PendingAccess pending = pending_in(a->state)[i];
        if (is_awaited(a, block, &pending))
            continue;
        pending.age = 0;
        cover(a, &missing, &pending, (RegisterAccess){pending.first, pending.count, ROLE_WRITE}, ROLE_WRITE);
    }
    if (is_wait(&missing.wait))
        record(a, missing);
}

static void copy_state(Buffer *to, const Buffer *from) {
    to->size = 0;
    buffer_add(to, from->data, from->size);
}

// Takes each way out of a block, and last the one to a block that only follows it, which finds its state in `state`.
static void leave_block(WaitAnalysis *a, const BasicBlock *block, WaitPass pass) {
    const uint32_t *ways = block->successors;
    Tristate taken_if = a->rules->effects[code_nodes(a->code)[block->first + block->count - 1].class_id].is_taken_if;
    bool tells = taken_if != TRISTATE_UNSET && a->comparison != NO_NODE && ways[1] != NO_NODE;
    if (tells)
        copy_state(a->saved, a->state);
    int last = ways[1] != NO_NODE && only_follows(a->code, ways[1]);
    for (int i = 0; i < 2; i++) {
        int way = i ? last : !last;
        if (tells) {
            copy_state(a->state, a->saved);
            pending_assume(a->state, a->code, (Fact){a->comparison, way == (taken_if == TRISTATE_YES)});
        }
        if (ways[way] == NO_NODE || only_follows(a->code, ways[way]))
            continue;
        if (pass == PASS_SOLVE)
            hand_on(a, ways[way]);
        else if (pass == PASS_DRAIN)
            drain_into(a, &code_blocks(a->code)[ways[way]]);
    }
}

// Runs a block and those that only follow it.
static void run_blocks(WaitAnalysis *a, uint32_t index, WaitPass pass) {
    BlockState *entry = entry_of(a, index);
    a->state->size = 0;
    if (entry->count && pass != PASS_DRAIN)
        buffer_add(a->state, pending_in(a->pool) + entry->first, entry->count * sizeof(PendingAccess));
    a->comparison = NO_NODE;
    a->m0 = UNKNOWN;
    a->has_findings = false;
    find_busy(a);
    do {
        const BasicBlock *block = &code_blocks(a->code)[index];
        find_compared(a);
        run_nodes(a, block, pass);
        leave_block(a, block, pass);
    } while (++index < code_blocks_count(a->code) && only_follows(a->code, index));
    entry->has_findings = a->has_findings;
}

// Finds the state at the start of each block, with the fix-its so far put in. False if that takes too much: each state
// is then true of some paths, but not of all.
static bool solve(WaitAnalysis *a) {
    int64_t nodes = (int64_t)code_nodes_count(a->code) + GRANTED_NODES;
    a->visits_left = VISITS_PER_NODE * nodes;
    a->room_left = STORED_PER_NODE * nodes;
    a->head = NO_NODE;
    a->pool->size = a->entries->size = 0;
    buffer_add_repeated(a->entries, 0, code_blocks_count(a->code) * sizeof(BlockState));
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            list_block(a, i);
    }
    while (a->head != NO_NODE && a->visits_left >= 0) {
        uint32_t block = a->head;
        a->head = entry_of(a, block)->next;
        entry_of(a, block)->is_listed = false;
        a->last_visited = a->room_left >= 0 ? block : a->last_visited;
        run_blocks(a, block, PASS_SOLVE);
    }
    return a->head == NO_NODE && a->room_left >= 0;
}

// After a whole solution, a block that had no findings in it would have none again.
static void run_all(WaitAnalysis *a, WaitPass pass, bool is_whole) {
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i) && (!is_whole || entry_of(a, i)->has_findings))
            run_blocks(a, i, pass);
    }
}

// False if some paths were left out.
static bool find_fixits(WaitAnalysis *a) {
    bool is_whole = solve(a);
    if (is_whole && !a->lacks_waits)
        return true;
    run_all(a, PASS_RECORD, is_whole);
    // That a loop needs a wait may show only on its second round, when operations that this wait would have ended have
    // reached later blocks. So solve afresh with the fix-its in place, drop what is then needless, and fill any gap.
    a->lacks_waits = false;
    is_whole = solve(a);
    if (is_whole)
        run_all(a, PASS_TRIM, is_whole);
    if (a->has_trimmed) {
        a->lacks_waits = false;
        is_whole = solve(a);
    }
    if (!is_whole || a->lacks_waits)
        run_all(a, PASS_RECORD, is_whole);
    return is_whole;
}

uint32_t waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found) {
    WaitAnalysis a = {
        .code = code,
        .rules = rules,
        .state = &scratch[0],
        .joined = &scratch[1],
        .saved = &scratch[2],
        .pool = &scratch[3],
        .entries = &scratch[4],
        .fixit_of = &scratch[5],
        .fixits = found,
        .phases = phases_find(code, rules->effects, &scratch[6]),
    };
    bool is_whole = find_fixits(&a);
    if (!is_whole && rules->is_conservative) {
        a.fixits->size = a.fixit_of->size = 0;
        run_all(&a, PASS_DRAIN, is_whole);
    }

    MissingWait *fixits = (MissingWait *)(void *)found->data;
    size_t kept = 0;
    for (size_t i = 0; i < found->size / sizeof *fixits; i++) {
        if (is_wait(&fixits[i].wait))
            fixits[kept++] = fixits[i];
    }
    found->size = kept * sizeof *fixits;
    return is_whole || rules->is_conservative ? NO_NODE : code_blocks(code)[a.last_visited].first;
}
