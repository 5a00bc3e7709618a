// The text primitives of macros: splitting a call into arguments, and putting them into a body.
#ifndef TIDEASM_SYNTAX_MACRO_H
#define TIDEASM_SYNTAX_MACRO_H

#include "syntax/scan.h"
#include "unit/unit.h"

// Adds one argument to `out`, and stops at the comma or the blank after it. As in llvm-mc, blanks beside an operator
// or inside parentheses do not end it, and strings lose their quotes.
bool macro_read_argument(Unit *unit, Scanner *s, Buffer *out);

// Reads the arguments of a call, and enters a frame that holds them.
bool macro_enter(Unit *unit, Scanner *s, const Signature *signature);

// Adds the text to `out`, with each \name, \@ and \() of the scope replaced. False if that passes a limit.
bool macro_substitute(Unit *unit, Buffer *out, const Frame *scope, const char *at, const char *end);

#endif
