// Follows one register through the blocks.
//
// A write reaches only the lanes that are on. In the library's own divergent blocks it is known which those are, so a
// VGPR is followed along the ways of one lane, and stays live while lanes that need it are off. That is not known of a
// VGPR that is live where the user changes EXEC, or that another lane reads: only a write with all lanes on kills it.
#include "check/liveness.h"

// What is known of a block, for the register in hand.
enum {
    IS_TOUCHED = 1 << 0,
    IS_KILLED = 1 << 1,
    IS_NEEDED = 1 << 2, // at its start
    IS_LIVE_OUT = 1 << 3,
    IS_WRITTEN = 1 << 4, // some path has done so before its start
    IS_PARKED = 1 << 5,  // lanes that are off there need it
};

typedef struct Follower {
    Liveness *live;
    StreamGraph *graph;
    RegisterTrack *track;
    Traveller traveller;
    bool needs_all_lanes; // to kill it
    uint8_t *states;      // by block; all 0 between two runs
    uint32_t low, high;   // the blocks that have a state lie between these
    uint32_t earliest;    // the first position at which it may hold something
    uint32_t unwritten;   // the position of a read that no write reaches, or NOWHERE
} Follower;

// A loop in which `touch` is each of them in turn.
#define EACH_TOUCH(live, track)                                                                                        \
    for (Touch *touch = &live_touches(live)[(track)->first_touch]; touch;                                              \
         touch = touch->next == NOWHERE ? NULL : &live_touches(live)[touch->next])

static bool kills(const Follower *f, const Touch *touch) {
    if (!f->needs_all_lanes || !(touch->how & TOUCH_KILLS))
        return touch->how & TOUCH_KILLS;
    const uint32_t *exec_write = f->live->exec_writes.size ? (const uint32_t *)(void *)f->live->exec_writes.data : NULL;
    return !graph_block_at(f->graph, touch->position)->is_divergent &&
           (!exec_write || touch->position < graph_earliest(f->graph, *exec_write));
}

static void note(Follower *f, uint32_t block, unsigned state) {
    f->states[block] |= (uint8_t)state;
    f->low = block < f->low ? block : f->low;
    f->high = block > f->high ? block : f->high;
}

static void need(Follower *f, uint32_t block) {
    if (!(f->states[block] & (IS_KILLED | IS_NEEDED))) {
        note(f, block, IS_NEEDED);
        buffer_add(&f->graph->worklist, &block, sizeof block);
    }
}

static void find_needed(Follower *f) {
    const StreamBlock *blocks = graph_blocks(f->graph);
    EACH_TOUCH (f->live, f->track) {
        uint32_t block = graph_items(f->graph)[touch->position].block;
        if (touch->how & TOUCH_READS)
            need(f, block);
        note(f, block, IS_TOUCHED | (kills(f, touch) ? IS_KILLED : 0));
    }
    while (f->graph->worklist.size) {
        uint32_t index = worklist_pop(&f->graph->worklist);
        for (uint32_t edge = blocks[index].edges[f->traveller].first_edge; edge != NOWHERE;
             edge = blocks[edge / 2].edges[f->traveller].next_edges[edge % 2]) {
            if (blocks[edge / 2].last >= f->earliest) {
                note(f, edge / 2, IS_LIVE_OUT);
                need(f, edge / 2);
            }
        }
        for (uint32_t off = index;
             f->traveller == LANE && off-- > blocks[index].off_since && blocks[off].last >= f->earliest;)
            note(f, off, IS_PARKED);
    }
}

static void find_written(Follower *f) {
    EACH_TOUCH (f->live, f->track) {
        if (touch->how & TOUCH_WRITES)
            buffer_add(&f->graph->worklist, &graph_items(f->graph)[touch->position].block, sizeof(uint32_t));
    }
    while (f->graph->worklist.size) {
        const uint32_t *to = graph_blocks(f->graph)[worklist_pop(&f->graph->worklist)].edges[f->traveller].to;
        for (const uint32_t *end = to + 2; to < end; to++) {
            if (*to != NOWHERE && (f->states[*to] & (IS_NEEDED | IS_WRITTEN)) == IS_NEEDED) {
                f->states[*to] |= IS_WRITTEN;
                buffer_add(&f->graph->worklist, to, sizeof *to);
            }
        }
    }
}

// It may start before the spans that are there.
static void add_span(Follower *f, uint32_t from, uint32_t to) {
    Buffer *spans = &f->live->spans;
    for (; f->track->spans.count; f->track->spans.count--, spans->size -= sizeof(LiveSpan)) {
        LiveSpan last = live_spans(f->live)[live_spans_count(f->live) - 1];
        if (last.to + 1 < from)
            break;
        from = last.from < from ? last.from : from;
        to = last.to > to ? last.to : to;
    }
    buffer_add(spans, &(LiveSpan){from, to}, sizeof(LiveSpan));
    f->track->spans.count++;
}

