// The reader: it takes the innermost frame's text line by line, with the arguments in scope substituted.
#ifndef TIDEASM_EXPAND_READER_H
#define TIDEASM_EXPAND_READER_H

#include "expand/statement.h"

// Gives the innermost frame a text that ends in a NUL, and that outlives the frame.
void reader_open(Unit *unit, const char *text, size_t size, uint32_t line);

// Limits reading to the whole lines between two offsets, the first of which is `lines` below the text's first.
void reader_select(Unit *unit, size_t from, size_t to, uint32_t lines);

// Assembles statements until the text ends, the unit stops, or one is for the driver.
Outcome reader_run(Unit *unit);

// Makes the next line the current statement, without assembling it. Its first word becomes the frame's `callee`.
void reader_take(Unit *unit);

// Takes the next line, a directive, and tells whether its operands come to other than 0.
bool reader_test(Unit *unit);

// Takes lines up to a structural one with one of these bits, and returns where that began; NULL at the end.
const char *reader_skim(Unit *unit, unsigned blocks);

// The same for a line that starts with the word `closer`, with nothing before it substituted or taken for a comment.
const char *reader_skim_raw(Unit *unit, const char *closer);

// Replaces the operands of the current statement.
void reader_restate(Unit *unit, const char *operands, size_t size);

#endif
