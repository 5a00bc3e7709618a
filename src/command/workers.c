// The module tideasm.workers: a function's calls, shared out among forks of the command. A fork starts from the state
// as it is, and keeps a script's limits as the command does; a thread would do neither.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for sched_getaffinity
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "bind/bind.h"
#include "command/command.h"

enum { COUNT = 1, MOST, JOB, RESULTS, MOST_WORKERS = 256, PIPE_SIZE = 1 << 20 };

typedef struct Worker {
    pid_t process;
    FILE *results;
} Worker;

// What goes before each string of a result in a worker's pipe.
typedef struct Heading {
    lua_Integer job, position;
    size_t size;
} Heading;

static lua_Integer cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

// Does the jobs that no other process has begun. False if one raises an error, which is then on the stack.
static bool work(lua_State *L, atomic_llong *begun) {
    for (lua_Integer index; (index = ++*begun) <= lua_tointeger(L, COUNT);) {
        lua_pushvalue(L, JOB);
        lua_pushinteger(L, index);
        if (lua_pcall(L, 1, 1, 0) != LUA_OK)
            return false;
        lua_rawseti(L, RESULTS, index);
    }
    return true;
}

// Sends the list of strings on top of the stack.
static bool send(lua_State *L, lua_Integer job, FILE *pipe) {
    Heading heading = {job, 1, 0};
    for (; lua_rawgeti(L, -1, heading.position) == LUA_TSTRING; heading.position++, lua_pop(L, 1)) {
        const char *bytes = lua_tolstring(L, -1, &heading.size);
        if (!fwrite(&heading, sizeof heading, 1, pipe) || fwrite(bytes, 1, heading.size, pipe) < heading.size)
            return false;
    }
    lua_pop(L, 1);
    return true;
}

// The results are sent at the end, as the parent reads none until it has run out of jobs too.
static _Noreturn void serve(lua_State *L, atomic_llong *begun, FILE *pipe) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    signals_start_timer();
    bool is_done = pipe && work(L, begun);
    for (lua_Integer job = 1; is_done && job <= lua_tointeger(L, COUNT); job++, lua_pop(L, 1))
        is_done = lua_rawgeti(L, RESULTS, job) != LUA_TTABLE || send(L, job, pipe);
    _exit(fflush(NULL) != 0 || !is_done);
}

// If the system has no room for another process, those there are do its share.
static bool start(lua_State *L, atomic_llong *begun, Worker *worker) {
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[1], F_SETFD, FD_CLOEXEC); // a program that a script starts must not hold it open
#ifdef F_SETPIPE_SZ
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
#endif
    worker->results = fdopen(ends[0], "rb");
    worker->process = worker->results ? fork() : -1;
    if (worker->process == 0)
        serve(L, begun, fdopen(ends[1], "wb"));
    close(ends[1]);
    if (worker->process < 0)
        (void)(worker->results ? fclose(worker->results) : close(ends[0]));
    return worker->process > 0;
}

static void collect(lua_State *L, const Worker *worker) {
    for (Heading heading; fread(&heading, sizeof heading, 1, worker->results);) {
        if (heading.position == 1) {
            lua_newtable(L);
            lua_rawseti(L, RESULTS, heading.job);
        }
        lua_rawgeti(L, RESULTS, heading.job);
        luaL_Buffer bytes;
        size_t size = fread(luaL_buffinitsize(L, &bytes, heading.size), 1, heading.size, worker->results);
        luaL_pushresultsize(&bytes, size);
        if (size == heading.size)
            lua_rawseti(L, -2, heading.position);
        lua_settop(L, RESULTS);
    }
    (void)fclose(worker->results);
}

static int map(lua_State *L) {
    lua_Integer count = luaL_checkinteger(L, COUNT), most = luaL_optinteger(L, MOST, cores());
    lua_settop(L, JOB);
    lua_createtable(L, (int)count, 0);
    atomic_llong *begun = mmap(NULL, sizeof *begun, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (begun == MAP_FAILED)
        bind_raise_exhausted(L);
    pages_expect_many();
    (void)fflush(NULL);
    Worker workers[MOST_WORKERS];
    int started = 0;
    while (started + 1 < most && started + 1 < count && started < MOST_WORKERS && start(L, begun, &workers[started]))
        started++;
    bool is_done = work(L, begun);
    for (int i = 0; i < started; i++) {
        if (is_done)
            collect(L, &workers[i]);
        else
            kill(workers[i].process, SIGTERM);
    }
    munmap(begun, sizeof *begun);
    for (int i = 0; i < started; i++)
        waitpid(workers[i].process, NULL, 0);
    return is_done ? 1 : lua_error(L);
}

int workers_open(lua_State *L) {
    static const luaL_Reg functions[] = {{"map", map}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
