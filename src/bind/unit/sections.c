// unit.sections: sections, and the data in them.
#include "bind/bind.h"
#include "bind/fields.h"
#include "unit/fixup.h"
#include "unit/gap.h"
#include "unit/line_table.h"
#include "unit/lines.h"
#include "unit/site.h"
#include "unit/subsection.h"

static Symbol *symbol_field(lua_State *L, Unit *unit, int table, const char *key) {
    Symbol *symbol = lua_getfield(L, table, key) == LUA_TNIL ? NULL : symbol_named(unit, bind_check_name(L, unit, -1));
    lua_pop(L, 1);
    return symbol;
}

static int method_get(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 3, LUA_TTABLE);
    SectionKey key = {bind_check_name(L, unit, 2), symbol_field(L, unit, 3, "group"),
                      symbol_field(L, unit, 3, "linked"), integer_field(L, 3, "unique", -1) + 1, 0};
    Section *section = section_find(unit, key);
    bool is_new = !section;
    if (is_new) {
        section = section_add(unit, key, (uint32_t)integer_field(L, 3, "type", 1), integer_field(L, 3, "flags", 0));
        section->entry_size = integer_field(L, 3, "entry_size", 0);
        section->comdat = flag_field(L, 3, "comdat");
    }
    uint64_t alignment = integer_field(L, 3, "alignment", 1);
    if (section->alignment < alignment)
        section->alignment = alignment;
    lua_pushlightuserdata(L, section);
    lua_pushboolean(L, is_new);
    return 2;
}

static int method_subsection(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushlightuserdata(L, subsection_get(unit, bind_check_pointer(L, 2), (uint32_t)luaL_checkinteger(L, 3)));
    return 1;
}

static int method_switch(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushlightuserdata(L, unit->sections.current);
    section_switch(unit, bind_check_pointer(L, 2));
    return 1;
}

static int method_position(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    lua_pushinteger(L, (lua_Integer)unit->sections.current->bytes.size);
    lua_pushlightuserdata(L, unit->sections.current);
    lua_pushinteger(L, gaps_count(unit, unit->sections.current));
    return 3;
}

static int method_close_gaps(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    subsections_join(unit);
    bind_check_running(L, unit);
    gaps_close(unit);
    return 0;
}

static int method_moved(lua_State *L) {
    Section *part = bind_check_pointer(L, 2);
    const Section *section = section_whole(part);
    lua_Integer offset = luaL_checkinteger(L, 3) + part->start, most = gaps_before(section, (uint64_t)offset);
    lua_Integer gaps = lua_isnoneornil(L, 4) ? most : luaL_checkinteger(L, 4) + part->first_gap;
    luaL_argcheck(L, gaps >= 0 && gaps <= most, 4, "not a count of gaps before that offset");
    lua_pushinteger(L, offset + gaps_shift(section, (uint32_t)gaps));
    return 1;
}

static int method_add_org_gap(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Sum target;
    bool is_gap = (unit->sections.current->whole || gaps_count(unit, unit->sections.current)) &&
                  value_resolve(unit, (Span){0}, bind_check_value(L, 2), &target);
    if (is_gap)
        gap_add(unit, &(Gap){.kind = GAP_ORG,
                             .base = target.plus ? target.plus->gaps : 0,
                             .is_absolute = !target.plus,
                             .added = luaL_checkinteger(L, 3),
                             .padding = {.pattern = (uint8_t)luaL_checkinteger(L, 4), .size = 1}});
    lua_pushboolean(L, is_gap);
    return 1;
}

static int method_describe(lua_State *L) {
    const Section *section = bind_check_pointer(L, 2);
    lua_createtable(L, 0, 6);
    set_integer(L, "type", section->type);
    set_integer(L, "flags", section->flags);
    set_integer(L, "entry_size", section->entry_size);
    set_integer(L, "size", section->bytes.size);
    if (section->key.group) {
        set_string(L, "group", section->key.group->name->text);
        set_boolean(L, "comdat", section->comdat);
    }
    return 1;
}

static unsigned check_size(lua_State *L, int index) {
    lua_Integer size = luaL_checkinteger(L, index);
    luaL_argcheck(L, size >= 0 && size <= 8, index, "not the size of a value");
    return (unsigned)size;
}

static int method_emit_bytes(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    return bind_push_outcome(L, unit, section_emit(unit, bytes, size));
}

static int method_emit_value(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unsigned size = check_size(L, 3);
    luaL_argcheck(L, size && !(size & (size - 1)), 3, "not 1, 2, 4 or 8");
    return bind_push_outcome(L, unit, unit_emit_data(unit, (Span){0}, bind_check_value(L, 2), size));
}

static int method_fill(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    uint64_t count = (uint64_t)luaL_checkinteger(L, 2), pattern = (uint64_t)luaL_checkinteger(L, 3);
    return bind_push_outcome(L, unit, section_fill(unit, count, pattern, check_size(L, 4)));
}

