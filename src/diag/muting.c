#include "diag/muting.h"

enum { RECENT = 64 }; // so many sets are searched for an equal one; a source has far fewer

uint32_t muting_of(Unit *unit, uint64_t bits) {
    if (!bits)
        return 0;
    uint32_t count = (uint32_t)(unit->mutings.size / sizeof bits);
    for (uint32_t muting = count; muting && count - muting < RECENT; muting--) {
        if (muting_bits(unit, muting) == bits)
            return muting;
    }
    buffer_add(&unit->mutings, &bits, sizeof bits);
    return count + 1;
}
