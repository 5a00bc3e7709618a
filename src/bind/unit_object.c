// The methods of a unit that make sections, data and symbols, and that work with values.
#include "bind/bind.h"
#include "bind/fields.h"
#include "syntax/expr.h"
#include "unit/fixup.h"
#include "unit/function.h"
#include "unit/listing.h"

static void *check_pointer(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TLIGHTUSERDATA);
    return lua_touserdata(L, index);
}

Value bind_check_value(lua_State *L, int index) {
    if (lua_islightuserdata(L, index))
        return (Value){0, lua_touserdata(L, index)};
    return (Value){luaL_checkinteger(L, index), NULL};
}

int bind_push_value(lua_State *L, Value value) {
    if (value.expr)
        lua_pushlightuserdata(L, (void *)value.expr);
    else
        lua_pushinteger(L, value.number);
    return 1;
}

static int push_outcome(lua_State *L, const Unit *unit, bool done) {
    bind_check_running(L, unit);
    lua_pushboolean(L, done);
    return 1;
}

// Sections ------------------------------------------------------------------------------------------------------------

static uint64_t integer_field(lua_State *L, int table, const char *key, lua_Integer fallback) {
    lua_getfield(L, table, key);
    lua_Integer value = luaL_optinteger(L, -1, fallback);
    lua_pop(L, 1);
    return (uint64_t)value;
}

static Symbol *symbol_field(lua_State *L, Unit *unit, int table, const char *key) {
    Symbol *symbol = lua_getfield(L, table, key) == LUA_TNIL ? NULL : symbol_named(unit, bind_check_name(L, unit, -1));
    lua_pop(L, 1);
    return symbol;
}

static int unit_section(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 3, LUA_TTABLE);
    SectionKey key = {bind_check_name(L, unit, 2), symbol_field(L, unit, 3, "group"),
                      symbol_field(L, unit, 3, "linked"), integer_field(L, 3, "unique", -1) + 1};
    Section *section = section_find(unit, key);
    if (!section) {
        section = section_add(unit, key, (uint32_t)integer_field(L, 3, "type", 1), integer_field(L, 3, "flags", 0));
        section->entry_size = integer_field(L, 3, "entry_size", 0);
        lua_getfield(L, 3, "comdat");
        section->comdat = lua_toboolean(L, -1);
    }
    uint64_t alignment = integer_field(L, 3, "alignment", 1);
    if (section->alignment < alignment)
        section->alignment = alignment;
    lua_pushlightuserdata(L, section);
    return 1;
}

static int unit_switch(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushlightuserdata(L, unit->section);
    section_switch(unit, check_pointer(L, 2));
    return 1;
}

static int unit_position(lua_State *L) {
    Section *section = bind_check_unit(L, 1)->section;
    lua_pushinteger(L, (lua_Integer)section->bytes.size);
    lua_pushlightuserdata(L, section);
    return 2;
}

static int unit_describe_section(lua_State *L) {
    const Section *section = check_pointer(L, 2);
    lua_createtable(L, 0, 6);
    set_string(L, "name", section->name);
    set_integer(L, "type", section->type);
    set_integer(L, "flags", section->flags);
    set_integer(L, "entry_size", section->entry_size);
    set_integer(L, "size", section->bytes.size);
    if (section->key.group) {
        set_string(L, "group", section->key.group->name->text);
        set_boolean(L, "comdat", section->comdat);
    }
    return 1;
}

// Data ----------------------------------------------------------------------------------------------------------------

static unsigned check_size(lua_State *L, int index) {
    lua_Integer size = luaL_checkinteger(L, index);
    luaL_argcheck(L, size >= 0 && size <= 8, index, "not the size of a value");
    return (unsigned)size;
}

static int unit_emit_bytes(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    return push_outcome(L, unit, section_emit(unit, bytes, size));
}

static int unit_emit_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unsigned size = check_size(L, 3);
    luaL_argcheck(L, size && !(size & (size - 1)), 3, "not 1, 2, 4 or 8");
    return push_outcome(L, unit, unit_emit_data(unit, (Span){0}, bind_check_value(L, 2), size));
}

static int unit_fill(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    uint64_t count = (uint64_t)luaL_checkinteger(L, 2), pattern = (uint64_t)luaL_checkinteger(L, 3);
    return push_outcome(L, unit, section_fill(unit, count, pattern, check_size(L, 4)));
}