// Adds the spans of a block whose touches start with `next`, and returns the touch after them.
static uint32_t add_block(Follower *f, const StreamBlock *block, unsigned state, uint32_t next) {
    if (state & IS_PARKED)
        add_span(f, 2 * (block->first > f->earliest ? block->first : f->earliest), 2 * block->last + 1);
    // The slot since which it holds what a read would find.
    bool is_live_in = state & IS_NEEDED && (state & IS_WRITTEN || !register_is_virtual(f->track->reg));
    uint32_t since = is_live_in ? 2 * block->first : NOWHERE;
    while (next != NOWHERE && live_touches(f->live)[next].position <= block->last) {
        const Touch *touch = &live_touches(f->live)[next];
        uint32_t slot = 2 * touch->position, written = touch->how & TOUCH_EARLY ? slot : slot + 1;
        if (touch->how & TOUCH_READS) {
            if (since == NOWHERE && block->is_reached && f->unwritten == NOWHERE)
                f->unwritten = touch->position;
            since = since == NOWHERE ? slot : since;
            add_span(f, since, slot);
        }
        if (touch->how & TOUCH_WRITES) {
            since = since == NOWHERE || kills(f, touch) ? written : since;
            add_span(f, written, slot + 1);
        }
        next = touch->next;
    }
    if (since != NOWHERE && state & IS_LIVE_OUT)
        add_span(f, since, 2 * block->last + 1);
    return next;
}

static void follow(Follower *f) {
    f->low = f->unwritten = NOWHERE;
    f->high = 0;
    find_needed(f);
    if (register_is_virtual(f->track->reg))
        find_written(f);
    f->live->spans.size = f->track->spans.first * sizeof(LiveSpan);
    f->track->spans.count = 0;
    uint32_t next = f->track->first_touch;
    for (uint32_t index = f->low; index <= f->high; index++) {
        if (f->states[index])
            next = add_block(f, &graph_blocks(f->graph)[index], f->states[index], next);
        f->states[index] = 0;
    }
}

// A write of one half kills if the other is written next, or for a virtual register never.
static void join_halves(const Follower *f) {
    enum { BOTH = TOUCH_LOW | TOUCH_HIGH };
    unsigned written = register_is_virtual(f->track->reg) ? 0 : BOTH;
    EACH_TOUCH (f->live, f->track)
        written |= !(touch->how & TOUCH_WRITES) ? 0 : touch->how & BOTH ? touch->how & BOTH : BOTH;
    EACH_TOUCH (f->live, f->track) {
        const Touch *next = touch->next == NOWHERE ? NULL : &live_touches(f->live)[touch->next];
        unsigned half = touch->how & BOTH;
        bool is_joined = next && !(next->how & TOUCH_READS) && (half | (next->how & BOTH)) == BOTH &&
                         graph_block_at(f->graph, touch->position)->last >= next->position;
        if (half && (half == written || is_joined))
            touch->how |= TOUCH_KILLS;
    }
}

static bool crosses_exec_write(const Liveness *live, const RegisterTrack *track) {
    const uint32_t *writes = (const uint32_t *)(const void *)live->exec_writes.data;
    for (uint32_t i = 0; live->exec_writes.size && i < track->spans.count; i++) {
        LiveSpan span = live_spans(live)[track->spans.first + i];
        size_t count = span.to ? buffer_count_up_to(&live->exec_writes, sizeof *writes, (span.to - 1) / 2) : 0;
        if (count && 2 * writes[count - 1] + 1 >= span.from && span.from < span.to)
            return true;
    }
    return false;
}

void spans_find(Liveness *live, RegisterTrack *track) {
    if (!live->states.size)
        buffer_add_repeated(&live->states, 0, graph_blocks_count(&live->graph));
    bool is_vector = track->reg.file == FILE_VGPR;
    Follower f = {live, &live->graph, track, is_vector ? LANE : WAVE, .states = (uint8_t *)live->states.data};
    if (register_is_virtual(track->reg)) {
        f.earliest = NOWHERE;
        EACH_TOUCH (live, track) {
            if (touch->how & TOUCH_WRITES && f.earliest == NOWHERE)
                f.earliest = graph_earliest(f.graph, touch->position);
        }
    }
    if (is_vector)
        join_halves(&f);
    track->spans.first = live_spans_count(live);
    follow(&f);
    if (is_vector && (track->is_read_across || crosses_exec_write(live, track))) {
        f.traveller = WAVE;
        f.needs_all_lanes = true;
        follow(&f);
    }
    if (f.unwritten != NOWHERE && (!live->fault.kind || f.unwritten < live->fault.position))
        live->fault = (LiveFault){FAULT_UNWRITTEN, f.unwritten, track->reg};
}
