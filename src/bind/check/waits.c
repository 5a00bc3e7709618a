// Code:missing_waits, which gives the rules of lua/tideasm/check/waits.lua to the analysis of waits.
#include "check/waits.h"
#include "bind/check/check.h"
#include "bind/fields.h"

// Pops an integer from 0 to `most`. Nil stands for `absent`.
static unsigned pop_number(lua_State *L, unsigned most, unsigned absent) {
    lua_Integer value = lua_isnil(L, -1) ? absent : lua_tointeger(L, -1);
    if (value < 0 || value > most)
        luaL_error(L, "a rule of waits has %I where 0 to %d belongs", value, (int)most);
    lua_pop(L, 1);
    return (unsigned)value;
}

static unsigned number_field(lua_State *L, const char *key, unsigned most) {
    lua_getfield(L, -1, key);
    return pop_number(L, most, 0);
}

// A field that counts from 1, as an index from 0.
static uint8_t index_field(lua_State *L, const char *key, unsigned count) {
    unsigned number = number_field(L, key, count);
    if (!number)
        luaL_error(L, "a rule of waits lacks its %s", key);
    return (uint8_t)(number - 1);
}

static Tristate tristate_field(lua_State *L, const char *key) {
    Tristate value = lua_getfield(L, -1, key) == LUA_TNIL ? TRISTATE_UNSET
                     : lua_toboolean(L, -1)               ? TRISTATE_YES
                                                          : TRISTATE_NO;
    lua_pop(L, 1);
    return value;
}

// Reads a field that is a list of bytes, if it is there, and says whether it is.
static bool bytes_field(lua_State *L, const char *key, uint8_t *bytes, unsigned count, uint8_t absent) {
    bool is_there = lua_getfield(L, -1, key) == LUA_TTABLE;
    for (unsigned i = 0; is_there && i < count; i++) {
        lua_rawgeti(L, -1, i + 1);
        bytes[i] = (uint8_t)pop_number(L, UINT8_MAX, absent);
    }
    lua_pop(L, 1);
    return is_there;
}

static void read_fields(lua_State *L, const CodeClass *code_class, WaitEffects *effects) {
    bytes_field(L, "reads", effects->reads, code_class->use_count, 0);
    bytes_field(L, "writes", effects->writes, code_class->use_count, 0);
    effects->waits = bytes_field(L, "wait", effects->wait.counts, MOST_COUNTERS, NO_WAIT);
    effects->is_taken_if = tristate_field(L, "is_taken_if");
    effects->memories = (uint8_t)number_field(L, "memories", (1U << MOST_MEMORIES) - 1);
    effects->lds_role = (uint8_t)number_field(L, "lds_role", ROLE_READ | ROLE_WRITE);
    effects->masked = number_field(L, "masked", (1U << MOST_USES) - 1);
    effects->m0 = number_field(L, "m0", UINT32_MAX);
    effects->sets_m0 = tristate_field(L, "m0") != TRISTATE_UNSET;
    effects->ends = number_field(L, "ends", UINT32_MAX);
    effects->interlock = (uint8_t)number_field(L, "interlock", MOST_COUNTERS);
    effects->arrives = tristate_field(L, "arrives") == TRISTATE_YES;
    effects->departs = tristate_field(L, "departs") == TRISTATE_YES;
    effects->may_use_all = tristate_field(L, "may_use_all") == TRISTATE_YES;
    effects->compares = tristate_field(L, "compares") == TRISTATE_YES;
    for (unsigned i = 0; i < MOST_EVENTS && i < lua_rawlen(L, -1); i++) {
        lua_rawgeti(L, -1, i + 1);
        WaitEvent *event = &effects->events[effects->event_count++];
        event->uses = number_field(L, "uses", (1U << code_class->use_count) - 1);
        event->memories = (uint8_t)number_field(L, "memories", (1U << MOST_MEMORIES) - 1);
        event->queue = index_field(L, "queue", MOST_QUEUES);
        event->path = (uint8_t)number_field(L, "path", UINT8_MAX);
        event->is_source = tristate_field(L, "is_source") == TRISTATE_YES;
        event->is_doubtful = tristate_field(L, "is_doubtful") == TRISTATE_YES;
        lua_pop(L, 1);
    }
}

