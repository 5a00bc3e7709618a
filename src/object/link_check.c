// What a unit can hold and a code object cannot.
#include <inttypes.h>

#include "object/linker.h"

// No sum of addresses overflows below this, and no GPU has as much memory.
#define MOST_COMMON_BYTES (UINT64_C(1) << 40)

static bool is_made_by_linker(const char *name) {
    static const char *const names[] = {".dynsym", ".dynstr", ".dynamic", ".hash", ".gnu.hash", ".rela.dyn", ".got"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void check_section(Unit *unit, const Section *section) {
    if (section->flags & SHF_EXCLUDE)
        return;
    if (section->flags & SHF_TLS)
        unit_error(unit, (Span){0},
                   "cannot link the section '%s': a code object has no thread-local storage; use .data or .bss",
                   section->name);
    else if (is_made_by_linker(section->name))
        unit_error(unit, (Span){0}, "cannot link the section '%s': the linker makes that one; give it another name",
                   section->name);
}

static void check_symbol(Unit *unit, const ElfSymbol *symbol, uint64_t *common_bytes) {
    if (symbol->type == STT_TLS || symbol->type == STT_GNU_IFUNC)
        unit_error(unit, (Span){0}, "cannot link '%s': a code object has no %s", symbol->name,
                   symbol->type == STT_TLS ? "thread-local storage" : "indirect functions");
    if (symbol->section != SHN_COMMON)
        return;
    uint64_t left = MOST_COMMON_BYTES - *common_bytes, alignment = symbol->value;
    if (symbol->size > left || alignment > left - symbol->size)
        unit_error(unit, (Span){0}, "cannot link '%s': with it the .comm symbols take more than %" PRIu64 " GiB",
                   symbol->name, MOST_COMMON_BYTES >> 30);
    else
        *common_bytes += symbol->size + alignment;
}

void link_check(Unit *unit, const ElfSymbol *symbols, size_t count) {
    for (const Section *section = unit->sections.first; section; section = section->next) {
        unit->diagnostics.revisited = &section->location;
        check_section(unit, section);
    }
    unit->diagnostics.revisited = NULL;
    uint64_t common_bytes = 0;
    for (size_t i = 0; i < count; i++)
        check_symbol(unit, &symbols[i], &common_bytes);
}
