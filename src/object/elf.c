// The relocatable object: which sections and symbols it has. image.c gives them their bytes.
#include "base/limits.h"
#include "diag/diagnostic.h"
#include "object/image.h"

enum { STRINGS_INDEX = 1 };

static size_t relocation_count(const Section *section) {
    return section->relocations.size / sizeof(Relocation);
}

// As in llvm-mc, the strings come first, a group before its first member, and relocations after their section.
uint32_t elf_number_sections(Unit *unit) {
    uint32_t index = STRINGS_INDEX + 1;
    for (Section *section = unit->sections.first; section; section = section->next)
        if (section->key.group)
            section->key.group->group = 0;
    for (Section *section = unit->sections.first; section; section = section->next) {
        if (section->key.group && !section->key.group->group)
            section->key.group->group = index++;
        section->index = index;
        index += relocation_count(section) ? 2 : 1;
    }
    return index;
}

void elf_check_section_count(Unit *unit) {
    elf_number_sections(unit);
    const Section *section = unit->sections.first;
    while (section && section->index <= LIMIT_SECTIONS)
        section = section->next;
    if (!section)
        return;
    unit->diagnostics.revisited = &section->location;
    unit_stop(unit, "the object would pass the limit of %d sections, with those for relocations and groups",
              LIMIT_SECTIONS);
    unit->diagnostics.revisited = NULL;
}

ElfSection elf_section(const Section *section) {
    return (ElfSection){.name = section->name,
                        .type = section->type,
                        .flags = section->flags,
                        .size = section->bytes.size,
                        .alignment = section->alignment,
                        .entry_size = section->entry_size,
                        .data = section->bytes.data};
}

static uint32_t add_symbol(Buffer *symbols, ElfSymbol symbol) {
    buffer_add(symbols, &symbol, sizeof symbol);
    return (uint32_t)(symbols->size / sizeof symbol - 1);
}

static void take_size(Unit *unit, const Traits *traits, ElfSymbol *elf) {
    Sum sum;
    if (traits->sized && value_resolve(unit, (Span){0}, traits->size, &sum))
        elf->size = (uint64_t)sum.number;
}

// False for a symbol that is left out, such as one that comes to neither a number nor an address.
static bool describe(Unit *unit, Symbol *symbol, ElfSymbol *elf) {
    static const uint8_t bindings[] = {
        [BINDING_GLOBAL] = STB_GLOBAL, [BINDING_WEAK] = STB_WEAK, [BINDING_UNIQUE] = STB_GNU_UNIQUE};
    const Traits *traits = &symbol->traits;
    *elf = (ElfSymbol){symbol->name->text, bindings[traits->binding], traits->type, traits->visibility, 0, 0, 0};
    take_size(unit, traits, elf);
    if (symbol->kind == SYMBOL_UNDEFINED && symbol->group && !symbol->reference && !traits->declared) {
        elf->section = symbol->group;
        return !symbol->name->sections;
    }
    if (symbol->kind == SYMBOL_UNDEFINED) {
        elf->binding = traits->binding == BINDING_UNSET ? STB_GLOBAL : elf->binding;
        elf->section = traits->common;
        elf->value = traits->common ? (uint64_t)symbol->value.number : 0;
        return (symbol->reference && !symbol->name->sections) || traits->declared;
    }
    Sum sum;
    if ((symbol->name->symbol != symbol && !symbol->external) || symbol->name->predefined ||
        !value_resolve(unit, (Span){0}, symbol_value(unit, symbol), &sum))
        return false;
    elf->section = sum_is_address(&sum) ? sum.plus->section->index : SHN_ABS;
    elf->value = sum_is_address(&sum) ? sum_offset(&sum) : (uint64_t)sum.number;
    // An alias has the type and the size of its label, unless it is given its own.
    if (sum_is_address(&sum) && !traits->type)
        elf->type = sum.plus->traits.type;
    if (sum_is_address(&sum) && !traits->sized)
        take_size(unit, &sum.plus->traits, elf);
    return sum_is_number(&sum) || sum_is_address(&sum);
}

bool elf_describe(Unit *unit, Symbol *symbol, ElfSymbol *elf) {
    bool is_wanted =
        !symbol_is_temporary(symbol) || symbol->external || symbol->group || symbol->traits.binding > BINDING_LOCAL;
    return is_wanted && describe(unit, symbol, elf);
}

static void add_symbols(Buffer *symbols, Unit *unit, bool local) {
    for (Symbol *symbol = unit->symbols.first; symbol; symbol = symbol->next) {
        ElfSymbol elf;
        if (elf_describe(unit, symbol, &elf) && (elf.binding == STB_LOCAL) == local)
            symbol->index = add_symbol(symbols, elf);
    }
}

