// The module tideasm.hsa.core: the kinds of the metadata's values, their order, and their bytes as MessagePack.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "bind/fields.h"
#include "bind/hsa/hsa.h"

typedef struct Node {
    NodeKind kind;
    union {
        int64_t integer; // also of NODE_UNSIGNED and NODE_BOOLEAN
        double real;
        size_t length; // of NODE_STRING
    };
    const char *text; // it lives as long as the Lua string
} Node;

static Node table_node(lua_State *L, int index) {
    int top = lua_gettop(L);
    Node node = {.kind = NODE_LIST};
    if (!lua_getmetatable(L, index)) {
        // The nil also starts the search for a key.
        if (lua_rawgeti(L, index, 1) == LUA_TNIL && lua_next(L, index))
            node.kind = NODE_MAP;
    } else if (lua_rawequal(L, -1, HSA_MAP)) {
        node.kind = NODE_MAP;
    } else if (lua_rawequal(L, -1, HSA_UNSIGNED)) {
        node = (Node){NODE_UNSIGNED, .integer = (int64_t)integer_field(L, index, "bits", 0)};
    } else if (lua_rawequal(L, -1, HSA_NULL)) {
        node.kind = NODE_NIL;
    }
    lua_settop(L, top);
    return node;
}

// `index` must be positive.
static inline Node to_node(lua_State *L, int index) {
    Node node = {.kind = NODE_STRING};
    switch (lua_type(L, index)) {
    case LUA_TSTRING: node.text = lua_tolstring(L, index, &node.length); return node;
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? (Node){NODE_INTEGER, .integer = lua_tointeger(L, index)}
                                       : (Node){NODE_FLOAT, .real = lua_tonumber(L, index)};
    case LUA_TBOOLEAN: return (Node){NODE_BOOLEAN, .integer = lua_toboolean(L, index)};
    case LUA_TTABLE: return table_node(L, index);
    default: return (Node){.kind = NODE_NIL};
    }
}

const char *const hsa_kind_names[] = {
    [NODE_INTEGER] = "integer", [NODE_UNSIGNED] = "unsigned", [NODE_NIL] = "null",  [NODE_BOOLEAN] = "boolean",
    [NODE_FLOAT] = "float",     [NODE_STRING] = "string",     [NODE_LIST] = "list", [NODE_MAP] = "map"};

NodeKind hsa_kind(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (type == LUA_TNUMBER)
        return lua_isinteger(L, index) ? NODE_INTEGER : NODE_FLOAT;
    return type == LUA_TSTRING ? NODE_STRING : to_node(L, index).kind;
}

static int compare_nodes(const void *first, const void *second) {
    const Node *a = first, *b = second;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == NODE_FLOAT)
        return (a->real > b->real) - (a->real < b->real);
    if (a->kind != NODE_STRING)
        return (a->integer > b->integer) - (a->integer < b->integer);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

// An entry of a map, and where its bytes are before they are sorted.
typedef struct Entry {
    Node key;
    size_t offset, size;
} Entry;

typedef struct Writer {
    lua_State *L;
    Store out;
    Store entries; // of Entry, for all the maps that are open
} Writer;

// A code, and then the low `size` bytes of a number, the most significant first.
static inline void put(Writer *writer, unsigned code, uint64_t number, unsigned size) {
    uint8_t *to = store_extend(writer->L, &writer->out, 1 + size);
    for (to[0] = (uint8_t)code; size; size--, number >>= 8)
        to[size] = (uint8_t)number;
}

// The code `fixed` holds a count below `limit`. `wide` is followed by one of 16 bits, and the next code by one of 32.
static inline void put_count(Writer *writer, size_t count, unsigned fixed, unsigned limit, unsigned wide) {
    if (count < limit)
        put(writer, fixed | (unsigned)count, 0, 0);
    else
        put(writer, wide + (count > UINT16_MAX), count, count > UINT16_MAX ? 4 : 2);
}

static void put_integer(Writer *writer, int64_t value) {
    uint64_t bits = value < 0 ? ~(uint64_t)value << 1 : (uint64_t)value;
    unsigned step = (bits > UINT8_MAX) + (bits > UINT16_MAX) + (bits > UINT32_MAX);
    if (value >= -32 && value < 128)
        put(writer, (uint8_t)value, 0, 0);
    else
        put(writer, (value < 0 ? 0xd0 : 0xcc) + step, (uint64_t)value, 1u << step);
}

// LLVM writes all that lies in a single's range as a single, whatever digits that loses.
static void put_float(Writer *writer, double value) {
    union {
        float single;
        double real;
        uint32_t low;
        uint64_t bits;
    } number = {.real = value};
    if (fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX) {
        number.single = (float)value;
        put(writer, 0xca, number.low, 4);
    } else {
        put(writer, 0xcb, number.bits, 8);
    }
}

