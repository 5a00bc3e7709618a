// The tables among a call's arguments: lists of registers, modifiers and counters. Where the rules are the parser's,
// a table is spelt as text, on the C stack so that it leaves no garbage.
#include <stdio.h>

#include "bind/script/value.h"
#include "isa/register.h"
#include "syntax/instruction.h"

enum { MOST_KEYS = 64 };

static const Span whole = {0, 0};

typedef struct Text {
    size_t length; // may pass the room, and then the text is cut short
    char data[512];
} Text;

static void spell(Text *text, const char *part) {
    size_t length = strlen(part);
    if (text->length + length < sizeof text->data)
        memcpy(text->data + text->length, part, length + 1);
    text->length += length;
}

// Adds the value on top of the stack. False unless it is a whole number, or a string without a NUL.
static bool spell_value(lua_State *L, Text *text) {
    if (lua_type(L, -1) == LUA_TSTRING) {
        spell(text, lua_tostring(L, -1));
        return strlen(lua_tostring(L, -1)) == lua_rawlen(L, -1);
    }
    int is_whole;
    char digits[24];
    snprintf(digits, sizeof digits, LUA_INTEGER_FMT, lua_tointegerx(L, -1, &is_whole));
    spell(text, digits);
    return is_whole;
}

// As the value of a modifier; or, without a keyword, as operands.
static bool parse_text(Unit *unit, Inst *inst, const Keyword *keyword, const Text *text) {
    if (text->length >= sizeof text->data)
        return unit_error(unit, whole, "a table for %s is too long", isa_mnemonic_name(inst->mnemonic));
    Scanner s = {text->data, text->data};
    return (keyword ? parse_modifier_value(unit, &s, keyword, inst) : parse_operands(unit, &s, inst)) &&
           script_read_all(unit, &s, text->length);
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
    Text text = {0};
    for (lua_Integer i = 1; i <= length; i++, lua_pop(L, 1)) {
        Register reg;
        lua_rawgeti(L, index, i);
        if (script_to_register_operand(L, -1, &(Operand){0}) && !script_to_register(L, -1, &reg))
            return unit_error(unit, whole, "a list holds whole registers without modifiers, but item %d is %s", (int)i,
                              luaL_tolstring(L, -1, NULL));
        if (!script_to_register(L, -1, &reg))
            return unit_error(unit, whole, "a list holds registers, but item %d is %s", (int)i, script_describe(L, -1));
        spell(&text, i == 1 ? "[" : ",");
        spell(&text, register_name(reg).text);
    }
    spell(&text, "]");
    return parse_text(unit, inst, NULL, &text);
}

static bool unknown_modifier(Unit *unit, const Inst *inst, const char *name, size_t length) {
    const char *mnemonic = isa_mnemonic_name(inst->mnemonic);
    const char *nearest = isa_suggest_keyword(&unit->target, inst->mnemonic, name, length);
    if (nearest)
        return unit_error(unit, whole, "%s has no modifier '%s'; did you mean '%s'?", mnemonic, name, nearest);
    return unit_error(unit, whole, "%s has no modifier '%s'", mnemonic, name);
}

// op_sel = { 1, 0 } is op_sel:[1,0].
static bool add_list_modifier(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword) {
    const char *name = isa_keyword_name(keyword);
    if (keyword->syntax == SYNTAX_DECIMAL || keyword->syntax == SYNTAX_HEX)
        return unit_error(unit, whole, "'%s' takes a number or a string, not a table", name);
    int list = lua_gettop(L);
    lua_Integer length = list_length(L, list);
    bool good = length > 0;
    Text text = {0};
    for (lua_Integer i = 1; good && i <= length; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, list, i);
        spell(&text, i == 1 ? "[" : ",");
        good = spell_value(L, &text);
    }
    spell(&text, "]");
    return good ? parse_text(unit, inst, keyword, &text)
                : unit_error(unit, whole, "the table for '%s' must be a list of whole numbers or names", name);
}

static bool add_spelt_modifier(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword) {
    if (lua_istable(L, -1))
        return add_list_modifier(L, unit, inst, keyword);
    if (lua_type(L, -1) == LUA_TSTRING) {
        size_t length;
        const char *text = lua_tolstring(L, -1, &length);
        Scanner s = {text, text};
        return parse_modifier_value(unit, &s, keyword, inst) && script_read_all(unit, &s, length);
    }
    Text text = {0};
    if (spell_value(L, &text))
        return parse_text(unit, inst, keyword, &text);
    if (lua_type(L, -1) == LUA_TNUMBER)
        return unit_error(unit, whole, "'%s' takes a whole number, not %s", isa_keyword_name(keyword),
                          luaL_tolstring(L, -1, NULL));
    return unit_error(unit, whole, "'%s' takes a number or a string, not %s", isa_keyword_name(keyword),
                      script_describe(L, -1));
}

// Text has dfmt and nfmt as one modifier, before the last operand. The table is below the name and the value.
static bool add_split_format(lua_State *L, Unit *unit, Inst *inst, const Keyword *keyword) {
    bool is_data = strcmp(isa_keyword_name(keyword), "dfmt") == 0;
    Text text = {0};
    bool good = spell_value(L, &text);
    lua_pushstring(L, is_data ? "nfmt" : "dfmt");
    lua_rawget(L, -4);
    if (lua_toboolean(L, -1)) {
        if (!is_data)
            return true;
        spell(&text, ", nfmt:");
        good &= spell_value(L, &text);
    }
    if (!good)
        return unit_error(unit, whole, "'dfmt' and 'nfmt' take whole numbers");
    uint8_t count = inst->operand_count;
    inst->operand_count = count ? count - 1 : 0;
    good = parse_text(unit, inst, keyword, &text);
    inst->operand_count = count;
    return good;
}