const Buffer *elf_symbols(Object *object, Unit *unit) {
    Buffer *symbols = image_table(object, unit);
    add_symbol(symbols, (ElfSymbol){0});
    for (Section *section = unit->sections.first; section; section = section->next)
        if (section->symbol.external || (section->key.name->symbol && section->key.name->symbol->group))
            section->symbol.index = add_symbol(symbols, (ElfSymbol){.type = STT_SECTION, .section = section->index});
    add_symbols(symbols, unit, true);
    add_symbols(symbols, unit, false);
    return symbols;
}

static void set_symbol_table(Object *object, Unit *unit, ElfSection *sections, uint32_t index) {
    const Buffer *records = elf_symbols(object, unit);
    const ElfSymbol *symbols = (const ElfSymbol *)(const void *)records->data;
    Buffer *table = image_table(object, unit), *strings = image_table(object, unit);
    uint32_t local_count = 0;
    for (size_t i = 0; i < records->size / sizeof *symbols; i++) {
        image_add_symbol(table, strings, &symbols[i]);
        local_count += symbols[i].binding == STB_LOCAL;
    }
    image_set_symbols(sections, index, table, strings, local_count);
    sections[STRINGS_INDEX] = sections[index + 1];
    sections[index].link = STRINGS_INDEX;
}

static ElfSection relocation_section(Object *object, Unit *unit, const Section *section, uint32_t symbol_table) {
    const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
    Buffer *table = image_table(object, unit), *name = image_table(object, unit);
    for (const Relocation *each = relocations; each < relocations + relocation_count(section); each++)
        image_add_relocation(table, each->offset, each->type, each->symbol ? each->symbol->index : 0, each->addend);
    buffer_add_string(name, ".rela");
    buffer_add_string(name, section->name);
    return (ElfSection){.name = buffer_text(name),
                        .type = SHT_RELA,
                        .flags = SHF_INFO_LINK | (section->flags & SHF_GROUP),
                        .size = table->size,
                        .link = symbol_table,
                        .info = section->index,
                        .alignment = 8,
                        .entry_size = ELF_RELOCATION_SIZE,
                        .data = table->data};
}

// A group lists the indexes of its members. `words` holds those so far, or NULL.
static ElfSection group_with(Object *object, Unit *unit, Buffer **words, const Section *member, uint32_t symbol_table) {
    if (!*words) {
        *words = image_table(object, unit);
        buffer_add_little(*words, member->comdat ? GRP_COMDAT : 0, 4);
    }
    for (uint32_t i = 0; i < (relocation_count(member) ? 2u : 1u); i++)
        buffer_add_little(*words, member->index + i, 4);
    // A group may go by the name of a section, and then has that section's symbol.
    const Symbol *signature = member->key.group;
    if (!signature->index && signature->name->sections)
        signature = &signature->name->sections->symbol;
    return (ElfSection){.name = ".group",
                        .type = SHT_GROUP,
                        .size = (*words)->size,
                        .link = symbol_table,
                        .info = signature->index,
                        .alignment = 4,
                        .entry_size = 4,
                        .data = (*words)->data};
}

// After the unit's sections come the symbol table and the names of the sections.
void elf_build(Object *object, Unit *unit, OsAbi os) {
    uint32_t symbol_table = elf_number_sections(unit), count = symbol_table + 2;
    ElfSection *sections = arena_allocate(&unit->arena, count * sizeof *sections);
    Buffer **groups = (Buffer **)arena_allocate(&unit->arena, count * sizeof(Buffer *));
    set_symbol_table(object, unit, sections, symbol_table);
    for (const Section *section = unit->sections.first; section; section = section->next) {
        sections[section->index] = elf_section(section);
        if (section->key.linked && section->key.linked->section)
            sections[section->index].link = section->key.linked->section->index;
        if (relocation_count(section))
            sections[section->index + 1] = relocation_section(object, unit, section, symbol_table);
        uint32_t group = section->key.group ? section->key.group->group : 0;
        if (group)
            sections[group] = group_with(object, unit, &groups[group], section, symbol_table);
    }
    image_write(object, unit, &(ElfFile){ET_REL, image_header(unit, os), sections, .section_count = count});
}

void elf_relocation_sites(const Unit *unit, Buffer *sites) {
    for (const Section *section = unit->sections.first; section; section = section->next) {
        const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
        for (size_t i = 0; section->flags & SHF_ALLOC && i < relocation_count(section); i++) {
            const Location *location = relocations[i].location;
            uint32_t line = location && location->source ? location->line : 0;
            const char *path = line ? source_origin(location->source, &line) : "";
            buffer_add_format(sites, "%u %s", (unsigned)line, path);
            buffer_add_char(sites, '\0');
        }
    }
}
