// The entry of tideasm/native.so, which lua/tideasm.lua requires. It runs in the Lua of the host program.
#include "bind/bind.h"
#include "tideasm.h"

TIDEASM_API int luaopen_tideasm_native(lua_State *L);

int luaopen_tideasm_native(lua_State *L) {
    luaL_checkversion(L);
    bind_install(L);
    return 0;
}
