#include "unit/promise.h"

static const Span whole = {0, 0};

static Promise *add(Unit *unit) {
    Promise *promise = arena_allocate(&unit->arena, sizeof *promise);
    promise->place = place_keep(unit);
    *(unit->promises ? &unit->last_promise->next : &unit->promises) = promise;
    return unit->last_promise = promise;
}

Promise *promise_label(Unit *unit, Symbol *label) {
    if (!label->promise) {
        label->promise = add(unit);
        label->promise->label = label;
    }
    return label->promise;
}

Promise *promise_half(Unit *unit, const Mnemonic *half) {
    Promise *promise = add(unit);
    promise->half = half;
    return promise;
}

void promise_note_use(Unit *unit, const Symbol *symbol) {
    Promise *promise = symbol->promise;
    if (promise && !promise->is_used && symbol->kind == SYMBOL_UNDEFINED && !unit_is_capturing(unit)) {
        promise->place = place_keep(unit);
        promise->is_used = true;
    }
}

bool promise_refuse_repeat(Unit *unit, const Symbol *label) {
    if (label->promise && label->promise->is_nameless)
        return unit_error(unit, whole, "the label is placed twice; make one with label() for each place");
    return unit_error(unit, whole, "the label '%s' is placed twice, so it is already defined", label->name->text);
}

// One that a directive has declared is the linker's to find, and one in a stream that nothing needs may stay there.
static void check_label(Unit *unit, const Promise *promise) {
    Symbol *label = promise->label;
    if (label->kind != SYMBOL_UNDEFINED || label->traits.declared || (promise->capture && !promise->is_used))
        return;
    const char *mend = promise->capture ? "emit the stream that holds it" : "put it somewhere with place()";
    if (promise->is_nameless)
        unit_error(unit, whole, "the label is never placed; %s", mend);
    else
        unit_error(unit, whole, "the label '%s' is never placed; %s", label->name->text, mend);
    symbol_place(unit, whole, label); // so that its uses draw no second error
}

void promise_finish(Unit *unit) {
    // A script that an error has ended had no chance to keep them.
    bool is_excused = unit->errors > 0;
    for (const Promise *promise = unit->promises; promise; promise = promise->next) {
        unit->revisited = &promise->place;
        if (!promise->label && !promise->is_kept && !is_excused)
            unit_error(unit, whole, "%s is half of an instruction, and this one is never used; pass two to dual()",
                       isa_mnemonic_name(promise->half));
        else if (promise->label && !is_excused)
            check_label(unit, promise);
        else if (promise->label && promise->label->kind == SYMBOL_UNDEFINED && !promise->label->traits.declared)
            symbol_place(unit, whole, promise->label);
    }
    unit->revisited = NULL;
    unit->promises = NULL;
}
