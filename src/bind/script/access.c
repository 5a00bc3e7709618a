// The registers that a captured instruction reads and writes. They are listed singly, so that `==` finds an overlap.
#include <stdio.h>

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

static void add_special(lua_State *L, Register reg) {
    char name[sizeof(RegisterName) + sizeof "_lo"];
    int length = snprintf(name, sizeof name, "%s_lo", register_name(reg).text);
    Register low;
    if (isa_special_register(name, (size_t)length, &low)) {
        add_single(L, low);
        add_single(L, register_special(low.index + 1u));
    } else {
        add_single(L, reg);
    }
}

static void add_range(lua_State *L, Register reg) {
    if (reg.file == FILE_SPECIAL) {
        add_special(L, reg);
        return;
    }
    for (unsigned i = 0; i < reg.count; i++)
        add_single(L, (Register){reg.file, 1, (uint16_t)(reg.index + i)});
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
