// unit.diagnostics: reporting errors and warnings, and handing them back.
#include "bind/bind.h"
#include "bind/fields.h"

// Of a longer chain of expansions, only the innermost and the outermost are shown.
enum { INNER_NOTES = 8, OUTER_NOTES = 2 };

int bind_error(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Frame *frame = unit->expansion->frame;
    Span span = {0};
    if (frame->location.text && lua_isinteger(L, 3)) {
        uint32_t operands = (uint32_t)(frame->operands - frame->location.text);
        span = (Span){operands + (uint32_t)lua_tointeger(L, 3) - 1, operands + (uint32_t)luaL_checkinteger(L, 4)};
    }
    unit_error(unit, span, "%s", luaL_checkstring(L, 2));
    return 0;
}

int bind_warning(lua_State *L) {
    unit_warning(bind_check_unit(L, 1), luaL_checkstring(L, 2), (Span){0}, "%s", luaL_checkstring(L, 3));
    return 0;
}

static int method_error_at(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Source *source = source_find(&unit->sources, luaL_checkstring(L, 2));
    uint32_t line = (uint32_t)luaL_checkinteger(L, 3);
    const char *message = luaL_checkstring(L, 4);
    Location location = lua_islightuserdata(L, 5) ? *(const Location *)lua_touserdata(L, 5) : location_keep(unit);
    // A function may blame one of its callers, and then the calls within that one are beside the point.
    const Location *blamed = &location;
    for (unsigned i = 0;
         i < unit->expansion->frame->call_count && blamed->notes && (blamed->source != source || blamed->line != line);
         i++)
        blamed = &blamed->notes->location;
    if (blamed->source == source && blamed->line == line)
        location = *blamed;
    else if (source)
        location = (Location){.source = source, .line = line, .notes = location.notes};
    unit_error_at(unit, &location, "%s", message);
    return 0;
}

static bool is_on(const Unit *unit, const char *name) {
    return diagnostics_level(&unit->diagnostics, name) != WARNING_OFF;
}

static int method_set_warning(lua_State *L) {
    static const char *const levels[] = {[WARNING_OFF] = "off", [WARNING_ON] = "on", [WARNING_FATAL] = "fatal", NULL};
    Unit *unit = bind_check_unit(L, 1);
    const char *name = luaL_checkstring(L, 2);
    unsigned index = warning_index(name);
    if (!warning_at(index))
        return 0;
    WarningLevel before = unit->diagnostics.levels[index];
    unit->diagnostics.levels[index] = (WarningLevel)luaL_checkoption(L, 3, NULL, levels);
    unit->sections.keeps_sites |= lua_toboolean(L, 4) && is_on(unit, name) && warning_at(index)->is_checked;
    lua_pushstring(L, levels[before]);
    return 1;
}

static unsigned check_bit(lua_State *L, int index) {
    lua_Unsigned bit = (lua_Unsigned)luaL_checkinteger(L, index);
    luaL_argcheck(L, bit < 8 * sizeof(Muting), index, "no such bit");
    return (unsigned)bit;
}

