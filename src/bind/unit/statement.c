// The methods of a unit that define directives and macros, and that read the operands of the one in hand.
#include "expand/statement.h"
#include "bind/bind.h"
#include "expand/macro.h"
#include "syntax/expr.h"

// Against the limit on expansion, defining a macro counts as what it costs in time.
enum { LINES_PER_DEFINITION = 200 };

static int unit_set_fallbacks(lua_State *L) {
    bind_check_unit(L, 1);
    lua_settop(L, 3);
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    lua_insert(L, 2);
    lua_setfield(L, 2, "interpolate");
    lua_setfield(L, 2, "unknown");
    return 0;
}

static int unit_define(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Name *name = bind_check_name(L, unit, 2);
    Signature *signature = lua_touserdata(L, 4);
    bool defined = !lua_isnoneornil(L, 3);
    lua_settop(L, 3);
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    int handler = name->handler ? name->handler : (int)lua_rawlen(L, -1) + 1;
    if (defined)
        lua_pushvalue(L, 3);
    else
        lua_pushboolean(L, false); // the table must stay a list
    lua_rawseti(L, -2, handler);
    name->handler = defined ? handler : 0;
    name->signature = signature;
    name->assigns = false;
    name->data_size = 0;
    return 0;
}

static int unit_mark_structural(lua_State *L) {
    bind_check_name(L, bind_check_unit(L, 1), 2)->structural = (uint8_t)luaL_checkinteger(L, 3);
    return 0;
}

static int unit_mark_assigning(lua_State *L) {
    bind_check_name(L, bind_check_unit(L, 1), 2)->assigns = true;
    return 0;
}

static int unit_mark_data(lua_State *L) {
    bind_check_name(L, bind_check_unit(L, 1), 2)->data_size = (uint8_t)luaL_checkinteger(L, 3);
    return 0;
}

static int unit_set_dialect(lua_State *L) {
    static const char *const names[] = {
        [DIALECT_PLAIN] = "plain", [DIALECT_ALTERNATE] = "alternate", [DIALECT_LEGACY] = "legacy", NULL};
    bind_check_unit(L, 1)->expansion->dialect = (Dialect)luaL_checkoption(L, 2, NULL, names);
    return 0;
}

static Body to_body(lua_State *L, int table) {
    Body body = {0};
    lua_getfield(L, table, "text");
    lua_getfield(L, table, "source");
    lua_getfield(L, table, "line");
    lua_getfield(L, table, "pinned");
    body.text = luaL_checklstring(L, -4, &body.size);
    body.source = lua_touserdata(L, -3);
    body.line = (uint32_t)lua_tointeger(L, -2);
    body.pinned = lua_toboolean(L, -1);
    return body;
}

static Parameter to_parameter(lua_State *L, Unit *unit, int table) {
    lua_getfield(L, table, "name");
    lua_getfield(L, table, "default");
    lua_getfield(L, table, "required");
    lua_getfield(L, table, "variadic");
    const char *fallback = luaL_optstring(L, -3, "");
    return (Parameter){.name = bind_check_name(L, unit, -4),
                       .fallback = arena_copy(&unit->arena, fallback, strlen(fallback)),
                       .required = lua_toboolean(L, -2),
                       .variadic = lua_toboolean(L, -1)};
}

static int unit_signature(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 3, LUA_TTABLE);
    unsigned count = (unsigned)lua_rawlen(L, 3);
    Signature *signature = arena_allocate(&unit->arena, sizeof *signature + count * sizeof(Parameter));
    signature->name = bind_check_name(L, unit, 2);
    signature->count = count;
    if (lua_istable(L, 4)) {
        signature->body = to_body(L, 4);
        unit_charge(unit, LINES_PER_DEFINITION);
    }
    for (unsigned i = 0; i < count; i++) {
        lua_settop(L, 3);
        lua_rawgeti(L, 3, i + 1);
        signature->parameters[i] = to_parameter(L, unit, 4);
    }
    macro_index_parameters(unit, signature);
    lua_pushlightuserdata(L, signature);
    return 1;
}

