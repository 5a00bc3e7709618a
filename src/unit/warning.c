#include "unit/warning.h"

#include <string.h>

static const Warning warnings[] = {
    {"bank-conflict", true, "the halves of a VOPD3 pair read VGPRs of one bank", false},
    {"f32-literal", true, "a floating literal for a scalar f16 operand gets the bits of an f32", false},
    {"hazard", false, "two instructions stand closer than the hardware allows", true},
    {"possible-hazard", false, "two instructions stand closer than LLVM would put them, though no manual forbids it",
     true},
    {"inexact-literal", true, "an f64 loses its low 32 bits as a literal", false},
    {"inline-bf16", false, "a bf16 operand reads the wrong half of an inline constant", false},
    {"invalid-encoding", true, "-disassemble meets bytes that are no instruction", false},
    {"kernel-arguments", false, "an argument lies outside the kernarg segment, or overlaps another", true},
    {"kernel-end", false, "a path runs off the end of a kernel", true},
    {"kernel-entry", false, "a kernel or its descriptor is misaligned, or the descriptor leads to no code", true},
    {"kernel-lds", false, "a kernel asks for more LDS than a work-group can have", true},
    {"kernel-metadata", false, "the metadata names no descriptor, or disagrees with it", true},
    {"kernel-registers", false, "a kernel uses more registers than its descriptor declares", true},
    {"local-got", true, "@gotpcrel is asked of a local label, whose entry a linker makes for its section", false},
    {"lost-literal", true, "lit() stands where the encoding has no word for a literal", false},
    {"masked-count", false, "a constant shift, bit position or lane has bits that the hardware ignores", false},
    {"missing-wait", false, "a register is used while an operation on it is outstanding", true},
    {"negative-count", true, ".fill has a negative count or size, and adds nothing", false},
    {"preprocessor", true, "a line for the C preprocessor is read as a comment", false},
    {"repeated-counter", true, "s_waitcnt names a counter twice", false},
    {"sign-change", true, "the hardware extends a literal or an immediate to another value", false},
    {"truncated-fill", true, "a value to fill or pad with loses bits", false},
    {"unaligned", false, "an instruction starts at no multiple of 4 bytes", false},
    {"undeclared", true, "a name is used, and never defined or declared", false},
    {"unsigned-dot", false, "a signed dot product's old name stands for an unsigned one", false},
    {"user", true, "the source says .warning", false},
    {"wide-shift", false, "an expression shifts by less than 0 or more than 63", false},
};

enum { COUNT = sizeof warnings / sizeof *warnings };
_Static_assert(sizeof warnings / sizeof *warnings <= WARNINGS_MAX, "each warning needs a bit in WarningLevels");

const Warning *warning_at(unsigned index) {
    return index < COUNT ? &warnings[index] : NULL;
}

unsigned warning_index(const char *name) {
    unsigned index = 0;
    while (index < COUNT && (warnings[index].name[0] != name[0] || strcmp(warnings[index].name, name) != 0))
        index++;
    return index;
}

WarningLevel warning_level(const WarningLevels *levels, const char *name) {
    unsigned index = warning_index(name);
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
    unsigned index = warning_index(name);
    if (index == COUNT)
        return false;
    set_bit(&levels->toggled, index, (level != WARNING_OFF) != warnings[index].by_default);
    set_bit(&levels->fatal, index, level == WARNING_FATAL);
    return true;
}
