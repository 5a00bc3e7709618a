// What the bindings that use the timing model share: estimates, the scheduler and the profile.
#ifndef TIDEASM_BIND_ESTIMATE_H
#define TIDEASM_BIND_ESTIMATE_H

#include "bind/bind.h"
#include "timing/estimate.h"

// Raises an error, which names those that have one, if the target has no timing model.
void bind_check_timing(lua_State *L, const Target *target);

// Pushes an arena that is freed when the running function ends.
Arena *bind_push_arena(lua_State *L);

// Pushes such an arena, and returns a round with no steps yet, as the tideasm.estimate.Residents at `index` run it.
// Raises an error if the target has no model.
Round bind_begin_round(lua_State *L, const Target *target, int index, Arena **arena);

// Sets `bound`, `busy` and `matrix_busy` in the table on top of the stack.
void bind_set_utilization(lua_State *L, const TimingTotals *totals);

// Pushes a round's tideasm.Estimate.
void bind_push_estimate(lua_State *L, Arena *arena, const Target *target, const Round *round);

#endif
