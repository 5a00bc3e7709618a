#include "unit/gap.h"

#include <inttypes.h>

#include "base/limits.h"
#include "isa/field.h"
#include "unit/fixup.h"
#include "unit/site.h"

// A distance that was used before the gaps in it were closed, and so must not change.
typedef struct Commitment {
    struct Commitment *next;
    const Section *section;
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
            gap->size = gap->added + gaps_shift(section, gap->base) - shift;
        gap->shift = shift += gap->size - gap->added;
    }
}

static bool needs_nop(Unit *unit, const Section *section, const Gap *gap) {
    Sum to;
    if (gap->kind != GAP_BRANCH || gap->size || gap->target->op != OP_SYMBOL)
        return false;
    if (symbol_is_exported(gap->target->symbol))
        return true;
    if (!value_resolve_final(unit, (Span){0}, (Value){0, gap->target}, &to) || !sum_is_address(&to))
        return false;
    return to.plus->section != section ||
           sum_offset(&to) + (uint64_t)(gaps_shift(section, to.plus->gaps) - gap->offset - gap->shift) ==
               UINT64_C(4) * FAULTY_BRANCH_OFFSET;
}

// One s_nop can bring another branch to the offset. As in llvm-mc, a round pads all that are there, and none is undone.
static void size_gaps(Unit *unit, const Section *section, uint32_t first) {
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

// Whether the gaps can have their sizes.
static bool size_section(Unit *unit, const Section *section) {
    size_gaps(unit, section, 0);
    for (const Gap *gap = gaps_of(section); gap < gaps_of(section) + count_of(section); gap++)
        if (gap->size < 0)
            return unit_error_at(unit, &gap->location,
                                 ".org cannot move back %" PRId64 " bytes, over the padding of branches", -gap->size);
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
    for (const Commitment *made = unit->diagnostics.errors ? NULL : unit->sections.commitments; made;
         made = made->next) {
        if (gaps_shift(made->section, made->plus) - gaps_shift(made->section, made->minus) != made->shift)
            unit_error_at(
                unit, &made->location,
                "a distance was needed here, and the s_nop that %s needs after a branch has changed it since; "
                "use it after the branch's label, or put s_nop 0 after the branch",
                unit->target.processor->name);
    }
    for (Symbol *label = unit->symbols.first; label; label = label->next) {
        label->value.number += gaps_shift(label->section, label->gaps);
        label->gaps = 0;
    }
    for (Fixup *fixup = unit->sections.fixups; fixup; fixup = fixup->next)
        fixup->offset += (uint64_t)gaps_shift(fixup->section, gaps_before(fixup->section, fixup->offset));
    unit->sections.has_open_gaps = false;
    unit->symbols.epoch++;
}
