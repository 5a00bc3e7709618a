// The tables among a call's arguments: lists of registers, modifiers and counters. A string in one is the user's text.
#include "bind/script/value.h"
#include "syntax/build.h"
#include "syntax/expr.h"
#include "syntax/instruction.h"

enum { MOST_KEYS = 64 };

// The value on top of the stack as a whole number, or as the text of one.
static bool read_number(lua_State *L, Unit *unit, const Keyword *keyword, int64_t *number) {
    int is_whole;
    if (lua_type(L, -1) == LUA_TSTRING) {
        Scanner s = script_scanner(L, -1);
        return expr_parse_known(unit, &s, number) && script_read_all(L, -1, &s);
    }
    *number = lua_tointegerx(L, -1, &is_whole);
    if (!is_whole && lua_type(L, -1) == LUA_TNUMBER)
        return unit_error(unit, whole, "'%s' takes a whole number, not %s", isa_keyword_name(keyword),
                          luaL_tolstring(L, -1, NULL));
    return is_whole || unit_error(unit, whole, "'%s' takes a number or a string, not %s", isa_keyword_name(keyword),
                                  script_describe(L, -1));
}

// 0 unless the keys of the table are 1 to some number.
static lua_Integer list_length(lua_State *L, int index) {
    lua_Unsigned keys = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        keys++;
    return keys == lua_rawlen(L, index) ? (lua_Integer)keys : 0;
}

// { s[4], s[5] } is [s4, s5], which is s[4:5].
bool script_add_list(lua_State *L, Unit *unit, Inst *inst, int index) {
    lua_Integer length = list_length(L, index);
    if (!length)
        return unit_error(unit, whole, "argument %d of %s is no list of registers; modifiers go in a last table", index,
                          isa_mnemonic_name(inst->mnemonic));
    bool is_address = build_takes_address_list(&unit->target, inst);
    Operand operand = {.kind = OPERAND_REGISTER}, item;
    for (unsigned i = 0; i < length; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, index, i + 1);
        if (!script_to_register_operand(L, -1, &item))
            return unit_error(unit, whole, "a list holds registers, but item %u is %s", i + 1, script_describe(L, -1));
        if (item.flags || (item.reg.file == FILE_SPECIAL && item.reg.index == SPECIAL_OFF))
            return unit_error(unit, whole, "a list holds whole registers without modifiers, but item %u is %s", i + 1,
                              luaL_tolstring(L, -1, NULL));
        if (!(is_address ? build_address_item(unit, whole, i, item.reg, inst, &operand)
                         : build_range_item(unit, whole, i, item.reg, &operand.reg)))
            return false;
    }
    return build_operand(unit, inst, &operand);
}

static bool unknown_modifier(Unit *unit, const Inst *inst, const char *name, size_t length) {
    const char *mnemonic = isa_mnemonic_name(inst->mnemonic);
    const char *nearest = isa_suggest_keyword(&unit->target, inst->mnemonic, name, length);
    if (nearest)
        return unit_error(unit, whole, "%s has no modifier '%s'; did you mean '%s'?", mnemonic, name, nearest);
    return unit_error(unit, whole, "%s has no modifier '%s'", mnemonic, name);
}

