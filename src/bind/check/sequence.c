// Code:sequences, which gives the rules that lua/tideasm/check/hazards/sequences.lua has compiled to their engine.
#include "check/sequence.h"
#include "bind/check/check.h"

enum { CODE = 1, RULES, REPORT };

static void report(void *context, unsigned rule, uint32_t first, uint32_t second, unsigned shared) {
    lua_State *L = context;
    lua_pushvalue(L, REPORT);
    lua_pushinteger(L, rule + 1);
    lua_pushinteger(L, first + 1);
    lua_pushinteger(L, second + 1);
    lua_pushinteger(L, shared);
    lua_call(L, 4, 0);
}

// Reads the rule on top of the stack.
static SequenceRule read_rule(lua_State *L, SequenceRole *roles, uint32_t classes) {
    static const char *const keys[] = {"primes",       "unprimes",      "first",        "second",
                                       "ends",         "needs_priming", "primes_pairs", "is_primed_by_caller",
                                       "unpriming_run"};
    int rule = lua_gettop(L);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        lua_getfield(L, rule, keys[i]);
    for (uint32_t i = 0; i < classes; i++) {
        uint32_t *masks[] = {&roles[i].primes, &roles[i].unprimes, &roles[i].first, &roles[i].second, &roles[i].ends};
        for (size_t k = 0; k < sizeof masks / sizeof *masks; k++)
            *masks[k] = (uint32_t)check_integer_at(L, rule + 1 + (int)k, i + 1);
    }
    SequenceRule read = {roles, lua_toboolean(L, -4), lua_toboolean(L, -3), lua_toboolean(L, -2),
                         (unsigned)lua_tointeger(L, -1)};
    lua_settop(L, rule);
    return read;
}

int check_sequences(lua_State *L) {
    CheckBox *box = check_to_code(L, CODE);
    SequenceRule rules[MOST_SEQUENCE_RULES];
    SequenceSearch search = {rules, (unsigned)luaL_len(L, RULES), report, L, &box->scratch[1]};
    luaL_argcheck(L, search.rule_count <= MOST_SEQUENCE_RULES, RULES, "too many rules");

    size_t classes = code_classes_count(&box->code);
    buffer_add_repeated(&box->scratch[0], 0, search.rule_count * classes * sizeof(SequenceRole));
    for (unsigned i = 0; i < search.rule_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, RULES, i + 1);
        rules[i] = read_rule(L, (SequenceRole *)(void *)box->scratch[0].data + i * classes, (uint32_t)classes);
    }
    sequences_find(&box->code, &search);
    return 0;
}
