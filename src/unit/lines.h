// The source line of each instruction, which -g keeps for a DWARF line table.
#ifndef TIDEASM_UNIT_LINES_H
#define TIDEASM_UNIT_LINES_H

#include "unit/unit.h"

typedef struct LineRow {
    Section *section;
    Source *source; // or NULL
    uint32_t statement_line;
    uint32_t line;   // later, if a comment of several lines leads the statement
    uint32_t offset; // before the gaps have their sizes
} LineRow;

// Notes the line of the instruction that is next added to the current section.
void lines_add(Unit *unit);

#endif
