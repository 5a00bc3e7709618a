// ir.reorder and ir.delays: the inner loops of std.schedule.
#include "timing/schedule.h"

#include "bind/estimate.h"
#include "bind/fields.h"
#include "bind/script/value.h"
#include "unit/virtual.h"

enum { STREAM = 1, RULES, PLACES };

// PLACES has the first cell of each virtual range, by its first register.
static void find_values(lua_State *L, TaskGraph *graph) {
    graph->values = arena_allocate(graph->arena, (graph->cells - REAL_CELLS) * sizeof(TaskValue));
    for (lua_pushnil(L); lua_next(L, PLACES); lua_pop(L, 1)) {
        const Virtual *whole = virtual_of(script_unit(L), (Register){.index = (uint32_t)lua_tointeger(L, -2)});
        graph->values[graph->value_count++] = (TaskValue){(uint32_t)lua_tointeger(L, -1), whole->count, whole->file};
    }
}

// A VALU instruction that waits, or has no result as v_nop has none, is there for the sake of its place.
static bool is_fence(const Form *form, const TimedOp *op) {
    return form_flow(form) != FLOW_NEXT || (form_class(form) == INST_VALU && (op->has_waits || !op->write_count));
}

static TaskGraph read_tasks(lua_State *L, const char *taker) {
    lua_settop(L, RULES);
    TaskGraph graph = {.target = &script_unit(L)->target, .count = (size_t)script_check_stream(L, taker)};
    bind_check_timing(L, graph.target);
    lua_newtable(L); // PLACES
    graph.arena = bind_push_arena(L);
    graph.cells = REAL_CELLS;
    graph.tasks = arena_allocate(graph.arena, graph.count * sizeof(Task));
    for (size_t i = 0; i < graph.count; i++, lua_pop(L, 1)) {
        Task *task = &graph.tasks[i];
        Inst inst;
        lua_rawgeti(L, STREAM, (lua_Integer)i + 1);
        const ScriptOrigin *origin = script_to_inst(L, -1, &inst);
        if (!origin) {
            task->is_fence = true; // a label
            continue;
        }
        task->step = estimate_step(graph.arena, graph.target, &inst);
        script_pack_cells(L, PLACES, &graph.cells, task->step.op);
        task->form = inst.form;
        task->is_fence = is_fence(inst.form, task->step.op);
        task->owns_scc = origin->made.mark && origin_has(&origin->made, "scc");
        task->owns_vcc = origin->made.mark && origin_has(&origin->made, "vcc");
    }
    return graph;
}

// Pushes a list of the rules, and returns its length.
static lua_Integer push_list(lua_State *L, const char *key) {
    int type = lua_getfield(L, RULES, key);
    if (type != LUA_TTABLE && type != LUA_TNIL)
        luaL_error(L, "%s is a list, not %s", key, script_describe(L, -1));
    return (lua_Integer)lua_rawlen(L, -1);
}

// An element of the list on top of the stack.
static lua_Integer integer_at(lua_State *L, lua_Integer index, lua_Integer most) {
    lua_rawgeti(L, -1, index);
    lua_Integer number = lua_tointeger(L, -1);
    if (number < 1 || number > most)
        luaL_error(L, "reorder needs a number from 1 to %I, not %s", most, luaL_tolstring(L, -1, NULL));
    lua_pop(L, 1);
    return number;
}

static const Form *form_at(lua_State *L, lua_Integer index) {
    lua_rawgeti(L, -1, index);
    const Inst *inst = script_peek_inst(L, -1);
    luaL_argcheck(L, inst, RULES, "a distance lies between two instructions");
    lua_pop(L, 1);
    return inst->form;
}

static void link_tasks(lua_State *L, TaskGraph *graph) {
    lua_Integer count = (lua_Integer)graph->count;
    for (lua_Integer i = push_list(L, "fences"); i > 0; i--)
        graph->tasks[integer_at(L, i, count) - 1].is_fence = true;
    tasks_link_registers(graph);
    for (lua_Integer i = 1, length = push_list(L, "edges"); i <= length; i += 2) {
        lua_Integer to = integer_at(L, i + 1, count), from = integer_at(L, i, to - 1);
        tasks_order(graph, &graph->tasks[from - 1], &graph->tasks[to - 1]);
    }
    for (lua_Integer i = 1, length = push_list(L, "distances"); i <= length; i += 3)
        tasks_keep_apart(graph, form_at(L, i), form_at(L, i + 1), (unsigned)integer_at(L, i + 2, UINT16_MAX));
    lua_pop(L, 3);
}

