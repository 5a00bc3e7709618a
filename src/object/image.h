// An ELF file in the making: the records that objects and code objects share, and their bytes.
#ifndef TIDEASM_OBJECT_IMAGE_H
#define TIDEASM_OBJECT_IMAGE_H

#include "object/object.h"

typedef struct ElfSection {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, address, size, alignment, entry_size;
    uint64_t offset; // in the file; 0 leaves the choice to image_write
    char *data;
} ElfSection;

typedef struct ElfSegment {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size, alignment;
} ElfSegment;

ElfHeader image_header(const Unit *unit, OsAbi os);

typedef struct ElfFile {
    uint16_t type;
    ElfHeader header;
    // In the order of their offsets. The first is the null section, and the last is left to image_write, for their
    // names.
    ElfSection *sections;
    const ElfSegment *segments;
    uint32_t section_count, segment_count;
} ElfFile;

// An empty buffer that lives as long as the object.
Buffer *image_table(Object *object, Unit *unit);

void image_add_symbol(Buffer *symbols, Buffer *strings, const ElfSymbol *symbol);
void image_add_relocation(Buffer *relocations, uint64_t offset, uint32_t type, uint32_t symbol, int64_t addend);
// Makes the section at `index` the symbol table, and the one after it the table of their names.
void image_set_symbols(ElfSection *sections, uint32_t index, const Buffer *symbols, const Buffer *strings,
                       uint32_t first_global);

// Gives the object its pieces. The sections' data stay where they lie.
void image_write(Object *object, Unit *unit, const ElfFile *file);

// What the relocatable object has, which is also what the linker reads.

// Sets the index of each section, and returns the next free one.
uint32_t elf_number_sections(Unit *unit);
ElfSection elf_section(const Section *section);
// False for a symbol that the object leaves out. It needs the indexes of the sections.
bool elf_describe(Unit *unit, Symbol *symbol, ElfSymbol *elf);
// The symbol table, of ElfSymbol, with the local ones first. It sets the index of each, and needs those of the
// sections.
const Buffer *elf_symbols(Object *object, Unit *unit);

static inline uint64_t image_align(uint64_t offset, uint64_t alignment) {
    return alignment > 1 ? (offset + alignment - 1) / alignment * alignment : offset;
}

#endif
