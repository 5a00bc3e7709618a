// The module tideasm.binary: reading ELF files and machine code. src/bind/binary.lua describes it.
#include "bind/binary.h"
#include "bind/fields.h"
#include "syntax/listing.h"

void bind_push_elf_symbol(lua_State *L, ElfSymbol symbol) {
    lua_createtable(L, 0, 8);
    set_string(L, "name", symbol.name);
    set_integer(L, "binding", symbol.binding);
    set_integer(L, "type", symbol.type);
    set_integer(L, "visibility", symbol.visibility);
    set_integer(L, "index", symbol.section);
    set_integer(L, "value", symbol.value);
    set_integer(L, "size", symbol.size);
}

void bind_push_elf_relocation(lua_State *L, ViewRelocation relocation) {
    lua_createtable(L, 0, 4);
    set_integer(L, "offset", relocation.offset);
    set_integer(L, "type", relocation.type);
    set_integer(L, "symbol", relocation.symbol);
    if (relocation.has_addend)
        set_integer(L, "addend", (uint64_t)relocation.addend);
}

static void push_section(lua_State *L, const View *view, uint32_t index) {
    ViewSection section = view_section(view, index);
    lua_newtable(L);
    set_string(L, "name", section.name);
    set_integer(L, "index", index);
    set_integer(L, "type", section.type);
    set_integer(L, "flags", section.flags);
    set_integer(L, "address", section.address);
    set_integer(L, "size", section.size);
    set_integer(L, "alignment", section.alignment);
    set_integer(L, "entry_size", section.entry_size);
    set_integer(L, "link", section.link);
    set_integer(L, "info", section.info);
    if (section.table == VIEW_SYMBOLS) {
        lua_createtable(L, (int)section.count, 0);
        for (size_t i = 1; i < section.count; i++) {
            bind_push_elf_symbol(L, view_symbol(view, &section, i));
            lua_rawseti(L, -2, (lua_Integer)i);
        }
        lua_setfield(L, -2, "symbols");
    } else if (section.table == VIEW_RELOCATIONS) {
        lua_newtable(L);
        for (size_t i = 0; i < section.count; i++) {
            bind_push_elf_relocation(L, view_relocation(&section, i));
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        lua_setfield(L, -2, "relocations");
    } else if (section.bytes) {
        lua_pushlstring(L, (const char *)section.bytes, section.size);
        lua_setfield(L, -2, "bytes");
    }
}

static int binary_read_elf(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    View view;
    if (!view_open(&view, (const uint8_t *)bytes, size)) {
        lua_pushnil(L);
        lua_pushstring(L, view.problem);
        return 2;
    }
    lua_newtable(L);
    set_boolean(L, "is_linked", view.is_linked);
    set_integer(L, "os_abi", view.os_abi);
    set_integer(L, "abi_version", view.abi_version);
    set_integer(L, "flags", view.flags);
    set_string(L, "processor", view.processor ? view.processor->name : NULL);
    lua_newtable(L);
    for (uint32_t i = 1; i < view.section_count; i++) {
        push_section(L, &view, i);
        lua_rawseti(L, -2, i);
    }
    lua_setfield(L, -2, "sections");
    return 1;
}

// Pushes the words that a branch goes, and the offset of the literal; each nil if there is none.
static void push_holes(lua_State *L, const Inst *inst) {
    bool branches = false;
    unsigned literal = 0;
    for (unsigned i = 0; i < inst->operand_count; i++) {
        if (inst->operands[i].kind == OPERAND_REGISTER || inst->operands[i].kind == OPERAND_LIST)
            continue;
        Hole hole = isa_hole(inst, i);
        branches |= hole.kind == HOLE_BRANCH;
        if (hole.kind == HOLE_LITERAL && hole.size)
            literal = hole.offset;
    }
    if (branches)
        lua_pushinteger(L, (int16_t)(inst->code[0] | inst->code[1] << 8));
    else
        lua_pushnil(L);
    if (literal)
        lua_pushinteger(L, literal);
    else
        lua_pushnil(L);
}

static int binary_decode(lua_State *L) {
    Unit *unit = bind_check_unit(L, 1);
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    size_t from = (size_t)luaL_checkinteger(L, 3), to = (size_t)luaL_checkinteger(L, 4);
    luaL_argcheck(L, from <= to && to <= size, 4, "lies outside the bytes");
    Inst inst;
    if (!isa_decode(&unit->target, (const uint8_t *)bytes + from, to - from, &inst)) {
        lua_pushnil(L);
        lua_pushinteger(L, (lua_Integer)isa_length(&unit->target, (const uint8_t *)bytes + from, to - from));
        return 2;
    }
    size_t start = unit->listing.text.size;
    Mode mode = mode_known(BANK_BITS, (unsigned)luaL_optinteger(L, 5, 0));
    listing_decoded(unit, &inst, &mode);
    lua_pushlstring(L, unit->listing.text.data + start, unit->listing.text.size - start - 1);
    unit->listing.text.size = start;
    lua_pushinteger(L, inst.size);
    push_holes(L, &inst);
    lua_pushstring(L, isa_string(isa_rows[inst.form->row].name));
    lua_pushinteger(L, mode.ones & ~mode.zeros & BANK_BITS);
    return 6;
}

int bind_open_binary(lua_State *L) {
    static const luaL_Reg functions[] = {{"read_elf", binary_read_elf},
                                         {"decode", binary_decode},
                                         {"decompress", bind_decompress},
                                         {"md5", bind_md5},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
