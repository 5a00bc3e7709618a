// The module tideasm.sim.core: turns the plan that lua/tideasm/sim/ has made into a machine, and runs it.
#include "bind/sim/sim.h"

#include <stdlib.h>

#include "bind/estimate.h"
#include "bind/fields.h"

// The stack of run_machine, which the machine's callbacks find as it is.
enum { PLAN = 1, DESCRIBE, TRACE, RUN };

// Regions in the order of their addresses. The plan's own follow.
enum { CODE_REGION, SCRATCH_REGION, FIRST_PLAN_REGION };
// A buffer resource holds 48 bits of an address.
enum { MOST_REGIONS = (1 << (48 - REGION_BITS)) - 1 };

static uint64_t region_address(unsigned index) {
    return (uint64_t)(index + 1) << REGION_BITS;
}

// The plan's maker has checked the user's input. These checks keep a fault of its own from reaching memory.
static uint64_t pop_integer(lua_State *L, const char *what, uint64_t least, uint64_t most) {
    uint64_t value = (uint64_t)lua_tointeger(L, -1);
    if (!lua_isinteger(L, -1) || value < least || value > most)
        luaL_error(L, "the plan's %s is out of range", what);
    lua_pop(L, 1);
    return value;
}

static uint64_t get_integer(lua_State *L, int table, const char *key, uint64_t most) {
    lua_getfield(L, table, key);
    return pop_integer(L, key, 0, most);
}

// It lasts as long as the table holds it.
static const char *get_string(lua_State *L, int table, const char *key, size_t *size) {
    if (lua_getfield(L, table, key) != LUA_TSTRING)
        luaL_error(L, "the plan's %s is no string", key);
    const char *string = lua_tolstring(L, -1, size);
    lua_pop(L, 1);
    return string;
}

static void get_axes(lua_State *L, const char *key, uint32_t least, uint32_t most, uint32_t axes[3]) {
    lua_getfield(L, PLAN, key);
    for (int axis = 0; axis < 3; axis++) {
        lua_geti(L, -1, axis + 1);
        axes[axis] = (uint32_t)pop_integer(L, key, least, most);
    }
    lua_pop(L, 1);
}

static void read_target(lua_State *L, Target *target) {
    if (!target_init(target, get_string(L, PLAN, "processor", NULL)))
        luaL_error(L, "the plan's processor is unknown");
    target_set(target, "wavefrontsize64", get_integer(L, PLAN, "wave_size", LANES) == LANES);
    target_set(target, "real-true16", true);
    target_set(target, "sramecc", flag_field(L, PLAN, "has_sramecc"));
    target_set(target, "cumode", !flag_field(L, PLAN, "is_wgp_mode"));
}

static void read_image(lua_State *L, SimRun *run, Region *region) {
    lua_getfield(L, PLAN, "image");
    region->size = get_integer(L, -1, "size", UINT32_MAX);
    region->read_only = get_integer(L, -1, "read_only", region->size);
    region->name = "the code object";
    // Zeros that are never touched, as of a large .bss, take no memory this way.
    region->bytes = run->image = heap_zeroed(&run->heap, region->size + 1, 1);
    run->machine.ops = heap_zeroed(&run->heap, region->size / 4 + 1, sizeof(void *));
    for (lua_Integer i = 1; lua_geti(L, -1, i) != LUA_TNIL; i++) {
        size_t size;
        const char *bytes = get_string(L, -1, "bytes", &size);
        uint64_t offset = get_integer(L, -1, "offset", region->size);
        if (size > region->size - offset)
            luaL_error(L, "the plan's image is too small");
        memcpy(region->bytes + offset, bytes, size);
        lua_pop(L, 1);
    }
    lua_pop(L, 2);
}

// From the table on the top of the stack.
static void read_region(lua_State *L, Region *region) {
    lua_getfield(L, -1, "buffer");
    SimBuffer *buffer = luaL_checkudata(L, -1, SIM_BUFFER);
    lua_pop(L, 1);
    region->name = get_string(L, -1, "name", NULL);
    region->bytes = buffer->bytes;
    region->size = sim_bytes_of(buffer->type, buffer->length);
    region->read_only = buffer->is_read_only || flag_field(L, -1, "is_read_only") ? region->size : 0;
}