// op_sel = { 1, 0 } is op_sel:[1,0], and format = { "BUF_FMT_32_FLOAT" } is format:[BUF_FMT_32_FLOAT].
static bool read_list(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword, int64_t *value) {
    const char *name = isa_keyword_name(keyword);
    bool is_format = keyword->syntax == SYNTAX_BUFFER_FORMAT;
    bool has_elements = list_shape(keyword->syntax).width;
    if (!is_format && !has_elements && keyword->option != OPT_UNUSED)
        return unit_error(unit, whole, "'%s' takes a number or a string, not a table", name);
    int list = lua_gettop(L);
    lua_Integer length = list_length(L, list);
    if (length && has_elements && !build_list_length(unit, whole, keyword, (size_t)length))
        return false;
    FormatNames names = {0};
    unsigned count = 0;
    for (; count < length; count++, lua_pop(L, 1)) {
        int type = lua_rawgeti(L, list, count + 1);
        int64_t element;
        if (type != LUA_TSTRING && (is_format || type != LUA_TNUMBER))
            break;
        if (is_format) {
            Scanner s = script_scanner(L, -1);
            if (!build_format_name(unit, &s, &names) || !script_read_all(L, -1, &s))
                return false;
        } else if (!read_number(L, unit, keyword, &element) ||
                   !(has_elements ? build_list_element(unit, whole, keyword, count, element, value)
                                  : build_unused_word(unit, whole, inst, count, element))) {
            return false;
        }
    }
    if (!count || count < length)
        return unit_error(unit, whole, "the table for '%s' must be a list of whole numbers or names", name);
    return !is_format || build_format(unit, whole, &names, value);
}

// dfmt and nfmt are one modifier, so the second of a table goes into the value of the first. One from text has a span.
static bool add_format_half(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword) {
    Modifier *both = inst->modifiers, *end = both + inst->modifier_count;
    while (both < end && (both->keyword->syntax != SYNTAX_SPLIT_FORMAT || both->keyword == keyword || both->span.to))
        both++;
    both = both < end ? both : build_modifier(unit, whole, inst, keyword, 0);
    int64_t number;
    return both && read_number(L, unit, keyword, &number) &&
           build_format_half(unit, whole, keyword, number, &both->value);
}

// The modifier whose value is on top of the stack.
__attribute__((noinline)) static bool add_any_modifier(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword) {
    int type = lua_type(L, -1);
    if (type == LUA_TBOOLEAN && !lua_toboolean(L, -1))
        return true;
    if (keyword->syntax == SYNTAX_NONE && type != LUA_TBOOLEAN)
        return unit_error(unit, whole, "'%s' is a flag, so it takes true or false, not %s", isa_keyword_name(keyword),
                          script_describe(L, -1));
    if (keyword->syntax == SYNTAX_SPLIT_FORMAT)
        return add_format_half(L, unit, inst, keyword);
    if (type == LUA_TSTRING) {
        Scanner s = script_scanner(L, -1);
        return parse_modifier_value(unit, &s, keyword, inst) && script_read_all(L, -1, &s);
    }
    int64_t value = keyword->syntax == SYNTAX_NONE;
    if (type == LUA_TTABLE && !read_list(L, unit, inst, keyword, &value))
        return false;
    if (type != LUA_TTABLE && keyword->syntax != SYNTAX_NONE &&
        !(read_number(L, unit, keyword, &value) &&
          (keyword->syntax == SYNTAX_DECIMAL || build_takes_number(unit, whole, inst, keyword))))
        return false;
    return build_modifier(unit, whole, inst, keyword, value);
}

static inline bool add_modifier(lua_State *L, Unit *unit, Inst *inst, Key name) {
    const Keyword *keyword = isa_keyword(name.text, name.length);
    if (!keyword)
        return unknown_modifier(unit, inst, name.text, name.length);
    if (keyword->syntax == SYNTAX_DECIMAL && lua_isinteger(L, -1))
        return build_modifier(unit, whole, inst, keyword, lua_tointeger(L, -1));
    return add_any_modifier(L, unit, inst, keyword);
}

// The keys of a table, sorted: its own order changes from run to run, and neither a message nor a byte may follow it.
typedef struct Keys {
    size_t count; // may pass the room
    int top;      // of the stack, where each key is followed by its value
    struct {
        Key name;
        int index;
    } at[MOST_KEYS];
} Keys;

