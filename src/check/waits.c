// Forward dataflow over the outstanding operations. Where paths meet, an operation is as young as on any of them, so a
// block's state can change only a bounded number of times, whatever the shape of the graph.
#include "check/waits.h"

// Registers that an outstanding operation holds. A state is a list of these in the order of `key_of`.
typedef struct Hold {
    uint16_t first;
    uint8_t count, halves, queue, path;
    bool is_lock;
    uint8_t age; // how many operations are sure to finish after it
    uint32_t cause;
} Hold;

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
} Pass;

typedef struct Analysis {
    const Code *code;
    const WaitRules *rules;
    Buffer *holds, *merged, *pool, *entries; // `holds` is the state at the current step
    Buffer *mends, *mend_of;                 // for each step, one more than its mend; empty while there is none
    uint32_t head, tail;
    bool is_banked, lacks_waits;
} Analysis;

static Hold *holds_in(const Buffer *buffer) {
    return (Hold *)(void *)buffer->data;
}

static uint32_t hold_count(const Buffer *buffer) {
    return (uint32_t)(buffer->size / sizeof(Hold));
}

static Entry *entry_of(const Analysis *a, uint32_t block) {
    return (Entry *)(void *)a->entries->data + block;
}

static uint64_t key_of(const Hold *hold) {
    return (uint64_t)hold->first << 40 | (uint64_t)hold->count << 32 | (uint64_t)hold->halves << 24 |
           (uint64_t)hold->queue << 16 | (uint64_t)hold->path << 8 | hold->is_lock;
}

static bool is_wait(const Wait *wait) {
    Wait none = wait_for_nothing();
    return memcmp(wait, &none, sizeof none) != 0;
}

// ---- One step

static void apply_wait(Analysis *a, const Wait *wait) {
    Hold *holds = holds_in(a->holds);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < hold_count(a->holds); i++) {
        if (holds[i].age < wait->counts[a->rules->queues[holds[i].queue].counter])
            holds[kept++] = holds[i];
    }
    a->holds->size = kept * sizeof(Hold);
}

static void add_hold(Analysis *a, Hold hold) {
    buffer_reserve(a->holds, sizeof hold);
    Hold *holds = holds_in(a->holds);
    uint32_t count = hold_count(a->holds), at = 0;
    while (at < count && key_of(&holds[at]) < key_of(&hold))
        at++;
    if (at == count || key_of(&holds[at]) != key_of(&hold)) {
        memmove(holds + at + 1, holds + at, (count - at) * sizeof hold);
        a->holds->size += sizeof hold;
    }
    holds[at] = hold;
}

static void age_queue(Analysis *a, unsigned queue) {
    Hold *holds = holds_in(a->holds);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < hold_count(a->holds); i++) {
        if (holds[i].queue != queue || ++holds[i].age < a->rules->queues[queue].limit)
            holds[kept++] = holds[i];
    }
    a->holds->size = kept * sizeof(Hold);
}

static bool is_known(const Analysis *a, Access access) {
    return !a->is_banked || access.first < CODE_VGPR;
}

