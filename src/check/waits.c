// Forward dataflow over the outstanding operations. Where paths meet, an operation is as young as on any of them, so a
// block's state can change only a bounded number of times, whatever the shape of the graph.
#include "check/holds.h"

// That bound is high, so one solution may visit and store only so many holds for each step. Small code is granted as
// much as GRANTED_STEPS more would be.
enum { VISITS_PER_STEP = 128, STORED_PER_STEP = 4, GRANTED_STEPS = 1 << 17 };

// The state at the start of a block.
typedef struct Entry {
    uint32_t first, count, capacity; // in the pool
    uint32_t next;                   // in the list of blocks to visit
    bool is_listed, is_banked;
} Entry;

typedef enum Pass {
    PASS_SOLVE,  // hands each block's state on to its successors
    PASS_RECORD, // adds to the mends what is still missing
    PASS_TRIM,   // weakens each mend to what its own step needs
    PASS_DRAIN,  // records too, and has each block that keeps a state wait for all that is handed on to it
} Pass;

typedef struct Analysis {
    const Code *code;
    const WaitRules *rules;
    Buffer *holds; // the state at the current step
    Buffer *joined, *saved, *pool, *entries;
    Buffer *mends, *mend_of; // for each step, one more than its mend; empty while there is none
    uint32_t head, tail;     // of the list of blocks to visit
    uint32_t comparison;     // the step whose outcome is in SCC and still true of its operands, or NO_STEP
    int64_t visits_left, room_left;
    bool is_banked, lacks_waits;
} Analysis;

static Entry *entry_of(const Analysis *a, uint32_t block) {
    return (Entry *)(void *)a->entries->data + block;
}

static bool is_wait(const Wait *wait) {
    Wait none = wait_for_nothing();
    return memcmp(wait, &none, sizeof none) != 0;
}

// ---- One step

static bool is_known(const Analysis *a, Access access) {
    return !a->is_banked || access.first < CODE_VGPR;
}

static void issue(Analysis *a, uint32_t index, const WaitKind *kind, const Ticket *ticket) {
    const Step *step = &code_steps(a->code)[index];
    if (a->rules->queues[ticket->queue].is_ordered)
        holds_age(a->holds, a->rules->queues, ticket->queue);
    for (unsigned i = 0; i < step->access_count; i++) {
        Access access = code_accesses(a->code)[step->first_access + i];
        uint8_t halves = ticket->is_lock ? kind->reads[i] : kind->writes[i];
        if (ticket->uses >> i & 1 && is_known(a, access))
            holds_add(a->holds, (Hold){access.first, access.count, halves, ticket->queue, ticket->path, ticket->is_lock,
                                       .cause = index});
    }
    for (unsigned i = 0; i < MOST_MEMORIES; i++) {
        if (ticket->memories >> i & 1)
            holds_add(a->holds, (Hold){CODE_MEMORY + i, 1, .queue = ticket->queue, .cause = index});
    }
}

// The path by which all of an instruction's results come, or 0.
static unsigned path_of(const WaitKind *kind) {
    unsigned path = 0, writers = 0;
    for (const Ticket *ticket = kind->tickets; ticket < kind->tickets + kind->ticket_count; ticket++) {
        if (!ticket->is_lock) {
            path = ticket->path;
            writers++;
        }
    }
    return writers == 1 ? path : 0;
}

// Makes the wait cover a hold. The youngest hold of the first counter is the one to name.
static void cover(const Analysis *a, MissingWait *missing, const Hold *hold, Access access, Role role) {
    uint8_t *count = &missing->wait.counts[a->rules->queues[hold->queue].counter];
    // A result comes first among the accesses, but to read it too early is the plainer fault.
    bool is_plainer =
        hold->age == *count && role == ROLE_READ && missing->access.role == ROLE_WRITE && hold->cause == missing->cause;
    if (hold->age >= *count && !is_plainer)
        return;
    if (*count != NO_WAIT || !is_wait(&missing->wait)) {
        unsigned first = access.first > hold->first ? access.first : hold->first;
        unsigned end = access.first + access.count, held_end = hold->first + hold->count;
        missing->access =
            (Access){(uint16_t)first, (uint8_t)((end < held_end ? end : held_end) - first), (uint8_t)role};
        missing->cause = hold->cause;
        missing->is_lock = hold->is_lock;
    }
    *count = hold->age;
}

