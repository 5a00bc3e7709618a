// The methods of a unit that enter frames and read their text.
#include "bind/bind.h"
#include "syntax/macro.h"
#include "syntax/reader.h"

// Lua strings that frames read, by depth, so that they live as long as the frame may.
static void anchor_text(lua_State *L, const Unit *unit, int index) {
    lua_getiuservalue(L, 1, BIND_TEXTS);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, unit->frame->depth);
}

static size_t check_offset(lua_State *L, int index, const Frame *frame) {
    size_t offset = (size_t)luaL_checkinteger(L, index);
    luaL_argcheck(L, offset <= frame->size, index, "outside the text");
    return offset;
}

// Pushes the operands in hand. Block comments become blanks, so that an index into the string holds for the statement.
static void push_operands(lua_State *L, Unit *unit) {
    const char *start = unit->frame->operands, *end = scan_statement_end(start);
    Buffer *out = &unit->scratch;
    out->size = 0;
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

static int push_outcome(lua_State *L, Unit *unit, Outcome outcome) {
    bind_check_running(L, unit);
    if (outcome == OUTCOME_DONE)
        return 0;
    lua_getiuservalue(L, 1, BIND_HANDLERS);
    if (outcome == OUTCOME_MACRO) {
        lua_rawgeti(L, -1, unit->frame->signature->name->handler);
        return 1;
    }
    if (outcome == OUTCOME_INTERPOLATE)
        lua_getfield(L, -1, "interpolate");
    else if (unit->frame->callee->handler)
        lua_rawgeti(L, -1, unit->frame->callee->handler);
    else
        lua_getfield(L, -1, "unknown");
    push_operands(L, unit);
    return 2;
}

static int unit_run(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    if (lua_isinteger(L, 2))
        reader_select(unit, check_offset(L, 2, unit->frame), check_offset(L, 3, unit->frame),
                      (uint32_t)lua_tointeger(L, 4));
    return push_outcome(L, unit, reader_run(unit));
}

static int unit_resume(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_argcheck(L, unit->frame->place.text, 1, "no statement is in hand");
    for (int i = 2; i <= lua_gettop(L); i++)
        buffer_add(&unit->script_numbers, &(uint32_t){(uint32_t)lua_tointeger(L, i)}, sizeof(uint32_t));
    Scanner s = {unit->frame->place.text, unit->frame->place.text};
    Outcome outcome = statement_assemble(unit, &s);
    unit->script_numbers.size = 0;
    return push_outcome(L, unit, outcome);
}

static int unit_restate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_argcheck(L, unit->frame->place.text, 1, "no statement is in hand");
    size_t size;
    const char *operands = luaL_checklstring(L, 2, &size);
    reader_restate(unit, operands, size);
    return 0;
}

static Frame *take(lua_State *L, Unit *unit) {
    Frame *frame = unit->frame;
    reader_select(unit, check_offset(L, 2, frame), frame->size, (uint32_t)lua_tointeger(L, 3));
    reader_take(unit);
    bind_check_running(L, unit);
    return frame;
}

static int unit_take(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    if (!scan_interpolation(take(L, unit)->operands))
        return 0;
    push_operands(L, unit);
    return 1;
}

static int unit_test(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = take(L, unit);
    Scanner s = {frame->operands, frame->place.text};
    int64_t number;
    lua_pushboolean(L, statement_number(unit, &s, &number) && number);
    return 1;
}

static int unit_skim(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const char *closer = luaL_optstring(L, 2, NULL);
    const char *start = closer ? reader_skim_raw(unit, closer) : reader_skim(unit);
    bind_check_running(L, unit);
    if (!start)
        return 0;
    lua_pushstring(L, closer ? closer : unit->frame->callee->text);
    push_operands(L, unit);
    lua_pushinteger(L, start - unit->frame->text);
    return 3;
}

static int unit_cursor(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->frame;
    lua_pushinteger(L, frame->next - frame->text);
    lua_pushinteger(L, frame->next_line);
    lua_pushboolean(L, frame->pinned);
    return 3;
}

static int unit_text(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->frame;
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
    Frame *frame = unit->frame;
    size_t size;
    const char *text = luaL_checklstring(L, 2, &size);
    if (lua_islightuserdata(L, 3))
        frame->place.source = lua_touserdata(L, 3);
    frame->place.line = (uint32_t)luaL_optinteger(L, 4, frame->place.line);
    frame->pinned = lua_toboolean(L, 5);
    anchor_text(L, unit, 2);
    reader_open(unit, text, size, frame->place.line);
    lua_pushboolean(L, frame->scope && memchr(frame->scope->values.data, '$', frame->scope->values.size));
    return 1;
}

// Enters a frame, and pushes the depth that leads back.
static Frame *enter(lua_State *L, FrameKind kind) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushinteger(L, unit->frame->depth);
    Frame *frame = frame_enter(unit, kind);
    bind_check_running(L, unit);
    return frame;
}

static int unit_enter_file(lua_State *L) {
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    Source *source = lua_touserdata(L, 2);
    Frame *frame = enter(L, FRAME_FILE);
    frame->place = (Place){.source = source, .line = 1};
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
    frame_charge(unit, (uint64_t)rounds);
    Frame *frame = enter(L, FRAME_REPEAT);
    if (in_place) {
        const Frame *outer = frame->outer;
        frame->scope = outer->scope;
        frame->pinned = outer->pinned;
        reader_open(unit, outer->text, outer->size, outer->first_line);
    }
    return 1;
}

static int unit_begin_round(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Frame *frame = unit->frame;
    frame->round++;
    frame->kept = NULL;
    if (!lua_islightuserdata(L, 2))
        return 0;
    size_t size;
    const char *value = luaL_checklstring(L, 3, &size);
    frame->arguments.size = frame->values.size = 0;
    buffer_add(&frame->arguments, &(Argument){0, (uint32_t)size}, sizeof(Argument));
    buffer_add(&frame->values, value, size);
    frame->signature = lua_touserdata(L, 2);
    frame->scope = frame;
    frame->serial = unit->macro_calls;
    return 0;
}

static int unit_leave(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_Integer depth = luaL_optinteger(L, 2, (lua_Integer)unit->frame->depth - 1);
    while (unit->frame->depth > depth && unit->frame->outer)
        frame_leave(unit);
    return 0;
}

static int unit_depth(lua_State *L) {
    lua_pushinteger(L, bind_check_unit(L, 1)->frame->depth);
    return 1;
}

static void push_argument(lua_State *L, const Frame *frame, unsigned index) {
    Argument argument = frame_arguments(frame)[index];
    lua_pushlstring(L, frame->values.data + argument.offset, argument.length);
}

static int unit_argument(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->frame;
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, frame->signature && index < frame->signature->count, 2, "no such parameter");
    push_argument(L, frame, (unsigned)index);
    return 1;
}

static int unit_arguments(lua_State *L) {
    const Frame *frame = bind_check_unit(L, 1)->frame;
    lua_newtable(L);
    for (; frame; frame = frame->kind == FRAME_REPEAT ? frame->outer : NULL) {
        for (unsigned i = 0; frame->signature && i < frame->signature->count; i++) {
            push_argument(L, frame, i);
            lua_setfield(L, -2, frame->signature->parameters[i].name->text);
        }
    }
    return 1;
}

const luaL_Reg bind_reader_methods[] = {
    {"run", unit_run},
    {"resume", unit_resume},
    {"restate", unit_restate},
    {"take", unit_take},
    {"test", unit_test},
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
