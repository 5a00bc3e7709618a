// The parts of the sandbox's library that are written in C.
// Lua's own `tostring` and `string.format` show addresses, which change from run to run.
#include <lualib.h>
#include <stdio.h>

#include "bind/script/value.h"

// A number of its own for a value, which it gets when it is first shown.
static lua_Integer serial_of(lua_State *L, int index) {
    if (!luaL_getsubtable(L, SCRIPT_STATE, "shown")) {
        lua_pushliteral(L, "k");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
    }
    lua_pushvalue(L, index);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_pushvalue(L, index);
        lua_pushinteger(L, ++script_unit(L)->script_serial);
        lua_copy(L, -1, -3);
        lua_rawset(L, -4);
    }
    lua_Integer serial = lua_tointeger(L, -1);
    lua_pop(L, 2);
    return serial;
}

static bool has_address(lua_State *L, int index) {
    return lua_type(L, index) != LUA_TSTRING && lua_topointer(L, index);
}

// Replaces a value with its text, in which its number stands for its address.
static void replace_with_text(lua_State *L, int index) {
    int top = lua_gettop(L);
    const char *text = luaL_tolstring(L, index, NULL);
    if (has_address(L, index) && strstr(text, "0x")) {
        const char *address = lua_pushfstring(L, "%p", lua_topointer(L, index));
        char serial[24];
        if (strstr(text, address)) {
            (void)snprintf(serial, sizeof serial, "0x%08llx", (unsigned long long)serial_of(L, index));
            luaL_gsub(L, text, address, serial);
        } else {
            lua_pop(L, 1);
        }
    }
    lua_replace(L, index);
    lua_settop(L, top);
}

static int to_text(lua_State *L) {
    luaL_checkany(L, 1);
    lua_settop(L, 1);
    replace_with_text(L, 1);
    return 1;
}

// Lua's own function is the third upvalue. It runs in this call, so its errors name the script's line.
static int format(lua_State *L) {
    size_t length;
    const char *at = luaL_checklstring(L, 1, &length), *end = at + length;
    for (int index = 2; (at = memchr(at, '%', (size_t)(end - at))) && ++at < end; at++) {
        if (*at == '%')
            continue;
        at += strspn(at, "-+ #.0123456789");
        if (*at == 'p')
            return luaL_error(L, "%%p gives an address, which changes from run to run; tostring tells values apart");
        if (*at == 's' && index <= lua_gettop(L) && has_address(L, index))
            replace_with_text(L, index);
        if (at == end)
            break;
        index++;
    }
    lua_CFunction own = lua_tocfunction(L, lua_upvalueindex(3));
    int count = lua_gettop(L);
    if (own && !lua_getupvalue(L, lua_upvalueindex(3), 1))
        return own(L);
    lua_settop(L, count); // a host has put a closure there
    lua_pushvalue(L, lua_upvalueindex(3));
    lua_insert(L, 1);
    lua_call(L, count, 1);
    return 1;
}

// new_format(string.format)
static int new_format(lua_State *L) {
    script_push_closure(L, format, 1);
    return 1;
}

// least_key(table): the least of its keys that are numbers, or else strings; or nil.
static int least_key(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    int least = LUA_TNIL;
    for (lua_pushnil(L); lua_next(L, 1); lua_settop(L, 3)) {
        int type = lua_type(L, 3);
        if (type == least ? lua_compare(L, 3, 2, LUA_OPLT)
                          : type == LUA_TNUMBER || (type == LUA_TSTRING && least == LUA_TNIL)) {
            lua_copy(L, 3, 2);
            least = type;
        }
    }
    return 1;
}

// Each open_* gives a new instance of a standard library that touches nothing outside Lua.
const luaL_Reg script_sandbox_functions[] = {
    {"tostring", to_text},       {"new_format", new_format},
    {"least_key", least_key},    {"open_coroutine", luaopen_coroutine},
    {"open_math", luaopen_math}, {"open_table", luaopen_table},
    {"open_utf8", luaopen_utf8}, {NULL, NULL},
};
