// The string library for scripts. The limits cannot interrupt a C function, so those that could run for ever are
// guarded. Each guard has Lua's own function as its first upvalue, and runs it in the same call.
#include "bind/script.h"

#define ORIGINAL lua_upvalueindex(1)
#define REHEARSE lua_upvalueindex(2)

typedef enum Search { FIND, MATCH, GMATCH, GSUB } Search;

// A search of no more steps than this is over within a second or so.
static const double HARMLESS_STEPS = 1e9;

// An upper bound: each repetition may be tried at every length, and each option both ways.
static bool may_be_long(const char *pattern, size_t length, size_t subject, bool anchored, bool plain) {
    double choices = (double)subject + 1, steps = (double)length * (anchored ? 1 : choices);
    for (size_t i = 0; i < length && !plain && steps <= HARMLESS_STEPS; i++) {
        if (pattern[i] == '%') {
            i++;
            steps *= pattern[i] == 'b' || (pattern[i] >= '1' && pattern[i] <= '9') ? choices : 1;
        } else if (pattern[i] == '*' || pattern[i] == '+' || pattern[i] == '-') {
            steps *= choices;
        } else if (pattern[i] == '?') {
            steps *= 2;
        }
    }
    return steps > HARMLESS_STEPS;
}

static int search(lua_State *L, Search kind) {
    size_t size, length;
    luaL_checklstring(L, 1, &size);
    const char *pattern = luaL_checklstring(L, 2, &length);
    bool plain = kind == FIND && lua_toboolean(L, 4), anchored = !plain && kind != GMATCH && *pattern == '^';
    if (may_be_long(pattern, length, size, anchored, plain)) {
        lua_Integer start = kind == GSUB ? 1 : luaL_optinteger(L, 3, 1);
        lua_Integer most = kind == GSUB ? luaL_optinteger(L, 4, LUA_MAXINTEGER) : kind == GMATCH ? LUA_MAXINTEGER : 1;
        start += start < 0 ? (lua_Integer)size + 1 : 0;
        lua_pushvalue(L, REHEARSE);
        lua_pushvalue(L, 1);
        lua_pushvalue(L, 2);
        lua_pushinteger(L, start < 1 ? 1 : start);
        lua_pushinteger(L, most);
        lua_pushboolean(L, anchored);
        lua_pushboolean(L, plain);
        lua_call(L, 6, 0);
    }
    return lua_tocfunction(L, ORIGINAL)(L);
}

static int guard_find(lua_State *L) {
    return search(L, FIND);
}

static int guard_match(lua_State *L) {
    return search(L, MATCH);
}

static int guard_gmatch(lua_State *L) {
    return search(L, GMATCH);
}

static int guard_gsub(lua_State *L) {
    return search(L, GSUB);
}

// The memory limit bounds every repetition but that of nothing.
static int guard_rep(lua_State *L) {
    size_t size, separator;
    luaL_checklstring(L, 1, &size);
    luaL_checkinteger(L, 2);
    luaL_optlstring(L, 3, "", &separator);
    if (size || separator)
        return lua_tocfunction(L, ORIGINAL)(L);
    lua_pushliteral(L, "");
    return 1;
}

int script_guard_strings(lua_State *L) {
    static const luaL_Reg guards[] = {{"find", guard_find}, {"match", guard_match}, {"gmatch", guard_gmatch},
                                      {"gsub", guard_gsub}, {"rep", guard_rep},     {NULL, NULL}};
    for (const luaL_Reg *guard = guards; guard->name; guard++) {
        lua_getfield(L, 1, guard->name);
        // A host may have put a function of its own there, which stays.
        if (lua_iscfunction(L, -1) && !lua_getupvalue(L, -1, 1)) {
            lua_pushvalue(L, 2);
            lua_pushcclosure(L, guard->func, 2);
            lua_setfield(L, 1, guard->name);
        }
        lua_settop(L, 2);
    }
    return 0;
}
