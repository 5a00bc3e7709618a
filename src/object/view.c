#include "object/view.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/little.h"

__attribute__((format(printf, 2, 3))) static bool refuse(View *view, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(view->problem, sizeof view->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool holds(const View *view, uint64_t offset, uint64_t size) {
    return offset <= view->size && size <= view->size - offset;
}

static const uint8_t *section_header(const View *view, uint32_t index) {
    return view->section_headers + (size_t)index * ELF_SECTION_SIZE;
}

static uint64_t offset_of(const View *view, uint32_t section) {
    return little_read(section_header(view, section) + 24, 8);
}

static uint64_t size_of(const View *view, uint32_t section) {
    return little_read(section_header(view, section) + 32, 8);
}

static uint32_t type_of(const View *view, uint32_t section) {
    return (uint32_t)little_read(section_header(view, section) + 4, 4);
}

static bool has_bytes(uint32_t type) {
    return type != SHT_NULL && type != SHT_NOBITS;
}

static unsigned table_entry_size(uint32_t type) {
    return type == SHT_SYMTAB || type == SHT_DYNSYM ? ELF_SYMBOL_SIZE
           : type == SHT_RELA                       ? ELF_RELOCATION_SIZE
           : type == SHT_REL                        ? ELF_REL_SIZE
                                                    : 0;
}

// NULL unless the section is a string table that has the string, and ends in a NUL.
static const char *string_at(const View *view, uint32_t table, const uint8_t *reference) {
    if (table >= view->section_count || type_of(view, table) != SHT_STRTAB)
        return NULL;
    const char *strings = (const char *)view->bytes + offset_of(view, table);
    uint64_t offset = little_read(reference, 4), size = size_of(view, table);
    return offset < size && !strings[size - 1] ? strings + offset : NULL;
}

ViewSection view_section(const View *view, uint32_t index) {
    const uint8_t *header = section_header(view, index);
    uint32_t type = type_of(view, index);
    ViewSection section = {.name = string_at(view, view->names_index, header),
                           .bytes = has_bytes(type) ? view->bytes + offset_of(view, index) : NULL,
                           .type = type,
                           .flags = little_read(header + 8, 8),
                           .address = little_read(header + 16, 8),
                           .size = size_of(view, index),
                           .link = (uint32_t)little_read(header + 40, 4),
                           .info = (uint32_t)little_read(header + 44, 4),
                           .alignment = little_read(header + 48, 8),
                           .entry_size = little_read(header + 56, 8)};
    unsigned entry_size = table_entry_size(type);
    if (entry_size) {
        section.table = type == SHT_RELA || type == SHT_REL ? VIEW_RELOCATIONS : VIEW_SYMBOLS;
        section.count = section.size / entry_size;
    }
    return section;
}

ElfSymbol view_symbol(const View *view, const ViewSection *table, size_t index) {
    const uint8_t *entry = table->bytes + index * ELF_SYMBOL_SIZE;
    return (ElfSymbol){.name = string_at(view, table->link, entry),
                       .binding = entry[4] >> 4,
                       .type = entry[4] & 15,
                       .visibility = entry[5] & 3,
                       .section = (uint16_t)little_read(entry + 6, 2),
                       .value = little_read(entry + 8, 8),
                       .size = little_read(entry + 16, 8)};
}

ViewRelocation view_relocation(const ViewSection *table, size_t index) {
    const uint8_t *entry = table->bytes + index * table_entry_size(table->type);
    return (ViewRelocation){.offset = little_read(entry, 8),
                            .type = (uint32_t)little_read(entry + 8, 4),
                            .symbol = (uint32_t)little_read(entry + 12, 4),
                            .has_addend = table->type == SHT_RELA,
                            .addend = table->type == SHT_RELA ? (int64_t)little_read(entry + 16, 8) : 0};
}

// ---- The checks

static bool refuse_machine(View *view, unsigned machine) {
    static const struct {
        uint16_t code;
        char name[14];
    } machines[] = {{3, "x86"},       {21, "PowerPC"}, {40, "Arm"},    {62, "x86-64"},
                    {183, "AArch64"}, {190, "CUDA"},   {243, "RISC-V"}};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        if (machines[i].code == machine)
            return refuse(view, "is an ELF file for %s, not for an AMD GPU", machines[i].name);
    return refuse(view, "is an ELF file for machine %u, not for an AMD GPU (%d)", machine, EM_AMDGPU);
}

static bool open_header(View *view) {
    enum { CLASS_32 = 1, CLASS_64 = 2, LITTLE = 1, BIG = 2, PAST_MACHINE = 20 };
    const uint8_t *header = view->bytes;
    if (view->size < 4 || memcmp(header, "\177ELF", 4) != 0)
        return refuse(view, "is no ELF file");
    if (view->size >= PAST_MACHINE) {
        unsigned machine =
            header[5] == BIG ? (unsigned)header[18] << 8 | header[19] : (unsigned)little_read(header + 18, 2);
        if (machine != EM_AMDGPU)
            return refuse_machine(view, machine);
        if (header[4] == CLASS_32)
            return refuse(view, "is a 32-bit ELF file, as for R600; amdgcn has 64-bit ones");
    }
    if (view->size < ELF_HEADER_SIZE)
        return refuse(view, "is a truncated ELF file: it has %zu bytes, and the header takes %d", view->size,
                      ELF_HEADER_SIZE);
    if (header[4] != CLASS_64 || header[5] != LITTLE)
        return refuse(view, "is a damaged ELF file: it is not marked as 64-bit and little-endian");
    uint64_t type = little_read(header + 16, 2);
    if (type != ET_REL && type != ET_DYN)
        return refuse(view, "is an ELF file of type %" PRIu64 ", and so neither an object nor a code object", type);
    view->is_linked = type == ET_DYN;
    view->os_abi = header[7];
    view->abi_version = header[8];
    view->flags = (uint32_t)little_read(header + 48, 4);
    for (unsigned i = 0; target_processor(i) && !view->processor; i++) {
        const Processor *processor = target_processor(i);
        if (processor->elf_machine == header[48] && strcmp(processor->name, processor->canonical) == 0)
            view->processor = processor;
    }
    return true;
}

static bool open_section_headers(View *view) {
    const uint8_t *header = view->bytes;
    uint64_t offset = little_read(header + 40, 8);
    view->section_count = (uint32_t)little_read(header + 60, 2);
    view->names_index = (uint32_t)little_read(header + 62, 2);
    if (!offset)
        return refuse(view, "is an ELF file without section headers, so its code cannot be told from its data");
    if (!view->section_count || view->section_count >= SHN_LORESERVE)
        return refuse(view, "is a damaged ELF file, or has more than %d sections", SHN_LORESERVE - 1);
    if (little_read(header + 58, 2) != ELF_SECTION_SIZE)
        return refuse(view, "is a damaged ELF file: its section headers are not of %d bytes", ELF_SECTION_SIZE);
    if (!holds(view, offset, (uint64_t)view->section_count * ELF_SECTION_SIZE))
        return refuse(view, "is a truncated or damaged ELF file: its section headers lie past its %zu bytes",
                      view->size);
    view->section_headers = header + offset;
    return true;
}

// Sections that together exceed the file must overlap, and would let a small file cause unbounded work.
static bool check_extents(View *view) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < view->section_count; i++) {
        if (!has_bytes(type_of(view, i)))
            continue;
        if (!holds(view, offset_of(view, i), size_of(view, i)))
            return refuse(view, "is a truncated or damaged ELF file: section %" PRIu32 " lies past its %zu bytes", i,
                          view->size);
        total += size_of(view, i);
        if (total > view->size)
            return refuse(view, "is a damaged ELF file: its sections overlap");
    }
    return true;
}

