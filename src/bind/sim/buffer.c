// The simulator's buffers: arrays of one type of number, which Lua indexes from 0.
#include "base/little.h"
#include "bind/sim/sim.h"

// Half a region, so that a gap is left before the next.
#define MOST_BYTES (UINT64_C(1) << (REGION_BITS - 1))

static const ElementType types[] = {
    {"u8", 8, VALUE_u64, FLOAT_NONE},           {"i8", 8, VALUE_i64, FLOAT_NONE},
    {"u16", 16, VALUE_u64, FLOAT_NONE},         {"i16", 16, VALUE_i64, FLOAT_NONE},
    {"u32", 32, VALUE_u64, FLOAT_NONE},         {"i32", 32, VALUE_i64, FLOAT_NONE},
    {"u64", 64, VALUE_u64, FLOAT_NONE},         {"i64", 64, VALUE_i64, FLOAT_NONE},
    {"f16", 16, VALUE_f64, FLOAT_F16},          {"bf16", 16, VALUE_f64, FLOAT_BF16},
    {"f32", 32, VALUE_f64, FLOAT_F32},          {"f64", 64, VALUE_f64, FLOAT_NONE},
    {"fp8", 8, VALUE_f64, FLOAT_FP8},           {"bf8", 8, VALUE_f64, FLOAT_BF8},
    {"fp8_fnuz", 8, VALUE_f64, FLOAT_FP8_FNUZ}, {"bf8_fnuz", 8, VALUE_f64, FLOAT_BF8_FNUZ},
    {"fp6", 6, VALUE_f64, FLOAT_FP6},           {"bf6", 6, VALUE_f64, FLOAT_BF6},
    {"fp4", 4, VALUE_f64, FLOAT_FP4},           {"e8m0", 8, VALUE_f64, FLOAT_E8M0},
    {"e5m3", 8, VALUE_f64, FLOAT_E5M3},
};
enum { ELEMENT_TYPES = sizeof types / sizeof *types };

// A value as a message shows it.
static const char *shown(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return "nil";
    case LUA_TNUMBER: return luaL_tolstring(L, index, NULL);
    case LUA_TSTRING:
        return lua_rawlen(L, index) > 40 ? "a string" : lua_pushfstring(L, "'%s'", lua_tostring(L, index));
    default: return lua_pushfstring(L, "a %s", luaL_typename(L, index));
    }
}

const ElementType *sim_check_type(lua_State *L, int index) {
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    for (unsigned i = 0; i < ELEMENT_TYPES; i++) {
        if (!strcmp(types[i].name, name))
            return &types[i];
    }
    lua_pushfstring(L, "%s is no type; the types are", shown(L, index));
    for (unsigned i = 0; i < ELEMENT_TYPES; i++) {
        lua_pushfstring(L, " %s", types[i].name);
        lua_concat(L, 2);
    }
    luaL_error(L, "%s", lua_tostring(L, -1));
    return types;
}

void sim_push_element(lua_State *L, const ElementType *type, uint64_t bits) {
    unsigned spare = 64 - type->bits;
    if (type->holder == VALUE_u64)
        lua_pushinteger(L, (lua_Integer)(bits << spare >> spare));
    else if (type->holder == VALUE_i64)
        lua_pushinteger(L, (lua_Integer)(bits << spare) >> spare);
    else
        lua_pushnumber(L, type->floats ? float_value(type->floats, (uint32_t)bits) : f64_value(bits));
}

// False for what rounding cannot bring into the type: a sign or a NaN that it lacks. A scale must be exact.
static bool float_to_bits(FloatType type, double value, uint64_t *bits) {
    *bits = float_nearest(type, value, false);
    double kept = float_value(type, (uint32_t)*bits);
    if (isnan(value))
        return isnan(kept);
    return type == FLOAT_E8M0 ? kept == value : value >= 0 || !float_layouts[type].is_unsigned;
}

// As with .long, an integer may fit with a sign or without. False if the value is none of this type's.
static bool to_bits(lua_State *L, int index, const ElementType *type, uint64_t *bits) {
    if (lua_type(L, index) != LUA_TNUMBER)
        return false;
    if (type->floats)
        return float_to_bits(type->floats, lua_tonumber(L, index), bits);
    if (type->holder == VALUE_f64) {
        *bits = f64_bits(lua_tonumber(L, index));
        return true;
    }
    int is_integer;
    lua_Integer value = lua_tointegerx(L, index, &is_integer);
    *bits = (uint64_t)value;
    unsigned width = type->bits;
    return is_integer && (width == 64 || value >> width == 0 || value >> (width - 1) == -1);
}

static void put(SimBuffer *buffer, size_t at, uint64_t bits) {
    unsigned width = buffer->type->bits, shift = at * width % 8, size = (shift + width + 7) / 8;
    uint8_t *bytes = buffer->bytes + at * width / 8;
    if (width < 8)
        bits = bits << shift | (little_read(bytes, size) & ~(((1U << width) - 1) << shift));
    little_write(bytes, size, bits);
}

static void push_at(lua_State *L, const SimBuffer *buffer, size_t at) {
    unsigned width = buffer->type->bits, shift = at * width % 8;
    sim_push_element(L, buffer->type, little_read(buffer->bytes + at * width / 8, (shift + width + 7) / 8) >> shift);
}

