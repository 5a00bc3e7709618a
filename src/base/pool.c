#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_SIZE = 64 << 10 };

static void *take(Pool *pool, size_t size) {
    if (!pool_holds(size))
        return malloc(size);
    void *taken = pool_take(pool, size);
    char *slab = taken ? NULL : malloc(SLAB_SIZE);
    if (!slab)
        return taken;
    pool_push(&pool->slabs, slab);
    pool->next = slab + POOL_GRAIN;
    pool->left = SLAB_SIZE - POOL_GRAIN;
    return pool_take(pool, size);
}

static void *resize(Pool *pool, void *block, size_t old_size, size_t size) {
    if (!block)
        return size ? take(pool, size) : NULL;
    if (size && !pool_holds(old_size) && !pool_holds(size))
        return realloc(block, size);
    void *moved = size ? take(pool, size) : NULL;
    if (moved)
        memcpy(moved, block, old_size < size ? old_size : size);
    else if (size)
        return NULL;
    if (pool_holds(old_size))
        pool_push(&pool->spare[pool_grains(old_size)], block);
    else
        free(block);
    return moved;
}

__attribute__((noinline)) void *pool_resize_slowly(Pool *pool, void *block, size_t old_size, size_t size) {
    void *moved = resize(pool, block, old_size, size);
    pool->has_refused |= size && !moved;
    return moved;
}

void pool_free(Pool *pool) {
    while (pool->slabs) {
        PoolLink *slab = pool->slabs;
        pool->slabs = slab->next;
        free(slab);
    }
    *pool = (Pool){0};
}
