// tideasm.h. An assembler is a Lua state of its own, in which lua/tideasm/cli/library.lua does each run on a new unit.
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "bind/fields.h"
#include "library/convert.h"

struct TideasmAssembler {
    lua_State *L;
    Pool pool;
    Results results; // the registry holds their table under the assembler's address
};

typedef struct Request {
    TideasmAssembler *assembler;
    const char *function; // of tideasm.cli.library
    const char *name, *input;
    size_t size;
    const char *const *flags;
    const TideasmLaunch *launch; // in place of the input
} Request;

#define NO_MEMORY "not enough memory"
static const TideasmDiagnostic no_memory = {.severity = TIDEASM_ERROR, .message = NO_MEMORY};
static const Results no_results = {.status = TIDEASM_BAD_USAGE, .report = "", .printed = ""};

static void push_library(lua_State *L) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "tideasm.cli.library");
    lua_call(L, 1, 1);
}

static int prepare(lua_State *L) {
    luaL_openlibs(L);
    bind_install(L);
    push_library(L);
    // The modules live throughout, and all that a run makes dies with it.
    lua_gc(L, LUA_GCGEN, 0, 0);
    return 0;
}

// Gives the assembler a new state. Closing the one before is left to the caller.
static bool start(TideasmAssembler *assembler) {
    assembler->pool.has_refused = false;
    assembler->L = lua_newstate(pool_resize, &assembler->pool);
    if (!assembler->L)
        return false;
    lua_pushcfunction(assembler->L, prepare);
    return lua_pcall(assembler->L, 0, 0, 0) == LUA_OK;
}

static int serve(lua_State *L) {
    const Request *request = lua_touserdata(L, 1);
    push_library(L);
    lua_pushcfunction(L, bind_in_c_locale);
    lua_getfield(L, -2, "run");
    lua_pushstring(L, request->function);
    lua_newtable(L);
    for (int i = 0; request->flags && request->flags[i]; i++)
        append_string(L, request->flags[i]);
    if (request->launch)
        convert_launch(L, request->launch);
    else if (request->input || !request->size)
        lua_pushlstring(L, request->input, request->size);
    else
        lua_pushnil(L);
    lua_pushstring(L, request->name);
    // The arguments may point into the last results, so those are let go only now.
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, request->assembler);
    lua_call(L, 5, 1);
    request->assembler->results = convert_results(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, request->assembler);
    return 0;
}

static bool try_to_serve(lua_State *L, Request *request) {
    lua_pushcfunction(L, serve);
    lua_pushlightuserdata(L, request);
    int status = lua_pcall(L, 1, 0, 0);
    lua_settop(L, 0);
    return status == LUA_OK;
}

static TideasmStatus run(Request *request) {
    TideasmAssembler *assembler = request->assembler;
    if (!assembler)
        return TIDEASM_BAD_USAGE;
    // A state that has run out of memory may have left something half made. The arguments may point into it, so it
    // outlives the run.
    lua_State *spent = assembler->pool.has_refused ? assembler->L : NULL;
    bool is_ready = !assembler->pool.has_refused || start(assembler);
    // Every other error has become a diagnostic by now.
    if (!is_ready || !try_to_serve(assembler->L, request)) {
        assembler->results = (Results){.status = TIDEASM_BAD_INPUT,
                                       .report = "tideasm: error: " NO_MEMORY "\n",
                                       .printed = "",
                                       .diagnostics = &no_memory,
                                       .diagnostic_count = 1};
    }
    if (spent)
        lua_close(spent);
    return assembler->results.status;
}

static const Results *results_of(const TideasmAssembler *assembler) {
    return assembler ? &assembler->results : &no_results;
}

const char *tideasm_version(void) {
    return TIDEASM_VERSION;
}

TideasmAssembler *tideasm_new(void) {
    TideasmAssembler *assembler = calloc(1, sizeof *assembler);
    if (!assembler)
        return NULL;
    assembler->results = no_results;
    if (start(assembler))
        return assembler;
    tideasm_free(assembler);
    return NULL;
}

void tideasm_free(TideasmAssembler *assembler) {
    if (!assembler)
        return;
    if (assembler->L)
        lua_close(assembler->L);
    pool_free(&assembler->pool);
    free(assembler);
}

TideasmStatus tideasm_assemble(TideasmAssembler *assembler, const char *name, const char *source, size_t size,
                               const char *const *flags) {
    return run(&(Request){assembler, "assemble", name, source, size, flags, NULL});
}

TideasmStatus tideasm_assemble_file(TideasmAssembler *assembler, const char *path, const char *const *flags) {
    return run(&(Request){assembler, "assemble_file", .input = path, .size = path ? strlen(path) : 1, .flags = flags});
}

TideasmStatus tideasm_disassemble(TideasmAssembler *assembler, const void *bytes, size_t size,
                                  const char *const *flags) {
    return run(&(Request){assembler, "disassemble", NULL, bytes, size, flags, NULL});
}

TideasmStatus tideasm_check(TideasmAssembler *assembler, const char *name, const void *input, size_t size,
                            const char *const *flags) {
    return run(&(Request){assembler, "check", name, input, size, flags, NULL});
}

TideasmStatus tideasm_load(TideasmAssembler *assembler, const void *code, size_t size) {
    return run(&(Request){assembler, "load", .input = code, .size = size});
}

TideasmStatus tideasm_simulate(TideasmAssembler *assembler, const TideasmLaunch *launch, const char *const *flags) {
    return run(&(Request){assembler, "simulate", .size = sizeof *launch, .flags = flags, .launch = launch});
}

TideasmStatus tideasm_pack(TideasmAssembler *assembler, const TideasmLaunch *launch) {
    return run(&(Request){assembler, "pack", .size = sizeof *launch, .launch = launch});
}

const void *tideasm_output(const TideasmAssembler *assembler, size_t *size) {
    if (size)
        *size = results_of(assembler)->size;
    return results_of(assembler)->output;
}

const char *tideasm_report(const TideasmAssembler *assembler) {
    return results_of(assembler)->report;
}

const TideasmDiagnostic *tideasm_diagnostic(const TideasmAssembler *assembler, size_t index) {
    const Results *results = results_of(assembler);
    return index < results->diagnostic_count ? &results->diagnostics[index] : NULL;
}

const char *tideasm_printed(const TideasmAssembler *assembler) {
    return results_of(assembler)->printed;
}

const TideasmKernel *tideasm_kernel(const TideasmAssembler *assembler, size_t index) {
    const Results *results = results_of(assembler);
    return index < results->kernel_count ? &results->kernels[index] : NULL;
}

const TideasmCounts *tideasm_counts(const TideasmAssembler *assembler) {
    return results_of(assembler)->counts;
}
