// The listing: the source with all macros and Lua expanded, as llvm-mc prints it.
#ifndef TIDEASM_SYNTAX_LISTING_H
#define TIDEASM_SYNTAX_LISTING_H

#include "unit/unit.h"

extern const Lister listing_lister;

// As `inst` of a Lister.
size_t listing_inst(Unit *unit, const Inst *inst);

#endif
