#include "unit/weak.h"

#include "unit/fixup.h"

bool weak_refer(Unit *unit, Symbol *alias, Symbol *target) {
    if (alias->kind != SYMBOL_UNDEFINED || alias->traits.common || alias->name->fixed)
        return unit_error(unit, (Span){0}, "'%s' is already defined", alias->name->text);
    // A leaf of its own leaves the target's `reference` to tell whether anything names it directly.
    Expr leaf = {.op = OP_SYMBOL, .height = 1, .symbol = target};
    alias->value = target->kind == SYMBOL_UNDEFINED ? (Value){0, arena_copy(&unit->arena, &leaf, sizeof leaf)}
                                                    : symbol_reference(unit, target);
    alias->kind = SYMBOL_VALUE;
    alias->is_weak_alias = unit->symbols.has_weak_aliases = true;
    unit->symbols.epoch++;
    fixup_add(unit, &(Fixup){.expr = alias->value.expr});
    return true;
}

static Symbol *target_of(const Symbol *symbol) {
    return symbol->is_weak_alias && symbol->value.expr ? symbol->value.expr->symbol : NULL;
}

void weak_finish(Unit *unit) {
    for (Symbol *alias = unit->symbols.has_weak_aliases ? unit->symbols.first : NULL; alias; alias = alias->next) {
        Symbol *target = alias->reference ? target_of(alias) : NULL;
        for (; target && target_of(target) && !target->reference; target = target_of(target))
            symbol_reference(unit, target);
        if (target && target->kind == SYMBOL_UNDEFINED && !target->reference && !target->traits.declared &&
            !symbol_is_temporary(target)) {
            target->traits.binding = BINDING_WEAK;
            target->traits.declared = true;
        }
    }
}
