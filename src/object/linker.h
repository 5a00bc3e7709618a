// What the stages of the linker share. It follows ld.lld -shared.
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

typedef struct LinkRelocation {
    uint64_t offset;
    uint32_t type, symbol;
    int64_t addend;
    const Location *location;
} LinkRelocation;

// A section of the unit or of a file.
typedef struct Input {
    ElfSection elf;
    const Location *location;
    LinkRelocation *relocations;
    size_t relocation_count;
    Output *output;  // where it went; NULL if it is discarded
    uint64_t offset; // in that
    struct Input *next;
} Input;

typedef struct LinkSymbol {
    ElfSymbol elf; // its value counts from its `input`, and once that is placed from its `output`
    const Input *input;
    Output *output;          // NULL if it is absolute or undefined
    uint32_t dynamic;        // its index in .dynsym, or 0
    uint32_t gnu_hash;       // of its name, if it is there
    bool needs_slot;         // in the GOT
    const Source *missed_in; // the last file whose use of it was reported as undefined
    uint64_t slot;           // its offset there
} LinkSymbol;

typedef struct Linker {
    Object *object;
    Unit *unit;
    LinkOptions options;
    ElfHeader header;

    Input *inputs, *last_input;
    uint32_t input_count;

    Output *outputs; // in the order of the file, once they are ranked
    Output *newest;
    Output **buckets; // a hash table of them by name, with one more than there are inputs
    uint32_t output_count;
    Output *dynsym, *gnu_hash, *hash, *dynstr, *rela, *dynamic, *got, *padding, *build_id;
    ElfSegment *segments;
    uint32_t segment_count;

    LinkSymbol *symbols; // the first is the null symbol
    uint32_t symbol_count;
    LinkSymbol **exported;                   // in the order of .dynsym, whose null symbol is left out
    uint32_t exported_count, imported_count; // the imported ones are the first among them
    uint32_t loader_count, relative_count;   // the relocations that are left to the loader, and those without a symbol
    Buffer *relative, *symbolic;             // their entries
} Linker;

// ---- link.c

// Adds a section after the others, with room for its relocations.
Input *link_add_input(Linker *linker, ElfSection elf, size_t relocation_count, const Location *location);
// Runs all the stages, once the linker has its header, inputs and symbols.
bool link_run(Linker *linker);

// ---- link_notes.c

// Adds the note for the build id, if there is to be one.
void link_add_build_id(Linker *linker);
// Fills it in, once the file is laid out in the object's pieces.
void link_fill_build_id(const Linker *linker);
// Has the notes of metadata agree, so that the runtime reads them all; or reports why they cannot.
void link_unify_metadata(Linker *linker);

// ---- link_layout.c

// Adds a section after the others of its rank. None can be added after link_lay_out.
Output *link_add_output(Linker *linker, ElfSection elf);
Output *link_find_output(const Linker *linker, const char *name);
// Makes room for `size` more bytes, and returns their offset in the section.
uint64_t link_append(Output *output, uint64_t size, uint64_t alignment);
// Gives each input its offset in a section of the code object.
void link_gather(Linker *linker);
// Numbers the sections, whose sizes must be final, gives them addresses, and makes the segments.
void link_lay_out(Linker *linker);

// ---- link_relocate.c

// The bytes that a relocation of this type writes; 0 if it is none that can be linked.
unsigned link_relocation_size(uint32_t type);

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
