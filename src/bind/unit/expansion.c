// unit.expansion: defining directives and macros, entering frames and reading their text.
#include "bind/bind.h"
#include "expand/flow.h"
#include "expand/macro.h"
#include "expand/reader.h"
#include "expand/signature.h"

static size_t check_offset(lua_State *L, int index, const Frame *frame) {
    size_t offset = (size_t)luaL_checkinteger(L, index);
    luaL_argcheck(L, offset <= frame->size, index, "outside the text");
    return offset;
}

// Pushes the current operands. Block comments become blanks, so that an index into the string holds for the statement.
static void push_operands(lua_State *L, Unit *unit) {
    const char *start = unit->expansion->frame->operands, *end = scan_statement_end(start);
    Buffer *out = &unit->scratch;
    out->size = 0;
    unit->expansion->frame->operands_size = (size_t)(end - start);
    buffer_add(out, start, (size_t)(end - start));
    for (const char *at = memchr(start, '*', out->size) ? start : end; at < end;) {
        const char *past = at[0] == '$' && at[1] == '{' ? scan_past_interpolation(at) : NULL;
        if (*at == '"' || *at == '\'') {
            past = scan_past_quote(at);
        } else if (at[0] == '/' && at[1] == '*') {
            past = scan_past_comment(at);
            memset(out->data + (at - start), ' ', (size_t)((past < end ? past : end) - at));
        }
        at = past ? past : at + 1;
    }
    while (out->size && scan_is(out->data[out->size - 1], CHAR_BLANK))
        out->size--;
    lua_pushlstring(L, out->data, out->size);
}

// The innermost loop calls the reader's functions, so they are closures, which need not look up or check their unit.
#define UPVALUE_UNIT lua_upvalueindex(1)
#define UPVALUE_HANDLERS lua_upvalueindex(2)

static inline bool holds(Unit *unit) {
    int64_t number;
    return reader_number(unit, &number) && number;
}

// Pushes what the functions of a tideasm.Reader return.
static inline int push_event(lua_State *L, Unit *unit, TextEvent event, int64_t rounds) {
    const Frame *frame = unit->expansion->frame;
    bool is_true = event == TEXT_IF && holds(unit);
    bind_check_running(L, unit);
    if (event == TEXT_NONE)
        return 0;
    if (event != TEXT_DIRECTIVE)
        lua_pushinteger(L, event);
    else if (expansion_handles(unit, frame->callee))
        lua_rawgeti(L, UPVALUE_HANDLERS, frame->callee->handler);
    else
        lua_getfield(L, UPVALUE_HANDLERS, "unknown");
    if (event == TEXT_IF)
        lua_pushboolean(L, is_true);
    else if (event == TEXT_ENTERED)
        lua_pushinteger(L, rounds);
    else if (event == TEXT_DIRECTIVE || event == TEXT_INTERPOLATE || event == TEXT_OTHER_IF ||
             (event == TEXT_ELSEIF && reader_interpolates(frame)))
        push_operands(L, unit);
    else
        lua_pushnil(L);
    if (event != TEXT_UNCLOSED && !flow_has_conditional(frame))
        return 2;
    lua_pushinteger(L, frame->conditionals + (event == TEXT_UNCLOSED));
    lua_pushinteger(L, frame->location.line);
    return 4;
}

static int inner_proceed(lua_State *L) {
    Unit *unit = bind_use(L, lua_touserdata(L, UPVALUE_UNIT));
    int64_t rounds = 0;
    TextEvent event = flow_proceed(unit, (TextStep)lua_tointeger(L, 1), &rounds);
    return push_event(L, unit, event, rounds);
}

static int inner_holds(lua_State *L) {
    Unit *unit = bind_use(L, lua_touserdata(L, UPVALUE_UNIT));
    luaL_argcheck(L, unit->expansion->frame->location.text, 1, "there is no current statement");
    return bind_push_outcome(L, unit, holds(unit));
}

