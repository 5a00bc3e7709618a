// What a unit is written as: an ELF64 object, a code object, or raw code.
#ifndef TIDEASM_OBJECT_OBJECT_H
#define TIDEASM_OBJECT_OBJECT_H

#include "base/elf.h"
#include "base/file.h"
#include "unit/unit.h"

typedef enum OsAbi { OSABI_NONE = 0, OSABI_HSA = 64, OSABI_PAL = 65, OSABI_MESA = 66 } OsAbi;

// What a file says of its target.
typedef struct ElfHeader {
    uint8_t os, abi_version;
    uint32_t flags;
} ElfHeader;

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

typedef struct LinkOptions {
    bool may_import;   // undefined symbols are left to the loader, and else a use of one is an error
    unsigned build_id; // its size, of up to 20 bytes; or 0 for none
} LinkOptions;

// A relocatable object in memory, which must outlast the code object.
typedef struct LinkFile {
    const char *name;
    Piece bytes;
    Piece sites;  // as elf_relocation_sites gives them, if it was made from a source; or else empty
    bool is_lazy; // as a member of an archive, it is linked only if it defines a symbol that another needs
} LinkFile;

// Lays out a unit as a code object, which is what ld.lld -shared makes of its relocatable one. What cannot be linked
// is reported to the unit, and then the result is false.
bool link_unit(Object *object, Unit *unit, OsAbi os, LinkOptions options);
// The same for files. The unit only gives memory and takes the errors. It gives the code object's header and its
// processor, or NULL.
const Processor *link_files(Object *object, Unit *unit, const LinkFile *given, size_t count, LinkOptions options,
                            ElfHeader *header);

// Adds "LINE PATH" and a NUL for each relocation of a loaded section, in the order of the object.
void elf_relocation_sites(const Unit *unit, Buffer *sites);

// Raw code is the bytes of .text alone. This reports what of a finished unit's code they would lack.
void raw_check(Unit *unit);

#endif