static MissingWait find_missing(const Analysis *a, uint32_t index, const WaitKind *kind) {
    const Step *step = &code_steps(a->code)[index];
    const Hold *holds = holds_in(a->holds);
    MissingWait missing = {.step = index, .wait = wait_for_nothing()};
    for (unsigned i = 0, count = holds_count(a->holds); count && i < step->access_count; i++) {
        Access access = code_accesses(a->code)[step->first_access + i];
        for (const Hold *hold = holds; hold < holds + count && hold->first < access.first + access.count; hold++) {
            if (hold->first + hold->count <= access.first || !is_known(a, access))
                continue;
            if (!hold->is_lock && kind->reads[i] & hold->halves)
                cover(a, &missing, hold, access, ROLE_READ);
            else if (kind->writes[i] & hold->halves && (!hold->path || hold->path != path_of(kind)))
                cover(a, &missing, hold, access, ROLE_WRITE);
        }
    }
    for (unsigned i = 0; (kind->memories || kind->may_use_all) && i < holds_count(a->holds); i++) {
        const Hold *hold = &holds[i];
        if (hold->first >= CODE_MEMORY ? kind->memories >> (hold->first - CODE_MEMORY) & 1 : kind->may_use_all)
            cover(a, &missing, hold, (Access){hold->first, hold->count, ROLE_READ}, ROLE_READ);
    }
    return missing;
}

static MissingWait *mend_at(const Analysis *a, uint32_t step) {
    uint32_t number = a->mend_of->size ? ((uint32_t *)(void *)a->mend_of->data)[step] : 0;
    return number ? (MissingWait *)(void *)a->mends->data + number - 1 : NULL;
}

static void record(Analysis *a, MissingWait missing) {
    MissingWait *mend = mend_at(a, missing.step);
    if (mend) {
        for (int i = 0; i < MOST_COUNTERS; i++) {
            if (mend->wait.counts[i] < missing.wait.counts[i])
                missing.wait.counts[i] = mend->wait.counts[i];
        }
        *mend = missing;
        return;
    }
    if (!a->mend_of->size)
        buffer_add_repeated(a->mend_of, 0, code_steps_count(a->code) * sizeof(uint32_t));
    buffer_add(a->mends, &missing, sizeof missing);
    ((uint32_t *)(void *)a->mend_of->data)[missing.step] = (uint32_t)(a->mends->size / sizeof missing);
}

static bool touches(const Code *code, uint32_t index, Access access) {
    const Step *step = &code_steps(code)[index];
    for (unsigned i = 0; i < step->access_count; i++) {
        if (accesses_overlap(code_accesses(code)[step->first_access + i], access))
            return true;
    }
    return false;
}

static void follow_facts(Analysis *a, uint32_t index, const WaitKind *kind) {
    const Step *step = &code_steps(a->code)[index];
    for (unsigned i = 0; i < step->access_count; i++) {
        Access access = code_accesses(a->code)[step->first_access + i];
        if (!kind->writes[i] || access.first >= CODE_VGPR)
            continue;
        holds_forget(a->holds, a->code, access);
        if (a->comparison != NO_STEP && touches(a->code, a->comparison, access))
            a->comparison = NO_STEP;
    }
    // Without a literal, one word says what is compared.
    if (kind->compares && step->size == sizeof step->word)
        a->comparison = index;
}

