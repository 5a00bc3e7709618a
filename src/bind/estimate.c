#include "bind/estimate.h"

#include "bind/fields.h"

typedef struct ArenaBox {
    Arena arena;
    Heap heap;
} ArenaBox;

static int free_arena(lua_State *L) {
    arena_free(&((ArenaBox *)lua_touserdata(L, 1))->arena);
    return 0;
}

Arena *bind_push_arena(lua_State *L) {
    static const luaL_Reg methods[] = {{"__close", free_arena}, {"__gc", free_arena}, {NULL, NULL}};
    ArenaBox *box = lua_newuserdatauv(L, sizeof *box, 0);
    *box = (ArenaBox){{.heap = &box->heap}, {bind_raise_exhausted, L}};
    bind_push_metatable(L, "tideasm.Arena", methods, NULL);
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return &box->arena;
}

void bind_check_timing(lua_State *L, const Target *target) {
    if (target_has_timing(target))
        return;
    lua_pushfstring(L, "%s has no timing model; these have one", target->processor->name);
    for (unsigned i = 0, count = 0; target_processor(i); i++) {
        Target other;
        if (target_init(&other, target_processor(i)->name) && target_has_timing(&other)) {
            lua_pushfstring(L, "%s %s", count++ ? "," : ":", other.processor->name);
            lua_concat(L, 2);
        }
    }
    lua_error(L);
}

Round bind_begin_round(lua_State *L, const Target *target, int index, Arena **arena) {
    bind_check_timing(L, target);
    Round round = {
        .cells = REAL_CELLS,
        .waves = (unsigned)integer_field(L, index, "waves", 1),
        .groups = (unsigned)integer_field(L, index, "groups", 0),
        .group_waves = (unsigned)(integer_field(L, index, "group_size", 0) + target->wave_size - 1) / target->wave_size,
        .runs_once = flag_field(L, index, "once"),
        .lead = (unsigned)integer_field(L, index, "lead", 0),
    };
    *arena = bind_push_arena(L);
    return round;
}

static uint64_t nearest(uint64_t total, uint64_t parts) {
    return (total + parts / 2) / parts;
}

static void set_share(lua_State *L, const char *key, const TimingTotals *totals, Engine engine) {
    lua_pushnumber(L, timing_share(totals, engine));
    lua_setfield(L, -2, key);
}

void bind_set_utilization(lua_State *L, const TimingTotals *totals) {
    set_string(L, "bound", timing_bound(totals));
    set_share(L, "matrix_busy", totals, ENGINE_matrix);
    lua_createtable(L, 0, ENGINE_COUNT);
    for (Engine engine = ENGINE_salu; engine < ENGINE_COUNT; engine++)
        set_share(L, timing_engine_names[engine], totals, engine);
    lua_setfield(L, -2, "busy");
}

void bind_push_estimate(lua_State *L, Arena *arena, const Target *target, const Round *round) {
    Estimate estimate = estimate_round(arena, target, round);
    const TimingTotals *totals = &estimate.totals;
    lua_createtable(L, 0, 8);
    set_integer(L, "cycles", nearest(totals->cycles, estimate.rounds));
    set_integer(L, "waves", (estimate.waves + estimate.simds - 1) / estimate.simds);
    bind_set_utilization(L, totals);
    lua_createtable(L, 0, STALL_COUNT);
    for (Stall stall = 0; stall < STALL_COUNT; stall++)
        set_integer(L, timing_stall_names[stall], nearest(totals->all.stalls[stall], estimate.rounds * estimate.waves));
    lua_setfield(L, -2, "stalls");
}
