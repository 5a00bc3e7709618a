// Assembles the candidates of an autotuner on several threads.
// Build with: cc threads.c -pthread $(pkg-config --cflags --libs tideasm)
#include <pthread.h>
#include <stdio.h>
#include <tideasm.h>

enum { THREADS = 4, CANDIDATES = 64 };

static const char generator[] = "for i = 0, params.unroll - 1 do\n"
                                "  ds_read_b32(v[1 + i], v[0], { offset = 4 * i })\n"
                                "end\n"
                                "s_endpgm()\n";

typedef struct Share {
    int first;     // it takes this candidate, and every THREADS-th after it
    size_t *sizes; // of each candidate's code
} Share;

static void *assemble_share(void *argument) {
    const Share *share = argument;
    TideasmAssembler *assembler = tideasm_new();
    for (int i = share->first; assembler && i < CANDIDATES; i += THREADS) {
        char unroll[32];
        (void)snprintf(unroll, sizeof unroll, "-Dunroll=%d", i + 1);
        const char *flags[] = {"-mcpu=gfx90a", "-filetype=bin", unroll, NULL};
        if (tideasm_assemble(assembler, "tile.lua", generator, sizeof generator - 1, flags) == TIDEASM_OK)
            tideasm_output(assembler, &share->sizes[i]);
        (void)fputs(tideasm_report(assembler), stderr);
    }
    tideasm_free(assembler);
    return NULL;
}

int main(void) {
    size_t sizes[CANDIDATES] = {0};
    pthread_t threads[THREADS];
    Share shares[THREADS];
    int started = 0;
    for (; started < THREADS; started++) {
        shares[started] = (Share){started, sizes};
        if (pthread_create(&threads[started], NULL, assemble_share, &shares[started]) != 0)
            break;
    }
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < CANDIDATES; i++) {
        if (!sizes[i])
            return 1;
        printf("unroll %d: %zu bytes\n", i + 1, sizes[i]);
    }
    return 0;
}
