#include "check/reach.h"

#include "isa/register.h"

enum { MOST_VALUE = 256 };

// s_nop 0 on every generation, with which code is aligned.
static const uint8_t PADDING[] = {0x00, 0x00, 0x80, 0xbf};

// An edge is twice the step that it leaves, and one more if it is a branch.
typedef struct Node {
    uint32_t first_edge;    // of those that lead here
    uint32_t next_edges[2]; // for each that leaves, another to the same step
    uint32_t next_alike;    // a later step with the same value
    uint32_t peak;          // a step
    uint16_t values[MEASURE_COUNT], peak_value;
} Node;

static Node *nodes_of(const Reach *reach) {
    return (Node *)(void *)reach->nodes->data;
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

static void measure_access(const Isa *isa, Access access, uint16_t *values) {
    if (access.first >= CODE_VGPR) {
        raise_to(&values[access.first >= CODE_ACC ? MEASURE_AGPRS : MEASURE_VGPRS],
                 access.first % CODE_VGPR + access.count);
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

// The instruction that a run of padding follows, or the step itself.
static uint32_t before_padding(const Reach *reach, uint32_t index) {
    const Step *steps = code_steps(reach->code);
    while (!is_border(reach, steps[index].offset) &&
           memcmp(reach->bytes + steps[index].offset, PADDING, sizeof PADDING) == 0) {
        uint32_t edge = nodes_of(reach)[index].first_edge;
        if (edge == NO_STEP || edge % 2 || nodes_of(reach)[edge / 2].next_edges[0] != NO_STEP)
            break;
        index = edge / 2;
    }
    return index;
}

// Where a branch or a direct call leads, which may lie outside the bytes.
static uint32_t target_offset(const Reach *reach, const Step *step) {
    const uint8_t *word = reach->bytes + step->offset;
    return step->offset + step->size + 4 * (uint32_t)(int16_t)(word[0] | word[1] << 8);
}

static void add_edge(Node *nodes, uint32_t edge, uint32_t to) {
    if (to != NO_STEP) {
        nodes[edge / 2].next_edges[edge % 2] = nodes[to].first_edge;
        nodes[to].first_edge = edge;
    }
}

static void link_step(Reach *reach, uint32_t index) {
    const Code *code = reach->code;
    const Step *step = &code_steps(code)[index];
    Node *nodes = nodes_of(reach);
    for (unsigned i = 0; i < step->access_count; i++)
        measure_access(code->target->isa, code_accesses(code)[step->first_access + i], nodes[index].values);
    if (!is_border(reach, step->offset + step->size))
        add_edge(nodes, 2 * index, step->next);
    bool is_direct_call =
        step->flow == FLOW_CALL && form_shape(code_kinds(code)[step->kind].form)->format == FORMAT_SOPK;
    if (step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP || is_direct_call) {
        uint32_t target = target_offset(reach, step);
        nodes[index].values[MEASURE_OVERRUN] = target >= reach->size;
        // A compiler branches to the end of a function for a case that cannot arise, and the next may start there.
        if (step->flow != FLOW_BRANCH || !is_border(reach, target))
            add_edge(nodes, 2 * index + 1, code_step_at(code, target));
    }
}

void reach_link(Reach *reach) {
    const Step *steps = code_steps(reach->code);
    uint32_t count = code_steps_count(reach->code);
    buffer_add_repeated(reach->nodes, 0, count * sizeof(Node));
    buffer_add_repeated(reach->pending, 0, count * sizeof(uint32_t));
    Node *nodes = nodes_of(reach);
    for (uint32_t i = 0; i < count; i++)
        nodes[i].first_edge = NO_STEP;
    for (uint32_t i = 0; i < count; i++)
        link_step(reach, i);
    for (uint32_t i = 0; i < count; i++) {
        if (flow_goes_on(steps[i].flow) && is_border(reach, steps[i].offset + steps[i].size)) {
            // A call or a trap need not come back.
            uint32_t last = before_padding(reach, i);
            nodes[last].values[MEASURE_OVERRUN] |= steps[last].flow != FLOW_CALL && steps[last].flow != FLOW_TRAP;
        }
    }
}

// Gives a step's value to all that lead to it and have none yet.
static void spread(Reach *reach, uint32_t peak, uint16_t value) {
    Node *nodes = nodes_of(reach);
    uint32_t *pending = (uint32_t *)(void *)reach->pending->data, count = 0;
    nodes[peak].peak = pending[count++] = peak;
    nodes[peak].peak_value = value;
    while (count) {
        for (uint32_t edge = nodes[pending[--count]].first_edge; edge != NO_STEP;) {
            Node *from = &nodes[edge / 2];
            if (!from->peak_value) {
                from->peak = peak;
                from->peak_value = value;
                pending[count++] = edge / 2;
            }
            edge = from->next_edges[edge % 2];
        }
    }
}

void reach_measure(Reach *reach, Measure measure) {
    Node *nodes = nodes_of(reach);
    uint32_t firsts[MOST_VALUE + 1];
    memset(firsts, 0xff, sizeof firsts);
    for (uint32_t i = code_steps_count(reach->code); i-- > 0;) {
        nodes[i].peak_value = 0;
        nodes[i].next_alike = firsts[nodes[i].values[measure]];
        firsts[nodes[i].values[measure]] = i;
    }
    for (unsigned value = MOST_VALUE; value > 0; value--) {
        for (uint32_t i = firsts[value]; i != NO_STEP; i = nodes[i].next_alike) {
            if (!nodes[i].peak_value)
                spread(reach, i, (uint16_t)value);
        }
    }
}

Peak reach_peak(const Reach *reach, uint32_t step) {
    return (Peak){nodes_of(reach)[step].peak_value, nodes_of(reach)[step].peak};
}
