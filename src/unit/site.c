#include "unit/site.h"

void site_add(Unit *unit, bool is_instruction) {
    Section *section = unit->sections.current;
    Site site = {(uint32_t)section->bytes.size, is_instruction, location_keep(unit)};
    buffer_add(&section->sites, &site, sizeof site);
}

const Section *site_section(const Unit *unit, uint32_t index) {
    const Section *section = index ? unit->sections.first : NULL;
    while (section && section->index != index)
        section = section->next;
    return section;
}

const Site *site_find(const Section *section, uint64_t offset) {
    size_t count = buffer_count_up_to(&section->sites, sizeof(Site), offset);
    return count ? &site_list(section)[count - 1] : NULL;
}

void site_warn(Unit *unit, const Location *site, const char *name, const char *message, const Location *cause,
               const char *note) {
    Location *location = arena_copy(&unit->arena, site, sizeof *location);
    if (cause) {
        Note link = {arena_copy(&unit->arena, note, strlen(note)), *cause};
        link.location.notes = location->notes;
        location->notes = arena_copy(&unit->arena, &link, sizeof link);
    }
    unit->diagnostics.revisited = location;
    unit_warning(unit, name, (Span){0}, "%s", message);
    unit->diagnostics.revisited = NULL;
}
