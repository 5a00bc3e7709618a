// The functions of `ir` that go through a stream much faster than a script can look at each item.
#include "bind/fields.h"
#include "bind/script/value.h"
#include "unit/virtual.h"

// A bit for each of what is asked for.
typedef struct Wanted {
    uint64_t classes, flows, traits;
    bool labels, virtuals, symbolics;
} Wanted;

static uint64_t bit_named(const uint32_t *names, unsigned count, const char *word) {
    for (unsigned i = 0; i < count; i++) {
        if (*isa_string(names[i]) == *word && strcmp(isa_string(names[i]), word) == 0)
            return UINT64_C(1) << i;
    }
    return 0;
}

static Wanted read_words(lua_State *L) {
    Wanted wanted = {0};
    for (int i = 2; i <= lua_gettop(L); i++) {
        const char *word = luaL_checkstring(L, i);
        Wanted one = {bit_named(isa_inst_class_names, INST_COUNT, word),
                      bit_named(isa_flow_names, FLOW_COUNT, word),
                      bit_named(isa_trait_names, TRAIT_COUNT, word),
                      !strcmp(word, "label"),
                      !strcmp(word, "virtual"),
                      !strcmp(word, "symbolic")};
        luaL_argcheck(L, one.classes || one.flows || one.traits || one.labels || one.virtuals || one.symbolics, i,
                      "no class, flow or trait has that name");
        wanted =
            (Wanted){wanted.classes | one.classes, wanted.flows | one.flows,        wanted.traits | one.traits,
                     wanted.labels || one.labels,  wanted.virtuals || one.virtuals, wanted.symbolics || one.symbolics};
    }
    return wanted;
}

static bool is_wanted(Wanted wanted, Inst *inst) {
    Register *found[MOST_INST_REGISTERS];
    return wanted.classes >> form_class(inst->form) & 1 || wanted.flows >> form_flow(inst->form) & 1 ||
           wanted.traits & form_traits(inst->form) || (wanted.virtuals && inst_virtuals(inst, found)) ||
           (wanted.symbolics && inst->symbolic);
}

// find(stream, word, ...): the positions of the items that have one of those classes, flows or traits.
static int find_items(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    Wanted wanted = read_words(L);
    lua_newtable(L);
    wanted.traits &= script_unit(L)->captured_traits;
    if (!(wanted.classes || wanted.flows || wanted.traits || wanted.labels || wanted.virtuals || wanted.symbolics))
        return 1;
    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++) {
        Inst *inst = script_peek_inst(L, -1);
        bool is_found = inst ? is_wanted(wanted, inst) : wanted.labels && script_to_label(L, -1);
        lua_pop(L, 1);
        if (is_found)
            append_integer(L, i);
    }
    lua_pop(L, 1);
    return 1;
}

// measure(stream): its bytes, and one past the highest AGPR that is the first operand of an instruction.
static int measure(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_Integer bytes = 0, agprs = 0;
    for (lua_Integer i = 1; lua_rawgeti(L, 1, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
        const Inst *inst = script_peek_inst(L, -1);
        if (!inst)
            continue;
        const Operand *first = inst->operands;
        bytes += inst->size;
        if (inst->operand_count && first->kind == OPERAND_REGISTER && first->reg.file == FILE_AGPR &&
            first->reg.index + first->reg.count > agprs)
            agprs = first->reg.index + first->reg.count;
    }
    lua_pushinteger(L, bytes);
    lua_pushinteger(L, agprs);
    return 2;
}

static int expect_stream(lua_State *L) {
    script_check_stream(L, luaL_checkstring(L, 2));
    return 0;
}

const luaL_Reg script_find_functions[] = {
    {"find", find_items}, {"measure", measure}, {"expect_stream", expect_stream}, {NULL, NULL}};
