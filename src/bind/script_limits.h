// The bounds on the memory and the running time of a unit's scripts.
#ifndef TIDEASM_BIND_SCRIPT_LIMITS_H
#define TIDEASM_BIND_SCRIPT_LIMITS_H

#include "bind/bind.h"

// limits(mebibytes, seconds, metatable): what `protect` holds scripts to, where 0 is no limit. While they run, strings
// have that metatable.
int limits_new(lua_State *L);

// protect(limits, handler, fn, ...): as xpcall, within the limits. No yield can cross it and leave the driver halfway
// through a statement. The state's allocator, its hook and the metatable of strings are as before when it returns.
int limits_protect(lua_State *L);

// watch(): puts the calling coroutine under the limits.
int limits_watch(lua_State *L);

// The thread that entered the running script, or NULL if none is running.
lua_State *limits_thread(lua_State *L);

#endif
