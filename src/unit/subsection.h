// Subsections: the numbered parts of a section, which follow its own bytes in the order of their numbers.
//
// Each is a Section that is not among the unit's, and whose offsets count from its own start. As that is not known yet,
// each alignment and .org in it opens a gap. subsections_join moves all that it holds into its section.
#ifndef TIDEASM_UNIT_SUBSECTION_H
#define TIDEASM_UNIT_SUBSECTION_H

#include "unit/unit.h"

// Finds or makes that subsection of a section, or of the one that a subsection belongs to. 0 is the section itself.
Section *subsection_get(Unit *unit, Section *section, uint32_t number);

// Call it once, after the last statement and before gaps_close.
void subsections_join(Unit *unit);

#endif