// The bits that are the keys of the table at `index`.
static Muting check_muting(lua_State *L, int index) {
    Muting muting = {{0}};
    luaL_checktype(L, index, LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        unsigned bit = check_bit(L, -2);
        muting.words[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return muting;
}

static int method_mute(lua_State *L) {
    Muting muting = check_muting(L, 2);
    diagnostics_mute(&bind_check_unit(L, 1)->diagnostics, &muting);
    return 0;
}

static int method_disable(lua_State *L) {
    bind_check_unit(L, 1)->diagnostics.disabled = check_muting(L, 2);
    return 0;
}

static int method_is_muted(lua_State *L) {
    const Location *location = lua_touserdata(L, 3);
    uint32_t regions = location ? location->regions : 0;
    lua_pushboolean(L, diagnostics_is_muted(&bind_check_unit(L, 1)->diagnostics, regions, check_bit(L, 2)));
    lua_pushinteger(L, regions);
    return 2;
}

static int method_has_muted(lua_State *L) {
    const Diagnostics *d = &bind_check_unit(L, 1)->diagnostics;
    lua_pushboolean(L, memcmp(&d->disabled, &(Muting){{0}}, sizeof(Muting)) != 0);
    lua_pushboolean(L, d->regions.size != 0);
    return 2;
}

static int method_mark_lds(lua_State *L) {
    LdsMark mark = {(uint32_t)luaL_checkinteger(L, 2), luaL_optstring(L, 3, NULL)};
    diagnostics_mark_lds(&bind_check_unit(L, 1)->diagnostics, mark);
    return 0;
}

static int method_is_warning_on(lua_State *L) {
    lua_pushboolean(L, is_on(bind_check_unit(L, 1), luaL_checkstring(L, 2)));
    return 1;
}

static int method_is_checked(lua_State *L) {
    const Unit *unit = bind_check_unit(L, 1);
    bool is_checked = false;
    for (unsigned i = 0; warning_at(i) && !is_checked; i++)
        is_checked = warning_at(i)->is_checked && is_on(unit, warning_at(i)->name);
    lua_pushboolean(L, is_checked);
    lua_pushboolean(L, unit->sections.keeps_sites);
    return 2;
}

static int method_stopped(lua_State *L) {
    lua_pushboolean(L, bind_check_unit(L, 1)->diagnostics.stopped);
    return 1;
}

static int method_failed(lua_State *L) {
    lua_pushboolean(L, bind_check_unit(L, 1)->diagnostics.errors != 0);
    return 1;
}

static void push_remark(lua_State *L, const char *severity, const char *message, const Location *location, Span span) {
    lua_createtable(L, 0, 10);
    set_string(L, "severity", severity);
    set_string(L, "message", message);
    if (!location->source)
        return;
    if (!location->line && !location->source->size) { // an object that is being linked
        set_string(L, "address", location->source->path);
        return;
    }
    Excerpt excerpt = location_excerpt(location, span);
    set_string(L, "path", source_origin(location->source, &excerpt.line));
    set_integer(L, "line", excerpt.line);
    set_integer(L, "column", excerpt.span.from + 1);
    set_integer(L, "width", excerpt.span.to - excerpt.span.from);
    set_string(L, "statement", excerpt.matches ? NULL : location->text);
    if (excerpt.text) {
        lua_pushlstring(L, excerpt.text, excerpt.length);
        lua_setfield(L, -2, "text");
    }
}

static void push_diagnostic(lua_State *L, const char *severity, const char *message, const Location *location,
                            Span span) {
    push_remark(L, severity, message, location, span);
    int skipped = -INNER_NOTES - OUTER_NOTES, i = 0;
    for (const Note *note = location->notes; note; note = note->location.notes)
        skipped++;
    char summary[64];
    lua_newtable(L);
    for (const Note *note = location->notes; note; note = note->location.notes, i++) {
        bool is_summary = skipped > 1 && i == INNER_NOTES;
        if (is_summary)
            (void)snprintf(summary, sizeof summary, "in %d more expansions, from here outwards", skipped);
        else if (i > INNER_NOTES && i < INNER_NOTES + skipped)
            continue;
        push_remark(L, "note", is_summary ? summary : note->text, &note->location, (Span){0});
        add_to_list(L);
    }
    lua_setfield(L, -2, "notes");
}

static int method_get(lua_State *L) {
    const Unit *unit = bind_check_unit(L, 1);
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) - 1;
    if (index >= unit->diagnostics.list.size / sizeof(Diagnostic))
        return 0;
    const Diagnostic *diagnostic = (const Diagnostic *)(const void *)unit->diagnostics.list.data + index;
    const char *message = diagnostic->message;
    if (diagnostic->repeats)
        message = lua_pushfstring(L, "%s (%I times)", message, (lua_Integer)diagnostic->repeats + 1);
    push_diagnostic(L, diagnostic->is_error ? "error" : "warning", message, &diagnostic->location, diagnostic->span);
    set_string(L, "name", diagnostic->warning);
    set_integer(L, "count", (lua_Integer)diagnostic->repeats + 1);
    return 1;
}

static int method_describe(lua_State *L) {
    const Location *location = lua_islightuserdata(L, 2) ? lua_touserdata(L, 2) : &(Location){0};
    push_diagnostic(L, luaL_checkstring(L, 3), luaL_checkstring(L, 4), location, (Span){0});
    return 1;
}

static int method_keep_location(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Location location = location_keep(unit);
    lua_pushlightuserdata(L, arena_copy(&unit->arena, &location, sizeof location));
    return 1;
}

static int method_revisit(lua_State *L) {
    bind_check_unit(L, 1)->diagnostics.revisited = lua_touserdata(L, 2);
    return 0;
}

const luaL_Reg bind_diagnostics_methods[] = {
    {"error_at", method_error_at},
    {"set_warning", method_set_warning},
    {"mute", method_mute},
    {"mark_lds", method_mark_lds},
    {"disable", method_disable},
    {"is_muted", method_is_muted},
    {"has_muted", method_has_muted},
    {"describe", method_describe},
    {"is_warning_on", method_is_warning_on},
    {"is_checked", method_is_checked},
    {"stopped", method_stopped},
    {"failed", method_failed},
    {"get", method_get},
    {"keep_location", method_keep_location},
    {"revisit", method_revisit},
    {NULL, NULL},
};
