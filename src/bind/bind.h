// What the Lua bindings share.
#ifndef TIDEASM_BIND_BIND_H
#define TIDEASM_BIND_BIND_H

#include <lauxlib.h>
#include <lua.h>

#include "base/scan.h"
#include "expand/expansion.h"
#include "isa/semantics.h"

// Tells the unit which thread is calling: the one on which it raises "not enough memory", and whose stack gives a
// script's line. A binding that keeps a Unit pointer, in an upvalue say, calls this before it uses the unit.
static inline Unit *bind_use(lua_State *L, Unit *unit) {
    unit->heap.context = L;
    return unit;
}

// For a Heap whose context is a Lua state.
void bind_raise_exhausted(void *L);

// Pushes a type's metatable, which is made on first use. Unlike luaL_newmetatable, it registers only one that is whole,
// as memory may run out on the way. `more` may be NULL.
void bind_push_metatable(lua_State *L, const char *name, const luaL_Reg *methods, const luaL_Reg *more);

// As luaL_checkstack, which would call a lack of memory a stack overflow.
static inline void bind_reserve_stack(lua_State *L, int slots) {
    if (!lua_checkstack(L, slots))
        bind_raise_exhausted(L);
}

// The unit at `index`, or the one whose part is there, ready for use.
Unit *bind_check_unit(lua_State *L, int index);

static inline Name *bind_check_name(lua_State *L, Unit *unit, int index) {
    size_t length;
    const char *text = luaL_checklstring(L, index, &length);
    return name_intern(unit, text, length);
}

static inline void *bind_check_pointer(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TLIGHTUSERDATA);
    return lua_touserdata(L, index);
}

// Raises an error if the unit has passed a limit, to unwind to the driver. The diagnostic is made already.
static inline void bind_check_running(lua_State *L, const Unit *unit) {
    if (unit->diagnostics.stopped)
        luaL_error(L, "the assembly has stopped at a limit");
}

// Pushes whether something was done and returns 1, unless it passed a limit.
static inline int bind_push_outcome(lua_State *L, const Unit *unit, bool done) {
    bind_check_running(L, unit);
    lua_pushboolean(L, done);
    return 1;
}

// To Lua a value is an integer, or else its tree as a light userdata. Pushing returns 1.
Value bind_check_value(lua_State *L, int index);
int bind_push_value(lua_State *L, Value value);

// Sets the members of tideasm.Semantics in the table on top of the stack.
void bind_set_semantics(lua_State *L, const Target *target, const Semantics *semantics);

// Pushes one of them; false if none has that name. A label, for which both pointers are NULL, has nil or an empty
// table.
bool bind_push_semantics(lua_State *L, const Target *target, const Inst *inst, const char *member);

// Pushes a tideasm.Matrix.
void bind_push_matrix(lua_State *L, const struct Matrix *matrix, unsigned passes);

// Pushes the tideasm.Timing of the instruction with these words, or nil if the target has no model.
void bind_push_timing(lua_State *L, const Target *target, const Form *form, const uint32_t *words);

// Sets `timing` in the table on top of the stack to the target's tideasm.TimingModel, if it has one.
void bind_set_timing_model(lua_State *L, const Target *target);

// Sets the members of tideasm.Counting in the table on top of the stack.
void bind_set_counting(lua_State *L, const Target *target);

// The user values of a unit's part. Only `expansion` has the last two.
enum { BIND_OWNER = 1, BIND_HANDLERS, BIND_TEXTS };

// The methods of a unit and its parts, which the Lua files in src/bind/unit describe.
extern const luaL_Reg bind_diagnostics_methods[], bind_expansion_methods[], bind_statement_methods[];
extern const luaL_Reg bind_symbols_methods[], bind_sections_methods[], bind_listing_methods[];
extern const luaL_Reg bind_target_methods[], bind_trial_methods[];
int bind_error(lua_State *L);
int bind_warning(lua_State *L);

// Functions of tideasm.core.
int bind_format_diagnostic(lua_State *L);
int bind_in_c_locale(lua_State *L);
int bind_open_output(lua_State *L);
// Pushes core.new.
void bind_push_unit_constructor(lua_State *L);

// Lets `require` find all our modules, of C and of Lua, before any on disk. The state must have the standard libraries.
void bind_install(lua_State *L);

// Loads every built-in module, and reads the bytecode of the stdlib, which runs anew for each unit.
void bind_preload(lua_State *L);

// Each of these opens one of the modules that modules.c names.
int bind_open_core(lua_State *L);
int bind_open_binary(lua_State *L);
int bind_open_elf(lua_State *L);
int bind_open_check(lua_State *L);
int bind_open_hsa(lua_State *L);
int bind_open_description(lua_State *L);
int bind_open_sim(lua_State *L);

#endif
