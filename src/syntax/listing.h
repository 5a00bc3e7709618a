// The listing: the source with all macros and Lua expanded, as llvm-mc prints it.
#ifndef TIDEASM_SYNTAX_LISTING_H
#define TIDEASM_SYNTAX_LISTING_H

#include "isa/mode.h"
#include "unit/unit.h"

extern const Lister listing_lister;

// Starts a comment after a statement that begins at `start`, past its tab.
void listing_open_comment(Buffer *out, size_t start);

// Lists a decoded instruction with the banks that its VGPRs lie in, and updates the mode for the one after it.
void listing_decoded(Unit *unit, const Inst *inst, Mode *mode);

#endif