typedef struct BudgetCall {
    lua_State *L;
    const TaskGraph *graph;
} BudgetCall;

static const char *const FILE_NAMES[] = {[FILE_SGPR] = "s", [FILE_VGPR] = "v"};

// How many real registers of a file the stream names.
static lua_Integer count_named(const TaskGraph *graph, RegisterFile file) {
    bool is_named[REAL_CELLS] = {0};
    for (const Task *task = graph->tasks; task < graph->tasks + graph->count; task++) {
        const TimedOp *op = task->step.op;
        for (unsigned i = 0; op && i < op->read_count + op->write_count; i++) {
            if (op->ranges[i].first < REAL_CELLS)
                memset(is_named + op->ranges[i].first, true, op->ranges[i].count);
        }
    }
    lua_Integer count = 0;
    uint32_t end = timing_cells((Register){file == FILE_VGPR ? FILE_AGPR : FILE_TTMP, 1, 0}).first;
    for (uint32_t cell = timing_cells((Register){file, 1, 0}).first; cell < end; cell++)
        count += is_named[cell];
    return count;
}

static int64_t ask_limit(void *context, RegisterFile file, int64_t peak) {
    const BudgetCall *call = context;
    lua_State *L = call->L;
    int64_t limit = INT32_MAX;
    if (lua_getfield(L, RULES, "limit") != LUA_TNIL) {
        lua_pushstring(L, FILE_NAMES[file]);
        lua_pushinteger(L, peak);
        lua_pushinteger(L, count_named(call->graph, file));
        lua_call(L, 3, 1);
        luaL_argcheck(L, lua_isinteger(L, -1), RULES, "its limit must give a whole number");
        limit = lua_tointeger(L, -1) < INT32_MIN ? INT32_MIN : lua_tointeger(L, -1);
    }
    lua_pop(L, 1);
    return limit;
}

// reorder(stream, rules): the stream in a new order; by file the registers that its values cannot do without; and
// whether `keeps_counts` has cost time.
static int reorder(lua_State *L) {
    luaL_checktype(L, RULES, LUA_TTABLE);
    TaskGraph graph = read_tasks(L, "reorder");
    find_values(L, &graph);
    link_tasks(L, &graph);
    RegisterBudget budget = {.limit = ask_limit, .context = &(BudgetCall){L, &graph}};
    Schedule unbound = schedule_tasks(&graph, &budget), schedule = unbound;
    lua_getfield(L, RULES, "keeps_counts");
    if (lua_toboolean(L, -1) && !tasks_keep_counts(&graph, unbound.order))
        schedule = schedule_tasks(&graph, &budget);
    lua_createtable(L, (int)graph.count, 0);
    for (size_t i = 0; i < graph.count; i++) {
        lua_rawgeti(L, STREAM, schedule.order[i] - graph.tasks + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_createtable(L, 0, BUDGET_FILES);
    for (RegisterFile file = FILE_SGPR; file <= FILE_VGPR; file++)
        set_integer(L, FILE_NAMES[file], (uint64_t)budget.needed[file]);
    lua_pushboolean(L, unbound.cycles < schedule.cycles);
    return 3;
}

// delays(stream): a list of the instructions that come too soon for a result.
static int find_delays(lua_State *L) {
    TaskGraph graph = read_tasks(L, "delays");
    const AluDelay *delays = schedule_delays(&graph);
    lua_newtable(L);
    for (size_t i = 0; i < graph.count; i++) {
        if (!delays[i].valu && !delays[i].trans && !delays[i].salu)
            continue;
        lua_createtable(L, 0, 4);
        set_integer(L, "index", i + 1);
        set_integer(L, "valu", delays[i].valu);
        set_integer(L, "trans", delays[i].trans);
        set_integer(L, "salu", delays[i].salu);
        add_to_list(L);
    }
    return 1;
}

const luaL_Reg script_schedule_functions[] = {{"reorder", reorder}, {"delays", find_delays}, {NULL, NULL}};
