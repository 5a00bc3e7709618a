// tideasm.h. An assembler is a Lua state of its own, in which lua/tideasm/cli/library.lua does each run on a new unit.
#include <lualib.h>
#include <stdlib.h>

#include "base/pool.h"
#include "bind/bind.h"
#include "bind/fields.h"
#include "tideasm.h"

// All of it points into the Lua values that the registry holds under the assembler's address.
typedef struct Results {
    TideasmStatus status;
    const char *output, *report, *printed;
    size_t size;
    const TideasmDiagnostic *diagnostics;
    size_t count;
} Results;

struct TideasmAssembler {
    lua_State *L;
    Pool pool;
    Results results;
};

typedef struct Request {
    TideasmAssembler *assembler;
    const char *function; // of tideasm.cli.library
    const char *name, *input;
    size_t size;
    const char *const *flags;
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

static TideasmDiagnostic read_diagnostic(lua_State *L) {
    static const char *const severities[] = {
        [TIDEASM_ERROR] = "error", [TIDEASM_WARNING] = "warning", [TIDEASM_NOTE] = "note", NULL};
    lua_getfield(L, -1, "severity");
    TideasmSeverity severity = (TideasmSeverity)luaL_checkoption(L, -1, NULL, severities);
    lua_pop(L, 1);
    return (TideasmDiagnostic){
        .severity = severity,
        .message = string_field(L, -1, "message", NULL),
        .name = string_field(L, -1, "name", NULL),
        .path = string_field(L, -1, "path", NULL),
        .line = (unsigned)integer_field(L, -1, "line", 0),
        .column = (unsigned)integer_field(L, -1, "column", 0),
    };
}

// From the tideasm.Results on top, which also takes charge of the array of diagnostics.
static Results read_results(lua_State *L) {
    Results results = {.status = (TideasmStatus)integer_field(L, -1, "status", 0), .count = lua_rawlen(L, -1)};
    results.output = string_field(L, -1, "output", &results.size);
    results.report = string_field(L, -1, "report", NULL);
    results.printed = string_field(L, -1, "printed", NULL);
    TideasmDiagnostic *diagnostics = lua_newuserdatauv(L, results.count * sizeof *diagnostics, 0);
    lua_setfield(L, -2, "array");
    for (size_t i = 0; i < results.count; i++) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        diagnostics[i] = read_diagnostic(L);
        lua_pop(L, 1);
    }
    results.diagnostics = diagnostics;
    return results;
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
    if (request->input || !request->size)
        lua_pushlstring(L, request->input, request->size);
    else
        lua_pushnil(L);
    lua_pushstring(L, request->name);
    // The arguments may point into the last results, so those are let go only now.
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, request->assembler);
    lua_call(L, 5, 1);
    request->assembler->results = read_results(L);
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
                                       .count = 1};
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
    return run(&(Request){assembler, "assemble", name, source, size, flags});
}

TideasmStatus tideasm_disassemble(TideasmAssembler *assembler, const void *bytes, size_t size,
                                  const char *const *flags) {
    return run(&(Request){assembler, "disassemble", NULL, bytes, size, flags});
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
    return index < results->count ? &results->diagnostics[index] : NULL;
}

const char *tideasm_printed(const TideasmAssembler *assembler) {
    return results_of(assembler)->printed;
}
