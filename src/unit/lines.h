// The source line of each instruction and label, which -g keeps for DWARF.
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

typedef struct LineLabel {
    const Symbol *symbol;
    Source *source; // or NULL
    uint32_t line;
} LineLabel;

// Notes the line of a label that has just been placed.
void lines_add_label(Unit *unit, const Symbol *label);
// Notes the line of the instruction that is next added to the current section.
void lines_add(Unit *unit);

#endif
