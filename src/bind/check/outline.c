// The outline of a unit: as much of its object as the checks of kernels read, without making that object.
#include "bind/binary.h"
#include "bind/check/check.h"
#include "bind/fields.h"

enum { UNIT = 1, FILE_TABLE, SECTIONS, SYMBOLS };

static bool is_loaded(const Section *section) {
    return section->flags & (SHF_ALLOC | SHF_EXECINSTR);
}

static bool is_descriptor(const Name *name) {
    return name->length >= 3 && memcmp(name->text + name->length - 3, ".kd", 3) == 0;
}

// Most symbols are constants, or labels within a function.
static bool matters(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_VALUE)
        return symbol->value.expr != NULL;
    return symbol->kind != SYMBOL_LABEL || symbol->external || symbol->traits.type == STT_FUNC ||
           is_descriptor(symbol->name);
}

// Returns its index.
static uint32_t add_symbol(lua_State *L, ElfSymbol symbol) {
    lua_Integer index = (lua_Integer)lua_rawlen(L, SYMBOLS) + 1;
    bind_push_elf_symbol(L, symbol);
    lua_rawseti(L, SYMBOLS, index);
    return (uint32_t)index;
}

static void push_header(lua_State *L, uint32_t type, uint64_t flags) {
    lua_createtable(L, 0, 8);
    set_integer(L, "type", type);
    set_integer(L, "flags", flags);
}

static void add_section(lua_State *L, Section *section) {
    push_header(L, section->type, section->flags);
    set_string(L, "name", section->name);
    set_integer(L, "index", section->index);
    set_integer(L, "address", 0);
    set_integer(L, "size", section->bytes.size);
    set_integer(L, "alignment", section->alignment);
    if (section->type != SHT_NOBITS) {
        lua_pushlightuserdata(L, section);
        lua_setfield(L, -2, "own");
    }
    lua_rawseti(L, SECTIONS, section->index);
}

static bool has_relocated_branch(const Section *section) {
    const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
    for (size_t i = 0; i < section->relocations.size / sizeof *relocations; i++)
        if (relocations[i].type == R_AMDGPU_REL16)
            return true;
    return false;
}

// Their table has the index after that of the section.
static void add_relocations(lua_State *L, const Section *section) {
    const Relocation *relocations = (const Relocation *)(const void *)section->relocations.data;
    push_header(L, SHT_RELA, 0);
    set_integer(L, "info", section->index);
    lua_newtable(L);
    for (size_t i = 0; i < section->relocations.size / sizeof *relocations; i++) {
        const Relocation *each = &relocations[i];
        bind_push_elf_relocation(L, (ViewRelocation){.offset = each->offset,
                                                     .type = each->type,
                                                     .symbol = each->symbol ? each->symbol->index : 0,
                                                     .addend = each->addend,
                                                     .has_addend = true});
        add_to_list(L);
    }
    lua_setfield(L, -2, "relocations");
    lua_rawseti(L, SECTIONS, section->index + 1);
}

int check_outline(lua_State *L) {
    enum { HOLDERS = SYMBOLS + 1, BLANK };
    Unit *unit = bind_check_unit(L, UNIT);
    uint32_t symbol_table = elf_number_sections(unit);
    lua_settop(L, UNIT);
    lua_createtable(L, 0, 1);
    lua_createtable(L, (int)symbol_table, 0);
    lua_newtable(L);
    lua_newtable(L); // the indexes of the sections that have a descriptor
    push_header(L, 0, 0);
    for (uint32_t i = 1; i < symbol_table; i++) {
        lua_pushvalue(L, BLANK);
        lua_rawseti(L, SECTIONS, i);
    }
    for (Section *section = unit->sections.first; section; section = section->next) {
        if (is_loaded(section))
            add_section(L, section);
        if (is_loaded(section) && section->symbol.external)
            section->symbol.index =
                add_symbol(L, (ElfSymbol){.name = "", .type = STT_SECTION, .section = section->index});
    }
    for (Symbol *symbol = unit->symbols.first; symbol; symbol = symbol->next) {
        ElfSymbol elf;
        if (!matters(symbol) || !elf_describe(unit, symbol, &elf) || elf.section == SHN_ABS)
            continue;
        symbol->index = add_symbol(L, elf);
        if (is_descriptor(symbol->name)) {
            lua_pushboolean(L, true);
            lua_rawseti(L, HOLDERS, elf.section);
        }
    }
    for (const Section *section = unit->sections.first; section; section = section->next, lua_pop(L, 1))
        if ((lua_rawgeti(L, HOLDERS, section->index) != LUA_TNIL && section->relocations.size) ||
            has_relocated_branch(section))
            add_relocations(L, section);
    push_header(L, SHT_SYMTAB, 0);
    lua_pushvalue(L, SYMBOLS);
    lua_setfield(L, -2, "symbols");
    lua_rawseti(L, SECTIONS, symbol_table);
    lua_settop(L, SECTIONS);
    lua_setfield(L, FILE_TABLE, "sections");
    return 1;
}

int check_bytes(lua_State *L) {
    const Buffer *bytes = &((const Section *)bind_check_pointer(L, 1))->bytes;
    size_t from = (size_t)luaL_checkinteger(L, 2), to = (size_t)luaL_checkinteger(L, 3);
    luaL_argcheck(L, from <= to && to <= bytes->size, 3, "lies outside the section");
    lua_pushlstring(L, to ? bytes->data + from : "", to - from);
    return 1;
}
