// The engine for hazards of distance: from each second instruction, it walks back along every path for a first.
#include "check/hazard.h"

// How many nodes one walk may visit, on all paths together, which keeps the time linear in the code.
enum { WALK_BUDGET = 128 };

typedef struct NodeMarks {
    uint8_t nops;   // the wait states that were found missing before this node
    uint8_t fixits; // a bit for each other fix-it
} NodeMarks;

// How a walk last came to the end of a block.
typedef struct BlockVisit {
    uint64_t walk;
    uint32_t distance, open;
    int held_back;
} BlockVisit;

// A bit for each rule in which a class is a first, and for each in which it is a second.
typedef struct ClassRules {
    uint64_t firsts, seconds;
} ClassRules;

typedef struct HazardWalk {
    const Code *code;
    const HazardSearch *search;
    const HazardRule *rule;
    NodeMarks *marks;
    BlockVisit *visits;
    uint64_t number;
    Hazard candidate;
    Hazard worst[MOST_HAZARD_FIXITS];
    unsigned reach, budget;
    int held_back;  // the distance after the last busy instruction that the walk has passed, or -1
    bool has_found; // some of `worst` are hazards
    bool has_met;   // it has come to a first instruction, or to one that hides it
} HazardWalk;

static const RegisterAccess *accesses_of(const Code *code, uint32_t node) {
    return &code_accesses(code)[code_nodes(code)[node].first_access];
}

static void consider(HazardWalk *walk, RegisterAccess registers, bool is_exact) {
    Hazard *hazard = &walk->candidate, *worst = &walk->worst[walk->rule->fixit];
    hazard->registers = registers;
    hazard->is_exact = is_exact;
    hazard->need = walk->search->need(walk->search->context, hazard);
    if (hazard->need > hazard->distance && hazard->need - hazard->distance > worst->need - worst->distance) {
        *worst = *hazard;
        walk->has_found = true;
    }
}

// Compares a first instruction with the second's `open` accesses. Returns those that it does not overwrite.
static uint32_t meet(HazardWalk *walk, const HazardRole *role, uint32_t open) {
    const RegisterAccess *firsts = accesses_of(walk->code, walk->candidate.first);
    const RegisterAccess *seconds =
        walk->rule->stand_in.count ? &walk->rule->stand_in : accesses_of(walk->code, walk->candidate.second);
    bool is_near = walk->candidate.distance < role->reach;
    if (!walk->rule->shares_registers) {
        if (is_near)
            consider(walk, (RegisterAccess){0}, false);
        return role->reach ? open : 0;
    }
    for (uint32_t ones = role->first; ones; ones &= ones - 1) {
        for (uint32_t others = open; others; others &= others - 1) {
            RegisterAccess one = firsts[__builtin_ctz(ones)], other = seconds[__builtin_ctz(others)];
            int start = one.first > other.first ? one.first : other.first;
            int end =
                one.first + one.count < other.first + other.count ? one.first + one.count : other.first + other.count;
            if (start < end && is_near)
                consider(walk, (RegisterAccess){(uint16_t)start, (uint8_t)(end - start), 0},
                         one.first == other.first && one.count == other.count);
            if (end - start == other.count && one.role & ROLE_WRITE)
                open &= ~(others & -others);
        }
    }
    return open;
}

// Looks at one node. False if nothing before it matters.
static bool pass(HazardWalk *walk, uint32_t at, unsigned *distance, uint32_t *open) {
    const CodeNode *node = &code_nodes(walk->code)[at];
    const HazardRole *role = &walk->rule->roles[node->class_id];
    if (!walk->budget)
        return false;
    walk->budget--;
    if (node->flow == FLOW_CALL)
        return false;
    walk->has_met |= role->first != 0;
    if (role->busy) {
        if (walk->held_back >= 0 && (unsigned)walk->held_back + role->busy > *distance)
            *distance = (unsigned)walk->held_back + role->busy;
        walk->held_back = (int)*distance;
    }
    if (role->first) {
        walk->candidate.first = at;
        walk->candidate.distance = *distance;
        *open = meet(walk, role, *open);
    }
    *distance += role->weight;
    return *open;
}

// False if the walk has been there already at no greater distance. This keeps loops from using up its budget.
static bool visit(HazardWalk *walk, uint32_t block, unsigned distance, uint32_t open) {
    BlockVisit *last = &walk->visits[block];
    if (last->walk == walk->number && last->distance <= distance && last->held_back <= walk->held_back &&
        !(open & ~last->open))
        return false;
    *last = (BlockVisit){walk->number, distance, open, walk->held_back};
    return true;
}