static int unit_align(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    uint64_t alignment = (uint64_t)luaL_checkinteger(L, 2);
    luaL_argcheck(L, alignment && !(alignment & (alignment - 1)), 2, "not a power of two");
    Padding padding = {.most = (uint64_t)luaL_optinteger(L, 5, 0)};
    if (!lua_isnoneornil(L, 3)) {
        padding.pattern = (uint64_t)luaL_checkinteger(L, 3);
        padding.size = check_size(L, 4);
    }
    return push_outcome(L, unit, section_align(unit, alignment, padding));
}

static int unit_patch(lua_State *L) {
    Section *section = check_pointer(L, 2);
    size_t offset = (size_t)luaL_checkinteger(L, 3), size;
    const char *bytes = luaL_checklstring(L, 4, &size);
    luaL_argcheck(L, offset < section->bytes.size && size <= section->bytes.size - offset, 3, "outside the section");
    memcpy(section->bytes.data + offset, bytes, size);
    return 0;
}

static int unit_add_relocation(lua_State *L) {
    Spelled spelled = {bind_check_value(L, 2), bind_check_value(L, 3), (uint32_t)luaL_checkinteger(L, 4),
                       check_size(L, 5)};
    fixup_add_relocation(bind_check_unit(L, 1), spelled);
    return 0;
}

// Symbols -------------------------------------------------------------------------------------------------------------

static const char *const BINDINGS[] = {
    [BINDING_UNSET] = "unset", [BINDING_LOCAL] = "local",   [BINDING_GLOBAL] = "global",
    [BINDING_WEAK] = "weak",   [BINDING_UNIQUE] = "unique", NULL};
static const char *const VISIBILITIES[] = {"default", "internal", "hidden", "protected", NULL};

static Symbol *check_symbol(lua_State *L, Unit *unit, int index) {
    return symbol_named(unit, bind_check_name(L, unit, index));
}

static int unit_place_label(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    return push_outcome(L, unit, symbol_place(unit, (Span){0}, check_symbol(L, unit, 2)));
}

static int unit_set_binding(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    lua_pushstring(L, BINDINGS[symbol->traits.binding]);
    symbol->traits.binding = (uint8_t)luaL_checkoption(L, 3, NULL, BINDINGS);
    symbol->traits.declared = true;
    return 1;
}

static int unit_set_visibility(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    traits->visibility = (uint8_t)luaL_checkoption(L, 3, NULL, VISIBILITIES);
    traits->declared = true;
    return 0;
}

static int unit_set_type(lua_State *L) {
    Traits *traits = &check_symbol(L, bind_check_unit(L, 1), 2)->traits;
    lua_pushinteger(L, traits->type);
    traits->type = (uint8_t)(luaL_checkinteger(L, 3) & 15);
    traits->declared = true;
    return 1;
}

static int unit_set_size(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    symbol_set_size(unit, (Span){0}, check_symbol(L, unit, 2), bind_check_value(L, 3));
    return 0;
}

static int unit_set_common(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Symbol *symbol = check_symbol(L, unit, 2);
    int64_t size = luaL_checkinteger(L, 3), alignment = luaL_checkinteger(L, 4);
    return push_outcome(L, unit, symbol_set_common(unit, symbol, size, alignment, (uint16_t)luaL_checkinteger(L, 5)));
}

static int unit_describe_symbol(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Symbol *symbol = bind_check_name(L, unit, 2)->symbol;
    if (!symbol)
        return 0;
    lua_createtable(L, 0, 6);
    set_boolean(L, "defined", symbol->kind != SYMBOL_UNDEFINED);
    set_string(L, "binding", BINDINGS[symbol->traits.binding]);
    set_string(L, "visibility", VISIBILITIES[symbol->traits.visibility]);
    set_integer(L, "type", symbol->traits.type);
    if (symbol->kind == SYMBOL_LABEL) {
        set_integer(L, "offset", (uint64_t)symbol->value.number);
        lua_pushlightuserdata(L, symbol->section);
        lua_setfield(L, -2, "section");
    }
    return 1;
}

// Values --------------------------------------------------------------------------------------------------------------

static int unit_read_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Scanner s = bind_operands_at(L, unit, 2);
    Value value;
    if (!expr_parse(unit, &s, &value))
        return 0;
    scan_peek(&s);
    bind_push_value(L, value);
    lua_pushinteger(L, s.at - unit->frame->operands + 1);
    return 2;
}

