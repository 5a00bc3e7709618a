// The methods of a unit that enter frames and read their text.
#include "expand/reader.h"
#include "bind/bind.h"
#include "expand/macro.h"

// Lua strings that frames read, by depth, so that they live as long as the frame may.
static void anchor_text(lua_State *L, const Unit *unit, int index) {
    lua_getiuservalue(L, 1, BIND_TEXTS);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, unit->expansion->frame->depth);
}

static size_t check_offset(lua_State *L, int index, const Frame *frame) {
    size_t offset = (size_t)luaL_checkinteger(L, index);
    luaL_argcheck(L, offset <= frame->size, index, "outside the text");
    return offset;
}

// Pushes the operands in hand. Block comments become blanks, so that an index into the string holds for the statement.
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

// `handlers` is the index of their table. A macro's handler gets no operands, but whether it must read its body.
static inline int push_outcome(lua_State *L, Unit *unit, int handlers, Outcome outcome) {
    if (unit->diagnostics.stopped)
        bind_check_running(L, unit);
    if (outcome == OUTCOME_DONE)
        return 0;
    if (outcome == OUTCOME_MACRO) {
        lua_rawgeti(L, handlers, unit->expansion->frame->signature->name->handler);
        lua_pushboolean(L, unit->expansion->frame->needs_reading);
        return 2;
    }
    if (outcome == OUTCOME_INTERPOLATE)
        lua_getfield(L, handlers, "interpolate");
    else if (unit->expansion->frame->callee->handler)
        lua_rawgeti(L, handlers, unit->expansion->frame->callee->handler);
    else
        lua_getfield(L, handlers, "unknown");
    push_operands(L, unit);
    return 2;
}

// A passage is whole lines of the frame's text. It is packed into one integer, which compiled code has as a constant.
enum { PASSAGE_BITS = 21, PASSAGE_MASK = (1 << PASSAGE_BITS) - 1 };

static int unit_passage(lua_State *L) {
    lua_Integer from = luaL_checkinteger(L, 2), to = luaL_checkinteger(L, 3), line = luaL_checkinteger(L, 4);
    if ((from | to | line) & ~PASSAGE_MASK)
        return 0;
    lua_pushinteger(L, (line << PASSAGE_BITS | to) << PASSAGE_BITS | from);
    return 1;
}

// The innermost loop calls the next functions, so they are closures, which need not look up or check their unit.
#define UPVALUE_UNIT lua_upvalueindex(1)
#define UPVALUE_HANDLERS lua_upvalueindex(2)

static inline Unit *select_passage(lua_State *L) {
    Unit *unit = bind_use(L, lua_touserdata(L, UPVALUE_UNIT));
    lua_Unsigned passage = (lua_Unsigned)lua_tointeger(L, 1);
    size_t from = passage & PASSAGE_MASK, to = passage >> PASSAGE_BITS & PASSAGE_MASK;
    luaL_argcheck(L, from <= to && to <= unit->expansion->frame->size, 1, "outside the text");
    reader_select(unit, from, to, (uint32_t)(passage >> 2 * PASSAGE_BITS));
    return unit;
}

static int inner_run(lua_State *L) {
    Unit *unit = select_passage(L);
    return push_outcome(L, unit, UPVALUE_HANDLERS, reader_run(unit));
}

static int inner_proceed(lua_State *L) {
    Unit *unit = bind_use(L, lua_touserdata(L, UPVALUE_UNIT));
    if (lua_isboolean(L, 1))
        frame_leave(unit);
    return push_outcome(L, unit, UPVALUE_HANDLERS, reader_run(unit));
}

static int inner_test(lua_State *L) {
    Unit *unit = select_passage(L);
    lua_pushboolean(L, reader_test(unit));
    if (unit->diagnostics.stopped)
        bind_check_running(L, unit);
    return 1;
}

static int inner_take(lua_State *L) {
    Unit *unit = select_passage(L);
    reader_take(unit);
    bind_check_running(L, unit);
    push_operands(L, unit);
    return 1;
}

static int unit_reader(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"run", inner_run}, {"proceed", inner_proceed}, {"test", inner_test}, {"take", inner_take}, {NULL, NULL}};
    Unit *unit = bind_check_unit(L, 1);
    lua_newtable(L);
    lua_pushlightuserdata(L, unit);
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    lua_pushvalue(L, 1); // keeps the unit alive
    luaL_setfuncs(L, functions, 3);
    return 1;
}

static int unit_resume(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_argcheck(L, unit->expansion->frame->location.text, 1, "no statement is in hand");
    for (lua_Integer i = 1; lua_geti(L, 2, i) != LUA_TNIL; i++, lua_pop(L, 1))
        buffer_add(&unit->expansion->script_numbers, &(uint32_t){(uint32_t)lua_tointeger(L, -1)}, sizeof(uint32_t));
    Scanner s = {unit->expansion->frame->location.text, unit->expansion->frame->location.text};
    Outcome outcome = statement_assemble(unit, &s);
    unit->expansion->script_numbers.size = 0;
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    return push_outcome(L, unit, lua_gettop(L), outcome);
}

static int unit_restate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_argcheck(L, unit->expansion->frame->location.text, 1, "no statement is in hand");
    size_t size;
    const char *operands = luaL_checklstring(L, 2, &size);
    reader_restate(unit, operands, size);
    return 0;
}

static int unit_skim(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const char *closer = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : NULL;
    const char *start =
        closer ? reader_skim_raw(unit, closer) : reader_skim(unit, (unsigned)luaL_optinteger(L, 2, UINT8_MAX));
    bind_check_running(L, unit);
    if (!start)
        return 0;
    lua_pushstring(L, closer ? closer : unit->expansion->frame->callee->text);
    push_operands(L, unit);
    lua_pushinteger(L, start - unit->expansion->frame->text);
    return 3;
}

