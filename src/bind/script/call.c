// Mnemonic calls: Lua arguments straight into an Inst. Like a bad line of text, a bad call is reported, and the script
// goes on.
#include "bind/script/value.h"

#include "isa/tables.h"
#include "syntax/instruction.h"

// What a mnemonic's function has as its third upvalue, so that a call reads only that one.
typedef struct Callee {
    Unit *unit;
    const Mnemonic *mnemonic;
} Callee;

#define CALLEE lua_upvalueindex(3)

static bool add_text(lua_State *L, Unit *unit, Inst *inst, int index) {
    Scanner s = script_scanner(L, index);
    if (scan_done(&s))
        return unit_error(unit, whole, "argument %d of %s is an empty string", index,
                          isa_mnemonic_name(inst->mnemonic));
    return parse_operands(unit, &s, inst) && script_read_all(L, index, &s);
}

__attribute__((cold)) static bool refuse_argument(lua_State *L, Unit *unit, const Inst *inst, int index) {
    const char *mnemonic = isa_mnemonic_name(inst->mnemonic);
    if (inst->operand_count == INST_MAX_OPERANDS)
        return unit_error(unit, whole, "too many operands for %s", mnemonic);
    return unit_error(unit, whole, "argument %d of %s is %s; an operand is a register, a number, a label or a string",
                      index, mnemonic, script_describe(L, index));
}

__attribute__((always_inline)) static inline bool add_argument(lua_State *L, Unit *unit, Inst *inst, int index,
                                                               bool last) {
    bool is_full = inst->operand_count == INST_MAX_OPERANDS;
    int type = is_full ? lua_type(L, index) : LUA_TNONE;
    if (!is_full && script_to_operand(L, index, &inst->operands[inst->operand_count], &type)) {
        inst->operand_count++;
        return true;
    }
    switch (type) {
    case LUA_TSTRING: return add_text(L, unit, inst, index);
    case LUA_TTABLE: return last ? script_add_last_table(L, unit, inst, index) : script_add_list(L, unit, inst, index);
    default: return refuse_argument(L, unit, inst, index);
    }
}

bool script_add_argument(lua_State *L, Unit *unit, Inst *inst, int index) {
    return add_argument(L, unit, inst, index, false);
}

__attribute__((always_inline)) static inline bool read_call(lua_State *L, const Callee *callee, Inst *inst) {
    Unit *unit = bind_use(L, callee->unit);
    if (unit->diagnostics.finished)
        luaL_error(L, "this instruction belongs to a unit that is finished");
    inst_begin(inst, callee->mnemonic);
    bool good = !unit->diagnostics.stopped;
    for (int i = 1, count = lua_gettop(L); good && i <= count; i++)
        good = add_argument(L, unit, inst, i, i == count);
    return good;
}

static int call_mnemonic(lua_State *L) {
    const Callee *callee = lua_touserdata(L, CALLEE);
    Unit *unit = callee->unit;
    Inst inst;
    if (!read_call(L, callee, &inst) || !unit_emit_inst(unit, &inst))
        bind_check_running(L, unit);
    return 0;
}

static int call_half(lua_State *L) {
    const Callee *callee = lua_touserdata(L, CALLEE);
    Unit *unit = callee->unit;
    Inst inst;
    bool good = read_call(L, callee, &inst) &&
                (!inst.y_mnemonic || unit_error(unit, whole, "a call makes one half; join two with dual()"));
    bind_check_running(L, unit);
    script_push_half(L, good ? &inst : NULL);
    return 1;
}

static bool is_half(const Mnemonic *mnemonic) {
    for (const uint8_t *rule = &isa_rules[form_shape(&isa_forms[mnemonic->first_form])->first_rule]; *rule; rule++) {
        if (*rule == RULE_HALF)
            return true;
    }
    return false;
}

// Text takes a mnemonic in either case, but a Lua name has one spelling.
static const Mnemonic *check_mnemonic(lua_State *L, int index) {
    size_t length;
    const char *name = luaL_checklstring(L, index, &length);
    const Mnemonic *mnemonic = isa_mnemonic(name, length);
    return mnemonic && strcmp(name, isa_mnemonic_name(mnemonic)) == 0 ? mnemonic : NULL;
}

// mnemonic(name): the function that emits it, or nothing.
static int find_mnemonic(lua_State *L) {
    const Mnemonic *mnemonic = check_mnemonic(L, 1);
    if (!mnemonic)
        return 0;
    Unit *unit = script_unit(L);
    Callee *callee = lua_newuserdatauv(L, sizeof *callee, 0);
    *callee = (Callee){unit, isa_mnemonic_for(&unit->target, mnemonic, &unit->arena)};
    script_push_closure(L, is_half(mnemonic) ? call_half : call_mnemonic, 1);
    return 1;
}

// has(name): whether the target has that instruction.
static int has_mnemonic(lua_State *L) {
    const Mnemonic *mnemonic = check_mnemonic(L, 1);
    lua_pushboolean(L, mnemonic && isa_target_has(&script_unit(L)->target, mnemonic));
    return 1;
}

// nearest_mnemonic(name): the target's mnemonic that is nearest to a misspelt one, or nil.
static int nearest_mnemonic(lua_State *L) {
    size_t length;
    const char *name = luaL_checklstring(L, 1, &length);
    lua_pushstring(L, isa_suggest_mnemonic(&script_unit(L)->target, name, length));
    return 1;
}

const luaL_Reg script_call_functions[] = {
    {"mnemonic", find_mnemonic},
    {"has", has_mnemonic},
    {"nearest_mnemonic", nearest_mnemonic},
    {NULL, NULL},
};
