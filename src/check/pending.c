#include "check/pending.h"

static inline uint64_t key_of(const PendingAccess *pending) {
    return (uint64_t)pending->first << 48 | (uint64_t)pending->count << 40 | (uint64_t)pending->halves << 32 |
           (uint64_t)pending->queue << 24 | (uint64_t)pending->path << 16 | (uint64_t)pending->lds_block << 8 |
           (uint64_t)pending->is_doubtful << 1 | pending->is_source;
}

void pending_add(Buffer *state, PendingAccess pending) {
    buffer_reserve(state, sizeof pending);
    PendingAccess *list = pending_in(state);
    uint32_t count = pending_count(state), at = 0;
    while (at < count && (list[at].first < pending.first || key_of(&list[at]) < key_of(&pending)))
        at++;
    if (at == count || key_of(&list[at]) != key_of(&pending)) {
        memmove(list + at + 1, list + at, (count - at) * sizeof pending);
        state->size += sizeof pending;
    }
    list[at] = pending;
}

static void drop_finished(Buffer *state) {
    PendingAccess *list = pending_in(state);
    uint32_t count = pending_count(state), kept = 0;
    while (kept < count && list[kept].age != FINISHED)
        kept++;
    for (uint32_t i = kept; i < count; i++) {
        if (list[i].age != FINISHED)
            list[kept++] = list[i];
    }
    state->size = kept * sizeof(PendingAccess);
}

static uint8_t age_below(unsigned age, unsigned count) {
    return age < count ? (uint8_t)age : FINISHED;
}

bool pending_is_witnessed(const PendingAccess *pending, const WaitQueue *queues, const Wait *wait) {
    const uint8_t *witnesses = queues[pending->queue].witnesses;
    for (int i = 0; i < MOST_WITNESSES && witnesses[i]; i++) {
        if (wait->counts[queues[witnesses[i] - 1].counter] < pending->witnessed[i])
            return true;
    }
    return false;
}

void pending_wait(Buffer *state, const WaitQueue *queues, const Wait *wait) {
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        PendingAccess *pending = &pending_in(state)[i];
        unsigned left = pending_is_witnessed(pending, queues, wait) ? 0 : wait->counts[queues[pending->queue].counter];
        pending->age = age_below(pending->age, left);
        pending->other_age = age_below(pending->other_age, left);
    }
    drop_finished(state);
}

void pending_end(Buffer *state, uint32_t ended) {
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        if (ended >> pending_in(state)[i].queue & 1)
            pending_in(state)[i].age = FINISHED;
    }
    drop_finished(state);
}

void pending_age(Buffer *state, const WaitQueue *queues, unsigned queue) {
    const WaitQueue *joined = &queues[queue];
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        PendingAccess *pending = &pending_in(state)[i];
        if (pending->queue == queue && joined->is_ordered) {
            pending->age = age_below(pending->age + 1U, joined->limit);
            pending->other_age = age_below(pending->other_age + 1U, joined->limit);
        }
        const uint8_t *witnesses = queues[pending->queue].witnesses;
        for (int k = 0; k < MOST_WITNESSES && witnesses[k]; k++) {
            if (witnesses[k] == queue + 1 && pending->witnessed[k] < (joined->is_ordered ? joined->limit : 1))
                pending->witnessed[k]++;
        }
    }
    drop_finished(state);
}

// ---- Facts

static bool is_about(const Code *code, const PendingAccess *pending, Fact fact) {
    return pending_has_fact(pending) && code_nodes(code)[pending->fact.node].word == code_nodes(code)[fact.node].word;
}

static uint8_t age_unless(const Code *code, const PendingAccess *pending, Fact fact) {
    return is_about(code, pending, fact) && pending->fact.is_true == fact.is_true ? pending->other_age : pending->age;
}

void pending_assume(Buffer *state, const Code *code, Fact fact) {
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        PendingAccess *pending = &pending_in(state)[i];
        // A fact that tells two ages apart is worth more than the latest.
        if (pending_has_fact(pending) && pending->other_age != FINISHED && !is_about(code, pending, fact))
            continue;
        pending->age = age_unless(code, pending, (Fact){fact.node, !fact.is_true});
        pending->other_age = FINISHED;
        pending->fact = fact;
    }
    drop_finished(state);
}

void pending_forget(Buffer *state, const Code *code, RegisterAccess written) {
    // Most accesses have the same fact.
    uint32_t unaffected = NO_NODE;
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        PendingAccess *pending = &pending_in(state)[i];
        if (!pending_has_fact(pending) || pending->fact.node == unaffected)
            continue;
        if (code_touches(code, pending->fact.node, (RegisterAccess){written.first, written.count, ROLE_READ}))
            pending->other_age = pending->age;
        else
            unaffected = pending->fact.node;
    }
}

// ---- Where paths meet

// The younger of two, with its fact as far as that is true of both. Its ages only ever fall, which bounds the dataflow.
static PendingAccess join(const Code *code, const PendingAccess *old, const PendingAccess *pending) {
    PendingAccess joined = pending->age < old->age ? *pending : *old;
    uint8_t other_age = age_unless(code, pending->age < old->age ? old : pending, joined.fact);
    if (other_age < joined.other_age)
        joined.other_age = other_age;
    for (int i = 0; i < MOST_WITNESSES; i++)
        joined.witnessed[i] = old->witnessed[i] < pending->witnessed[i] ? old->witnessed[i] : pending->witnessed[i];
    return joined;
}

bool pending_join(Buffer *joined, const Code *code, const PendingAccess *old, uint32_t old_count, const Buffer *state) {
    uint32_t at = 0;
    bool is_more = false;
    joined->size = 0;
    for (uint32_t i = 0, count = pending_count(state); i < count; i++) {
        PendingAccess pending = pending_in(state)[i];
        while (at < old_count && key_of(&old[at]) < key_of(&pending))
            buffer_add(joined, &old[at++], sizeof pending);
        const PendingAccess *twin = at < old_count && key_of(&old[at]) == key_of(&pending) ? &old[at++] : NULL;
        if (twin)
            pending = join(code, twin, &pending);
        is_more |= !twin || pending.age != twin->age || pending.other_age != twin->other_age ||
                   memcmp(pending.witnessed, twin->witnessed, sizeof pending.witnessed) != 0;
        buffer_add(joined, &pending, sizeof pending);
    }
    if (at < old_count)
        buffer_add(joined, &old[at], (old_count - at) * sizeof(PendingAccess));
    return is_more;
}
