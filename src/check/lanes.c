#include "check/lanes.h"

static void find_blocks(StreamGraph *graph) {
    bool is_open = false, has_code = false;
    for (uint32_t position = 0; position < graph_items_count(graph); position++) {
        StreamItem *item = &graph_items(graph)[position];
        if (!is_open || (!item->form && has_code)) {
            BlockEdges none = {{NOWHERE, NOWHERE}, NOWHERE, {NOWHERE, NOWHERE}};
            StreamBlock block = {position, .edges = {none, none}, .off_since = NOWHERE, .loop_start = NOWHERE};
            buffer_add(&graph->blocks, &block, sizeof block);
            has_code = false;
        }
        item->block = graph_blocks_count(graph) - 1;
        graph_blocks(graph)[item->block].last = position;
        has_code |= item->form != NULL;
        is_open = !item->form || (form_flow(item->form) == FLOW_NEXT && !(item->mark & (MARK_DIVERGE | MARK_CONVERGE)));
    }
}

static void find_successors(StreamGraph *graph) {
    for (uint32_t index = 0; index < graph_blocks_count(graph); index++) {
        StreamBlock *block = &graph_blocks(graph)[index];
        const StreamItem *last = &graph_items(graph)[block->last];
        Flow flow = last->form ? form_flow(last->form) : FLOW_NEXT;
        bool has_target = flow == FLOW_BRANCH || flow == FLOW_JUMP;
        uint32_t *to = block->edges[WAVE].to;
        to[0] = flow_goes_on(flow) && index + 1 < graph_blocks_count(graph) ? index + 1 : NOWHERE;
        to[1] = has_target && last->target != NOWHERE ? graph_items(graph)[last->target].block : NOWHERE;
        graph->is_opaque |= item_goes_out(last);
        block->edges[LANE] = block->edges[WAVE];
    }
}

// Pairs the marks of divergent branches and loops. The worklist holds the blocks at whose ends lanes went off.
static void find_regions(StreamGraph *graph) {
    StreamBlock *blocks = graph_blocks(graph);
    Buffer *open = &graph->worklist;
    for (uint32_t index = 0; index < graph_blocks_count(graph); index++) {
        unsigned mark = graph_items(graph)[blocks[index].last].mark;
        blocks[index].is_divergent = open->size;
        if (mark & (MARK_OTHERWISE | MARK_CONVERGE) && open->size && index + 1 < graph_blocks_count(graph)) {
            uint32_t opener = worklist_pop(open);
            blocks[index + 1].off_since = opener + 1;
            if (mark & MARK_OTHERWISE) {
                blocks[opener].edges[LANE].to[1] = index + 1;
                blocks[index].edges[LANE].to[0] = NOWHERE;
            }
        }
        if (mark & (MARK_DIVERGE | MARK_OTHERWISE))
            buffer_add(open, &index, sizeof index);
    }
    open->size = 0;
}

static void find_predecessors(StreamGraph *graph, Traveller traveller) {
    StreamBlock *blocks = graph_blocks(graph);
    for (uint32_t edge = 0; edge < 2 * graph_blocks_count(graph); edge++) {
        BlockEdges *from = &blocks[edge / 2].edges[traveller];
        if (from->to[edge % 2] != NOWHERE) {
            BlockEdges *to = &blocks[from->to[edge % 2]].edges[traveller];
            from->next_edges[edge % 2] = to->first_edge;
            to->first_edge = edge;
        }
    }
}

// Loops that overlap count as one.
static void find_loops(StreamGraph *graph) {
    StreamBlock *blocks = graph_blocks(graph);
    uint32_t start = NOWHERE, end = 0;
    for (uint32_t index = graph_blocks_count(graph); index-- > 0;) {
        uint32_t target = blocks[index].edges[WAVE].to[1];
        end = start == NOWHERE ? index : end;
        start = target <= index && target < start ? target : start;
        if (start != index)
            continue;
        for (; start <= end; start++)
            blocks[start].loop_start = blocks[index].first;
        start = NOWHERE;
    }
}

static void find_reached(StreamGraph *graph) {
    buffer_add(&graph->worklist, &(uint32_t){0}, sizeof(uint32_t));
    while (graph->worklist.size) {
        uint32_t index = worklist_pop(&graph->worklist);
        if (index >= graph_blocks_count(graph) || graph_blocks(graph)[index].is_reached)
            continue;
        StreamBlock *block = &graph_blocks(graph)[index];
        block->is_reached = true;
        buffer_add(&graph->worklist, block->edges[WAVE].to, sizeof block->edges[WAVE].to);
    }
}

// Code that no edge reaches may be what a call runs.
static bool has_hidden_ways(const StreamGraph *graph) {
    for (uint32_t index = 0; graph->is_opaque && index < graph_blocks_count(graph); index++) {
        const StreamBlock *block = &graph_blocks(graph)[index];
        const StreamItem *last = &graph_items(graph)[block->last];
        if (!block->is_reached ||
            (item_goes_out(last) && (form_flow(last->form) != FLOW_CALL || last->target != NOWHERE)))
            return true;
    }
    return false;
}

void graph_link(StreamGraph *graph) {
    find_blocks(graph);
    find_successors(graph);
    find_regions(graph);
    find_predecessors(graph, WAVE);
    find_predecessors(graph, LANE);
    find_loops(graph);
    find_reached(graph);
    graph->has_hidden_ways = has_hidden_ways(graph);
}
