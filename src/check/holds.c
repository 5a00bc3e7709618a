#include "check/holds.h"

static uint64_t key_of(const Hold *hold) {
    return (uint64_t)hold->first << 40 | (uint64_t)hold->count << 32 | (uint64_t)hold->halves << 24 |
           (uint64_t)hold->queue << 16 | (uint64_t)hold->path << 8 | hold->is_lock;
}

void holds_add(Buffer *holds, Hold hold) {
    buffer_reserve(holds, sizeof hold);
    Hold *list = holds_in(holds);
    uint32_t count = holds_count(holds), at = 0;
    while (at < count && key_of(&list[at]) < key_of(&hold))
        at++;
    if (at == count || key_of(&list[at]) != key_of(&hold)) {
        memmove(list + at + 1, list + at, (count - at) * sizeof hold);
        holds->size += sizeof hold;
    }
    list[at] = hold;
}

static void drop_finished(Buffer *holds) {
    Hold *list = holds_in(holds);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        if (list[i].age != FINISHED)
            list[kept++] = list[i];
    }
    holds->size = kept * sizeof(Hold);
}

static uint8_t age_below(unsigned age, unsigned count) {
    return age < count ? (uint8_t)age : FINISHED;
}

void holds_wait(Buffer *holds, const Queue *queues, const Wait *wait) {
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        Hold *hold = &holds_in(holds)[i];
        unsigned count = wait->counts[queues[hold->queue].counter];
        hold->age = age_below(hold->age, count);
        hold->other_age = age_below(hold->other_age, count);
    }
    drop_finished(holds);
}

void holds_age(Buffer *holds, const Queue *queues, unsigned queue) {
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        Hold *hold = &holds_in(holds)[i];
        if (hold->queue == queue) {
            hold->age = age_below(hold->age + 1U, queues[queue].limit);
            hold->other_age = age_below(hold->other_age + 1U, queues[queue].limit);
        }
    }
    drop_finished(holds);
}

// ---- Facts

static bool has_fact(const Hold *hold) {
    return hold->other_age > hold->age;
}

static bool is_about(const Code *code, const Hold *hold, Fact fact) {
    return has_fact(hold) && code_steps(code)[hold->fact.step].word == code_steps(code)[fact.step].word;
}

static uint8_t age_unless(const Code *code, const Hold *hold, Fact fact) {
    return is_about(code, hold, fact) && hold->fact.is_true == fact.is_true ? hold->other_age : hold->age;
}

void holds_assume(Buffer *holds, const Code *code, Fact fact) {
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        Hold *hold = &holds_in(holds)[i];
        // A fact that tells two ages apart is worth more than the latest.
        if (has_fact(hold) && hold->other_age != FINISHED && !is_about(code, hold, fact))
            continue;
        hold->age = age_unless(code, hold, (Fact){fact.step, !fact.is_true});
        hold->other_age = FINISHED;
        hold->fact = fact;
    }
    drop_finished(holds);
}

void holds_forget(Buffer *holds, const Code *code, Access written) {
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        Hold *hold = &holds_in(holds)[i];
        const Step *step = &code_steps(code)[hold->fact.step];
        for (unsigned k = 0; has_fact(hold) && k < step->access_count; k++) {
            Access access = code_accesses(code)[step->first_access + k];
            if (access.role == ROLE_READ && accesses_overlap(access, written))
                hold->other_age = hold->age;
        }
    }
}

// ---- Where paths meet

// The younger of two, with its fact as far as that is true of both. Its ages only ever fall, which bounds the dataflow.
static Hold join(const Code *code, const Hold *old, const Hold *hold) {
    Hold joined = hold->age < old->age ? *hold : *old;
    uint8_t other_age = age_unless(code, hold->age < old->age ? old : hold, joined.fact);
    if (other_age < joined.other_age)
        joined.other_age = other_age;
    return joined;
}

bool holds_join(Buffer *joined, const Code *code, const Hold *old, uint32_t old_count, const Buffer *holds) {
    uint32_t at = 0;
    bool is_more = false;
    joined->size = 0;
    for (uint32_t i = 0; i < holds_count(holds); i++) {
        Hold hold = holds_in(holds)[i];
        while (at < old_count && key_of(&old[at]) < key_of(&hold))
            buffer_add(joined, &old[at++], sizeof hold);
        const Hold *twin = at < old_count && key_of(&old[at]) == key_of(&hold) ? &old[at++] : NULL;
        if (twin)
            hold = join(code, twin, &hold);
        is_more |= !twin || hold.age != twin->age || hold.other_age != twin->other_age;
        buffer_add(joined, &hold, sizeof hold);
    }
    if (at < old_count)
        buffer_add(joined, &old[at], (old_count - at) * sizeof(Hold));
    return is_more;
}
