// ELF64 objects for AMD GPUs.
#ifndef TIDEASM_OBJECT_ELF_H
#define TIDEASM_OBJECT_ELF_H

#include "base/file.h"
#include "unit/unit.h"

enum { SHT_PROGBITS = 1, SHT_SYMTAB = 2, SHT_STRTAB = 3, SHT_RELA = 4, SHT_NOTE = 7, SHT_NOBITS = 8 };
enum { SHT_DYNSYM = 11, SHT_GROUP = 17 };
enum { SHF_WRITE = 0x1, SHF_ALLOC = 0x2, SHF_EXECINSTR = 0x4, SHF_MERGE = 0x10, SHF_STRINGS = 0x20 };
enum { SHF_INFO_LINK = 0x40, SHF_LINK_ORDER = 0x80, SHF_GROUP = 0x200, SHF_TLS = 0x400, SHF_GNU_RETAIN = 0x200000 };
#define SHF_EXCLUDE UINT64_C(0x80000000)
enum { SHN_UNDEF = 0, SHN_LORESERVE = 0xff00, SHN_AMDGPU_LDS = 0xff00, SHN_ABS = 0xfff1, SHN_COMMON = 0xfff2 };
enum { STT_NOTYPE = 0, STT_OBJECT = 1, STT_FUNC = 2, STT_SECTION = 3, STT_FILE = 4, STT_TLS = 6, STT_GNU_IFUNC = 10 };
enum { STB_LOCAL = 0, STB_GLOBAL = 1, STB_WEAK = 2, STB_GNU_UNIQUE = 10 };
enum { STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED };
enum {
    R_AMDGPU_NONE = 0,
    R_AMDGPU_ABS32_LO = 1,
    R_AMDGPU_ABS32_HI = 2,
    R_AMDGPU_ABS64 = 3,
    R_AMDGPU_REL32 = 4,
    R_AMDGPU_REL64 = 5
};
enum { R_AMDGPU_ABS32 = 6, R_AMDGPU_GOTPCREL = 7, R_AMDGPU_GOTPCREL32_LO = 8, R_AMDGPU_GOTPCREL32_HI = 9 };
enum { R_AMDGPU_REL32_LO = 10, R_AMDGPU_REL32_HI = 11, R_AMDGPU_RELATIVE64 = 13, R_AMDGPU_REL16 = 14 };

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
