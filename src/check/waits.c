// Forward dataflow over the outstanding operations. Where paths meet, an operation is as young as on any of them, so a
// block's state can change only a bounded number of times, whatever the shape of the graph.
#include "check/pending.h"

// That bound is high, so one solution may visit and store only so many pending accesses for each node. All code
// gets the budget of GRANTED_NODES further nodes, so that small kernels never run out.
enum { VISITS_PER_NODE = 128, STORED_PER_NODE = 4, GRANTED_NODES = 1 << 17 };

// The state at the start of a block.
typedef struct BlockState {
    uint32_t first, count, capacity; // in the pool
    uint32_t next;                   // in the list of blocks to visit
    bool is_listed;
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
    uint32_t comparison;       // the node whose outcome is in SCC and still true of its operands, or NO_NODE
    int64_t visits_left, room_left;
    bool lacks_waits;
} WaitAnalysis;

static BlockState *entry_of(const WaitAnalysis *a, uint32_t block) {
    return (BlockState *)(void *)a->entries->data + block;
}

static bool is_wait(const Wait *wait) {
    Wait none = wait_for_nothing();
    return memcmp(wait, &none, sizeof none) != 0;
}

// ---- One node

static void issue(WaitAnalysis *a, uint32_t index, const WaitEffects *effects, const WaitEvent *event) {
    const CodeNode *node = &code_nodes(a->code)[index];
    if (a->rules->queues[event->queue].is_ordered)
        pending_age(a->state, a->rules->queues, event->queue);
    for (unsigned i = 0; i < node->access_count; i++) {
        RegisterAccess access = code_accesses(a->code)[node->first_access + i];
        uint8_t halves = event->is_source ? effects->reads[i] : effects->writes[i];
        if (event->uses >> i & 1)
            pending_add(a->state, (PendingAccess){access.first, access.count, halves, event->queue, event->path,
                                                  event->is_source, .cause = index});
    }
    for (unsigned i = 0; i < MOST_MEMORIES; i++) {
        if (event->memories >> i & 1)
            pending_add(a->state, (PendingAccess){CODE_MEMORY + i, 1, .queue = event->queue, .cause = index});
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

static MissingWait find_missing(const WaitAnalysis *a, uint32_t index, const WaitEffects *effects) {
    const CodeNode *node = &code_nodes(a->code)[index];
    const PendingAccess *state = pending_in(a->state);
    MissingWait missing = {.node = index, .wait = wait_for_nothing()};
    for (unsigned i = 0, count = pending_count(a->state); count && i < node->access_count; i++) {
        RegisterAccess access = code_accesses(a->code)[node->first_access + i];
        for (const PendingAccess *pending = state;
             pending < state + count && pending->first < access.first + access.count; pending++) {
            if (pending->first + pending->count <= access.first)
                continue;
            if (!pending->is_source && effects->reads[i] & pending->halves)
                cover(a, &missing, pending, access, ROLE_READ);
            else if (effects->writes[i] & pending->halves && (!pending->path || pending->path != path_of(effects)))
                cover(a, &missing, pending, access, ROLE_WRITE);
        }
    }
    for (unsigned i = 0; (effects->memories || effects->may_use_all) && i < pending_count(a->state); i++) {
        const PendingAccess *pending = &state[i];
        if (pending->first >= CODE_MEMORY ? effects->memories >> (pending->first - CODE_MEMORY) & 1
                                          : effects->may_use_all)
            cover(a, &missing, pending, (RegisterAccess){pending->first, pending->count, ROLE_READ}, ROLE_READ);
    }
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
    for (unsigned i = 0; i < node->access_count; i++) {
        RegisterAccess access = code_accesses(a->code)[node->first_access + i];
        if (!effects->writes[i] || access.first >= CODE_VGPR)
            continue;
        pending_forget(a->state, a->code, access);
        access.role = ROLE_READ | ROLE_WRITE;
        if (a->comparison != NO_NODE && code_touches(a->code, a->comparison, access))
            a->comparison = NO_NODE;
    }
    // Without a literal, one word says what is compared.
    if (effects->compares && node->size == sizeof node->word)
        a->comparison = index;
}

static void run_node(WaitAnalysis *a, uint32_t index, WaitPass pass) {
    const CodeNode *node = &code_nodes(a->code)[index];
    const WaitEffects *effects = &a->rules->effects[node->class_id];
    a->visits_left -= pending_count(a->state);
    if (effects->waits)
        pending_wait(a->state, a->rules->queues, &effects->wait);
    MissingWait missing = find_missing(a, index, effects), *fixit = fixit_at(a, index);
    if (fixit) {
        pending_wait(a->state, a->rules->queues, &fixit->wait);
        if (pass == PASS_TRIM)
            *fixit = missing;
    }
    if (is_wait(&missing.wait)) {
        a->lacks_waits = true;
        pending_wait(a->state, a->rules->queues, &missing.wait);
        if (pass == PASS_RECORD || pass == PASS_DRAIN)
            record(a, missing);
    }
    for (unsigned i = 0; i < effects->event_count; i++)
        issue(a, index, effects, &effects->events[i]);
    follow_facts(a, index, effects);
    // A function waits for everything when it starts, and again before it returns.
    if (node->flow == FLOW_CALL) {
        a->state->size = 0;
        a->comparison = NO_NODE;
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
    const BlockState *entry = entry_of(a, index);
    a->state->size = 0;
    if (entry->count && pass != PASS_DRAIN)
        buffer_add(a->state, pending_in(a->pool) + entry->first, entry->count * sizeof(PendingAccess));
    a->comparison = NO_NODE;
    do {
        const BasicBlock *block = &code_blocks(a->code)[index];
        for (uint32_t i = 0; i < block->count; i++)
            run_node(a, block->first + i, pass);
        leave_block(a, block, pass);
    } while (++index < code_blocks_count(a->code) && only_follows(a->code, index));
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
        run_blocks(a, block, PASS_SOLVE);
    }
    return a->head == NO_NODE && a->room_left >= 0;
}

static void run_all(WaitAnalysis *a, WaitPass pass) {
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            run_blocks(a, i, pass);
    }
}

// False if some paths were left out.
static bool find_fixits(WaitAnalysis *a) {
    bool is_whole = solve(a);
    if (is_whole && !a->lacks_waits)
        return true;
    run_all(a, PASS_RECORD);
    // That a loop needs a wait may show only on its second round, when operations that this wait would have ended have
    // reached later blocks. So solve afresh with the fix-its in place, drop what is then needless, and fill any gap.
    if (solve(a))
        run_all(a, PASS_TRIM);
    is_whole = solve(a);
    run_all(a, PASS_RECORD);
    return is_whole;
}

void waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found) {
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
    };
    if (!find_fixits(&a) && rules->is_conservative) {
        a.fixits->size = a.fixit_of->size = 0;
        run_all(&a, PASS_DRAIN);
    }

    MissingWait *fixits = (MissingWait *)(void *)found->data;
    size_t kept = 0;
    for (size_t i = 0; i < found->size / sizeof *fixits; i++) {
        if (is_wait(&fixits[i].wait))
            fixits[kept++] = fixits[i];
    }
    found->size = kept * sizeof *fixits;
}