static int method_align(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    uint64_t alignment = (uint64_t)luaL_checkinteger(L, 2);
    luaL_argcheck(L, alignment && !(alignment & (alignment - 1)), 2, "not a power of two");
    Padding padding = {.most = (uint64_t)luaL_optinteger(L, 5, 0)};
    if (!lua_isnoneornil(L, 3)) {
        padding.pattern = (uint64_t)luaL_checkinteger(L, 3);
        padding.size = check_size(L, 4);
    }
    return bind_push_outcome(L, unit, section_align(unit, alignment, padding));
}

static int method_patch(lua_State *L) {
    Section *section = section_whole(bind_check_pointer(L, 2));
    size_t offset = (size_t)luaL_checkinteger(L, 3), size;
    const char *bytes = luaL_checklstring(L, 4, &size);
    luaL_argcheck(L, offset < section->bytes.size && size <= section->bytes.size - offset, 3, "outside the section");
    memcpy(section->bytes.data + offset, bytes, size);
    return 0;
}

static int method_add_relocation(lua_State *L) {
    Spelled spelled = {bind_check_value(L, 2), bind_check_value(L, 3), (uint32_t)luaL_checkinteger(L, 4),
                       check_size(L, 5)};
    Unit *unit = bind_check_unit(L, 1);
    fixup_add(unit, &(Fixup){.spelled = arena_copy(&unit->arena, &spelled, sizeof spelled)});
    return 0;
}

static int method_emit_file(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Source *source = bind_check_pointer(L, 2);
    uint64_t size = source->skipped + source->size;
    uint64_t skip = (uint64_t)luaL_checkinteger(L, 3), count = (uint64_t)luaL_checkinteger(L, 4);
    if (skip <= size)
        section_emit(unit, source->text - source->skipped + skip, count < size - skip ? count : size - skip);
    bind_check_running(L, unit);
    lua_pushinteger(L, (lua_Integer)size);
    return 1;
}

static int method_add_site(lua_State *L) {
    site_add(bind_check_unit(L, 1), false);
    return 0;
}

static int method_keep_sites(lua_State *L) {
    bind_check_unit(L, 1)->sections.keeps_sites = true;
    return 0;
}

static int method_keep_lines(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unit->sections.keeps_lines = true;
    unit->sections.lines.heap = unit->sections.labels.heap = &unit->heap;
    return 0;
}

static int method_add_kept_rows(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const LineRow *kept = (const LineRow *)(const void *)unit->sections.lines.data;
    const char *last_path = NULL;
    DwarfRow row = {.flags = ROW_IS_STMT};
    for (size_t i = 0; i < unit->sections.lines.size / sizeof *kept; i++) {
        row.line = kept[i].line;
        const char *path = kept[i].source ? source_origin(kept[i].source, &row.line) : NULL;
        if (!i || path != last_path) {
            lua_pushvalue(L, 2);
            lua_pushstring(L, last_path = path);
            lua_call(L, 1, 1);
            row.file = (uint32_t)lua_tointeger(L, -1);
            lua_pop(L, 1);
        }
        // The table advances by words, so an instruction between two would shift all later rows.
        row.offset = gaps_moved(kept[i].section, kept[i].offset) & ~3u;
        line_table_add(unit, kept[i].section, &row);
    }
    lua_newtable(L);
    lua_Integer count = 0;
    for (Section *section = unit->sections.first; section; section = section->next) {
        if (section->has_instructions && section_is_code(section)) {
            lua_pushlightuserdata(L, section);
            lua_rawseti(L, -2, ++count);
        }
    }
    return 1;
}

static int method_kept_label(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= unit->sections.labels.size / sizeof(LineLabel))
        return 0;
    LineLabel label = ((const LineLabel *)(const void *)unit->sections.labels.data)[index];
    const char *path = label.source ? source_origin(label.source, &label.line) : NULL;
    lua_pushstring(L, label.symbol->name->text);
    bind_push_value(L, section_address(unit, label.symbol->section, label.symbol->value.number));
    lua_pushinteger(L, label.line);
    lua_pushstring(L, path);
    return 4;
}

static int method_add_line_file(lua_State *L) {
    line_table_add_file(bind_check_unit(L, 1), (uint64_t)luaL_checkinteger(L, 2));
    return 0;
}

static int method_settle_rows(lua_State *L) {
    line_table_settle(bind_check_unit(L, 1));
    return 0;
}

static int method_emit_rows(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    line_table_emit(unit);
    bind_check_running(L, unit);
    return 0;
}

const luaL_Reg bind_sections_methods[] = {
    {"get", method_get},
    {"subsection", method_subsection},
    {"switch", method_switch},
    {"position", method_position},
    {"close_gaps", method_close_gaps},
    {"moved", method_moved},
    {"add_org_gap", method_add_org_gap},
    {"describe", method_describe},
    {"emit_bytes", method_emit_bytes},
    {"emit_value", method_emit_value},
    {"fill", method_fill},
    {"align", method_align},
    {"patch", method_patch},
    {"add_relocation", method_add_relocation},
    {"emit_file", method_emit_file},
    {"add_site", method_add_site},
    {"keep_sites", method_keep_sites},
    {"keep_lines", method_keep_lines},
    {"add_kept_rows", method_add_kept_rows},
    {"kept_label", method_kept_label},
    {"add_line_file", method_add_line_file},
    {"settle_rows", method_settle_rows},
    {"emit_rows", method_emit_rows},
    {NULL, NULL},
};
