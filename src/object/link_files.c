// Objects as the linker's input: their targets must agree, their symbols are resolved by name, a group is taken once,
// and a member of an archive only when it is needed.
#include <stdlib.h>

#include "base/limits.h"
#include "base/little.h"
#include "object/linker.h"
#include "object/view.h"

enum { XNACK_SHIFT = 8, SRAMECC_SHIFT = 10, MODE_BITS = 0xf00, OLDEST_ABI = 2 };

typedef struct File {
    const LinkFile *given;
    View view;
    ViewSection table;      // of its symbols
    Location location;      // of the file as a whole
    Input **inputs;         // by their index in the file; NULL for those that are left out
    uint32_t *numbers;      // of its symbols, among the linker's; NULL until the file is taken
    size_t resolved;        // so many of its symbols have had the members that they need taken
    struct File *taken_for; // the file that was being resolved then
} File;

// All that goes by one name.
typedef struct Global {
    const char *name;
    uint32_t number; // of its symbol, or 0
    File *definer;
    File *offer; // the first member of an archive that defines it
    bool has_group;
} Global;

typedef struct Resolver {
    Linker linker;
    Global *globals;
    size_t mask;
    const File *first, *setters[2]; // that gave the target, and its xnack and sramecc
} Resolver;

static void *allocate(Resolver *resolver, size_t count, size_t size) {
    return arena_allocate(&resolver->linker.unit->arena, count * size);
}

static Global *global_named(const Resolver *resolver, const char *name) {
    size_t at = (size_t)link_gnu_hash(name) * 0x9e3779b1U >> 7 & resolver->mask;
    while (resolver->globals[at].name && strcmp(resolver->globals[at].name, name) != 0)
        at = (at + 1) & resolver->mask;
    resolver->globals[at].name = name;
    return &resolver->globals[at];
}

// ---- Targets

static unsigned mode_of(uint32_t flags, unsigned shift) {
    return flags >> shift & 3;
}

static const char *spell_mode(const View *view, unsigned shift) {
    static const char *const words[2][4] = {{"", "", ":xnack-", ":xnack+"}, {"", "", ":sramecc-", ":sramecc+"}};
    return view->os_abi == OSABI_HSA ? words[shift == SRAMECC_SHIFT][mode_of(view->flags, shift)] : "";
}

static bool refuse_target(Resolver *resolver, const File *file, const File *other) {
    const View *a = &file->view, *b = &other->view;
    if (a->os_abi == OSABI_HSA && b->os_abi == OSABI_HSA && a->abi_version != b->abi_version)
        return unit_error_at(resolver->linker.unit, &file->location,
                             "its code object version is %d, and that of '%s' is %d", a->abi_version + 2,
                             other->given->name, b->abi_version + 2);
    if (a->os_abi != b->os_abi)
        return unit_error_at(resolver->linker.unit, &file->location,
                             "its triple names another system than that of '%s'", other->given->name);
    return unit_error_at(resolver->linker.unit, &file->location, "it is for %s%s%s, and '%s' is for %s%s%s",
                         a->processor->name, spell_mode(a, SRAMECC_SHIFT), spell_mode(a, XNACK_SHIFT),
                         other->given->name, b->processor->name, spell_mode(b, SRAMECC_SHIFT),
                         spell_mode(b, XNACK_SHIFT));
}

// A file that may run in either mode takes on that of the others.
static bool adopt_target(Resolver *resolver, const File *file) {
    const View *view = &file->view;
    ElfHeader *header = &resolver->linker.header;
    if (!resolver->first) {
        resolver->first = resolver->setters[0] = resolver->setters[1] = file;
        *header = (ElfHeader){view->os_abi, view->abi_version, view->flags};
    }
    uint32_t open_bits = view->os_abi == OSABI_HSA ? MODE_BITS : 0;
    if (view->os_abi != header->os || view->abi_version != header->abi_version ||
        (view->flags ^ header->flags) & ~open_bits)
        return refuse_target(resolver, file, resolver->first);
    for (unsigned i = 0, shift = XNACK_SHIFT; open_bits && i < 2; i++, shift = SRAMECC_SHIFT) {
        unsigned own = mode_of(view->flags, shift), so_far = mode_of(header->flags, shift);
        if (own >= SETTING_OFF && so_far >= SETTING_OFF && own != so_far)
            return refuse_target(resolver, file, resolver->setters[i]);
        if (own > so_far) {
            header->flags ^= (own ^ so_far) << shift;
            resolver->setters[i] = file;
        }
    }
    return true;
}

