// A forward dataflow over sets of scalar registers. The sets at a block's start only grow, so it ends in linear time.
#include "check/sequence.h"

#include <string.h>

enum { SCALAR_CODES = 128 };

// A bit for each scalar register, by its code. Buffers promise no more alignment than that of 64 bits.
__extension__ typedef unsigned __int128 ScalarSet __attribute__((aligned(8)));

#define ALL_SCALARS (~(ScalarSet)0)

// The node that made some registers pending, in a list for the start of a block.
typedef struct PendingOrigin {
    ScalarSet registers;
    uint32_t node;
    uint32_t next; // one more than its index, or 0
} PendingOrigin;

typedef struct SequenceState {
    ScalarSet primed, pending;
    uint32_t origins; // one more than the index of the list's head, or 0
} SequenceState;

typedef struct SequenceFlow {
    const Code *code;
    const SequenceSearch *search;
    SequenceState *starts; // by block, then by rule
    Buffer *origins;
} SequenceFlow;

static ScalarSet registers_of(const Code *code, const CodeNode *node, uint32_t accesses) {
    if (accesses & EVERY_REGISTER)
        return ALL_SCALARS;
    ScalarSet set = 0;
    for (; accesses; accesses &= accesses - 1) {
        RegisterAccess access = code_accesses(code)[node->first_access + (unsigned)__builtin_ctz(accesses)];
        if (access.first < SCALAR_CODES)
            set |= (((ScalarSet)1 << access.count) - 1) << access.first;
    }
    return set;
}

static ScalarSet pairs_of(ScalarSet set) {
    return ((set | set >> 1) & ALL_SCALARS / 3) * 3;
}

static unsigned lowest_of(ScalarSet set) {
    return (unsigned)((uint64_t)set ? __builtin_ctzll((uint64_t)set) : 64 + __builtin_ctzll((uint64_t)(set >> 64)));
}

static SequenceState *start_of(const SequenceFlow *flow, uint32_t block) {
    return &flow->starts[(size_t)block * flow->search->rule_count];
}

// The last node before `end` of a block that made any of these pending registers so, and which of them.
static PendingOrigin origin_of(const SequenceFlow *flow, unsigned rule, uint32_t block, uint32_t end, ScalarSet set) {
    for (uint32_t at = end; at-- > code_blocks(flow->code)[block].first;) {
        const CodeNode *node = &code_nodes(flow->code)[at];
        ScalarSet made = set & registers_of(flow->code, node, flow->search->rules[rule].roles[node->class_id].first);
        if (made)
            return (PendingOrigin){made, at, 0};
    }
    const PendingOrigin *origins = (const PendingOrigin *)(const void *)flow->origins->data;
    const PendingOrigin *origin = &origins[start_of(flow, block)[rule].origins - 1];
    while (!(origin->registers & set))
        origin = &origins[origin->next - 1];
    return (PendingOrigin){origin->registers & set, origin->node, 0};
}

// Whether enough nodes that unprime lead up to this one, which does.
static bool ends_run(const Code *code, const CodeNode *node, const SequenceRule *rule) {
    const CodeNode *first = &code_nodes(code)[code_blocks(code)[node->block].first];
    for (unsigned length = 1; length < rule->unpriming_run; length++) {
        if (node == first || !rule->roles[(--node)->class_id].unprimes)
            return false;
    }
    return true;
}

static void step(const Code *code, const CodeNode *node, const SequenceRule *rule, SequenceState *state) {
    const SequenceRole *role = &rule->roles[node->class_id];
    if (!(role->primes | role->unprimes | role->first | role->ends))
        return;
    ScalarSet primes = registers_of(code, node, role->primes);
    if (rule->primes_pairs)
        state->primed |= pairs_of(primes);
    state->pending &= ~registers_of(code, node, role->ends);
    state->pending |= registers_of(code, node, role->first) & (rule->needs_priming ? state->primed : ALL_SCALARS);
    if (role->unprimes && ends_run(code, node, rule))
        state->primed &= ~registers_of(code, node, role->unprimes);
    state->primed |= primes;
}

