// core.parse_yaml: libyaml's events, built into Lua tables.
#include <stdlib.h>
#include <strings.h>
#include <yaml.h>

#include "base/text.h"
#include "bind/fields.h"
#include "bind/hsa/hsa.h"

// Where the parse keeps things on the stack.
enum { TEXT = 1, RESOLVE, LINES, READER, MEANINGS };

// A userdata, so that libyaml's memory is freed however the parse ends.
typedef struct Reader {
    yaml_parser_t parser;
    yaml_event_t event;
    Store lines; // of EntryLine
} Reader;

// Few documents are ever asked for a line, so the lines are only listed, and sorted at the first question.
typedef struct EntryLine {
    uintptr_t holder, key;
    size_t line;
} EntryLine;

// Lua keeps one copy of each short string, so its address stands for it.
static uintptr_t key_at(lua_State *L, int index) {
    const void *address = lua_topointer(L, index);
    return address ? (uintptr_t)address : (uintptr_t)lua_tointeger(L, index);
}

static int compare_entries(const void *first, const void *second) {
    const EntryLine *a = first, *b = second;
    return a->holder != b->holder ? (a->holder < b->holder ? -1 : 1) : (a->key > b->key) - (a->key < b->key);
}

static int find_line(lua_State *L) {
    enum { ENTRIES = 1, COUNT, IS_SORTED };
    EntryLine *entries = lua_touserdata(L, lua_upvalueindex(ENTRIES));
    size_t count = (size_t)lua_tointeger(L, lua_upvalueindex(COUNT));
    if (!count)
        return 0;
    if (!lua_toboolean(L, lua_upvalueindex(IS_SORTED)))
        qsort(entries, count, sizeof *entries, compare_entries);
    lua_pushboolean(L, true);
    lua_replace(L, lua_upvalueindex(IS_SORTED));
    EntryLine wanted = {(uintptr_t)lua_topointer(L, 1), key_at(L, 2), 0};
    const EntryLine *found = bsearch(&wanted, entries, count, sizeof *entries, compare_entries);
    if (found)
        lua_pushinteger(L, (lua_Integer)found->line);
    return found != NULL;
}

static int close_reader(lua_State *L) {
    Reader *reader = lua_touserdata(L, 1);
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    return 0;
}

// Raises { message, line }.
static void fail(lua_State *L, size_t line, const char *message) {
    lua_createtable(L, 0, 2);
    set_string(L, "message", message);
    set_integer(L, "line", line);
    lua_error(L);
}

static size_t line_of_offset(lua_State *L, size_t offset) {
    size_t size, line = 0;
    const char *text = lua_tolstring(L, TEXT, &size);
    for (size_t i = 0; i < offset && i < size; i++)
        line += text[i] == '\n';
    return line;
}

static yaml_event_type_t next_event(lua_State *L, Reader *reader) {
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return reader->event.type;
    if (!parser->problem)
        bind_raise_exhausted(L);
    const char *message = lua_pushfstring(L, "this is not YAML: %s%s%s", parser->problem, parser->context ? " " : "",
                                          parser->context ? parser->context : "");
    // A key or a string that never ends is noticed only later, so the scanner's faults stand where they began.
    size_t line = parser->error == YAML_READER_ERROR                       ? line_of_offset(L, parser->problem_offset)
                  : parser->error == YAML_SCANNER_ERROR && parser->context ? parser->context_mark.line
                                                                           : parser->problem_mark.line;
    fail(L, line, message);
    return YAML_NO_EVENT;
}

// No number begins as a name does, but for inf, infinity and nan.
static bool is_word(const char *text) {
    char first = text_lower(text[text[0] == '.']);
    return ((first >= 'a' && first <= 'z') || first == '_') && (text[0] != 't' || strcmp(text, "true") != 0) &&
           (text[0] != 'f' || strcmp(text, "false") != 0) && (first != 'i' || strncasecmp(text, "inf", 3) != 0) &&
           (first != 'n' || strcasecmp(text, "nan") != 0);
}

// False unless it is a decimal of a few digits. A leading 0 makes a number octal.
static bool push_decimal(lua_State *L, const char *text, size_t length) {
    enum { MOST_DIGITS = 18 };
    lua_Integer value = 0;
    size_t i = 0;
    for (; i < MOST_DIGITS && scan_is(text[i], CHAR_DIGIT); i++)
        value = 10 * value + (text[i] - '0');
    if (!i || i != length || (text[0] == '0' && length > 1))
        return false;
    lua_pushinteger(L, value);
    return true;
}