static int inner_resume(lua_State *L) {
    Unit *unit = bind_use(L, lua_touserdata(L, UPVALUE_UNIT));
    const char *text = unit->expansion->frame->location.text;
    luaL_argcheck(L, text, 1, "there is no current statement");
    Buffer *offsets = &unit->expansion->script_numbers;
    for (lua_Integer i = 1; lua_geti(L, 1, i) != LUA_TNIL; i++, lua_pop(L, 1))
        buffer_add(offsets, &(uint32_t){(uint32_t)lua_tointeger(L, -1)}, sizeof(uint32_t));
    Outcome outcome = statement_assemble(unit, &(Scanner){text, text}, false);
    offsets->size = 0;
    int64_t rounds;
    TextEvent event = flow_event(unit, outcome, &rounds);
    return push_event(L, unit, event, rounds);
}

static int method_reader(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"proceed", inner_proceed}, {"resume", inner_resume}, {"holds", inner_holds}, {NULL, NULL}};
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_newtable(L);
    lua_setiuservalue(L, 1, BIND_TEXTS);
    lua_newtable(L);
    lua_pushlightuserdata(L, unit);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, 1, BIND_HANDLERS);
    lua_pushvalue(L, 1); // keeps the unit alive
    luaL_setfuncs(L, functions, 3);
    return 1;
}

static int method_skim(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const char *start = reader_take_raw_end(unit, luaL_checkstring(L, 2));
    bind_check_running(L, unit);
    if (!start)
        return 0;
    push_operands(L, unit);
    lua_pushinteger(L, start - unit->expansion->frame->text);
    return 2;
}

static int method_read_block(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->expansion->frame;
    luaL_argcheck(L, frame->callee && frame->callee->structural, 1, "the current statement opens no block");
    uint32_t line = frame->next_line;
    Buffer *text = &unit->expansion->block;
    text->size = 0;
    bool is_closed = flow_read_block(unit, text);
    bind_check_running(L, unit);
    if (!is_closed)
        return 0;
    lua_pushlstring(L, text->data, text->size);
    lua_pushinteger(L, line);
    return 2;
}

static int method_cursor(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    lua_pushinteger(L, frame->next - frame->text);
    lua_pushinteger(L, frame->next_line);
    lua_pushboolean(L, frame->pinned);
    return 3;
}

static int method_text(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->expansion->frame;
    const char *from = frame->text + check_offset(L, 2, frame), *to = frame->text + check_offset(L, 3, frame);
    luaL_argcheck(L, from <= to, 3, "before the start");
    if (!frame->scope || lua_toboolean(L, 4)) {
        lua_pushlstring(L, from, (size_t)(to - from));
        return 1;
    }
    unit->scratch.size = 0;
    macro_substitute(unit, &unit->scratch, frame->scope, from, to);
    bind_check_running(L, unit);
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

// Pops a text, and keeps it under the depth of its frame, so that it lives as long as the frame may.
static void keep_text(lua_State *L, const Frame *frame) {
    lua_getiuservalue(L, 1, BIND_TEXTS);
    lua_insert(L, -2);
    lua_rawseti(L, -2, frame->depth);
    lua_pop(L, 1);
}

static int method_open(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = unit->expansion->frame;
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    frame->location.line = (uint32_t)luaL_optinteger(L, 3, frame->location.line);
    frame->pinned = lua_isnoneornil(L, 3) || frame->outer->pinned;
    lua_pushvalue(L, 2);
    keep_text(L, frame);
    reader_open(unit, text, size, frame->location.line);
    return 0;
}

// Enters a frame, and pushes the depth that leads back.
static Frame *enter(lua_State *L, FrameKind kind) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushinteger(L, unit->expansion->frame->depth);
    Frame *frame = frame_enter(unit, kind);
    bind_check_running(L, unit);
    return frame;
}

static int method_enter_file(lua_State *L) {
    Source *source = bind_check_pointer(L, 2);
    Frame *frame = enter(L, FRAME_FILE);
    frame->location = (Location){.source = source, .line = 1};
    frame->pinned = false;
    reader_open(bind_check_unit(L, 1), source->text, source->size, 1);
    return 1;
}

