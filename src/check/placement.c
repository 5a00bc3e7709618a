// Each register has two bitmaps, with a bit for each slot: where it is live, and where it is live or in flight.
#include "check/placement.h"

static size_t bitmap_words(const Liveness *live) {
    return graph_items_count(&live->graph) / 32 + 1;
}

static uint64_t *bitmap_of(const Liveness *live, unsigned number, bool is_wary) {
    return (uint64_t *)(void *)live->bitmaps.data + (2 * number + is_wary) * bitmap_words(live);
}

static uint64_t bits_in(LiveSpan span, uint32_t word) {
    return (word == span.from / 64 ? UINT64_MAX << span.from % 64 : UINT64_MAX) &
           (word == span.to / 64 ? UINT64_MAX >> (63 - span.to % 64) : UINT64_MAX);
}

static void set_spans(const Liveness *live, uint64_t *bitmap, SpanList list) {
    for (uint32_t i = list.first; i < list.first + list.count; i++) {
        LiveSpan span = live_spans(live)[i];
        for (uint32_t word = span.from / 64; word <= span.to / 64; word++)
            bitmap[word] |= bits_in(span, word);
    }
}

static bool overlaps(const Liveness *live, const uint64_t *bitmap, SpanList list) {
    for (uint32_t i = list.first; i < list.first + list.count; i++) {
        LiveSpan span = live_spans(live)[i];
        for (uint32_t word = span.from / 64; word <= span.to / 64; word++) {
            if (bitmap[word] & bits_in(span, word))
                return true;
        }
    }
    return false;
}

static void take(const Liveness *live, const RegisterTrack *track, unsigned number) {
    set_spans(live, bitmap_of(live, number, false), track->spans);
    set_spans(live, bitmap_of(live, number, true), track->spans);
    set_spans(live, bitmap_of(live, number, true), track->in_flight);
}

unsigned placement_begin(Liveness *live, RegisterFile file, unsigned reserved) {
    size_t size = 2 * bitmap_words(live) * sizeof(uint64_t);
    unsigned count = live_is_opaque(live) ? reserved : 0;
    live->bitmaps.size = 0;
    buffer_add_repeated(&live->bitmaps, (char)UINT8_MAX, count * size);
    buffer_add_repeated(&live->bitmaps, 0, (VGPRS_IN_BANK - count) * size);
    for (unsigned number = 0; number < VGPRS_IN_BANK; number++) {
        const RegisterTrack *track = &live_tracks(live)[file * VGPRS_IN_BANK + number];
        take(live, track, number);
        count = track->spans.count && number >= count ? number + 1 : count;
    }
    return count;
}

uint32_t placement_find(const Liveness *live, const LiveValue *value, unsigned from, unsigned limit, bool is_wary) {
    const RegisterTrack *tracks = &live_tracks(live)[value->first_track];
    // Most places are taken where the value begins, which is quick to see.
    LiveSpan span = tracks->spans.count ? live_spans(live)[tracks->spans.first] : (LiveSpan){0};
    uint64_t bits = tracks->spans.count ? bits_in(span, span.from / 64) : 0;
    const uint64_t *bitmaps = bitmap_of(live, 0, is_wary);
    size_t pitch = 2 * bitmap_words(live);
    for (unsigned first = from; first + value->reg.count <= limit; first++) {
        bool fits = !(bitmaps[first * pitch + span.from / 64] & bits) && value->starts >> first % 8 & 1;
        // The last register of a range is the likeliest to be taken, once the first is not.
        for (unsigned i = value->reg.count; fits && i-- > 0;) {
            const uint64_t *bitmap = bitmaps + (first + i) * pitch;
            fits =
                !overlaps(live, bitmap, tracks[i].spans) && !(is_wary && overlaps(live, bitmap, tracks[i].in_flight));
        }
        if (fits)
            return first;
    }
    return NOWHERE;
}

void placement_take(Liveness *live, const LiveValue *value, unsigned first) {
    for (unsigned i = 0; i < value->reg.count; i++)
        take(live, &live_tracks(live)[value->first_track + i], first + i);
}
