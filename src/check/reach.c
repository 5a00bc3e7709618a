#include "check/reach.h"

#include "isa/register.h"

enum { MOST_VALUE = MSB_BANKS * VGPRS_IN_BANK };

// The flags of a word.
enum { BORDER = 1, START = 2, SHARED_BORDER = 4 };

// A run of nodes that control enters only at the first, and leaves only at the last. An edge is twice the run that it
// leaves, and one more if it is a branch.
typedef struct ReachState {
    uint32_t first, last;   // nodes
    uint32_t first_edge;    // of those that lead here
    uint32_t next_edges[2]; // for each that leaves, another to the same run
    uint32_t next_alike;    // a later run with the same value
    Peak own[MEASURE_COUNT], peak;
} ReachState;

static ReachState *states_of(const Reach *reach) {
    return (ReachState *)(void *)reach->states->data;
}

static uint32_t run_count(const Reach *reach) {
    return (uint32_t)(reach->states->size / sizeof(ReachState));
}

static uint32_t run_of(const Reach *reach, uint32_t node) {
    return (uint32_t)buffer_count_up_to(reach->states, sizeof(ReachState), node) - 1;
}

void reach_begin(Reach *reach) {
    buffer_add_repeated(reach->flags, 0, reach->size / 4 + 1);
}

void reach_add_border(Reach *reach, uint64_t offset) {
    if (offset < reach->size)
        reach->flags->data[offset / 4] |= reach->flags->data[offset / 4] & BORDER ? SHARED_BORDER : BORDER;
}

void reach_add_start(Reach *reach, uint64_t offset) {
    if (offset < reach->size)
        reach->flags->data[offset / 4] |= START;
}

static bool is_border(const Reach *reach, uint64_t offset) {
    return offset >= reach->size || reach->flags->data[offset / 4] & BORDER;
}

static inline void raise_to(Peak *peak, unsigned least, uint32_t node) {
    if (peak->value < least)
        *peak = (Peak){least, node};
}

static inline void measure_access(const Isa *isa, RegisterAccess access, uint32_t node, Peak *peaks) {
    if (access.first >= CODE_AGPR) {
        raise_to(&peaks[MEASURE_AGPRS], access.first - CODE_AGPR + access.count, node);
    } else if (access.first >= CODE_VGPR) {
        raise_to(&peaks[MEASURE_VGPRS], access.first - CODE_VGPR + access.count, node);
    } else if (access.first < isa->sgprs) {
        raise_to(&peaks[MEASURE_SGPRS], access.first + access.count, node);
    } else if ((access.first & ~1) == isa->special_codes[SPECIAL_VCC]) {
        raise_to(&peaks[MEASURE_SPECIALS], 1, node);
    } else if (access.role & ROLE_WRITE) {
        // Every flat instruction reads flat_scratch, though only an address in scratch memory needs it.
        if ((access.first & ~1) == isa->special_codes[SPECIAL_XNACK_MASK])
            raise_to(&peaks[MEASURE_SPECIALS], 2, node);
        if ((access.first & ~1) == isa->special_codes[SPECIAL_FLAT_SCRATCH])
            raise_to(&peaks[MEASURE_SPECIALS], 3, node);
    }
}

// Code is aligned with s_nop 0.
static bool is_padding(const Code *code, const CodeNode *node) {
    const CodeClass *code_class = &code_classes(code)[node->class_id];
    return form_is(code_class->form, TRAIT_NOP) && !code_class->immediate;
}

// The instruction that some padding at the end of a run follows, or the run's last.
static uint32_t before_padding(const Reach *reach, const ReachState *run) {
    const CodeNode *nodes = code_nodes(reach->code);
    uint32_t index = run->last;
    while (!is_border(reach, nodes[index].offset) && is_padding(reach->code, &nodes[index])) {
        if (index > run->first) {
            index--;
            continue;
        }
        uint32_t edge = run->first_edge;
        if (edge == NO_NODE || edge % 2 || states_of(reach)[edge / 2].next_edges[0] != NO_NODE)
            break;
        run = &states_of(reach)[edge / 2];
        index = run->last;
    }
    return index;
}

// Where a branch or a direct call leads, which may lie outside the bytes.
static uint32_t target_offset(const Reach *reach, const CodeNode *node) {
    const uint8_t *word = reach->bytes + node->offset;
    return node->offset + node->size + 4 * (uint32_t)(int16_t)(word[0] | word[1] << 8);
}

static void add_edge(Reach *reach, uint32_t edge, uint32_t node) {
    if (node != NO_NODE) {
        ReachState *to = &states_of(reach)[run_of(reach, node)];
        states_of(reach)[edge / 2].next_edges[edge % 2] = to->first_edge;
        to->first_edge = edge;
    }
}

