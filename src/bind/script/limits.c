// The bounds on the memory and the running time of a unit's scripts.
// A wrapper round the state's allocator counts a script's memory, and a hook checks both limits. Any hook slows every
// Lua instruction, so a program that has a timer runs scripts without one until their time is up.
#include <stdio.h>
#include <time.h>

#include "bind/script/script.h"

enum {
    CHECK_PERIOD = 200,           // in Lua instructions
    LARGEST_LUA_STACK = 32 << 20, // in bytes
    MEBIBYTE = 1 << 20,
};

static const char LIMITS_TYPE[] = "tideasm.Limits";
static const char TIMER_KEY[] = "tideasm.timer"; // in the registry
static const double NEVER = 1e9;
static const double GRACE = 0.25; // the seconds that the hook gets to end a script whose time is up

typedef struct Limits {
    Unit *unit;
    ScriptTimer *timer; // NULL in a host
    double mebibytes, seconds;
    int64_t most, used; // in bytes
    double spent;       // by the calls that have returned
    char too_long[128]; // the error, worded beforehand as a signal handler cannot
    // The rest is about the outermost call in progress.
    lua_State *thread;
    lua_State *_Atomic coroutine; // the last that called a function
    lua_Alloc allocate;
    void *allocator;
    double deadline;
    double earliest_end; // on the wall clock
    bool refused;        // an allocation
    Location refused_at;
} Limits;

static void check(lua_State *L, lua_Debug *event);