// Reads the tideasm.check.WaitEffects on top of the stack. Most are empty.
static void read_effects(lua_State *L, const CodeClass *code_class, WaitEffects *effects) {
    enum { BOTH_HALVES = 3 };
    for (unsigned i = 0; i < code_class->use_count; i++) {
        effects->reads[i] = use_role(&code_class->uses[i]) & ROLE_READ ? BOTH_HALVES : 0;
        effects->writes[i] = use_role(&code_class->uses[i]) & ROLE_WRITE ? BOTH_HALVES : 0;
    }
    lua_pushnil(L);
    if (lua_next(L, -2)) {
        lua_pop(L, 2);
        read_fields(L, code_class, effects);
    }
    for (unsigned i = 0; i < code_class->use_count; i++) {
        unsigned file = code_class->uses[i].reg.file;
        effects->scalar_results |= (uint32_t)(effects->writes[i] && file != FILE_VGPR && file != FILE_AGPR) << i;
    }
    effects->is_plain = !(effects->waits || effects->memories || effects->may_use_all || effects->ends ||
                          effects->event_count || effects->compares || form_flow(code_class->form) == FLOW_CALL);
}

static void push_missing(lua_State *L, const MissingWait *missing) {
    lua_createtable(L, 0, 8);
    set_integer(L, "node", missing->node + 1);
    set_integer(L, "cause", missing->cause + 1);
    set_integer(L, "first", missing->access.first);
    set_integer(L, "count", missing->access.count);
    if (missing->access.first >= CODE_MEMORY)
        set_integer(L, "memory", 1U << (missing->access.first - CODE_MEMORY));
    set_boolean(L, "is_read", missing->access.role == ROLE_READ);
    set_boolean(L, "is_source", missing->is_source);
    set_boolean(L, "is_precaution", missing->is_precaution);
    for (int i = 0; i < MOST_COUNTERS; i++) {
        if (missing->wait.counts[i] != NO_WAIT) {
            lua_pushinteger(L, missing->wait.counts[i]);
            lua_rawseti(L, -2, i + 1);
        }
    }
}

// The waits of a list that push_missing has made, by node.
static const Wait *read_given(lua_State *L, int list, const Code *code, Buffer *buffer) {
    if (!lua_istable(L, list) || !lua_rawlen(L, list))
        return NULL;
    buffer_add_repeated(buffer, (char)NO_WAIT, code_nodes_count(code) * sizeof(Wait));
    Wait *given = (Wait *)(void *)buffer->data;
    for (lua_Integer i = 1; lua_rawgeti(L, list, i) == LUA_TTABLE; i++, lua_pop(L, 1)) {
        unsigned node = number_field(L, "node", code_nodes_count(code));
        for (int k = 0; node && k < MOST_COUNTERS; k++) {
            lua_rawgeti(L, -1, k + 1);
            given[node - 1].counts[k] = (uint8_t)pop_number(L, NO_WAIT, NO_WAIT);
        }
    }
    return given;
}

int check_missing_waits(lua_State *L) {
    CheckBox *box = check_to_code(L, 1);
    const Code *code = &box->code;
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_checktype(L, 3, LUA_TTABLE);
    luaL_argcheck(L, lua_rawlen(L, 2) <= MOST_QUEUES, 2, "too many queues");
    _Static_assert(WAITS_SCRATCH + 3 <= CHECK_SCRATCH, "too few buffers");
    Buffer *by_class = &box->scratch[WAITS_SCRATCH], *found = by_class + 1;
    buffer_add_repeated(by_class, 0, code_classes_count(code) * sizeof(WaitEffects));
    WaitEffects *effects = (WaitEffects *)(void *)by_class->data;
    static const char *const levels[] = {"sure", "cautious", "conservative", NULL};
    int level = luaL_checkoption(L, 4, NULL, levels);
    WaitRules rules = {.effects = effects,
                       .given = read_given(L, 5, code, found + 1),
                       .is_cautious = level > 0,
                       .is_conservative = level > 1};
    for (unsigned i = 0; i < lua_rawlen(L, 2); i++) {
        lua_rawgeti(L, 2, i + 1);
        rules.queues[i].counter = index_field(L, "counter", MOST_COUNTERS);
        rules.queues[i].limit = (uint8_t)number_field(L, "limit", NO_WAIT - 1);
        rules.queues[i].is_ordered = tristate_field(L, "is_ordered") == TRISTATE_YES;
        bytes_field(L, "witnesses", rules.queues[i].witnesses, MOST_WITNESSES, 0);
        lua_pop(L, 1);
    }
    for (uint32_t i = 0; i < code_classes_count(code); i++) {
        luaL_argcheck(L, lua_rawgeti(L, 3, i + 1) == LUA_TTABLE, 3, "a class is missing");
        read_effects(L, &code_classes(code)[i], &effects[i]);
        lua_pop(L, 1);
    }
    uint32_t cut = waits_find(code, &rules, box->scratch, found);
    lua_newtable(L);
    for (size_t i = 0; i < found->size / sizeof(MissingWait); i++) {
        push_missing(L, (const MissingWait *)(void *)found->data + i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    if (cut != NO_NODE)
        lua_pushinteger(L, cut + 1);
    return cut != NO_NODE ? 2 : 1;
}
