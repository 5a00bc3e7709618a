#include "unit/unit.h"

#include <stdlib.h>

#include "base/elf.h"
#include "syntax/listing.h"
#include "unit/fixup.h"
#include "unit/gap.h"
#include "unit/limits.h"
#include "unit/site.h"

void unit_init(Unit *unit) {
    unit->code_object_version = 6;
    unit->arena.heap = unit->scratch.heap = unit->listing.heap = &unit->heap;
    unit->diagnostics.heap = unit->message.heap = unit->root.statement.heap = &unit->heap;
    unit->script_numbers.heap = unit->mutings.heap = &unit->heap;
    unit->last_symbol = &unit->symbols;
    unit->last_section = &unit->sections;
    unit->last_fixup = &unit->fixups;
    unit->frame = &unit->root;
    unit->epoch = 1;
    unit->section = section_named(unit, ".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    unit->section->alignment = 4;
}

void unit_free(Unit *unit) {
    for (Section *section = unit->sections; section; section = section->next) {
        buffer_free(&section->bytes);
        buffer_free(&section->relocations);
        buffer_free(&section->sites);
        buffer_free(&section->gaps);
        buffer_free(&section->stretches);
    }
    for (Frame *frame = &unit->root; frame; frame = frame->inner) {
        buffer_free(&frame->own_arguments);
        buffer_free(&frame->statement);
    }
    for (Source *source = unit->sources; source; source = source->next)
        source_free(source);
    buffer_free(&unit->scratch);
    buffer_free(&unit->script_numbers);
    buffer_free(&unit->listing);
    buffer_free(&unit->diagnostics);
    buffer_free(&unit->message);
    buffer_free(&unit->mutings);
    free((void *)unit->names.slots);
    arena_free(&unit->arena);
    *unit = (Unit){0};
}

const Symbol *unit_register_named(Unit *unit, const char *name, size_t length) {
    const Name *found = unit->has_register_names ? name_find(unit, name, length) : NULL;
    return found && found->symbol && found->symbol->kind == SYMBOL_REGISTER ? found->symbol : NULL;
}

static inline bool has_room(Unit *unit, size_t size) {
    return (unit->section->bytes.size + size < LIMIT_SECTION_SIZE && !unit->collect) || section_has_room(unit, size);
}

// Only the first instruction after the data is at fault. Those that follow it are as far out.
__attribute__((cold)) static void warn_unaligned(Unit *unit, size_t size) {
    Section *section = unit->section;
    size_t offset = section->bytes.size;
    if (offset != section->unaligned_end)
        unit_warning(unit, "unaligned", (Span){0},
                     "this instruction is at offset %zu, which is no multiple of 4; put .p2align 2 before it", offset);
    section->unaligned_end = offset + size;
}

static inline bool emit_encoded(Unit *unit, const Inst *inst) {
    if (unit->collect && unit->collect(unit, inst, NULL))
        return true;
    if (!has_room(unit, sizeof inst->code) || !section_holds_bytes(unit))
        return false;
    unit->section->has_instructions = true;
    if (unit->section->bytes.size % 4)
        warn_unaligned(unit, inst->size);
    if (unit->keeps_sites)
        site_add(unit, true);
    usage_note(unit, &unit->usage, inst);
    size_t listed = unit->listing_kind ? listing_inst(unit, inst) : 0;
    // A copy of fixed size is a few moves, where one of inst->size would be a call.
    Buffer *bytes = &unit->section->bytes;
    memcpy(buffer_reserve(bytes, sizeof inst->code), inst->code, sizeof inst->code);
    if (inst->symbolic)
        fixup_add_inst(unit, inst, listed);
    bytes->size += inst->size;
    if (inst->symbolic && gap_is_faulty_branch(&unit->target, inst))
        gap_add_branch(unit, inst);
    return true;
}

bool unit_emit_inst(Unit *unit, Inst *inst) {
    return fixup_encode(unit, inst) && emit_encoded(unit, inst);
}

bool unit_emit_encoded(Unit *unit, const Inst *inst) {
    return emit_encoded(unit, inst);
}

bool unit_emit_data(Unit *unit, Span span, Value value, unsigned size) {
    if (!has_room(unit, size) || (!value.expr && !fixup_check_data(unit, span, value.number, size)))
        return false;
    if ((value.expr || value.number) && !section_holds_bytes(unit))
        return false;
    if (unit->listing_kind)
        listing_data(unit, value, size);
    buffer_reserve(&unit->section->bytes, size);
    if (value.expr)
        fixup_add_data(unit, span, value, size);
    buffer_add_little(&unit->section->bytes, value.expr ? 0 : (uint64_t)value.number, size);
    return true;
}
