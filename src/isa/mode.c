#include "isa/mode.h"

#include "isa/field.h"

enum { HWREG_MODE = 1, HWREG_SCHED_MODE = 26 };

Mode mode_setting(const Target *target, const Form *form, const uint32_t *words) {
    unsigned immediate = words[0] & UINT16_MAX;
    if (form_is(form, TRAIT_VGPR_MSB))
        return mode_known(BANK_BITS, immediate);
    if (!form_is(form, TRAIT_SETREG))
        return (Mode){0};
    unsigned id = immediate & 63, offset = immediate >> 6 & 31;
    uint64_t field = low_bits((immediate >> 11) + 1) << offset;
    uint64_t value = (uint64_t)words[1] << offset;
    bool has_value = form_shape(form)->format == FORMAT_SOPK_IMM32;
    Mode setting = {0};
    if (id == HWREG_SCHED_MODE)
        setting = mode_known(field << SCHEDULING_SHIFT & SCHEDULING_BITS, (unsigned)value << SCHEDULING_SHIFT);
    else if (id == HWREG_MODE && has_value && target_has(target, FEATURE_SETREG_SETS_BANKS))
        setting = mode_known(BANK_BITS, banks_in(words[1]));
    else if (id == HWREG_MODE && target_has(target, FEATURE_VGPR_BANKS))
        setting = mode_known(banks_in(field), banks_in(value));
    return has_value ? setting : (Mode){(uint16_t)mode_bits(setting), (uint16_t)mode_bits(setting)};
}

Mode mode_after(const Target *target, const Form *form, const uint32_t *words, Mode mode) {
    Mode setting = mode_setting(target, form, words);
    // Functions are called and return with the banks at 0. Nothing says what one does that is called otherwise.
    if (form_flow(form) == FLOW_CALL && mode.ones & BANK_BITS)
        setting = (Mode){BANK_BITS, BANK_BITS};
    unsigned kept = ~mode_bits(setting);
    return (Mode){(uint16_t)((mode.zeros & kept) | setting.zeros), (uint16_t)((mode.ones & kept) | setting.ones)};
}
