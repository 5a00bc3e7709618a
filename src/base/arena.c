#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = sizeof(uint64_t), CHUNK_SIZE = 32 * 1024 };

typedef struct Chunk {
    struct Chunk *previous;
    uint64_t bytes[];
} Chunk;

static char *add_chunk(Arena *arena, size_t size) {
    Chunk *chunk = heap_resize(arena->heap, NULL, sizeof(Chunk) + size);
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->bytes;
}

void *arena_allocate(Arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > CHUNK_SIZE / 4)
        return memset(add_chunk(arena, size), 0, size);
    if (size >= arena->left) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->left = CHUNK_SIZE;
    }
    char *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return memset(block, 0, size);
}

void *arena_copy_padded(Arena *arena, const void *bytes, size_t size, size_t zeros) {
    char *copy = arena_allocate(arena, size + zeros);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    arena->left = 0;
}
