#include "unit/symbol.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/elf.h"
#include "unit/fixup.h"
#include "unit/gap.h"
#include "unit/lines.h"
#include "unit/unit.h"

enum { FIRST_SLOTS = 1024 };

static void grow(Unit *unit) {
    Names old = unit->symbols.names, *names = &unit->symbols.names;
    uint32_t size = old.slots ? 2 * (old.mask + 1) : FIRST_SLOTS;
    *names = (Names){heap_zeroed(&unit->heap, size, sizeof(Name *)), size - 1, old.count};
    for (uint32_t i = 0; old.slots && i <= old.mask; i++) {
        if (!old.slots[i])
            continue;
        uint32_t at = old.slots[i]->hash;
        while (names->slots[at & names->mask])
            at++;
        names->slots[at & names->mask] = old.slots[i];
    }
    free((void *)old.slots);
}

void symbols_init(Unit *unit) {
    unit->symbols = (Symbols){.last = &unit->symbols.first, .epoch = 1};
    grow(unit);
}

Name *name_find(Unit *unit, const char *text, size_t length) {
    return *names_slot(&unit->symbols.names, text, length);
}

__attribute__((noinline)) static Name *add_name(Unit *unit, const char *text, size_t length) {
    if (unit->symbols.names.count >= unit->symbols.names.mask / 2)
        grow(unit);
    Name *name = arena_allocate(&unit->arena, sizeof *name + length + 1);
    name->hash = text_hash(text, length);
    name->length = (uint32_t)length;
    name->ends = text_ends(text, length);
    memcpy(name->text, text, length);
    unit->symbols.names.count++;
    return *names_slot(&unit->symbols.names, text, length) = name;
}

Name *name_intern(Unit *unit, const char *text, size_t length) {
    Name *name = *names_slot(&unit->symbols.names, text, length);
    return name ? name : add_name(unit, text, length);
}

static Symbol *add_symbol(Unit *unit, Name *name) {
    Symbol *symbol = arena_allocate(&unit->arena, sizeof *symbol);
    symbol->name = name;
    *unit->symbols.last = symbol;
    unit->symbols.last = &symbol->next;
    return name->symbol = symbol;
}

Symbol *symbol_named(Unit *unit, Name *name) {
    return name->symbol ? name->symbol : add_symbol(unit, name);
}

// The $ keeps these apart from the .Ltmp0 that compilers write, which a source may yet define.
Symbol *symbol_temporary(Unit *unit) {
    for (;;) {
        char text[32];
        int length = snprintf(text, sizeof text, ".Ltmp$%u", unit->symbols.temporaries++);
        Name *name = name_intern(unit, text, (size_t)length);
        if (!name->symbol)
            return add_symbol(unit, name);
    }
}

bool symbol_is_temporary(const Symbol *symbol) {
    return (symbol->name->text[0] == '.' && symbol->name->text[1] == 'L') || symbol->is_weak_alias;
}

Value symbol_value(Unit *unit, Symbol *symbol) {
    return symbol->kind == SYMBOL_VALUE && !symbol->value.expr ? symbol->value : symbol_reference(unit, symbol);
}

Value symbol_reference(Unit *unit, Symbol *symbol) {
    if (!symbol->reference) {
        Expr *leaf = arena_allocate(&unit->arena, sizeof *leaf);
        *leaf = (Expr){.op = OP_SYMBOL, .height = 1, .symbol = symbol};
        symbol->reference = leaf;
    }
    return (Value){0, symbol->reference};
}

bool symbol_place(Unit *unit, Span span, Symbol *symbol) {
    if (symbol->kind != SYMBOL_UNDEFINED || symbol->traits.common || symbol->name->fixed)
        return unit_error(unit, span, "'%s' is already defined%s", symbol->name->text,
                          location_keep(unit).has_arguments ? "; put \\@ in its name to make a label for each call"
                                                            : "");
    if (unit->collect && unit->collect(unit, NULL, symbol))
        return true;
    symbol->kind = SYMBOL_LABEL;
    symbol->section = unit->sections.current;
    symbol->gaps = gaps_count(unit, unit->sections.current);
    if (unit->sections.current->flags & SHF_TLS)
        symbol->traits.type = STT_TLS;
    symbol->value = (Value){(int64_t)unit->sections.current->bytes.size, NULL};
    unit->symbols.epoch++;
    if (!symbol_is_temporary(symbol)) {
        usage_note_label(unit, symbol);
        if (unit->sections.keeps_lines)
            lines_add_label(unit, symbol);
    }
    if (unit->listing.lister)
        unit->listing.lister->label(unit, symbol);
    return true;
}

