// Each of these sets a field of the table on top of the stack.
#ifndef TIDEASM_BIND_FIELDS_H
#define TIDEASM_BIND_FIELDS_H

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

// NULL leaves the field out.
static inline void set_string(lua_State *L, const char *key, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

// A negative number keeps its value.
static inline void set_integer(lua_State *L, const char *key, uint64_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, key);
}

static inline void set_boolean(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

// False leaves the field out, so that the table can serve as a set.
static inline void set_flag(lua_State *L, const char *key, bool on) {
    if (on)
        set_boolean(L, key, true);
}

#endif
