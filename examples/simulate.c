// Runs saxpy on the simulator, in this program's own memory: simulate saxpy.hsaco
#include <stdio.h>
#include <tideasm.h>

enum { COUNT = 1000, MOST_CODE = 1 << 16 };

static TideasmStatus run_saxpy(TideasmAssembler *assembler) {
    const TideasmKernel *kernel = tideasm_kernel(assembler, 0);
    if (!kernel || !kernel->group_size[0])
        return TIDEASM_BAD_INPUT;
    printf("%s takes %u VGPRs, and a SIMD holds %u waves of it\n", kernel->name, kernel->vgprs, kernel->occupancy);

    float x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (float)i, y[i] = 1;
    TideasmValue values[] = {
        {TIDEASM_MEMORY, "f32", .data = y, .size = sizeof y},
        {TIDEASM_MEMORY, "f32", .data = x, .size = sizeof x},
        {TIDEASM_FLOAT, .number = 2},
        {TIDEASM_INTEGER, .integer = COUNT},
    };
    TideasmLaunch launch = {
        .groups = {(COUNT - 1) / kernel->group_size[0] + 1, 1, 1}, .values = values, .value_count = 4};
    TideasmStatus status = tideasm_simulate(assembler, &launch, (const char *[]){"-profile", NULL});
    if (status == TIDEASM_OK)
        printf("y[%d] is %g; the bound is %s\n", COUNT - 1, y[COUNT - 1], tideasm_counts(assembler)->bound);
    return status;
}

int main(int argc, char **argv) {
    static char code[MOST_CODE];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return TIDEASM_BAD_USAGE;
    size_t size = fread(code, 1, sizeof code, file);
    (void)fclose(file);

    TideasmAssembler *assembler = tideasm_new();
    TideasmStatus status = tideasm_load(assembler, code, size);
    if (status == TIDEASM_OK)
        status = run_saxpy(assembler);
    (void)fputs(tideasm_report(assembler), stderr);
    tideasm_free(assembler);
    return (int)status;
}
