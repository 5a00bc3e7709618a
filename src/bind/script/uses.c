// The registers that a captured instruction reads and writes, as scripts see them.
#include "isa/uses.h"
#include "bind/fields.h"
#include "bind/script/value.h"
#include "isa/field.h"
#include "isa/register.h"

// Adds a register to the list on top of the stack, unless it is there.
static void add_single(lua_State *L, Register reg) {
    lua_Integer length = (lua_Integer)lua_rawlen(L, -1);
    script_push_range(L, reg, 0, NULL);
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
        add_single(L, is_special ? register_half(reg, i) : (Register){reg.file, 1, reg.index + i});
}

// The registers that it reads or writes are listed singly, so that `==` finds an overlap.
void script_push_accessed(lua_State *L, const Inst *inst, unsigned role) {
    lua_newtable(L);
    Uses uses;
    uses_find(&uses, &script_unit(L)->target, inst);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        if (use_role(use) & role)
            add_range(L, use->reg);
    }
}

void script_push_uses(lua_State *L, const Inst *inst) {
    static const char *const parts[] = {
        [PART_WRITTEN_LOW] = "l", [PART_WRITTEN_HIGH] = "h", [PART_WRITTEN_SOME] = "some"};
    const Target *target = &script_unit(L)->target;
    Uses uses;
    uses_find(&uses, target, inst);
    lua_createtable(L, (int)uses.count, 0);
    for (unsigned i = 0; i < uses.count; i++) {
        const Use *use = &uses.items[i];
        UseEffect effect = use_effect(target, inst, use);
        lua_createtable(L, use->reg.count, 4);
        add_range(L, use->reg);
        set_flag(L, "reads", effect.reads);
        set_flag(L, "writes", effect.writes);
        set_flag(L, "all_lanes", effect.reads_all_lanes);
        set_flag(L, "is_early", effect.is_early);
        if (effect.part)
            set_string(L, "part", parts[effect.part]);
        if (effect.starts != UINT8_MAX)
            set_integer(L, "starts", effect.starts);
        lua_rawseti(L, -2, i + 1);
    }
}
