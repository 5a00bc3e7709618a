// Code:sequences, which gives the rules that lua/tideasm/check/hazards/sequences.lua has compiled to their engine.
#include "check/sequence.h"
#include "bind/check/check.h"
#include "bind/fields.h"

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

// Adds what some selectors select to one member of each class's role.
static void read_masks(lua_State *L, const char *key, SequenceRole *roles, size_t member, uint32_t classes) {
    lua_getfield(L, -1, key);
    for (lua_Integer i = 1; lua_rawgeti(L, -1, i) == LUA_TTABLE; i++, lua_pop(L, 2)) {
        bool names_registers = flag_field(L, -1, "names_registers");
        lua_getfield(L, -1, "masks");
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            lua_Unsigned class_id = (lua_Unsigned)lua_tointeger(L, -2) - 1;
            luaL_argcheck(L, class_id < classes, RULES, "no such class");
            uint32_t *mask = (uint32_t *)(void *)((char *)&roles[class_id] + member);
            *mask |= names_registers ? (uint32_t)lua_tointeger(L, -1) : EVERY_REGISTER;
        }
    }
    lua_pop(L, 2);
}

// Reads the rule on top of the stack.
static SequenceRule read_rule(lua_State *L, SequenceRole *roles, uint32_t classes) {
    read_masks(L, "primes", roles, offsetof(SequenceRole, primes), classes);
    read_masks(L, "unprimes", roles, offsetof(SequenceRole, unprimes), classes);
    read_masks(L, "first", roles, offsetof(SequenceRole, first), classes);
    read_masks(L, "second", roles, offsetof(SequenceRole, second), classes);
    read_masks(L, "ends", roles, offsetof(SequenceRole, ends), classes);
    return (SequenceRule){roles, flag_field(L, -1, "needs_priming"), flag_field(L, -1, "primes_pairs"),
                          flag_field(L, -1, "is_primed_by_caller"), (unsigned)integer_field(L, -1, "unpriming_run", 0)};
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
