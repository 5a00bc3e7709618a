// Register ranges as Lua values. They are interned, so `==` compares them, they serve as keys, and a loop that slices
// them makes no garbage.
#include "bind/script/value.h"

#include "isa/register.h"
#include "unit/virtual.h"

const char script_range_tag = 0;

static const char *const file_names[] = {
    [FILE_SGPR] = "s", [FILE_VGPR] = "v", [FILE_AGPR] = "a", [FILE_TTMP] = "ttmp", [FILE_SPECIAL] = NULL};

static const ScriptClass range_class;

static const RegisterRange *check_range(lua_State *L, int index) {
    const RegisterRange *range = script_to_range(L, index);
    luaL_argexpected(L, range, index, "register");
    return range;
}

// It pushes the text too.
static const char *range_name(lua_State *L, const RegisterRange *range) {
    Unit *unit = script_unit(L);
    unsigned flags = range->flags;
    unit->scratch.size = 0;
    if (register_is_virtual(range->reg))
        virtual_print(unit, &unit->scratch, range->reg, flags & OPERAND_HALVES);
    else if (range->reg.count || range->reg.file == FILE_SPECIAL)
        buffer_add_string(&unit->scratch, register_name(range->reg).text);
    else
        buffer_add_string(&unit->scratch, file_names[range->reg.file]);
    const char *bar = flags & OPERAND_ABS ? "|" : "";
    const char *opening = flags & OPERAND_SEXT ? "sext(" : flags & OPERAND_NEG ? "-" : "";
    const char *half = flags & OPERAND_LOW ? ".l" : flags & OPERAND_HIGH ? ".h" : "";
    return lua_pushfstring(L, "%s%s%s%s%s%s", opening, bar, buffer_text(&unit->scratch), half, bar,
                           flags & OPERAND_SEXT ? ")" : "");
}

// Replaces the nil on top of the stack.
__attribute__((noinline)) static void intern(lua_State *L, lua_Integer key, Register reg, unsigned flags,
                                             const Lease *lease) {
    lua_pop(L, 1);
    RegisterRange *range = lua_newuserdatauv(L, sizeof(RegisterRange), 0);
    *range = (RegisterRange){&script_range_tag, reg, (uint16_t)flags, lease};
    script_set_class(L, &range_class);
    lua_pushvalue(L, -1);
    lua_rawseti(L, SCRIPT_STATE, key);
}

static inline void push_range(lua_State *L, Register reg, unsigned flags, const Lease *lease) {
    lua_Integer key = (lua_Integer)flags << 29 | (lua_Integer)reg.file << 26 | reg.count << 13 | reg.index;
    key |= lease ? (lua_Integer)lease->serial << 38 : 0;
    // Virtual registers have no lease, and longer numbers.
    if (register_is_virtual(reg))
        key = ~(lua_Integer)(((uint64_t)flags << 16 | reg.count) << 32 | reg.index);
    if (lua_rawgeti(L, SCRIPT_STATE, key) == LUA_TNIL)
        intern(L, key, reg, flags, lease);
}

void script_push_range(lua_State *L, Register reg, unsigned flags, const Lease *lease) {
    push_range(L, reg, flags, lease);
}

const Lease *script_lease_of(lua_State *L, int index) {
    return check_range(L, index)->lease;
}

void script_refuse_range(lua_State *L, const RegisterRange *range) {
    if (range->reg.count == 0)
        luaL_error(L, "%s has no '%s' registers", script_unit(L)->target.processor->name, file_names[range->reg.file]);
    luaL_error(L, "%s", range->lease->ended);
}

bool script_is_file(lua_State *L, int index, const Target *target, const char *name) {
    const RegisterRange *range = script_to_range(L, index);
    return range && range->reg.file != FILE_SPECIAL && !strcmp(file_names[range->reg.file], name) &&
           range->reg.count == isa_file_size(target, range->reg.file);
}

bool script_to_register(lua_State *L, int index, Register *reg) {
    Operand operand;
    if (!script_to_register_operand(L, index, &operand) || operand.flags)
        return false;
    *reg = operand.reg;
    return true;
}