static bool check_symbols(View *view, const ViewSection *table) {
    for (size_t i = 0; i < table->count; i++) {
        ElfSymbol symbol = view_symbol(view, table, i);
        if (!symbol.name)
            return refuse(view, "is a damaged ELF file: the name of symbol %zu lies in no string table", i);
        if (symbol.section >= view->section_count && symbol.section < SHN_LORESERVE)
            return refuse(view, "is a damaged ELF file: symbol %zu lies in section %u, and there are %" PRIu32, i,
                          symbol.section, view->section_count);
    }
    return true;
}

// Relocations of a compressed section count in what it decompresses to. Whoever does that checks them.
static bool is_compressed(const View *view, uint32_t section) {
    return (view_section(view, section).flags & (SHF_COMPRESSED | SHF_ALLOC)) == SHF_COMPRESSED;
}

static bool check_relocations(View *view, const ViewSection *table) {
    if (table->link >= view->section_count || table->info >= view->section_count)
        return refuse(view, "is a damaged ELF file: '%.40s' refers to a section that is not there", table->name);
    ViewSection symbols = view_section(view, table->link);
    for (size_t i = 0; i < table->count; i++) {
        ViewRelocation relocation = view_relocation(table, i);
        if (relocation.symbol && (symbols.table != VIEW_SYMBOLS || relocation.symbol >= symbols.count))
            return refuse(view, "is a damaged ELF file: entry %zu of '%.40s' names no symbol", i, table->name);
        if (!view->is_linked && relocation.offset >= size_of(view, table->info) && !is_compressed(view, table->info))
            return refuse(view, "is a damaged ELF file: entry %zu of '%.40s' lies outside its section", i, table->name);
    }
    return true;
}

static bool check_section(View *view, const ViewSection *section) {
    if (section->alignment & (section->alignment - 1))
        return refuse(view, "is a damaged ELF file: the alignment of '%.40s' is no power of two", section->name);
    if (section->size > INT64_MAX)
        return refuse(view, "is a damaged ELF file: the size of '%.40s' is negative", section->name);
    if (section->table == VIEW_NO_TABLE)
        return true;
    if (section->count * table_entry_size(section->type) != section->size)
        return refuse(view, "is a damaged ELF file: '%.40s' ends within an entry", section->name);
    return section->table == VIEW_SYMBOLS ? check_symbols(view, section) : check_relocations(view, section);
}

bool view_open(View *view, const uint8_t *bytes, size_t size) {
    *view = (View){.bytes = bytes, .size = size};
    if (!open_header(view) || !open_section_headers(view) || !check_extents(view))
        return false;
    for (uint32_t i = 0; i < view->section_count; i++)
        if (!string_at(view, view->names_index, section_header(view, i)))
            return refuse(view, "is a damaged ELF file: the name of section %" PRIu32 " lies in no string table", i);
    for (uint32_t i = 0; i < view->section_count; i++) {
        ViewSection section = view_section(view, i);
        if (!check_section(view, &section))
            return false;
    }
    return true;
}
