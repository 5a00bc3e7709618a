// The registers that a captured instruction reads and writes, as scripts see them.
#include "isa/uses.h"
#include "bind/fields.h"
#include "bind/script/value.h"
#include "isa/field.h"
#include "isa/register.h"

// A special register of 64 bits counts as its halves, and any other as one.
static unsigned count_singles(Register reg) {
    return reg.file != FILE_SPECIAL ? reg.count : isa_specials[reg.index].least == 2 ? 2 : 1;
}

static Register single_of(Register reg, unsigned index) {
    if (reg.file != FILE_SPECIAL)
        return (Register){reg.file, 1, reg.index + index};
    return count_singles(reg) == 2 ? register_half(reg, index) : reg;
}

static bool contains(Register range, Register single) {
    if (range.file != FILE_SPECIAL)
        return single.file == range.file && single.index - range.index < range.count;
    for (unsigned i = 0; i < count_singles(range); i++) {
        Register part = single_of(range, i);
        if (register_equals(part, single))
            return true;
    }
    return false;
}

// Pushes a list of the single registers of some ranges, each once, with room for that many other fields.
static void push_singles(lua_State *L, const Register *ranges, unsigned count, int fields) {
    unsigned most = 0;
    for (unsigned i = 0; i < count; i++)
        most += count_singles(ranges[i]);
    lua_createtable(L, (int)most, fields);
    for (unsigned i = 0, length = 0; i < count; i++) {
        for (unsigned k = 0; k < count_singles(ranges[i]); k++) {
            Register single = single_of(ranges[i], k);
            unsigned first = 0;
            while (first < i && !contains(ranges[first], single))
                first++;
            if (first == i) {
                script_push_range(L, single, 0, NULL);
                lua_rawseti(L, -2, ++length);
            }
        }
    }
}

// The registers that it reads or writes are listed singly, so that `==` finds an overlap.
void script_push_accessed(lua_State *L, const Inst *inst, unsigned role) {
    Uses uses;
    uses_find(&uses, &script_unit(L)->target, inst);
    Register ranges[MOST_USES];
    unsigned count = 0;
    for (const Use *use = uses.items; use < uses.items + uses.count; use++) {
        if (use_role(use) & role)
            ranges[count++] = use->reg;
    }
    push_singles(L, ranges, count, 0);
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
        push_singles(L, &use->reg, 1, 4);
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
