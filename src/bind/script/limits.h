// The bounds on the memory and the running time of a unit's scripts.
#ifndef TIDEASM_BIND_SCRIPT_LIMITS_H
#define TIDEASM_BIND_SCRIPT_LIMITS_H

#include "bind/bind.h"

// protect(limits, handler, fn, ...): as xpcall, within the limits. No yield can cross it and leave the driver halfway
// through a statement. The state's allocator, its hook and the metatable of strings are as before when it returns.
int limits_protect(lua_State *L);

// The thread that entered the running script, or NULL if none is running.
lua_State *limits_thread(lua_State *L);

// What a program shares with its scripts if it has a timer, whose signal comes to the thread that runs them.
typedef struct ScriptTimer {
    const struct Limits *_Atomic running;
} ScriptTimer;

// Declares that limits_tick is called many times in each second of processor time.
void limits_use_timer(lua_State *L, ScriptTimer *timer);

// For the timer's signal handler: has the hook end a script whose time is up. If the script is in a call of C, which no
// hook ends, it sets the location and returns the error with which the process should exit. Otherwise it returns NULL.
const char *limits_tick(const ScriptTimer *timer, Location *location);

#endif