static Scanner operands_of(const Unit *unit) {
    const Frame *frame = unit->expansion->frame;
    return (Scanner){frame->operands, frame->location.text ? frame->location.text : frame->operands};
}

Scanner bind_operands_at(lua_State *L, const Unit *unit, int index) {
    Scanner s = operands_of(unit);
    size_t skipped = (size_t)luaL_checkinteger(L, index) - 1;
    luaL_argcheck(L, !skipped || (*s.at && skipped <= unit->expansion->frame->operands_size), index,
                  "outside the operands");
    s.at += skipped;
    return s;
}

static int unit_callee(lua_State *L) {
    const Name *callee = bind_check_unit(L, 1)->expansion->frame->callee;
    lua_pushstring(L, callee ? callee->text : NULL);
    return 1;
}

static int unit_read_number(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_of(unit);
    int64_t number;
    if (!statement_number(unit, &s, &number))
        return 0;
    lua_pushinteger(L, number);
    return 1;
}

static int unit_read_defined(lua_State *L) {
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

static int unit_read_assignment(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = operands_of(unit);
    static const char *const kinds[] = {
        [ASSIGN_VARIABLE] = "variable", [ASSIGN_CONSTANT] = "constant", [ASSIGN_FORMULA] = "formula", NULL};
    statement_assignment(unit, &s, (Assignment)luaL_checkoption(L, 2, NULL, kinds));
    return 0;
}

static int unit_read_data(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer size = luaL_checkinteger(L, 2);
    luaL_argcheck(L, size == 1 || size == 2 || size == 4 || size == 8, 2, "not the size of a value");
    Scanner s = operands_of(unit);
    statement_data(unit, &s, (unsigned)size);
    return 0;
}

static int unit_read_argument(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = bind_operands_at(L, unit, 2);
    unit->scratch.size = 0;
    if (!macro_read_argument(unit, &s, &unit->scratch))
        return 0;
    scan_accept(&s, ',');
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    lua_pushinteger(L, s.at - unit->expansion->frame->operands + 1);
    return 2;
}

static int unit_count_script_numbers(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    int step = (int)luaL_checkinteger(L, 3);
    for (lua_Integer i = 1; lua_geti(L, 2, i) != LUA_TNIL; i++, lua_pop(L, 1))
        statement_count_script_number(unit, luaL_checkstring(L, -1), step);
    return 0;
}

static int unit_evaluate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    Scanner s = {text, text};
    Value value;
    unit->diagnostics.probing = true;
    bool known = expr_parse(unit, &s, &value) && !value.expr && scan_peek(&s) == '\0' && s.at == text + size;
    unit->diagnostics.probing = false;
    if (known)
        lua_pushinteger(L, value.number);
    else
        lua_pushnil(L);
    return 1;
}

static int unit_assign(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    symbol_assign(unit, (Span){0}, bind_check_name(L, unit, 2), bind_check_value(L, 3));
    return 0;
}

const luaL_Reg bind_statement_methods[] = {
    {"set_fallbacks", unit_set_fallbacks},
    {"define", unit_define},
    {"mark_structural", unit_mark_structural},
    {"mark_assigning", unit_mark_assigning},
    {"mark_data", unit_mark_data},
    {"set_dialect", unit_set_dialect},
    {"signature", unit_signature},
    {"callee", unit_callee},
    {"read_number", unit_read_number},
    {"read_defined", unit_read_defined},
    {"read_assignment", unit_read_assignment},
    {"read_data", unit_read_data},
    {"read_argument", unit_read_argument},
    {"count_script_numbers", unit_count_script_numbers},
    {"evaluate", unit_evaluate},
    {"assign", unit_assign},
    {NULL, NULL},
};
