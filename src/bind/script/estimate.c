// A captured stream as a round for the model of a compute unit.
#include "bind/estimate.h"

#include "bind/script/value.h"
#include "unit/virtual.h"

// PLACES has the position of each label, and the first cell of each virtual range by that range's first register.
enum { STREAM = 1, RESIDENTS, PLACES };

void script_pack_cells(lua_State *L, int places, size_t *cells, TimedOp *op) {
    for (CellRange *range = op->ranges; range < op->ranges + op->read_count + op->write_count; range++) {
        if (range->first < REAL_CELLS + FIRST_VIRTUAL)
            continue;
        uint32_t index = range->first - REAL_CELLS;
        const Virtual *whole = virtual_of(script_unit(L), (Register){.index = index});
        if (lua_rawgeti(L, places, whole->first) == LUA_TNIL) {
            lua_pushinteger(L, (lua_Integer)*cells);
            lua_copy(L, -1, -2);
            lua_rawseti(L, places, whole->first);
            *cells += whole->count;
        }
        range->first = (uint32_t)lua_tointeger(L, -1) + index - whole->first;
        lua_pop(L, 1);
    }
}

// The position of a branch's label, or 0 if it is not in the stream.
static lua_Integer destination(lua_State *L, const Inst *inst) {
    lua_rawgetp(L, PLACES, script_branch_label(inst));
    lua_Integer position = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return position;
}

// estimate(stream, residents). A jump ahead is followed. A branch back costs what a taken one does, as does one that
// ends a round, and the code goes on after it.
static int estimate_stream(lua_State *L) {
    lua_settop(L, RESIDENTS);
    lua_Integer length = script_check_stream(L, "estimate");
    lua_newtable(L);
    for (lua_Integer i = 1; i <= length; i++, lua_settop(L, PLACES)) {
        lua_rawgeti(L, STREAM, i);
        const Symbol *label = script_to_label(L, -1);
        if (label) {
            lua_pushinteger(L, i);
            lua_rawsetp(L, PLACES, label);
        }
    }
    const Target *target = &script_unit(L)->target;
    Arena *arena;
    Round round = bind_begin_round(L, target, RESIDENTS, &arena);
    round.is_summary = true;
    round.own.steps = arena_allocate(arena, (size_t)length * sizeof(TimedStep));
    for (lua_Integer i = 1; i <= length; i++, lua_pop(L, 1)) {
        Inst inst;
        lua_rawgeti(L, STREAM, i);
        if (!script_to_inst(L, -1, &inst))
            continue;
        TimedStep *step = &round.own.steps[round.own.count++];
        *step = estimate_step(arena, target, &inst);
        script_pack_cells(L, PLACES, &round.cells, step->op);
        Flow flow = form_flow(inst.form);
        lua_Integer to = flow == FLOW_BRANCH || flow == FLOW_JUMP ? destination(L, &inst) : 0;
        step->is_taken = flow == FLOW_BRANCH ? !round.runs_once && (to ? to < i : i == length)
                                             : flow != FLOW_NEXT && flow != FLOW_END;
        i = flow == FLOW_JUMP && to > i ? to : i;
    }
    estimate_merge_cells(arena, &round);
    bind_push_estimate(L, arena, target, &round);
    return 1;
}

const luaL_Reg script_estimate_functions[] = {{"estimate", estimate_stream}, {NULL, NULL}};
