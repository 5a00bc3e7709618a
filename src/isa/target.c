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

static void set_if_supported(Setting *setting, bool on) {
    if (*setting != SETTING_UNSUPPORTED)
        *setting = on ? SETTING_ON : SETTING_OFF;
}

enum { WAVE32, WAVE64, XNACK, SRAMECC, TRUE16, CUMODE, TGSPLIT, ATTRIBUTE_COUNT };
static const char *const attributes[] = {
    [WAVE32] = "wavefrontsize32", [WAVE64] = "wavefrontsize64", [XNACK] = "xnack",     [SRAMECC] = "sramecc",
    [TRUE16] = "real-true16",     [CUMODE] = "cumode",          [TGSPLIT] = "tgsplit",
};

const char *target_attribute(unsigned index) {
    return index < ATTRIBUTE_COUNT ? attributes[index] : NULL;
}

bool target_set(Target *target, const char *feature, bool on) {
    unsigned attribute = 0;
    while (attribute < ATTRIBUTE_COUNT && strcmp(attributes[attribute], feature) != 0)
        attribute++;
    switch (attribute) {
    case WAVE32: target->wave32_asked = on ? SETTING_ON : SETTING_OFF; break;
    case WAVE64: target->wave64_asked = on; break;
    case XNACK: set_if_supported(&target->xnack, on); break;
    case SRAMECC: set_if_supported(&target->sramecc, on); break;
    case TRUE16: target->true16 = on && target_has(target, FEATURE_TRUE16); break;
    case CUMODE: target->cumode = on; break;
    case TGSPLIT: target->tgsplit = on; break;
    default: return false;
    }
    if (attribute == WAVE32 || attribute == WAVE64)
        set_wave_size(target);
    select_forms(target);
    return true;
}

bool target_has_named(const Target *target, const char *feature) {
    for (unsigned i = 0; i < FEATURE_COUNT; i++) {
        if (strcmp(isa_string(isa_feature_names[i]), feature) == 0)
            return target_has(target, (Feature)i);
    }
    return false;
}
