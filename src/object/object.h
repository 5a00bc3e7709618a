// What a unit is written as: an ELF64 object, a code object, or raw code.
#ifndef TIDEASM_OBJECT_OBJECT_H
#define TIDEASM_OBJECT_OBJECT_H

#include "base/elf.h"
#include "base/file.h"
#include "unit/unit.h"

typedef enum OsAbi { OSABI_NONE = 0, OSABI_HSA = 64, OSABI_PAL = 65, OSABI_MESA = 66 } OsAbi;

// The parts of an object that are made for it. It must be freed before its unit, even if the heap unwinds.
typedef struct Object {
    struct Table *tables;
    Buffer pieces; // of Piece: the whole file in order, with each section's bytes left where they lie
    uint64_t size;
} Object;

// Stops a unit that has more sections than an object can number.
void elf_check_section_count(Unit *unit);
// Lays out a unit that finished without errors as a relocatable object, in a zeroed Object.
void elf_build(Object *object, Unit *unit, OsAbi os);
// The same as a code object, which is what ld.lld -shared makes of that. What cannot be linked is reported to the
// unit, and then the result is false. Unless it `may_import`, so is a use of an undefined symbol.
bool link_build(Object *object, Unit *unit, OsAbi os, bool may_import);
void elf_free(Object *object);

// Raw code is the bytes of .text alone. This reports what of a finished unit's code they would lack.
void raw_check(Unit *unit);

#endif
