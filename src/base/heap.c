#include "base/heap.h"

#include <stdlib.h>

static void *checked(Heap *heap, void *block) {
    if (!block)
        heap->exhausted(heap->context);
    return block;
}

void *heap_resize(Heap *heap, void *block, size_t size) {
    return checked(heap, realloc(block, size));
}

void *heap_zeroed(Heap *heap, size_t count, size_t size) {
    return checked(heap, calloc(count, size));
}
