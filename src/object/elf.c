#include "object/elf.h"

enum { ET_REL = 1, EM_AMDGPU = 224, ABI_VERSION_HSA_V6 = 4 };
enum { HEADER_SIZE = 64, SECTION_HEADER_SIZE = 64, SYMBOL_SIZE = 24, RELOCATION_SIZE = 24 };
enum { STRINGS_INDEX = 1 };

typedef struct SectionHeader {
    uint32_t name, type;
    uint64_t flags, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} SectionHeader;

static uint32_t add_string(Object *object, const char *prefix, const char *string) {
    uint32_t offset = (uint32_t)object->strings.size;
    buffer_add_string(&object->strings, prefix);
    buffer_add(&object->strings, string, strlen(string) + 1);
    return offset;
}

static void add_piece(Object *object, const char *data, size_t size) {
    Piece piece = {data, size};
    buffer_add(&object->pieces, &piece, sizeof piece);
    object->size += size;
}

// Adds the bytes at the next multiple of `alignment`, and returns their offset in the file.
static uint64_t add_aligned(Object *object, const char *data, size_t size, uint64_t alignment) {
    static const char zeros[64];
    while (object->size % alignment) {
        uint64_t missing = alignment - object->size % alignment;
        add_piece(object, zeros, missing < sizeof zeros ? missing : sizeof zeros);
    }
    add_piece(object, data, size);
    return object->size - size;
}

static void put_section_header(Buffer *out, SectionHeader header) {
    buffer_add_little(out, header.name, 4);
    buffer_add_little(out, header.type, 4);
    buffer_add_little(out, header.flags, 8);
    buffer_add_little(out, 0, 8); // sh_addr
    buffer_add_little(out, header.offset, 8);
    buffer_add_little(out, header.size, 8);
    buffer_add_little(out, header.link, 4);
    buffer_add_little(out, header.info, 4);
    buffer_add_little(out, header.alignment, 8);
    buffer_add_little(out, header.entry_size, 8);
}

static void add_section(Object *object, SectionHeader header, const char *data) {
    header.offset = add_aligned(object, data, header.size, header.alignment);
    put_section_header(&object->section_headers, header);
}

static uint32_t add_symbol(Object *object, const Name *name, unsigned info, uint32_t section, int64_t value) {
    Buffer *out = &object->symbols;
    buffer_add_little(out, name ? add_string(object, "", name->text) : 0, 4);
    buffer_add_little(out, info, 1);
    buffer_add_little(out, 0, 1); // st_other
    buffer_add_little(out, section, 2);
    buffer_add_little(out, (uint64_t)value, 8);
    buffer_add_little(out, 0, 8); // st_size
    return object->symbol_count++;
}

// A symbol that comes to neither a number nor an address, such as another name for an undefined one, is left out.
static void add_local(Object *object, Unit *unit, Symbol *symbol) {
    Sum sum;
    if (!value_resolve(unit, (Span){0}, symbol_value(unit, symbol), &sum))
        return;
    if (sum_is_number(&sum))
        symbol->index = add_symbol(object, symbol->name, 0, SHN_ABS, sum.number);
    else if (!sum.opaque && !sum.minus && sum.plus->section)
        symbol->index = add_symbol(object, symbol->name, 0, sum.plus->section->index,
                                   (int64_t)((uint64_t)sum.plus->value.number + (uint64_t)sum.number));
}

// Returns the index of the first global symbol, since ELF wants the local ones first.
static uint32_t add_symbols(Object *object, Unit *unit) {
    add_symbol(object, NULL, 0, SHN_UNDEF, 0);
    for (Section *section = unit->sections; section; section = section->next)
        if (section->symbol.external)
            section->symbol.index = add_symbol(object, NULL, STT_SECTION, section->index, 0);
    for (Symbol *symbol = unit->symbols; symbol; symbol = symbol->next)
        if (symbol->name->symbol == symbol && !symbol_is_temporary(symbol))
            add_local(object, unit, symbol);
    uint32_t first_global = object->symbol_count;
    for (Symbol *symbol = unit->symbols; symbol; symbol = symbol->next)
        if (symbol->kind == SYMBOL_UNDEFINED && symbol->reference && !symbol_is_temporary(symbol))
            symbol->index = add_symbol(object, symbol->name, STB_GLOBAL << 4, SHN_UNDEF, 0);
    return first_global;
}

static size_t relocation_count(const Section *section) {
    return section->relocations.size / sizeof(Relocation);
}

static void add_relocations(Object *object, const Section *section) {
    const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
    for (size_t i = 0; i < relocation_count(section); i++) {
        buffer_add_little(&object->relocations, relocations[i].offset, 8);
        buffer_add_little(&object->relocations, relocations[i].type, 4);
        buffer_add_little(&object->relocations, relocations[i].symbol->index, 4);
        buffer_add_little(&object->relocations, (uint64_t)relocations[i].addend, 8);
    }
}

