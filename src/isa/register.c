#include "isa/register.h"

#include "isa/tables.h"

enum { VECTOR_FILE_SIZE = 256 };

bool isa_special_register(const char *name, size_t length, Register *reg) {
    const OperandWord *word = isa_word(name, length);
    if (!word || word->kind != WORD_SPECIAL)
        return false;
    *reg = register_special(word->index);
    return true;
}

unsigned isa_file_size(const Target *target, RegisterFile file) {
    switch (file) {
    case FILE_SGPR: return target->isa->sgprs;
    case FILE_TTMP: return target->isa->ttmps;
    case FILE_VGPR: return VECTOR_FILE_SIZE;
    case FILE_AGPR: return target_has(target, FEATURE_AGPRS) ? VECTOR_FILE_SIZE : 0;
    default: return 0;
    }
}

const char *register_prefix(RegisterFile file) {
    static const char prefixes[][5] = {[FILE_SGPR] = "s", [FILE_VGPR] = "v", [FILE_AGPR] = "a", [FILE_TTMP] = "ttmp"};
    return prefixes[file];
}

static char *add_text(char *to, const char *text) {
    while (*text)
        *to++ = *text++;
    return to;
}

static char *add_number(char *to, unsigned number) {
    unsigned unit = 1;
    while (number / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *to++ = (char)('0' + number / unit % 10);
    return to;
}

RegisterName register_name(Register reg) {
    RegisterName name;
    char *to = name.text;
    if (reg.file == FILE_SPECIAL) {
        to = add_text(to, isa_string(isa_specials[reg.index].name));
    } else if (reg.count == 1) {
        to = add_number(add_text(to, register_prefix(reg.file)), reg.index);
    } else {
        to = add_number(add_text(add_text(to, register_prefix(reg.file)), "["), reg.index);
        to = add_text(add_number(add_text(to, ":"), reg.index + reg.count - 1u), "]");
    }
    *to = '\0';
    return name;
}
