// unit.statement: reading the operands of the current statement.
#include "bind/bind.h"
#include "expand/macro.h"
#include "expand/reader.h"
#include "syntax/directive.h"
#include "syntax/expr.h"

static Scanner operands_of(const Unit *unit) {
    const Frame *frame = unit->expansion->frame;
    return (Scanner){frame->operands, frame->location.text ? frame->location.text : frame->operands};
}

// A cursor in the operands, at the index that is the argument at `index`.
static Scanner operands_at(lua_State *L, const Unit *unit, int index) {
    Scanner s = operands_of(unit);
    size_t skipped = (size_t)luaL_checkinteger(L, index) - 1;
    luaL_argcheck(L, !skipped || (*s.at && skipped <= unit->expansion->frame->operands_size), index,
                  "outside the operands");
    s.at += skipped;
    return s;
}

// The case is folded again, as the directive may have got its handler since it was met.
static Name *callee_of(Unit *unit) {
    Name *callee = unit->expansion->frame->callee;
    return callee ? statement_fold_case(unit, callee) : NULL;
}

// Where to note that C can run the directive by itself from now on; NULL if a macro has its name.
static Name *shortcut_of(Unit *unit) {
    Name *callee = callee_of(unit);
    return callee->is_macro ? NULL : callee;
}

static int method_callee(lua_State *L) {
    const Name *callee = callee_of(bind_check_unit(L, 1));
    lua_pushstring(L, callee ? callee->text : NULL);
    return 1;
}

static int method_read_number(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_of(unit);
    Value known = {0};
    return statement_number(unit, &s, &known.number) && bind_push_value(L, known);
}

static int method_read_defined(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_of(unit);
    scan_peek(&s);
    size_t length = scan_name_length(s.at);
    if (!length)
        return unit_error(unit, scan_span(&s, s.at), "expected the name of a symbol");
    const Name *name = name_find(unit, s.at, length);
    s.at += length;
    if (!statement_expect_end(unit, &s))
        return 0;
    // As in llvm-mc, a symbol that still waits for another is not defined yet.
    Sum sum;
    bool defined = name && name->symbol && name->symbol->kind != SYMBOL_UNDEFINED &&
                   value_resolve_final(unit, (Span){0}, symbol_value(unit, name->symbol), &sum) &&
                   (!sum.plus || sum.plus->kind != SYMBOL_UNDEFINED);
    lua_pushboolean(L, defined || (name && name->formula));
    return 1;
}

static int method_read_assignment(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_of(unit);
    static const char *const kinds[] = {
        [ASSIGN_VARIABLE] = "variable", [ASSIGN_CONSTANT] = "constant", [ASSIGN_FORMULA] = "formula", NULL};
    Assignment kind = (Assignment)luaL_checkoption(L, 2, NULL, kinds);
    Name *shortcut = shortcut_of(unit);
    if (shortcut)
        shortcut->assigns = kind == ASSIGN_VARIABLE;
    statement_assignment(unit, &s, kind);
    return 0;
}

static int method_read_data(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer size = luaL_checkinteger(L, 2);
    luaL_argcheck(L, size == 1 || size == 2 || size == 4 || size == 8, 2, "not the size of a value");
    Scanner s = operands_of(unit);
    Name *shortcut = shortcut_of(unit);
    if (shortcut)
        shortcut->data_size = (uint8_t)size;
    statement_data(unit, &s, (unsigned)size);
    return 0;
}

static int method_read_directive(lua_State *L) {
    static const char *const names[] = {[DIRECTIVE_NONE] = "",
                                        [DIRECTIVE_ASCII] = "ascii",
                                        [DIRECTIVE_ASCIZ] = "asciz",
                                        [DIRECTIVE_ULEB128] = "uleb128",
                                        [DIRECTIVE_SLEB128] = "sleb128",
                                        [DIRECTIVE_LOC] = "loc",
                                        [DIRECTIVE_SIZE] = "size",
                                        [DIRECTIVE_GLOBL] = "globl",
                                        [DIRECTIVE_HIDDEN] = "hidden",
                                        [DIRECTIVE_PROTECTED] = "protected",
                                        [DIRECTIVE_TYPE] = "type",
                                        [DIRECTIVE_P2ALIGN] = "p2align",
                                        NULL};
    Unit *unit = bind_check_unit(L, 1);
    Directive directive = (Directive)luaL_checkoption(L, 2, NULL, names);
    Scanner s = operands_of(unit);
    Name *shortcut = shortcut_of(unit);
    if (shortcut)
        shortcut->directive = (uint8_t)directive;
    return bind_push_outcome(L, unit, directive_run(unit, &s, directive));
}

static int method_read_argument(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_at(L, unit, 2);
    unit->scratch.size = 0;
    if (!macro_read_argument(unit, &s, &unit->scratch))
        return 0;
    scan_accept(&s, ',');
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    lua_pushinteger(L, s.at - unit->expansion->frame->operands + 1);
    return 2;
}

static int method_restate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_argcheck(L, unit->expansion->frame->location.text, 1, "there is no current statement");
    size_t size;
    const char *operands = luaL_checklstring(L, 2, &size);
    reader_restate(unit, operands, size);
    return 0;
}

// After what was read, pushes the index of what follows, past any blanks unless nothing does.
static int push_next_index(lua_State *L, const Unit *unit, Scanner *s) {
    const char *end = s->at;
    lua_pushinteger(L, (scan_done(s) ? end : s->at) - unit->expansion->frame->operands + 1);
    return 2;
}

static int method_read_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_at(L, unit, 2);
    Value value;
    if (!expr_parse(unit, &s, &value))
        return 0;
    bind_push_value(L, value);
    return push_next_index(L, unit, &s);
}

static int method_read_name(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_at(L, unit, 2);
    const Name *name = expr_read_name(unit, &s);
    if (!name)
        return 0;
    lua_pushlstring(L, name->text, name->length);
    return push_next_index(L, unit, &s);
}

static int method_read_string(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_at(L, unit, 2);
    luaL_argcheck(L, *s.at == '"', 2, "not at a quote");
    unit->scratch.size = 0;
    if (!directive_read_string(unit, &s, &unit->scratch))
        return 0;
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return push_next_index(L, unit, &s);
}

const luaL_Reg bind_statement_methods[] = {
    {"callee", method_callee},
    {"read_number", method_read_number},
    {"read_defined", method_read_defined},
    {"read_assignment", method_read_assignment},
    {"read_data", method_read_data},
    {"read_directive", method_read_directive},
    {"read_argument", method_read_argument},
    {"restate", method_restate},
    {"read_value", method_read_value},
    {"read_name", method_read_name},
    {"read_string", method_read_string},
    {NULL, NULL},
};
