#include "base/pool.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_SIZE = 64 << 10 };

typedef struct PoolLink {
    struct PoolLink *next;
} PoolLink;

// AddressSanitizer can watch only the blocks that malloc gives out.
static bool is_pooled(size_t size) {
#ifdef __SANITIZE_ADDRESS__
    (void)size;
    return false;
#else
    return size <= POOL_LARGEST;
#endif
}

static size_t grains(size_t size) {
    return (size + POOL_GRAIN - 1) / POOL_GRAIN;
}

static void push(PoolLink **list, void *block) {
    PoolLink *link = block;
    link->next = *list;
    *list = link;
}

static bool add_slab(Pool *pool) {
    char *slab = malloc(SLAB_SIZE);
    if (!slab)
        return false;
    push(&pool->slabs, slab);
    pool->next = slab + POOL_GRAIN;
    pool->left = SLAB_SIZE - POOL_GRAIN;
    return true;
}

static void *take(Pool *pool, size_t size) {
    if (!is_pooled(size))
        return malloc(size);
    PoolLink *spare = pool->spare[grains(size)];
    if (spare) {
        pool->spare[grains(size)] = spare->next;
        return spare;
    }
    size_t rounded = grains(size) * POOL_GRAIN;
    if (pool->left < rounded && !add_slab(pool))
        return NULL;
    pool->left -= rounded;
    pool->next += rounded;
    return pool->next - rounded;
}

static void give_back(Pool *pool, void *block, size_t size) {
    if (is_pooled(size))
        push(&pool->spare[grains(size)], block);
    else
        free(block);
}

void *pool_resize(void *context, void *block, size_t old_size, size_t size) {
    Pool *pool = context;
    if (!block)
        return size ? take(pool, size) : NULL;
    if (!size) {
        give_back(pool, block, old_size);
        return NULL;
    }
    if (!is_pooled(old_size) && !is_pooled(size))
        return realloc(block, size);
    void *moved = take(pool, size);
    if (moved) {
        memcpy(moved, block, old_size < size ? old_size : size);
        give_back(pool, block, old_size);
    }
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