static int unit_cursor(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    lua_pushinteger(L, frame->next - frame->text);
    lua_pushinteger(L, frame->next_line);
    lua_pushboolean(L, frame->pinned);
    return 3;
}

static int unit_text(lua_State *L) {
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

static int unit_open(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = unit->expansion->frame;
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    if (lua_islightuserdata(L, 3))
        frame->location.source = lua_touserdata(L, 3);
    frame->location.line = (uint32_t)luaL_optinteger(L, 4, frame->location.line);
    frame->pinned = lua_toboolean(L, 5);
    anchor_text(L, unit, 2);
    reader_open(unit, text, size, frame->location.line);
    lua_pushboolean(L, frame->scope && frame->scope->needs_reading);
    return 1;
}

// Enters a frame, and pushes the depth that leads back.
static Frame *enter(lua_State *L, FrameKind kind) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushinteger(L, unit->expansion->frame->depth);
    Frame *frame = frame_enter(unit, kind);
    bind_check_running(L, unit);
    return frame;
}

static int unit_enter_file(lua_State *L) {
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    Source *source = lua_touserdata(L, 2);
    Frame *frame = enter(L, FRAME_FILE);
    frame->location = (Location){.source = source, .line = 1};
    frame->pinned = false;
    reader_open(bind_check_unit(L, 1), source->text, source->size, 1);
    return 1;
}

static int unit_enter_script(lua_State *L) {
    enter(L, FRAME_SCRIPT);
    return 1;
}

static int unit_enter_text(lua_State *L) {
    enter(L, FRAME_TEXT);
    return 1;
}

static int unit_enter_repetition(lua_State *L) {
    lua_Integer rounds = luaL_checkinteger(L, 2);
    bool in_place = lua_toboolean(L, 3);
    Unit *unit = bind_check_unit(L, 1);
    unit_charge(unit, (uint64_t)rounds);
    Frame *frame = enter(L, FRAME_REPEAT);
    if (in_place) {
        const Frame *outer = frame->outer;
        frame->scope = outer->scope;
        frame->pinned = outer->pinned;
        frame->call = outer->call;
        frame->cached_lines = outer->call && rounds > 2 ? cache_lines(unit, outer->call) : outer->cached_lines;
        reader_open(unit, outer->text, outer->size, outer->first_line);
    }
    return 1;
}

static int unit_begin_round(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = unit->expansion->frame;
    frame->round++;
    frame->notes = NULL;
    if (!lua_islightuserdata(L, 2))
        return 0;
    size_t size;
    const char *value = luaL_optlstring(L, 3, "", &size);
    macro_bind_round(unit, lua_touserdata(L, 2), value, size);
    return 0;
}

static int unit_skip_rest(lua_State *L) {
    Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    frame->next = frame->end;
    return 0;
}

static int unit_frame_kind(lua_State *L) {
    static const char *const kinds[] = {[FRAME_FILE] = "file",
                                        [FRAME_MACRO] = "macro",
                                        [FRAME_REPEAT] = "repetition",
                                        [FRAME_SCRIPT] = "script",
                                        [FRAME_TEXT] = "text"};
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    lua_Integer wanted = luaL_optinteger(L, 2, frame->depth);
    while (frame->depth > wanted && frame->outer)
        frame = frame->outer;
    lua_pushstring(L, kinds[frame->kind]);
    return 1;
}

static int unit_leave(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer depth = luaL_optinteger(L, 2, (lua_Integer)unit->expansion->frame->depth - 1);
    while (unit->expansion->frame->depth > depth && unit->expansion->frame->outer)
        frame_leave(unit);
    return 0;
}

static int unit_depth(lua_State *L) {
    lua_pushinteger(L, bind_check_unit(L, 1)->expansion->frame->depth);
    return 1;
}

static void push_argument(lua_State *L, const Frame *frame, unsigned index) {
    Argument argument = frame_arguments(frame)[index];
    lua_pushlstring(L, frame->arguments + argument.offset, argument.length);
}

static int unit_argument(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, frame->signature && index < frame->signature->count, 2, "no such parameter");
    push_argument(L, frame, (unsigned)index);
    return 1;
}

static int unit_arguments(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->expansion->frame;
    const char *only = luaL_optstring(L, 2, NULL);
    lua_newtable(L);
    for (; frame; frame = frame->kind == FRAME_REPEAT ? frame->outer : NULL) {
        const Signature *signature = frame->signature;
        if (!signature)
            continue;
        for (unsigned i = only ? macro_find_parameter(signature, only) : 0; i < signature->count; i++) {
            push_argument(L, frame, i);
            lua_setfield(L, -2, signature->parameters[i].name->text);
            if (only)
                break;
        }
    }
    return 1;
}

const luaL_Reg bind_reader_methods[] = {
    {"reader", unit_reader},
    {"passage", unit_passage},
    {"skip_rest", unit_skip_rest},
    {"frame_kind", unit_frame_kind},
    {"resume", unit_resume},
    {"restate", unit_restate},
    {"skim", unit_skim},
    {"cursor", unit_cursor},
    {"text", unit_text},
    {"open", unit_open},
    {"enter_file", unit_enter_file},
    {"enter_script", unit_enter_script},
    {"enter_text", unit_enter_text},
    {"enter_repetition", unit_enter_repetition},
    {"begin_round", unit_begin_round},
    {"leave", unit_leave},
    {"depth", unit_depth},
    {"argument", unit_argument},
    {"arguments", unit_arguments},
    {NULL, NULL},
};
