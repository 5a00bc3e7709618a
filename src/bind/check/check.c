// The module tideasm.check.core: making a Code, and telling Lua what is in it.
#include "bind/check/check.h"

#include "bind/fields.h"
#include "check/unreached.h"
#include "isa/field.h"
#include "isa/register.h"
#include "unit/site.h"

static const char CODE_TYPE[] = "tideasm.check.Code";

CheckBox *check_to_code(lua_State *L, int index) {
    CheckBox *box = luaL_checkudata(L, index, CODE_TYPE);
    box->heap.context = L;
    for (int i = 0; i < CHECK_SCRATCH; i++)
        box->scratch[i].size = 0;
    return box;
}

static int code_collect(lua_State *L) {
    CheckBox *box = luaL_checkudata(L, 1, CODE_TYPE);
    code_free(&box->code);
    for (int i = 0; i < CHECK_SCRATCH; i++)
        buffer_free(&box->scratch[i]);
    return 0;
}

static void push_use(lua_State *L, const Use *use) {
    static const char *const files[] = {[FILE_SGPR] = "sgpr",
                                        [FILE_VGPR] = "vgpr",
                                        [FILE_AGPR] = "agpr",
                                        [FILE_TTMP] = "sgpr",
                                        [FILE_SPECIAL] = "special"};
    const Slot *slot = use->slot;
    lua_createtable(L, 0, 8);
    set_string(L, "field", slot && slot->field ? isa_string(isa_fields[slot->field].name) : NULL);
    set_string(L, "file", files[use->reg.file]);
    set_string(L, "name", use->reg.file == FILE_SPECIAL ? isa_string(isa_specials[use->reg.index].name) : NULL);
    set_integer(L, "count", use->reg.count);
    set_boolean(L, "reads", use_role(use) & ROLE_READ);
    set_boolean(L, "writes", use_role(use) & ROLE_WRITE);
    set_boolean(L, "is_implicit", use->is_implicit);
    set_string(L, "half", use->flags & OPERAND_HIGH ? "h" : use->flags & OPERAND_LOW ? "l" : NULL);
}

// What tells a use from another in Lua.
static lua_Integer key_of(const Use *use) {
    uint64_t field = use->slot ? use->slot->field : 0, name = use->reg.file == FILE_SPECIAL ? use->reg.index : 0;
    uint64_t what = ((field << 8 | name) << 4 | use->reg.file) << 12 | use->reg.count;
    return (lua_Integer)(((what << 16 | use->flags) << 4 | use_role(use)) << 1 | use->is_implicit);
}

// Classes share the uses that are alike, and the lists of them. Those so far are in the table at `known`.
static void push_uses(lua_State *L, const CodeClass *code_class, int known) {
    lua_Integer keys[MOST_USES] = {0};
    for (unsigned i = 0; i < code_class->use_count; i++)
        keys[i] = key_of(&code_class->uses[i]);
    lua_pushlstring(L, (const char *)keys, code_class->use_count * sizeof *keys);
    lua_pushvalue(L, -1);
    if (lua_rawget(L, known) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_createtable(L, (int)code_class->use_count, 0);
        for (unsigned i = 0; i < code_class->use_count; i++) {
            if (lua_rawgeti(L, known, keys[i]) == LUA_TNIL) {
                lua_pop(L, 1);
                push_use(L, &code_class->uses[i]);
                lua_pushvalue(L, -1);
                lua_rawseti(L, known, keys[i]);
            }
            lua_rawseti(L, -2, i + 1);
        }
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, known);
    }
    lua_remove(L, -2);
}

static void push_class(lua_State *L, const Code *code, const CodeClass *code_class, int known_uses) {
    const Shape *shape = form_shape(code_class->form);
    lua_createtable(L, 0, 16);
    set_string(L, "name", isa_string(code_class->form->name));
    set_string(L, "row", isa_string(isa_rows[code_class->form->row].name));
    set_string(L, "format", isa_string(isa_format_names[shape->format]));
    Semantics semantics = semantics_of(code->target, code_class->form, code_class->words);
    bind_set_semantics(L, code->target, &semantics);
    if (code_class->overwrites_source)
        set_boolean(L, "overwrites_source", true);
    if (code_class->has_immediate)
        set_integer(L, "immediate", code_class->immediate);
    push_uses(L, code_class, known_uses);
    lua_setfield(L, -2, "uses");
    lua_createtable(L, 0, shape->option_count);
    for (const Option *option = shape_options(shape); option < shape_options(shape) + shape->option_count; option++) {
        if (class_has_modifier(option))
            set_integer(L, isa_keyword_name(&isa_keywords[isa_keyword_starts[option->id]]),
                        field_get(code_class->words, option->field));
    }
    lua_setfield(L, -2, "modifiers");
    const Option *op_sel = shape_option(shape, OPT_OP_SEL);
    if (op_sel)
        set_integer(L, "op_sel_width", isa_fields[op_sel->field].width);
}

