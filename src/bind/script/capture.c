// `capture` and `emit`. While a capture is open, the unit hands it every instruction and label, from calls or text.
#include "bind/fields.h"
#include "bind/script/value.h"
#include "unit/pending.h"
#include "unit/virtual.h"

// The unit's open captures are a stack of tables with these items, whose top is SCRIPT_STATE.capture.
enum { STREAM = 1, THREAD, OUTER, SERIAL };

// Pushes the innermost open capture, or nil. An error that ends a coroutine closes nothing, so its status tells.
static bool push_open_capture(lua_State *L) {
    while (lua_getfield(L, SCRIPT_STATE, "capture") != LUA_TNIL) {
        lua_rawgeti(L, -1, THREAD);
        lua_State *thread = lua_tothread(L, -1);
        lua_pop(L, 1);
        if (thread && lua_status(thread) == LUA_OK)
            return true;
        lua_rawgeti(L, -1, OUTER);
        lua_setfield(L, SCRIPT_STATE, "capture");
        lua_pop(L, 1);
    }
    script_unit(L)->collect = NULL;
    return false;
}

static int close_capture(lua_State *L) {
    lua_pushboolean(L, false);
    lua_rawseti(L, 1, THREAD);
    push_open_capture(L);
    return 0;
}

// collect(inst, label), with light userdata: whether a capture is open.
static int collect(lua_State *L) {
    Unit *unit = script_unit(L);
    const Inst *inst = lua_touserdata(L, 1);
    Symbol *label = lua_touserdata(L, 2);
    if (!push_open_capture(L))
        return 0;
    lua_rawgeti(L, 3, SERIAL);
    lua_Integer serial = lua_tointeger(L, -1);
    if (label) {
        Pending *pending = pending_label(unit, label);
        if (pending->capture == serial) {
            pending_refuse_repeat(unit, label);
            label = NULL;
        }
        pending->capture = serial;
        if (!pending->first_capture)
            pending->first_capture = serial;
    }
    if (inst || label) {
        lua_rawgeti(L, 3, STREAM);
        if (inst)
            script_push_inst(L, inst, (ScriptOrigin){script_present_origin(unit), serial});
        else
            script_push_label(L, label);
        add_to_list(L);
    }
    lua_pushboolean(L, true);
    return 1;
}

// The unit calls this from any binding, so it finds its way to a closure with a script's upvalues.
static bool call_collect(Unit *unit, const Inst *inst, Symbol *label) {
    lua_State *L = unit->heap.context;
    bind_reserve_stack(L, 4);
    lua_getfield(L, LUA_REGISTRYINDEX, SCRIPT_COLLECTORS);
    lua_rawgetp(L, -1, unit);
    lua_pushlightuserdata(L, (void *)inst);
    lua_pushlightuserdata(L, label);
    lua_call(L, 2, 1);
    bool is_open = lua_toboolean(L, -1);
    lua_pop(L, 2);
    return is_open;
}

static const luaL_Reg capture_methods[] = {{"__close", close_capture}, {NULL, NULL}};
static const ScriptClass capture_class = {"capture", capture_methods};

void script_open_capture(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, SERIAL, 0);
    int capture = lua_gettop(L);
    lua_pushvalue(L, capture - 1);
    lua_rawseti(L, capture, STREAM);
    lua_pushthread(L);
    lua_rawseti(L, capture, THREAD);
    push_open_capture(L);
    lua_rawseti(L, capture, OUTER);
    lua_pushinteger(L, ++script_unit(L)->captures);
    lua_rawseti(L, capture, SERIAL);
    script_set_class(L, &capture_class);

    lua_pushvalue(L, capture);
    lua_setfield(L, SCRIPT_STATE, "capture");
    script_unit(L)->collect = call_collect;
}

int script_capture(lua_State *L) {
    if (!lua_isfunction(L, 1))
        return luaL_error(L, "capture takes a function, not %s", script_describe(L, 1));
    int arguments = lua_gettop(L) - 1;
    script_open_capture(L);
    lua_pushnil(L);
    lua_rotate(L, 1, CAPTURE_TRACE);
    // Closing, unlike a protected call, leaves an error its stack to be reported with.
    lua_toclose(L, 2);
    lua_call(L, arguments, 0);
    lua_pushvalue(L, 1);
    return 1;
}

