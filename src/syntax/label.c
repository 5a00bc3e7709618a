#include "syntax/label.h"

#include "syntax/number.h"

// The first reference to a label that was still to come.
typedef struct Forward {
    struct Forward *earlier;
    const Name *name;
    Symbol *symbol;
    Location location;
    Span span;
} Forward;

// The name `1b` or `1f`, whose symbol is the temporary one that it stands for just now.
static Name *name_of(Unit *unit, const char *digits, char direction) {
    const char *end = past_digits(digits, 10);
    while (*digits == '0' && digits + 1 < end)
        digits++;
    unit->scratch.size = 0;
    buffer_add(&unit->scratch, digits, (size_t)(end - digits));
    buffer_add_char(&unit->scratch, direction);
    buffer_add_char(&unit->scratch, 0); // which no name in a source can hold
    return name_intern(unit, unit->scratch.data, unit->scratch.size);
}

bool label_accept(Unit *unit, Scanner *s) {
    const char *from = s->at;
    Scanner after = {past_digits(from, 10), s->start};
    if (after.at == from || !scan_accept(&after, ':'))
        return false;
    *s = after;
    Name *next = name_of(unit, from, 'f');
    Symbol *symbol = next->symbol ? next->symbol : symbol_temporary(unit);
    next->symbol = NULL;
    name_of(unit, from, 'b')->symbol = symbol;
    symbol_place(unit, scan_span(s, from), symbol);
    return true;
}

bool label_is_reference(const char *at) {
    const char *end = past_digits(at, 10);
    return end != at && (*end == 'b' || *end == 'f') && !scan_is(end[1], CHAR_NAME);
}

bool label_refer(Unit *unit, Scanner *s, Value *value) {
    const char *from = s->at;
    s->at = past_digits(from, 10) + 1;
    if (unit->diagnostics.probing)
        return false;
    Name *name = name_of(unit, from, s->at[-1]);
    if (!name->symbol && s->at[-1] == 'b')
        return unit_error(unit, scan_span(s, from), "no label '%.*s:' stands before this", (int)(s->at - from - 1),
                          from);
    if (!name->symbol) {
        name->symbol = symbol_temporary(unit);
        Forward forward = {unit->symbols.forwards, name, name->symbol, location_keep(unit), scan_span(s, from)};
        unit->symbols.forwards = arena_copy(&unit->arena, &forward, sizeof forward);
    }
    *value = symbol_value(unit, name->symbol);
    return true;
}

void label_finish(Unit *unit) {
    for (const Forward *forward = unit->symbols.forwards; forward; forward = forward->earlier) {
        if (forward->symbol->kind != SYMBOL_UNDEFINED)
            continue;
        unit->diagnostics.revisited = &forward->location;
        const char *text = forward->name->text;
        unit_error(unit, forward->span, "no label '%.*s:' follows this", (int)(past_digits(text, 10) - text), text);
        unit->diagnostics.revisited = NULL;
        symbol_place(unit, (Span){0}, forward->symbol); // so that its uses draw no second error
    }
}
