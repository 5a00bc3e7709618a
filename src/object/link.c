// The linker: it places the symbols of a unit or of files, and runs the stages of linker.h.
#include <inttypes.h>

#include "base/limits.h"
#include "object/linker.h"

// ---- What an object can hold and a code object cannot

// No sum of addresses overflows below this, and no GPU has as much memory.
#define MOST_COMMON_BYTES (UINT64_C(1) << 40)

static bool is_made_by_linker(const char *name) {
    static const char *const names[] = {".dynsym", ".dynstr", ".dynamic", ".hash", ".gnu.hash", ".rela.dyn", ".got"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void check_section(Unit *unit, const Input *input) {
    const ElfSection *section = &input->elf;
    if (section->flags & SHF_EXCLUDE)
        return;
    if (section->flags & SHF_TLS)
        unit_error_at(unit, input->location,
                      "cannot link the section '%s': a code object has no thread-local storage; use .data or .bss",
                      section->name);
    else if (is_made_by_linker(section->name))
        unit_error_at(unit, input->location,
                      "cannot link the section '%s': the linker makes that one; give it another name", section->name);
}

static void check_symbol(Unit *unit, const ElfSymbol *symbol, uint64_t *common_bytes) {
    if (symbol->type == STT_TLS || symbol->type == STT_GNU_IFUNC)
        unit_error(unit, (Span){0}, "cannot link '%s': a code object has no %s", symbol->name,
                   symbol->type == STT_TLS ? "thread-local storage" : "indirect functions");
    if (symbol->section != SHN_COMMON)
        return;
    uint64_t left = MOST_COMMON_BYTES - *common_bytes, alignment = symbol->value;
    if (alignment & (alignment - 1))
        unit_error(unit, (Span){0}, "cannot link '%s': its alignment is no power of two", symbol->name);
    else if (symbol->size > left || alignment > left - symbol->size)
        unit_error(unit, (Span){0}, "cannot link '%s': with it the .comm symbols take more than %" PRIu64 " GiB",
                   symbol->name, MOST_COMMON_BYTES >> 30);
    else
        *common_bytes += symbol->size + alignment;
}

// ---- Symbols

// Common symbols get their room at the start of .bss.
static void place_common(Linker *linker, LinkSymbol *symbol) {
    symbol->output = link_find_output(linker, ".bss");
    if (!symbol->output)
        symbol->output =
            link_add_output(linker, (ElfSection){.name = ".bss", .type = SHT_NOBITS, .flags = SHF_ALLOC | SHF_WRITE});
    symbol->elf.value = link_append(symbol->output, symbol->elf.size, symbol->elf.value);
}

// A source finds the ends of a section by symbols that it leaves undefined.
static void define_boundary(Linker *linker, LinkSymbol *symbol) {
    static const struct {
        const char *name, *section; // without a section, the name is a prefix to that of one
        bool is_end;
    } boundaries[] = {
        {"__init_array_start", ".init_array", false},
        {"__init_array_end", ".init_array", true},
        {"__fini_array_start", ".fini_array", false},
        {"__fini_array_end", ".fini_array", true},
        {"__start_", NULL, false},
        {"__stop_", NULL, true},
    };
    const char *name = symbol->elf.name;
    for (size_t i = 0; i < sizeof boundaries / sizeof *boundaries; i++) {
        size_t length = strlen(boundaries[i].name);
        const char *section = boundaries[i].section;
        if (strncmp(name, boundaries[i].name, length) != 0 || (section && name[length]))
            continue;
        Output *output = link_find_output(linker, section ? section : name + length);
        if (!output && !section)
            return;
        // An array that is not there is empty, wherever it is said to lie.
        symbol->output = output ? output : linker->outputs;
        symbol->elf.value = output && boundaries[i].is_end ? output->elf.size : 0;
        symbol->elf.binding = STB_GLOBAL;
        if (!link_is_hidden(symbol))
            symbol->elf.visibility = section ? STV_HIDDEN : STV_PROTECTED;
    }
}

static void place_symbol(Linker *linker, LinkSymbol *symbol) {
    uint32_t section = symbol->elf.section;
    if (symbol->input) {
        symbol->output = symbol->input->output;
        symbol->elf.value = symbol->output ? symbol->input->offset + symbol->elf.value : 0;
        symbol->elf.section = SHN_UNDEF;
    } else if (section == SHN_UNDEF && symbol->elf.name && symbol->elf.binding != STB_LOCAL) {
        define_boundary(linker, symbol);
    } else if (section != SHN_UNDEF) {
        symbol->elf.section = SHN_ABS;
    }
}

// ---- The stages

Input *link_add_input(Linker *linker, ElfSection elf, size_t relocation_count, const Location *location) {
    Arena *arena = &linker->unit->arena;
    Input *input = arena_allocate(arena, sizeof *input);
    *input = (Input){elf, location, arena_allocate(arena, relocation_count * sizeof(LinkRelocation)),
                     .relocation_count = relocation_count};
    *(linker->last_input ? &linker->last_input->next : &linker->inputs) = input;
    linker->input_count++;
    return linker->last_input = input;
}

static void place_all(Linker *linker) {
    Unit *unit = linker->unit;
    linker->buckets = (Output **)arena_allocate(&unit->arena, (linker->input_count + 1) * sizeof(Output *));
    for (const Input *input = linker->inputs; input; input = input->next)
        check_section(unit, input);
    uint64_t common_bytes = 0;
    for (LinkSymbol *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        check_symbol(unit, &symbol->elf, &common_bytes);
        if (symbol->elf.section == SHN_COMMON)
            place_common(linker, symbol);
    }
    link_gather(linker);
    link_add_build_id(linker);
    for (LinkSymbol *symbol = linker->symbols; symbol < linker->symbols + linker->symbol_count; symbol++) {
        if (!symbol->output)
            place_symbol(linker, symbol);
    }
    if (linker->output_count > LIMIT_SECTIONS)
        unit_error(unit, (Span){0}, "the code object would pass the limit of %d sections", LIMIT_SECTIONS);
}

static void copy_sections(Linker *linker) {
    for (Output *output = linker->outputs; output; output = output->next)
        if (!output->elf.data && output->elf.type != SHT_NOBITS)
            output->elf.data = arena_allocate(&linker->unit->arena, output->elf.size);
    for (const Input *input = linker->inputs; input; input = input->next) {
        if (input->output && input->elf.type != SHT_NOBITS && input->elf.size)
            memcpy(input->output->elf.data + input->offset, input->elf.data, input->elf.size);
    }
}

static void add_symbols(const Linker *linker, Buffer *symbols, Buffer *strings, bool local) {
    for (uint32_t i = 0; i < linker->symbol_count; i++) {
        ElfSymbol symbol = link_final_symbol(&linker->symbols[i]);
        bool discarded = i > 0 && symbol.section == SHN_UNDEF && linker->symbols[i].elf.binding == STB_LOCAL;
        if ((symbol.binding == STB_LOCAL) == local && symbol.type != STT_SECTION && !discarded)
            image_add_symbol(symbols, strings, &symbol);
    }
}

// After the linked sections come the symbol table, its strings, and the names of the sections.
static void write_file(Linker *linker) {
    Unit *unit = linker->unit;
    uint32_t symtab = linker->output_count + 1, count = symtab + 3;
    ElfSection *sections = arena_allocate(&unit->arena, count * sizeof *sections);
    for (const Output *output = linker->outputs; output; output = output->next)
        sections[output->index] = output->elf;
    Buffer *symbols = image_table(linker->object, unit), *strings = image_table(linker->object, unit);
    add_symbols(linker, symbols, strings, true);
    uint32_t first_global = (uint32_t)(symbols->size / ELF_SYMBOL_SIZE);
    add_symbols(linker, symbols, strings, false);
    image_set_symbols(sections, symtab, symbols, strings, first_global);
    image_write(linker->object, unit,
                &(ElfFile){ET_DYN, linker->header, sections, linker->segments, count, linker->segment_count});
}

bool link_run(Linker *linker) {
    const Diagnostics *diagnostics = &linker->unit->diagnostics;
    place_all(linker);
    link_export(linker);
    link_scan(linker);
    if (diagnostics->errors)
        return false;
    link_fill_dynamic(linker);
    link_lay_out(linker);
    link_fill_dynamic(linker);
    copy_sections(linker);
    link_relocate(linker);
    link_unify_metadata(linker);
    if (diagnostics->errors)
        return false;
    write_file(linker);
    link_fill_build_id(linker);
    return true;
}

// ---- A unit as the input

static const Input *add_section(Linker *linker, const Section *section) {
    const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
    size_t count = section->relocations.size / sizeof *relocations;
    Input *input = link_add_input(linker, elf_section(section), count, &section->location);
    for (size_t i = 0; i < count; i++) {
        const Relocation *each = &relocations[i];
        input->relocations[i] = (LinkRelocation){each->offset, each->type, each->symbol ? each->symbol->index : 0,
                                                 each->addend, each->location};
    }
    return input;
}

// Takes the sections and the symbols that the relocatable object would have.
bool link_unit(Object *object, Unit *unit, OsAbi os, LinkOptions options) {
    Linker linker = {object, unit, options, .header = image_header(unit, os)};
    const Input **inputs = (const Input **)arena_allocate(&unit->arena, elf_number_sections(unit) * sizeof(Input *));
    const Buffer *table = elf_symbols(object, unit);
    for (const Section *section = unit->sections.first; section; section = section->next)
        inputs[section->index] = add_section(&linker, section);
    const ElfSymbol *symbols = (const ElfSymbol *)(const void *)table->data;
    linker.symbol_count = (uint32_t)(table->size / sizeof *symbols);
    linker.symbols = arena_allocate(&unit->arena, linker.symbol_count * sizeof(LinkSymbol));
    for (uint32_t i = 0; i < linker.symbol_count; i++) {
        LinkSymbol *symbol = &linker.symbols[i];
        symbol->elf = symbols[i];
        if (symbols[i].section < SHN_LORESERVE)
            symbol->input = inputs[symbols[i].section], symbol->elf.section = SHN_UNDEF;
    }
    return link_run(&linker);
}
