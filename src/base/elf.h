// ELF's numbers and its symbols, for the writers and the reader alike.
#ifndef TIDEASM_BASE_ELF_H
#define TIDEASM_BASE_ELF_H

#include <stdint.h>

enum { ELF_HEADER_SIZE = 64, ELF_SEGMENT_SIZE = 56, ELF_SECTION_SIZE = 64, ELF_SYMBOL_SIZE = 24 };
enum { ELF_RELOCATION_SIZE = 24, ELF_REL_SIZE = 16 }; // with an addend, and without

enum { ET_REL = 1, ET_DYN = 3, EM_AMDGPU = 224 };
enum { SHT_NULL = 0, SHT_PROGBITS = 1, SHT_SYMTAB = 2, SHT_STRTAB = 3, SHT_RELA = 4, SHT_HASH = 5, SHT_DYNAMIC = 6 };
enum { SHT_NOTE = 7, SHT_NOBITS = 8, SHT_REL = 9, SHT_DYNSYM = 11, SHT_GROUP = 17, SHT_GNU_HASH = 0x6ffffff6 };
enum { SHT_INIT_ARRAY = 14, SHT_FINI_ARRAY = 15, SHT_PREINIT_ARRAY = 16, SHT_LLVM_ADDRSIG = 0x6fff4c03 };
enum { GRP_COMDAT = 1 };
enum { SHF_WRITE = 0x1, SHF_ALLOC = 0x2, SHF_EXECINSTR = 0x4, SHF_MERGE = 0x10, SHF_STRINGS = 0x20 };
enum { SHF_INFO_LINK = 0x40, SHF_LINK_ORDER = 0x80, SHF_GROUP = 0x200, SHF_TLS = 0x400, SHF_GNU_RETAIN = 0x200000 };
enum { SHF_COMPRESSED = 0x800 };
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

typedef struct ElfSymbol {
    const char *name; // NULL or empty for none
    uint8_t binding, type, visibility;
    uint32_t section; // an index, or from SHN_LORESERVE on a code such as SHN_ABS
    uint64_t value, size;
} ElfSymbol;

#endif
