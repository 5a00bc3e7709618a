// ELF64 objects for AMD GPUs.
#ifndef TIDEASM_OBJECT_ELF_H
#define TIDEASM_OBJECT_ELF_H

#include "base/file.h"
#include "unit/unit.h"

enum { SHT_PROGBITS = 1, SHT_SYMTAB = 2, SHT_STRTAB = 3, SHT_RELA = 4 };
enum { SHF_ALLOC = 0x2, SHF_EXECINSTR = 0x4, SHF_INFO_LINK = 0x40 };
enum { R_AMDGPU_ABS64 = 3, R_AMDGPU_REL32 = 4, R_AMDGPU_REL64 = 5, R_AMDGPU_ABS32 = 6, R_AMDGPU_REL16 = 14 };

typedef enum OsAbi { OSABI_NONE = 0, OSABI_HSA = 64, OSABI_PAL = 65, OSABI_MESA = 66 } OsAbi;

// The parts of an object that are made for it. It must be freed even if the heap unwinds.
typedef struct Object {
    Buffer header, strings, symbols, relocations, first_headers, section_headers;
    Buffer pieces; // of Piece: the whole file in order, with each section's bytes left where they lie
    uint64_t size;
    uint32_t section_count, symbol_count;
} Object;

// Lays out a unit that finished without errors as a relocatable object, in a zeroed Object.
void elf_build(Object *object, Unit *unit, OsAbi os);
void elf_free(Object *object);

#endif
