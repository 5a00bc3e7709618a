#include "unit/warning.h"

#include <string.h>

static const Warning warnings[] = {
    {"bank-conflict", true, "the halves of a VOPD3 pair read VGPRs of one bank"},
    {"f32-literal", true, "a floating literal for a scalar f16 operand gets the bits of an f32"},
    {"inexact-literal", true, "an f64 loses its low 32 bits as a literal"},
    {"invalid-encoding", true, "-disassemble meets bytes that are no instruction"},
    {"local-got", true, "@gotpcrel is asked of a local label, whose entry a linker makes for its section"},
    {"lost-literal", true, "lit() stands where the encoding has no word for a literal"},
    {"negative-count", true, ".fill has a negative count or size, and adds nothing"},
    {"preprocessor", true, "a line for the C preprocessor is read as a comment"},
    {"repeated-counter", true, "s_waitcnt names a counter twice"},
    {"sign-change", true, "the hardware extends a literal or an immediate to another value"},
    {"truncated-fill", true, "a value to fill or pad with loses bits"},
    {"undeclared", true, "a name is used, and never defined or declared"},
    {"user", true, "the source says .warning"},
};

enum { COUNT = sizeof warnings / sizeof *warnings };
_Static_assert(sizeof warnings / sizeof *warnings <= WARNINGS_MAX, "each warning needs a bit in WarningLevels");

const Warning *warning_at(unsigned index) {
    return index < COUNT ? &warnings[index] : NULL;
}

static unsigned index_of(const char *name) {
    unsigned index = 0;
    while (index < COUNT && (warnings[index].name[0] != name[0] || strcmp(warnings[index].name, name) != 0))
        index++;
    return index;
}

WarningLevel warning_level(const WarningLevels *levels, const char *name) {
    unsigned index = index_of(name);
    if (index == COUNT)
        return WARNING_ON;
    if (warnings[index].by_default == (levels->toggled >> index & 1))
        return WARNING_OFF;
    return levels->fatal >> index & 1 ? WARNING_FATAL : WARNING_ON;
}

static void set_bit(uint64_t *bits, unsigned index, bool on) {
    *bits = (*bits & ~(UINT64_C(1) << index)) | (uint64_t)on << index;
}

bool warning_set_level(WarningLevels *levels, const char *name, WarningLevel level) {
    unsigned index = index_of(name);
    if (index == COUNT)
        return false;
    set_bit(&levels->toggled, index, (level != WARNING_OFF) != warnings[index].by_default);
    set_bit(&levels->fatal, index, level == WARNING_FATAL);
    return true;
}