static const char *const FRAME_KINDS[] = {
    [FRAME_FILE] = "file",     [FRAME_MACRO] = "macro", [FRAME_REPEAT] = "repetition",
    [FRAME_SCRIPT] = "script", [FRAME_TEXT] = "text",   NULL};

static int method_enter(lua_State *L) {
    enter(L, (FrameKind)luaL_checkoption(L, 2, NULL, FRAME_KINDS));
    return 1;
}

static int method_enter_repetition(lua_State *L) {
    uint64_t rounds = (uint64_t)luaL_checkinteger(L, 2);
    unit_charge(bind_check_unit(L, 1), rounds);
    enter(L, FRAME_REPEAT);
    return 1;
}

static int method_charge(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    return bind_push_outcome(L, unit, unit_charge(unit, (uint64_t)luaL_checkinteger(L, 2)));
}

static int method_begin_round(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = unit->expansion->frame;
    frame->round++;
    frame->notes = NULL;
    size_t size;
    const char *value = luaL_optlstring(L, 3, "", &size);
    if (lua_islightuserdata(L, 2))
        macro_bind_round(unit, lua_touserdata(L, 2), value, size);
    return 0;
}

static int method_skip_rest(lua_State *L) {
    Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    frame->next = frame->end;
    frame->conditionals = frame->outer ? frame->outer->conditionals : 0;
    return 0;
}

static int method_frame_kind(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    lua_Integer wanted = luaL_optinteger(L, 2, frame->depth);
    while (frame->depth > wanted && frame->outer)
        frame = frame->outer;
    lua_pushstring(L, FRAME_KINDS[frame->kind]);
    return 1;
}

static int method_leave(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer depth = luaL_optinteger(L, 2, (lua_Integer)unit->expansion->frame->depth - 1);
    while (unit->expansion->frame->depth > depth && unit->expansion->frame->outer)
        frame_leave(unit);
    return 0;
}

static int method_depth(lua_State *L) {
    lua_pushinteger(L, bind_check_unit(L, 1)->expansion->frame->depth);
    return 1;
}

static void push_argument(lua_State *L, const Frame *frame, unsigned index) {
    Argument argument = frame_arguments(frame)[index];
    lua_pushlstring(L, frame->arguments + argument.offset, argument.length);
}

static int method_arguments(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    const char *only = luaL_optstring(L, 2, NULL);
    lua_newtable(L);
    for (; frame; frame = frame->kind == FRAME_REPEAT ? frame->outer : NULL) {
        const Signature *signature = frame->signature;
        if (!signature)
            continue;
        for (unsigned i = only ? signature_find(signature, only, strlen(only)) : 0; i < signature->count; i++) {
            push_argument(L, frame, i);
            lua_setfield(L, -2, signature->parameters[i].name->text);
            if (only)
                break;
        }
    }
    return 1;
}

static int method_where(lua_State *L) {
    const Location *location = &bind_check_unit(L, 1)->expansion->frame->location;
    lua_pushinteger(L, location->line);
    lua_pushstring(L, location->source ? location->source->path : NULL);
    lua_pushlightuserdata(L, location->source);
    return 3;
}

static int method_return_to(lua_State *L) {
    reader_return_to(bind_check_unit(L, 1), (uint32_t)luaL_checkinteger(L, 2));
    return 0;
}

// The table of handlers is a list. A text macro has its body there, which its calls in progress take over.
static int method_define(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Name *name = bind_check_name(L, unit, 2);
    lua_settop(L, 5);
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    int handler = name->handler ? name->handler : (int)lua_rawlen(L, -1) + 1;
    for (const Frame *frame = unit->expansion->frame; name->signature && frame; frame = frame->outer) {
        if (frame->signature == name->signature) {
            lua_rawgeti(L, -1, handler);
            keep_text(L, frame);
        }
    }
    if (lua_isnil(L, 3))
        lua_pushboolean(L, false);
    else
        lua_pushvalue(L, 3);
    lua_rawseti(L, -2, handler);
    name->handler = lua_isnil(L, 3) ? 0 : handler;
    name->signature = lua_touserdata(L, 4);
    name->is_macro = lua_toboolean(L, 5);
    name->assigns = false;
    name->data_size = name->directive = 0;
    return 0;
}

