// Operands as Lua values, and what modifies them: -x, abs(x), sext(x) and lit(n).
#include <math.h>
#include <stdio.h>

#include "bind/script/value.h"
#include "isa/register.h"
#include "syntax/expr.h"
#include "unit/pending.h"

// A number or a label with flags, which no plain Lua value can carry.
typedef struct Constant {
    ScriptObject object;
    Operand operand;
} Constant;

enum { LITERALS = OPERAND_LIT | OPERAND_LIT64 };

static int constant_text(lua_State *L);

static const luaL_Reg constant_methods[] = {
    {"__unm", script_negate}, {"__tostring", constant_text}, {"__concat", script_concat}, {NULL, NULL}};
static const ScriptClass constant_class = {"constant", constant_methods};

static void push_bare(lua_State *L, const Operand *operand) {
    if (operand->kind == OPERAND_INTEGER) {
        lua_pushinteger(L, operand->integer);
    } else if (operand->kind == OPERAND_FLOAT) {
        lua_pushnumber(L, operand->real);
    } else if (operand->expr->op == OP_SYMBOL) {
        script_push_label(L, operand->expr->symbol);
    } else {
        Buffer *text = &script_unit(L)->scratch;
        text->size = 0;
        expr_print(text, operand->expr);
        lua_pushlstring(L, text->data, text->size);
    }
}

static int constant_text(lua_State *L) {
    static const struct {
        unsigned flag;
        const char *name;
    } wrappers[] = {{OPERAND_LIT, "lit"},
                    {OPERAND_LIT64, "lit64"},
                    {OPERAND_ABS, "abs"},
                    {OPERAND_NEG, "neg"},
                    {OPERAND_SEXT, "sext"}};
    const Operand *operand = &((const Constant *)script_check_object(L, 1, &constant_class))->operand;
    push_bare(L, operand);
    const char *text = luaL_tolstring(L, -1, NULL);
    // Lua prints 14 digits, which need not read back as the same float.
    char exact[32];
    if (operand->kind == OPERAND_FLOAT && lua_tonumber(L, -1) != operand->real) {
        snprintf(exact, sizeof exact, "%.16e", operand->real);
        text = lua_pushstring(L, exact);
    }
    for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++) {
        if (operand->flags & wrappers[i].flag)
            text = lua_pushfstring(L, "%s(%s)", wrappers[i].name, text);
    }
    return 1;
}

void script_push_operand(lua_State *L, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER) {
        script_push_range(L, operand->reg, operand->flags & (OPERAND_SOURCE_MODIFIERS | OPERAND_HALVES), NULL);
    } else if (operand->flags & (OPERAND_SOURCE_MODIFIERS | LITERALS)) {
        Constant *constant = script_new_object(L, &constant_class, sizeof *constant);
        constant->operand = *operand;
        constant->operand.span = (Span){0, 0};
    } else {
        push_bare(L, operand);
    }
}

// The sign of 0/0 depends on the host.
static double portable(double real) {
    return isnan(real) ? (double)NAN : real;
}

void script_refuse_file(lua_State *L, Register file) {
    const char *name = register_prefix(file.file);
    luaL_error(L, "%s cannot be used whole; take a register as %s[0], or a part as %s(0, 3)", register_name(file).text,
               name, name);
}

bool script_to_constant(lua_State *L, int index, int type, Operand *operand) {
    if (type == LUA_TNUMBER) {
        *operand = (Operand){.kind = OPERAND_FLOAT, .flags = OPERAND_STRICT, .real = portable(lua_tonumber(L, index))};
        return true;
    }
    Symbol *label = script_to_label(L, index);
    if (label) {
        Unit *unit = script_unit(L);
        pending_note_use(unit, label);
        *operand = (Operand){.kind = OPERAND_SYMBOLIC, .expr = symbol_reference(unit, label).expr};
        return true;
    }
    const Constant *constant = script_to_object(L, index, &constant_class);
    if (constant)
        *operand = constant->operand;
    return constant != NULL;
}

// Gives the argument a flag. Operand text is wrapped as text.
static int modify(lua_State *L, const char *name, unsigned flag) {
    if (lua_type(L, 1) == LUA_TSTRING) {
        lua_pushfstring(L, "%s(%s)", name, lua_tostring(L, 1));
        return 1;
    }
    Operand operand;
    bool is_literal = flag == OPERAND_LIT;
    if (!script_to_operand(L, 1, &operand, &(int){0}) ||
        operand.kind == (is_literal ? OPERAND_REGISTER : OPERAND_SYMBOLIC))
        return luaL_error(L, "%s takes %s, not %s", name, is_literal ? "a number or a label" : "a register or a number",
                          script_describe(L, 1));
    unsigned flags = flag == OPERAND_NEG ? operand.flags ^ flag : operand.flags | flag;
    if (flags & OPERAND_SEXT && flags & (OPERAND_NEG | OPERAND_ABS))
        return luaL_error(L, "sext is for integers, and - and abs are for floats, so no operand has both");
    operand.flags = (uint16_t)(flag == OPERAND_ABS ? flags & ~(unsigned)OPERAND_NEG : flags);
    script_push_operand(L, &operand);
    return 1;
}

int script_negate(lua_State *L) {
    return modify(L, "neg", OPERAND_NEG);
}

static int absolute(lua_State *L) {
    return modify(L, "abs", OPERAND_ABS);
}

static int sign_extended(lua_State *L) {
    return modify(L, "sext", OPERAND_SEXT);
}

static int literal(lua_State *L) {
    return modify(L, "lit", OPERAND_LIT);
}

const luaL_Reg script_operand_functions[] = {
    {"abs", absolute}, {"sext", sign_extended}, {"lit", literal}, {NULL, NULL}};
