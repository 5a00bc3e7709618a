// Reading the terms of the ISA description: words that mean something in one operand or modifier alone.
#ifndef TIDEASM_SYNTAX_TERM_H
#define TIDEASM_SYNTAX_TERM_H

#include "syntax/operand.h"

// Steps over a word, which may start with a digit, and gives its value. False if it is no term of the group.
bool term_accept(const Target *target, Scanner *s, Group group, int64_t *value);

// Steps over a term of the group. Anything else is an error, which lists the terms or gives the nearest. NULL after an
// error.
const Term *term_require(struct Unit *unit, Scanner *s, Group group);

// A term of the group, or else a number from 0 to `most`. `what` names it in the error, and `named` tells which it was.
bool term_or_number(struct Unit *unit, Scanner *s, Group group, const char *what, int64_t most, int64_t *value,
                    bool *named);

#endif
