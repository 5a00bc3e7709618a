// The listing: the source with all macros and Lua expanded, as llvm-mc prints it.
#ifndef TIDEASM_SYNTAX_LISTING_H
#define TIDEASM_SYNTAX_LISTING_H

#include "unit/unit.h"

void listing_label(Unit *unit, const Symbol *symbol);
void listing_assignment(Unit *unit, const Name *name, Value value);
void listing_data(Unit *unit, Value value, unsigned size);
void listing_section(Unit *unit, const Section *section);
void listing_bytes(Unit *unit, const char *bytes, size_t size);
void listing_fill(Unit *unit, uint64_t count, uint64_t pattern, unsigned size);
void listing_align(Unit *unit, uint64_t alignment, Padding padding);

// Returns where in the listing the instruction's bytes are shown, or 0 if they are not.
size_t listing_inst(Unit *unit, const Inst *inst);

// Shows the bytes again at that place, after values that came late have filled fields of the instruction.
void listing_revise(Unit *unit, size_t offset, const Inst *inst);

#endif