// Leaves the state of each rule at the block's end in `states`. True if the block has a hazard.
static bool run_block(const SequenceFlow *flow, uint32_t index, SequenceState *states, bool reports) {
    const SequenceSearch *search = flow->search;
    const BasicBlock *block = &code_blocks(flow->code)[index];
    memcpy(states, start_of(flow, index), search->rule_count * sizeof *states);
    bool has_hazard = false;
    for (uint32_t at = block->first; at < block->first + block->count; at++) {
        const CodeNode *node = &code_nodes(flow->code)[at];
        for (unsigned i = 0; i < search->rule_count; i++) {
            if (!states[i].pending)
                continue;
            ScalarSet met =
                states[i].pending & registers_of(flow->code, node, search->rules[i].roles[node->class_id].second);
            has_hazard |= met != 0;
            if (met && reports) {
                PendingOrigin origin = origin_of(flow, i, index, at, met);
                search->report(search->context, i, origin.node, at, lowest_of(origin.registers));
            }
            for (unsigned k = 0; met && k < search->rule_count; k++)
                states[k].pending = 0;
        }
        for (unsigned i = 0; i < search->rule_count; i++)
            step(flow->code, node, &search->rules[i], &states[i]);
    }
    return has_hazard;
}

// Adds the states at the end of one block to those at the start of another. True if they grew.
static bool merge(const SequenceFlow *flow, uint32_t from, const SequenceState *states, uint32_t to) {
    const BasicBlock *block = &code_blocks(flow->code)[from];
    bool grew = false;
    for (unsigned i = 0; i < flow->search->rule_count; i++) {
        SequenceState *start = &start_of(flow, to)[i];
        grew |= states[i].primed & ~start->primed || states[i].pending & ~start->pending;
        start->primed |= states[i].primed;
        for (ScalarSet added; (added = states[i].pending & ~start->pending);) {
            PendingOrigin origin = origin_of(flow, i, from, block->first + block->count, added);
            origin.next = start->origins;
            buffer_add(flow->origins, &origin, sizeof origin);
            start->origins = (uint32_t)(flow->origins->size / sizeof origin);
            start->pending |= origin.registers;
        }
    }
    return grew;
}

// Goes back from each return to the start of its function, which is a block that no earlier one leads to.
static void prime_functions(const SequenceFlow *flow, Buffer *is_seen, Buffer *worklist) {
    const BasicBlock *blocks = code_blocks(flow->code);
    for (uint32_t i = 0; i < code_blocks_count(flow->code); i++) {
        if (code_is_return(flow->code, blocks[i].first + blocks[i].count - 1))
            buffer_add(worklist, &i, sizeof i);
    }
    while (worklist->size) {
        uint32_t at = worklist_pop(worklist);
        if (is_seen->data[at])
            continue;
        is_seen->data[at] = true;
        for (uint32_t edge = blocks[at].first_edge; edge != NO_NODE; edge = blocks[edge / 2].next_edges[edge % 2])
            buffer_add(worklist, &(uint32_t){edge / 2}, sizeof edge);
        for (unsigned i = 0; blocks[at].first_edge / 2 >= at && i < flow->search->rule_count; i++)
            start_of(flow, at)[i].primed = flow->search->rules[i].is_primed_by_caller ? ALL_SCALARS : 0;
    }
}

void sequences_find(const Code *code, const SequenceSearch *search) {
    uint32_t blocks = code_blocks_count(code);
    Buffer *starts = &search->scratch[0], *queued = &search->scratch[1], *worklist = &search->scratch[2];
    buffer_add_repeated(starts, 0, (size_t)blocks * search->rule_count * sizeof(SequenceState));
    buffer_add_repeated(queued, false, 2 * (size_t)blocks);
    char *has_hazard = queued->data + blocks;
    SequenceFlow flow = {code, search, (SequenceState *)(void *)starts->data, &search->scratch[3]};
    prime_functions(&flow, queued, worklist);
    for (uint32_t i = blocks; i-- > 0;) {
        queued->data[i] = true;
        buffer_add(worklist, &i, sizeof i);
    }

    SequenceState states[MOST_SEQUENCE_RULES];
    while (worklist->size) {
        uint32_t at = worklist_pop(worklist);
        queued->data[at] = false;
        has_hazard[at] = (char)run_block(&flow, at, states, false);
        const uint32_t *successors = code_blocks(code)[at].successors;
        for (const uint32_t *next = successors; next < successors + 2; next++) {
            if (*next != NO_NODE && merge(&flow, at, states, *next) && !queued->data[*next]) {
                queued->data[*next] = true;
                buffer_add(worklist, next, sizeof *next);
            }
        }
    }
    for (uint32_t at = 0; at < blocks; at++) {
        if (has_hazard[at])
            run_block(&flow, at, states, true);
    }
}
