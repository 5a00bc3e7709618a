#include "isa/target.h"

#include <string.h>

#include "isa/tables.h"

const Processor *target_processor(unsigned index) {
    return index < isa_processors_count ? &isa_processors[index] : NULL;
}

static void select_forms(Target *target) {
    target->selector = UINT64_C(1) << target->processor->isa | (target->wave_size == 32 ? MODE_WAVE32 : MODE_WAVE64) |
                       (target->true16 ? MODE_TRUE16 : MODE_FAKE16);
}

bool target_init(Target *target, const char *name) {
    for (const Processor *p = isa_processors; p < isa_processors + isa_processors_count; p++) {
        if (strcmp(p->name, name) != 0)
            continue;
        *target = (Target){.processor = p, .isa = &isa_sets[p->isa]};
        target->wave_size = target_has(target, FEATURE_WAVE32) ? 32 : 64;
        target->xnack = target_has(target, FEATURE_XNACK) ? SETTING_ANY : SETTING_UNSUPPORTED;
        target->sramecc = target_has(target, FEATURE_SRAMECC) ? SETTING_ANY : SETTING_UNSUPPORTED;
        target->true16 = target_has(target, FEATURE_TRUE16_ON);
        select_forms(target);
        return true;
    }
    return false;
}

// Without either feature a processor runs wave32 if it can. With both, as in llvm-mc, it does too, but a lane mask may
// have either width. A processor that runs wave32 alone has that feature unless it is turned off.
static void set_wave_size(Target *target) {
    bool wave32 = target->wave32_asked == SETTING_ON ||
                  (target->wave32_asked != SETTING_OFF && target_has(target, FEATURE_WAVE32_ONLY));
    if (target_has(target, FEATURE_WAVE32)) {
        target->wave_size = target->wave64_asked && !wave32 ? 64 : 32;
        target->either_mask = target->wave64_asked && wave32;
    }
}

static void set_wave64(Target *target, bool on) {
    target->wave64_asked = on;
    set_wave_size(target);
}

static void set_wave32(Target *target, bool on) {
    target->wave32_asked = on ? SETTING_ON : SETTING_OFF;
    set_wave_size(target);
}

static void set_if_supported(Setting *setting, bool on) {
    if (*setting != SETTING_UNSUPPORTED)
        *setting = on ? SETTING_ON : SETTING_OFF;
}

static void set_xnack(Target *target, bool on) {
    set_if_supported(&target->xnack, on);
}

static void set_sramecc(Target *target, bool on) {
    set_if_supported(&target->sramecc, on);
}

static void set_true16(Target *target, bool on) {
    target->true16 = on && target_has(target, FEATURE_TRUE16);
}

static void set_cumode(Target *target, bool on) {
    target->cumode = on;
}

static void set_tgsplit(Target *target, bool on) {
    target->tgsplit = on;
}

static const struct {
    const char *name;
    void (*set)(Target *, bool on);
} attributes[] = {
    {"wavefrontsize32", set_wave32}, {"wavefrontsize64", set_wave64}, {"xnack", set_xnack},
    {"sramecc", set_sramecc},        {"real-true16", set_true16},     {"cumode", set_cumode},
    {"tgsplit", set_tgsplit},
};

const char *target_attribute(unsigned index) {
    return index < sizeof attributes / sizeof *attributes ? attributes[index].name : NULL;
}

bool target_set(Target *target, const char *feature, bool on) {
    for (unsigned i = 0; target_attribute(i); i++) {
        if (strcmp(attributes[i].name, feature) == 0) {
            attributes[i].set(target, on);
            select_forms(target);
            return true;
        }
    }
    return false;
}

bool target_has_named(const Target *target, const char *feature) {
    for (unsigned i = 0; i < FEATURE_COUNT; i++) {
        if (strcmp(isa_string(isa_feature_names[i]), feature) == 0)
            return target_has(target, (Feature)i);
    }
    return false;
}