static int unit_symbol_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Value value = symbol_value(unit, check_symbol(L, unit, 2));
    if (lua_isnoneornil(L, 3))
        return bind_push_value(L, value);
    size_t length;
    const char *name = luaL_checklstring(L, 3, &length);
    Specifier specifier = specifier_named(name, length);
    luaL_argcheck(L, specifier, 3, "no such specifier");
    return value_specify(unit, (Span){0}, specifier, &value) ? bind_push_value(L, value) : 0;
}

static int unit_here(lua_State *L) {
    return bind_push_value(L, symbol_here(bind_check_unit(L, 1)));
}

static int unit_compute(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t length;
    const char *name = luaL_checklstring(L, 2, &length);
    const Function *function = function_named(name, length);
    Value arguments[FUNCTION_MOST_ARGUMENTS], value = bind_check_value(L, 3);
    int count = lua_gettop(L) - 2;
    luaL_argcheck(L, count <= FUNCTION_MOST_ARGUMENTS, 3, "too many operands");
    for (int i = 0; i < count; i++)
        arguments[i] = bind_check_value(L, 3 + i);
    if (function)
        return value_call(unit, (Span){0}, function, arguments, (unsigned)count, &value) && bind_push_value(L, value);
    Operator op = expr_operator_named(name, count == 1);
    luaL_argcheck(L, op != OP_SYMBOL && count <= 2, 2, "no such operator");
    return value_apply(unit, (Span){0}, op, &value, count == 2 ? arguments[1] : (Value){0}) &&
           bind_push_value(L, value);
}

static int unit_resolve(lua_State *L) {
    Sum sum;
    if (!value_resolve(bind_check_unit(L, 1), (Span){0}, bind_check_value(L, 2), &sum))
        return 0;
    if (sum_is_number(&sum))
        return bind_push_value(L, (Value){sum.number, NULL});
    lua_pushnil(L);
    if (!sum_is_address(&sum))
        return 1;
    lua_pushinteger(L, (lua_Integer)sum_offset(&sum));
    lua_pushlightuserdata(L, sum.plus->section);
    return 3;
}

static int unit_require(lua_State *L) {
    Value known = {0};
    return value_require(bind_check_unit(L, 1), (Span){0}, bind_check_value(L, 2), &known.number) &&
           bind_push_value(L, known);
}

static int unit_value_text(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unit->scratch.size = 0;
    expr_print_value(&unit->scratch, bind_check_value(L, 2));
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

// Places and the listing ----------------------------------------------------------------------------------------------

static int unit_keep_place(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Place place = place_keep(unit);
    lua_pushlightuserdata(L, arena_copy(&unit->arena, &place, sizeof place));
    return 1;
}

static int unit_revisit(lua_State *L) {
    bind_check_unit(L, 1)->revisited = lua_touserdata(L, 2);
    return 0;
}

static int unit_is_listed(lua_State *L) {
    lua_pushboolean(L, bind_check_unit(L, 1)->listing_kind != LISTING_NONE);
    return 1;
}

static int unit_list(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    for (int i = 2; unit->listing_kind && i <= lua_gettop(L); i++) {
        size_t size;
        const char *text = luaL_checklstring(L, i, &size);
        buffer_add(&unit->listing, text, size);
    }
    return 0;
}

static int unit_unlisted(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Listing kind = unit->listing_kind;
    unit->listing_kind = LISTING_NONE;
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    unit->listing_kind = kind;
    return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

const luaL_Reg bind_object_methods[] = {
    {"section", unit_section},
    {"switch", unit_switch},
    {"position", unit_position},
    {"describe_section", unit_describe_section},
    {"emit_bytes", unit_emit_bytes},
    {"emit_value", unit_emit_value},
    {"fill", unit_fill},
    {"align", unit_align},
    {"patch", unit_patch},
    {"add_relocation", unit_add_relocation},
    {"place_label", unit_place_label},
    {"set_binding", unit_set_binding},
    {"set_visibility", unit_set_visibility},
    {"set_type", unit_set_type},
    {"set_size", unit_set_size},
    {"set_common", unit_set_common},
    {"describe_symbol", unit_describe_symbol},
    {"read_value", unit_read_value},
    {"symbol_value", unit_symbol_value},
    {"here", unit_here},
    {"compute", unit_compute},
    {"resolve", unit_resolve},
    {"require", unit_require},
    {"value_text", unit_value_text},
    {"keep_place", unit_keep_place},
    {"revisit", unit_revisit},
    {"is_listed", unit_is_listed},
    {"list", unit_list},
    {"unlisted", unit_unlisted},
    {NULL, NULL},
};
