// core.demand and core.check: hold a document against a tideasm.Schema. Lua has the schema, and words the faults.
#include "bind/fields.h"
#include "bind/hsa/hsa.h"

enum { DEMAND = 1, HOLDER, KEY, RESOLVE, FAULT };

// A schema as the check reads it. Its user values are the schema itself, and the demand of an item, the demands of the
// entries by name, or the set of choices.
typedef struct Demand {
    int kind;       // a NodeKind, or ANY_KIND
    unsigned count; // the length of a list, if that is fixed; how many keys a map needs
    bool has_parts;
    bool is_required;
} Demand;

enum { ANY_KIND = -1 };
enum { SCHEMA = 1, PARTS };

static void push_demand(lua_State *L, int schema) {
    bind_reserve_stack(L, 8);
    Demand *demand = lua_newuserdatauv(L, sizeof *demand, PARTS);
    int index = lua_gettop(L);
    const char *kind = string_field(L, schema, "kind", NULL);
    *demand = (Demand){.kind = kind ? NODE_MAP : ANY_KIND, .count = (unsigned)integer_field(L, schema, "length", 0)};
    while (demand->kind >= 0 && strcmp(kind, hsa_kind_names[demand->kind]) != 0)
        demand->kind--;
    lua_pushvalue(L, schema);
    lua_setiuservalue(L, index, SCHEMA);
    int parts = index + 1;
    demand->has_parts = lua_getfield(L, schema,
                                     demand->kind == NODE_MAP    ? "entries"
                                     : demand->kind == NODE_LIST ? "item"
                                                                 : "choices") != LUA_TNIL;
    if (demand->kind == NODE_LIST) {
        push_demand(L, parts);
    } else if (demand->kind == NODE_MAP) {
        lua_newtable(L);
        for (lua_pushnil(L); lua_next(L, parts); lua_pop(L, 1)) {
            lua_pushvalue(L, parts + 2);
            push_demand(L, parts + 3);
            lua_rawset(L, parts + 1);
        }
        lua_getfield(L, schema, "required");
        for (; lua_rawgeti(L, parts + 2, demand->count + 1) != LUA_TNIL; demand->count++, lua_pop(L, 1)) {
            lua_rawget(L, parts + 1);
            ((Demand *)lua_touserdata(L, -1))->is_required = true;
        }
        lua_settop(L, parts + 1);
    }
    lua_setiuservalue(L, index, PARTS);
    lua_settop(L, index);
}

int hsa_demand(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    push_demand(L, 1);
    return 1;
}

// Stack indexes for holder[key]. `name` is the key in the nearest map.
typedef struct Item {
    int holder, key, name;
} Item;

// Pops the required key that the item lacks, or nil if the item itself does not fit.
static void report(lua_State *L, int demand, Item item) {
    const int arguments[] = {item.holder, item.key, item.name, lua_gettop(L)};
    lua_pushvalue(L, FAULT);
    lua_getiuservalue(L, demand, SCHEMA);
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        lua_pushvalue(L, arguments[i]);
    lua_call(L, 5, 0);
    lua_pop(L, 1);
}

static bool has_key(lua_State *L, int table, int key) {
    lua_pushvalue(L, key);
    bool found = lua_rawget(L, table) != LUA_TNIL;
    lua_pop(L, 1);
    return found;
}

static const Demand *check(lua_State *L, int value, Item item);

static void check_list(lua_State *L, int list, Item item) {
    int part = list + 2;
    for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(L, list); i <= count; i++, lua_settop(L, part)) {
        lua_pushinteger(L, i);
        lua_rawgeti(L, list, i);
        lua_pushvalue(L, part);
        check(L, part + 2, (Item){list, part + 1, item.name});
    }
}

static void check_map(lua_State *L, int map, unsigned lacking, Item item) {
    int demand = map + 1, parts = map + 2, key = map + 3;
    for (lua_pushnil(L); lua_next(L, map); lua_settop(L, key)) {
        lua_pushvalue(L, key);
        if (lua_rawget(L, parts) != LUA_TNIL)
            lacking -= check(L, key + 1, (Item){map, key, key})->is_required;
    }
    for (lua_pushnil(L); lacking && lua_next(L, parts); lua_settop(L, key)) {
        if (((const Demand *)lua_touserdata(L, -1))->is_required && !has_key(L, map, key)) {
            lua_pushvalue(L, key);
            report(L, demand, item);
        }
    }
}

// Returns the value's demand, which lies above it, on top of the stack. The caller pops both, and what is left above
// them.
static const Demand *check(lua_State *L, int value, Item item) {
    const Demand *demand = lua_touserdata(L, value + 1);
    if (demand->kind == ANY_KIND)
        return demand;
    NodeKind kind = hsa_kind(L, value);
    if (kind == NODE_STRING && demand->kind != NODE_STRING) {
        lua_pushvalue(L, item.key);
        lua_pushvalue(L, RESOLVE);
        lua_pushvalue(L, value);
        lua_call(L, 1, 1);
        lua_copy(L, -1, value);
        lua_rawset(L, item.holder);
        kind = hsa_kind(L, value);
    }
    bool fits = demand->kind == (int)(kind == NODE_UNSIGNED ? NODE_INTEGER : kind);
    if (fits && demand->has_parts)
        lua_getiuservalue(L, value + 1, PARTS);
    if (fits && kind == NODE_STRING)
        fits = !demand->has_parts || has_key(L, value + 2, value);
    else if (fits && kind == NODE_LIST)
        fits = !demand->count || demand->count == lua_rawlen(L, value);
    if (!fits) {
        lua_pushnil(L);
        report(L, value + 1, item);
    } else if (kind >= NODE_LIST) {
        bind_reserve_stack(L, 16);
        if (kind == NODE_LIST)
            check_list(L, value, item);
        else
            check_map(L, value, demand->count, item);
    }
    return demand;
}

int hsa_check(lua_State *L) {
    luaL_checktype(L, DEMAND, LUA_TUSERDATA);
    lua_settop(L, FAULT);
    lua_pushvalue(L, KEY);
    lua_gettable(L, HOLDER);
    lua_pushvalue(L, DEMAND);
    check(L, FAULT + 1, (Item){HOLDER, KEY, KEY});
    return 0;
}
