// -addresses: a comment after each instruction of a listing, with its offset and its distance from a symbol.
#ifndef TIDEASM_SYNTAX_ADDRESSES_H
#define TIDEASM_SYNTAX_ADDRESSES_H

#include "unit/unit.h"

// Notes that the listing's last line, which begins at `start`, is the statement that comes next in the section.
void addresses_note(Unit *unit, size_t start);

// Adds the comments. Padding may move instructions until the unit is finished, so call it after that.
void addresses_write(Unit *unit);

// Gives the listing's last line, which begins at `start`, an offset in code that has no symbols.
void addresses_add_plain(Unit *unit, size_t start, uint64_t offset);

#endif
