// The tables that src/bind/binary.lua describes, for those who make them from anything but a file.
#ifndef TIDEASM_BIND_BINARY_H
#define TIDEASM_BIND_BINARY_H

#include "bind/bind.h"
#include "object/image.h"
#include "object/view.h"

void bind_push_elf_symbol(lua_State *L, ElfSymbol symbol);
void bind_push_elf_relocation(lua_State *L, ViewRelocation relocation);

int bind_decompress(lua_State *L);
int bind_md5(lua_State *L);

#endif
