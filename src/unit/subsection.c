#include "unit/subsection.h"

#include <stdlib.h>

#include "base/limits.h"
#include "unit/fixup.h"
#include "unit/gap.h"
#include "unit/site.h"

Section *subsection_get(Unit *unit, Section *section, uint32_t number) {
    Section *whole = section_whole(section);
    SectionKey key = whole->key;
    key.subsection = number;
    Section *part = section_find(unit, key);
    if (part)
        return part;
    part = section_new(unit, key, whole->type, whole->flags);
    part->whole = whole;
    part->entry_size = whole->entry_size;
    part->comdat = whole->comdat;
    part->next = unit->sections.subsections;
    return unit->sections.subsections = part;
}

static int by_number(const void *a, const void *b) {
    uint64_t left = (*(Section *const *)a)->key.subsection, right = (*(Section *const *)b)->key.subsection;
    return (left > right) - (left < right);
}

static void sort(Unit *unit) {
    unit->scratch.size = 0;
    for (Section *part = unit->sections.subsections; part; part = part->next)
        buffer_add(&unit->scratch, (const void *)&part, sizeof(Section *));
    Section **parts = (Section **)(void *)unit->scratch.data;
    size_t count = unit->scratch.size / sizeof(Section *);
    qsort((void *)parts, count, sizeof(Section *), by_number);
    for (size_t i = 0; i < count; i++)
        parts[i]->next = i + 1 < count ? parts[i + 1] : NULL;
    unit->sections.subsections = parts[0];
}

static void join(Section *part) {
    Section *whole = part->whole;
    part->start = (uint32_t)whole->bytes.size;
    if (part->bytes.size)
        buffer_add(&whole->bytes, part->bytes.data, part->bytes.size);
    buffer_free(&part->bytes);
    gaps_join(part);
    sites_join(part);
    whole->has_instructions |= part->has_instructions;
    whole->stretches.size = 0; // they miss the registers of the subsection, so the checker must follow the code
}

void subsections_join(Unit *unit) {
    Sections *sections = &unit->sections;
    if (!sections->subsections)
        return;
    section_drop_mark(unit);
    sort(unit);
    for (Section *part = sections->subsections; part; part = part->next) {
        if (part->bytes.size >= LIMIT_SECTION_SIZE - part->whole->bytes.size) {
            unit->diagnostics.revisited = &part->location;
            section_stop_at_limit(unit, part);
            unit->diagnostics.revisited = NULL;
            return;
        }
        join(part);
    }
    for (Symbol *label = unit->symbols.first; label; label = label->next) {
        if (label->section && label->section->whole) {
            label->value.number += label->section->start;
            label->gaps += label->section->first_gap;
            label->section = label->section->whole;
        }
    }
    for (Fixup *fixup = sections->fixups; fixup; fixup = fixup->next) {
        fixup->offset += fixup->section->start;
        fixup->section = section_whole(fixup->section);
    }
    sections->current = section_whole(sections->current);
    unit->symbols.epoch++;
}