// ---- Sections

static bool refuse_section(Resolver *resolver, const File *file, const ViewSection *section, const char *problem) {
    return unit_error_at(resolver->linker.unit, &file->location, "cannot link the section '%s': %s", section->name,
                         problem);
}

static bool is_repeated_group(const Resolver *resolver, const File *file, const ViewSection *group) {
    if (group->size < 4 || !(little_read(group->bytes, 4) & GRP_COMDAT) || group->info >= file->table.count)
        return false;
    ElfSymbol signature = view_symbol(&file->view, &file->table, group->info);
    bool is_section = signature.type == STT_SECTION && signature.section < file->view.section_count;
    Global *global =
        global_named(resolver, is_section ? view_section(&file->view, signature.section).name : signature.name);
    bool is_repeated = global->has_group;
    global->has_group = true;
    return is_repeated;
}

static void add_sections(Resolver *resolver, File *file) {
    uint32_t count = file->view.section_count;
    bool *is_left_out = allocate(resolver, count, sizeof(bool));
    size_t *relocations = allocate(resolver, count, sizeof(size_t));
    for (uint32_t i = 1; i < count; i++) {
        ViewSection section = view_section(&file->view, i);
        bool is_repeated = section.type == SHT_GROUP && is_repeated_group(resolver, file, &section);
        for (uint64_t at = 4; is_repeated && at + 4 <= section.size; at += 4)
            is_left_out[little_read(section.bytes + at, 4) < count ? little_read(section.bytes + at, 4) : 0] = true;
        if (section.table == VIEW_RELOCATIONS)
            relocations[section.info] += section.count;
        is_left_out[i] |= section.table != VIEW_NO_TABLE || section.type == SHT_STRTAB || section.type == SHT_NULL;
    }
    file->inputs = (Input **)allocate(resolver, count, sizeof(Input *));
    for (uint32_t i = 1; i < count; i++) {
        ViewSection section = view_section(&file->view, i);
        if (is_left_out[i])
            continue;
        if (section.flags & SHF_COMPRESSED)
            refuse_section(resolver, file, &section, "it is compressed; build it without -gz");
        if (section.size > LIMIT_SECTION_SIZE || section.alignment > LIMIT_SECTION_SIZE)
            refuse_section(resolver, file, &section, "its size or its alignment is past the limit");
        ElfSection elf = {section.name,
                          section.type,
                          .flags = section.flags,
                          .size = section.size,
                          .alignment = section.alignment,
                          .entry_size = section.entry_size,
                          .data = (char *)section.bytes};
        file->inputs[i] = link_add_input(&resolver->linker, elf, relocations[i], &file->location);
        file->inputs[i]->relocation_count = 0;
    }
}

// The place in its source of a file's next relocation, or else the file.
static const Location *next_site(Resolver *resolver, const File *file, Piece *sites, Source **source) {
    if (!sites->size)
        return &file->location;
    char *path;
    uint32_t line = (uint32_t)strtoul(sites->data, &path, 10);
    size_t length = strlen(sites->data) + 1;
    *sites = (Piece){sites->data + length, sites->size - length};
    if (!line)
        return &file->location;
    if (strcmp((*source)->path, ++path) != 0)
        *source = source_add(&resolver->linker.unit->sources, path, "", 0);
    return arena_copy(&resolver->linker.unit->arena, &(Location){*source, .line = line}, sizeof(Location));
}

