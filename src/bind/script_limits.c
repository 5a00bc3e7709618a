// A wrapper round the state's allocator counts a script's memory, and a hook checks both limits. Any hook slows every
// Lua instruction, so a script that runs for long is rid of it, and a sleeping thread puts it back when time is up.
#include "bind/script_limits.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "bind/script.h"
#include "unit/diagnostic.h"

enum {
    CHECK_PERIOD = 200,           // in Lua instructions
    CHECKS_BEFORE_WATCHDOG = 500, // so that a short script starts no thread
    LARGEST_LUA_STACK = 32 << 20, // in bytes
    MEBIBYTE = 1 << 20,
};

static const char LIMITS_TYPE[] = "tideasm.Limits";
static const double NEVER = 1e9, WATCHDOG_PAUSE = 0.05; // in seconds

typedef struct Watchdog {
    pthread_t thread;
    clockid_t watched; // the processor time of the script's thread
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool running, dismissed;
    atomic_bool alarmed;
} Watchdog;

typedef struct Limits {
    Unit *unit;
    double mebibytes, seconds;
    int64_t most, held; // in bytes
    double spent;       // by the calls that have returned
    // The rest is about the outermost call in progress.
    lua_State *thread;
    lua_Alloc allocate;
    void *allocator;
    double deadline;
    unsigned checks;
    bool refused; // an allocation
    Place refused_at;
    Watchdog watchdog;
} Limits;

static void check(lua_State *L, lua_Debug *event);

// Scripts are charged their thread's processor time, so that a busy machine does not fail a build.
static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void check_every(lua_State *L, int instructions) {
    lua_sethook(L, check, LUA_MASKCOUNT, instructions);
}

// ---- The watchdog

// False if it is dismissed first.
static bool sleep_for(Watchdog *dog, double seconds) {
    double time = seconds_on(CLOCK_MONOTONIC) + seconds;
    struct timespec until = {(time_t)time, (long)((time - (double)(time_t)time) * 1e9)};
    while (!dog->dismissed && pthread_cond_timedwait(&dog->wake, &dog->lock, &until) == 0)
        continue;
    return !dog->dismissed;
}

// Lua lets a hook be set while it runs, but walks its list of calls to do so. The pause after the alarm gives the
// allocator time to start taking the lock, so that no call is freed under that walk.
static void *keep_watch(void *context) {
    Limits *limits = context;
    Watchdog *dog = &limits->watchdog;
    pthread_mutex_lock(&dog->lock);
    double left;
    while ((left = limits->deadline - seconds_on(dog->watched)) > 0 && sleep_for(dog, left))
        continue;
    if (!dog->dismissed) {
        atomic_store(&dog->alarmed, true);
        while (sleep_for(dog, WATCHDOG_PAUSE))
            check_every(limits->thread, 1);
    }
    pthread_mutex_unlock(&dog->lock);
    return NULL;
}

static bool init_monotonic(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    bool made =
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 && pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return made;
}

// If it cannot start, the hook stays. The thread takes none of the host's signals.
static void start_watchdog(Limits *limits) {
    Watchdog *dog = &limits->watchdog;
    *dog = (Watchdog){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (pthread_getcpuclockid(pthread_self(), &dog->watched) != 0 || !init_monotonic(&dog->wake))
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    dog->running = pthread_create(&dog->thread, NULL, keep_watch, limits) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!dog->running)
        pthread_cond_destroy(&dog->wake);
}

static void dismiss_watchdog(Watchdog *dog) {
    if (!dog->running)
        return;
    pthread_mutex_lock(&dog->lock);
    dog->dismissed = true;
    pthread_cond_signal(&dog->wake);
    pthread_mutex_unlock(&dog->lock);
    pthread_join(dog->thread, NULL);
    pthread_cond_destroy(&dog->wake);
    pthread_mutex_destroy(&dog->lock);
    dog->running = false;
    atomic_store(&dog->alarmed, false);
}

// ---- Memory

// A refusal unwinds with no handler, so its line is found now; but not if the block may be a stack that is being moved.
static void refuse(Limits *limits, const void *block, size_t size) {
    if (!limits->refused && (!block || size > LARGEST_LUA_STACK))
        script_find_line(limits->thread, limits->unit, &limits->refused_at);
    limits->refused = true;
}

// Past the limit the hook is called at once, to collect garbage and judge. Only twice the limit is refused outright.
__attribute__((noinline)) static void *allocate_with_care(Limits *limits, void *block, size_t old_size, size_t size) {
    int64_t growth = (int64_t)size - (int64_t)(block ? old_size : 0);
    if (growth > 0 && growth > limits->most - limits->held) {
        check_every(limits->thread, 1);
        if (growth > 2 * limits->most - limits->held && !limits->unit->stopped) {
            refuse(limits, block, size);
            return NULL;
        }
    }
    bool alarmed = atomic_load_explicit(&limits->watchdog.alarmed, memory_order_relaxed);
    if (alarmed)
        pthread_mutex_lock(&limits->watchdog.lock);
    void *moved = limits->allocate(limits->allocator, block, old_size, size);
    if (alarmed)
        pthread_mutex_unlock(&limits->watchdog.lock);
    limits->held += moved || !size ? growth : 0;
    return moved;
}

