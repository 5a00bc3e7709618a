// A view of an AMDGPU object or code object in memory. It allocates nothing, and points into the file's bytes.
//
// view_open checks every offset, size and index once, so the other functions cannot fail on what it accepts.
// Only the offsets of relocations in a compressed section are left unchecked.
#ifndef TIDEASM_OBJECT_VIEW_H
#define TIDEASM_OBJECT_VIEW_H

#include <stddef.h>

#include "base/elf.h"
#include "isa/target.h"

typedef struct View {
    const uint8_t *bytes;
    size_t size;
    bool is_linked; // a code object: symbols and relocations have addresses, not offsets into sections
    uint8_t os_abi, abi_version;
    uint32_t flags;
    const Processor *processor; // NULL if the header names none that is known
    const uint8_t *section_headers;
    uint32_t section_count, names_index;
    char problem[200];
} View;

typedef enum ViewTable { VIEW_NO_TABLE, VIEW_SYMBOLS, VIEW_RELOCATIONS } ViewTable;

typedef struct ViewSection {
    const char *name;
    const uint8_t *bytes; // NULL if the file holds none, as for .bss
    uint32_t type, link, info;
    uint64_t flags, address, size, alignment, entry_size;
    ViewTable table;
    size_t count; // of the table's entries
} ViewSection;

typedef struct ViewRelocation {
    uint64_t offset;
    uint32_t type, symbol; // an index into the table that the section links to
    bool has_addend;       // or else it lies in the bytes that are relocated
    int64_t addend;
} ViewRelocation;

// False if the file is damaged or foreign. `problem` then says so, in words that can follow the file's name.
bool view_open(View *view, const uint8_t *bytes, size_t size);

ViewSection view_section(const View *view, uint32_t index);
ElfSymbol view_symbol(const View *view, const ViewSection *table, size_t index);
ViewRelocation view_relocation(const ViewSection *table, size_t index);

#endif
