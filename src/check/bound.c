#include "check/bound.h"

#include "check/code.h"
#include "isa/field.h"

enum { KNOWN = 1, BRANCHES = 2, STOPS = 4, FILLS = 8 };

// On every generation, an instruction that changes the flow is one word with these top four bits. A literal may look
// like one too, which at worst has a sound kernel decoded.
enum { SCALAR_PREFIX = 0xb };

static unsigned classify(const Target *target, const uint8_t *word) {
    Inst inst;
    if (!isa_decode(target, (const uint8_t[]){0, 0, word[2], word[3]}, 4, &inst))
        return KNOWN;
    unsigned sort = flow_goes_on(form_flow(inst.form)) ? KNOWN : KNOWN | STOPS;
    for (unsigned i = 0; i < inst.operand_count; i++)
        sort |= shape_slots(form_shape(inst.form))[i].accepts & CLASS_BRANCH ? BRANCHES : 0;
    const char *name = isa_mnemonic_name(inst.mnemonic);
    return strcmp(name, "s_nop") == 0 || strcmp(name, "s_code_end") == 0 ? sort | FILLS : sort;
}

static inline unsigned sort_of(Bounder *bounder, const uint8_t *word) {
    if (word[3] >> 4 != SCALAR_PREFIX)
        return 0;
    uint8_t *sort = &bounder->sorts[(word[3] & 15) << 8 | word[2]];
    return *sort ? *sort : (*sort = (uint8_t)classify(bounder->target, word));
}

static bool is_closed(Bounder *bounder, const uint8_t *bytes, int64_t words) {
    while (words && sort_of(bounder, bytes + 4 * (words - 1)) & FILLS)
        words--;
    for (int64_t i = 0; i < words; i++) {
        const uint8_t *word = bytes + 4 * i;
        if (sort_of(bounder, word) & BRANCHES &&
            (uint64_t)(i + 1 + (int16_t)(word[0] | word[1] << 8)) >= (uint64_t)words)
            return false;
    }
    return words && sort_of(bounder, bytes + 4 * (words - 1)) & STOPS;
}

bool bound_kernel(Bounder *bounder, const Section *section, uint64_t entry, uint64_t end, Extent *extent) {
    const Stretch *stretches = (const Stretch *)(const void *)section->stretches.data;
    size_t count = section->stretches.size / sizeof *stretches, low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uint64_t)stretches[middle].label->value.number <= entry)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || entry >= end || end > section->bytes.size)
        return false;
    *extent = (Extent){0};
    for (size_t i = low - 1; i < count && (uint64_t)stretches[i].label->value.number < end; i++)
        extent_widen(extent, stretches[i].extent);
    return is_closed(bounder, (const uint8_t *)section->bytes.data + entry, (int64_t)(end - entry) / 4);
}