static int method_mark_structural(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
        lua_Integer role = lua_tointeger(L, -1);
        luaL_argcheck(L, role > BLOCK_NONE && role <= BLOCK_OTHER, 2, "no such role");
        bind_check_name(L, unit, -2)->structural = (uint8_t)role;
    }
    return 0;
}

static int method_set_dialect(lua_State *L) {
    static const char *const names[] = {
        [DIALECT_PLAIN] = "plain", [DIALECT_ALTERNATE] = "alternate", [DIALECT_LEGACY] = "legacy", NULL};
    bind_check_unit(L, 1)->expansion->dialect = (Dialect)luaL_checkoption(L, 2, NULL, names);
    return 0;
}

static int method_set_macros_off(lua_State *L) {
    bind_check_unit(L, 1)->expansion->macros_off = lua_toboolean(L, 2);
    return 0;
}

static int method_read_signature(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->expansion->frame;
    luaL_argcheck(L, frame->location.text, 1, "there is no current statement");
    Signature *signature = signature_read(unit, &(Scanner){frame->operands, frame->location.text});
    if (!signature)
        return 0;
    lua_pushlightuserdata(L, signature);
    lua_pushstring(L, signature->name->text);
    return 2;
}

static int method_round_signature(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Name *parameter = lua_isnoneornil(L, 3) ? NULL : bind_check_name(L, unit, 3);
    lua_pushlightuserdata(L, signature_of_rounds(unit, bind_check_name(L, unit, 2), parameter));
    return 1;
}

// Against the limit on expansion, defining a macro counts as what it costs in time and memory.
enum { LINES_PER_DEFINITION = 200 };

static int method_set_body(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->expansion->frame;
    Body *body = &((Signature *)bind_check_pointer(L, 2))->body;
    *body =
        (Body){.source = frame->location.source, .line = (uint32_t)luaL_checkinteger(L, 4), .pinned = frame->pinned};
    body->text = luaL_checklstring(L, 3, &body->size);
    body->doubles_backslash = scan_find_pair(body->text, body->text + body->size, "\\\\") != NULL;
    unit_charge(unit, LINES_PER_DEFINITION);
    return 0;
}

static int method_count_script_numbers(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    int step = (int)luaL_checkinteger(L, 3);
    for (lua_Integer i = 1; lua_geti(L, 2, i) != LUA_TNIL; i++, lua_pop(L, 1))
        statement_count_script_number(unit, luaL_checkstring(L, -1), step);
    return 0;
}

const luaL_Reg bind_expansion_methods[] = {
    {"reader", method_reader},
    {"skim", method_skim},
    {"read_block", method_read_block},
    {"cursor", method_cursor},
    {"text", method_text},
    {"open", method_open},
    {"enter_file", method_enter_file},
    {"enter", method_enter},
    {"enter_repetition", method_enter_repetition},
    {"begin_round", method_begin_round},
    {"skip_rest", method_skip_rest},
    {"frame_kind", method_frame_kind},
    {"leave", method_leave},
    {"depth", method_depth},
    {"arguments", method_arguments},
    {"where", method_where},
    {"return_to", method_return_to},
    {"charge", method_charge},
    {"define", method_define},
    {"mark_structural", method_mark_structural},
    {"set_dialect", method_set_dialect},
    {"set_macros_off", method_set_macros_off},
    {"read_signature", method_read_signature},
    {"round_signature", method_round_signature},
    {"set_body", method_set_body},
    {"count_script_numbers", method_count_script_numbers},
    {NULL, NULL},
};
