// What the sandbox needs and Lua itself cannot do.
#include "bind/script/script.h"

#include <lualib.h>

#include "bind/script/limits.h"

// library(name): a new instance of a standard library that touches nothing outside Lua, or nothing.
static int new_library(lua_State *L) {
    static const luaL_Reg libraries[] = {
        {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_MATHLIBNAME, luaopen_math},
        {LUA_TABLIBNAME, luaopen_table},
        {LUA_UTF8LIBNAME, luaopen_utf8},
        {NULL, NULL},
    };
    const char *name = luaL_checkstring(L, 1);
    for (const luaL_Reg *library = libraries; library->name; library++) {
        if (strcmp(name, library->name) == 0)
            return library->func(L);
    }
    return 0;
}

// locals(level): the names of the local variables in scope at that level of the stack, where 1 is the caller.
static int local_names(lua_State *L) {
    lua_Debug frame;
    bool found = lua_getstack(L, (int)luaL_checkinteger(L, 1), &frame);
    lua_newtable(L);
    const char *name;
    for (int i = 1; found && (name = lua_getlocal(L, &frame, i)); i++) {
        lua_pop(L, 1);
        lua_pushstring(L, name);
        lua_rawseti(L, -2, i);
    }
    return 1;
}

const luaL_Reg script_sandbox_functions[] = {
    {"limits", limits_new},   {"protect", limits_protect}, {"watch", limits_watch},
    {"library", new_library}, {"locals", local_names},     {NULL, NULL},
};
