// What a profiled run adds to its counts.
#include "bind/estimate.h"
#include "bind/fields.h"
#include "bind/sim/sim.h"

// Sets `stalls`, which has the causes that occurred, and returns their sum.
static uint64_t set_stalls(lua_State *L, const OpTally *tally) {
    uint64_t sum = 0;
    lua_newtable(L);
    for (unsigned stall = 0; stall < STALL_COUNT; stall++) {
        if (tally->stalls[stall])
            set_integer(L, timing_stall_names[stall], tally->stalls[stall]);
        sum += tally->stalls[stall];
    }
    lua_setfield(L, -2, "stalls");
    return sum;
}

static void push_row(lua_State *L, SimRun *run, const ProfileRow *row) {
    const OpTally *tally = &row->timed->tally;
    lua_createtable(L, 0, 16);
    set_integer(L, "offset", row->address - run->machine.entry);
    sim_push_text(L, run, row->address);
    lua_setfield(L, -2, "text");
    set_string(L, "engine", row->timed->timing.engine ? timing_engine_names[row->timed->timing.engine] : NULL);
    set_integer(L, "hits", tally->hits + row->skipped);
    set_integer(L, "issue", tally->issue);
    set_integer(L, "stalled", set_stalls(L, tally));
    set_integer(L, "conflicts", tally->conflicts);
    set_integer(L, "unaligned", tally->unaligned);
    set_integer(L, "cache_lines", tally->lines);
    if (row->flow != FLOW_NEXT) {
        set_string(L, "flow", isa_string(isa_flow_names[row->flow]));
        set_integer(L, "taken", row->taken);
    }
    if (row->taken && (row->flow == FLOW_BRANCH || row->flow == FLOW_JUMP))
        set_integer(L, "target", row->target - run->machine.entry);
}

static void set_names(lua_State *L, const char *key, const char *const *names, unsigned count) {
    lua_newtable(L);
    for (unsigned i = 0; i < count; i++)
        append_string(L, names[i]);
    lua_setfield(L, -2, key);
}

static void push_timeline(lua_State *L, const SimRun *run) {
    const TimingModel *model = &run->profile.model;
    lua_newtable(L);
    lua_pushlstring(L, run->profile.timeline.data, run->profile.timeline.size);
    lua_setfield(L, -2, "issues");
    set_names(L, "engines", timing_engine_names, ENGINE_COUNT);
    set_names(L, "stalls", timing_stall_names, STALL_COUNT);
    set_integer(L, "simds", model->simds);
    lua_newtable(L);
    set_integer(L, timing_engine_names[ENGINE_lds], model->lds_engines);
    set_integer(L, timing_engine_names[ENGINE_memory], model->memory_engines);
    lua_setfield(L, -2, "shared");
}

void sim_add_profile(lua_State *L, SimRun *run) {
    const TimingTotals *totals = &run->profile.totals;
    set_integer(L, "cycles", totals->cycles);
    bind_set_utilization(L, totals);
    set_integer(L, "lds_conflicts", totals->all.conflicts);
    set_integer(L, "cache_lines", totals->all.lines);
    set_stalls(L, &totals->all);
    lua_newtable(L);
    for (const ProfileRow *row = run->profile.last_row; row; row = row->earlier) {
        push_row(L, run, row);
        add_to_list(L);
    }
    lua_setfield(L, -2, "profile");
    push_timeline(L, run);
    lua_setfield(L, -2, "timeline");
}
