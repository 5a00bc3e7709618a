// The command: it starts Lua, and leaves the rest to tideasm.cli.
#include <lualib.h>
#include <stdio.h>

#include "bind/bind.h"
#include "bind/fields.h"
#include "command/command.h"

// Most runs end before they have allocated this much, and so never collect garbage.
enum { KIB_BEFORE_COLLECTING = 2048 };

static int open_libraries(lua_State *L) {
    luaL_openlibs(L);
    bind_install(L);
    luaL_requiref(L, "tideasm.workers", workers_open, false);
    return 0;
}

// The streams of `io` lie in the C library, whose address changes, so a module that would keep one fails here.
static int load_everything(lua_State *L) {
    open_libraries(L);
    lua_pushnil(L);
    lua_setglobal(L, LUA_IOLIBNAME);
    bind_preload(L);
    lua_gc(L, LUA_GCGEN, 0, 0);
    return 0;
}

// Opens again what belongs to the process: its streams, and the search paths in its environment.
static int reopen_libraries(lua_State *L) {
    static const luaL_Reg libraries[] = {{LUA_IOLIBNAME, luaopen_io}, {LUA_LOADLIBNAME, luaopen_package}};
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        lua_pushnil(L);
        lua_setfield(L, -2, libraries[i].name);
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
        lua_pop(L, 1);
    }
    return 0;
}

// run(open, argv)
static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 2);
    signals_install(L);
    lua_settop(L, 1);
    lua_call(L, 0, 0);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "tideasm.cli");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 1; arguments[0] && arguments[i]; i++)
        append_string(L, arguments[i]);
    lua_call(L, 1, 1);
    return 1;
}

int main(int argc, char **argv) {
    (void)argc;
    if (snapshot_is_wanted())
        return !snapshot_write(load_everything);
    pages_prefer_huge();
    Pool pool = {0};
    lua_State *resumed = snapshot_resume(&pool), *L = resumed ? resumed : lua_newstate(pool_resize, &pool);
    if (!L) {
        (void)fputs("tideasm: error: not enough memory\n", stderr);
        return 1;
    }
    lua_gc(L, LUA_GCSTEP, -KIB_BEFORE_COLLECTING);
    lua_pushcfunction(L, run);
    lua_pushcfunction(L, resumed ? reopen_libraries : open_libraries);
    lua_pushlightuserdata(L, (void *)argv);
    int status = 1;
    if (lua_pcall(L, 2, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(L, -1);
    else
        (void)fprintf(stderr, "tideasm: error: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "Lua failed");
#ifdef __SANITIZE_ADDRESS__
    // Only a search for leaks gains from freeing what the system is about to take back.
    lua_close(L);
    pool_free(&pool);
#endif
    return status;
}
