// From instructions to the touches of each register.
#include "check/liveness.h"

#include "isa/register.h"
#include "isa/uses.h"
#include "unit/unit.h"

#define EACH_BUFFER(live)                                                                                              \
    {                                                                                                                  \
        &(live)->graph.items, &(live)->graph.blocks, &(live)->graph.worklist, &(live)->tracks, &(live)->values,        \
            &(live)->touches, &(live)->spans, &(live)->lookup, &(live)->exec_writes, &(live)->flag_writes,             \
            &(live)->states, &(live)->bitmaps                                                                          \
    }

static void add_track(Liveness *live, Register reg) {
    buffer_add(&live->tracks, &(RegisterTrack){reg, NOWHERE, NOWHERE, {0}, {0}, false}, sizeof(RegisterTrack));
}

void live_init(Liveness *live, Heap *heap) {
    Buffer *buffers[] = EACH_BUFFER(live);
    for (size_t i = 0; i < sizeof buffers / sizeof(Buffer *); i++)
        buffers[i]->heap = heap;
    for (unsigned i = 0; i < TRACK_VCC; i++)
        add_track(live, (Register){(uint16_t)(i / VGPRS_IN_BANK), 1, i % VGPRS_IN_BANK});
    add_track(live, register_special(SPECIAL_VCC_LO));
    add_track(live, register_special(SPECIAL_VCC_HI));
    add_track(live, register_special(SPECIAL_SRC_SCC));
    buffer_add_repeated(&live->lookup, 0, 64 * sizeof(uint32_t));
}

void live_free(Liveness *live) {
    Buffer *buffers[] = EACH_BUFFER(live);
    for (size_t i = 0; i < sizeof buffers / sizeof(Buffer *); i++)
        buffer_free(buffers[i]);
}

// ---- Values and tracks