static void add_relocations(Resolver *resolver, const File *file) {
    Piece sites = file->given->sites;
    Source *source = file->location.source;
    for (uint32_t i = 1; i < file->view.section_count; i++) {
        ViewSection table = view_section(&file->view, i);
        if (table.table != VIEW_RELOCATIONS)
            continue;
        Input *input = file->inputs[table.info];
        bool is_loaded = view_section(&file->view, table.info).flags & SHF_ALLOC;
        for (size_t k = 0; k < table.count; k++) {
            ViewRelocation read = view_relocation(&table, k);
            const Location *site = is_loaded ? next_site(resolver, file, &sites, &source) : &file->location;
            if (!input)
                continue;
            if (!read.has_addend || read.symbol >= file->table.count ||
                link_relocation_size(read.type) > input->elf.size - read.offset) {
                refuse_section(resolver, file, &table, read.has_addend ? "it is damaged" : "it has no addends");
                break;
            }
            input->relocations[input->relocation_count++] =
                (LinkRelocation){read.offset, read.type, file->numbers[read.symbol], read.addend, site};
        }
    }
}

// ---- Symbols

typedef enum Strength { UNDEFINED, WEAK, COMMON, STRONG } Strength;

static Strength strength_of(const LinkSymbol *symbol) {
    if (symbol->elf.section == SHN_COMMON)
        return COMMON;
    if (!symbol->input && symbol->elf.section == SHN_UNDEF)
        return UNDEFINED;
    return symbol->elf.binding == STB_WEAK || symbol->elf.binding == STB_GNU_UNIQUE ? WEAK : STRONG;
}

static bool are_same_number(const LinkSymbol *a, const LinkSymbol *b) {
    return a->elf.section == SHN_ABS && b->elf.section == SHN_ABS && a->elf.value == b->elf.value;
}

// The stronger definition stands, with the narrower visibility.
static void merge(Resolver *resolver, File *file, Global *global, const LinkSymbol *added) {
    LinkSymbol *kept = &resolver->linker.symbols[global->number];
    Strength before = strength_of(kept), now = strength_of(added);
    uint8_t a = kept->elf.visibility, b = added->elf.visibility;
    if (now == STRONG && before == STRONG && !are_same_number(kept, added)) {
        unit_error_at(resolver->linker.unit, &file->location, "'%s' is defined twice: here, and in '%s'", global->name,
                      global->definer->given->name);
    } else if (now == COMMON && before == COMMON) {
        kept->elf.size = added->elf.size > kept->elf.size ? added->elf.size : kept->elf.size;
        kept->elf.value = added->elf.value > kept->elf.value ? added->elf.value : kept->elf.value;
    } else if (now > before || (before == UNDEFINED && added->elf.binding != STB_WEAK)) {
        *kept = *added;
        global->definer = file;
    }
    kept->elf.visibility = a == STV_DEFAULT || (b != STV_DEFAULT && b < a) ? b : a;
}

static void add_symbols(Resolver *resolver, File *file) {
    Linker *linker = &resolver->linker;
    for (size_t i = 1; i < file->table.count; i++) {
        LinkSymbol symbol = {.elf = view_symbol(&file->view, &file->table, i)};
        if (symbol.elf.section < SHN_LORESERVE) {
            symbol.input = file->inputs[symbol.elf.section];
            symbol.elf.section = SHN_UNDEF;
            symbol.elf.value = symbol.input ? symbol.elf.value : 0;
        }
        Global *global = symbol.elf.binding == STB_LOCAL ? NULL : global_named(resolver, symbol.elf.name);
        if (global && global->number) {
            merge(resolver, file, global, &symbol);
            file->numbers[i] = global->number;
            continue;
        }
        linker->symbols[file->numbers[i] = linker->symbol_count++] = symbol;
        if (global)
            global->number = file->numbers[i], global->definer = file;
    }
}

// ---- Files

static void take(Resolver *resolver, File *file, File *taken_for) {
    file->numbers = allocate(resolver, file->table.count + 1, sizeof(uint32_t));
    file->taken_for = taken_for;
    adopt_target(resolver, file);
    add_sections(resolver, file);
    add_symbols(resolver, file);
    add_relocations(resolver, file);
}