static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// Scripts are charged their thread's processor time, so that a busy machine does not fail a build.
static double now(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

// Reading that takes a system call, and it cannot run ahead of the wall clock, which takes none.
static bool is_out_of_time(Limits *limits) {
    double wall = seconds_on(CLOCK_MONOTONIC);
    if (wall >= limits->earliest_end)
        limits->earliest_end = wall + (limits->deadline - now());
    return wall >= limits->earliest_end;
}

static void check_at_once(lua_State *L) {
    lua_sethook(L, check, LUA_MASKCOUNT, 1);
}

static void check_as_usual(lua_State *L, const Limits *limits) {
    lua_sethook(L, check, limits->timer ? 0 : LUA_MASKCOUNT, CHECK_PERIOD);
}

// ---- Memory

// A refusal unwinds with no handler, so its line is found now; but not if the block may be a stack that is being moved.
static void refuse(Limits *limits, const void *block, size_t size) {
    if (!limits->refused && (!block || size > LARGEST_LUA_STACK))
        script_find_line(limits->thread, limits->unit, &limits->refused_at);
    limits->refused = true;
}

// Past the limit the hook is called at once, to collect garbage and judge. Only twice the limit is refused outright.
__attribute__((noinline)) static void *allocate_past_limit(Limits *limits, void *block, size_t old_size, size_t size) {
    int64_t growth = (int64_t)size - (int64_t)(block ? old_size : 0);
    check_at_once(limits->thread);
    if (growth > 2 * limits->most - limits->used && !limits->unit->diagnostics.stopped) {
        refuse(limits, block, size);
        return NULL;
    }
    void *moved = limits->allocate(limits->allocator, block, old_size, size);
    limits->used += moved ? growth : 0;
    return moved;
}

static void *allocate_counted(void *context, void *block, size_t old_size, size_t size) {
    Limits *limits = context;
    int64_t growth = (int64_t)size - (int64_t)(block ? old_size : 0);
    if (growth > limits->most - limits->used && growth > 0)
        return allocate_past_limit(limits, block, old_size, size);
    limits->used += growth;
    return limits->allocate(limits->allocator, block, old_size, size);
}

// Garbage does not count, nor what was freed unseen between two calls.
static bool holds_too_much(lua_State *L, Limits *limits) {
    if (limits->used <= limits->most)
        return false;
    lua_gc(L, LUA_GCCOLLECT);
    int64_t whole_state = (int64_t)lua_gc(L, LUA_GCCOUNT) * 1024;
    limits->used = limits->used < whole_state ? limits->used : whole_state;
    return limits->used > limits->most;
}

static void stop_for_memory(Limits *limits) {
    Unit *unit = limits->unit;
    if (limits->refused_at.source)
        unit->diagnostics.revisited = arena_copy(&unit->arena, &limits->refused_at, sizeof(Location));
    unit_stop(unit, "scripts need more than %g MiB of memory; if that is meant, raise -script-memory",
              limits->mebibytes);
    unit->diagnostics.revisited = NULL;
}

// ---- Running under the limits

static Limits *limits_in_force(lua_State *L) {
    void *context;
    return lua_getallocf(L, &context) == allocate_counted ? context : NULL;
}

lua_State *limits_thread(lua_State *L) {
    const Limits *limits = limits_in_force(L);
    return limits ? limits->thread : NULL;
}

// The registry keeps the coroutine alive, for the timer to read its stack.
static void note_coroutine(lua_State *L, Limits *limits) {
    if (limits->coroutine == L)
        return;
    limits->coroutine = NULL;
    lua_pushthread(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, limits->timer);
    limits->coroutine = L;
}

// Once the unit has stopped every instruction raises an error, so catching one does not help.
static void check(lua_State *L, lua_Debug *event) {
    Limits *limits = limits_in_force(L);
    if (!limits)
        return;
    if (event->event != LUA_HOOKCOUNT) {
        note_coroutine(L, limits);
        return;
    }
    Unit *unit = bind_use(L, limits->unit);
    if (!unit->diagnostics.stopped && (limits->refused || holds_too_much(L, limits)))
        stop_for_memory(limits);
    else if (is_out_of_time(limits))
        unit_stop(unit, "%s", limits->too_long);
    if (unit->diagnostics.stopped) {
        check_at_once(limits->thread);
        check_at_once(L);
        bind_check_running(L, unit);
    }
    if (L == limits->thread && lua_gethookcount(L) != CHECK_PERIOD)
        check_as_usual(L, limits);
}

// watch(): puts the calling coroutine under the limits.
static int watch(lua_State *L) {
    const Limits *limits = limits_in_force(L);
    lua_sethook(L, check, LUA_MASKCOUNT | (limits && limits->timer ? LUA_MASKCALL : 0), CHECK_PERIOD);
    return 0;
}

void limits_use_timer(lua_State *L, ScriptTimer *timer) {
    lua_pushlightuserdata(L, timer);
    lua_setfield(L, LUA_REGISTRYINDEX, TIMER_KEY);
}

const char *limits_tick(const ScriptTimer *timer, Location *location) {
    const Limits *limits = timer->running;
    if (!limits)
        return NULL;
    const Unit *unit = limits->unit;
    double late = now() - limits->deadline;
    if (late >= 0 || unit->diagnostics.stopped)
        check_at_once(limits->thread);
    if (late < GRACE)
        return NULL;
    // The hook has not run, so one call of C has the thread, and the stack below that call stands still.
    *location = unit->expansion->frame->location;
    if (unit->expansion->frame->kind == FRAME_SCRIPT) {
        script_find_line(limits->thread, unit, location);
        if (limits->coroutine && lua_status(limits->coroutine) == LUA_OK)
            script_find_line(limits->coroutine, unit, location);
    }
    return limits->too_long;
}

// limits(mebibytes, seconds, metatable), where 0 is no limit. While scripts run, strings have that metatable.
static int new_limits(lua_State *L) {
    double mebibytes = luaL_checknumber(L, 1), seconds = luaL_checknumber(L, 2);
    luaL_checktype(L, 3, LUA_TTABLE);
    Limits *limits = lua_newuserdatauv(L, sizeof *limits, 1);
    *limits = (Limits){.unit = script_unit(L),
                       .mebibytes = mebibytes > 0 && mebibytes < NEVER ? mebibytes : NEVER,
                       .seconds = seconds > 0 && seconds < NEVER ? seconds : NEVER};
    limits->most = (int64_t)(limits->mebibytes * MEBIBYTE);
    (void)snprintf(limits->too_long, sizeof limits->too_long,
                   "scripts have run for more than %g s; is a loop endless? If not, raise -script-seconds",
                   limits->seconds);
    lua_getfield(L, LUA_REGISTRYINDEX, TIMER_KEY);
    limits->timer = lua_touserdata(L, -1);
    lua_pop(L, 1);
    luaL_newmetatable(L, LIMITS_TYPE);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, 3);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

// Exchanges the metatable of strings with the one that the limits at index 1 hold. It allocates nothing.
static void swap_string_metatable(lua_State *L, int any_string) {
    if (!lua_getmetatable(L, any_string))
        lua_pushnil(L);
    lua_getiuservalue(L, 1, 1);
    lua_setmetatable(L, any_string);
    lua_setiuservalue(L, 1, 1);
}

static int call_limited(lua_State *L, Limits *limits, int handler) {
    lua_Hook hook = lua_gethook(L);
    int mask = lua_gethookmask(L), count = lua_gethookcount(L), any_string = handler + 1;
    lua_pushliteral(L, "");
    lua_insert(L, any_string);
    double start = now();
    limits->thread = L;
    limits->earliest_end = 0;
    limits->deadline = start + limits->seconds - limits->spent;
    limits->allocate = lua_getallocf(L, &limits->allocator);
    swap_string_metatable(L, any_string);
    lua_setallocf(L, allocate_counted, limits);
    if (limits->used > limits->most || limits->spent >= limits->seconds)
        check_at_once(L);
    else
        check_as_usual(L, limits);
    if (limits->timer)
        limits->timer->running = limits;

    int status = lua_pcall(L, lua_gettop(L) - any_string - 1, 1, handler);

    if (limits->timer)
        limits->timer->running = NULL;
    lua_sethook(L, hook, mask, count);
    lua_setallocf(L, limits->allocate, limits->allocator);
    swap_string_metatable(L, any_string);
    limits->thread = NULL;
    limits->spent += now() - start;
    return status;
}

int limits_protect(lua_State *L) {
    enum { HANDLER = 2 };
    Limits *limits = luaL_checkudata(L, 1, LIMITS_TYPE);
    luaL_checkany(L, HANDLER + 1);
    int status =
        limits->thread ? lua_pcall(L, lua_gettop(L) - HANDLER - 1, 1, HANDLER) : call_limited(L, limits, HANDLER);
    bind_use(L, limits->unit);
    if (limits->refused)
        stop_for_memory(limits);
    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, -2);
    return 2;
}

const luaL_Reg script_limits_functions[] = {
    {"limits", new_limits}, {"protect", limits_protect}, {"watch", watch}, {NULL, NULL}};
