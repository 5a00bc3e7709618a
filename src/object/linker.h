// What the stages of the linker share. It follows ld.lld -shared, for the one object that a unit is.
#ifndef TIDEASM_OBJECT_LINKER_H
#define TIDEASM_OBJECT_LINKER_H

#include "object/image.h"

// The order of the sections in the file, which keeps those of one segment together.
typedef enum Rank {
    RANK_NOTE,
    RANK_LOADER_TABLE,
    RANK_READ_ONLY,
    RANK_UNWIND,
    RANK_CODE,
    RANK_WRITABLE_CODE,
    RANK_RELRO, // written by the loader, and read-only after that
    RANK_RELRO_ZEROS,
    RANK_DATA,
    RANK_ZEROS,
    RANK_UNLOADED,
    RANK_COUNT,
} Rank;

// A section of the code object.
typedef struct Output {
    ElfSection elf;
    Rank rank;
    uint32_t index;
    struct Output *next, *next_in_bucket;
} Output;

// Where a section of the unit went; nowhere, if `output` is NULL.
typedef struct Placement {
    Output *output;
    uint64_t offset;
} Placement;

typedef struct LinkSymbol {
    ElfSymbol elf;     // with an `output`, its value counts from there
    Output *output;    // NULL if it is absolute or undefined
    uint32_t dynamic;  // its index in .dynsym, or 0
    uint32_t gnu_hash; // of its name, if it is there
    bool needs_slot;   // in the GOT
    uint64_t slot;     // its offset there
} LinkSymbol;

typedef struct Linker {
    Object *object;
    Unit *unit;
    bool may_import;

    Output *outputs; // in the order of the file, once they are ranked
    Output *newest;
    Output **buckets; // a hash table of them by name
    uint32_t output_count;
    uint32_t section_count; // of the relocatable object, and so of the buckets
    Placement *placements;  // by the index of the unit's section
    Output *dynsym, *gnu_hash, *hash, *dynstr, *rela, *dynamic, *got, *padding;
    ElfSegment *segments;
    uint32_t segment_count;

    LinkSymbol *symbols; // by their index in the relocatable object
    uint32_t symbol_count;
    LinkSymbol **exported;                   // in the order of .dynsym, whose null symbol is left out
    uint32_t exported_count, imported_count; // the imported ones are the first among them
    uint32_t loader_count, relative_count;   // the relocations that are left to the loader, and those without a symbol
    Buffer *relative, *symbolic;             // their entries
} Linker;

// ---- link_layout.c

// Adds a section after the others of its rank. None can be added after link_lay_out.
Output *link_add_output(Linker *linker, ElfSection elf);
Output *link_find_output(const Linker *linker, const char *name);
// Makes room for `size` more bytes, and returns their offset in the section.
uint64_t link_append(Output *output, uint64_t size, uint64_t alignment);
// Gives each section of the unit its offset in one of the code object.
void link_gather(Linker *linker);
// Numbers the sections, whose sizes must be final, gives them addresses, and makes the segments.
void link_lay_out(Linker *linker);

// ---- link_relocate.c

// Reports the relocations that cannot be linked, and makes room for the GOT and for those that the loader applies.
void link_scan(Linker *linker);
// Applies the relocations, or hands them on to the loader.
void link_relocate(Linker *linker);

// ---- link_dynamic.c

uint32_t link_gnu_hash(const char *name);
// Chooses and orders the dynamic symbols, and adds the sections that hold and find them.
void link_export(Linker *linker);
// Fills in the tables that hold addresses. It runs before the layout for their sizes, and again after it.
void link_fill_dynamic(Linker *linker);

// ---- Symbols

static inline bool link_is_undefined(const LinkSymbol *symbol) {
    return !symbol->output && symbol->elf.section == SHN_UNDEF;
}

// Whether another code object may give the definition, so that only the loader knows the address.
static inline bool link_is_preemptible(const LinkSymbol *symbol) {
    return symbol->elf.binding != STB_LOCAL && symbol->elf.visibility == STV_DEFAULT;
}

static inline uint64_t link_address(const LinkSymbol *symbol) {
    return symbol->elf.value + (symbol->output ? symbol->output->elf.address : 0);
}

static inline bool link_is_hidden(const LinkSymbol *symbol) {
    return symbol->elf.visibility == STV_HIDDEN || symbol->elf.visibility == STV_INTERNAL;
}

// The symbol as the code object's tables have it.
static inline ElfSymbol link_final_symbol(const LinkSymbol *symbol) {
    ElfSymbol elf = symbol->elf;
    elf.value = link_address(symbol);
    elf.section = symbol->output ? symbol->output->index : elf.section;
    elf.binding = link_is_hidden(symbol) ? STB_LOCAL : elf.binding;
    return elf;
}

#endif