// False if a key is no string.
static bool sort_keys(lua_State *L, int index, Keys *keys) {
    keys->count = 0;
    keys->top = index;
    for (lua_pushnil(L); lua_next(L, index);) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            lua_settop(L, index);
            return false;
        }
        size_t i = keys->count++;
        if (i >= MOST_KEYS) {
            lua_pop(L, 1);
            continue;
        }
        if (i == 1)
            luaL_checkstack(L, 2 * MOST_KEYS + LUA_MINSTACK, NULL);
        Key name;
        name.text = lua_tolstring(L, -2, &name.length);
        for (; i > 0 && strcmp(name.text, keys->at[i - 1].name.text) < 0; i--)
            keys->at[i] = keys->at[i - 1];
        keys->at[i].name = name;
        keys->at[i].index = keys->top + 1;
        keys->top += 2;
        lua_pushvalue(L, -2);
    }
    return true;
}

// Leaves a name and its value on top of the stack. A single pair is there already.
static void push_entry(lua_State *L, const Keys *keys, size_t i) {
    if (keys->count == 1)
        return;
    lua_settop(L, keys->top);
    lua_pushvalue(L, keys->at[i].index);
    lua_pushvalue(L, keys->at[i].index + 1);
}

static bool refuse_counters(Unit *unit, const Inst *inst) {
    return unit_error(unit, whole, "%s takes whole numbers by name, as in { lgkmcnt = 0 }",
                      isa_mnemonic_name(inst->mnemonic));
}

// The counter whose name and value are on top of the stack.
static bool add_counter(lua_State *L, Unit *unit, const Inst *inst, WaitOperand *wait) {
    bool is_text = lua_type(L, -1) == LUA_TSTRING;
    int is_whole = 0;
    lua_Integer count = is_text ? 0 : lua_tointegerx(L, -1, &is_whole);
    if (is_text ? strlen(lua_tostring(L, -1)) != lua_rawlen(L, -1) : !is_whole)
        return refuse_counters(unit, inst);
    Scanner s = script_scanner(L, -2);
    if (!build_wait_name(unit, &s, wait) || !script_read_all(L, -2, &s))
        return false;
    if (!is_text)
        return build_wait_count(unit, count, wait);
    s = script_scanner(L, -1);
    return build_wait_text(unit, &s, wait) && script_read_all(L, -1, &s);
}

// It has modifiers, or the counters that are a wait's one operand, unless its keys are numbers.
bool script_add_last_table(lua_State *L, Unit *unit, Inst *inst, int index) {
    // A table that fills itself on demand, as `params` does, has all its keys after this.
    if (lua_getmetatable(L, index)) {
        luaL_callmeta(L, index, "__pairs");
        lua_settop(L, index);
    }
    const Slot *slot = inst->operand_count ? NULL : build_next_slot(&unit->target, inst);
    WaitOperand wait;
    bool has_counters = slot && build_wait_begin(&unit->target, slot->syntax, &wait);
    Keys keys;
    if (!sort_keys(L, index, &keys))
        return has_counters ? refuse_counters(unit, inst) : script_add_list(L, unit, inst, index);
    // An object that shows its parts only by a metatable would pass for no modifiers, and its operand be left out.
    if (!keys.count && luaL_callmeta(L, index, "__tostring"))
        return unit_error(unit, whole, "argument %d of %s is %s, which is neither an operand nor modifiers", index,
                          isa_mnemonic_name(inst->mnemonic), luaL_tolstring(L, -1, NULL));
    if (keys.count > MOST_KEYS)
        return unit_error(unit, whole, "too many modifiers for %s", isa_mnemonic_name(inst->mnemonic));
    for (size_t i = 0; i < keys.count; i++) {
        push_entry(L, &keys, i);
        if (has_counters ? lua_toboolean(L, -1) && !add_counter(L, unit, inst, &wait)
                         : !add_modifier(L, unit, inst, keys.at[i].name))
            return false;
    }
    return !has_counters || !wait.part ||
           build_operand(unit, inst, &(Operand){.kind = OPERAND_INTEGER, .integer = wait.bits[0]});
}
