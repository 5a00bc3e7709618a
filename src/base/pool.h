// Memory for many small blocks whose owner knows their sizes, as Lua does. An empty pool is `(Pool){0}`.
#ifndef TIDEASM_BASE_POOL_H
#define TIDEASM_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

enum { POOL_GRAIN = 16, POOL_LARGEST = 512 };

typedef struct PoolLink {
    struct PoolLink *next;
} PoolLink;

typedef struct Pool {
    char *next;
    size_t left;
    bool has_refused; // set when a request fails for lack of memory
    PoolLink *slabs;
    PoolLink *spare[POOL_LARGEST / POOL_GRAIN + 1]; // freed blocks, by their size in grains
} Pool;

// AddressSanitizer can watch only the blocks that malloc gives out.
static inline bool pool_holds(size_t size) {
#ifdef __SANITIZE_ADDRESS__
    (void)size;
    return false;
#else
    return size - 1 < POOL_LARGEST;
#endif
}

static inline size_t pool_grains(size_t size) {
    return (size + POOL_GRAIN - 1) / POOL_GRAIN;
}

static inline void pool_push(PoolLink **list, void *block) {
    PoolLink *link = block;
    link->next = *list;
    *list = link;
}

// A block of a size that the pool holds, or NULL if that needs a new slab.
static inline void *pool_take(Pool *pool, size_t size) {
    PoolLink *spare = pool->spare[pool_grains(size)];
    if (spare) {
        pool->spare[pool_grains(size)] = spare->next;
        return spare;
    }
    size_t rounded = pool_grains(size) * POOL_GRAIN;
    if (pool->left < rounded)
        return NULL;
    pool->left -= rounded;
    pool->next += rounded;
    return pool->next - rounded;
}

// The rarer cases of pool_resize: a new slab, a large block, or a change of size.
void *pool_resize_slowly(Pool *pool, void *block, size_t old_size, size_t size);

// A lua_Alloc, whose context is a Pool: as realloc, but a size of 0 frees the block.
static inline void *pool_resize(void *context, void *block, size_t old_size, size_t size) {
    Pool *pool = context;
    void *taken = !block && pool_holds(size) ? pool_take(pool, size) : NULL;
    if (taken)
        return taken;
    if (!block || size || !pool_holds(old_size))
        return pool_resize_slowly(pool, block, old_size, size);
    pool_push(&pool->spare[pool_grains(old_size)], block);
    return NULL;
}

// Frees the small blocks. Those over POOL_LARGEST bytes are freed only one by one.
void pool_free(Pool *pool);

#endif