__attribute__((cold)) static void refuse_position(lua_State *L, const RegisterRange *range, int argument) {
    int is_whole = 0;
    lua_Integer position = lua_type(L, argument) == LUA_TNUMBER ? lua_tointegerx(L, argument, &is_whole) : 0;
    if (!is_whole)
        luaL_error(L, "an index into %s must be a whole number, not %s", range_name(L, range),
                   lua_isnone(L, argument) ? "nil" : luaL_tolstring(L, argument, NULL));
    if (range->reg.count == 0)
        script_refuse_range(L, range);
    luaL_error(L, "index %I is outside %s (0 to %d)", position, range_name(L, range), range->reg.count - 1);
}

// The argument as a position within the range. A whole float counts as that integer.
static inline unsigned check_position(lua_State *L, const RegisterRange *range, int argument) {
    int is_whole = 0;
    lua_Integer position = lua_type(L, argument) == LUA_TNUMBER ? lua_tointegerx(L, argument, &is_whole) : 0;
    if (!is_whole || (lua_Unsigned)position >= range->reg.count)
        refuse_position(L, range, argument);
    return (unsigned)position;
}

__attribute__((always_inline)) static inline void push_part(lua_State *L, const RegisterRange *range, unsigned from,
                                                            unsigned count) {
    if (range->reg.file != FILE_SPECIAL || count == range->reg.count) {
        Register part = {range->reg.file, (uint16_t)count, range->reg.index + from};
        push_range(L, part, range->flags, range->lease);
        return;
    }
    if (isa_specials[range->reg.index].least != 2)
        luaL_error(L, "%s has no halves", range_name(L, range));
    script_push_range(L, register_half(range->reg, from), range->flags, NULL);
}

static void push_half(lua_State *L, const RegisterRange *range, unsigned half) {
    if (range->reg.file != FILE_VGPR || range->reg.count != 1 || range->flags & OPERAND_HALVES)
        luaL_error(L, "%s has no halves .l and .h; a single VGPR has", range_name(L, range));
    script_push_range(L, range->reg, range->flags | half, range->lease);
}

// The iterator of chunk. The size of a part is its third upvalue.
static int next_chunk(lua_State *L) {
    const RegisterRange *range = check_range(L, 1);
    unsigned size = (unsigned)lua_tointeger(L, lua_upvalueindex(3));
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) + 1;
    if (index >= range->reg.count / size)
        return 0;
    lua_pushinteger(L, (lua_Integer)index);
    push_part(L, range, (unsigned)index * size, size);
    return 2;
}

// range:chunk(size): for a loop over its parts of that size, each with its index from 0.
static int range_chunk(lua_State *L) {
    const RegisterRange *range = script_to_range(L, 1);
    if (!range)
        return luaL_error(L, "chunk is called with a colon, as in r:chunk(4)");
    lua_settop(L, 2);
    lua_Integer size = lua_type(L, 2) == LUA_TNUMBER ? lua_tointeger(L, 2) : 0;
    if (range->reg.count == 0)
        script_refuse_range(L, range);
    if (size < 1 || range->reg.count % size) {
        const char *given = luaL_tolstring(L, 2, NULL);
        return luaL_error(L, "the size of a chunk must divide the %d registers of %s, and %s does not",
                          range->reg.count, range_name(L, range), given);
    }
    lua_pushinteger(L, size);
    script_push_closure(L, next_chunk, 1);
    lua_pushvalue(L, 1);
    lua_pushinteger(L, -1);
    return 3;
}

