// Code objects: what ld.lld -shared makes of a relocatable object.
#ifndef TIDEASM_OBJECT_LINK_H
#define TIDEASM_OBJECT_LINK_H

#include "object/elf.h"

// Lays out a unit that finished without errors as a code object, in a zeroed Object. What cannot be linked is
// reported to the unit, and then the result is false.
bool link_build(Object *object, Unit *unit, OsAbi os);

#endif
