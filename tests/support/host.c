// Runs a Lua program, as lua5.4 does. A module with AddressSanitizer can be loaded only by a program that has it too.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int main(int count, char **words) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    lua_newtable(L);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i - 1);
    }
    lua_setglobal(L, "arg");
    int has_failed = luaL_dofile(L, words[1]);
    if (has_failed)
        (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return has_failed;
}
