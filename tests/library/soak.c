// Usage: make soak
// Sends 10,000 units through the library, every second one failing in another way. The sanitizers report any leak.
#include <stdio.h>
#include <string.h>

#include "tideasm.h"

enum { UNITS = 10000, UNITS_PER_ASSEMBLER = 500 };

typedef struct Input {
    const char *name, *source, *flag;
    const char *complaint; // part of the report, if it must fail
} Input;

static const char kernel[] = ".globl k\n.type k,@function\n.p2align 8\nk: s_endpgm\n.rodata\n.p2align 6\n"
                             ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n"
                             ".end_amdhsa_kernel\n"
                             ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\n.end_amdgpu_metadata\n";

static const Input good[] = {
    {"k.s", kernel, "-filetype=hsaco", NULL},
    {"k.s", ".macro m r\ns_mov_b32 \\r, n\n.endm\n.rept 9\nm s0\n.endr\nn = 1000", "-filetype=asm", NULL},
    {"k.s", ".lua\nmacro('zero', function(r) v_mov_b32(r, 0) end)\n.endlua\nzero v${1 + 1}", "-filetype=obj", NULL},
    {"k.lua", "for i = 0, 15 do ds_read_b32(v[i], v[16], { offset = 4 * i }) end print 'done'", "-filetype=bin", NULL},
    {"k.s", ".file 1 \"k.c\"\n.loc 1 2\n.cfi_startproc\ns_nop 0\n.cfi_endproc\n.end\nwrong", "-filetype=hsaco", NULL},
};

static const Input bad[] = {
    {"k.s", "s_add_u32 s0, s1", NULL, "k.s:1:"},
    {"k.s", ".macro m\ns_nop 0\n.if 1\n", NULL, "never closed"},
    {"k.s", ".macro m\nm\n.endm\nm", NULL, "k.s:2:"},
    {"k.s", ".amdgpu_metadata\na: [1, {b\n.end_amdgpu_metadata", NULL, "error"},
    {"k.s", ".include \"no such file\"", NULL, "no such file"},
    {"k.s", "s_branch .Lnowhere", NULL, ".Lnowhere"},
    {"k.s", "s_nop 0", "-defsym=1", "NAME=INTEGER"},
    {"k.s", "s_nop 0", "-mcpu=gfx9000", "unknown processor"},
    {"k.lua", "v_mov_b32(v[0], v(1, 2))", NULL, "k.lua:1:"},
    {"k.lua", "for = 1", NULL, "k.lua:1:"},
    {"k.lua", "coroutine.wrap(function() asm 's_nop 0' error {} end)()", NULL, "k.lua:1:"},
};

static int run_unit(TideasmAssembler *assembler, const Input *input) {
    const char *flags[] = {"-mcpu=gfx900", input->flag, NULL};
    TideasmStatus status = tideasm_assemble(assembler, input->name, input->source, strlen(input->source), flags);
    const char *report = tideasm_report(assembler);
    size_t size;
    const void *output = tideasm_output(assembler, &size);
    if (input->complaint ? status != TIDEASM_OK && !output && strstr(report, input->complaint)
                         : status == TIDEASM_OK && size > 0 && !*report)
        return 0;
    (void)fprintf(stderr, "this gave status %d:\n%s\n%s", (int)status, input->source, report);
    return 1;
}

int main(void) {
    int wrong = 0;
    for (size_t unit = 0; unit < UNITS && !wrong;) {
        TideasmAssembler *assembler = tideasm_new();
        for (size_t end = unit + UNITS_PER_ASSEMBLER; unit < end && !wrong; unit += 2) {
            wrong += run_unit(assembler, &good[unit / 2 % (sizeof good / sizeof *good)]);
            wrong += run_unit(assembler, &bad[unit / 2 % (sizeof bad / sizeof *bad)]);
        }
        tideasm_free(assembler);
    }
    if (!wrong)
        printf("%d units, of which %d failed as they should\n", UNITS, UNITS / 2);
    return wrong;
}
