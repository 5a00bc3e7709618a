// The modules that the command, the Lua module and the C library all put into a Lua state.
#include "bind/bind.h"
#include "bind/embedded.h"
#include "bind/script/script.h"

void bind_install(lua_State *L) {
    static const luaL_Reg modules[] = {
        {"tideasm.core", bind_open_core},
        {"tideasm.binary", bind_open_binary},
        {"tideasm.object.elf", bind_open_elf},
        {"tideasm.check.core", bind_open_check},
        {"tideasm.description", bind_open_description},
        {"tideasm.script.core", script_open},
        {"tideasm.yaml.core", bind_open_yaml},
        {"tideasm.sim.core", bind_open_sim},
        {NULL, NULL},
    };
    embedded_install(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(L, modules, 0);
    lua_pop(L, 1);
}
