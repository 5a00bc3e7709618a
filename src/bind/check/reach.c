// What kernels reach: the method of a Code that tells it, and the function that bounds it.
#include "check/reach.h"
#include "bind/check/check.h"
#include "bind/fields.h"
#include "check/bound.h"
#include "unit/site.h"

static const char *const measure_names[MEASURE_COUNT] = {
    [MEASURE_VGPRS] = "vgprs",       [MEASURE_AGPRS] = "agprs",     [MEASURE_SGPRS] = "sgprs",
    [MEASURE_SPECIALS] = "specials", [MEASURE_OVERRUN] = "overrun",
};

static uint64_t offset_in(lua_State *L, int list, lua_Integer index) {
    lua_rawgeti(L, list, index);
    uint64_t offset = (uint64_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return offset;
}

// Sets a field of the table at `index` in the list that lies under the top of the stack to the value on top.
static void set_in_item(lua_State *L, lua_Integer index, const char *key) {
    lua_rawgeti(L, -2, index);
    lua_insert(L, -2);
    lua_setfield(L, -2, key);
    lua_pop(L, 1);
}

static int code_reach(lua_State *L) {
    enum { BYTES = 2, ENTRIES, BORDERS };
    CheckBox *box = check_to_code(L, 1);
    const Code *code = &box->code;
    Reach reach = {.code = code, .borders = &box->scratch[0], .states = &box->scratch[1], .worklist = &box->scratch[2]};
    reach.bytes = (const uint8_t *)luaL_checklstring(L, BYTES, &reach.size);
    luaL_argcheck(L, reach.size >= code->node_at.size, BYTES, "the code was read from others");
    lua_Integer entries = luaL_len(L, ENTRIES), borders = luaL_len(L, BORDERS);
    reach_begin(&reach);
    for (lua_Integer i = 1; i <= borders; i++)
        reach_add_border(&reach, offset_in(L, BORDERS, i));
    reach_link(&reach);

    lua_createtable(L, (int)entries, 0);
    for (lua_Integer i = 1; i <= entries; i++) {
        lua_createtable(L, 0, MEASURE_COUNT + 1);
        lua_rawseti(L, -2, i);
    }
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        reach_measure(&reach, (Measure)measure);
        for (lua_Integer i = 1; i <= entries; i++) {
            uint32_t node = code_node_at(code, offset_in(L, ENTRIES, i));
            Peak peak = node == NO_NODE ? (Peak){0} : reach_peak(&reach, node);
            lua_createtable(L, 0, 2);
            set_integer(L, "value", peak.value);
            set_integer(L, "offset", peak.value ? code_nodes(code)[peak.node].offset : 0);
            set_in_item(L, i, measure_names[measure]);
        }
    }
    return 1;
}

int check_bound(lua_State *L) {
    enum { UNIT = 1, SECTION, ENTRIES, ENDS };
    const Unit *unit = bind_check_unit(L, UNIT);
    const Section *section = site_section(unit, (uint32_t)luaL_checkinteger(L, SECTION));
    luaL_argcheck(L, section, SECTION, "no such section");
    Bounder bounder = {.target = &unit->target};
    lua_Integer count = luaL_len(L, ENTRIES);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        Extent extent;
        if (!bound_kernel(&bounder, section, offset_in(L, ENTRIES, i), offset_in(L, ENDS, i), &extent))
            return 0;
        const unsigned values[MEASURE_COUNT] = {[MEASURE_VGPRS] = extent.vgprs,
                                                [MEASURE_AGPRS] = extent.agprs,
                                                [MEASURE_SGPRS] = extent.sgprs,
                                                [MEASURE_SPECIALS] = extent.specials};
        lua_createtable(L, 0, MEASURE_COUNT);
        for (int measure = 0; measure < MEASURE_COUNT; measure++) {
            lua_createtable(L, 0, 2);
            set_integer(L, "value", values[measure]);
            set_integer(L, "offset", 0);
            lua_setfield(L, -2, measure_names[measure]);
        }
        lua_rawseti(L, -2, i);
    }
    return 1;
}

const luaL_Reg check_reach_methods[] = {{"reach", code_reach}, {NULL, NULL}};