// A compiler branches to the end of a function for a case that cannot arise. Padding or the next function lies there.
// Other code after the end, such as a subsection's, is meant to run.
static bool leads_nowhere(const Reach *reach, uint32_t target) {
    if (!is_border(reach, target))
        return false;
    uint32_t index = code_node_at(reach->code, target);
    if (index == NO_NODE || reach->flags->data[target / 4] & SHARED_BORDER)
        return true;
    const CodeNode *node = &code_nodes(reach->code)[index];
    return is_padding(reach->code, node) || form_is(code_classes(reach->code)[node->class_id].form, TRAIT_CODE_END);
}

static void link_run(Reach *reach, uint32_t index) {
    const Code *code = reach->code;
    ReachState *run = &states_of(reach)[index];
    const CodeNode *node = &code_nodes(code)[run->last];
    if (!is_border(reach, node->offset + node->size))
        add_edge(reach, 2 * index, node->next);
    if (form_has_label(code_classes(code)[node->class_id].form)) {
        uint32_t target = target_offset(reach, node);
        raise_to(&run->own[MEASURE_OVERRUN], target >= reach->size, run->last);
        if (node->flow != FLOW_BRANCH || !leads_nowhere(reach, target))
            add_edge(reach, 2 * index + 1, code_node_at(code, target));
    }
}

static void make_runs(Reach *reach) {
    const Code *code = reach->code;
    const CodeNode *nodes = code_nodes(code);
    const Isa *isa = code->target->isa;
    for (const BasicBlock *block = code_blocks(code); block < code_blocks(code) + code_blocks_count(code); block++) {
        const CodeNode *last = &nodes[block->first + block->count - 1];
        const Form *form = code_classes(code)[last->class_id].form;
        if (last->flow == FLOW_CALL && form_has_label(form))
            reach_add_start(reach, target_offset(reach, last));
    }
    ReachState *run = NULL;
    for (uint32_t i = 0, count = code_nodes_count(code); i < count; i++) {
        if (form_is(code_classes(code)[nodes[i].class_id].form, TRAIT_CODE_END))
            reach_add_border(reach, nodes[i].offset);
        if (!run || nodes[i].block != nodes[i - 1].block || reach->flags->data[nodes[i].offset / 4]) {
            buffer_add(reach->states, &(ReachState){.first = i, .first_edge = NO_NODE}, sizeof *run);
            run = &states_of(reach)[run_count(reach) - 1];
        }
        run->last = i;
        const RegisterAccess *access = &code_accesses(code)[nodes[i].first_access];
        for (const RegisterAccess *end = access + nodes[i].access_count; access < end; access++)
            measure_access(isa, *access, i, run->own);
    }
}

void reach_link(Reach *reach) {
    const CodeNode *nodes = code_nodes(reach->code);
    make_runs(reach);
    buffer_add_repeated(reach->worklist, 0, run_count(reach) * sizeof(uint32_t));
    ReachState *states = states_of(reach);
    for (uint32_t i = 0; i < run_count(reach); i++)
        link_run(reach, i);
    for (uint32_t i = 0; i < run_count(reach); i++) {
        const CodeNode *node = &nodes[states[i].last];
        if (flow_goes_on(node->flow) && is_border(reach, node->offset + node->size)) {
            // A call or a trap need not come back.
            uint32_t last = before_padding(reach, &states[i]);
            raise_to(&states[run_of(reach, last)].own[MEASURE_OVERRUN],
                     nodes[last].flow != FLOW_CALL && nodes[last].flow != FLOW_TRAP, last);
        }
    }
}

// Gives a run's peak to all that lead to it and have none yet.
static void spread(Reach *reach, uint32_t run, Peak peak) {
    ReachState *states = states_of(reach);
    uint32_t *worklist = (uint32_t *)(void *)reach->worklist->data, count = 0;
    states[run].peak = peak;
    worklist[count++] = run;
    while (count) {
        for (uint32_t edge = states[worklist[--count]].first_edge; edge != NO_NODE;) {
            ReachState *from = &states[edge / 2];
            if (!from->peak.value) {
                from->peak = peak;
                worklist[count++] = edge / 2;
            }
            edge = from->next_edges[edge % 2];
        }
    }
}

void reach_measure(Reach *reach, Measure measure) {
    ReachState *states = states_of(reach);
    uint32_t firsts[MOST_VALUE + 1];
    memset(firsts, 0xff, sizeof firsts);
    for (uint32_t i = run_count(reach); i-- > 0;) {
        states[i].peak.value = 0;
        states[i].next_alike = firsts[states[i].own[measure].value];
        firsts[states[i].own[measure].value] = i;
    }
    for (unsigned value = MOST_VALUE; value > 0; value--) {
        for (uint32_t i = firsts[value]; i != NO_NODE; i = states[i].next_alike) {
            if (!states[i].peak.value)
                spread(reach, i, states[i].own[measure]);
        }
    }
}

Peak reach_peak(const Reach *reach, uint32_t node) {
    return states_of(reach)[run_of(reach, node)].peak;
}
