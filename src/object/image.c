#include "object/image.h"

typedef struct Table {
    Buffer buffer;
    struct Table *next;
} Table;

Buffer *image_table(Object *object, Unit *unit) {
    Table *table = arena_allocate(&unit->arena, sizeof *table);
    *table = (Table){{.heap = &unit->heap}, object->tables};
    object->tables = table;
    return &table->buffer;
}

void elf_free(Object *object) {
    for (Table *table = object->tables; table; table = table->next)
        buffer_free(&table->buffer);
    buffer_free(&object->pieces);
    *object = (Object){0};
}

// Adds a name to a string table, which begins with the empty one, and returns its offset.
static uint32_t add_string(Buffer *strings, const char *name) {
    if (!strings->size)
        buffer_add_char(strings, '\0');
    if (!name || !*name)
        return 0;
    uint32_t offset = (uint32_t)strings->size;
    buffer_add(strings, name, strlen(name) + 1);
    return offset;
}

void image_add_symbol(Buffer *symbols, Buffer *strings, const ElfSymbol *symbol) {
    uint64_t name = add_string(strings, symbol->name), info = (unsigned)symbol->binding << 4 | symbol->type;
    buffer_add_little(symbols, name | info << 32 | (uint64_t)symbol->visibility << 40 | (uint64_t)symbol->section << 48,
                      8);
    buffer_add_little(symbols, symbol->value, 8);
    buffer_add_little(symbols, symbol->size, 8);
}

void image_add_relocation(Buffer *relocations, uint64_t offset, uint32_t type, uint32_t symbol, int64_t addend) {
    buffer_add_little(relocations, offset, 8);
    buffer_add_little(relocations, type, 4);
    buffer_add_little(relocations, symbol, 4);
    buffer_add_little(relocations, (uint64_t)addend, 8);
}

static ElfSection string_table(const char *name, const Buffer *strings) {
    return (ElfSection){.name = name, .type = SHT_STRTAB, .size = strings->size, .alignment = 1, .data = strings->data};
}

void image_set_symbols(ElfSection *sections, uint32_t index, const Buffer *symbols, const Buffer *strings,
                       uint32_t first_global) {
    sections[index] = (ElfSection){.name = ".symtab",
                                   .type = SHT_SYMTAB,
                                   .link = index + 1,
                                   .info = first_global,
                                   .size = symbols->size,
                                   .alignment = 8,
                                   .entry_size = ELF_SYMBOL_SIZE,
                                   .data = symbols->data};
    sections[index + 1] = string_table(".strtab", strings);
}

static void add_piece(Object *object, const char *data, size_t size) {
    Piece piece = {data, size};
    buffer_add(&object->pieces, &piece, sizeof piece);
    object->size += size;
}

static void pad_to(Object *object, uint64_t offset) {
    static const char zeros[4096];
    while (object->size < offset)
        add_piece(object, zeros, offset - object->size < sizeof zeros ? offset - object->size : sizeof zeros);
}

static void put_section_header(Buffer *out, uint32_t name, const ElfSection *section) {
    buffer_add_little(out, name, 4);
    buffer_add_little(out, section->type, 4);
    buffer_add_little(out, section->flags, 8);
    buffer_add_little(out, section->address, 8);
    buffer_add_little(out, section->offset, 8);
    buffer_add_little(out, section->size, 8);
    buffer_add_little(out, section->link, 4);
    buffer_add_little(out, section->info, 4);
    buffer_add_little(out, section->alignment, 8);
    buffer_add_little(out, section->entry_size, 8);
}

static void put_segment(Buffer *out, const ElfSegment *segment) {
    buffer_add_little(out, segment->type, 4);
    buffer_add_little(out, segment->flags, 4);
    buffer_add_little(out, segment->offset, 8);
    buffer_add_little(out, segment->address, 8);
    buffer_add_little(out, segment->address, 8); // p_paddr
    buffer_add_little(out, segment->file_size, 8);
    buffer_add_little(out, segment->memory_size, 8);
    buffer_add_little(out, segment->alignment, 8);
}

// HSA gives xnack and sramecc two bits each. The other systems give them one, which is set unless the mode is off.
static uint32_t header_flags(const Unit *unit, OsAbi os) {
    const Target *target = &unit->target;
    uint32_t generic_version = unit->code_object_version >= 6 ? target->processor->generic_version : 0;
    uint32_t flags = target->processor->elf_machine;
    if (os == OSABI_HSA)
        return flags | (uint32_t)target->xnack << 8 | (uint32_t)target->sramecc << 10 | generic_version << 24;
    bool xnack = target->xnack == SETTING_ANY || target->xnack == SETTING_ON;
    bool sramecc = target->sramecc == SETTING_ANY || target->sramecc == SETTING_ON;
    return flags | (uint32_t)xnack << 8 | (uint32_t)sramecc << 9;
}

ElfHeader image_header(const Unit *unit, OsAbi os) {
    return (ElfHeader){(uint8_t)os, (uint8_t)(os == OSABI_HSA ? unit->code_object_version - 2 : 0),
                       header_flags(unit, os)};
}

static void put_header(Buffer *out, const ElfFile *file, uint64_t section_headers) {
    buffer_add(out, "\177ELF\2\1\1", 7); // 64 bits, little-endian, version 1
    buffer_add_little(out, file->header.os, 1);
    buffer_add_little(out, file->header.abi_version, 8);
    buffer_add_little(out, file->type, 2);
    buffer_add_little(out, EM_AMDGPU, 2);
    buffer_add_little(out, 1, 4); // e_version
    buffer_add_little(out, 0, 8); // e_entry
    buffer_add_little(out, file->segment_count ? ELF_HEADER_SIZE : 0, 8);
    buffer_add_little(out, section_headers, 8);
    buffer_add_little(out, file->header.flags, 4);
    buffer_add_little(out, ELF_HEADER_SIZE, 2);
    buffer_add_little(out, file->segment_count ? ELF_SEGMENT_SIZE : 0, 2);
    buffer_add_little(out, file->segment_count, 2);
    buffer_add_little(out, ELF_SECTION_SIZE, 2);
    buffer_add_little(out, file->section_count, 2);
    buffer_add_little(out, file->section_count - 1, 2);
    for (uint32_t i = 0; i < file->segment_count; i++)
        put_segment(out, &file->segments[i]);
}

static void add_contents(Object *object, ElfSection *section) {
    if (!section->offset)
        section->offset = section->type == SHT_NOBITS ? object->size : image_align(object->size, section->alignment);
    pad_to(object, section->offset);
    if (section->type != SHT_NOBITS)
        add_piece(object, section->data, section->size);
}

void image_write(Object *object, Unit *unit, const ElfFile *file) {
    Buffer *header = image_table(object, unit), *names = image_table(object, unit), *table = image_table(object, unit);
    object->pieces.heap = &unit->heap;
    // The header tells where the table of sections is, so its room is filled last.
    size_t header_size = ELF_HEADER_SIZE + (size_t)file->segment_count * ELF_SEGMENT_SIZE;
    add_piece(object, buffer_reserve(header, header_size), header_size);
    put_section_header(table, 0, &(ElfSection){0});
    for (uint32_t i = 1; i < file->section_count; i++) {
        ElfSection *section = &file->sections[i];
        bool last = i + 1 == file->section_count;
        uint32_t name = add_string(names, last ? ".shstrtab" : section->name);
        if (last)
            *section = string_table(".shstrtab", names);
        add_contents(object, section);
        put_section_header(table, name, section);
    }
    pad_to(object, image_align(object->size, 8));
    put_header(header, file, object->size);
    add_piece(object, table->data, table->size);
}
