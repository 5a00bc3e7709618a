// The methods of a unit that concern its target, which unit.lua describes.
#include "bind/bind.h"
#include "bind/fields.h"

static void set_setting(lua_State *L, const char *key, Setting setting) {
    static const char *const names[] = {[SETTING_ANY] = "any", [SETTING_OFF] = "off", [SETTING_ON] = "on"};
    set_string(L, key, names[setting]);
}

// All that ask about one processor share the set.
static void push_features(lua_State *L, const Processor *processor) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, processor) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    int count = 0;
    for (unsigned i = 0; i < FEATURE_COUNT; i += 64)
        count += __builtin_popcountll(processor->features[i / 64]);
    lua_createtable(L, 0, count);
    for (unsigned i = 0; i < FEATURE_COUNT; i += 64)
        set_named_bits(L, isa_feature_names + i, processor->features[i / 64]);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, processor);
}

static int unit_target(lua_State *L) {
    const Unit *unit = bind_check_unit(L, 1);
    const Target *target = &unit->target;
    lua_createtable(L, 0, 11);
    set_integer(L, "code_object_version", unit->code_object_version);
    set_string(L, "name", target->processor->canonical);
    set_integer(L, "generation", target->processor->major);
    set_integer(L, "wave_size", target->wave_size);
    set_integer(L, "sgprs", target->isa->sgprs);
    set_integer(L, "constant_bus", target_constant_bus(target));
    set_boolean(L, "cumode", target->cumode);
    set_boolean(L, "tgsplit", target->tgsplit);
    set_setting(L, "xnack", target->xnack);
    set_setting(L, "sramecc", target->sramecc);
    push_features(L, target->processor);
    lua_setfield(L, -2, "has");
    return 1;
}

static int unit_set_code_object_version(lua_State *L) {
    bind_check_unit(L, 1)->code_object_version = (unsigned)luaL_checkinteger(L, 2);
    return 0;
}

static int unit_predefine(lua_State *L) {
    predefine(bind_check_unit(L, 1), lua_toboolean(L, 2));
    return 0;
}

const luaL_Reg bind_target_methods[] = {
    {"predefine", unit_predefine},
    {"target", unit_target},
    {"set_code_object_version", unit_set_code_object_version},
    {NULL, NULL},
};
