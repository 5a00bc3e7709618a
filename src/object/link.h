// Code objects: what ld.lld -shared makes of a relocatable object.
#ifndef TIDEASM_OBJECT_LINK_H
#define TIDEASM_OBJECT_LINK_H

#include "object/elf.h"

// Lays out a unit that finished without errors as a code object, in a zeroed Object. What cannot be linked is
// reported to the unit, and then the result is false. Unless it `may_import`, so is a use of an undefined symbol.
bool link_build(Object *object, Unit *unit, OsAbi os, bool may_import);

#endif