static int range_index(lua_State *L) {
    const RegisterRange *range = check_range(L, 1);
    if (lua_type(L, 2) != LUA_TSTRING) {
        push_part(L, range, check_position(L, range, 2), 1);
        return 1;
    }
    Key field = script_key(L);
    if (key_is(field, "file"))
        lua_pushstring(L, range->reg.file == FILE_SPECIAL ? "special" : file_names[range->reg.file]);
    else if (key_is(field, "first") && range->reg.file != FILE_SPECIAL)
        lua_pushinteger(L, range->reg.index);
    else if (key_is(field, "l") || key_is(field, "h"))
        push_half(L, range, *field.text == 'l' ? OPERAND_LOW : OPERAND_HIGH);
    else if (key_is(field, "modified"))
        lua_pushboolean(L, range->flags);
    else if (key_is(field, "virtual") && register_is_virtual(range->reg))
        script_push_range(L, virtual_whole(script_unit(L), range->reg), 0, NULL);
    else if (key_is(field, "virtual") || key_is(field, "first"))
        lua_pushnil(L);
    else if (key_is(field, "chunk"))
        script_push_closure(L, range_chunk, 0);
    else
        luaL_error(L, "%s has no field '%s'; a range has 'file', 'first', 'modified', 'virtual', 'l', 'h' and 'chunk'",
                   range_name(L, range), field.text);
    return 1;
}

static int range_slice(lua_State *L) {
    const RegisterRange *range = check_range(L, 1);
    if (lua_gettop(L) != 3)
        return luaL_error(L, "a part of %s takes its first and last index, as in (0, 3); one register is [0]",
                          range_name(L, range));
    unsigned from = check_position(L, range, 2), to = check_position(L, range, 3);
    if (to < from)
        return luaL_error(L, "the part (%d, %d) of %s ends before it starts; the second number is the last index",
                          (int)from, (int)to, range_name(L, range));
    push_part(L, range, from, to - from + 1);
    return 1;
}

static int range_assign(lua_State *L) {
    return luaL_error(L, "cannot assign to a part of %s; an instruction such as v_mov_b32 sets a register",
                      range_name(L, check_range(L, 1)));
}

static int range_length(lua_State *L) {
    lua_pushinteger(L, check_range(L, 1)->reg.count);
    return 1;
}

static int range_next(lua_State *L) {
    const RegisterRange *range = check_range(L, 1);
    lua_Unsigned position = (lua_Unsigned)luaL_checkinteger(L, 2) + 1;
    if (position >= range->reg.count)
        return 0;
    lua_pushinteger(L, (lua_Integer)position);
    push_part(L, range, (unsigned)position, 1);
    return 2;
}

static int range_pairs(lua_State *L) {
    script_push_closure(L, range_next, 0);
    lua_pushvalue(L, 1);
    lua_pushinteger(L, -1);
    return 3;
}

static int range_text(lua_State *L) {
    range_name(L, check_range(L, 1));
    return 1;
}

// Only ranges under different leases are equal without being the same value.
static int range_equals(lua_State *L) {
    const RegisterRange *a = script_to_range(L, 1), *b = script_to_range(L, 2);
    lua_pushboolean(L, a && b && register_equals(a->reg, b->reg) && a->flags == b->flags);
    return 1;
}

static const luaL_Reg range_methods[] = {
    {"__index", range_index},     {"__call", range_slice},
    {"__newindex", range_assign}, {"__len", range_length},
    {"__pairs", range_pairs},     {"__tostring", range_text},
    {"__concat", script_concat},  {"__unm", script_negate},
    {"__eq", range_equals},       {NULL, NULL},
};
static const ScriptClass range_class = {"register", range_methods};

// The __index of a file's cache. The file is its third upvalue.
static int fill_cache(lua_State *L) {
    lua_pushvalue(L, 1);
    lua_copy(L, lua_upvalueindex(3), 1);
    range_index(L);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, -2);
    lua_rawset(L, 3);
    return 1;
}

// A whole file is indexed far more often than any other range, so its __index is a table and costs no call.
static void push_file(lua_State *L, RegisterFile file) {
    script_push_range(L, (Register){file, (uint16_t)isa_file_size(&script_unit(L)->target, file), 0}, 0, NULL);
    int range = lua_gettop(L);
    script_push_metatable(L, &range_class);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, range);
    script_push_closure(L, fill_cache, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, range);
}

