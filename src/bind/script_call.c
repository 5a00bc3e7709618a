// Mnemonic calls: Lua arguments straight into an Inst. Like a bad line of text, a bad call is reported, and the script
// goes on.
#include "bind/script.h"

#include "isa/register.h"
#include "isa/tables.h"
#include "syntax/instruction.h"

#define MNEMONIC lua_upvalueindex(3)

// A call has no text to point into.
static const Span whole = {0, 0};

static Operand *add_operand(Unit *unit, Inst *inst, OperandKind kind, unsigned flags) {
    if (inst->operand_count == INST_MAX_OPERANDS) {
        unit_error(unit, whole, "too many operands for %s", isa_mnemonic_name(inst->mnemonic));
        return NULL;
    }
    Operand *operand = &inst->operands[inst->operand_count++];
    *operand = (Operand){.kind = kind, .flags = (uint16_t)flags};
    return operand;
}

static bool add_register(Unit *unit, Inst *inst, Register reg) {
    Operand *operand = add_operand(unit, inst, OPERAND_REGISTER, 0);
    if (operand)
        operand->reg = reg;
    return operand != NULL;
}

static bool add_number(lua_State *L, Unit *unit, Inst *inst, int index) {
    bool integer = lua_isinteger(L, index);
    Operand *operand = add_operand(unit, inst, integer ? OPERAND_INTEGER : OPERAND_FLOAT, OPERAND_STRICT);
    if (!operand)
        return false;
    if (integer)
        operand->integer = lua_tointeger(L, index);
    else
        operand->real = lua_tonumber(L, index);
    return true;
}

static bool add_text(lua_State *L, Unit *unit, Inst *inst, int index) {
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    Scanner s = {text, text};
    if (scan_done(&s))
        return unit_error(unit, whole, "argument %d of %s is an empty string", index,
                          isa_mnemonic_name(inst->mnemonic));
    return parse_operands(unit, &s, inst) && script_read_all(unit, &s, length);
}

// { s[4], s[5] } is [s4, s5], which is s[4:5].
static bool add_list(lua_State *L, Unit *unit, Inst *inst, int index) {
    lua_Unsigned length = lua_rawlen(L, index), keys = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        keys++;
    if (keys != length || length == 0 || length > UINT8_MAX)
        return unit_error(unit, whole, "argument %d of %s is no list of registers; modifiers go in a last table", index,
                          isa_mnemonic_name(inst->mnemonic));
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (lua_Integer i = 1; i <= (lua_Integer)length; i++) {
        Register reg;
        lua_rawgeti(L, index, i);
        if (!script_to_register(L, -1, &reg))
            return unit_error(unit, whole, "a list holds registers, but item %d is a %s", (int)i, luaL_typename(L, -1));
        lua_pop(L, 1);
        luaL_addchar(&text, i == 1 ? '[' : ',');
        luaL_addstring(&text, register_name(reg).text);
    }
    luaL_addchar(&text, ']');
    luaL_pushresult(&text);
    // The rules for what a list may join are the parser's.
    lua_replace(L, index);
    return add_text(L, unit, inst, index);
}

static bool unknown_modifier(Unit *unit, const Inst *inst, const char *name, size_t length) {
    const char *mnemonic = isa_mnemonic_name(inst->mnemonic);
    const char *nearest = isa_suggest_keyword(&unit->target, inst->mnemonic, name, length);
    if (nearest)
        return unit_error(unit, whole, "%s has no modifier '%s'; did you mean '%s'?", mnemonic, name, nearest);
    return unit_error(unit, whole, "%s has no modifier '%s'", mnemonic, name);
}

