#include "unit/section.h"

#include <inttypes.h>

#include "base/elf.h"
#include "base/limits.h"
#include "unit/gap.h"

static const uint32_t S_NOP_0 = 0xbf800000; // the same in every generation

// Thousands of sections may share a name, so each is also filed under the bytes of its key, which no source can spell.
Section *section_find(Unit *unit, SectionKey key) {
    const Name *filed = name_find(unit, (const char *)&key, sizeof key);
    return filed ? filed->sections : NULL;
}

Section *section_new(Unit *unit, SectionKey key, uint32_t type, uint64_t flags) {
    Section *section = arena_allocate(&unit->arena, sizeof *section);
    *section = (Section){.name = key.name->text, .key = key, .type = type, .flags = flags, .alignment = 1};
    section->bytes.heap = section->relocations.heap = &unit->heap;
    section->sites.heap = section->site_anchors.heap = section->gaps.heap = section->stretches.heap = &unit->heap;
    section->symbol = (Symbol){.name = key.name, .kind = SYMBOL_LABEL, .section = section};
    section->location = location_keep(unit);
    name_intern(unit, (const char *)&key, sizeof key)->sections = section;
    return section;
}

Section *section_add(Unit *unit, SectionKey key, uint32_t type, uint64_t flags) {
    Section *section = section_new(unit, key, type, flags);
    key.name->sections = *unit->sections.last = section;
    unit->sections.last = &section->next;
    return section;
}

static void free_list(Section *first) {
    for (Section *section = first; section; section = section->next) {
        buffer_free(&section->bytes);
        buffer_free(&section->relocations);
        buffer_free(&section->sites);
        buffer_free(&section->site_anchors);
        buffer_free(&section->gaps);
        buffer_free(&section->stretches);
    }
}

void sections_free(Sections *sections) {
    buffer_free(&sections->lines);
    buffer_free(&sections->labels);
    free_list(sections->first);
    free_list(sections->subsections);
}

static bool is_at_mark(const Unit *unit) {
    return unit->sections.mark.section == unit->sections.current &&
           unit->sections.mark.offset == unit->sections.current->bytes.size;
}

static bool refuse_in_capture(Unit *unit, const char *what) {
    return unit_error(unit, (Span){0}, "a capture holds only instructions and labels; put %s outside it", what);
}

void section_drop_mark(Unit *unit) {
    if (is_at_mark(unit))
        unit->sections.mark.section = NULL;
}

void section_switch(Unit *unit, Section *section) {
    if (section != unit->sections.current && unit_is_capturing(unit))
        refuse_in_capture(unit, "a change of section");
    if (section != unit->sections.current)
        section_drop_mark(unit);
    if (unit->listing.lister && section != unit->sections.current) {
        unit->listing.lister->section(unit, section_whole(section));
        if (section->whole)
            buffer_add_format(&unit->listing.text, "\t.subsection\t%" PRIu64 "\n", section->key.subsection);
    }
    unit->sections.current = section;
    usage_turn(unit);
}

Value section_address(Unit *unit, Section *section, int64_t offset) {
    Value address = symbol_reference(unit, &section_whole(section)->symbol);
    value_apply(unit, (Span){0}, OP_ADD, &address, (Value){offset, NULL});
    return address;
}

bool section_stop_at_limit(Unit *unit, const Section *section) {
    return unit_stop(unit, "section %s would pass the limit of %d MiB", section->name, LIMIT_SECTION_SIZE >> 20);
}

bool section_has_room(Unit *unit, uint64_t size) {
    if (unit_is_capturing(unit))
        return refuse_in_capture(unit, "data and padding");
    return size < LIMIT_SECTION_SIZE - unit->sections.current->bytes.size ||
           section_stop_at_limit(unit, unit->sections.current);
}

bool section_holds_bytes(Unit *unit) {
    return unit->sections.current->type != SHT_NOBITS ||
           unit_error(unit, (Span){0}, "section %s takes no room in the file, so it can hold only zeros",
                      unit->sections.current->name);
}

bool section_emit(Unit *unit, const void *bytes, size_t size) {
    for (size_t i = 0; unit->sections.current->type == SHT_NOBITS && i < size; i++)
        if (((const char *)bytes)[i])
            return section_holds_bytes(unit);
    if (!section_has_room(unit, size))
        return false;
    if (unit->listing.lister)
        unit->listing.lister->bytes(unit, bytes, size);
    buffer_add(&unit->sections.current->bytes, bytes, size);
    return true;
}

static void add_pattern(Buffer *bytes, uint64_t count, uint64_t pattern, unsigned size) {
    if (!pattern || size <= 1) {
        buffer_add_repeated(bytes, (char)pattern, count * size);
        return;
    }
    buffer_reserve(bytes, count * size);
    for (uint64_t i = 0; i < count; i++)
        buffer_add_little(bytes, pattern, size);
}

bool section_fill(Unit *unit, uint64_t count, uint64_t pattern, unsigned size) {
    if (!section_has_room(unit, (count < LIMIT_SECTION_SIZE ? count : LIMIT_SECTION_SIZE) * size) ||
        (count && size && pattern && !section_holds_bytes(unit)))
        return false;
    if (unit->listing.lister)
        unit->listing.lister->fill(unit, count, pattern, size);
    add_pattern(&unit->sections.current->bytes, count, pattern, size);
    return true;
}

uint64_t padding_size(uint64_t offset, uint64_t alignment, Padding padding) {
    uint64_t missing = -offset & (alignment - 1);
    return padding.most && missing > padding.most ? 0 : missing;
}

void padding_add(Buffer *bytes, uint64_t size, Padding padding, bool is_code) {
    if (!padding.size)
        padding = (Padding){.pattern = is_code ? S_NOP_0 : 0, .size = 4};
    add_pattern(bytes, size % padding.size, 0, 1);
    add_pattern(bytes, size / padding.size, padding.pattern, padding.size);
}

bool section_is_code(const Section *section) {
    return section->flags & SHF_EXECINSTR;
}

bool section_align(Unit *unit, uint64_t alignment, Padding padding) {
    Section *section = unit->sections.current;
    uint64_t missing = padding_size(section->bytes.size, alignment, padding);
    if (padding.size && missing % padding.size && !section->whole)
        return unit_error(unit, (Span){0}, "the padding is %" PRIu64 " bytes, which values of %u bytes cannot fill",
                          missing, padding.size);
    if (!section_has_room(unit, missing))
        return false;
    if (unit->listing.lister)
        unit->listing.lister->align(unit, alignment, padding);
    if (section_whole(section)->alignment < alignment)
        section_whole(section)->alignment = alignment;
    if (is_at_mark(unit))
        unit->sections.mark.offset += missing;
    // The padding of a branch is a whole word, so it changes no smaller alignment.
    if (section->whole ? alignment > 1 : alignment > 4 && gaps_count(unit, section))
        gap_add(unit,
                &(Gap){.kind = GAP_ALIGNMENT, .added = (int64_t)missing, .alignment = alignment, .padding = padding});
    padding_add(&section->bytes, missing, padding, section_is_code(section));
    return true;
}
