// The one engine for all hazard rules: from each second instruction, it walks back along every path for a first.
#include "check/hazard.h"

// How many steps one walk may visit, on all paths together, which keeps the time linear in the code.
enum { WALK_BUDGET = 128, SGPR_PAIRS = 64 };

typedef struct Notes {
    uint8_t nops;  // the wait states that were found missing before this step
    uint8_t mends; // a bit for each other mend
    bool is_primed;
} Notes;

// How a walk last came to the end of a block.
typedef struct Visit {
    uint64_t walk;
    uint32_t distance, open;
} Visit;

typedef struct Walk {
    const Code *code;
    const HazardSearch *search;
    const HazardRule *rule;
    Notes *notes;
    Visit *visits;
    uint64_t number;
    Hazard candidate;
    Hazard worst[MOST_HAZARD_MENDS];
    unsigned reach, budget;
} Walk;

static const Access *accesses_of(const Code *code, uint32_t step) {
    return &code_accesses(code)[code_steps(code)[step].first_access];
}

// ---- Priming

static uint64_t pairs_of(Access access) {
    return access.first < 2 * SGPR_PAIRS
               ? ((UINT64_C(1) << (access.first % 2 + access.count + 1) / 2) - 1) << access.first / 2
               : 0;
}

static uint64_t prime_block(const Walk *walk, const Block *block, uint64_t primed) {
    for (uint32_t at = block->first; at < block->first + block->count; at++) {
        const Step *step = &code_steps(walk->code)[at];
        const Access *accesses = accesses_of(walk->code, at);
        for (unsigned i = 0; i < step->access_count; i++)
            primed |= walk->search->priming[step->kind] >> i & 1 ? pairs_of(accesses[i]) : 0;
        for (unsigned i = 0; i < step->access_count; i++)
            walk->notes[at].is_primed |= accesses[i].role & ROLE_WRITE && primed & pairs_of(accesses[i]);
    }
    return primed;
}

// A block is visited again only when it gains a pair, so at most SGPR_PAIRS times.
static void prime(const Walk *walk, Buffer *scratch) {
    typedef struct Entry {
        uint64_t primed;
        uint32_t next; // in the list of those to visit
        bool is_listed;
    } Entry;
    uint32_t count = code_blocks_count(walk->code);
    for (uint32_t i = 0; i < count; i++)
        buffer_add(scratch, &(Entry){0, i + 1, true}, sizeof(Entry));
    Entry *entries = (Entry *)(void *)scratch->data;
    for (uint32_t at = 0; at < count;) {
        const Block *block = &code_blocks(walk->code)[at];
        uint64_t primed = prime_block(walk, block, entries[at].primed);
        entries[at].is_listed = false;
        at = entries[at].next;
        for (int k = 0; k < 2; k++) {
            Entry *entry = block->successors[k] == NO_STEP ? NULL : &entries[block->successors[k]];
            if (!entry || !(primed & ~entry->primed))
                continue;
            *entry = (Entry){entry->primed | primed, entry->is_listed ? entry->next : at, entry->is_listed};
            at = entry->is_listed ? at : block->successors[k];
            entry->is_listed = true;
        }
    }
}

// ---- The walk

static void consider(Walk *walk, Access registers, bool is_exact) {
    Hazard *hazard = &walk->candidate, *worst = &walk->worst[walk->rule->mend];
    hazard->registers = registers;
    hazard->is_exact = is_exact;
    hazard->need = walk->search->need(walk->search->context, hazard);
    if (hazard->need > hazard->distance && hazard->need - hazard->distance > worst->need - worst->distance)
        *worst = *hazard;
}

// Holds a first against the second's `open` accesses. Returns those on which an earlier first can still bear.
static uint32_t meet(Walk *walk, const Part *part, uint32_t open) {
    const Access *firsts = accesses_of(walk->code, walk->candidate.first);
    const Access *seconds = accesses_of(walk->code, walk->candidate.second);
    bool is_near = walk->candidate.distance < part->reach;
    if (!walk->rule->shares_registers) {
        if (is_near)
            consider(walk, (Access){0}, false);
        return part->reach ? open : 0;
    }
    for (uint32_t ones = part->first; ones; ones &= ones - 1) {
        for (uint32_t others = open; others; others &= others - 1) {
            Access one = firsts[__builtin_ctz(ones)], other = seconds[__builtin_ctz(others)];
            int start = one.first > other.first ? one.first : other.first;
            int end =
                one.first + one.count < other.first + other.count ? one.first + one.count : other.first + other.count;
            if (start < end && is_near)
                consider(walk, (Access){(uint16_t)start, (uint8_t)(end - start), 0},
                         one.first == other.first && one.count == other.count);
            if (end - start == other.count && one.role & ROLE_WRITE)
                open &= ~(others & -others);
        }
    }
    return open;
}

