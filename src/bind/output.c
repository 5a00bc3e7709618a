// core.open_output: a file that Lua writes piece by piece, and that appears whole or not at all.
#include "base/file.h"
#include "bind/bind.h"

static const char OUTPUT_TYPE[] = "tideasm.Output";

static int write_text(lua_State *L) {
    Piece piece;
    piece.data = luaL_checklstring(L, 2, &piece.size);
    return luaL_fileresult(L, output_write(luaL_checkudata(L, 1, OUTPUT_TYPE), &piece, 1), NULL);
}

static int commit(lua_State *L) {
    return luaL_fileresult(L, output_close(luaL_checkudata(L, 1, OUTPUT_TYPE), true), NULL);
}

static int abandon(lua_State *L) {
    output_close(luaL_checkudata(L, 1, OUTPUT_TYPE), false);
    return 0;
}

int bind_open_output(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"write", write_text}, {"commit", commit}, {"__close", abandon}, {"__gc", abandon}, {NULL, NULL},
    };
    const char *path = luaL_optstring(L, 1, NULL);
    OutputFile *output = lua_newuserdatauv(L, sizeof *output, 0);
    output->descriptor = -1;
    bind_push_metatable(L, OUTPUT_TYPE, methods, NULL);
    lua_setmetatable(L, -2);
    return output_open(output, path) ? 1 : luaL_fileresult(L, false, NULL);
}
