// Reads what an encoded instruction's options say.
#include "isa/field.h"

uint32_t shape_option_value(const Shape *shape, const uint32_t *words, OptionId id) {
    const Option *option = shape_option(shape, id);
    return option ? field_get(words, option->field) : 0;
}

bool isa_read_option(const Target *target, const Option *option, const uint32_t *words, Modifier *modifier) {
    int64_t held = (int64_t)field_get(words, option->field) - (option->flags & OPTION_PLUS_ONE ? 1 : 0);
    // Bits that this option cannot set belong to another.
    if (held && !(held & ~(int64_t)option->unusable) && !(option->flags & OPTION_ALWAYS))
        return false;
    held &= ~(int64_t)option->unusable;
    if (option->flags & OPTION_SIGNED)
        held = sign_extend((uint64_t)held, isa_fields[option->field].width);
    for (unsigned i = isa_keyword_starts[option->id]; i < isa_keyword_starts[option->id + 1]; i++) {
        const Keyword *keyword = &isa_keywords[i];
        if (!isa_selects(target, keyword->selector))
            continue;
        *modifier = (Modifier){.keyword = keyword, .value = held};
        if (!keyword->run_count)
            return true;
        const ValueRun *run = &isa_value_runs[keyword->first_run];
        for (const ValueRun *end = run + keyword->run_count; run < end; run++) {
            modifier->value = held - run->base + run->least;
            if (modifier->value >= run->least && modifier->value <= run->most)
                return true;
        }
    }
    return false;
}

unsigned slot_sized(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
#define LIST_SIZING(id, name) [id] = sizing_##name,
    static unsigned (*const sizings[])(const Target *, const Shape *, const Slot *,
                                       const uint32_t *) = {NULL, EACH_SIZING(LIST_SIZING)};
    return sizings[slot->sizing](target, shape, slot, words);
}

unsigned sizing_wave(const Target *target, const Shape *shape, const Slot *slot, const uint32_t *words) {
    (void)shape, (void)slot, (void)words;
    return target->wave_size / 32;
}