// register(name): the register file or special register of that name, or nothing.
static int find_register(lua_State *L) {
    size_t length;
    const char *name = luaL_checklstring(L, 1, &length);
    for (RegisterFile file = 0; file < FILE_SPECIAL; file++) {
        if (strcmp(name, file_names[file]) == 0) {
            push_file(L, file);
            return 1;
        }
    }
    Register reg;
    if (!isa_special_register(name, length, &reg))
        return 0;
    script_push_range(L, reg, 0, NULL);
    return 1;
}

// rank(value): a number by which ranges sort before labels and the like, and one for a tie; or nothing.
static int rank(lua_State *L) {
    const RegisterRange *range = script_to_range(L, 1);
    if (!range) {
        lua_pushinteger(L, LUA_MAXINTEGER);
        lua_pushinteger(L, script_serial_of(L, 1));
        return lua_tointeger(L, -1) ? 2 : 0;
    }
    lua_pushinteger(L, (lua_Integer)range->reg.file << 56 | (lua_Integer)range->reg.index << 24 |
                           (lua_Integer)range->reg.count << 12 | range->flags);
    lua_pushinteger(L, range->lease ? range->lease->serial : 0);
    return 2;
}

// The lease is its third upvalue.
static int end_lease(lua_State *L) {
    size_t length;
    const char *message = luaL_checklstring(L, 1, &length);
    ((Lease *)lua_touserdata(L, lua_upvalueindex(3)))->ended = arena_copy(&script_unit(L)->arena, message, length);
    return 0;
}

// lease(range): the same registers, and a function that makes each later use of them an error with a given message.
static int start_lease(lua_State *L) {
    enum { MOST_LEASES = 1 << 24 }; // which leaves the serial room in a key
    Register reg;
    if (!script_to_register(L, 1, &reg) || reg.file == FILE_SPECIAL || register_is_virtual(reg))
        return luaL_error(L, "lease takes numbered registers, not %s", luaL_tolstring(L, 1, NULL));
    lua_Integer serial = ++script_unit(L)->leases;
    if (serial > MOST_LEASES)
        return luaL_error(L, "an assembly can have at most %d leases", MOST_LEASES);
    Lease *lease = arena_allocate(&script_unit(L)->arena, sizeof *lease);
    lease->serial = (uint32_t)serial;
    script_push_range(L, reg, 0, lease);
    lua_pushlightuserdata(L, lease);
    script_push_closure(L, end_lease, 1);
    return 2;
}

// is_range(value)
static int is_range(lua_State *L) {
    lua_pushboolean(L, script_to_range(L, 1) != NULL);
    return 1;
}

// unleased(range): the same registers under no lease. It is an error if theirs has ended.
static int drop_lease(lua_State *L) {
    Operand operand = {0};
    luaL_argexpected(L, script_to_register_operand(L, 1, &operand), 1, "register");
    script_push_range(L, operand.reg, operand.flags, NULL);
    return 1;
}

// virtual(file, count, name): new registers of "v" or "s" that have no place yet.
static int new_virtual(lua_State *L) {
    static const char *const files[] = {[FILE_SGPR] = "s", [FILE_VGPR] = "v", NULL};
    enum { MOST_SCALARS = 32, MOST_NUMBERS = 1 << 22 }; // which keeps their numbers within 32 bits
    Unit *unit = script_unit(L);
    RegisterFile file = (RegisterFile)luaL_checkoption(L, 1, NULL, files);
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count >= 1 && count <= (file == FILE_VGPR ? MOST_VIRTUAL_COUNT : MOST_SCALARS), 2,
                  "no such count");
    if (unit->virtuals.size / sizeof(Virtual) == MOST_NUMBERS)
        return luaL_error(L, "an assembly can have at most %d values and temporaries", MOST_NUMBERS);
    script_push_range(L, virtual_new(unit, file, (unsigned)count, luaL_checkstring(L, 3)), 0, NULL);
    return 1;
}

const luaL_Reg script_range_functions[] = {{"virtual", new_virtual},
                                           {"unleased", drop_lease},
                                           {"is_range", is_range},
                                           {"lease", start_lease},
                                           {"register", find_register},
                                           {"rank", rank},
                                           {NULL, NULL}};