// open_capture(): the stream, and the capture for close_capture.
static int open_capture(lua_State *L) {
    script_open_capture(L);
    // It outlasts the coroutine that opens it.
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_rawseti(L, -2, THREAD);
    return 2;
}

enum { MOST_ALIASES = 16 }; // between an operand and its labels, which also ends a cycle

// Once a label has two copies, an instruction that was captured with it and is emitted without it could mean either.
static bool check_whole(Unit *unit, Pending *pending) {
    if (!pending->is_parted || !pending->is_renewed)
        return true;
    pending->is_renewed = false; // one error is enough
    return unit_error(unit, whole,
                      "a label is emitted twice, and apart from an instruction that refers to it; "
                      "keep the two in one list");
}

// The tree with each label's stand-in, also behind the symbols that were assigned from labels. What has none is shared.
static const Expr *renew(Unit *unit, const Expr *expr, int64_t capture, unsigned aliases) {
    if (!expr)
        return NULL;
    if (expr->op == OP_SYMBOL && expr->symbol->kind == SYMBOL_VALUE && expr->symbol->value.expr) {
        if (aliases == MOST_ALIASES)
            unit_stop(unit, "'%s' lies behind %d other symbols, which is too many to emit", expr->symbol->name->text,
                      MOST_ALIASES);
        const Expr *meaning = expr->symbol->value.expr;
        const Expr *renewed = unit->diagnostics.stopped ? meaning : renew(unit, meaning, capture, aliases + 1);
        return renewed == meaning ? expr : renewed;
    }
    if (expr->op == OP_SYMBOL) {
        Pending *pending = expr->symbol->pending;
        if (pending && !pending->stand_in && (capture == pending->capture || capture == pending->first_capture)) {
            pending->is_parted = true;
            check_whole(unit, pending);
        }
        Symbol *symbol = pending && pending->stand_in ? pending->stand_in : expr->symbol;
        pending_note_use(unit, symbol);
        return symbol_reference(unit, symbol).expr;
    }
    const Expr *left = renew(unit, expr->left.expr, capture, aliases),
               *right = renew(unit, expr->right.expr, capture, aliases);
    if (left == expr->left.expr && right == expr->right.expr)
        return expr;
    Expr *copy = arena_allocate(&unit->arena, sizeof *copy);
    *copy = *expr;
    copy->left.expr = left;
    copy->right.expr = right;
    return copy;
}

// A label stands for itself the first time, so that code outside the stream can reach it.
static bool choose_stand_in(Unit *unit, Symbol *label) {
    Pending *pending = pending_label(unit, label);
    if (pending->stand_in)
        return pending_refuse_repeat(unit, label);
    bool is_taken = label->kind != SYMBOL_UNDEFINED || (pending->is_emitted && unit_is_capturing(unit));
    pending->stand_in = is_taken ? symbol_temporary(unit) : label;
    pending->is_renewed |= is_taken;
    pending->is_emitted = true;
    return check_whole(unit, pending);
}

// What goes wrong with it later is reported where it was made.
static void emit_inst(Unit *unit, Inst *inst, const ScriptOrigin *origin, const char *comment) {
    Origin outer = unit->origin;
    unit->origin = origin->made;
    unit->diagnostics.revisited = &origin->made.location;
    for (unsigned i = 0; inst->symbolic && i < inst->operand_count; i++) {
        if (inst->operands[i].kind == OPERAND_SYMBOLIC)
            inst->operands[i].expr = renew(unit, inst->operands[i].expr, origin->capture, 0);
    }
    for (unsigned i = 0; inst->symbolic && i < inst->modifier_count; i++)
        inst->modifiers[i].expr = renew(unit, inst->modifiers[i].expr, origin->capture, 0);
    unit->listing.comment = comment;
    unit_emit_encoded(unit, inst);
    unit->listing.comment = NULL;
    unit->diagnostics.revisited = NULL;
    unit->origin = outer;
}