// Looks at all that can run before a step, which is `distance` before the second.
static void walk_back(Walk *walk, uint32_t at, unsigned distance, uint32_t open);

// Looks at one step. False if nothing before it matters.
static bool pass(Walk *walk, uint32_t at, unsigned *distance, uint32_t *open) {
    const Step *step = &code_steps(walk->code)[at];
    const Part *part = &walk->rule->parts[step->kind];
    if (!walk->budget)
        return false;
    walk->budget--;
    if (step->flow == FLOW_CALL)
        return false;
    if (part->first && (!walk->rule->needs_priming || walk->notes[at].is_primed)) {
        walk->candidate.first = at;
        walk->candidate.distance = *distance;
        *open = meet(walk, part, *open);
    }
    *distance += part->weight;
    return *open;
}

// False if the walk has been there with as much to find. It would else spend its budget on going round a loop.
static bool visit(Walk *walk, uint32_t block, unsigned distance, uint32_t open) {
    Visit *last = &walk->visits[block];
    if (last->walk == walk->number && last->distance <= distance && !(open & ~last->open))
        return false;
    *last = (Visit){walk->number, distance, open};
    return true;
}

static void walk_back(Walk *walk, uint32_t at, unsigned distance, uint32_t open) {
    const Block *block = &code_blocks(walk->code)[code_steps(walk->code)[at].block];
    for (;; at--) {
        distance += walk->rule->mend ? 0 : walk->notes[at].nops;
        if (distance >= walk->reach || walk->notes[at].mends >> walk->rule->mend & 1)
            return;
        if (at == block->first)
            break;
        if (!pass(walk, at - 1, &distance, &open))
            return;
    }
    for (uint32_t i = 0; i < block->predecessor_count && walk->budget; i++) {
        uint32_t index = code_predecessors(walk->code)[block->first_predecessor + i];
        const Block *before = &code_blocks(walk->code)[index];
        uint32_t last = before->first + before->count - 1, still_open = open;
        unsigned further = distance;
        if (!visit(walk, index, distance, open))
            walk->budget--;
        else if (pass(walk, last, &further, &still_open))
            walk_back(walk, last, further, still_open);
    }
}

static void report(Walk *walk, uint32_t at) {
    for (unsigned mend = 0; mend < MOST_HAZARD_MENDS; mend++) {
        Hazard *worst = &walk->worst[mend];
        if (!worst->need)
            continue;
        if (mend)
            walk->notes[at].mends |= 1 << mend;
        else
            walk->notes[at].nops = (uint8_t)(worst->need - worst->distance);
        walk->search->report(walk->search->context, worst);
        *worst = (Hazard){0};
    }
}

void hazards_find(const Code *code, const HazardSearch *search) {
    Buffer *scratch = search->scratch;
    buffer_add_repeated(&scratch[0], 0, code_steps_count(code) * sizeof(Notes));
    Walk walk = {.code = code, .search = search, .notes = (Notes *)(void *)scratch[0].data};
    buffer_add_repeated(&scratch[2], 0, code_blocks_count(code) * sizeof(Visit));
    walk.visits = (Visit *)(void *)scratch[2].data;
    if (search->priming)
        prime(&walk, &scratch[1]);

    // By kind, the rules in which it is a second.
    scratch[1].size = 0;
    unsigned reaches[MOST_HAZARD_RULES] = {0};
    for (uint32_t kind = 0; kind < code_kinds_count(code); kind++) {
        uint64_t rules = 0;
        for (unsigned i = 0; i < search->rule_count; i++) {
            const Part *part = &search->rules[i].parts[kind];
            rules |= (uint64_t)(part->second != 0) << i;
            reaches[i] = part->reach > reaches[i] ? part->reach : reaches[i];
        }
        buffer_add(&scratch[1], &rules, sizeof rules);
    }

    for (uint32_t at = 0; at < code_steps_count(code); at++) {
        uint32_t kind = code_steps(code)[at].kind;
        for (uint64_t rules = ((const uint64_t *)(const void *)scratch[1].data)[kind]; rules; rules &= rules - 1) {
            unsigned rule = (unsigned)__builtin_ctzll(rules);
            walk.rule = &search->rules[rule];
            walk.candidate.rule = rule;
            walk.candidate.second = at;
            walk.reach = reaches[rule];
            walk.budget = WALK_BUDGET;
            walk.number++;
            walk_back(&walk, at, 0, walk.rule->parts[kind].second);
        }
        report(&walk, at);
    }
}
