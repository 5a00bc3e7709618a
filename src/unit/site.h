// Sites: the statements that a section's bytes came from. They are kept only for the checker, which reads the finished
// object and needs the way back to the source.
#ifndef TIDEASM_UNIT_SITE_H
#define TIDEASM_UNIT_SITE_H

#include "unit/unit.h"

// Its location is given by its distance from the last SiteAnchor, as most statements follow one another in one file.
typedef struct Site {
    uint32_t offset;
    uint16_t characters;
    uint16_t lines : 15;
    uint16_t is_instruction : 1;
} Site;

typedef struct SiteAnchor {
    uint32_t first_site;
    Location location;
} SiteAnchor;

static inline const Site *site_list(const Section *section) {
    return (const Site *)(const void *)section->sites.data;
}

static inline size_t site_count(const Section *section) {
    return section->sites.size / sizeof(Site);
}

// Notes that what is next added to the current section comes from the current location.
void site_add(Unit *unit, bool is_instruction);

// Adds the sites of a subsection, whose `start` is set, to those of its section.
void sites_join(const Section *part);

// The section that has this index in the object that was last made, or NULL.
const Section *site_section(const Unit *unit, uint32_t index);
// The last site at or before an offset, or NULL.
const Site *site_find(const Section *section, uint64_t offset);
Location site_location(const Section *section, const Site *site);

// A warning at the location of a site, and unless `cause` is NULL a note at that one.
void site_warn(Unit *unit, const Location *site, const char *name, const char *message, const Location *cause,
               const char *note);

#endif
