// The methods of a unit that only debug information needs.
#include "bind/bind.h"

static int unit_address(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    int64_t offset = luaL_checkinteger(L, 3);
    Symbol *label = symbol_temporary(unit);
    label->kind = SYMBOL_LABEL;
    label->section = lua_touserdata(L, 2);
    label->value.number = offset;
    return bind_push_value(L, symbol_value(unit, label));
}

static int unit_renew_mark(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Mark last = unit->sections.mark;
    unit->sections.mark = (Mark){unit->sections.current, unit->sections.current->bytes.size};
    if (!last.section)
        return 0;
    lua_pushinteger(L, (lua_Integer)last.offset);
    lua_pushlightuserdata(L, last.section);
    return 2;
}

const luaL_Reg bind_debug_methods[] = {
    {"address", unit_address},
    {"renew_mark", unit_renew_mark},
    {NULL, NULL},
};