lua_Integer script_check_stream(lua_State *L, const char *taker) {
    if (!lua_istable(L, 1))
        luaL_error(L, "%s takes a list of captured instructions and labels, not %s", taker, script_describe(L, 1));
    lua_Integer length = (lua_Integer)lua_rawlen(L, 1);
    for (lua_Integer i = 1; i <= length; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 1, i);
        if (!script_peek_inst(L, -1) && !script_to_label(L, -1))
            luaL_error(L, "a stream holds captured instructions and labels, but item %I is %s", i,
                       script_describe(L, -1));
    }
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        if (lua_isinteger(L, -2) && lua_tointeger(L, -2) > length)
            luaL_error(L, "item %I of the stream is nil, and others follow it; use table.remove", length + 1);
    }
    return length;
}

static Symbol *label_at(lua_State *L, lua_Integer position) {
    lua_rawgeti(L, 1, position);
    Symbol *label = script_to_label(L, -1);
    lua_pop(L, 1);
    return label;
}

// NULL unless it is a string, which the list keeps alive.
static const char *string_at(lua_State *L, int list, lua_Integer position) {
    const char *text = lua_rawgeti(L, list, position) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return text;
}

// Replaces a stream that is on its way to a section by what the function of `on_emit` makes of it. Returns its length.
static lua_Integer offer(lua_State *L) {
    lua_Integer length = script_check_stream(L, "emit");
    if (unit_is_capturing(script_unit(L)) || lua_getfield(L, SCRIPT_STATE, "on_emit") == LUA_TNIL)
        return length;
    bool is_unfinished = false;
    for (lua_Integer i = length; i > 0 && !is_unfinished; i--, lua_pop(L, 1)) {
        Inst inst;
        Register *found[MOST_INST_REGISTERS];
        lua_rawgeti(L, 1, i);
        const ScriptOrigin *origin = script_to_inst(L, -1, &inst);
        is_unfinished = origin && (origin->made.mark || inst_virtuals(&inst, found));
    }
    if (!is_unfinished)
        return length;
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    lua_replace(L, 1);
    return script_check_stream(L, "emit");
}

static int on_emit(lua_State *L) {
    lua_setfield(L, SCRIPT_STATE, "on_emit");
    return 0;
}

// open_stream(): the list that the innermost open capture adds to, or nothing.
static int open_stream(lua_State *L) {
    return push_open_capture(L) && lua_rawgeti(L, -1, STREAM);
}

// emit(stream, comments?)
static int emit(lua_State *L) {
    Unit *unit = script_unit(L);
    bool has_comments = lua_istable(L, 2);
    lua_Integer length = offer(L);
    bool good = true, has_labels = false;
    for (lua_Integer i = 1; good && i <= length; i++) {
        Symbol *label = label_at(L, i);
        has_labels |= label != NULL;
        good = !label || choose_stand_in(unit, label);
    }
    for (lua_Integer i = 1; good && i <= length && !unit->diagnostics.stopped; i++, lua_pop(L, 1)) {
        Inst inst;
        const char *comment = has_comments ? string_at(L, 2, i) : NULL;
        lua_rawgeti(L, 1, i);
        const ScriptOrigin *origin = script_to_inst(L, -1, &inst);
        if (origin)
            emit_inst(unit, &inst, origin, comment);
        else
            symbol_place(unit, whole, script_to_label(L, -1)->pending->stand_in);
    }
    for (lua_Integer i = 1; has_labels && i <= length; i++) {
        const Symbol *label = label_at(L, i);
        if (label && label->pending)
            label->pending->stand_in = NULL;
    }
    bind_check_running(L, unit);
    return 0;
}

const luaL_Reg script_capture_functions[] = {
    {"capture", script_capture}, {"open_capture", open_capture}, {"close_capture", close_capture}, {"emit", emit},
    {"collect", collect},        {"on_emit", on_emit},           {"open_stream", open_stream},     {NULL, NULL}};