static void read_memory(lua_State *L, SimRun *run) {
    Machine *machine = &run->machine;
    lua_getfield(L, PLAN, "regions");
    lua_len(L, -1);
    machine->region_count =
        FIRST_PLAN_REGION + (unsigned)pop_integer(L, "regions", 0, MOST_REGIONS - FIRST_PLAN_REGION);
    Region *regions = machine->regions = arena_allocate(&machine->arena, machine->region_count * sizeof(Region));
    for (unsigned i = 0; i < machine->region_count; i++) {
        regions[i].address = region_address(i);
        if (i >= FIRST_PLAN_REGION) {
            lua_geti(L, -1, i - FIRST_PLAN_REGION + 1);
            read_region(L, &regions[i]);
            lua_pop(L, 1);
        }
    }
    lua_pop(L, 1);
    read_image(L, run, &regions[CODE_REGION]);
    machine->code = &regions[CODE_REGION];
    machine->scratch = &regions[SCRATCH_REGION];
    machine->scratch->name = "scratch";
    machine->scratch_size = (uint32_t)get_integer(L, PLAN, "scratch_size", UINT32_MAX / MOST_GROUP_SIZE) / 4 * 4;
    machine->lds_size = (uint32_t)get_integer(L, PLAN, "lds_size", INT32_MAX);
}

static void read_launch(lua_State *L, Launch *launch) {
    get_axes(L, "groups", 1, UINT32_MAX, launch->groups);
    get_axes(L, "group_size", 1, MOST_GROUP_SIZE, launch->group_size);
    size_t size;
    const char *user_sgprs = get_string(L, PLAN, "user_sgprs", &size);
    if (launch_items(launch) > MOST_GROUP_SIZE || size > sizeof launch->user_sgprs)
        luaL_error(L, "the plan's workgroup is too large");
    memcpy(launch->user_sgprs, user_sgprs, size);
    launch->user_sgpr_count = (uint32_t)size / 4;
    launch->start = region_address(CODE_REGION) + get_integer(L, PLAN, "start", UINT32_MAX);
    launch->mode = (uint32_t)get_integer(L, PLAN, "mode", UINT32_MAX);
    launch->vgprs = (uint32_t)get_integer(L, PLAN, "vgprs", UINT32_MAX);
    launch->item_ids = (uint32_t)get_integer(L, PLAN, "item_ids", 3);
    launch->group_ids = (uint32_t)get_integer(L, PLAN, "group_ids", 7);
    launch->wants_group_info = flag_field(L, PLAN, "wants_group_info");
    launch->wants_scratch = flag_field(L, PLAN, "wants_scratch");
}

// Pushes a callback, and the wave as its first argument.
static SimRun *push_callback(const Wave *wave, int callback) {
    SimRun *run = (SimRun *)wave->machine;
    run->traced = wave;
    lua_pushvalue(run->heap.context, callback);
    lua_pushvalue(run->heap.context, RUN);
    return run;
}

// Unwinds to run_plan, with the fault's description.
static void fail(const Wave *wave, int lane, const char *problem) {
    SimRun *run = push_callback(wave, DESCRIBE);
    lua_State *L = run->heap.context;
    lua_pushstring(L, problem);
    if (lane != NO_LANE)
        lua_pushinteger(L, lane);
    else
        lua_pushnil(L);
    sim_push_cause(L, run);
    lua_call(L, 4, 1);
    run->has_faulted = true;
    lua_error(L);
}

static void trace(const Wave *wave) {
    SimRun *run = push_callback(wave, TRACE);
    lua_call(run->heap.context, 1, 0);
    run->traced = NULL;
}

// Adds a table of counts by name to the one on the top of the stack, and returns their sum.
static uint64_t set_counts(lua_State *L, const char *key, const char *const *names, const uint64_t *counts, int size) {
    uint64_t sum = 0;
    lua_createtable(L, 0, size);
    for (int i = 0; i < size; i++) {
        set_integer(L, names[i], counts[i]);
        sum += counts[i];
    }
    lua_setfield(L, -2, key);
    return sum;
}

