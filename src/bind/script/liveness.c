// ir.liveness, whose result src/bind/script/script_ir.lua describes. Positions count from 1 here.
#include "bind/fields.h"
#include "bind/script/value.h"
#include "check/placement.h"

typedef struct LiveBox {
    ScriptObject object;
    Heap heap;
    Liveness live;
} LiveBox;

static const ScriptClass live_class;

static Liveness *check_live(lua_State *L) {
    LiveBox *box = script_check_object(L, 1, &live_class);
    box->heap.context = L;
    return &box->live;
}

static RegisterFile check_file(lua_State *L, int index) {
    static const char *const files[] = {[FILE_SGPR] = "s", [FILE_VGPR] = "v", NULL};
    return (RegisterFile)luaL_checkoption(L, index, NULL, files);
}

static unsigned check_up_to(lua_State *L, int index, unsigned most) {
    lua_Unsigned number = (lua_Unsigned)luaL_checkinteger(L, index);
    luaL_argcheck(L, number <= most, index, "out of range");
    return (unsigned)number;
}

static uint32_t check_position(lua_State *L, const Liveness *live, int index) {
    luaL_argcheck(L, check_up_to(L, index, graph_items_count(&live->graph)), index, "out of range");
    return (uint32_t)lua_tointeger(L, index) - 1;
}

static const LiveValue *check_value(lua_State *L, const Liveness *live) {
    Register reg;
    const LiveValue *value = script_to_register(L, 2, &reg) ? live_value(live, reg) : NULL;
    luaL_argcheck(L, value && live->bitmaps.size, 2, "no value of the stream, or no file has been begun");
    return value;
}

// ---- What is live

static int is_live(lua_State *L) {
    const Liveness *live = check_live(L);
    Register reg;
    luaL_argexpected(L, script_to_register(L, 2, &reg), 2, "register");
    const RegisterTrack *track = live_track(live, script_unit(L), reg);
    uint32_t slot = 2 * check_position(L, live, 3) + 1;
    lua_pushboolean(L, track && live_covers(live, track, slot, slot + 1));
    return 1;
}

static int list_pressure(lua_State *L) {
    Liveness *live = check_live(L);
    RegisterFile file = check_file(L, 2);
    uint32_t slots = 2 * graph_items_count(&live->graph);
    live->graph.worklist.size = 0;
    buffer_add_repeated(&live->graph.worklist, 0, (slots + 1) * sizeof(int32_t));
    int32_t *changes = (int32_t *)(void *)live->graph.worklist.data, count = 0;
    for (const RegisterTrack *track = live_tracks(live); track < live_tracks(live) + live_tracks_count(live); track++) {
        for (uint32_t i = 0; track->reg.file == file && i < track->spans.count; i++) {
            changes[live_spans(live)[track->spans.first + i].from]++;
            changes[live_spans(live)[track->spans.first + i].to + 1]--;
        }
    }
    lua_createtable(L, (int)slots, 0);
    for (uint32_t slot = 0; slot < slots; slot++)
        append_integer(L, count += changes[slot]);
    return 1;
}

static int list_live(lua_State *L) {
    const Liveness *live = check_live(L);
    RegisterFile file = check_file(L, 2);
    uint32_t slot = check_up_to(L, 3, 2 * graph_items_count(&live->graph)) - 1;
    lua_newtable(L);
    for (const RegisterTrack *track = live_tracks(live); track < live_tracks(live) + live_tracks_count(live); track++) {
        if (track->reg.file == file && live_covers(live, track, slot, slot)) {
            script_push_range(L, track->reg, 0, NULL);
            add_to_list(L);
        }
    }
    return 1;
}

static int loses_flag(lua_State *L) {
    lua_pushboolean(L, live_loses_flag(check_live(L)));
    return 1;
}

static int tell_fault(lua_State *L) {
    LiveFault fault = check_live(L)->fault;
    if (!fault.kind)
        return 0;
    lua_pushstring(L, fault.kind == FAULT_UNWRITTEN ? "unwritten" : "misaligned");
    lua_pushinteger(L, fault.position + 1);
    script_push_range(L, fault.reg, 0, NULL);
    return 3;
}

// ---- Placing

