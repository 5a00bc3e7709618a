// What the command does to its process. The libraries leave their host's alone.
#ifndef TIDEASM_COMMAND_COMMAND_H
#define TIDEASM_COMMAND_COMMAND_H

#include <lua.h>
#include <stdbool.h>

#include "base/pool.h"

// Sees that no signal leaves a temporary file behind, and starts the timer for scripts.
void signals_install(lua_State *L);

// Starts that timer, which a fork does not inherit.
bool signals_start_timer(void);

int workers_open(lua_State *L);

// Asks for huge pages under the first mebibytes that malloc gives out.
void pages_prefer_huge(void);
// The same for the tens of mebibytes that many inputs take.
void pages_expect_many(void);

// Whether this binary has room for a snapshot, and none yet.
bool snapshot_is_wanted(void);

// Calls `load` in a new state, and writes the snapshot of that to standard output. Reports a failure, and returns
// false.
bool snapshot_write(lua_CFunction load);

// The state in the snapshot, which from now on allocates from the pool; NULL if there is none.
lua_State *snapshot_resume(Pool *pool);

#endif
