#include "unit/gap.h"

#include <inttypes.h>

#include "base/limits.h"
#include "isa/field.h"
#include "unit/fixup.h"
#include "unit/site.h"

// A distance that was used before the gaps in it were closed, and so must not change.
typedef struct Commitment {
    struct Commitment *next;
    Section *section;
    uint32_t plus, minus; // the gaps before each label
    int64_t shift;
    Location location;
} Commitment;

static Gap *gaps_of(const Section *section) {
    return (Gap *)(void *)section->gaps.data;
}

static uint32_t count_of(const Section *section) {
    return (uint32_t)(section->gaps.size / sizeof(Gap));
}

uint32_t gaps_count(const Unit *unit, const Section *section) {
    return unit->sections.has_open_gaps ? count_of(section) : 0;
}

int64_t gaps_shift(const Section *section, uint32_t count) {
    return count ? gaps_of(section)[count - 1].shift : 0;
}

uint32_t gaps_before(const Section *section, uint64_t offset) {
    return (uint32_t)buffer_count_up_to(&section->gaps, sizeof(Gap), offset);
}

uint32_t gaps_moved(Section *section, uint64_t offset) {
    const Section *whole = section_whole(section);
    offset += section->start;
    return (uint32_t)((int64_t)offset + gaps_shift(whole, gaps_before(whole, offset)));
}

// ---- Adding

void gap_add(Unit *unit, Gap *gap) {
    Section *section = unit->sections.current;
    gap->offset = (int64_t)section->bytes.size;
    gap->end = (uint32_t)(gap->offset + gap->added);
    gap->location = location_keep(unit);
    buffer_add(&section->gaps, gap, sizeof *gap);
    unit->sections.has_open_gaps = true;
}

bool gap_is_faulty_branch(const Target *target, const Inst *inst) {
    const Shape *shape = form_shape(inst->form);
    return target_has(target, FEATURE_OFFSET_3F_BUG) && shape->format == FORMAT_SOPP &&
           shape_slots(shape)->accepts & CLASS_BRANCH;
}

// ---- Sizing

static void update_shifts(const Section *section, uint32_t first) {
    int64_t shift = gaps_shift(section, first);
    for (Gap *gap = gaps_of(section) + first; gap < gaps_of(section) + count_of(section); gap++) {
        if (gap->kind == GAP_ALIGNMENT)
            gap->size = (int64_t)padding_size((uint64_t)(gap->offset + shift), gap->alignment, gap->padding);
        else if (gap->kind == GAP_ORG)
            gap->size = gap->added - gap->lead + gaps_shift(section, gap->base) - shift;
        gap->shift = shift += gap->size - gap->added;
    }
}

static bool needs_nop(Unit *unit, Section *section, const Gap *gap) {
    Sum to;
    if (gap->kind != GAP_BRANCH || gap->size || gap->target->op != OP_SYMBOL)
        return false;
    if (symbol_is_exported(gap->target->symbol))
        return true;
    if (!value_resolve_final(unit, (Span){0}, (Value){0, gap->target}, &to) || !sum_is_address(&to))
        return false;
    if (to.plus->section != section)
        return section_whole(to.plus->section) != section_whole(section);
    return sum_offset(&to) + (uint64_t)(gaps_shift(section, to.plus->gaps) - gap->offset - gap->shift) ==
           UINT64_C(4) * FAULTY_BRANCH_OFFSET;
}

// One s_nop can bring another branch to the offset. As in llvm-mc, a round pads all that are there, and none is undone.
static void size_gaps(Unit *unit, Section *section, uint32_t first) {
    bool was_probing = unit->diagnostics.probing;
    const Gap *grown;
    unsigned rounds = 0;
    unit->diagnostics.probing = true; // a bad target is reported with its branch
    do {
        update_shifts(section, first);
        grown = NULL;
        for (Gap *gap = gaps_of(section) + first; gap < gaps_of(section) + count_of(section); gap++) {
            if (needs_nop(unit, section, gap)) {
                gap->size = 4;
                grown = gap;
            }
        }
    } while (grown && ++rounds <= LIMIT_PADDING_ROUNDS);
    unit->diagnostics.probing = was_probing;
    unit->symbols.epoch++;
    if (!grown)
        return;
    unit->diagnostics.revisited = arena_copy(&unit->arena, &grown->location, sizeof grown->location);
    unit_stop(unit,
              "each padded branch brings another to the offset 0x3f, more than %d times in a row; "
              "put s_nop 0 after this one",
              LIMIT_PADDING_ROUNDS);
    unit->diagnostics.revisited = NULL;
}