// Looks at all that can run before a node, which is `distance` before the second.
static void walk_back(HazardWalk *walk, uint32_t at, unsigned distance, uint32_t open) {
    const BasicBlock *block = &code_blocks(walk->code)[code_nodes(walk->code)[at].block];
    for (;; at--) {
        distance += walk->rule->fixit ? 0 : walk->marks[at].nops;
        if (distance >= walk->reach || walk->marks[at].fixits >> walk->rule->fixit & 1)
            return;
        if (at == block->first)
            break;
        if (!pass(walk, at - 1, &distance, &open))
            return;
    }
    int held_back = walk->held_back;
    for (uint32_t edge = block->first_edge; edge != NO_NODE && walk->budget;) {
        walk->held_back = held_back;
        uint32_t index = edge / 2;
        const BasicBlock *before = &code_blocks(walk->code)[index];
        edge = before->next_edges[edge % 2];
        uint32_t last = before->first + before->count - 1, still_open = open;
        unsigned further = distance;
        if (!visit(walk, index, distance, open))
            walk->budget--;
        else if (pass(walk, last, &further, &still_open))
            walk_back(walk, last, further, still_open);
    }
}

static void give_up(HazardWalk *walk) {
    Hazard guess = {
        .rule = walk->candidate.rule, .first = NO_NODE, .second = walk->candidate.second, .need = walk->reach};
    Hazard *worst = &walk->worst[walk->rule->fixit];
    if (worst->need - worst->distance >= (walk->rule->fixit ? 1 : guess.need))
        return;
    if (walk->search->is_conservative) {
        *worst = guess;
        walk->has_found = true;
    } else {
        walk->search->report(walk->search->context, &guess);
    }
}

static void report(HazardWalk *walk, uint32_t at) {
    walk->has_found = false;
    for (unsigned fixit = 0; fixit < MOST_HAZARD_FIXITS; fixit++) {
        Hazard *worst = &walk->worst[fixit];
        if (!worst->need)
            continue;
        if (fixit)
            walk->marks[at].fixits |= 1 << fixit;
        else
            walk->marks[at].nops = (uint8_t)(worst->need - worst->distance);
        walk->search->report(walk->search->context, worst);
        *worst = (Hazard){0};
    }
}

void hazards_find(const Code *code, const HazardSearch *search) {
    Buffer *scratch = search->scratch;
    buffer_add_repeated(&scratch[0], 0, code_nodes_count(code) * sizeof(NodeMarks));
    HazardWalk walk = {.code = code, .search = search, .marks = (NodeMarks *)(void *)scratch[0].data};
    buffer_add_repeated(&scratch[2], 0, code_blocks_count(code) * sizeof(BlockVisit));
    walk.visits = (BlockVisit *)(void *)scratch[2].data;

    unsigned reaches[MOST_HAZARD_RULES] = {0};
    for (uint32_t class_id = 0; class_id < code_classes_count(code); class_id++) {
        ClassRules rules = {0};
        for (unsigned i = 0; i < search->rule_count; i++) {
            const HazardRole *role = &search->rules[i].roles[class_id];
            if (!role->first && !role->second)
                continue;
            rules.firsts |= (uint64_t)(role->reach != 0) << i;
            rules.seconds |= (uint64_t)(role->second != 0) << i;
            reaches[i] = role->reach > reaches[i] ? role->reach : reaches[i];
        }
        buffer_add(&scratch[1], &rules, sizeof rules);
    }

    // Once a rule's walk has met nothing, later ones of the block would not either, up to its next first.
    uint64_t live = 0;
    for (uint32_t at = 0; at < code_nodes_count(code); at++) {
        uint32_t class_id = code_nodes(code)[at].class_id;
        const ClassRules *of_class = (const ClassRules *)(const void *)scratch[1].data + class_id;
        if (code_blocks(code)[code_nodes(code)[at].block].first == at)
            live = UINT64_MAX;
        for (uint64_t rules = of_class->seconds & live; rules; rules &= rules - 1) {
            unsigned rule = (unsigned)__builtin_ctzll(rules);
            walk.rule = &search->rules[rule];
            walk.candidate.rule = rule;
            walk.candidate.second = at;
            walk.reach = reaches[rule];
            walk.budget = WALK_BUDGET;
            walk.has_met = false;
            walk.held_back = -1;
            walk.number++;
            walk_back(&walk, at, 0, walk.rule->roles[class_id].second);
            if (!walk.budget)
                give_up(&walk);
            else if (!walk.has_met)
                live &= ~(UINT64_C(1) << rule);
        }
        if (walk.has_found)
            report(&walk, at);
        live |= of_class->firsts;
    }
}
