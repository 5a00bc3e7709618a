// The command's signals. The libraries leave their host's alone.
#ifndef TIDEASM_BIND_SIGNALS_H
#define TIDEASM_BIND_SIGNALS_H

#include <lua.h>

// Sees that no signal leaves a temporary file behind, and starts the timer for the scripts that run in this state.
void signals_install(lua_State *L);

#endif
