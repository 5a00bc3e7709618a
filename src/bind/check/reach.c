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

// Sets a measure in the table on top of the stack, for the kernel that has this number.
static void set_peak(lua_State *L, lua_Integer kernel, int measure, uint32_t value, uint32_t offset) {
    if (lua_rawgeti(L, -1, kernel) == LUA_TNIL) {
        lua_createtable(L, 0, MEASURE_COUNT);
        lua_copy(L, -1, -2);
        lua_rawseti(L, -3, kernel);
    }
    lua_createtable(L, 0, 2);
    set_integer(L, "value", value);
    set_integer(L, "offset", offset);
    lua_setfield(L, -2, measure_names[measure]);
    lua_pop(L, 1);
}

int check_reach(lua_State *L) {
    enum { BYTES = 2, ENTRIES, BORDERS };
    CheckBox *box = check_to_code(L, 1);
    const Code *code = &box->code;
    Reach reach = {.code = code, .flags = &box->scratch[0], .states = &box->scratch[1], .worklist = &box->scratch[2]};
    reach.bytes = (const uint8_t *)luaL_checklstring(L, BYTES, &reach.size);
    luaL_argcheck(L, reach.size >= code->node_at.size, BYTES, "the code was read from others");
    lua_Integer entries = luaL_len(L, ENTRIES), borders = luaL_len(L, BORDERS);
    reach_begin(&reach);
    for (lua_Integer i = 1; i <= borders; i++)
        reach_add_border(&reach, (uint64_t)check_integer_at(L, BORDERS, i));
    for (lua_Integer i = 1; i <= entries; i++)
        reach_add_start(&reach, (uint64_t)check_integer_at(L, ENTRIES, i));
    reach_link(&reach);

    lua_createtable(L, (int)entries, 0);
    for (int measure = 0; measure < MEASURE_COUNT; measure++) {
        reach_measure(&reach, (Measure)measure);
        for (lua_Integer i = 1; i <= entries; i++) {
            uint32_t node = code_node_at(code, (uint64_t)check_integer_at(L, ENTRIES, i));
            Peak peak = node == NO_NODE ? (Peak){0} : reach_peak(&reach, node);
            set_peak(L, i, measure, peak.value, peak.value ? code_nodes(code)[peak.node].offset : 0);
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
    lua_Integer count = luaL_len(L, ENDS);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        Extent extent;
        if (!bound_kernel(&bounder, section, (uint64_t)check_integer_at(L, ENTRIES, i),
                          (uint64_t)check_integer_at(L, ENDS, i), &extent))
            return 0;
        const unsigned values[MEASURE_COUNT] = {[MEASURE_VGPRS] = extent.vgprs,
                                                [MEASURE_AGPRS] = extent.agprs,
                                                [MEASURE_SGPRS] = extent.sgprs,
                                                [MEASURE_SPECIALS] = extent.specials};
        for (int measure = 0; measure < MEASURE_COUNT; measure++)
            set_peak(L, i, measure, values[measure], 0);
    }
    return 1;
}

int check_is_prologue(lua_State *L) {
    size_t size;
    const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, 2, &size);
    lua_pushboolean(L, size == PRELOAD_PROLOGUE_SIZE && bound_is_prologue(&bind_check_unit(L, 1)->target, bytes));
    return 1;
}
