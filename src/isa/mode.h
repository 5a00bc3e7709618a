// The modes of a wave that change what its instructions mean: the banks of VGPRs, and the scheduling mode.
#ifndef TIDEASM_ISA_MODE_H
#define TIDEASM_ISA_MODE_H

#include "isa/semantics.h"

// The low 8 bits of a mode are as s_set_vgpr_msb has them, and the two of the scheduling mode follow.
enum {
    BANK_BITS = 0xff,
    SCHEDULING_SHIFT = 8,
    SCHEDULING_BITS = 3 << SCHEDULING_SHIFT,
    EXPERT = 2 << SCHEDULING_SHIFT
};

// The hardware register MODE has the destination's bank first, and s_set_vgpr_msb has it last.
enum { MODE_BANKS_SHIFT = 12 };

static inline unsigned banks_in(uint64_t hwreg) {
    unsigned banks = hwreg >> MODE_BANKS_SHIFT & BANK_BITS;
    return (banks >> 2 | banks << 6) & BANK_BITS;
}

static inline uint32_t banks_as_hwreg(unsigned banks) {
    return ((banks << 2 | banks >> 6) & BANK_BITS) << MODE_BANKS_SHIFT;
}

// The bits that may be 0, and those that may be 1.
typedef struct Mode {
    uint16_t zeros, ones;
} Mode;

static inline Mode mode_known(unsigned mask, unsigned value) {
    return (Mode){(uint16_t)(mask & ~value), (uint16_t)(mask & value)};
}

static inline unsigned mode_bits(Mode mode) {
    return mode.zeros | mode.ones;
}

// The bits that an instruction sets.
Mode mode_setting(const Target *target, const Form *form, const uint32_t *words);

// The mode in which the next instruction runs.
Mode mode_after(const Target *target, const Form *form, const uint32_t *words, Mode mode);

#endif
