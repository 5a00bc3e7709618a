// Numeric labels: `1:` may stand many times; `1b` is the last one so far, and `1f` the next.
#ifndef TIDEASM_SYNTAX_LABEL_H
#define TIDEASM_SYNTAX_LABEL_H

#include "base/scan.h"
#include "unit/unit.h"

// If a number and a colon are at the cursor, reads them and places the label.
bool label_accept(Unit *unit, Scanner *s);

bool label_is_reference(const char *at);

// Reads such a reference.
bool label_refer(Unit *unit, Scanner *s, Value *value);

// Reports the references to a next label that never came. Call it before unit_finish.
void label_finish(Unit *unit);

#endif
