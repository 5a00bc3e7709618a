// The module "tideasm.msgpack.core": it writes Lua values as MessagePack. src/bind/msgpack.lua describes it.
#include <float.h>
#include <math.h>
#include <string.h>

#include "bind/bind.h"

enum { MOST_DEPTH = 200, MOST_SORTED_HERE = 48 };

// Where `encode` keeps things on the stack.
enum { ROOT = 1, MAP, KIND_OF, KEYS_OF, OUTPUT };

// Its bytes are those of the userdata at OUTPUT, so that an error leaks nothing.
typedef struct Writer {
    lua_State *L;
    char *bytes;
    size_t size, capacity;
} Writer;

typedef struct Key {
    const char *text;
    size_t size;
    int index; // on the stack, where its value follows
} Key;

static char *extend(Writer *w, size_t size) {
    if (size > w->capacity - w->size) {
        w->capacity = 2 * (w->size + size) + 1024;
        char *larger = lua_newuserdatauv(w->L, w->capacity, 0);
        w->bytes = w->size ? memcpy(larger, w->bytes, w->size) : larger;
        lua_replace(w->L, OUTPUT);
    }
    w->size += size;
    return w->bytes + w->size - size;
}

// A code, and then the low `size` bytes of a number, highest first.
static void put(Writer *w, unsigned code, uint64_t number, unsigned size) {
    char *at = extend(w, 1 + size);
    *at++ = (char)code;
    while (size--)
        *at++ = (char)(number >> size * 8);
}

static void put_integer(Writer *w, lua_Integer n) {
    if (n >= -32 && n < 128) {
        put(w, (uint8_t)n, 0, 0);
        return;
    }
    uint64_t reach = n < 0 ? ~(uint64_t)n << 1 : (uint64_t)n;
    unsigned step = (reach > UINT8_MAX) + (reach > UINT16_MAX) + (reach > UINT32_MAX);
    put(w, (n < 0 ? 0xd0 : 0xcc) + step, (uint64_t)n, 1U << step);
}

// LLVM writes all that lies in a single's range as a single, whatever digits that loses.
static void put_float(Writer *w, double number) {
    if (fabs(number) >= FLT_MIN && fabs(number) <= FLT_MAX) {
        float single = (float)number;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        put(w, 0xca, bits, sizeof bits);
    } else {
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        put(w, 0xcb, bits, sizeof bits);
    }
}

// `code` has a count of 16 bits, and the next code one of 32.
static void put_long_head(Writer *w, unsigned code, size_t count) {
    put(w, code + (count > UINT16_MAX), count, count > UINT16_MAX ? 4 : 2);
}

static void put_collection_head(Writer *w, bool is_map, size_t count) {
    if (count < 16)
        put(w, (is_map ? 0x80 : 0x90) | (unsigned)count, 0, 0);
    else
        put_long_head(w, is_map ? 0xde : 0xdc, count);
}

static void put_string(Writer *w, const char *text, size_t size) {
    if (size < 32)
        put(w, 0xa0 | (unsigned)size, 0, 0);
    else if (size <= UINT8_MAX)
        put(w, 0xd9, size, 1);
    else
        put_long_head(w, 0xda, size);
    memcpy(extend(w, size), text, size);
}

static void put_value(Writer *w, int index, int depth);

static bool precedes(Key a, Key b) {
    int order = memcmp(a.text, b.text, a.size < b.size ? a.size : b.size);
    return order ? order < 0 : a.size < b.size;
}

// Writes a map of the usual sort, whose keys are a few strings. False, with nothing written, for any other.
static bool put_record(Writer *w, int map, int depth) {
    lua_State *L = w->L;
    Key keys[MOST_SORTED_HERE];
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, map); lua_pushvalue(L, -2)) {
        if (count == MOST_SORTED_HERE || lua_type(L, -2) != LUA_TSTRING)
            return false;
        Key key = {.index = lua_gettop(L) - 1};
        key.text = lua_tolstring(L, -2, &key.size);
        size_t at = count++;
        for (; at > 0 && precedes(key, keys[at - 1]); at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
    put_collection_head(w, true, count);
    for (size_t i = 0; i < count; i++) {
        put_string(w, keys[i].text, keys[i].size);
        put_value(w, keys[i].index + 1, depth);
    }
    return true;
}

static void ask(lua_State *L, int function, int argument) {
    lua_pushvalue(L, function);
    lua_pushvalue(L, argument);
    lua_call(L, 1, 1);
}

// Writes the items of a list; or, given a map, the entries of which they are the keys.
static void put_items(Writer *w, int list, int map, int depth) {
    lua_State *L = w->L;
    int item = lua_gettop(L) + 1;
    lua_Integer count = luaL_len(L, list);
    put_collection_head(w, map != 0, (size_t)count);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(L, list, i);
        put_value(w, item, depth);
        if (map) {
            lua_gettable(L, map);
            put_value(w, item, depth);
        }
        lua_pop(L, 1);
    }
}

static void put_table(Writer *w, int table, int depth) {
    lua_State *L = w->L;
    if (depth > MOST_DEPTH)
        luaL_error(L, "lists and maps are nested over %d deep", MOST_DEPTH);
    bind_reserve_stack(L, 2 * MOST_SORTED_HERE + 8);
    int top = lua_gettop(L);
    const char *kind = "map";
    if (!lua_getmetatable(L, table) || !lua_rawequal(L, -1, MAP)) {
        ask(L, KIND_OF, table);
        kind = luaL_checkstring(L, -1);
    }
    if (strcmp(kind, "list") == 0) {
        put_items(w, table, 0, depth);
    } else if (strcmp(kind, "null") == 0) {
        put(w, 0xc0, 0, 0);
    } else if (strcmp(kind, "unsigned") == 0) {
        lua_getfield(L, table, "bits");
        put(w, 0xcf, (uint64_t)lua_tointeger(L, -1), 8);
    } else if (!put_record(w, table, depth)) {
        ask(L, KEYS_OF, table);
        put_items(w, lua_gettop(L), table, depth);
    }
    lua_settop(L, top);
}

static void put_value(Writer *w, int index, int depth) {
    lua_State *L = w->L;
    int type = lua_type(L, index);
    if (type == LUA_TSTRING) {
        size_t size;
        const char *text = lua_tolstring(L, index, &size);
        put_string(w, text, size);
    } else if (lua_isinteger(L, index)) {
        put_integer(w, lua_tointeger(L, index));
    } else if (type == LUA_TNUMBER) {
        put_float(w, lua_tonumber(L, index));
    } else if (type == LUA_TBOOLEAN) {
        put(w, lua_toboolean(L, index) ? 0xc3 : 0xc2, 0, 0);
    } else if (type == LUA_TTABLE) {
        put_table(w, index, depth + 1);
    } else {
        lua_pushfstring(L, "MessagePack cannot hold a %s", lua_typename(L, type));
        lua_error(L);
    }
}

static int encode(lua_State *L) {
    Writer w = {.L = L};
    lua_settop(L, OUTPUT);
    put_value(&w, ROOT, 0);
    lua_pushlstring(L, w.bytes, w.size);
    return 1;
}

int bind_open_msgpack(lua_State *L) {
    static const luaL_Reg functions[] = {{"encode", encode}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