static int list_values(lua_State *L) {
    const Liveness *live = check_live(L);
    RegisterFile file = check_file(L, 2);
    lua_newtable(L);
    for (const LiveValue *value = live_values(live); value < live_values(live) + live_values_count(live); value++) {
        if (value->reg.file == file) {
            script_push_range(L, value->reg, 0, NULL);
            add_to_list(L);
        }
    }
    return 1;
}

static int begin_file(lua_State *L) {
    Liveness *live = check_live(L);
    RegisterFile file = check_file(L, 2);
    lua_pushinteger(L, placement_begin(live, file, check_up_to(L, 3, VGPRS_IN_BANK)));
    bool has_in_flight = false;
    for (const RegisterTrack *track = live_tracks(live); track < live_tracks(live) + live_tracks_count(live); track++)
        has_in_flight |= track->reg.file == file && track->in_flight.count;
    lua_pushboolean(L, has_in_flight);
    return 2;
}

static int find_room(lua_State *L) {
    const Liveness *live = check_live(L);
    uint32_t first = placement_find(live, check_value(L, live), check_up_to(L, 3, VGPRS_IN_BANK),
                                    check_up_to(L, 4, VGPRS_IN_BANK), lua_toboolean(L, 5));
    lua_pushinteger(L, first);
    return first != NOWHERE && !live->is_crowded;
}

static int take_room(lua_State *L) {
    Liveness *live = check_live(L);
    const LiveValue *value = check_value(L, live);
    placement_take(live, value, check_up_to(L, 3, VGPRS_IN_BANK - value->reg.count));
    return 0;
}

static int live_index(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"find", find_room},         {"take", take_room},      {"is_live", is_live},
        {"pressure", list_pressure}, {"registers", list_live}, {"loses_flag", loses_flag},
        {"fault", tell_fault},       {"values", list_values},  {"begin", begin_file},
    };
    const char *name = luaL_checkstring(L, 2);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (strcmp(name, methods[i].name) == 0) {
            script_push_closure(L, methods[i].func, 0);
            return 1;
        }
    }
    if (strcmp(name, "is_opaque") != 0)
        return luaL_error(L, "liveness has no field '%s'", name);
    lua_pushboolean(L, live_is_opaque(check_live(L)));
    return 1;
}

// The unit may be closed by now.
static int live_collect(lua_State *L) {
    live_free(&((LiveBox *)lua_touserdata(L, 1))->live);
    return 0;
}

static const luaL_Reg live_methods[] = {{"__index", live_index}, {"__gc", live_collect}, {NULL, NULL}};
static const ScriptClass live_class = {"liveness", live_methods};

// ---- Reading a stream

static unsigned mark_of(const Origin *origin) {
    // In the order of MarkWord.
    static const char *const words[] = {"scc", "vcc", "exec", "diverge", "otherwise", "converge", "keep"};
    unsigned mark = 0;
    for (unsigned i = 0; origin->mark && i < sizeof words / sizeof *words; i++)
        mark |= (unsigned)origin_has(origin, words[i]) << i;
    return mark;
}

// liveness(stream)
static int find_liveness(lua_State *L) {
    enum { STREAM = 1, BOX, LABELS };
    lua_settop(L, STREAM);
    lua_Integer length = script_check_stream(L, "liveness");
    LiveBox *box = script_new_object(L, &live_class, sizeof *box);
    *box = (LiveBox){box->object, .heap = {bind_raise_exhausted, L}};
    Liveness *live = &box->live;
    live_init(live, &box->heap);
    lua_newtable(L);
    for (lua_Integer i = 1; i <= length; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, STREAM, i);
        const Symbol *label = script_to_label(L, -1);
        if (label) {
            lua_pushinteger(L, i - 1);
            lua_rawsetp(L, LABELS, label);
        }
    }
    for (lua_Integer i = 1; i <= length; i++, lua_settop(L, LABELS)) {
        Inst inst;
        lua_rawgeti(L, STREAM, i);
        const ScriptOrigin *origin = script_to_inst(L, -1, &inst);
        bool has_target = origin && lua_rawgetp(L, LABELS, script_branch_label(&inst)) != LUA_TNIL;
        live_add(live, script_unit(L), origin ? &inst : NULL, origin ? mark_of(&origin->made) : 0,
                 has_target ? (uint32_t)lua_tointeger(L, -1) : NOWHERE);
    }
    live_solve(live);
    lua_settop(L, BOX);
    return 1;
}

const luaL_Reg script_liveness_functions[] = {{"liveness", find_liveness}, {NULL, NULL}};
