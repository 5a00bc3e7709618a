// The command: it starts Lua, and leaves the rest to tideasm.cli.
#include <lualib.h>
#include <stdio.h>

#include "base/pool.h"
#include "bind/bind.h"
#include "bind/fields.h"

// Most runs end before they have allocated this much, and so never collect garbage.
enum { KIB_BEFORE_COLLECTING = 2048 };

static int run(lua_State *L) {
    char **arguments = lua_touserdata(L, 1);
    signals_install(L);
    luaL_openlibs(L);
    bind_install(L);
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
    Pool pool = {0};
    lua_State *L = lua_newstate(pool_resize, &pool);
    if (!L) {
        (void)fputs("tideasm: error: not enough memory\n", stderr);
        return 1;
    }
    lua_gc(L, LUA_GCSTEP, -KIB_BEFORE_COLLECTING);
    lua_pushcfunction(L, run);
    lua_pushlightuserdata(L, (void *)argv);
    int status = 1;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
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
