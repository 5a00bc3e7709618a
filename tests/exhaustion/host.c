// Usage: host INPUT OUTPUT FLAG...
// Does the command's job through the C library, and allocates nothing itself. After a failure it tries again on the
// same assembler, and writes what that gives to standard output.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "tideasm.h"

enum { BROKEN = 3 };

static TideasmStatus run(TideasmAssembler *assembler, char **words) {
    static char input[1 << 16];
    int file = open(words[1], O_RDONLY);
    size_t size = (size_t)read(file, input, sizeof input);
    close(file);
    const char *const *flags = (const char *const *)words + 3;
    return input[0] == '\177' ? tideasm_disassemble(assembler, input, size, flags)
                              : tideasm_assemble(assembler, words[1], input, size, flags);
}

static int deliver(const TideasmAssembler *assembler, int file) {
    size_t size;
    const void *output = tideasm_output(assembler, &size);
    return write(file, output, size) == (ssize_t)size ? 0 : BROKEN;
}

int main(int count, char **words) {
    if (count < 3)
        return BROKEN;
    TideasmAssembler *assembler = tideasm_new();
    if (!assembler) {
        (void)fputs("host: error: not enough memory\n", stderr);
        return TIDEASM_BAD_INPUT;
    }
    int status = (int)run(assembler, words);
    (void)fputs(tideasm_report(assembler), stderr);
    if (status == TIDEASM_OK)
        status = deliver(assembler, open(words[2], O_WRONLY | O_CREAT | O_TRUNC, 0666));
    else if (tideasm_output(assembler, NULL) || !tideasm_diagnostic(assembler, 0))
        status = BROKEN;
    else if (run(assembler, words) == TIDEASM_OK)
        status |= deliver(assembler, STDOUT_FILENO);
    tideasm_free(assembler);
    return status;
}