static SimBuffer *push_buffer(lua_State *L, const ElementType *type, lua_Integer length) {
    uint64_t most = MOST_BYTES * 8 / type->bits;
    if ((uint64_t)length > most)
        luaL_error(L, "a buffer of %s has 0 to %I elements, not %I", type->name, (lua_Integer)most, length);
    size_t size = sim_bytes_of(type, (size_t)length);
    SimBuffer *buffer = lua_newuserdatauv(L, sizeof *buffer + size, 0);
    *buffer = (SimBuffer){type, (size_t)length, memset(buffer + 1, 0, size), false};
    luaL_setmetatable(L, SIM_BUFFER);
    return buffer;
}

void sim_push_borrowed(lua_State *L, void *bytes, size_t size, bool is_read_only) {
    luaL_requiref(L, "tideasm.sim.core", bind_open_sim, false); // for the metatable
    lua_pop(L, 1);
    SimBuffer *buffer = push_buffer(L, types, 0);
    if (size)
        *buffer = (SimBuffer){types, size, bytes, is_read_only};
}

static void push_from_list(lua_State *L, const ElementType *type, int list) {
    if (lua_rawgeti(L, list, 0) != LUA_TNIL)
        luaL_error(L, "this list has an item 0, which would be lost: a list starts at 1, and fills the buffer from 0");
    SimBuffer *buffer = push_buffer(L, type, luaL_len(L, list));
    for (size_t i = 0; i < buffer->length; i++) {
        uint64_t bits = 0;
        lua_geti(L, list, (lua_Integer)i + 1);
        if (!to_bits(L, -1, type, &bits))
            luaL_error(L, "item %I of the list is %s, which is no %s", (lua_Integer)i + 1, shown(L, -1), type->name);
        put(buffer, i, bits);
        lua_pop(L, 1);
    }
}

static int buffer_new(lua_State *L) {
    const ElementType *type = sim_check_type(L, 1);
    int is_integer;
    lua_Integer length = lua_tointegerx(L, 2, &is_integer);
    if (lua_type(L, 2) == LUA_TSTRING) {
        size_t size;
        const char *bytes = lua_tolstring(L, 2, &size);
        size_t count = size * 8 / type->bits;
        if (sim_bytes_of(type, count) != size)
            luaL_error(L, "a string of %I bytes holds no whole number of %s", (lua_Integer)size, type->name);
        memcpy(push_buffer(L, type, (lua_Integer)count)->bytes, bytes, size);
    } else if (lua_istable(L, 2)) {
        push_from_list(L, type, 2);
    } else if (is_integer) {
        push_buffer(L, type, length);
    } else {
        luaL_error(L, "a buffer is made from a length, a list or a string, not from %s", shown(L, 2));
    }
    return 1;
}

static size_t check_index(lua_State *L, const SimBuffer *buffer) {
    int is_integer = false;
    lua_Integer at = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &is_integer) : 0;
    if (!is_integer)
        luaL_error(L, "a buffer's index is an integer, not %s", shown(L, 2));
    if ((uint64_t)at >= buffer->length)
        luaL_error(L, "index %I is outside the buffer, which has %I elements from 0 on", at,
                   (lua_Integer)buffer->length);
    return (size_t)at;
}

static int buffer_list(lua_State *L) {
    const SimBuffer *buffer = luaL_checkudata(L, 1, SIM_BUFFER);
    lua_newtable(L);
    for (size_t i = 0; i < buffer->length; i++) {
        push_at(L, buffer, i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int buffer_string(lua_State *L) {
    const SimBuffer *buffer = luaL_checkudata(L, 1, SIM_BUFFER);
    lua_pushlstring(L, (const char *)buffer->bytes, sim_bytes_of(buffer->type, buffer->length));
    return 1;
}

static int buffer_index(lua_State *L) {
    const SimBuffer *buffer = luaL_checkudata(L, 1, SIM_BUFFER);
    if (lua_type(L, 2) != LUA_TSTRING)
        push_at(L, buffer, check_index(L, buffer));
    else if (!strcmp(lua_tostring(L, 2), "list"))
        lua_pushcfunction(L, buffer_list);
    else if (!strcmp(lua_tostring(L, 2), "string"))
        lua_pushcfunction(L, buffer_string);
    else
        luaL_error(L, "a buffer has the methods list and string, and no %s", shown(L, 2));
    return 1;
}

static int buffer_assign(lua_State *L) {
    SimBuffer *buffer = luaL_checkudata(L, 1, SIM_BUFFER);
    size_t at = check_index(L, buffer);
    uint64_t bits = 0;
    if (!to_bits(L, 3, buffer->type, &bits))
        luaL_error(L, "%s is no %s", shown(L, 3), buffer->type->name);
    put(buffer, at, bits);
    return 0;
}

static int buffer_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)((const SimBuffer *)luaL_checkudata(L, 1, SIM_BUFFER))->length);
    return 1;
}

static int buffer_describe(lua_State *L) {
    const SimBuffer *buffer = luaL_checkudata(L, 1, SIM_BUFFER);
    lua_pushfstring(L, "buffer of %I %s", (lua_Integer)buffer->length, buffer->type->name);
    return 1;
}

void sim_open_buffers(lua_State *L) {
    static const luaL_Reg events[] = {{"__index", buffer_index},
                                      {"__newindex", buffer_assign},
                                      {"__len", buffer_length},
                                      {"__tostring", buffer_describe},
                                      {NULL, NULL}};
    luaL_newmetatable(L, SIM_BUFFER);
    luaL_setfuncs(L, events, 0);
    lua_setfield(L, -2, "Buffer");
    lua_pushcfunction(L, buffer_new);
    lua_setfield(L, -2, "buffer");
    lua_newtable(L);
    for (unsigned i = 0; i < ELEMENT_TYPES; i++) {
        lua_pushstring(L, types[i].name);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "types");
}
