// The temporal hints of gfx12. A term of GROUP_HINT has the field's bits, and above them the access that it is for.
#ifndef TIDEASM_ISA_CACHE_H
#define TIDEASM_ISA_CACHE_H

#include "isa/tables.h"

enum {
    HINT_BITS = 0x07,
    HINT_BYPASS = 0x08,
    HINT_LOAD = 0x10,
    HINT_STORE = 0x20,
    HINT_ATOMIC = 0x30,
    HINT_ACCESS = 0x30,
};

// The term for the hint in these words, or NULL if it means nothing to this kind of access.
const Term *cache_hint(const Target *target, const Shape *shape, const uint32_t *words);

#endif