// The entry that holds one more than the value which starts there, or else the empty one where it belongs.
static uint32_t *find_value(const Liveness *live, uint32_t first) {
    uint32_t *entries = (uint32_t *)(void *)live->lookup.data,
             mask = (uint32_t)(live->lookup.size / sizeof *entries) - 1;
    uint32_t at = (uint32_t)(first * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (entries[at] && live_values(live)[entries[at] - 1].reg.index != first)
        at = (at + 1) & mask;
    return &entries[at];
}

LiveValue *live_value(const Liveness *live, Register whole) {
    uint32_t entry = *find_value(live, whole.index);
    return entry ? &live_values(live)[entry - 1] : NULL;
}

static LiveValue *add_value(Liveness *live, Register whole) {
    if (live_value(live, whole))
        return live_value(live, whole);
    buffer_add(&live->values, &(LiveValue){whole, live_tracks_count(live), UINT8_MAX, false}, sizeof(LiveValue));
    for (unsigned i = 0; i < whole.count; i++)
        add_track(live, (Register){whole.file, 1, whole.index + i});
    uint32_t count = live_values_count(live), first = count - 1;
    if (count * sizeof count > live->lookup.size / 2) {
        size_t size = 2 * live->lookup.size;
        live->lookup.size = first = 0;
        buffer_add_repeated(&live->lookup, 0, size);
    }
    for (uint32_t i = first; i < count; i++)
        *find_value(live, live_values(live)[i].reg.index) = i + 1;
    return &live_values(live)[count - 1];
}

// The tracks of some registers.
typedef struct TrackRange {
    uint32_t first, count;
} TrackRange;

static TrackRange tracks_of(const Liveness *live, const Unit *unit, Register reg) {
    if (register_is_virtual(reg)) {
        const LiveValue *value = live_value(live, virtual_whole(unit, reg));
        return value ? (TrackRange){value->first_track + reg.index - value->reg.index, reg.count} : (TrackRange){0};
    }
    if (reg.file <= FILE_VGPR) {
        unsigned room = reg.index < VGPRS_IN_BANK ? VGPRS_IN_BANK - reg.index : 0;
        return (TrackRange){reg.file * VGPRS_IN_BANK + reg.index, reg.count < room ? reg.count : room};
    }
    switch (reg.file == FILE_SPECIAL ? reg.index : SPECIAL_COUNT) {
    case SPECIAL_VCC: return (TrackRange){TRACK_VCC, 2};
    case SPECIAL_VCC_LO: return (TrackRange){TRACK_VCC, 1};
    case SPECIAL_VCC_HI: return (TrackRange){TRACK_VCC + 1, 1};
    case SPECIAL_SRC_VCCZ: return (TrackRange){TRACK_VCC, unit->target.wave_size / 32};
    case SPECIAL_SRC_SCC: return (TrackRange){TRACK_SCC, 1};
    default: return (TrackRange){0};
    }
}

RegisterTrack *live_track(const Liveness *live, const Unit *unit, Register reg) {
    TrackRange range = tracks_of(live, unit, reg);
    return range.count ? &live_tracks(live)[range.first] : NULL;
}

// ---- One instruction

static void add_touch(Liveness *live, uint32_t index, Touch touch) {
    RegisterTrack *track = &live_tracks(live)[index];
    Touch *last = track->last_touch == NOWHERE ? NULL : &live_touches(live)[track->last_touch];
    if (last && last->position == touch.position) {
        last->how |= touch.how;
        last->lingers = touch.lingers > last->lingers ? touch.lingers : last->lingers;
        return;
    }
    track->last_touch = *(last ? &last->next : &track->first_touch) = live_touches_count(live);
    buffer_add(&live->touches, &touch, sizeof touch);
}

static uint8_t how_of(UseEffect effect, unsigned mark) {
    static const uint8_t parts[] = {[PART_WRITTEN_ALL] = TOUCH_KILLS,
                                    [PART_WRITTEN_LOW] = TOUCH_LOW,
                                    [PART_WRITTEN_HIGH] = TOUCH_HIGH,
                                    [PART_WRITTEN_SOME] = 0};
    // The library reads the temporaries of which it wants to keep something.
    unsigned write =
        TOUCH_WRITES | parts[mark & MARK_SCC ? PART_WRITTEN_ALL : effect.part] | (effect.is_early ? TOUCH_EARLY : 0);
    return (uint8_t)((effect.reads ? TOUCH_READS : 0) | (effect.writes ? write : 0));
}

static void constrain(Liveness *live, LiveValue *value, Register part, unsigned starts, uint32_t position) {
    unsigned turn = (part.index - value->reg.index) % 8;
    value->starts &= (uint8_t)(starts >> turn | starts << (8 - turn));
    if (!value->starts && !live->fault.kind)
        live->fault = (LiveFault){FAULT_MISALIGNED, position, part};
}

static void add_use(Liveness *live, const Unit *unit, Register reg, UseEffect effect) {
    uint32_t position = graph_items_count(&live->graph) - 1;
    unsigned mark = graph_items(&live->graph)[position].mark;
    if (register_is_virtual(reg)) {
        LiveValue *value = add_value(live, virtual_whole(unit, reg));
        value->is_users |= !mark;
        constrain(live, value, reg, effect.starts, position);
    }
    TrackRange range = tracks_of(live, unit, reg);
    for (uint32_t index = range.first; index < range.first + range.count; index++) {
        bool is_flag = index >= TRACK_VCC && index < FIRST_VIRTUAL_TRACK;
        if (!is_flag || !(mark & (index == TRACK_SCC ? MARK_SCC : MARK_VCC))) {
            add_touch(live, index, (Touch){position, NOWHERE, how_of(effect, mark), effect.lingers});
            live_tracks(live)[index].is_read_across |= effect.reads_all_lanes && !(mark & MARK_EXEC);
        } else if (effect.writes) {
            buffer_add(&live->flag_writes, (uint32_t[]){position, index}, 2 * sizeof position);
        }
    }
}

static bool is_exec(Register reg) {
    return reg.file == FILE_SPECIAL &&
           (reg.index == SPECIAL_EXEC || reg.index == SPECIAL_EXEC_LO || reg.index == SPECIAL_EXEC_HI);
}

void live_add(Liveness *live, const Unit *unit, const Inst *inst, unsigned mark, uint32_t target) {
    uint32_t position = graph_items_count(&live->graph);
    StreamItem item = {inst ? inst->form : NULL, target, 0, (uint8_t)mark};
    buffer_add(&live->graph.items, &item, sizeof item);
    if (!inst)
        return;
    Uses uses;
    uses_find(&uses, &unit->target, inst);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        if (!is_exec(use->reg))
            add_use(live, unit, use->reg, use_effect(&unit->target, inst, use));
        else if (use_role(use) & ROLE_WRITE && !(mark & MARK_EXEC))
            buffer_add(&live->exec_writes, &position, sizeof position);
    }
    // What is called may change EXEC, and under VSKIP no lane is written.
    if (form_flow(inst->form) == FLOW_CALL || form_is(inst->form, TRAIT_VSKIP))
        buffer_add(&live->exec_writes, &position, sizeof position);
    live->is_indexed |= form_is(inst->form, TRAIT_INDEXED);
    if (item_goes_out(&item)) {
        add_use(live, unit, register_special(SPECIAL_VCC), (UseEffect){.reads = true});
        add_use(live, unit, register_special(SPECIAL_SRC_SCC), (UseEffect){.reads = true});
    }
}

// ---- The whole stream