// Lua says what the rarer scalars mean, once for each untagged one, so that equal keys are the same value. Returns
// whether it is a plain word.
static bool push_scalar(lua_State *L, const yaml_event_t *event, const yaml_char_t *tag) {
    const char *text = (const char *)event->data.scalar.value;
    if (!tag && push_decimal(L, text, event->data.scalar.length))
        return false;
    lua_pushlstring(L, text, event->data.scalar.length);
    if (!tag && is_word(text))
        return true;
    lua_pushvalue(L, -1);
    if (lua_rawget(L, MEANINGS) == LUA_TNIL || tag) {
        lua_pop(L, 1);
        lua_pushvalue(L, RESOLVE);
        lua_pushvalue(L, -2);
        lua_pushstring(L, (const char *)tag);
        lua_call(L, 2, 2);
        if (lua_isnil(L, -2))
            fail(L, event->start_mark.line, lua_tostring(L, -1));
        lua_pop(L, 1);
        if (!tag) {
            lua_pushvalue(L, -2);
            lua_pushvalue(L, -2);
            lua_rawset(L, MEANINGS);
        }
    }
    lua_remove(L, -2);
    return false;
}

static void push_key(lua_State *L, const yaml_event_t *event, int map) {
    if (event->type != YAML_SCALAR_EVENT)
        fail(L, event->start_mark.line, "a key must be a name or a number");
    bool is_name = push_scalar(L, event, NULL);
    const char *problem = is_name || lua_rawequal(L, -1, -1) ? NULL : "'%s' reads as a NaN, which cannot be a key";
    lua_pushvalue(L, -1);
    if (lua_rawget(L, map) != LUA_TNIL)
        problem = "the key '%s' is given twice";
    if (problem)
        fail(L, event->start_mark.line, lua_pushfstring(L, problem, (const char *)event->data.scalar.value));
    lua_pop(L, 1);
}

static void push_node(lua_State *L, Reader *reader, int depth);

static void push_collection(lua_State *L, Reader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    bind_reserve_stack(L, 8);
    lua_createtable(L, 0, is_map ? 4 : 0);
    int table = lua_gettop(L);
    if (is_map) {
        lua_pushvalue(L, HSA_MAP);
        lua_setmetatable(L, table);
    }
    uintptr_t holder = (uintptr_t)lua_topointer(L, table);
    for (lua_Integer i = 1; next_event(L, reader) != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT); i++) {
        if (is_map)
            push_key(L, event, table);
        else
            lua_pushinteger(L, i);
        *(EntryLine *)store_extend(L, &reader->lines, sizeof(EntryLine)) =
            (EntryLine){holder, key_at(L, -1), event->start_mark.line};
        if (is_map)
            next_event(L, reader);
        push_node(L, reader, depth + 1);
        lua_rawset(L, table);
    }
}

// Pushes the node that begins with the event in hand. As in llvm-mc, a value that is left out is an empty list.
static void push_node(lua_State *L, Reader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        fail(L, event->start_mark.line, "metadata takes no alias; write the value out");
    else if (depth > HSA_MOST_DEPTH)
        fail(L, event->start_mark.line, lua_pushfstring(L, "lists and maps are nested over %d deep", HSA_MOST_DEPTH));
    else if (event->type != YAML_SCALAR_EVENT)
        push_collection(L, reader, depth);
    else if (!event->data.scalar.length && event->data.scalar.plain_implicit)
        lua_newtable(L);
    else
        push_scalar(L, event, event->data.scalar.tag);
}

int hsa_parse_yaml(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, TEXT, &size);
    lua_settop(L, LINES);
    Reader *reader = lua_newuserdatauv(L, sizeof *reader, 0);
    *reader = (Reader){.lines.slot = LINES};
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, close_reader);
    lua_setfield(L, -2, "__close");
    lua_setmetatable(L, READER);
    lua_toclose(L, READER);
    lua_newtable(L);
    if (!yaml_parser_initialize(&reader->parser))
        bind_raise_exhausted(L);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text, size);
    next_event(L, reader);
    if (next_event(L, reader) == YAML_DOCUMENT_START_EVENT) {
        next_event(L, reader);
        push_node(L, reader, 1);
    } else {
        lua_newtable(L);
    }
    lua_pushvalue(L, LINES);
    lua_pushinteger(L, (lua_Integer)(reader->lines.size / sizeof(EntryLine)));
    lua_pushboolean(L, false);
    lua_pushcclosure(L, find_line, 3);
    return 2;
}
