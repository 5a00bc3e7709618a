// The registers that a captured instruction reads and writes. They are listed singly, so that `==` finds an overlap.
#include "bind/script/value.h"
#include "isa/register.h"
#include "isa/uses.h"

// Adds a register to the list on top of the stack, unless it is there.
static void add_single(lua_State *L, Register reg) {
    lua_Integer length = (lua_Integer)lua_rawlen(L, -1);
    script_push_register(L, reg);
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(L, -2, i);
        bool is_listed = lua_rawequal(L, -1, -2);
        lua_pop(L, is_listed ? 2 : 1);
        if (is_listed)
            return;
    }
    lua_rawseti(L, -2, length + 1);
}

static void add_range(lua_State *L, Register reg) {
    bool is_special = reg.file == FILE_SPECIAL;
    if (is_special && isa_specials[reg.index].least != 2) {
        add_single(L, reg);
        return;
    }
    for (unsigned i = 0; i < (is_special ? 2 : reg.count); i++)
        add_single(L, is_special ? register_half(reg, i) : (Register){reg.file, 1, (uint16_t)(reg.index + i)});
}

void script_push_accessed(lua_State *L, const Inst *inst, unsigned role) {
    lua_newtable(L);
    Uses uses;
    uses_find(&uses, &script_unit(L)->target, inst);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        if (use_role(use) & role)
            add_range(L, use->reg);
    }
}
