// A bound on what a kernel of a source reaches, from what the unit noted as it assembled. It costs far less than
// reach.h, which decodes every instruction.
#ifndef TIDEASM_CHECK_BOUND_H
#define TIDEASM_CHECK_BOUND_H

#include "unit/unit.h"

// It starts zeroed but for `target`.
typedef struct Bounder {
    const Target *target;
    uint8_t flags[1 << 12]; // of the scalar words met so far, by the bits that hold their opcodes
} Bounder;

// The registers that the code from `entry` to `end` names, at most. False if control may leave that code, or if it may
// choose other banks of VGPRs.
bool bound_kernel(Bounder *bounder, const Section *section, uint64_t entry, uint64_t end, Extent *extent);

enum { PRELOAD_PROLOGUE_SIZE = 256 };

// Whether a kernel can do without so many bytes at its start: only scalar instructions run there, and they end in
// padding or a jump.
bool bound_is_prologue(const Target *target, const uint8_t *bytes);

#endif
