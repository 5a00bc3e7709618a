#include "unit/site.h"

static const SiteAnchor *anchors_of(const Section *section) {
    return (const SiteAnchor *)(const void *)section->site_anchors.data;
}

// Whether a location is the same as the anchor's but for lying a little further on in the source.
static bool is_near(const Location *anchor, const Location *at) {
    return at->source == anchor->source && at->notes == anchor->notes && at->regions == anchor->regions &&
           at->may_repeat == anchor->may_repeat && at->has_arguments == anchor->has_arguments &&
           at->line - anchor->line <= INT16_MAX && (uintptr_t)at->text - (uintptr_t)anchor->text <= UINT16_MAX;
}

void site_add(Unit *unit, bool is_instruction) {
    Section *section = unit->sections.current;
    SiteAnchor here = {.first_site = (uint32_t)site_count(section)};
    diagnostics_locate(&unit->diagnostics, true, &here.location);
    size_t count = section->site_anchors.size / sizeof here;
    if (!count || !is_near(&anchors_of(section)[count - 1].location, &here.location)) {
        buffer_add(&section->site_anchors, &here, sizeof here);
        count++;
    }
    const Location *anchor = &anchors_of(section)[count - 1].location;
    Site site = {(uint32_t)section->bytes.size, (uint16_t)((uintptr_t)here.location.text - (uintptr_t)anchor->text),
                 (uint16_t)(here.location.line - anchor->line), is_instruction};
    buffer_add(&section->sites, &site, sizeof site);
}

void sites_join(const Section *part) {
    for (size_t i = 0; i < part->site_anchors.size / sizeof(SiteAnchor); i++) {
        SiteAnchor anchor = anchors_of(part)[i];
        anchor.first_site += (uint32_t)site_count(part->whole);
        buffer_add(&part->whole->site_anchors, &anchor, sizeof anchor);
    }
    for (size_t i = 0; i < site_count(part); i++) {
        Site site = site_list(part)[i];
        site.offset += part->start;
        buffer_add(&part->whole->sites, &site, sizeof site);
    }
}

Location site_location(const Section *section, const Site *site) {
    size_t count =
        buffer_count_up_to(&section->site_anchors, sizeof(SiteAnchor), (uint64_t)(site - site_list(section)));
    Location location = anchors_of(section)[count - 1].location;
    location.line += site->lines;
    location.text = location.text ? location.text + site->characters : NULL;
    return location;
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
        Note link = {.text = arena_copy(&unit->arena, note, strlen(note)), .location = *cause};
        link.location.notes = location->notes;
        location->notes = arena_copy(&unit->arena, &link, sizeof link);
    }
    unit->diagnostics.revisited = location;
    unit_warning(unit, name, (Span){0}, "%s", message);
    unit->diagnostics.revisited = NULL;
}
