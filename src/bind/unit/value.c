// The methods of a unit that work with values, known or not.
#include "bind/bind.h"
#include "syntax/expr.h"
#include "unit/function.h"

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

static int unit_read_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = bind_operands_at(L, unit, 2);
    Value value;
    if (!expr_parse(unit, &s, &value))
        return 0;
    scan_peek(&s);
    bind_push_value(L, value);
    lua_pushinteger(L, s.at - unit->expansion->frame->operands + 1);
    return 2;
}

static int unit_symbol_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Value value = symbol_value(unit, symbol_named(unit, bind_check_name(L, unit, 2)));
    if (lua_isnoneornil(L, 3))
        return bind_push_value(L, value);
    size_t length;
    const char *name = luaL_checklstring(L, 3, &length);
    Specifier specifier = specifier_named(name, length);
    luaL_argcheck(L, specifier, 3, "no such specifier");
    return value_specify(unit, (Span){0}, specifier, &value) ? bind_push_value(L, value) : 0;
}

static int unit_here(lua_State *L) {
    return bind_push_value(L, symbol_here(bind_check_unit(L, 1)));
}

static int unit_compute(lua_State *L) {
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

static int unit_resolve(lua_State *L) {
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

static int unit_require(lua_State *L) {
    Value known = {0};
    return value_require(bind_check_unit(L, 1), (Span){0}, bind_check_value(L, 2), &known.number) &&
           bind_push_value(L, known);
}

static int unit_value_text(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unit->scratch.size = 0;
    expr_print_value(&unit->scratch, bind_check_value(L, 2));
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

const luaL_Reg bind_value_methods[] = {
    {"read_value", unit_read_value},
    {"symbol_value", unit_symbol_value},
    {"here", unit_here},
    {"compute", unit_compute},
    {"resolve", unit_resolve},
    {"require", unit_require},
    {"value_text", unit_value_text},
    {NULL, NULL},
};
