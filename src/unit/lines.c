#include "unit/lines.h"

#include "base/scan.h"

// A statement's location is where its first comment starts, and that may end on a later line.
static uint32_t first_line_of_code(const Location *location) {
    uint32_t line = location->line;
    const char *at = location->source && location->text ? source_line(location->source, line) : NULL;
    for (const char *end = at ? scan_skip(&(Scanner){at, at}) : NULL; at != end; at++)
        line += *at == '\n';
    return line;
}

// As in llvm-mc, all that a macro or a repetition expands to has the line of the outermost one.
static Location outermost(Unit *unit) {
    Location location = location_keep(unit);
    for (const Note *note = location.notes; note; note = note->location.notes) {
        if (note->is_expansion)
            location = note->location;
    }
    return location;
}

void lines_add_label(Unit *unit, const Symbol *label) {
    if (!section_is_code(label->section))
        return;
    Location location = outermost(unit);
    buffer_add(&unit->sections.labels, &(LineLabel){label, location.source, location.line}, sizeof(LineLabel));
}

void lines_add(Unit *unit) {
    Section *section = unit->sections.current;
    if (!section_is_code(section))
        return;
    Location location = outermost(unit);
    Buffer *rows = &unit->sections.lines;
    const LineRow *last = rows->size ? (const LineRow *)(const void *)(rows->data + rows->size) - 1 : NULL;
    // A long comment is read once, however many instructions its statement makes.
    bool is_known = last && last->source == location.source && last->statement_line == location.line;
    LineRow row = {section, location.source, location.line, is_known ? last->line : first_line_of_code(&location),
                   (uint32_t)section->bytes.size};
    buffer_add(rows, &row, sizeof row);
}
