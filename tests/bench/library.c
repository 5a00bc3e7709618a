// Usage: library KERNEL.s CPU
// What tests/bench/run.lua shows of the library: kernels a second on one thread and on two, and the cost of a unit.
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "tideasm.h"

enum { MOST_THREADS = 2, MOST_SOURCE = 1 << 20 };

static const double SECONDS_PER_FIGURE = 1;

typedef struct Work {
    const char *name, *source, *cpu_flag;
    bool is_cold; // each run makes its own assembler
    double rate;  // runs a second, or 0 after a failure
} Work;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *repeat(void *argument) {
    Work *work = argument;
    const char *flags[] = {work->cpu_flag, NULL};
    TideasmAssembler *assembler = tideasm_new();
    size_t size = strlen(work->source);
    double start = now();
    for (int runs = 1; now() - start < SECONDS_PER_FIGURE; runs++) {
        if (work->is_cold) {
            tideasm_free(assembler);
            assembler = tideasm_new();
        }
        if (tideasm_assemble(assembler, work->name, work->source, size, flags) != TIDEASM_OK) {
            (void)fputs(tideasm_report(assembler), stderr);
            work->rate = 0;
            break;
        }
        work->rate = runs / (now() - start);
    }
    tideasm_free(assembler);
    return NULL;
}

// Runs a second, over all the threads.
static double measure(Work work, int count) {
    pthread_t threads[MOST_THREADS];
    Work works[MOST_THREADS] = {work, work};
    int started = 0;
    while (started < count && pthread_create(&threads[started], NULL, repeat, &works[started]) == 0)
        started++;
    double rate = 0;
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
        rate += works[i].rate;
    }
    return started == count ? rate : 0;
}

int main(int argc, char **argv) {
    static char kernel[MOST_SOURCE];
    char flag[64];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(kernel, 1, sizeof kernel - 1, file);
    (void)fclose(file);
    (void)snprintf(flag, sizeof flag, "-mcpu=%s", argv[2]);

    double one = measure((Work){"k.s", kernel, flag, false, 0}, 1);
    double two = measure((Work){"k.s", kernel, flag, false, 0}, 2);
    double text = measure((Work){"k.s", "s_endpgm", flag, false, 0}, 1);
    double script = measure((Work){"k.lua", "s_endpgm()", flag, false, 0}, 1);
    double cold = measure((Work){"k.s", "s_endpgm", flag, true, 0}, 1);
    if (one * two * text * script * cold == 0)
        return 1;
    printf("%.0f kernels of %zu KiB a second on one thread, and %.0f on two\n", one, size >> 10, two);
    printf("a unit costs %.2f ms; %.2f with a script; %.2f with a new assembler\n", 1e3 / text, 1e3 / script,
           1e3 / cold);
    return 0;
}