static int list_classes(lua_State *L) {
    enum { CODE = 1, KNOWN, KNOWN_USES, CLASSES };
    const Code *code = &check_to_code(L, CODE)->code;
    lua_settop(L, KNOWN);
    if (lua_isnil(L, KNOWN)) {
        lua_newtable(L);
        lua_replace(L, KNOWN);
    }
    luaL_getsubtable(L, KNOWN, "uses");
    lua_createtable(L, (int)code_classes_count(code), 0);
    for (uint32_t i = 0; i < code_classes_count(code); i++, lua_settop(L, CLASSES)) {
        size_t size;
        const char *key = code_class_key(code, i, &size);
        lua_pushlstring(L, key, size);
        lua_pushvalue(L, -1);
        if (lua_rawget(L, KNOWN) == LUA_TNIL) {
            lua_pop(L, 1);
            push_class(L, code, &code_classes(code)[i], KNOWN_USES);
            lua_pushvalue(L, -2);
            lua_pushvalue(L, -2);
            lua_rawset(L, KNOWN);
        }
        lua_rawseti(L, CLASSES, i + 1);
    }
    return 1;
}

static int describe_node(lua_State *L) {
    const Code *code = &check_to_code(L, 1)->code;
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < code_nodes_count(code), 2, "no such node");
    lua_pushinteger(L, code_nodes(code)[index].offset);
    lua_pushinteger(L, code_nodes(code)[index].class_id + 1);
    return 2;
}

static int is_after_getpc(lua_State *L) {
    const Code *code = &check_to_code(L, 1)->code;
    lua_Unsigned index = (lua_Unsigned)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < code_nodes_count(code), 2, "no such node");
    lua_pushboolean(L, code_is_after_getpc(code, (uint32_t)index));
    return 1;
}

static int find_in_mode(lua_State *L) {
    static const char *const names[] = {"lacks_bank", "is_expert", NULL}; // by the bits of NodeMode
    const Code *code = &check_to_code(L, 1)->code;
    int bit = luaL_checkoption(L, 2, NULL, names);
    lua_newtable(L);
    for (uint32_t i = 0; code->modes.size && i < code_nodes_count(code); i++) {
        if (code_nodes(code)[i].mode >> bit & 1) {
            lua_pushboolean(L, true);
            lua_rawseti(L, -2, i + 1);
        }
    }
    return 1;
}

static Register register_numbered(const Target *target, unsigned first, unsigned count) {
    const Isa *isa = target->isa;
    if (first >= CODE_AGPR)
        return (Register){FILE_AGPR, (uint8_t)count, (uint16_t)(first - CODE_AGPR)};
    if (first >= CODE_VGPR)
        return (Register){FILE_VGPR, (uint8_t)count, (uint16_t)(first - CODE_VGPR)};
    if (first - isa->first_ttmp < isa->ttmps)
        return (Register){FILE_TTMP, (uint8_t)count, (uint16_t)(first - isa->first_ttmp)};
    for (unsigned id = 0; first >= isa->sgprs && id < SPECIAL_COUNT; id++) {
        if (isa->special_codes[id] == first && count >= isa_specials[id].least && count <= isa_specials[id].most)
            return register_special(id);
    }
    return (Register){FILE_SGPR, (uint8_t)count, (uint16_t)first};
}

static int name_register(lua_State *L) {
    const Target *target = &check_to_code(L, 1)->target;
    unsigned first = (unsigned)luaL_checkinteger(L, 2), count = (unsigned)luaL_optinteger(L, 3, 1);
    lua_pushstring(L, count ? register_name(register_numbered(target, first, count)).text : "a VGPR");
    return 1;
}

static void push_metatable(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"classes", list_classes},
        {"last_vgprs", check_last_vgprs},
        {"hazards", check_hazards},
        {"sequences", check_sequences},
        {"missing_waits", check_missing_waits},
        {"reach", check_reach},
        {"estimate", check_estimate},
        {"borders", check_borders},
        {"is_after_getpc", is_after_getpc},
        {"node", describe_node},
        {"nodes_with", find_in_mode},
        {"register", name_register},
        {"__gc", code_collect},
        {"__close", code_collect},
        {NULL, NULL},
    };
    bind_push_metatable(L, CODE_TYPE, methods, check_graph_methods);
}