Value symbol_here(Unit *unit) {
    Symbol *symbol = symbol_temporary(unit);
    symbol_place(unit, (Span){0}, symbol);
    return symbol_value(unit, symbol);
}

// The symbol to take a name's next value. Trees that refer to its present value must keep that one.
static Symbol *assignable(Unit *unit, Span span, Name *name) {
    Symbol *symbol = symbol_named(unit, name);
    if (symbol->kind == SYMBOL_LABEL || symbol->traits.common) {
        unit_error(unit, span, "'%s' is a label, so it cannot be given a value", name->text);
        return NULL;
    }
    if (name->fixed) {
        unit_error(unit, span, "'%s' was defined by .equiv or .eqv, so it cannot be given another value", name->text);
        return NULL;
    }
    unit->symbols.epoch++;
    if (name->text[0] == '.') {
        name->predefined = false;
        for (unsigned file = 0; file <= FILE_AGPR; file++)
            if (name == unit->usage.counters[file])
                usage_restart(unit);
    }
    if (symbol->kind == SYMBOL_UNDEFINED || !symbol->reference) {
        symbol->is_weak_alias = false;
        return symbol;
    }
    Symbol *successor = add_symbol(unit, name);
    successor->traits = symbol->traits;
    return successor;
}

// Reduces a tree to `symbol + number` where it can, so that `p = p + 4` in a loop makes no chain.
static bool shorten(Unit *unit, Span span, const Name *name, Value *value) {
    Sum sum;
    if (!value_resolve_final(unit, span, *value, &sum))
        return false;
    if (sum.plus && sum.plus == name->symbol && sum.plus->kind == SYMBOL_UNDEFINED)
        return unit_error(unit, span, "'%s' is defined in terms of itself; give it a value first", name->text);
    // One that nothing names directly was reached through a .weakref, and must stay so.
    if (sum.opaque || sum.specifier || sum.minus || !sum.plus || !sum.plus->reference)
        return true;
    *value = symbol_value(unit, sum.plus);
    return !sum.number || value_apply(unit, span, OP_ADD, value, (Value){sum.number, NULL});
}

bool symbol_assign(Unit *unit, Span span, Name *name, Value value) {
    Value shortened = value;
    if (value.expr && !shorten(unit, span, name, &shortened))
        return false;
    Symbol *symbol = assignable(unit, span, name);
    if (!symbol)
        return false;
    symbol->kind = SYMBOL_VALUE;
    symbol->value = shortened;
    if (shortened.expr)
        fixup_add(unit, &(Fixup){.expr = shortened.expr, .span = span});
    if (unit->listing.lister)
        unit->listing.lister->assignment(unit, name, value);
    return true;
}

bool symbol_assign_register(Unit *unit, Span span, Name *name, Register reg, const Lease *lease) {
    Symbol *symbol = assignable(unit, span, name);
    if (!symbol)
        return false;
    symbol->kind = SYMBOL_REGISTER;
    symbol->value = (Value){0};
    symbol->reg = reg;
    symbol->lease = lease;
    unit->symbols.has_register_names = true;
    return true;
}

void symbol_set_size(Unit *unit, Span span, Symbol *symbol, Value size) {
    symbol->traits.sized = true;
    symbol->traits.size = size;
    if (size.expr)
        fixup_add(unit, &(Fixup){.expr = size.expr, .span = span, .is_number = true});
}

bool symbol_set_common(Unit *unit, Symbol *symbol, int64_t size, int64_t alignment, uint16_t index) {
    Traits *traits = &symbol->traits;
    if (symbol->kind != SYMBOL_UNDEFINED)
        return unit_error(unit, (Span){0}, "'%s' is already defined", symbol->name->text);
    if (traits->common && (traits->common != index || traits->size.number != size || symbol->value.number != alignment))
        return unit_error(unit, (Span){0}, "'%s' was declared before with another size, alignment or kind",
                          symbol->name->text);
    if (!traits->binding)
        traits->binding = BINDING_GLOBAL;
    traits->type = STT_OBJECT;
    traits->declared = traits->sized = true;
    traits->common = index;
    traits->size = (Value){size, NULL};
    symbol->value.number = alignment;
    return true;
}