static void run_step(Analysis *a, uint32_t index, Pass pass) {
    const Step *step = &code_steps(a->code)[index];
    const WaitKind *kind = &a->rules->kinds[step->kind];
    a->visits_left -= holds_count(a->holds);
    if (kind->waits)
        holds_wait(a->holds, a->rules->queues, &kind->wait);
    MissingWait missing = find_missing(a, index, kind), *mend = mend_at(a, index);
    if (mend) {
        holds_wait(a->holds, a->rules->queues, &mend->wait);
        if (pass == PASS_TRIM)
            *mend = missing;
    }
    if (is_wait(&missing.wait)) {
        a->lacks_waits = true;
        holds_wait(a->holds, a->rules->queues, &missing.wait);
        if (pass == PASS_RECORD || pass == PASS_DRAIN)
            record(a, missing);
    }
    for (unsigned i = 0; i < kind->ticket_count; i++)
        issue(a, index, kind, &kind->tickets[i]);
    follow_facts(a, index, kind);
    if (kind->is_banked != MAYBE_UNSAID)
        a->is_banked = kind->is_banked == MAYBE_YES;
    // A function waits for everything when it starts, and again before it returns.
    if (step->flow == FLOW_CALL) {
        a->holds->size = 0;
        a->comparison = NO_STEP;
    }
}

// ---- Blocks

// Such a block keeps no state of its own: it is run along with the one before it.
static bool only_follows(const Code *code, uint32_t index) {
    const Block *block = &code_blocks(code)[index];
    return block->predecessor_count == 1 && code_predecessors(code)[block->first_predecessor] + 1 == index;
}

static void list_block(Analysis *a, uint32_t block) {
    Entry *entry = entry_of(a, block);
    if (entry->is_listed)
        return;
    entry->is_listed = true;
    entry->next = NO_STEP;
    *(a->head == NO_STEP ? &a->head : &entry_of(a, a->tail)->next) = block;
    a->tail = block;
}

static void hand_on(Analysis *a, uint32_t block) {
    Entry *entry = entry_of(a, block);
    if (a->is_banked && !entry->is_banked) {
        entry->is_banked = true;
        list_block(a, block);
    }
    const Hold *old = entry->count ? holds_in(a->pool) + entry->first : NULL;
    if (!a->holds->size || a->room_left < 0)
        return;
    a->visits_left -= entry->count;
    if (!holds_join(a->joined, a->code, old, entry->count, a->holds))
        return;
    entry->count = holds_count(a->joined);
    if (entry->count > entry->capacity) {
        entry->first = holds_count(a->pool);
        entry->capacity += entry->count;
        a->room_left -= entry->capacity;
        buffer_add_repeated(a->pool, 0, entry->capacity * sizeof(Hold));
    }
    memcpy(holds_in(a->pool) + entry->first, a->joined->data, a->joined->size);
    list_block(a, block);
}

// Whether one of the waits with which a block starts ends a hold.
static bool is_awaited(const Analysis *a, const Block *block, const Hold *hold) {
    for (uint32_t i = 0; i < block->count && i < MOST_COUNTERS; i++) {
        const Step *step = &code_steps(a->code)[block->first + i];
        const WaitKind *kind = &a->rules->kinds[step->kind];
        if (kind->waits && kind->wait.counts[a->rules->queues[hold->queue].counter] <= hold->age)
            return true;
        if (!kind->waits || step->access_count)
            break;
    }
    return false;
}

static void drain_into(Analysis *a, const Block *block) {
    MissingWait missing = {.step = block->first, .is_precaution = true, .wait = wait_for_nothing()};
    for (uint32_t i = 0; i < holds_count(a->holds); i++) {
        Hold hold = holds_in(a->holds)[i];
        if (is_awaited(a, block, &hold))
            continue;
        hold.age = 0;
        cover(a, &missing, &hold, (Access){hold.first, hold.count, ROLE_WRITE}, ROLE_WRITE);
    }
    if (is_wait(&missing.wait))
        record(a, missing);
}

static void copy_holds(Buffer *to, const Buffer *from) {
    to->size = 0;
    buffer_add(to, from->data, from->size);
}