CheckBox *check_push_code(lua_State *L, const Target *target) {
    CheckBox *box = lua_newuserdatauv(L, sizeof *box, 0);
    *box = (CheckBox){.target = *target, .heap = {bind_raise_exhausted, L}};
    push_metatable(L);
    lua_setmetatable(L, -2);
    for (int i = 0; i < CHECK_SCRATCH; i++)
        box->scratch[i].heap = &box->heap;
    code_init(&box->code, &box->target, &box->heap);
    return box;
}

// Reads the tideasm.check.SectionCode on top of the stack.
static void read_part(lua_State *L, Unit *unit, Code *code) {
    int part = lua_gettop(L);
    lua_getfield(L, part, "bytes");
    lua_getfield(L, part, "own_index");
    lua_getfield(L, part, "starts");
    size_t size;
    const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, part + 1, &size);
    const Section *section = site_section(unit, (uint32_t)luaL_optinteger(L, part + 2, 0));
    luaL_checktype(L, part + 3, LUA_TTABLE);
    code_begin(code, size);
    for (lua_Integer i = 1; lua_rawgeti(L, part + 3, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
        if ((lua_Unsigned)lua_tointeger(L, -1) < size)
            code_read(code, bytes, size, (uint32_t)lua_tointeger(L, -1));
    }
    if (!section)
        unreached_read(code, bytes, size);
    for (size_t i = 0; section && i < site_count(section); i++) {
        const Site *site = &site_list(section)[i];
        if (!site->is_instruction)
            continue;
        code_read(code, bytes, size, site->offset);
        Location location = unit->diagnostics.regions.size ? site_location(section, site) : (Location){0};
        LdsMark mark = location.regions ? diagnostics_lds_mark(&unit->diagnostics, &location) : (LdsMark){0};
        if (mark.name && code_node_at(code, site->offset) != NO_NODE)
            code_nodes(code)[code_node_at(code, site->offset)].lds_block = code_lds_block(mark.number);
    }
    lua_settop(L, part);
}

static int read_code(lua_State *L) {
    enum { UNIT = 1, PARTS, CODE, ENDS };
    Unit *unit = bind_check_unit(L, UNIT);
    luaL_checktype(L, PARTS, LUA_TTABLE);
    lua_settop(L, PARTS);
    Code *code = &check_push_code(L, &unit->target)->code;
    lua_newtable(L);
    for (lua_Integer i = 1; lua_rawgeti(L, PARTS, i) == LUA_TTABLE; i++, lua_pop(L, 1)) {
        read_part(L, unit, code);
        lua_pushinteger(L, code_nodes_count(code));
        lua_rawseti(L, ENDS, i);
    }
    code_link(code);
    lua_settop(L, ENDS);
    return 2;
}

static int locate(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    const Section *section = site_section(unit, (uint32_t)luaL_checkinteger(L, 2));
    const Site *site = section ? site_find(section, (uint64_t)luaL_checkinteger(L, 3)) : NULL;
    if (!site)
        return 0;
    Location location = site_location(section, site);
    lua_pushlightuserdata(L, arena_copy(&unit->arena, &location, sizeof location));
    return 1;
}

static int at_line(lua_State *L) {
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    Location location = *(const Location *)lua_touserdata(L, 2);
    location.line = (uint32_t)luaL_optinteger(L, 3, location.line);
    lua_pushlightuserdata(L, arena_copy(&bind_check_unit(L, 1)->arena, &location, sizeof location));
    return 1;
}

static int warn(lua_State *L) {
    enum { UNIT = 1, LOCATION, NAME, MESSAGE, COUNT, CAUSE, NOTE };
    Unit *unit = bind_check_unit(L, UNIT);
    luaL_checktype(L, LOCATION, LUA_TLIGHTUSERDATA);
    const char *name = luaL_checkstring(L, NAME), *message = luaL_checkstring(L, MESSAGE);
    const Location *cause = lua_touserdata(L, CAUSE);
    const char *note = cause ? luaL_checkstring(L, NOTE) : NULL;
    unit->diagnostics.more_sites = (uint64_t)luaL_checkinteger(L, COUNT) - 1;
    site_warn(unit, lua_touserdata(L, LOCATION), name, message, cause, note);
    unit->diagnostics.more_sites = 0;
    return 0;
}

int bind_open_check(lua_State *L) {
    static const luaL_Reg functions[] = {{"read", read_code},
                                         {"outline", check_outline},
                                         {"bytes", check_bytes},
                                         {"bound", check_bound},
                                         {"is_prologue", check_is_prologue},
                                         {"require_timing", check_require_timing},
                                         {"warn", warn},
                                         {"locate", locate},
                                         {"at_line", at_line},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
