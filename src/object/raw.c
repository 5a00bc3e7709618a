#include "object/object.h"

void raw_check(Unit *unit) {
    const Section *text = unit->sections.first;
    const Relocation *relocations = (const Relocation *)(const void *)text->relocations.data;
    for (size_t i = 0; i < text->relocations.size / sizeof *relocations; i++) {
        const Symbol *symbol = relocations[i].symbol;
        if (symbol && symbol->kind == SYMBOL_UNDEFINED)
            unit_error_at(unit, relocations[i].location,
                          "'%s' is never defined, and raw code has no linker; define it, or write an object",
                          symbol->name->text);
        else
            unit_error_at(
                unit, relocations[i].location,
                "raw code cannot hold this relocation; use a local label of .text, or write an object or a code "
                "object");
    }
    for (const Section *section = text->next; section; section = section->next)
        if (section->has_instructions || (section_is_code(section) && section->bytes.size))
            unit_error_at(
                unit, &section->location,
                "raw code is .text alone, so the code in %s would be lost; move it to .text, or write an object",
                section->name);
}
