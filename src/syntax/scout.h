// Scouts: threads that assemble ahead in a long source, from its end backwards, until they meet the reader.
//
// They keep only lines that nothing but their text and the target decides, and the reader never waits for them. So the
// output is the same however far they get.
#ifndef TIDEASM_SYNTAX_SCOUT_H
#define TIDEASM_SYNTAX_SCOUT_H

#include "unit/unit.h"

// Sends out up to `count`, if the source is long enough to repay them. It does nothing if the system refuses.
void scouts_start(Unit *unit, Source *source, unsigned count);

// Whether the frame reads the text that they are in.
bool scouts_cover(const Unit *unit, const Frame *frame);

// For when the frame's next line is at or after `unit->scouted`: takes over what has been assembled from there on, if
// anything, and moves both on. False if the reader must see to that line itself.
bool scouts_take(Unit *unit, Frame *frame);

// How many could run beside the caller.
unsigned scouts_room(void);

#endif
