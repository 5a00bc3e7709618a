// Memory that is freed all at once. An empty arena is `(Arena){.heap = heap}`.
#ifndef TIDEASM_BASE_ARENA_H
#define TIDEASM_BASE_ARENA_H

#include "base/heap.h"

typedef struct Arena {
    char *next;
    size_t left;
    struct Chunk *chunks;
    Heap *heap;
} Arena;

// Zeroed, and aligned for a pointer or a 64-bit number.
void *arena_allocate(Arena *arena, size_t size);

// A copy of the bytes, with that many zeros after it.
void *arena_copy_padded(Arena *arena, const void *bytes, size_t size, size_t zeros);

// The same with a NUL.
static inline void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    return arena_copy_padded(arena, bytes, size, 1);
}

void arena_free(Arena *arena);

#endif