int64_t gaps_commit(Unit *unit, const Symbol *plus, const Symbol *minus) {
    Section *section = plus->section;
    // A label placed since the last call can be at the faulty offset only from the last few branches before that call.
    size_gaps(unit, section,
              section->sized_gaps > FAULTY_BRANCH_OFFSET ? section->sized_gaps - FAULTY_BRANCH_OFFSET - 1 : 0);
    section->sized_gaps = count_of(section);
    Commitment made = {unit->sections.commitments,
                       section,
                       plus->gaps,
                       minus->gaps,
                       gaps_shift(section, plus->gaps) - gaps_shift(section, minus->gaps),
                       location_keep(unit)};
    unit->sections.commitments = arena_copy(&unit->arena, &made, sizeof made);
    return made.shift;
}

// ---- Closing

void gaps_join(Section *part) {
    part->first_gap = count_of(part->whole);
    for (uint32_t i = 0; i < count_of(part); i++) {
        Gap gap = gaps_of(part)[i];
        gap.offset += part->start;
        gap.end += part->start;
        gap.size = 0;
        if (gap.is_absolute)
            gap.lead = part->start;
        else
            gap.base += part->first_gap;
        buffer_add(&part->whole->gaps, &gap, sizeof gap);
    }
}

static void check_commitment(Unit *unit, const Commitment *made) {
    const Section *whole = section_whole(made->section);
    uint32_t first = made->section->first_gap;
    if (gaps_shift(whole, first + made->plus) - gaps_shift(whole, first + made->minus) == made->shift)
        return;
    if (made->section->whole)
        unit_error_at(unit, &made->location,
                      "a distance was needed here, and the padding in it depends on where the subsection starts; "
                      "align the subsection before the first label");
    else
        unit_error_at(unit, &made->location,
                      "a distance was needed here, and the s_nop that %s needs after a branch has changed it since; "
                      "use it after the branch's label, or put s_nop 0 after the branch",
                      unit->target.processor->name);
}

// Whether the gaps can have their sizes.
static bool size_section(Unit *unit, Section *section) {
    size_gaps(unit, section, 0);
    for (const Gap *gap = gaps_of(section); gap < gaps_of(section) + count_of(section); gap++) {
        if (gap->size < 0)
            return unit_error_at(unit, &gap->location, ".org cannot move back %" PRId64 " bytes, over %s", -gap->size,
                                 gap->lead ? "the subsections before this one" : "the padding of branches");
        if (gap->kind == GAP_ALIGNMENT && gap->padding.size && gap->size % gap->padding.size)
            return unit_error_at(unit, &gap->location,
                                 "the padding is %" PRId64 " bytes, which values of %u bytes cannot fill", gap->size,
                                 gap->padding.size);
    }
    return !unit->diagnostics.stopped;
}

static void move_bytes(Unit *unit, Section *section) {
    Buffer *moved = &unit->scratch, *bytes = &section->bytes;
    size_t from = 0;
    moved->size = 0;
    for (const Gap *gap = gaps_of(section); gap < gaps_of(section) + count_of(section); gap++) {
        buffer_add(moved, bytes->data + from, (size_t)gap->offset - from);
        padding_add(moved, (uint64_t)gap->size, gap->padding, gap->kind == GAP_BRANCH || section_is_code(section));
        from = gap->end;
    }
    buffer_add(moved, bytes->data + from, bytes->size - from);
    bytes->size = 0;
    buffer_add(bytes, moved->data, moved->size);
}

void gaps_close(Unit *unit) {
    if (!unit->sections.has_open_gaps)
        return;
    for (Section *section = unit->sections.first; section; section = section->next) {
        if (!count_of(section))
            continue;
        if (size_section(unit, section))
            move_bytes(unit, section);
        else
            memset(section->gaps.data, 0, section->gaps.size); // so nothing moves
        Site *sites = (Site *)(void *)section->sites.data;
        for (size_t i = 0; i < site_count(section); i++)
            sites[i].offset += (uint32_t)gaps_shift(section, gaps_before(section, sites[i].offset));
    }
    for (const Commitment *made = unit->diagnostics.errors ? NULL : unit->sections.commitments; made; made = made->next)
        check_commitment(unit, made);
    for (Symbol *label = unit->symbols.first; label; label = label->next) {
        label->value.number += gaps_shift(label->section, label->gaps);
        label->gaps = 0;
    }
    for (Fixup *fixup = unit->sections.fixups; fixup; fixup = fixup->next)
        fixup->offset += (uint64_t)gaps_shift(fixup->section, gaps_before(fixup->section, fixup->offset));
    unit->sections.has_open_gaps = false;
    unit->symbols.epoch++;
}
