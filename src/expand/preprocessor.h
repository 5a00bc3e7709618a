// Lines that start with #. They are comments, but the C preprocessor may have left them, or have been meant to run.
#ifndef TIDEASM_EXPAND_PREPROCESSOR_H
#define TIDEASM_EXPAND_PREPROCESSOR_H

#include "base/scan.h"
#include "expand/expansion.h"

// Takes note of a line marker at the cursor, or reports a directive for the preprocessor. The cursor stays.
void preprocessor_read_line(Unit *unit, const Scanner *s);

#endif
