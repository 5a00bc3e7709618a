// What the bindings of the checker share. src/bind/check/check.lua describes the module tideasm.check.core.
#ifndef TIDEASM_BIND_CHECK_CHECK_H
#define TIDEASM_BIND_CHECK_CHECK_H

#include "bind/bind.h"
#include "check/code.h"

enum { CHECK_SCRATCH = 8 };

// The userdata of a Code.
typedef struct CheckBox {
    Code code;
    Target target;
    Heap heap;
    Buffer scratch[CHECK_SCRATCH]; // for an analysis while it runs; they outlive an unwinding heap
} CheckBox;

// Pushes an empty one.
CheckBox *check_push_code(lua_State *L, const Target *target);
// The one at `index`, ready for use and with its scratch buffers empty.
CheckBox *check_to_code(lua_State *L, int index);

// The module's function `bound`.
int check_bound(lua_State *L);

// The methods of a Code that each analysis adds.
extern const luaL_Reg check_wait_methods[];
extern const luaL_Reg check_hazard_methods[];
extern const luaL_Reg check_reach_methods[];

#endif
