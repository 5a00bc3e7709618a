// What the bindings for descriptors and metadata share. src/bind/hsa/hsa.lua describes the module tideasm.hsa.core.
#ifndef TIDEASM_BIND_HSA_HSA_H
#define TIDEASM_BIND_HSA_HSA_H

#include "bind/bind.h"

// The upvalues of the module's functions: the metatables that tell a table's kind.
#define HSA_MAP lua_upvalueindex(1)
#define HSA_UNSIGNED lua_upvalueindex(2)
#define HSA_NULL lua_upvalueindex(3)

enum { HSA_MOST_DEPTH = 64 };

// In the order in which LLVM sorts keys.
typedef enum NodeKind {
    NODE_INTEGER,
    NODE_UNSIGNED,
    NODE_NIL,
    NODE_BOOLEAN,
    NODE_FLOAT,
    NODE_STRING,
    NODE_LIST,
    NODE_MAP
} NodeKind;

extern const char *const hsa_kind_names[];

// `index` must be positive.
NodeKind hsa_kind(lua_State *L, int index);

// Bytes in a userdata at a fixed slot of the stack, so that they count against a script's memory.
typedef struct Store {
    char *data;
    size_t size, capacity;
    int slot;
} Store;

static inline void store_grow(lua_State *L, Store *store, size_t more) {
    store->capacity = 2 * (store->size + more) + 2048;
    char *data = lua_newuserdatauv(L, store->capacity, 0);
    store->data = store->size ? memcpy(data, store->data, store->size) : data;
    lua_replace(L, store->slot);
}

// Adds `size` bytes, and returns where they are.
static inline void *store_extend(lua_State *L, Store *store, size_t size) {
    if (store->capacity - store->size <= size)
        store_grow(L, store, size);
    store->size += size;
    return store->data + store->size - size;
}

int hsa_demand(lua_State *L);
int hsa_check(lua_State *L);
int hsa_parse_yaml(lua_State *L);
int hsa_field_table(lua_State *L);
int hsa_open_fields(lua_State *L);
int hsa_read_field(lua_State *L);
int hsa_close_fields(lua_State *L);

#endif
