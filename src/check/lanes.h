// The blocks of a captured stream, and the ways between them: those of the whole wave, and those of one lane.
#ifndef TIDEASM_CHECK_LANES_H
#define TIDEASM_CHECK_LANES_H

#include "base/buffer.h"
#include "isa/semantics.h"

#define NOWHERE UINT32_MAX

// The words of a mark, which docs/passes.md explains.
typedef enum MarkWord {
    MARK_SCC = 1 << 0,
    MARK_VCC = 1 << 1,
    MARK_EXEC = 1 << 2,
    MARK_DIVERGE = 1 << 3,
    MARK_OTHERWISE = 1 << 4,
    MARK_CONVERGE = 1 << 5,
    MARK_KEEP = 1 << 6,
} MarkWord;

// An instruction or a label. Its position counts from 0.
typedef struct StreamItem {
    const Form *form; // NULL for a label
    uint32_t target;  // the position of a branch's label, or NOWHERE
    uint32_t block;
    uint8_t mark; // of MarkWord
} StreamItem;

// Whether control may pass from it to code that the stream does not show.
static inline bool item_goes_out(const StreamItem *item) {
    Flow flow = item->form ? form_flow(item->form) : FLOW_NEXT;
    bool has_target = flow == FLOW_BRANCH || flow == FLOW_JUMP;
    return flow == FLOW_CALL || flow == FLOW_LEAVE || (has_target && item->target == NOWHERE);
}

// A lane takes one side of a divergent branch, where the wave takes both.
typedef enum Traveller { WAVE, LANE, TRAVELLERS } Traveller;

// An edge is twice the block that it leaves, plus its index in `to`.
typedef struct BlockEdges {
    uint32_t to[2];         // blocks, or NOWHERE
    uint32_t first_edge;    // of those that lead here
    uint32_t next_edges[2]; // for each that leaves, another to the same block
} BlockEdges;

typedef struct StreamBlock {
    uint32_t first, last; // positions
    BlockEdges edges[TRAVELLERS];
    uint32_t off_since;  // the lanes that go on here have been off from that block on; or NOWHERE
    uint32_t loop_start; // the position at which the outermost loop around it begins, or NOWHERE
    bool is_divergent;   // some lanes may be off, by the marks
    bool is_reached;
} StreamBlock;

typedef struct StreamGraph {
    Buffer items, blocks;
    Buffer worklist;
    bool is_opaque;       // control may go where the stream does not show
    bool has_hidden_ways; // and come back elsewhere than after a call
} StreamGraph;

BUFFER_ARRAY(StreamGraph, graph, StreamItem, items)
BUFFER_ARRAY(StreamGraph, graph, StreamBlock, blocks)

// Makes the blocks, once all items are there.
void graph_link(StreamGraph *graph);

static inline const StreamBlock *graph_block_at(const StreamGraph *graph, uint32_t position) {
    return &graph_blocks(graph)[graph_items(graph)[position].block];
}

// The first position that can be reached from one.
static inline uint32_t graph_earliest(const StreamGraph *graph, uint32_t position) {
    uint32_t start = graph_block_at(graph, position)->loop_start;
    return start == NOWHERE ? position : start;
}

#endif
