// Filling the table on top of the stack, and reading the fields of any.
#ifndef TIDEASM_BIND_FIELDS_H
#define TIDEASM_BIND_FIELDS_H

#include <lauxlib.h>

#include "isa/tables.h"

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

// `names` is one of the `isa_*_names`. The 0 that stands for none leaves the field out.
static inline void set_name(lua_State *L, const char *key, const uint32_t *names, unsigned value) {
    set_string(L, key, value ? isa_string(names[value]) : NULL);
}

static inline void set_named_bits(lua_State *L, const uint32_t *names, uint64_t bits) {
    for (; bits; bits &= bits - 1)
        set_boolean(L, isa_string(names[__builtin_ctzll(bits)]), true);
}

// Pops a value, and adds it to the list beneath it.
static inline void add_to_list(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static inline void append_string(lua_State *L, const char *value) {
    lua_pushstring(L, value);
    add_to_list(L);
}

static inline void append_integer(lua_State *L, lua_Integer value) {
    lua_pushinteger(L, value);
    add_to_list(L);
}

// NULL unless it is a string, which the table keeps alive. `size` may be NULL.
static inline const char *string_field(lua_State *L, int table, const char *key, size_t *size) {
    const char *value = lua_getfield(L, table, key) == LUA_TSTRING ? lua_tolstring(L, -1, size) : NULL;
    lua_pop(L, 1);
    return value;
}

static inline uint64_t integer_field(lua_State *L, int table, const char *key, lua_Integer fallback) {
    lua_Integer value = lua_getfield(L, table, key) == LUA_TNIL ? fallback : luaL_checkinteger(L, -1);
    lua_pop(L, 1);
    return (uint64_t)value;
}

static inline bool flag_field(lua_State *L, int table, const char *key) {
    lua_getfield(L, table, key);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

#endif
