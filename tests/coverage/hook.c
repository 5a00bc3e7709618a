// Marks the lines of our Lua that run. `make coverage` compiles the product with two of Lua's functions renamed to
// those below, so the product itself knows nothing of this.
//
// Each source has a file under LINE_MARKS with a byte for each line, which all processes map and share.
#undef lua_sethook
#undef luaL_loadbufferx

#include <fcntl.h>
#include <lauxlib.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef LINE_MARKS
#define LINE_MARKS "build/coverage/marks"
#endif

enum { MOST_SOURCES = 1024, LONGEST_NAME = 96 };

typedef struct Source {
    char name[LONGEST_NAME];
    char *marks;
    off_t size; // 0 if it has no file
} Source;

static _Thread_local Source sources[MOST_SOURCES];
// A state has only one hook, and the limits on scripts need theirs.
static _Atomic(lua_Hook) count_hook;

// The name under LINE_MARKS of a chunk that is embedded, installed or read from the tree; NULL for any other.
static const char *name_of(const char *chunk) {
    if (strncmp(chunk, "@<", 2) == 0)
        return chunk + 1;
    const char *name = strncmp(chunk, "@lua/", 5) == 0 ? chunk : strstr(chunk, "/5.4/tideasm");
    return name ? name + 5 : NULL;
}

static void map_marks(Source *source) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", LINE_MARKS, source->name);
    int file = strstr(source->name, "..") ? -1 : open(path, O_RDWR);
    if (file < 0)
        return;
    off_t size = lseek(file, 0, SEEK_END);
    source->marks = mmap(NULL, (size_t)size, PROT_WRITE, MAP_SHARED, file, 0);
    source->size = source->marks == MAP_FAILED ? 0 : size;
    close(file);
}

static const Source *source_named(const char *name) {
    size_t hash = 0, length = 0;
    for (; name[length]; length++)
        hash = hash * 31 + (unsigned char)name[length];
    for (size_t i = 0; length < LONGEST_NAME && i < MOST_SOURCES; i++) {
        Source *source = &sources[(hash + i) % MOST_SOURCES];
        if (!source->name[0]) {
            memcpy(source->name, name, length + 1);
            map_marks(source);
        }
        if (strcmp(source->name, name) == 0)
            return source;
    }
    return NULL;
}

static void mark_line(lua_State *L, lua_Debug *event) {
    if (event->event != LUA_HOOKLINE) {
        count_hook(L, event);
        return;
    }
    lua_getinfo(L, "S", event);
    const char *name = name_of(event->source);
    const Source *source = name ? source_named(name) : NULL;
    if (source && event->currentline > 0 && event->currentline <= source->size)
        source->marks[event->currentline - 1] = 1;
}

void coverage_sethook(lua_State *L, lua_Hook hook, int mask, int count) {
    if (hook && hook != mark_line)
        count_hook = hook;
    lua_sethook(L, mark_line, mask | LUA_MASKLINE, count);
}

// Every state loads an embedded file before it does anything else.
int coverage_load(lua_State *L, const char *text, size_t size, const char *name, const char *mode) {
    if (!lua_gethook(L))
        coverage_sethook(L, NULL, 0, 0);
    return luaL_loadbufferx(L, text, size, name, mode);
}
