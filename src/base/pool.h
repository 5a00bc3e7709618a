// Memory for many small blocks whose owner knows their sizes, as Lua does. An empty pool is `(Pool){0}`.
#ifndef TIDEASM_BASE_POOL_H
#define TIDEASM_BASE_POOL_H

#include <stddef.h>

enum { POOL_GRAIN = 16, POOL_LARGEST = 512 };

typedef struct Pool {
    char *next;
    size_t left;
    struct PoolLink *slabs;
    struct PoolLink *spare[POOL_LARGEST / POOL_GRAIN + 1]; // freed blocks, by their size in grains
} Pool;

// A lua_Alloc, whose context is a Pool: as realloc, but a size of 0 frees the block.
void *pool_resize(void *context, void *block, size_t old_size, size_t size);

// Frees the small blocks. Those over POOL_LARGEST bytes are freed only one by one.
void pool_free(Pool *pool);

#endif
