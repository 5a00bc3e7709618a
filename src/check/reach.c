#include "check/reach.h"

#include "isa/register.h"

enum { MOST_VALUE = MSB_BANKS * VGPRS_IN_BANK };

// An edge is twice the node that it leaves, and one more if it is a branch.
typedef struct ReachState {
    uint32_t first_edge;    // of those that lead here
    uint32_t next_edges[2]; // for each that leaves, another to the same node
    uint32_t next_alike;    // a later node with the same value
    uint32_t peak;          // a node
    uint16_t values[MEASURE_COUNT], peak_value;
} ReachState;

static ReachState *states_of(const Reach *reach) {
    return (ReachState *)(void *)reach->states->data;
}

void reach_begin(Reach *reach) {
    buffer_add_repeated(reach->borders, 0, reach->size / 4 + 1);
}

void reach_add_border(Reach *reach, uint64_t offset) {
    if (offset < reach->size)
        reach->borders->data[offset / 4] = true;
}

static bool is_border(const Reach *reach, uint64_t offset) {
    return offset >= reach->size || reach->borders->data[offset / 4];
}

static void raise_to(uint16_t *value, unsigned least) {
    *value = *value < least ? (uint16_t)least : *value;
}

static void measure_access(const Isa *isa, RegisterAccess access, uint16_t *values) {
    if (access.first >= CODE_AGPR) {
        raise_to(&values[MEASURE_AGPRS], access.first - CODE_AGPR + access.count);
    } else if (access.first >= CODE_VGPR) {
        raise_to(&values[MEASURE_VGPRS], access.first - CODE_VGPR + access.count);
    } else if (access.first < isa->sgprs) {
        raise_to(&values[MEASURE_SGPRS], access.first + access.count);
    } else if ((access.first & ~1) == isa->special_codes[SPECIAL_VCC]) {
        raise_to(&values[MEASURE_SPECIALS], 1);
    } else if (access.role & ROLE_WRITE) {
        // Every flat instruction reads flat_scratch, though only an address in scratch memory needs it.
        if ((access.first & ~1) == isa->special_codes[SPECIAL_XNACK_MASK])
            raise_to(&values[MEASURE_SPECIALS], 2);
        if ((access.first & ~1) == isa->special_codes[SPECIAL_FLAT_SCRATCH])
            raise_to(&values[MEASURE_SPECIALS], 3);
    }
}

// Code is aligned with s_nop 0.
static bool is_padding(const Code *code, const CodeNode *node) {
    const CodeClass *code_class = &code_classes(code)[node->class_id];
    return form_is(code_class->form, TRAIT_NOP) && !code_class->immediate;
}

// The instruction that a run of padding follows, or the node itself.
static uint32_t before_padding(const Reach *reach, uint32_t index) {
    const CodeNode *nodes = code_nodes(reach->code);
    while (!is_border(reach, nodes[index].offset) && is_padding(reach->code, &nodes[index])) {
        uint32_t edge = states_of(reach)[index].first_edge;
        if (edge == NO_NODE || edge % 2 || states_of(reach)[edge / 2].next_edges[0] != NO_NODE)
            break;
        index = edge / 2;
    }
    return index;
}

// Where a branch or a direct call leads, which may lie outside the bytes.
static uint32_t target_offset(const Reach *reach, const CodeNode *node) {
    const uint8_t *word = reach->bytes + node->offset;
    return node->offset + node->size + 4 * (uint32_t)(int16_t)(word[0] | word[1] << 8);
}

static void add_edge(ReachState *states, uint32_t edge, uint32_t to) {
    if (to != NO_NODE) {
        states[edge / 2].next_edges[edge % 2] = states[to].first_edge;
        states[to].first_edge = edge;
    }
}

static void link_node(Reach *reach, uint32_t index) {
    const Code *code = reach->code;
    const CodeNode *node = &code_nodes(code)[index];
    ReachState *states = states_of(reach);
    for (unsigned i = 0; i < node->access_count; i++)
        measure_access(code->target->isa, code_accesses(code)[node->first_access + i], states[index].values);
    if (!is_border(reach, node->offset + node->size))
        add_edge(states, 2 * index, node->next);
    if (form_has_label(code_classes(code)[node->class_id].form)) {
        uint32_t target = target_offset(reach, node);
        states[index].values[MEASURE_OVERRUN] = target >= reach->size;
        // A compiler branches to the end of a function for a case that cannot arise, and the next may start there.
        if (node->flow != FLOW_BRANCH || !is_border(reach, target))
            add_edge(states, 2 * index + 1, code_node_at(code, target));
    }
}

void reach_link(Reach *reach) {
    const CodeNode *nodes = code_nodes(reach->code);
    uint32_t count = code_nodes_count(reach->code);
    buffer_add_repeated(reach->states, 0, count * sizeof(ReachState));
    buffer_add_repeated(reach->worklist, 0, count * sizeof(uint32_t));
    ReachState *states = states_of(reach);
    for (uint32_t i = 0; i < count; i++) {
        states[i].first_edge = NO_NODE;
        if (form_is(code_classes(reach->code)[nodes[i].class_id].form, TRAIT_CODE_END))
            reach_add_border(reach, nodes[i].offset);
    }
    for (uint32_t i = 0; i < count; i++)
        link_node(reach, i);
    for (uint32_t i = 0; i < count; i++) {
        if (flow_goes_on(nodes[i].flow) && is_border(reach, nodes[i].offset + nodes[i].size)) {
            // A call or a trap need not come back.
            uint32_t last = before_padding(reach, i);
            states[last].values[MEASURE_OVERRUN] |= nodes[last].flow != FLOW_CALL && nodes[last].flow != FLOW_TRAP;
        }
    }
}

// Gives a node's value to all that lead to it and have none yet.
static void spread(Reach *reach, uint32_t peak, uint16_t value) {
    ReachState *states = states_of(reach);
    uint32_t *worklist = (uint32_t *)(void *)reach->worklist->data, count = 0;
    states[peak].peak = worklist[count++] = peak;
    states[peak].peak_value = value;
    while (count) {
        for (uint32_t edge = states[worklist[--count]].first_edge; edge != NO_NODE;) {
            ReachState *from = &states[edge / 2];
            if (!from->peak_value) {
                from->peak = peak;
                from->peak_value = value;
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
    for (uint32_t i = code_nodes_count(reach->code); i-- > 0;) {
        states[i].peak_value = 0;
        states[i].next_alike = firsts[states[i].values[measure]];
        firsts[states[i].values[measure]] = i;
    }
    for (unsigned value = MOST_VALUE; value > 0; value--) {
        for (uint32_t i = firsts[value]; i != NO_NODE; i = states[i].next_alike) {
            if (!states[i].peak_value)
                spread(reach, i, (uint16_t)value);
        }
    }
}

Peak reach_peak(const Reach *reach, uint32_t node) {
    return (Peak){states_of(reach)[node].peak_value, states_of(reach)[node].peak};
}
