// The sets of warnings that .nowarn turns off. A place holds the number of its set, so that a warning which comes at
// the end of the unit obeys the regions that were open at its line. Set 0 is empty.
#ifndef TIDEASM_DIAG_MUTING_H
#define TIDEASM_DIAG_MUTING_H

#include "unit/unit.h"

// A bit for each warning, by its index.
static inline uint64_t muting_bits(const Unit *unit, uint32_t muting) {
    return muting ? ((const uint64_t *)(const void *)unit->mutings.data)[muting - 1] : 0;
}

// The number of the set that has these bits.
uint32_t muting_of(Unit *unit, uint64_t bits);

#endif