// The member of an archive that is to define a symbol which is needed and lacks a definition, or NULL.
static File *needed_for(const Resolver *resolver, const Global *global) {
    const LinkSymbol *symbol = &resolver->linker.symbols[global->number];
    bool is_needed = global->number && strength_of(symbol) == UNDEFINED && symbol->elf.binding != STB_WEAK;
    return is_needed && global->offer && !global->offer->numbers ? global->offer : NULL;
}

// Takes a file and, depth first, the members that it needs of the archives so far.
static void take_with_members(Resolver *resolver, File *file) {
    take(resolver, file, NULL);
    while (file) {
        if (++file->resolved >= file->table.count) {
            file = file->taken_for;
            continue;
        }
        const ElfSymbol *symbol = &resolver->linker.symbols[file->numbers[file->resolved]].elf;
        File *member = symbol->binding == STB_LOCAL ? NULL : needed_for(resolver, global_named(resolver, symbol->name));
        if (member) {
            take(resolver, member, file);
            file = member;
        }
    }
}

// As in ld.lld, a member serves the files after its archive too.
static void offer(Resolver *resolver, File *member) {
    for (size_t i = 1; i < member->table.count && !member->numbers; i++) {
        ElfSymbol symbol = view_symbol(&member->view, &member->table, i);
        if (symbol.binding == STB_LOCAL || symbol.section == SHN_UNDEF)
            continue;
        Global *global = global_named(resolver, symbol.name);
        global->offer = global->offer ? global->offer : member;
        if (needed_for(resolver, global) == member)
            take_with_members(resolver, member);
    }
}

// Gives how many names it may add.
static size_t open_file(Resolver *resolver, File *file) {
    Unit *unit = resolver->linker.unit;
    const View *view = &file->view;
    file->location.source = source_add(&unit->sources, file->given->name, "", 0);
    const char *problem =
        !view_open(&file->view, (const uint8_t *)file->given->bytes.data, file->given->bytes.size) ? view->problem
        : view->is_linked  ? "is a code object, which is linked already; give its objects or its source"
        : !view->processor ? "is for an unknown processor"
        : view->os_abi == OSABI_HSA && view->abi_version < OLDEST_ABI ? "is older than code object version 4"
                                                                      : NULL;
    if (problem)
        return unit_error(unit, (Span){0}, "'%s' %s", file->given->name, problem);
    size_t names = 0;
    for (uint32_t i = 1; i < view->section_count; i++) {
        ViewSection section = view_section(view, i);
        names += section.type == SHT_GROUP;
        if (section.type == SHT_SYMTAB)
            file->table = section;
    }
    for (size_t i = 1; i < file->table.count; i++)
        names += view_symbol(view, &file->table, i).binding != STB_LOCAL;
    return names;
}

const Processor *link_files(Object *object, Unit *unit, const LinkFile *given, size_t count, LinkOptions options,
                            ElfHeader *header) {
    Resolver resolver = {.linker = {object, unit, options, .symbol_count = 1}};
    File *files = allocate(&resolver, count, sizeof *files);
    size_t names = 0, symbols = 1;
    for (size_t i = 0; i < count; i++) {
        files[i].given = &given[i];
        names += open_file(&resolver, &files[i]);
        symbols += files[i].table.count;
    }
    if (unit->diagnostics.errors)
        return NULL;
    while (resolver.mask < 2 * names + 1)
        resolver.mask = 2 * resolver.mask + 1;
    resolver.globals = allocate(&resolver, resolver.mask + 1, sizeof(Global));
    resolver.linker.symbols = allocate(&resolver, symbols, sizeof(LinkSymbol));
    for (File *file = files; file < files + count; file++) {
        if (file->given->is_lazy)
            offer(&resolver, file);
        else
            take_with_members(&resolver, file);
    }
    if (!resolver.first)
        unit_error(unit, (Span){0},
                   "there is nothing to link, as a member of an archive is taken only for a symbol that is "
                   "needed; put -Wl,--whole-archive before it");
    *header = resolver.linker.header;
    return !unit->diagnostics.errors && link_run(&resolver.linker) ? resolver.first->view.processor : NULL;
}
