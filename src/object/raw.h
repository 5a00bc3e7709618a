// Raw code: the bytes of .text, with no ELF around them.
#ifndef TIDEASM_OBJECT_RAW_H
#define TIDEASM_OBJECT_RAW_H

#include "unit/unit.h"

// Reports what of a finished unit's code those bytes would lack.
void raw_check(Unit *unit);

#endif