// Takes each way out of a block, and last the one to a block that only follows it, which finds its state in `holds`.
static void leave_block(Analysis *a, const Block *block, Pass pass) {
    const uint32_t *ways = block->successors;
    Maybe taken_if = a->rules->kinds[code_steps(a->code)[block->first + block->count - 1].kind].is_taken_if;
    bool tells = taken_if != MAYBE_UNSAID && a->comparison != NO_STEP && ways[1] != NO_STEP;
    if (tells)
        copy_holds(a->saved, a->holds);
    int last = ways[1] != NO_STEP && only_follows(a->code, ways[1]);
    for (int i = 0; i < 2; i++) {
        int way = i ? last : !last;
        if (tells) {
            copy_holds(a->holds, a->saved);
            holds_assume(a->holds, a->code, (Fact){a->comparison, way == (taken_if == MAYBE_YES)});
        }
        if (ways[way] == NO_STEP || only_follows(a->code, ways[way]))
            continue;
        if (pass == PASS_SOLVE)
            hand_on(a, ways[way]);
        else if (pass == PASS_DRAIN)
            drain_into(a, &code_blocks(a->code)[ways[way]]);
    }
}

// Runs a block and those that only follow it.
static void run_blocks(Analysis *a, uint32_t index, Pass pass) {
    const Entry *entry = entry_of(a, index);
    a->holds->size = 0;
    if (entry->count && pass != PASS_DRAIN)
        buffer_add(a->holds, holds_in(a->pool) + entry->first, entry->count * sizeof(Hold));
    a->is_banked = entry->is_banked;
    a->comparison = NO_STEP;
    do {
        const Block *block = &code_blocks(a->code)[index];
        for (uint32_t i = 0; i < block->count; i++)
            run_step(a, block->first + i, pass);
        leave_block(a, block, pass);
    } while (++index < code_blocks_count(a->code) && only_follows(a->code, index));
}

// Finds the state at the start of each block, with the mends so far put in. False if that takes too much: each state
// is then true of some paths, but not of all.
static bool solve(Analysis *a) {
    int64_t steps = (int64_t)code_steps_count(a->code) + GRANTED_STEPS;
    a->visits_left = VISITS_PER_STEP * steps;
    a->room_left = STORED_PER_STEP * steps;
    a->head = NO_STEP;
    a->pool->size = a->entries->size = 0;
    buffer_add_repeated(a->entries, 0, code_blocks_count(a->code) * sizeof(Entry));
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            list_block(a, i);
    }
    while (a->head != NO_STEP && a->visits_left >= 0) {
        uint32_t block = a->head;
        a->head = entry_of(a, block)->next;
        entry_of(a, block)->is_listed = false;
        run_blocks(a, block, PASS_SOLVE);
    }
    return a->head == NO_STEP && a->room_left >= 0;
}

static void run_all(Analysis *a, Pass pass) {
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            run_blocks(a, i, pass);
    }
}

// False if some paths were left out.
static bool find_mends(Analysis *a) {
    bool is_whole = solve(a);
    if (is_whole && !a->lacks_waits)
        return true;
    run_all(a, PASS_RECORD);
    // That a loop needs a wait may show only on its second round, when operations that this wait would have ended have
    // reached later blocks. So solve afresh with the mends in place, drop what is then needless, and fill any gap.
    if (solve(a))
        run_all(a, PASS_TRIM);
    is_whole = solve(a);
    run_all(a, PASS_RECORD);
    return is_whole;
}

void waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found) {
    Analysis a = {
        .code = code,
        .rules = rules,
        .holds = &scratch[0],
        .joined = &scratch[1],
        .saved = &scratch[2],
        .pool = &scratch[3],
        .entries = &scratch[4],
        .mend_of = &scratch[5],
        .mends = found,
    };
    if (!find_mends(&a) && rules->is_wary) {
        a.mends->size = a.mend_of->size = 0;
        run_all(&a, PASS_DRAIN);
    }

    MissingWait *mends = (MissingWait *)(void *)found->data;
    size_t kept = 0;
    for (size_t i = 0; i < found->size / sizeof *mends; i++) {
        if (is_wait(&mends[i].wait))
            mends[kept++] = mends[i];
    }
    found->size = kept * sizeof *mends;
}
