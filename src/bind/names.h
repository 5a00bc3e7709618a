// Puts the words of the ISA description into the table on top of the stack. `names` is one of the `isa_*_names`.
#ifndef TIDEASM_BIND_NAMES_H
#define TIDEASM_BIND_NAMES_H

#include "bind/fields.h"
#include "isa/tables.h"

// The 0 that stands for none leaves the field out.
static inline void set_name(lua_State *L, const char *key, const uint32_t *names, unsigned value) {
    set_string(L, key, value ? isa_string(names[value]) : NULL);
}

static inline void set_named_bits(lua_State *L, const uint32_t *names, uint64_t bits) {
    for (; bits; bits >>= 1, names++)
        set_flag(L, isa_string(*names), bits & 1);
}

// Pops a value, and adds it to the list beneath it.
static inline void add_to_list(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

#endif