// The modifier whose name and value are on top of the stack.
static bool add_modifier(lua_State *L, Unit *unit, Inst *inst) {
    size_t length;
    const char *name = lua_tolstring(L, -2, &length);
    const Keyword *keyword = isa_keyword(name, length);
    if (!keyword)
        return unknown_modifier(unit, inst, name, length);
    int type = lua_type(L, -1);
    if (type == LUA_TBOOLEAN && !lua_toboolean(L, -1))
        return true;
    if (inst->modifier_count == INST_MAX_MODIFIERS)
        return unit_error(unit, whole, "too many modifiers for %s", isa_mnemonic_name(inst->mnemonic));

    lua_Integer value = 1;
    if (isa_keyword_is_flag(keyword)) {
        if (type != LUA_TBOOLEAN)
            return unit_error(unit, whole, "'%s' is a flag, so it takes true or false, not a %s", name,
                              lua_typename(L, type));
    } else if (type == LUA_TNUMBER) {
        int is_whole;
        value = lua_tointegerx(L, -1, &is_whole);
        if (!is_whole)
            return unit_error(unit, whole, "'%s' takes a whole number, not %s", name, luaL_tolstring(L, -1, NULL));
    } else if (type == LUA_TSTRING) {
        const char *text = lua_tolstring(L, -1, &length);
        Scanner s = {text, text};
        return parse_modifier_value(unit, &s, keyword, inst) && script_read_all(unit, &s, length);
    } else {
        return unit_error(unit, whole, "'%s' takes a number or a string, not a %s", name, lua_typename(L, type));
    }
    inst->modifiers[inst->modifier_count++] = (Modifier){.keyword = keyword, .value = value};
    return true;
}

// { vmcnt = 1, lgkmcnt = 0 } is the one operand `vmcnt(1) lgkmcnt(0)`, whose rules are the parser's.
static bool add_counters(lua_State *L, Unit *unit, Inst *inst, int index) {
    lua_pushliteral(L, "");
    for (lua_pushnil(L); lua_next(L, index); lua_settop(L, index + 2)) {
        if (lua_type(L, -1) == LUA_TBOOLEAN && !lua_toboolean(L, -1))
            continue;
        int is_whole;
        lua_Integer count = lua_tointegerx(L, -1, &is_whole);
        if (lua_type(L, -2) != LUA_TSTRING || !is_whole)
            return unit_error(unit, whole, "%s takes whole numbers by name, as in { lgkmcnt = 0 }",
                              isa_mnemonic_name(inst->mnemonic));
        lua_pushfstring(L, "%s %s(%I)", lua_tostring(L, index + 1), lua_tostring(L, -2), count);
        lua_replace(L, index + 1);
    }
    return lua_rawlen(L, index + 1) == 0 || add_text(L, unit, inst, index + 1);
}

// The last argument, if it is a table: modifiers, unless its keys are numbers.
static bool add_last_table(lua_State *L, Unit *unit, Inst *inst, int index) {
    if (index == 1 && inst->mnemonic->has_syntax)
        return add_counters(L, unit, inst, index);
    for (lua_pushnil(L); lua_next(L, index); lua_settop(L, index + 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            return add_list(L, unit, inst, index);
        if (!add_modifier(L, unit, inst))
            return false;
    }
    return true;
}

static bool add_argument(lua_State *L, Unit *unit, Inst *inst, int index, bool last) {
    Register reg;
    switch (lua_type(L, index)) {
    case LUA_TUSERDATA:
        if (script_to_register(L, index, &reg))
            return add_register(unit, inst, reg);
        break;
    case LUA_TNUMBER: return add_number(L, unit, inst, index);
    case LUA_TSTRING: return add_text(L, unit, inst, index);
    case LUA_TTABLE: return last ? add_last_table(L, unit, inst, index) : add_list(L, unit, inst, index);
    default: break;
    }
    return unit_error(unit, whole, "argument %d of %s is %s%s; an operand is a register, a number or a string", index,
                      isa_mnemonic_name(inst->mnemonic), lua_isnil(L, index) ? "" : "a ", luaL_typename(L, index));
}

static int call_mnemonic(lua_State *L) {
    Unit *unit = script_unit(L);
    Inst inst;
    inst_begin(&inst, lua_touserdata(L, MNEMONIC));
    bool good = !unit->stopped;
    for (int i = 1, count = lua_gettop(L); good && i <= count; i++)
        good = add_argument(L, unit, &inst, i, i == count);
    if (!good || !unit_emit_inst(unit, &inst))
        bind_check_running(L, unit);
    return 0;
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
    script_push_upvalues(L);
    lua_pushlightuserdata(L, (void *)mnemonic);
    lua_pushcclosure(L, call_mnemonic, 3);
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
