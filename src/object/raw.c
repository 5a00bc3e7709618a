#include "object/object.h"

void raw_check(Unit *unit) {
    const Section *text = unit->sections.first;
    const Relocation *relocations = (const Relocation *)(const void *)text->relocations.data;
    for (size_t i = 0; i < text->relocations.size / sizeof *relocations; i++) {
        const Symbol *symbol = relocations[i].symbol;
        unit->diagnostics.revisited = relocations[i].location;
        if (symbol && symbol->kind == SYMBOL_UNDEFINED)
            unit_error(unit, (Span){0},
                       "'%s' is never defined, and raw code has no linker; define it, or write an object",
                       symbol->name->text);
        else
            unit_error(unit, (Span){0},
                       "raw code cannot hold this relocation; use a local label of .text, or write an object or a code "
                       "object");
    }
    for (const Section *section = text->next; section; section = section->next) {
        unit->diagnostics.revisited = &section->location;
        if (section->has_instructions || (section_is_code(section) && section->bytes.size))
            unit_error(unit, (Span){0},
                       "raw code is .text alone, so the code in %s would be lost; move it to .text, or write an object",
                       section->name);
    }
    unit->diagnostics.revisited = NULL;
}
