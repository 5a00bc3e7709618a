// A libFuzzer target for each function of tests/fuzz/targets.lua; $FUZZ_TARGET names the one to run.
// Much of what reads input is Lua, so the lines that it runs guide the search just as the edges of the C code do.
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bind/bind.h"

enum { LINE_COUNTERS = 1 << 16 };

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t lines[LINE_COUNTERS];

// What judge.lua returns is at the bottom of its stack. There may be no mutator.
enum { TARGET = 1, MUTATOR };
static lua_State *state;

// A function is known by the lines at which it begins and ends.
static void count_line(lua_State *L, lua_Debug *event) {
    lua_getinfo(L, "S", event);
    unsigned function = (unsigned)event->linedefined * 1009 + (unsigned)event->lastlinedefined;
    uint8_t *count = &lines[((function * 2654435761U >> 16) + (unsigned)event->currentline) % LINE_COUNTERS];
    *count += *count < UINT8_MAX;
}

static void expect_success(int status) {
    if (status != LUA_OK) {
        (void)fprintf(stderr, "%s\n", luaL_tolstring(state, -1, NULL));
        abort();
    }
}

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count, (void)words;
    state = luaL_newstate();
    luaL_openlibs(state);
    bind_install(state);
    expect_success(luaL_loadfile(state, "tests/fuzz/judge.lua"));
    expect_success(lua_pcall(state, 0, MUTATOR, 0));
    lua_sethook(state, count_line, LUA_MASKLINE, 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    lua_pushvalue(state, TARGET);
    lua_pushlstring(state, (const char *)bytes, size);
    expect_success(lua_pcall(state, 1, 0, 0));
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

// One change in four is libFuzzer's own.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (lua_isnil(state, MUTATOR) || seed % 4 == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    lua_pushvalue(state, MUTATOR);
    lua_pushlstring(state, (const char *)bytes, size);
    expect_success(lua_pcall(state, 1, 1, 0));
    const char *changed = lua_tolstring(state, -1, &size);
    size = size < room ? size : room;
    memcpy(bytes, changed, size);
    lua_pop(state, 1);
    return size;
}
