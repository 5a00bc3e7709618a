// The methods of a unit that place symbols and give them their attributes.
#include "bind/bind.h"
#include "bind/fields.h"

static const char *const BINDINGS[] = {
    [BINDING_UNSET] = "unset", [BINDING_LOCAL] = "local",   [BINDING_GLOBAL] = "global",
    [BINDING_WEAK] = "weak",   [BINDING_UNIQUE] = "unique", NULL};
static const char *const VISIBILITIES[] = {"default", "internal", "hidden", "protected", NULL};

static Symbol *check_symbol(lua_State *L, Unit *unit, int index) {
    return symbol_named(unit, bind_check_name(L, unit, index));
}

static int unit_place_label(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    return bind_push_outcome(L, unit, symbol_place(unit, (Span){0}, check_symbol(L, unit, 2)));
}

static int unit_set_binding(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    lua_pushstring(L, BINDINGS[symbol->traits.binding]);
    symbol->traits.binding = (uint8_t)luaL_checkoption(L, 3, NULL, BINDINGS);
    symbol->traits.declared = true;
    return 1;
}

static int unit_set_visibility(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    traits->visibility = (uint8_t)luaL_checkoption(L, 3, NULL, VISIBILITIES);
    traits->declared = true;
    return 0;
}

static int unit_set_type(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    lua_pushinteger(L, traits->type);
    traits->type = (uint8_t)(luaL_checkinteger(L, 3) & 15);
    traits->declared = true;
    return 1;
}

static int unit_set_size(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    symbol_set_size(unit, (Span){0}, check_symbol(L, unit, 2), bind_check_value(L, 3));
    return 0;
}

static int unit_set_common(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    int64_t size = luaL_checkinteger(L, 3), alignment = luaL_checkinteger(L, 4);
    return bind_push_outcome(L, unit,
                             symbol_set_common(unit, symbol, size, alignment, (uint16_t)luaL_checkinteger(L, 5)));
}

static int unit_describe_symbol(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Symbol *symbol = bind_check_name(L, unit, 2)->symbol;
    if (!symbol)
        return 0;
    lua_createtable(L, 0, 6);
    set_boolean(L, "defined", symbol->kind != SYMBOL_UNDEFINED);
    set_string(L, "binding", BINDINGS[symbol->traits.binding]);
    set_string(L, "visibility", VISIBILITIES[symbol->traits.visibility]);
    set_integer(L, "type", symbol->traits.type);
    if (symbol->kind == SYMBOL_LABEL) {
        set_integer(L, "offset", (uint64_t)symbol->value.number);
        lua_pushlightuserdata(L, symbol->section);
        lua_setfield(L, -2, "section");
    }
    return 1;
}

const luaL_Reg bind_symbol_methods[] = {
    {"place_label", unit_place_label},
    {"set_binding", unit_set_binding},
    {"set_visibility", unit_set_visibility},
    {"set_type", unit_set_type},
    {"set_size", unit_set_size},
    {"set_common", unit_set_common},
    {"describe_symbol", unit_describe_symbol},
    {NULL, NULL},
};
