#include "unit/pending.h"

Pending *pending_new(Unit *unit, const Mnemonic *half) {
    Pending *pending = arena_allocate(&unit->arena, sizeof *pending);
    *pending = (Pending){.location = location_keep(unit), .half = half};
    *(unit->symbols.pending ? &unit->symbols.last_pending->next : &unit->symbols.pending) = pending;
    return unit->symbols.last_pending = pending;
}

Pending *pending_label(Unit *unit, Symbol *label) {
    if (!label->pending) {
        label->pending = pending_new(unit, NULL);
        label->pending->label = label;
    }
    return label->pending;
}

void pending_note_use(Unit *unit, const Symbol *symbol) {
    Pending *pending = symbol->pending;
    if (pending && !pending->is_used && symbol->kind == SYMBOL_UNDEFINED && !unit_is_capturing(unit)) {
        pending->location = location_keep(unit);
        pending->is_used = true;
    }
}

bool pending_refuse_repeat(Unit *unit, const Symbol *label) {
    if (label->pending && label->pending->is_nameless)
        return unit_error(unit, (Span){0}, "the label is placed twice; make one with label() for each place");
    return unit_error(unit, (Span){0}, "the label '%s' is placed twice, so it is already defined", label->name->text);
}

// One that a directive has declared is the linker's to find, and one in a stream that nothing needs may stay there.
static void check_label(Unit *unit, const Pending *pending) {
    Symbol *label = pending->label;
    if (label->kind != SYMBOL_UNDEFINED || label->traits.declared || (pending->capture && !pending->is_used))
        return;
    const char *fix = pending->capture ? "emit the stream that holds it" : "put it somewhere with place()";
    if (pending->is_nameless)
        unit_error(unit, (Span){0}, "the label is never placed; %s", fix);
    else
        unit_error(unit, (Span){0}, "the label '%s' is never placed; %s", label->name->text, fix);
    symbol_place(unit, (Span){0}, label); // so that its uses draw no second error
}

void pending_finish(Unit *unit) {
    // After an error the script may have had no chance to finish them, so none is reported.
    bool is_excused = unit->diagnostics.errors > 0;
    for (const Pending *pending = unit->symbols.pending; pending; pending = pending->next) {
        unit->diagnostics.revisited = &pending->location;
        if (!pending->label && !pending->is_kept && !is_excused)
            unit_error(unit, (Span){0}, "%s is half of an instruction, and this one is never used; pass two to dual()",
                       isa_mnemonic_name(pending->half));
        else if (pending->label && !is_excused)
            check_label(unit, pending);
        else if (pending->label && pending->label->kind == SYMBOL_UNDEFINED && !pending->label->traits.declared)
            symbol_place(unit, (Span){0}, pending->label);
    }
    unit->diagnostics.revisited = NULL;
    unit->symbols.pending = NULL;
}
