// A unit as a Lua value: making it, giving it sources, and taking its output.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "bind/bind.h"
#include "bind/fields.h"
#include "bind/script/script.h"
#include "object/object.h"
#include "syntax/addresses.h"
#include "syntax/disassemble.h"
#include "syntax/label.h"
#include "syntax/listing.h"

// The start of the userdata of a unit, and all of that of one of its parts.
typedef struct Handle {
    const struct Handle *self; // tells it from any other userdata, faster than a metatable would
    struct Box *box;
} Handle;

// What a method holds while the heap may unwind lives here, where the collector finds it.
typedef struct Box {
    Handle handle;
    Unit unit;
    Expansion expansion;
    Object object;
    int descriptor;
    bool is_freed;
} Box;

static Box *to_box(lua_State *L, int index) {
    const Handle *handle = lua_touserdata(L, index);
    size_t size = lua_rawlen(L, index);
    if (!handle || (size != sizeof(Handle) && size != sizeof(Box)) || handle->self != handle) {
        luaL_typeerror(L, index, "tideasm.Unit");
        __builtin_unreachable();
    }
    return handle->box;
}

Unit *bind_check_unit(lua_State *L, int index) {
    Box *box = to_box(L, index);
    luaL_argexpected(L, !box->is_freed, index, "tideasm.Unit");
    return bind_use(L, &box->unit);
}

static void close_descriptor(Box *box) {
    if (box->descriptor >= 0)
        close(box->descriptor);
    box->descriptor = -1;
}

static int unit_collect(lua_State *L) {
    Box *box = to_box(L, 1);
    if (box->is_freed)
        return 0;
    box->is_freed = true;
    close_descriptor(box);
    elf_free(&box->object);
    expansion_free(&box->expansion);
    unit_free(&box->unit);
    return 0;
}

static int unit_set_attribute(lua_State *L) {
    Target *target = &bind_check_unit(L, 1)->target;
    const char *name = luaL_checkstring(L, 2);
    lua_pushboolean(L, target_set(target, name, lua_toboolean(L, 3)));
    lua_pushboolean(L, target_has_named(target, name));
    return 2;
}

static int sources_add(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *path = luaL_checkstring(L, 2), *text = luaL_checklstring(L, 3, &size);
    lua_pushlightuserdata(L, source_add(&unit->sources, path, text, size));
    return 1;
}

static int sources_read(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    Box *box = to_box(L, 1);
    const char *path = luaL_optstring(L, 2, NULL);
    close_descriptor(box);
    box->descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    Source *source = box->descriptor < 0 ? NULL : source_read(&unit->sources, path ? path : "<stdin>", box->descriptor);
    int cause = errno;
    close_descriptor(box);
    if (source) {
        lua_pushlightuserdata(L, source);
        return 1;
    }
    lua_pushnil(L);
    if (cause == EFBIG)
        lua_pushfstring(L, "it passes the limit of %d GiB", LIMIT_SOURCE_SIZE >> 30);
    else
        lua_pushstring(L, strerror(cause));
    lua_pushboolean(L, cause == ENOENT || cause == ENOTDIR);
    return 3;
}

static int sources_text(lua_State *L) {
    const Source *source = bind_check_pointer(L, 2);
    lua_pushlstring(L, source->text, source->size);
    return 1;
}

static int unit_finish_method(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    label_finish(unit);
    unit_finish(unit);
    elf_check_section_count(unit);
    return 0;
}

static int unit_disassemble(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    disassemble_bytes(bind_check_unit(L, 1), (const uint8_t *)bytes, size);
    return 0;
}

static int unit_disassemble_source(lua_State *L) {
    disassemble_source(bind_check_unit(L, 1), bind_check_pointer(L, 2));
    return 0;
}

static OsAbi check_system(lua_State *L, int index) {
    static const char *const systems[] = {"none", "amdhsa", "amdpal", "mesa3d", NULL};
    static const OsAbi abis[] = {OSABI_NONE, OSABI_HSA, OSABI_PAL, OSABI_MESA};
    return abis[luaL_checkoption(L, index, NULL, systems)];
}

