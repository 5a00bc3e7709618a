// Where a register is dead, but a load, a matrix product or a store may still be using it. To write it there costs a
// wait or nops.
#include "check/liveness.h"

static bool is_load(const StreamItem *item) {
    InstClass class = form_class(item->form);
    return class == INST_VMEM || class == INST_DS || class == INST_SMEM;
}

static const Touch *next_touch(const Liveness *live, const Touch *touch) {
    return touch->next == NOWHERE ? NULL : &live_touches(live)[touch->next];
}

static bool is_read_next(const Liveness *live, const Touch *touch) {
    return next_touch(live, touch) && next_touch(live, touch)->how & TOUCH_READS;
}

// By when each load has surely landed: the first read of what it, or a later one of its class, has loaded.
static void find_landings(const Liveness *live, uint32_t *landed) {
    const StreamItem *items = graph_items(&live->graph);
    uint32_t count = graph_items_count(&live->graph), soonest[INST_COUNT];
    for (const Touch *touch = live_touches(live); touch < live_touches(live) + live_touches_count(live); touch++) {
        if (touch->how & TOUCH_WRITES && is_read_next(live, touch) &&
            next_touch(live, touch)->position < landed[touch->position])
            landed[touch->position] = next_touch(live, touch)->position;
    }
    for (unsigned class = 0; class < INST_COUNT; class ++)
        soonest[class] = count - 1;
    for (uint32_t position = count; position-- > 0;) {
        if (items[position].form && is_load(&items[position])) {
            uint32_t *of_class = &soonest[form_class(items[position].form)];
            landed[position] = *of_class = landed[position] < *of_class ? landed[position] : *of_class;
        }
    }
}

void in_flight_find(Liveness *live) {
    uint32_t count = graph_items_count(&live->graph);
    buffer_add_repeated(&live->graph.worklist, (char)UINT8_MAX, count * sizeof count);
    uint32_t *landed = (uint32_t *)(void *)live->graph.worklist.data;
    find_landings(live, landed);
    for (RegisterTrack *track = live_tracks(live); track < live_tracks(live) + live_tracks_count(live); track++) {
        track->in_flight.first = live_spans_count(live);
        const Touch *touch = track->first_touch == NOWHERE ? NULL : &live_touches(live)[track->first_touch];
        for (; touch; touch = next_touch(live, touch)) {
            bool is_loaded = touch->how & TOUCH_WRITES && is_load(&graph_items(&live->graph)[touch->position]);
            uint32_t last = is_loaded ? landed[touch->position] : touch->position + touch->lingers;
            LiveSpan span = {2 * touch->position + 1, 2 * (last < count ? last : count - 1) + 1};
            // Its next touch ends the matter, as that waits for it.
            if (next_touch(live, touch) && next_touch(live, touch)->position <= last)
                span.to = 2 * next_touch(live, touch)->position;
            if (last > touch->position && !live_covers(live, track, span.from, span.to)) {
                buffer_add(&live->spans, &span, sizeof span);
                track->in_flight.count++;
            }
        }
    }
    live->graph.worklist.size = 0;
}
