// unit.symbols: symbols and their attributes, and values, known or not.
#include "bind/bind.h"
#include "bind/fields.h"
#include "syntax/directive.h"
#include "syntax/expr.h"
#include "unit/function.h"
#include "unit/weak.h"

static const char *const BINDINGS[] = {
    [BINDING_UNSET] = "unset", [BINDING_LOCAL] = "local",   [BINDING_GLOBAL] = "global",
    [BINDING_WEAK] = "weak",   [BINDING_UNIQUE] = "unique", NULL};
static const char *const VISIBILITIES[] = {"default", "internal", "hidden", "protected", NULL};

static Symbol *check_symbol(lua_State *L, Unit *unit, int index) {
    return symbol_named(unit, bind_check_name(L, unit, index));
}

static int method_place_label(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    return bind_push_outcome(L, unit, symbol_place(unit, (Span){0}, check_symbol(L, unit, 2)));
}

static int method_set_binding(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    lua_pushstring(L, BINDINGS[symbol->traits.binding]);
    symbol->traits.binding = (uint8_t)luaL_checkoption(L, 3, NULL, BINDINGS);
    symbol->traits.declared = true;
    return 1;
}

static int method_set_visibility(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    traits->visibility = (uint8_t)luaL_checkoption(L, 3, NULL, VISIBILITIES);
    traits->declared = true;
    return 0;
}

static int method_set_type(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    lua_pushinteger(L, traits->type);
    traits->type = (uint8_t)(luaL_checkinteger(L, 3) & 15);
    traits->declared = true;
    return 1;
}

static int method_set_size(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    directive_set_size(unit, bind_check_name(L, unit, 2), bind_check_value(L, 3));
    return 0;
}

static int method_set_common(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    int64_t size = luaL_checkinteger(L, 3), alignment = luaL_checkinteger(L, 4);
    return bind_push_outcome(L, unit,
                             symbol_set_common(unit, symbol, size, alignment, (uint16_t)luaL_checkinteger(L, 5)));
}

static int method_describe(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Symbol *symbol = bind_check_name(L, unit, 2)->symbol;
    if (!symbol)
        return 0;
    lua_createtable(L, 0, 4);
    set_boolean(L, "defined", symbol->kind != SYMBOL_UNDEFINED);
    set_string(L, "binding", BINDINGS[symbol->traits.binding]);
    set_string(L, "visibility", VISIBILITIES[symbol->traits.visibility]);
    if (symbol->kind == SYMBOL_LABEL) {
        lua_pushlightuserdata(L, symbol->section);
        lua_setfield(L, -2, "section");
    }
    return 1;
}

Value bind_check_value(lua_State *L, int index) {
    if (lua_islightuserdata(L, index))
        return (Value){0, lua_touserdata(L, index)};
    return (Value){luaL_checkinteger(L, index), NULL};
}

int bind_push_value(lua_State *L, Value value) {
    if (value.expr)
        lua_pushlightuserdata(L, (void *)value.expr);
    else
        lua_pushinteger(L, value.number);
    return 1;
}

static int method_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Value value = symbol_value(unit, check_symbol(L, unit, 2));
    if (lua_isnoneornil(L, 3))
        return bind_push_value(L, value);
    size_t length;
    const char *name = luaL_checklstring(L, 3, &length);
    Specifier specifier = specifier_named(name, length);
    luaL_argcheck(L, specifier, 3, "no such specifier");
    return value_specify(unit, (Span){0}, specifier, &value) ? bind_push_value(L, value) : 0;
}

static int method_here(lua_State *L) {
    return bind_push_value(L, symbol_here(bind_check_unit(L, 1)));
}

static int method_compute(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t length;
    const char *name = luaL_checklstring(L, 2, &length);
    const Function *function = function_named(name, length);
    Value arguments[FUNCTION_MOST_ARGUMENTS], value = bind_check_value(L, 3);
    int count = lua_gettop(L) - 2;
    luaL_argcheck(L, count <= FUNCTION_MOST_ARGUMENTS, 3, "too many operands");
    for (int i = 0; i < count; i++)
        arguments[i] = bind_check_value(L, 3 + i);
    if (function)
        return value_call(unit, (Span){0}, function, arguments, (unsigned)count, &value) && bind_push_value(L, value);
    Operator op = expr_operator_named(name, count == 1);
    luaL_argcheck(L, op != OP_SYMBOL && count <= 2, 2, "no such operator");
    return value_apply(unit, (Span){0}, op, &value, count == 2 ? arguments[1] : (Value){0}) &&
           bind_push_value(L, value);
}

static int method_resolve(lua_State *L) {
    Sum sum;
    if (!value_resolve(bind_check_unit(L, 1), (Span){0}, bind_check_value(L, 2), &sum))
        return 0;
    if (sum_is_number(&sum))
        return bind_push_value(L, (Value){sum.number, NULL});
    lua_pushnil(L);
    if (!sum_is_address(&sum))
        return 1;
    lua_pushinteger(L, (lua_Integer)sum_offset(&sum));
    lua_pushlightuserdata(L, sum.plus->section);
    return 3;
}

static int method_require(lua_State *L) {
    Value known = {0};
    return value_require(bind_check_unit(L, 1), (Span){0}, bind_check_value(L, 2), &known.number) &&
           bind_push_value(L, known);
}

static int method_value_text(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unit->scratch.size = 0;
    expr_print_value(&unit->scratch, bind_check_value(L, 2));
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

static int method_evaluate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    Value known = {0};
    return expr_evaluate(unit, text, size, &known.number) && bind_push_value(L, known);
}

static int method_assign(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    symbol_assign(unit, (Span){0}, bind_check_name(L, unit, 2), bind_check_value(L, 3));
    return 0;
}

static int method_refer_weakly(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *alias = check_symbol(L, unit, 2);
    return bind_push_outcome(L, unit, weak_refer(unit, alias, check_symbol(L, unit, 3)));
}

static int method_address(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Section *section = bind_check_pointer(L, 2);
    return bind_push_value(L, section_address(unit, section, luaL_checkinteger(L, 3)));
}

const luaL_Reg bind_symbols_methods[] = {
    {"place_label", method_place_label},
    {"set_binding", method_set_binding},
    {"set_visibility", method_set_visibility},
    {"set_type", method_set_type},
    {"set_size", method_set_size},
    {"set_common", method_set_common},
    {"describe", method_describe},
    {"value", method_value},
    {"here", method_here},
    {"compute", method_compute},
    {"resolve", method_resolve},
    {"require", method_require},
    {"value_text", method_value_text},
    {"evaluate", method_evaluate},
    {"assign", method_assign},
    {"refer_weakly", method_refer_weakly},
    {"address", method_address},
    {NULL, NULL},
};
