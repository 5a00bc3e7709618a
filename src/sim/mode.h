// What MODE and the hardware's rules make of an operation on floats. A row's expression is the host's IEEE arithmetic,
// to the nearest even. That is the answer too, unless MODE is unusual or a number is tiny or a NaN.
#ifndef TIDEASM_SIM_MODE_H
#define TIDEASM_SIM_MODE_H

#include "sim/operation.h"

// The bits of k that come from MODE.
static inline uint32_t mode_bits(uint32_t mode) {
    return (mode & (15 << MODE_DENORMALS_32 | MODE_DX10_CLAMP | MODE_IEEE)) << K_MODE_SHIFT | (mode & K_SATURATES);
}

// The bits of k that come from the target.
uint32_t mode_target_bits(const Target *target);

// The bits of MODE under which an operation's expression is not its answer, even for ordinary numbers.
uint32_t mode_unusual_bits(const Operation *operation);

// The result for one set of sources. The host's rounding mode changes only within this call and the next, which cannot
// fail or call back.
uint64_t mode_apply(const Operation *operation, const uint64_t sources[3], uint32_t k, uint32_t mode);

// Corrects the lanes of `exec` in a result of the operation's `all`, which has returned `edges`.
void mode_correct(const Operation *operation, Lanes *result, const Lanes *const sources[3], uint32_t k, uint32_t mode,
                  uint64_t exec, unsigned edges);

// Whether omod has an effect. If so, it also flushes a tiny result, as MODE does without these bits.
bool mode_heeds_omod(const Operation *operation, uint32_t k);
enum { MODE_KEEPS_RESULTS = 2 << MODE_DENORMALS_32 | 2 << MODE_DENORMALS_16_64 };

// Applies omod, then clamp, to results that have been rounded to their format.
void mode_modify(const Operation *operation, Lanes *result, unsigned lanes, unsigned omod, bool clamps, uint32_t k,
                 uint32_t mode);

#endif