static inline void put_string(Writer *writer, const char *text, size_t length) {
    if (length >= 32 && length <= UINT8_MAX)
        put(writer, 0xd9, length, 1);
    else
        put_count(writer, length, 0xa0, 32, 0xda);
    memcpy(store_extend(writer->L, &writer->out, length), text, length);
}

static void put_list(Writer *writer, int list, int depth);
static void put_map(Writer *writer, int map, int depth);

__attribute__((always_inline)) static inline Node put_value(Writer *writer, int index, int depth) {
    Node node = to_node(writer->L, index);
    switch (node.kind) {
    case NODE_INTEGER: put_integer(writer, node.integer); break;
    case NODE_UNSIGNED: put(writer, 0xcf, (uint64_t)node.integer, 8); break;
    case NODE_NIL: put(writer, 0xc0, 0, 0); break;
    case NODE_BOOLEAN: put(writer, node.integer ? 0xc3 : 0xc2, 0, 0); break;
    case NODE_FLOAT: put_float(writer, node.real); break;
    case NODE_STRING: put_string(writer, node.text, node.length); break;
    case NODE_LIST:
    case NODE_MAP:
        luaL_argcheck(writer->L, depth <= HSA_MOST_DEPTH, 1, "nested too deep");
        bind_reserve_stack(writer->L, 8);
        (node.kind == NODE_LIST ? put_list : put_map)(writer, index, depth + 1);
    }
    return node;
}

static void put_list(Writer *writer, int list, int depth) {
    lua_State *L = writer->L;
    size_t count = lua_rawlen(L, list);
    put_count(writer, count, 0x90, 16, 0xdc);
    for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, list, (lua_Integer)i);
        put_value(writer, lua_gettop(L), depth);
    }
}

// The entries are written as they come. A sorted copy is then made behind them, and takes their place.
static void put_map(Writer *writer, int map, int depth) {
    lua_State *L = writer->L;
    Store *out = &writer->out;
    size_t start = out->size, first = writer->entries.size, count = 0;
    lua_pushnil(L);
    for (int key = lua_gettop(L); lua_next(L, map); lua_pop(L, 1), count++) {
        size_t offset = out->size;
        Node name = put_value(writer, key, depth);
        put_value(writer, key + 1, depth);
        *(Entry *)store_extend(L, &writer->entries, sizeof(Entry)) = (Entry){name, offset, out->size - offset};
    }
    size_t copy = out->size;
    put_count(writer, count, 0x80, 16, 0xde);
    if (!count)
        return;
    Entry *entries = (Entry *)(void *)(writer->entries.data + first);
    qsort(entries, count, sizeof *entries, compare_nodes);
    char *to = store_extend(L, out, copy - start);
    for (size_t i = 0; i < count; to += entries[i++].size)
        memcpy(to, out->data + entries[i].offset, entries[i].size);
    memmove(out->data + start, out->data + copy, out->size - copy);
    out->size -= copy - start;
    writer->entries.size = first;
}

static int encode(lua_State *L) {
    enum { VALUE = 1, OUT, ENTRIES };
    lua_settop(L, ENTRIES);
    Writer writer = {L, {.slot = OUT}, {.slot = ENTRIES}};
    put_value(&writer, VALUE, 0);
    lua_pushlstring(L, writer.out.data, writer.out.size);
    return 1;
}

static int kind(lua_State *L) {
    lua_pushstring(L, hsa_kind_names[hsa_kind(L, 1)]);
    return 1;
}

static int precedes(lua_State *L) {
    Node key = to_node(L, 1), other = to_node(L, 2);
    lua_pushboolean(L, compare_nodes(&key, &other) < 0);
    return 1;
}

int bind_open_hsa(lua_State *L) {
    static const luaL_Reg functions[] = {{"kind", kind},
                                         {"precedes", precedes},
                                         {"encode", encode},
                                         {"demand", hsa_demand},
                                         {"check", hsa_check},
                                         {"parse_yaml", hsa_parse_yaml},
                                         {"field_table", hsa_field_table},
                                         {"open_fields", hsa_open_fields},
                                         {"read_field", hsa_read_field},
                                         {"close_fields", hsa_close_fields},
                                         {NULL, NULL}};
    static const char *const metatables[] = {"Map", "Unsigned", "Null"};
    lua_newtable(L);
    int module = lua_gettop(L), count = sizeof metatables / sizeof *metatables;
    for (int i = 0; i < count; i++) {
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setfield(L, module, metatables[i]);
    }
    luaL_setfuncs(L, functions, count);
    return 1;
}
