// Memory that cannot fail: when there is none left, the heap's owner unwinds, and the caller never sees a NULL.
#ifndef TIDEASM_BASE_HEAP_H
#define TIDEASM_BASE_HEAP_H

#include <stddef.h>

typedef struct Heap {
    void (*exhausted)(void *context); // does not return
    void *context;
} Heap;

// As realloc, so `free` releases the block. If it unwinds, `block` is left as it was.
void *heap_resize(Heap *heap, void *block, size_t size);

// As calloc.
void *heap_zeroed(Heap *heap, size_t count, size_t size);

#endif