// The modifier whose name and value are on top of the stack.
static bool add_modifier(lua_State *L, Unit *unit, Inst *inst) {
    size_t length;
    const char *name = lua_tolstring(L, -2, &length);
    const Keyword *keyword = isa_keyword(name, length);
    if (!keyword)
        return unknown_modifier(unit, inst, name, length);
    int type = lua_type(L, -1);
    if (type == LUA_TBOOLEAN && !lua_toboolean(L, -1))
        return true;
    if (inst->modifier_count == INST_MAX_MODIFIERS)
        return unit_error(unit, whole, "too many modifiers for %s", isa_mnemonic_name(inst->mnemonic));

    lua_Integer value = 1;
    if (keyword->syntax != SYNTAX_NONE) {
        int is_plain = 0;
        if (type == LUA_TNUMBER && (keyword->syntax == SYNTAX_DECIMAL || keyword->syntax == SYNTAX_HEX))
            value = lua_tointegerx(L, -1, &is_plain);
        else if (keyword->syntax == SYNTAX_SPLIT_FORMAT)
            return add_split_format(L, unit, inst, keyword);
        if (!is_plain)
            return add_spelt_modifier(L, unit, inst, keyword);
    } else if (type != LUA_TBOOLEAN) {
        return unit_error(unit, whole, "'%s' is a flag, so it takes true or false, not %s", name,
                          script_describe(L, -1));
    }
    inst->modifiers[inst->modifier_count++] = (Modifier){.keyword = keyword, .value = value};
    return true;
}

// The keys of a table, sorted: its own order changes from run to run, and neither a message nor a byte may follow it.
typedef struct Keys {
    size_t count; // may pass the room
    struct {
        const char *text;
        size_t length;
    } at[MOST_KEYS];
} Keys;

// False if a key is no string.
static bool sort_keys(lua_State *L, int index, Keys *keys) {
    keys->count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            lua_pop(L, 2);
            return false;
        }
        size_t i = keys->count++, length;
        if (i >= MOST_KEYS)
            continue;
        const char *text = lua_tolstring(L, -2, &length);
        for (; i > 0 && strcmp(text, keys->at[i - 1].text) < 0; i--)
            keys->at[i] = keys->at[i - 1];
        keys->at[i].text = text;
        keys->at[i].length = length;
    }
    return true;
}

// Leaves a name and its value right above the table.
static void push_entry(lua_State *L, int index, const Keys *keys, size_t i) {
    lua_settop(L, index);
    lua_pushlstring(L, keys->at[i].text, keys->at[i].length);
    lua_pushvalue(L, -1);
    lua_rawget(L, index);
}

static bool refuse_counters(Unit *unit, const Inst *inst) {
    return unit_error(unit, whole, "%s takes whole numbers by name, as in { lgkmcnt = 0 }",
                      isa_mnemonic_name(inst->mnemonic));
}

// { vmcnt = 1, lgkmcnt = 0 } is the one operand `lgkmcnt(0) vmcnt(1)`.
static bool add_counters(lua_State *L, Unit *unit, Inst *inst, int index, const Keys *keys) {
    bool is_delay = shape_slots(form_shape(&isa_forms[inst->mnemonic->first_form]))->syntax == SYNTAX_DELAY;
    Text text = {0};
    for (size_t i = 0; i < keys->count; i++) {
        push_entry(L, index, keys, i);
        if (!lua_toboolean(L, -1))
            continue;
        spell(&text, !text.length ? "" : is_delay ? " | " : " ");
        spell(&text, keys->at[i].text);
        spell(&text, "(");
        if (!spell_value(L, &text))
            return refuse_counters(unit, inst);
        spell(&text, ")");
    }
    return parse_text(unit, inst, NULL, &text);
}

// It holds modifiers, unless its keys are numbers.
bool script_add_last_table(lua_State *L, Unit *unit, Inst *inst, int index) {
    // A table that fills itself on demand, as `params` does, has all its keys after this.
    if (luaL_callmeta(L, index, "__pairs"))
        lua_pop(L, 1);
    bool has_counters = index == 1 && inst->mnemonic->has_syntax;
    Keys keys;
    if (!sort_keys(L, index, &keys))
        return has_counters ? refuse_counters(unit, inst) : script_add_list(L, unit, inst, index);
    if (keys.count > MOST_KEYS)
        return unit_error(unit, whole, "too many modifiers for %s", isa_mnemonic_name(inst->mnemonic));
    if (has_counters)
        return add_counters(L, unit, inst, index, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        push_entry(L, index, &keys, i);
        if (!add_modifier(L, unit, inst))
            return false;
    }
    lua_settop(L, index);
    return true;
}

// least_key(table): the least of its keys that are numbers, or else strings; or nil.
static int least_key(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    int least = LUA_TNIL;
    for (lua_pushnil(L); lua_next(L, 1); lua_settop(L, 3)) {
        int type = lua_type(L, 3);
        if (type == least ? lua_compare(L, 3, 2, LUA_OPLT)
                          : type == LUA_TNUMBER || (type == LUA_TSTRING && least == LUA_TNIL)) {
            lua_copy(L, 3, 2);
            least = type;
        }
    }
    return 1;
}

const luaL_Reg script_table_functions[] = {{"least_key", least_key}, {NULL, NULL}};
