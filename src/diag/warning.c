#include "diag/warning.h"

#include <string.h>

static const Warning warnings[] = {
    {"branch-offset", "a branch of gfx10.1 keeps the offset 0x3f, though it is padded", GROUP_DEFAULT, false},
    {"hazard", "two instructions stand closer than the hardware allows", GROUP_ALL, true},
    {"inexact-literal", "an f64 loses its low 32 bits as a literal", GROUP_DEFAULT, false},
    {"inline-bf16", "a bf16 operand reads the wrong half of an inline constant", GROUP_DEFAULT, false},
    {"invalid-encoding", "-disassemble meets bytes that are no instruction", GROUP_DEFAULT, false},
    {"kernel-arguments", "an argument lies outside the kernarg segment, or overlaps another", GROUP_DEFAULT, true},
    {"kernel-end", "a path runs off the end of a kernel", GROUP_DEFAULT, true},
    {"kernel-entry", "a kernel or its descriptor is misaligned, or the descriptor leads to no code", GROUP_DEFAULT,
     true},
    {"kernel-lds", "a kernel asks for more LDS than a workgroup can have", GROUP_DEFAULT, true},
    {"kernel-metadata", "the metadata names no descriptor, or disagrees with it", GROUP_DEFAULT, true},
    {"kernel-prefetch", "a descriptor has instructions prefetched from past the code", GROUP_DEFAULT, true},
    {"kernel-preload", "a kernel preloads arguments, and lacks the prologue that is then skipped", GROUP_DEFAULT, true},
    {"kernel-registers", "a kernel uses more registers than its descriptor declares", GROUP_DEFAULT, true},
    {"kernel-user-sgprs", "a wave32 starts with fewer SGPRs than the hardware needs", GROUP_ALL, true},
    {"masked-count", "a constant shift, bit position or lane has bits that the hardware ignores", GROUP_DEFAULT, false},
    {"missing-wait", "a register is used while an operation on it is outstanding", GROUP_ALL, true},
    {"negative-count", ".fill has a negative count or size, and adds nothing", GROUP_DEFAULT, false},
    {"packed-constant", "an inline float reaches only the low half of a packed f32", GROUP_DEFAULT, false},
    {"possible-hazard", "two instructions stand closer than LLVM's caution would put them", GROUP_EXTRA, true},
    {"possible-wait", "a wait is missing, unless the addresses make it needless", GROUP_EXTRA, true},
    {"preprocessor", "a line for the C preprocessor is read as a comment", GROUP_DEFAULT, false},
    {"repeated-counter", "s_waitcnt names a counter twice", GROUP_DEFAULT, false},
    {"sign-change", "the hardware extends a literal or an immediate to another value", GROUP_DEFAULT, false},
    {"truncated-fill", "a value to fill or pad with loses bits", GROUP_DEFAULT, false},
    {"unaligned", "an instruction starts at no multiple of 4 bytes", GROUP_DEFAULT, false},
    {"undeclared", "a name is used, and never defined or declared", GROUP_DEFAULT, false},
    {"unsigned-dot", "a signed dot product's old name stands for an unsigned one", GROUP_DEFAULT, false},
    {"untyped-global", "the loader cannot find the address of a global without a type", GROUP_DEFAULT, false},
    {"unused-param", "no script reads a value that -D gives", GROUP_DEFAULT, false},
    {"user", "the source says .warning", GROUP_DEFAULT, false},
    {"wide-shift", "an expression shifts by less than 0 or more than 63", GROUP_DEFAULT, false},
};

enum { COUNT = sizeof warnings / sizeof *warnings };
_Static_assert(sizeof warnings / sizeof *warnings < WARNINGS_MAX,
               "each warning, and any other name, has a level and a bit");

const Warning *warning_at(unsigned index) {
    return index < COUNT ? &warnings[index] : NULL;
}

unsigned warning_index(const char *name) {
    unsigned index = 0;
    while (index < COUNT && (warnings[index].name[0] != name[0] || strcmp(warnings[index].name, name) != 0))
        index++;
    return index;
}