enum { ASM, BIN, OBJ, HSACO, NO_OUTPUT };
static const char *const filetypes[] = {
    [ASM] = "asm", [BIN] = "bin", [OBJ] = "obj", [HSACO] = "hsaco", [NO_OUTPUT] = "null", NULL};

static LinkOptions link_options(lua_State *L, int index) {
    return (LinkOptions){lua_toboolean(L, index), (unsigned)luaL_optinteger(L, index + 1, 0)};
}

static int unit_prepare(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    int type = luaL_checkoption(L, 2, NULL, filetypes);
    if (!unit->diagnostics.errors && type != ASM && unit->sections.loose_branch)
        unit_error_at(unit, unit->sections.loose_branch, "the label of this branch is never defined");
    if (!unit->diagnostics.errors && type == BIN)
        raw_check(unit);
    if (!unit->diagnostics.errors && type == HSACO) {
        Object *object = &to_box(L, 1)->object;
        elf_free(object);
        link_unit(object, unit, check_system(L, 3), link_options(L, 4));
    }
    lua_pushboolean(L, !unit->diagnostics.errors);
    return 1;
}

static int unit_link(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    LinkFile *files = arena_allocate(&unit->arena, count * sizeof *files);
    for (LinkFile *file = files; file < files + count; file++, lua_pop(L, 1)) {
        lua_rawgeti(L, 2, file - files + 1);
        file->name = string_field(L, -1, "name", NULL);
        file->bytes.data = string_field(L, -1, "bytes", &file->bytes.size);
        file->sites.data = string_field(L, -1, "sites", &file->sites.size);
        file->is_lazy = flag_field(L, -1, "is_lazy");
    }
    unit->diagnostics.finished = true;
    ElfHeader header;
    const Processor *processor = link_files(&to_box(L, 1)->object, unit, files, count, link_options(L, 3), &header);
    if (!processor)
        return 0;
    lua_createtable(L, 0, 4);
    set_string(L, "processor", processor->name);
    set_integer(L, "os_abi", header.os);
    set_integer(L, "abi_version", header.abi_version);
    set_integer(L, "flags", header.flags);
    return 1;
}

static int unit_relocation_sites(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    unit->scratch.size = 0;
    elf_relocation_sites(unit, &unit->scratch);
    lua_pushlstring(L, unit->scratch.data, unit->scratch.size);
    return 1;
}

// The output of the file type at index 2, for the system at `system`. It lasts until the unit is next used.
static const Piece *check_output(lua_State *L, int system, Piece *single, size_t *count) {
    Unit *unit = bind_check_unit(L, 1);
    int type = luaL_checkoption(L, 2, NULL, filetypes);
    if (type == ASM)
        addresses_write(unit);
    if (type == ASM || type == BIN) {
        const Buffer *bytes = type == ASM ? &unit->listing.text : &unit->sections.first->bytes;
        *single = (Piece){bytes->data, bytes->size};
        *count = 1;
        return single;
    }
    Object *object = &to_box(L, 1)->object;
    if (type == OBJ) {
        elf_free(object);
        elf_build(object, unit, check_system(L, system));
    }
    luaL_argcheck(L, object->size, 2, "the unit is not linked");
    *count = object->pieces.size / sizeof(Piece);
    return (const Piece *)(const void *)object->pieces.data;
}

static int unit_write(lua_State *L) {
    Piece single;
    size_t count;
    const Piece *pieces = check_output(L, 4, &single, &count);
    return luaL_fileresult(L, file_write(luaL_optstring(L, 3, NULL), pieces, count), NULL);
}

static int unit_output(lua_State *L) {
    Piece single;
    size_t count, size = 0;
    const Piece *pieces = check_output(L, 3, &single, &count);
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    luaL_Buffer bytes;
    luaL_buffinitsize(L, &bytes, size);
    for (size_t i = 0; i < count; i++)
        luaL_addlstring(&bytes, (const char *)pieces[i].data, pieces[i].size);
    luaL_pushresult(&bytes);
    return 1;
}

