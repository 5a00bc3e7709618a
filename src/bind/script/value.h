// The values that scripts build instructions from, beside plain ranges.
#ifndef TIDEASM_BIND_SCRIPT_VALUE_H
#define TIDEASM_BIND_SCRIPT_VALUE_H

#include "bind/script/script.h"

// The span of every error in a call, which has no text to point into.
static const Span whole = {0, 0};

// The name and the metamethods of a type of value.
typedef struct ScriptClass {
    const char *name;
    const luaL_Reg *methods;
} ScriptClass;

// The key that an __index is given. Comparing it with a literal takes no call.
typedef struct Key {
    const char *text;
    size_t length;
} Key;

// It may push the text of a key that is no string.
static inline Key script_key(lua_State *L) {
    Key key;
    key.text = lua_type(L, 2) == LUA_TSTRING ? lua_tolstring(L, 2, &key.length) : luaL_tolstring(L, 2, &key.length);
    return key;
}

__attribute__((always_inline)) static inline bool key_is(Key key, const char *word) {
    return key.length == strlen(word) && memcmp(key.text, word, strlen(word)) == 0;
}

// The start of a label, a constant or an instruction.
typedef struct ScriptObject {
    const ScriptClass *class;
    const Unit *unit; // whose memory it points into
    int64_t serial;   // in the order of making
} ScriptObject;

// Pushes a new metatable of the class.
void script_push_metatable(lua_State *L, const ScriptClass *class);
// Gives the value on top of the stack the metatable that its class shares.
void script_set_class(lua_State *L, const ScriptClass *class);

void *script_new_object(lua_State *L, const ScriptClass *class, size_t size);
// NULL unless the value is of that class. Raises an error if it is another unit's.
void *script_to_object(lua_State *L, int index, const ScriptClass *class);
void *script_check_object(lua_State *L, int index, const ScriptClass *class);
// 0 unless the value is of some class.
int64_t script_serial_of(lua_State *L, int index);
// "nil", "a number", "a label". It may push a string.
const char *script_describe(lua_State *L, int index);
// A __concat for whatever has a text.
int script_concat(lua_State *L);

// Pushes the one userdata for these registers, with these flags (as in -v[1] or v[1].h) and this lease, if any.
void script_push_range(lua_State *L, Register reg, unsigned flags, const Lease *lease);
const Lease *script_lease_of(lua_State *L, int index);

typedef struct RegisterRange {
    const char *tag; // &script_range_tag, which is quicker to check than a metatable
    Register reg;
    uint16_t flags; // of OperandFlag: its source modifiers and its half
    const Lease *lease;
} RegisterRange;

extern const char script_range_tag;

// NULL unless the value is a range.
static inline const RegisterRange *script_to_range(lua_State *L, int index) {
    const RegisterRange *range = lua_touserdata(L, index);
    return range && lua_rawlen(L, index) == sizeof *range && range->tag == &script_range_tag ? range : NULL;
}

// Raises the error for a file that the target lacks, or for a lease that has ended.
__attribute__((cold)) void script_refuse_range(lua_State *L, const RegisterRange *range);

static inline bool script_to_register_operand(lua_State *L, int index, Operand *operand) {
    const RegisterRange *range = script_to_range(L, index);
    if (!range)
        return false;
    if (range->reg.count == 0 || (range->lease && range->lease->ended))
        script_refuse_range(L, range);
    *operand = (Operand){.kind = OPERAND_REGISTER, .flags = range->flags, .reg = range->reg};
    return true;
}

// Any operand but a list.
void script_push_operand(lua_State *L, const Operand *operand);
// False unless the value is a float, a label, or what -, abs, sext or lit has made of a number or a label.
bool script_to_constant(lua_State *L, int index, int type, Operand *operand);
// Raises the error for a whole register file as an operand.
__attribute__((cold)) void script_refuse_file(lua_State *L, Register file);

// False unless the value is such a constant, a range or an integer. If false, `type` has the value's Lua type.
__attribute__((always_inline)) static inline bool script_to_operand(lua_State *L, int index, Operand *operand,
                                                                    int *type) {
    if (script_to_register_operand(L, index, operand)) {
        if (operand->reg.count > UINT8_MAX)
            script_refuse_file(L, operand->reg);
        return true;
    }
    if (lua_isinteger(L, index)) {
        *operand = (Operand){.kind = OPERAND_INTEGER, .flags = OPERAND_STRICT, .integer = lua_tointeger(L, index)};
        return true;
    }
    *type = lua_type(L, index);
    return (*type == LUA_TNUMBER || *type == LUA_TUSERDATA) && script_to_constant(L, index, *type, operand);
}

// The __unm of an operand.
int script_negate(lua_State *L);

void script_push_label(lua_State *L, Symbol *symbol);
// NULL unless the value is a label.
Symbol *script_to_label(lua_State *L, int index);

// Adds an argument of a call that is not its table of modifiers, or reports why not.
bool script_add_argument(lua_State *L, Unit *unit, Inst *inst, int index);
// Each adds the table at `index`, or reports why not. A last table is the top of the stack, and values may be left
// above it.
bool script_add_list(lua_State *L, Unit *unit, Inst *inst, int index);
bool script_add_last_table(lua_State *L, Unit *unit, Inst *inst, int index);

// The origin of an instruction, and the number of the capture that took it.
typedef struct ScriptOrigin {
    Origin made;
    int64_t capture;
} ScriptOrigin;

// That of what is made now.
Origin script_present_origin(Unit *unit);
void script_push_origin(lua_State *L, const Origin *origin);
// Raises an error unless the value is an origin or an instruction.
const Origin *script_check_origin(lua_State *L, int index);
// NULL unless the value is an instruction.
const ScriptOrigin *script_origin_of(lua_State *L, int index);

// An item's `reads` or `writes`, by a Role; and its `uses`.
void script_push_accessed(lua_State *L, const Inst *inst, unsigned role);
void script_push_uses(lua_State *L, const Inst *inst);

// Pushes a copy of an instruction.
void script_push_inst(lua_State *L, const Inst *inst, ScriptOrigin origin);
// Gives the instruction, encoded; NULL if the value is none.
const ScriptOrigin *script_to_inst(lua_State *L, int index, Inst *inst);
// The same without a copy, and without its modifiers, which must not be read.
Inst *script_peek_inst(lua_State *L, int index);
// Pushes a half for `dual`. `inst` is NULL if its call was refused.
void script_push_half(lua_State *L, const Inst *inst);

// The label that a branch leads to, or NULL.
const Symbol *script_branch_label(const Inst *inst);

// A unit may have made any number of virtual registers, so an op's get cells only as they are met, from `*cells` on.
// The table at `places` has the first cell of each virtual range, by that range's first register.
struct TimedOp;
void script_pack_cells(lua_State *L, int places, size_t *cells, struct TimedOp *op);

// Opens a capture, and pushes its stream and then the capture itself, which is a value to be closed.
void script_open_capture(lua_State *L);
// The length of the stream that is the first argument of `taker`. Raises an error if it is none.
lua_Integer script_check_stream(lua_State *L, const char *taker);

#endif
