// The one Lua view of what instructions do. src/bind/description.lua has its members.
#ifndef TIDEASM_BIND_SEMANTICS_H
#define TIDEASM_BIND_SEMANTICS_H

#include <lua.h>

#include "isa/semantics.h"

// Sets the members of tideasm.Semantics in the table on top of the stack.
void bind_set_semantics(lua_State *L, const Target *target, const Semantics *semantics);

// Pushes one of them; false if none has that name. A label, for which both pointers are NULL, has nil or an empty
// table.
bool bind_push_semantics(lua_State *L, const Target *target, const Inst *inst, const char *member);

// Sets the members of tideasm.Counting in the table on top of the stack.
void bind_set_counting(lua_State *L, const Target *target);

#endif
