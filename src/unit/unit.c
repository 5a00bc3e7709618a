#include "unit/unit.h"

#include <stdlib.h>

#include "base/elf.h"
#include "base/limits.h"
#include "unit/fixup.h"
#include "unit/gap.h"
#include "unit/lines.h"
#include "unit/named.h"
#include "unit/site.h"
#include "unit/virtual.h"

void unit_init(Unit *unit) {
    unit->code_object_version = 6;
    unit->arena.heap = unit->scratch.heap = unit->virtuals.heap = unit->owners.heap = unit->listing.text.heap =
        &unit->heap;
    unit->sources.arena = &unit->arena;
    diagnostics_init(&unit->diagnostics, &unit->arena);
    symbols_init(unit);
    unit->sections = (Sections){.last = &unit->sections.first, .last_fixup = &unit->sections.fixups};
    SectionKey text = {.name = name_intern(unit, ".text", strlen(".text"))};
    unit->sections.current = section_add(unit, text, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    unit->sections.current->alignment = 4;
}

void unit_free(Unit *unit) {
    sections_free(&unit->sections);
    sources_free(&unit->sources);
    diagnostics_free(&unit->diagnostics);
    buffer_free(&unit->scratch);
    buffer_free(&unit->virtuals);
    buffer_free(&unit->owners);
    buffer_free(&unit->listing.text);
    free((void *)unit->symbols.names.slots);
    arena_free(&unit->arena);
    *unit = (Unit){.diagnostics.finished = true};
}

bool unit_error(Unit *unit, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_error(&unit->diagnostics, span, format, arguments);
    va_end(arguments);
    return false;
}

bool unit_error_at(Unit *unit, const Location *location, const char *format, ...) {
    unit->diagnostics.revisited = arena_copy(&unit->arena, location, sizeof *location);
    va_list arguments;
    va_start(arguments, format);
    diagnostics_error(&unit->diagnostics, (Span){0}, format, arguments);
    va_end(arguments);
    unit->diagnostics.revisited = NULL;
    return false;
}

void unit_warning(Unit *unit, const char *name, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_warning(&unit->diagnostics, name, span, format, arguments);
    va_end(arguments);
}

bool unit_stop(Unit *unit, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostics_stop(&unit->diagnostics, format, arguments);
    va_end(arguments);
    return false;
}

bool unit_charge(Unit *unit, uint64_t lines) {
    if (lines > LIMIT_EXPANDED_LINES - unit->expanded_lines)
        return unit_stop(unit, "macros, repetitions and includes expand to more than %d lines", LIMIT_EXPANDED_LINES);
    unit->expanded_lines += lines;
    return true;
}

const Symbol *unit_register_named(Unit *unit, const char *name, size_t length) {
    const Name *found = unit->symbols.has_register_names ? name_find(unit, name, length) : NULL;
    return found && found->symbol && found->symbol->kind == SYMBOL_REGISTER ? found->symbol : NULL;
}

static inline bool has_room(Unit *unit, size_t size) {
    return (unit->sections.current->bytes.size + size < LIMIT_SECTION_SIZE && !unit->collect) ||
           section_has_room(unit, size);
}

// Only the first instruction after the data is at fault. Those that follow it are as far out.
__attribute__((cold)) static void warn_unaligned(Unit *unit, size_t size) {
    Section *section = unit->sections.current;
    size_t offset = section->bytes.size;
    if (offset != section->unaligned_end)
        unit_warning(unit, "unaligned", (Span){0},
                     "this instruction is at offset %zu, which is no multiple of 4; put .p2align 2 before it", offset);
    section->unaligned_end = offset + size;
}

__attribute__((noinline)) static void note_source(Unit *unit) {
    if (unit->sections.keeps_sites)
        site_add(unit, true);
    if (unit->sections.keeps_lines)
        lines_add(unit);
}

__attribute__((always_inline)) static inline bool emit_encoded(Unit *unit, const Inst *inst) {
    if (unit->collect && unit->collect(unit, inst, NULL))
        return true;
    if (!has_room(unit, sizeof inst->code) || !section_holds_bytes(unit))
        return false;
    unit->sections.current->has_instructions = true;
    if (unit->sections.current->bytes.size % 4)
        warn_unaligned(unit, inst->size);
    if (unit->sections.keeps_sites || unit->sections.keeps_lines)
        note_source(unit);
    usage_note(unit, &unit->usage, inst);
    size_t listed = unit->listing.lister ? unit->listing.lister->inst(unit, inst) : 0;
    // A copy of fixed size is a few moves, where one of inst->size would be a call.
    Buffer *bytes = &unit->sections.current->bytes;
    memcpy(buffer_reserve(bytes, sizeof inst->code), inst->code, sizeof inst->code);
    if (inst->symbolic)
        fixup_add_inst(unit, inst, listed);
    bytes->size += inst->size;
    if (inst->symbolic && gap_is_faulty_branch(&unit->target, inst))
        gap_add(unit, &(Gap){.kind = GAP_BRANCH, .target = inst->operands[0].expr});
    return true;
}

bool unit_emit_encoded(Unit *unit, Inst *inst) {
    if (unit->collect && unit->collect(unit, inst, NULL))
        return true;
    Register *virtuals[MOST_INST_REGISTERS];
    if (unit->virtuals.size && inst_virtuals(inst, virtuals))
        return unit_error(unit, (Span){0}, "'%s' has no registers outside a kernel",
                          virtual_of(unit, *virtuals[0])->name);
    return emit_encoded(unit, inst);
}

bool unit_encode(Unit *unit, Inst *inst) {
    Register *virtuals[MOST_INST_REGISTERS];
    if (!unit->virtuals.size || !inst_virtuals(inst, virtuals))
        return fixup_encode(unit, inst);
    Fault fault;
    return virtual_encode(unit, inst, &fault) || unit_error(unit, fault.span, "%s", fault.text);
}

__attribute__((noinline)) static bool emit_for_library(Unit *unit, Inst *inst) {
    if (!unit_encode(unit, inst))
        return false;
    if (unit->named)
        named_note(unit, inst);
    return unit_emit_encoded(unit, inst);
}

bool unit_emit_inst(Unit *unit, Inst *inst) {
    if (unit->virtuals.size || unit->named)
        return emit_for_library(unit, inst);
    return fixup_encode(unit, inst) && emit_encoded(unit, inst);
}

bool unit_emit_data(Unit *unit, Span span, Value value, unsigned size) {
    if (!has_room(unit, size) || (!value.expr && !fixup_check_data(unit, span, value.number, size)))
        return false;
    if ((value.expr || value.number) && !section_holds_bytes(unit))
        return false;
    if (unit->listing.lister)
        unit->listing.lister->data(unit, value, size);
    buffer_reserve(&unit->sections.current->bytes, size);
    if (value.expr)
        fixup_add(unit, &(Fixup){.expr = value.expr, .span = span, .size = size});
    buffer_add_little(&unit->sections.current->bytes, value.expr ? 0 : (uint64_t)value.number, size);
    return true;
}
