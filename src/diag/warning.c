#include "diag/warning.h"

#include <string.h>

static const Warning warnings[] = {
    {"branch-offset", "a branch of gfx10.1 keeps the offset 0x3f, though it is padded", true, false},
    {"hazard", "two instructions stand closer than the hardware allows", false, true},
    {"possible-hazard", "two instructions stand closer than LLVM would put them, though no manual forbids it", false,
     true},
    {"inexact-literal", "an f64 loses its low 32 bits as a literal", true, false},
    {"inline-bf16", "a bf16 operand reads the wrong half of an inline constant", true, false},
    {"invalid-encoding", "-disassemble meets bytes that are no instruction", true, false},
    {"kernel-arguments", "an argument lies outside the kernarg segment, or overlaps another", true, true},
    {"kernel-end", "a path runs off the end of a kernel", true, true},
    {"kernel-entry", "a kernel or its descriptor is misaligned, or the descriptor leads to no code", true, true},
    {"kernel-lds", "a kernel asks for more LDS than a work-group can have", true, true},
    {"kernel-metadata", "the metadata names no descriptor, or disagrees with it", true, true},
    {"kernel-registers", "a kernel uses more registers than its descriptor declares", true, true},
    {"masked-count", "a constant shift, bit position or lane has bits that the hardware ignores", true, false},
    {"missing-wait", "a register is used while an operation on it is outstanding", false, true},
    {"negative-count", ".fill has a negative count or size, and adds nothing", true, false},
    {"preprocessor", "a line for the C preprocessor is read as a comment", true, false},
    {"repeated-counter", "s_waitcnt names a counter twice", true, false},
    {"sign-change", "the hardware extends a literal or an immediate to another value", true, false},
    {"truncated-fill", "a value to fill or pad with loses bits", true, false},
    {"unaligned", "an instruction starts at no multiple of 4 bytes", true, false},
    {"undeclared", "a name is used, and never defined or declared", true, false},
    {"unsigned-dot", "a signed dot product's old name stands for an unsigned one", true, false},
    {"unused-param", "no script reads a value that -D gives", true, false},
    {"user", "the source says .warning", true, false},
    {"wide-shift", "an expression shifts by less than 0 or more than 63", true, false},
};

enum { COUNT = sizeof warnings / sizeof *warnings };
_Static_assert(sizeof warnings / sizeof *warnings <= WARNINGS_MAX, "each warning needs a bit in a set of muted ones");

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
    return levels->is_set[index] ? levels->level[index] : warnings[index].by_default ? WARNING_ON : WARNING_OFF;
}

bool warning_set_level(WarningLevels *levels, const char *name, WarningLevel level) {
    unsigned index = warning_index(name);
    if (index == COUNT)
        return false;
    levels->is_set[index] = true;
    levels->level[index] = level;
    return true;
}
