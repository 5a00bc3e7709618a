// The module "tideasm.object.elf": the numbers of base/elf.h that Lua uses, by the same names.
#include "bind/bind.h"
#include "bind/fields.h"
#include "object/object.h"

#define N(name)                                                                                                        \
    { #name, name }

static const struct {
    char name[24];
    uint32_t value;
} numbers[] = {
    // clang-format off
    N(SHT_NULL), N(SHT_PROGBITS), N(SHT_SYMTAB), N(SHT_STRTAB), N(SHT_RELA), N(SHT_HASH), N(SHT_DYNAMIC), N(SHT_NOTE),
    N(SHT_NOBITS), N(SHT_REL), N(SHT_DYNSYM), N(SHT_INIT_ARRAY), N(SHT_FINI_ARRAY), N(SHT_PREINIT_ARRAY), N(SHT_GROUP),
    N(SHT_LLVM_ADDRSIG), N(SHT_GNU_HASH),
    N(GRP_COMDAT),
    N(SHF_WRITE), N(SHF_ALLOC), N(SHF_EXECINSTR), N(SHF_MERGE), N(SHF_STRINGS), N(SHF_LINK_ORDER), N(SHF_GROUP),
    N(SHF_TLS), N(SHF_GNU_RETAIN), N(SHF_EXCLUDE),
    N(SHN_AMDGPU_LDS), N(SHN_ABS), N(SHN_COMMON),
    N(STB_LOCAL), N(STB_WEAK), N(STB_GNU_UNIQUE),
    N(STV_DEFAULT), N(STV_PROTECTED),
    N(STT_NOTYPE), N(STT_OBJECT), N(STT_FUNC), N(STT_SECTION), N(STT_FILE), N(STT_TLS), N(STT_GNU_IFUNC),
    N(OSABI_HSA), N(OSABI_PAL), N(OSABI_MESA),
    N(R_AMDGPU_NONE), N(R_AMDGPU_ABS32_LO), N(R_AMDGPU_ABS32_HI), N(R_AMDGPU_ABS64), N(R_AMDGPU_REL32),
    N(R_AMDGPU_REL64), N(R_AMDGPU_ABS32), N(R_AMDGPU_GOTPCREL), N(R_AMDGPU_GOTPCREL32_LO), N(R_AMDGPU_GOTPCREL32_HI),
    N(R_AMDGPU_REL32_LO), N(R_AMDGPU_REL32_HI), N(R_AMDGPU_RELATIVE64), N(R_AMDGPU_REL16),
    // clang-format on
};

int bind_open_elf(lua_State *L) {
    lua_createtable(L, 0, sizeof numbers / sizeof *numbers);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        set_integer(L, numbers[i].name, numbers[i].value);
    return 1;
}