static void push_counts(lua_State *L, const Counts *counts) {
    lua_newtable(L);
    set_integer(L, "steps", set_counts(L, "instructions", sim_tally_names, counts->instructions, TALLY_COUNT));
    set_counts(L, "read", sim_space_names, counts->read, SPACE_COUNT);
    set_counts(L, "written", sim_space_names, counts->written, SPACE_COUNT);
}

static int run_machine(lua_State *L) {
    SimRun *run = lua_touserdata(L, RUN);
    Machine *machine = &run->machine;
    *machine = (Machine){.arena.heap = &run->heap, .fail = fail};
    machine->trace = lua_isnil(L, TRACE) ? NULL : trace;
    machine->entry = region_address(CODE_REGION) + get_integer(L, PLAN, "entry", UINT32_MAX);
    machine->most_steps = get_integer(L, PLAN, "max_steps", INT64_MAX);
    machine->is_checked = !flag_field(L, PLAN, "unchecked");
    machine->named_barrier_count = (unsigned)get_integer(L, PLAN, "named_barriers", MOST_NAMED_BARRIERS);
    machine->is_cluster = flag_field(L, PLAN, "is_cluster");
    read_target(L, &machine->target);
    read_memory(L, run);
    Launch launch = {0};
    read_launch(L, &launch);
    run->profile.slots = (unsigned)get_integer(L, PLAN, "profiled_groups", UINT8_MAX);
    if (run->profile.slots) {
        bind_check_timing(L, &machine->target);
        profile_run(&run->profile, &launch, machine);
    } else {
        launch_start(&launch, machine);
        while (launch_run_next(&launch, machine))
            continue;
    }
    push_counts(L, &machine->counts);
    if (run->profile.slots)
        sim_add_profile(L, run);
    return 1;
}

// A run has no finalizer, which a callback could call: it is released here, however it ends.
static int run_plan(lua_State *L) {
    luaL_checktype(L, PLAN, LUA_TTABLE);
    lua_settop(L, TRACE);
    SimRun *run = lua_newuserdatauv(L, sizeof *run, 0);
    *run = (SimRun){.heap = {bind_raise_exhausted, L}, .text.heap = &run->heap, .profile.timeline.heap = &run->heap};
    luaL_setmetatable(L, SIM_RUN);
    lua_pushcfunction(L, run_machine);
    for (int i = PLAN; i <= RUN; i++)
        lua_pushvalue(L, i);
    int status = lua_pcall(L, RUN, 1, 0);
    bool has_raised = status != LUA_OK && !run->has_faulted;
    profile_free(&run->profile);
    arena_free(&run->machine.arena);
    buffer_free(&run->text);
    free(run->image);
    free((void *)run->machine.ops);
    *run = (SimRun){0};
    return has_raised ? lua_error(L) : 1;
}

static int simulates(lua_State *L) {
    Target target;
    if (!target_init(&target, luaL_checkstring(L, 1)))
        return 0;
    // A processor that is simulated at all can end a wave.
    lua_Integer id = luaL_optinteger(L, 2, isa_mnemonic("s_endpgm", strlen("s_endpgm"))->first_form);
    luaL_argcheck(L, id >= 0 && id < isa_forms_count, 2, "there is no such form");
    lua_pushboolean(L, machine_simulates(&target, &isa_forms[id]));
    return 1;
}

int bind_open_sim(lua_State *L) {
    static const luaL_Reg functions[] = {{"run", run_plan}, {"simulates", simulates}, {NULL, NULL}};
    luaL_newmetatable(L, SIM_RUN);
    lua_pushcfunction(L, sim_index_wave);
    lua_setfield(L, -2, "__index");
    luaL_newlib(L, functions);
    sim_open_buffers(L);
    set_integer(L, "CODE_ADDRESS", region_address(CODE_REGION));
    set_integer(L, "SCRATCH_ADDRESS", region_address(SCRATCH_REGION));
    set_integer(L, "REGION_BITS", REGION_BITS);
    set_integer(L, "MOST_REGIONS", MOST_REGIONS - FIRST_PLAN_REGION);
    set_integer(L, "SHARED_APERTURE", SHARED_APERTURE);
    set_integer(L, "PRIVATE_APERTURE", PRIVATE_APERTURE);
    set_integer(L, "POISON", POISON);
    return 1;
}