static void issue(Analysis *a, uint32_t index, const WaitKind *kind, const Ticket *ticket) {
    const Step *step = &code_steps(a->code)[index];
    if (a->rules->queues[ticket->queue].is_ordered)
        age_queue(a, ticket->queue);
    for (unsigned i = 0; i < step->access_count; i++) {
        Access access = code_accesses(a->code)[step->first_access + i];
        uint8_t halves = ticket->is_lock ? kind->reads[i] : kind->writes[i];
        if (ticket->uses >> i & 1 && is_known(a, access))
            add_hold(
                a, (Hold){access.first, access.count, halves, ticket->queue, ticket->path, ticket->is_lock, 0, index});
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
    if (hold->age >= *count)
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
    for (unsigned i = 0, count = hold_count(a->holds); count && i < step->access_count; i++) {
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

static void run_step(Analysis *a, uint32_t index, Pass pass) {
    const Step *step = &code_steps(a->code)[index];
    const WaitKind *kind = &a->rules->kinds[step->kind];
    if (kind->waits)
        apply_wait(a, &kind->wait);
    MissingWait missing = find_missing(a, index, kind), *mend = mend_at(a, index);
    if (mend) {
        apply_wait(a, &mend->wait);
        if (pass == PASS_TRIM)
            *mend = missing;
    }
    if (is_wait(&missing.wait)) {
        a->lacks_waits = true;
        apply_wait(a, &missing.wait);
        if (pass == PASS_RECORD)
            record(a, missing);
    }
    for (unsigned i = 0; i < kind->ticket_count; i++)
        issue(a, index, kind, &kind->tickets[i]);
    if (kind->banking != BANKING_KEPT)
        a->is_banked = kind->banking == BANKING_ON;
    // A function waits for everything when it starts, and again before it returns.
    if (step->flow == FLOW_CALL)
        a->holds->size = 0;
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

// Leaves in `merged` an entry's holds together with the current ones, and says whether that is news to the entry.
static bool merge(Analysis *a, const Entry *entry) {
    const Hold *pool = holds_in(a->pool), *holds = holds_in(a->holds);
    uint32_t old = entry->first, end = old + entry->count;
    bool is_news = false;
    a->merged->size = 0;
    for (uint32_t i = 0; i < hold_count(a->holds); i++) {
        while (old < end && key_of(&pool[old]) < key_of(&holds[i]))
            buffer_add(a->merged, &pool[old++], sizeof(Hold));
        const Hold *twin = old < end && key_of(&pool[old]) == key_of(&holds[i]) ? &pool[old++] : NULL;
        bool is_covered = twin && twin->age <= holds[i].age;
        buffer_add(a->merged, is_covered ? twin : &holds[i], sizeof(Hold));
        is_news |= !is_covered;
    }
    if (old < end)
        buffer_add(a->merged, &pool[old], (end - old) * sizeof(Hold));
    return is_news;
}

static void hand_on(Analysis *a, uint32_t block) {
    Entry *entry = entry_of(a, block);
    if (a->is_banked && !entry->is_banked) {
        entry->is_banked = true;
        list_block(a, block);
    }
    if (!a->holds->size || !merge(a, entry))
        return;
    entry->count = hold_count(a->merged);
    if (entry->count > entry->capacity) {
        entry->first = hold_count(a->pool);
        entry->capacity += entry->count;
        buffer_add_repeated(a->pool, 0, entry->capacity * sizeof(Hold));
    }
    memcpy(holds_in(a->pool) + entry->first, a->merged->data, a->merged->size);
    list_block(a, block);
}

// Runs a block and those that only follow it.
static void run_blocks(Analysis *a, uint32_t index, Pass pass) {
    const Entry *entry = entry_of(a, index);
    a->holds->size = 0;
    if (entry->count)
        buffer_add(a->holds, holds_in(a->pool) + entry->first, entry->count * sizeof(Hold));
    a->is_banked = entry->is_banked;
    do {
        const Block *block = &code_blocks(a->code)[index];
        for (uint32_t i = 0; i < block->count; i++)
            run_step(a, block->first + i, pass);
        for (int k = 0; pass == PASS_SOLVE && k < 2; k++) {
            if (block->successors[k] != NO_STEP && !only_follows(a->code, block->successors[k]))
                hand_on(a, block->successors[k]);
        }
    } while (++index < code_blocks_count(a->code) && only_follows(a->code, index));
}

// Finds the state at the start of each block, with the mends so far put in.
static void solve(Analysis *a) {
    a->pool->size = a->entries->size = 0;
    buffer_add_repeated(a->entries, 0, code_blocks_count(a->code) * sizeof(Entry));
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            list_block(a, i);
    }
    while (a->head != NO_STEP) {
        uint32_t block = a->head;
        a->head = entry_of(a, block)->next;
        entry_of(a, block)->is_listed = false;
        run_blocks(a, block, PASS_SOLVE);
    }
}

static void run_all(Analysis *a, Pass pass) {
    for (uint32_t i = 0; i < code_blocks_count(a->code); i++) {
        if (!only_follows(a->code, i))
            run_blocks(a, i, pass);
    }
}

void waits_find(const Code *code, const WaitRules *rules, Buffer *scratch, Buffer *found) {
    Analysis a = {code, rules, &scratch[0], &scratch[1], &scratch[2], &scratch[3], found, &scratch[4], .head = NO_STEP};
    solve(&a);
    if (!a.lacks_waits)
        return;
    run_all(&a, PASS_RECORD);
    // That a loop needs a wait may show only on its second round, when operations that this wait would have ended have
    // reached later blocks. So solve afresh with the mends in place, drop what is then needless, and fill any gap.
    solve(&a);
    run_all(&a, PASS_TRIM);
    solve(&a);
    run_all(&a, PASS_RECORD);

    MissingWait *mends = (MissingWait *)(void *)found->data;
    size_t kept = 0;
    for (size_t i = 0; i < found->size / sizeof *mends; i++) {
        if (is_wait(&mends[i].wait))
            mends[kept++] = mends[i];
    }
    found->size = kept * sizeof *mends;
}
