// ELF64 objects for AMD GPUs.
#ifndef TIDEASM_OBJECT_ELF_H
#define TIDEASM_OBJECT_ELF_H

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
void elf_free(Object *object);

#endif
