// Where a script is: its line and the calls that led there, read from Lua's stack. Only the user's files count.
#include <limits.h>
#include <stdlib.h>

#include "bind/script/script.h"

// Finding a level costs as much as it is deep, so a runaway recursion is not followed to its start.
enum { DEEPEST_LEVEL = 200 };

// The user's file that a call runs in, or NULL. A chunk that is named PATH+N starts N lines down that file, so N is
// added to the line of the call.
static Source *users_source(const Unit *unit, lua_Debug *call) {
    if (call->currentline <= 0)
        return NULL;
    const char *name = call->source[0] == '@' ? call->source + 1 : call->short_src;
    Source *source = source_find(&unit->sources, name);
    const char *plus = source ? NULL : strrchr(name, '+');
    if (!plus || plus - name >= PATH_MAX)
        return source;
    char path[PATH_MAX];
    memcpy(path, name, (size_t)(plus - name));
    path[plus - name] = '\0';
    call->currentline += (int)strtol(plus, NULL, 10);
    return source_find(&unit->sources, path);
}

// The file of the innermost call that runs in one of the user's, or NULL.
static Source *find_users_call(lua_State *L, const Unit *unit, lua_Debug *call) {
    Source *source = NULL;
    for (int level = 0; !source && level < DEEPEST_LEVEL && lua_getstack(L, level, call); level++)
        source = lua_getinfo(L, "Sl", call) ? users_source(unit, call) : NULL;
    return source;
}

void script_find_line(lua_State *L, const Unit *unit, Location *location) {
    lua_Debug call;
    Source *source = find_users_call(L, unit, &call);
    if (source)
        *location = (Location){.source = source, .line = (uint32_t)call.currentline};
}

static bool enters_script(lua_State *thread, lua_Debug *call) {
    if (call->what[0] != 'C' || !lua_checkstack(thread, 1))
        return false;
    lua_getinfo(thread, "f", call);
    bool enters = lua_tocfunction(thread, -1) == limits_protect;
    lua_pop(thread, 1);
    return enters;
}

// The name by which the function at that level was called, or NULL.
static const char *name_at(lua_State *thread, int level) {
    lua_Debug call;
    bool named = level >= 0 && lua_getstack(thread, level, &call) && lua_getinfo(thread, "n", &call) && call.name;
    return named && scan_name_length(call.name) == strlen(call.name) ? call.name : NULL;
}

// Adds one thread's part of the trace, of which `found` lines are known. False if no more is to be had.
static bool trace_thread(lua_State *thread, const Unit *unit, Frame *frame, unsigned *found) {
    lua_Debug call;
    for (int level = 0; lua_getstack(thread, level, &call) && lua_getinfo(thread, "Sl", &call); level++) {
        if (level == DEEPEST_LEVEL || frame->call_count == FRAME_CALLS || enters_script(thread, &call))
            return false;
        Source *source = users_source(unit, &call);
        if (source && (*found)++ == 0)
            frame->location = (Location){.source = source, .line = (uint32_t)call.currentline};
        else if (source)
            frame->calls[frame->call_count++] = (Note){
                .text = name_at(thread, level - 1), .location = {.source = source, .line = (uint32_t)call.currentline}};
    }
    return true;
}

// Whether the line indexes or slices a variable of that one letter.
static bool takes_registers_from(const char *line, char letter) {
    for (const char *at = line; *at && *at != '\n' && *at != '\r';) {
        size_t length = scan_name_length(at);
        if (length == 1 && *at == letter && (at[1] == '[' || at[1] == '('))
            return true;
        at += length ? length : 1;
    }
    return false;
}

void script_explain(void *context, Buffer *message) {
    const Unit *unit = context;
    lua_State *L = unit->heap.context;
    lua_Debug call;
    Source *source = unit->expansion->frame->kind == FRAME_SCRIPT ? find_users_call(L, unit, &call) : NULL;
    const char *line = source ? source_line(source, (uint32_t)call.currentline) : NULL, *name;
    for (int i = 1; line && lua_checkstack(L, 1) && (name = lua_getlocal(L, &call, i)); i++) {
        bool is_the_file = script_is_file(L, -1, &unit->target, name);
        lua_pop(L, 1);
        if (!is_the_file && strchr("vsa", name[0]) && !name[1] && takes_registers_from(line, name[0])) {
            buffer_add_format(message, "; a local hides the register file '%s'", name);
            return;
        }
    }
}

// A coroutine does not know what resumed it, so its trace goes on in the thread that entered the script.
void script_locate(const Unit *unit) {
    Frame *frame = unit->expansion->frame;
    unsigned found = 0;
    frame->call_count = 0;
    lua_State *L = unit->heap.context, *first = limits_thread(L);
    if (trace_thread(L, unit, frame, &found) && first && first != L)
        trace_thread(first, unit, frame, &found);
}
