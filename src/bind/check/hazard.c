// Code:hazards, which gives the rules of lua/tideasm/check/hazards/ to the engine.
#include "check/hazard.h"
#include "bind/check/check.h"

enum { CODE = 1, RULES, NEED, REPORT, IS_CONSERVATIVE };

typedef struct HazardCallbacks {
    lua_State *L;
    const Code *code;
} HazardCallbacks;

static unsigned ask_need(void *context, const Hazard *hazard) {
    lua_State *L = ((HazardCallbacks *)context)->L;
    const CodeNode *nodes = code_nodes(((HazardCallbacks *)context)->code);
    lua_pushvalue(L, NEED);
    lua_pushinteger(L, hazard->rule + 1);
    lua_pushinteger(L, nodes[hazard->first].class_id + 1);
    lua_pushinteger(L, nodes[hazard->second].class_id + 1);
    lua_pushboolean(L, hazard->is_exact);
    lua_pushinteger(L, hazard->distance);
    lua_call(L, 5, 1);
    unsigned need = (unsigned)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return need;
}

static void report(void *context, const Hazard *hazard) {
    lua_State *L = ((HazardCallbacks *)context)->L;
    const lua_Integer values[] = {hazard->rule + 1, hazard->first + 1,       hazard->second + 1,     hazard->distance,
                                  hazard->need,     hazard->registers.first, hazard->registers.count};
    const int count = sizeof values / sizeof *values;
    lua_pushvalue(L, REPORT);
    for (int i = 0; i < count; i++)
        lua_pushinteger(L, values[i]);
    lua_call(L, count, 0);
}

// Steps through a table by class that has few entries. The last key stays on the stack.
static bool next_entry(lua_State *L, int table, uint32_t classes, uint32_t *class_id, uint32_t *value) {
    if (!lua_next(L, table))
        return false;
    *class_id = (uint32_t)lua_tointeger(L, -2) - 1;
    *value = (uint32_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    luaL_argcheck(L, *class_id < classes, RULES, "no such class");
    return true;
}

// Reads the rule on top of the stack.
static HazardRule read_rule(lua_State *L, HazardRole *roles, uint32_t classes) {
    static const char *const keys[] = {"first", "second", "reach", "weight", "busy", "fixit", "shares_registers"};
    int rule = lua_gettop(L);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        lua_getfield(L, rule, keys[i]);
    for (uint32_t i = 0; i < classes; i++)
        roles[i].weight = 1;
    uint32_t i, value;
    for (lua_pushnil(L); next_entry(L, rule + 1, classes, &i, &value);)
        roles[i].first = value;
    for (lua_pushnil(L); next_entry(L, rule + 2, classes, &i, &value);)
        roles[i].second = value;
    for (lua_pushnil(L); next_entry(L, rule + 3, classes, &i, &value);)
        roles[i].reach = (uint8_t)value;
    for (lua_pushnil(L); next_entry(L, rule + 4, classes, &i, &value);)
        roles[i].weight = (uint8_t)value;
    for (lua_pushnil(L); next_entry(L, rule + 5, classes, &i, &value);)
        roles[i].busy = (uint8_t)value;
    HazardRule read = {roles, (uint8_t)lua_tointeger(L, -2), lua_toboolean(L, -1), {0}};
    if (lua_getfield(L, rule, "sgpr") != LUA_TNIL)
        read.stand_in = (RegisterAccess){(uint16_t)lua_tointeger(L, -1), 1, ROLE_READ};
    luaL_argcheck(L, read.fixit < MOST_HAZARD_FIXITS, RULES, "too many fixits");
    lua_settop(L, rule);
    return read;
}

int check_hazards(lua_State *L) {
    CheckBox *box = check_to_code(L, CODE);
    HazardRule rules[MOST_HAZARD_RULES];
    HazardCallbacks context = {L, &box->code};
    HazardSearch search = {rules,
                           (unsigned)luaL_len(L, RULES),
                           ask_need,
                           report,
                           &context,
                           &box->scratch[2],
                           lua_toboolean(L, IS_CONSERVATIVE)};
    luaL_argcheck(L, search.rule_count <= MOST_HAZARD_RULES, RULES, "too many rules");

    size_t classes = code_classes_count(&box->code);
    buffer_add_repeated(&box->scratch[0], 0, search.rule_count * classes * sizeof(HazardRole));
    for (unsigned i = 0; i < search.rule_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, RULES, i + 1);
        rules[i] = read_rule(L, (HazardRole *)(void *)box->scratch[0].data + i * classes, (uint32_t)classes);
    }
    hazards_find(&box->code, &search);
    return 0;
}
