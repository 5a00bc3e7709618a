// Origins as Lua values: where an instruction was made, and what a script has said of it.
#include "bind/fields.h"
#include "bind/script/value.h"

typedef struct OriginValue {
    ScriptObject object;
    Origin origin;
} OriginValue;

static int origin_index(lua_State *L), restore_origin(lua_State *L);

static const luaL_Reg origin_methods[] = {{"__index", origin_index}, {"__close", restore_origin}, {NULL, NULL}};
static const ScriptClass origin_class = {"origin", origin_methods};

void script_push_origin(lua_State *L, const Origin *origin) {
    ((OriginValue *)script_new_object(L, &origin_class, sizeof(OriginValue)))->origin = *origin;
}

const Origin *script_check_origin(lua_State *L, int index) {
    const OriginValue *value = script_to_object(L, index, &origin_class);
    const ScriptOrigin *of_item = value ? NULL : script_origin_of(L, index);
    luaL_argexpected(L, value || of_item, index, "origin or instruction");
    return value ? &value->origin : &of_item->made;
}

Origin script_present_origin(Unit *unit) {
    Origin origin = unit->origin;
    origin.location = location_keep(unit);
    origin.serial = origin.serial ? origin.serial : ++unit->origins;
    return origin;
}

static int origin_index(lua_State *L) {
    const Origin *origin = script_check_origin(L, 1);
    const char *field = luaL_tolstring(L, 2, NULL);
    uint32_t line = origin->location.line;
    const char *file = origin->location.source ? source_origin(origin->location.source, &line) : NULL;
    if (strcmp(field, "mark") == 0)
        lua_pushstring(L, origin->mark);
    else if (strcmp(field, "note") == 0)
        lua_pushstring(L, origin->note);
    else if (strcmp(field, "file") == 0)
        lua_pushstring(L, file);
    else if (strcmp(field, "line") == 0)
        lua_pushinteger(L, line);
    else if (strcmp(field, "serial") == 0)
        lua_pushinteger(L, origin->serial);
    else
        return luaL_error(L, "an origin has no field '%s'; it has file, line, serial, mark and note", field);
    return 1;
}

static const char *optional_text(lua_State *L, int index) {
    size_t length;
    const char *text = luaL_optlstring(L, index, NULL, &length);
    return text ? name_intern(script_unit(L), text, length)->text : NULL;
}

// origin(of?, mark?, note?): that of an instruction or another origin, or else the present one; with these words.
static int make_origin(lua_State *L) {
    Origin origin = lua_isnoneornil(L, 1) ? script_present_origin(script_unit(L)) : *script_check_origin(L, 1);
    origin.mark = optional_text(L, 2);
    origin.note = optional_text(L, 3);
    script_push_origin(L, &origin);
    return 1;
}

// serial(): that of the last origin so far.
static int last_serial(lua_State *L) {
    lua_pushinteger(L, script_unit(L)->origins);
    return 1;
}

static int restore_origin(lua_State *L) {
    unit_assume_origin(script_unit(L), script_check_origin(L, 1));
    return 0;
}

// from(origin, fn, ...): what `fn` returns. Its instructions and its errors have that origin.
static int call_from(lua_State *L) {
    Unit *unit = script_unit(L);
    Origin origin = *script_check_origin(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    script_push_origin(L, &unit->origin);
    lua_replace(L, 1);
    lua_toclose(L, 1);
    unit_assume_origin(unit, &origin);
    lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
    return lua_gettop(L) - 1;
}

// error_at(origin, message)
static int error_at(lua_State *L) {
    Unit *unit = script_unit(L);
    unit_error_at(unit, &script_check_origin(L, 1)->location, "%s", luaL_checkstring(L, 2));
    bind_check_running(L, unit);
    return 0;
}

const luaL_Reg script_origin_functions[] = {
    {"origin", make_origin}, {"serial", last_serial}, {"from", call_from}, {"error_at", error_at}, {NULL, NULL}};