static const luaL_Reg sources_methods[] = {
    {"add", sources_add}, {"read", sources_read}, {"text", sources_text}, {NULL, NULL}};

static const struct {
    const char *name;
    const luaL_Reg *methods;
} parts[] = {
    {"sources", sources_methods},          {"diagnostics", bind_diagnostics_methods},
    {"expansion", bind_expansion_methods}, {"statement", bind_statement_methods},
    {"symbols", bind_symbols_methods},     {"sections", bind_sections_methods},
    {"listing", bind_listing_methods},     {"trial", bind_trial_methods},
};

enum { PART_COUNT = sizeof parts / sizeof *parts };

static const luaL_Reg unit_methods[] = {
    {"set_attribute", unit_set_attribute},
    {"finish", unit_finish_method},
    {"disassemble", unit_disassemble},
    {"disassemble_source", unit_disassemble_source},
    {"prepare", unit_prepare},
    {"link", unit_link},
    {"relocation_sites", unit_relocation_sites},
    {"write", unit_write},
    {"output", unit_output},
    {"error", bind_error},
    {"warning", bind_warning},
    {"free", unit_collect},
    {NULL, NULL},
};

// The upvalues of core.new: the metatable of each part, and then the one behind a unit's table of parts.
static void push_metatables(lua_State *L) {
    for (int i = 0; i <= PART_COUNT; i++) {
        lua_createtable(L, 0, 1);
        lua_newtable(L);
        luaL_setfuncs(L, i < PART_COUNT ? parts[i].methods : unit_methods, 0);
        if (i == PART_COUNT)
            luaL_setfuncs(L, bind_target_methods, 0);
        lua_setfield(L, -2, "__index");
    }
}

static Box *push_box(lua_State *L) {
    Box *box = lua_newuserdatauv(L, sizeof *box, 0);
    int unit = lua_gettop(L);
    *box = (Box){.handle = {&box->handle, box}, .descriptor = -1};
    lua_createtable(L, 0, 2);
    lua_pushcfunction(L, unit_collect);
    lua_setfield(L, -2, "__gc");
    lua_createtable(L, 0, PART_COUNT);
    lua_pushvalue(L, lua_upvalueindex(PART_COUNT + 1));
    lua_setmetatable(L, -2);
    for (int i = 0; i < PART_COUNT; i++) {
        Handle *handle = lua_newuserdatauv(L, sizeof *handle, BIND_TEXTS);
        *handle = (Handle){handle, box};
        lua_pushvalue(L, unit);
        lua_setiuservalue(L, -2, BIND_OWNER);
        lua_pushvalue(L, lua_upvalueindex(i + 1));
        lua_setmetatable(L, -2);
        lua_setfield(L, -2, parts[i].name);
    }
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, unit);
    return box;
}

static int core_new(lua_State *L) {
    enum { NONE, TEXT, ENCODINGS };
    static const char *const listings[] = {[NONE] = "none", [TEXT] = "text", [ENCODINGS] = "encodings", NULL};
    Target target;
    if (!target_init(&target, luaL_checkstring(L, 1)))
        return 0;
    int listing = luaL_checkoption(L, 2, "none", listings);
    bool no_warnings = lua_toboolean(L, 3), annotates = lua_toboolean(L, 4);
    Box *box = push_box(L);
    Unit *unit = &box->unit;
    unit->target = target;
    unit->heap = (Heap){bind_raise_exhausted, L};
    expansion_init(&box->expansion, unit, script_explain);
    unit->expansion->locate_script = script_locate;
    unit->listing = (Listing){.lister = listing == NONE ? NULL : &listing_lister,
                              .shows_encodings = listing == ENCODINGS,
                              .annotates = annotates};
    unit->diagnostics.no_warnings = no_warnings;
    unit_init(unit);
    return 1;
}

void bind_push_unit_constructor(lua_State *L) {
    push_metatables(L);
    lua_pushcclosure(L, core_new, PART_COUNT + 1);
}