// HSA gives xnack and sramecc two bits each. The other systems give them one, which is set unless the mode is off.
static uint32_t header_flags(const Target *target, OsAbi os) {
    uint32_t flags = target->processor->elf_machine;
    if (os == OSABI_HSA)
        return flags | (uint32_t)target->xnack << 8 | (uint32_t)target->sramecc << 10 |
               (uint32_t)target->processor->generic_version << 24;
    bool xnack = target->xnack == SETTING_ANY || target->xnack == SETTING_ON;
    bool sramecc = target->sramecc == SETTING_ANY || target->sramecc == SETTING_ON;
    return flags | (uint32_t)xnack << 8 | (uint32_t)sramecc << 9;
}

static void put_header(Object *object, const Target *target, OsAbi os, uint64_t section_headers) {
    Buffer *out = &object->header;
    buffer_add(out, "\177ELF\2\1\1", 7); // 64 bits, little-endian, version 1
    buffer_add_little(out, os, 1);
    buffer_add_little(out, os == OSABI_HSA ? ABI_VERSION_HSA_V6 : 0, 8);
    buffer_add_little(out, ET_REL, 2);
    buffer_add_little(out, EM_AMDGPU, 2);
    buffer_add_little(out, 1, 4);    // e_version
    buffer_add_repeated(out, 0, 16); // e_entry, e_phoff
    buffer_add_little(out, section_headers, 8);
    buffer_add_little(out, header_flags(target, os), 4);
    buffer_add_little(out, HEADER_SIZE, 2);
    buffer_add_little(out, 0, 4); // e_phentsize, e_phnum
    buffer_add_little(out, SECTION_HEADER_SIZE, 2);
    buffer_add_little(out, object->section_count, 2);
    buffer_add_little(out, STRINGS_INDEX, 2);
}

// Each section is followed by its relocations, and the symbol table comes last.
static void add_sections(Object *object, const Unit *unit, uint32_t first_global) {
    const char *relocations = object->relocations.data;
    for (const Section *section = unit->sections; section; section = section->next) {
        SectionHeader header = {.name = add_string(object, "", section->name),
                                .type = section->type,
                                .flags = section->flags,
                                .size = section->bytes.size,
                                .alignment = section->alignment};
        add_section(object, header, section->bytes.data);
        if (!relocation_count(section))
            continue;
        header = (SectionHeader){.name = add_string(object, ".rela", section->name),
                                 .type = SHT_RELA,
                                 .flags = SHF_INFO_LINK,
                                 .size = relocation_count(section) * RELOCATION_SIZE,
                                 .link = object->section_count - 1,
                                 .info = section->index,
                                 .alignment = 8,
                                 .entry_size = RELOCATION_SIZE};
        add_section(object, header, relocations);
        relocations += header.size;
    }
    SectionHeader header = {.name = add_string(object, "", ".symtab"),
                            .type = SHT_SYMTAB,
                            .size = object->symbols.size,
                            .link = STRINGS_INDEX,
                            .info = first_global,
                            .alignment = 8,
                            .entry_size = SYMBOL_SIZE};
    add_section(object, header, object->symbols.data);
}

void elf_build(Object *object, Unit *unit, OsAbi os) {
    object->header.heap = object->strings.heap = object->symbols.heap = &unit->heap;
    object->relocations.heap = object->first_headers.heap = object->section_headers.heap = object->pieces.heap =
        &unit->heap;
    object->section_count = STRINGS_INDEX + 1;
    for (Section *section = unit->sections; section; section = section->next) {
        section->index = object->section_count;
        object->section_count += relocation_count(section) ? 2 : 1;
    }
    object->section_count++;

    add_string(object, "", "");
    uint32_t first_global = add_symbols(object, unit);
    for (const Section *section = unit->sections; section; section = section->next)
        add_relocations(object, section);

    // The file's header and the first two section headers tell of what comes later, so they are written last.
    add_piece(object, buffer_reserve(&object->header, HEADER_SIZE), HEADER_SIZE);
    add_sections(object, unit, first_global);
    SectionHeader strings = {.name = add_string(object, "", ".strtab"), .type = SHT_STRTAB, .alignment = 1};
    strings.size = object->strings.size;
    strings.offset = add_aligned(object, object->strings.data, strings.size, 1);
    put_section_header(&object->first_headers, (SectionHeader){0});
    put_section_header(&object->first_headers, strings);
    put_header(object, &unit->target, os,
               add_aligned(object, object->first_headers.data, object->first_headers.size, 8));
    add_piece(object, object->section_headers.data, object->section_headers.size);
}

void elf_free(Object *object) {
    buffer_free(&object->header);
    buffer_free(&object->strings);
    buffer_free(&object->symbols);
    buffer_free(&object->relocations);
    buffer_free(&object->first_headers);
    buffer_free(&object->section_headers);
    buffer_free(&object->pieces);
    *object = (Object){0};
}