static void *allocate_counted(void *context, void *block, size_t old_size, size_t size) {
    Limits *limits = context;
    int64_t growth = (int64_t)size - (int64_t)(block ? old_size : 0);
    if (growth > limits->most - limits->held || atomic_load_explicit(&limits->watchdog.alarmed, memory_order_relaxed))
        return allocate_with_care(limits, block, old_size, size);
    limits->held += growth;
    return limits->allocate(limits->allocator, block, old_size, size);
}

// Garbage does not count, nor what was freed unseen between two calls.
static bool holds_too_much(lua_State *L, Limits *limits) {
    if (limits->held <= limits->most)
        return false;
    lua_gc(L, LUA_GCCOLLECT);
    int64_t whole_state = (int64_t)lua_gc(L, LUA_GCCOUNT) * 1024;
    limits->held = limits->held < whole_state ? limits->held : whole_state;
    return limits->held > limits->most;
}

static void stop_for_memory(Limits *limits) {
    Unit *unit = limits->unit;
    if (limits->refused_at.source)
        unit->revisited = arena_copy(&unit->arena, &limits->refused_at, sizeof(Place));
    unit_stop(unit, "scripts need more than %g MiB of memory; if that is meant, raise -script-memory",
              limits->mebibytes);
    unit->revisited = NULL;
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

// A large generator and an endless loop differ in their output: the loop makes none, or more than any program has. So
// output earns more time, up to a bound that still ends a slow and endless one soon.
static bool is_out_of_time(const Limits *limits) {
    static const double MOST_EARNED = 0.6; // as a share of the limit
    enum { EARNS_MOST = 32 * MEBIBYTE, EARNS_NOTHING = 48 * MEBIBYTE };
    double late = seconds_on(CLOCK_THREAD_CPUTIME_ID) - limits->deadline;
    if (late < 0)
        return false;
    size_t made = 0;
    for (const Section *section = limits->unit->sections; section; section = section->next)
        made += section->bytes.size;
    double share = made >= EARNS_NOTHING ? 0 : made >= EARNS_MOST ? 1 : (double)made / EARNS_MOST;
    return late >= share * MOST_EARNED * limits->seconds;
}

// Once the unit has stopped every instruction raises an error, so catching one does not help.
static void check(lua_State *L, lua_Debug *event) {
    (void)event;
    Limits *limits = limits_in_force(L);
    if (!limits)
        return;
    Unit *unit = bind_use(L, limits->unit);
    if (!unit->stopped && (limits->refused || holds_too_much(L, limits)))
        stop_for_memory(limits);
    else if (is_out_of_time(limits))
        unit_stop(unit, "scripts have run for more than %g s; is a loop endless? If not, raise -script-seconds",
                  limits->seconds);
    if (unit->stopped) {
        check_every(limits->thread, 1);
        check_every(L, 1);
        bind_check_running(L, unit);
    }
    if (L != limits->thread)
        return;
    if (++limits->checks == CHECKS_BEFORE_WATCHDOG)
        start_watchdog(limits);
    if (limits->watchdog.running)
        lua_sethook(L, NULL, 0, 0);
    else if (lua_gethookcount(L) != CHECK_PERIOD)
        check_every(L, CHECK_PERIOD);
}

int limits_watch(lua_State *L) {
    check_every(L, CHECK_PERIOD);
    return 0;
}

int limits_new(lua_State *L) {
    double mebibytes = luaL_checknumber(L, 1), seconds = luaL_checknumber(L, 2);
    luaL_checktype(L, 3, LUA_TTABLE);
    Limits *limits = lua_newuserdatauv(L, sizeof *limits, 1);
    *limits = (Limits){.unit = script_unit(L),
                       .mebibytes = mebibytes > 0 && mebibytes < NEVER ? mebibytes : NEVER,
                       .seconds = seconds > 0 && seconds < NEVER ? seconds : NEVER};
    limits->most = (int64_t)(limits->mebibytes * MEBIBYTE);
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
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    limits->thread = L;
    limits->deadline = start + limits->seconds - limits->spent;
    limits->checks = 0;
    limits->allocate = lua_getallocf(L, &limits->allocator);
    swap_string_metatable(L, any_string);
    lua_setallocf(L, allocate_counted, limits);
    check_every(L, limits->held > limits->most || limits->spent >= limits->seconds ? 1 : CHECK_PERIOD);

    int status = lua_pcall(L, lua_gettop(L) - any_string - 1, 1, handler);

    dismiss_watchdog(&limits->watchdog);
    lua_sethook(L, hook, mask, count);
    lua_setallocf(L, limits->allocate, limits->allocator);
    swap_string_metatable(L, any_string);
    limits->thread = NULL;
    limits->spent += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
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
