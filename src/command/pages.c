// A fresh page costs a fault, and one huge page costs as much as thirty of its 512 small ones.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "command/command.h"

#if defined __GLIBC__ && !defined __SANITIZE_ADDRESS__
#include <malloc.h>

enum {
    HUGE_PAGE = 2 << 20,
    ADVISED = 2 * HUGE_PAGE, // more would raise the peak of a large assembly
    ADVISED_LATER = 32 * HUGE_PAGE,
    GROWS_HEAP = 256 << 10, // more than malloc has at hand when a program starts
};

// Never used, and kept so that the next block begins a huge page.
static void *volatile gap;

void pages_prefer_huge(void) {
    mallopt(M_TOP_PAD, ADVISED + HUGE_PAGE);
    mallopt(M_MMAP_THRESHOLD, 2 * GROWS_HEAP);
    char *first = gap = malloc(GROWS_HEAP);
    size_t skipped = GROWS_HEAP + -((uintptr_t)first + GROWS_HEAP) % HUGE_PAGE;
    if (first && madvise(first + skipped, ADVISED, MADV_HUGEPAGE) == 0)
        gap = realloc(first, skipped + 1);
}

void pages_expect_many(void) {
    mallopt(M_TOP_PAD, ADVISED_LATER);
    mallopt(M_MMAP_THRESHOLD, ADVISED_LATER / 2);
    mallopt(M_TRIM_THRESHOLD, 2 * ADVISED_LATER);
    char *volatile block = malloc(ADVISED + 2 * HUGE_PAGE); // more than is left, so that the heap grows now
    if (block)
        madvise(block + -(uintptr_t)block % HUGE_PAGE, ADVISED_LATER, MADV_HUGEPAGE);
    free(block);
}
#else
void pages_prefer_huge(void) {}
void pages_expect_many(void) {}
#endif
