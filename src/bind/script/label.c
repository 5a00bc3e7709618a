// Labels as Lua values. They are interned by their symbols.
#include "bind/script/value.h"
#include "unit/pending.h"

typedef struct Label {
    ScriptObject object;
    Symbol *symbol;
} Label;

static int label_index(lua_State *L), label_text(lua_State *L);

static const luaL_Reg label_methods[] = {
    {"__index", label_index}, {"__tostring", label_text}, {"__concat", script_concat}, {NULL, NULL}};
static const ScriptClass label_class = {"label", label_methods};

void script_push_label(lua_State *L, Symbol *symbol) {
    if (lua_rawgetp(L, SCRIPT_STATE, symbol) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    Label *label = script_new_object(L, &label_class, sizeof *label);
    label->symbol = symbol;
    lua_pushvalue(L, -1);
    lua_rawsetp(L, SCRIPT_STATE, symbol);
}

Symbol *script_to_label(lua_State *L, int index) {
    const Label *label = script_to_object(L, index, &label_class);
    return label ? label->symbol : NULL;
}

static int label_text(lua_State *L) {
    lua_pushstring(L, ((const Label *)script_check_object(L, 1, &label_class))->symbol->name->text);
    return 1;
}

// A label has an instruction's fields too, so that a loop over a stream needs no case for it.
static int label_index(lua_State *L) {
    static const char *const lists[] = {"operands", "modifiers", "reads", "writes", "uses"};
    Key field = script_key(L);
    if (key_is(field, "name"))
        return label_text(L);
    if (key_is(field, "mnemonic") || key_is(field, "lds_block") || key_is(field, "mark") || key_is(field, "origin"))
        return 0;
    if (bind_push_semantics(L, NULL, NULL, field.text))
        return 1;
    if (key_is(field, "size") || key_is(field, "key")) {
        lua_pushinteger(L, 0);
        return 1;
    }
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        if (key_is(field, lists[i])) {
            lua_newtable(L);
            return 1;
        }
    }
    return luaL_error(L, "a label has no field '%s'; it has 'name'", field.text);
}

static Symbol *check_name(lua_State *L, Unit *unit) {
    if (lua_type(L, 1) != LUA_TSTRING)
        luaL_error(L, "label takes a name or nothing, not %s", script_describe(L, 1));
    Name *name = script_check_name(L, 1, "label");
    if (unit_register_named(unit, name->text, name->length))
        luaL_error(L, "'%s' names registers, so it cannot name a label", name->text);
    return symbol_named(unit, name);
}

// label(name?)
static int make_label(lua_State *L) {
    Unit *unit = script_unit(L);
    Symbol *symbol = lua_isnoneornil(L, 1) ? symbol_temporary(unit) : check_name(L, unit);
    pending_label(unit, symbol)->is_nameless |= lua_isnoneornil(L, 1);
    script_push_label(L, symbol);
    return 1;
}

// place(label): the label.
static int place_label(lua_State *L) {
    Unit *unit = script_unit(L);
    Symbol *symbol = script_to_label(L, 1);
    if (!symbol)
        return luaL_error(L, "place takes a label, as in place(label()), not %s", script_describe(L, 1));
    if (symbol->kind == SYMBOL_LABEL)
        pending_refuse_repeat(unit, symbol);
    else
        symbol_place(unit, whole, symbol);
    bind_check_running(L, unit);
    lua_settop(L, 1);
    return 1;
}

const luaL_Reg script_label_functions[] = {{"label", make_label}, {"place", place_label}, {NULL, NULL}};