static void keep_live_throughout(Liveness *live, RegisterTrack *track) {
    track->spans = (SpanList){live_spans_count(live), 1};
    buffer_add(&live->spans, &(LiveSpan){0, 2 * graph_items_count(&live->graph) - 1}, sizeof(LiveSpan));
}

// Whether a register starts anew in the one block that has all its touches.
static bool is_local(const Liveness *live, const RegisterTrack *track) {
    const Touch *first = &live_touches(live)[track->first_touch], *last = &live_touches(live)[track->last_touch];
    return (first->how & (TOUCH_READS | TOUCH_KILLS)) == TOUCH_KILLS && !track->is_read_across &&
           graph_block_at(&live->graph, first->position)->last >= last->position;
}

// Whether it holds the lanes of a divergent block that control leaves only at its end.
static bool is_closed_mask(const Liveness *live, const RegisterTrack *track) {
    const StreamItem *items = graph_items(&live->graph);
    uint32_t first = live_touches(live)[track->first_touch].position,
             last = live_touches(live)[track->last_touch].position;
    bool is_closed = items[last].mark & MARK_CONVERGE;
    for (uint32_t block = items[first].block; is_closed && block <= items[last].block; block++) {
        const StreamItem *end = &items[graph_blocks(&live->graph)[block].last];
        is_closed = !item_goes_out(end) && (end->target == NOWHERE || (end->target > first && end->target < last));
    }
    return is_closed;
}

// Whether the stream shows all that is done with a register. Code outside it cannot name a virtual one.
static bool is_in_sight(const Liveness *live, const RegisterTrack *track) {
    if (!register_is_virtual(track->reg))
        return !live_is_opaque(live) || track->reg.file == FILE_SPECIAL;
    bool is_copy = graph_items(&live->graph)[live_touches(live)[track->first_touch].position].mark & MARK_KEEP;
    return !live->graph.has_hidden_ways || is_copy || is_local(live, track) || is_closed_mask(live, track);
}

static void expect_some_write(Liveness *live, const RegisterTrack *track) {
    for (uint32_t at = track->first_touch; at != NOWHERE; at = live_touches(live)[at].next) {
        if (live_touches(live)[at].how & TOUCH_WRITES)
            return;
    }
    if (register_is_virtual(track->reg) && !live->fault.kind)
        live->fault = (LiveFault){FAULT_UNWRITTEN, live_touches(live)[track->first_touch].position, track->reg};
}

// Returns the slots in which it is live.
static uint64_t follow(Liveness *live, RegisterTrack *track, bool may_be_indexed) {
    bool is_touched = track->first_touch != NOWHERE;
    if (may_be_indexed) {
        keep_live_throughout(live, track);
    } else if (is_touched && is_in_sight(live, track)) {
        spans_find(live, track);
    } else if (is_touched) {
        keep_live_throughout(live, track);
        expect_some_write(live, track);
    }
    uint64_t slots = 0;
    for (uint32_t i = track->spans.first; i < track->spans.first + track->spans.count; i++)
        slots += live_spans(live)[i].to - live_spans(live)[i].from;
    return slots;
}

void live_solve(Liveness *live) {
    // On average that many registers are live long before an allocation becomes impossible.
    enum { MOST_LIVE = 4 * VGPRS_IN_BANK };
    graph_link(&live->graph);
    for (uint32_t i = 0; i < FIRST_VIRTUAL_TRACK; i++)
        follow(live, &live_tracks(live)[i], false);
    uint64_t slots = 0, most = (uint64_t)MOST_LIVE * 2 * graph_items_count(&live->graph);
    for (const LiveValue *value = live_values(live); value < live_values(live) + live_values_count(live); value++) {
        live->is_crowded = slots > most;
        for (unsigned i = 0; i < value->reg.count && !live->is_crowded; i++)
            slots += follow(live, &live_tracks(live)[value->first_track + i],
                            live->is_indexed && value->is_users && value->reg.count > 1);
    }
    in_flight_find(live);
}

bool live_covers(const Liveness *live, const RegisterTrack *track, uint32_t from, uint32_t to) {
    Buffer own = {.data = live->spans.data + track->spans.first * sizeof(LiveSpan),
                  .size = track->spans.count * sizeof(LiveSpan)};
    size_t count = own.size ? buffer_count_up_to(&own, sizeof(LiveSpan), from) : 0;
    return count && live_spans(live)[track->spans.first + count - 1].to >= to;
}

bool live_loses_flag(const Liveness *live) {
    const uint32_t *writes = (const uint32_t *)(const void *)live->flag_writes.data;
    for (size_t i = 0; i < live->flag_writes.size / sizeof *writes; i += 2) {
        if (live_covers(live, &live_tracks(live)[writes[i + 1]], 2 * writes[i] + 1, 2 * writes[i] + 1))
            return true;
    }
    return false;
}
